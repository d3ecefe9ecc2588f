//! A 16-bit copy of the design, whose inner products are cheap and have a known error.

use super::{Design, cached};
use crate::error::{Result, ensure_memory};
use crate::linalg::{INTEGER_LANES, integer_dots, norm, quantize};
use crate::runtime::Runtime;

/// The length that unit vectors are stretched to. By Cauchy-Schwarz, products fit in 32 bits.
const LENGTH: f64 = 32_000.0;

pub struct Sketch {
    values: Vec<i16>,
    height: usize,
}

/// A vector rounded as the sketch's columns are.
#[derive(Default)]
pub struct Rounded {
    values: Vec<i16>,
    unit: f64,
}

impl Sketch {
    /// Bounds the error of a product with a unit vector: half a step on each row of both factors.
    pub fn error(&self) -> f64 {
        let each = 0.5 * (self.height as f64).sqrt() / LENGTH;
        each * (2.0 + each)
    }

    pub fn round(&self, vector: &[f64], rounded: &mut Rounded) {
        let length = norm(vector).max(1e-300);
        rounded.values.resize(self.height, 0);
        quantize(vector, LENGTH / length, &mut rounded.values);
        rounded.unit = length / (LENGTH * LENGTH);
    }

    /// Approximates the inner product of each listed column with the rounded vector.
    pub fn dots(&self, columns: impl Iterator<Item = usize>, vector: &Rounded, target: &mut [f64]) {
        let (mut slots, unit) = (target.iter_mut(), vector.unit);
        integer_dots(&self.values, columns, &vector.values, move |product| {
            if let Some(slot) = slots.next() {
                *slot = f64::from(product) * unit;
            }
        });
    }
}

impl Design<'_> {
    pub fn sketch(&self, runtime: &Runtime) -> Result<&Sketch> {
        cached(&self.sketch, || {
            let height = self.height().next_multiple_of(INTEGER_LANES);
            ensure_memory(height as f64 * self.width() as f64 / 4.0)?;
            let mut values = vec![0; height * self.width()];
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
            Ok(Sketch { values, height })
        })
    }
}
