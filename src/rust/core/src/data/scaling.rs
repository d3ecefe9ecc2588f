//! The centring and scaling that give a column unit norm.

use super::{Column, Rows};
use crate::base::error::{Error, Result};

/// Beyond these magnitudes sums or reciprocals overflow.
const USABLE: std::ops::Range<f64> = 1e-290..1e290;
/// Within these, sums of squares are safe too.
const SQUARABLE: std::ops::Range<f64> = 1e-130..1e130;

/// The unit-norm column is `√w ((x - center) - remainder) * reciprocal`. Centring in two parts
/// keeps the digits of columns such as timestamps.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scaling {
    pub center: f64,
    pub remainder: f64,
    /// Zero for a column that does not vary.
    pub norm: f64,
    pub reciprocal: f64,
}

impl Scaling {
    /// For a vector that is already centred and of unit norm.
    pub const UNIT: Self = Self { center: 0.0, remainder: 0.0, norm: 1.0, reciprocal: 1.0 };

    pub fn mean(&self) -> f64 {
        self.center + self.remainder
    }
}

impl Column<'_> {
    /// Measures the column, whose position `column` is only used in errors.
    pub fn scaling(&mut self, rows: &Rows, column: usize) -> Result<Scaling> {
        let sum = self.weighted_sum(rows, |x| x);
        if (!sum.is_finite() || matches!(self, Self::Integer(_)))
            && let Some(row) = self.first_unusable()
        {
            return Err(Error::NotFinite { row, column });
        }
        let center = if rows.intercept { sum / rows.total } else { 0.0 };
        let mut scaling = self.spread(rows, center, 1.0);
        if !SQUARABLE.contains(&scaling.norm) {
            let mut largest: f64 = 0.0;
            self.for_each(|_, x| largest = largest.max(x.abs()));
            if largest > 0.0 && !USABLE.contains(&largest) {
                return Err(Error::OutOfRange { column });
            }
            scaling = self.spread(rows, center, if largest > 0.0 { largest } else { 1.0 });
        }
        let level = center.abs() * rows.total.sqrt();
        // Sparse products skip the centring, which is only accurate while the mean is modest.
        if matches!(self, Self::Sparse { .. }) && level > 10.0 * scaling.norm {
            let mut values = vec![0.0; rows.count];
            self.write(0, &mut values, |x| x);
            *self = Self::Real(values.into());
            return self.scaling(rows, column);
        }
        if scaling.norm <= f64::EPSILON * level {
            return Ok(Scaling { norm: 0.0, reciprocal: 0.0, ..scaling });
        }
        Ok(scaling)
    }

    /// The scaling about a first estimate of the mean, summing squares in multiples of `unit`.
    fn spread(&self, rows: &Rows, center: f64, unit: f64) -> Scaling {
        let shrink = unit.recip();
        let remainder =
            if rows.intercept { self.weighted_sum(rows, |x| x - center) / rows.total } else { 0.0 };
        let squares = self.weighted_sum(rows, |x| (((x - center) - remainder) * shrink).powi(2));
        let norm = squares.sqrt() * unit;
        Scaling { center, remainder, norm, reciprocal: norm.recip() }
    }
}
