//! The information of some columns, factored.

use super::Maximum;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::base::tolerances::ALIASED;
use crate::data::Design;
use crate::linalg::{self, Cholesky, Columns, Matrix, add_scaled, dot};
use std::sync::Arc;

#[derive(Clone)]
pub struct Information {
    factor: Arc<Cholesky>,
    scales: Vec<f64>,
    /// The factor's columns that are left out, in increasing order. Each has what a solution loses
    /// if its own entry is to fall by one.
    absent: Vec<(usize, Vec<f64>)>,
    pub(super) means: Vec<f64>,
    pub rank: usize,
}

impl Information {
    pub(super) fn new(
        mut curvature: Matrix,
        at: &Maximum,
        design: &Design,
        runtime: &Runtime,
    ) -> Result<Self> {
        // Rounding must not pass for information, as in a column that is constant within strata.
        let least = 1e-4 * at.expansion.total_weight() / design.rows().total;
        let scales: Vec<f64> =
            curvature.diag().iter().map(|own| own.max(least).sqrt().recip()).collect();
        for (k, own) in scales.iter().enumerate() {
            curvature
                .col_mut(k)
                .iter_mut()
                .zip(&scales)
                .for_each(|(entry, other)| *entry *= own * other);
        }
        let (factor, independent) = Cholesky::of_independent(curvature, ALIASED, runtime)?;
        let means = at.expansion.means(design, &at.columns, runtime)?;
        Ok(Self {
            factor: factor.into(),
            scales,
            absent: Vec::new(),
            means,
            rank: independent.len(),
        })
    }

    /// That of all but the columns at the increasing positions `dropped`, without a new factor.
    /// `None` if some columns depend on others.
    pub fn without(&self, dropped: &[usize]) -> Option<Self> {
        let mut rest = (self.rank == self.scales.len()).then(|| self.clone())?;
        for &k in dropped {
            let mut column: Vec<f64> = (0..self.rank).map(|l| f64::from(l == k)).collect();
            rest.solve_whole(&mut column);
            let shrink = column[k].recip();
            linalg::scale(&mut column, shrink);
            rest.means.remove(k - rest.absent.len());
            rest.absent.push((k, column));
            rest.rank -= 1;
        }
        Some(rest)
    }

    /// Multiplies by the inverse.
    pub fn solve(&self, vector: &mut Vec<f64>) {
        self.absent.iter().for_each(|&(k, _)| vector.insert(k, 0.0));
        self.solve_whole(vector);
        for &(k, _) in self.absent.iter().rev() {
            vector.remove(k);
        }
    }

    /// Newton's step for a `gradient`, in both of which the intercept comes last.
    pub(super) fn step(&self, at: &Maximum, mut gradient: Vec<f64>) -> Vec<f64> {
        let total = gradient.pop().unwrap_or_default();
        add_scaled(&mut gradient, -total, &self.means);
        let mut step = gradient;
        self.solve(&mut step);
        step.push(total / at.expansion.total_weight() - dot(&step, &self.means));
        step
    }

    /// On all of the factor's columns, of which the absent get zeros.
    fn solve_whole(&self, vector: &mut [f64]) {
        let rescale = |vector: &mut [f64]| {
            vector.iter_mut().zip(&self.scales).for_each(|(v, scale)| *v *= scale)
        };
        rescale(vector);
        self.factor.solve(vector);
        rescale(vector);
        for (k, column) in &self.absent {
            add_scaled(vector, -vector[*k], column);
        }
    }

    /// Of the independent columns.
    pub(super) fn log_determinant(&self) -> f64 {
        debug_assert!(self.absent.is_empty());
        let pivots = self.factor.lower().diag().into_iter().zip(&self.scales);
        pivots
            .filter(|(pivot, _)| **pivot < 2.0)
            .map(|(pivot, scale)| 2.0 * (pivot / scale).ln())
            .sum()
    }

    /// A matrix whose cross product is the inverse.
    pub fn whitener(&self, runtime: &Runtime) -> Result<Matrix> {
        debug_assert!(self.absent.is_empty());
        let mut whitener = self.factor.inverse_factor(runtime)?;
        self.scales
            .iter()
            .enumerate()
            .for_each(|(k, &scale)| linalg::scale(whitener.col_mut(k), scale));
        Ok(whitener)
    }
}
