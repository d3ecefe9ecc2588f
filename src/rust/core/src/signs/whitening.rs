//! A search on dependent rows picks false columns, which hide some of the dependence. So the two
//! are estimated in turn.

use super::Selector;
use super::analysis::Analysis;
use super::evidence::NOISELESS;
use super::selection::Selection;
use super::test::Base;
use crate::base::error::Result;
use crate::base::runtime::cached;
use crate::linalg::dot;
use crate::noise::{Dependence, Observed, Waves};

const MOST_ROUNDS: usize = 3;

impl Selector<'_> {
    pub(super) fn given_dependence(&self) -> Dependence {
        Dependence { clusters: self.clusters.clone(), ..Dependence::default() }
    }
}

impl Analysis<'_> {
    /// Leaves the selection on filtered rows, if any dependence has a filter.
    pub(super) fn whiten(&mut self, y: &[f64]) -> Result<()> {
        let (selector, design) = (self.selector, &self.selector.dictionary.design);
        let mut sure = Vec::new();
        for round in 0..MOST_ROUNDS {
            let Base { regression, residual, .. } = &self.base;
            if dot(residual, residual) <= NOISELESS || regression.freedom(design) < 2 {
                break;
            }
            let mut now = selector.beyond_doubt(&self.selection, round > 0);
            now.sort_unstable();
            // A background is estimated beside those columns alone.
            if self.dependence.heritability.is_some() && now == sure {
                break;
            }
            sure = now;
            let found = self.estimate_dependence(y, &sure, round == 0)?;
            // The same share has the same filter.
            if found.heritability.is_some() && found.heritability == self.dependence.heritability {
                break;
            }
            let Some(filter) = &found.filter else {
                if round == 0 {
                    self.dependence = found;
                }
                break;
            };
            let (filtered, response) =
                filter.transform(design, &self.response, selector.runtime)?;
            self.selection =
                Selection::new(selector, filtered, response, found.heritability.is_some())?;
            self.dependence = found;
            if selector.controls_all
                || self.selection.controls.columns == self.base.regression.columns
            {
                break;
            }
            self.base = self.selection.base(selector, Some(&self.response))?;
        }
        if self.dependence.tested_filter().is_some() {
            self.base = self.selection.base(selector, None)?;
        }
        // The caller's kinship may fall with distance in another way than the noise's correlation
        // does.
        if let Some(filter) = self
            .dependence
            .tested_filter()
            .filter(|_| selector.kinship.is_some() && selector.is_robust)
        {
            let find = || Waves::eigenvectors(selector.background_covariance()?);
            self.dependence.waves = Some(Waves::of_kinship(
                cached(&selector.eigenvectors, find)?,
                filter,
                design.rows(),
            )?);
        }
        Ok(())
    }

    /// From the base model's residual, or for a background from that of the `sure` columns.
    fn estimate_dependence(
        &mut self,
        y: &[f64],
        sure: &[usize],
        is_first: bool,
    ) -> Result<Dependence> {
        let Self { selector, ref response, ref base, ref mut selection, .. } = *self;
        let (design, given, runtime) =
            (&selector.dictionary.design, selector.clusters.as_ref(), selector.runtime);
        let (columns, residual) = (&base.regression.columns, &base.residual);
        let observed = Observed { design, y, response, columns, residual, runtime };
        let had_background = self.dependence.heritability.is_some();
        let mut found = if had_background || selector.kinship.is_some() {
            selector.given_dependence()
        } else {
            Dependence::estimate(&observed, given, &selector.suspects(selection.searched.chosen()))?
        };
        let is_open = is_first && (found.filter.is_none() || found.is_serial);
        let background =
            is_open.then(|| selector.find_background(selection)).transpose()?.flatten();
        let guess = self.dependence.heritability.or(background.as_ref().map(|found| found.share));
        let Some(guess) = guess.filter(|_| selector.can_filter_background()) else {
            found.allow_for(background);
            return Ok(found);
        };
        let kept = [&selector.dictionary.covariates[..], sure].concat();
        let fit = Base::new(
            design,
            response,
            if selector.controls_all { columns } else { &kept },
            runtime,
        )?;
        let observed =
            Observed { columns: &fit.regression.columns, residual: &fit.residual, ..observed };
        found.or_relatives(&observed, (selector.background_covariance()?, guess), given)
    }
}
