//! The curvature as a matrix, for dense columns.

use super::{Moments, retain};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::Expansion;
use crate::linalg::{Columns, Matrix, Single, widest};

pub struct GramHessian {
    expansion: Expansion,
    means: Vec<f64>,
    columns: Vec<Vec<f32>>,
}

impl GramHessian {
    pub fn new(expansion: Expansion) -> Self {
        Self { expansion, means: Vec::new(), columns: Vec::new() }
    }

    /// Takes in the columns that are new at the end of `working`. `known` is their Gram matrix, if
    /// that is the curvature.
    pub fn extend(
        &mut self,
        design: &Design,
        working: &[usize],
        known: Option<&Matrix>,
        runtime: &Runtime,
    ) -> Result<()> {
        let (first, gram) = (self.means.len(), &mut self.columns);
        let (new, shrink) =
            (&working[first..], design.rows().total / self.expansion.total_weight());
        if new.is_empty() {
            return Ok(());
        }
        ensure_memory((new.len() * working.len()) as f64)?;
        self.means.extend(self.expansion.means(design, new, runtime)?);
        if let Some(known) = known {
            let among = |column: &[f64]| working.iter().map(|&l| column[l] as f32).collect();
            gram.extend(new.iter().map(|&j| among(known.col(j))));
        } else {
            let block = self.expansion.information(design, working, first, runtime)?;
            let single = |k: usize| block.col(k).iter().map(|h| (h * shrink) as f32).collect();
            gram.extend((0..new.len()).map(single));
        }
        let (old, new) = gram.split_at_mut(first);
        for (k, column) in old.iter_mut().enumerate() {
            column.extend(new.iter().map(|other| other[k]));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn moments(&self, k: usize) -> Moments {
        let (mean, diagonal) = (self.means[k] as f32, self.columns[k][k]);
        Moments { mean: Single::splat(mean), diagonal: Single::splat(diagonal) }
    }

    pub fn retain(&mut self, kept: &[bool]) {
        retain(&mut self.means, kept);
        retain(&mut self.columns, kept);
        self.columns.iter_mut().for_each(|column| retain(column, kept));
    }

    #[inline(always)]
    pub fn sweep(
        &self,
        order: &[usize],
        state: &mut [Single],
        mut update: impl FnMut(usize, Single, Single) -> Single,
    ) {
        for four in order.chunks(4) {
            let columns = [0, 1, 2, 3].map(|k| &self.columns[four[k % four.len()]][..]);
            let steps = &*state;
            let mut products = widest(
                #[inline(always)]
                move || Single::dot_four(steps, columns),
            );
            for (k, &at) in four.iter().enumerate() {
                let old = state[at];
                state[at] = update(at, old, products[k] - old * columns[k][at]);
                for later in k + 1..four.len() {
                    products[later] += (state[at] - old) * columns[later][at];
                }
            }
        }
    }
}
