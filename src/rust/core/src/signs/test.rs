//! The test of a predictor, or of a whole term, beside its controls.

use super::dictionary::Dictionary;
use super::evidence::{Evidence, Fit, Noise};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::base::tolerances::ALIASED;
use crate::data::{Design, Response};
use crate::linalg::{self, Columns, add_scaled, dot, normalize, subtract_projections};
use crate::model::Regression;

/// Predictors to test together, and the controls that they need beyond the base model.
#[derive(Clone)]
pub struct Hypothesis {
    pub columns: Vec<usize>,
    pub controls: Vec<usize>,
}

/// The model that a set of tests share.
pub struct Base {
    pub regression: Regression,
    pub coefficients: Vec<f64>,
    pub residual: Vec<f64>,
}

impl Base {
    pub fn new(
        design: &Design,
        response: &Response,
        columns: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        let regression = Regression::new(design, columns, runtime)?;
        let (coefficients, residual) = regression.fit(design, response.values.clone());
        Ok(Self { regression, coefficients, residual })
    }

    /// Each column's classical t statistic.
    pub fn statistics(&self, design: &Design) -> impl Iterator<Item = (usize, f64)> {
        let variance = super::evidence::variance(&self.residual, self.regression.freedom(design));
        let statistic =
            move |k: usize| self.coefficients[k] / (variance * self.regression.inflation(k)).sqrt();
        self.regression.columns.iter().enumerate().map(move |(k, &j)| (j, statistic(k)))
    }
}

pub struct Tester<'a> {
    pub dictionary: &'a Dictionary<'a>,
    pub design: &'a Design<'a>,
    pub response: &'a Response,
    /// Whether `design` is a filtered copy of the dictionary's unit-norm columns.
    pub is_filtered: bool,
    pub base: &'a Base,
    pub noise: Noise<'a>,
    pub runtime: &'a Runtime,
}

impl Tester<'_> {
    /// Estimates are for the dictionary's unit-norm columns and response.
    pub fn test(&self, hypotheses: &[Hypothesis]) -> Result<Vec<Evidence>> {
        // Enough for matrix products to pay, and few enough to stay in the cache.
        const AT_ONCE: usize = 48;
        let Self { design, runtime, .. } = *self;
        let regression = &self.base.regression;
        let work = hypotheses.len() * design.height() * (regression.columns.len() + 20);
        let evidence = runtime.map(hypotheses.chunks(AT_ONCE), work, |batch| {
            let tested: Vec<usize> =
                batch.iter().flat_map(|hypothesis| hypothesis.columns.clone()).collect();
            let target = |k: usize, t: usize| self.target(tested[t], regression.columns[k]);
            let duals = regression.duals(
                design,
                &linalg::from_fn(regression.columns.len(), tested.len(), target)?,
                runtime,
            )?;
            let mut duals = (0..tested.len()).map(|t| duals.col(t).to_vec());
            let test = |hypothesis: &Hypothesis| {
                self.test_one(hypothesis, duals.by_ref().take(hypothesis.columns.len()).collect())
            };
            batch.iter().map(test).collect::<Result<Vec<Evidence>>>()
        })?;
        Ok(evidence.into_iter().flatten().collect())
    }

    /// A predictor's coefficient is its own plus its share of each combination's. So its dual, the
    /// vector whose product with y is that estimate, has this product with each column of the fit.
    fn target(&self, j: usize, column: usize) -> f64 {
        let rescale = if self.is_filtered {
            self.design.scaling(j).norm * self.design.scaling(column).reciprocal
        } else {
            1.0
        };
        self.dictionary.loading(j, column) * rescale
    }

    fn test_one(&self, hypothesis: &Hypothesis, mut duals: Vec<Vec<f64>>) -> Result<Evidence> {
        let (design, regression) = (self.design, &self.base.regression);
        let (mut added, mut is_identified) = (Vec::new(), vec![true; duals.len()]);
        let own = hypothesis.columns.iter().flat_map(|&j| self.dictionary.term(j));
        let mut outside: Vec<usize> = hypothesis.controls.iter().copied().chain(own).collect();
        outside.sort_unstable();
        outside.dedup();
        outside.retain(|l| !regression.columns.contains(l) && !regression.dependent.contains(l));
        for (k, &l) in regression.dependent.iter().chain(&outside).enumerate() {
            self.runtime.check()?;
            let column = design.unit_column(l);
            let mut rest = if k < regression.dependent.len() {
                Vec::new()
            } else {
                regression.fit(design, column.clone()).1
            };
            subtract_projections(&mut rest, added.iter().chain(&added));
            let distance = normalize(&mut rest);
            let is_new = distance * distance > ALIASED;
            for ((dual, &j), is_identified) in
                duals.iter_mut().zip(&hypothesis.columns).zip(&mut is_identified)
            {
                let shortfall = self.target(j, l) - dot(&column, dual);
                if is_new {
                    add_scaled(dual, shortfall / distance, &rest);
                } else {
                    *is_identified &= shortfall * shortfall <= ALIASED * dot(dual, dual);
                }
            }
            added.extend(is_new.then_some(rest));
        }
        let (mut directions, mut length): (Vec<Vec<f64>>, f64) = (Vec::new(), 0.0);
        for (mut dual, _) in
            duals.into_iter().zip(is_identified).filter(|(_, is_identified)| *is_identified)
        {
            length = normalize(&mut dual);
            subtract_projections(&mut dual, directions.iter().chain(&directions));
            directions.extend((normalize(&mut dual).powi(2) > ALIASED).then_some(dual));
        }
        let mut residual = self.base.residual.clone();
        subtract_projections(&mut residual, &added);
        let freedom = regression.freedom(design).saturating_sub(added.len());
        let fit = Fit { y: &self.response.values, directions, added, residual, freedom };
        let unit = if self.is_filtered {
            design.coefficient_unit(self.response, hypothesis.columns[0])
        } else {
            1.0
        };
        Ok(self.noise.weigh(&fit)?.scaled(length * unit))
    }
}
