//! Basis pursuit: the point of the lasso path at which the residual has a given norm.

use crate::design::{Design, Response};
use crate::error::Result;
use crate::path::{self, Options, Path, Position};
use crate::runtime::Runtime;

/// A residual up to this share of the response counts as none.
const EXACT_FIT: f64 = 1e-9;

pub struct Pursuit {
    pub path: Path,
    /// The solution, or else the least radius that has one.
    pub position: std::result::Result<Position, f64>,
}

pub fn basis_pursuit(
    design: &Design,
    response: &Response,
    options: &Options,
    radius: f64,
    runtime: &Runtime,
) -> Result<Pursuit> {
    let length = response.scaling.norm;
    let share = if length > 0.0 { radius / length } else { 0.0 };
    let path =
        path::solve(design, response, &Options { min_residual: share, ..*options }, runtime)?;
    let (squares, last) = (path.unexplained(design, response, false), path.last());
    let least = squares[last.knot].sqrt();
    let position = match squares.iter().position(|&sum| sum < share * share) {
        Some(0) => Ok(Position::at(0)),
        // Along a step the residual sum of squares is linear in lambda squared.
        Some(k) => {
            let along = (share * share - squares[k]) / (squares[k - 1] - squares[k]);
            let floor = (path.lambdas[k] / path.lambdas[k - 1]).powi(2);
            Ok(path.position(path.lambdas[k - 1] * (floor + along * (1.0 - floor)).sqrt()))
        }
        None if least <= share + EXACT_FIT => Ok(last),
        None => Err(least * length),
    };
    Ok(Pursuit { path, position })
}
