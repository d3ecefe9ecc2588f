//! Row weights and the intercept.

use crate::linalg::{Operand, dot, largest_magnitude, sum_pairs};

/// Row weights and their square roots.
#[derive(Debug, Clone)]
pub struct Weights {
    pub values: Vec<f64>,
    pub roots: Vec<f64>,
}

/// How rows count when a column is centred and scaled.
#[derive(Debug, Clone)]
pub struct Rows {
    pub count: usize,
    pub weights: Option<Weights>,
    pub total: f64,
    pub intercept: bool,
    /// The dimensions that were projected out of every column, besides the intercept's.
    pub absorbed: usize,
    /// The further rows of the study that a summary of it stands for.
    pub unseen: usize,
}

impl Rows {
    /// Positive multiples of `weights` give the same fit: they are rescaled to a mean of one
    /// over the rows that have any.
    pub fn new(count: usize, weights: Option<&[f64]>, intercept: bool) -> Self {
        let unweighted =
            Self { count, weights: None, total: count as f64, intercept, absorbed: 0, unseen: 0 };
        let Some(weights) = weights else { return unweighted };
        let largest = largest_magnitude(weights.iter().copied());
        let used = weights.iter().filter(|&&w| w > 0.0).count();
        let mean = weights.iter().map(|w| w / largest).sum::<f64>() / used as f64;
        unweighted.reweighted(|i| weights[i] / largest / mean)
    }

    /// The same rows with each weight multiplied by `multiple(row)`.
    pub fn reweighted(&self, multiple: impl Fn(usize) -> f64) -> Self {
        self.with_weights((0..self.count).map(|i| self.weight(i) * multiple(i)).collect())
    }

    /// The same rows with these weights, as they are.
    pub fn with_weights(&self, values: Vec<f64>) -> Self {
        let roots = values.iter().map(|w| w.sqrt()).collect();
        Self { total: values.iter().sum(), weights: Some(Weights { values, roots }), ..*self }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.values[row])
    }

    #[inline]
    pub fn root_weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.roots[row])
    }

    /// The number of rows with any weight.
    pub fn used(&self) -> usize {
        let positive = |weights: &Weights| weights.values.iter().filter(|&&w| w > 0.0).count();
        self.weights.as_ref().map_or(self.count, positive) + self.unseen
    }

    /// The dimension of the space that centred columns lie in.
    pub fn dimension(&self) -> usize {
        self.used().saturating_sub(usize::from(self.intercept) + self.absorbed)
    }

    /// The caller's values that `weigh` would turn into `vector`.
    pub fn unweigh(&self, vector: &[f64]) -> Vec<f64> {
        if self.weights.is_none() {
            return vector.to_vec();
        }
        let original = |(i, value): (usize, &f64)| match self.root_weight(i) {
            0.0 => 0.0,
            root => value / root,
        };
        vector.iter().enumerate().map(original).collect()
    }

    /// The intercept's column, of unit norm.
    pub fn constant(&self) -> Option<Vec<f64>> {
        let value = |i: usize| self.root_weight(i) / self.total.sqrt();
        self.intercept.then(|| (0..self.count).map(value).collect())
    }

    /// Removes from a weighted vector its part along the intercept, if there is one.
    pub fn center(&self, vector: &mut [f64]) {
        if self.intercept {
            let along = self.weights.as_ref().map_or_else(
                || sum_pairs(vector, vector, |v, _| v),
                |weights| dot(vector, &weights.roots),
            );
            let mean = along / self.total;
            vector.iter_mut().enumerate().for_each(|(i, v)| *v -= mean * self.root_weight(i));
        }
    }

    /// Multiplies `part`, which starts at row `first`, by the roots of the weights.
    pub fn weigh<T: Operand>(&self, first: usize, part: &mut [T]) {
        if let Some(weights) = &self.weights {
            part.iter_mut()
                .zip(&weights.roots[first..])
                .for_each(|(value, &root)| *value = *value * root);
        }
    }
}
