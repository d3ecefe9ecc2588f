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
