//! Twelve vectors stored row by row.

use super::Operand;
use pulp::Simd;
use std::ops::{Add, Mul, Sub};

/// One row of each vector. Four such rows and one more fill AVX2's registers.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub struct Batch(pub [f64; Batch::SIZE]);

impl Batch {
    pub const SIZE: usize = 12;

    /// Up to twelve vectors of one length, padded with zero vectors.
    pub fn interleave<'v>(vectors: impl Iterator<Item = &'v [f64]>) -> Vec<Self> {
        let mut rows = Vec::new();
        for (lane, vector) in vectors.enumerate() {
            rows.resize(vector.len(), Self::default());
            rows.iter_mut().zip(vector).for_each(|(row, &value)| row.0[lane] = value);
        }
        rows
    }

    /// One of the twelve.
    pub fn lane(rows: &[Self], lane: usize) -> impl Iterator<Item = f64> {
        rows.iter().map(move |row| row.0[lane])
    }

    #[inline(always)]
    fn zip_with(mut self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..Self::SIZE {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn add_scaled<S: Simd>(&mut self, simd: S, multiple: f64, source: &Self) {
        let (targets, sources) = (S::as_mut_simd_f64s(&mut self.0).0, S::as_simd_f64s(&source.0).0);
        debug_assert_eq!(size_of_val(targets), size_of::<Self>());
        for (target, &source) in targets.iter_mut().zip(sources) {
            *target = simd.mul_add_e_f64s(simd.splat_f64s(multiple), source, *target);
        }
    }
}

impl Add for Batch {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip_with(other, |a, b| a + b)
    }
}

impl Sub for Batch {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip_with(other, |a, b| a - b)
    }
}

impl Mul<f64> for Batch {
    type Output = Self;

    #[inline(always)]
    fn mul(self, multiple: f64) -> Self {
        self.zip_with(Self([multiple; Self::SIZE]), |a, b| a * b)
    }
}

impl Operand for Batch {
    #[inline(always)]
    fn dot_mapped<A: Copy>(values: &[A], map: impl Fn(A) -> f64, vector: &[Self]) -> Self {
        let mut sum = Self::default();
        for (&x, &row) in values.iter().zip(vector) {
            sum = sum + row * map(x);
        }
        sum
    }

    #[inline(always)]
    fn dot_four<S: Simd>(simd: S, [a, b, c, d]: [&[f64]; 4], vector: &[Self]) -> [Self; 4] {
        let mut sums = [Self::default(); 4];
        for ((((&row, a), b), c), d) in vector.iter().zip(a).zip(b).zip(c).zip(d) {
            for (sum, multiple) in sums.iter_mut().zip([a, b, c, d]) {
                sum.add_scaled(simd, *multiple, &row);
                // No register is free for loading the next factor early.
                std::hint::black_box(());
            }
        }
        sums
    }

    #[inline(always)]
    fn subtract_four<S: Simd>(
        simd: S,
        [a, b, c, d]: [&[f64]; 4],
        factors: [Self; 4],
        target: &mut [Self],
    ) {
        let negated = [factors[0] * -1.0, factors[1] * -1.0, factors[2] * -1.0, factors[3] * -1.0];
        for ((((row, &a), &b), &c), &d) in target.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            let mut sum = *row;
            sum.add_scaled(simd, a, &negated[0]);
            sum.add_scaled(simd, b, &negated[1]);
            sum.add_scaled(simd, c, &negated[2]);
            sum.add_scaled(simd, d, &negated[3]);
            *row = sum;
        }
    }
}
