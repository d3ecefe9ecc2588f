//! Chooses among the ways in which rows may share noise.

use super::clusters::FEWEST_GROUPS;
use super::filter::RestrictedLikelihood;
use super::{Background, Clusters, Filter, Waves, background, serial};
use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::linalg::Matrix;

/// The range of the logarithm of the clusters' variance over the rows' own.
const CLUSTER_RATIO: (f64, f64) = (-7.0, 7.0);
/// A filter makes a dense copy of x, which past this many values is too large to hold.
pub const MOST_FILTERED: usize = 400_000_000;

/// A linear model of the data as they were given.
pub struct Observed<'a> {
    pub design: &'a Design<'a>,
    pub y: &'a [f64],
    pub response: &'a Response,
    /// Independent of each other.
    pub columns: &'a [usize],
    pub residual: &'a [f64],
    pub runtime: &'a Runtime,
}

impl Observed<'_> {
    pub(super) fn freedom(&self) -> usize {
        self.design.rows().dimension().saturating_sub(self.columns.len())
    }

    pub(super) fn likelihood(&self) -> Result<RestrictedLikelihood<'_>> {
        RestrictedLikelihood::new(self.design, self.columns, self.residual, self.runtime)
    }
}

#[derive(Clone, Default)]
pub struct Dependence {
    /// Makes the noise as nearly white as was found.
    pub filter: Option<Filter>,
    /// Whether neighbouring rows share noise.
    pub is_serial: bool,
    /// If they lie on a grid, or their kinship is given, tests take these as independent.
    pub waves: Option<Waves>,
    /// If they lie on a line, tests may check its filter by taking these as independent.
    pub stretches: Option<Clusters>,
    /// Tests take these as the independent units.
    pub clusters: Option<Clusters>,
    /// The share of the noise that a cluster's rows have in common.
    pub correlation: f64,
    /// The share that is a background, which the filter takes out.
    pub heritability: Option<f64>,
    /// One that no filter takes out, so that each test must allow for it.
    pub background: Option<Background>,
}

impl Dependence {
    /// The filter of serial noise or a background. Tests use it too, where others only guide the
    /// search.
    pub fn tested_filter(&self) -> Option<&Filter> {
        self.filter.as_ref().filter(|_| self.is_serial || self.heritability.is_some())
    }

    pub fn background_share(&self) -> Option<f64> {
        self.heritability.or(self.background.as_ref().map(|background| background.share))
    }

    /// This, or noise of which about the `guessed` share has that covariance, if that is likelier.
    /// Relatives often have neighbouring rows.
    pub fn or_relatives(
        self,
        observed: &Observed,
        guessed: (&Matrix, f64),
        given: Option<&Clusters>,
    ) -> Result<Self> {
        let likelihood = observed.likelihood()?;
        let fitted = background::fit(&likelihood, guessed, observed.runtime)?;
        let (filter, share) = fitted.ok_or(Fault::NotAKinship)?;
        if let Some(own) = &self.filter
            && likelihood.deviance(own)? < likelihood.deviance(&filter)?
        {
            return Ok(self);
        }
        Ok(Self {
            filter: Some(filter),
            heritability: Some(share),
            clusters: given.cloned(),
            ..Self::default()
        })
    }

    /// A background does better than stretches of rows, but not than a filter.
    pub fn allow_for(&mut self, background: Option<Background>) {
        if background.is_some() && self.filter.is_none() {
            self.clusters.take_if(|_| self.is_serial);
            (self.background, self.is_serial, self.waves) = (background, false, None);
        }
    }

    /// What `estimate` finds, with no filter.
    pub fn unfiltered(
        observed: &Observed,
        given: Option<&Clusters>,
        suspects: &[usize],
    ) -> Result<Self> {
        let mut found = Self::detect(observed, given, suspects)?;
        found.drop_filter(observed.design.height(), 1);
        Ok(found)
    }

    fn detect(observed: &Observed, given: Option<&Clusters>, suspects: &[usize]) -> Result<Self> {
        let clusters = given.cloned().or_else(|| Clusters::find(observed, suspects));
        // Clusters allow for any dependence within them, but not for one that runs across them.
        let may_be_serial = given.is_none()
            && clusters.as_ref().is_none_or(|clusters| clusters.are_linked(observed.residual));
        let filter = if may_be_serial { serial::fit(observed)? } else { None };
        let rows = observed.design.height();
        let (waves, stretches) = match &filter {
            Some(Filter::Lattice { waves, .. }) => (Some(waves.clone()), None),
            Some(Filter::Stacked { starts, .. }) if starts.len() >= FEWEST_GROUPS => (
                None,
                Some(Clusters::new((0..rows).map(|i| starts.partition_point(|&first| first <= i)))),
            ),
            // Where the simplest filter will not do, the richer one may not either.
            Some(filter) if filter.order() > 1 => {
                (None, Some(stretches(rows, 2 * (rows as f64).cbrt() as usize)))
            }
            _ => (None, None),
        };
        Ok(Self {
            is_serial: filter.is_some(),
            waves,
            stretches,
            filter,
            clusters,
            ..Self::default()
        })
    }

    /// Without `given` clusters, looks for them in the ties of the `suspects`.
    pub fn estimate(
        observed: &Observed,
        given: Option<&Clusters>,
        suspects: &[usize],
    ) -> Result<Self> {
        let (design, mut found) = (observed.design, Self::detect(observed, given, suspects)?);
        if !found.is_serial && (found.clusters.is_some() || design.rows().weights.is_some()) {
            let likelihood = observed.likelihood()?;
            // Weights are as often sampling weights, which say nothing of the noise.
            if let Some(weights) = &design.rows().weights {
                let undone = Filter::Scale(weights.roots.iter().map(|root| root.recip()).collect());
                let as_given = likelihood.deviance(&Filter::Chain(Vec::new()))?;
                found.filter = (likelihood.deviance(&undone)? < as_given).then_some(undone);
            }
            if let Some(clusters) = &found.clusters {
                let filter = |at: f64| {
                    let intercepts =
                        Filter::Intercepts { clusters: clusters.clone(), ratio: at.exp() };
                    Filter::Chain(found.filter.iter().cloned().chain([intercepts]).collect())
                };
                let (at, _) = likelihood.minimize(CLUSTER_RATIO, filter)?;
                (found.filter, found.correlation) = (Some(filter(at)), (1.0 + (-at).exp()).recip());
            }
        } else if found.is_serial {
            found.clusters = None;
        }
        if design.height() * design.width() > MOST_FILTERED {
            found.drop_filter(design.height(), 4);
        }
        Ok(found)
    }

    /// Long stretches of a series are nearly independent, and so serve as clusters. They are a
    /// multiple of the root of the rows' number long. A grid has its waves for that.
    fn drop_filter(&mut self, rows: usize, multiple: usize) {
        (self.filter, self.stretches) = (None, None);
        if self.is_serial {
            self.clusters = self.waves.is_none().then(|| stretches(rows, rows.isqrt() * multiple));
        }
    }
}

fn stretches(rows: usize, length: usize) -> Clusters {
    Clusters::new((0..rows).map(|i| i / length))
}
