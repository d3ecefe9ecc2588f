//! Linear maps of the rows that make noise white, and their restricted likelihood.

use super::lattice::Lattice;
use super::{Clusters, Waves};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, blocks};
use crate::data::{Column, Design, Response, Rows};
use crate::linalg::{self, Cholesky, Columns, Matrix, dot};
use std::ops::Range;
use std::sync::Arc;

/// Acts on weighted vectors, as a design loads them.
#[derive(Clone)]
pub enum Filter {
    /// Multiplies each row.
    Scale(Vec<f64>),
    /// Kalman's innovations for a first-order autoregression in white noise.
    Kalman {
        persistence: f64,
        gains: Vec<f64>,
        scales: Vec<f64>,
    },
    /// For each order so far, the coefficients of the latest rows first, and a scale.
    Autoregression(Vec<(Vec<f64>, f64)>),
    /// For a random intercept in each cluster, with this ratio of its variance to the rows' own.
    Intercepts {
        clusters: Clusters,
        ratio: f64,
    },
    /// A serial filter that starts afresh at each of these rows.
    Stacked {
        filter: Box<Filter>,
        starts: Vec<usize>,
    },
    /// Multiplies each of a grid's waves.
    Lattice {
        waves: Waves,
        scales: Vec<f64>,
    },
    /// For any covariance, by its factor.
    Whitener(Arc<Cholesky>),
    Chain(Vec<Filter>),
}

impl Filter {
    pub fn afresh_at(self, starts: &[usize]) -> Self {
        if starts.is_empty() {
            self
        } else {
            Self::Stacked { filter: self.into(), starts: starts.to_vec() }
        }
    }

    pub fn apply(&self, values: &mut [f64]) {
        match self {
            Self::Scale(scales) => values.iter_mut().zip(scales).for_each(|(x, scale)| *x *= scale),
            Self::Kalman { persistence, gains, scales } => {
                let mut expected = 0.0;
                for ((x, gain), scale) in values.iter_mut().zip(gains).zip(scales) {
                    let surprise = *x - expected;
                    expected = persistence * (expected + gain * surprise);
                    *x = surprise * scale;
                }
            }
            Self::Autoregression(orders) => {
                for i in (0..values.len()).rev() {
                    let (coefficients, scale) = &orders[i.min(orders.len() - 1)];
                    let expected: f64 =
                        coefficients.iter().zip(values[..i].iter().rev()).map(|(a, x)| a * x).sum();
                    values[i] = (values[i] - expected) * scale;
                }
            }
            Self::Intercepts { clusters, ratio } => {
                for rows in clusters.members() {
                    let size = rows.len() as f64;
                    let mean = rows.iter().map(|&i| values[i]).sum::<f64>() / size;
                    let shift = mean * (1.0 - (1.0 + ratio * size).sqrt().recip());
                    rows.iter().for_each(|&i| values[i] -= shift);
                }
            }
            Self::Stacked { filter, starts } => {
                pieces(starts, values.len()).for_each(|rows| filter.apply(&mut values[rows]))
            }
            Self::Lattice { waves, scales } => {
                waves.rotate(values, true);
                values.iter_mut().zip(scales).for_each(|(x, scale)| *x *= scale);
                waves.rotate(values, false);
            }
            Self::Whitener(factor) => factor.solve_lower(values),
            Self::Chain(filters) => filters.iter().for_each(|filter| filter.apply(values)),
        }
    }

    pub fn apply_to_columns(&self, matrix: &mut Matrix) {
        match self {
            Self::Whitener(factor) => factor.solve_lower_columns(matrix),
            Self::Chain(filters) => {
                filters.iter().for_each(|filter| filter.apply_to_columns(matrix))
            }
            _ => (0..matrix.ncols()).for_each(|k| self.apply(matrix.col_mut(k))),
        }
    }

