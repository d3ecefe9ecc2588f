//! Shares of the simulation studies. Counts are whole numbers, so shares add up exactly.

use crate::arguments::{Data, Known};
use crate::failure::Outcome;
use crate::output::{self, counts, integers, numbers};
use crate::request::Numbers;
use extendr_api::prelude::*;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::solve::Options;
use signlasso_core::study::{self, Estimator, Replicates, Rule, Simulation};

request!(
    /// The replicates from `first` to `last`, counted from one, of stream number `stream`.
    Share { seed: Seed, stream: usize, first: usize, last: usize }
);

impl Share {
    fn replicates(&self) -> Replicates {
        Replicates { range: self.first - 1..self.last, seed: self.seed.child(self.stream) }
    }
}

request!(Simulate { n: usize, p: usize, correlation: f64, seed: Seed });

pub fn simulate_design(request: Simulate, runtime: &Runtime) -> Outcome<List> {
    let Simulate { n, p, correlation, seed } = request;
    Ok(list!(values = output::matrix(&study::simulate_design(n, p, correlation, seed, runtime)?)?))
}

request!(Conditions {
    data: Data,
    share: Share,
    size: usize,
    positive_effects: bool,
    standardize: bool
});

pub fn condition_counts(request: Conditions, runtime: &Runtime) -> Outcome<List> {
    let Conditions { data, share, size, positive_effects, standardize } = request;
    let (design, pattern) = (data.design(runtime)?, (size, positive_effects));
    let draws =
        study::condition_draws(&design, pattern, standardize, &share.replicates(), runtime)?;
    Ok(list!(held = counts([0, 1].map(|k| draws.iter().filter(|draw| draw[k]).count()))?))
}

choice!(Rule { "first" => First, "last" => Last });

request!(NoiseFeature {
    data: Data,
    share: Share,
    sigma: f64,
    sizes: usize,
    rule: Rule,
    min_lambda: f64
});

pub fn noise_feature_counts(request: NoiseFeature, runtime: &Runtime) -> Outcome<List> {
    let NoiseFeature { data, share, sigma, sizes, rule, min_lambda } = request;
    let ((design, response), options) =
        (data.problem(runtime)?, Options { min_lambda, ..Options::LASSO });
    let tally = study::noise_feature(
        &design,
        &response,
        (sigma, sizes, rule),
        &options,
        &share.replicates(),
        runtime,
    )?;
    Ok(list!(
        reached = integers(&tally.reached)?,
        rejected = integers(&tally.rejected)?,
        included = integers(&tally.included)?
    ))
}

choice!(Estimator {
    "L" => Lasso,
    "aL" => Adaptive,
    "BP" => Pursuit,
    "BPk" => PursuitKnockoff,
    "Lk" => LassoKnockoff,
    "Lks" => HalfLassoKnockoff,
    "refit" => Refit,
});

request!(Cell {
    estimators: Vec<Estimator>,
    size: usize,
    magnitude: f64,
    positive_effects: bool,
    lambda: f64,
    lambda_amp: f64,
});

impl From<Cell> for study::Cell {
    fn from(cell: Cell) -> Self {
        let Cell { estimators, size, magnitude, positive_effects, lambda, lambda_amp } = cell;
        Self { estimators, size, magnitude, positive_effects, lambda, lambda_amp }
    }
}

request!(Calibration { data: Data, share: Share, cell: Cell, known: Known });

pub fn calibration_rounds(request: Calibration, runtime: &Runtime) -> Outcome<List> {
    let design = request.data.design(runtime)?;
    let simulation = Simulation::new(&design, request.cell.into(), runtime)?;
    let rounds = simulation
        .calibrate(request.known.moments(design.width())?, &request.share.replicates())?;
    Ok(list!(largest = numbers(&rounds.concat())?))
}

request!(Recovery { data: Data, share: Share, cell: Cell, thresholds: Numbers, fwer: f64 });

pub fn recovery_counts(request: Recovery, runtime: &Runtime) -> Outcome<List> {
    let Recovery { data, share, cell, thresholds, fwer } = request;
    let design = data.design(runtime)?;
    let outcomes = Simulation::new(&design, cell.into(), runtime)?.run(
        thresholds,
        fwer,
        &share.replicates(),
    )?;
    let total = |part: usize| {
        counts(
            (0..thresholds.len())
                .map(|k| outcomes.iter().filter(|outcome| outcome[k][part]).count()),
        )
    };
    Ok(list!(recovered = total(0)?, erred = total(1)?))
}
