//! Fixed-X knockoffs: `X̃ = X(I - Σ⁻¹D) + UC`, with U orthonormal and orthogonal to X and the
//! constant.
//!
//! The filter never forms them. It works in the coordinates of X's span and of U, where the
//! response's part along a random U is just its residual norm times a point on a sphere.

use super::Knockoffs;
use super::precision::{Precision, ensure_room};
use super::separation::{Method, Separation};
use super::statistics::{Comparison, Statistic, compare};
use crate::base::error::{Fault, Result};
use crate::base::random::{Generator, Seed, normal_matrix, normals};
use crate::base::runtime::Runtime;
use crate::data::{Adjusted, Design, Response, Rows, Span, matrix_columns};
use crate::linalg::{self, Columns, Matrix, add_scaled, dot, scale};
use ndarray::{ArrayView1, s};
use rand::RngExt;
use rand_distr::ChiSquared;
use std::sync::Arc;

pub struct FixedKnockoffs<'a> {
    adjusted: &'a Adjusted<'a>,
    gram: Arc<Matrix>,
    precision: Precision,
    separation: Separation,
    runtime: &'a Runtime,
}

impl<'a> FixedKnockoffs<'a> {
    pub fn new(adjusted: &'a Adjusted<'a>, method: Method, runtime: &'a Runtime) -> Result<Self> {
        let design = &adjusted.design;
        ensure_room(design)?;
        let gram = design.gram(runtime)?;
        let precision = Precision::new(&gram, runtime)?;
        if design.rows().dimension() < precision.basis.len() + precision.free.len() {
            return Err(Fault::TooFewRowsForKnockoffs.into());
        }
        let separation = Separation::new(&precision, method, runtime)?;
        Ok(Self { adjusted, gram, precision, separation, runtime })
    }

    /// What each unit-norm knockoff adds to its column, in the coordinates of X's span and then of
    /// U.
    fn shift_coordinates(&self) -> Result<Matrix> {
        let (rank, free) = self.precision.free_whitener.dim();
        linalg::from_fn(rank + free, free, |i, k| match i.checked_sub(rank) {
            None => -self.precision.free_whitener[(i, k)] * self.separation.values[k],
            Some(i) => self.separation.noise.lower()[(k, i)],
        })
    }
}

impl Knockoffs for FixedKnockoffs<'_> {
    fn free(&self) -> &[usize] {
        &self.precision.free
    }

    fn draw(&self, generator: &mut Generator) -> Result<Matrix> {
        let (design, runtime, basis) = (&self.adjusted.design, self.runtime, &self.precision.basis);
        let random = normal_matrix(generator, design.height(), self.free().len())?;
        let random = self.adjusted.adjust_columns(random)?;
        let widened = design.extended(matrix_columns(&random))?;
        let listed: Vec<usize> =
            basis.iter().copied().chain(design.width()..widened.width()).collect();
        let span = Span::new(&widened, &listed, runtime)?;
        if span.columns.len() < listed.len() {
            return Err(Fault::TooFewRowsForKnockoffs.into());
        }
        let shifts = linalg::product(span.basis.view(), self.shift_coordinates()?.view(), runtime)?;
        Ok(design.shifted(self.free(), shifts, |j| design.scaling(j).norm))
    }

    fn statistics(
        &self,
        response: &Response,
        statistic: Statistic,
        (draws, seed): (usize, Seed),
    ) -> Result<Vec<Comparison>> {
        let (design, runtime) = (&self.adjusted.design, self.runtime);
        let Precision { basis, whitener, free, .. } = &self.precision;
        let (rank, width) = (basis.len(), design.width());
        // One last row holds the part of the response that is outside both spans.
        let mut reduced = linalg::zeros(rank + free.len() + 1, width + free.len())?;
        let products = linalg::submatrix(&self.gram, basis, &(0..width).collect::<Vec<_>>())?;
        let coordinates = linalg::product(whitener.view(), products.view(), runtime)?;
        reduced.slice_mut(s![..rank, ..width]).assign(&coordinates);
        reduced.slice_mut(s![..-1, width..]).assign(&self.shift_coordinates()?);
        for (k, &j) in free.iter().enumerate() {
            add_scaled(reduced.col_mut(width + k), 1.0, coordinates.col(j));
        }
        let mut pairs = Design::new(
            matrix_columns(&reduced),
            Rows::new(reduced.nrows(), None, false),
            runtime,
        )?;
        pairs.hold_gram(runtime)?;

        let correlations = design.correlations(&response.values, runtime)?;
        let of_basis: Vec<f64> = basis.iter().map(|&j| correlations[j]).collect();
        let explained = whitener.dot(&ArrayView1::from(&of_basis)).to_vec();
        let left = (dot(&response.values, &response.values) - dot(&explained, &explained)).max(0.0);
        let dimension = design.rows().dimension();
        runtime.map(0..draws, draws * reduced.len() * width, |draw| {
            let mut generator = seed.child(draw).generator();
            let mut outside = normals(&mut generator, free.len());
            let spare = ChiSquared::new((dimension - rank - free.len()) as f64);
            outside.push(spare.map_or(0.0, |chi| generator.sample::<f64, _>(chi).sqrt()));
            let length = linalg::norm(&outside).max(f64::MIN_POSITIVE);
            scale(&mut outside, left.sqrt() / length);
            let y = pairs.response(&[&explained[..], &outside].concat())?;
            compare(&pairs, free, &y, (statistic, dimension), runtime)
        })
    }
}
