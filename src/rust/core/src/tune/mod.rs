//! Ways to pick one model from the path.

mod adaptive;
mod cross_validation;
mod curve;
mod fold;
mod generalized;
mod held_out;
mod pursuit;

pub use cross_validation::{CrossValidation, Validated, Whole, held_out_rows};
pub use curve::Curve;
pub use generalized::GeneralizedCv;
pub use held_out::Measure;
pub use pursuit::{Pursuit, basis_pursuit};
