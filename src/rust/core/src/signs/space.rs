//! The columns and response that a search sees, with the inner products that it has needed.

use super::dictionary::Dictionary;
use super::model::Model;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::linalg::{self, Columns, Matrix};
use std::collections::HashMap;

pub struct Space<'a> {
    pub dictionary: &'a Dictionary<'a>,
    /// The dictionary's columns, perhaps filtered.
    pub design: Design<'a>,
    pub response: Response,
    pub correlations: Vec<f64>,
    pub runtime: &'a Runtime,
    /// Whether the rows are filtered for many tiny effects, which a search then need not look for.
    pub is_background_filtered: bool,
    known: HashMap<usize, Vec<f64>>,
}

impl<'a> Space<'a> {
    pub fn new(
        dictionary: &'a Dictionary<'a>,
        design: Design<'a>,
        response: Response,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let correlations = design.correlations(&response.values, runtime)?;
        Ok(Self {
            dictionary,
            design,
            response,
            correlations,
            runtime,
            is_background_filtered: false,
            known: HashMap::new(),
        })
    }

    /// Computes the products of these columns together, which is quicker than one by one.
    pub fn learn(&mut self, columns: &[usize]) -> Result<()> {
        let unknown = |j: &usize| self.design.known_gram().is_none() && !self.known.contains_key(j);
        let new: Vec<usize> = columns.iter().copied().filter(unknown).collect();
        let computed = self.design.products_with(&new, self.runtime)?;
        self.known.extend(new.iter().enumerate().map(|(k, &j)| (j, computed.col(k).to_vec())));
        Ok(())
    }

    /// The products of column `j` with all columns.
    pub fn products(&mut self, j: usize) -> Result<&[f64]> {
        self.learn(&[j])?;
        Ok(self.known(j))
    }

    /// As `products`, for a column that has been in a model.
    pub fn known(&self, j: usize) -> &[f64] {
        self.design.known_gram().map_or_else(|| &self.known[&j][..], |gram| gram.col(j))
    }

    /// The Gram matrix of the listed columns' parts outside a model.
    pub fn partial_gram(&self, model: &Model, listed: &[usize]) -> Result<Matrix> {
        let (mut gram, size) = (self.design.gram_among(listed, self.runtime)?, model.columns.len());
        let known: Vec<&[f64]> = model.columns.iter().map(|&j| self.known(j)).collect();
        let loadings = linalg::from_fn(listed.len(), size, |a, k| model.loadings[k][listed[a]])?;
        let products = linalg::from_fn(listed.len(), size, |a, k| known[k][listed[a]])?;
        linalg::add_product(gram.view_mut(), -1.0, loadings.view(), products.t());
        Ok(gram)
    }

    /// `fit` for some of a `model`'s own columns.
    pub fn reduced(&mut self, model: &Model, kept: &[usize]) -> Result<Model> {
        // A removal reads all the loadings, where a fit is a matrix product.
        const REMOVALS_PER_FIT: usize = 12;
        if REMOVALS_PER_FIT * model.size().saturating_sub(kept.len()) > model.size() {
            return self.fit(kept);
        }
        let mut reduced = model.clone();
        model
            .positions()
            .rev()
            .filter(|&k| !kept.contains(&model.columns[k]))
            .for_each(|k| reduced.remove(k));
        Ok(reduced)
    }

    /// The model of the covariates and the `chosen` columns.
    pub fn fit(&mut self, chosen: &[usize]) -> Result<Model> {
        let (width, covariates) = (self.design.width(), &self.dictionary.covariates);
        let listed = [covariates, chosen].concat();
        self.learn(&listed)?;
        let mut products: Matrix = linalg::zeros(width, listed.len())?;
        for (k, &j) in listed.iter().enumerate() {
            products.col_mut(k).copy_from_slice(self.products(j)?);
        }
        let open = (0..width).map(|j| self.dictionary.is_candidate(j)).collect();
        let empty = Model::empty(
            self.correlations.clone(),
            vec![1.0; width],
            open,
            self.design.rows().dimension(),
        );
        empty.filled(&listed, covariates.len(), &products, self.runtime)
    }
}
