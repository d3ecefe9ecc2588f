//! Simulation studies. Each replicate has its own stream, so any share of them can run anywhere.

mod noise_feature;
mod sign_recovery;

pub use noise_feature::{Rule, Tally, noise_feature};
pub use sign_recovery::{Cell, Estimator, Simulation};

use crate::base::error::Result;
use crate::base::random::{Generator, Seed, normal, normals};
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::linalg::Matrix;
use crate::theory::{Pattern, SignedSupport};
use std::ops::Range;

/// Some of a study's replicates.
#[derive(Debug, Clone)]
pub struct Replicates {
    pub range: Range<usize>,
    pub seed: Seed,
}

impl Replicates {
    /// `work` is that of one replicate, in multiply-adds.
    pub fn map<T: Send>(
        &self,
        work: usize,
        runtime: &Runtime,
        task: impl Fn(usize, &mut Generator) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let run = |replicate: usize| task(replicate, &mut self.seed.child(replicate).generator());
        runtime.map(self.range.clone(), work.saturating_mul(self.range.len()), run)
    }
}

/// Standard normal rows in which every pair of columns has this correlation.
pub fn simulate_design(
    rows: usize,
    columns: usize,
    correlation: f64,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Matrix> {
    let shared = normals(&mut seed.generator(), rows);
    let mut design = crate::linalg::zeros(rows, columns)?;
    runtime.map(
        design.columns_mut().into_iter().enumerate(),
        10 * rows * columns,
        |(j, mut column)| {
            let mut generator = seed.child(j).generator();
            let (common, own) = (correlation.sqrt(), (1.0 - correlation).sqrt());
            column
                .iter_mut()
                .zip(&shared)
                .for_each(|(x, z)| *x = common * z + own * normal(&mut generator));
            Ok(())
        },
    )?;
    Ok(design)
}

/// For random patterns of `size` columns, whether each is irrepresentable and identifiable.
pub fn condition_draws(
    design: &Design,
    (size, positive_effects): (usize, bool),
    standardize: bool,
    replicates: &Replicates,
    runtime: &Runtime,
) -> Result<Vec<[bool; 2]>> {
    let design = &design.for_many_fits(runtime)?;
    let eligible = design.varying();
    replicates.map(design.stored() * size, runtime, |_, generator| {
        if size > eligible.len().min(design.rows().dimension()) {
            return Ok([false; 2]);
        }
        let pattern = Pattern::random(&eligible, size, positive_effects, generator);
        SignedSupport::new(design, &pattern, standardize, runtime)?
            .map_or(Ok([false; 2]), |support| support.conditions(runtime))
    })
}

/// Writes column `j` with a mean of zero and a variance of one.
pub fn standardize(design: &Design, j: usize, target: &mut [f64]) {
    design.load(j, target);
    crate::linalg::scale(target, (design.rows().dimension() as f64).sqrt());
}
