//! Loops over vectors, compiled for each instruction set and chosen at run time.

use pulp::{Arch, Simd};

#[inline(always)]
pub(super) fn arch() -> Arch {
    if cfg!(feature = "portable") { Arch::Scalar } else { Arch::new() }
}

/// Runs an `#[inline(always)]` closure, so that the compiler may vectorise its plain loops.
#[inline(always)]
pub fn vectorized<T>(body: impl FnOnce() -> T) -> T {
    arch().dispatch(body)
}

/// Sums `term` over the pairs of `a` and `b` in interleaved partial sums, which vectorise.
#[inline(always)]
pub fn sum_pairs<A: Copy, B: Copy>(a: &[A], b: &[B], term: impl Fn(A, B) -> f64) -> f64 {
    let (a_blocks, a_tail) = a.as_chunks::<16>();
    let (b_blocks, b_tail) = b[..a.len()].as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..16 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    // Hides the pairing below, which would make the compiler halve the vectors' width above.
    let sums = std::hint::black_box(sums);
    let quarter = |lane: usize| (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    let tail: f64 = a_tail.iter().zip(b_tail).map(|(&a, &b)| term(a, b)).sum();
    (quarter(0) + quarter(1)) + (quarter(2) + quarter(3)) + tail
}

/// The inner product of two vectors of one length.
#[pulp::with_simd(dot = arch())]
#[inline(always)]
pub fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a, a_tail) = S::as_simd_f64s(a);
    let (b, b_tail) = S::as_simd_f64s(b);
    let (a_blocks, a_rest) = a.as_chunks::<4>();
    let (b_blocks, b_rest) = b.as_chunks::<4>();
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f64s(a[lane], b[lane], sums[lane]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.mul_add_e_f64s(a, b, sums[0]);
    }
    let total = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    simd.reduce_sum_f64s(total) + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f64>()
}

pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// `target += multiple * source`, over the shorter of the two.
pub fn add_scaled(target: &mut [f64], multiple: f64, source: &[f64]) {
    vectorized(
        #[inline(always)]
        move || target.iter_mut().zip(source).for_each(move |(t, s)| *t += multiple * s),
    );
}

pub fn scale(target: &mut [f64], multiple: f64) {
    vectorized(
        #[inline(always)]
        move || target.iter_mut().for_each(move |t| *t *= multiple),
    );
}

pub fn largest_magnitude(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |largest, value| if value.abs() > largest { value.abs() } else { largest })
}

/// The largest of the values and zero, in interleaved parts, which vectorise.
#[inline(always)]
pub fn largest(values: &[f64]) -> f64 {
    let larger = |most: f64, value: f64| if value > most { value } else { most };
    let ((blocks, tail), mut parts) = (values.as_chunks::<16>(), [0.0; 16]);
    for block in blocks {
        parts.iter_mut().zip(block).for_each(|(most, &value)| *most = larger(*most, value));
    }
    parts.iter().chain(tail).copied().fold(0.0, larger)
}

/// Scales a vector to unit length, unless it is zero, and returns the length that it had.
pub fn normalize(vector: &mut [f64]) -> f64 {
    let length = norm(vector);
    if length > 0.0 {
        scale(vector, length.recip());
    }
    length
}

/// Takes orthonormal vectors out of `vector`.
pub fn subtract_projections<'a>(vector: &mut [f64], basis: impl IntoIterator<Item = &'a Vec<f64>>) {
    for unit in basis {
        let along = dot(vector, unit);
        add_scaled(vector, -along, unit);
    }
}
