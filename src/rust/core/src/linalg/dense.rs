//! Dense matrices: ndarray for storage, faer for products, nalgebra for tiny systems.

use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, blocks};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::{DMatrix, Matrix3};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s};

/// Always stored by columns.
pub type Matrix = Array2<f64>;

pub fn zeros(rows: usize, columns: usize) -> Result<Matrix> {
    ensure_memory(rows as f64 * columns as f64)?;
    Ok(Matrix::zeros((rows, columns).f()))
}

pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Result<Matrix> {
    let mut matrix = zeros(rows, columns)?;
    for j in 0..columns {
        matrix.col_mut(j).iter_mut().enumerate().for_each(|(i, value)| *value = entry(i, j));
    }
    Ok(matrix)
}

/// The columns of a `Matrix` as slices.
pub trait Columns {
    fn col(&self, j: usize) -> &[f64];
    fn col_mut(&mut self, j: usize) -> &mut [f64];
}

impl Columns for Matrix {
    #[inline]
    fn col(&self, j: usize) -> &[f64] {
        self.column(j).to_slice().expect("matrices are stored by columns")
    }

    #[inline]
    fn col_mut(&mut self, j: usize) -> &mut [f64] {
        self.column_mut(j).into_slice().expect("matrices are stored by columns")
    }
}

pub(super) fn as_faer(view: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let ((rows, columns), strides) = (view.dim(), view.strides());
    // SAFETY: the pointer, shape and strides describe the borrowed view.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, strides[0], strides[1]) }
}

