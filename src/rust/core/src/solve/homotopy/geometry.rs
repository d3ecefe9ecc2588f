//! What the engine needs to know about columns, however they are held.

use super::active::{Active, Departure};
use super::candidates::Candidates;
use super::event::Step;
use crate::base::error::Result;
use crate::base::tolerances::ILL_CONDITIONED;
use crate::linalg::{Operand, add_scaled, dot};

/// Smaller factors stay in the nearest caches, where a batch gains nothing.
pub const BATCHED_SIZE: usize = 192;

/// A candidate's projection on the active columns.
#[derive(Default)]
pub struct Projected {
    pub column: usize,
    /// In the orthonormal basis of the active columns.
    pub coordinates: Vec<f64>,
    /// Its part outside their span, in whatever form the geometry needs.
    pub remainder: Vec<f64>,
    /// Its regression on them, if it was projected ahead of its turn.
    pub loadings: Vec<f64>,
}

impl Projected {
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
        if distance > ILL_CONDITIONED * length {
            Self::Distance(distance.sqrt())
        } else {
            Self::Unresolved
        }
    }
}

/// A candidate that has just become the last active column.
pub struct Entry<'a> {
    pub slot: usize,
    pub entrant: &'a mut Projected,
    pub distance: f64,
}

pub trait Geometry {
    fn candidates(&self) -> &Candidates;

    fn candidates_mut(&mut self) -> &mut Candidates;

    /// Writes a candidate's coordinates and remainder as `project` expects them.
    fn load(&self, slot: usize, projected: &mut Projected);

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

    fn measure(&self, entrant: &mut Projected) -> Projection;

    /// Follows an entry, and gives each waiting column its coordinate along the new basis vector.
    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Projected]) -> Result<()>;

    /// Follows a departure, and moves each waiting column's last coordinate into its remainder.
    fn leave(
        &mut self,
        departure: &Departure,
        active: &Active,
        lambda: f64,
        waiting: &mut [Projected],
    );

    /// Computes the slopes afresh from the equiangular vector.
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
