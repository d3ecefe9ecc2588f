//! Basis pursuit: the point of the lasso path at which the residual has a given norm.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::base::tolerances::EXACT_FIT;
use crate::data::{Design, Response};
use crate::model::Estimate;
use crate::solve::{self, Options, Position};

pub enum Pursuit {
    Found { estimate: Estimate, lambda: f64 },
    OutOfReach { least_radius: f64 },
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
        solve::exact_path(design, response, &Options { min_residual: share, ..*options }, runtime)?;
    let (squares, last) = (path.unexplained(design, response, false), path.last());
    let least = squares[last.knot].sqrt();
    let position = match squares.iter().position(|&sum| sum < share * share) {
        Some(0) => Position::at(0),
        // Along a step the residual sum of squares is linear in lambda squared.
        Some(k) => {
            let along = (share * share - squares[k]) / (squares[k - 1] - squares[k]);
            let floor = (path.lambdas[k] / path.lambdas[k - 1]).powi(2);
            path.position(path.lambdas[k - 1] * (floor + along * (1.0 - floor)).sqrt())
        }
        None if least <= share + EXACT_FIT => last,
        None => return Ok(Pursuit::OutOfReach { least_radius: least * length }),
    };
    let estimate = Estimate::new(design, response, path.knots().terms(position))?;
    Ok(Pursuit::Found { estimate, lambda: position.interpolate(&path.lambdas) })
}
