//! Ways to pick one model from the path, and to predict from it.

mod cross_validation;
mod generalized;
mod prediction;
mod pursuit;
mod refit;

pub use cross_validation::{CrossValidation, Curve, adaptive_factors, rows_by_fold};
pub use generalized::generalized_cv;
pub use prediction::predict;
pub use pursuit::{Pursuit, basis_pursuit};
pub use refit::{Refit, least_squares};

use crate::design::{Design, Response};
use crate::error::Result;

/// One linear model in the caller's units.
#[derive(Debug, Clone)]
pub struct Estimate {
    pub intercept: f64,
    pub coefficients: Vec<f64>,
}

impl Estimate {
    /// From terms for the unit-norm columns and response.
    pub fn new(
        design: &Design,
        response: &Response,
        terms: impl Iterator<Item = (usize, f64)>,
    ) -> Result<Self> {
        let mut coefficients = vec![0.0; design.width()];
        terms.for_each(|(j, value)| coefficients[j] += value);
        let nonzero = coefficients.iter_mut().enumerate().filter(|(_, value)| **value != 0.0);
        Ok(Self { intercept: design.restate(response, nonzero)?, coefficients })
    }
}
