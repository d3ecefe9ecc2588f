//! Knockoffs: copies of the columns that are known not to matter.

mod controls;
mod filter;
mod fixed;
mod gaussian;
mod population;
mod precision;
mod separation;
mod statistics;
mod structure;
mod threshold;
mod whiten;

pub use controls::{Controls, Variation};
pub use filter::{Combination, Selection, select};
pub use population::{Moments, Population};
pub use separation::Method;
pub use statistics::{Comparison, Statistic, compare_given};
pub use threshold::{Base, Thresholded};
pub use whiten::{Whitened, whiten};

use crate::base::error::Result;
use crate::base::random::{Generator, Seed};
use crate::base::runtime::Runtime;
use crate::data::{Adjusted, Response};
use crate::linalg::Matrix;
use fixed::FixedKnockoffs;
use gaussian::GaussianKnockoffs;

/// A way to draw knockoffs for one design.
pub trait Knockoffs {
    /// The columns that have a knockoff other than themselves.
    fn free(&self) -> &[usize];

    /// A knockoff for each free column, in the caller's units.
    fn draw(&self, generator: &mut Generator) -> Result<Matrix>;

    /// The statistics of each of a number of draws.
    fn statistics(
        &self,
        response: &Response,
        statistic: Statistic,
        draws: (usize, Seed),
    ) -> Result<Vec<Comparison>>;
}

#[derive(Clone, Copy)]
pub enum Construction<'a> {
    Fixed,
    Gaussian(Moments<'a>),
}

impl Construction<'_> {
    /// `y` only orders rows that are otherwise equal.
    pub fn prepare<'a>(
        self,
        adjusted: &'a Adjusted<'a>,
        y: &[f64],
        method: Method,
        runtime: &'a Runtime,
    ) -> Result<Box<dyn Knockoffs + 'a>> {
        Ok(match self {
            Self::Fixed => Box::new(FixedKnockoffs::new(adjusted, method, runtime)?),
            Self::Gaussian(moments) => {
                let population = Population::new(&adjusted.design, y, moments, runtime)?;
                Box::new(GaussianKnockoffs::new(adjusted, population, method, runtime)?)
            }
        })
    }
}
