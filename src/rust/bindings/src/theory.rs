//! Diagnostics of when signs can be recovered.

use crate::call::guarded;
use crate::input::Args;
use extendr_api::prelude::*;
use signlasso_core::design::Design;
use signlasso_core::error::{Error, Result};
use signlasso_core::runtime::Runtime;
use signlasso_core::theory::{self, Pattern, SignedSupport, bound_intervals};

fn support<'a>(
    args: &Args,
    design: &'a Design<'a>,
    runtime: &Runtime,
) -> Result<SignedSupport<'a>> {
    let pattern =
        Pattern { columns: args.indices("columns"), signs: args.numbers("signs").to_vec() };
    let reason =
        "picks columns that are constant or linearly dependent, so no method can recover them.";
    SignedSupport::new(design, &pattern, args.flag("standardize"), runtime)?
        .ok_or_else(|| Error::invalid("signs", reason))
}

#[extendr]
fn condition_index(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = args.design(runtime)?;
        let support = support(args, &design, runtime)?;
        let index = match args.text("condition") {
            "irrepresentability" => support.irrepresentability(runtime)?,
            _ => support.identifiability(runtime)?,
        };
        Ok(list!(index = index))
    })
}

#[extendr]
fn recovery_bound(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = args.design(runtime)?;
        let support = support(args, &design, runtime)?;
        let intervals = bound_intervals(
            &design,
            |_| Ok(Some(&support)),
            (args.count("reps"), args.seed()),
            runtime,
        )?;
        let probabilities =
            args.numbers("lambda").iter().map(|&lambda| intervals.probability(lambda));
        Ok(list!(probability = probabilities.collect::<Vec<f64>>()))
    })
}

#[extendr]
fn lambda_for_bound(args: List) -> List {
    guarded(&args, |args, runtime| {
        let design = args.design(runtime)?;
        let (eligible, size) = (design.varying(), args.count("size"));
        if size > eligible.len() {
            return Err(Error::invalid("size", "is more than the number of columns that vary."));
        }
        let (positive, standardize) = (args.flag("positive"), args.flag("standardize"));
        let intervals = bound_intervals(
            &design,
            |generator| {
                SignedSupport::new(
                    &design,
                    &Pattern::random(&eligible, size, positive, generator),
                    standardize,
                    runtime,
                )
            },
            (args.count("reps"), args.seed()),
            runtime,
        )?;
        let (lambda, probability) = intervals.least_lambda(args.number("probability"));
        Ok(list!(lambda = lambda, probability = probability))
    })
}

#[extendr]
fn lambda_amp(args: List) -> List {
    guarded(&args, |args, _| {
        let [n, p, size, magnitude] = ["n", "p", "size", "magnitude"].map(|name| args.number(name));
        Ok(list!(lambda = theory::lambda_amp(n, p, size, magnitude)))
    })
}

extendr_module! {
    mod theory;
    fn condition_index;
    fn recovery_bound;
    fn lambda_for_bound;
    fn lambda_amp;
}
