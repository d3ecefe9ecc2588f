//! Sixteen problems side by side, which share every read of the data.

use super::kernels::vectorized;
use std::ops::{Add, AddAssign, Mul, Sub};

pub const LANES: usize = 16;

/// One number for each problem.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T = f64>(pub [T; LANES]);

pub type Single = Lanes<f32>;

impl Lanes {
    #[inline(always)]
    pub fn single(self) -> Single {
        Single::from_fn(
            #[inline(always)]
            |lane| self.0[lane] as f32,
        )
    }
}

impl Single {
    #[inline(always)]
    pub fn double(self) -> Lanes {
        Lanes::from_fn(
            #[inline(always)]
            |lane| f64::from(self.0[lane]),
        )
    }
}

/// As `vectorized`, with 512-bit registers where there are any.
#[inline(always)]
pub fn widest<T>(body: impl FnOnce() -> T) -> T {
    #[cfg(all(target_arch = "x86_64", not(feature = "portable")))]
    if is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512bw") {
        #[target_feature(enable = "avx512dq,avx512bw")]
        fn run<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: the processor has these instructions.
        return unsafe { run(body) };
    }
    vectorized(body)
}

impl<T: Copy + Default> Lanes<T> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        let mut lanes = Self::default();
        for (lane, slot) in lanes.0.iter_mut().enumerate() {
            *slot = value(lane);
        }
        lanes
    }

    #[inline(always)]
    pub fn map(self, operation: impl Fn(T) -> T) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| operation(self.0[lane]),
        )
    }

    #[inline(always)]
    pub fn zip(self, other: Self, operation: impl Fn(T, T) -> T) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| operation(self.0[lane], other.0[lane]),
        )
    }
}

macro_rules! arithmetic {
    ($($number:ty),*) => {$(
        arithmetic!(@pair $number: Add add, Sub sub, Mul mul);

        impl Mul<$number> for Lanes<$number> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, multiple: $number) -> Self {
                self * Self::splat(multiple)
            }
        }

        impl AddAssign for Lanes<$number> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl Lanes<$number> {
            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                self.zip(other, |a, b| if b > a { b } else { a })
            }

            #[inline(always)]
            pub fn min(self, other: Self) -> Self {
                self.zip(other, |a, b| if b < a { b } else { a })
            }

            /// Without a branch for each lane, which `==` would take.
            #[inline(always)]
            pub fn is_zero(self) -> bool {
                self.0.iter().fold(0, |bits, value| bits | value.abs().to_bits()) == 0
            }

            pub fn largest(self) -> $number {
                self.0.into_iter().fold(<$number>::NEG_INFINITY, <$number>::max)
            }

            /// The products of `rows` with each of four columns, for one read of the rows.
            #[inline(always)]
            pub fn dot_four(rows: &[Self], [a, b, c, d]: [&[$number]; 4]) -> [Self; 4] {
                let [mut w, mut x, mut y, mut z] = [Self::default(); 4];
                for ((((&row, &a), &b), &c), &d) in rows.iter().zip(a).zip(b).zip(c).zip(d) {
                    w += row * a;
                    x += row * b;
                    y += row * c;
                    z += row * d;
                    keep_rows_apart();
                }
                [w, x, y, z]
            }
        }
    )*};
    (@pair $number:ty: $($name:ident $method:ident),*) => {$(
        impl $name for Lanes<$number> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $name::$method)
            }
        }
    )*};
}

arithmetic!(f32, f64);

/// A long formula only vectorises in a plain loop over numbers.
pub fn flatten(rows: &mut [Lanes]) -> &mut [f64] {
    // SAFETY: sixteen doubles fill their alignment, so the rows have no padding.
    unsafe { std::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), LANES * rows.len()) }
}

/// Stops the compiler from vectorising a loop across its rows, which would gather every lane.
#[inline(always)]
pub fn keep_rows_apart() {
    std::hint::black_box(());
}
