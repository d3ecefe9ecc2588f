//! Noise that neighbouring rows share.

use super::Observed;
use super::filter::{Filter, RestrictedLikelihood, autocorrelation};
use super::lattice::Lattice;
use crate::base::distributions::normal_quantile;
use crate::base::error::Result;
use crate::linalg::{dot, normalize, subtract_projections};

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
/// The chance that independent rows show a grid: in their columns, which is believed, and in a
/// residual, which must still beat the other models.
const FALSE_GRIDS: (f64, f64) = (1e-4, 5e-3);
const MANY_COLUMNS: usize = 32;
/// Shorter series cannot show their dependence.
const FEWEST_DEGREES: usize = 12;

struct Candidate {
    filter: Filter,
    deviance: f64,
    /// Those that it has yet to pay for.
    parameters: usize,
}

impl Candidate {
    fn priced(&self, price: f64) -> f64 {
        self.deviance + price * self.parameters as f64
    }
}

pub fn fit(observed: &Observed) -> Result<Option<Filter>> {
    let mut measured = few_columns(observed);
    if observed.freedom() < FEWEST_DEGREES || is_sorted_by_response(observed, &measured) {
        return Ok(None);
    }
    let Observed { design, residual, .. } = *observed;
    let rows = design.height();
    let is_ordered = typical_autocorrelation(&measured).powi(2) * rows as f64 > CLEAR_GAIN;
    // The columns of a designed experiment repeat, with no bearing on its noise.
    measured.retain(|column| !column[1..].contains(&column[0]));
    let widths = grid_widths(&measured, residual);
    if !is_ordered
        && widths.is_empty()
        && Partials::of(residual).order() < 2
        && !shows_dependence(observed)
    {
        return Ok(None);
    }
    let mut likelihood = observed.likelihood()?;
    // Filtered columns take little of the dependence out of a residual when the rows far outnumber
    // them, and each likelihood would cost their Gram matrix.
    if (MANY_COLUMNS..rows / 8).contains(&observed.columns.len()) {
        let (rough, _) =
            first_order(&likelihood.of_residual(&Filter::Chain(Vec::new()))?, rows, &[])?;
        likelihood = likelihood.of_residual(&rough)?;
    }
    let white = likelihood.deviance(&Filter::Chain(Vec::new()))?;
    let (simple, starts) = whole_or_stacked(&likelihood, rows, jumps(&measured))?;
    let mut richer = Vec::new();
    if let Some((filter, deviance)) = higher_order(&likelihood, &simple.filter, &starts)? {
        richer.push(Candidate { parameters: filter.order(), filter, deviance });
    }
    for &(width, is_believed) in &widths {
        let (filter, deviance) = Lattice::fit(&likelihood, (rows, width))?;
        richer.push(Candidate {
            parameters: if is_believed { 0 } else { filter.order() },
            filter,
            deviance,
        });
    }
    // Schwarz's price decides among those, because a long autoregression mimics part of a grid.
    let schwarz = (rows as f64).ln();
    let best = richer.into_iter().min_by(|a, b| a.priced(schwarz).total_cmp(&b.priced(schwarz)));
    let best = best.filter(|best| best.priced(AKAIKE) < simple.deviance).unwrap_or(simple);
    let needed = if is_ordered || widths.iter().any(|width| width.1) { AKAIKE } else { CLEAR_GAIN };
    Ok((white - best.priced(AKAIKE) > needed).then_some(best.filter))
}

/// The widths that a grid may have, and whether each is believed. One that the columns show is,
/// because its smooth columns take most of the evidence out of a residual.
fn grid_widths(columns: &[Vec<f64>], residual: &[f64]) -> Vec<(usize, bool)> {
    let mut unit = residual.to_vec();
    normalize(&mut unit);
    let of_columns = Lattice::find_width(columns, FALSE_GRIDS.0);
    let of_residual =
        Lattice::find_width(&[unit], FALSE_GRIDS.1).filter(|&width| Some(width) != of_columns);
    of_columns
        .map(|width| (width, true))
        .into_iter()
        .chain(of_residual.map(|width| (width, false)))
        .collect()
}

/// The first-order fit, and the `starts` if it is likelier for starting afresh at them.
fn whole_or_stacked(
    likelihood: &RestrictedLikelihood,
    rows: usize,
    starts: Vec<usize>,
) -> Result<(Candidate, Vec<usize>)> {
    let fit = |starts: &[usize]| {
        first_order(likelihood, rows, starts).map(|(filter, deviance)| Candidate {
            filter,
            deviance,
            parameters: 0,
        })
    };
    let (whole, stacked) = (fit(&[])?, (!starts.is_empty()).then(|| fit(&starts)).transpose()?);
    Ok(match stacked {
        Some(stacked) if stacked.deviance < whole.deviance => (stacked, starts),
        _ => (whole, Vec::new()),
    })
}

/// The rows at which all the columns jump, as they do where one series ends and the next begins.
fn jumps(columns: &[Vec<f64>]) -> Vec<usize> {
    const STANDARD_ERRORS: f64 = 3.5;
    let Some(first) = columns.first() else { return Vec::new() };
    let mut sizes = vec![0.0; first.len() - 1];
    for column in columns {
        let mut steps: Vec<f64> = column.windows(2).map(|pair| pair[1] - pair[0]).collect();
        normalize(&mut steps);
        sizes.iter_mut().zip(steps).for_each(|(size, step)| *size += step * step);
    }
    let median = *sizes.clone().select_nth_unstable_by(first.len() / 2, f64::total_cmp).1;
    // Wilson and Hilferty's quantile of chi-squared.
    let limit =
        median * (1.0 + STANDARD_ERRORS * (2.0 / (9 * columns.len()) as f64).sqrt()).powi(3);
    (1..first.len()).filter(|&i| sizes[i - 1] > limit).collect()
}

