//! Generalised cross-validation, which needs no folds and no noise level.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::solve::{self, Options, Path, Stop};

/// The path, and its knot with the least `RSS / (dimension - size)²`.
pub fn generalized_cv(
    design: &Design,
    response: &Response,
    options: &Options,
    (dimension, first_reach): (usize, usize),
    runtime: &Runtime,
) -> Result<(Path, usize)> {
    // Near interpolation the ratio is of two vanishing terms, and its minimum is luck.
    let largest = (3 * dimension / 4).max(1);
    let mut max_size = first_reach.min(largest);
    loop {
        let path = solve::exact_path(design, response, &Options { max_size, ..*options }, runtime)?;
        let (squares, size) = (path.unexplained(design, response, false), |knot: usize| {
            path.knots().at(knot).count()
        });
        let score =
            |knot: usize| squares[knot] / (dimension as f64 + 0.5 - size(knot) as f64).powi(2);
        let best = (0..squares.len()).min_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0);
        // A path costs the cube of its size, so it stops once it is well past the minimum.
        if path.stop != Stop::MaxSize || max_size == largest || 5 * size(best) <= 4 * max_size {
            return Ok((path, best));
        }
        max_size = (2 * max_size).min(largest);
    }
}
