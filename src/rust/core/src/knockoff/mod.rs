//! Knockoffs: copies of the columns that are known not to matter.

mod controls;
mod covariance;
mod filter;
mod fixed;
mod gaps;
mod gaussian;
mod precision;
mod statistics;
mod structure;
mod threshold;

pub use controls::Controls;
pub use covariance::Law;
pub use filter::{Selection, select};
pub use fixed::FixedKnockoffs;
pub use gaps::Method;
pub use gaussian::GaussianKnockoffs;
pub use statistics::{Contest, Statistic, contest_given};
pub use threshold::Thresholded;

use crate::design::Response;
use crate::error::Result;
use crate::linalg::Matrix;
use crate::random::{Generator, Seed};

/// A way to draw knockoffs for one design.
pub trait Knockoffs {
    /// The columns that have a knockoff other than themselves.
    fn free(&self) -> &[usize];

    /// A knockoff for each free column, in the caller's units.
    fn draw(&self, generator: &mut Generator) -> Result<Matrix>;

    /// One contest for each of a number of draws.
    fn contests(
        &self,
        response: &Response,
        statistic: Statistic,
        draws: (usize, Seed),
    ) -> Result<Vec<Contest>>;
}
