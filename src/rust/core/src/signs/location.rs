//! Where the effects lie, by the posterior, checked against the noise that it takes as plain.

use super::Selector;
use super::analysis::Analysis;
use super::evidence::{Evidence, NOISELESS};
use super::model::Model;
use super::posterior::{Group, Posterior, normal_below};
use super::test::{Base, Hypothesis};
use crate::base::distributions::f_tail;
use crate::base::error::Result;

/// A group stands if allowing for the noise multiplies its p-value by no more than this.
const LITTLE_WEAKER: f64 = 3.0;

#[derive(Debug, Clone, Default)]
pub struct Location {
    /// For each predictor, the chance of a positive effect and of a negative one.
    pub signs: Vec<[f64; 2]>,
    /// The largest standard error of those, from sampling.
    pub error: f64,
    pub groups: Vec<Group>,
}

/// Whether an estimate falls under its controls by more than chance allows (Hausman 1978), as that
/// of a total does beside its faint parts.
fn stands_in(sparse: &Evidence, controlled: &Evidence) -> bool {
    const STANDARD_ERRORS: f64 = 2.0;
    // Estimates that hardly differ in precision leave a difference of variances that is mostly
    // noise.
    const LEAST_RATIO: f64 = 1.5;
    let fall = (sparse.estimate - controlled.estimate) * sparse.estimate.signum();
    let variance = controlled.standard_error.powi(2) - sparse.standard_error.powi(2);
    controlled.standard_error > LEAST_RATIO * sparse.standard_error
        && fall > STANDARD_ERRORS * variance.sqrt()
}

impl Analysis<'_> {
    pub fn locate(&mut self, coverage: f64) -> Result<Location> {
        let Selector { ref dictionary, ref criterion, .. } = *self.selector;
        let (model, space) = (self.plain_model()?, &mut self.selection.space);
        if criterion.tests == 0 || space.response.scaling.norm == 0.0 {
            return Ok(Location {
                signs: vec![[0.0; 2]; dictionary.predictors],
                ..Location::default()
            });
        }
        let posterior = Posterior::new(space, &model, criterion)?;
        let mut groups = posterior.groups(coverage, dictionary.predictors);
        let mut signs = posterior.signs;

        let leads: Vec<usize> = groups.iter().map(|group| group.members[0]).collect();
        let elsewhere = model
            .chosen()
            .iter()
            .copied()
            .filter(|j| groups.iter().all(|group| !group.members.contains(j)));
        let others: Vec<usize> = elsewhere.filter(|&j| signs[j][0] + signs[j][1] > 0.5).collect();
        let listed =
            [&dictionary.covariates[..], &dictionary.whole_terms(&[&leads[..], &others].concat())]
                .concat();
        let tested = &listed[dictionary.covariates.len()..];
        for (j, mut evidence) in self.check_doubtful(&listed, &model)? {
            // In a larger group another member may well explain the lead away.
            if groups.iter().any(|group| group.members == [j]) {
                let controlled = self.test_each(&[j])?.remove(0);
                if stands_in(&evidence, &controlled) {
                    evidence.p_value = evidence.p_value.max(controlled.p_value);
                }
            }
            // A level differs from the reference if either differs from the other levels.
            if let Some(reference) = dictionary.reference(j) {
                let ([up, down], [lower, higher]) =
                    (signs[j], [signs[reference][1], signs[reference][0]]);
                let (own, other) = (up + down, lower + higher);
                let positive = normal_below(evidence.estimate / evidence.standard_error);
                signs[j] = [(up, lower, positive), (down, higher, 1.0 - positive)]
                    .map(|(a, b, both)| a * (1.0 - other) + b * (1.0 - own) + own * other * both);
                groups.retain(|group| group.members[0] != j || other < 1.0 - coverage);
            }
            // A likelihood's posterior is that of its quadratic, which overrates a few events.
            let gain = model.position(j).map_or_else(
                || model.rss - model.rss_with(j),
                |k| model.rss_without(k) - model.rss,
            );
            let quadratic = self.likelihood.as_ref().map(|_| {
                f_tail(gain / model.rss * model.freedom as f64, 1.0, model.freedom as f64)
            });
            let assumed = evidence.classical_p_value.min(quadratic.unwrap_or(1.0));
            let weaker = evidence.p_value / assumed.max(NOISELESS.powi(10));
            if weaker > LITTLE_WEAKER && evidence.p_value * criterion.tests as f64 > criterion.level
            {
                let group =
                    groups.iter().position(|group| group.members[0] == j).map(|k| groups.remove(k));
                let members = group.map_or(vec![j], |group| group.members);
                // A p-value bounds the Bayes factor (Sellke, Bayarri and Berger 2001).
                let p_value = evidence.p_value.min(std::f64::consts::E.recip());
                let odds = tested.len() as f64
                    / criterion.tests as f64
                    / (-std::f64::consts::E * p_value * p_value.ln());
                let total: f64 = members.iter().map(|&l| signs[l][0] + signs[l][1]).sum();
                let kept = (odds / (1.0 + odds) / total).min(1.0);
                members.iter().for_each(|&l| signs[l] = signs[l].map(|chance| chance * kept));
            }
        }
        signs.truncate(dictionary.predictors);
        Ok(Location { signs, error: posterior.error, groups })
    }

    /// Tests the `listed` predictors beside each other, except members of the `model` that pass
    /// their own test.
    fn check_doubtful(
        &mut self,
        listed: &[usize],
        model: &Model,
    ) -> Result<Vec<(usize, Evidence)>> {
        let Selector { ref dictionary, ref criterion, runtime, .. } = *self.selector;
        let mut doubtful = listed[dictionary.covariates.len()..].to_vec();
        let is_plain_member =
            |j: &usize| model.position(*j).is_some() && dictionary.reference(*j).is_none();
        let members: Vec<usize> = doubtful.iter().copied().filter(is_plain_member).collect();
        for (j, evidence) in members.iter().zip(self.test_each(&members)?) {
            if evidence.p_value * criterion.tests as f64 <= criterion.level {
                doubtful.retain(|l| l != j);
            }
        }
        if doubtful.is_empty() {
            return Ok(Vec::new());
        }
        let (design, response, _) = self.tested_rows();
        let base = Base::new(design, response, listed, runtime)?;
        let alone: Vec<Hypothesis> = doubtful
            .iter()
            .map(|&j| Hypothesis { columns: vec![j], controls: Vec::new() })
            .collect();
        Ok(doubtful.into_iter().zip(self.test_beside(&base, &alone)?).collect())
    }
}
