//! Chooses among the ways in which rows may share noise.

use super::filter::RestrictedLikelihood;
use super::{Clusters, Filter, serial};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};

/// The range of the logarithm of the clusters' variance over the rows' own.
const CLUSTER_RATIO: (f64, f64) = (-7.0, 7.0);
/// A filter makes a dense copy of x, which past this many values is too large to hold.
const MOST_FILTERED: usize = 400_000_000;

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
    /// Tests take these as the independent units.
    pub clusters: Option<Clusters>,
    /// The share of the noise that a cluster's rows have in common.
    pub correlation: f64,
}

impl Dependence {
    /// The filter of serial noise. Tests use it too, where other filters only guide the search.
    pub fn serial_filter(&self) -> Option<&Filter> {
        self.filter.as_ref().filter(|_| self.is_serial)
    }

    /// Without `given` clusters, looks for them in the ties of the `suspects`.
    pub fn estimate(
        observed: &Observed,
        given: Option<&Clusters>,
        suspects: &[usize],
    ) -> Result<Self> {
        let design = observed.design;
        let clusters = given.cloned().or_else(|| Clusters::find(observed, suspects));
        // Clusters allow for any dependence within them, but not for one that runs across them.
        let may_be_serial = given.is_none()
            && clusters.as_ref().is_none_or(|clusters| clusters.are_linked(observed.residual));
        let filter = if may_be_serial { serial::fit(observed)? } else { None };
        let mut found = Self { is_serial: filter.is_some(), filter, clusters, correlation: 0.0 };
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
            found.filter = None;
            if found.is_serial {
                // Long stretches of rows are nearly independent of each other.
                let length = design.height().isqrt() * 4;
                found.clusters = Some(Clusters::new((0..design.height()).map(|i| i / length)));
            }
        }
        Ok(found)
    }
}
