//! Signs from the data alone. Each predictor is tested beside what predicts the response and what
//! predicts the predictor itself, under the noise that the data show.

mod analysis;
mod background;
mod candidates;
mod components;
mod criterion;
mod dictionary;
mod evidence;
mod influence;
mod likelihood;
mod location;
mod model;
mod neighbours;
mod posterior;
mod search;
mod selection;
mod space;
mod terms;
mod test;
mod verdict;
mod whitening;

pub use analysis::Analysis;
pub use evidence::Evidence;

pub use location::Location;
pub use posterior::Group;
pub use verdict::{Allowances, Finding, Recovery, Verdict};

use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::{Law, Outcome};
use crate::linalg::Matrix;
use crate::noise::Clusters;
use criterion::Criterion;
use dictionary::Dictionary;
use std::sync::{Arc, OnceLock};

/// With this many rows for each predictor, controlling for them all costs at most a quarter of the
/// information, and needs no sparsity.
const ROWS_PER_PREDICTOR: usize = 4;
/// A likelihood needs these too (Vittinghoff and McCulloch 2007).
const EVENTS_PER_COLUMN: usize = 5;
/// The full model costs the cube of the columns. That is small up to the first of these numbers;
/// and up to the second, it is no more than a few times the cost of their inner products if x is
/// dense.
const ALWAYS_AFFORDABLE: usize = 1000;
const EVER_AFFORDABLE: usize = 5000;

#[derive(Clone)]
pub struct Settings<'a> {
    pub fwer: f64,
    /// The columns after this many are covariates.
    pub predictors: usize,
    /// For each predictor, an id that it shares with the rest of its term.
    pub terms: Option<&'a [usize]>,
    pub clusters: Option<Clusters>,
    /// Whether to allow for the noise that the data show, or take it as plain.
    pub is_robust: bool,
    /// How related the rows are, if that is known.
    pub kinship: Option<Arc<Matrix>>,
    /// Whether to look for a background in the predictors, or take all that they explain as signal.
    pub seeks_background: bool,
    /// For a likelihood, its events: see `Outcome::events`.
    pub events: Option<f64>,
    /// Whether the rows' weights are the caller's own, and not just numbers of trials.
    pub has_case_weights: bool,
}

impl Settings<'_> {
    pub fn new(fwer: f64, predictors: usize) -> Self {
        Self {
            fwer,
            predictors,
            terms: None,
            clusters: None,
            is_robust: true,
            kinship: None,
            seeks_background: true,
            events: None,
            has_case_weights: false,
        }
    }
}

/// What depends on the design alone, so that many responses can share it. No row may have a weight
/// of zero.
pub struct Selector<'a> {
    dictionary: Dictionary<'a>,
    criterion: Criterion,
    /// Whether least squares on every predictor is fitted, and whether the tests use it.
    fits_all: bool,
    controls_all: bool,
    clusters: Option<Clusters>,
    is_robust: bool,
    has_case_weights: bool,
    kinship: Option<Arc<Matrix>>,
    seeks_background: bool,
    covariance: OnceLock<Matrix>,
    eigenvectors: OnceLock<Matrix>,
    runtime: &'a Runtime,
}

impl<'a> Selector<'a> {
    pub fn new(design: &'a Design<'a>, settings: Settings, runtime: &'a Runtime) -> Result<Self> {
        let Settings {
            fwer,
            predictors,
            terms,
            clusters,
            is_robust,
            kinship,
            seeks_background,
            events,
            has_case_weights,
        } = settings;
        let (width, tests) =
            (design.width(), (0..predictors).filter(|&j| design.varies(j)).count());
        // A factor is fitted whole if any level matters, so it counts once.
        let term_count =
            terms.map_or(width, |ids| ids.chunk_by(|a, b| a == b).count() + width - predictors);
        let is_affordable = width <= EVER_AFFORDABLE
            && (term_count <= ALWAYS_AFFORDABLE || width * width <= design.stored());
        let controls_all = is_affordable
            && ROWS_PER_PREDICTOR * tests + (width - predictors) <= design.rows().used()
            && events.is_none_or(|events| (EVENTS_PER_COLUMN * width) as f64 <= events);
        let mut dictionary = Dictionary::new(design, predictors, terms, !controls_all, runtime)?;
        let freedom = design.rows().dimension().saturating_sub(dictionary.covariates.len());
        if freedom < 3 {
            return Err(
                Fault::TooFewRowsToTest { needed: design.rows().used() + 3 - freedom }.into()
            );
        }
        let criterion = Criterion::new(fwer, tests, freedom);
        let fits_all =
            events.is_none() && (controls_all || (is_affordable && criterion.can_fit_all()));
        if fits_all {
            dictionary.design.hold_gram(runtime)?;
        }
        Ok(Self {
            dictionary,
            criterion,
            fits_all,
            controls_all,
            clusters,
            is_robust,
            has_case_weights,
            kinship,
            seeks_background: seeks_background && is_robust && !controls_all,
            covariance: OnceLock::new(),
            eigenvectors: OnceLock::new(),
            runtime,
        })
    }

    /// The covariates, and the predictors that vary.
    fn all_columns(&self) -> Vec<usize> {
        let Dictionary { design, predictors, covariates, .. } = &self.dictionary;
        covariates.iter().copied().chain((0..*predictors).filter(|&j| design.varies(j))).collect()
    }

    pub fn analyse(&'a self, y: &[f64]) -> Result<Analysis<'a>> {
        Analysis::new(self, y)
    }

    pub fn analyse_outcome(&'a self, outcome: &Outcome) -> Result<Analysis<'a>> {
        if outcome.law == Law::Gaussian {
            self.analyse(&outcome.y)
        } else {
            Analysis::of_likelihood(self, outcome)
        }
    }

    /// The columns whose ties may show clusters.
    fn suspects(&self, chosen: &[usize]) -> Vec<usize> {
        const MOST_SUSPECTS: usize = 128;
        if self.dictionary.predictors <= MOST_SUSPECTS {
            self.all_columns()
        } else {
            [&self.dictionary.covariates[..], &self.dictionary.whole_terms(chosen)].concat()
        }
    }
}
