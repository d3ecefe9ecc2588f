//! Small sets of correlated columns, each of which very likely holds an effect.

use super::Posterior;
use super::pool::CORRELATED;
use crate::base::tolerances::ALIASED;

/// A column with less of a chance starts no group, and with less than the second joins none.
const LEAST_LEAD: f64 = 0.003;
const LEAST_MEMBER: f64 = 1e-4;

/// At first a column joins only if it is drawn beside the members less often than this share of
/// chance. Otherwise a group would take in a correlated column that has an effect of its own.
const RIVALS: f64 = 0.55;
const NEAR_COPY: f64 = 0.9;
/// Among this many neighbours, the choice of the lead hardly changes the group.
const MANY: usize = 100;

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
    /// One over the norm of each column.
    shrinks: Vec<f64>,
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
        let shrinks =
            self.pool.gram.diag().iter().map(|square| square.max(ALIASED).sqrt().recip()).collect();
        let finder = Finder { posterior: self, chances, holders, shrinks, coverage };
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
                let around: Vec<usize> = finder.around(lead, &free).collect();
                let (mut members, probability) = finder.grow(lead, around.clone(), most_together);
                tried[lead] = true;
                if probability < coverage {
                    // A near copy of the lead would fail alike, as would a column with the same
                    // many neighbours.
                    for &l in &around {
                        tried[l] = tried[l]
                            || finder.correlation(lead, l) > NEAR_COPY
                            || (around.len() >= MANY
                                && finder.chances[l] > LEAST_LEAD
                                && finder.around(l, &free).eq(around.iter().copied()));
                    }
                } else {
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
        self.posterior.pool.gram[(b, a)].abs() * self.shrinks[a] * self.shrinks[b]
    }

    /// The lead, and the `free` columns that could join it.
    fn around(&self, lead: usize, free: &[usize]) -> impl Iterator<Item = usize> {
        free.iter().copied().filter(move |&l| l == lead || self.correlation(lead, l) >= CORRELATED)
    }

    /// Adds the correlated column that covers the most of what is left, until enough is covered.
    fn grow(&self, lead: usize, mut open: Vec<usize>, most_together: f64) -> (Vec<usize>, f64) {
        // A column that was never drawn counts as independent of the members.
        const PSEUDO_DRAWS: f64 = 0.05;
        let mut covered = vec![false; self.posterior.draws.len()];
        let (mut members, mut probability) = (Vec::new(), 0.0);
        // For each column, the covered draws that hold it.
        let mut overlaps = vec![0.0; self.holders.len()];
        while probability < self.coverage
            && probability + open.iter().map(|&l| self.chances[l]).sum::<f64>() >= self.coverage
        {
            let gain = |l: usize| {
                let together = (overlaps[l] + PSEUDO_DRAWS * probability)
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
            for &d in self.holders[l].iter().filter(|&&d| !std::mem::replace(&mut covered[d], true))
            {
                self.posterior.draws[d].iter().for_each(|&other| overlaps[other] += 1.0);
            }
            members.push(l);
            probability += gain;
        }
        if probability >= self.coverage {
            // Columns that the data cannot tell apart stand or fall together.
            open.retain(|&l| {
                members.iter().any(|&member| self.correlation(member, l) > 1.0 - 1e-9)
            });
            let alone = |&l: &usize| self.holders[l].len() as f64 - overlaps[l];
            probability += open.iter().map(alone).sum::<f64>() / covered.len() as f64;
            members.extend(open);
        }
        (members, probability)
    }
}
