//! Guards against noise that is not normal, by permuting residuals.

use super::model::{ALIASED, Fitter, Model, NOISELESS};
use super::{Finding, Selector, Verdict};
use crate::error::Result;
use crate::linalg::{self, Columns, norm, scale};
use crate::random::{Generator, Seed};
use rand::seq::SliceRandom;

/// A stream of its own, so that the same call always gives the same answer.
const STREAM: Seed = Seed(0x5167_1a55);
const BATCH: usize = 40;
/// A statistic this many times the largest of a whole batch needs no further permutations.
const CLEAR_MARGIN: f64 = 1.3;

/// Demotes the weakest finding for as long as permuted residuals can match it.
pub fn guard(fitter: &mut Fitter, findings: &mut [Finding]) -> Result<()> {
    let stands =
        |finding: &Finding| matches!(finding.verdict, Verdict::Confirmed | Verdict::Rivalled);
    loop {
        let standing = (0..findings.len()).filter(|&k| stands(&findings[k]));
        let strength = |&k: &usize| findings[k].statistic.abs();
        let Some(weakest) = standing.clone().min_by(|a, b| strength(a).total_cmp(&strength(b)))
        else {
            return Ok(());
        };
        let others: Vec<usize> =
            standing.filter(|&k| k != weakest).map(|k| findings[k].column).collect();
        let model = fitter.fit(&others)?;
        if beats_permutations(fitter.selector, &model, findings[weakest].column)? {
            return Ok(());
        }
        findings[weakest].verdict = Verdict::NonNormal;
    }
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
        model.span.project_out(vector);
        scale(vector, norm(vector).max(NOISELESS.sqrt()).recip());
    }
    let mut stretch = vec![0.0; design.width()];
    for l in model.outside().filter(|&l| !selector.thin[l] && model.distances[l] > ALIASED) {
        stretch[l] = model.distances[l].sqrt().recip();
    }
    let blocks = design.reduce_products(permuted.view(), runtime, |columns, products| {
        let mut largest = [0.0; BATCH];
        for (k, l) in columns.enumerate() {
            let pairs = largest.iter_mut().zip(products.col(k));
            pairs.for_each(|(most, product)| *most = (product.abs() * stretch[l]).max(*most));
        }
        largest
    })?;
    let statistic = |k: usize| {
        let cosine = linalg::largest_magnitude(blocks.iter().map(|largest| largest[k]));
        cosine * ((model.freedom() - 1.0) / (1.0 - cosine * cosine).max(1e-13)).sqrt()
    };
    Ok((0..BATCH).map(statistic).collect())
}
