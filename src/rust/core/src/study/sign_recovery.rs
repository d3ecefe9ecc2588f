//! Kopszak's comparison of sign estimators, on columns as given and with no intercept.

use super::Replicates;
use crate::base::error::Result;
use crate::base::random::{Generator, normals};
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::knockoff::{Controls, Moments, Population, Variation};
use crate::linalg::largest_magnitude;
use crate::signs::{Selector, Settings, Verdict};
use crate::solve::{self, Options, Path};
use crate::theory::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Estimator {
    Lasso,
    Adaptive,
    /// Basis pursuit, thresholded by its largest null coefficient.
    Pursuit,
    PursuitKnockoff,
    /// The lasso at the AMP lambda, with the knockoff threshold.
    LassoKnockoff,
    /// The same at half that lambda.
    HalfLassoKnockoff,
    /// The only one that is not told the truth.
    Refit,
}

/// One size and magnitude of the true coefficients, in unit noise.
pub struct Cell {
    pub estimators: Vec<Estimator>,
    pub size: usize,
    pub magnitude: f64,
    pub positive_effects: bool,
    pub lambda: f64,
    pub lambda_amp: f64,
}

pub struct Simulation<'a> {
    design: Design<'a>,
    cell: Cell,
    runtime: &'a Runtime,
}

/// A simulated response, and the true sign of each column.
struct Draw {
    y: Vec<f64>,
    response: Response,
    truth: Vec<f64>,
}

const AS_GIVEN: Options = Options { standardize: false, ..Options::LASSO };

impl Estimator {
    fn uses_controls(self) -> bool {
        matches!(self, Self::PursuitKnockoff | Self::LassoKnockoff | Self::HalfLassoKnockoff)
    }
}

impl<'a> Simulation<'a> {
    pub fn new(design: &'a Design<'a>, cell: Cell, runtime: &'a Runtime) -> Result<Self> {
        Ok(Self { design: design.for_many_fits(runtime)?, cell, runtime })
    }

    fn lambda_of(&self, estimator: Estimator) -> f64 {
        match estimator {
            Estimator::Lasso => self.cell.lambda,
            Estimator::Adaptive | Estimator::LassoKnockoff => self.cell.lambda_amp,
            Estimator::HalfLassoKnockoff => 0.5 * self.cell.lambda_amp,
            Estimator::Pursuit | Estimator::PursuitKnockoff => 0.0,
            Estimator::Refit => f64::INFINITY,
        }
    }

    fn work(&self) -> usize {
        self.design.stored() * self.design.height().min(self.design.width())
    }

    fn draw(&self, generator: &mut Generator) -> Result<Draw> {
        let pattern = Pattern::random(
            &self.design.varying(),
            self.cell.size,
            self.cell.positive_effects,
            generator,
        );
        let mut truth = vec![0.0; self.design.width()];
        let mut y = normals(generator, self.design.height());
        for (&j, &sign) in pattern.columns.iter().zip(&pattern.signs) {
            truth[j] = sign;
            self.design.columns()[j].add_to(&mut y, |x| sign * self.cell.magnitude * x);
        }
        Ok(Draw { response: self.design.response(&y)?, y, truth })
    }

    fn path(
        &self,
        response: &Response,
        min_lambda: f64,
        penalty_factors: Option<&[f64]>,
    ) -> Result<Path> {
        solve::exact_path(
            &self.design,
            response,
            &Options { min_lambda, penalty_factors, ..AS_GIVEN },
            self.runtime,
        )
    }

    /// In the caller's units.
    fn coefficients(&self, path: &Path, response: &Response, lambda: f64) -> Vec<f64> {
        let mut values = path.knots().coefficients(path.position(lambda), self.design.width());
        for (j, value) in values.iter_mut().enumerate() {
            *value *= self.design.coefficient_unit(response, j);
        }
        values
    }

