//! Noise that is smooth over a grid, whose cells are the rows in reading order: a field trial, a
//! raster, or a panel that is sorted by time.
//!
//! Cosines in both directions make such noise nearly independent (Dutta and Mondal 2015), so only
//! the variance of each wave is left to fit.

use super::Waves;
use super::filter::{Filter, RestrictedLikelihood};
use crate::base::distributions::normal_quantile;
use crate::base::error::Result;
use crate::linalg::{dot, exp, ln};
use std::f64::consts::PI;

/// A filter costs the sum of the two sides for each value.
const SIDES: std::ops::RangeInclusive<usize> = 3..=1000;
/// The ranges of the spectrum's parameters, in the order of `Lattice::scales`.
const RANGES: [(f64, f64); Lattice::PARAMETERS] =
    [(-9.0, 3.0), (-6.0, 6.0), (-8.0, 5.0), (0.5, 3.0), (-5.0, 3.0)];
const START: [f64; Lattice::PARAMETERS] = [-1.0, 0.0, -2.0, 1.0, -3.0];
/// The parameters are fitted in turn, until a round lowers the deviance by less than this.
const CONVERGED: f64 = 0.3;
const MOST_ROUNDS: usize = 12;

pub struct Lattice(Waves);

impl Lattice {
    pub const PARAMETERS: usize = 5;

    /// The length of a line, if rows that far apart are clearly more correlated than rows half as
    /// far apart, as they are not on a line. Each of the `series` has unit norm.
    pub fn find_width(series: &[Vec<f64>], false_alarms: f64) -> Option<usize> {
        let rows = series.first()?.len();
        let widths: Vec<usize> = SIDES
            .filter(|&width| rows.is_multiple_of(width) && SIDES.contains(&(rows / width)))
            .collect();
        if widths.is_empty() {
            return None;
        }
        // Correlated series repeat each other's chance patterns.
        let overlap = |a: &Vec<f64>| series.iter().map(|b| dot(a, b).powi(2)).sum::<f64>();
        let variance: f64 = series.iter().map(overlap).sum();
        let score = |width: usize| {
            let peak = |values: &Vec<f64>| {
                let at = |lag: usize| dot(&values[lag..], &values[..rows - lag]);
                at(width) - at(width / 2).max(0.0)
            };
            series.iter().map(peak).sum::<f64>() * rows as f64
                / (variance * (rows - width) as f64).sqrt()
        };
        let (best, width) =
            widths.iter().map(|&width| (score(width), width)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (best > normal_quantile(false_alarms / widths.len() as f64)).then_some(width)
    }

    /// The likeliest filter for lines of this `width`, and its deviance.
    pub fn fit(
        likelihood: &RestrictedLikelihood,
        (rows, width): (usize, usize),
    ) -> Result<(Filter, f64)> {
        let lattice = Self(Waves::of_grid(width, rows / width)?);
        let by_wave = likelihood.rotated(|values| lattice.0.rotate(values, true));
        let (mut parameters, mut deviance) = (START, f64::INFINITY);
        for _ in 0..MOST_ROUNDS {
            let before = deviance;
            for (k, &range) in RANGES.iter().enumerate() {
                (parameters[k], deviance) = by_wave.minimize(range, |at| {
                    let mut changed = parameters;
                    changed[k] = at;
                    Filter::Scale(lattice.scales(changed))
                })?;
            }
            if before - deviance < CONVERGED {
                break;
            }
        }
        Ok((Filter::Lattice { scales: lattice.scales(parameters), waves: lattice.0 }, deviance))
    }

    /// One over the root of each wave's variance: that of white noise plus a Matérn field, which
    /// may be stretched one way, or be the product of two autoregressions.
    fn scales(
        &self,
        [rate, stretch, white, smoothness, product]: [f64; Self::PARAMETERS],
    ) -> Vec<f64> {
        let roughness = |count: usize| {
            (0..count)
                .map(move |k| 1.0 - (PI * k as f64 / count as f64).cos())
                .collect::<Vec<f64>>()
        };
        let [along, across] = self.0.sides().map(roughness);
        let (share, [rate, white, product]) =
            ((1.0 + exp(stretch)).recip(), [rate, white, product].map(exp));
        let mut scales = Vec::with_capacity(along.len() * across.len());
        for b in across {
            scales.extend(along.iter().map(|a| {
                let precision = (rate + share * a + (1.0 - share) * b + product * a * b)
                    / (rate + 1.0 + product);
                (white + exp(-smoothness * ln(precision))).sqrt().recip()
            }));
        }
        scales
    }
}
