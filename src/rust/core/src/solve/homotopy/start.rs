//! The start of a path: the fit on the unpenalised columns, which is the end of their own path.

use super::engine::{START, Walk};
use super::event::Rules;
use super::geometry::Geometry;
use super::{Kind, Options, Stop};
use crate::base::error::Result;

impl<G: Geometry> Walk<'_, G> {
    pub fn fit_unpenalised(&mut self) -> Result<Stop> {
        let Options { predictors, positive, .. } = *self.engine.options;
        self.record(|_| true)?;
        // Covariates go first, because no constraint on signs applies to them.
        let stop = self.fit_among(|j| j >= predictors, false)?;
        self.covariates = self.active.members.len();
        if stop == Stop::Collinear {
            Ok(stop)
        } else {
            self.fit_among(|j| j < predictors, positive)
        }
    }

    fn fit_among(&mut self, listed: impl Fn(usize) -> bool, positive: bool) -> Result<Stop> {
        let given = &self.engine.penalty.factors;
        let takes_part = |j: usize| given[j] == 0.0 && listed(j);
        if !(0..given.len()).any(takes_part) {
            return Ok(Stop::Complete);
        }
        let factors: Vec<f64> =
            (0..given.len()).map(|j| if takes_part(j) { 1.0 } else { f64::INFINITY }).collect();
        let kind = if positive { Kind::Lasso } else { Kind::Lar };
        let stop = self.follow(Rules { kind, positive, factors: &factors, end: 0.0 }, false)?;
        let stop = if self.lambda == 0.0 { Stop::Complete } else { stop };
        self.release_targets();
        self.lambda = START;
        self.path.forget();
        self.record(|_| true)?;
        Ok(stop)
    }
}
