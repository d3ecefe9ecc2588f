//! Products that involve every column of the design.

use super::{Column, Design, standardize};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, blocks};
use crate::linalg::{self, Columns, Matrix, add_product, add_scaled};
use ndarray::{ArrayView2, Axis, s};
use std::ops::Range;

impl Design<'_> {
    /// Calls `fill(columns, slots)` for blocks of columns, which together fill one slot for each.
    pub fn map_columns(
        &self,
        runtime: &Runtime,
        fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.width()];
        let width = self.block_width();
        let parts = blocks(self.width(), width).zip(values.chunks_mut(width));
        runtime.map(parts, self.stored, |(columns, slots)| {
            fill(columns, slots);
            Ok(())
        })?;
        Ok(values)
    }

    /// `Zᵀv` for a centred vector.
    pub fn correlations(&self, vector: &[f64], runtime: &Runtime) -> Result<Vec<f64>> {
        let probe = self.probe(vector);
        self.map_columns(runtime, |columns, slots| self.dots(columns, &probe, slots))
    }

    /// `Zb`, for coefficients of the leading columns.
    pub fn combination(&self, coefficients: &[f64], runtime: &Runtime) -> Result<Vec<f64>> {
        const PARTS: usize = 8;
        let width = coefficients.len().div_ceil(PARTS).max(self.block_width());
        let parts = runtime.map(blocks(coefficients.len(), width), self.stored, |columns| {
            let mut part = vec![0.0; self.height()];
            self.combine(columns.map(|j| (j, coefficients[j])), &mut part);
            Ok(part)
        })?;
        let mut sum = vec![0.0; self.height()];
        parts.iter().for_each(|part| add_scaled(&mut sum, 1.0, part));
        Ok(sum)
    }

    /// The norm of each row of the listed unit-norm columns.
    pub fn row_sizes(&self, listed: impl Iterator<Item = usize>) -> Vec<f64> {
        let (mut squares, mut shared) = (vec![0.0; self.height()], 0.0);
        for j in listed {
            let (column, scaling) = (&self.columns[j], self.scalings[j]);
            let square = move |x: f64| ((x - scaling.center) * scaling.reciprocal).powi(2);
            let unstored = if matches!(column, Column::Sparse { .. }) { square(0.0) } else { 0.0 };
            linalg::vectorized(
                #[inline(always)]
                || column.add_to(&mut squares, move |x| square(x) - unstored),
            );
            shared += unstored;
        }
        let size =
            |(i, sum): (usize, &f64)| (sum + shared).max(0.0).sqrt() * self.rows.root_weight(i);
        squares.iter().enumerate().map(size).collect()
    }

    /// The caller's listed columns, each plus its column of `shifts` times `stretch(column)`.
    pub fn shifted(
        &self,
        listed: &[usize],
        mut shifts: Matrix,
        stretch: impl Fn(usize) -> f64,
    ) -> Matrix {
        for (k, &j) in listed.iter().enumerate() {
            linalg::scale(shifts.col_mut(k), stretch(j));
            self.columns[j].add_to(shifts.col_mut(k), |x| x);
        }
        shifts
    }

    /// The listed unit-norm columns side by side.
    pub fn load_all(&self, columns: impl ExactSizeIterator<Item = usize>) -> Result<Matrix> {
        let mut matrix = linalg::zeros(self.height(), columns.len())?;
        columns.enumerate().for_each(|(k, j)| self.load(j, matrix.col_mut(k)));
        Ok(matrix)
    }

    /// The listed unit-norm columns on a range of rows.
    pub fn load_rows(&self, columns: &[usize], rows: Range<usize>) -> Result<Matrix> {
        let mut slab = linalg::zeros(rows.len(), columns.len())?;
        for (k, &j) in columns.iter().enumerate() {
            standardize(
                &self.columns[j],
                self.scalings[j],
                &self.rows,
                rows.start,
                slab.col_mut(k),
            );
        }
        Ok(slab)
    }

    /// The listed unit-norm columns times `coefficients`.
    pub fn combinations(
        &self,
        columns: &[usize],
        coefficients: ArrayView2<f64>,
        runtime: &Runtime,
    ) -> Result<Matrix> {
        const SLAB_ROWS: usize = 240;
        let mut result = linalg::zeros(self.height(), coefficients.ncols())?;
        if self.is_sparse() || coefficients.ncols() <= 2 {
            for (k, own) in coefficients.columns().into_iter().enumerate() {
                runtime.check()?;
                self.combine(columns.iter().copied().zip(own.iter().copied()), result.col_mut(k));
            }
            return Ok(result);
        }
        let work = self.height() * coefficients.len() / 4;
        let slabs =
            result.axis_chunks_iter_mut(Axis(0), SLAB_ROWS).zip(blocks(self.height(), SLAB_ROWS));
        runtime.map(slabs, work, |(slab, rows)| {
            add_product(slab, 1.0, self.load_rows(columns, rows)?.view(), coefficients);
            Ok(())
        })?;
        Ok(result)
    }

    /// Passes `VᵀZ`, for centred vectors V, to `reduce` in blocks of columns that are never all
    /// held at once.
    pub fn reduce_products<T: Send>(
        &self,
        vectors: ArrayView2<f64>,
        runtime: &Runtime,
        reduce: impl Fn(Range<usize>, Matrix) -> T + Sync,
    ) -> Result<Vec<T>> {
        let count = vectors.ncols();
        let weighted_rows = |k: usize, i: usize| vectors[(i, k)] * self.rows.root_weight(i);
        let by_row = if self.is_sparse() {
            Some(linalg::from_fn(count, self.height(), weighted_rows)?)
        } else {
            None
        };
        let width = self.block_width().clamp(48, 512);
        runtime.map(blocks(self.width(), width), self.stored * count / 4, |columns| {
            let mut block = linalg::zeros(count, columns.len())?;
            if let Some(by_row) = &by_row {
                for (k, j) in columns.clone().enumerate() {
                    let target = block.col_mut(k);
                    self.visit_unweighted(j, |i, value| add_scaled(target, value, by_row.col(i)));
                }
            } else {
                let loaded = self.load_all(columns.clone())?;
                add_product(block.view_mut(), 1.0, vectors.t(), loaded.view());
            }
            Ok(reduce(columns, block))
        })
    }

    /// The products of every column with each of those listed.
    pub fn products_with(&self, listed: &[usize], runtime: &Runtime) -> Result<Matrix> {
        self.products_with_combinations(
            &listed.iter().map(|&j| vec![(j, 1.0)]).collect::<Vec<_>>(),
            runtime,
        )
    }

    /// The products of every column with each of these combinations of columns.
    pub fn products_with_combinations(
        &self,
        combinations: &[Vec<(usize, f64)>],
        runtime: &Runtime,
    ) -> Result<Matrix> {
        let (gram, count) = (self.known_gram(), combinations.len());
        let by_row = (gram.is_none() && self.is_very_sparse() && count > 0)
            .then(|| self.by_row())
            .transpose()?;
        let is_direct = gram.is_some() || by_row.is_some();
        let mut result =
            linalg::zeros(if is_direct { self.width() } else { self.height() }, count)?;
        for (k, terms) in combinations.iter().enumerate() {
            runtime.check()?;
            let target = result.col_mut(k);
            match (gram, by_row) {
                (Some(gram), _) => {
                    terms.iter().for_each(|&(j, b)| add_scaled(target, b, gram.col(j)))
                }
                (_, Some(by_row)) => self.add_sparse_products(by_row, terms, target),
                _ => self.combine(terms.iter().copied(), target),
            }
        }
        if is_direct { Ok(result) } else { self.products(&result, runtime) }
    }

    /// `ZᵀV` for centred vectors V.
    pub fn products(&self, vectors: &Matrix, runtime: &Runtime) -> Result<Matrix> {
        let mut result = linalg::zeros(self.width(), vectors.ncols())?;
        if vectors.ncols() <= 2 {
            for k in 0..vectors.ncols() {
                result.col_mut(k).copy_from_slice(&self.correlations(vectors.col(k), runtime)?);
            }
            return Ok(result);
        }
        ensure_memory(result.len() as f64)?;
        for (columns, block) in self.reduce_products(vectors.view(), runtime, |c, b| (c, b))? {
            result.slice_mut(s![columns, ..]).assign(&block.t());
        }
        Ok(result)
    }
}
