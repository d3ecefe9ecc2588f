//! One response's models: the search, the noise that it leaves, and the controls for every test.

use super::evidence::{Evidence, NOISELESS, Noise};
use super::model::Model;
use super::neighbours::neighbours;
use super::space::Space;
use super::test::{Base, Hypothesis, Tester};
use super::{Selector, search};
use crate::base::distributions::{f_tail, holm};
use crate::base::error::Result;
use crate::data::{Design, Response};
use crate::linalg::dot;
use crate::noise::{Dependence, Observed};

/// A search on dependent rows picks false columns, which hide some of the dependence. So the two
/// are estimated in turn, this many times at most.
const MOST_ROUNDS: usize = 3;
/// A principal component is controlled for on this slight a sign that it bears on the response.
const COMPONENT_STATISTIC: f64 = 2.0;
/// In a wider design, only the chosen columns are looked at for clusters.
const MOST_SUSPECTS: usize = 128;

pub struct Analysis<'a> {
    pub selector: &'a Selector<'a>,
    /// As given.
    pub response: Response,
    pub dependence: Dependence,
    pub selection: Selection<'a>,
    /// Every test's controls, fitted on the rows that the tests use.
    pub base: Base,
    plain_model: Option<Model>,
}

/// What a search finds, on rows whose noise is as white as is known.
pub struct Selection<'a> {
    pub space: Space<'a>,
    /// The search's own model, which may hold reference levels and components.
    pub searched: Model,
    /// The whole terms of that model, and the components that bear on the response.
    pub controls: Model,
    /// Least squares on every predictor, if that is possible.
    full: Option<Base>,
}

/// The classical p-value of each predictor in a model.
pub fn classical_p_values(base: &Base, design: &Design, predictors: usize) -> Vec<(usize, f64)> {
    let freedom = base.regression.freedom(design) as f64;
    let own = base.statistics(design).filter(|&(j, _)| j < predictors);
    own.map(|(j, statistic)| (j, f_tail(statistic * statistic, 1.0, freedom))).collect()
}

impl<'a> Selection<'a> {
    fn new(selector: &'a Selector<'a>, mut design: Design<'a>, response: Response) -> Result<Self> {
        let Selector { ref dictionary, ref criterion, runtime, .. } = *selector;
        let mut full = None;
        if selector.fits_all {
            design.hold_gram(runtime)?;
            full = Some(Base::new(&design, &response, &selector.all_columns(), runtime)?);
        }
        let mut space = Space::new(dictionary, design, response, runtime)?;
        let width = space.design.width();
        // Many effects of one size hide from a search, but not from the full model.
        let p_values = full
            .as_ref()
            .map(|full| classical_p_values(full, &space.design, dictionary.predictors));
        let (columns, p_values): (Vec<usize>, Vec<f64>) = p_values.into_iter().flatten().unzip();
        let passing = columns
            .into_iter()
            .zip(holm(&p_values, criterion.tests))
            .filter(|&(_, p)| p <= criterion.level);
        let passing: Vec<usize> = passing.map(|(j, _)| j).collect();
        let mut searched = if selector.controls_all {
            search::improved(&mut space, criterion, &passing, width)?
        } else {
            search::best_model(&mut space, criterion, width)?
        };
        let mut kept = searched.chosen().to_vec();
        if passing.iter().any(|j| !kept.contains(j)) {
            kept.extend(&passing);
            searched = search::improved(&mut space, criterion, &kept, width)?;
            kept = [searched.chosen(), &passing].concat();
        }
        let mut listed = dictionary.whole_terms(&kept);
        let bears = |&l: &usize| {
            searched.position(l).is_some()
                || searched.entry_statistic(l).abs() > COMPONENT_STATISTIC
        };
        listed.extend(dictionary.components.clone().filter(bears));
        let is_same = listed.len() == searched.size()
            && listed.iter().all(|&j| searched.position(j).is_some());
        let controls = if is_same { searched.clone() } else { space.fit(&listed)? };
        Ok(Self { space, searched, controls, full })
    }

