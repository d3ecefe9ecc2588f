//! Rows that have the inner products which summary statistics describe.

use crate::base::error::{Fault, Result};
use crate::base::tolerances::ALIASED;
use crate::linalg::{self, Columns, Matrix, dot};

/// The fall in deviance that shows correlations to come from other people than z.
const CLEAR_GAIN: f64 = 12.0;
/// The log likelihood ratio that shows a z to have the wrong sign.
const CLEAR_FLIP: f64 = 8.0;
/// Eigenvalues further below zero than this are not rounding or missing calls.
const MOST_NEGATIVE: f64 = 0.5;

pub struct Summarised {
    /// On the scale of columns and a response with unit variance.
    pub x: Matrix,
    pub y: Vec<f64>,
    /// The degrees of freedom that they stand for.
    pub dimension: usize,
    /// The variance in each z that the correlations leave unexplained, if that is clear. It was
    /// added to their diagonal.
    pub mismatch: f64,
    /// The columns whose z would fit the others far better with its sign changed, the worst first.
    pub flipped: Vec<usize>,
}

impl Summarised {
    /// `z` holds marginal t statistics from `n` rows.
    pub fn new(z: &[f64], correlation: &Matrix, n: usize) -> Result<Self> {
        let freedom = (n - 1) as f64;
        let scores: Vec<f64> =
            z.iter().map(|z| z / z.hypot((freedom - 1.0).sqrt()) * freedom.sqrt()).collect();
        let (values, vectors) = linalg::symmetric_eigen(correlation)?;
        let lowest = values[values.len() - 1];
        if lowest < -MOST_NEGATIVE {
            return Err(Fault::NotACorrelation.into());
        }
        let along: Vec<f64> = (0..z.len()).map(|k| dot(vectors.col(k), &scores)).collect();
        // An eigenvalue as small as the most negative one is rounding too.
        let rounding = ALIASED.max(-2.0 * lowest);
        let mismatch = estimate_mismatch(&values, &along, rounding);
        let variances: Vec<f64> =
            values.iter().map(|value| (value.max(0.0) + mismatch) / (1.0 + mismatch)).collect();
        let rank = variances.partition_point(|&variance| mismatch > 0.0 || variance > rounding);

        let mut y: Vec<f64> = (0..rank).map(|k| along[k] / variances[k].sqrt()).collect();
        let explained = dot(&y, &y);
        // Statistics that disagree can explain more than all of the variance. They are then taken
        // as from a larger study, which in effect takes the variance as known.
        let total = if explained > freedom * (1.0 + 1e-4) || rank > n - 1 {
            2.0 * explained.max(rank as f64)
        } else {
            freedom
        };
        if (rank as f64) < total {
            y.push((total - explained).max(0.0).sqrt());
        }
        let entry = |k: usize, j: usize| {
            if k < rank { (freedom * variances[k]).sqrt() * vectors[(j, k)] } else { 0.0 }
        };
        let x = linalg::from_fn(y.len(), z.len(), entry)?;
        let flipped = flipped(&scores, &vectors, &variances, &along);
        Ok(Self { x, y, dimension: total.round() as usize, mismatch, flipped })
    }
}

/// Along an eigenvector with value λ, the scores have variance `λ + signal λ² + mismatch`, up to a
/// multiple. Finds the last by maximum likelihood.
fn estimate_mismatch(values: &[f64], along: &[f64], rounding: f64) -> f64 {
    let deviance = |mismatch: f64| {
        let with_signal = |signal: f64| {
            let variance =
                |value: &f64| value.max(0.0) * (1.0 + signal * value.max(0.0)) + mismatch;
            let squares: f64 =
                values.iter().zip(along).map(|(value, z)| z * z / variance(value)).sum();
            let count = values.len() as f64;
            // The noise is at most all of the variance.
            let scale = (squares / count).clamp(1e-3, 1.0);
            squares / scale
                + count * scale.ln()
                + values.iter().map(|value| variance(value).ln()).sum::<f64>()
        };
        (-8..10).map(|k| with_signal(3_f64.powi(k))).fold(f64::INFINITY, f64::min)
    };
    // Statistics are seldom given to more digits than this allows for.
    let least = rounding.max(1e-5);
    let grid = (1..).map(|k| least * 1.6_f64.powi(k)).take_while(|&mismatch| mismatch < 2.0);
    let best =
        grid.map(|mismatch| (deviance(mismatch), mismatch)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|best| best.0 + CLEAR_GAIN < deviance(least)).map_or(0.0, |best| best.1)
}

/// Compares each score with what the others predict for it.
fn flipped(scores: &[f64], vectors: &Matrix, variances: &[f64], along: &[f64]) -> Vec<usize> {
    const LEAST_VARIANCE: f64 = 1e-3;
    let (mut precisions, mut whitened) = (vec![0.0; scores.len()], vec![0.0; scores.len()]);
    for (k, variance) in variances.iter().map(|variance| variance + LEAST_VARIANCE).enumerate() {
        precisions.iter_mut().zip(vectors.col(k)).for_each(|(sum, v)| *sum += v * v / variance);
        linalg::add_scaled(&mut whitened, along[k] / variance, vectors.col(k));
    }
    let evidence = |j: usize| {
        let expected = scores[j] - whitened[j] / precisions[j];
        // A true effect also departs from its prediction, but not to just its mirror image.
        let mirrors =
            (scores[j] + expected).abs() < (3.0 / precisions[j].sqrt()).max(0.25 * scores[j].abs());
        (f64::from(mirrors) * -2.0 * scores[j] * expected * precisions[j], j)
    };
    let mut found: Vec<(f64, usize)> =
        (0..scores.len()).map(evidence).filter(|found| found.0 > CLEAR_FLIP).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, j)| j).collect()
}
