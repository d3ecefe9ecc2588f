//! One column as the caller holds it, and the centring and scaling that give it unit norm.

use crate::error::{Error, Result};
use crate::linalg::{largest_magnitude, sum_pairs, vectorized};
use std::borrow::Cow;

/// R's missing integer.
const MISSING_INTEGER: i32 = i32::MIN;
/// Beyond these magnitudes sums or reciprocals overflow.
const USABLE: std::ops::Range<f64> = 1e-290..1e290;
/// Within these, sums of squares are safe too.
const SQUARABLE: std::ops::Range<f64> = 1e-130..1e130;

#[derive(Debug, Clone)]
pub enum Column<'a> {
    Real(Cow<'a, [f64]>),
    Integer(&'a [i32]),
    /// Non-zero values at increasing zero-based rows.
    Sparse {
        rows: &'a [i32],
        values: &'a [f64],
    },
}

impl<'a> From<&'a [f64]> for Column<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::Real(values.into())
    }
}

/// Row weights and their square roots.
#[derive(Debug, Clone)]
pub struct Weights {
    pub values: Vec<f64>,
    pub roots: Vec<f64>,
}

/// How rows count when a column is centred and scaled.
#[derive(Debug, Clone)]
pub struct Rows {
    pub count: usize,
    pub weights: Option<Weights>,
    pub total: f64,
    pub intercept: bool,
}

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

impl Rows {
    /// Positive multiples of `weights` give the same fit: they are rescaled to a mean of one.
    pub fn new(count: usize, weights: Option<&[f64]>, intercept: bool) -> Self {
        let unweighted = Self { count, weights: None, total: count as f64, intercept };
        let Some(weights) = weights else { return unweighted };
        let largest = largest_magnitude(weights.iter().copied());
        let mean = weights.iter().map(|w| w / largest).sum::<f64>() / count as f64;
        unweighted.reweighted(|i| weights[i] / largest / mean)
    }

    /// The same rows with each weight multiplied by `factor(row)`.
    pub fn reweighted(&self, factor: impl Fn(usize) -> f64) -> Self {
        let values: Vec<f64> = (0..self.count).map(|i| self.weight(i) * factor(i)).collect();
        let roots = values.iter().map(|w| w.sqrt()).collect();
        Self { total: values.iter().sum(), weights: Some(Weights { values, roots }), ..*self }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.values[row])
    }

    #[inline]
    pub fn root_weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.roots[row])
    }

    /// The number of rows with any weight.
    pub fn used(&self) -> usize {
        let positive = |weights: &Weights| weights.values.iter().filter(|&&w| w > 0.0).count();
        self.weights.as_ref().map_or(self.count, positive)
    }

    /// The dimension of the space that centred columns lie in.
    pub fn dimension(&self) -> usize {
        self.used().saturating_sub(usize::from(self.intercept))
    }

    /// The caller's values that `weigh` would turn into `vector`.
    pub fn unweigh(&self, vector: &[f64]) -> Vec<f64> {
        let original = |(i, value): (usize, &f64)| match self.root_weight(i) {
            0.0 => 0.0,
            root => value / root,
        };
        vector.iter().enumerate().map(original).collect()
    }

    /// Removes from a weighted vector its part along the intercept, if there is one.
    pub fn center(&self, vector: &mut [f64]) {
        if self.intercept {
            let along: f64 = vector.iter().enumerate().map(|(i, v)| v * self.root_weight(i)).sum();
            let mean = along / self.total;
            vector.iter_mut().enumerate().for_each(|(i, v)| *v -= mean * self.root_weight(i));
        }
    }

    /// Multiplies `part`, which starts at row `first`, by the roots of the weights.
    pub fn weigh(&self, first: usize, part: &mut [f64]) {
        if let Some(weights) = &self.weights {
            part.iter_mut().zip(&weights.roots[first..]).for_each(|(value, root)| *value *= root);
        }
    }
}

