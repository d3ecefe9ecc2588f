//! The exponential and the logarithm without branches, so that loops over them vectorise.

use super::integers::ROUNDER;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Arguments beyond ±600 count as that, which leaves room for sums and reciprocals.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // The first part has trailing zeros, so that its multiples are exact.
    const LN_2_PARTS: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut k) = ([1.0; 14], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let x = x.clamp(-600.0, 600.0);
    let shifted = x * LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = (x - power * LN_2_PARTS.0) - power * LN_2_PARTS.1;
    polynomial(TAYLOR, rest) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// Of a positive normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ATANH: [f64; 10] = {
        let (mut terms, mut k) = ([0.0; 10], 0);
        while k < terms.len() {
            terms[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    let power = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64) >> 52;
    let rest = f64::from_bits(x.to_bits().wrapping_sub((power << 52) as u64));
    let ratio = (rest - 1.0) / (rest + 1.0);
    f64::from(power as i32) * LN_2 + ratio * polynomial(ATANH, ratio * ratio)
}

/// Even and odd terms are summed apart, which halves the wait for each step.
#[inline(always)]
fn polynomial<const N: usize>(terms: [f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, terms[N - 2], terms[N - 1]);
    for k in 2..N / 2 + 1 {
        (even, odd) = (even * square + terms[N - 2 * k], odd * square + terms[N + 1 - 2 * k]);
    }
    even + x * odd
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_agree_with_the_standard_library() {
        for x in (-5990..5990).map(|k| f64::from(k) * 0.1001) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-15, "{x}");
            assert!((super::ln(x.exp()) - x.exp().ln()).abs() <= 1e-15 * x.abs(), "{x}");
        }
    }
}
