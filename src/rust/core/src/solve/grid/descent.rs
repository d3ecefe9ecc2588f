//! Proximal Newton steps on a growing set of working columns, until sixteen models are certified.

use super::coordinates::{Coordinate, descend};
use super::hessian::{Hessian, Single, retain};
use super::problem::{Iterate, Models, Point, Problem};

use crate::base::error::Result;
use crate::linalg::{LANES, Lanes};
use std::ops::Range;

const MOST_ROUNDS: usize = 120;
/// After this many rounds, steps are exact.
const ROUGH_ROUNDS: usize = 50;
const MOST_HALVINGS: usize = 40;
/// A batch that needs this many rounds crawls, and its Hessian is built afresh every few.
const CRAWLING_ROUNDS: usize = 8;
const STALE_ROUNDS: usize = 4;
/// Sweeps on one expansion of a likelihood.
const MOST_AT_ONCE: usize = 400;
const FEWEST_ENTRANTS: usize = 48;

/// A step cuts the breach by as much as its quadratic can be trusted.
const PROGRESS_WHILE_GROWING: f64 = 0.05;
const PROGRESS_ON_AN_EXPANSION: f64 = 0.1;
const PROGRESS_IN_SINGLE_PRECISION: f64 = 1e-4;
/// The last step aims at this share of the tolerance, because the sweeps only estimate the breach.
const AIM: f64 = 0.7;
/// Keeps a step's aim finite.
const LARGEST_BREACH: f64 = 1e6;

/// What one batch of lambdas leaves for the next.
#[derive(Default)]
pub struct Descent {
    working: Vec<usize>,
    hessian: Option<Hessian>,
    /// Whether rough steps have needed many rounds.
    has_crawled: bool,
}

struct Batch<'b, 'a> {
    problem: &'b Problem<'a>,
    state: &'b mut Descent,
    at: Iterate,
    scores: Vec<Lanes>,
    tolerance: f64,
    sweeps: usize,
}

impl Descent {
    /// Solves from each of the `starts` at its own lambda. The result ends before the first model
    /// that could not be certified.
    pub fn solve(
        &mut self,
        problem: &Problem,
        starts: &[Point],
        tolerance: f64,
    ) -> Result<Vec<Point>> {
        let mut is_new = vec![true; problem.design.width()];
        self.working.iter().for_each(|&j| is_new[j] = false);
        let used = starts.iter().flat_map(|start| start.terms.iter().map(|term| term.0));
        let free = problem.penalty.eligible().filter(|&j| problem.penalty.factors[j] == 0.0);
        self.working.extend(used.chain(free).filter(|&j| std::mem::take(&mut is_new[j])));
        let (models, mut scores) = (Models::new(starts, &self.working, is_new.len()), Vec::new());
        let at = problem.evaluate(&self.working, models, &mut scores)?;

        let mut batch = Batch { problem, state: self, at, scores, tolerance, sweeps: 0 };
        let breaches = batch.converge()?;
        let certified = (0..starts.len()).take_while(|&lane| breaches.0[lane] <= tolerance);
        let points =
            certified.map(|lane| batch.at.point(&batch.state.working, lane, breaches)).collect();
        batch.state.hessian.take_if(|_| !problem.is_quadratic);
        batch.prune(LANES - 1..LANES, 0);
        Ok(points)
    }
}

impl Batch<'_, '_> {
    fn breaches(&self) -> Lanes {
        self.problem.breaches(&self.state.working, &self.at)
    }

    /// Returns the breaches over all columns.
    fn converge(&mut self) -> Result<Lanes> {
        let (mut is_growing, still_growing) = (true, self.problem.admission().still_growing);

        for round in 0..MOST_ROUNDS {
            if is_growing || self.breaches().largest() <= self.tolerance {
                if round > 0 && is_growing && round < ROUGH_ROUNDS {
                    self.prune(
                        0..LANES,
                        (self.state.working.len() as f64 * still_growing) as usize,
                    );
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
                if !self.problem.is_quadratic
                    && round >= CRAWLING_ROUNDS
                    && round % STALE_ROUNDS == 0
                {
                    self.state.has_crawled |= round > CRAWLING_ROUNDS;
                    self.state.hessian = None;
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

    fn rough_step(&mut self, open: &[usize], breaches: Lanes, is_growing: bool) -> Result<()> {
        let Problem { design, penalty, is_quadratic, runtime, .. } = self.problem;
        let most_sweeps = (self.most_sweeps() - self.sweeps).min(if *is_quadratic {
            usize::MAX
        } else {
            MOST_AT_ONCE
        });
        let (Descent { working, hessian, has_crawled }, at) = (&mut *self.state, &self.at);
        let hessian = hessian.get_or_insert_with(|| {
            let expansion = self.problem.expand(working, &at.models, open[open.len() / 2]);
            let is_whole =
                self.problem.correlations.is_some() || (*has_crawled && !expansion.is_diagonal());
            Hessian::new(design, expansion, is_whole)
        });
        hessian.extend(design, working, design.known_gram().filter(|_| *is_quadratic), runtime)?;

        let progress = match (is_growing, is_quadratic) {
            (true, _) => PROGRESS_WHILE_GROWING,
            (false, true) => PROGRESS_IN_SINGLE_PRECISION,
            (false, false) => PROGRESS_ON_AN_EXPANSION,
        };

        let aims = breaches
            .map(|breach| (progress * breach.min(LARGEST_BREACH)).max(AIM * self.tolerance));
        let units = aims * at.models.lambdas + at.rounding * 0.5;
        let softness = at.totals.curvature.map(|total| design.rows().total / total);
        let is_open = Lanes::from_fn(|lane| f64::from(open.contains(&lane)));
        let (shrink, lengths) = (units.map(f64::recip) * is_open, units * softness);
        let single = |values: Lanes| Single::from_fn(|lane| values.0[lane] as f32);

        let to_steps = lengths.map(|length| -length.recip());
        let coordinate = |(k, &j): (usize, &usize)| {
            let (b, bounds) = (at.models.coefficients[k], at.models.lambdas * penalty.factors[j]);
            let gradient =
                at.gradients[k] - at.totals.score * hessian.means[k] - b * penalty.ridge[j];
            let curvature = softness * penalty.ridge[j]
                + Lanes::splat(f64::from(hessian.diagonal[k]).max(1e-12));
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
            shifts += (new - *b) * hessian.means[k];
            *b = new;
        }
        open.iter().for_each(|&lane| {
            target.intercepts.0[lane] += self.problem.intercept_step(at, lane, shifts.0[lane])
        });
        self.approach(&target)
    }

    /// Moves each lane as far towards `target` as lowers its objective.
    fn approach(&mut self, target: &Models) -> Result<()> {
        let (from, mut shares) = (&self.at, Lanes::splat(1.0));
        let slack = from.objectives.map(f64::abs) * 1e-12
            + from.rounding * self.problem.design.rows().total.sqrt();
        for halvings in 0.. {
            let trial = self.problem.evaluate(
                &self.state.working,
                from.models.towards(target, shares),
                &mut self.scores,
            )?;
            let is_lower =
                |lane: usize| trial.objectives.0[lane] <= from.objectives.0[lane] + slack.0[lane];
            if halvings == MOST_HALVINGS || (0..LANES).all(is_lower) {
                self.at = trial;
                return Ok(());
            }

            shares = Lanes::from_fn(|lane| shares.0[lane] * if is_lower(lane) { 1.0 } else { 0.5 });
        }
        unreachable!("the halvings are bounded")
    }
}
