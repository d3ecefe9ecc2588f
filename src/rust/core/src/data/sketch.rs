//! A 16-bit copy of the design, whose inner products are cheap and have a known error.

use super::{Column, Design};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, cached};
use crate::linalg::{
    INTEGER_LANES, LANES, Lanes, integer_dots, largest_magnitude, norm, quantize, vectorized,
};
use std::sync::Arc;

/// The length that unit vectors are stretched to. By Cauchy-Schwarz, products fit in 32 bits.
const LENGTH: f64 = 32_000.0;

#[derive(Clone)]
pub struct Sketch {
    values: Arc<Vec<i16>>,
    height: usize,
    /// What each column's products are multiplied by, if the values are another design's.
    stretches: Vec<f64>,
    error: f64,
}

/// A vector rounded as the sketch's columns are.
#[derive(Default)]
pub struct Rounded {
    values: Vec<i16>,
    unit: f64,
}

impl Sketch {
    /// Bounds the error of a product with a unit vector.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// For the same columns times `stretches`, unless that would make it too rough.
    pub(super) fn stretched(&self, mut stretches: Vec<f64>) -> Option<Self> {
        const MOST: f64 = 4.0;
        let largest = largest_magnitude(stretches.iter().copied());
        stretches.iter_mut().zip(&self.stretches).for_each(|(new, old)| *new *= old);
        let (values, error) = (self.values.clone(), self.error * largest);
        (largest < MOST).then_some(Self { values, stretches, error, ..*self })
    }

    pub fn round(&self, vector: &[f64], rounded: &mut Rounded) {
        let length = norm(vector).max(1e-300);
        rounded.values.resize(self.height, 0);
        quantize(vector, LENGTH / length, &mut rounded.values);
        rounded.unit = length / (LENGTH * LENGTH);
    }

    /// Approximates the inner product of `column(k)` with the rounded vector, in slot `k`.
    pub fn dots(&self, column: impl Fn(usize) -> usize, vector: &Rounded, target: &mut [f64]) {
        // Four long streams read memory faster than four neighbouring columns do.
        let (last, stride) = (target.len().saturating_sub(1), target.len().div_ceil(4));
        let values = |k: usize| &self.values[column(k) * self.height..][..self.height];
        vectorized(
            #[inline(always)]
            || {
                for k in 0..stride {
                    let slots = [0, 1, 2, 3].map(|stream| last.min(k + stream * stride));
                    let [products] = integer_dots([&vector.values], slots.map(values));
                    for (slot, product) in slots.into_iter().zip(products) {
                        target[slot] =
                            f64::from(product) * vector.unit * self.stretches[column(slot)];
                    }
                }
            },
        );
    }

    /// The same for the listed columns and a vector in each lane.
    pub fn lane_dots(&self, listed: &[usize], vectors: &[Rounded; LANES]) -> Vec<Lanes> {
        let mut target = vec![Lanes::default(); listed.len()];
        let values = |j: usize| &self.values[j * self.height..][..self.height];
        vectorized(
            #[inline(always)]
            || {
                for (pair, slots) in listed.chunks(2).zip(target.chunks_mut(2)) {
                    let columns = [values(pair[0]), values(pair[pair.len() - 1])];
                    for (k, four) in vectors.as_chunks::<4>().0.iter().enumerate() {
                        let products =
                            integer_dots(columns, four.each_ref().map(|v| &v.values[..]));
                        for ((slot, products), &j) in slots.iter_mut().zip(products).zip(pair) {
                            (0..4).for_each(|l| {
                                slot.0[4 * k + l] =
                                    f64::from(products[l]) * four[l].unit * self.stretches[j]
                            });
                        }
                    }
                }
            },
        );
        target
    }
}

impl Design<'_> {
    /// `None` if the copy would outweigh the columns.
    pub fn sketch(&self, runtime: &Runtime) -> Result<Option<&Sketch>> {
        // A copy of packed genotypes takes eight times their room, which only a modest file can
        // spare.
        const MOST_CALLS: usize = 250_000_000;
        let is_packed = matches!(self.columns.first(), Some(Column::Genotypes(_)));
        if self.is_sparse() || (is_packed && self.stored > MOST_CALLS) {
            return Ok(None);
        }
        let sketch = cached(&self.sketch, || {
            let height = self.height().next_multiple_of(INTEGER_LANES);
            ensure_memory(height as f64 * self.width() as f64 / 4.0)?;
            let mut values = vec![0; height * self.width()];
            #[cfg(target_os = "linux")]
            ask_for_huge_pages(&mut values);
            let width = self.block_width();
            let blocks = values.chunks_mut(width * height).enumerate();
            runtime.map(blocks, 2 * self.stored, |(b, block)| {
                let mut column = vec![0.0; self.height()];
                for (j, target) in (b * width..).zip(block.chunks_exact_mut(height)) {
                    self.load(j, &mut column);
                    quantize(&column, LENGTH, target);
                }
                Ok(())
            })?;
            // Half a step on each row of both factors.
            let each = 0.5 * (height as f64).sqrt() / LENGTH;
            let stretches = vec![1.0; self.width()];
            Ok(Sketch { values: values.into(), height, stretches, error: each * (2.0 + each) })
        });
        sketch.map(Some)
    }
}

/// Page faults would otherwise take a quarter of a short path on a large design.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(values: &mut [i16]) {
    const HUGE_PAGE: usize = 1 << 21;
    let skipped = values.as_ptr().align_offset(HUGE_PAGE);
    if let Some(aligned) = values.get_mut(skipped..) {
        let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the slice, and this advice leaves its contents alone.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}
