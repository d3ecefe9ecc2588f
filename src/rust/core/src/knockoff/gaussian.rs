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
            runtime,
        })
    }
}

impl Knockoffs for GaussianKnockoffs<'_> {
    fn free(&self) -> &[usize] {
        &self.free
    }

    fn draw(&self, generator: &mut Generator) -> Result<Matrix> {
        let noise = self.population.noise(generator, self.free.len())?;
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
