//! Forward stepwise regression, on the lasso's factors.

use super::engine::Walk;
use super::event::{Event, Rules, Step};
use super::geometry::Geometry;
use super::{NOISE, Stop};
use crate::base::error::Result;
use std::ops::ControlFlow::Break;

impl<G: Geometry> Walk<'_, G> {
    /// Adds the column most correlated with the residual, and moves to least squares.
    pub fn follow_stepwise(&mut self, rules: &Rules) -> Result<Stop> {
        loop {
            self.engine.runtime.check()?;
            let candidates = self.geometry.candidates();
            let correlation = |slot: usize| candidates.correlations[slot];
            let pull = |slot: usize| {
                correlation(slot).abs() / rules.factors[candidates.columns[slot]].max(NOISE)
            };
            let open = |&slot: &usize| !candidates.barred[slot] && correlation(slot).abs() > NOISE;
            let best =
                (0..candidates.count()).filter(open).max_by(|&a, &b| pull(a).total_cmp(&pull(b)));
            self.lambda = best.map_or(0.0, pull);
            self.path.relabel_last(self.lambda);
            let Some(slot) = best.filter(|_| self.lambda > rules.end) else {
                return Ok(self.reason_for_end());
            };
            let sign = correlation(slot).signum();
            if let Break(stop) = self.enter(slot, sign, rules)? {
                return Ok(stop);
            }
            let step = Step { event: Event::End, length: self.lambda, lambda: 0.0 };
            if let Break(stop) = self.may_take(&step) {
                return Ok(stop);
            }
            self.advance(&step)?;
            self.release_targets();
        }
    }
}
