//! Least squares on chosen columns.

use super::Estimate;
use crate::design::{Design, Response, Span};
use crate::error::Result;
use crate::linalg::{Columns, norm};
use crate::runtime::Runtime;

pub struct Refit {
    pub estimate: Estimate,
    pub sigma: f64,
    span: Span,
}

/// A column that depends on those before it gets a coefficient of zero.
pub fn least_squares(
    design: &Design,
    response: &Response,
    columns: &[usize],
    runtime: &Runtime,
) -> Result<Refit> {
    let span = Span::new(design, columns, runtime)?;
    let (coefficients, residual) = span.fit(&response.values);
    let estimate = Estimate::new(design, response, span.columns.iter().copied().zip(coefficients))?;
    let freedom = design.rows().dimension().saturating_sub(span.columns.len()).max(1);
    Ok(Refit {
        estimate,
        sigma: norm(&residual) * response.scaling.norm / (freedom as f64).sqrt(),
        span,
    })
}

impl Refit {
    /// For each column of the design, and zero for those not in the fit.
    pub fn standard_errors(&self, design: &Design, runtime: &Runtime) -> Result<Vec<f64>> {
        let inverse = self.span.factor.inverse_transposed(runtime)?;
        let mut errors = vec![0.0; design.width()];
        for (k, &j) in self.span.columns.iter().enumerate() {
            errors[j] = self.sigma * norm(inverse.col(k)) * design.scaling(j).reciprocal;
        }
        Ok(errors)
    }
}
