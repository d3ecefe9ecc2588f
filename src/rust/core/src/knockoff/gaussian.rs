//! Gaussian model-X knockoffs: `X̃ | X ~ N(X - (X - μ)Σ⁻¹D, 2D - DΣ⁻¹D)`.

use super::Knockoffs;
use super::covariance::Law;
use super::gaps::{Gaps, Method};
use super::precision::Precision;
use super::statistics::{Contest, Statistic, contest};
use crate::design::{Design, Response, matrix_columns};
use crate::error::Result;
use crate::linalg::{self, Columns, Matrix, scale};
use crate::random::{Generator, Seed};
use crate::runtime::Runtime;

pub struct GaussianKnockoffs<'a> {
    design: &'a Design<'a>,
    law: &'a Law,
    free: Vec<usize>,
    gaps: Gaps,
    /// `-(X - μ)Σ⁻¹D` for unit variances.
    expected_shifts: Matrix,
    runtime: &'a Runtime,
}

impl<'a> GaussianKnockoffs<'a> {
    pub fn new(
        design: &'a Design<'a>,
        law: &'a Law,
        method: Method,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let precision = Precision::new(&law.correlation, runtime)?;
        let gaps = Gaps::new(&precision, method, runtime)?;
        let mut expected_shifts = law.scores(design, &precision, runtime)?;
        gaps.values.iter().enumerate().for_each(|(k, gap)| scale(expected_shifts.col_mut(k), -gap));
        Ok(Self { design, law, free: precision.free, gaps, expected_shifts, runtime })
    }
}

impl Knockoffs for GaussianKnockoffs<'_> {
    fn free(&self) -> &[usize] {
        &self.free
    }

    fn draw(&self, generator: &mut Generator) -> Result<Matrix> {
        let noise = self.law.noise(generator, self.free.len())?;
        let mut shifts = linalg::product(noise.view(), self.gaps.noise.lower().t(), self.runtime)?;
        shifts += &self.expected_shifts;
        Ok(self.design.shifted(&self.free, shifts, |j| self.law.deviations[j]))
    }

    fn contests(
        &self,
        response: &Response,
        statistic: Statistic,
        (draws, seed): (usize, Seed),
    ) -> Result<Vec<Contest>> {
        let work = draws * self.design.stored() * self.design.width();
        self.runtime.map(0..draws, work, |draw| {
            let knockoffs = self.draw(&mut seed.child(draw).generator())?;
            let pairs = self.design.extended(matrix_columns(&knockoffs))?;
            contest(
                &pairs,
                &self.free,
                response,
                (statistic, pairs.rows().dimension()),
                self.runtime,
            )
        })
    }
}
