//! Cosines over a grid, or the eigenvectors of a kinship. Noise that depends only on how far apart
//! rows are is nearly independent from wave to wave, whatever its form.

use super::{Clusters, Filter, Sandwich};
use crate::base::error::Result;
use crate::data::Rows;
use crate::linalg::{self, Columns, Matrix, add_product, normalize};
use ndarray::{ArrayViewMut2, ShapeBuilder};
use std::f64::consts::PI;
use std::sync::Arc;

#[derive(Clone)]
pub struct Waves {
    /// Along a line, and across the lines.
    axes: Arc<[Matrix; 2]>,
}

impl Waves {
    pub fn of_grid(width: usize, lines: usize) -> Result<Self> {
        Ok(Self { axes: Arc::new([cosines(width)?, cosines(lines)?]) })
    }

    /// The eigenvectors of a rough kernel in the kinship's own distance, because a smooth kinship
    /// has too low a rank to put its short waves in order. The longest come first.
    pub fn eigenvectors(kinship: &Matrix) -> Result<Matrix> {
        let distance = |i: usize, j: usize| {
            (kinship[(i, i)] + kinship[(j, j)] - 2.0 * kinship[(i, j)]).max(0.0).sqrt()
        };
        let mut kernel = linalg::from_fn(kinship.nrows(), kinship.ncols(), distance)?;
        let mean = (kernel.sum() / kernel.len() as f64).max(f64::MIN_POSITIVE);
        kernel.mapv_inplace(|distance| (-distance / mean).exp());
        Ok(linalg::symmetric_eigen(&kernel)?.1)
    }

    /// A kinship's `eigenvectors`, as a design's filtered rows see them.
    pub fn of_kinship(eigenvectors: &Matrix, filter: &Filter, rows: &Rows) -> Result<Self> {
        let (mut waves, size) = (eigenvectors.clone(), rows.count);
        filter.apply_to_columns(&mut waves);
        // `Filter::transform` turns round the rows on which the constant is negative.
        let mut constant = rows.constant().unwrap_or_default();
        if rows.intercept {
            filter.apply(&mut constant);
        }
        for k in 0..size {
            waves.col_mut(k).iter_mut().zip(&constant).for_each(|(value, c)| *value *= c.signum());
            normalize(waves.col_mut(k));
        }
        Ok(Self { axes: Arc::new([waves, cosines(1)?]) })
    }

    /// The length of a line, and the number of lines.
    pub fn sides(&self) -> [usize; 2] {
        self.axes.each_ref().map(Matrix::nrows)
    }

    /// From cells to waves if `forwards`, and otherwise back.
    pub fn rotate(&self, values: &mut [f64], forwards: bool) {
        let mut grid =
            ArrayViewMut2::from_shape(self.sides().f(), values).expect("a value for each cell");
        let mut half = Matrix::zeros(self.sides().f());
        let [along, across] =
            self.axes.each_ref().map(|waves| if forwards { waves.view() } else { waves.t() });
        add_product(half.view_mut(), 1.0, along.t(), grid.view());
        grid.fill(0.0);
        add_product(grid, 1.0, half.view(), across);
    }

    fn of(&self, values: &[f64]) -> Vec<f64> {
        let mut waves = values.to_vec();
        self.rotate(&mut waves, true);
        waves
    }

    /// Each wave's leverage in an orthonormal `basis`.
    pub fn leverages(&self, basis: &[Vec<f64>]) -> Vec<f64> {
        let mut leverages = vec![0.0; self.sides().iter().product()];
        for unit in basis {
            leverages.iter_mut().zip(self.of(unit)).for_each(|(sum, q)| *sum += q * q);
        }
        leverages
    }

    /// The sandwich over bands of half an octave. A smooth column lies in the few longest waves,
    /// and only those can tell its variance.
    pub fn sandwich(
        &self,
        directions: &[Vec<f64>],
        residual: &[f64],
        leverages: &[f64],
    ) -> Sandwich {
        let [width, _] = self.sides();
        let band = |i: usize| {
            let counts = [i % width, i / width];
            // The constant's wave has no residual, so it joins its neighbours.
            counts.iter().any(|&k| k > 1).then(|| counts.map(|k| (k * k).checked_ilog2()))
        };
        let directions: Vec<Vec<f64>> =
            directions.iter().map(|direction| self.of(direction)).collect();
        let bands = Clusters::new((0..leverages.len()).map(band));
        let sandwich = Sandwich::of_bands(&directions, &self.of(residual), leverages, &bands);
        // A filter leans on the waves that happen to be quiet. By Kenward and Roger's first-order
        // term that adds 2/df to the variance, and takes as much from its estimate.
        Sandwich { variance: sandwich.variance * (1.0 + 4.0 / sandwich.freedom), ..sandwich }
    }
}

/// Orthonormal.
fn cosines(count: usize) -> Result<Matrix> {
    let entry = |i: usize, k: usize| {
        let height = (if k == 0 { 1.0 } else { 2.0 } / count as f64).sqrt();
        height * (PI * k as f64 * (i as f64 + 0.5) / count as f64).cos()
    };
    linalg::from_fn(count, count, entry)
}
