//! Cholesky factors of large matrices, in strips so that the work can be shared and interrupted.

use super::dense::{STRIP, as_faer, as_faer_mut};
use super::{Matrix, add_cross_product, mirror_lower, zeros};
use crate::error::Result;
use crate::runtime::{Runtime, blocks};
use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use ndarray::{ArrayViewMut1, Axis, s};

/// The lower triangular L with `LLᵀ` equal to the matrix.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(mut matrix: Matrix, runtime: &Runtime) -> Result<Option<Self>> {
        let size = matrix.nrows();
        let scratch =
            cholesky_in_place_scratch::<f64>(size.min(STRIP), Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        for strip in blocks(size, STRIP) {
            let remaining = matrix.slice_mut(s![strip.start.., strip.start..]);
            let (left, right) = remaining.split_at(Axis(1), strip.len());
            let (mut corner, mut below) = left.split_at(Axis(0), strip.len());
            let (target, stack) = (as_faer_mut(corner.view_mut()), MemStack::new(&mut scratch));
            if cholesky_in_place(target, Default::default(), Par::Seq, stack, Default::default())
                .is_err()
            {
                return Ok(None);
            }
            let unknown = as_faer_mut(below.view_mut()).transpose_mut();
            solve_lower_triangular_in_place(as_faer(corner.view()), unknown, Par::Seq);
            add_cross_product(right.slice_move(s![strip.len().., ..]), -1.0, below.t(), runtime)?;
        }
        (1..size).for_each(|j| matrix.slice_mut(s![..j, j]).fill(0.0));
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
        let mut unknown = as_faer_mut(ArrayViewMut1::from(vector).insert_axis(Axis(1)));
        solve_lower_triangular_in_place(as_faer(self.0.view()), unknown.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(as_faer(self.0.t()), unknown, Par::Seq);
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
        mirror_lower(&mut inverse);
        Ok(inverse)
    }
}
