//! Variances that hold whatever each row's or cluster's own variance is.

use super::Clusters;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::base::tolerances::ILL_CONDITIONED;
use crate::linalg::{self, Columns, Matrix, add_scaled, dot, normalize};

/// The covariance of the response's coordinates along orthonormal directions.
pub struct Sandwich {
    /// The mean of its diagonal.
    pub variance: f64,
    /// Satterthwaite's degrees of freedom for the sum of their squares, and for `variance`.
    pub rank: f64,
    pub freedom: f64,
}

impl Sandwich {
    /// HC3, scaled to be unbiased when leverages are equal.
    pub fn of_rows(
        directions: &[Vec<f64>],
        residual: &[f64],
        leverages: &[f64],
        freedom: usize,
    ) -> Self {
        let shrink = (freedom as f64 / residual.len() as f64).sqrt();
        let spare = |i: usize| (1.0 - leverages[i]).max(ILL_CONDITIONED);
        let rows = 0..residual.len();
        let scores =
            |u: &Vec<f64>| rows.clone().map(|i| shrink * u[i] * residual[i] / spare(i)).collect();
        let share = |i: usize| directions.iter().map(|u| u[i] * u[i]).sum::<f64>();
        Self::new(
            directions.iter().map(scores).collect(),
            rows.clone().map(|i| (share(i), share(i) / spare(i))),
        )
    }

    /// For independent rows whose variance is the same within each of some `bands`.
    pub fn of_bands(
        directions: &[Vec<f64>],
        residual: &[f64],
        leverages: &[f64],
        bands: &Clusters,
    ) -> Self {
        const LEAST_FREEDOM: f64 = 0.5;
        let (mut scores, mut concentration) = (directions.to_vec(), 0.0);
        for rows in bands.members() {
            let total = |term: &dyn Fn(usize) -> f64| rows.iter().map(|&i| term(i)).sum::<f64>();
            let freedom = total(&|i| 1.0 - leverages[i]).max(LEAST_FREEDOM);
            let deviation = (total(&|i| residual[i].powi(2)) / freedom).sqrt();
            scores.iter_mut().for_each(|score| rows.iter().for_each(|&i| score[i] *= deviation));
            concentration +=
                total(&|i| directions.iter().map(|u| u[i] * u[i]).sum()).powi(2) / freedom;
        }
        Self {
            freedom: (directions.len() as f64).powi(2) / concentration,
            ..Self::new(scores, std::iter::empty())
        }
    }

    /// Bell and McCaffrey's CR2.
    pub fn of_clusters(
        directions: &[Vec<f64>],
        residual: &[f64],
        clusters: &Clusters,
        adjustments: &ClusterAdjustments,
    ) -> Self {
        let (mut scores, mut shares) = (vec![Vec::new(); directions.len()], Vec::new());
        for (rows, adjustment) in clusters.members().zip(&adjustments.0) {
            let gather = |values: &[f64]| rows.iter().map(|&i| values[i]).collect::<Vec<f64>>();
            let (own_residual, mut share) = (gather(residual), (0.0, 0.0));
            for (direction, scores) in directions.iter().zip(&mut scores) {
                let own = gather(direction);
                let mut adjusted = own.clone();
                adjustment.iter().for_each(|(vector, gain)| {
                    add_scaled(&mut adjusted, gain * dot(vector, &own), vector)
                });
                scores.push(dot(&adjusted, &own_residual));
                share = (share.0 + dot(&own, &own), share.1 + dot(&adjusted, &adjusted));
            }
            shares.push(share);
        }
        Self::new(scores, shares.into_iter())
    }

    /// Each unit's share of the directions comes before and after the adjustment for leverage. The
    /// degrees of freedom are Bell and McCaffrey's when units are alike, and otherwise close to
    /// them for far less work: the number of units that count, less the share that the fit uses up.
    fn new(scores: Vec<Vec<f64>>, shares: impl Iterator<Item = (f64, f64)>) -> Self {
        let trace: f64 = scores.iter().map(|score| dot(score, score)).sum();
        let squares: f64 =
            scores.iter().flat_map(|a| scores.iter().map(|b| dot(a, b).powi(2))).sum();
        let (concentration, adjusted) = shares
            .fold((0.0, 0.0), |sums, (own, adjusted)| (sums.0 + own * own, sums.1 + adjusted));
        let count = scores.len() as f64;
        Self {
            variance: trace / count,
            rank: trace * trace / squares,
            freedom: count.powi(3) / (adjusted * concentration),
        }
    }
}

/// `(I - H)^(-1/2) - I` within each cluster, as eigenvectors and eigenvalues.
pub struct ClusterAdjustments(Vec<Vec<(Vec<f64>, f64)>>);

impl ClusterAdjustments {
    /// `basis` is orthonormal and spans the fit.
    pub fn new(basis: &[&Vec<f64>], clusters: &Clusters, runtime: &Runtime) -> Result<Self> {
        let adjust = |rows: &[usize]| {
            let block = linalg::from_fn(rows.len(), basis.len(), |i, k| basis[k][rows[i]])?;
            let (values, vectors) = leading_directions(&block, runtime)?;
            // A cluster that a column fits exactly has no residual in that direction to inflate.
            let gain = |leverage: f64| (1.0 - leverage).max(ILL_CONDITIONED).sqrt().recip() - 1.0;
            let unit = |k: usize| {
                let mut vector = vectors.col(k).to_vec();
                normalize(&mut vector);
                vector
            };
            Ok(values.iter().enumerate().map(|(k, &leverage)| (unit(k), gain(leverage))).collect())
        };
        let work = basis.first().map_or(0, |first| first.len() * basis.len().pow(2));
        Ok(Self(runtime.map(clusters.members().collect::<Vec<_>>().into_iter(), work, adjust)?))
    }
}

/// The eigenvalues of `BBᵀ` that may not be zero, and multiples of their eigenvectors.
fn leading_directions(block: &Matrix, runtime: &Runtime) -> Result<(Vec<f64>, Matrix)> {
    if block.nrows() <= block.ncols() {
        return linalg::symmetric_eigen(&linalg::cross_product(block.t(), runtime)?);
    }
    let (values, vectors) =
        linalg::symmetric_eigen(&linalg::cross_product(block.view(), runtime)?)?;
    Ok((values, linalg::product(block.view(), vectors.view(), runtime)?))
}
