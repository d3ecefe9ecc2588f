//! The inverse of a correlation matrix, as far as it has one.

use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::base::tolerances::{ALIASED, ILL_CONDITIONED};
use crate::data::Design;
use crate::linalg::{self, Columns, Matrix, dot};

pub struct Precision {
    /// Independent columns that span all the others.
    pub basis: Vec<usize>,
    /// `L⁻¹`, where `LLᵀ` is the basis columns' correlation matrix.
    pub whitener: Matrix,
    /// The columns that are not determined by the others.
    pub free: Vec<usize>,
    /// The columns of `whitener` that belong to the free columns.
    pub free_whitener: Matrix,
    /// The free columns' precision matrix.
    pub matrix: Matrix,
}

/// Refuses at once a design whose knockoffs would run out of memory part of the way.
pub fn ensure_room(design: &Design) -> Result<()> {
    ensure_memory(design.width() as f64 * (10 * design.width() + 3 * design.height()) as f64)
}

impl Precision {
    pub fn new(correlation: &Matrix, runtime: &Runtime) -> Result<Self> {
        let (basis, whitener) =
            linalg::whiten(correlation, &(0..correlation.nrows()).collect::<Vec<_>>(), runtime)?;
        let inflations: Vec<f64> =
            (0..basis.len()).map(|k| dot(whitener.col(k), whitener.col(k))).collect();
        let mut is_free: Vec<bool> =
            inflations.iter().map(|inflation| inflation * ILL_CONDITIONED < 1.0).collect();

        let dependent: Vec<usize> =
            (0..correlation.nrows()).filter(|j| basis.binary_search(j).is_err()).collect();
        let products = linalg::submatrix(correlation, &basis, &dependent)?;
        let coordinates = linalg::product(whitener.view(), products.view(), runtime)?;
        let loadings = linalg::product(whitener.t(), coordinates.view(), runtime)?;
        for ((k, _), loading) in loadings.indexed_iter() {
            // A column plays no part in a dependence that would still hold without it.
            is_free[k] &= loading * loading < ALIASED * inflations[k];
        }

        let (slots, everything): (Vec<usize>, Vec<usize>) =
            ((0..basis.len()).filter(|&k| is_free[k]).collect(), (0..basis.len()).collect());
        let free_whitener = linalg::submatrix(&whitener, &everything, &slots)?;
        let matrix = linalg::cross_product(free_whitener.view(), runtime)?;
        let free = slots.iter().map(|&k| basis[k]).collect();
        Ok(Self { basis, whitener, free, free_whitener, matrix })
    }

    /// The precision matrix's columns for the free columns, with a row for each basis column.
    pub fn free_columns(&self, runtime: &Runtime) -> Result<Matrix> {
        linalg::product(self.whitener.t(), self.free_whitener.view(), runtime)
    }
}
