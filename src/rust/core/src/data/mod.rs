//! The caller's columns, seen as centred and of unit norm without being copied.

mod adjusted;
mod by_row;
mod calls;
mod column;
mod condensed;
mod derived;
mod gram;
mod integer_gram;
mod lanes;
mod products;
mod rows;
mod scaling;
mod sketch;
mod span;
mod summary;

pub use adjusted::Adjusted;
pub use calls::Calls;
pub use column::{Column, matrix_columns};
pub use rows::Rows;
pub use scaling::Scaling;
pub use sketch::{Rounded, Sketch};
pub use span::Span;
pub use summary::Summarised;

use crate::base::error::{Fault, Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::linalg::{Matrix, Operand, vectorized};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub struct Design<'a> {
    columns: Vec<Column<'a>>,
    scalings: Vec<Scaling>,
    rows: Rows,
    stored: usize,
    /// Only changed through `&mut self`, so that fits which share a design all take the same route.
    gram: Option<Arc<Matrix>>,
    sketch: OnceLock<Sketch>,
    by_row: OnceLock<Arc<by_row::ByRow>>,
}

/// The response, centred and of unit norm like the columns. All zero if it does not vary.
#[derive(Debug, Clone)]
pub struct Response {
    pub values: Vec<f64>,
    pub scaling: Scaling,
}

impl Response {
    /// Stands for a likelihood's links, which are neither centred nor scaled.
    pub fn of_links() -> Self {
        Self { values: Vec::new(), scaling: Scaling::UNIT }
    }
}

/// A vector made ready for inner products with many columns.
pub struct Probe<'v, T: Operand = f64>(Cow<'v, [T]>);

impl<'a> Design<'a> {
    pub fn new(mut columns: Vec<Column<'a>>, rows: Rows, runtime: &Runtime) -> Result<Self> {
        const NUMBERS_PER_COLUMN: f64 = 32.0;
        ensure_memory(NUMBERS_PER_COLUMN * columns.len() as f64 + 16.0 * rows.count as f64)?;
        let stored = columns.iter().map(Column::stored).sum();
        let width = block_width(stored, columns.len());
        let measured =
            runtime.map(columns.chunks_mut(width).enumerate(), 3 * stored, |(b, block)| {
                let positions = (b * width..).zip(block);
                positions.map(|(j, column)| column.scaling(&rows, j)).collect::<Result<Vec<_>>>()
            })?;
        Ok(Self::assemble(columns, measured.concat(), rows))
    }

    fn assemble(columns: Vec<Column<'a>>, scalings: Vec<Scaling>, rows: Rows) -> Self {
        let stored = columns.iter().map(Column::stored).sum();
        Self {
            columns,
            scalings,
            rows,
            stored,
            gram: None,
            sketch: OnceLock::new(),
            by_row: OnceLock::new(),
        }
    }

