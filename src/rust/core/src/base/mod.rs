//! What every other module needs.

pub mod distributions;
pub mod error;
pub mod random;
pub mod runtime;
pub mod tolerances;
