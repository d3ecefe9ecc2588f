//! The columns that a search may use: the predictors, the covariates, and then combinations of
//! predictors that can stand for many of them at once.

use super::components::leading_components;
use super::terms::{marked_rows, terms};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Column, Design};
use crate::model::Regression;
use std::ops::Range;

pub struct Dictionary<'a> {
    pub design: Design<'a>,
    pub predictors: usize,
    /// The independent covariates, which start every model.
    pub covariates: Vec<usize>,
    /// The columns of the principal components, which come last.
    pub components: Range<usize>,
    /// The terms of several columns.
    terms: Vec<Range<usize>>,
    combinations: Vec<Combination>,
}

/// The indicator of a factor's reference level, or a principal component.
struct Combination {
    first: usize,
    /// On the unit-norm predictors from `first` on.
    loadings: Vec<f64>,
}

impl<'a> Dictionary<'a> {
    /// `term_ids` has the same id for neighbouring predictors that form one term.
    pub fn new(
        design: &'a Design<'a>,
        predictors: usize,
        term_ids: Option<&[usize]>,
        with_components: bool,
        runtime: &Runtime,
    ) -> Result<Self> {
        let covariates: Vec<usize> = (predictors..design.width()).collect();
        let covariates = Regression::new(design, &covariates, runtime)?.columns;
        let terms = terms(design, predictors, term_ids);
        let (mut combinations, mut columns) = (Vec::new(), Vec::new());
        // With the reference as a candidate too, a search treats every level alike.
        for term in terms.iter().filter(|_| design.rows().intercept) {
            if let Some(indicator) = reference_indicator(design, term.clone()) {
                let loadings = term.clone().map(|j| -design.scaling(j).norm).collect();
                combinations.push(Combination { first: term.start, loadings });
                columns.push(Column::Real(indicator.into()));
            }
        }
        let first_component = design.width() + columns.len();
        if with_components {
            for (loadings, scores) in leading_components(design, predictors, runtime)? {
                combinations.push(Combination { first: 0, loadings });
                columns.push(Column::Real(design.rows().unweigh(&scores).into()));
            }
        }
        let design = design.extended(columns)?;
        let components = first_component..design.width();
        Ok(Self { design, predictors, covariates, components, terms, combinations })
    }

    fn combination(&self, column: usize) -> Option<&Combination> {
        self.combinations.get((column + self.combinations.len()).checked_sub(self.design.width())?)
    }

    /// Whether a search may choose the column.
    pub fn is_candidate(&self, column: usize) -> bool {
        self.design.varies(column)
            && (column < self.predictors || self.combination(column).is_some())
    }

    /// The coefficient of unit-norm predictor `j` in a unit-norm column.
    pub fn loading(&self, j: usize, column: usize) -> f64 {
        let Some(Combination { first, loadings }) = self.combination(column) else {
            return f64::from(j == column);
        };
        let loading = j.checked_sub(*first).and_then(|k| loadings.get(k));
        loading.map_or(0.0, |loading| loading * self.design.scaling(column).reciprocal)
    }

    /// The term that a predictor or a reference level belongs to. A component has none.
    pub fn term(&self, column: usize) -> Range<usize> {
        if self.components.contains(&column) {
            return 0..0;
        }
        let j = self.combination(column).map_or(column, |reference| reference.first);
        let term = self.terms.get(self.terms.partition_point(|term| term.end <= j));
        term.filter(|term| term.contains(&j)).cloned().unwrap_or(j..j + 1)
    }

    /// The column of the reference level that predictor `j` is a contrast with.
    pub fn reference(&self, j: usize) -> Option<usize> {
        (self.design.width() - self.combinations.len()..self.components.start)
            .find(|&column| self.term(column).contains(&j))
    }

    /// The predictors in the terms of these columns, increasing.
    pub fn whole_terms(&self, columns: &[usize]) -> Vec<usize> {
        let mut whole: Vec<usize> = columns
            .iter()
            .flat_map(|&column| self.term(column))
            .filter(|&j| self.design.varies(j))
            .collect();
        whole.sort_unstable();
        whole.dedup();
        whole
    }
}

fn reference_indicator(design: &Design, term: Range<usize>) -> Option<Vec<f64>> {
    let mut indicator = vec![1.0; design.height()];
    for j in term {
        marked_rows(&design.columns()[j])?.into_iter().for_each(|i| indicator[i] -= 1.0);
    }
    indicator.iter().all(|&value| value >= 0.0).then_some(indicator)
}
