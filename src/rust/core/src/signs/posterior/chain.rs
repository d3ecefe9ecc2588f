//! One Gibbs chain. A model is a row of slots, each empty or holding a column; a step refills one.

use super::pool::Pool;
use crate::base::error::Result;
use crate::base::random::Generator;
use crate::linalg::{self, Cholesky, Columns, dot};
use crate::signs::model::{Model, RESOLUTION};
use rand::RngExt;

/// Columns this far below the best in log weight are never drawn.
const NEGLIGIBLE: f64 = 14.0;
/// A new prior variance needs a new fit, so it is drawn only once in this many sweeps.
const SWEEPS_PER_VARIANCE: usize = 4;

/// What a chain has seen.
#[derive(Clone)]
pub struct Tally {
    /// For each column, the sum over sweeps of its conditional chance of a positive effect, and of
    /// a negative one. These are far less noisy than counts.
    pub signs: Vec<[f64; 2]>,
    /// The model after each sweep.
    pub draws: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Chain<'a> {
    pool: &'a Pool,
    pub generator: Generator,
    slots: Vec<Option<usize>>,
    /// The position of the effects' prior variance in the pool's grid.
    variance: usize,
    model: Model,
    /// The choices for a slot, as a column, its chance, and its chance of being positive.
    choices: Vec<(usize, f64, f64)>,
    /// Whether those are an empty slot's in the present model.
    are_for_empty: bool,
    gains: Vec<f64>,
    pub tally: Tally,
    /// The highest log posterior so far.
    pub best: f64,
}

impl<'a> Chain<'a> {
    pub fn new(pool: &'a Pool, start: &[usize], generator: Generator) -> Result<Self> {
        let mut slots: Vec<Option<usize>> = start.iter().copied().map(Some).collect();
        slots.resize(pool.slots, None);
        let scores = (0..pool.variances.len())
            .map(|at| log_evidence(pool, start, at))
            .collect::<Result<Vec<f64>>>()?;
        let variance =
            (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        Ok(Self {
            pool,
            generator,
            slots,
            variance,
            model: pool.fit(start, variance),
            choices: Vec::new(),
            are_for_empty: false,
            gains: vec![0.0; pool.columns.len()],
            tally: Tally { signs: vec![[0.0; 2]; pool.columns.len()], draws: Vec::new() },
            best: f64::NEG_INFINITY,
        })
    }

    pub fn forget(&mut self) {
        self.tally.signs.fill([0.0; 2]);
        self.tally.draws.clear();
    }

    pub fn sweep(&mut self) -> Result<()> {
        (0..self.slots.len()).for_each(|slot| self.refill(slot));
        self.tally.draws.push(self.model.columns.clone());
        if self.tally.draws.len() % SWEEPS_PER_VARIANCE == 1 {
            self.draw_variance()
        } else {
            Ok(())
        }
    }

    fn refill(&mut self, slot: usize) {
        let held = self.slots[slot];
        let position = held.and_then(|column| self.model.position(column));
        if held.is_some() || !self.are_for_empty {
            self.weigh_choices(position);
        }
        self.are_for_empty = held.is_none();
        let (mut left, mut drawn) = (self.generator.random::<f64>(), None);
        for &(l, chance, positive) in &self.choices {
            self.tally.signs[l][0] += chance * positive;
            self.tally.signs[l][1] += chance * (1.0 - positive);
            drawn = drawn.or((left < chance).then_some(l));
            left -= chance;
        }
        if drawn != held {
            position.into_iter().for_each(|k| self.model.remove(k));
            drawn
                .into_iter()
                .for_each(|l| self.model.add(l, self.pool.ridged_column(l, self.variance)));
            (self.slots[slot], self.are_for_empty) = (drawn, false);
        }
    }

    /// The posterior of what stands in the place of the member at `position`, or in a new place.
    fn weigh_choices(&mut self, position: Option<usize>) {
        let (model, pool) = (&self.model, self.pool);
        let (rss, size) = position
            .map_or((model.rss, model.size()), |k| (model.rss_without(k), model.size() - 1));
        model.gains_in_place_of(position, &mut self.gains);
        if let Some(k) = position {
            self.gains[model.columns[k]] = rss - model.rss;
        }
        let half = pool.freedom / 2.0;
        let log_fit = |gain: f64| match gain / rss {
            // Nearly every column gains this little, and the series is several times quicker.
            share @ ..0.03 => {
                half * share * (1.0 + share * (0.5 + share * (1.0 / 3.0 + 0.25 * share)))
            }
            _ => -half * ((rss - gain).max(RESOLUTION) / rss).ln(),
        };
        // Each model can sit in the slots in more ways than one with a column less.
        let prior = pool.log_prior_odds(size) - ((pool.slots - size) as f64).ln();
        let top = (log_fit(linalg::largest_magnitude(self.gains.iter().copied())) + prior).max(0.0);
        let least_gain = rss * -(-(top - prior - NEGLIGIBLE) / half).exp_m1();
        let mut total = (-top).exp();
        self.choices.clear();
        for (l, &gain) in self.gains.iter().enumerate().filter(|(_, gain)| **gain > least_gain) {
            let Some((correlation, distance)) = model.in_place_of(position, l) else { continue };
            let weight = (log_fit(gain) + prior - top).exp()
                / (pool.variances[self.variance] * distance).sqrt();
            let statistic = (pool.freedom * gain / (rss - gain).max(RESOLUTION)).sqrt();
            self.choices.push((l, weight, normal_below(statistic.copysign(correlation))));
            total += weight;
        }
        self.choices.iter_mut().for_each(|choice| choice.1 /= total);
    }

    /// A Metropolis step to a nearby prior variance.
    fn draw_variance(&mut self) -> Result<()> {
        let (pool, members) = (self.pool, self.model.columns.clone());
        let present = log_evidence(pool, &members, self.variance)?;
        self.best = self
            .best
            .max(present + (0..members.len()).map(|size| pool.log_prior_odds(size)).sum::<f64>());
        let step = [-2, -1, 1, 2][self.generator.random_range(0..4)];
        if let Some(other) =
            self.variance.checked_add_signed(step).filter(|&at| at < pool.variances.len())
            && self.generator.random::<f64>().ln() < log_evidence(pool, &members, other)? - present
        {
            (self.variance, self.model, self.are_for_empty) =
                (other, pool.fit(&members, other), false);
        }
        Ok(())
    }
}

fn log_evidence(pool: &Pool, members: &[usize], at: usize) -> Result<f64> {
    let variance = pool.variances[at];
    let entry =
        |a: usize, b: usize| variance * pool.gram.col(members[b])[members[a]] + f64::from(a == b);
    let Some(factor) =
        Cholesky::new(linalg::from_fn(members.len(), members.len(), entry)?, &pool.runtime)?
    else {
        return Ok(f64::NEG_INFINITY);
    };
    let mut gains: Vec<f64> = members.iter().map(|&l| pool.correlations[l]).collect();
    factor.solve_lower(&mut gains);
    Ok(pool.settled_evidence[at]
        - (factor.log_determinant()
            + pool.freedom * (1.0 - variance * dot(&gains, &gains)).max(RESOLUTION).ln())
            / 2.0)
}

/// The normal distribution function to within 3e-4 (Abramowitz and Stegun 26.2.18).
pub fn normal_below(z: f64) -> f64 {
    let x = z.abs().min(1e3);
    let tail =
        0.5 / (1.0 + x * (0.196_854 + x * (0.115_194 + x * (0.000_344 + x * 0.019_527)))).powi(4);
    if z > 0.0 { 1.0 - tail } else { tail }
}