    /// The number of estimated parameters of a serial filter.
    pub fn order(&self) -> usize {
        match self {
            Self::Autoregression(orders) => orders.len() - 1,
            // Without white noise, each row tells its own state exactly.
            Self::Kalman { gains, .. } => 1 + usize::from(gains[0] < 1.0),
            Self::Lattice { .. } => Lattice::PARAMETERS,
            Self::Stacked { filter, .. } => filter.order(),
            _ => 1,
        }
    }

    /// Of the covariance that this makes white.
    fn log_determinant(&self, rows: usize) -> f64 {
        match self {
            Self::Scale(scales) | Self::Kalman { scales, .. } | Self::Lattice { scales, .. } => {
                scales[..rows].iter().map(|scale| -2.0 * scale.ln()).sum()
            }
            Self::Stacked { filter, starts } => {
                pieces(starts, rows).map(|piece| filter.log_determinant(piece.len())).sum()
            }
            Self::Autoregression(orders) => {
                (0..rows).map(|i| -2.0 * orders[i.min(orders.len() - 1)].1.ln()).sum()
            }
            Self::Intercepts { clusters, ratio } => {
                clusters.members().map(|rows| (ratio * rows.len() as f64).ln_1p()).sum()
            }
            Self::Whitener(factor) => factor.log_determinant(),
            Self::Chain(filters) => filters.iter().map(|filter| filter.log_determinant(rows)).sum(),
        }
    }

    /// The filtered unit-norm columns and response, as a problem of the same form: dividing each
    /// row by the filtered constant, and weighting it by that, leaves an ordinary intercept.
    pub fn transform(
        &self,
        design: &Design,
        response: &Response,
        runtime: &Runtime,
    ) -> Result<(Design<'static>, Response)> {
        const LEAST_CONSTANT: f64 = 1e-9;
        const AT_ONCE: usize = 128;
        let height = design.height();
        ensure_memory(height as f64 * design.width() as f64)?;
        let constant = design.rows().constant().map(|mut constant| {
            self.apply(&mut constant);
            constant.iter().map(|c| c.abs().max(LEAST_CONSTANT).copysign(*c)).collect::<Vec<f64>>()
        });
        let divided = |values: &[f64]| {
            let mut values = values.to_vec();
            values.iter_mut().zip(constant.iter().flatten()).for_each(|(x, c)| *x /= c);
            values
        };
        let split = |filtered: Matrix| {
            (0..filtered.ncols())
                .map(|k| Column::Real(divided(filtered.col(k)).into()))
                .collect::<Vec<_>>()
        };
        // Many sparse columns are quicker to multiply by the factor's inverse than to solve for.
        let inverse = match self {
            Self::Whitener(factor) if design.is_very_sparse() && height < 3 * design.width() => {
                let mut roots: Vec<f64> =
                    (0..height).map(|i| design.rows().root_weight(i)).collect();
                self.apply(&mut roots);
                Some((factor.inverse_factor(runtime)?, roots))
            }
            _ => None,
        };
        let parts =
            runtime.map(blocks(design.width(), AT_ONCE), 8 * height * design.width(), |block| {
                if let Some((inverse, roots)) = &inverse {
                    return Ok(split(design.sparse_triangle_product((inverse, roots), block)?));
                }
                let mut loaded = design.load_all(block)?;
                self.apply_to_columns(&mut loaded);
                Ok(split(loaded))
            })?;
        let (columns, mut y) = (parts.into_iter().flatten().collect(), response.values.clone());
        self.apply(&mut y);
        let weights =
            constant.as_ref().map(|constant| constant.iter().map(|c| c * c).collect::<Vec<f64>>());
        let rows = Rows::new(height, weights.as_deref(), design.rows().intercept);
        let design = Design::new(columns, rows, runtime)?;
        let response = design.response(&divided(&y))?;
        Ok((design, response))
    }
}

fn pieces(starts: &[usize], rows: usize) -> impl Iterator<Item = Range<usize>> {
    [&0].into_iter()
        .chain(starts)
        .zip(starts.iter().copied().chain([rows]))
        .map(|(&first, end)| first..end)
}

/// A linear model's columns and residual, under which filters are compared.
pub struct RestrictedLikelihood<'a> {
    /// The constant, the independent columns, and last the residual.
    values: Matrix,
    runtime: &'a Runtime,
}

