//! What the engine needs to know about columns, however they are held.

use super::active::{Active, Departure};
use super::event::Step;
use crate::error::Result;
use crate::linalg::{Operand, add_scaled, dot};

/// Smaller factors stay in the nearest caches, where a batch gains nothing.
pub const BATCHED_SIZE: usize = 192;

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

/// A candidate's projection on the active columns.
#[derive(Default)]
pub struct Prospect {
    pub column: usize,
    /// In the orthonormal basis of the active columns.
    pub coordinates: Vec<f64>,
    /// Its part outside their span, in whatever form the geometry needs.
    pub remainder: Vec<f64>,
    /// Its regression on them, if it was projected ahead of its turn.
    pub loadings: Vec<f64>,
}

impl Prospect {
    /// Follows the gain of a basis vector, along which the column has this coordinate.
    pub fn gain(&mut self, coordinate: f64, gained: &[f64]) {
        add_scaled(&mut self.remainder, -coordinate, gained);
        self.coordinates.push(coordinate);
    }

    /// Follows the loss of the last basis vector.
    pub fn lose_last(&mut self, lost: &[f64]) {
        add_scaled(&mut self.remainder, self.coordinates.pop().unwrap_or_default(), lost);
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
    /// For a column of this squared `length`, by inner products alone.
    pub fn from_coordinates(coordinates: &[f64], length: f64) -> Self {
        let distance = length - dot(coordinates, coordinates);
        if distance > 1e-8 * length { Self::Distance(distance.sqrt()) } else { Self::Unresolved }
    }
}

/// A candidate that has just become the last active column.
pub struct Entry<'a> {
    pub slot: usize,
    pub entrant: &'a mut Prospect,
    pub distance: f64,
}

pub trait Geometry {
    fn candidates(&self) -> &Candidates;

    fn candidates_mut(&mut self) -> &mut Candidates;

    /// Writes a candidate's coordinates and remainder as `project` expects them.
    fn load(&self, slot: usize, prospect: &mut Prospect);

    /// Turns what `load` wrote into the projection, for one candidate or a batch.
    fn project<T: Operand>(
        &self,
        active: &Active,
        coordinates: &mut Vec<T>,
        remainder: &mut Vec<T>,
    );

    /// Whether to project ahead when this many columns are active.
    fn gains_by_batches(&self, size: usize) -> bool {
        size >= BATCHED_SIZE
    }

    fn measure(&self, entrant: &mut Prospect) -> Projection;

    /// Follows an entry, and gives each waiting column its coordinate along the new basis vector.
    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Prospect]) -> Result<()>;

    /// Follows a departure, and moves each waiting column's last coordinate into its remainder.
    fn leave(
        &mut self,
        departure: &Departure,
        active: &Active,
        lambda: f64,
        waiting: &mut [Prospect],
    );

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
    fn review(&mut self, _lambda: f64, _active: &Active) {}
}
