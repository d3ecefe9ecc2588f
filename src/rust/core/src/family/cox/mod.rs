//! Cox's partial likelihood.

mod blocks;
mod number;
mod risks;
mod sets;

pub use risks::Risks;
pub use sets::Times;

use super::{Curvature, Expansion, Family, Outcome, Totals};
use crate::data::Rows;
use crate::linalg::{Lanes, widest};
use sets::RiskSets;
use std::sync::Arc;

pub struct Cox(Arc<RiskSets>);

impl Cox {
    pub fn new(outcome: &Outcome, rows: &Rows) -> Self {
        Self(RiskSets::new(outcome, rows).into())
    }
}

impl Family for Cox {
    fn evaluate(&self, values: &mut [Lanes]) -> Totals {
        widest(
            #[inline(always)]
            move || {
                let (risks, loss) = Risks::new(&self.0, values);
                risks.expect(
                    &risks.hazards(),
                    #[inline(always)]
                    |i, expected| values[i] = Lanes::splat(self.0.members[i].events()) - expected,
                );
                let curvature = Lanes::splat(self.0.weights.iter().sum());
                Totals { loss, score: Lanes::default(), curvature, risks: Some(risks.into()) }
            },
        )
    }

    fn curvature(&self, scores: &[Lanes], totals: &Totals, total: f64) -> Curvature {
        Curvature::new(
            (scores, totals, total),
            #[inline(always)]
            |i, scores| Lanes::splat(self.0.members[i].events()) - scores,
        )
    }

    fn expand(&self, links: &[f64]) -> Expansion {
        let (risks, loss) = widest(
            #[inline(always)]
            || Risks::new(&self.0, links),
        );
        let mut weights = vec![0.0; links.len()];
        risks.expect(&risks.hazards(), |i, expected| weights[i] = expected.max(0.0));
        let scores = self.0.members.iter().zip(&weights).map(|(row, mean)| row.events() - mean);
        Expansion { loss, scores: scores.collect(), weights, risks: Some(risks) }
    }

    fn null_link(&self) -> f64 {
        0.0
    }
}
