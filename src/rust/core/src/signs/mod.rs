//! Signs from the data alone: choose a model, then confirm what no other column explains away.

mod blend;
mod candidates;
mod confirm;
mod criterion;
mod model;
mod permutation;
mod search;

use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::{Design, Response, Span};
use crate::model::Estimate;
use criterion::Criterion;

/// Why a chosen column is or is not confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Confirmed,
    /// It or one of its rivals matters.
    Rivalled,
    /// Its t statistic is within reach of chance.
    Weak,
    /// It varies on too few rows.
    Thin,
    /// Permuted residuals give t statistics as large.
    NonNormal,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub column: usize,
    pub statistic: f64,
    /// In the caller's units.
    pub standard_error: f64,
    pub verdict: Verdict,
    /// The strongest first.
    pub rivals: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Recovery {
    /// Least squares on the chosen columns and the covariates.
    pub estimate: Estimate,
    pub findings: Vec<Finding>,
    /// The |t| that a column has to exceed.
    pub threshold: f64,
    pub sigma: f64,
    /// The column outside the model with the largest |t|, and that statistic.
    pub runner_up: Option<(usize, f64)>,
}

/// What depends on the design alone, so that many responses can share it.
pub struct Selector<'a> {
    design: &'a Design<'a>,
    /// The columns before this are predictors; the rest are covariates.
    predictors: usize,
    /// The independent covariates, which start every model.
    covariates: Vec<usize>,
    criterion: Criterion,
    thin: Vec<bool>,
    /// Each column's loading on a factor that they share, if there is one.
    factor: Option<Vec<f64>>,
    runtime: &'a Runtime,
}

impl<'a> Selector<'a> {
    pub fn new(
        design: &'a Design<'a>,
        predictors: usize,
        fwer: f64,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let covariates: Vec<usize> = (predictors..design.width()).collect();
        let covariates = Span::new(design, &covariates, runtime)?.columns;
        let freedom = design.rows().dimension().saturating_sub(covariates.len());
        if freedom < 3 {
            let needed = design.rows().used() + 3 - freedom;
            return Err(Fault::TooFewRowsToTest { needed }.into());
        }
        let tests = (0..predictors).filter(|&j| design.varies(j)).count();
        let criterion = Criterion::new(fwer, tests, freedom);
        let least_rows = (design.rows().used() as f64 / 5.0).min(5.0);
        let thin = design.kurtoses(runtime)?.iter().map(|sum| sum * least_rows > 1.0).collect();
        let factor = blend::common_factor(design, runtime)?;
        Ok(Self { design, predictors, covariates, criterion, thin, factor, runtime })
    }

    pub fn recover(&self, response: &Response) -> Result<Recovery> {
        let mut fitter = model::Fitter::new(self, &response.values)?;
        let model = search::best_model(&mut fitter, response)?;
        let mut findings = confirm::judge(&mut fitter, &model)?;
        permutation::guard(&mut fitter, &model, &mut findings)?;
        for finding in &mut findings {
            finding.standard_error *= self.design.coefficient_unit(response, finding.column);
        }
        findings.sort_by(|a, b| b.statistic.abs().total_cmp(&a.statistic.abs()));
        let terms = model.columns.iter().copied().zip(model.coefficients.iter().copied());
        let outside = model.outside().map(|l| (l, model.entry_statistic(l)));
        Ok(Recovery {
            estimate: Estimate::new(self.design, response, terms)?,
            findings,
            threshold: self.criterion.limits(model.size()).alone,
            sigma: model.variance().sqrt() * response.scaling.norm,
            runner_up: outside.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())),
        })
    }
}