    /// For each round and estimator, the largest coefficient that its threshold should remove.
    pub fn calibrate(&self, moments: Moments, rounds: &Replicates) -> Result<Vec<Vec<f64>>> {
        let with_controls =
            self.cell.estimators.iter().filter(|estimator| estimator.uses_controls());
        let lambdas: Vec<f64> = with_controls.map(|&estimator| self.lambda_of(estimator)).collect();
        let (design, runtime, unordered) =
            (&self.design, self.runtime, vec![0.0; self.design.height()]);
        let population = (!lambdas.is_empty())
            .then(|| Population::new(design, &unordered, moments, runtime))
            .transpose()?;
        let controls = population
            .as_ref()
            .map(|population| {
                Controls::new(
                    design,
                    population,
                    (Controls::MOST_PER_FIT, Variation::Gaussian),
                    runtime,
                )
            })
            .transpose()?;
        rounds.map(self.work(), self.runtime, |_, generator| {
            let Draw { response, truth, .. } = self.draw(generator)?;
            let round = controls.as_ref().map(|controls| {
                controls.round(&response, false, &lambdas, generator, self.runtime)
            });
            let mut of_controls = round.transpose()?.into_iter().flatten();
            let largest = |&estimator: &Estimator| {
                if estimator == Estimator::Pursuit {
                    let values =
                        self.coefficients(&self.path(&response, 0.0, None)?, &response, 0.0);
                    return Ok(largest_magnitude(
                        values.iter().zip(&truth).filter(|(_, s)| **s == 0.0).map(|(b, _)| *b),
                    ));
                }
                let found = estimator.uses_controls().then(|| of_controls.next()).flatten();
                Ok(found.unwrap_or(0.0) * response.scaling.norm)
            };
            self.cell.estimators.iter().map(largest).collect()
        })
    }

    /// For each replicate and estimator, whether every sign is right and whether any is wrong.
    pub fn run(
        &self,
        thresholds: &[f64],
        fwer: f64,
        replicates: &Replicates,
    ) -> Result<Vec<Vec<[bool; 2]>>> {
        let refit = self.cell.estimators.contains(&Estimator::Refit);
        let selector = refit
            .then(|| {
                Selector::new(&self.design, Settings::new(fwer, self.design.width()), self.runtime)
            })
            .transpose()?;
        let least = self
            .cell
            .estimators
            .iter()
            .map(|&estimator| self.lambda_of(estimator))
            .fold(f64::INFINITY, f64::min);
        replicates.map(self.work(), self.runtime, |_, generator| {
            let Draw { y, response, truth } = self.draw(generator)?;
            let path = self.path(&response, least, None)?;
            let judge = |(&estimator, &threshold): (&Estimator, &f64)| {
                let on_path = self.coefficients(&path, &response, self.lambda_of(estimator));
                let estimate = match (estimator, &selector) {
                    (Estimator::Refit, Some(selector)) => {
                        confirmed_signs(selector, &y, truth.len())?
                    }
                    (Estimator::Adaptive, _) => self.adaptive(&response, &on_path)?,
                    _ => on_path,
                };
                let signs =
                    estimate.iter().map(|b| if b.abs() > threshold { b.signum() } else { 0.0 });
                let pairs = signs.zip(&truth);
                Ok([
                    pairs.clone().all(|(s, &t)| s == t),
                    pairs.clone().any(|(s, &t)| s != 0.0 && s != t),
                ])
            };
            self.cell.estimators.iter().zip(thresholds).map(judge).collect()
        })
    }

    fn adaptive(&self, response: &Response, first_stage: &[f64]) -> Result<Vec<f64>> {
        let factors: Vec<f64> = first_stage.iter().map(|b| (b.abs() + 1e-7).recip()).collect();
        Ok(self.coefficients(
            &self.path(response, self.cell.lambda, Some(&factors))?,
            response,
            self.cell.lambda,
        ))
    }
}

fn confirmed_signs(selector: &Selector, y: &[f64], width: usize) -> Result<Vec<f64>> {
    let mut signs = vec![0.0; width];
    for finding in selector.analyse(y)?.recover(&[])?.findings {
        signs[finding.column] =
            finding.evidence.estimate.signum() * f64::from(finding.verdict == Verdict::Confirmed);
    }
    Ok(signs)
}
