//! Fitting a path, and choosing a point on it.

use crate::arguments::{Data, Penalty};
use crate::failure::Outcome;
use crate::output::{self, counts, each, indices, integers, numbers};
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::family;
use signlasso_core::solve::{self, Grid, Options, Solutions, Stop, Summary};
use signlasso_core::tune::{self, CrossValidation, Measure, Pursuit, Validated, Whole};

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

request!(FitGrid {
    data: Data,
    penalty: Penalty,
    /// Decreasing. Without them, a geometric grid has `count` values.
    lambda: Option<Numbers>,
    count: usize,
    tolerance: f64,
    max_size: usize,
    min_lambda: f64
});

pub fn fit_grid(request: FitGrid, runtime: &Runtime) -> Outcome<List> {
    let FitGrid { data, penalty, lambda, count, tolerance, max_size, min_lambda } = request;
    let options = Options { max_size, min_lambda, ..penalty.options(data.predictors) };
    let grid = lambda.map_or(Grid::Geometric(count), Grid::Given);
    describe_grid(
        &solve::solve_grid(
            data.design(runtime)?,
            &data.outcome(),
            &options,
            (grid, tolerance),
            runtime,
        )?,
        &options,
    )
}

fn describe_stop(stop: Stop) -> &'static str {
    match stop {
        Stop::Complete => "complete",
        Stop::MaxSteps => "max_steps",
        Stop::MaxSize => "max_size",
        Stop::MinLambda => "min_lambda",
        Stop::Collinear => "collinear",
        Stop::Saturated => "saturated",
        Stop::Separated => "separated",
    }
}

fn describe_grid(solutions: &Solutions, options: &Options) -> Outcome<List> {
    let knots = solutions.store.knots();
    Ok(list!(
        lambda = numbers(&solutions.lambdas)?,
        knots = output::knots(knots, &solutions.intercepts)?,
        size = counts(solutions.sizes.iter().copied())?,
        deviance = numbers(&solutions.deviances)?,
        null_deviance = solutions.null_deviance,
        breach = numbers(&solutions.breaches)?,
        l1 = numbers(&knots.norms(&options.l1_multipliers(&solutions.column_norms)))?,
        column_norms = numbers(&solutions.column_norms)?,
        stop = describe_stop(solutions.stop)
    ))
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
        stop = describe_stop(path.stop),
        events = list!(
            step = counts(changes.iter().map(|change| change.knot))?,
            lambda = each(changes, |change| path.lambdas[change.knot])?,
            action = actions.collect_robj(),
            column = indices(changes.iter().map(|change| change.column))?,
            sign = integers(&changes.iter().map(|change| change.sign).collect::<Vec<i32>>())?
        )
    ))
}

choice!(Measure { "deviance" => Deviance, "concordance" => Concordance });
request!(Validation {
    penalty: Penalty,
    folds: Indices,
    lambda: Option<Numbers>,
    measure: Measure,
    tolerance: f64,
});

impl Validation {
    fn prepare<'a>(
        &self,
        data: &Data,
        outcome: &'a family::Outcome,
        runtime: &'a Runtime,
    ) -> Outcome<(CrossValidation<'a>, Options<'static>)> {
        let (design, folds) = (data.design(runtime)?, tune::held_out_rows(&self.folds.0));
        let Self { measure, tolerance, .. } = *self;
        Ok((
            CrossValidation { design, outcome, folds, measure, tolerance, runtime },
            self.penalty.options(data.predictors),
        ))
    }
}

request!(CrossValidate { data: Data, validation: Validation });

pub fn cross_validate(request: CrossValidate, runtime: &Runtime) -> Outcome<List> {
    let outcome = request.data.outcome();
    let (mut validation, options) = request.validation.prepare(&request.data, &outcome, runtime)?;
    describe_curve(&validation.run(&options, request.validation.lambda)?, &options)
}

request!(Adaptive { data: Data, validation: Validation, initial: Option<Numbers>, power: f64 });

pub fn adaptive_lasso(request: Adaptive, runtime: &Runtime) -> Outcome<List> {
    let outcome = request.data.outcome();
    let (mut validation, options) = request.validation.prepare(&request.data, &outcome, runtime)?;
    let (factors, validated) =
        validation.adapt(&options, request.initial, request.power, request.validation.lambda)?;
    let curve =
        describe_curve(&validated, &Options { penalty_factors: Some(&factors), ..options })?;
    Ok(list!(penalty_factor = numbers(&factors)?, curve = curve))
}

fn describe_curve(
    Validated { lambdas, curve, whole, .. }: &Validated,
    options: &Options,
) -> Outcome<List> {
    Ok(list!(
        lambda = numbers(lambdas)?,
        error = numbers(&curve.errors)?,
        se = numbers(&curve.standard_errors)?,
        chosen = indices([curve.minimum, curve.one_se])?,
        path = match whole {
            Whole::Exact(summary) => describe_path(summary)?,
            Whole::Grid(solutions) => describe_grid(solutions, options)?,
        }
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
