//! The path as the engine writes it down.

use super::{KnotStore, Knots, Options, Position, Route};
use crate::base::error::Result;
use crate::data::{Design, Response};
use crate::linalg::dot;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Complete,
    MaxSteps,
    MaxSize,
    MinLambda,
    /// Least squares would need columns that differ from others by little more than rounding.
    Collinear,
    /// The model explains nearly all of the deviance.
    Saturated,
    /// The likelihood has no finite maximum.
    Separated,
}

#[derive(Debug, Clone)]
pub struct Path {
    pub lambdas: Vec<f64>,
    pub stop: Stop,
    pub route: Route,
    store: KnotStore,
    /// The fall in the residual sum of squares, ridge included, on the way to each knot.
    gains: Vec<f64>,
    pending_gain: f64,
    total: f64,
}

impl Path {
    pub(super) fn new(route: Route, total: f64, expected_size: usize) -> Self {
        let knots = 2 * expected_size + 2;
        Self {
            lambdas: Vec::with_capacity(knots),
            route,
            store: KnotStore::with_capacity(knots, expected_size * expected_size),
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
        self.store.push(terms)?;
        self.lambdas.push(lambda);
        self.gains.push(std::mem::take(&mut self.pending_gain));
        Ok(())
    }

    pub(super) fn pop(&mut self) {
        self.lambdas.pop();
        self.store.pop();
        self.pending_gain += self.gains.pop().unwrap_or_default();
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
        self.store.knots()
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
                let ridged = |(j, b): (usize, f64)| {
                    options.ridge_on(j) * (b * options.shrinkage(design, j)).powi(2)
                };
                *sum = (*sum - self.knots().at(knot).map(ridged).sum::<f64>()).max(0.0);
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
        let intercepts = self.store.restate(design, response)?;
        Ok((self, intercepts))
    }
}
