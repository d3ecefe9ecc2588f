//! Gaussian model-X knockoffs: `X̃ | X ~ N(X - (X - μ)Σ⁻¹D, 2D - DΣ⁻¹D)`.

use super::Knockoffs;
use super::population::Population;
use super::precision::Precision;
use super::separation::{Method, Separation};
use super::statistics::{Comparison, Statistic, compare};
use crate::base::error::Result;
use crate::base::random::{Generator, Seed};
use crate::base::runtime::Runtime;
use crate::data::{Adjusted, Response, matrix_columns};
use crate::linalg::{self, Columns, Matrix, scale};

pub struct GaussianKnockoffs<'a> {
    adjusted: &'a Adjusted<'a>,
    population: Population,
    free: Vec<usize>,
    separation: Separation,
    /// `-(X - μ)Σ⁻¹D` for unit variances.
    expected_shifts: Matrix,
    /// The scale of each row's noise.
    spreads: Vec<f64>,
    runtime: &'a Runtime,
}

impl<'a> GaussianKnockoffs<'a> {
    pub fn new(
        adjusted: &'a Adjusted<'a>,
        population: Population,
        method: Method,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let precision = Precision::new(&population.correlation, runtime)?;
        let separation = Separation::new(&precision, method, runtime)?;
        let mut expected_shifts = population.scores(&adjusted.design, &precision, runtime)?;
        let spreads = if population.is_estimated {
            row_spreads(&expected_shifts)
        } else {
            vec![1.0; expected_shifts.nrows()]
        };
        separation
            .values
            .iter()
            .enumerate()
            .for_each(|(k, d)| scale(expected_shifts.col_mut(k), -d));
        Ok(Self {
            adjusted,
            population,
            free: precision.free,
            separation,
            expected_shifts,
            spreads,
            runtime,
        })
    }
}

impl Knockoffs for GaussianKnockoffs<'_> {
    fn free(&self) -> &[usize] {
        &self.free
    }

    fn draw(&self, generator: &mut Generator) -> Result<Matrix> {
        let mut noise = self.population.noise(generator, self.free.len())?;
        (0..noise.ncols()).for_each(|k| {
            noise.col_mut(k).iter_mut().zip(&self.spreads).for_each(|(z, spread)| *z *= spread)
        });
        let mut shifts =
            linalg::product(noise.view(), self.separation.noise.lower().t(), self.runtime)?;
        shifts += &self.expected_shifts;
        let design = &self.adjusted.design;
        self.adjusted
            .adjust_columns(design.shifted(&self.free, shifts, |j| self.population.deviations[j]))
    }

    fn statistics(
        &self,
        response: &Response,
        statistic: Statistic,
        (draws, seed): (usize, Seed),
    ) -> Result<Vec<Comparison>> {
        let design = &self.adjusted.design;
        let work = draws * design.stored() * design.width();
        self.runtime.map(0..draws, work, |draw| {
            let knockoffs = self.draw(&mut seed.child(draw).generator())?;
            let pairs = design.extended(matrix_columns(&knockoffs))?;
            compare(
                &pairs,
                &self.free,
                response,
                (statistic, pairs.rows().dimension()),
                self.runtime,
            )
        })
    }
}

/// Rows that differ in scale by more than normal ones would, as under a multivariate t, need
/// knockoffs that differ alike. Each row's mean square of its columns' residuals on the others is
/// shrunk by the share of their variance that normal rows would show anyway.
fn row_spreads(scores: &Matrix) -> Vec<f64> {
    // Correlated residuals make the mean squares of normal rows vary up to this much more.
    const ALLOWANCE: f64 = 2.0;
    let (rows, columns) = (scores.nrows() as f64, scores.ncols() as f64);
    let mut squares = vec![0.0; scores.nrows()];
    for k in 0..scores.ncols() {
        let unit =
            rows / columns / linalg::dot(scores.col(k), scores.col(k)).max(f64::MIN_POSITIVE);
        squares.iter_mut().zip(scores.col(k)).for_each(|(sum, score)| *sum += unit * score * score);
    }
    let variance = squares.iter().map(|square| (square - 1.0).powi(2)).sum::<f64>() / rows;
    let kept = (1.0 - ALLOWANCE * 2.0 / columns / variance).max(0.0);
    squares.iter().map(|square| (1.0 + kept * (square - 1.0)).sqrt()).collect()
}
