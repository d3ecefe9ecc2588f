//! Reading models off a saved fit.

use crate::arguments::{Data, Models, Penalty, SavedKnots, columns};
use crate::failure::Outcome;
use crate::output::{self, each, indices, numbers};
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::linalg;
use signlasso_core::model::{self, Likelihood, Meat, Misfit};
use signlasso_core::solve::Position;

fn describe_positions(positions: &[Position]) -> Outcome<List> {
    Ok(list!(
        knot = indices(positions.iter().map(|position| position.knot))?,
        fraction = each(positions, |position| position.fraction)?
    ))
}

request!(LocateLambda { lambdas: Numbers, at: Numbers });

pub fn locate_lambda(LocateLambda { lambdas, at }: LocateLambda, _: &Runtime) -> Outcome<List> {
    describe_positions(&at.iter().map(|&at| Position::of_lambda(lambdas, at)).collect::<Vec<_>>())
}

request!(LocateNorm {
    knots: SavedKnots,
    penalty: Penalty,
    predictors: usize,
    column_norms: Numbers,
    norms: Numbers,
    at: Numbers
});

pub fn locate_norm(request: LocateNorm, _: &Runtime) -> Outcome<List> {
    let multipliers =
        request.penalty.options(request.predictors).l1_multipliers(request.column_norms);
    let (knots, _) = request.knots.checked(multipliers.len())?;
    let position = |&norm: &f64| knots.position_of_norm(&multipliers, request.norms, norm);
    describe_positions(&request.at.iter().map(position).collect::<Vec<_>>())
}

request!(Coefficients { models: Models, width: usize });

pub fn coefficients(Coefficients { models, width }: Coefficients, _: &Runtime) -> Outcome<List> {
    let (knots, positions) = (models.knots.checked(width)?, models.positions()?);
    let fill =
        |k: usize, target: &mut [f64]| model::write_coefficients(knots, positions[k], target);
    Ok(list!(values = output::matrix_by_columns(width + 1, positions.len(), fill)?))
}

request!(Predictions { x: List, rows: usize, models: Models });

pub fn predictions(
    Predictions { x, rows, models }: Predictions,
    runtime: &Runtime,
) -> Outcome<List> {
    let columns = columns(&x, rows, runtime)?;
    let (knots, positions) = (models.knots.checked(columns.len())?, models.positions()?);
    let values = output::matrix_with(rows, positions.len(), |values| {
        model::predict_checked(&columns, knots, &positions, values, runtime)
    })?;
    Ok(list!(values = values))
}

request!(Refit { data: Data, models: Models });

pub fn refit(Refit { data, models }: Refit, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let (knots, _) = models.knots.checked(design.width())?;
    Ok(output::estimates(&model::refit(
        &design,
        &data.outcome(),
        knots,
        &models.positions()?,
        runtime,
    )?)?)
}

request!(Assess { data: Data, links: Numbers });

/// Each model's deviance, and each row's response less what that model expects of it.
pub fn assess(Assess { data, links }: Assess, _: &Runtime) -> Outcome<List> {
    let (rows, models) = (data.rows(), links.chunks_exact(data.y.len()));
    let family = data.outcome().family(&rows);
    let expansions: Vec<_> = models.map(|links| family.expand(links)).collect();
    let fill = |k: usize, target: &mut [f64]| {
        target.copy_from_slice(&rows.unweigh(&rows.unweigh(&expansions[k].scores)))
    };
    Ok(list!(
        deviance = each(&expansions, |expansion| 2.0 * expansion.loss)?,
        residuals = output::matrix_by_columns(rows.count, expansions.len(), fill)?
    ))
}

request!(Covariance {
    data: Data,
    columns: Indices,
    dispersion: f64,
    /// Each row's independent unit, if the variance is to be a sandwich.
    units: Option<Indices>,
});

pub fn covariance(
    Covariance { data, columns, dispersion, units }: Covariance,
    runtime: &Runtime,
) -> Outcome<List> {
    let design = data.design(runtime)?;
    let likelihood =
        Likelihood { design: &design, family: &*data.outcome().family(design.rows()), runtime };
    let meat = units.as_ref().map_or(Meat::Model(dispersion), |units| Meat::Units(&units.0));
    let root = likelihood.covariance_root(&columns.0, meat)?;
    Ok(list!(values = output::matrix(&linalg::cross_product(root.view(), runtime)?)?))
}

request!(Criteria {
    rows: usize,
    parameters: &'static [i32],
    residual_norms: Numbers,
    /// The number of columns, if a constraint on signs chose among them.
    candidates: Option<usize>,
    sigma: Option<f64>,
});

/// An empty list if there is no `sigma` and it cannot be estimated.
pub fn criteria(request: Criteria, _: &Runtime) -> Outcome<List> {
    let parameters: Vec<usize> = request.parameters.iter().map(|&count| count as usize).collect();
    let misfit = Misfit {
        rows: request.rows,
        parameters: &parameters,
        residual_norms: request.residual_norms,
    };
    let Some(sigma) = request.sigma.or_else(|| misfit.noise_level(request.candidates)) else {
        return Ok(List::new(0));
    };
    let model::Criteria { cp, aic, bic } = misfit.criteria(sigma);
    Ok(list!(cp = numbers(&cp)?, aic = numbers(&aic)?, bic = numbers(&bic)?))
}
