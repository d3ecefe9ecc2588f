//! One response's models: the search, the noise that it leaves, and the controls for every test.

use super::criterion::Criterion;
use super::evidence::{Evidence, Noise};
use super::likelihood::Fitted;
use super::model::Model;
use super::neighbours::neighbours;
use super::selection::Selection;
use super::test::{Base, Hypothesis, Tester};
use super::{Selector, search};
use crate::base::error::Result;
use crate::data::{Design, Response};
use crate::family::Outcome;
use crate::linalg::dot;
use crate::noise::{Dependence, Observed};
use std::collections::HashMap;
use std::sync::Arc;

pub struct Analysis<'a> {
    pub selector: &'a Selector<'a>,
    /// As given.
    pub response: Response,
    pub dependence: Dependence,
    pub selection: Selection<'a>,
    /// Every test's controls, fitted on the rows that the tests use.
    pub base: Base,
    /// With one, the selection is on its weighted problem, and `base` only lists the controls.
    pub likelihood: Option<Fitted<'a>>,
    plain_model: Option<Arc<Model>>,
    /// On each predictor that has been tested alone.
    evidence: HashMap<usize, Evidence>,
}

impl<'a> Analysis<'a> {
    pub fn new(selector: &'a Selector<'a>, y: &[f64]) -> Result<Self> {
        let design = &selector.dictionary.design;
        let response = design.response(y)?;
        let mut selection = Selection::new(selector, design.view(), response.clone(), false)?;
        let (base, dependence) = (selection.base(selector, None)?, selector.given_dependence());
        let mut analysis = Self {
            selector,
            response,
            dependence,
            selection,
            base,
            likelihood: None,
            plain_model: None,
            evidence: HashMap::new(),
        };
        if selector.is_robust || selector.kinship.is_some() {
            analysis.whiten(y)?;
        }
        Ok(analysis)
    }

    pub fn of_likelihood(selector: &'a Selector<'a>, outcome: &Outcome) -> Result<Self> {
        let Selector { ref dictionary, runtime, .. } = *selector;
        let (design, given) = (&dictionary.design, selector.clusters.as_ref());
        let mut fitted = Fitted::new(selector, outcome)?;
        let mut selection = fitted.select()?;
        // Survival data are often sorted by time.
        let y = outcome.times.as_ref().map_or(&outcome.y, |times| &times.stop);
        let (response, maximum) = (design.response(y)?, &fitted.maximum);
        let base = Base::new(design, &response, &maximum.columns, runtime)?;
        let mut dependence = selector.given_dependence();
        if selector.is_robust && !maximum.is_separated {
            let (columns, residual) =
                (&base.regression.columns, &design.rows().unweigh(&maximum.expansion.scores));
            let observed = Observed { design, y, response: &response, columns, residual, runtime };
            dependence = Dependence::unfiltered(
                &observed,
                given,
                &selector.suspects(selection.searched.chosen()),
            )?;
        }
        if dependence.clusters.is_none() || dependence.is_serial || selector.kinship.is_some() {
            dependence.allow_for(selector.find_background(&mut selection)?);
        }
        Ok(Self {
            selector,
            response,
            dependence,
            selection,
            base,
            likelihood: Some(fitted),
            plain_model: None,
            evidence: HashMap::new(),
        })
    }

    /// A numeric response that stands for a likelihood: the chosen model's links plus its scores.
    pub fn working_response(&self) -> Result<Option<Vec<f64>>> {
        let Some(fitted) = &self.likelihood else { return Ok(None) };
        let likelihood = fitted.likelihood();
        let at = likelihood.finite(
            likelihood.maximize(&self.selection.controls.columns, Some(&fitted.maximum))?,
        )?;
        let mean = at.expansion.total_weight() / at.links.len() as f64;
        Ok(Some(
            at.links
                .iter()
                .zip(&at.expansion.scores)
                .map(|(link, score)| link + score / mean)
                .collect(),
        ))
    }

    /// The best model without components. Those predict y in the tests, but what is reported must
    /// be made of predictors.
    pub(super) fn plain_model(&mut self) -> Result<Arc<Model>> {
        let Selector { dictionary, criterion, .. } = self.selector;
        let (Selection { space, searched, .. }, limit) =
            (&mut self.selection, dictionary.components.start);
        let mut model = match self.plain_model.take() {
            Some(model) => model,
            None if searched.chosen().iter().any(|&l| l >= limit) => {
                let freedom = space.design.rows().dimension() - dictionary.covariates.len();
                search::best_model(
                    space,
                    &Criterion::new(criterion.level, criterion.tests, freedom),
                    limit,
                )?
                .into()
            }
            None => searched.clone(),
        };
        if model.open[limit..].contains(&true) {
            Arc::make_mut(&mut model).open[limit..].fill(false);
        }
        Ok(self.plain_model.insert(model).clone())
    }

    /// Serial noise and a background are tested on the filtered rows, and all other kinds on the
    /// rows as given.
    pub fn tested_rows(&self) -> (&Design<'a>, &Response, bool) {
        if self.dependence.tested_filter().is_some() {
            (&self.selection.space.design, &self.selection.space.response, true)
        } else {
            (&self.selector.dictionary.design, &self.response, false)
        }
    }