    /// The same design, borrowed.
    pub fn view(&self) -> Design<'_> {
        Design {
            gram: self.gram.clone(),
            sketch: self.sketch.clone(),
            by_row: self.by_row.clone(),
            ..self.select(0..self.width())
        }
    }

    /// The listed columns alone.
    pub fn select(&self, listed: impl Iterator<Item = usize>) -> Design<'_> {
        let (columns, scalings) =
            listed.map(|j| (self.columns[j].borrowed(), self.scalings[j])).unzip();
        Design::assemble(columns, scalings, self.rows.clone())
    }

    pub fn height(&self) -> usize {
        self.rows.count
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    pub fn scaling(&self, j: usize) -> &Scaling {
        &self.scalings[j]
    }

    pub fn varies(&self, j: usize) -> bool {
        self.scalings[j].norm > 0.0
    }

    /// The columns that vary.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.width()).filter(|&j| self.varies(j)).collect()
    }

    /// The number of values read by one pass over all columns.
    pub fn stored(&self) -> usize {
        self.stored
    }

    /// The number of columns that makes a task for a thread.
    fn block_width(&self) -> usize {
        block_width(self.stored, self.width())
    }

    /// Whether a dense copy, even a rounded one, would outweigh the columns themselves.
    pub fn is_sparse(&self) -> bool {
        self.stored < self.height() * self.width() / 4
    }

    /// Whether products of stored values alone are quicker than dense ones.
    pub fn is_very_sparse(&self) -> bool {
        self.stored < self.height() * self.width() / 8
    }

    pub fn response(&self, y: &[f64]) -> Result<Response> {
        let mut column = Column::from(y);
        let scaling = column.scaling(&self.rows, 0).map_err(|_| Fault::ResponseOutOfRange)?;
        let mut values = vec![0.0; y.len()];
        standardize(&column, scaling, &self.rows, 0, &mut values);
        Ok(Response { values, scaling })
    }

    /// The caller's units in a coefficient of one for the unit-norm column `j` and response.
    pub fn coefficient_unit(&self, response: &Response, j: usize) -> f64 {
        response.scaling.norm * self.scalings[j].reciprocal
    }

    /// Turns non-zero coefficients for unit norms into ones for the caller's units. Returns the
    /// intercept.
    pub fn restate<'b>(
        &self,
        response: &Response,
        terms: impl Iterator<Item = (usize, &'b mut f64)>,
    ) -> Result<f64> {
        let (mut intercept, mut smallest) = (response.scaling.mean(), 1.0);
        for (j, coefficient) in terms {
            *coefficient *= self.coefficient_unit(response, j);
            intercept -= *coefficient * self.scalings[j].mean();
            smallest = if coefficient.abs() < smallest { coefficient.abs() } else { smallest };
        }
        if smallest < f64::MIN_POSITIVE || !intercept.is_finite() {
            return Err(Fault::CoefficientOverflow.into());
        }
        Ok(intercept)
    }

    /// Calls `visit(row, value)` for column `j`'s stored values, which are scaled but only centred if
    /// it is dense. Returns the mean that this leaves.
    #[inline(always)]
    pub fn visit_unweighted(&self, j: usize, mut visit: impl FnMut(usize, f64)) -> f64 {
        let (column, scaling) = (&self.columns[j], self.scalings[j]);
        let center = if matches!(column, Column::Sparse { .. }) { 0.0 } else { scaling.center };
        column.for_each(|i, x| visit(i, (x - center) * scaling.reciprocal));
        ((scaling.center - center) + scaling.remainder) * scaling.reciprocal
    }

    /// Writes unit-norm column `j`.
    pub fn load(&self, j: usize, target: &mut [f64]) {
        standardize(&self.columns[j], self.scalings[j], &self.rows, 0, target);
    }

    pub fn unit_column(&self, j: usize) -> Vec<f64> {
        let mut values = vec![0.0; self.height()];
        self.load(j, &mut values);
        values
    }

    /// Column `j` in the caller's units.
    pub fn raw_column(&self, j: usize) -> Vec<f64> {
        let mut values = vec![0.0; self.height()];
        self.columns[j].write(0, &mut values, |x| x);
        values
    }

    /// The number of rows on which column `j` is not at its usual value, if most rows are.
    /// Otherwise it is half of them or more.
    pub fn unusual_rows(&self, j: usize) -> usize {
        let values = self.raw_column(j);
        // Boyer and Moore's vote.
        let vote = |(usual, lead): (f64, usize), &value: &f64| {
            if lead == 0 || value == usual { (value, lead + 1) } else { (usual, lead - 1) }
        };
        let (usual, _) = values.iter().fold((0.0, 0), vote);
        values.iter().filter(|&&value| value != usual).count() + self.rows.unseen
    }

    /// `vector` must be centred as the columns are.
    pub fn probe<'v, T: Operand>(&self, vector: &'v [T]) -> Probe<'v, T> {
        let mut values = Cow::Borrowed(&vector[..self.height()]);
        if self.rows.weights.is_some() {
            self.rows.weigh(0, values.to_mut());
        }
        Probe(values)
    }

    /// The inner product of each listed unit-norm column with the probe.
    pub fn dots<T: Operand>(
        &self,
        columns: impl Iterator<Item = usize>,
        probe: &Probe<T>,
        target: &mut [T],
    ) {
        vectorized(
            #[inline(always)]
            || {
                for (j, slot) in columns.zip(target) {
                    let Scaling { center, reciprocal, .. } = self.scalings[j];
                    *slot = self.columns[j].centered_dot(center, &probe.0) * reciprocal;
                }
            },
        );
    }

    pub fn dot(&self, j: usize, probe: &Probe) -> f64 {
        let mut product = [0.0];
        self.dots(std::iter::once(j), probe, &mut product);
        product[0]
    }

    /// Writes `Σ coefficient * unit-norm column`.
    pub fn combine(&self, terms: impl Iterator<Item = (usize, f64)>, target: &mut [f64]) {
        self.link(0.0, terms, target);
        self.rows.weigh(0, target);
    }

    /// The same plus an intercept, on rows that are not weighted.
    pub fn link(
        &self,
        intercept: f64,
        terms: impl Iterator<Item = (usize, f64)>,
        target: &mut [f64],
    ) {
        target.fill(0.0);
        let mut shift = -intercept;
        vectorized(
            #[inline(always)]
            || {
                for (j, coefficient) in terms {
                    let Scaling { center, remainder, reciprocal, .. } = self.scalings[j];
                    let column = &self.columns[j];
                    let skipped =
                        if matches!(column, Column::Sparse { .. }) { center } else { 0.0 };
                    let (slope, center) = (coefficient * reciprocal, center - skipped);
                    column.add_to(target, move |x| slope * (x - center));
                    shift += slope * (skipped + remainder);
                }
            },
        );
        target.iter_mut().for_each(|value| *value -= shift);
    }
}

fn standardize(column: &Column, scaling: Scaling, rows: &Rows, first: usize, target: &mut [f64]) {
    let Scaling { center, remainder, reciprocal, .. } = scaling;
    column.write(first, target, move |x| ((x - center) - remainder) * reciprocal);
    rows.weigh(first, target);
}

/// Columns for each task, so that a task is long enough to hand out and short enough to share.
fn block_width(stored: usize, width: usize) -> usize {
    const VALUES_PER_TASK: usize = 100_000;
    (VALUES_PER_TASK * width / stored.max(1)).clamp(1, 8192)
}