impl<'a> RestrictedLikelihood<'a> {
    pub fn new(
        design: &Design,
        columns: &[usize],
        residual: &[f64],
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let constant = design.rows().constant();
        let mut values =
            linalg::zeros(design.height(), columns.len() + 1 + usize::from(constant.is_some()))?;
        let vectors = constant
            .into_iter()
            .chain(columns.iter().map(|&j| design.unit_column(j)))
            .chain([residual.to_vec()]);
        vectors.enumerate().for_each(|(k, vector)| values.col_mut(k).copy_from_slice(&vector));
        Ok(Self { values, runtime })
    }

    fn factor(&self, filter: &Filter) -> Result<Option<Cholesky>> {
        let mut filtered = self.values.clone();
        filter.apply_to_columns(&mut filtered);
        Cholesky::new(linalg::cross_product(filtered.view(), self.runtime)?, self.runtime)
    }

    /// The unfiltered residual of the fit on filtered rows, up to a multiple.
    pub fn residual(&self, filter: &Filter) -> Result<Vec<f64>> {
        let count = self.values.ncols();
        let mut coefficients: Vec<f64> = (1..=count).map(|k| f64::from(k == count)).collect();
        if let Some(factor) = self.factor(filter)? {
            factor.solve(&mut coefficients);
        }
        Ok(self.values.dot(&ndarray::aview1(&coefficients)).to_vec())
    }

    /// The likelihood of that residual alone, which is far quicker when there are many columns.
    pub fn of_residual(&self, filter: &Filter) -> Result<Self> {
        let residual = self.residual(filter)?;
        Ok(Self {
            values: linalg::from_fn(residual.len(), 1, |i, _| residual[i])?,
            runtime: self.runtime,
        })
    }

    /// The same likelihood in other orthonormal coordinates.
    pub fn rotated(&self, rotate: impl Fn(&mut [f64])) -> Self {
        let mut values = self.values.clone();
        (0..values.ncols()).for_each(|k| rotate(values.col_mut(k)));
        Self { values, runtime: self.runtime }
    }

    /// Minus twice the log likelihood, up to a constant.
    pub fn deviance(&self, filter: &Filter) -> Result<f64> {
        let (rows, count) = self.values.dim();
        let Some(factor) = self.factor(filter)? else { return Ok(f64::INFINITY) };
        let log_rss = 2.0 * factor.lower()[(count - 1, count - 1)].ln();
        Ok((rows - count) as f64 * log_rss
            + factor.log_determinant()
            + filter.log_determinant(rows))
    }

    /// The point of a range with the least deviance, and that deviance.
    pub fn minimize(
        &self,
        range: (f64, f64),
        filter: impl Fn(f64) -> Filter,
    ) -> Result<(f64, f64)> {
        // Parameters are on logarithmic scales, where this is well within their sampling error.
        const PRECISION: f64 = 0.02;
        golden_section(range, PRECISION, |at| self.deviance(&filter(at)))
    }
}

/// The point of a range with the least value, and that value.
fn golden_section(
    (mut low, mut high): (f64, f64),
    precision: f64,
    value: impl Fn(f64) -> Result<f64>,
) -> Result<(f64, f64)> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let point = |at: f64| value(at).map(|value| (at, value));
    let mut best: (f64, f64) = point(low + GOLDEN * (high - low))?;
    while high - low > precision {
        let far = if best.0 - low > high - best.0 { low } else { high };
        let mut other: (f64, f64) = point(best.0 + GOLDEN * (far - best.0))?;
        if other.1 < best.1 {
            (best, other) = (other, best);
        }
        if other.0 < best.0 { low = other.0 } else { high = other.0 }
    }
    Ok(best)
}

/// The correlation of a centred vector with itself, this many rows later.
pub fn autocorrelation(values: &[f64], lag: usize) -> f64 {
    dot(&values[lag..], &values[..values.len() - lag]) / dot(values, values).max(f64::MIN_POSITIVE)
}
