//! Fixed-X knockoffs: `X̃ = X(I - Σ⁻¹D) + UC`, with U orthonormal and orthogonal to X and the
//! constant.
//!
//! The filter never forms them. It works in the coordinates of X's span and of U, where the
//! response's part along a random U is just its residual norm times a point on a sphere.

use super::Knockoffs;
use super::gaps::{Gaps, Method};
use super::precision::{Precision, ensure_room};
use super::statistics::{Contest, Statistic, contest};
use crate::design::{Design, Response, Rows, Span, matrix_columns};
use crate::error::{Error, Result};
use crate::linalg::{self, Columns, Matrix, add_scaled, dot, scale};
use crate::random::{Generator, Seed, normal_matrix, normals};
use crate::runtime::Runtime;
use ndarray::{ArrayView1, s};
use rand::RngExt;
use rand_distr::ChiSquared;

pub struct FixedKnockoffs<'a> {
    design: &'a Design<'a>,
    precision: Precision,
    gaps: Gaps,
    runtime: &'a Runtime,
}

impl<'a> FixedKnockoffs<'a> {
    pub fn new(design: &'a Design<'a>, method: Method, runtime: &'a Runtime) -> Result<Self> {
        ensure_room(design)?;
        let precision = Precision::new(design.gram(runtime)?, runtime)?;
        if design.rows().dimension() < precision.basis.len() + precision.free.len() {
            return Err(Error::invalid("x", "has too few rows for fixed-X knockoffs."));
        }
        let gaps = Gaps::new(&precision, method, runtime)?;
        Ok(Self { design, precision, gaps, runtime })
    }

    /// What each unit-norm knockoff adds to its column, in the coordinates of X's span and then of U.
    fn shift_coordinates(&self) -> Result<Matrix> {
        let (rank, free) = self.precision.free_whitener.dim();
        linalg::from_fn(rank + free, free, |i, k| match i.checked_sub(rank) {
            None => -self.precision.free_whitener[(i, k)] * self.gaps.values[k],
            Some(i) => self.gaps.noise.lower()[(k, i)],
        })
    }
}

impl Knockoffs for FixedKnockoffs<'_> {
    fn free(&self) -> &[usize] {
        &self.precision.free
    }

    fn draw(&self, generator: &mut Generator) -> Result<Matrix> {
        let (design, runtime, basis) = (self.design, self.runtime, &self.precision.basis);
        let random = normal_matrix(generator, design.height(), self.free().len())?;
        let widened = design.extended(matrix_columns(&random))?;
        let listed: Vec<usize> =
            basis.iter().copied().chain(design.width()..widened.width()).collect();
        let span = Span::new(&widened, &listed, runtime)?;
        if span.columns.len() < listed.len() {
            return Err(Error::invalid("x", "has too few rows for fixed-X knockoffs."));
        }
        let shifts = linalg::product(span.basis.view(), self.shift_coordinates()?.view(), runtime)?;
        Ok(design.shifted(self.free(), shifts, |j| design.scaling(j).norm))
    }

    fn contests(
        &self,
        response: &Response,
        statistic: Statistic,
        (draws, seed): (usize, Seed),
    ) -> Result<Vec<Contest>> {
        let (design, runtime) = (self.design, self.runtime);
        let Precision { basis, whitener, free, .. } = &self.precision;
        let (rank, width) = (basis.len(), design.width());
        // One last row holds the part of the response that is outside both spans.
        let mut reduced = linalg::zeros(rank + free.len() + 1, width + free.len())?;
        let products =
            linalg::submatrix(design.gram(runtime)?, basis, &(0..width).collect::<Vec<_>>())?;
        let coordinates = linalg::product(whitener.view(), products.view(), runtime)?;
        reduced.slice_mut(s![..rank, ..width]).assign(&coordinates);
        reduced.slice_mut(s![..-1, width..]).assign(&self.shift_coordinates()?);
        for (k, &j) in free.iter().enumerate() {
            add_scaled(reduced.col_mut(width + k), 1.0, coordinates.col(j));
        }
        let pairs = Design::new(
            matrix_columns(&reduced),
            Rows::new(reduced.nrows(), None, false),
            runtime,
        )?;
        pairs.gram(runtime)?;

        let correlations = design.correlations(&response.values, runtime)?;
        let of_basis: Vec<f64> = basis.iter().map(|&j| correlations[j]).collect();
        let explained = whitener.dot(&ArrayView1::from(&of_basis)).to_vec();
        let left = (dot(&response.values, &response.values) - dot(&explained, &explained)).max(0.0);
        let dimension = design.rows().dimension();
        runtime.map(0..draws, draws * reduced.len() * width, |draw| {
            let mut generator = seed.child(draw).generator();
            let mut outside = normals(&mut generator, free.len());
            let spare = ChiSquared::new((dimension - rank - free.len()) as f64);
            outside.push(spare.map_or(0.0, |law| generator.sample::<f64, _>(law).sqrt()));
            let length = linalg::norm(&outside).max(f64::MIN_POSITIVE);
            scale(&mut outside, left.sqrt() / length);
            let y = pairs.response(&[&explained[..], &outside].concat())?;
            contest(&pairs, free, &y, (statistic, dimension), runtime)
        })
    }
}
