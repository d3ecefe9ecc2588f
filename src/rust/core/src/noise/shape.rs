//! Signs that noise is not normal with one variance.

use crate::base::distributions::normal_quantile;
use crate::linalg::{dot, largest_magnitude, sum_pairs, vectorized, widest};

/// Standard errors at which a check raises its alarm. A false one costs a little power; a missed
/// one leaves a departure too slight to have shown.
const ALARM: f64 = 2.0;
/// Unequal variance gives residuals heavy tails. Where they have none it is slight at most, and one
/// of the many checks for it needs this much.
const LOUD_ALARM: f64 = 3.0;

fn alarm(residual: &[f64]) -> f64 {
    if is_heavy_tailed(residual) { ALARM } else { LOUD_ALARM }
}

/// The correlation in standard errors.
fn association(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len() as f64;
    let total = |values: &[f64]| {
        vectorized(
            #[inline(always)]
            || sum_pairs(values, values, |x, _| x),
        )
    };
    let covariance = |a: &[f64], b: &[f64]| dot(a, b) - total(a) * total(b) / count;
    let spread = (covariance(a, a) * covariance(b, b)).sqrt();
    // Rounding is all that varies in a balanced design.
    if spread > 1e-6 * (dot(a, a) * dot(b, b)).sqrt() {
        covariance(a, b) / spread * count.sqrt()
    } else {
        0.0
    }
}

/// Whether the noise is larger on the rows that have the larger `shares` in an estimate. Squares
/// show a few wild rows, and their roots a steady trend under heavy tails.
pub fn follows_shares(residual: &[f64], shares: &[f64]) -> bool {
    // The estimate has fitted part of each row's noise.
    let [mut squares, mut sizes, mut roots] = [(); 3].map(|()| vec![0.0; residual.len()]);
    let slots = squares.iter_mut().zip(&mut sizes).zip(&mut roots);
    widest(
        #[inline(always)]
        || {
            for (((square, size), root), (e, share)) in slots.zip(residual.iter().zip(shares)) {
                *square = e * e / (1.0 - share).max(1e-8);
                (*size, *root) = (square.sqrt(), share.sqrt());
            }
        },
    );
    association(&squares, shares).max(association(&sizes, &roots)) > alarm(residual)
}

/// Whether the noise changes with the centred fitted values, or grows with their size or with the
/// size of the row of x.
pub fn follows_fit(residual: &[f64], fitted: &[f64], row_sizes: &[f64]) -> bool {
    let sizes = |values: &[f64]| values.iter().map(|value| value.abs()).collect::<Vec<f64>>();
    let noise = sizes(residual);
    let grows = association(&noise, &sizes(fitted)).max(association(&noise, row_sizes));
    association(&noise, fitted).abs().max(grows) > alarm(residual)
}

/// By the skewness and kurtosis of centred values.
pub fn is_heavy_tailed(values: &[f64]) -> bool {
    let count = values.len() as f64;
    let moment = |power: i32| {
        vectorized(
            #[inline(always)]
            || sum_pairs(values, values, |x, _| x * x * if power == 3 { x } else { x * x }),
        ) / count
    };
    let variance = dot(values, values) / count;
    moment(3).abs() / variance.powf(1.5) > ALARM * (6.0 / count).sqrt()
        || moment(4) / (variance * variance) - 3.0 > ALARM * (24.0 / count).sqrt()
}

/// Van der Waerden's scores, increasing.
pub fn normal_scores(count: usize) -> Vec<f64> {
    (1..=count).map(|rank| -normal_quantile(rank as f64 / (count + 1) as f64)).collect()
}

/// Each value's score by its rank. Values that differ by rounding share the mean of theirs.
pub fn ranked(values: &[f64], scores: &[f64]) -> Vec<f64> {
    let tie = 1e-9 * (dot(values, values) / values.len() as f64).sqrt();
    // A value and its row are sorted as one integer, which is several times quicker.
    let row_bits = values.len().ilog2() + 1;
    let step =
        largest_magnitude(values.iter().copied()).max(1e-200) * 2_f64.powi(row_bits as i32 - 62);
    let mut order: Vec<i64> =
        values.iter().zip(0..).map(|(value, i)| ((value / step) as i64) << row_bits | i).collect();
    order.sort_unstable();
    let row = |key: &i64| (key & ((1 << row_bits) - 1)) as usize;
    let (mut ranked, mut rank, steps) = (vec![0.0; values.len()], 0, ((tie / step) as i64).max(1));
    for tied in order.chunk_by(|a, b| (b >> row_bits) - (a >> row_bits) <= steps) {
        let mean = scores[rank..][..tied.len()].iter().sum::<f64>() / tied.len() as f64;
        tied.iter().for_each(|key| ranked[row(key)] = mean);
        rank += tied.len();
    }
    ranked
}
