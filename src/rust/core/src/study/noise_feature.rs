//! Libal's experiment: replace one feature by noise, and see which models keep it out.

use super::Replicates;
use crate::base::error::Result;
use crate::base::random::normals;
use crate::base::runtime::Runtime;
use crate::data::{Column, Design, Response};
use crate::solve::{self, Options, Path, Stop};
use std::ops::Range;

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

/// The model of each size from one on, as a range of `columns`, if the path has such a step.
struct Models {
    ranges: Vec<Option<Range<usize>>>,
    columns: Vec<usize>,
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
    let design = &design.for_many_fits(runtime)?;
    // A later return to a size can only be seen on the whole path.
    let options =
        Options { max_size: if rule == Rule::First { sizes } else { usize::MAX }, ..*options };
    let models =
        replicates.map(design.stored() + 2000 * sizes, runtime, |replicate, generator| {
            let mut noise = normals(generator, design.height());
            crate::linalg::scale(&mut noise, sigma);
            let noisy = design.replacing(replicate % width, Column::from(&noise[..]))?;
            Ok(models_by_size(
                &solve::exact_path(&noisy, response, &options, runtime)?,
                width,
                sizes,
                rule,
            ))
        })?;
    let zeros = vec![0; sizes * width];
    let mut tally = Tally { reached: zeros.clone(), rejected: zeros.clone(), included: zeros };
    for (replicate, models) in replicates.range.clone().zip(models) {
        for (k, range) in models.ranges.into_iter().enumerate() {
            let Some(range) = range else { continue };
            let (first, replaced, model) = (k * width, replicate % width, &models.columns[range]);
            tally.reached[first + replaced] += 1;
            tally.rejected[first + replaced] += i32::from(!model.contains(&replaced));
            model.iter().filter(|&&j| j != replaced).for_each(|&j| tally.included[first + j] += 1);
        }
    }
    Ok(tally)
}

/// A path stopped by its least lambda keeps its last model for all larger sizes.
fn models_by_size(path: &Path, width: usize, sizes: usize, rule: Rule) -> Models {
    let (mut models, mut columns) =
        (vec![None; sizes], Vec::with_capacity(path.knots().columns.len()));
    let mut keep = |model: &[usize]| {
        columns.extend_from_slice(model);
        Some(columns.len() - model.len()..columns.len())
    };
    let mut current = Vec::with_capacity(sizes);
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
            *model = keep(&current);
        }
    }
    if path.stop == Stop::MinLambda {
        let unreached = models.iter_mut().rev().take_while(|model| model.is_none());
        unreached.for_each(|model| *model = keep(&current));
    }
    Models { ranges: models, columns }
}
