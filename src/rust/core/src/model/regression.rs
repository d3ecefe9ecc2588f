//! Least squares through the Gram matrix, which holds nothing with a row for each row of x.

use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::base::tolerances::ILL_CONDITIONED;
use crate::data::Design;
use crate::linalg::{self, Columns, Matrix, add_scaled, dot};

/// Every method takes the design that this was made from.
pub struct Regression {
    /// The listed columns that are independent of those before them, and the others.
    pub columns: Vec<usize>,
    pub dependent: Vec<usize>,
    /// `L⁻¹`, where `LLᵀ` is their Gram matrix.
    whitener: Matrix,
}

impl Regression {
    pub fn new(design: &Design, listed: &[usize], runtime: &Runtime) -> Result<Self> {
        let (kept, whitener) = match design.known_gram() {
            Some(gram) => linalg::whiten(gram, listed, runtime)?,
            None => linalg::whiten(
                &design.gram_among(listed, runtime)?,
                &(0..listed.len()).collect::<Vec<_>>(),
                runtime,
            )?,
        };
        let dependent = (0..listed.len()).filter(|k| kept.binary_search(k).is_err());
        Ok(Self {
            dependent: dependent.map(|k| listed[k]).collect(),
            columns: kept.iter().map(|&k| listed[k]).collect(),
            whitener,
        })
    }

    pub fn freedom(&self, design: &Design) -> usize {
        design.rows().dimension().saturating_sub(self.columns.len())
    }

    /// An entry of the inverse Gram matrix's diagonal.
    pub fn inflation(&self, k: usize) -> f64 {
        dot(&self.whitener.col(k)[k..], &self.whitener.col(k)[k..])
    }

    /// Leaves the part of a centred `vector` outside the span, and adds the rest to `coefficients`.
    fn take_out(&self, design: &Design, vector: &mut [f64], coefficients: &mut [f64]) {
        let (size, columns) = (self.columns.len(), self.columns.iter().copied());
        let (mut products, mut whitened) = (vec![0.0; size], vec![0.0; size]);
        design.dots(columns.clone(), &design.probe(vector), &mut products);
        let lower = |k: usize| &self.whitener.col(k)[k..];
        (0..size).for_each(|k| add_scaled(&mut whitened[k..], products[k], lower(k)));
        let solved: Vec<f64> = (0..size).map(|k| dot(lower(k), &whitened[k..])).collect();
        let mut fit = vec![0.0; vector.len()];
        design.combine(columns.zip(solved.iter().copied()), &mut fit);
        add_scaled(vector, -1.0, &fit);
        add_scaled(coefficients, 1.0, &solved);
    }

    /// The coefficients and the residual of a unit vector.
    pub fn fit(&self, design: &Design, mut vector: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        // The normal equations lose digits in proportion to the square of the coefficients over the
        // residual. A second solve wins them back.
        const LOSES_DIGITS: f64 = 1e4;
        let mut coefficients = vec![0.0; self.columns.len()];
        self.take_out(design, &mut vector, &mut coefficients);
        if dot(&coefficients, &coefficients) > LOSES_DIGITS * dot(&vector, &vector) {
            self.take_out(design, &mut vector, &mut coefficients);
        }
        (coefficients, vector)
    }

    /// The vectors of the span whose products with the columns are the columns of `targets`.
    pub fn duals(&self, design: &Design, targets: &Matrix, runtime: &Runtime) -> Result<Matrix> {
        let mut whitened = linalg::zeros(targets.nrows(), targets.ncols())?;
        for ((k, l), &target) in targets.indexed_iter().filter(|(_, target)| **target != 0.0) {
            add_scaled(whitened.col_mut(l), target, self.whitener.col(k));
        }
        let coefficients = linalg::product(self.whitener.t(), whitened.view(), runtime)?;
        design.combinations(&self.columns, coefficients.view(), runtime)
    }

    /// An orthonormal basis of the span, the constant included.
    pub fn basis(&self, design: &Design, runtime: &Runtime) -> Result<Vec<Vec<f64>>> {
        let basis = design.combinations(&self.columns, self.whitener.t(), runtime)?;
        Ok((0..basis.ncols())
            .map(|k| basis.col(k).to_vec())
            .chain(design.rows().constant())
            .collect())
    }

    /// The hat matrix's diagonal, the intercept's part included.
    pub fn leverages(&self, design: &Design, runtime: &Runtime) -> Result<Vec<f64>> {
        const AT_ONCE: usize = 192;
        let mut leverages = design.rows().constant().unwrap_or_else(|| vec![0.0; design.height()]);
        leverages.iter_mut().for_each(|value| *value *= *value);
        let own = design.select(self.columns.iter().copied());
        // Those forms subtract, and so keep too few digits if a column is nearly dependent.
        if own.is_very_sparse()
            && (0..own.width()).all(|k| self.inflation(k) * ILL_CONDITIONED.sqrt() < 1.0)
        {
            let inverse = linalg::cross_product(self.whitener.view(), runtime)?;
            add_scaled(&mut leverages, 1.0, &own.sparse_quadratic_forms(&inverse)?);
            return Ok(leverages);
        }
        for block in blocks(self.columns.len(), AT_ONCE) {
            let whitener = self.whitener.slice(ndarray::s![block.clone(), ..block.end]);
            let basis = design.combinations(&self.columns[..block.end], whitener.t(), runtime)?;
            for k in 0..block.len() {
                leverages.iter_mut().zip(basis.col(k)).for_each(|(sum, q)| *sum += q * q);
            }
        }
        Ok(leverages)
    }
}
