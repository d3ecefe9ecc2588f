//! The bound on the chance that the lasso's signs are right, for every lambda at once.

use super::conditions::{Pattern, SignedSupport, snap_to_one};
use crate::base::error::{Fault, Result};
use crate::base::random::{Generator, Seed, normals};
use crate::base::runtime::{Runtime, blocks};
use crate::data::Design;
use crate::linalg::{self, Columns};
use std::borrow::Borrow;

/// For each draw of unit noise, the range of lambda in which no other column enters.
pub struct Intervals {
    lowers: Vec<f64>,
    uppers: Vec<f64>,
    draws: usize,
}

impl Intervals {
    pub fn of_support(
        design: &Design,
        support: &SignedSupport,
        draws: (usize, Seed),
        runtime: &Runtime,
    ) -> Result<Self> {
        bound_intervals(design, |_| Ok(Some(support)), draws, runtime)
    }

    /// With a random pattern of `size` columns for each draw.
    pub fn of_size(
        design: &Design,
        (size, positive_effects): (usize, bool),
        standardize: bool,
        draws: (usize, Seed),
        runtime: &Runtime,
    ) -> Result<Self> {
        let eligible = design.varying();
        if size > eligible.len() {
            return Err(Fault::PatternTooLarge.into());
        }
        let support = |generator: &mut Generator| {
            let pattern = Pattern::random(&eligible, size, positive_effects, generator);
            SignedSupport::new(design, &pattern, standardize, runtime)
        };
        bound_intervals(design, support, draws, runtime)
    }
}

/// Draws the noise `draws` times, each with a support. A draw without one fails.
fn bound_intervals<'a, S: Borrow<SignedSupport<'a>>>(
    design: &Design,
    support: impl Fn(&mut Generator) -> Result<Option<S>> + Sync,
    (draws, seed): (usize, Seed),
    runtime: &Runtime,
) -> Result<Intervals> {
    const BATCH: usize = 24;
    let batches = runtime.map(blocks(draws, BATCH), draws * design.stored(), |batch| {
        let mut vectors = linalg::zeros(design.height(), 2 * batch.len())?;
        let mut supports = Vec::new();
        for draw in batch {
            let mut generator = seed.child(draw).generator();
            let Some(drawn) = support(&mut generator)? else { continue };
            let mut noise = normals(&mut generator, design.height());
            design.rows().center(&mut noise);
            drawn.borrow().span.project_out(&mut noise);
            vectors.col_mut(2 * supports.len()).copy_from_slice(&drawn.borrow().dual);
            vectors.col_mut(2 * supports.len() + 1).copy_from_slice(&noise);
            supports.push(drawn);
        }
        let products = design.products(&vectors, runtime)?;
        let of_draw = |(k, drawn): (usize, &S)| {
            interval(drawn.borrow(), products.col(2 * k), products.col(2 * k + 1))
        };
        Ok(supports.iter().enumerate().filter_map(of_draw).collect::<Vec<_>>())
    })?;
    let (mut lowers, mut uppers): (Vec<f64>, Vec<f64>) = batches.into_iter().flatten().unzip();
    lowers.sort_unstable_by(f64::total_cmp);
    uppers.sort_unstable_by(f64::total_cmp);
    Ok(Intervals { lowers, uppers, draws })
}

/// The lambdas with `|a + c / λ| ≤ 1` for every other column, if there are any.
fn interval(support: &SignedSupport, duals: &[f64], noises: &[f64]) -> Option<(f64, f64)> {
    let (mut least, mut most) = (0.0, f64::INFINITY);
    for ((dual, noise), factor) in duals.iter().zip(noises).zip(&support.factors) {
        let (a, c) = (dual / factor * noise.signum(), noise.abs() / factor);
        if noise.abs() > 1e-12 && c > 0.0 {
            least = f64::max(least, (-1.0 - a) / c);
            most = f64::min(most, (1.0 - a) / c);
        } else if snap_to_one(a.abs()) > 1.0 {
            return None;
        }
    }
    (most > 0.0 && least <= most)
        .then(|| ((most * support.unit).recip(), (least * support.unit).recip()))
}

impl Intervals {
    pub fn probability(&self, lambda: f64) -> f64 {
        let opened = self.lowers.partition_point(|&lower| lower <= lambda);
        let closed = self.uppers.partition_point(|&upper| upper < lambda);
        (opened - closed) as f64 / self.draws as f64
    }

    /// The least lambda that reaches `wanted`, or else the one that comes nearest, with its
    /// probability.
    pub fn least_lambda(&self, wanted: f64) -> (f64, f64) {
        let mut best = (0.0, 0.0);
        for &lambda in &self.lowers {
            let probability = self.probability(lambda);
            if probability > best.1 && best.1 < wanted {
                best = (lambda, probability);
            }
        }
        best
    }
}