/// A first-order autoregression, in white noise if that fits better.
fn first_order(
    likelihood: &RestrictedLikelihood,
    rows: usize,
    starts: &[usize],
) -> Result<(Filter, f64)> {
    let kalman = |rows, persistence, ratio| kalman(rows, persistence, ratio).afresh_at(starts);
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

/// An autoregression up to the last lag that is clear, if that is past the first: seasons and
/// cycles.
fn higher_order(
    likelihood: &RestrictedLikelihood,
    start: &Filter,
    starts: &[usize],
) -> Result<Option<(Filter, f64)>> {
    // A fit takes some of the dependence out of its residuals, and a filtered one the least.
    let mut partials = Partials::of(&likelihood.residual(start)?);
    if partials.order() < 2 {
        return Ok(None);
    }
    partials = Partials::of(&likelihood.residual(&partials.filter())?);
    let mut deviance = f64::INFINITY;
    for lag in [partials.clear.clone(), (1..=partials.order()).collect()].concat() {
        let with = |at: f64| {
            let mut changed = partials.clone();
            changed.values[lag - 1] = at.tanh();
            changed
        };
        let now = partials.values[lag - 1].atanh();
        let (at, lower) = likelihood
            .minimize((now - 0.5, now + 0.5), |at| with(at).filter().afresh_at(starts))?;
        (partials, deviance) = (with(at), lower);
    }
    Ok(Some((partials.filter().afresh_at(starts), deviance)))
}

/// Partial autocorrelations, and the lags at which they are clearly not zero.
#[derive(Clone)]
struct Partials {
    values: Vec<f64>,
    clear: Vec<usize>,
}

impl Partials {
    /// By Burg's method, which unlike the sample autocorrelations is not biased by a long memory.
    fn of(series: &[f64]) -> Self {
        const FALSE_ALARMS: f64 = 0.002;
        let longest = LONGEST_LAG.min(series.len() / 5);
        let (mut forward, mut backward) = (series.to_vec(), series.to_vec());
        let next = |lag: usize| {
            let (ahead, behind) = (&mut forward[lag..], &mut backward[..series.len() - lag]);
            let partial = 2.0 * dot(ahead, behind)
                / (dot(ahead, ahead) + dot(behind, behind)).max(f64::MIN_POSITIVE);
            ahead
                .iter_mut()
                .zip(behind)
                .for_each(|(f, b)| (*f, *b) = (*f - partial * *b, *b - partial * *f));
            partial.clamp(-PERSISTENCE.1.tanh(), PERSISTENCE.1.tanh())
        };
        let values: Vec<f64> = (1..=longest).map(next).collect();
        let needed = normal_quantile(FALSE_ALARMS / (2 * longest.max(1)) as f64)
            / (series.len() as f64).sqrt();
        Self { clear: (1..=longest).filter(|lag| values[lag - 1].abs() > needed).collect(), values }
    }

    fn order(&self) -> usize {
        self.clear.last().copied().unwrap_or(0)
    }

    /// By Levinson's recursion.
    fn filter(&self) -> Filter {
        let mut orders = vec![(Vec::new(), 1.0)];
        for &partial in &self.values[..self.order()] {
            let (last, scale): &(Vec<f64>, f64) = &orders[orders.len() - 1];
            let updated =
                last.iter().zip(last.iter().rev()).map(|(a, mirror)| a - partial * mirror);
            orders.push((
                updated.chain([partial]).collect(),
                scale / (1.0 - partial * partial).sqrt(),
            ));
        }
        Filter::Autoregression(orders)
    }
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

fn few_columns(observed: &Observed) -> Vec<Vec<f64>> {
    const ENOUGH: usize = 15;
    let step = observed.columns.len().div_ceil(ENOUGH).max(1);
    observed.columns.iter().step_by(step).map(|&j| observed.design.unit_column(j)).collect()
}

/// The median over the `columns`.
fn typical_autocorrelation(columns: &[Vec<f64>]) -> f64 {
    let mut values: Vec<f64> = columns.iter().map(|column| autocorrelation(column, 1)).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Sorting independent rows by y makes their residuals look serial. A series that only ever rises
/// differs from that in its columns, which are smooth even given y.
fn is_sorted_by_response(observed: &Observed, columns: &[Vec<f64>]) -> bool {
    const ONE_WAY: f64 = 0.9;
    const SMOOTH: f64 = 0.7;
    let count = |rises: bool| {
        observed.y.windows(2).filter(|y| y[0] != y[1] && (y[1] > y[0]) == rises).count()
    };
    let (up, down) = (count(true), count(false));
    let given_y = |mut column: Vec<f64>| {
        subtract_projections(&mut column, Some(&observed.response.values));
        column
    };
    up.max(down) as f64 >= ONE_WAY * (up + down) as f64
        && typical_autocorrelation(&Vec::from_iter(columns.iter().cloned().map(given_y))) < SMOOTH
}