    /// Of the controls, on the rows that the tests use.
    pub fn residual(&self) -> &[f64] {
        &self.base.residual
    }

    /// The chosen predictors' fit, up to a multiple, on the same columns before any filter.
    pub fn fitted_to(&self, unfiltered: &Design) -> Vec<f64> {
        let Selection { space, controls, .. } = &self.selection;
        let own = &self.selector.dictionary.design;
        let rescale = |j: usize| match self.dependence.filter {
            Some(_) => space.design.scaling(j).reciprocal,
            None => unfiltered.scaling(j).norm * own.scaling(j).reciprocal,
        };
        let terms = controls
            .columns
            .iter()
            .zip(&controls.coefficients)
            .filter(|(j, _)| **j < unfiltered.width());
        let mut fitted = vec![0.0; unfiltered.height()];
        unfiltered.combine(terms.map(|(&j, b)| (j, b * rescale(j))), &mut fitted);
        fitted
    }

    /// Estimates are in the caller's units.
    pub fn test_beside(&self, base: &Base, hypotheses: &[Hypothesis]) -> Result<Vec<Evidence>> {
        let Selector { ref dictionary, is_robust, runtime, .. } = *self.selector;
        if let Some(fitted) = &self.likelihood {
            let columns = [&base.regression.columns[..], &base.regression.dependent].concat();
            return fitted.test(&columns, hypotheses, &self.dependence);
        }
        let (design, response, is_filtered) = self.tested_rows();
        let is_weighted = dictionary.design.rows().weights.is_some();
        let noise = Noise::new(
            (design, response, base),
            &self.dependence,
            (is_robust, is_weighted),
            runtime,
        );
        let evidence = Tester { dictionary, design, response, is_filtered, base, noise, runtime }
            .test(hypotheses)?;
        let unit = |hypothesis: &Hypothesis| {
            dictionary.design.coefficient_unit(&self.response, hypothesis.columns[0])
        };
        Ok(evidence
            .into_iter()
            .zip(hypotheses)
            .map(|(evidence, hypothesis)| evidence.scaled(unit(hypothesis)))
            .collect())
    }

    /// The hypothesis that each set of predictors has no effect, with the controls that it needs.
    fn hypotheses(&mut self, sets: Vec<Vec<usize>>) -> Result<Vec<Hypothesis>> {
        // Bounds the memory for the searches, each of which has a few numbers for every column.
        const AT_ONCE: usize = 96;
        let mut hypotheses: Vec<Hypothesis> =
            sets.into_iter().map(|columns| Hypothesis { columns, controls: Vec::new() }).collect();
        if self.selector.controls_all {
            return Ok(hypotheses);
        }
        let (dictionary, Selection { space, controls, .. }) =
            (&self.selector.dictionary, &mut self.selection);
        // Unequal weights make chance correlations as large as they would be on fewer rows.
        let weights = space.design.rows().weights.as_ref().filter(|_| self.likelihood.is_some());
        let rows = weights.map(|weights| {
            (space.design.rows().total.powi(2) / dot(&weights.values, &weights.values)) as usize
        });
        // The rest of a term that is not in the model must join it for the search.
        let absent_term = |hypothesis: &Hypothesis| {
            let term = dictionary.term(hypothesis.columns[0]);
            (term.len() > 1 && term.clone().all(|j| controls.position(j).is_none())).then_some(term)
        };
        for alike in hypotheses.chunk_by_mut(|a, b| absent_term(a) == absent_term(b)) {
            let widened = absent_term(&alike[0])
                .map(|term| space.fit(&[controls.chosen(), &term.collect::<Vec<_>>()].concat()));
            let widened = widened.transpose()?;
            for batch in alike.chunks_mut(AT_ONCE) {
                let columns: Vec<usize> =
                    batch.iter().flat_map(|hypothesis| hypothesis.columns.clone()).collect();
                let model = widened.as_ref().unwrap_or(controls);
                let freedom =
                    rows.map_or(model.freedom, |rows| rows.saturating_sub(model.columns.len() + 1));
                let mut found = neighbours(space, (model, freedom), &columns)?.into_iter();
                for hypothesis in batch {
                    hypothesis.controls =
                        found.by_ref().take(hypothesis.columns.len()).flatten().collect();
                }
            }
        }
        Ok(hypotheses)
    }

    /// `test` for single predictors, each of which is only ever tested once.
    pub fn test_each(&mut self, columns: &[usize]) -> Result<Vec<Evidence>> {
        let new: Vec<usize> =
            columns.iter().copied().filter(|j| !self.evidence.contains_key(j)).collect();
        if !new.is_empty() {
            let found = self.test(new.iter().map(|&j| vec![j]).collect())?;
            self.evidence.extend(new.into_iter().zip(found));
        }
        Ok(columns.iter().map(|j| self.evidence[j].clone()).collect())
    }

    /// The evidence against each set of predictors having no effect.
    pub fn test(&mut self, sets: Vec<Vec<usize>>) -> Result<Vec<Evidence>> {
        let hypotheses = self.hypotheses(sets)?;
        self.test_beside(&self.base, &hypotheses)
    }
}
