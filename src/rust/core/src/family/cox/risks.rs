//! Sums over the risk sets, for one model or for sixteen.
//!
//! A model that nearly orders the events spreads its links further than an exponential can hold.
//! So each moment has a level of its own: the largest link among the rows that last until then.

use super::blocks::{Blocks, leaf};
use super::number::Number;
use super::sets::RiskSets;
use crate::linalg::{exp, keep_rows_apart, ln};
use std::sync::Arc;

/// A sum of risks that has underflowed.
const LEAST_SUM: f64 = 1e-280;

#[derive(Clone)]
pub struct Risks<T> {
    sets: Arc<RiskSets>,
    /// On the level of the row's last moment.
    risks: Vec<T>,
    /// What takes a risk to each moment's level from the next one's. Zero at a stratum's end.
    decays: Vec<T>,
    /// Empty if no row enters late.
    blocks: Blocks<T>,
    /// Of the sum at risk at each event.
    reciprocals: Vec<T>,
}

impl<T: Number> Risks<T> {
    /// Also returns the loss.
    #[inline(always)]
    pub fn new(sets: &Arc<RiskSets>, links: &[T]) -> (Self, T) {
        let RiskSets { members, moments, late, .. } = &**sets;
        let (mut levels, mut risks) = (vec![T::splat(f64::MIN); moments.len()], links.to_vec());
        for (link, member) in risks.iter_mut().zip(members) {
            *link = *link + T::splat(member.offset);
            if let Some(last) = member.last() {
                levels[last] = levels[last].max(*link);
            }
        }
        let mut decays = vec![T::default(); moments.len()];
        for next in (1..moments.len()).rev().filter(|&next| !moments[next].opens_stratum) {
            levels[next - 1] = levels[next - 1].max(levels[next]);
            decays[next - 1] = levels[next] - levels[next - 1];
        }
        let mut loss = T::splat(-sets.saturated);
        for (link, member) in risks.iter_mut().zip(members) {
            *link = member.last().map_or(T::default(), |last| *link - levels[last]);
            loss = loss - *link * member.events();
        }
        for exponents in [&mut risks, &mut decays] {
            for exponent in T::flatten(exponents) {
                *exponent = exp(*exponent);
            }
        }
        for (risk, member) in risks.iter_mut().zip(members) {
            *risk = *risk * member.weight;
            keep_rows_apart();
        }
        for next in (1..moments.len()).filter(|&next| moments[next].opens_stratum) {
            decays[next - 1] = T::default();
        }
        let blocks = if late.is_empty() { Blocks::default() } else { Blocks::new(&decays) };
        let mut all = Self { sets: sets.clone(), risks, decays, blocks, reciprocals: Vec::new() };
        all.reciprocals = all.sums(
            #[inline(always)]
            |_| T::splat(1.0),
        );
        let mut logarithms = all.reciprocals.clone();
        for (sum, logarithm) in
            T::flatten(&mut all.reciprocals).iter_mut().zip(T::flatten(&mut logarithms))
        {
            (*sum, *logarithm) = (f64::max(*sum, LEAST_SUM).recip(), ln(f64::max(*sum, LEAST_SUM)));
        }
        for (&logarithm, &weight) in logarithms.iter().zip(&sets.weights) {
            loss = loss + logarithm * weight;
            keep_rows_apart();
        }
        (all, loss)
    }

    /// For each event, the sum of risk times `value` over the rows at risk.
    #[inline(always)]
    fn sums(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let RiskSets { members, moments, late, weights, .. } = &*self.sets;
        let mut changes = vec![[T::default(); 2]; moments.len()];
        for (i, (member, &risk)) in members.iter().zip(&self.risks).enumerate() {
            if let Some(last) = member.last().filter(|_| !member.is_late) {
                let slot = &mut changes[last][usize::from(member.has_event)];
                *slot = *slot + risk * value(i);
            }
        }
        let (mut sums, mut later) = (vec![T::default(); weights.len()], T::default());
        for ((moment, &[others, tied]), &decay) in
            moments.iter().zip(&changes).zip(&self.decays).rev()
        {
            later = later * decay + others;
            for (event, gone) in moment.shares_gone() {
                sums[event] = later + tied * (1.0 - gone);
                keep_rows_apart();
            }
            later = later + tied;
        }
        if !late.is_empty() {
            self.add_late_sums(value, &mut sums);
        }
        sums
    }

    #[inline(always)]
    fn add_late_sums(&self, value: impl Fn(usize) -> T, sums: &mut [T]) {
        let (RiskSets { members, moments, late, .. }, blocks) = (&*self.sets, &self.blocks);
        let (mut tree, mut tied) = (blocks.zeros(), vec![T::default(); moments.len()]);
        for &i in late {
            let (mut value, mut at_risk) = (self.risks[i] * value(i), members[i].at_risk.clone());
            if members[i].has_event
                && let Some(last) = at_risk.next_back()
            {
                tied[last] = tied[last] + value;
                value = value * blocks.decay(last);
            }
            blocks.add(&mut tree, at_risk, value);
        }
        blocks.pass_down(&mut tree);
        for (k, moment) in moments.iter().enumerate() {
            for (event, gone) in moment.shares_gone() {
                sums[event] = sums[event] + tree[leaf(k)] + tied[k] * (1.0 - gone);
                keep_rows_apart();
            }
        }
    }

    #[inline(always)]
    pub fn hazards(&self) -> Vec<T> {
        let mut hazards = self.reciprocals.clone();
        for (hazard, &weight) in hazards.iter_mut().zip(&self.sets.weights) {
            *hazard = *hazard * weight;
            keep_rows_apart();
        }
        hazards
    }

    /// For each event, its hazard times the mean of `value` among the rows at risk.
    #[inline(always)]
    pub fn terms(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut terms = self.sums(value);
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
        let RiskSets { members, moments, late, .. } = &*self.sets;
        let (mut totals, mut earlier) = (Vec::with_capacity(moments.len()), T::default());
        for (moment, &decay) in moments.iter().zip(&self.decays) {
            let mut both = [earlier; 2];
            for (event, gone) in moment.shares_gone() {
                both = [both[0] + terms[event], both[1] + terms[event] * (1.0 - gone)];
                keep_rows_apart();
            }
            earlier = both[0] * decay;
            totals.push(both);
        }
        for (i, (member, &risk)) in members.iter().zip(&self.risks).enumerate() {
            match member.last() {
                None => give(i, T::default()),
                Some(_) if member.is_late => {}
                Some(last) => give(i, risk * totals[last][usize::from(member.has_event)]),
            }
        }
        if !late.is_empty() {
            self.expect_late(terms, give);
        }
    }

    #[inline(always)]
    fn expect_late(&self, terms: &[T], mut give: impl FnMut(usize, T)) {
        let (RiskSets { members, moments, late, .. }, blocks) = (&*self.sets, &self.blocks);
        let (mut tree, mut tied) = (blocks.zeros(), vec![T::default(); moments.len()]);
        for (k, moment) in moments.iter().enumerate() {
            for (event, gone) in moment.shares_gone() {
                tree[leaf(k)] = tree[leaf(k)] + terms[event];
                tied[k] = tied[k] + terms[event] * (1.0 - gone);
                keep_rows_apart();
            }
        }
        blocks.pass_up(&mut tree);
        for &i in late {
            let mut at_risk = members[i].at_risk.clone();
            let last = if members[i].has_event { at_risk.next_back() } else { None };
            let mut total = blocks.sum(&tree, at_risk);
            if let Some(last) = last {
                total = tied[last] + total * blocks.decay(last);
            }
            give(i, self.risks[i] * total);
        }
    }
}
