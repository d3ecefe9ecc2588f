//! The main loop: find the next event, move to it, apply it.

use super::active::{Active, Member};
use super::event::{Event, Rules, Step, next_step};
use super::geometry::{Entry, Geometry, Projected, Projection};
use super::lookahead::Lookahead;
use super::stagewise::Resting;
use super::{Kind, NOISE, Options, Path, Route, Stop};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::linalg::{dot, largest_magnitude};
use crate::solve::penalty::Penalty;
use std::ops::ControlFlow::{self, Break, Continue};

/// Above every knot, since correlations are at most one and penalty factors at least one.
pub const START: f64 = 2.0;
/// With larger coefficients, rounding alone would break the optimality conditions.
const LARGEST_COEFFICIENT: f64 = 1e8;

#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub options: &'a Options<'a>,
    pub penalty: &'a Penalty,
    /// No more columns than this can be independent.
    pub rank: usize,
    /// The squared norm of the response: one or zero.
    pub total: f64,
    pub runtime: &'a Runtime,
}

pub struct Walk<'a, G> {
    pub engine: Engine<'a>,
    pub geometry: G,
    pub active: Active,
    /// The number of covariates among the active columns.
    pub covariates: usize,
    pub lambda: f64,
    pub path: Path,
    resting: Resting,
    /// Events since lambda last fell.
    stalled: usize,
    lookahead: Lookahead,
}

impl Engine<'_> {
    pub fn run(self, route: Route, geometry: impl Geometry) -> Result<Path> {
        let Options { kind, positive, min_lambda, max_size, .. } = *self.options;
        let expected = self.rank.min(self.penalty.factors.len()).min(max_size).min(512);
        let mut walk = Walk {
            engine: self,
            geometry,
            active: Active::expecting(expected),
            covariates: 0,
            resting: Resting::default(),
            lambda: START,
            stalled: 0,
            lookahead: Lookahead::default(),
            path: Path::new(route, self.total, expected),
        };
        let end = (min_lambda / self.penalty.lambda_unit).min(START);
        let rules = Rules { kind, positive, factors: &self.penalty.factors, end };
        let stop = match walk.fit_unpenalised()? {
            Stop::Collinear => Stop::Collinear,
            _ if kind == Kind::Stepwise => walk.follow_stepwise(&rules)?,
            _ => walk.follow(rules, true)?,
        };
        Ok(walk.path.finish(stop, self.penalty.lambda_unit, min_lambda))
    }
}

