//! Exact lasso paths and the sign estimators built on them. Knows nothing of R.

pub mod design;
pub mod error;
pub mod knockoff;
pub mod linalg;
pub mod path;
pub mod random;
pub mod runtime;
pub mod select;
pub mod signs;
pub mod study;
pub mod theory;
