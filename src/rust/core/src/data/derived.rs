//! Designs that differ a little from another, and inherit its Gram matrix if it has one.

use super::{Column, Design};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::linalg::{self, Columns, Matrix, add_cross_product};
use std::ops::Range;

impl Design<'_> {
    /// This design with more columns after its own.
    pub fn extended<'b>(&'b self, more: Vec<Column<'b>>) -> Result<Design<'b>> {
        self.spliced(self.width()..self.width(), more)
    }

    /// This design with another column in place of column `j`.
    pub fn replacing<'b>(&'b self, j: usize, column: Column<'b>) -> Result<Design<'b>> {
        self.spliced(j..j + 1, vec![column])
    }

    /// The columns that stay must keep their positions.
    fn spliced<'b>(&'b self, old: Range<usize>, mut new: Vec<Column<'b>>) -> Result<Design<'b>> {
        let fresh = old.start..old.start + new.len();
        let measure = |(column, j): (&mut Column, usize)| column.scaling(&self.rows, j);
        let measured: Result<Vec<_>> = new.iter_mut().zip(fresh.clone()).map(measure).collect();
        let mut columns: Vec<Column> = self.columns.iter().map(Column::borrowed).collect();
        let mut scalings = self.scalings.clone();
        columns.splice(old.clone(), new);
        scalings.splice(old, measured?);
        let mut design = Design::assemble(columns, scalings, self.rows.clone());
        if let Some(known) = self.known_gram() {
            let loaded = design.load_all(fresh.clone())?;
            let products = design.products(&loaded, &Runtime::default())?;
            let entry = |i: usize, j: usize| match (fresh.contains(&i), fresh.contains(&j)) {
                (_, true) => products[(i, j - fresh.start)],
                (true, false) => products[(j, i - fresh.start)],
                (false, false) => known[(i, j)],
            };
            design.gram = Some(linalg::from_fn(design.width(), design.width(), entry)?.into());
        }
        Ok(design)
    }

    /// The listed columns, centred and scaled afresh under other weights.
    pub fn reweighted(
        &self,
        listed: &[usize],
        weights: Vec<f64>,
        runtime: &Runtime,
    ) -> Result<Design<'_>> {
        let columns = listed.iter().map(|&j| self.columns[j].borrowed()).collect();
        Design::new(columns, self.rows.with_weights(weights), runtime)
    }

    /// The same design, as part of a study with this many more rows.
    pub fn with_unseen(mut self, unseen: usize) -> Self {
        self.rows.unseen = unseen;
        self
    }

    /// This design centred and scaled afresh without the listed rows, which increase.
    pub fn without_rows(&self, held_out: &[usize], runtime: &Runtime) -> Result<Design<'_>> {
        let mut kept = vec![1.0; self.height()];
        held_out.iter().for_each(|&i| kept[i] = 0.0);
        let columns = self.columns.iter().map(Column::borrowed).collect();
        let mut design = Design::new(columns, self.rows.reweighted(|i| kept[i]), runtime)?;
        // A centred vector that is zero on the held-out rows cannot tell the two centres apart.
        let stretches =
            self.scalings.iter().zip(&design.scalings).map(|(old, new)| old.norm * new.reciprocal);
        if let Some(shared) =
            self.sketch.get().and_then(|sketch| sketch.stretched(stretches.collect()))
        {
            design.sketch = shared.into();
        }
        if let Some(known) = self.known_gram()
            && !self.is_sparse()
            && self.survives_in(&design)
        {
            design.gram = Some(self.gram_without(known, held_out, &design, runtime)?.into());
        }
        Ok(design)
    }

    /// Whether no column varies almost only on the rows that `rest` leaves out. Sums over all rows
    /// have lost the digits of one that does.
    pub fn survives_in(&self, rest: &Design) -> bool {
        let keeps = |j: usize| rest.scalings[j].norm > 0.1 * self.scalings[j].norm;
        (0..self.width()).all(|j| !rest.varies(j) || keeps(j))
    }

    fn gram_without(
        &self,
        known: &Matrix,
        held_out: &[usize],
        rest: &Design,
        runtime: &Runtime,
    ) -> Result<Matrix> {
        // The held-out rows, then one more that moves the centre to the remaining rows' mean.
        let mut removed = linalg::zeros(held_out.len() + 1, self.width())?;
        for j in 0..self.width() {
            let (old, new, target) = (self.scalings[j], rest.scalings[j], removed.col_mut(j));
            self.columns[j].gather(held_out, target);
            for (x, &i) in target.iter_mut().zip(held_out) {
                *x =
                    ((*x - old.center) - old.remainder) * old.reciprocal * self.rows.root_weight(i);
            }
            let shift = (new.center - old.center) + (new.remainder - old.remainder);
            target[held_out.len()] = shift * old.reciprocal * rest.rows.total.sqrt();
        }
        let stretch: Vec<f64> = self
            .scalings
            .iter()
            .zip(&rest.scalings)
            .map(|(old, new)| old.norm * new.reciprocal)
            .collect();
        let mut gram = linalg::from_fn(self.width(), self.width(), |i, j| known[(i, j)])?;
        add_cross_product(gram.view_mut(), -1.0, removed.view(), runtime)?;
        for j in 0..self.width() {
            let lower = gram.col_mut(j)[j..].iter_mut().zip(&stretch[j..]);
            lower.for_each(|(entry, own)| *entry *= own * stretch[j]);
        }
        linalg::mirror_lower(gram.view_mut());
        Ok(gram)
    }
}
