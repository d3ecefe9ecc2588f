//! Reading a path: its knots, and any point between them.

use crate::base::error::{Fault, Result, reserve};
use crate::data::{Design, Response};

/// Columns and their coefficients. A column may appear twice.
pub type Terms = Vec<(usize, f64)>;

/// Non-zero coefficients, knot after knot, as in a compressed sparse column matrix.
#[derive(Debug, Clone)]
pub struct KnotStore {
    starts: Vec<i32>,
    columns: Vec<i32>,
    values: Vec<f64>,
}

impl KnotStore {
    pub fn with_capacity(knots: usize, values: usize) -> Self {
        let mut starts = Vec::with_capacity(knots + 1);
        starts.push(0);
        Self { starts, columns: Vec::with_capacity(values), values: Vec::with_capacity(values) }
    }

    pub fn push(&mut self, terms: impl Iterator<Item = (usize, f64)>) -> Result<()> {
        let (first, most) = (self.values.len(), terms.size_hint().1.unwrap_or_default());
        reserve(&mut self.columns, most)?;
        reserve(&mut self.values, most)?;
        self.columns.resize(first + most, 0);
        self.values.resize(first + most, 0.0);
        let (columns, values, mut count) =
            (&mut self.columns[first..], &mut self.values[first..], 0);
        terms.for_each(|(column, value)| {
            (columns[count], values[count]) = (column as i32, value);
            count += 1;
        });
        self.columns.truncate(first + count);
        self.values.truncate(first + count);
        self.starts.push(self.values.len().try_into().map_err(|_| Fault::PathTooLong)?);
        Ok(())
    }

    pub fn pop(&mut self) {
        self.starts.pop();
        let kept = self.starts[self.starts.len() - 1] as usize;
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    pub fn knots(&self) -> Knots<'_> {
        Knots { starts: &self.starts, columns: &self.columns, values: &self.values }
    }

    /// Restates coefficients for unit norms in the caller's units. Returns each knot's intercept.
    pub fn restate(&mut self, design: &Design, response: &Response) -> Result<Vec<f64>> {
        let restate = |ends: &[i32]| {
            let range = ends[0] as usize..ends[1] as usize;
            let columns = self.columns[range.clone()].iter().map(|&j| j as usize);
            design.restate(response, columns.zip(&mut self.values[range]))
        };
        self.starts.windows(2).map(restate).collect()
    }
}

/// A view of a path's coefficients, which may also come from a saved fit.
#[derive(Debug, Clone, Copy)]
pub struct Knots<'a> {
    pub starts: &'a [i32],
    pub columns: &'a [i32],
    pub values: &'a [f64],
}

/// A point of the path: `fraction` of the way from `knot` to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    pub knot: usize,
    pub fraction: f64,
}

/// A column that enters with a sign just after `knot`, or with sign zero has left at it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    pub knot: usize,
    pub column: usize,
    pub sign: i32,
}

impl Position {
    pub fn at(knot: usize) -> Self {
        Self { knot, fraction: 0.0 }
    }

    /// Where decreasing `knots` reach `lambda`, or the nearer end if they do not.
    pub fn of_lambda(knots: &[f64], lambda: f64) -> Self {
        match knots.partition_point(|&knot| knot >= lambda) {
            0 => Self::at(0),
            below if below == knots.len() => Self::at(below - 1),
            below => {
                let (upper, lower) = (knots[below - 1], knots[below]);
                Self { knot: below - 1, fraction: (upper - lambda) / (upper - lower) }
            }
        }
    }

    /// The value at this point of something that is linear between knots.
    pub fn interpolate(self, at_knots: &[f64]) -> f64 {
        self.shares().map(|(knot, share)| share * at_knots[knot]).sum()
    }

    /// The one or two knots that make up this point, with their shares.
    pub fn shares(self) -> impl Iterator<Item = (usize, f64)> {
        let both = [(self.knot, 1.0 - self.fraction), (self.knot + 1, self.fraction)];
        both.into_iter().filter(|&(_, share)| share > 0.0)
    }
}

impl<'a> Knots<'a> {
    /// Refuses saved knots that are not `count` models of a design of this width.
    pub fn checked(self, count: usize, width: usize) -> Result<Self> {
        let sound = self.starts.len() == count + 1
            && self.starts[0] == 0
            && self.starts.is_sorted()
            && self.starts[count] as usize == self.columns.len()
            && self.columns.len() == self.values.len()
            && self.columns.iter().fold(true, |all, &j| all & ((j as usize) < width));
        Ok(sound.then_some(self).ok_or(Fault::DamagedKnots)?)
    }

    pub fn count(self) -> usize {
        self.starts.len() - 1
    }

    pub fn at(self, knot: usize) -> impl Iterator<Item = (usize, f64)> + 'a {
        let range = self.starts[knot] as usize..self.starts[knot + 1] as usize;
        self.columns[range.clone()].iter().zip(&self.values[range]).map(|(&j, &b)| (j as usize, b))
    }

    /// Terms that add up to the coefficients at `position`. A column may appear twice.
    pub fn terms(self, position: Position) -> impl Iterator<Item = (usize, f64)> + 'a {
        position.shares().flat_map(move |(k, share)| self.at(k).map(move |(j, b)| (j, share * b)))
    }

    pub fn coefficients(self, position: Position, width: usize) -> Vec<f64> {
        let mut coefficients = vec![0.0; width];
        self.terms(position).for_each(|(j, b)| coefficients[j] += b);
        coefficients
    }

    /// Entries and drops in the order they happen.
    pub fn changes(self, width: usize) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut last_seen = vec![usize::MAX; width];
        for knot in 0..self.count() {
            for (column, value) in self.at(knot) {
                if knot > 0 && last_seen[column] != knot - 1 {
                    changes.push(Change { knot: knot - 1, column, sign: value.signum() as i32 });
                }
                last_seen[column] = knot;
            }
            if knot > 0 {
                let gone = self.at(knot - 1).filter(|&(column, _)| last_seen[column] != knot);
                changes.extend(gone.map(|(column, _)| Change { knot, column, sign: 0 }));
            }
        }
        changes
    }

    /// `Σ multipliers[j] |b[j]|` at each knot.
    pub fn norms(self, multipliers: &[f64]) -> Vec<f64> {
        (0..self.count()).map(|k| self.at(k).map(|(j, b)| multipliers[j] * b.abs()).sum()).collect()
    }

    /// The first point at which the weighted L1 norm reaches `norm`, given its `norms` at knots.
    pub fn position_of_norm(self, multipliers: &[f64], norms: &[f64], norm: f64) -> Position {
        let Some(next) = norms.iter().position(|&reached| reached >= norm) else {
            return Position::at(self.count() - 1);
        };
        if next == 0 || norms[next] == norm {
            return Position::at(next);
        }
        // The norm is convex along a step, with a kink wherever a coefficient crosses zero, so
        // Newton's method from the far end lands on the crossing in a few moves.
        let [from, to] =
            [next - 1, next].map(|k| self.coefficients(Position::at(k), multipliers.len()));
        let mut fraction: f64 = 1.0;
        loop {
            let (mut excess, mut slope) = (-norm, 0.0);
            for ((a, b), multiplier) in from.iter().zip(&to).zip(multipliers) {
                let value = a + fraction * (b - a);
                excess += multiplier * value.abs();
                slope += multiplier * (b - a) * if value == 0.0 { *a } else { value }.signum();
            }
            let earlier = fraction - excess / slope;
            if excess <= 1e-14 * norm || !(0.0..fraction).contains(&earlier) {
                return Position { knot: next - 1, fraction };
            }
            fraction = earlier;
        }
    }
}
