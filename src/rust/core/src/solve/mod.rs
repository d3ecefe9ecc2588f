//! Minimises `½‖y - a - Xb‖² + λ Σ fⱼ|bⱼ| + ½ ridge ‖b‖²`, or the same with another loss.

mod grid;
mod homotopy;
mod knots;
mod options;
mod path;
mod penalty;
mod summary;

pub use grid::{Grid, SATURATED, Solutions, Solver, solve_grid};
pub use homotopy::{Route, exact_path, wants_gram};
pub use knots::{Change, KnotStore, Knots, Position, Terms};
pub use options::{Kind, Options};
pub use path::{Path, Stop};
pub use summary::Summary;
