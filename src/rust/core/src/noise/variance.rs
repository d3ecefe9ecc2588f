//! A smooth model of how the noise differs from row to row.

use super::{normal_scores, ranked};
use crate::base::distributions::normal_quantile;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::linalg::{add_scaled, dot, normalize, subtract_projections};

/// The chance of finding anything when the noise is even.
const FALSE_ALARMS: f64 = 0.02;
const MOST_FEATURES: usize = 8;
/// No row is taken to be this many times more or less variable than is usual.
const WIDEST_RATIO: f64 = 1e3;

/// Each row's standard deviation, up to a multiple, if they clearly differ. Their logarithm is
/// linear in what predicts the residuals' size best: the size or level of the row of x, the fitted
/// value, or a column.
pub fn deviations(
    design: &Design,
    fitted: &[f64],
    residual: &[f64],
    runtime: &Runtime,
) -> Result<Option<Vec<f64>>> {
    let (rows, width) = (design.height(), design.width());
    let scores = normal_scores(rows);
    let level = ranked(&design.combination(&vec![1.0; width], runtime)?, &scores);
    let (sizes, fitted) = (design.row_sizes(0..width), ranked(fitted, &scores));
    let least_size = dot(&sizes, &sizes).sqrt() / rows as f64;
    let squared = |values: &[f64]| values.iter().map(|value| value * value).collect::<Vec<f64>>();
    let general = [
        sizes.iter().map(|size| (size + least_size).ln()).collect(),
        squared(&level),
        level,
        squared(&fitted),
        fitted,
    ];
    let needed = |candidates: usize| {
        normal_quantile(FALSE_ALARMS / (4 * candidates) as f64) / (rows as f64).sqrt()
    };

    let mut basis = vec![vec![(rows as f64).sqrt().recip(); rows]];
    let mut logs = vec![0.0; rows];
    while basis.len() <= MOST_FEATURES {
        let mut left: Vec<f64> =
            residual.iter().zip(&logs).map(|(e, log): (_, &f64)| e.abs() * (-log).exp()).collect();
        subtract_projections(&mut left, &basis);
        normalize(&mut left);
        let evidence = |mut feature: Vec<f64>, candidates: usize| {
            let length = crate::linalg::norm(&feature);
            subtract_projections(&mut feature, &basis);
            let is_new = normalize(&mut feature) > 1e-6 * length;
            (f64::from(is_new) * dot(&feature, &left).abs() / needed(candidates), feature)
        };
        let of_columns = strongest_columns(design, &left, runtime)?.map(|(j, power)| {
            ranked(&design.unit_column(j), &scores).iter().map(|score| score.powi(power)).collect()
        });
        let candidates = general.iter().map(|feature| evidence(feature.clone(), general.len()));
        let candidates =
            candidates.chain(of_columns.into_iter().map(|feature| evidence(feature, 2 * width)));
        let Some((_, feature)) =
            candidates.filter(|found| found.0 > 1.0).max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        basis.push(feature);
        fit_logs(residual, &basis, &mut logs);
    }
    let (mean, limit) = (logs.iter().sum::<f64>() / rows as f64, WIDEST_RATIO.ln() / 2.0);
    Ok((basis.len() > 1)
        .then(|| logs.iter().map(|log| (log - mean).clamp(-limit, limit).exp()).collect()))
}

/// The column that is most correlated with a centred `target`, and the one whose size is, each with
/// the power of it that stands for that.
fn strongest_columns(
    design: &Design,
    target: &[f64],
    runtime: &Runtime,
) -> Result<[(usize, i32); 2]> {
    let strongest = |values: Vec<f64>| {
        (0..values.len()).max_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs())).unwrap_or(0)
    };
    let by_size = design.map_columns(runtime, |columns, slots| {
        let mut values = vec![0.0; design.height()];
        for (j, slot) in columns.zip(slots) {
            design.load(j, &mut values);
            values.iter_mut().for_each(|value| *value = value.abs());
            *slot = dot(&values, target);
        }
    })?;
    Ok([(strongest(design.correlations(target, runtime)?), 1), (strongest(by_size), 2)])
}

/// Fisher's scoring for a gamma regression of the residuals' sizes on an orthonormal basis.
fn fit_logs(residual: &[f64], basis: &[Vec<f64>], logs: &mut [f64]) {
    const STEPS: usize = 25;
    let typical = residual.iter().map(|e| e.abs()).sum::<f64>() / residual.len() as f64;
    for _ in 0..STEPS {
        // Bounding the score keeps the first steps from overshooting.
        let score = |(e, log): (&f64, &f64)| (e.abs() / typical * (-log).exp() - 1.0).min(10.0);
        let scores: Vec<f64> = residual.iter().zip(&*logs).map(score).collect();
        basis.iter().for_each(|feature| add_scaled(logs, 0.8 * dot(feature, &scores), feature));
    }
}
