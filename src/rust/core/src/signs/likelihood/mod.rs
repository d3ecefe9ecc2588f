//! Signs for a yes/no, count or survival outcome. Moves are ranked on the likelihood's weighted
//! least-squares problem, and accepted and tested by the likelihood itself.

mod search;
mod test;

use super::Selector;
use super::space::Space;
use crate::base::error::{Fault, Result};
use crate::data::{Design, Response, Scaling};
use crate::family::{Expansion, Family, Law, Outcome};
use crate::linalg::scale;
use crate::model::{Likelihood, Maximum};

/// A row's weight is raised until its squared Pearson residual is no more than this. Rows that the
/// fit all but rules out would otherwise drown the rest.
const SURPRISE: f64 = 25.0;

pub struct Fitted<'a> {
    selector: &'a Selector<'a>,
    family: Box<dyn Family>,
    pub law: Law,
    /// Whether the variance may exceed the family's own: a single yes or no has no room to.
    may_spread: bool,
    /// On the controls.
    pub maximum: Maximum,
}

impl<'a> Fitted<'a> {
    pub fn new(selector: &'a Selector<'a>, outcome: &Outcome) -> Result<Self> {
        let (design, runtime) = (&selector.dictionary.design, selector.runtime);
        if !outcome.is_informative(design.rows()) {
            return Err(Fault::NoEvents.into());
        }
        let family = outcome.family(design.rows());
        let maximum = Likelihood { design, family: &*family, runtime }
            .maximize(&selector.dictionary.covariates, None)?;
        let has_trials = design.rows().total > 1.001 * design.height() as f64
            || outcome.y.iter().any(|&y| y > 0.0 && y < 1.0);
        let may_spread = selector.is_robust
            && (outcome.law == Law::Poisson || (outcome.law == Law::Binomial && has_trials));
        Ok(Self { selector, family, law: outcome.law, may_spread, maximum })
    }

    pub fn likelihood(&self) -> Likelihood<'_> {
        Likelihood {
            design: &self.selector.dictionary.design,
            family: &*self.family,
            runtime: self.selector.runtime,
        }
    }

    /// Pearson's estimate of the variance over the family's own, if that is clearly above one.
    pub fn dispersion(&self, at: &Maximum) -> f64 {
        let Expansion { scores, weights, .. } = &at.expansion;
        let freedom = scores.len().saturating_sub(at.columns.len() + 1).max(1) as f64;
        // A row that is expected to have almost no count says little, however surprising it is.
        let least = at.expansion.total_weight() / scores.len() as f64 / SURPRISE;
        let pearson =
            scores.iter().zip(weights).map(|(s, w)| s * s / w.max(least.min(1.0))).sum::<f64>()
                / freedom;
        if self.may_spread && pearson > 1.0 + (2.0 / freedom).sqrt() { pearson } else { 1.0 }
    }

    /// The weights and response of least squares around a finite fit.
    fn linearise(&self, at: &Maximum) -> (Vec<f64>, Vec<f64>) {
        let (Expansion { scores, weights, .. }, most) =
            (&at.expansion, SURPRISE * self.dispersion(at));
        let least = 1e-10 * at.expansion.total_weight() / scores.len() as f64;
        let weights: Vec<f64> =
            weights.iter().zip(scores).map(|(w, s)| w.max(s * s / most).max(least)).collect();
        let response = (0..scores.len()).map(|i| at.links[i] + scores[i] / weights[i]).collect();
        (weights, response)
    }

    /// The search estimates the noise from a residual, but here it is known. So the problem gets many
    /// more rows that hold nothing but noise of that variance.
    fn space(&self, at: &Maximum) -> Result<Space<'a>> {
        let Selector { dictionary, runtime, .. } = self.selector;
        let (weights, response) = self.linearise(at);
        let all: Vec<usize> = (0..dictionary.design.width()).collect();
        let design: Design =
            dictionary.design.reweighted(&all, weights, runtime)?.with_unseen(self.unseen_rows());
        let Response { mut values, scaling } = design.response(&response)?;
        let explained = design.response(&at.links)?.scaling.norm.powi(2);
        let norm = (explained + self.dispersion(at) * design.rows().dimension() as f64).sqrt();
        scale(&mut values, scaling.norm / norm);
        let scaling = Scaling { norm, reciprocal: norm.recip(), ..scaling };
        Space::new(dictionary, design, Response { values, scaling }, runtime)
    }

    fn unseen_rows(&self) -> usize {
        2 * SURPRISE as usize * self.maximum.links.len() + 1000
    }
}

/// The number of rows of a numeric response that would say as much. A fair coin is the most that a
/// row can give.
pub fn effective_rows(expansion: &Expansion) -> f64 {
    expansion.weights.iter().map(|weight| (4.0 * weight).min(1.0)).sum()
}
