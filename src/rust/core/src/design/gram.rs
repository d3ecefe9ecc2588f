//! The Gram matrix of the unit-norm columns.

use super::{Column, Design, cached, standardize};
use crate::error::{Result, ensure_memory};
use crate::linalg::{self, Columns, Matrix, add_cross_product, add_scaled};
use crate::runtime::{Runtime, blocks};
use ndarray::{Axis, s};

impl Design<'_> {
    /// `ZᵀZ` if it has been computed.
    pub fn known_gram(&self) -> Option<&Matrix> {
        self.gram.get()
    }

    /// `ZᵀZ`, computed once.
    pub fn gram(&self, runtime: &Runtime) -> Result<&Matrix> {
        cached(&self.gram, || self.compute_gram(runtime))
    }

    /// Computes a tall design's Gram matrix ahead of many fits. Left to whichever fit came first,
    /// it would make their rounding depend on the order in which they ran.
    pub fn share_gram(&self, runtime: &Runtime) -> Result<()> {
        if self.width() <= self.rows.dimension() {
            self.gram(runtime)?;
        }
        Ok(())
    }

    /// The Gram matrix of the listed columns.
    pub fn gram_among(&self, listed: &[usize], runtime: &Runtime) -> Result<Matrix> {
        if let Some(gram) = self.known_gram() {
            return linalg::submatrix(gram, listed, listed);
        }
        let columns = listed.iter().map(|&j| self.columns[j].borrowed()).collect();
        let scalings = listed.iter().map(|&j| self.scalings[j]).collect();
        Design::assemble(columns, scalings, self.rows.clone()).compute_gram(runtime)
    }

    fn compute_gram(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut gram = linalg::zeros(self.width(), self.width())?;
        if self.stored < self.height() * self.width() / 8 {
            self.sparse_gram(&mut gram, runtime)?;
        } else if self.width() <= 16 && self.stored <= 50_000 {
            // A blocked product takes longer to set up than this takes to finish.
            let loaded = self.load_all(0..self.width())?;
            for j in 0..self.width() {
                (j..self.width())
                    .for_each(|i| gram[(i, j)] = linalg::dot(loaded.col(i), loaded.col(j)));
            }
        } else {
            self.dense_gram(&mut gram, runtime)?;
        }
        linalg::mirror_lower(&mut gram);
        Ok(gram)
    }

    /// Centres a slab of rows at a time, so that no copy of the design is held.
    fn dense_gram(&self, gram: &mut Matrix, runtime: &Runtime) -> Result<()> {
        const SLAB_ROWS: usize = 512;
        const COLUMNS_PER_TASK: usize = 64;
        let mut slab = linalg::zeros(SLAB_ROWS.min(self.height()), self.width())?;
        for rows in blocks(self.height(), SLAB_ROWS) {
            let mut slab = slab.slice_mut(s![..rows.len(), ..]);
            let work = 4 * slab.len();
            let parts = slab.axis_chunks_iter_mut(Axis(1), COLUMNS_PER_TASK).enumerate();
            runtime.map(parts, work, |(b, mut part)| {
                let targets = part.columns_mut().into_iter().filter_map(|t| t.into_slice());
                for (j, target) in (b * COLUMNS_PER_TASK..).zip(targets) {
                    standardize(&self.columns[j], self.scalings[j], &self.rows, rows.start, target);
                }
                Ok(())
            })?;
            add_cross_product(gram.view_mut(), 1.0, slab.view(), runtime)?;
        }
        Ok(())
    }

    /// Multiplies only the stored values that share a row, and centres afterwards.
    fn sparse_gram(&self, gram: &mut Matrix, runtime: &Runtime) -> Result<()> {
        ensure_memory(2.0 * self.stored as f64)?;
        let mut ends = vec![0; self.height() + 1];
        self.columns.iter().for_each(|column| column.for_each(|i, _| ends[i + 1] += 1));
        (0..self.height()).for_each(|i| ends[i + 1] += ends[i]);
        let starts = ends.clone();
        let mut entries = vec![(0, 0.0); self.stored];
        let mut offsets = vec![0.0; self.width()];
        // Columns are taken last first, so a row so far holds just the lower triangle's partners.
        for j in (0..self.width()).rev() {
            runtime.check()?;
            let (column, scaling) = (&self.columns[j], self.scalings[j]);
            let center = if matches!(column, Column::Sparse { .. }) { 0.0 } else { scaling.center };
            offsets[j] = ((scaling.center - center) + scaling.remainder) * scaling.reciprocal;
            let target = gram.col_mut(j);
            column.for_each(|i, x| {
                let value = (x - center) * scaling.reciprocal * self.rows.root_weight(i);
                entries[ends[i]] = (j, value);
                ends[i] += 1;
                entries[starts[i]..ends[i]]
                    .iter()
                    .for_each(|&(l, other)| target[l] += value * other);
            });
            add_scaled(&mut target[j..], -self.rows.total * offsets[j], &offsets[j..]);
        }
        Ok(())
    }
}
