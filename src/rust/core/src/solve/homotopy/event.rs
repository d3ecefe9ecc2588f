//! Finds the next point at which the active set changes.
//!
//! An event only counts if ignoring it would break the optimality conditions by more than rounding
//! before lambda reaches zero. That one rule keeps out dependent columns, whose correlations ride
//! along with lambda, and the false knots at the end of a noiseless path.

use super::active::Active;
use super::candidates::Candidates;
use super::{Kind, NOISE};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Enter { slot: usize, sign: f64 },
    Leave { position: usize },
    End,
}

/// Lambda falls by `length`, to `lambda`.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub event: Event,
    pub length: f64,
    pub lambda: f64,
}

impl Step {
    /// Trusts the smaller of `length` and `to`, which subtraction would lose, and derives the other
    /// so that the two add up.
    fn between(event: Event, from: f64, length: f64, to: f64) -> Self {
        let (length, lambda) = if length < to { (length, from - length) } else { (from - to, to) };
        Self { event, length, lambda }
    }
}

pub struct Rules<'a> {
    pub kind: Kind,
    pub positive: bool,
    pub factors: &'a [f64],
    pub end: f64,
}

impl Rules<'_> {
    /// The sign that a column would enter with, given its correlation at a lambda of zero.
    fn entry_sign(&self, at_zero: f64) -> f64 {
        if self.positive { 1.0 } else { 1.0_f64.copysign(at_zero) }
    }
}

/// Of the events that are due at once, the one on the lowest column. Taking ties in this order
/// solves the sign-constrained problem among them and cannot cycle (Murty's rule).
struct Due(Option<(usize, Event)>);

impl Due {
    fn offer(&mut self, column: usize, event: Event) {
        if self.0.is_none_or(|(lowest, _)| column < lowest) {
            self.0 = Some((column, event));
        }
    }
}

pub fn next_step(rules: &Rules, candidates: &Candidates, active: &Active, lambda: f64) -> Step {
    let mut due = Due(None);
    let end = Step { event: Event::End, length: lambda - rules.end, lambda: rules.end };
    let entry = first_entry(rules, candidates, lambda, &mut due).unwrap_or(end);
    let step = first_exit(rules.kind, active, lambda, entry.length, &mut due).unwrap_or(entry);
    due.0.map_or(step, |(_, event)| Step { event, length: 0.0, lambda })
}

/// Where a candidate would enter if the direction never changed.
pub fn entry_lambda(rules: &Rules, candidates: &Candidates, slot: usize, lambda: f64) -> f64 {
    let (slope, factor) = (candidates.slopes[slot], rules.factors[candidates.columns[slot]]);
    let at_zero = candidates.correlations[slot] - lambda * slope;
    let sign = rules.entry_sign(at_zero);
    (sign * at_zero).max(0.0) / (factor - sign * slope).max(NOISE)
}

fn first_entry(rules: &Rules, candidates: &Candidates, lambda: f64, due: &mut Due) -> Option<Step> {
    let mut first: Option<Step> = None;
    let mut latest = rules.end;
    let tracked = candidates.correlations.iter().zip(&candidates.slopes).zip(&candidates.columns);
    for (slot, ((&correlation, &slope), &column)) in tracked.enumerate() {
        let at_zero = correlation - lambda * slope;
        let sign = rules.entry_sign(at_zero);
        let (overshoot, factor) = (sign * at_zero, rules.factors[column]);
        let (slack, rate) = (lambda * factor - sign * correlation, factor - sign * slope);
        let contends = (overshoot >= latest * rate) | (slack <= NOISE);
        if !contends || overshoot <= NOISE || rate <= 0.0 || candidates.barred[slot] {
            continue;
        }
        let event = Event::Enter { slot, sign };
        if slack <= NOISE {
            due.offer(column, event);
        } else if overshoot / rate > latest {
            latest = (overshoot / rate).min(lambda);
            first = Some(Step::between(event, lambda, slack / rate, latest));
        }
    }
    first
}

fn first_exit(
    kind: Kind,
    active: &Active,
    lambda: f64,
    within: f64,
    due: &mut Due,
) -> Option<Step> {
    let mut first = None;
    let mut shortest = within;
    for (position, (member, rate)) in active.moving().enumerate() {
        let shrinkage = -member.sign * rate;
        // A stagewise coefficient stops as soon as it would turn back; a lasso one, at zero.
        let room = if kind == Kind::Stagewise { 0.0 } else { member.sign * member.coefficient };
        let contends = (room < shortest * shrinkage) | (room <= 0.1 * member.negligible);
        if !contends || lambda * shrinkage - room <= member.negligible {
            continue;
        }
        let event = Event::Leave { position };
        if room <= 0.1 * member.negligible {
            due.offer(member.column, event);
        } else {
            shortest = room / shrinkage;
            first = Some(Step { event, length: shortest, lambda: (lambda - shortest).max(0.0) });
        }
    }
    first
}
