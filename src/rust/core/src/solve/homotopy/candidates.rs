//! The inactive columns that are watched.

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
