//! Fits with no penalty, for any family.

use super::{Estimate, LeastSquares, Likelihood};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::{Law, Outcome};
use crate::solve::{Knots, Position};

pub fn unpenalised(
    design: &Design,
    outcome: &Outcome,
    columns: &[usize],
    runtime: &Runtime,
) -> Result<Estimate> {
    if outcome.law == Law::Gaussian {
        return Ok(
            LeastSquares::new(design, &design.response(&outcome.y)?, columns, runtime)?.estimate
        );
    }
    let likelihood = Likelihood { design, family: &*outcome.family(design.rows()), runtime };
    likelihood
        .finite(likelihood.maximize(columns, None)?)?
        .estimate(design, outcome.has_intercept())
}

/// On the columns that are in the model at each position.
pub fn refit(
    design: &Design,
    outcome: &Outcome,
    knots: Knots,
    positions: &[Position],
    runtime: &Runtime,
) -> Result<Vec<Estimate>> {
    runtime.map(positions.iter(), positions.len() * design.stored(), |&position| {
        let coefficients = knots.coefficients(position, design.width());
        let support: Vec<usize> = (0..design.width()).filter(|&j| coefficients[j] != 0.0).collect();
        unpenalised(design, outcome, &support, runtime)
    })
}
