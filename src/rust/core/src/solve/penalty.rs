//! The penalties, restated for unit-norm columns and a unit-norm response.

use super::Options;
use crate::base::error::{Fault, Result};
use crate::data::Design;

#[derive(Clone)]
pub struct Penalty {
    /// At least one, zero, or infinite for a column that can never enter.
    pub factors: Vec<f64>,
    pub ridge: Vec<f64>,
    /// The columns before this one have no negative coefficients.
    pub constrained: usize,
    /// The caller's lambda for the engine's lambda of one.
    pub lambda_unit: f64,
}

impl Penalty {
    /// `unit` is the norm of the response, in the caller's units.
    pub fn new(design: &Design, unit: f64, options: &Options) -> Result<Self> {
        const WIDEST_RATIO: f64 = 1e140;
        let shrink = |j: usize| options.shrinkage(design, j);
        let columns = 0..design.width();
        let factor = |j: usize| {
            if design.varies(j) { options.penalty_factor(j) * shrink(j) } else { f64::INFINITY }
        };
        let mut factors: Vec<f64> = columns.clone().map(factor).collect();
        let ridge: Vec<f64> =
            columns.map(|j| options.ridge_on(j) * shrink(j) * shrink(j)).collect();

        let penalised = factors.iter().copied().filter(|&f| f > 0.0 && f.is_finite());
        let least = penalised.clone().reduce(f64::min).unwrap_or(1.0);
        let lambda_unit = if unit > 0.0 { unit } else { 1.0 } / least;
        if penalised.fold(0.0, f64::max) > WIDEST_RATIO * least || !lambda_unit.is_normal() {
            let given = options.penalty_factors.is_some();
            let fault =
                if given { Fault::PenaltyFactorsTooWide } else { Fault::ColumnScalesTooWide };
            return Err(fault.into());
        }
        if ridge.iter().any(|&ridge| ridge > WIDEST_RATIO) {
            return Err(Fault::RidgeTooLarge.into());
        }
        factors.iter_mut().for_each(|factor| *factor /= least);
        let constrained = if options.positive { options.predictors } else { 0 };
        Ok(Self { factors, ridge, constrained, lambda_unit })
    }

    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        (0..self.factors.len()).filter(|&j| self.factors[j].is_finite())
    }

    /// How hard a gradient pulls column `j` away from zero.
    #[inline(always)]
    pub fn pull(&self, j: usize, gradient: f64) -> f64 {
        if j < self.constrained { gradient } else { gradient.abs() }
    }

    /// The size up to which a coefficient of column `j` is rounding error.
    pub fn negligible(&self, j: usize) -> f64 {
        1e-12 / (1.0 + self.ridge[j])
    }
}
