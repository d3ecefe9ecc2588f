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

/// One draw gives the knockoff+ filter. Several are combined through e-values.
pub fn select(comparisons: &[Comparison], level: f64, runtime: &Runtime) -> Result<Selection> {
    let draws: Vec<&[f64]> = comparisons.iter().map(|draw| &draw.statistics[..]).collect();
    let cuts: Vec<Vec<Cut>> = draws.iter().map(|statistics| cuts(statistics)).collect();
    let (selected, thresholds, e_values) = select_at(&draws, &cuts, level);
    let least_level = if let [only] = &cuts[..] {
        only.iter().map(|cut| cut.estimated_rate()).filter(|&rate| rate < 1.0).reduce(f64::min)
    } else {
        let selects = |step: u8| {
            let level = f64::from(step) / 200.0;
            Ok((!select_at(&draws, &cuts, level).0.is_empty()).then_some(level))
        };
        runtime.map(1..200, 0, selects)?.into_iter().flatten().next()
    };
    let columns = 0..e_values.len();
    let mean = |j: usize| draws.iter().map(|draw| draw[j]).sum::<f64>() / draws.len() as f64;
    let vote =
        |j: usize| (comparisons.iter().map(|draw| draw.signs[j]).sum::<f64>() as i32).signum();
    let (statistics, signs) = (columns.clone().map(mean).collect(), columns.map(vote).collect());
    Ok(Selection { selected, statistics, signs, thresholds, e_values, least_level })
}

/// The selected columns, the thresholds and the e-values.
fn select_at(draws: &[&[f64]], cuts: &[Vec<Cut>], level: f64) -> (Vec<usize>, Vec<f64>, Vec<f64>) {
    const ROUNDING: f64 = 1.0 + 1e-12;
    let width = draws[0].len();
    let (mut e_values, mut thresholds) = (vec![0.0; width], Vec::new());
    for (statistics, cuts) in draws.iter().zip(cuts) {
        // Averaging dilutes e-values, so several draws each use half the level. A draw that never
        // gets that low stops just above its last loss, which is as valid and not wasted.
        let stops = |cut: &&Cut| match draws.len() {
            1 => cut.estimated_rate() <= level * ROUNDING,
            _ => cut.estimated_rate() <= 0.5 * level * ROUNDING || cut.losses == 0.0,
        };
        let cut = cuts.iter().find(stops);
        thresholds.push(cut.map_or(f64::INFINITY, |cut| cut.threshold));
        if let Some(cut) = cut {
            let share = width as f64 / (1.0 + cut.losses) / draws.len() as f64;
            e_values
                .iter_mut()
                .zip(*statistics)
                .filter(|(_, w)| **w >= cut.threshold)
                .for_each(|(e, _)| *e += share);
        }
    }
    let mut sorted = e_values.clone();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let passes = |&rank: &usize| sorted[rank - 1] * rank as f64 * level * ROUNDING >= width as f64;
    let least = (1..=width).rev().find(passes).map_or(f64::INFINITY, |rank| sorted[rank - 1]);
    let selected = (0..width).filter(|&j| e_values[j] >= least).collect();
    (selected, thresholds, e_values)
}
