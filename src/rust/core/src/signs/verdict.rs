//! From the evidence on each chosen predictor to what can be said of it.

use super::analysis::{Analysis, classical_p_values};
use super::evidence::{Evidence, Variance, variance};
use super::model::Model;
use super::neighbours::neighbours;
use super::test::{Base, Hypothesis};
use super::{Selector, search};
use crate::base::distributions::holm;
use crate::base::error::Result;
use crate::model::Estimate;
use crate::noise;

/// Why a chosen column is or is not confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Confirmed,
    /// It or one of its rivals matters.
    Rivalled,
    /// Its estimate is within reach of chance.
    Weak,
    /// It would be confirmed if the noise were the same on all rows, and independent.
    UnevenNoise,
    /// It would be confirmed if the noise were normal.
    NonNormal,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub column: usize,
    pub evidence: Evidence,
    /// Adjusted for all the predictors.
    pub p_value: f64,
    pub verdict: Verdict,
    /// The strongest first.
    pub rivals: Vec<usize>,
    /// The few rows that make it significant by normal theory, if a few do.
    pub decisive_rows: Vec<usize>,
}

/// What the tests allowed for.
#[derive(Debug, Clone, Default)]
pub struct Allowances {
    pub unequal_variance: bool,
    pub heavy_tails: bool,
    pub serial: bool,
    /// Their number, and the column that showed them if they were not given.
    pub clusters: Option<(usize, Option<usize>)>,
}

#[derive(Debug, Clone)]
pub struct Recovery {
    /// Least squares on the chosen columns and the covariates.
    pub estimate: Estimate,
    pub findings: Vec<Finding>,
    /// The |t| that passes Bonferroni's test under plain noise.
    pub threshold: f64,
    pub sigma: f64,
    /// The column outside the model with the largest |t|, and that statistic.
    pub runner_up: Option<(usize, f64)>,
    /// Whether every test controlled for every other column.
    pub controls_all: bool,
    pub allowances: Allowances,
}

