//! The posterior of what stands in one slot of a model, given the others.

use super::chain::Tally;
use super::pool::Pool;
use crate::base::tolerances::ALIASED;
use crate::linalg::{self, add_scaled, exp, ln, sum_pairs, widest};
use crate::signs::model::{Model, RESOLUTION};

/// Columns this far below the best in log weight are never drawn.
const NEGLIGIBLE: f64 = 14.0;
/// Columns are weighed this many at a time, unless all of them are negligible.
const BLOCK: usize = 16;

type Block = [f64; BLOCK];

#[derive(Clone, Default)]
pub struct Choices {
    /// Each column's product with the residual and squared distance from the span, without the
    /// slot.
    correlations: Vec<f64>,
    distances: Vec<f64>,
    gains: Vec<f64>,
    weighed: Vec<Weighed>,
    /// The weight of leaving the slot empty, and of all choices.
    empty: f64,
    total: f64,
}

#[derive(Clone)]
struct Weighed {
    first: usize,
    weights: Block,
    /// The part of each weight that is for a positive effect.
    positives: Block,
    total: f64,
}

impl Choices {
    /// In the place of the member at `position`, or in a new place.
    pub fn weigh(&mut self, pool: &Pool, variance: usize, model: &Model, position: Option<usize>) {
        let (rss, size) = position
            .map_or((model.rss, model.size()), |k| (model.rss_without(k), model.size() - 1));
        let Self { correlations, distances, gains, weighed, .. } = self;
        for values in [&mut *correlations, &mut *distances, &mut *gains] {
            values.resize(pool.columns.len().next_multiple_of(BLOCK), 0.0);
        }
        model.all_in_place_of(position, correlations, distances);
        let (half, spread, shrink) = (pool.freedom / 2.0, pool.variances[variance], rss.recip());
        // Each model can sit in the slots in more ways than one with a column less.
        let prior = pool.log_prior_odds(size) - ((pool.slots - size) as f64).ln();
        weighed.clear();
        self.empty = widest(
            #[inline(always)]
            || {
                for ((gain, &correlation), &distance) in
                    gains.iter_mut().zip(&*correlations).zip(&*distances)
                {
                    *gain = Model::gain(correlation, distance) * shrink;
                }
                let least_left = RESOLUTION * shrink;
                let top =
                    (prior - half * (1.0 - linalg::largest(gains)).max(least_left).ln()).max(0.0);
                let least_gain = (-(-(top - prior - NEGLIGIBLE) / half).exp_m1()).max(0.0);
                let [gains, correlations, distances] =
                    [gains, correlations, distances].map(|values| values.as_chunks::<BLOCK>().0);
                for (b, gains) in gains.iter().enumerate() {
                    if !gains.iter().fold(false, |any, &gain| any | (gain > least_gain)) {
                        continue;
                    }
                    let [mut weights, mut positives] = [[0.0; BLOCK]; 2];
                    let columns = gains.iter().zip(&correlations[b]).zip(&distances[b]);
                    for ((weight, positive), ((&gain, &correlation), &distance)) in
                        weights.iter_mut().zip(&mut positives).zip(columns)
                    {
                        let left = (1.0 - gain).max(least_left);
                        let own = exp(prior - top - half * ln(left))
                            / (spread * distance.max(ALIASED)).sqrt();
                        *weight = if gain > least_gain { own } else { 0.0 };
                        *positive = *weight
                            * normal_below((2.0 * half * gain / left).sqrt().copysign(correlation));
                    }
                    weighed.push(Weighed {
                        first: b * BLOCK,
                        weights,
                        positives,
                        total: sum_pairs(&weights, &weights, |w, _| w),
                    });
                }
                (-top).exp()
            },
        );
        self.total = self.empty + weighed.iter().map(|block| block.total).sum::<f64>();
    }

    /// The choice that a `uniform` number picks.
    pub fn draw(&self, uniform: f64) -> Option<usize> {
        let mut left = uniform * self.total - self.empty;
        for block in self.weighed.iter().take(if left < 0.0 { 0 } else { usize::MAX }) {
            if left < block.total {
                let passes = |weight: &f64| {
                    left -= weight;
                    left < 0.0
                };
                return block.weights.iter().position(passes).map(|k| block.first + k);
            }
            left -= block.total;
        }
        None
    }

    /// Adds each column's chances to the tally this many `times`.
    pub fn count(&self, times: f64, tally: &mut Tally) {
        for Weighed { first, weights, positives, .. } in &self.weighed {
            add_scaled(&mut tally.effects[*first..], times / self.total, weights);
            add_scaled(&mut tally.positives[*first..], times / self.total, positives);
        }
    }
}

/// The normal distribution function to within 3e-4 (Abramowitz and Stegun 26.2.18).
#[inline(always)]
pub fn normal_below(z: f64) -> f64 {
    let x = z.abs().min(1e3);
    let tail =
        0.5 / (1.0 + x * (0.196_854 + x * (0.115_194 + x * (0.000_344 + x * 0.019_527)))).powi(4);
    if z > 0.0 { 1.0 - tail } else { tail }
}
