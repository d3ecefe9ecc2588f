//! What a solve or a projection works on: one vector, or a batch of them side by side.
//!
//! One vector does a multiply-add for each number that it reads of a factor, and waits on the
//! cache. A batch does twelve, and runs at the speed of the arithmetic.

use super::kernels::sum_pairs;
use pulp::Simd;
use std::ops::{Add, Mul, Sub};

/// One row of a vector or of a batch.
pub trait Operand:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self>
{
    /// `Σ map(values[i]) * vector[i]`.
    fn dot_mapped<A: Copy>(values: &[A], map: impl Fn(A) -> f64, vector: &[Self]) -> Self;

    /// The inner products of `vector` with four others, reading it once.
    fn dot_four<S: Simd>(simd: S, others: [&[f64]; 4], vector: &[Self]) -> [Self; 4];

    /// `target -= Σ factors[k] * others[k]`, writing it once.
    fn subtract_four<S: Simd>(
        simd: S,
        others: [&[f64]; 4],
        factors: [Self; 4],
        target: &mut [Self],
    );
}

impl Operand for f64 {
    #[inline(always)]
    fn dot_mapped<A: Copy>(values: &[A], map: impl Fn(A) -> f64, vector: &[f64]) -> f64 {
        sum_pairs(values, vector, move |x, v| map(x) * v)
    }

    #[inline(always)]
    fn dot_four<S: Simd>(simd: S, others: [&[f64]; 4], vector: &[f64]) -> [f64; 4] {
        let (head, tail) = S::as_simd_f64s(vector);
        let (pairs, odd) = head.as_chunks::<2>();
        let heads = split_four::<S>(others, vector.len());
        let mut sums = [[simd.splat_f64s(0.0); 2]; 4];
        let blocks = |k: usize| heads[k].as_chunks::<2>().0;
        for ((((v, a), b), c), d) in
            pairs.iter().zip(blocks(0)).zip(blocks(1)).zip(blocks(2)).zip(blocks(3))
        {
            for (sum, other) in sums.iter_mut().zip([a, b, c, d]) {
                sum[0] = simd.mul_add_e_f64s(other[0], v[0], sum[0]);
                sum[1] = simd.mul_add_e_f64s(other[1], v[1], sum[1]);
            }
        }
        let mut products = [0.0; 4];
        for k in 0..4 {
            if let [last] = *odd {
                sums[k][0] = simd.mul_add_e_f64s(heads[k][head.len() - 1], last, sums[k][0]);
            }
            products[k] = simd.reduce_sum_f64s(simd.add_f64s(sums[k][0], sums[k][1]));
        }
        for (i, value) in (vector.len() - tail.len()..).zip(tail) {
            for k in 0..4 {
                products[k] += others[k][i] * value;
            }
        }
        products
    }

    #[inline(always)]
    fn subtract_four<S: Simd>(simd: S, others: [&[f64]; 4], factors: [f64; 4], target: &mut [f64]) {
        let length = target.len();
        let [a, b, c, d] = split_four::<S>(others, length);
        let (head, tail) = S::as_mut_simd_f64s(target);
        let mut negated = [simd.splat_f64s(0.0); 4];
        for k in 0..4 {
            negated[k] = simd.splat_f64s(-factors[k]);
        }
        for ((((t, a), b), c), d) in head.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            let mut sum = *t;
            for (&other, factor) in [a, b, c, d].into_iter().zip(negated) {
                sum = simd.mul_add_e_f64s(other, factor, sum);
            }
            *t = sum;
        }
        for (i, t) in (length - tail.len()..).zip(tail) {
            *t -= (0..4).map(|k| factors[k] * others[k][i]).sum::<f64>();
        }
    }
}

#[inline(always)]
fn split_four<S: Simd>([a, b, c, d]: [&[f64]; 4], length: usize) -> [&[S::f64s]; 4] {
    [
        S::as_simd_f64s(&a[..length]).0,
        S::as_simd_f64s(&b[..length]).0,
        S::as_simd_f64s(&c[..length]).0,
        S::as_simd_f64s(&d[..length]).0,
    ]
}
