//! Likelihoods, as functions of each row's linear predictor: its link.

mod cox;
mod curvature;
mod expansion;
mod pointwise;

pub use cox::Times;
pub use curvature::Curvature;
pub use expansion::Expansion;

use crate::data::Rows;
use crate::linalg::Lanes;
use pointwise::{Binomial, Gaussian, Pointwise, Poisson};
use std::sync::Arc;

/// The loss is half the deviance, and a score is minus its derivative by a link.
pub trait Family: Send + Sync {
    /// Replaces each row's links by its scores.
    fn evaluate(&self, values: &mut [Lanes]) -> Totals;

    /// Where `evaluate` gave these `scores` and `totals`, with weights that sum to `total`.
    fn curvature(&self, scores: &[Lanes], totals: &Totals, total: f64) -> Curvature;

    fn expand(&self, links: &[f64]) -> Expansion;

    /// The link of a fit with no columns, or a guess at it if there are offsets.
    fn null_link(&self) -> f64;
}

/// Sums over the rows.
#[derive(Default)]
pub struct Totals {
    pub loss: Lanes,
    pub score: Lanes,
    pub curvature: Lanes,
    pub risks: Option<Arc<cox::Risks<Lanes>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Law {
    Gaussian,
    Binomial,
    Poisson,
    Cox,
}

/// What was observed on each row.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub law: Law,
    /// A number, a share of successes, a count, or one for an event.
    pub y: Vec<f64>,
    /// Added to each link.
    pub offsets: Option<Vec<f64>>,
    /// For Cox's model.
    pub times: Option<Times>,
}

impl Outcome {
    pub fn gaussian(y: Vec<f64>) -> Self {
        Self { law: Law::Gaussian, y, offsets: None, times: None }
    }

    pub fn family(&self, rows: &Rows) -> Box<dyn Family> {
        match self.law {
            Law::Gaussian => Box::new(Pointwise::<Gaussian>::new(self, rows)),
            Law::Binomial => Box::new(Pointwise::<Binomial>::new(self, rows)),
            Law::Poisson => Box::new(Pointwise::<Poisson>::new(self, rows)),
            Law::Cox => Box::new(cox::Cox::new(self, rows)),
        }
    }

    /// Cox's baseline hazard takes the place of one.
    pub fn has_intercept(&self) -> bool {
        self.law != Law::Cox
    }

    pub fn offset(&self, row: usize) -> f64 {
        self.offsets.as_ref().map_or(0.0, |offsets| offsets[row])
    }

    pub fn on_rows(&self, rows: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| rows.iter().map(|&i| values[i]).collect::<Vec<f64>>();
        let times = self.times.as_ref().map(|times| Times {
            start: pick(&times.start),
            stop: pick(&times.stop),
            stratum: pick(&times.stratum),
        });
        Self { law: self.law, y: pick(&self.y), offsets: self.offsets.as_ref().map(pick), times }
    }

    /// The rarer of a yes and a no, or the events or counts, in rows that have a weight of one.
    pub fn events(&self, rows: &Rows) -> f64 {
        let events: f64 = self.y.iter().enumerate().map(|(i, y)| rows.weight(i) * y).sum();
        if self.law == Law::Binomial { events.min(rows.total - events) } else { events }
    }

    /// Whether a likelihood on these rows has a finite intercept, and anything to explain.
    pub fn is_informative(&self, rows: &Rows) -> bool {
        let any = |test: fn(f64) -> bool| {
            (0..rows.count).any(|i| rows.weight(i) > 0.0 && test(self.y[i]))
        };
        match self.law {
            Law::Gaussian => true,
            Law::Binomial => any(|y| y > 0.0) && any(|y| y < 1.0),
            Law::Poisson | Law::Cox => any(|y| y > 0.0),
        }
    }
}