    /// The controls, fitted on the rows that were searched or else on those `given`.
    fn base(&mut self, selector: &Selector, given: Option<&Response>) -> Result<Base> {
        if let Some(full) = self.full.take_if(|_| selector.controls_all && given.is_none()) {
            return Ok(full);
        }
        let columns = if selector.controls_all {
            selector.all_columns()
        } else {
            self.controls.columns.clone()
        };
        let (design, response) = given
            .map_or((&self.space.design, &self.space.response), |given| {
                (&selector.dictionary.design, given)
            });
        Base::new(design, response, &columns, selector.runtime)
    }
}

impl<'a> Analysis<'a> {
    pub fn new(selector: &'a Selector<'a>, y: &[f64]) -> Result<Self> {
        let Selector { ref dictionary, runtime, .. } = *selector;
        let (design, given) = (&dictionary.design, selector.clusters.as_ref());
        let response = design.response(y)?;
        let mut selection = Selection::new(selector, design.view(), response.clone())?;
        let mut base = selection.base(selector, None)?;
        let mut dependence = Dependence { clusters: given.cloned(), ..Dependence::default() };
        for round in 0..MOST_ROUNDS {
            let (columns, residual) = (&base.regression.columns, &base.residual);
            if !selector.is_robust
                || dot(residual, residual) <= NOISELESS
                || base.regression.freedom(design) < 2
            {
                break;
            }
            let everything = dictionary.predictors <= MOST_SUSPECTS;
            let suspects = if everything {
                selector.all_columns()
            } else {
                [&dictionary.covariates[..], &dictionary.whole_terms(selection.searched.chosen())]
                    .concat()
            };
            let observed = Observed { design, y, response: &response, columns, residual, runtime };
            let found = Dependence::estimate(&observed, given, &suspects)?;
            let Some(filter) = &found.filter else {
                dependence = if round == 0 { found } else { dependence };
                break;
            };
            let (filtered, filtered_response) = filter.transform(design, &response, runtime)?;
            (selection, dependence) =
                (Selection::new(selector, filtered, filtered_response)?, found);
            if selector.controls_all || selection.controls.columns == *columns {
                break;
            }
            base = selection.base(selector, Some(&response))?;
        }
        if dependence.serial_filter().is_some() {
            base = selection.base(selector, None)?;
        }
        Ok(Self { selector, response, dependence, selection, base, plain_model: None })
    }

    /// The best model without components. Those predict y in the tests, but what is reported must be
    /// made of predictors.
    pub(super) fn plain_model(&mut self) -> Result<&Model> {
        let Selector { dictionary, criterion, .. } = self.selector;
        let (Selection { space, searched, .. }, limit) =
            (&mut self.selection, dictionary.components.start);
        let model = match self.plain_model.take() {
            Some(model) => model,
            None if searched.chosen().iter().any(|&l| l >= limit) => {
                search::best_model(space, criterion, limit)?
            }
            None => searched.clone(),
        };
        let model = self.plain_model.insert(model);
        model.open[limit..].fill(false);
        Ok(model)
    }

    /// Serial noise is tested on the filtered rows, and all other kinds on the rows as given.
    pub fn tested_rows(&self) -> (&Design<'a>, &Response, bool) {
        if self.dependence.serial_filter().is_some() {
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
    pub fn hypotheses(&mut self, sets: Vec<Vec<usize>>) -> Result<Vec<Hypothesis>> {
        // Bounds the memory for the searches, each of which has a few numbers for every column.
        const AT_ONCE: usize = 96;
        let mut hypotheses: Vec<Hypothesis> =
            sets.into_iter().map(|columns| Hypothesis { columns, controls: Vec::new() }).collect();
        if self.selector.controls_all {
            return Ok(hypotheses);
        }
        let (dictionary, Selection { space, controls, .. }) =
            (&self.selector.dictionary, &mut self.selection);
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
                let mut found =
                    neighbours(space, widened.as_ref().unwrap_or(controls), &columns)?.into_iter();
                for hypothesis in batch {
                    hypothesis.controls =
                        found.by_ref().take(hypothesis.columns.len()).flatten().collect();
                }
            }
        }
        Ok(hypotheses)
    }

    /// The evidence against each set of predictors having no effect.
    pub fn test(&mut self, sets: Vec<Vec<usize>>) -> Result<Vec<Evidence>> {
        let hypotheses = self.hypotheses(sets)?;
        self.test_beside(&self.base, &hypotheses)
    }
}
