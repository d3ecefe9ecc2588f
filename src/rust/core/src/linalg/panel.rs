//! A stack of aligned columns that grows and shrinks at its end.

use super::kernels::{arch, scale};
use super::{Operand, Rotation};
use crate::base::error::{Error, Result};
use crate::base::tolerances::DEPENDENT;
use faer::Mat;
use ndarray::{ArrayView2, ShapeBuilder};
use pulp::Simd;

pub struct Panel {
    columns: Mat<f64>,
    capacity: usize,
}

impl Clone for Panel {
    fn clone(&self) -> Self {
        let mut columns = Mat::with_capacity(self.columns.nrows(), self.width() + 1);
        columns.resize_with(self.columns.nrows(), self.width(), |i, k| self.columns[(i, k)]);
        Self { columns, capacity: self.width() + 1 }
    }
}

impl Panel {
    pub fn new(height: usize, expected_width: usize) -> Self {
        const NUMBERS_UP_FRONT: usize = 1 << 20;
        let width = expected_width.min(NUMBERS_UP_FRONT / height.max(1));
        let mut columns = Mat::with_capacity(height, width);
        columns.resize_with(height, 0, |_, _| 0.0);
        Self { columns, capacity: width }
    }

    pub fn width(&self) -> usize {
        self.columns.ncols()
    }

    #[inline(always)]
    pub fn column(&self, k: usize) -> &[f64] {
        self.columns.col_as_slice(k)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        let shape = self.columns.shape().strides((1, self.columns.col_stride() as usize));
        // SAFETY: the pointer, shape and strides describe the borrowed matrix.
        unsafe { ArrayView2::from_shape_ptr(shape, self.columns.as_ptr()) }
    }

    pub fn column_mut(&mut self, k: usize) -> &mut [f64] {
        self.columns.col_as_slice_mut(k)
    }

    /// Appends a column that starts with `values` and ends in zeros.
    pub fn push(&mut self, values: &[f64]) -> Result<()> {
        let (height, width) = self.columns.shape();
        if width == self.capacity {
            self.capacity = 2 * width + 1;
            let bytes = 8.0 * height as f64 * self.capacity as f64;
            let reserved = self.columns.try_reserve(height, self.capacity);
            reserved.map_err(|_| Error::OutOfMemory { bytes })?;
        }
        self.columns.resize_with(height, width + 1, |_, _| 0.0);
        self.column_mut(width)[..values.len()].copy_from_slice(values);
        Ok(())
    }

    pub fn pop(&mut self) {
        self.columns.truncate(self.columns.nrows(), self.width() - 1);
    }

    /// Applies the rotations to the first `height` rows of neighbouring columns, from `first` on.
    pub fn rotate(&mut self, first: usize, rotations: &[Rotation], height: usize) {
        for (k, rotation) in (first..).zip(rotations) {
            let (left, right) = self.columns.as_mut().two_cols_mut(k, k + 1);
            if let (Some(left), Some(right)) =
                (left.try_as_col_major_mut(), right.try_as_col_major_mut())
            {
                rotation.apply(&mut left.as_slice_mut()[..height], right.as_slice_mut());
            }
        }
    }

    /// Removes from `vector` its part along the last orthonormal columns, one for each of
    /// `coordinates`, and adds that part to them. Each column is fetched from memory once.
    pub fn project_out<T: Operand>(&self, vector: &mut [T], coordinates: &mut [T]) {
        project_out(self, vector, coordinates);
    }

    /// Finishes Gram-Schmidt for a unit vector that has been projected once, by a second pass if
    /// `is_inexact(remainder, distance)`. Its distance from the span, or `None` if it is dependent.
    pub fn settle(
        &self,
        remainder: &mut [f64],
        coordinates: &mut [f64],
        is_inexact: impl FnOnce(&[f64], f64) -> bool,
    ) -> Option<f64> {
        let mut distance = super::norm(remainder);
        if is_inexact(remainder, distance) {
            self.project_out(remainder, coordinates);
            distance = super::norm(remainder);
        }
        (distance > DEPENDENT).then_some(distance)
    }

    /// `vector -= Σ factors[k] * column k`, over the length of `vector`.
    pub fn subtract<T: Operand>(&self, factors: &[T], vector: &mut [T]) {
        subtract(self, factors, vector);
    }

    /// `vector = Σ factors[k] * column k`, over the length of `vector`.
    pub fn combine(&self, factors: &[f64], vector: &mut [f64]) {
        vector.fill(0.0);
        subtract(self, factors, vector);
        scale(vector, -1.0);
    }

    /// Four columns from `k` on. The last one stands in for any that are missing.
    #[inline(always)]
    fn four(&self, k: usize) -> [&[f64]; 4] {
        let column = |k: usize| self.column(k.min(self.width() - 1));
        [column(k), column(k + 1), column(k + 2), column(k + 3)]
    }
}

#[pulp::with_simd(project_out = arch())]
#[inline(always)]
fn project_out_with<S: Simd, T: Operand>(
    simd: S,
    panel: &Panel,
    vector: &mut [T],
    coordinates: &mut [T],
) {
    let first = panel.width() - coordinates.len();
    for (b, block) in coordinates.chunks_mut(4).enumerate() {
        let columns = panel.four(first + 4 * b);
        let mut parts = T::dot_four(simd, columns, vector);
        for (k, part) in parts.iter_mut().enumerate() {
            match block.get_mut(k) {
                Some(total) => *total = *total + *part,
                None => *part = T::default(),
            }
        }
        T::subtract_four(simd, columns, parts, vector);
    }
}

#[pulp::with_simd(subtract = arch())]
#[inline(always)]
fn subtract_with<S: Simd, T: Operand>(simd: S, panel: &Panel, factors: &[T], vector: &mut [T]) {
    for (b, block) in factors.chunks(4).enumerate() {
        let factor = |k: usize| block.get(k).copied().unwrap_or_default();
        T::subtract_four(
            simd,
            panel.four(4 * b),
            [factor(0), factor(1), factor(2), factor(3)],
            vector,
        );
    }
}
