//! A posterior over sparse models, for what no single column can be confirmed in: "one of these
//! matters, if few predictors do".

mod chain;
mod choices;
mod groups;
mod pool;

pub use choices::normal_below;
pub use groups::Group;

use super::criterion::Criterion;
use super::model::Model;
use super::space::Space;
use crate::base::error::Result;
use crate::base::random::Seed;
use chain::{Chain, Tally};
use pool::Pool;

/// A stream of its own, so that the same call always gives the same answer.
const STREAM: Seed = Seed(0x5167_1a55);
const CHAINS: usize = 4;
/// The sweeps of each chain in the first round, within which it weighs about this many columns.
const FIRST_SWEEPS: (usize, usize) = (24, 400);
const FIRST_WORK: usize = 50_000;
/// Rounds double the sweeps, until the chains give every probability with this standard error.
const AGREEMENT: f64 = 0.025;
const MOST_ROUNDS: usize = 6;
/// The sampler may weigh this many columns for each value of x, before it gives up on agreement.
const WORK_PER_VALUE: usize = 4;
const LEAST_WORK: usize = 1_000_000;
/// A chain whose best model is this far below another's in log posterior is stuck in a minor mode.
const STUCK: f64 = 8.0;

pub struct Posterior {
    /// For each column, the chance of a positive effect and of a negative one.
    pub signs: Vec<[f64; 2]>,
    /// The largest standard error of those, by the chains' disagreement.
    pub error: f64,
    pool: Pool,
    /// Positions in the pool.
    draws: Vec<Vec<usize>>,
}

impl Posterior {
    /// `model` is the search's choice.
    pub fn new(space: &mut Space, model: &Model, criterion: &Criterion) -> Result<Self> {
        let (pool, mut signs) = Pool::new(space, model, criterion)?;
        let (count, runtime) = (pool.columns.len(), space.runtime);
        let chosen: Vec<usize> =
            (0..count).filter(|&k| model.position(pool.columns[k]).is_some()).collect();
        let halves =
            |parity: usize| chosen.iter().copied().skip(parity).step_by(2).collect::<Vec<usize>>();
        let starts: [Vec<usize>; CHAINS] = [chosen.clone(), Vec::new(), halves(0), halves(1)];
        let start = |(k, start): (usize, &Vec<usize>)| {
            Chain::new(&pool, start, STREAM.child(k).generator())
        };
        let mut chains = starts.iter().enumerate().map(start).collect::<Result<Vec<Chain>>>()?;

        let per_sweep = (count * (chosen.len() + 2) * (1 + chosen.len() / 32)).max(1);
        let mut sweeps = (FIRST_WORK / per_sweep).clamp(FIRST_SWEEPS.0, FIRST_SWEEPS.1);
        let run = |chains: &mut [Chain], sweeps: usize| {
            let work = 20 * CHAINS * sweeps * per_sweep;
            runtime.map(chains.iter_mut(), work, |chain| {
                (0..sweeps).try_for_each(|_| runtime.check().and_then(|()| chain.sweep()))
            })
        };
        run(&mut chains, sweeps / 3)?;
        chains.iter_mut().for_each(Chain::forget);
        let design = &space.design;
        let values =
            if design.is_sparse() { design.stored() } else { design.width() * criterion.freedom };
        let (budget, mut error) = ((WORK_PER_VALUE * values).max(LEAST_WORK), 0.0);
        for round in 0..MOST_ROUNDS {
            rescue_stuck(&mut chains);
            run(&mut chains, sweeps)?;
            error = disagreement(&chains);
            sweeps <<= round.min(1);
            if error <= AGREEMENT || 2 * CHAINS * sweeps * per_sweep > budget {
                break;
            }
        }
        let draws: Vec<Vec<usize>> =
            chains.iter().flat_map(|chain| chain.tally.draws.clone()).collect();
        for (k, &l) in pool.columns.iter().enumerate() {
            let total = |part: fn(&Tally) -> &[f64]| {
                chains.iter().map(|chain| part(&chain.tally)[k]).sum::<f64>()
            };
            let (effect, positive) =
                (total(|tally| &tally.effects), total(|tally| &tally.positives));
            signs[l] = [positive, (effect - positive).max(0.0)]
                .map(|sum| sum / effect.max(draws.len() as f64));
        }
        drop(chains);
        Ok(Self { signs, error, pool, draws })
    }
}

fn rescue_stuck(chains: &mut [Chain]) {
    let leader =
        (0..chains.len()).max_by(|&a, &b| chains[a].best.total_cmp(&chains[b].best)).unwrap_or(0);
    for k in 0..chains.len() {
        if chains[k].best < chains[leader].best - STUCK {
            let generator = chains[k].generator.clone();
            chains[k] = chains[leader].clone();
            chains[k].generator = generator;
            chains[k].forget();
        }
    }
}

fn disagreement(chains: &[Chain]) -> f64 {
    let error = |l: usize| {
        let chance = |chain: &Chain| chain.tally.effects[l] / chain.tally.draws.len() as f64;
        let mean = chains.iter().map(chance).sum::<f64>() / CHAINS as f64;
        (chains.iter().map(|chain| (chance(chain) - mean).powi(2)).sum::<f64>()
            / (CHAINS * (CHAINS - 1)) as f64)
            .sqrt()
    };
    crate::linalg::largest_magnitude((0..chains[0].tally.effects.len()).map(error))
}
