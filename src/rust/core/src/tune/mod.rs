//! Ways to pick one model from the path.

mod adaptive;
mod cross_validation;
mod generalized;
mod pursuit;

pub use cross_validation::{CrossValidation, Curve};
pub use generalized::generalized_cv;
pub use pursuit::{Pursuit, basis_pursuit};
