//! From statistics to a selection with a controlled false discovery rate.

use super::Comparison;
use crate::base::error::Result;
use crate::base::runtime::Runtime;

pub struct Selection {
    pub selected: Vec<usize>,
    /// Each column's mean statistic, and the sign that most of its wins had.
    pub statistics: Vec<f64>,
    pub signs: Vec<i32>,
    /// Each draw's threshold, or infinity.
    pub thresholds: Vec<f64>,
    /// The share of the draws that would select each column on their own.
    pub frequencies: Vec<f64>,
    /// Averaged over the draws.
    pub e_values: Vec<f64>,
    /// The least level, below one, at which anything would be selected.
    pub least_level: Option<f64>,
}

/// A possible threshold, with the counts of statistics at or beyond it on each side.
#[derive(Clone, Copy)]
struct Cut {
    threshold: f64,
    wins: f64,
    losses: f64,
}

impl Cut {
    fn estimated_rate(self) -> f64 {
        (1.0 + self.losses) / self.wins.max(1.0)
    }
}

/// By increasing threshold.
fn cuts(statistics: &[f64]) -> Vec<Cut> {
    let mut sorted: Vec<f64> = statistics.iter().copied().filter(|&w| w != 0.0).collect();
    sorted.sort_unstable_by(|a, b| b.abs().total_cmp(&a.abs()));
    let mut cut = Cut { threshold: f64::INFINITY, wins: 0.0, losses: 0.0 };
    let mut cuts = Vec::new();
    for tied in sorted.chunk_by(|a, b| a.abs() == b.abs()) {
        let wins = tied.iter().filter(|&&w| w > 0.0).count() as f64;
        cut = Cut {
            threshold: tied[0].abs(),
            wins: cut.wins + wins,
            losses: cut.losses + tied.len() as f64 - wins,
        };
        cuts.push(cut);
    }
    cuts.reverse();
    cuts
}

/// How several draws make one selection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    /// Ren and Barber's average of e-values, which keeps the guarantee of one draw.
    EValues,
    /// The columns that most draws select.
    Majority,
}

/// One draw gives the knockoff+ filter.
pub fn select(
    comparisons: &[Comparison],
    level: f64,
    combination: Combination,
    runtime: &Runtime,
) -> Result<Selection> {
    const LEVELS_TRIED: u8 = 200;
    let draws: Vec<&[f64]> = comparisons.iter().map(|draw| &draw.statistics[..]).collect();
    let cuts: Vec<Vec<Cut>> = draws.iter().map(|statistics| cuts(statistics)).collect();
    let combined = |level: f64| match combination {
        Combination::EValues => {
            by_e_values(&e_values(&draws, &stops(&cuts, level, draws.len() > 1)), level)
        }
        Combination::Majority => {
            let frequencies = frequencies(&draws, &stops(&cuts, level, false));
            (0..frequencies.len()).filter(|&j| frequencies[j] > 0.5).collect()
        }
    };
    let least_level = if let [only] = &cuts[..] {
        only.iter().map(|cut| cut.estimated_rate()).filter(|&rate| rate < 1.0).reduce(f64::min)
    } else {
        runtime.check()?;
        (1..LEVELS_TRIED)
            .map(|step| f64::from(step) / f64::from(LEVELS_TRIED))
            .find(|&level| !combined(level).is_empty())
    };
    let stopped = stops(&cuts, level, combination == Combination::EValues && draws.len() > 1);
    let thresholds =
        stopped.iter().map(|cut| cut.map_or(f64::INFINITY, |cut| cut.threshold)).collect();
    let (selected, e_values) = (combined(level), e_values(&draws, &stopped));
    let frequencies = frequencies(&draws, &stops(&cuts, level, false));
    let columns = 0..e_values.len();
    let mean = |j: usize| draws.iter().map(|draw| draw[j]).sum::<f64>() / draws.len() as f64;
    let vote =
        |j: usize| (comparisons.iter().map(|draw| draw.signs[j]).sum::<f64>() as i32).signum();
    let (statistics, signs) = (columns.clone().map(mean).collect(), columns.map(vote).collect());
    Ok(Selection { selected, statistics, signs, thresholds, frequencies, e_values, least_level })
}

const ROUNDING: f64 = 1.0 + 1e-12;

/// Where each draw stops. Averaging dilutes e-values, so for that a draw uses half the level; and
/// if it never gets that low it stops just above its last loss, which is as valid and not wasted.
fn stops(cuts: &[Vec<Cut>], level: f64, for_averaging: bool) -> Vec<Option<Cut>> {
    let level = ROUNDING * if for_averaging { level / 2.0 } else { level };
    let stops = |cut: &&Cut| cut.estimated_rate() <= level || (for_averaging && cut.losses == 0.0);
    cuts.iter().map(|cuts| cuts.iter().find(stops).copied()).collect()
}

/// For each column, the mean of `value` over the draws, with zero for those that do not select it.
fn mean_where_selected(
    draws: &[&[f64]],
    stops: &[Option<Cut>],
    value: impl Fn(Cut) -> f64,
) -> Vec<f64> {
    let mut means = vec![0.0; draws[0].len()];
    for (statistics, cut) in
        draws.iter().zip(stops).filter_map(|(statistics, cut)| Some((statistics, (*cut)?)))
    {
        let selected = means.iter_mut().zip(*statistics).filter(|(_, w)| **w >= cut.threshold);
        selected.for_each(|(mean, _)| *mean += value(cut) / draws.len() as f64);
    }
    means
}

fn frequencies(draws: &[&[f64]], stops: &[Option<Cut>]) -> Vec<f64> {
    mean_where_selected(draws, stops, |_| 1.0)
}

fn e_values(draws: &[&[f64]], stops: &[Option<Cut>]) -> Vec<f64> {
    mean_where_selected(draws, stops, |cut| draws[0].len() as f64 / (1.0 + cut.losses))
}

/// The e-BH procedure.
fn by_e_values(e_values: &[f64], level: f64) -> Vec<usize> {
    let (width, mut sorted) = (e_values.len(), e_values.to_vec());
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let passes = |&rank: &usize| sorted[rank - 1] * rank as f64 * level * ROUNDING >= width as f64;
    let least = (1..=width).rev().find(passes).map_or(f64::INFINITY, |rank| sorted[rank - 1]);
    (0..width).filter(|&j| e_values[j] >= least).collect()
}
