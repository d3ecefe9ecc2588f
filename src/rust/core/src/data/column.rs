//! One column as the caller holds it.

use super::{Calls, Rows};
use crate::linalg::{Columns, Matrix, Operand, sum_pairs, vectorized};
use std::borrow::Cow;

/// R's missing integer.
const MISSING_INTEGER: i32 = i32::MIN;
#[derive(Debug, Clone)]
pub enum Column<'a> {
    Real(Cow<'a, [f64]>),
    Integer(&'a [i32]),
    Genotypes(Calls<'a>),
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

impl Column<'_> {
    /// The number of stored values.
    pub fn stored(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Genotypes(calls) => calls.people(),
            Self::Sparse { values, .. } => values.len(),
        }
    }

    pub fn borrowed(&self) -> Column<'_> {
        match self {
            Self::Real(values) => Column::Real(Cow::Borrowed(values)),
            Self::Genotypes(calls) => Column::Genotypes(calls.borrowed()),
            other => other.clone(),
        }
    }

    /// Calls `visit(row, value)` for each stored value.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Genotypes(calls) => (0..calls.people()).for_each(|i| visit(i, calls.at(i))),
            Self::Real(values) => values.iter().enumerate().for_each(|(i, &x)| visit(i, x)),
            Self::Integer(values) => {
                values.iter().enumerate().for_each(|(i, &x)| visit(i, f64::from(x)));
            }
            Self::Sparse { rows, values } => {
                rows.iter().zip(*values).for_each(|(&i, &x)| visit(i as usize, x));
            }
        }
    }

    /// Whether `holds(row, value)` for each stored value, up to the first for which it does not.
    pub fn all(&self, mut holds: impl FnMut(usize, f64) -> bool) -> bool {
        match self {
            Self::Genotypes(calls) => (0..calls.people()).all(|i| holds(i, calls.at(i))),
            Self::Real(values) => values.iter().enumerate().all(|(i, &x)| holds(i, x)),
            Self::Integer(values) => {
                values.iter().enumerate().all(|(i, &x)| holds(i, f64::from(x)))
            }
            Self::Sparse { rows, values } => {
                rows.iter().zip(*values).all(|(&i, &x)| holds(i as usize, x))
            }
        }
    }

    /// Adds `map(x)` to the row of each stored value.
    #[inline(always)]
    pub fn add_to(&self, target: &mut [f64], map: impl Fn(f64) -> f64 + Copy) {
        match self {
            Self::Real(x) => target.iter_mut().zip(&**x).for_each(move |(t, &x)| *t += map(x)),
            Self::Integer(x) => {
                target.iter_mut().zip(*x).for_each(move |(t, &x)| *t += map(f64::from(x)));
            }
            Self::Genotypes(calls) => calls.stretches(
                map,
                #[inline(always)]
                |first, values| {
                    target[first..].iter_mut().zip(values).for_each(|(t, x)| *t += x);
                },
            ),
            Self::Sparse { .. } => self.for_each(|i, x| target[i] += map(x)),
        }
    }

    /// Writes `map(x)` for the rows from `first` on.
    #[inline(always)]
    pub fn write(&self, first: usize, target: &mut [f64], map: impl Fn(f64) -> f64 + Copy) {
        vectorized(
            #[inline(always)]
            move || match self {
                Self::Genotypes(calls) => calls.write(first, target, map),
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

    /// Writes the values at the listed rows.
    pub fn gather(&self, listed: &[usize], target: &mut [f64]) {
        if let [first, .., last] = *listed
            && last.checked_sub(first) == Some(listed.len() - 1)
            && listed.is_sorted()
        {
            return self.write(first, &mut target[..listed.len()], |x| x);
        }
        let slots = target.iter_mut().zip(listed);
        match self {
            Self::Genotypes(calls) => slots.for_each(|(t, &i)| *t = calls.at(i)),
            Self::Real(values) => slots.for_each(|(t, &i)| *t = values[i]),
            Self::Integer(values) => slots.for_each(|(t, &i)| *t = f64::from(values[i])),
            Self::Sparse { rows, values } => slots.for_each(|(t, &i)| {
                *t = rows.binary_search(&(i as i32)).map_or(0.0, |k| values[k]);
            }),
        }
    }

    /// `Σ (x - center) v` for a vector `v` that sums to zero whenever `center` is not zero.
    #[inline(always)]
    pub fn centered_dot<T: Operand>(&self, center: f64, vector: &[T]) -> T {
        match self {
            Self::Genotypes(calls) => {
                let mut sum = T::default();
                calls.stretches(
                    move |x| x - center,
                    #[inline(always)]
                    |first, values| sum = sum + T::dot_mapped(values, |x| x, &vector[first..]),
                );
                sum
            }
            Self::Real(values) => T::dot_mapped(values, move |x| x - center, vector),
            Self::Integer(values) => T::dot_mapped(values, move |x| f64::from(x) - center, vector),
            Self::Sparse { rows, values } => {
                let mut sum = T::default();
                for (&i, &x) in rows.iter().zip(*values) {
                    sum = sum + vector[i as usize] * x;
                }
                sum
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
                (Self::Genotypes(calls), None) => calls.sum(term),
                (Self::Genotypes(calls), Some(w)) => {
                    let mut sum = 0.0;
                    calls.stretches(
                        term,
                        #[inline(always)]
                        |first, terms| sum += sum_pairs(terms, &w.values[first..], |x, w| x * w),
                    );
                    sum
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
        if let Self::Genotypes(_) = self {
            return None;
        }
        let mut first = None;
        self.for_each(|i, x| first = first.or((!x.is_finite()).then_some(i)));
        first
    }
}

pub fn matrix_columns(matrix: &Matrix) -> Vec<Column<'_>> {
    (0..matrix.ncols()).map(|j| matrix.col(j).into()).collect()
}
