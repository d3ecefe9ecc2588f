//! Guards against noise that is not normal, by permuting residuals.

use super::model::{ALIASED, Fitter, Model, NOISELESS};
use super::{Finding, Selector, Verdict};
use crate::base::error::Result;
use crate::base::random::{Generator, Seed};
use crate::base::runtime::{Runtime, blocks};
use crate::linalg::{self, Columns, norm, scale};
use ndarray::s;
use rand::seq::SliceRandom;

/// A stream of its own, so that the same call always gives the same answer.
const STREAM: Seed = Seed(0x5167_1a55);
const BATCH: usize = 40;
/// A statistic this many times the largest of a whole batch needs no further permutations.
const CLEAR_MARGIN: f64 = 1.3;

/// Demotes findings for as long as permuted residuals can match the most doubtful of them.
pub fn guard(fitter: &mut Fitter, chosen: &Model, findings: &mut [Finding]) -> Result<()> {
    let stands =
        |finding: &&mut Finding| matches!(finding.verdict, Verdict::Confirmed | Verdict::Rivalled);
    loop {
        let standing: Vec<usize> =
            findings.iter_mut().filter(stands).map(|finding| finding.column).collect();
        let mut failed = None;
        let refitted = (standing != chosen.chosen())
            .then(|| fitter.fit(&standing, Some(chosen)))
            .transpose()?;
        let model = refitted.as_ref().unwrap_or(chosen);
        for column in most_doubtful(model, fitter.selector.runtime)? {
            let others: Vec<usize> = standing.iter().copied().filter(|&j| j != column).collect();
            if !beats_permutations(fitter.selector, &fitter.fit(&others, Some(model))?, column)? {
                failed = findings.iter_mut().find(|finding| finding.column == column);
                break;
            }
        }
        let Some(finding) = failed else { return Ok(()) };
        finding.verdict = Verdict::NonNormal;
    }
}

/// The weakest column, and the one that is weakest without its most helpful row. The second may
/// owe a large t statistic to an outlier, which it also hides from the test of the first.
fn most_doubtful(model: &Model, runtime: &Runtime) -> Result<Vec<usize>> {
    let shares = largest_row_shares(model, runtime)?;
    let least = |strength: &dyn Fn(usize) -> f64| {
        let scored = model.positions().map(|k| (strength(k), model.columns[k]));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, column)| column)
    };
    let as_fitted = |k: usize| model.statistic(k).abs();
    let both = [least(&as_fitted), least(&|k| as_fitted(k) * (1.0 - shares[k]))];
    let mut columns: Vec<usize> = both.into_iter().flatten().collect();
    columns.dedup();
    Ok(columns)
}

/// For each column of the model, the largest share of its coefficient that one row supplies.
fn largest_row_shares(model: &Model, runtime: &Runtime) -> Result<Vec<f64>> {
    const COLUMNS_AT_ONCE: usize = 48;
    let (rows, size) = (model.residual.len(), model.columns.len());
    let by_block = runtime.map(blocks(size, COLUMNS_AT_ONCE), rows * size * size / 8, |block| {
        // Each column's row of the pseudo-inverse.
        let mut duals = linalg::zeros(rows, block.len())?;
        let basis = model.span.basis.view().slice_move(s![.., block.start..]);
        let inverse = model.inverse.slice(s![block.start.., block.clone()]);
        linalg::add_product(duals.view_mut(), 1.0, basis, inverse);
        let largest_share = |(slot, k): (usize, usize)| {
            let (coefficient, inflation) =
                (model.coefficients[k].recip(), model.inflations[k].recip());
            let shares = duals.col(slot).iter().zip(&model.residual);
            shares.map(|(u, r)| u * (r * coefficient + u * inflation)).fold(0.0, f64::max)
        };
        Ok(block.enumerate().map(largest_share).collect::<Vec<f64>>())
    })?;
    Ok(by_block.concat())
}

fn beats_permutations(selector: &Selector, model: &Model, column: usize) -> Result<bool> {
    let observed = model.entry_statistic(column).abs();
    // Enough that the level is reached with ten permutations to spare.
    let batches = (10.0 / selector.criterion.fwer / BATCH as f64).ceil().clamp(5.0, 50.0) as usize;
    let allowed = ((selector.criterion.fwer * (batches * BATCH + 1) as f64) as usize).max(1);
    let mut generator = STREAM.generator();
    let mut matched = 0;
    for _ in 0..batches {
        let largest = largest_statistics(selector, model, &mut generator)?;
        if matched == 0 && largest.iter().all(|t| CLEAR_MARGIN * t < observed) {
            return Ok(true);
        }
        matched += largest.iter().filter(|&&t| t >= observed * (1.0 - 1e-9)).count();
        if matched >= allowed {
            return Ok(false);
        }
    }
    Ok(true)
}

/// For each of a batch of permuted residuals, the largest |t| of a column that is not thin.
fn largest_statistics(
    selector: &Selector,
    model: &Model,
    generator: &mut Generator,
) -> Result<Vec<f64>> {
    let Selector { design, runtime, .. } = *selector;
    let used: Vec<usize> =
        (0..design.height()).filter(|&i| design.rows().weight(i) > 0.0).collect();
    let mut pool: Vec<f64> = used.iter().map(|&i| model.residual[i]).collect();
    pool.sort_unstable_by(f64::total_cmp);
    let mut permuted = linalg::zeros(design.height(), BATCH)?;
    for k in 0..BATCH {
        runtime.check()?;
        let vector = permuted.col_mut(k);
        pool.shuffle(generator);
        used.iter().zip(&pool).for_each(|(&i, &value)| vector[i] = value);
        design.rows().center(vector);
    }
    let basis = model.span.basis.view();
    let coordinates = linalg::product(basis.t(), permuted.view(), runtime)?;
    linalg::add_product(permuted.view_mut(), -1.0, basis, coordinates.view());
    for k in 0..BATCH {
        let vector = permuted.col_mut(k);
        scale(vector, norm(vector).max(NOISELESS.sqrt()).recip());
    }
    let mut stretch = vec![0.0; design.width()];
    for l in model.outside().filter(|&l| !selector.thin[l] && model.distances[l] > ALIASED) {
        stretch[l] = model.distances[l].sqrt().recip();
    }
    let by_block = design.reduce_products(permuted.view(), runtime, |columns, products| {
        let mut largest = [0.0; BATCH];
        for (k, l) in columns.enumerate() {
            let pairs = largest.iter_mut().zip(products.col(k));
            pairs.for_each(|(most, product)| *most = (product.abs() * stretch[l]).max(*most));
        }
        largest
    })?;
    let statistic = |k: usize| {
        let cosine = linalg::largest_magnitude(by_block.iter().map(|largest| largest[k]));
        cosine * ((model.freedom() - 1.0) / (1.0 - cosine * cosine).max(1e-13)).sqrt()
    };
    Ok((0..BATCH).map(statistic).collect())
}
