//! The path as the engine writes it down.

use super::{Knots, Options, Position, Stop};
use crate::design::{Design, Response};
use crate::error::{Error, Result, reserve};
use crate::linalg::dot;

/// Non-zero coefficients, knot after knot, as in a compressed sparse column matrix.
#[derive(Debug, Clone)]
pub struct Path {
    pub lambdas: Vec<f64>,
    pub starts: Vec<i32>,
    pub columns: Vec<i32>,
    pub values: Vec<f64>,
    pub stop: Stop,
    /// The fall in the residual sum of squares, ridge included, on the way to each knot.
    gains: Vec<f64>,
    pending_gain: f64,
    total: f64,
}

impl Path {
    pub(super) fn new(total: f64, expected_size: usize) -> Self {
        let (knots, values) = (2 * expected_size + 2, expected_size * expected_size);
        let mut starts = Vec::with_capacity(knots);
        starts.push(0);
        Self {
            lambdas: Vec::with_capacity(knots),
            starts,
            columns: Vec::with_capacity(values),
            values: Vec::with_capacity(values),
            stop: Stop::Complete,
            gains: Vec::with_capacity(knots),
            pending_gain: 0.0,
            total,
        }
    }

    /// The residual sum of squares at the last knot, to within rounding of the total.
    pub(super) fn remaining(&self) -> f64 {
        (self.total - self.gains.iter().sum::<f64>()).max(0.0)
    }

    pub(super) fn explain(&mut self, gain: f64) {
        self.pending_gain += gain;
    }

    pub(super) fn push(
        &mut self,
        lambda: f64,
        terms: impl Iterator<Item = (usize, f64)>,
    ) -> Result<()> {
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
        let too_long = |_| Error::invalid("max_steps", "is needed: the path is too long to store.");
        self.starts.push(self.values.len().try_into().map_err(too_long)?);
        self.lambdas.push(lambda);
        self.gains.push(std::mem::take(&mut self.pending_gain));
        Ok(())
    }

    pub(super) fn pop(&mut self) {
        self.lambdas.pop();
        self.starts.pop();
        self.pending_gain += self.gains.pop().unwrap_or_default();
        let kept = self.starts[self.lambdas.len()] as usize;
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    pub(super) fn forget(&mut self) {
        while !self.lambdas.is_empty() {
            self.pop();
        }
    }

    pub(super) fn relabel_last(&mut self, lambda: f64) {
        self.lambdas.pop();
        self.lambdas.push(lambda);
    }

    pub(super) fn finish(mut self, stop: Stop, lambda_unit: f64, min_lambda: f64) -> Self {
        self.stop = stop;
        self.lambdas.iter_mut().for_each(|lambda| *lambda *= lambda_unit);
        let last = self.lambdas[self.last().knot];
        // The round trip through the engine's units must not put `min_lambda` beyond the end.
        if stop == Stop::MinLambda && (last - min_lambda).abs() <= 1e-14 * min_lambda {
            self.relabel_last(min_lambda);
        }
        self
    }

    pub fn knots(&self) -> Knots<'_> {
        Knots { starts: &self.starts, columns: &self.columns, values: &self.values }
    }

    pub fn last(&self) -> Position {
        Position::at(self.lambdas.len() - 1)
    }

    pub fn position(&self, lambda: f64) -> Position {
        Position::of_lambda(&self.lambdas, lambda)
    }

    /// The residual sum of squares of the unit-norm response at each knot, ridge included.
    pub fn unexplained(&self, design: &Design, response: &Response, ridged: bool) -> Vec<f64> {
        let mut left = self.remaining();
        // That difference has few digits left when the fit is close.
        if left < 1e-4 && !ridged {
            let mut fit = vec![0.0; design.height()];
            design.combine(self.knots().terms(self.last()), &mut fit);
            fit.iter_mut().zip(&response.values).for_each(|(fit, y)| *fit -= y);
            left = dot(&fit, &fit);
        }
        let mut sums = vec![0.0; self.gains.len()];
        for (sum, gain) in sums.iter_mut().zip(&self.gains).rev() {
            *sum = left;
            left += gain;
        }
        sums
    }

    /// The norm of the caller's residual at each knot.
    pub fn residual_norms(
        &self,
        design: &Design,
        response: &Response,
        options: &Options,
    ) -> Vec<f64> {
        let mut squares = self.unexplained(design, response, options.ridge > 0.0);
        if options.ridge > 0.0 {
            for (knot, sum) in squares.iter_mut().enumerate() {
                let scaled = self.knots().at(knot).map(|(j, b)| b * options.shrinkage(design, j));
                *sum = (*sum - options.ridge * scaled.map(|b| b * b).sum::<f64>()).max(0.0);
            }
        }
        squares.iter().map(|sum| sum.sqrt() * response.scaling.norm).collect()
    }

    /// Restates the coefficients for the caller's columns, and returns each knot's intercept.
    pub fn into_caller_units(
        mut self,
        design: &Design,
        response: &Response,
    ) -> Result<(Self, Vec<f64>)> {
        let mut intercepts = Vec::with_capacity(self.lambdas.len());
        for range in self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize) {
            let columns = self.columns[range.clone()].iter().map(|&j| j as usize);
            intercepts.push(design.restate(response, columns.zip(&mut self.values[range]))?);
        }
        Ok((self, intercepts))
    }
}
