//! Knockoffs, their filter, and thresholds from control columns.

use crate::call::guarded;
use crate::input::Args;
use crate::output::{self, indices, numbers};
use crate::select::describe_recovery;
use extendr_api::prelude::*;
use signlasso_core::design::Design;
use signlasso_core::error::Result;
use signlasso_core::knockoff::{
    self, Contest, FixedKnockoffs, GaussianKnockoffs, Knockoffs, Law, Method, Statistic,
    Thresholded,
};
use signlasso_core::linalg::Columns;
use signlasso_core::runtime::Runtime;

pub fn law(args: &Args, design: &Design, runtime: &Runtime) -> Result<Law> {
    let given = (args.optional_numbers("mean"), args.optional_matrix("covariance", design.width()));
    Law::new(design, args.numbers("y"), given, runtime)
}

fn method(args: &Args) -> Method {
    match args.text("method") {
        "sdp" => Method::Sdp,
        "equi" => Method::Equi,
        _ => Method::Mvr,
    }
}

fn with_knockoffs<T>(
    args: &Args,
    design: &Design,
    runtime: &Runtime,
    job: impl FnOnce(&dyn Knockoffs) -> Result<T>,
) -> Result<(Vec<usize>, T)> {
    let run = |knockoffs: &dyn Knockoffs| Ok((knockoffs.free().to_vec(), job(knockoffs)?));
    if args.text("knockoffs") == "fixed" {
        run(&FixedKnockoffs::new(design, method(args), runtime)?)
    } else {
        run(&GaussianKnockoffs::new(design, &law(args, design, runtime)?, method(args), runtime)?)
    }
}

#[extendr]
fn build_knockoffs(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = args.design(runtime)?;
        let (free, drawn) = with_knockoffs(args, &design, runtime, |knockoffs| {
            knockoffs.draw(&mut args.seed().generator())
        })?;
        let values = output::matrix_by_columns(design.height(), design.width(), |j, target| {
            match free.binary_search(&j) {
                Ok(k) => target.copy_from_slice(drawn.col(k)),
                Err(_) => design.columns()[j].write(0, target, |x| x),
            }
        })?;
        Ok(list!(values = values, free = indices(free)))
    })
}

/// With knockoffs that are `"given"`, those end the columns of x.
#[extendr]
fn knockoff_contests(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let statistic = if args.text("statistic") == "entry" {
            Statistic::Entry
        } else {
            Statistic::Coefficient
        };
        let draws = (args.count("draws"), args.seed());
        let (free, contests): (Vec<usize>, Vec<Contest>) = match args.text("knockoffs") {
            "given" => (
                (0..design.width() / 2).collect(),
                vec![knockoff::contest_given(&design, &response, statistic, runtime)?],
            ),
            _ => with_knockoffs(args, &design, runtime, |knockoffs| {
                knockoffs.contests(&response, statistic, draws)
            })?,
        };
        let gather = |part: fn(&Contest) -> &[f64]| {
            output::matrix_by_columns(contests[0].signs.len(), contests.len(), |k, target| {
                target.copy_from_slice(part(&contests[k]))
            })
        };
        Ok(list!(
            statistics = gather(|c| &c.statistics)?,
            signs = gather(|c| &c.signs)?,
            free = indices(free)
        ))
    })
}

#[extendr]
fn knockoff_select(args: List) -> List {
    guarded(&args, |args, runtime| {
        let draws: Vec<&[f64]> =
            args.numbers("statistics").chunks_exact(args.count("width")).collect();
        let selection = knockoff::select(&draws, args.number("fdr"), runtime)?;
        Ok(list!(
            selected = indices(selection.selected),
            threshold = numbers(&selection.thresholds)?,
            e_value = numbers(&selection.e_values)?,
            least_fdr = selection.least_level
        ))
    })
}

/// With a `method`, applies the threshold too.
#[extendr]
fn knockoff_threshold(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let thresholded = Thresholded {
            design: &design,
            response: &response,
            law: &law(args, &design, runtime)?,
            standardize: args.flag("standardize"),
            fwer: args.number("fwer"),
            seed: args.seed(),
            runtime,
        };
        let Some(lambda) = args.optional_number("lambda") else {
            return describe_recovery(
                &thresholded.recover(args.text("method") == "basis_pursuit")?,
            );
        };
        let scales: Vec<f64> = (0..design.width()).map(|j| thresholded.column_scale(j)).collect();
        Ok(list!(threshold = thresholded.threshold(lambda)?, column_scale = scales))
    })
}

extendr_module! {
    mod knockoff;
    fn build_knockoffs;
    fn knockoff_contests;
    fn knockoff_select;
    fn knockoff_threshold;
}
