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
    /// Tests take these as the independent units, on the rows as given.
    pub clusters: Option<Clusters>,
    /// The share of the noise that a cluster's rows have in common.
    pub correlation: f64,
}

impl Dependence {
    /// Without `given` clusters, looks for them in the ties of the `suspects`.
    pub fn estimate(
        observed: &Observed,
        given: Option<&Clusters>,
        suspects: &[usize],
    ) -> Result<Self> {
        let design = observed.design;
        let mut found = Self::default();
        let serial = if given.is_some() { None } else { serial::fit(observed)? };
        let mut best_gain = 0.0;
        if let Some((filter, gain)) = serial {
            (found.filter, found.is_serial, best_gain) = (Some(filter), true, gain);
        }
        let clusters = given.cloned().or_else(|| Clusters::find(observed, suspects));
        if clusters.is_some() || (design.rows().weights.is_some() && !found.is_serial) {
            let likelihood = observed.likelihood()?;
            // Weights are as often sampling weights, which say nothing of the noise.
            let roots = design.rows().weights.iter().map(|weights| &weights.roots);
            let undone =
                roots.map(|roots| Filter::Scale(roots.iter().map(|root| root.recip()).collect()));
            let (as_given, mut plain) =
                (likelihood.deviance(&Filter::Chain(Vec::new()))?, Vec::new());
            for undone in undone {
                if likelihood.deviance(&undone)? < as_given {
                    plain.push(undone);
                }
            }
            if let Some(clusters) = clusters {
                let filter = |at: f64| {
                    let intercepts =
                        Filter::Intercepts { clusters: clusters.clone(), ratio: at.exp() };
                    Filter::Chain([&plain[..], &[intercepts]].concat())
                };
                let (at, deviance) = likelihood.minimize(CLUSTER_RATIO, filter)?;
                if !found.is_serial || as_given - deviance > best_gain {
                    let (filter, correlation) = (Some(filter(at)), (1.0 + (-at).exp()).recip());
                    found =
                        Self { filter, is_serial: false, clusters: Some(clusters), correlation };
                }
            } else {
                found.filter = plain.pop();
            }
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
