//! One Gibbs chain. A model is a row of slots, each empty or holding a column; a step refills one.

use super::choices::Choices;
use super::pool::Pool;
use crate::base::error::Result;
use crate::base::random::Generator;
use crate::linalg::{self, Cholesky, Columns, dot};
use crate::signs::model::{Model, RESOLUTION};
use rand::RngExt;

/// A new prior variance needs a new fit, so it is drawn only once in this many sweeps.
const SWEEPS_PER_VARIANCE: usize = 4;

/// What a chain has seen.
#[derive(Clone)]
pub struct Tally {
    /// For each column, the sum over sweeps of its conditional chance of an effect, and of
    /// a positive one. These are far less noisy than counts.
    pub effects: Vec<f64>,
    pub positives: Vec<f64>,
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
    /// The choices for the slot that was last weighed.
    choices: Choices,
    /// How many slots have drawn from those since they were last added to the tally.
    uncounted: usize,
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
        let zeros = vec![0.0; pool.columns.len()];
        Ok(Self {
            pool,
            generator,
            slots,
            variance,
            model: pool.fit(start, variance),
            choices: Choices::default(),
            uncounted: 0,
            tally: Tally { effects: zeros.clone(), positives: zeros, draws: Vec::new() },
            best: f64::NEG_INFINITY,
        })
    }

    pub fn forget(&mut self) {
        self.tally.effects.fill(0.0);
        self.tally.positives.fill(0.0);
        self.tally.draws.clear();
    }

    pub fn sweep(&mut self) -> Result<()> {
        (0..self.slots.len()).for_each(|slot| self.refill(slot));
        self.count_draws();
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
        if held.is_some() || self.uncounted == 0 {
            self.count_draws();
            self.choices.weigh(self.pool, self.variance, &self.model, position);
        }
        let drawn = self.choices.draw(self.generator.random());
        // Empty slots all have the same choices, which are counted for them together.
        self.uncounted += 1;
        if held.is_some() || drawn.is_some() {
            self.count_draws();
        }
        if drawn != held {
            position.into_iter().for_each(|k| self.model.remove(k));
            drawn
                .into_iter()
                .for_each(|l| self.model.add(l, self.pool.ridged_column(l, self.variance)));
            self.slots[slot] = drawn;
        }
    }

    fn count_draws(&mut self) {
        if self.uncounted > 0 {
            self.choices.count(std::mem::take(&mut self.uncounted) as f64, &mut self.tally);
        }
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
            (self.variance, self.model) = (other, pool.fit(&members, other));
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
