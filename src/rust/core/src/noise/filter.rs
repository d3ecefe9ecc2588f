//! Linear maps of the rows that make noise white, and their restricted likelihood.

use super::Clusters;
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::data::{Column, Design, Response, Rows};
use crate::linalg::{self, Cholesky, Columns, Matrix, dot};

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
    Chain(Vec<Filter>),
}

impl Filter {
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
            Self::Chain(filters) => filters.iter().for_each(|filter| filter.apply(values)),
        }
    }

    /// The number of estimated parameters of a serial filter.
    pub fn order(&self) -> usize {
        if let Self::Autoregression(orders) = self { orders.len() - 1 } else { 1 }
    }

    /// Of the covariance that this makes white.
    fn log_determinant(&self, rows: usize) -> f64 {
        match self {
            Self::Scale(scales) | Self::Kalman { scales, .. } => {
                scales.iter().map(|scale| -2.0 * scale.ln()).sum()
            }
            Self::Autoregression(orders) => {
                (0..rows).map(|i| -2.0 * orders[i.min(orders.len() - 1)].1.ln()).sum()
            }
            Self::Intercepts { clusters, ratio } => {
                clusters.members().map(|rows| (ratio * rows.len() as f64).ln_1p()).sum()
            }
            Self::Chain(filters) => filters.iter().map(|filter| filter.log_determinant(rows)).sum(),
        }
    }

    /// The filtered unit-norm columns and response, as a problem of the same form: dividing each row
    /// by the filtered constant, and weighting it by that, leaves an ordinary intercept.
    pub fn transform(
        &self,
        design: &Design,
        response: &Response,
        runtime: &Runtime,
    ) -> Result<(Design<'static>, Response)> {
        const LEAST_CONSTANT: f64 = 1e-9;
        let height = design.height();
        ensure_memory(height as f64 * design.width() as f64)?;
        let constant = design.rows().constant().map(|mut constant| {
            self.apply(&mut constant);
            constant.iter().map(|c| c.abs().max(LEAST_CONSTANT).copysign(*c)).collect::<Vec<f64>>()
        });
        let filtered = |mut values: Vec<f64>| {
            self.apply(&mut values);
            values.iter_mut().zip(constant.iter().flatten()).for_each(|(x, c)| *x /= c);
            values
        };
        let column = |j: usize| Ok(Column::Real(filtered(design.unit_column(j)).into()));
        let columns = runtime.map(0..design.width(), 8 * height * design.width(), column)?;
        let weights =
            constant.as_ref().map(|constant| constant.iter().map(|c| c * c).collect::<Vec<f64>>());
        let rows = Rows::new(height, weights.as_deref(), design.rows().intercept);
        let design = Design::new(columns, rows, runtime)?;
        let response = design.response(&filtered(response.values.clone()))?;
        Ok((design, response))
    }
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
        (0..filtered.ncols()).for_each(|k| filter.apply(filtered.col_mut(k)));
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

    /// Minus twice the log likelihood, up to a constant.
    pub fn deviance(&self, filter: &Filter) -> Result<f64> {
        let (rows, count) = self.values.dim();
        let Some(factor) = self.factor(filter)? else { return Ok(f64::INFINITY) };
        let log_rss = 2.0 * factor.lower()[(count - 1, count - 1)].ln();
        Ok((rows - count) as f64 * log_rss
            + factor.log_determinant()
            + filter.log_determinant(rows))
    }

    /// The point of a range with the least deviance, by golden section, and that deviance.
    pub fn minimize(
        &self,
        (mut low, mut high): (f64, f64),
        filter: impl Fn(f64) -> Filter,
    ) -> Result<(f64, f64)> {
        const GOLDEN: f64 = 0.381_966_011_250_105;
        // Parameters are on logarithmic scales, where this is well within their sampling error.
        const PRECISION: f64 = 0.02;
        let point = |at: f64| self.deviance(&filter(at)).map(|deviance| (at, deviance));
        let mut best: (f64, f64) = point(low + GOLDEN * (high - low))?;
        while high - low > PRECISION {
            let far = if best.0 - low > high - best.0 { low } else { high };
            let mut other: (f64, f64) = point(best.0 + GOLDEN * (far - best.0))?;
            if other.1 < best.1 {
                (best, other) = (other, best);
            }
            if other.0 < best.0 { low = other.0 } else { high = other.0 }
        }
        Ok(best)
    }
}

/// The correlation of a centred vector with itself, this many rows later.
pub fn autocorrelation(values: &[f64], lag: usize) -> f64 {
    dot(&values[lag..], &values[..values.len() - lag]) / dot(values, values).max(f64::MIN_POSITIVE)
}
