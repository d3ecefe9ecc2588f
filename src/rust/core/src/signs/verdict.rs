//! From the evidence on each chosen predictor to what can be said of it.

use super::analysis::Analysis;
use super::evidence::{Evidence, Variance, variance};
use super::posterior::Group;
use super::selection::classical_p_values;
use super::test::Base;
use super::{Selector, search};
use crate::base::distributions::holm;
use crate::base::error::Result;

use crate::model::Estimate;
use crate::noise;

/// Why a chosen column is or is not confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Confirmed,
    /// It or one of its rivals, if it has any, is likely to matter.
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
    /// The standard deviation of the column.
    pub spread: f64,
    pub evidence: Evidence,
    /// Adjusted for all the predictors.
    pub p_value: f64,
    pub verdict: Verdict,
    /// The likeliest first.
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
    /// Its share of the noise.
    pub background: Option<f64>,
    pub separation: bool,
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
    /// A predictor that is not confirmed may belong to one of the `groups`.
    pub fn recover(&mut self, groups: &[Group]) -> Result<Recovery> {
        let Selector { ref dictionary, ref criterion, .. } = *self.selector;
        let model = self.plain_model()?;
        let mut chosen =
            dictionary.whole_terms(&[self.selection.controls.chosen(), model.chosen()].concat());
        let unrepresented = groups
            .iter()
            .filter(|group| group.members.iter().all(|j| chosen.binary_search(j).is_err()));
        let leads: Vec<usize> = unrepresented.map(|group| group.members[0]).collect();
        chosen = dictionary.whole_terms(&[chosen, leads].concat());
        let mut evidence = self.test_each(&chosen)?;
        if !self.selector.controls_all && self.likelihood.is_none() {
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
        for group in groups {
            let found = |j: &usize| chosen.binary_search(j).ok();
            let represented: Vec<usize> = group.members.iter().filter_map(found).collect();
            if represented.iter().all(|&k| findings[k].verdict != Verdict::Confirmed) {
                let finding = &mut findings[represented[0]];
                finding.verdict = Verdict::Rivalled;
                finding.rivals =
                    group.members.iter().copied().filter(|&l| l != finding.column).collect();
            }
        }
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
        let untested =
            in_base.iter().filter(|(j, _)| self.likelihood.is_none() && !columns.contains(j));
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
                spread: dictionary.design.scaling(columns[k]).norm
                    / (dictionary.design.rows().total + dictionary.design.rows().unseen as f64)
                        .sqrt(),
                evidence,
                p_value: p_values[k],
                verdict,
                rivals: Vec::new(),
                decisive_rows,
            }
        };
        evidence.into_iter().enumerate().map(finding).collect()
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
        let (estimate, sigma, is_separated) = if let Some(fitted) = &self.likelihood {
            let maximum = fitted.likelihood().maximize(&columns, Some(&fitted.maximum))?;
            let (is_separated, finite) =
                (maximum.is_separated, fitted.likelihood().finite(maximum)?);
            (
                finite.estimate(design, fitted.outcome.has_intercept())?,
                fitted.dispersion(&finite).sqrt(),
                is_separated,
            )
        } else {
            let fit = Base::new(design, &self.response, &columns, runtime)?;
            let terms =
                fit.regression.columns.iter().copied().zip(fit.coefficients.iter().copied());
            let sigma = variance(&fit.residual, fit.regression.freedom(design).max(1)).sqrt()
                * self.response.scaling.norm;
            (Estimate::new(design, &self.response, terms)?, sigma, false)
        };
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
                || (self.selector.is_robust
                    && self.likelihood.is_none()
                    && noise::is_heavy_tailed(&self.base.residual)),
            serial: self.dependence.is_serial,
            background: self.dependence.background_share(),
            separation: is_separated,
            clusters: clusters.map(|clusters| (clusters.count(), clusters.shown_by)),
        };
        Ok(Recovery {
            estimate,
            findings,
            threshold: criterion.critical_value(self.base.regression.freedom(design)),
            sigma,
            runner_up,
            controls_all,
            allowances,
        })
    }
}
