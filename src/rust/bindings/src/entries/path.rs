//! Fitting a path, and choosing a point on it.

use crate::arguments::{Data, Penalty};
use crate::failure::Outcome;
use crate::output::{self, counts, each, indices, integers, numbers};
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::solve::{self, Options, Stop, Summary};
use signlasso_core::tune::{self, CrossValidation, Curve, Pursuit};

request!(FitPath {
    data: Data,
    penalty: Penalty,
    max_steps: usize,
    max_size: usize,
    min_lambda: f64
});

pub fn fit_path(request: FitPath, runtime: &Runtime) -> Outcome<List> {
    let FitPath { data, penalty, max_steps, max_size, min_lambda } = request;
    let (design, response) = data.problem(runtime)?;
    let options = Options { max_steps, max_size, min_lambda, ..penalty.options(data.predictors) };
    let path = solve::exact_path(&design, &response, &options, runtime)?;
    describe_path(&Summary::new(path, &design, &response, &options)?)
}

fn describe_path(summary: &Summary) -> Outcome<List> {
    let Summary { path, changes, .. } = summary;
    let actions = changes.iter().map(|change| if change.sign == 0 { "drop" } else { "enter" });
    Ok(list!(
        lambda = numbers(&path.lambdas)?,
        knots = output::knots(path.knots(), &summary.intercepts)?,
        size = counts(summary.sizes.iter().copied())?,
        residual_norm = numbers(&summary.residual_norms)?,
        l1 = numbers(&summary.l1_norms)?,
        column_norms = numbers(&summary.column_norms)?,
        stop = match path.stop {
            Stop::Complete => "complete",
            Stop::MaxSteps => "max_steps",
            Stop::MaxSize => "max_size",
            Stop::MinLambda => "min_lambda",
            Stop::Collinear => "collinear",
        },
        events = list!(
            step = counts(changes.iter().map(|change| change.knot))?,
            lambda = each(changes, |change| path.lambdas[change.knot])?,
            action = actions.collect_robj(),
            column = indices(changes.iter().map(|change| change.column))?,
            sign = integers(&changes.iter().map(|change| change.sign).collect::<Vec<i32>>())?
        )
    ))
}

request!(Validation { penalty: Penalty, folds: Indices, lambda: Option<Numbers> });

impl Validation {
    fn prepare<'a>(
        &self,
        data: &Data,
        runtime: &'a Runtime,
    ) -> Outcome<(CrossValidation<'a>, Options<'static>)> {
        let validation =
            CrossValidation::new(data.design(runtime)?, data.y, &self.folds.0, runtime);
        Ok((validation, self.penalty.options(data.predictors)))
    }
}

request!(CrossValidate { data: Data, validation: Validation });

pub fn cross_validate(request: CrossValidate, runtime: &Runtime) -> Outcome<List> {
    let (mut validation, options) = request.validation.prepare(&request.data, runtime)?;
    describe_curve(&validation.run(&options, request.validation.lambda)?)
}

request!(Adaptive { data: Data, validation: Validation, initial: Option<Numbers>, power: f64 });

pub fn adaptive_lasso(request: Adaptive, runtime: &Runtime) -> Outcome<List> {
    let (mut validation, options) = request.validation.prepare(&request.data, runtime)?;
    let (factors, curve) =
        validation.adapt(&options, request.initial, request.power, request.validation.lambda)?;
    Ok(list!(penalty_factor = numbers(&factors)?, curve = describe_curve(&curve)?))
}

fn describe_curve(curve: &Curve) -> Outcome<List> {
    Ok(list!(
        lambda = numbers(&curve.lambdas)?,
        error = numbers(&curve.errors)?,
        se = numbers(&curve.standard_errors)?,
        chosen = indices([curve.minimum, curve.one_se])?,
        path = describe_path(&curve.whole)?
    ))
}

request!(Pursue { data: Data, radius: f64, standardize: bool });

pub fn pursue(Pursue { data, radius, standardize }: Pursue, runtime: &Runtime) -> Outcome<List> {
    let (design, response) = data.problem(runtime)?;
    let options = Options { standardize, ..Options::LASSO };
    Ok(match tune::basis_pursuit(&design, &response, &options, radius, runtime)? {
        Pursuit::Found { estimate, lambda } => {
            list!(knots = output::estimates(&[estimate])?, lambda = lambda)
        }
        Pursuit::OutOfReach { least_radius } => list!(least_radius = least_radius),
    })
}
