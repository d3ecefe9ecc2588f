//! Predictions at many points of a path, reading only the columns that they use.

use crate::design::Column;
use crate::error::Result;
use crate::linalg::{self, Columns, Matrix, add_product, add_scaled};
use crate::path::{Knots, Position};
use crate::runtime::{Runtime, blocks};
use ndarray::s;

/// A row for each of `rows`, which increase, and a column for each position.
pub fn predict(
    columns: &[Column],
    rows: &[usize],
    (knots, intercepts): (Knots, &[f64]),
    positions: &[Position],
    runtime: &Runtime,
) -> Result<Matrix> {
    let (used, coefficients) = used_coefficients(knots, positions, columns.len())?;
    let intercepts: Vec<f64> =
        positions.iter().map(|position| position.interpolate(intercepts)).collect();
    let mut predictions = linalg::from_fn(rows.len(), positions.len(), |_, k| intercepts[k])?;
    if used.iter().all(|&j| matches!(columns[j], Column::Sparse { .. })) {
        let mut slots = vec![usize::MAX; rows.last().map_or(0, |last| last + 1)];
        rows.iter().enumerate().for_each(|(slot, &i)| slots[i] = slot);
        let mut by_row = linalg::zeros(positions.len(), rows.len())?;
        for (k, &j) in used.iter().enumerate() {
            runtime.check()?;
            columns[j].for_each(|i, x| {
                if let Some(&slot) = slots.get(i).filter(|&&slot| slot != usize::MAX) {
                    add_scaled(by_row.col_mut(slot), x, coefficients.col(k));
                }
            });
        }
        predictions += &by_row.t();
        return Ok(predictions);
    }
    let width = used.len().min(if positions.len() < 8 { 8 } else { 64 });
    let mut gathered = linalg::zeros(rows.len(), width)?;
    for block in blocks(used.len(), width) {
        runtime.check()?;
        for (k, &j) in used[block.clone()].iter().enumerate() {
            columns[j].gather(rows, gathered.col_mut(k));
        }
        let (values, factors) =
            (gathered.slice(s![.., ..block.len()]), coefficients.slice(s![.., block]));
        add_product(predictions.view_mut(), 1.0, values, factors.t());
    }
    Ok(predictions)
}

/// The columns that are ever non-zero, and their coefficients with a row for each position.
fn used_coefficients(
    knots: Knots,
    positions: &[Position],
    width: usize,
) -> Result<(Vec<usize>, Matrix)> {
    let mut slots = vec![usize::MAX; width];
    let mut used = Vec::new();
    positions.iter().flat_map(|&position| knots.terms(position)).for_each(|(j, _)| {
        if slots[j] == usize::MAX {
            slots[j] = used.len();
            used.push(j);
        }
    });
    let mut coefficients = linalg::zeros(positions.len(), used.len())?;
    for (k, &position) in positions.iter().enumerate() {
        knots.terms(position).for_each(|(j, value)| coefficients[(k, slots[j])] += value);
    }
    Ok((used, coefficients))
}
