//! Certified solutions at given values of lambda, for any family.

mod coordinates;
mod descent;
mod hessian;
mod newton;
mod problem;
mod screen;
mod solver;

pub use solver::Solver;

use super::{KnotStore, Options, Stop};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::{Law, Outcome};
use crate::linalg::LANES;

/// Past this share of the deviance, a likelihood's coefficients only grow.
pub const SATURATED: f64 = 0.999;

/// Models in the caller's units.
pub struct Solutions {
    pub lambdas: Vec<f64>,
    pub store: KnotStore,
    pub intercepts: Vec<f64>,
    /// The number of predictors in each.
    pub sizes: Vec<usize>,
    pub deviances: Vec<f64>,
    pub null_deviance: f64,
    pub breaches: Vec<f64>,
    pub column_norms: Vec<f64>,
    pub stop: Stop,
}

#[derive(Clone, Copy)]
pub enum Grid<'a> {
    /// Decreasing.
    Given(&'a [f64]),
    /// This many values, falling geometrically from the first at which the model is empty.
    Geometric(usize),
}

impl Grid<'_> {
    /// Where a geometric grid ends, as a share of its start.
    pub fn usual_ratio(design: &Design) -> f64 {
        if design.width() > design.rows().used() { 1e-2 } else { 1e-4 }
    }

    /// `count` values, of which the one at position `span` is `ratio` of the first.
    pub fn geometric(first: f64, (ratio, span): (f64, usize), count: usize) -> Vec<f64> {
        let count = if first > 0.0 && ratio < 1.0 { count } else { 1 };
        (0..count).map(|k| first * ratio.powf(k as f64 / span.max(1) as f64)).collect()
    }
}

pub fn solve_grid(
    design: Design,
    outcome: &Outcome,
    options: &Options,
    (grid, tolerance): (Grid, f64),
    runtime: &Runtime,
) -> Result<Solutions> {
    let mut solver = Solver::new(design, outcome, *options, tolerance, runtime)?;
    let usual = Grid::usual_ratio(solver.design());
    let ends = match grid {
        Grid::Given(lambdas) => (lambdas[lambdas.len() - 1], 0.0),
        Grid::Geometric(_) if options.min_lambda > 0.0 => (options.min_lambda, 0.0),
        Grid::Geometric(_) => (0.0, usual),
    };
    solver.prefer_gram(ends.0)?;
    let path = solver.short_path(ends, options.max_size.saturating_add(1))?;
    let first = solver.first_lambda(path.as_ref());
    let lambdas = match grid {
        Grid::Given(lambdas) => lambdas.to_vec(),
        Grid::Geometric(count) => {
            let ratio = if options.min_lambda > 0.0 { options.min_lambda / first } else { usual };
            Grid::geometric(first, (ratio, count - 1), count)
        }
    };
    if let Some(path) = path {
        solver.follow(&path, &lambdas);
        solver.verify()?;
    }
    let may_saturate = outcome.law != Law::Gaussian && matches!(grid, Grid::Geometric(_));
    loop {
        solver.stop_at(Stop::MaxSize, |size, _| size > options.max_size);
        solver.stop_at(Stop::Saturated, |_, explained| may_saturate && explained > SATURATED);
        let left = &lambdas[solver.count()..];
        if left.is_empty() || solver.stop != Stop::Complete {
            return solver.solutions(0);
        }
        solver.descend(&left[..batch_length(left.len())])?;
        if !solver.verify()? {
            solver.stop = Stop::Collinear;
        }
    }
}

/// How many of the remaining values to solve together. The last batch, which costs most, is full.
fn batch_length(left: usize) -> usize {
    (left - 1) % LANES + 1
}
