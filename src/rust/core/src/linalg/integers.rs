//! Exact inner products of 16-bit integers, four times as many at once as of doubles.

use super::kernels::vectorized;

/// The lengths of vectors given to `integer_dots` are multiples of this.
pub const INTEGER_LANES: usize = 16;

/// The inner product of each of `left` with each of `right`. Partial sums may wrap; only the totals
/// must fit.
#[inline(always)]
pub fn integer_dots<const L: usize, const R: usize>(
    left: [&[i16]; L],
    right: [&[i16]; R],
) -> [[i32; R]; L] {
    let mut totals = [[0; R]; L];
    #[cfg(target_arch = "x86_64")]
    if let pulp::Arch::V3(simd) = super::kernels::arch() {
        let count = left[0].len() / INTEGER_LANES;
        let left = left.map(|vector| &vector.as_chunks::<INTEGER_LANES>().0[..count]);
        let right = right.map(|vector| &vector.as_chunks::<INTEGER_LANES>().0[..count]);
        let mut sums = [[simd.splat_i32x8(0); R]; L];
        for k in 0..count {
            for l in 0..L {
                for r in 0..R {
                    let (a, b) = (pulp::cast(left[l][k]), pulp::cast(right[r][k]));
                    let pairs = simd.multiply_wrapping_add_adjacent_i16x16(a, b);
                    sums[l][r] = simd.wrapping_add_i32x8(sums[l][r], pairs);
                }
            }
        }
        for (total, &sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *total = pulp::cast::<_, [i32; 8]>(sum).into_iter().fold(0, i32::wrapping_add);
        }
        return totals;
    }
    for (totals, a) in totals.iter_mut().zip(left) {
        for (total, b) in totals.iter_mut().zip(right) {
            let terms = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
            *total = terms.fold(0, i32::wrapping_add);
        }
    }
    totals
}

/// Adding 1.5 * 2^52 leaves the rounded value in the low bits, with no saturating cast.
pub(super) const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// How far a value of modest size is from the nearest integer.
#[inline(always)]
pub fn distance_from_integer(value: f64) -> f64 {
    (((value + ROUNDER) - ROUNDER) - value).abs()
}

/// Rounds `factor * source` to the nearest integers, which must fit.
pub fn quantize(source: &[f64], factor: f64, target: &mut [i16]) {
    vectorized(
        #[inline(always)]
        move || {
            for (t, s) in target.iter_mut().zip(source) {
                *t = (s * factor + ROUNDER).to_bits() as i16;
            }
        },
    );
}
