//! Proximal Newton steps on a growing set of working columns, until sixteen models are certified.

mod rough;

use super::hessian::{Hessian, retain};
use super::problem::{Iterate, Models, Point, Problem};
use crate::base::error::Result;
use crate::linalg::{LANES, Lanes};
use std::ops::Range;

const MOST_ROUNDS: usize = 120;
/// After this many rounds, steps are exact.
const ROUGH_ROUNDS: usize = 50;
const MOST_HALVINGS: usize = 40;
/// A start that is still worse than the last model after these gives way to it.
const FIRST_HALVINGS: usize = 2;
/// A batch that needs this many rounds crawls, and its Hessian is built afresh every few.
const CRAWLING_ROUNDS: usize = 8;
const STALE_ROUNDS: usize = 4;
/// A step on sparse columns that costs this many passes over them all is followed by a screen.
const DEAR_STEP: usize = 10;
const FEWEST_ENTRANTS: usize = 48;

/// The last step aims at this share of the tolerance, because the sweeps only estimate the breach.
const AIM: f64 = 0.7;

/// What one batch of lambdas leaves for the next.
#[derive(Default)]
pub struct Descent {
    working: Vec<usize>,
    hessian: Option<Hessian>,
}

struct Batch<'b, 'a> {
    problem: &'b Problem<'a>,
    state: &'b mut Descent,
    at: Iterate,
    scores: Vec<Lanes>,
    tolerance: f64,
    sweeps: usize,
    /// The least breach that a step aims at. It falls whenever aiming there has not been enough.
    least_aims: Lanes,
}

impl Descent {
    /// Solves from each of the `starts` at its own lambda, which are guesses from the `last` model.
    /// The result ends before the first model that could not be certified.
    pub fn solve(
        &mut self,
        problem: &Problem,
        (last, starts): (&Point, &[Point]),
        tolerance: f64,
    ) -> Result<Vec<Point>> {
        let mut is_new = vec![true; problem.design.width()];
        self.working.iter().for_each(|&j| is_new[j] = false);
        let used =
            starts.iter().chain([last]).flat_map(|start| start.terms.iter().map(|term| term.0));
        let free = problem.penalty.eligible().filter(|&j| problem.penalty.factors[j] == 0.0);
        self.working.extend(used.chain(free).filter(|&j| std::mem::take(&mut is_new[j])));
        let (mut scores, width) = (Vec::new(), is_new.len());
        let target = Models::new(starts, &self.working, width);
        let from = Models {
            lambdas: target.lambdas,
            ..Models::new(std::slice::from_ref(last), &self.working, width)
        };
        let ceilings = problem.penalties(&self.working, &from)
            + Lanes::splat(last.loss + 1e-9 * last.loss.abs());
        let at = problem.approach(
            &self.working,
            (&from, &target),
            ceilings,
            &mut scores,
            FIRST_HALVINGS,
        )?;
        let least_aims = Lanes::splat(AIM * tolerance);
        let mut batch =
            Batch { problem, state: self, at, scores, tolerance, sweeps: 0, least_aims };
        let breaches = batch.converge()?;
        let certified = (0..starts.len()).take_while(|&lane| breaches.0[lane] <= tolerance);
        let points =
            certified.map(|lane| batch.at.point(&batch.state.working, lane, breaches)).collect();
        batch.state.forget_weights(problem);
        batch.prune(LANES - 1..LANES, 0);
        Ok(points)
    }

    /// Drops a matrix that was built on a likelihood's earlier weights.
    fn forget_weights(&mut self, problem: &Problem) {
        self.hessian.take_if(|hessian| !problem.is_quadratic && !hessian.is_sparse());
    }
}

impl Batch<'_, '_> {
    fn breaches(&self) -> Lanes {
        self.problem.breaches(&self.state.working, &self.at)
    }

