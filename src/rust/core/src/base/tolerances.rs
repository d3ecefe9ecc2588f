//! When a unit-norm column counts as lying in the span of others, and when a fit is exact.

/// By projection: at a smaller distance, a column costs more in rounding than it gains in fit.
pub const DEPENDENT: f64 = 1e-8;

/// By inner products, which give the squared distance: below this it cannot be told from zero.
pub const ALIASED: f64 = 1e-10;

/// Below this squared distance, inner products keep under half of their digits: too few to solve
/// with, though the column is not dependent.
pub const ILL_CONDITIONED: f64 = 1e-8;

/// A residual up to this share of the response counts as none.
pub const EXACT_FIT: f64 = 1e-9;
