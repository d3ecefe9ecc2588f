//! The columns that the posterior could put in a model, and the prior.
//!
//! A model of m columns has prior weight `SIZE_RATIO^m`, shared equally among the models of its
//! size. Effects of unit-norm columns are independent normals, whose variance over the noise's is
//! equally likely to be any of a geometric grid.

use super::choices::normal_below;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::linalg::{self, Columns, Matrix};
use crate::signs::criterion::Criterion;
use crate::signs::model::{Model, RESOLUTION};
use crate::signs::space::Space;

const SIZE_RATIO: f64 = 0.8;
/// The grid runs from this share of the degrees of freedom to ten times them, and further if the
/// chosen model's effects are larger still.
const LEAST_VARIANCE: f64 = 1e-3;
const VARIANCES_PER_DECADE: f64 = 3.0;
/// Columns whose chance of entering the chosen model is below this are left to that estimate.
const LEAST_CHANCE: f64 = 3e-4;
/// Columns this correlated are rivals for one effect, and may swap by way of several moves.
pub const CORRELATED: f64 = 0.5;
/// A column with a smaller squared t statistic in every place can matter to no group.
const LEAST_SQUARE: f64 = 4.0;
/// Beyond this many members, those that beat every alternative by these log odds are not sampled.
const FEW_MEMBERS: usize = 12;
const SETTLED: f64 = 8.0;
const FEWEST_COLUMNS: usize = 48;
const MOST_INDIRECT: usize = 400;
const MOST_COLUMNS: usize = 3000;
/// Room for effects that the search did not find.
const SPARE_SLOTS: usize = 15;

pub struct Pool {
    /// Increasing.
    pub columns: Vec<usize>,
    /// The members that are beyond doubt, which count as covariates.
    pub settled: Vec<usize>,
    /// What they add to the log evidence for each of the `variances`.
    pub settled_evidence: Vec<f64>,
    /// Of the columns' parts outside the covariates, and with the response's unit-norm part.
    pub gram: Matrix,
    pub correlations: Vec<f64>,
    pub freedom: f64,
    pub variances: Vec<f64>,
    pub slots: usize,
    tests: usize,
    /// A chain's own work is too small to share.
    pub runtime: Runtime,
}

impl Pool {
    /// Also returns every column's chance of a positive and a negative effect, given the rest of
    /// the chosen `model`.
    pub fn new(
        space: &mut Space,
        model: &Model,
        criterion: &Criterion,
    ) -> Result<(Self, Vec<[f64; 2]>)> {
        let (freedom, rows, tests) =
            ((model.freedom + model.size()) as f64, criterion.freedom as f64, criterion.tests);
        let signal = model.positions().map(|k| model.coefficients[k].powi(2)).sum::<f64>()
            / model.size().max(1) as f64;
        let typical = (signal * freedom / model.rss).min(1e12);
        let decades = ((10.0 * rows).max(10.0 * typical) / (LEAST_VARIANCE * rows)).log10();
        let variance =
            |k: usize| LEAST_VARIANCE * rows * 10_f64.powf(k as f64 / VARIANCES_PER_DECADE);
        let variances =
            (0..=(decades * VARIANCES_PER_DECADE).round() as usize).map(variance).collect();
        let mut pool = Self {
            columns: Vec::new(),
            settled: Vec::new(),
            settled_evidence: Vec::new(),
            gram: Matrix::default((0, 0)),
            correlations: Vec::new(),
            freedom,
            variances,
            slots: 0,
            tests,
            runtime: Runtime::default(),
        };
        let outlook =
            pool.conditional_chances(model, typical.max(2.0 * (tests as f64).ln()).max(1.0));
        let is_alone =
            |j: usize| space.known(j).iter().filter(|r| r.abs() >= CORRELATED).count() == 1;
        let settled: Vec<usize> = outlook
            .unrivalled
            .iter()
            .copied()
            .filter(|&k| model.size() > FEW_MEMBERS && is_alone(model.columns[k]))
            .collect();
        let evidence = |variance: &f64| {
            let each = |&k: &usize| {
                let spread = 1.0 + variance / model.inflation(k);
                -(spread.ln()
                    + (model.rss_without(k) / model.rss - 1.0) * model.freedom as f64 / spread)
                    / 2.0
            };
            settled.iter().map(each).sum()
        };
        pool.settled_evidence = pool.variances.iter().map(evidence).collect();
        pool.settled = settled.iter().map(|&k| model.columns[k]).collect();
        pool.columns = likeliest(space, model, &outlook);
        pool.columns.retain(|j| !pool.settled.contains(j));
        let covariates = space.reduced(model, &pool.settled)?;
        pool.freedom = covariates.freedom as f64;
        pool.gram = space.partial_gram(&covariates, &pool.columns)?;
        pool.correlations = pool
            .columns
            .iter()
            .map(|&l| covariates.correlations[l] / covariates.rss.sqrt())
            .collect();
        let sampled = model.size() - settled.len();
        pool.slots = (sampled + SPARE_SLOTS)
            .min(pool.columns.len())
            .min(covariates.freedom - 1)
            .min(tests.saturating_sub(settled.len()))
            .max(sampled);
        let mut chances = outlook.chances;
        for k in settled {
            chances[model.columns[k]] =
                if model.coefficients[k] > 0.0 { [1.0, 0.0] } else { [0.0, 1.0] };
        }
        Ok((pool, chances))
    }

