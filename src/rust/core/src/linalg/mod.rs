//! Vector kernels, matrix products and factors: the only users of faer, nalgebra and pulp.

mod batch;
mod cholesky;
mod dense;
mod elementary;
mod integers;
mod kernels;
mod lanes;
mod operand;
mod panel;
mod triangle;

pub use batch::Batch;
pub use cholesky::{Cholesky, whiten};
pub use dense::*;
pub use elementary::{exp, ln};
pub use integers::*;
pub use kernels::*;
pub use lanes::*;
pub use operand::Operand;
pub use panel::Panel;
pub use triangle::{Rotation, Triangle};
