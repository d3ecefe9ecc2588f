//! Finds the columns outside the working set that break the optimality conditions.

use super::problem::{Iterate, Problem};
use crate::base::error::Result;
use crate::data::{Rounded, Sketch};
use crate::linalg::{LANES, Lanes, norm, widest};

/// Rounding sixteen vectors pays once this many columns are to be read.
const FEWEST_SKETCHED: usize = 256;

/// How freely columns join the working set.
pub struct Admission {
    /// A round admits at most this share of the set. Most violators would leave again.
    pub growth: f64,
    /// While this share of the set still comes or goes, every round screens.
    pub still_growing: f64,
    /// A column whose gradient is this share of its lambda comes in with the violators.
    joins: f64,
    /// An unused column stays while its gradient is this share.
    pub stays: f64,
}

pub struct Entrants {
    pub columns: Vec<(usize, Lanes)>,
    /// How many of them break the conditions. The others nearly do.
    pub violators: usize,
    /// Whether every other column meets them.
    pub are_all: bool,
}

impl Problem<'_> {
    /// A sweep costs the square of a dense set, but only the size of a sparse one. A likelihood on
    /// wide columns crawls if too many come at once.
    pub fn admission(&self) -> Admission {
        if self.design.is_sparse() && (self.is_quadratic || self.design.suits_gram()) {
            Admission { growth: 1.5, still_growing: 0.01, joins: 0.9, stays: 0.9 }
        } else {
            Admission { growth: 0.4, still_growing: 0.12, joins: 0.98, stays: 0.95 }
        }
    }

    /// The `most` columns that are furthest past their lambda in any lane, with their gradients.
    pub fn entrants(
        &self,
        working: &[usize],
        (at, scores): (&Iterate, &[Lanes]),
        most: usize,
    ) -> Result<Entrants> {
        let joins = self.admission().joins;
        let mut is_outside = vec![true; self.design.width()];
        working.iter().for_each(|&j| is_outside[j] = false);
        let mut suspects: Vec<usize> = self.penalty.eligible().filter(|&j| is_outside[j]).collect();
        let is_worthwhile =
            self.correlations.is_none() && suspects.len() >= FEWEST_SKETCHED.max(working.len());
        let sketch = is_worthwhile.then(|| self.design.sketch(self.runtime)).transpose()?.flatten();
        if let Some(sketch) = sketch {
            suspects = self.by_sketch(sketch, &suspects, (at, scores))?;
        }
        let (mut found, mut unread) = (Vec::new(), &suspects[..]);
        // In the sketch's order, the worst come first.
        while !unread.is_empty() && found.len() < most {
            let listed;
            (listed, unread) = unread.split_at(if sketch.is_some() {
                most.min(unread.len())
            } else {
                unread.len()
            });
            let gradients = match self.gram_gradients(listed, working, &at.models)? {
                Some(gradients) => gradients,
                None => self.design.gradients(listed, (scores, at.totals.score), self.runtime)?,
            };
            let ratios = self.ratios(listed, &gradients, at, at.rounding * -1.0);
            found.extend(
                (0..listed.len())
                    .filter(|&k| ratios[k] > joins)
                    .map(|k| (ratios[k], listed[k], gradients[k])),
            );
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let violators = found.partition_point(|entrant| entrant.0 > 1.0);
        if violators == 0 && !unread.is_empty() {
            return self.entrants(working, (at, scores), suspects.len());
        }
        found.truncate(if violators == 0 { 0 } else { most });
        Ok(Entrants {
            columns: found.into_iter().map(|(_, j, gradient)| (j, gradient)).collect(),
            violators: violators.min(most),
            are_all: unread.is_empty() && violators <= most,
        })
    }

    /// Each column's largest pull plus `margins`, over its lambda.
    fn ratios(
        &self,
        listed: &[usize],
        gradients: &[Lanes],
        at: &Iterate,
        margins: Lanes,
    ) -> Vec<f64> {
        let shrink = at.models.lambdas.map(|lambda| lambda.max(1e-200).recip());
        widest(
            #[inline(always)]
            || {
                let mut ratios = Vec::with_capacity(listed.len());
                for (&j, gradient) in listed.iter().zip(gradients) {
                    let pulls = gradient.map(
                        #[inline(always)]
                        |gradient| self.penalty.pull(j, gradient),
                    );
                    ratios.push(((pulls + margins) * shrink).largest() / self.penalty.factors[j]);
                }
                ratios
            },
        )
    }

    /// The listed columns that may be near their lambda, the nearest first.
    fn by_sketch(
        &self,
        sketch: &Sketch,
        listed: &[usize],
        (at, scores): (&Iterate, &[Lanes]),
    ) -> Result<Vec<usize>> {
        const COLUMNS_PER_TASK: usize = 256;
        let joins = self.admission().joins;
        let (mut rounded, mut errors) = (<[Rounded; LANES]>::default(), Lanes::default());
        for (lane, rounded) in rounded.iter_mut().enumerate() {
            let own: Vec<f64> = scores.iter().map(|row| row.0[lane]).collect();
            let vector = self.design.rows().unweigh(&own);
            sketch.round(&vector, rounded);
            errors.0[lane] = sketch.error() * norm(&vector);
        }
        let parts = self.runtime.map(
            listed.chunks(COLUMNS_PER_TASK),
            listed.len() * scores.len(),
            |listed| {
                let ratios = self.ratios(listed, &sketch.lane_dots(listed, &rounded), at, errors);
                Ok(ratios
                    .into_iter()
                    .zip(listed.iter().copied())
                    .filter(|&(ratio, _)| ratio > joins)
                    .collect::<Vec<_>>())
            },
        )?;
        let mut suspects = parts.concat();
        suspects.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Ok(suspects.into_iter().map(|(_, j)| j).collect())
    }
}
