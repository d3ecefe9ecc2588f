//! A least-squares model, with what any single add, drop or swap would do to it.

use super::Selector;
use crate::base::error::{Result, ensure_memory};
pub use crate::base::tolerances::ALIASED;
use crate::data::Span;
use crate::linalg::{self, Columns, Matrix, add_scaled, dot};
use std::collections::HashMap;

/// The residual sum of squares of a noiseless fit to a unit-norm response.
pub const NOISELESS: f64 = 1e-22;

/// Fits models of one response, computing each column's products with all others only once.
pub struct Fitter<'a> {
    pub selector: &'a Selector<'a>,
    pub y: &'a [f64],
    pub correlations: Vec<f64>,
    products: HashMap<usize, Vec<f64>>,
}

pub struct Model {
    /// The covariates, then the chosen predictors.
    pub columns: Vec<usize>,
    pub coefficients: Vec<f64>,
    pub span: Span,
    pub residual: Vec<f64>,
    pub rss: f64,
    /// `R⁻ᵀ` for the span's factor.
    pub inverse: Matrix,
    /// The diagonal of the inverse Gram matrix.
    pub inflations: Vec<f64>,
    /// Each column's products with the model's: a row for each column of the design.
    pub products: Matrix,
    /// Each column's regression on the model: a row for each column of the design.
    pub loadings: Matrix,
    /// Each column's squared distance from the model's span.
    pub distances: Vec<f64>,
    /// Each column's product with the residual.
    pub correlations: Vec<f64>,
    covariates: usize,
    freedom: usize,
    /// Whether each predictor varies and is not in the model.
    open: Vec<bool>,
}

impl<'a> Fitter<'a> {
    pub fn new(selector: &'a Selector<'a>, y: &'a [f64]) -> Result<Self> {
        let correlations = selector.design.correlations(y, selector.runtime)?;
        Ok(Self { selector, y, correlations, products: HashMap::new() })
    }

    /// The products of all columns with the listed ones.
    fn products(&mut self, columns: &[usize]) -> Result<Matrix> {
        let Selector { design, runtime, .. } = *self.selector;
        let mut matrix = linalg::zeros(design.width(), columns.len())?;
        let gram = design.known_gram();
        let unknown = |j: &usize| gram.is_none() && !self.products.contains_key(j);
        let new: Vec<usize> = columns.iter().copied().filter(unknown).collect();
        let computed = design.products(&design.load_all(new.iter().copied())?, runtime)?;
        self.products.extend(new.iter().enumerate().map(|(k, &j)| (j, computed.col(k).to_vec())));
        for (k, &j) in columns.iter().enumerate() {
            matrix
                .col_mut(k)
                .copy_from_slice(gram.map_or_else(|| &self.products[&j][..], |gram| gram.col(j)));
        }
        Ok(matrix)
    }

    /// Starts from the basis of a `similar` model, if there is one.
    pub fn fit(&mut self, chosen: &[usize], similar: Option<&Model>) -> Result<Model> {
        let Selector { design, runtime, predictors, ref covariates, .. } = *self.selector;
        let wanted = [covariates, chosen].concat();
        ensure_memory((design.height() + 3 * design.width()) as f64 * wanted.len() as f64)?;
        let span = match similar {
            Some(model) => model.span.clone().changed_to(design, &wanted, runtime)?,
            None => Span::new(design, &wanted, runtime)?,
        };
        let columns = span.columns.clone();
        let (coefficients, residual) = span.fit(self.y);
        let inverse = span.triangle.inverse_transposed(runtime)?;
        let products = self.products(&columns)?;
        let coordinates = linalg::product(products.view(), inverse.t(), runtime)?;
        let mut distances = vec![1.0; design.width()];
        let mut correlations = self.correlations.clone();
        for (k, coefficient) in coefficients.iter().enumerate() {
            distances
                .iter_mut()
                .zip(coordinates.col(k))
                .for_each(|(left, along)| *left -= along * along);
            add_scaled(&mut correlations, -coefficient, products.col(k));
        }
        let mut open: Vec<bool> = (0..predictors).map(|j| design.varies(j)).collect();
        columns[covariates.len()..].iter().for_each(|&j| open[j] = false);
        Ok(Model {
            rss: dot(&residual, &residual).max(NOISELESS),
            inflations: (0..columns.len()).map(|k| dot(inverse.col(k), inverse.col(k))).collect(),
            loadings: linalg::product(coordinates.view(), inverse.view(), runtime)?,
            freedom: design.rows().dimension() - columns.len(),
            covariates: covariates.len(),
            products,
            inverse,
            columns,
            coefficients,
            span,
            residual,
            distances,
            correlations,
            open,
        })
    }
}

