//! Thresholds for the lasso and basis pursuit, from the data alone.

use super::controls::Controls;
use super::covariance::Law;
use crate::design::{Design, Response};
use crate::error::{Error, Result};
use crate::path::Options;
use crate::random::Seed;
use crate::runtime::Runtime;
use crate::select::{generalized_cv, least_squares};
use crate::signs::{Finding, Recovery, Verdict};

fn env(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// What a threshold is calibrated on.
pub struct Thresholded<'a> {
    pub design: &'a Design<'a>,
    pub response: &'a Response,
    pub law: &'a Law,
    pub standardize: bool,
    pub fwer: f64,
    pub seed: Seed,
    pub runtime: &'a Runtime,
}

impl Thresholded<'_> {
    /// The threshold for coefficients in the caller's units, each times its `column_scale`.
    pub fn threshold(&self, lambda: f64) -> Result<f64> {
        let Self { design, response, runtime, .. } = *self;
        let per_fit = ((design.width() as f64 / env("SL_F", 10.0)) as usize).clamp(1, 30);
        let controls = Controls::new(design, self.law, per_fit, runtime)?;
        self.check_columns(&controls)?;
        let rounds = (env("SL_R", 2.0) / self.fwer).ceil() as usize - 1;
        let largest =
            runtime.map(0..rounds, rounds * design.stored() * design.width(), |round| {
                let mut generator = self.seed.child(round).generator();
                Ok(controls.round(
                    response,
                    self.standardize,
                    &[lambda],
                    &mut generator,
                    runtime,
                )?[0])
            })?;
        Ok(crate::linalg::largest_magnitude(largest) * env("SL_M", 1.0) * self.unit())
    }

    /// The standard deviation of a column if the fit is standardised, and otherwise one.
    pub fn column_scale(&self, j: usize) -> f64 {
        if self.standardize { self.design.scaling(j).norm / self.root_rows() } else { 1.0 }
    }

    fn root_rows(&self) -> f64 {
        (self.design.rows().dimension() as f64).sqrt()
    }

    /// Turns a penalised size for a unit-norm response into the threshold's units.
    fn unit(&self) -> f64 {
        self.response.scaling.norm / if self.standardize { self.root_rows() } else { 1.0 }
    }

    fn check_columns(&self, controls: &Controls) -> Result<()> {
        let design = self.design;
        if controls.covered().count() < design.varying().len() {
            let reason = "has duplicated or dependent columns, and a threshold cannot tell which \
                          of them matters. The default method of recover_signs() can.";
            return Err(Error::invalid("x", reason));
        }
        // Normal columns have a kurtosis of 3, and rarely show more than this in a sample.
        let rows = design.height() as f64;
        let most = 5.0 + 60.0 / rows.sqrt();
        if let Some(j) = design.kurtoses(self.runtime)?.iter().position(|sum| sum * rows > most) {
            let reason = format!(
                "has a column (number {}) that is dominated by a few rows, so Gaussian controls \
                 cannot stand in for it. The default method of recover_signs() can handle it.",
                j + 1
            );
            return Err(Error::invalid("x", reason));
        }
        Ok(())
    }

    /// Thresholds basis pursuit if `pursue`, and otherwise the lasso that predicts best.
    pub fn recover(&self, pursue: bool) -> Result<Recovery> {
        let Self { design, response, runtime, .. } = *self;
        let options = Options { standardize: self.standardize, ..Options::default() };
        let (path, knot) = if pursue {
            let path = crate::path::solve(design, response, &options, runtime)?;
            let end = path.last().knot;
            (path, end)
        } else {
            generalized_cv(design, response, &options, design.rows().dimension(), runtime)?
        };
        let threshold = self.threshold(path.lambdas[knot])?;
        let effect = |(j, b): (usize, f64)| (j, b * options.shrinkage(design, j) * self.unit());
        let mut effects: Vec<(usize, f64)> = path.knots().at(knot).map(effect).collect();
        effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let (kept, rest) =
            effects.split_at(effects.partition_point(|(_, size)| size.abs() > threshold));
        let columns: Vec<usize> = kept.iter().map(|&(j, _)| j).collect();
        let refit = least_squares(design, response, &columns, runtime)?;
        let errors = refit.standard_errors(design, runtime)?;
        let finding = |&(column, statistic): &(usize, f64)| {
            let agrees = refit.estimate.coefficients[column] * statistic > 0.0;
            let verdict = if agrees { Verdict::Confirmed } else { Verdict::Weak };
            Finding {
                column,
                statistic,
                standard_error: errors[column],
                verdict,
                rivals: Vec::new(),
            }
        };
        let findings = kept.iter().map(finding).collect();
        let unused = design.varying().first().map(|&j| (j, 0.0));
        let runner_up = rest.first().copied().or(unused.filter(|_| kept.is_empty()));
        Ok(Recovery {
            findings,
            threshold,
            sigma: refit.sigma,
            runner_up,
            estimate: refit.estimate,
        })
    }
}
