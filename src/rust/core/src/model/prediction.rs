//! Predictions at many points of a path, reading only the columns that they use.

use crate::base::error::{Error, Fault, Result};
use crate::base::runtime::{Runtime, blocks};
use crate::data::Column;
use crate::linalg::{self, Columns, Matrix, add_product, add_scaled};
use crate::solve::{Knots, Position};
use ndarray::{ArrayViewMut2, Axis, s};

/// Tiles this high stay in the cache while they meet every position.
const TILE_ROWS: usize = 480;

/// Overwrites `target` with the intercept and then the coefficients at `position`.
pub fn write_coefficients(
    (knots, intercepts): (Knots, &[f64]),
    position: Position,
    target: &mut [f64],
) {
    target.fill(0.0);
    target[0] = position.interpolate(intercepts);
    knots.terms(position).for_each(|(j, value)| target[j + 1] += value);
}

/// `predict` for all rows of columns that have not been checked.
pub fn predict_checked(
    columns: &[Column],
    models: (Knots, &[f64]),
    positions: &[Position],
    mut predictions: ArrayViewMut2<f64>,
    runtime: &Runtime,
) -> Result<()> {
    for (column, values) in columns.iter().enumerate() {
        runtime.check()?;
        values.first_unusable().map_or(Ok(()), |row| Err(Error::NotFinite { row, column }))?;
    }
    let rows: Vec<usize> = (0..predictions.nrows()).collect();
    predict(columns, &rows, models, positions, predictions.view_mut(), runtime)?;
    let finite = predictions.fold(true, |finite, value| finite & value.is_finite());
    Ok(finite.then_some(()).ok_or(Fault::PredictionOverflow)?)
}

/// Overwrites `predictions`, which has a row for each of the increasing `rows` and a column for
/// each position.
pub fn predict(
    columns: &[Column],
    rows: &[usize],
    (knots, intercepts): (Knots, &[f64]),
    positions: &[Position],
    mut predictions: ArrayViewMut2<f64>,
    runtime: &Runtime,
) -> Result<()> {
    let is_sparse = |j: usize| matches!(columns[j], Column::Sparse { .. });
    let (sparse, slopes) = used_coefficients(knots, positions, columns, is_sparse)?;
    let (used, coefficients) = used_coefficients(knots, positions, columns, |j| !is_sparse(j))?;
    for (mut column, position) in predictions.columns_mut().into_iter().zip(positions) {
        column.fill(position.interpolate(intercepts));
    }
    if !sparse.is_empty() {
        predictions += &sparse_product(&sparse, rows, &slopes, runtime)?.t();
    }
    if used.is_empty() {
        return Ok(());
    }
    let width = used.len().min(if positions.len() < 8 { 8 } else { 192 });
    let bands = predictions.axis_chunks_iter_mut(Axis(0), TILE_ROWS).zip(rows.chunks(TILE_ROWS));
    runtime.map(bands, rows.len() * coefficients.len() / 4, |(mut band, rows)| {
        let mut tile = linalg::zeros(rows.len(), width)?;
        for block in blocks(used.len(), width) {
            runtime.check()?;
            for (k, column) in used[block.clone()].iter().enumerate() {
                column.gather(rows, tile.col_mut(k));
            }
            let (values, slopes) =
                (tile.slice(s![.., ..block.len()]), coefficients.slice(s![.., block]));
            add_product(band.view_mut(), 1.0, values, slopes.t());
        }
        Ok(())
    })?;
    Ok(())
}

/// The columns times their coefficients, with a column for each of `rows`.
fn sparse_product(
    columns: &[&Column],
    rows: &[usize],
    coefficients: &Matrix,
    runtime: &Runtime,
) -> Result<Matrix> {
    let mut slots = vec![usize::MAX; rows.last().map_or(0, |last| last + 1)];
    rows.iter().enumerate().for_each(|(slot, &i)| slots[i] = slot);
    let mut by_row = linalg::zeros(coefficients.nrows(), rows.len())?;
    for (k, column) in columns.iter().enumerate() {
        runtime.check()?;
        column.for_each(|i, x| {
            if let Some(&slot) = slots.get(i).filter(|&&slot| slot != usize::MAX) {
                add_scaled(by_row.col_mut(slot), x, coefficients.col(k));
            }
        });
    }
    Ok(by_row)
}

/// The `wanted` columns that are ever non-zero, and their coefficients with a row for each
/// position.
fn used_coefficients<'c, 'a>(
    knots: Knots,
    positions: &[Position],
    columns: &'c [Column<'a>],
    wanted: impl Fn(usize) -> bool,
) -> Result<(Vec<&'c Column<'a>>, Matrix)> {
    let (mut slots, mut used) = (vec![usize::MAX; columns.len()], Vec::new());
    positions.iter().flat_map(|&position| knots.terms(position)).for_each(|(j, _)| {
        if slots[j] == usize::MAX && wanted(j) {
            slots[j] = used.len();
            used.push(&columns[j]);
        }
    });
    let mut coefficients = linalg::zeros(positions.len(), used.len())?;
    for (k, &position) in positions.iter().enumerate().filter(|_| !used.is_empty()) {
        let terms = knots.terms(position).filter(|term| slots[term.0] != usize::MAX);
        terms.for_each(|(j, value)| coefficients[(k, slots[j])] += value);
    }
    Ok((used, coefficients))
}
