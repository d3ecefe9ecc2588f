//! Copies results into R's vectors.

use extendr_api::prelude::*;
use signlasso_core::error::{Result, ensure_memory};
use signlasso_core::linalg::{Columns, Matrix};

/// A new vector of `length` doubles, which `fill` must overwrite.
fn filled(length: usize, fill: impl FnOnce(&mut [f64])) -> Result<Robj> {
    ensure_memory(length as f64)?;
    let mut vector: Robj = Doubles::new(length).into();
    fill(vector.as_real_slice_mut().unwrap_or_default());
    Ok(vector)
}

pub fn numbers(values: &[f64]) -> Result<Robj> {
    filled(values.len(), |target| target.copy_from_slice(values))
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

/// A matrix whose columns `fill` must overwrite.
pub fn matrix_by_columns(
    rows: usize,
    columns: usize,
    fill: impl Fn(usize, &mut [f64]),
) -> Result<Robj> {
    let mut matrix = filled(rows * columns, |values| {
        values.chunks_exact_mut(rows.max(1)).enumerate().for_each(|(k, column)| fill(k, column));
    })?;
    matrix.set_attrib(dim_symbol(), [rows as i32, columns as i32]).expect("a matching length");
    Ok(matrix)
}

pub fn matrix(values: &Matrix) -> Result<Robj> {
    matrix_by_columns(values.nrows(), values.ncols(), |k, column| {
        column.copy_from_slice(values.col(k))
    })
}