impl Column<'_> {
    /// The number of stored values.
    pub fn stored(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Sparse { values, .. } => values.len(),
        }
    }

    pub fn borrowed(&self) -> Column<'_> {
        match self {
            Self::Real(values) => Column::Real(Cow::Borrowed(values)),
            other => other.clone(),
        }
    }

    /// Calls `visit(row, value)` for each stored value.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Real(values) => values.iter().enumerate().for_each(|(i, &x)| visit(i, x)),
            Self::Integer(values) => {
                values.iter().enumerate().for_each(|(i, &x)| visit(i, f64::from(x)));
            }
            Self::Sparse { rows, values } => {
                rows.iter().zip(*values).for_each(|(&i, &x)| visit(i as usize, x));
            }
        }
    }

    /// Adds `map(x)` to the row of each stored value.
    #[inline(always)]
    pub fn add_to(&self, target: &mut [f64], map: impl Fn(f64) -> f64) {
        match self {
            Self::Real(x) => target.iter_mut().zip(&**x).for_each(move |(t, &x)| *t += map(x)),
            Self::Integer(x) => {
                target.iter_mut().zip(*x).for_each(move |(t, &x)| *t += map(f64::from(x)));
            }
            Self::Sparse { .. } => self.for_each(|i, x| target[i] += map(x)),
        }
    }

    /// Writes `map(x)` for the rows from `first` on.
    #[inline(always)]
    pub fn write(&self, first: usize, target: &mut [f64], map: impl Fn(f64) -> f64 + Copy) {
        vectorized(
            #[inline(always)]
            move || match self {
                Self::Real(values) => {
                    target.iter_mut().zip(&values[first..]).for_each(move |(t, &x)| *t = map(x));
                }
                Self::Integer(values) => {
                    let pairs = target.iter_mut().zip(&values[first..]);
                    pairs.for_each(move |(t, &x)| *t = map(f64::from(x)));
                }
                Self::Sparse { rows, values } => {
                    target.fill(map(0.0));
                    let start = rows.partition_point(|&i| (i as usize) < first);
                    for (&i, &x) in rows[start..].iter().zip(&values[start..]) {
                        let Some(slot) = target.get_mut(i as usize - first) else { break };
                        *slot = map(x);
                    }
                }
            },
        );
    }

    /// Writes the values at the listed rows, which increase.
    pub fn gather(&self, listed: &[usize], target: &mut [f64]) {
        if listed.last() == Some(&listed.len().wrapping_sub(1)) {
            return self.write(0, &mut target[..listed.len()], |x| x);
        }
        let slots = target.iter_mut().zip(listed);
        match self {
            Self::Real(values) => slots.for_each(|(t, &i)| *t = values[i]),
            Self::Integer(values) => slots.for_each(|(t, &i)| *t = f64::from(values[i])),
            Self::Sparse { rows, values } => slots.for_each(|(t, &i)| {
                *t = rows.binary_search(&(i as i32)).map_or(0.0, |k| values[k]);
            }),
        }
    }

    /// `Σ (x - center) v` for a vector `v` that sums to zero whenever `center` is not zero.
    #[inline(always)]
    pub fn centered_dot(&self, center: f64, vector: &[f64]) -> f64 {
        match self {
            Self::Real(values) => sum_pairs(values, vector, move |x, v| (x - center) * v),
            Self::Integer(values) => {
                sum_pairs(values, vector, move |x, v| (f64::from(x) - center) * v)
            }
            Self::Sparse { rows, values } => {
                rows.iter().zip(*values).map(|(&i, x)| x * vector[i as usize]).sum()
            }
        }
    }

    /// `Σ w term(x)` over all rows.
    #[inline(always)]
    pub(super) fn weighted_sum(&self, rows: &Rows, term: impl Fn(f64) -> f64 + Copy) -> f64 {
        vectorized(
            #[inline(always)]
            move || match (self, &rows.weights) {
                (Self::Real(x), None) => sum_pairs(x, x, move |x, _| term(x)),
                (Self::Real(x), Some(w)) => sum_pairs(x, &w.values, move |x, w| w * term(x)),
                (Self::Integer(x), None) => sum_pairs(x, x, move |x, _| term(f64::from(x))),
                (Self::Integer(x), Some(w)) => {
                    sum_pairs(x, &w.values, move |x, w| w * term(f64::from(x)))
                }
                (Self::Sparse { .. }, _) => {
                    let (mut sum, mut unstored) = (0.0, rows.total);
                    self.for_each(|i, x| {
                        sum += rows.weight(i) * term(x);
                        unstored -= rows.weight(i);
                    });
                    sum + unstored.max(0.0) * term(0.0)
                }
            },
        )
    }

    /// The first row that is missing or infinite.
    pub fn first_unusable(&self) -> Option<usize> {
        if let Self::Integer(values) = self {
            let least = vectorized(
                #[inline(always)]
                || values.iter().copied().fold(0, i32::min),
            );
            let position = || values.iter().position(|&x| x == MISSING_INTEGER);
            return (least == MISSING_INTEGER).then(position).flatten();
        }
        if let Self::Real(values) = self {
            let zero_if_finite = vectorized(
                #[inline(always)]
                || sum_pairs(values, values, |x, _| x * 0.0),
            );
            return zero_if_finite.is_nan().then(|| values.iter().position(|x| !x.is_finite()))?;
        }
        let mut first = None;
        self.for_each(|i, x| first = first.or((!x.is_finite()).then_some(i)));
        first
    }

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

/// Splits a matrix that is stored by columns.
pub fn real_columns(values: &[f64], rows: usize) -> Vec<Column<'_>> {
    values.chunks_exact(rows).map(Column::from).collect()
}

pub fn matrix_columns(matrix: &crate::linalg::Matrix) -> Vec<Column<'_>> {
    use crate::linalg::Columns;
    (0..matrix.ncols()).map(|j| matrix.col(j).into()).collect()
}
