//! Shares of the simulation studies. Counts are whole numbers, so shares add up exactly.

use crate::call::guarded;
use crate::input::Args;
use crate::knockoff::law;
use crate::output::{self, integers, numbers};
use extendr_api::prelude::*;
use signlasso_core::design::Design;
use signlasso_core::knockoff::Controls;
use signlasso_core::runtime::Runtime;
use signlasso_core::study::{self, Cell, Estimator, Rule};

/// In the order of `study_estimators` in R.
const ESTIMATORS: [Estimator; 7] = [
    Estimator::Lasso,
    Estimator::Adaptive,
    Estimator::Pursuit,
    Estimator::PursuitKnockoff,
    Estimator::LassoKnockoff,
    Estimator::HalfLassoKnockoff,
    Estimator::Refit,
];

fn count(flags: impl Iterator<Item = bool>) -> i32 {
    flags.map(i32::from).sum()
}

#[extendr]
fn simulate_design(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = study::simulate_design(
            args.count("n"),
            args.count("p"),
            args.number("correlation"),
            args.seed(),
            runtime,
        )?;
        Ok(list!(values = output::matrix(&design)?))
    })
}

#[extendr]
fn correlations(args: List) -> List {
    guarded(&args, |args, runtime| {
        Ok(list!(values = output::matrix(args.design(runtime)?.gram(runtime)?)?))
    })
}

/// The columns with a mean of zero and a variance of one.
#[extendr]
fn standardize(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = args.design(runtime)?;
        let values = output::matrix_by_columns(design.height(), design.width(), |j, target| {
            design.load(j, target);
            signlasso_core::linalg::scale(target, (design.rows().dimension() as f64).sqrt());
        })?;
        Ok(list!(values = values, varying = design.varying().len() as i32))
    })
}

#[extendr]
fn condition_counts(args: List) -> List {
    guarded(&args, |args, runtime| {
        let pattern = (args.count("size"), args.flag("positive"));
        let draws = study::condition_draws(
            &args.design(runtime)?,
            pattern,
            args.flag("standardize"),
            &args.replicates(),
            runtime,
        )?;
        Ok(list!(held = [0, 1].map(|k| count(draws.iter().map(|draw| draw[k]))).to_vec()))
    })
}

#[extendr]
fn noise_feature_counts(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let rule = if args.text("rule") == "last" { Rule::Last } else { Rule::First };
        let plan = (args.number("sigma"), args.count("sizes"), rule);
        let tally = study::noise_feature(
            &design,
            &response,
            plan,
            &args.options(),
            &args.replicates(),
            runtime,
        )?;
        Ok(list!(
            reached = integers(&tally.reached)?,
            rejected = integers(&tally.rejected)?,
            included = integers(&tally.included)?
        ))
    })
}

fn estimators(args: &Args) -> Vec<Estimator> {
    args.indices("estimators").into_iter().map(|k| ESTIMATORS[k]).collect()
}

fn cell<'a>(
    args: &Args,
    design: &'a Design<'a>,
    estimators: &'a [Estimator],
    runtime: &'a Runtime,
) -> Cell<'a> {
    Cell {
        design,
        estimators,
        size: args.count("size"),
        magnitude: args.number("magnitude"),
        positive: args.flag("positive"),
        lambda: args.number("lambda"),
        lambda_amp: args.number("lambda_amp"),
        runtime,
    }
}

#[extendr]
fn calibration_rounds(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, estimators) = (args.design(runtime)?, estimators(args));
        let needed = estimators.iter().any(|estimator| estimator.uses_controls());
        let law = needed.then(|| law(args, &design, runtime)).transpose()?;
        let controls = law
            .as_ref()
            .map(|law| Controls::new(&design, law, Controls::MOST_PER_FIT, runtime))
            .transpose()?;
        let rounds = cell(args, &design, &estimators, runtime)
            .calibrate(controls.as_ref(), &args.replicates())?;
        Ok(list!(largest = numbers(&rounds.concat())?))
    })
}

#[extendr]
fn recovery_counts(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, estimators) = (args.design(runtime)?, estimators(args));
        let outcomes = cell(args, &design, &estimators, runtime).run(
            args.numbers("thresholds"),
            args.number("fwer"),
            &args.replicates(),
        )?;
        let total = |part: usize| {
            (0..estimators.len())
                .map(|k| count(outcomes.iter().map(|outcome| outcome[k][part])))
                .collect::<Vec<i32>>()
        };
        Ok(list!(recovered = total(0), erred = total(1)))
    })
}

extendr_module! {
    mod study;
    fn simulate_design;
    fn correlations;
    fn standardize;
    fn condition_counts;
    fn noise_feature_counts;
    fn calibration_rounds;
    fn recovery_counts;
}
