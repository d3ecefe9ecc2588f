//! Noise as data really have it: unequal, heavy-tailed, and shared between rows.

mod background;
mod clusters;
mod copies;
mod dependence;
mod filter;
mod lattice;
mod sandwich;
mod serial;
mod shape;
mod variance;
mod waves;

pub use background::{Background, Kinship, row_products};
pub use clusters::Clusters;
pub use copies::copied_rows;
pub use dependence::{Dependence, MOST_FILTERED, Observed};
pub use filter::Filter;
pub use sandwich::{ClusterAdjustments, Sandwich};
pub use shape::{follows_fit, follows_shares, is_heavy_tailed, normal_scores, ranked};
pub use variance::deviations;
pub use waves::Waves;
