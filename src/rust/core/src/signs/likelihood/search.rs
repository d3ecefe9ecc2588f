//! The choice of a model by its deviance.

use super::{Fitted, effective_rows};
use crate::base::error::Result;
use crate::model::{Information, Maximum};
use crate::signs::criterion::Criterion;
use crate::signs::selection::Selection;
use crate::signs::{Selector, search};

const MOST_ROUNDS: usize = 8;
/// A member whose Wald statistic is this many times the price stays without a refit.
const SAFE: f64 = 2.0;

impl<'a> Fitted<'a> {
    /// Leaves the fit on the controls.
    pub fn select(&mut self) -> Result<Selection<'a>> {
        let Selector { ref dictionary, criterion: ref given, controls_all, .. } = *self.selector;
        let criterion =
            Criterion::new(given.level, given.tests, given.freedom + self.unseen_rows());
        let (width, fixed) = (dictionary.design.width(), dictionary.covariates.len());
        let room = (effective_rows(&self.maximum.expansion) / 4.0).max(2.0) as usize;
        let (mut tried, mut round) = (Vec::new(), 0);
        let mut space = loop {
            self.weigh_counts()?;
            let mut space = self.space(&self.likelihood().finite(self.maximum.clone())?)?;
            let members = &self.maximum.columns[fixed..];
            let mut proposed = if round == 0 {
                search::best_model(&mut space, &criterion, width)?
            } else {
                search::improved(&mut space, &criterion, members, width)?
            };
            // A likelihood is flat once its rows are separated, and could not tell which to drop.
            while proposed.size() > room.max(members.len() + 1) {
                let weakest = proposed
                    .positions()
                    .min_by(|&a, &b| proposed.rss_without(a).total_cmp(&proposed.rss_without(b)));
                proposed.remove(weakest.unwrap_or(fixed));
            }
            let new: Vec<usize> =
                proposed.chosen().iter().copied().filter(|j| !tried.contains(j)).collect();
            round += 1;
            if new.is_empty() || round > MOST_ROUNDS {
                break space;
            }
            tried.extend(&new);
            let widened = self
                .likelihood()
                .maximize(&[&self.maximum.columns[..], &new].concat(), Some(&self.maximum))?;
            self.maximum = self.prune(widened, &criterion)?;
        };
        let mut members = self.maximum.columns[fixed..].to_vec();
        if controls_all {
            // Many effects of one size hide from a search, but not from the full model.
            self.maximum =
                self.likelihood().maximize(&self.selector.all_columns(), Some(&self.maximum))?;
            self.weigh_counts()?;
            let price = criterion.critical_value(criterion.freedom).powi(2);
            let information = self.likelihood().information(&self.maximum)?;
            let statistics = self.wald_statistics(&self.maximum, &information)?;
            let passing = self
                .maximum
                .columns
                .iter()
                .zip(statistics)
                .skip(fixed)
                .filter(|(_, wald)| *wald > price);
            let more: Vec<usize> =
                passing.map(|(&j, _)| j).filter(|j| !members.contains(j)).collect();
            members.extend(more);
        }
        let searched = space.fit(&members)?;
        let selection = Selection::around(space, searched, &members, None)?;
        if !controls_all {
            self.maximum =
                self.likelihood().maximize(&selection.controls.columns, Some(&self.maximum))?;
        }
        Ok(selection)
    }

    /// Squared, and allowing for dispersion.
    fn wald_statistics(&self, at: &Maximum, information: &Information) -> Result<Vec<f64>> {
        let (whitener, dispersion) =
            (information.whitener(self.selector.runtime)?, self.dispersion(at));
        let statistic = |(k, b): (usize, &f64)| {
            let variance = whitener.column(k).dot(&whitener.column(k));
            if variance > 1e-100 { b * b / (variance * dispersion) } else { 0.0 }
        };
        Ok(at.coefficients.iter().enumerate().map(statistic).collect())
    }

    /// Drops members for as long as one does not pay its price.
    fn prune(&self, mut at: Maximum, criterion: &Criterion) -> Result<Maximum> {
        let (fixed, price) = (
            self.selector.dictionary.covariates.len(),
            criterion.critical_value(criterion.freedom).powi(2),
        );
        'drops: loop {
            let (likelihood, dispersion) = (self.likelihood(), self.dispersion(&at));
            let information = likelihood.information(&at)?;
            let statistics = self.wald_statistics(&at, &information)?;
            let pays = |without: &Maximum| {
                2.0 * (without.expansion.loss - at.expansion.loss) >= price * dispersion
            };
            let mut doubtful: Vec<usize> =
                (fixed..at.columns.len()).filter(|&k| statistics[k] < SAFE * price).collect();
            doubtful.sort_by(|&a, &b| statistics[a].total_cmp(&statistics[b]));
            for k in doubtful {
                let rest = [&at.columns[..k], &at.columns[k + 1..]].concat();
                // Most members pay, which their loss alone can show.
                let rough = information
                    .without(&[k])
                    .filter(|_| !at.is_separated)
                    .map(|information| {
                        likelihood.least_loss(information, likelihood.start(&rest, Some(&at)))
                    })
                    .transpose()?;
                if rough.is_some_and(|rough| rough.has_converged && pays(&rough)) {
                    continue;
                }
                let without = likelihood.maximize(&rest, Some(&at))?;
                if !pays(&without) {
                    at = without;
                    continue 'drops;
                }
            }
            return Ok(at);
        }
    }
}
