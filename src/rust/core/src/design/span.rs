//! An orthonormal basis for a few columns of a design.

use super::Design;
use crate::error::Result;
use crate::linalg::{Panel, Triangle, norm, scale};
use crate::runtime::Runtime;

/// Closer than this to a span, a unit-norm column costs more in rounding than it gains in fit.
pub const DEPENDENT: f64 = 1e-8;

/// The QR factors of `columns`.
#[derive(Clone)]
pub struct Span {
    pub columns: Vec<usize>,
    pub basis: Panel,
    pub factor: Triangle,
}

impl Span {
    /// Passes over each column that depends on those before it.
    pub fn new(design: &Design, columns: &[usize], runtime: &Runtime) -> Result<Self> {
        let empty = Self {
            columns: Vec::new(),
            basis: Panel::new(design.height(), columns.len()),
            factor: Triangle::expecting(columns.len()),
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
                self.basis.rotate(k, &self.factor.remove(k), design.height());
                self.basis.pop();
            }
        }
        let (kept, mut vector) = (self.columns.len(), vec![0.0; design.height()]);
        for &j in columns {
            if self.columns[..kept].contains(&j) {
                continue;
            }
            runtime.check()?;
            design.load(j, &mut vector);
            let mut coordinates = self.project_out(&mut vector);
            if norm(&vector) < 0.5 {
                self.basis.project_out(&mut vector, &mut coordinates);
            }
            let distance = norm(&vector);
            if distance > DEPENDENT {
                scale(&mut vector, distance.recip());
                self.basis.push(&vector)?;
                self.factor.push(&coordinates, distance);
                self.columns.push(j);
            }
        }
        Ok(self)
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
        self.factor.solve(&mut coefficients);
        (coefficients, residual)
    }
}
