//! When signs can be recovered: conditions on the design, and probabilities over the noise.

mod amp;
mod bound;
mod conditions;

pub use amp::lambda_amp;
pub use bound::Intervals;
pub use conditions::{Pattern, SignedSupport};
