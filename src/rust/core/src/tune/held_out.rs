//! How well models predict the rows that they were not fitted to.

use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::data::{Design, Rows};
use crate::family::{Law, Outcome};
use crate::linalg::{self, Columns, LANES, Lanes, Matrix};
use crate::model::predict;
use crate::solve::{Position, Solutions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// For each unit of weight. For a numeric outcome it is the squared error.
    Deviance,
    /// Minus Harrell's C, which for a yes/no outcome is the area under the ROC curve.
    Concordance,
}

pub struct Judge<'a> {
    pub design: &'a Design<'a>,
    pub outcome: &'a Outcome,
    pub measure: Measure,
    /// Of a numeric outcome, whose squares could overflow. Errors are in units of its square.
    pub unit: f64,
    pub runtime: &'a Runtime,
}

impl Judge<'_> {
    /// Each model's error, and the weight that those rest on.
    pub fn errors(&self, held_out: &[usize], models: &Solutions) -> Result<(Vec<f64>, f64)> {
        // A few rows make poor risk sets, so they are judged by what they add to the partial
        // likelihood of the others (Verweij and van Houwelingen 1993).
        let is_partial = self.outcome.law == Law::Cox && self.measure == Measure::Deviance;
        let all = self.design.rows();
        let listed = if is_partial { (0..all.count).collect() } else { held_out.to_vec() };
        let mut outcome = self.outcome.on_rows(&listed);
        let rows = Rows::new(listed.len(), None, false).reweighted(|k| all.weight(listed[k]));
        let positions: Vec<Position> = (0..models.lambdas.len()).map(Position::at).collect();
        let mut links = linalg::zeros(listed.len(), positions.len())?;
        let knots = (models.store.knots(), &models.intercepts[..]);
        predict(self.design.columns(), &listed, knots, &positions, links.view_mut(), self.runtime)?;
        if self.measure == Measure::Concordance {
            return Ok(concordances(&outcome, &rows, &links));
        }
        let (shrink, weight) =
            (self.unit.recip(), held_out.iter().map(|&i| all.weight(i)).sum::<f64>());
        linalg::scale(&mut outcome.y, shrink);
        let (family, mut errors) = (outcome.family(&rows), Vec::new());
        for block in blocks(positions.len(), LANES) {
            let row = |i: usize| {
                Lanes::from_fn(|lane| shrink * links[(i, block.start + lane % block.len())])
            };
            let losses =
                family.evaluate(&mut (0..listed.len()).map(row).collect::<Vec<Lanes>>()).loss;
            let others = |k: usize| if is_partial { models.deviances[k] } else { 0.0 };
            errors.extend(
                block
                    .zip(losses.0)
                    .map(|(k, loss)| (2.0 * loss - others(k)) / weight.max(f64::MIN_POSITIVE)),
            );
        }
        Ok((errors, weight))
    }
}

/// What happens to a row as time runs backwards. At one moment, these happen in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    Leave,
    Join,
    Compare,
    JoinAfterEvent,
}

/// Minus each model's share of comparable pairs in which the row with the event has the larger
/// link, and the weight of those pairs.
fn concordances(outcome: &Outcome, rows: &Rows, links: &Matrix) -> (Vec<f64>, f64) {
    let mut steps = Vec::new();
    for (i, &y) in outcome.y.iter().enumerate() {
        let weight = rows.weight(i);
        if let Some(times) = &outcome.times {
            let (start, stop, stratum) = (-times.start[i], -times.stop[i], times.stratum[i]);
            let join = if y > 0.0 { Step::JoinAfterEvent } else { Step::Join };
            steps.extend([
                ((stratum, stop, join), i, weight),
                ((stratum, start, Step::Leave), i, -weight),
            ]);
            steps.push(((stratum, stop, Step::Compare), i, weight * y));
        } else {
            steps.extend([
                ((0.0, 0.0, Step::Join), i, weight * (1.0 - y)),
                ((0.0, 0.0, Step::Compare), i, weight * y),
            ]);
        }
    }
    steps.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("times are numbers"));
    let mut pairs = 0.0;
    let concordance = |model: usize| {
        let own: Vec<f64> =
            links.col(model).iter().enumerate().map(|(i, link)| link + outcome.offset(i)).collect();
        let mut sorted = own.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        // Fenwick's tree of the weight at risk, by rank.
        let (mut tree, mut at_risk, mut right) = (vec![0.0; own.len() + 1], 0.0, 0.0);
        pairs = 0.0;
        for &((.., step), i, weight) in &steps {
            let rank = sorted.partition_point(|&link| link < own[i]);
            if step == Step::Compare {
                let below = |rank: usize| {
                    std::iter::successors(Some(rank), |&k| (k > 0).then(|| k & (k - 1)))
                        .map(|k| tree[k])
                        .sum::<f64>()
                };
                right += weight * (below(rank) + below(rank + 1)) / 2.0;
                pairs += weight * at_risk;
            } else {
                let upwards =
                    std::iter::successors(Some(rank + 1), |&k| Some(k + (k & k.wrapping_neg())));
                upwards.take_while(|&k| k <= own.len()).for_each(|k| tree[k] += weight);
                at_risk += weight;
            }
        }
        if pairs > 0.0 { -right / pairs } else { -0.5 }
    };
    ((0..links.ncols()).map(concordance).collect(), pairs.max(0.0))
}
