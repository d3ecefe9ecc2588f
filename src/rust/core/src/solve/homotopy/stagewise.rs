//! What forward stagewise adds to the walk: a coefficient that would turn back stays where it is.

use super::NOISE;
use super::active::Member;
use super::engine::Walk;
use super::event::Rules;
use crate::linalg::norm;

/// Coefficients that have stopped moving, each after its column.
#[derive(Default)]
pub struct Resting(Vec<(usize, f64)>);

impl Resting {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().copied()
    }

    pub fn rest(&mut self, member: &Member) {
        if member.coefficient.abs() > member.negligible {
            self.0.push((member.column, member.coefficient));
        }
    }

    /// The coefficient that `column` enters with.
    pub fn wake(&mut self, column: usize) -> f64 {
        let rested = self.0.iter().position(|&(j, _)| j == column);
        rested.map_or(0.0, |k| self.0.swap_remove(k).1)
    }
}

impl<G> Walk<'_, G> {
    /// With dependent columns a stagewise path has endless knots, which close in on least squares
    /// until rounding makes every column tie.
    pub fn stagewise_has_converged(&self, rules: &Rules) -> bool {
        let is_rounding = |factor: &f64| self.lambda * factor <= 100.0 * NOISE;
        self.lambda <= 1e-8 * self.path.lambdas[0]
            && self.lambda * norm(&self.active.equiangular) <= 1e-9
            && rules.factors.iter().filter(|factor| factor.is_finite()).all(is_rounding)
    }
}