    /// Of a model with one more column than `size` and the settled, over one without it.
    pub fn log_prior_odds(&self, size: usize) -> f64 {
        let size = size + self.settled.len();
        (SIZE_RATIO * (size + 1) as f64 / self.tests.saturating_sub(size).max(1) as f64).ln()
    }

    pub fn ridged_column(&self, l: usize, variance: usize) -> Vec<f64> {
        let mut column = self.gram.col(l).to_vec();
        column[l] += self.variances[variance].recip();
        column
    }

    /// The ridge regression that the prior amounts to.
    pub fn fit(&self, members: &[usize], variance: usize) -> Model {
        let (count, ridge) = (self.columns.len(), self.variances[variance].recip());
        let lengths = self.gram.diag().iter().map(|length| length + ridge).collect();
        let mut model =
            Model::empty(self.correlations.clone(), lengths, vec![true; count], usize::MAX);
        members.iter().for_each(|&l| model.add(l, self.ridged_column(l, variance)));
        model
    }

    /// By least squares, which is close enough to tell which columns have any chance.
    fn conditional_chances(&self, model: &Model, variance: f64) -> Outlook {
        let (mut is_near, mut unrivalled) = (vec![false; model.open.len()], Vec::new());
        let (mut chances, mut gains) =
            (vec![[0.0; 2]; model.open.len()], vec![0.0; model.open.len()]);
        for position in model.positions().map(Some).chain([None]) {
            let (rss, size) = position
                .map_or((model.rss, model.size()), |k| (model.rss_without(k), model.size() - 1));
            model.gains_in_place_of(position, &mut gains);
            let log_odds = |gain: f64| {
                self.log_prior_odds(size)
                    - (variance.ln() + self.freedom * ((rss - gain).max(RESOLUTION) / rss).ln())
                        / 2.0
            };
            let held = position.map_or(0.0, |_| log_odds(rss - model.rss).max(0.0));
            let rival = log_odds(linalg::largest(&gains)).max(0.0);
            unrivalled.extend(position.filter(|_| held > rival + SETTLED));
            // In a member's place, only what beats the other uses of a column needs working out.
            let least_gain = position.map_or(0.0, |_| {
                (rss - model.rss - 24.0 * model.rss / self.freedom)
                    .max(LEAST_SQUARE * rss / self.freedom)
            });
            for (l, &gain) in gains.iter().enumerate().filter(|(_, gain)| **gain > least_gain) {
                let Some((correlation, _)) = model.in_place_of(position, l) else { continue };
                is_near[l] |= gain * self.freedom > LEAST_SQUARE * rss;
                let chance = (1.0 + (held - log_odds(gain)).exp()).recip();
                let positive =
                    normal_below((self.freedom * gain / rss).sqrt().copysign(correlation));
                if chance > chances[l][0] + chances[l][1] {
                    chances[l] = [chance * positive, chance * (1.0 - positive)];
                }
            }
        }
        Outlook { chances, is_near, unrivalled }
    }
}

/// What each column could do, given the rest of the chosen model.
struct Outlook {
    chances: Vec<[f64; 2]>,
    is_near: Vec<bool>,
    /// Positions in the model.
    unrivalled: Vec<usize>,
}

fn likeliest(
    space: &Space,
    model: &Model,
    Outlook { chances, is_near, .. }: &Outlook,
) -> Vec<usize> {
    let mut closeness = vec![0.0; model.open.len()];
    for &j in model.chosen() {
        closeness.iter_mut().zip(space.known(j)).for_each(|(most, r)| *most = r.abs().max(*most));
    }
    let leading = |score: &dyn Fn(usize) -> f64, least: f64, (fewest, most): (usize, usize)| {
        let mut scored: Vec<(f64, usize)> = model.outside().map(|l| (score(l), l)).collect();
        let count = scored.iter().filter(|(score, _)| *score > least).count().clamp(fewest, most);
        if count < scored.len() {
            scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
        }
        scored.into_iter().take(count).map(|(_, l)| l)
    };
    let direct = leading(
        &|l| (chances[l][0] + chances[l][1]) * if is_near[l] { 1.0 } else { LEAST_CHANCE },
        LEAST_CHANCE,
        (FEWEST_COLUMNS, MOST_COLUMNS),
    );
    let indirect = leading(&|l| closeness[l], CORRELATED, (0, MOST_INDIRECT));
    let mut columns: Vec<usize> =
        direct.chain(indirect).chain(model.chosen().iter().copied()).collect();
    columns.sort_unstable();
    columns.dedup();
    columns
}
