//! Noise that neighbouring rows share.

use super::Observed;
use super::filter::{Filter, RestrictedLikelihood, autocorrelation};
use crate::base::distributions::normal_quantile;
use crate::base::error::Result;
use crate::linalg::{dot, subtract_projections};

/// The fall in deviance that independent rows reach in about one data set of 200.
const CLEAR_GAIN: f64 = 8.0;
/// Akaike's price of a parameter. It is enough where the columns show that the rows' order means
/// something, because even faint serial noise then misleads.
const AKAIKE: f64 = 2.0;
/// The range of atanh of the persistence: from -0.9 to 0.999, which stands for a random walk.
const PERSISTENCE: (f64, f64) = (-1.5, 3.8);
/// The range of the logarithm of the innovations' variance over the white noise's.
const SIGNAL_RATIO: (f64, f64) = (-9.0, 4.0);
/// Two years of months, or a day of hours.
const LONGEST_LAG: usize = 24;
/// Shorter series cannot show their dependence.
const FEWEST_DEGREES: usize = 12;

/// A filter, and the fall in deviance that it brings.
pub fn fit(observed: &Observed) -> Result<Option<(Filter, f64)>> {
    if observed.freedom() < FEWEST_DEGREES || is_sorted_by_response(observed) {
        return Ok(None);
    }
    let Observed { design, residual, .. } = *observed;
    let rows = design.height();
    let is_ordered = typical_autocorrelation(observed, None).powi(2) * rows as f64 > CLEAR_GAIN;
    let seasonal = remaining_autoregression(residual);
    if !is_ordered && seasonal.is_none() && !shows_dependence(observed) {
        return Ok(None);
    }
    let likelihood = observed.likelihood()?;
    let white = likelihood.deviance(&Filter::Chain(Vec::new()))?;
    let (mut filter, mut deviance) = first_order(&likelihood, rows)?;
    let mut innovations = residual.to_vec();
    filter.apply(&mut innovations);
    let longer = remaining_autoregression(&innovations)
        .map(|rest| Filter::Chain(vec![filter.clone(), rest]));
    for longer in longer.into_iter().chain(seasonal) {
        let lower = likelihood.deviance(&longer)? + CLEAR_GAIN;
        if lower < deviance {
            (filter, deviance) = (longer, lower);
        }
    }
    let needed = if is_ordered { AKAIKE } else { CLEAR_GAIN };
    Ok((white - deviance > needed).then_some((filter, white - deviance)))
}

/// A first-order autoregression, in white noise if that fits better.
fn first_order(likelihood: &RestrictedLikelihood, rows: usize) -> Result<(Filter, f64)> {
    let (alone, deviance) =
        likelihood.minimize(PERSISTENCE, |at| kalman(rows, at, f64::INFINITY))?;
    let (mut persistence, mut ratio, mut lower) =
        ((alone.max(0.0) + PERSISTENCE.1) / 2.0, 0.0, deviance);
    for _ in 0..3 {
        (ratio, _) = likelihood.minimize(SIGNAL_RATIO, |at| kalman(rows, persistence, at))?;
        (persistence, lower) =
            likelihood.minimize((0.0, PERSISTENCE.1), |at| kalman(rows, at, ratio))?;
    }
    Ok(if lower + AKAIKE < deviance {
        (kalman(rows, persistence, ratio), lower + AKAIKE)
    } else {
        (kalman(rows, alone, f64::INFINITY), deviance)
    })
}

fn kalman(rows: usize, atanh_persistence: f64, log_signal_ratio: f64) -> Filter {
    let (persistence, white) = (atanh_persistence.tanh(), (-log_signal_ratio).exp());
    let mut variance = (1.0 - persistence * persistence).recip();
    let step = |_| {
        let (gain, scale) = (variance / (variance + white), (variance + white).sqrt().recip());
        variance = persistence * persistence * variance * (1.0 - gain) + 1.0;
        (gain, scale)
    };
    let (gains, scales) = (0..rows).map(step).unzip();
    Filter::Kalman { persistence, gains, scales }
}

/// The Durbin-Levinson autoregression up to the last lag whose partial correlation is clear, if
/// that is past the first: seasons and cycles.
fn remaining_autoregression(values: &[f64]) -> Option<Filter> {
    const FALSE_ALARMS: f64 = 0.002;
    let longest = LONGEST_LAG.min(values.len() / 5);
    let clear =
        normal_quantile(FALSE_ALARMS / (2 * longest.max(1)) as f64) / (values.len() as f64).sqrt();
    let correlations: Vec<f64> = (0..=longest).map(|lag| autocorrelation(values, lag)).collect();
    let (mut orders, mut variance, mut kept) = (vec![(Vec::new(), 1.0)], 1.0, 0);
    for lag in 1..=longest {
        let last: &[f64] = &orders[lag - 1].0;
        let expected: f64 =
            last.iter().zip(correlations[..lag].iter().rev()).map(|(a, r)| a * r).sum();
        let partial = (correlations[lag] - expected) / variance;
        let updated = last.iter().zip(last.iter().rev()).map(|(a, mirror)| a - partial * mirror);
        variance *= 1.0 - partial * partial;
        orders.push((updated.chain([partial]).collect(), variance.sqrt().recip()));
        kept = if partial.abs() > clear { lag } else { kept };
    }
    orders.truncate(kept + 1);
    (kept > 1).then_some(Filter::Autoregression(orders))
}

/// Whether the likelihood could show a clear gain. This only saves computing it.
fn shows_dependence(observed: &Observed) -> bool {
    let (residual, mut sums) = (observed.residual, vec![0.0]);
    residual.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
    // The sum of the first autocorrelations is the score for dependence of that reach.
    let score = |reach: usize| {
        let earlier = |i: usize| sums[i] - sums[i.saturating_sub(reach)];
        let total: f64 = residual.iter().enumerate().map(|(i, value)| value * earlier(i)).sum();
        total / dot(residual, residual) * (observed.freedom() as f64 / reach as f64).sqrt()
    };
    let needed = 0.85 * CLEAR_GAIN.sqrt();
    -score(1) > needed
        || [1, 8, 64].iter().any(|&reach| 4 * reach < residual.len() && score(reach) > needed)
}

/// The median autocorrelation of a few of the model's columns, less their part along `given`.
fn typical_autocorrelation(observed: &Observed, given: Option<&Vec<f64>>) -> f64 {
    const ENOUGH: usize = 15;
    let of_column = |&j: &usize| {
        let mut column = observed.design.unit_column(j);
        subtract_projections(&mut column, given);
        autocorrelation(&column, 1)
    };
    let step = observed.columns.len().div_ceil(ENOUGH).max(1);
    let mut values: Vec<f64> = observed.columns.iter().step_by(step).map(of_column).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Sorting independent rows by y makes their residuals look serial. A series that only ever rises
/// differs from that in its columns, which are smooth even given y.
fn is_sorted_by_response(observed: &Observed) -> bool {
    const ONE_WAY: f64 = 0.9;
    const SMOOTH: f64 = 0.7;
    let count = |rises: bool| {
        observed.y.windows(2).filter(|y| y[0] != y[1] && (y[1] > y[0]) == rises).count()
    };
    let (up, down) = (count(true), count(false));
    up.max(down) as f64 >= ONE_WAY * (up + down) as f64
        && typical_autocorrelation(observed, Some(&observed.response.values)) < SMOOTH
}