impl Model {
    pub fn chosen(&self) -> &[usize] {
        &self.columns[self.covariates..]
    }

    pub fn size(&self) -> usize {
        self.chosen().len()
    }

    /// The positions of the chosen predictors among the model's columns.
    pub fn positions(&self) -> std::ops::Range<usize> {
        self.covariates..self.columns.len()
    }

    pub fn outside(&self) -> impl Iterator<Item = usize> {
        (0..self.open.len()).filter(|&l| self.open[l])
    }

    pub fn freedom(&self) -> f64 {
        self.freedom as f64
    }

    pub fn variance(&self) -> f64 {
        self.rss / self.freedom()
    }

    pub fn inverse_gram_column(&self, k: usize) -> Vec<f64> {
        let mut column = self.inverse.col(k).to_vec();
        self.span.triangle.solve(&mut column);
        column
    }

    pub fn standard_error(&self, k: usize) -> f64 {
        (self.variance() * self.inflations[k]).sqrt()
    }

    pub fn statistic(&self, k: usize) -> f64 {
        self.coefficients[k] / self.standard_error(k)
    }

    /// What is left of `rss` after adding a column with this product with the residual and squared
    /// distance from the span. The subtraction only has a relative precision.
    pub fn after(rss: f64, correlation: f64, distance: f64) -> f64 {
        let gain = if distance > ALIASED { correlation * correlation / distance } else { 0.0 };
        (rss - gain).max(1e-13 * rss).max(NOISELESS)
    }

    pub fn rss_with(&self, l: usize) -> f64 {
        Self::after(self.rss, self.correlations[l], self.distances[l])
    }

    pub fn rss_without(&self, k: usize) -> f64 {
        self.rss + self.coefficients[k].powi(2) / self.inflations[k]
    }

    /// With column `l` in place of the one at position `k`.
    pub fn rss_swapped(&self, k: usize, l: usize) -> f64 {
        let released = self.loadings[(l, k)] / self.inflations[k];
        let correlation = self.correlations[l] + released * self.coefficients[k];
        let distance = self.distances[l] + released * self.loadings[(l, k)];
        Self::after(self.rss_without(k), correlation, distance)
    }

    /// The t statistic that column `l` would have if it were added.
    pub fn entry_statistic(&self, l: usize) -> f64 {
        let rss = self.rss_with(l);
        ((self.rss - rss) / rss * (self.freedom() - 1.0)).sqrt().copysign(self.correlations[l])
    }

    /// The t statistic at position `k` once column `l` is added.
    pub fn statistic_beside(&self, k: usize, l: usize) -> f64 {
        let (loading, distance, correlation) =
            (self.loadings[(l, k)], self.distances[l], self.correlations[l]);
        if distance <= ALIASED {
            let involved = loading * loading > ALIASED * self.inflations[k];
            return if involved { 0.0 } else { self.statistic(k) };
        }
        let coefficient = self.coefficients[k] - loading * correlation / distance;
        let inflation = self.inflations[k] + loading * loading / distance;
        let variance = Self::after(self.rss, correlation, distance) / (self.freedom() - 1.0);
        coefficient / (inflation * variance).sqrt()
    }
}
