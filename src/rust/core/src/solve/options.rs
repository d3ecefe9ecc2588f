//! What is minimised, and where to stop.

use crate::data::Design;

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

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    pub kind: Kind,
    /// Whether the penalty applies to unit-norm columns or to columns as given.
    pub standardize: bool,
    /// Zero leaves a column unpenalised, and infinity excludes it.
    pub penalty_factors: Option<&'a [f64]>,
    /// The columns from here on are covariates: free of every penalty, constraint and count.
    pub predictors: usize,
    pub positive: bool,
    pub ridge: f64,
    /// What the ridge is multiplied by for each predictor.
    pub ridge_factors: Option<&'a [f64]>,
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
        predictors: usize::MAX,
        positive: false,
        ridge: 0.0,
        ridge_factors: None,
        max_steps: usize::MAX,
        max_size: usize::MAX,
        min_lambda: 0.0,
        min_ratio: 0.0,
        min_residual: 0.0,
    };

    pub fn penalty_factor(&self, j: usize) -> f64 {
        if j < self.predictors {
            self.penalty_factors.map_or(1.0, |factors| factors[j])
        } else {
            0.0
        }
    }

    pub fn ridge_on(&self, j: usize) -> f64 {
        if j < self.predictors {
            self.ridge * self.ridge_factors.map_or(1.0, |factors| factors[j])
        } else {
            0.0
        }
    }

    /// Turns a coefficient of unit-norm column `j` into the one that is penalised.
    pub fn shrinkage(&self, design: &Design, j: usize) -> f64 {
        if self.standardize { 1.0 } else { design.scaling(j).reciprocal }
    }

    /// What each of the caller's coefficients is multiplied by in the L1 penalty.
    pub fn l1_multipliers(&self, column_norms: &[f64]) -> Vec<f64> {
        let scale = |j: usize| if self.standardize { column_norms[j] } else { 1.0 };
        let multipliers = (0..column_norms.len()).map(|j| self.penalty_factor(j) * scale(j));
        multipliers.map(|value| if value.is_finite() { value } else { 0.0 }).collect()
    }
}
