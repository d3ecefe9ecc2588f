//! The leading principal components of the predictors, which stand for a factor that many share
//! too faintly for any one of them to show it.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::linalg::{self, add_scaled, dot, normalize, subtract_projections};

/// Fewer columns can each be controlled for in person.
const FEWEST_COLUMNS: usize = 30;
/// Lanczos steps that bring out a factor if there is one, and that separate several.
const FIRST_STEPS: usize = 4;
const MOST_STEPS: usize = 14;
/// The largest eigenvalue of pure noise strays a little past the Marchenko-Pastur edge.
const EDGE_MARGIN: f64 = 1.25;

/// For each component above the edge of a noise spectrum, its loadings and its scores.
pub fn leading_components(
    design: &Design,
    predictors: usize,
    runtime: &Runtime,
) -> Result<Vec<(Vec<f64>, Vec<f64>)>> {
    if predictors < FEWEST_COLUMNS {
        return Ok(Vec::new());
    }
    let ratio = predictors as f64 / design.rows().dimension() as f64;
    let edge = EDGE_MARGIN * (1.0 + ratio.sqrt()).powi(2);
    // A start that depends on the order of neither the rows nor the columns.
    let mut next: Vec<f64> = (0..predictors).map(|j| f64::from(design.varies(j))).collect();
    let (mut basis, mut scores): (Vec<Vec<f64>>, Vec<Vec<f64>>) = Default::default();
    loop {
        normalize(&mut next);
        scores.push(design.combination(&next, runtime)?);
        basis.push(next);
        let steps = basis.len();
        next = design.correlations(&scores[steps - 1], runtime)?;
        next.truncate(predictors);
        subtract_projections(&mut next, basis.iter().chain(&basis));
        let is_exhausted = linalg::norm(&next) < 1e-8;
        if !(is_exhausted || steps == FIRST_STEPS || steps == MOST_STEPS) {
            continue;
        }
        let (values, rotation) =
            linalg::symmetric_eigen(&linalg::from_fn(steps, steps, |a, b| {
                dot(&scores[a], &scores[b])
            })?)?;
        let count = values.iter().take_while(|&&value| value > edge).count();
        if count == 0 || is_exhausted || steps == MOST_STEPS {
            let mix = |vectors: &[Vec<f64>], k: usize| {
                let mut sum = vec![0.0; vectors[0].len()];
                vectors
                    .iter()
                    .enumerate()
                    .for_each(|(a, vector)| add_scaled(&mut sum, rotation[(a, k)], vector));
                sum
            };
            return Ok((0..count.min(MOST_STEPS / 2))
                .map(|k| (mix(&basis, k), mix(&scores, k)))
                .collect());
        }
    }
}
