//! Single models: least squares, maximum likelihood, predictions and information criteria.

mod covariance;
mod criteria;
mod information;
mod least_squares;
mod likelihood;
mod prediction;
mod refit;
mod regression;
mod secants;

pub use covariance::Meat;
pub use criteria::{Criteria, Misfit};
pub use information::Information;
pub use least_squares::LeastSquares;
pub use likelihood::{Likelihood, Maximum};
pub use prediction::{predict, predict_checked, write_coefficients};
pub use refit::{refit, unpenalised};
pub use regression::Regression;

use crate::base::error::Result;
use crate::data::{Design, Response};
use crate::solve::KnotStore;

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

/// Models as the knots of a path, with their intercepts.
pub fn as_knots(estimates: &[Estimate]) -> Result<(KnotStore, Vec<f64>)> {
    let mut store = KnotStore::with_capacity(estimates.len(), 0);
    for estimate in estimates {
        store.push(estimate.coefficients.iter().copied().enumerate().filter(|&(_, b)| b != 0.0))?;
    }
    Ok((store, estimates.iter().map(|estimate| estimate.intercept).collect()))
}
