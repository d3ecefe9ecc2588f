//! The Gaussian distribution of the rows of x, given or estimated.

use super::precision::{Precision, ensure_room};
use super::structure::estimate_covariance;
use crate::base::error::{Fault, Result};
use crate::base::random::{Generator, normal};
use crate::base::runtime::Runtime;
use crate::data::{Design, Rows};
use crate::linalg::{self, Cholesky, Columns, Matrix};
use ndarray::ArrayView2;
use rand::seq::SliceRandom;

/// What the caller knows of the rows of x.
#[derive(Clone, Copy, Default)]
pub struct Moments<'a> {
    pub means: Option<&'a [f64]>,
    pub covariance: Option<ArrayView2<'a, f64>>,
}

pub struct Population {
    pub is_estimated: bool,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// Zero on the diagonal for a constant column.
    pub correlation: Matrix,
    /// The rows sorted by their values. Noise is dealt in this order, so that shuffling the rows
    /// changes nothing.
    row_order: Vec<usize>,
}

impl Population {
    /// Whatever is not given is estimated. `y` only orders rows that are otherwise equal.
    pub fn new(
        design: &Design,
        y: &[f64],
        Moments { means, covariance }: Moments,
        runtime: &Runtime,
    ) -> Result<Self> {
        ensure_room(design)?;
        let rows = Rows { intercept: true, ..design.rows().clone() };
        let centred = Design::new(
            design.columns().iter().map(|column| column.borrowed()).collect(),
            rows,
            runtime,
        )?;
        let scalings = (0..design.width()).map(|j| centred.scaling(j));
        let means = means.map_or_else(
            || scalings.clone().map(|scaling| scaling.mean()).collect(),
            <[f64]>::to_vec,
        );
        let (deviations, correlation) = match covariance {
            Some(covariance) => checked(split(covariance)?, runtime)?,
            None => {
                let root = (centred.rows().dimension().max(1) as f64).sqrt();
                let (deviations, correlation) =
                    split(estimate_covariance(&centred, runtime)?.view())?;
                (
                    scalings
                        .zip(deviations)
                        .map(|(scaling, own)| own * scaling.norm / root)
                        .collect(),
                    correlation,
                )
            }
        };
        Ok(Self {
            is_estimated: covariance.is_none(),
            means,
            deviations,
            correlation,
            row_order: row_order(design, y),
        })
    }

    /// `(X - μ)Σ⁻¹` for unit variances, with a column for each free column.
    pub(super) fn scores(
        &self,
        design: &Design,
        precision: &Precision,
        runtime: &Runtime,
    ) -> Result<Matrix> {
        let mut standard = linalg::zeros(design.height(), precision.basis.len())?;
        for (k, &j) in precision.basis.iter().enumerate() {
            let (mean, deviation) = (self.means[j], self.deviations[j]);
            design.columns()[j].write(0, standard.col_mut(k), |x| (x - mean) / deviation);
        }
        linalg::product(standard.view(), precision.free_columns(runtime)?.view(), runtime)
    }

    /// Deals the rows of `values` out again at random.
    pub(super) fn shuffled(&self, values: &Matrix, generator: &mut Generator) -> Result<Matrix> {
        let (mut dealt, mut sources) = (self.row_order.clone(), vec![0; self.row_order.len()]);
        dealt.shuffle(generator);
        self.row_order.iter().zip(dealt).for_each(|(&i, source)| sources[i] = source);
        linalg::from_fn(values.nrows(), values.ncols(), |i, k| values[(sources[i], k)])
    }

    /// Independent standard normals, with a row for each row of x.
    pub(super) fn noise(&self, generator: &mut Generator, columns: usize) -> Result<Matrix> {
        let mut noise = linalg::zeros(self.row_order.len(), columns)?;
        for k in 0..columns {
            let column = noise.col_mut(k);
            self.row_order.iter().for_each(|&i| column[i] = normal(generator));
        }
        Ok(noise)
    }
}

/// Standard deviations and correlations.
fn split(covariance: ArrayView2<f64>) -> Result<(Vec<f64>, Matrix)> {
    let size = covariance.nrows();
    let deviations: Vec<f64> = covariance.diag().iter().map(|variance| variance.sqrt()).collect();
    let entry = |i: usize, j: usize| match covariance[(i, j)] {
        0.0 => 0.0,
        value => value / deviations[i] / deviations[j],
    };
    let correlation = linalg::from_fn(size, size, entry)?;
    Ok((deviations, correlation))
}

fn checked(
    (deviations, correlation): (Vec<f64>, Matrix),
    runtime: &Runtime,
) -> Result<(Vec<f64>, Matrix)> {
    let size = deviations.len();
    let symmetric = correlation
        .indexed_iter()
        .all(|((i, j), value)| (value - correlation[(j, i)]).abs() < 1e-8);
    let padded =
        linalg::from_fn(size, size, |i, j| correlation[(i, j)] + 1e-8 * f64::from(i == j))?;
    if !symmetric
        || deviations.iter().any(|deviation| deviation.is_nan())
        || Cholesky::new(padded, runtime)?.is_none()
    {
        return Err(Fault::NotACovariance.into());
    }
    Ok((deviations, correlation))
}

fn row_order(design: &Design, y: &[f64]) -> Vec<usize> {
    // Equal rows hash alike wherever they stand.
    let mut keys = vec![0_u64; design.height()];
    let mut values = vec![0.0; design.height()];
    for column in design.columns() {
        column.write(0, &mut values, |x| x + 0.0);
        for (key, value) in keys.iter_mut().zip(&values) {
            *key = (key.rotate_left(29) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
    let mut order: Vec<usize> = (0..design.height()).collect();
    order.sort_unstable_by(|&a, &b| keys[a].cmp(&keys[b]).then(y[a].total_cmp(&y[b])));
    order
}