impl Analysis<'_> {
    pub fn recover(&mut self) -> Result<Recovery> {
        let Selector { ref dictionary, ref criterion, .. } = *self.selector;
        let mut chosen = dictionary.whole_terms(self.selection.controls.chosen());
        // A component predicts y in the tests, but what is reported must be made of predictors.
        let mut model = self.selection.searched.clone();
        if model.chosen().iter().any(|l| dictionary.components.contains(l)) {
            model = search::best_model(
                &mut self.selection.space,
                criterion,
                dictionary.components.start,
            )?;
            chosen = dictionary.whole_terms(&[&chosen, model.chosen()].concat());
        }
        let hypotheses = self.hypotheses(chosen.iter().map(|&j| vec![j]).collect())?;
        let mut evidence = self.test_beside(&self.base, &hypotheses)?;
        if !self.selector.controls_all {
            let (searched, members) =
                (&self.selection.searched, self.selection.searched.among_members());
            for (evidence, k) in evidence
                .iter_mut()
                .zip(&chosen)
                .filter_map(|(evidence, &j)| Some((evidence, searched.position(j)?)))
            {
                evidence.discount(search::share_on_its_own(&members, k, criterion));
            }
        }
        let mut findings = self.judge(&chosen, evidence);
        self.find_rivals(&model, &mut findings)?;
        let outside = model
            .outside()
            .filter(|&l| l < dictionary.predictors && chosen.binary_search(&l).is_err());
        let runner_up = outside
            .map(|l| (l, model.entry_statistic(l)))
            .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        self.report(findings, runner_up)
    }

    /// Holm's procedure, in which a predictor that was not tested has a p-value of one, or its
    /// classical one if the base model holds it.
    pub fn judge(&self, columns: &[usize], evidence: Vec<Evidence>) -> Vec<Finding> {
        let Selector { ref dictionary, ref criterion, .. } = *self.selector;
        let in_base = classical_p_values(&self.base, self.tested_rows().0, dictionary.predictors);
        let untested = in_base.iter().filter(|(j, _)| !columns.contains(j));
        let untested: Vec<f64> =
            untested.map(|&(_, p)| p.max(criterion.level / criterion.tests as f64)).collect();
        let adjusted = |p_value: fn(&Evidence) -> f64| {
            holm(
                &evidence.iter().map(p_value).chain(untested.iter().copied()).collect::<Vec<f64>>(),
                criterion.tests,
            )
        };
        let (p_values, by_variance, classical) = (
            adjusted(|e| e.p_value),
            adjusted(|e| e.variance_p_value),
            adjusted(|e| e.classical_p_value),
        );
        let threshold =
            criterion.critical_value(self.base.regression.freedom(self.tested_rows().0));
        let finding = |(k, evidence): (usize, Evidence)| {
            let passes = |p_values: &[f64]| p_values[k] <= criterion.level;
            let verdict = match (passes(&p_values), passes(&by_variance), passes(&classical)) {
                (true, ..) => Verdict::Confirmed,
                (_, true, _) => Verdict::NonNormal,
                (_, _, true) => Verdict::UnevenNoise,
                _ => Verdict::Weak,
            };
            let influence = evidence.influence.clone().filter(|influence| {
                verdict != Verdict::Weak && influence.statistic_without < threshold
            });
            let decisive_rows = influence.map(|influence| influence.rows).unwrap_or_default();
            Finding {
                column: columns[k],
                evidence,
                p_value: p_values[k],
                verdict,
                rivals: Vec::new(),
                decisive_rows,
            }
        };
        evidence.into_iter().enumerate().map(finding).collect()
    }

    /// A predictor that is significant in the model, but not beside its controls, has rivals.
    fn find_rivals(&self, model: &Model, findings: &mut [Finding]) -> Result<()> {
        let Selector { ref dictionary, ref criterion, runtime, .. } = *self.selector;
        let is_doubtful = |finding: &&mut Finding| {
            finding.verdict == Verdict::Weak && model.position(finding.column).is_some()
        };
        let doubtful: Vec<&mut Finding> = findings.iter_mut().filter(is_doubtful).collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        let columns: Vec<usize> = doubtful.iter().map(|finding| finding.column).collect();
        let (design, response, _) = self.tested_rows();
        let listed = [&dictionary.covariates[..], &dictionary.whole_terms(model.chosen())].concat();
        let alone: Vec<Hypothesis> = columns
            .iter()
            .map(|&j| Hypothesis { columns: vec![j], controls: Vec::new() })
            .collect();
        let evidence = self.test_beside(&Base::new(design, response, &listed, runtime)?, &alone)?;
        let neighbours = neighbours(&self.selection.space, model, &columns)?;
        for ((finding, evidence), neighbours) in doubtful.into_iter().zip(evidence).zip(neighbours)
        {
            let stands_for_many = neighbours.iter().any(|l| dictionary.components.contains(l));
            let mut rivals =
                single_rivals(model, finding.column, criterion.critical_value(model.freedom));
            rivals.extend(neighbours.iter().filter(|l| !rivals.contains(l)).collect::<Vec<_>>());
            rivals.retain(|&l| l < dictionary.predictors);
            if evidence.p_value * criterion.tests as f64 <= criterion.level
                && !rivals.is_empty()
                && !stands_for_many
            {
                (finding.verdict, finding.rivals) = (Verdict::Rivalled, rivals);
            }
        }
        Ok(())
    }

    pub fn report(
        &self,
        mut findings: Vec<Finding>,
        runner_up: Option<(usize, f64)>,
    ) -> Result<Recovery> {
        let Selector { ref dictionary, ref criterion, controls_all, runtime, .. } = *self.selector;
        let design = &dictionary.design;
        let columns: Vec<usize> = dictionary
            .covariates
            .iter()
            .copied()
            .chain(findings.iter().map(|finding| finding.column))
            .collect();
        let fit = Base::new(design, &self.response, &columns, runtime)?;
        let terms = fit.regression.columns.iter().copied().zip(fit.coefficients.iter().copied());
        findings.sort_by(|a, b| {
            a.p_value
                .total_cmp(&b.p_value)
                .then(b.evidence.statistic.total_cmp(&a.evidence.statistic))
        });
        let clusters = self.dependence.clusters.as_ref();
        let has_mattered =
            findings.iter().any(|finding| finding.evidence.variance == Variance::Clusters);
        let clusters = clusters.filter(|clusters| {
            self.selector.clusters.is_some() || (clusters.shown_by.is_some() && has_mattered)
        });
        let allowances = Allowances {
            unequal_variance: findings
                .iter()
                .any(|finding| finding.evidence.variance == Variance::Rows),
            heavy_tails: findings.iter().any(|finding| finding.verdict == Verdict::NonNormal)
                || (self.selector.is_robust && noise::is_heavy_tailed(&self.base.residual)),
            serial: self.dependence.is_serial,
            clusters: clusters.map(|clusters| (clusters.count(), clusters.shown_by)),
        };
        Ok(Recovery {
            estimate: Estimate::new(design, &self.response, terms)?,
            findings,
            threshold: criterion.critical_value(self.base.regression.freedom(design)),
            sigma: variance(&fit.residual, fit.regression.freedom(design).max(1)).sqrt()
                * self.response.scaling.norm,
            runner_up,
            controls_all,
            allowances,
        })
    }
}

/// The columns, correlated with `column` beyond chance, beside which it is no longer significant.
fn single_rivals(model: &Model, column: usize, threshold: f64) -> Vec<usize> {
    let Some(k) = model.position(column) else { return Vec::new() };
    let is_correlated = |&l: &usize| {
        let shared = model.loadings[k][l].powi(2) / model.inflation(k);
        shared * model.freedom as f64 > threshold * threshold * model.distances[l].max(1e-8)
    };
    let beside = |l: usize| (model.statistic_beside(k, l) * model.coefficients[k].signum(), l);
    let mut rivals: Vec<(f64, usize)> = model
        .outside()
        .filter(is_correlated)
        .map(beside)
        .filter(|rival| rival.0 <= threshold)
        .collect();
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    rivals.into_iter().map(|(_, l)| l).collect()
}
