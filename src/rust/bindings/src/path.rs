//! Fitting a path, and reading models off it.

use crate::call::guarded;
use crate::output::{self, indices, integers, numbers};
use extendr_api::prelude::*;
use signlasso_core::design::{Design, Response};
use signlasso_core::error::{Error, Result};
use signlasso_core::path::{self, Options, Path, Position, Stop};
use signlasso_core::select::{self, Estimate};

#[extendr]
fn fit_path(args: List) -> List {
    guarded(&args, |args, runtime| {
        let ((design, response), options) = (args.problem(runtime)?, args.options());
        describe(path::solve(&design, &response, &options, runtime)?, &design, &response, &options)
    })
}

pub fn describe(
    path: Path,
    design: &Design,
    response: &Response,
    options: &Options,
) -> Result<List> {
    let residual_norms = path.residual_norms(design, response, options);
    let (path, intercepts) = path.into_caller_units(design, response)?;
    let changes = path.knots().changes(design.width());
    let column_norms: Vec<f64> = (0..design.width()).map(|j| design.scaling(j).norm).collect();
    Ok(list!(
        lambda = numbers(&path.lambdas)?,
        knots = list!(
            start = integers(&path.starts)?,
            index = integers(&path.columns)?,
            value = numbers(&path.values)?,
            offset = numbers(&intercepts)?
        ),
        residual_norm = numbers(&residual_norms)?,
        l1 = numbers(&path.knots().norms(&options.norm_weights(&column_norms)))?,
        column_norms = numbers(&column_norms)?,
        stop = match path.stop {
            Stop::Complete => "complete",
            Stop::MaxSteps => "max_steps",
            Stop::MaxSize => "max_size",
            Stop::MinLambda => "min_lambda",
            Stop::Collinear => "collinear",
        },
        events = list!(
            step = changes.iter().map(|change| change.knot as i32).collect::<Vec<i32>>(),
            lambda = changes.iter().map(|change| path.lambdas[change.knot]).collect::<Vec<f64>>(),
            action = changes
                .iter()
                .map(|change| if change.sign == 0 { "drop" } else { "enter" })
                .collect_robj(),
            column = indices(changes.iter().map(|change| change.column)),
            sign = changes.iter().map(|change| change.sign).collect::<Vec<i32>>()
        )
    ))
}

/// Models as the knots of a path, which is how every fit stores them.
pub fn as_knots(estimates: &[Estimate]) -> Result<List> {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for estimate in estimates {
        for (j, &value) in
            estimate.coefficients.iter().enumerate().filter(|(_, value)| **value != 0.0)
        {
            columns.push(j as i32);
            values.push(value);
        }
        starts.push(values.len() as i32);
    }
    let intercepts: Vec<f64> = estimates.iter().map(|estimate| estimate.intercept).collect();
    Ok(list!(
        start = starts,
        index = integers(&columns)?,
        value = numbers(&values)?,
        offset = intercepts
    ))
}

/// Finds the points with the given values `at` of lambda or of the L1 norm.
#[extendr]
fn locate(args: List) -> List {
    guarded(&args, |args, _| {
        let (scale, wanted) = (args.numbers("scale"), args.numbers("at").iter());
        let positions: Vec<Position> = if let Some(norms) = args.optional_numbers("column_norms") {
            let weights = &args.options().norm_weights(norms);
            let (knots, _) = args.knots(weights.len())?;
            wanted.map(|&norm| knots.position_of_norm(weights, scale, norm)).collect()
        } else {
            wanted.map(|&lambda| Position::of_lambda(scale, lambda)).collect()
        };
        let fractions: Vec<f64> = positions.iter().map(|position| position.fraction).collect();
        Ok(list!(
            knot = indices(positions.iter().map(|position| position.knot)),
            fraction = fractions
        ))
    })
}

/// A column for each position, holding the intercept and then the coefficients.
#[extendr]
fn coefficients(args: List) -> List {
    guarded(&args, |args, _| {
        let (width, positions) = (args.count("width"), args.positions());
        let (knots, intercepts) = args.knots(width)?;
        let values = output::matrix_by_columns(width + 1, positions.len(), |k, column| {
            column.fill(0.0);
            column[0] = positions[k].interpolate(intercepts);
            knots.terms(positions[k]).for_each(|(j, value)| column[j + 1] += value);
        })?;
        Ok(list!(values = values))
    })
}

#[extendr]
fn predictions(args: List) -> List {
    guarded(&args, |args, runtime| {
        let columns = args.columns("x")?;
        for (column, values) in columns.iter().enumerate() {
            runtime.check()?;
            values.first_unusable().map_or(Ok(()), |row| Err(Error::NotFinite { row, column }))?;
        }
        let rows: Vec<usize> = (0..args.count("rows")).collect();
        let (knots, positions) = (args.knots(columns.len())?, args.positions());
        let values = output::matrix_with(rows.len(), positions.len(), |mut values| {
            select::predict(&columns, &rows, knots, &positions, values.view_mut(), runtime)?;
            let overflow =
                || Error::invalid("x", "has values so large that the predictions overflow.");
            values
                .fold(true, |finite, value| finite & value.is_finite())
                .then_some(())
                .ok_or_else(overflow)
        })?;
        Ok(list!(values = values))
    })
}

/// Least squares on the columns that are in the model at each position.
#[extendr]
fn refit(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let (knots, _) = args.knots(design.width())?;
        let positions = args.positions();
        let estimates =
            runtime.map(positions.iter(), positions.len() * design.stored(), |&position| {
                let coefficients = knots.coefficients(position, design.width());
                let support: Vec<usize> =
                    (0..design.width()).filter(|&j| coefficients[j] != 0.0).collect();
                Ok(select::least_squares(&design, &response, &support, runtime)?.estimate)
            })?;
        as_knots(&estimates)
    })
}

extendr_module! {
    mod path;
    fn fit_path;
    fn locate;
    fn coefficients;
    fn predictions;
    fn refit;
}
