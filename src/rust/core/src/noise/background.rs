//! Noise that similar rows share: that of relatives, of populations, or of many tiny effects.

use super::Filter;
use super::filter::RestrictedLikelihood;
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::data::{Design, Rows};
use crate::linalg::{self, Cholesky, Columns, Matrix, dot};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The logarithm of the background's variance over the rows' own is a multiple of this step. Each
/// likelihood costs the cube of the rows, and power hardly depends on the last digits.
const STEP: f64 = 0.5;
const STEPS: RangeInclusive<i32> = -10..=7;

/// The noise's covariance is `(1 - share) I + share K / unit`.
#[derive(Clone)]
pub struct Background {
    pub share: f64,
    /// The mean of the eigenvalues of K that a residual can meet.
    pub unit: f64,
    /// Of the share: the number of directions in which the background mostly lies.
    pub freedom: f64,
    pub kinship: Kinship,
}

#[derive(Clone)]
pub enum Kinship {
    Given(Arc<Matrix>),
    /// The inner products of the rows, over predictors that are scaled by these.
    Predictors(Arc<Vec<f64>>),
}

impl Background {
    /// By how much it multiplies the variance along orthonormal `directions`, which are weighted as
    /// the `rows` are and centred.
    pub fn design_effect(
        &self,
        design: &Design,
        rows: &Rows,
        directions: &[Vec<f64>],
        runtime: &Runtime,
    ) -> Result<f64> {
        let mut total = 0.0;
        for direction in directions {
            let mut weighted = direction.clone();
            rows.weigh(0, &mut weighted);
            total += match &self.kinship {
                Kinship::Given(matrix) => {
                    dot(&weighted, &matrix.t().dot(&ndarray::aview1(&weighted)).to_vec())
                }
                Kinship::Predictors(scales) => {
                    let products =
                        design.correlations(&design.rows().unweigh(&weighted), runtime)?;
                    products
                        .iter()
                        .zip(scales.iter())
                        .map(|(product, scale)| (product * scale).powi(2))
                        .sum()
                }
            };
        }
        Ok((1.0 + self.share * (total / directions.len() as f64 / self.unit - 1.0)).max(1.0))
    }
}

/// The inner products of the rows of the leading `predictors`.
pub fn row_products(design: &Design, predictors: usize, runtime: &Runtime) -> Result<Matrix> {
    const AT_ONCE: usize = 512;
    if design.is_very_sparse() {
        return design.sparse_row_products(predictors, runtime);
    }
    let mut products = linalg::zeros(design.height(), design.height())?;
    for block in blocks(predictors, AT_ONCE) {
        linalg::add_cross_product(products.view_mut(), 1.0, design.load_all(block)?.t(), runtime)?;
    }
    linalg::mirror_lower(products.view_mut());
    Ok(products)
}

/// The filter for the likeliest share of a background with this covariance, and that share, by a
/// walk from a `guess` at it. `None` if the covariance is not positive semi-definite.
pub(super) fn fit(
    likelihood: &RestrictedLikelihood,
    (covariance, guess): (&Matrix, f64),
    runtime: &Runtime,
) -> Result<Option<(Filter, f64)>> {
    let size = covariance.nrows();
    let unit = covariance.diag().sum() / size as f64;
    let ratio = |steps: i32| (STEP * f64::from(steps)).exp();
    let attempt = |steps: i32| -> Result<(f64, Option<Filter>)> {
        let mut matrix = linalg::zeros(size, size)?;
        for j in 0..size {
            let lower = &mut matrix.col_mut(j)[j..];
            linalg::add_scaled(lower, ratio(steps) / unit, &covariance.col(j)[j..]);
            lower[0] += 1.0;
        }
        let filter = Cholesky::new(matrix, runtime)?.map(|factor| Filter::Whitener(factor.into()));
        Ok((
            filter.as_ref().map_or(Ok(f64::INFINITY), |filter| likelihood.deviance(filter))?,
            filter,
        ))
    };
    let first =
        (((guess / (1.0 - guess)).ln() / STEP).round() as i32).clamp(*STEPS.start(), *STEPS.end());
    let (mut at, mut best) = (first, attempt(first)?);
    for direction in [-1, 1] {
        while STEPS.contains(&(at + direction)) {
            let next = attempt(at + direction)?;
            if next.0 >= best.0 && best.1.is_some() {
                break;
            }
            (at, best) = (at + direction, next);
        }
        if at != first {
            break;
        }
    }
    Ok(best.1.map(|filter| (filter, ratio(at) / (1.0 + ratio(at)))))
}
