//! Signs for a yes/no, count or survival outcome. Moves are ranked on the likelihood's weighted
//! least-squares problem, and accepted and tested by the likelihood itself.

mod search;
mod test;

use super::Selector;
use super::space::Space;
use crate::base::error::{Fault, Result};
use crate::data::{Design, Response, Scaling};
use crate::family::{Expansion, Family, Law, Outcome};
use crate::linalg::{exp, scale};
use crate::model::{Likelihood, Maximum};

/// A row's weight is raised until its squared Pearson residual is no more than this. Rows that the
/// fit all but rules out would otherwise drown the rest.
const SURPRISE: f64 = 25.0;

pub struct Fitted<'a> {
    selector: &'a Selector<'a>,
    family: Box<dyn Family>,
    pub outcome: Outcome,
    /// What each row's weight is divided by for its extra variance, once there is any.
    spreads: Option<Vec<f64>>,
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
        Ok(Self { selector, family, outcome: outcome.clone(), spreads: None, may_spread, maximum })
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

    /// Overdispersed counts are weighted as negative binomial ones, with the variance `μ (1 + α μ)`
    /// that gives Pearson's statistic its expected value. Large counts would otherwise rule the
    /// fit.
    fn weigh_counts(&mut self) -> Result<()> {
        const LOG_ALPHA: (f64, f64) = (-35.0, 5.0);
        let (rows, at) = (self.selector.dictionary.design.rows(), &self.maximum);
        if self.outcome.law != Law::Poisson
            || (self.spreads.is_none() && self.dispersion(at) == 1.0)
        {
            return Ok(());
        }
        let means: Vec<f64> = at
            .links
            .iter()
            .enumerate()
            .map(|(i, link)| exp(link + self.outcome.offset(i)))
            .collect();
        let freedom = rows.count.saturating_sub(at.columns.len() + 1).max(1) as f64;
        let misfit = |log_alpha: f64| {
            let (alpha, least) = (log_alpha.exp(), SURPRISE.recip());
            let term = |(i, mean): (usize, &f64)| {
                rows.weight(i) * (self.outcome.y[i] - mean).powi(2)
                    / (mean * (1.0 + alpha * mean)).max(least)
            };
            means.iter().enumerate().map(term).sum::<f64>() - freedom
        };
        let halve = |(low, high): (f64, f64), _| {
            let middle = (low + high) / 2.0;
            if misfit(middle) > 0.0 { (middle, high) } else { (low, middle) }
        };
        let alpha = (0..14).fold(LOG_ALPHA, halve).1.exp();
        let spreads: Vec<f64> = means.iter().map(|mean| 1.0 + alpha * mean).collect();
        self.family = self.outcome.family(&rows.reweighted(|i| spreads[i].recip()));
        self.spreads = Some(spreads);
        self.maximum = self.likelihood().maximize(&at.columns, Some(at))?;
        Ok(())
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

    /// The search estimates the noise from a residual, but here it is known. So the problem gets
    /// many more rows that hold nothing but noise of that variance.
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
