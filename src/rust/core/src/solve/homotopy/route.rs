//! Chooses the geometry that a path is followed in.

use super::column_geometry::{Basis, ColumnGeometry};
use super::engine::Engine;
use super::gram_geometry::GramGeometry;
use super::{Options, Path, Stop};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::linalg::dot;
use crate::solve::penalty::Penalty;

/// The geometry that a path was followed in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Gram,
    OrthonormalBasis,
    TriangleAlone,
}

/// Whether this path would compute a Gram matrix that is worth holding for others like it.
pub fn wants_gram(
    design: &Design,
    response: &Response,
    options: &Options,
    runtime: &Runtime,
) -> Result<bool> {
    let penalty = Penalty::new(design, response.scaling.norm, options)?;
    Ok(design.known_gram().is_none()
        && gram_is_cheap(design)
        && correlations_if_long(design, &response.values, &penalty, options, runtime)?.is_some())
}

/// Follows the path. Lambdas are in the caller's units; coefficients are for the unit-norm columns
/// and response until `Path::into_caller_units`.
pub fn exact_path(
    design: &Design,
    response: &Response,
    options: &Options,
    runtime: &Runtime,
) -> Result<Path> {
    let penalty = Penalty::new(design, response.scaling.norm, options)?;
    let rank = if options.ridge > 0.0 { design.width() } else { design.rows().dimension() };
    let y = &response.values;
    let engine = Engine { options, penalty: &penalty, rank, total: dot(y, y), runtime };
    let on_columns = |options: &Options, basis: Basis| {
        let geometry = ColumnGeometry::new(design, y, &penalty, options, basis, runtime)?;
        let route =
            if basis == Basis::Implicit { Route::TriangleAlone } else { Route::OrthonormalBasis };
        Engine { options, ..engine }.run(route, geometry)
    };
    let on_gram = |correlations: &[f64]| {
        let gram = design.gram(runtime)?;
        engine.run(Route::Gram, GramGeometry::new(&gram, correlations, &penalty))
    };

    // Inner products are quicker than an orthonormal basis but square the condition number.
    let quick = match correlations_if_long(design, y, &penalty, options, runtime)? {
        Some(correlations) if gram_is_cheap(design) => Some(on_gram(&correlations)?),
        Some(correlations) => {
            // A Gram matrix that dwarfs a sparse design waits until the path has shown its length.
            let trial = Options { max_size: design.width() / 10, ..*options };
            let path = on_columns(&trial, Basis::Implicit)?;
            Some(if path.stop == Stop::MaxSize { on_gram(&correlations)? } else { path })
        }
        None if design.is_sparse() || options.ridge > 0.0 => {
            Some(on_columns(options, Basis::Implicit)?)
        }
        None => None,
    };
    match quick.filter(|path| path.stop != Stop::Collinear) {
        Some(path) => Ok(path),
        None => on_columns(options, Basis::Orthonormal),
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
    // An exact fit to a wide design needs more digits than inner products keep.
    let ends_early = options.min_lambda > 0.0 || options.min_ratio > 0.0;
    let accurate = ends_early || width <= design.rows().dimension();
    let reaches = options.max_steps.min(options.max_size) >= enough;
    if !(accurate && reaches && (known || design.suits_gram())) {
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
