//! Diagnostics of when signs can be recovered.

use crate::arguments::Data;
use crate::failure::Outcome;
use crate::output::each;
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::error::Fault;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::Design;
use signlasso_core::theory::{self, Intervals, Pattern, SignedSupport};

request!(Support { columns: Indices, signs: Numbers, standardize: bool });

impl Support {
    fn on<'a>(self, design: &'a Design<'a>, runtime: &Runtime) -> Outcome<SignedSupport<'a>> {
        let pattern = Pattern { columns: self.columns.0, signs: self.signs.to_vec() };
        Ok(SignedSupport::new(design, &pattern, self.standardize, runtime)?
            .ok_or(Fault::DependentPattern)?)
    }
}

pub enum Condition {
    Irrepresentability,
    Identifiability,
}

choice!(Condition { "irrepresentability" => Irrepresentability, "identifiability" => Identifiability });

request!(Index { data: Data, support: Support, condition: Condition });

pub fn condition_index(request: Index, runtime: &Runtime) -> Outcome<List> {
    let design = request.data.design(runtime)?;
    let support = request.support.on(&design, runtime)?;
    let index = match request.condition {
        Condition::Irrepresentability => support.irrepresentability(runtime)?,
        Condition::Identifiability => support.identifiability(runtime)?,
    };
    Ok(list!(index = index))
}

request!(Bound { data: Data, support: Support, lambda: Numbers, reps: usize, seed: Seed });

pub fn recovery_bound(request: Bound, runtime: &Runtime) -> Outcome<List> {
    let design = request.data.design(runtime)?;
    let support = request.support.on(&design, runtime)?;
    let intervals =
        Intervals::of_support(&design, &support, (request.reps, request.seed), runtime)?;
    Ok(list!(probability = each(request.lambda, |&lambda| intervals.probability(lambda))?))
}

request!(LambdaForBound {
    data: Data,
    size: usize,
    probability: f64,
    positive_effects: bool,
    standardize: bool,
    reps: usize,
    seed: Seed
});

pub fn lambda_for_bound(request: LambdaForBound, runtime: &Runtime) -> Outcome<List> {
    let (pattern, draws) = ((request.size, request.positive_effects), (request.reps, request.seed));
    let design = request.data.design(runtime)?;
    let intervals = Intervals::of_size(&design, pattern, request.standardize, draws, runtime)?;
    let (lambda, probability) = intervals.least_lambda(request.probability);
    Ok(list!(lambda = lambda, probability = probability))
}

request!(Amp { n: f64, p: f64, size: f64, magnitude: f64 });

pub fn lambda_amp(Amp { n, p, size, magnitude }: Amp, _: &Runtime) -> Outcome<List> {
    Ok(list!(lambda = theory::lambda_amp(n, p, size, magnitude)))
}
