//! Thresholds for the lasso and basis pursuit, from the data alone.

use super::controls::{Controls, Variation};
use super::population::{Moments, Population};
use crate::base::error::{Fault, Result};
use crate::base::random::Seed;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::signs::{Recovery, Selector, Verdict};
use crate::solve::{self, Options, Path};

/// What a threshold is calibrated on.
pub struct Thresholded<'a> {
    design: Design<'a>,
    response: Response,
    population: Population,
    standardize: bool,
    fwer: f64,
    seed: Seed,
    runtime: &'a Runtime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Lasso,
    BasisPursuit,
}

impl<'a> Thresholded<'a> {
    pub fn new(
        design: &'a Design<'a>,
        y: &[f64],
        moments: Moments,
        standardize: bool,
        (fwer, seed): (f64, Seed),
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (response, population) =
            (design.response(y)?, Population::new(design, y, moments, runtime)?);
        let design = design.for_many_fits(runtime)?;
        Ok(Self { design, response, population, standardize, fwer, seed, runtime })
    }

    /// The threshold for coefficients in the caller's units, each times its `column_scale`.
    pub fn threshold(&self, lambda: f64) -> Result<f64> {
        let controls = self.controls()?;
        let covered: Vec<usize> = controls.covered().collect();
        if let Some(column) = self.design.varying().into_iter().find(|j| !covered.contains(j)) {
            return Err(Fault::DependentColumn { column }.into());
        }
        self.calibrate(&controls, lambda)
    }

    /// Few at a time: a fit with many extra columns shrinks them all, and the threshold with them.
    fn controls(&self) -> Result<Controls<'_>> {
        let per_fit = (self.design.width() / 10).clamp(1, Controls::MOST_PER_FIT);
        Controls::new(&self.design, &self.population, (per_fit, Variation::Permuted), self.runtime)
    }

    fn calibrate(&self, controls: &Controls, lambda: f64) -> Result<f64> {
        let Self { ref design, ref response, runtime, .. } = *self;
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

    /// Where lambda falls to a fixed multiple of the noise left in the residual. The lambda that
    /// predicts best will not do: it is small just when null columns are lucky.
    fn lambda(&self, path: &Path, controls: &Controls) -> f64 {
        let (width, dimension) =
            (self.design.width() as f64, self.design.rows().dimension() as f64);
        let multiple = controls.own_share * (1.0 + (width / dimension).ln().max(0.0)).sqrt()
            / dimension.sqrt();
        let norms = path.residual_norms(&self.design, &self.response, &Options::LASSO);
        let below =
            path.lambdas.iter().zip(&norms).find(|&(&lambda, norm)| lambda <= multiple * norm);
        below.map_or(0.0, |(_, norm)| multiple * norm)
    }

    /// A threshold knows nothing of stand-ins or of uneven noise, so what passes it must also pass
    /// the `selector`'s test.
    pub fn recover(&self, selector: &Selector, y: &[f64], base: Base) -> Result<Recovery> {
        let Self { ref design, ref response, runtime, .. } = *self;
        let options = Options { standardize: self.standardize, ..Options::default() };
        let (path, controls) =
            (solve::exact_path(design, response, &options, runtime)?, self.controls()?);
        let lambda = if base == Base::BasisPursuit { 0.0 } else { self.lambda(&path, &controls) };
        // Without noise no control enters, and only rounding is left to remove.
        let threshold = self.calibrate(&controls, lambda)?.max(1e-9 * self.unit());
        let coefficients = path.knots().coefficients(path.position(lambda), design.width());
        let effect = |j: usize| (j, coefficients[j] * options.shrinkage(design, j) * self.unit());
        let mut effects: Vec<(usize, f64)> = design.varying().into_iter().map(effect).collect();
        effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let (kept, rest) =
            effects.split_at(effects.partition_point(|(_, size)| size.abs() > threshold));
        let columns: Vec<usize> = kept.iter().map(|&(j, _)| j).collect();
        let mut analysis = selector.analyse(y)?;
        let evidence = analysis.test_each(&columns)?;
        let mut findings = analysis.judge(&columns, evidence);
        for (finding, (_, effect)) in findings.iter_mut().zip(kept) {
            if finding.evidence.estimate * effect <= 0.0 {
                finding.verdict = Verdict::Weak;
            }
        }
        Ok(Recovery { threshold, ..analysis.report(findings, rest.first().copied())? })
    }
}
