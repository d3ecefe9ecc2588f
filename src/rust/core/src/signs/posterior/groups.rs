//! Small sets of correlated columns, each of which very likely holds an effect.

use super::Posterior;
use super::pool::CORRELATED;
use crate::linalg::Columns;

/// A column with less of a chance starts no group, and with less than the second joins none.
const LEAST_LEAD: f64 = 0.003;
const LEAST_MEMBER: f64 = 1e-4;

/// At first a column joins only if it is drawn beside the members less often than this share of
/// chance. Otherwise a group would take in a correlated column that has an effect of its own.
const RIVALS: f64 = 0.55;

#[derive(Debug, Clone)]
pub struct Group {
    /// The likeliest first.
    pub members: Vec<usize>,
    pub probability: f64,
    /// Of the first member.
    pub sign: i32,
    /// The least absolute correlation of two members.
    pub purity: f64,
}

/// In terms of positions in the pool.
struct Finder<'a> {
    posterior: &'a Posterior,
    chances: Vec<f64>,
    /// The draws that hold each column.
    holders: Vec<Vec<usize>>,
    coverage: f64,
}

impl Posterior {
    /// Disjoint groups of the columns before `limit`, the likeliest lead first.
    pub fn groups(&self, coverage: f64, limit: usize) -> Vec<Group> {
        let columns = &self.pool.columns;
        let mut holders = vec![Vec::new(); columns.len()];
        self.draws
            .iter()
            .enumerate()
            .for_each(|(d, draw)| draw.iter().for_each(|&l| holders[l].push(d)));
        let chances = columns.iter().map(|&j| self.signs[j][0] + self.signs[j][1]).collect();
        let finder = Finder { posterior: self, chances, holders, coverage };
        let mut free: Vec<usize> = (0..columns.len())
            .filter(|&l| columns[l] < limit && finder.chances[l] > LEAST_MEMBER)
            .collect();
        free.sort_by(|&a, &b| finder.chances[b].total_cmp(&finder.chances[a]));
        let alone = |&j: &usize| Group {
            members: vec![j],
            probability: 1.0,
            sign: if self.signs[j][0] > 0.5 { 1 } else { -1 },
            purity: 1.0,
        };
        let mut groups: Vec<Group> =
            self.pool.settled.iter().filter(|&&j| j < limit).map(alone).collect();
        for most_together in [RIVALS, f64::MAX] {
            let mut tried = vec![false; columns.len()];
            while let Some(&lead) =
                free.iter().find(|&&l| !tried[l] && finder.chances[l] > LEAST_LEAD)
            {
                let (mut members, probability) = finder.grow(lead, &free, most_together);
                // A near copy of a lead that failed would fail alike.
                members.iter().for_each(|&l| tried[l] |= finder.correlation(lead, l) > 0.9);
                tried[lead] = true;
                if probability >= coverage {
                    free.retain(|l| !members.contains(l));
                    members.sort_by(|&a, &b| finder.chances[b].total_cmp(&finder.chances[a]));
                    let pairs = members.iter().flat_map(|&a| members.iter().map(move |&b| (a, b)));
                    let [positive, negative] = self.signs[columns[members[0]]];
                    groups.push(Group {
                        purity: pairs.map(|(a, b)| finder.correlation(a, b)).fold(1.0, f64::min),
                        members: members.iter().map(|&l| columns[l]).collect(),
                        probability: probability.min(1.0),
                        sign: if positive >= negative { 1 } else { -1 },
                    });
                }
            }
        }
        groups
    }
}

impl Finder<'_> {
    fn correlation(&self, a: usize, b: usize) -> f64 {
        let gram = &self.posterior.pool.gram;
        gram.col(a)[b].abs() / (gram[(a, a)] * gram[(b, b)]).sqrt().max(f64::MIN_POSITIVE)
    }

    /// Adds the correlated column that covers the most of what is left, until enough is covered.
    fn grow(&self, lead: usize, free: &[usize], most_together: f64) -> (Vec<usize>, f64) {
        // A column that was never drawn counts as independent of the members.
        const PSEUDO_DRAWS: f64 = 0.05;
        let mut covered = vec![false; self.posterior.draws.len()];
        let (mut members, mut probability) = (Vec::new(), 0.0);
        let mut open: Vec<usize> = free
            .iter()
            .copied()
            .filter(|&l| l == lead || self.correlation(lead, l) >= CORRELATED)
            .collect();
        while probability < self.coverage
            && probability + open.iter().map(|&l| self.chances[l]).sum::<f64>() >= self.coverage
        {
            let gain = |l: usize| {
                let overlap = self.holders[l].iter().filter(|&&d| covered[d]).count() as f64;
                let together = (overlap + PSEUDO_DRAWS * probability)
                    / (self.holders[l].len() as f64 + PSEUDO_DRAWS);
                self.chances[l]
                    * (1.0 - together)
                    * f64::from(
                        together <= most_together * probability || self.holders[l].is_empty(),
                    )
            };
            let scored = open
                .iter()
                .enumerate()
                .filter(|(_, l)| !members.is_empty() || **l == lead)
                .map(|(k, &l)| (gain(l), k));
            let Some((gain, k)) =
                scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > LEAST_MEMBER)
            else {
                break;
            };
            let l = open.remove(k);
            self.holders[l].iter().for_each(|&d| covered[d] = true);
            members.push(l);
            probability += gain;
        }
        // Columns that the data cannot tell apart stand or fall together.
        let is_twin =
            |l: usize| members.iter().any(|&member| self.correlation(member, l) > 1.0 - 1e-9);
        let twins: Vec<usize> = open.iter().copied().filter(|&l| is_twin(l)).collect();
        if probability >= self.coverage {
            let alone = |l: usize| self.holders[l].iter().filter(|&&d| !covered[d]).count() as f64;
            probability += twins.iter().map(|&l| alone(l)).sum::<f64>() / covered.len() as f64;
            members.extend(twins);
        } else {
            members.extend(open);
        }
        (members, probability)
    }
}
