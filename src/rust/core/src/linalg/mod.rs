//! Vector kernels, matrix products and factors: the only users of faer, nalgebra and pulp.

mod cholesky;
mod dense;
mod kernels;
mod panel;
mod triangle;

pub use cholesky::Cholesky;
pub use dense::*;
pub use kernels::*;
pub use panel::Panel;
pub use triangle::{Rotation, Triangle};
