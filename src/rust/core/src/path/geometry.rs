//! What the engine needs to know about columns, however they are held.

use super::active::{Active, Departure};
use super::event::Step;
use crate::error::Result;
use crate::linalg::add_scaled;

/// Inactive columns whose correlations with the residual are tracked exactly.
#[derive(Default)]
pub struct Candidates {
    pub columns: Vec<usize>,
    pub correlations: Vec<f64>,
    /// The loss in each correlation as lambda falls by one.
    pub slopes: Vec<f64>,
    /// Set for a column that cannot enter until the active columns change.
    pub barred: Vec<bool>,
}

impl Candidates {
    pub fn count(&self) -> usize {
        self.columns.len()
    }

    pub fn push(&mut self, column: usize, correlation: f64, slope: f64) {
        self.columns.push(column);
        self.correlations.push(correlation);
        self.slopes.push(slope);
        self.barred.push(false);
    }

    /// The last candidate takes over the slot.
    pub fn remove(&mut self, slot: usize) -> usize {
        self.correlations.swap_remove(slot);
        self.slopes.swap_remove(slot);
        self.barred.swap_remove(slot);
        self.columns.swap_remove(slot)
    }

    pub fn advance(&mut self, length: f64) {
        add_scaled(&mut self.correlations, -length, &self.slopes);
    }
}

/// How a column lies relative to the span of the active ones.
pub enum Projection {
    Distance(f64),
    Dependent,
    /// Too close for inner products to tell.
    Unresolved,
}

impl Projection {
    /// From the squared distance and squared length, found by inner products alone.
    pub fn from_squares(distance: f64, length: f64) -> Self {
        if distance > 1e-8 * length { Self::Distance(distance.sqrt()) } else { Self::Unresolved }
    }
}

pub trait Geometry {
    fn candidates(&self) -> &Candidates;

    fn candidates_mut(&mut self) -> &mut Candidates;

    /// Writes a candidate's coordinates in the basis of the active columns.
    fn project(&mut self, slot: usize, active: &Active, coordinates: &mut Vec<f64>) -> Projection;

    /// Follows the entry of the candidate that was last projected.
    fn enter(&mut self, slot: usize, active: &Active, along: &[f64], distance: f64) -> Result<()>;

    fn leave(&mut self, departure: &Departure, active: &Active, lambda: f64);

    /// Computes the slopes afresh from the active weights.
    fn aim(&mut self, active: &Active);

    /// Whether no column outside the candidates cuts the step short. Any that do become candidates.
    fn certify(&mut self, _step: &Step) -> Result<bool> {
        Ok(true)
    }

    fn advance(&mut self, length: f64) {
        self.candidates_mut().advance(length);
    }

    /// A chance to exchange candidates for columns that are nearer to entering.
    fn review(&mut self, _lambda: f64) {}
}
