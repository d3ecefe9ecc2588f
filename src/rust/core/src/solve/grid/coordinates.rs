//! Coordinate descent with momentum on a penalised quadratic, for sixteen values of lambda at once.

use super::hessian::Hessian;
use crate::base::error::Result;
use crate::base::random::Seed;
use crate::base::runtime::Runtime;
use crate::linalg::{LANES, Single, keep_rows_apart, widest};
use rand::seq::SliceRandom;

/// What decides one coefficient's step. Working in steps keeps the coefficients' own digits.
pub struct Coordinate {
    /// The gradient less the penalty's, if the coefficient ends up positive, and if negative.
    pub rising: Single,
    pub falling: Single,
    /// The step that makes it zero.
    pub to_zero: Single,
    /// One over its curvature, ridge included.
    pub reach: Single,
    /// One over the longest change that counts as having converged.
    pub urgency: Single,
}

/// Returns the steps, and the number of sweeps.
pub fn descend(
    hessian: &mut Hessian,
    coordinates: &[Coordinate],
    most_sweeps: usize,
    runtime: &Runtime,
) -> Result<(Vec<Single>, usize)> {
    let count = coordinates.len();
    let mut state = vec![Single::default(); count + hessian.image_length()];
    let (mut previous, mut order) = (state.clone(), (0..count).collect::<Vec<usize>>());
    let (mut generator, mut ages) = (Seed(0).generator(), Single::default());
    // A fixed order is the quickest, but crawls or diverges when the columns share a factor. Sparse
    // ones seldom do, so they keep it for as long as the sweeps grow shorter.
    let (mut is_ordered, mut earlier_length) = (hessian.is_sparse(), f32::INFINITY);
    widest(
        #[inline(always)]
        move || {
            for sweeps in 1.. {
                runtime.check()?;
                if !is_ordered {
                    order.shuffle(&mut generator);
                }
                let [mut worst, mut lengths, mut agreement] = [Single::default(); 3];
                hessian.sweep(
                    &order,
                    &mut state,
                    #[inline(always)]
                    |k, old, others| {
                        let at = &coordinates[k];
                        let new = ((at.rising - others) * at.reach)
                            .max(at.to_zero.min((at.falling - others) * at.reach));
                        let breach = (new - old) * at.urgency;
                        worst = worst.max(breach.map(f32::abs));
                        lengths += (new - old) * breach;
                        agreement += (new - old) * (new - previous[k]);
                        new
                    },
                );
                if worst.largest() <= 1.0 || sweeps >= most_sweeps {
                    state.truncate(count);
                    return Ok((state, sweeps));
                }
                if sweeps % 8 == 2 {
                    let length = (lengths * worst.map(|worst| f32::from(worst > 1.0))).largest();
                    is_ordered &= length < earlier_length;
                    earlier_length = length;
                }
                // Nesterov's momentum, which starts afresh when a sweep turns against it.
                for lane in 0..LANES {
                    ages.0[lane] = if agreement.0[lane] > 0.0 { ages.0[lane] + 1.0 } else { 0.0 };
                }
                let momentum = ages.map(|age| (age - 1.0).max(0.0) / (age + 3.0));
                for (value, previous) in state.iter_mut().zip(&mut previous) {
                    (*value, *previous) = (*value + (*value - *previous) * momentum, *value);
                    keep_rows_apart();
                }
            }
            unreachable!("the sweeps are bounded")
        },
    )
}
