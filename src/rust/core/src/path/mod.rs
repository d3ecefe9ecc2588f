//! The one path engine: minimises `½‖y - a - Xb‖² + λ Σ fⱼ|bⱼ| + ½ ridge ‖b‖²` for every λ.

mod active;
mod column_geometry;
mod engine;
mod event;
mod geometry;
mod gram_geometry;
mod knots;
mod lookahead;
mod penalty;
mod record;
mod references;
mod screen;

pub use knots::{Change, Knots, Position};
pub use record::Path;

use crate::design::{Design, Response};
use crate::error::Result;
use crate::linalg::dot;
use crate::runtime::Runtime;
use column_geometry::{Basis, ColumnGeometry};
use engine::Engine;
use gram_geometry::GramGeometry;
use penalty::Penalty;

/// The engine sees a response and columns of unit norm. Correlations this small are rounding.
const NOISE: f64 = 1e-13;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lasso,
    /// Least angle regression: no column leaves.
    Lar,
    /// Coefficients only move with the sign of their correlation.
    Stagewise,
    /// Least squares after each entry.
    Stepwise,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Complete,
    MaxSteps,
    MaxSize,
    MinLambda,
    /// Least squares would need columns that differ from others by little more than rounding.
    Collinear,
}

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    pub kind: Kind,
    /// Whether the penalty applies to unit-norm columns or to columns as given.
    pub standardize: bool,
    /// Zero leaves a column unpenalised, and infinity excludes it.
    pub penalty_factors: Option<&'a [f64]>,
    pub positive: bool,
    pub ridge: f64,
    pub max_steps: usize,
    pub max_size: usize,
    pub min_lambda: f64,
    /// Stops at this fraction of the first knot.
    pub min_ratio: f64,
    /// Stops at the first knot whose residual is clearly shorter than this share of the response.
    pub min_residual: f64,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::LASSO
    }
}

impl Options<'_> {
    /// The whole standardised lasso path.
    pub const LASSO: Self = Self {
        kind: Kind::Lasso,
        standardize: true,
        penalty_factors: None,
        positive: false,
        ridge: 0.0,
        max_steps: usize::MAX,
        max_size: usize::MAX,
        min_lambda: 0.0,
        min_ratio: 0.0,
        min_residual: 0.0,
    };

    pub fn penalty_factor(&self, j: usize) -> f64 {
        self.penalty_factors.map_or(1.0, |factors| factors[j])
    }

    /// Turns a coefficient of unit-norm column `j` into the one that is penalised.
    pub fn shrinkage(&self, design: &Design, j: usize) -> f64 {
        if self.standardize { 1.0 } else { design.scaling(j).reciprocal }
    }

    /// The weight of each of the caller's coefficients in the L1 penalty.
    pub fn norm_weights(&self, column_norms: &[f64]) -> Vec<f64> {
        let scale = |j: usize| if self.standardize { column_norms[j] } else { 1.0 };
        let weights = (0..column_norms.len()).map(|j| self.penalty_factor(j) * scale(j));
        weights.map(|weight| if weight.is_finite() { weight } else { 0.0 }).collect()
    }
}

/// Follows the path. Lambdas are in the caller's units; coefficients are for the unit-norm columns
/// and response until `Path::into_caller_units`.
pub fn solve(
    design: &Design,
    response: &Response,
    options: &Options,
    runtime: &Runtime,
) -> Result<Path> {
    let penalty = Penalty::new(design, response, options)?;
    let rank = if options.ridge > 0.0 { design.width() } else { design.rows().dimension() };
    let y = &response.values;
    let engine = Engine { options, penalty: &penalty, rank, total: dot(y, y), runtime };
    let on_columns =
        |basis| engine.run(ColumnGeometry::new(design, y, &penalty, options, basis, runtime)?);

    let on_gram = |correlations: &[f64]| {
        engine.run(GramGeometry::new(design.gram(runtime)?, correlations, &penalty))
    };

    // Inner products are quicker than an orthonormal basis but square the condition number.
    let quick = match correlations_if_long(design, y, &penalty, options, runtime)? {
        Some(correlations) if gram_is_cheap(design) => Some(on_gram(&correlations)?),
        Some(correlations) => {
            // A Gram matrix that dwarfs a sparse design waits until the path has shown its length.
            let trial = Options { max_size: design.width() / 10, ..*options };
            let geometry =
                ColumnGeometry::new(design, y, &penalty, &trial, Basis::Implicit, runtime)?;
            let path = Engine { options: &trial, ..engine }.run(geometry)?;
            Some(if path.stop == Stop::MaxSize { on_gram(&correlations)? } else { path })
        }
        None if design.is_sparse() || options.ridge > 0.0 => Some(on_columns(Basis::Implicit)?),
        None => None,
    };
    match quick.filter(|path| path.stop != Stop::Collinear) {
        Some(path) => Ok(path),
        None => on_columns(Basis::Orthonormal),
    }
}

/// `Zᵀy`, if the path may use enough of a tall design's columns to pay for its Gram matrix.
fn correlations_if_long(
    design: &Design,
    y: &[f64],
    penalty: &Penalty,
    options: &Options,
    runtime: &Runtime,
) -> Result<Option<Vec<f64>>> {
    let (width, known) = (design.width(), design.known_gram().is_some());
    let enough = if known { 0 } else { width / 4 };
    if options.max_steps.min(options.max_size) < enough
        || (!known && width > design.rows().dimension())
    {
        return Ok(None);
    }
    let correlations = design.correlations(y, runtime)?;
    let end = options.min_lambda / penalty.lambda_unit;
    let above_end =
        penalty.eligible().filter(|&j| correlations[j].abs() >= end * penalty.factors[j]);
    Ok((above_end.count() >= enough).then_some(correlations))
}

fn gram_is_cheap(design: &Design) -> bool {
    design.known_gram().is_some()
        || design.width().pow(2) <= 8 * (design.stored() + 10 * design.height())
}

/// Moves the `count` largest scores to the front, with the next largest just after them.
fn keep_largest_first(scored: &mut [(f64, usize)], count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
}
