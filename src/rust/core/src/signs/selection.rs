//! The columns that a search chooses, and the controls that follow from them.

use super::model::Model;
use super::space::Space;
use super::test::Base;
use super::{Selector, search};
use crate::base::distributions::{f_tail, holm};
use crate::base::error::Result;
use crate::data::{Design, Response};
use std::sync::Arc;

/// A principal component is controlled for on this slight a sign that it bears on the response.
const COMPONENT_STATISTIC: f64 = 2.0;

/// What a search finds, on rows whose noise is as white as is known.
pub struct Selection<'a> {
    pub space: Space<'a>,
    /// The search's own model, which may hold reference levels and components.
    pub searched: Arc<Model>,
    /// The whole terms of that model, and the components that bear on the response.
    pub controls: Arc<Model>,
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
    pub fn new(
        selector: &'a Selector<'a>,
        mut design: Design<'a>,
        response: Response,
        is_background_filtered: bool,
    ) -> Result<Self> {
        let Selector { ref dictionary, ref criterion, runtime, .. } = *selector;
        let mut full = None;
        if selector.controls_all || (selector.fits_all && !is_background_filtered) {
            design.hold_gram(runtime)?;
            full = Some(Base::new(&design, &response, &selector.all_columns(), runtime)?);
        }
        let mut space = Space::new(dictionary, design, response, runtime)?;
        space.is_background_filtered = is_background_filtered;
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
        Self::around(space, searched, &kept, full)
    }

    pub fn around(
        mut space: Space<'a>,
        searched: Model,
        kept: &[usize],
        full: Option<Base>,
    ) -> Result<Self> {
        let dictionary = space.dictionary;
        let mut listed = dictionary.whole_terms(kept);
        let bears = |&l: &usize| {
            searched.position(l).is_some()
                || searched.entry_statistic(l).abs() > COMPONENT_STATISTIC
        };
        listed.extend(dictionary.components.clone().filter(bears));
        let is_same = listed.len() == searched.size()
            && listed.iter().all(|&j| searched.position(j).is_some());
        let searched = Arc::new(searched);
        let controls = if is_same { searched.clone() } else { space.fit(&listed)?.into() };
        Ok(Self { space, searched, controls, full })
    }

    /// The controls, fitted on the rows that were searched or else on those `given`.
    pub fn base(&mut self, selector: &Selector, given: Option<&Response>) -> Result<Base> {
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
