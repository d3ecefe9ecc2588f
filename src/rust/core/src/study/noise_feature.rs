//! Libal's experiment: replace one feature by noise, and see which models keep it out.

use super::Replicates;
use crate::design::{Column, Design, Response};
use crate::error::Result;
use crate::path::{self, Options, Path, Stop};
use crate::random::normals;
use crate::runtime::{Runtime, blocks};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const WORK_PER_GROUP: usize = 400_000;

/// Which step stands for a size that the path reaches more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    First,
    Last,
}

/// Counts for one replaced column and one size of model.
#[derive(Debug, Clone)]
pub struct Tally {
    /// `[size][replaced]`: experiments whose path has a model of this size.
    pub reached: Vec<i32>,
    /// `[size][replaced]`: those that leave the noise out of it.
    pub rejected: Vec<i32>,
    /// `[size][column]`: those that hold this column while it is real.
    pub included: Vec<i32>,
}

/// Replicate `r` replaces column `r` modulo the width. Sizes run from one to `sizes`.
pub fn noise_feature(
    design: &Design,
    response: &Response,
    (sigma, sizes, rule): (f64, usize, Rule),
    options: &Options,
    replicates: &Replicates,
    runtime: &Runtime,
) -> Result<Tally> {
    let width = design.width();
    design.share_gram(runtime)?;
    // A later return to a size can only be seen on the whole path.
    let options =
        Options { max_size: if rule == Rule::First { sizes } else { usize::MAX }, ..*options };
    let experiment = |replicate: usize| {
        let mut noise = normals(&mut replicates.generator(replicate), design.height());
        crate::linalg::scale(&mut noise, sigma);
        let noisy = design.replacing(replicate % width, Column::from(&noise[..]))?;
        let path = path::solve(&noisy, response, &options, runtime)?;
        Ok((replicate % width, models_by_size(&path, width, sizes, rule)))
    };
    let zeros = vec![0; sizes * width];
    let tally =
        Mutex::new(Tally { reached: zeros.clone(), rejected: zeros.clone(), included: zeros });
    // A small experiment takes less time than handing it to a thread.
    let work = design.stored() + 2000 * sizes;
    let Range { start, end } = replicates.range;
    let groups = blocks(end - start, WORK_PER_GROUP.div_ceil(work));
    runtime.map(groups, work.saturating_mul(end - start), |group| {
        let outcomes = group.map(|k| experiment(start + k)).collect::<Result<Vec<_>>>()?;
        let mut tally = tally.lock().unwrap_or_else(PoisonError::into_inner);
        outcomes.iter().for_each(|(replaced, models)| tally.add(*replaced, models, width));
        Ok(())
    })?;
    Ok(tally.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl Tally {
    fn add(&mut self, replaced: usize, models: &[Option<Vec<usize>>], width: usize) {
        for (first, model) in (0..).step_by(width).zip(models) {
            let Some(model) = model else { continue };
            self.reached[first + replaced] += 1;
            self.rejected[first + replaced] += i32::from(!model.contains(&replaced));
            model.iter().filter(|&&j| j != replaced).for_each(|&j| self.included[first + j] += 1);
        }
    }
}

/// The columns of the model of each size from one on, if the path has such a step. A path
/// stopped by its least lambda keeps its last model for all larger sizes.
fn models_by_size(path: &Path, width: usize, sizes: usize, rule: Rule) -> Vec<Option<Vec<usize>>> {
    let mut models = vec![None; sizes];
    let mut current = Vec::new();
    for changes in path.knots().changes(width).chunk_by(|a, b| a.knot == b.knot) {
        for change in changes {
            if change.sign == 0 {
                current.retain(|&j| j != change.column)
            } else {
                current.push(change.column)
            }
        }
        if let Some(model) = models.get_mut(current.len().wrapping_sub(1))
            && changes[0].knot < path.last().knot
            && (rule == Rule::Last || model.is_none())
        {
            *model = Some(current.clone());
        }
    }
    if path.stop == Stop::MinLambda {
        let unreached = models.iter_mut().rev().take_while(|model| model.is_none());
        unreached.for_each(|model| *model = Some(current.clone()));
    }
    models
}
