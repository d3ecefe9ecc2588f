//! The one path engine: minimises `½‖y - a - Xb‖² + λ Σ fⱼ|bⱼ| + ½ ridge ‖b‖²` for every λ.

mod active;
mod column_geometry;
mod engine;
mod event;
mod geometry;
mod gram_geometry;
mod knots;
mod lookahead;
mod penalty;
mod record;
mod references;
mod route;
mod screen;

pub use knots::{Change, Knots, Position};
pub use record::Path;
pub use route::solve;

use crate::design::Design;

/// The engine sees a response and columns of unit norm. Correlations this small are rounding.
const NOISE: f64 = 1e-13;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lasso,
    /// Least angle regression: no column leaves.
    Lar,
    /// Coefficients only move with the sign of their correlation.
    Stagewise,
    /// Least squares after each entry.
    Stepwise,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Complete,
    MaxSteps,
    MaxSize,
    MinLambda,
    /// Least squares would need columns that differ from others by little more than rounding.
    Collinear,
}

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    pub kind: Kind,
    /// Whether the penalty applies to unit-norm columns or to columns as given.
    pub standardize: bool,
    /// Zero leaves a column unpenalised, and infinity excludes it.
    pub penalty_factors: Option<&'a [f64]>,
    pub positive: bool,
    pub ridge: f64,
    pub max_steps: usize,
    pub max_size: usize,
    pub min_lambda: f64,
    /// Stops at this fraction of the first knot.
    pub min_ratio: f64,
    /// Stops at the first knot whose residual is clearly shorter than this share of the response.
    pub min_residual: f64,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::LASSO
    }
}

impl Options<'_> {
    /// The whole standardised lasso path.
    pub const LASSO: Self = Self {
        kind: Kind::Lasso,
        standardize: true,
        penalty_factors: None,
        positive: false,
        ridge: 0.0,
        max_steps: usize::MAX,
        max_size: usize::MAX,
        min_lambda: 0.0,
        min_ratio: 0.0,
        min_residual: 0.0,
    };

    pub fn penalty_factor(&self, j: usize) -> f64 {
        self.penalty_factors.map_or(1.0, |factors| factors[j])
    }

    /// Turns a coefficient of unit-norm column `j` into the one that is penalised.
    pub fn shrinkage(&self, design: &Design, j: usize) -> f64 {
        if self.standardize { 1.0 } else { design.scaling(j).reciprocal }
    }

    /// The weight of each of the caller's coefficients in the L1 penalty.
    pub fn norm_weights(&self, column_norms: &[f64]) -> Vec<f64> {
        let scale = |j: usize| if self.standardize { column_norms[j] } else { 1.0 };
        let weights = (0..column_norms.len()).map(|j| self.penalty_factor(j) * scale(j));
        weights.map(|weight| if weight.is_finite() { weight } else { 0.0 }).collect()
    }
}

/// Moves the `count` largest scores to the front, with the next largest just after them.
fn keep_largest_first(scored: &mut [(f64, usize)], count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
}
