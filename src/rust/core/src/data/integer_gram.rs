//! The Gram matrix of columns of small whole numbers, such as genotypes, in integer arithmetic.

use super::Design;
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::linalg::{
    Columns, INTEGER_LANES, Matrix, distance_from_integer, integer_dots, quantize, vectorized,
};
use ndarray::{ArrayViewMut2, Axis};

/// A slab's sums of products fit in 32 bits if no value is further than `LARGEST` from its origin.
const SLAB_ROWS: usize = 2048;
const LARGEST: f64 = 1000.0;
const STRIP: usize = 48;

impl Design<'_> {
    pub(super) fn holds_small_integers(&self) -> bool {
        let qualifies = |j: usize| {
            let origin = self.origin(j);
            let fault = move |x: f64| {
                let shifted = x - origin;
                if shifted.abs() > LARGEST { 1.0 } else { distance_from_integer(shifted) }
            };
            self.columns[j].weighted_sum(&self.rows, fault) == 0.0
        };
        self.rows.weights.is_none() && (0..self.width()).all(qualifies)
    }

    /// The whole number nearest a column's mean. What is left of the mean is then no larger than
    /// the spread, so removing it afterwards costs no digits.
    fn origin(&self, j: usize) -> f64 {
        self.scalings[j].center.round()
    }

    /// Fills the lower triangle.
    pub(super) fn integer_gram(&self, gram: &mut Matrix, runtime: &Runtime) -> Result<()> {
        let mut slab = Vec::new();
        for rows in blocks(self.height(), SLAB_ROWS) {
            let height = rows.len().next_multiple_of(INTEGER_LANES);
            slab.resize(height * self.width(), 0);
            let (parts, work) = (blocks(self.width(), STRIP), slab.len());
            runtime.map(
                slab.chunks_mut(height * STRIP).zip(parts),
                4 * work,
                |(part, columns)| {
                    let mut values = vec![0.0; height];
                    for (j, target) in columns.zip(part.chunks_exact_mut(height)) {
                        let origin = self.origin(j);
                        self.columns[j]
                            .write(rows.start, &mut values[..rows.len()], move |x| x - origin);
                        quantize(&values, 1.0, target);
                    }
                    Ok(())
                },
            )?;
            let strips = gram.axis_chunks_iter_mut(Axis(1), STRIP).enumerate();
            runtime.map(strips, work * self.width() / 32, |(b, strip)| {
                add_strip(strip, b * STRIP, &slab, height);
                Ok(())
            })?;
        }
        let offset =
            |j: usize| (self.scalings[j].center - self.origin(j)) + self.scalings[j].remainder;
        let offsets: Vec<f64> = (0..self.width()).map(offset).collect();
        for j in 0..self.width() {
            let (total, reciprocal) = (self.rows.total * offsets[j], self.scalings[j].reciprocal);
            for (i, entry) in gram.col_mut(j).iter_mut().enumerate().skip(j) {
                *entry = (*entry - total * offsets[i]) * reciprocal * self.scalings[i].reciprocal;
            }
        }
        Ok(())
    }
}

/// Adds the products of the slab's columns from `first` on with those that `strip` covers.
fn add_strip(mut strip: ArrayViewMut2<f64>, first: usize, slab: &[i16], height: usize) {
    let (size, width) = strip.dim();
    let column = |j: usize| &slab[j.min(size - 1) * height..][..height];
    vectorized(
        #[inline(always)]
        || {
            for i in (first..size).step_by(4) {
                let later = [column(i), column(i + 1), column(i + 2), column(i + 3)];
                for k in (0..width.min(i + 4 - first)).step_by(2) {
                    let tile = integer_dots([column(first + k), column(first + k + 1)], later);
                    for (k, products) in (k..width).zip(tile) {
                        for (i, product) in (i..size).zip(products) {
                            strip[(i, k)] += f64::from(product);
                        }
                    }
                }
            }
        },
    );
}
