//! Least squares on chosen columns.

use super::Estimate;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response, Span};
use crate::linalg::norm;

pub struct LeastSquares {
    pub estimate: Estimate,
    pub sigma: f64,
}

impl LeastSquares {
    /// A column that depends on those before it gets a coefficient of zero.
    pub fn new(
        design: &Design,
        response: &Response,
        columns: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        let span = Span::new(design, columns, runtime)?;
        let (coefficients, residual) = span.fit(&response.values);
        let terms = span.columns.iter().copied().zip(coefficients);
        let freedom = design.rows().dimension().saturating_sub(span.columns.len()).max(1);
        let sigma = norm(&residual) * response.scaling.norm / (freedom as f64).sqrt();
        Ok(Self { estimate: Estimate::new(design, response, terms)?, sigma })
    }
}
