//! An orthonormal basis for a few columns of a design.

use super::Design;
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::linalg::{Batch, Columns, Matrix, Panel, Triangle, norm, scale};

/// A vector that a projection shortens to this share needs a second one.
const CANCELLED: f64 = 0.5;

/// The QR factors of `columns`.
#[derive(Clone)]
pub struct Span {
    pub columns: Vec<usize>,
    pub basis: Panel,
    pub triangle: Triangle,
}

impl Span {
    /// Passes over each column that depends on those before it.
    pub fn new(design: &Design, columns: &[usize], runtime: &Runtime) -> Result<Self> {
        let empty = Self {
            columns: Vec::new(),
            basis: Panel::new(design.height(), columns.len()),
            triangle: Triangle::expecting(columns.len()),
        };
        empty.changed_to(design, columns, runtime)
    }

    /// The span of other `columns`, for less work if they are mostly the same. New ones come last.
    pub fn changed_to(
        mut self,
        design: &Design,
        columns: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        for k in (0..self.columns.len()).rev() {
            if !columns.contains(&self.columns[k]) {
                runtime.check()?;
                self.columns.remove(k);
                self.basis.rotate(k, &self.triangle.remove(k), design.height());
                self.basis.pop();
            }
        }
        let new: Vec<usize> =
            columns.iter().copied().filter(|j| !self.columns.contains(j)).collect();
        for group in new.chunks(Batch::SIZE) {
            runtime.check()?;
            let mut loaded = design.load_all(group.iter().copied())?;
            let known = self.project_out_all(&mut loaded);
            for ((k, &j), coordinates) in group.iter().enumerate().zip(known) {
                self.push(j, loaded.col_mut(k), coordinates)?;
            }
        }
        Ok(self)
    }

    /// `project_out` for a batch of unit vectors. Does nothing if they are too few to gain by it.
    fn project_out_all(&self, vectors: &mut Matrix) -> Vec<Vec<f64>> {
        let lanes = 0..vectors.ncols();
        if lanes.len().min(self.columns.len()) < Batch::SIZE / 2 {
            return vec![Vec::new(); lanes.len()];
        }
        let mut rows = Batch::interleave(lanes.clone().map(|k| vectors.col(k)));
        let mut coordinates = vec![Batch::default(); self.columns.len()];
        self.basis.project_out(&mut rows, &mut coordinates);
        let length = |k: usize| Batch::lane(&coordinates, k).map(|c| c * c).sum::<f64>();
        if lanes.clone().any(|k| length(k) > 1.0 - CANCELLED * CANCELLED) {
            self.basis.project_out(&mut rows, &mut coordinates);
        }
        for k in lanes.clone() {
            vectors
                .col_mut(k)
                .iter_mut()
                .zip(Batch::lane(&rows, k))
                .for_each(|(old, new)| *old = new);
        }
        lanes.map(|k| Batch::lane(&coordinates, k).collect()).collect()
    }

    /// Adds column `j`, whose leading `coordinates` are already out of `vector`.
    fn push(&mut self, j: usize, vector: &mut [f64], mut coordinates: Vec<f64>) -> Result<()> {
        let (known, length) = (coordinates.len(), norm(vector));
        coordinates.resize(self.columns.len(), 0.0);
        self.basis.project_out(vector, &mut coordinates[known..]);
        let cancelled = |_: &[f64], distance: f64| distance < CANCELLED * length;
        if let Some(distance) = self.basis.settle(vector, &mut coordinates, cancelled) {
            scale(vector, distance.recip());
            self.basis.push(vector)?;
            self.triangle.push(&coordinates, distance);
            self.columns.push(j);
        }
        Ok(())
    }

    /// Leaves the part of `vector` outside the span, and returns the coordinates of the rest.
    pub fn project_out(&self, vector: &mut [f64]) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.columns.len()];
        self.basis.project_out(vector, &mut coordinates);
        coordinates
    }

    /// The least-squares coefficients and residual.
    pub fn fit(&self, response: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut residual = response.to_vec();
        let mut coefficients = self.project_out(&mut residual);
        self.basis.project_out(&mut residual, &mut coefficients);
        self.triangle.solve(&mut coefficients);
        (coefficients, residual)
    }
}
