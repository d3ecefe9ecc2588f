//! Cox's partial likelihood, with Efron's rule for ties.

use super::{Curvature, Expansion, Family, Outcome, Totals};
use crate::data::Rows;
use crate::linalg::{Lanes, exp, flatten, keep_rows_apart, ln, widest};
use std::ops::{Add, Mul, Range, Sub};
use std::sync::Arc;

/// A row is at risk in its stratum after `start`, up to and including `stop`.
#[derive(Debug, Clone)]
pub struct Times {
    pub start: Vec<f64>,
    pub stop: Vec<f64>,
    pub stratum: Vec<f64>,
}

/// A moment at which there are events.
struct Moment {
    /// Positions among all events. The k-th of d tied events has k/d of the tied rows gone.
    events: Range<usize>,
    opens_stratum: bool,
}

struct Member {
    at_risk: Range<usize>,
    has_event: bool,
    weight: f64,
    offset: f64,
}

pub struct RiskSets {
    moments: Vec<Moment>,
    members: Vec<Member>,
    /// For each event, the mean weight of those tied with it.
    weights: Vec<f64>,
    saturated: f64,
}

pub trait Linear:
    Copy
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<f64, Output = Self>
    + Mul<Output = Self>
{
}
impl Linear for f64 {}
impl Linear for Lanes {}

impl Moment {
    #[inline(always)]
    fn shares_gone(&self) -> impl Iterator<Item = (usize, f64)> {
        let (first, step) = (self.events.start, (self.events.len() as f64).recip());
        self.events.clone().map(move |event| (event, (event - first) as f64 * step))
    }
}

impl RiskSets {
    fn new(outcome: &Outcome, rows: &Rows) -> Self {
        let Times { start, stop, stratum } = outcome.times.as_ref().expect("times for Cox's model");
        let has_event = |i: usize| outcome.y[i] > 0.0 && rows.weight(i) > 0.0;
        let key = |i: usize| (stratum[i], stop[i]);
        let mut events: Vec<usize> = (0..rows.count).filter(|&i| has_event(i)).collect();
        events.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("times are numbers"));
        let (mut moments, mut keys, mut weights) =
            (Vec::new(), Vec::<(f64, f64)>::new(), Vec::new());
        let mut saturated = 0.0;
        for tied in events.chunk_by(|&a, &b| key(a) == key(b)) {
            let mean = tied.iter().map(|&i| rows.weight(i)).sum::<f64>() / tied.len() as f64;
            let opens_stratum = keys.last().is_none_or(|last| last.0 != stratum[tied[0]]);
            moments
                .push(Moment { events: weights.len()..weights.len() + tied.len(), opens_stratum });
            keys.push(key(tied[0]));
            weights.extend(tied.iter().map(|_| mean));
            saturated += (1..=tied.len()).map(|left| mean * (mean * left as f64).ln()).sum::<f64>();
        }
        let member = |i: usize| {
            let passed = |time: f64| keys.partition_point(|&key| key <= (stratum[i], time));
            let at_risk =
                if rows.weight(i) > 0.0 { passed(start[i])..passed(stop[i]) } else { 0..0 };
            Member {
                at_risk,
                has_event: has_event(i),
                weight: rows.weight(i),
                offset: outcome.offset(i),
            }
        };
        Self { members: (0..rows.count).map(member).collect(), moments, weights, saturated }
    }

    /// For each event, the sum of `value` over the rows at risk.
    #[inline(always)]
    fn sums<T: Linear>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut changes = vec![[T::default(); 2]; self.moments.len()];
        for (i, member) in
            self.members.iter().enumerate().filter(|(_, member)| !member.at_risk.is_empty())
        {
            let (Range { start, end }, value) = (member.at_risk.clone(), value(i));
            let slot = &mut changes[end - 1][usize::from(member.has_event)];
            *slot = *slot + value;
            if !self.moments[start].opens_stratum {
                changes[start - 1][0] = changes[start - 1][0] - value;
            }
        }
        let (mut sums, mut later) = (vec![T::default(); self.weights.len()], T::default());
        for (moment, &[others, tied]) in self.moments.iter().zip(&changes).rev() {
            later = later + others;
            for (event, gone) in moment.shares_gone() {
                sums[event] = later + tied * (1.0 - gone);
                keep_rows_apart();
            }
            later = if moment.opens_stratum { T::default() } else { later + tied };
        }
        sums
    }

    /// Gives each row the sum of `values` over the events at which it is at risk.
    #[inline(always)]
    fn spread<T: Linear>(&self, values: &[T], mut give: impl FnMut(usize, T)) {
        let (mut totals, mut earlier) = (Vec::with_capacity(self.moments.len()), T::default());
        for moment in &self.moments {
            let mut both = [if moment.opens_stratum { T::default() } else { earlier }; 2];
            for (event, gone) in moment.shares_gone() {
                both = [both[0] + values[event], both[1] + values[event] * (1.0 - gone)];
                keep_rows_apart();
            }
            earlier = both[0];
            totals.push(both);
        }
        for (i, Member { at_risk, has_event, .. }) in self.members.iter().enumerate() {
            let mut total = T::default();
            if !at_risk.is_empty() {
                total = totals[at_risk.end - 1][usize::from(*has_event)];
                if !self.moments[at_risk.start].opens_stratum {
                    total = total - totals[at_risk.start - 1][0];
                }
            }
            give(i, total);
        }
    }
}

