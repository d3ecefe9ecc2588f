//! Exact lasso paths and the sign estimators built on them. Knows nothing of its callers.
//!
//! A module uses only those above it.

pub mod base;

pub mod linalg;

pub mod data;

pub mod family;

pub mod solve;

pub mod model;

pub mod tune;

pub mod noise;

pub mod signs;

pub mod theory;

pub mod knockoff;

pub mod study;
