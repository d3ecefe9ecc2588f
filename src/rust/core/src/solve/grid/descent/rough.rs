//! One step by coordinate descent in single precision, as accurate as it needs to be.

use super::Batch;
use crate::base::error::Result;
use crate::linalg::{Lanes, Single};
use crate::solve::grid::coordinates::{Coordinate, descend};
use crate::solve::grid::hessian::{GramHessian, Hessian, SparseHessian};
use crate::solve::grid::problem::Problem;

/// Sweeps on one expansion of a likelihood.
const MOST_AT_ONCE: usize = 1000;
/// A step cuts the breach by as much as its quadratic can be trusted.
const PROGRESS_WHILE_GROWING: f64 = 0.05;
const PROGRESS_ON_AN_EXPANSION: f64 = 0.1;
const PROGRESS_IN_SINGLE_PRECISION: f64 = 1e-4;
/// Keeps a step's aim finite.
const LARGEST_BREACH: f64 = 1e6;

impl Batch<'_, '_> {
    /// A new matrix is built on the weights of `lane`.
    fn update_hessian(&mut self, lane: usize) -> Result<()> {
        let Problem { design, family, is_quadratic, correlations, runtime, .. } = self.problem;
        let (working, at) = (&self.state.working, &self.at);
        let hessian = self.state.hessian.get_or_insert_with(|| {
            if design.is_sparse() && correlations.is_none() {
                Hessian::Sparse(SparseHessian::default())
            } else {
                Hessian::Gram(GramHessian::new(self.problem.expand(working, &at.models, lane)))
            }
        });
        match hessian {
            Hessian::Gram(gram) => {
                let known = design.known_gram().filter(|_| *is_quadratic);
                gram.extend(design, working, known, runtime)?;
            }
            Hessian::Sparse(sparse) => {
                let curvature = || family.curvature(&self.scores, &at.totals, design.rows().total);
                sparse.update(design, working, (!is_quadratic).then(curvature));
            }
        }
        Ok(())
    }

    pub(super) fn rough_step(
        &mut self,
        open: &[usize],
        breaches: Lanes,
        is_growing: bool,
    ) -> Result<()> {
        let Problem { design, penalty, is_quadratic, runtime, .. } = self.problem;
        let most_sweeps = (self.most_sweeps() - self.sweeps).min(if *is_quadratic {
            usize::MAX
        } else {
            MOST_AT_ONCE
        });
        self.update_hessian(open[open.len() / 2])?;
        let (working, at, single) = (&self.state.working, &self.at, Lanes::single);
        let hessian = self.state.hessian.as_mut().expect("it was just updated");
        let progress = match (is_growing, is_quadratic) {
            (true, _) => PROGRESS_WHILE_GROWING,
            (false, true) => PROGRESS_IN_SINGLE_PRECISION,
            (false, false) => PROGRESS_ON_AN_EXPANSION,
        };
        let aims = (breaches.min(Lanes::splat(LARGEST_BREACH)) * progress).max(self.least_aims);
        let units = aims * at.models.lambdas + at.rounding * 0.5;
        let softness = at.totals.curvature.map(|total| design.rows().total / total);
        let is_open = Lanes::from_fn(|lane| f64::from(open.contains(&lane)));
        let (shrink, lengths) = (units.map(f64::recip) * is_open, units * softness);
        let to_steps = lengths.map(|length| -length.recip());
        let coordinate = |(k, &j): (usize, &usize)| {
            let (b, bounds) = (at.models.coefficients[k], at.models.lambdas * penalty.factors[j]);
            let moments = hessian.moments(k);
            let gradient =
                at.gradients[k] - at.totals.score * moments.mean.double() - b * penalty.ridge[j];
            let curvature =
                softness * penalty.ridge[j] + moments.diagonal.double().max(Lanes::splat(1e-12));
            Coordinate {
                rising: single((gradient - bounds) * shrink),
                falling: if j < penalty.constrained {
                    Single::splat(f32::INFINITY)
                } else {
                    single((gradient + bounds) * shrink)
                },
                to_zero: single(b * to_steps),
                reach: single(curvature.map(f64::recip)),
                urgency: single(curvature * penalty.factors[j].max(1.0).recip()),
            }
        };
        let coordinates: Vec<Coordinate> = working.iter().enumerate().map(coordinate).collect();
        let (steps, sweeps) = descend(hessian, &coordinates, most_sweeps, runtime)?;
        self.sweeps += sweeps;
        let (mut target, mut shifts) = (at.models.clone(), Lanes::default());
        for (k, (b, steps)) in target.coefficients.iter_mut().zip(&steps).enumerate() {
            let new = Lanes::from_fn(|lane| match steps.0[lane] {
                step if step == coordinates[k].to_zero.0[lane] => 0.0,
                step => b.0[lane] + f64::from(step) * lengths.0[lane],
            });
            shifts += (new - *b) * hessian.moments(k).mean.double();
            *b = new;
        }
        open.iter().for_each(|&lane| {
            target.intercepts.0[lane] += self.problem.intercept_step(at, lane, shifts.0[lane])
        });
        self.approach(&target)?;
        let reached = self.breaches();
        for &lane in open {
            if aims.0[lane] == self.least_aims.0[lane]
                && reached.0[lane] > 0.5 * breaches.0[lane]
                && reached.0[lane] > self.tolerance
            {
                self.least_aims.0[lane] *= 0.5;
            }
        }
        Ok(())
    }
}