pub struct Cox(Arc<RiskSets>);

/// A sum of risks that rounding has emptied.
const LEAST_SUM: f64 = 1e-280;

impl Cox {
    pub fn new(outcome: &Outcome, rows: &Rows) -> Self {
        Self(RiskSets::new(outcome, rows).into())
    }
}

impl Member {
    #[inline(always)]
    fn events(&self) -> f64 {
        if self.has_event { self.weight } else { 0.0 }
    }
}

impl Family for Cox {
    fn evaluate(&self, values: &mut [Lanes]) -> Totals {
        let sets = &*self.0;
        widest(
            #[inline(always)]
            move || {
                let mut totals =
                    Totals { loss: Lanes::splat(-sets.saturated), ..Totals::default() };
                let mut top = Lanes::splat(f64::MIN);
                for (value, member) in values.iter_mut().zip(&sets.members) {
                    *value += Lanes::splat(member.offset);
                    if member.weight > 0.0 {
                        top = top.max(*value);
                    }
                }
                for (value, member) in values.iter_mut().zip(&sets.members) {
                    totals.loss += (top - *value) * member.events();
                    *value = *value - top;
                    keep_rows_apart();
                }
                let mut risks = values.to_vec();
                for risk in flatten(&mut risks) {
                    *risk = exp(*risk);
                }
                for (risk, member) in risks.iter_mut().zip(&sets.members) {
                    *risk = *risk * member.weight;
                    keep_rows_apart();
                }
                let mut reciprocals = sets.sums(
                    #[inline(always)]
                    |i| risks[i],
                );
                let mut hazards = reciprocals.clone();
                for (sum, logarithm) in
                    flatten(&mut reciprocals).iter_mut().zip(flatten(&mut hazards))
                {
                    (*sum, *logarithm) = (sum.max(LEAST_SUM).recip(), ln(sum.max(LEAST_SUM)));
                }
                for ((slot, &reciprocal), &weight) in
                    hazards.iter_mut().zip(&reciprocals).zip(&sets.weights)
                {
                    totals.loss += *slot * weight;
                    totals.curvature += Lanes::splat(weight);
                    *slot = reciprocal * weight;
                    keep_rows_apart();
                }
                let risks = Risks { sets: self.0.clone(), risks, reciprocals };
                risks.expect(
                    &hazards,
                    #[inline(always)]
                    |i, expected| values[i] = Lanes::splat(sets.members[i].events()) - expected,
                );
                Totals { risks: Some(risks.into()), ..totals }
            },
        )
    }

    fn curvature(&self, scores: &[Lanes], totals: &Totals, total: f64) -> Curvature {
        Curvature::new(
            (scores, totals, total),
            #[inline(always)]
            |i, scores| Lanes::splat(self.0.members[i].events()) - scores,
        )
    }

    fn expand(&self, links: &[f64]) -> Expansion {
        let sets = &*self.0;
        let rows =
            || links.iter().zip(&sets.members).map(|(link, member)| (link + member.offset, member));
        let top = rows().filter(|row| row.1.weight > 0.0).fold(f64::MIN, |top, row| top.max(row.0));
        let risks: Vec<f64> =
            rows().map(|(link, member)| member.weight * exp(link - top)).collect();
        let sums: Vec<f64> = sets.sums(|i| risks[i]).iter().map(|sum| sum.max(LEAST_SUM)).collect();
        let events = || sets.weights.iter().zip(&sums);
        let hazards: Vec<f64> = events().map(|(weight, sum)| weight / sum).collect();
        let mut weights = risks.clone();
        sets.spread(&hazards, |i, hazard| weights[i] *= hazard.max(0.0));
        Expansion {
            loss: rows().map(|(link, member)| (top - link) * member.events()).sum::<f64>()
                + events().map(|(weight, sum)| weight * sum.ln()).sum::<f64>()
                - sets.saturated,
            scores: sets
                .members
                .iter()
                .zip(&weights)
                .map(|(member, mean)| member.events() - mean)
                .collect(),
            weights,
            risks: Some(Risks {
                sets: self.0.clone(),
                risks,
                reciprocals: sums.iter().map(|sum| sum.recip()).collect(),
            }),
        }
    }

    fn null_link(&self) -> f64 {
        0.0
    }
}

/// The risk sets under one set of links.
#[derive(Clone)]
pub struct Risks<T> {
    sets: Arc<RiskSets>,
    risks: Vec<T>,
    /// Of the sum at risk at each event.
    reciprocals: Vec<T>,
}

impl<T: Linear> Risks<T> {
    /// For each event, its hazard times the mean of `value` among the rows at risk.
    #[inline(always)]
    pub fn terms(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut terms = self.sets.sums(
            #[inline(always)]
            |i| self.risks[i] * value(i),
        );
        for ((term, &reciprocal), &weight) in
            terms.iter_mut().zip(&self.reciprocals).zip(&self.sets.weights)
        {
            *term = (*term * reciprocal) * (reciprocal * weight);
            keep_rows_apart();
        }
        terms
    }

    /// Gives each row its risk times the sum of `terms` over the events at which it is at risk.
    #[inline(always)]
    pub fn expect(&self, terms: &[T], mut give: impl FnMut(usize, T)) {
        self.sets.spread(
            terms,
            #[inline(always)]
            |i, total| give(i, self.risks[i] * total),
        );
    }
}
