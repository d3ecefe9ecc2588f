//! Copies results into R's vectors.

use extendr_api::prelude::*;
use ndarray::{ArrayViewMut2, ShapeBuilder};
use signlasso_core::error::{Result, ensure_memory};
use signlasso_core::linalg::{Columns, Matrix};

fn uninitialized(length: usize) -> Result<Robj> {
    ensure_memory(length as f64)?;
    Ok(Doubles::new(length).into())
}

pub fn numbers(values: &[f64]) -> Result<Robj> {
    let mut vector = uninitialized(values.len())?;
    vector.as_real_slice_mut().unwrap_or_default().copy_from_slice(values);
    Ok(vector)
}

pub fn integers(values: &[i32]) -> Result<Robj> {
    ensure_memory(values.len() as f64 / 2.0)?;
    let mut vector: Robj = Integers::new(values.len()).into();
    vector.as_integer_slice_mut().unwrap_or_default().copy_from_slice(values);
    Ok(vector)
}

/// Zero-based positions, made one-based.
pub fn indices(values: impl IntoIterator<Item = usize>) -> Robj {
    values.into_iter().map(|index| index as i32 + 1).collect::<Vec<i32>>().into()
}

/// A matrix that `fill` must overwrite.
pub fn matrix_with(
    rows: usize,
    columns: usize,
    fill: impl FnOnce(ArrayViewMut2<f64>) -> Result<()>,
) -> Result<Robj> {
    let mut matrix = uninitialized(rows * columns)?;
    let values = matrix.as_real_slice_mut().unwrap_or_default();
    fill(ArrayViewMut2::from_shape((rows, columns).f(), values).expect("a matching length"))?;
    matrix.set_attrib(dim_symbol(), [rows as i32, columns as i32]).expect("a matching length");
    Ok(matrix)
}

/// A matrix whose columns `fill` must overwrite.
pub fn matrix_by_columns(
    rows: usize,
    columns: usize,
    fill: impl Fn(usize, &mut [f64]),
) -> Result<Robj> {
    matrix_with(rows, columns, |mut values| {
        let slices = values.columns_mut().into_iter().filter_map(|column| column.into_slice());
        slices.enumerate().for_each(|(k, column)| fill(k, column));
        Ok(())
    })
}

pub fn matrix(values: &Matrix) -> Result<Robj> {
    matrix_by_columns(values.nrows(), values.ncols(), |k, column| {
        column.copy_from_slice(values.col(k))
    })
}