    /// Returns the breaches over all columns.
    fn converge(&mut self) -> Result<Lanes> {
        let (mut is_growing, still_growing) = (true, self.problem.admission().still_growing);
        let mut earlier_sweeps = 0;
        for round in 0..MOST_ROUNDS {
            let (design, size) = (&self.problem.design, self.state.working.len());
            let is_due = is_growing
                || design.is_sparse()
                    && (self.sweeps - earlier_sweeps) * size > DEAR_STEP * design.width();
            earlier_sweeps = self.sweeps;
            if is_due || self.breaches().largest() <= self.tolerance {
                if round > 0 && is_due && round < ROUGH_ROUNDS {
                    self.prune(0..LANES, (size as f64 * still_growing) as usize);
                }
                let (violators, are_all) = self.admit(false)?;
                if are_all && self.breaches().largest() <= self.tolerance {
                    return Ok(self.breaches());
                }
                is_growing =
                    !are_all || violators as f64 > still_growing * self.state.working.len() as f64;
            }
            let breaches = self.breaches();
            let open: Vec<usize> =
                (0..LANES).filter(|&lane| breaches.0[lane] > self.tolerance).collect();
            let is_rough = round < ROUGH_ROUNDS
                && self.sweeps < self.most_sweeps()
                && self.at.models.lambdas.0[0] > 0.0;
            if open.is_empty() {
                continue;
            } else if is_rough {
                if round >= CRAWLING_ROUNDS && round % STALE_ROUNDS == 0 {
                    self.state.forget_weights(self.problem);
                }
                self.rough_step(&open, breaches, is_growing)?;
            } else if self.problem.is_quadratic {
                break;
            } else {
                self.exact_step(&open)?;
            }
        }
        self.admit(true)?;
        Ok(self.breaches())
    }

    /// About the cost of exact steps.
    fn most_sweeps(&self) -> usize {
        let (design, size) = (&self.problem.design, self.state.working.len());
        match (self.problem.is_quadratic, design.is_sparse()) {
            (true, false) => 200 + size / 2,
            (false, true) => {
                1000 + 8 * size + size * size / (10 + design.stored() / design.width())
            }
            _ => 1000 + 8 * size,
        }
    }

    fn admit(&mut self, all: bool) -> Result<(usize, bool)> {
        let working = &mut self.state.working;
        let most = if all {
            usize::MAX
        } else {
            FEWEST_ENTRANTS.max((self.problem.admission().growth * working.len() as f64) as usize)
        };
        let entrants = self.problem.entrants(working, (&self.at, &self.scores), most)?;
        for (j, gradient) in entrants.columns {
            working.push(j);
            self.at.gradients.push(gradient);
            self.at.models.coefficients.push(Lanes::default());
        }
        Ok((entrants.violators, entrants.are_all))
    }

    /// Keeps the columns that are in or near the models of these `lanes`, if that drops more than
    /// `few`.
    fn prune(&mut self, lanes: Range<usize>, few: usize) {
        let (penalty, at, near) =
            (&self.problem.penalty, &mut self.at, self.problem.admission().stays);
        let stays = |(k, &j): (usize, &usize)| {
            lanes.clone().rev().any(|lane| {
                let bound = at.models.lambdas.0[lane] * penalty.factors[j];
                at.models.coefficients[k].0[lane] != 0.0
                    || penalty.pull(j, at.gradients[k].0[lane]) >= near * bound
            })
        };
        let kept: Vec<bool> = self.state.working.iter().enumerate().map(stays).collect();
        if kept.iter().filter(|&&stays| !stays).count() > few {
            retain(&mut self.state.working, &kept);
            retain(&mut at.gradients, &kept);
            retain(&mut at.models.coefficients, &kept);
            self.state.hessian.iter_mut().for_each(|hessian| hessian.retain(&kept));
        }
    }

    fn exact_step(&mut self, open: &[usize]) -> Result<()> {
        let (mut target, lambdas) = (self.at.models.clone(), self.at.models.lambdas.0);
        for &lane in open {
            if lane > 0 && lambdas[lane] == lambdas[lane - 1] && open.contains(&(lane - 1)) {
                let all = target.coefficients.iter_mut().chain([&mut target.intercepts]);
                all.for_each(|values| values.0[lane] = values.0[lane - 1]);
            } else {
                self.problem.newton_step(&self.state.working, &self.at, lane, &mut target)?;
            }
        }
        self.approach(&target)
    }

    /// Moves each lane as far towards `target` as lowers its objective.
    fn approach(&mut self, target: &Models) -> Result<()> {
        let from = &self.at;
        let slack = from.objectives.map(f64::abs) * 1e-12
            + from.rounding * self.problem.design.rows().total.sqrt();
        self.at = self.problem.approach(
            &self.state.working,
            (&from.models, target),
            from.objectives + slack,
            &mut self.scores,
            MOST_HALVINGS,
        )?;
        Ok(())
    }
}
