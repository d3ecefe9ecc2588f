//! One model's value, or sixteen's.

use crate::linalg::{self, Lanes};
use std::ops::{Add, Mul, Sub};

pub trait Number:
    Copy
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
{
    fn splat(value: f64) -> Self;
    fn max(self, other: Self) -> Self;
    fn flatten(values: &mut [Self]) -> &mut [f64];
}

impl Number for f64 {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    fn flatten(values: &mut [Self]) -> &mut [f64] {
        values
    }
}

impl Number for Lanes {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    fn flatten(values: &mut [Self]) -> &mut [f64] {
        linalg::flatten(values)
    }
}
