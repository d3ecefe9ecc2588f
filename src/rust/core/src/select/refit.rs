//! Least squares on chosen columns.

use super::Estimate;
use crate::design::{Design, Response, Span};
use crate::error::Result;
use crate::runtime::Runtime;

/// A column that depends on those before it gets a coefficient of zero.
pub fn least_squares(
    design: &Design,
    response: &Response,
    columns: &[usize],
    runtime: &Runtime,
) -> Result<Estimate> {
    let span = Span::new(design, columns, runtime)?;
    let (coefficients, _) = span.fit(&response.values);
    Estimate::new(design, response, span.columns.iter().copied().zip(coefficients))
}
