//! The exact path, followed from knot to knot.

mod active;
mod bounds;
mod candidates;
mod column_geometry;
mod engine;
mod event;
mod geometry;
mod gram_geometry;
mod lookahead;
mod route;
mod screen;
mod stagewise;
mod start;
mod stepwise;

pub use route::{Route, exact_path, wants_gram};

use super::{Kind, Options, Path, Stop};

/// The engine sees a response and columns of unit norm. Correlations this small are rounding.
const NOISE: f64 = 1e-13;

/// Moves the `count` largest scores to the front, with the next largest just after them.
fn keep_largest_first(scored: &mut [(f64, usize)], count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
}
