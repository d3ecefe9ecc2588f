//! A path in the caller's units, with what is reported about each knot.

use super::{Change, Options, Path};
use crate::base::error::Result;
use crate::data::{Design, Response};

pub struct Summary {
    pub path: Path,
    pub intercepts: Vec<f64>,
    pub residual_norms: Vec<f64>,
    pub l1_norms: Vec<f64>,
    /// The number of predictors in the model at each knot.
    pub sizes: Vec<usize>,
    /// Of the predictors.
    pub changes: Vec<Change>,
    pub column_norms: Vec<f64>,
}

impl Summary {
    pub fn new(
        path: Path,
        design: &Design,
        response: &Response,
        options: &Options,
    ) -> Result<Self> {
        let residual_norms = path.residual_norms(design, response, options);
        let (path, intercepts) = path.into_caller_units(design, response)?;
        let knots = path.knots();
        let column_norms: Vec<f64> = (0..design.width()).map(|j| design.scaling(j).norm).collect();
        let l1_norms = knots.norms(&options.l1_multipliers(&column_norms));
        let size = |knot: usize| knots.at(knot).filter(|&(j, _)| j < options.predictors).count();
        let sizes = (0..knots.count()).map(size).collect();
        let mut changes = knots.changes(design.width());
        changes.retain(|change| change.column < options.predictors);
        Ok(Self { path, intercepts, residual_norms, l1_norms, sizes, changes, column_norms })
    }
}
