//! Products of columns with sixteen vectors at once.
//!
//! Columns are centred and scaled, but rows are not weighted: a likelihood's scores hold the
//! weights.

use super::{Column, Design, Scaling};
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::linalg::{Lanes, keep_rows_apart, widest};

/// The rows of sixteen vectors that stay in the cache while columns pass.
const TILE: usize = 1024;

impl Design<'_> {
    /// Writes column `j` from row `first` on.
    #[inline(always)]
    pub fn load_unweighted(&self, j: usize, first: usize, target: &mut [f64]) {
        let Scaling { center, remainder, reciprocal, .. } = self.scalings[j];
        self.columns[j].write(first, target, move |x| ((x - center) - remainder) * reciprocal);
    }

    fn is_dense_at(&self, j: usize) -> bool {
        !matches!(self.columns[j], Column::Sparse { .. })
    }

    /// Overwrites `links` with the intercepts plus the listed columns times their coefficients.
    pub fn links(
        &self,
        listed: &[usize],
        (mut intercepts, coefficients): (Lanes, &[Lanes]),
        links: &mut [Lanes],
        runtime: &Runtime,
    ) -> Result<()> {
        let terms = listed.iter().copied().zip(coefficients).filter(|term| !term.1.is_zero());
        let (dense, sparse): (Vec<_>, Vec<_>) = terms.partition(|term| self.is_dense_at(term.0));
        for &(j, &slope) in &sparse {
            intercepts += slope * (-self.scalings[j].mean() * self.scalings[j].reciprocal);
        }
        let tiles = links.chunks_mut(TILE).zip(blocks(self.height(), TILE));
        runtime.map(tiles, 2 * self.height() * dense.len(), |(tile, rows)| {
            let mut buffers =
                [(); 4].map(|()| vec![0.0; if dense.is_empty() { 0 } else { rows.len() }]);
            tile.fill(intercepts);
            for four in dense.chunks(4) {
                let mut slopes = [Lanes::default(); 4];
                for (k, &(j, &slope)) in four.iter().enumerate() {
                    self.load_unweighted(j, rows.start, &mut buffers[k]);
                    slopes[k] = slope;
                }
                let ([a, b, c, d], tile) = (&buffers, &mut *tile);
                widest(
                    #[inline(always)]
                    move || {
                        let [w, x, y, z] = slopes;
                        for ((((row, &a), &b), &c), &d) in
                            tile.iter_mut().zip(a).zip(b).zip(c).zip(d)
                        {
                            *row += (w * a + x * b) + (y * c + z * d);
                            keep_rows_apart();
                        }
                    },
                );
            }
            Ok(())
        })?;
        widest(
            #[inline(always)]
            move || {
                for (j, &slope) in sparse {
                    let Column::Sparse { rows, values } = self.columns[j] else { continue };
                    let slope = slope * self.scalings[j].reciprocal;
                    for (&i, &x) in rows.iter().zip(values) {
                        links[i as usize] += slope * x;
                    }
                }
            },
        );
        Ok(())
    }

    /// The listed columns' products with `scores`, whose sum is `total`.
    pub fn gradients(
        &self,
        listed: &[usize],
        (scores, total): (&[Lanes], Lanes),
        runtime: &Runtime,
    ) -> Result<Vec<Lanes>> {
        let mut gradients = vec![Lanes::default(); listed.len()];
        let width = self.block_width().max(32).next_multiple_of(4);
        let work = 2 * listed.len() * (self.stored / self.width().max(1));
        runtime.map(
            listed.chunks(width).zip(gradients.chunks_mut(width)),
            work,
            |(listed, sums)| {
                let dense: Vec<usize> =
                    (0..listed.len()).filter(|&k| self.is_dense_at(listed[k])).collect();
                let mut buffers = [(); 4]
                    .map(|()| vec![0.0; if dense.is_empty() { 0 } else { TILE.min(scores.len()) }]);
                for rows in blocks(self.height(), TILE) {
                    for four in dense.chunks(4) {
                        for (&k, buffer) in four.iter().zip(&mut buffers) {
                            self.load_unweighted(listed[k], rows.start, &mut buffer[..rows.len()]);
                        }
                        let (tile, columns) =
                            (&scores[rows.clone()], buffers.each_ref().map(Vec::as_slice));
                        let products = widest(
                            #[inline(always)]
                            move || Lanes::<f64>::dot_four(tile, columns),
                        );
                        four.iter().zip(products).for_each(|(&k, product)| sums[k] += product);
                    }
                }
                widest(
                    #[inline(always)]
                    move || {
                        for (&j, slot) in listed.iter().zip(sums) {
                            let Column::Sparse { rows, values } = self.columns[j] else { continue };
                            let mut sum = total * -self.scalings[j].mean();
                            for (&i, &x) in rows.iter().zip(values) {
                                sum += scores[i as usize] * x;
                            }
                            *slot = sum * self.scalings[j].reciprocal;
                        }
                    },
                );
                Ok(())
            },
        )?;
        Ok(gradients)
    }
}
