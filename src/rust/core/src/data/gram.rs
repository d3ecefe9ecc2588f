//! The Gram matrix of the unit-norm columns.

use super::{Design, standardize};
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::linalg::{self, Columns, Matrix, add_cross_product, add_scaled};
use ndarray::{Axis, s};
use std::ops::Range;
use std::sync::Arc;

impl Design<'_> {
    /// `ZᵀZ` if the design holds it.
    pub fn known_gram(&self) -> Option<&Matrix> {
        self.gram.as_deref()
    }

    /// `ZᵀZ`.
    pub fn gram(&self, runtime: &Runtime) -> Result<Arc<Matrix>> {
        self.gram.clone().map_or_else(|| Ok(self.compute_gram(runtime)?.into()), Ok)
    }

    /// Keeps `ZᵀZ` for later fits, and for the designs derived from this one.
    pub fn hold_gram(&mut self, runtime: &Runtime) -> Result<()> {
        self.gram = Some(self.gram(runtime)?);
        Ok(())
    }

    /// Whether the Gram matrix is the quickest way to a long path: it is, up to just past square.
    pub fn suits_gram(&self) -> bool {
        10 * self.width() <= 11 * self.rows.dimension()
    }

    /// This design, holding whatever many fits to it can share.
    pub fn for_many_fits(&self, runtime: &Runtime) -> Result<Design<'_>> {
        let mut design = self.view();
        if self.suits_gram() {
            design.hold_gram(runtime)?;
        }
        Ok(design)
    }

    /// The Gram matrix of the listed columns.
    pub fn gram_among(&self, listed: &[usize], runtime: &Runtime) -> Result<Matrix> {
        match self.known_gram() {
            Some(gram) => linalg::submatrix(gram, listed, listed),
            None => self.select(listed.iter().copied()).compute_gram(runtime),
        }
    }

    fn compute_gram(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut gram = linalg::zeros(self.width(), self.width())?;
        if self.is_very_sparse() {
            self.sparse_gram(&mut gram, runtime)?;
        } else if self.width() <= 16 && self.stored <= 50_000 {
            // A blocked product takes longer to set up than this takes to finish.
            let loaded = self.load_all(0..self.width())?;
            for j in 0..self.width() {
                (j..self.width())
                    .for_each(|i| gram[(i, j)] = linalg::dot(loaded.col(i), loaded.col(j)));
            }
        } else if self.holds_small_integers() {
            self.integer_gram(&mut gram, runtime)?;
        } else {
            self.dense_gram(&mut gram, runtime)?;
        }
        linalg::mirror_lower(gram.view_mut());
        Ok(gram)
    }

    /// A narrow design has too few strips to share, so it is cut into bands of rows instead. Their
    /// number depends on the shape alone, so that rounding is the same for any threads.
    fn dense_gram(&self, gram: &mut Matrix, runtime: &Runtime) -> Result<()> {
        const NARROW: usize = 800;
        let (height, width) = (self.height(), self.width());
        let most = if width > NARROW { 1 } else { (height / (4 * width).max(1000)).clamp(1, 16) };
        let count = 1 << most.ilog2();
        let mut others =
            (1..count).map(|_| linalg::zeros(width, width)).collect::<Result<Vec<_>>>()?;
        let bands = std::iter::once(&mut *gram)
            .chain(&mut others)
            .zip(blocks(height, height.div_ceil(count)));
        runtime.map(bands, self.stored * width / 8, |(part, rows)| {
            self.add_band(part, rows, runtime)
        })?;
        for part in &others {
            (0..width).for_each(|j| add_scaled(&mut gram.col_mut(j)[j..], 1.0, &part.col(j)[j..]));
        }
        Ok(())
    }

    /// Centres a slab of rows at a time, so that no copy of the design is held.
    fn add_band(&self, gram: &mut Matrix, band: Range<usize>, runtime: &Runtime) -> Result<()> {
        const SLAB_ROWS: usize = 512;
        const COLUMNS_PER_TASK: usize = 64;
        let height = band.len().div_ceil(band.len().div_ceil(SLAB_ROWS));
        let mut slab = linalg::zeros(height, self.width())?;
        for rows in blocks(band.len(), height) {
            let rows = band.start + rows.start..band.start + rows.end;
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
}
