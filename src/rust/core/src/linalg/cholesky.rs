//! Cholesky factors of large matrices, in strips so that the work can be shared and interrupted.

use super::dense::{STRIP, as_faer, as_faer_mut};
use super::{Columns, Matrix, add_cross_product, lower_submatrix, mirror_lower, zeros};
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::base::tolerances::ALIASED;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{MatMut, Par};
use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis, s};

/// The lower triangular L with `LLᵀ` equal to the matrix.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(matrix: Matrix, runtime: &Runtime) -> Result<Option<Self>> {
        Self::in_strips(matrix, runtime, |corner| first_small_pivot(corner, 0.0).is_none())
    }

    /// Factors a Gram matrix of unit vectors, and lists those whose squared distance from the
    /// earlier ones' span exceeds `tolerance`. The others get zeros in `L⁻¹`, to within rounding.
    pub fn of_independent(
        gram: Matrix,
        tolerance: f64,
        runtime: &Runtime,
    ) -> Result<(Self, Vec<usize>)> {
        // A huge pivot takes its column out of all that follows.
        const SKIPPED: f64 = 1e100;
        let factor = Self::in_strips(gram, runtime, |mut corner| {
            let mut original = corner.to_owned();
            while let Some(k) = first_small_pivot(corner.view_mut(), tolerance) {
                assert!(original[(k, k)] != SKIPPED, "a Gram matrix is finite");
                original[(k, k)] = SKIPPED;
                corner.assign(&original);
            }
            true
        })?;
        let factor = factor.expect("every corner is factored");
        let independent = (0..factor.0.nrows()).filter(|&k| factor.0[(k, k)] < 2.0).collect();
        Ok((factor, independent))
    }

    fn in_strips(
        mut matrix: Matrix,
        runtime: &Runtime,
        factor_corner: impl Fn(ArrayViewMut2<f64>) -> bool,
    ) -> Result<Option<Self>> {
        let size = matrix.nrows();
        for strip in blocks(size, STRIP) {
            let remaining = matrix.slice_mut(s![strip.start.., strip.start..]);
            let (left, right) = remaining.split_at(Axis(1), strip.len());
            let (mut corner, mut below) = left.split_at(Axis(0), strip.len());
            if !factor_corner(corner.view_mut()) {
                return Ok(None);
            }
            let unknown = as_faer_mut(below.view_mut()).transpose_mut();
            solve_lower_triangular_in_place(as_faer(corner.view()), unknown, Par::Seq);
            add_cross_product(right.slice_move(s![strip.len().., ..]), -1.0, below.t(), runtime)?;
        }
        (1..size).for_each(|j| matrix.col_mut(j)[..j].fill(0.0));
        Ok(Some(Self(matrix)))
    }

    pub fn lower(&self) -> &Matrix {
        &self.0
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.diag().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// Replaces `vector` by the solution of the matrix's system.
    pub fn solve(&self, vector: &mut [f64]) {
        self.solve_lower(vector);
        solve_upper_triangular_in_place(as_faer(self.0.t()), as_column(vector), Par::Seq);
    }

    /// Replaces `vector` by `L⁻¹ vector`.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        solve_lower_triangular_in_place(as_faer(self.0.view()), as_column(vector), Par::Seq);
    }

    pub fn solve_lower_columns(&self, matrix: &mut Matrix) {
        solve_lower_triangular_in_place(
            as_faer(self.0.view()),
            as_faer_mut(matrix.view_mut()),
            Par::Seq,
        );
    }

    /// `L⁻¹`.
    pub fn inverse_factor(&self, runtime: &Runtime) -> Result<Matrix> {
        let size = self.0.nrows();
        let mut inverse = zeros(size, size)?;
        inverse.diag_mut().fill(1.0);
        let strips = inverse.axis_chunks_iter_mut(Axis(1), STRIP / 2).zip(blocks(size, STRIP / 2));
        runtime.map(strips, size * size * size / 16, |(strip, range)| {
            let factor = as_faer(self.0.slice(s![range.start.., range.start..]));
            let unknown = as_faer_mut(strip.slice_move(s![range.start.., ..]));
            solve_lower_triangular_in_place(factor, unknown, Par::Seq);
            Ok(())
        })?;
        Ok(inverse)
    }

    pub fn inverse(&self, runtime: &Runtime) -> Result<Matrix> {
        let factor = self.inverse_factor(runtime)?;
        let mut inverse = zeros(factor.nrows(), factor.nrows())?;
        for rows in blocks(factor.nrows(), STRIP) {
            let reached = inverse.slice_mut(s![..rows.end, ..rows.end]);
            add_cross_product(reached, 1.0, factor.slice(s![rows.clone(), ..rows.end]), runtime)?;
        }
        mirror_lower(inverse.view_mut());
        Ok(inverse)
    }
}

/// Factors `corner` in place, and finds the first pivot whose square is not above `tolerance`.
fn first_small_pivot(mut corner: ArrayViewMut2<f64>, tolerance: f64) -> Option<usize> {
    let scratch = cholesky_in_place_scratch::<f64>(corner.nrows(), Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(scratch);
    let (target, stack) = (as_faer_mut(corner.view_mut()), MemStack::new(&mut scratch));
    let outcome =
        cholesky_in_place(target, Default::default(), Par::Seq, stack, Default::default());
    let failed = outcome.err().map(|LltError::NonPositivePivot { index }| index);
    (0..failed.unwrap_or(corner.nrows())).find(|&k| corner[(k, k)].powi(2) <= tolerance).or(failed)
}

fn as_column(vector: &mut [f64]) -> MatMut<'_, f64> {
    as_faer_mut(ArrayViewMut1::from(vector).insert_axis(Axis(1)))
}

/// The positions among the `listed` unit vectors of those that are independent of those before
/// them, and `L⁻¹` for their Gram matrix.
pub fn whiten(gram: &Matrix, listed: &[usize], runtime: &Runtime) -> Result<(Vec<usize>, Matrix)> {
    let among = lower_submatrix(gram, listed)?;
    let (factor, independent) = Cholesky::of_independent(among, ALIASED, runtime)?;
    let whitener = factor.inverse_factor(runtime)?;
    let is_whole = independent.len() == listed.len();
    let whitener = if is_whole { whitener } else { lower_submatrix(&whitener, &independent)? };
    Ok((independent, whitener))
}
