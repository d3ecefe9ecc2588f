//! Signs from the data alone. Each predictor is tested beside what predicts the response and what
//! predicts the predictor itself, under the noise that the data show.

mod analysis;
mod candidates;
mod components;
mod criterion;
mod dictionary;
mod evidence;
mod influence;
mod location;
mod model;
mod neighbours;
mod posterior;
mod search;
mod space;
mod terms;
mod test;
mod verdict;

pub use analysis::Analysis;
pub use evidence::Evidence;
pub use location::Location;
pub use posterior::Group;
pub use verdict::{Allowances, Finding, Recovery, Verdict};

use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::noise::Clusters;
use criterion::Criterion;
use dictionary::Dictionary;

/// With this many rows for each predictor, controlling for them all costs at most a quarter of the
/// information, and needs no sparsity.
const ROWS_PER_PREDICTOR: usize = 4;
/// The full model costs the cube of the columns. That is small up to the first of these numbers; and
/// up to the second, it is no more than a few times the cost of their inner products if x is dense.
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
}

impl Settings<'_> {
    pub fn new(fwer: f64, predictors: usize) -> Self {
        Self { fwer, predictors, terms: None, clusters: None, is_robust: true }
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
    runtime: &'a Runtime,
}

impl<'a> Selector<'a> {
    pub fn new(design: &'a Design<'a>, settings: Settings, runtime: &'a Runtime) -> Result<Self> {
        let Settings { fwer, predictors, terms, clusters, is_robust } = settings;
        let (width, tests) =
            (design.width(), (0..predictors).filter(|&j| design.varies(j)).count());
        let is_affordable = width <= ALWAYS_AFFORDABLE
            || (width <= EVER_AFFORDABLE && width * width <= design.stored());
        let controls_all = is_affordable
            && ROWS_PER_PREDICTOR * tests + (width - predictors) <= design.rows().used();
        let mut dictionary = Dictionary::new(design, predictors, terms, !controls_all, runtime)?;
        let freedom = design.rows().dimension().saturating_sub(dictionary.covariates.len());
        if freedom < 3 {
            return Err(
                Fault::TooFewRowsToTest { needed: design.rows().used() + 3 - freedom }.into()
            );
        }
        let criterion = Criterion::new(fwer, tests, freedom);
        let fits_all = controls_all || (is_affordable && criterion.can_fit_all());
        if fits_all {
            dictionary.design.hold_gram(runtime)?;
        }
        Ok(Self { dictionary, criterion, fits_all, controls_all, clusters, is_robust, runtime })
    }

    /// The covariates, and the predictors that vary.
    fn all_columns(&self) -> Vec<usize> {
        let Dictionary { design, predictors, covariates, .. } = &self.dictionary;
        covariates.iter().copied().chain((0..*predictors).filter(|&j| design.varies(j))).collect()
    }

    pub fn analyse(&'a self, y: &[f64]) -> Result<Analysis<'a>> {
        Analysis::new(self, y)
    }
}
