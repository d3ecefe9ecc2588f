//! Generalised cross-validation, which needs no folds and no noise level.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::solve::{self, Options, Path};

/// The path, and its knot with the least `RSS / (dimension - size)²`.
pub fn generalized_cv(
    design: &Design,
    response: &Response,
    options: &Options,
    dimension: usize,
    runtime: &Runtime,
) -> Result<(Path, usize)> {
    // Near interpolation the ratio is of two vanishing terms, and its minimum is luck.
    let max_size = (3 * dimension / 4).max(1);
    let path = solve::exact_path(design, response, &Options { max_size, ..*options }, runtime)?;
    let squares = path.unexplained(design, response, false);
    let score = |knot: usize| {
        squares[knot] / (dimension as f64 + 0.5 - path.knots().at(knot).count() as f64).powi(2)
    };
    let best = (0..squares.len()).min_by(|&a, &b| score(a).total_cmp(&score(b)));
    Ok((path, best.unwrap_or(0)))
}
