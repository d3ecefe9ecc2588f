//! A sparse design stored by rows, so that only values which share a row are multiplied.

use super::Design;
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, cached};
use crate::linalg::{self, Columns, Matrix, add_scaled, dot};
use std::ops::Range;
use std::sync::Arc;

/// A unit-norm column is its stored values less its offset times each row's root weight.
pub(super) struct ByRow {
    starts: Vec<usize>,
    /// Columns, which increase within a row, and their values.
    entries: Vec<(usize, f64)>,
    offsets: Vec<f64>,
}

impl ByRow {
    fn row(&self, i: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[i]..self.starts[i + 1]]
    }
}

impl Design<'_> {
    #[inline(always)]
    fn visit_stored(&self, j: usize, mut visit: impl FnMut(usize, f64)) -> f64 {
        self.visit_unweighted(j, |i, value| visit(i, value * self.rows.root_weight(i)))
    }

    pub(super) fn by_row(&self) -> Result<&Arc<ByRow>> {
        cached(&self.by_row, || {
            ensure_memory(2.0 * self.stored as f64)?;
            let mut starts = vec![0; self.height() + 1];
            self.columns.iter().for_each(|column| column.for_each(|i, _| starts[i + 1] += 1));
            (0..self.height()).for_each(|i| starts[i + 1] += starts[i]);
            let (mut ends, mut entries) = (starts.clone(), vec![(0, 0.0); self.stored]);
            let store = |j: usize| {
                self.visit_stored(j, |i, value| {
                    entries[ends[i]] = (j, value);
                    ends[i] += 1;
                })
            };
            let offsets = (0..self.width()).map(store).collect();
            Ok(Arc::new(ByRow { starts, entries, offsets }))
        })
    }

    /// Adds to `target` every column's product with a combination of columns.
    pub(super) fn add_sparse_products(
        &self,
        by_row: &ByRow,
        terms: &[(usize, f64)],
        target: &mut [f64],
    ) {
        let mut offset = 0.0;
        for &(j, multiple) in terms {
            offset += multiple
                * self.visit_stored(j, |i, value| {
                    by_row
                        .row(i)
                        .iter()
                        .for_each(|&(l, other)| target[l] += multiple * value * other);
                });
        }
        add_scaled(target, -self.rows.total * offset, &by_row.offsets);
    }

    /// Fills the lower triangle.
    pub(super) fn sparse_gram(&self, gram: &mut Matrix, runtime: &Runtime) -> Result<()> {
        let ByRow { starts, entries, offsets } = &**self.by_row()?;
        let mut reached = starts.clone();
        for j in 0..self.width() {
            runtime.check()?;
            let target = gram.col_mut(j);
            self.visit_stored(j, |i, value| {
                entries[reached[i]..starts[i + 1]]
                    .iter()
                    .for_each(|&(l, other)| target[l] += value * other);
                reached[i] += 1;
            });
            add_scaled(&mut target[j..], -self.rows.total * offsets[j], &offsets[j..]);
        }
        Ok(())
    }

    /// The inner products of the rows of the leading `count` unit-norm columns.
    pub fn sparse_row_products(&self, count: usize, runtime: &Runtime) -> Result<Matrix> {
        let (height, mut stored) = (self.height(), Vec::new());
        let (mut products, mut shifts, mut shared) =
            (linalg::zeros(height, height)?, vec![0.0; height], 0.0);
        for j in 0..count {
            runtime.check()?;
            stored.clear();
            let offset = self.visit_stored(j, |i, value| stored.push((i, value)));
            for &(i, value) in &stored {
                let target = products.col_mut(i);
                stored.iter().for_each(|&(l, other)| target[l] += value * other);
                shifts[i] += value * offset;
            }
            shared += offset * offset;
        }
        let roots: Vec<f64> = (0..height).map(|i| self.rows.root_weight(i)).collect();
        for i in 0..height {
            add_scaled(products.col_mut(i), shared * roots[i] - shifts[i], &roots);
            add_scaled(products.col_mut(i), -roots[i], &shifts);
        }
        Ok(products)
    }

    /// The product of a `lower` triangular matrix with the listed unit-norm columns. `of_roots` is its
    /// product with the rows' root weights.
    pub fn sparse_triangle_product(
        &self,
        (lower, of_roots): (&Matrix, &[f64]),
        listed: Range<usize>,
    ) -> Result<Matrix> {
        let mut product = linalg::zeros(self.height(), listed.len())?;
        for (k, j) in listed.enumerate() {
            let target = product.col_mut(k);
            let offset = self.visit_stored(j, |i, value| {
                add_scaled(&mut target[i..], value, &lower.col(i)[i..])
            });
            add_scaled(target, -offset, of_roots);
        }
        Ok(product)
    }

    /// `zᵀAz` for each row z of the unit-norm columns, and a symmetric `matrix` A.
    pub fn sparse_quadratic_forms(&self, matrix: &Matrix) -> Result<Vec<f64>> {
        let by_row = self.by_row()?;
        let shifts: Vec<f64> =
            (0..self.width()).map(|j| dot(matrix.col(j), &by_row.offsets)).collect();
        let shared = dot(&shifts, &by_row.offsets);
        let form = |i: usize| {
            let (row, root) = (by_row.row(i), self.rows.root_weight(i));
            let own = |&(j, value): &(usize, f64)| {
                let column = matrix.col(j);
                value
                    * (row.iter().map(|&(l, other)| column[l] * other).sum::<f64>()
                        - 2.0 * root * shifts[j])
            };
            row.iter().map(own).sum::<f64>() + root * root * shared
        };
        Ok((0..self.height()).map(form).collect())
    }
}