pub(super) fn as_faer_mut(mut view: ArrayViewMut2<'_, f64>) -> MatMut<'_, f64> {
    let ((rows, columns), down, across) = (view.dim(), view.strides()[0], view.strides()[1]);
    // SAFETY: the pointer, shape and strides describe the view, which is consumed.
    unsafe { MatMut::from_raw_parts_mut(view.as_mut_ptr(), rows, columns, down, across) }
}

/// `target += multiple * a * b`, on this thread.
pub fn add_product(
    target: ArrayViewMut2<f64>,
    multiple: f64,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
) {
    let target = as_faer_mut(target);
    faer::linalg::matmul::matmul(target, Accum::Add, as_faer(a), as_faer(b), multiple, Par::Seq);
}

/// Large jobs are cut into strips this wide whatever the threads, so that rounding is the same.
pub(super) const STRIP: usize = 168;

pub fn product(a: ArrayView2<f64>, b: ArrayView2<f64>, runtime: &Runtime) -> Result<Matrix> {
    const ROWS_BETWEEN_CHECKS: usize = 4800;
    let mut result = zeros(a.nrows(), b.ncols())?;
    let strips = result.axis_chunks_iter_mut(Axis(1), STRIP).zip(blocks(b.ncols(), STRIP));
    runtime.map(strips, a.len() * b.ncols() / 4, |(mut strip, range)| {
        for rows in blocks(a.nrows(), ROWS_BETWEEN_CHECKS) {
            runtime.check()?;
            add_product(
                strip.slice_mut(s![rows.clone(), ..]),
                1.0,
                a.slice(s![rows, ..]),
                b.slice(s![.., range.clone()]),
            );
        }
        Ok(())
    })?;
    Ok(result)
}

/// Adds `multiple * aᵀa` to the lower triangle of `target`.
pub fn add_cross_product(
    mut target: ArrayViewMut2<f64>,
    multiple: f64,
    a: ArrayView2<f64>,
    runtime: &Runtime,
) -> Result<()> {
    let strips = target.axis_chunks_iter_mut(Axis(1), STRIP).zip(blocks(a.ncols(), STRIP));
    runtime.map(strips, a.len() * a.ncols() / 8, |(strip, range)| {
        let (own, later) = (a.slice(s![.., range.clone()]), a.slice(s![.., range.end..]));
        let (corner, below) =
            strip.slice_move(s![range.start.., ..]).split_at(Axis(0), range.len());
        let full = BlockStructure::Rectangular;
        triangular::matmul(
            as_faer_mut(corner),
            BlockStructure::TriangularLower,
            Accum::Add,
            as_faer(own.t()),
            full,
            as_faer(own),
            full,
            multiple,
            Par::Seq,
        );
        add_product(below, multiple, later.t(), own);
        Ok(())
    })?;
    Ok(())
}

/// Copies the lower triangle to the upper.
pub fn mirror_lower(mut matrix: ArrayViewMut2<f64>) {
    let size = matrix.nrows();
    for rows in blocks(size, 16) {
        for j in rows.start..size {
            for i in rows.start..rows.end.min(j) {
                matrix[(i, j)] = matrix[(j, i)];
            }
        }
    }
}

/// The inverse of a symmetric matrix, or zeros if it has none.
pub fn invert_3x3(entry: impl Fn(usize, usize) -> f64) -> [[f64; 3]; 3] {
    Matrix3::from_fn(entry).cholesky().map(|factor| factor.inverse().into()).unwrap_or_default()
}

/// `aᵀa`, both triangles.
pub fn cross_product(a: ArrayView2<f64>, runtime: &Runtime) -> Result<Matrix> {
    let mut result = zeros(a.ncols(), a.ncols())?;
    add_cross_product(result.view_mut(), 1.0, a, runtime)?;
    mirror_lower(result.view_mut());
    Ok(result)
}

/// The square upper triangle whose cross product is that of `upper` stacked on `lower`.
pub fn stacked_triangle(upper: &Matrix, lower: &Matrix) -> Result<Matrix> {
    let (split, width) = upper.dim();
    let entry = |i: usize, j: usize| if i < split { upper[(i, j)] } else { lower[(i - split, j)] };
    let triangle = DMatrix::from_fn(split + lower.nrows(), width, entry).qr().unpack_r();
    from_fn(width, width, |i, j| triangle[(i, j)])
}

/// The listed rows and columns of `matrix`.
pub fn submatrix(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Result<Matrix> {
    from_fn(rows.len(), columns.len(), |i, j| matrix[(rows[i], columns[j])])
}

/// The lower triangle among the listed rows and columns of `matrix`.
pub fn lower_submatrix(matrix: &Matrix, listed: &[usize]) -> Result<Matrix> {
    let mut lower = zeros(listed.len(), listed.len())?;
    for (k, &j) in listed.iter().enumerate() {
        let source = matrix.col(j);
        lower.col_mut(k)[k..]
            .iter_mut()
            .zip(&listed[k..])
            .for_each(|(entry, &i)| *entry = source[i]);
    }
    Ok(lower)
}

/// Approximates the leading eigenvalues, largest first, and eigenvectors of a positive
/// semi-definite matrix by subspace iteration from the columns of `start`.
pub fn leading_eigenvectors(
    matrix: &Matrix,
    start: Matrix,
    runtime: &Runtime,
) -> Result<(Vec<f64>, Matrix)> {
    let (size, count) = start.dim();
    let orthonormal = |vectors: &Matrix| {
        let basis = DMatrix::from_fn(size, count, |i, k| vectors[(i, k)]).qr().q();
        from_fn(size, count, |i, k| basis[(i, k)])
    };
    let mut basis = orthonormal(&start)?;
    for _ in 0..20 {
        basis = orthonormal(&product(matrix.view(), basis.view(), runtime)?)?;
    }
    let small = product(basis.t(), product(matrix.view(), basis.view(), runtime)?.view(), runtime)?;
    let (values, rotation) = symmetric_eigen(&small)?;
    Ok((values, product(basis.view(), rotation.view(), runtime)?))
}

/// The eigenvalues, largest first, and eigenvectors of a symmetric matrix.
pub fn symmetric_eigen(matrix: &Matrix) -> Result<(Vec<f64>, Matrix)> {
    let size = matrix.nrows();
    ensure_memory(4.0 * matrix.len() as f64)?;
    let eigen =
        as_faer(matrix.view()).self_adjoint_eigen(faer::Side::Lower).expect("a finite matrix");
    let values = (0..size).rev().map(|k| eigen.S()[k]).collect();
    Ok((values, from_fn(size, size, |i, k| eigen.U()[(i, size - 1 - k)])?))
}