impl<G: Geometry> Walk<'_, G> {
    /// Follows the path to its end. Stop rules and screening only apply to the `real` path.
    pub fn follow(&mut self, mut rules: Rules, real: bool) -> Result<Stop> {
        loop {
            self.engine.runtime.check()?;
            if real && rules.kind == Kind::Stagewise && self.stagewise_has_converged(&rules) {
                self.lambda = rules.end;
                self.path.relabel_last(self.lambda);
                return Ok(self.reason_for_end());
            }
            let step = next_step(&rules, self.geometry.candidates(), &self.active, self.lambda);
            if step.length > 0.0 {
                if real && let Break(stop) = self.may_take(&step) {
                    return Ok(stop);
                }
                if real && !self.geometry.certify(&step)? {
                    continue;
                }
                self.advance(&step)?;
            }
            let outcome = match step.event {
                Event::Enter { slot, sign } => self.enter(slot, sign, &rules)?,
                Event::Leave { position } => self.leave(position, &rules),
                Event::End => Break(self.reason_for_end()),
            };
            if let Break(stop) = outcome {
                return Ok(stop);
            }
            if real && step.length > 0.0 {
                self.geometry.review(self.lambda, &self.active);
                rules.end = rules.end.max(self.engine.options.min_ratio * self.path.lambdas[0]);
            }
        }
    }

    /// From here on the active columns keep a correlation of zero.
    pub fn release_targets(&mut self) {
        self.active.members.iter_mut().for_each(|member| member.target = 0.0);
        self.active.aim();
        self.geometry.aim(&self.active);
    }

    pub fn may_take(&self, step: &Step) -> ControlFlow<Stop> {
        let Options { max_steps, max_size, min_residual, .. } = *self.engine.options;
        let reach = |(member, rate): (&Member, f64)| member.coefficient + step.length * rate;
        let counts = |&(member, rate): &(&Member, f64)| {
            member.coefficient.abs().max((self.lambda * rate).abs()) > member.negligible
        };
        let most = max_size.saturating_add(self.covariates);
        if self.active.direction.iter().all(|&rate| rate == 0.0) {
            Continue(())
        } else if self.path.lambdas.len() > max_steps {
            Break(Stop::MaxSteps)
        } else if self.active.members.len() + self.resting.count() > most
            && self.active.moving().filter(counts).count() + self.resting.count() > most
        {
            Break(Stop::MaxSize)
        } else if min_residual > 0.0 && self.path.remaining() + 1e-10 < min_residual.powi(2) {
            Break(Stop::MinLambda)
        } else if self.active.moving().map(reach).any(|b| b.abs() > LARGEST_COEFFICIENT) {
            Break(Stop::Collinear)
        } else {
            Continue(())
        }
    }

    pub fn advance(&mut self, step: &Step) -> Result<()> {
        let Active { members, direction, equiangular, .. } = &mut self.active;
        for (member, rate) in members.iter_mut().zip(&*direction) {
            member.coefficient += step.length * rate;
        }
        if let Event::Leave { position } = step.event {
            members[position].coefficient = 0.0;
        }
        self.geometry.advance(step.length);
        self.path
            .explain(dot(equiangular, equiangular) * step.length * (self.lambda + step.lambda));
        // Knots that differ by rounding alone are one knot.
        let hardly_fell = step.length <= 1e-11 * self.lambda;
        let moved = |by: f64| direction.iter().any(|rate| (step.length * rate).abs() > by);
        let merges = step.lambda == self.lambda || !moved(if hardly_fell { 1e-11 } else { 0.0 });
        (self.lambda, self.stalled) = (step.lambda, 0);
        if !merges {
            return self.record(|_| true);
        }
        // A column that is zero at either must stay zero along the neighbouring steps.
        let mut earlier: Vec<usize> =
            self.path.knots().terms(self.path.last()).map(|(j, _)| j).collect();
        earlier.sort_unstable();
        self.path.pop();
        self.record(|column| earlier.binary_search(&column).is_ok())
    }

    pub fn record(&mut self, allowed: impl Fn(usize) -> bool) -> Result<()> {
        let stagewise = self.engine.options.kind == Kind::Stagewise;
        let shows = |member: &&Member| {
            let signed = member.sign != 0.0 && !stagewise;
            let size =
                if signed { member.sign * member.coefficient } else { member.coefficient.abs() };
            size > member.negligible && allowed(member.column)
        };
        let moving = self.active.members.iter().filter(shows).map(|m| (m.column, m.coefficient));
        self.path.push(self.lambda, moving.chain(self.resting.terms()))
    }

    pub fn enter(&mut self, slot: usize, sign: f64, rules: &Rules) -> Result<ControlFlow<Stop>> {
        let mut projection = Projection::Dependent;
        if self.active.members.len() < self.engine.rank {
            let mut entrant =
                self.lookahead.take(slot, &self.geometry, &self.active, (rules, self.lambda));
            projection = self.geometry.measure(&mut entrant);
            if let Projection::Distance(distance) = projection {
                self.admit(Entry { slot, entrant: &mut entrant, distance }, sign, rules)?;
            }
            self.lookahead.recycle(entrant);
        }
        match projection {
            Projection::Distance(_) => {}
            Projection::Unresolved => return Ok(Break(Stop::Collinear)),
            Projection::Dependent => self.geometry.candidates_mut().barred[slot] = true,
        }
        Ok(Continue(()))
    }

    fn admit(
        &mut self,
        Entry { slot, entrant, distance }: Entry,
        sign: f64,
        rules: &Rules,
    ) -> Result<()> {
        let Projected { column, ref coordinates, ref loadings, .. } = *entrant;
        let target = sign * rules.factors[column];
        let held = match rules.kind {
            Kind::Lasso | Kind::Stagewise => target != 0.0 || rules.positive,
            Kind::Lar | Kind::Stepwise => false,
        };
        let member = Member {
            column,
            coefficient: self.resting.wake(column),
            sign: if held { sign } else { 0.0 },
            target,
            negligible: self.engine.penalty.negligible(column),
        };
        if self.active.members.len() % 128 == 127 {
            // The factor grows row by row, which could not report a failure.
            ensure_memory(self.active.members.len().pow(2) as f64)?;
        }
        let known = !loadings.is_empty() && self.lookahead.admits(loadings, distance);
        self.active.push(member, coordinates, distance, known.then_some(loadings));
        let entry = Entry { slot, entrant, distance };
        self.geometry.enter(entry, &self.active, &mut self.lookahead.waiting)?;
        self.lookahead.follow_entry(entrant, distance);
        Ok(())
    }

    fn leave(&mut self, position: usize, rules: &Rules) -> ControlFlow<Stop> {
        let departure = self.active.remove(position);
        if rules.kind == Kind::Stagewise {
            self.resting.rest(&departure.member);
        }
        let loadings = self.lookahead.follow_departure(&departure, &self.active);
        self.active.redirect(&departure, loadings.as_deref());
        self.geometry.leave(&departure, &self.active, self.lambda, &mut self.lookahead.waiting);
        // Subtracting a speed that dwarfs the others leaves mostly its rounding error behind.
        if departure.lost_speed.abs()
            > 8.0 * largest_magnitude(self.active.equiangular.iter().copied())
        {
            self.active.aim();
            self.geometry.aim(&self.active);
        }
        self.geometry.candidates_mut().barred.fill(false);
        self.stalled += 1;
        let tied_at_most = self.active.members.len() + self.geometry.candidates().count();
        if self.stalled > 1000 + 100 * tied_at_most { Break(Stop::Collinear) } else { Continue(()) }
    }

    pub fn reason_for_end(&self) -> Stop {
        let candidates = self.geometry.candidates();
        let mut remaining = candidates.correlations.iter().zip(&candidates.barred);
        if self.lambda > 0.0 {
            Stop::MinLambda
        } else if remaining
            .any(|(correlation, &barred)| barred && correlation.abs() > 100.0 * NOISE)
        {
            Stop::Collinear
        } else {
            Stop::Complete
        }
    }
}
