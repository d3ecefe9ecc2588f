//! Copies results into R's vectors.

use crate::memory::allocate;
use extendr_api::prelude::*;
use ndarray::{ArrayViewMut2, ShapeBuilder};
use signlasso_core::base::error::Result;
use signlasso_core::linalg::{Columns, Matrix};
use signlasso_core::model::{self, Estimate};
use signlasso_core::signs::Allowances;
use signlasso_core::solve::Knots;

pub fn numbers(values: &[f64]) -> Result<Robj> {
    let mut vector = allocate(true, values.len())?;
    vector.as_real_slice_mut().unwrap_or_default().copy_from_slice(values);
    Ok(vector)
}

pub fn integers(values: &[i32]) -> Result<Robj> {
    let mut vector = allocate(false, values.len())?;
    vector.as_integer_slice_mut().unwrap_or_default().copy_from_slice(values);
    Ok(vector)
}

/// One number for each item.
pub fn each<T>(items: &[T], value: impl Fn(&T) -> f64) -> Result<Robj> {
    numbers(&items.iter().map(value).collect::<Vec<f64>>())
}

pub fn counts(values: impl IntoIterator<Item = usize>) -> Result<Robj> {
    integers(&values.into_iter().map(|count| count as i32).collect::<Vec<i32>>())
}

/// Zero-based positions, made one-based.
pub fn indices(values: impl IntoIterator<Item = usize>) -> Result<Robj> {
    counts(values.into_iter().map(|index| index + 1))
}

/// Models as every fit stores them.
pub fn knots(knots: Knots, intercepts: &[f64]) -> Result<List> {
    Ok(list!(
        start = integers(knots.starts)?,
        index = integers(knots.columns)?,
        value = numbers(knots.values)?,
        intercept = numbers(intercepts)?
    ))
}

pub fn estimates(estimates: &[Estimate]) -> Result<List> {
    let (store, intercepts) = model::as_knots(estimates)?;
    knots(store.knots(), &intercepts)
}

/// A matrix that `fill` must overwrite.
pub fn matrix_with(
    rows: usize,
    columns: usize,
    fill: impl FnOnce(ArrayViewMut2<f64>) -> Result<()>,
) -> Result<Robj> {
    let mut matrix = allocate(true, rows * columns)?;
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

pub fn allowances(allowances: &Allowances) -> Result<List> {
    Ok(list!(
        unequal_variance = allowances.unequal_variance,
        heavy_tails = allowances.heavy_tails,
        serial = allowances.serial,
        background = numbers(allowances.background.as_slice())?,
        separation = allowances.separation,
        clusters = allowances.clusters.map_or(0, |(count, _)| count as i32),
        cluster_column = indices(allowances.clusters.and_then(|(_, column)| column))?
    ))
}
