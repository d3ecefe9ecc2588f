//! Thresholds for the lasso and basis pursuit, from the data alone.

use super::controls::Controls;
use super::covariance::Law;
use crate::design::{Design, Response};
use crate::error::{Error, Result};
use crate::path::{self, Options, Path};
use crate::random::Seed;
use crate::runtime::Runtime;
use crate::select::least_squares;
use crate::signs::{Finding, Recovery, Verdict};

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
        self.calibrate(&self.controls()?, lambda)
    }

    /// Few at a time: a fit with many extra columns shrinks them all, and the threshold with them.
    fn controls(&self) -> Result<Controls<'_>> {
        self.design.share_gram(self.runtime)?;
        let per_fit = (self.design.width() / 10).clamp(1, Controls::MOST_PER_FIT);
        let controls = Controls::new(self.design, self.law, per_fit, self.runtime)?;
        self.check_columns(&controls)?;
        Ok(controls)
    }

    fn calibrate(&self, controls: &Controls, lambda: f64) -> Result<f64> {
        let Self { design, response, runtime, .. } = *self;
        // The largest of these rounds is passed by one more with a chance of half the level.
        let rounds = (2.0 / self.fwer).ceil() as usize - 1;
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
        // A lucky null column takes its share of the noise with it, in every round. The controls
        // compete for what is left, so they fall short just when the threshold is needed.
        let luck =
            2.0 * (2.0 * design.width() as f64 / self.fwer).ln() / design.rows().dimension() as f64;
        Ok(crate::linalg::largest_magnitude(largest) * (1.0 + luck) * self.unit())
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

    /// Where lambda falls to a fixed multiple of the noise left in the residual. The lambda that
    /// predicts best will not do: it is small just when null columns are lucky.
    fn lambda(&self, path: &Path, controls: &Controls) -> f64 {
        let (width, dimension) =
            (self.design.width() as f64, self.design.rows().dimension() as f64);
        let multiple = controls.own_share * (1.0 + (width / dimension).ln().max(0.0)).sqrt()
            / dimension.sqrt();
        let norms = path.residual_norms(self.design, self.response, &Options::LASSO);
        let below =
            path.lambdas.iter().zip(&norms).find(|&(&lambda, norm)| lambda <= multiple * norm);
        below.map_or(0.0, |(_, norm)| multiple * norm)
    }

    /// Thresholds basis pursuit if `pursue`, and otherwise the lasso.
    pub fn recover(&self, pursue: bool) -> Result<Recovery> {
        let Self { design, response, runtime, .. } = *self;
        let options = Options { standardize: self.standardize, ..Options::default() };
        let (path, controls) =
            (path::solve(design, response, &options, runtime)?, self.controls()?);
        let lambda = if pursue { 0.0 } else { self.lambda(&path, &controls) };
        // Without noise no control enters, and only rounding is left to remove.
        let threshold = self.calibrate(&controls, lambda)?.max(1e-9 * self.unit());
        let coefficients = path.knots().coefficients(path.position(lambda), design.width());
        let effect = |j: usize| (j, coefficients[j] * options.shrinkage(design, j) * self.unit());
        let mut effects: Vec<(usize, f64)> = design.varying().into_iter().map(effect).collect();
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

        let runner_up = rest.first().copied();
        Ok(Recovery {
            findings,
            threshold,
            sigma: refit.sigma,
            runner_up,
            estimate: refit.estimate,
        })
    }
}
