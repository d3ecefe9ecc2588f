//! How surprising an estimate is, given what the noise is like.

use super::criterion::FEWEST_DEGREES;
use super::influence::Influence;
use super::test::Base;
use crate::base::distributions::f_tail;
use crate::base::error::Result;
use crate::base::runtime::{Runtime, cached};
use crate::data::{Design, Response};
use crate::linalg::{add_scaled, dot};
use crate::noise::{self, ClusterAdjustments, Clusters, Dependence, Filter, Sandwich, Waves};
use std::sync::OnceLock;

/// The residual sum of squares of a noiseless fit to a unit-norm response.
pub const NOISELESS: f64 = 1e-22;
/// Clusters that were not given count for an estimate whose variance they multiply by this much.
const DESIGN_EFFECT: f64 = 1.1;
/// An estimate that is spread over this many rows is not looked at for thinness, which saves
/// computing the leverages.
const MANY_ROWS: f64 = 100.0;

pub fn variance(residual: &[f64], freedom: usize) -> f64 {
    dot(residual, residual).max(NOISELESS) / freedom as f64
}

/// The base model with a hypothesis' own columns and controls.
pub struct Fit<'a> {
    pub y: &'a [f64],
    /// Orthonormal: the tested columns' parts outside all their controls.
    pub directions: Vec<Vec<f64>>,
    /// Orthonormal: what the fit spans beyond the base model.
    pub added: Vec<Vec<f64>>,
    pub residual: Vec<f64>,
    pub freedom: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variance {
    Classical,
    Rows,
    Clusters,
    Neighbours,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    /// Of a single predictor. Its error is infinite if other columns determine it.
    pub estimate: f64,
    pub standard_error: f64,
    pub variance: Variance,
    /// F, with its degrees of freedom.
    pub statistic: f64,
    pub rank: f64,
    pub freedom: f64,
    pub p_value: f64,
    /// The p-values by normal theory, and by the variance that was used. Ranks may raise the last.
    pub classical_p_value: f64,
    pub variance_p_value: f64,
    pub influence: Option<Influence>,
}

impl Evidence {
    fn new(coordinates: &[f64], variance: Variance, sandwich: Sandwich) -> Self {
        let Sandwich { rank, freedom, .. } = sandwich;
        let statistic =
            dot(coordinates, coordinates) / coordinates.len() as f64 / sandwich.variance;
        // Below one degree of freedom, the residuals hold nothing on this variance.
        let is_known = freedom > 0.5 && statistic.is_finite();
        let p_value = if is_known { f_tail(statistic, rank, freedom) } else { 1.0 };
        Self {
            estimate: coordinates.first().copied().unwrap_or(0.0),
            standard_error: if is_known { sandwich.variance.sqrt() } else { f64::INFINITY },
            variance,
            statistic: if is_known { statistic } else { 0.0 },
            rank: if is_known { rank } else { coordinates.len() as f64 },
            freedom: if is_known { freedom } else { 1.0 },
            p_value,
            classical_p_value: p_value,
            variance_p_value: p_value,
            influence: None,
        }
    }

    /// For predictors that other columns determine.
    pub fn none() -> Self {
        Self::new(&[], Variance::Classical, Sandwich { variance: 1.0, rank: 0.0, freedom: 0.0 })
    }

    /// Multiplies the variance by an `effect` that is known on so many degrees of `freedom`.
    fn inflate(&mut self, effect: f64, freedom: f64) {
        (self.statistic, self.freedom) = (self.statistic / effect, self.freedom.min(freedom));
        self.standard_error *= effect.sqrt();
        self.variance_p_value = f_tail(self.statistic, self.rank, self.freedom);
        self.p_value = self.p_value.max(self.variance_p_value);
    }

    /// Multiplies the t statistic's square by `share`, for the p-values alone.
    pub fn discount(&mut self, share: f64) {
        let tail = |statistic: f64| f_tail(statistic, self.rank, self.freedom);
        let (old, new) = (tail(self.statistic), tail(share * self.statistic));
        for p_value in [&mut self.p_value, &mut self.classical_p_value, &mut self.variance_p_value]
        {
            // The old tail may have underflowed.
            *p_value = if old > 0.0 {
                (*p_value / old * new).clamp(*p_value, 1.0)
            } else {
                p_value.max(new)
            };
        }
    }

    pub fn scaled(self, unit: f64) -> Self {
        let standard_error = if self.standard_error.is_finite() {
            self.standard_error * unit
        } else {
            f64::INFINITY
        };
        Self { estimate: self.estimate * unit, standard_error, ..self }
    }
}

/// What is known of the noise, and what the tests on one base model can share.
pub struct Noise<'a> {
    design: &'a Design<'a>,
    base: &'a Base,
    dependence: &'a Dependence,
    is_robust: bool,
    /// The caller's weights may be sampling weights, which always need a sandwich.
    is_weighted: bool,
    is_unequal: bool,
    /// Of the classical variance, for the error in a filter's parameters by Kenward and Roger's
    /// first-order term: each adds 2/n to the variance and takes as much from its estimate. It
    /// also uses up a degree of freedom.
    inflation: f64,
    runtime: &'a Runtime,
    leverages: OnceLock<Vec<f64>>,
    wave_leverages: OnceLock<Vec<f64>>,
    basis: OnceLock<Vec<Vec<f64>>>,
    adjustments: OnceLock<ClusterAdjustments>,
    scores: OnceLock<Vec<f64>>,
}

impl<'a> Noise<'a> {
    pub fn new(
        (design, response, base): (&'a Design<'a>, &Response, &'a Base),
        dependence: &'a Dependence,
        (is_robust, is_weighted): (bool, bool),
        runtime: &'a Runtime,
    ) -> Self {
        let mut fitted = response.values.clone();
        add_scaled(&mut fitted, -1.0, &base.residual);
        let row_sizes = design.row_sizes(base.regression.columns.iter().copied());
        // An estimated filter leaves a little unequal noise, above all in the first rows.
        let is_unequal = is_robust
            && (dependence.is_serial || noise::follows_fit(&base.residual, &fitted, &row_sizes));
        let order = dependence.tested_filter().map_or(0, Filter::order);
        let inflation = 1.0 + 5.0 * order as f64 / base.regression.freedom(design).max(1) as f64;
        let (leverages, wave_leverages, basis, adjustments, scores) = Default::default();
        Self {
            design,
            base,
            dependence,
            is_robust,
            is_weighted,
            is_unequal,
            inflation,
            runtime,
            leverages,
            wave_leverages,
            basis,
            adjustments,
            scores,
        }
    }

    pub fn weigh(&self, fit: &Fit) -> Result<Evidence> {
        let coordinates: Vec<f64> =
            fit.directions.iter().map(|direction| dot(direction, fit.y)).collect();
        let (rank, freedom) = (coordinates.len() as f64, fit.freedom as f64);
        let plain = Sandwich {
            variance: self.inflation * variance(&fit.residual, fit.freedom),
            rank,
            freedom,
        };
        let classical = Evidence::new(&coordinates, Variance::Classical, plain);
        if classical.standard_error.is_infinite() || dot(&fit.residual, &fit.residual) <= NOISELESS
        {
            return Ok(classical);
        }
        let mut under_null = fit.residual.clone();
        fit.directions
            .iter()
            .zip(&coordinates)
            .for_each(|(u, &along)| add_scaled(&mut under_null, along, u));
        let has_outliers = self.is_robust && noise::is_heavy_tailed(&under_null);
        let mut evidence = self.with_sandwich(fit, &coordinates, &classical, has_outliers)?;
        evidence.classical_p_value = classical.p_value;
        if has_outliers {
            evidence.p_value =
                evidence.p_value.max(self.rank_p_value(fit, &under_null, &coordinates));
        }
        if let Some(background) = &self.dependence.background {
            evidence.inflate(
                background.design_effect(
                    self.design,
                    self.design.rows(),
                    &fit.directions,
                    self.runtime,
                )?,
                background.freedom,
            );
        }
        if let [direction] = &fit.directions[..]
            && self.is_robust
        {
            evidence.influence =
                Influence::find(direction, &under_null, freedom, || self.leverages(fit))?;
        }
        Ok(evidence)
    }

    /// A sandwich that the caller's clusters or weights call for stands alone. One that the data
    /// call for may only weaken the evidence, because it is the noisier estimate.
    fn with_sandwich(
        &self,
        fit: &Fit,
        coordinates: &[f64],
        classical: &Evidence,
        has_outliers: bool,
    ) -> Result<Evidence> {
        let mut weakest = classical.clone();
        if let Some(clusters) = &self.dependence.clusters {
            let together: f64 =
                fit.directions.iter().map(|u| clusters.squared_totals(u, |_| 1.0)).sum();
            let effect =
                1.0 + self.dependence.correlation * (together / coordinates.len() as f64 - 1.0);
            if clusters.shown_by.is_none() || effect > DESIGN_EFFECT {
                let evidence = Evidence::new(
                    coordinates,
                    Variance::Clusters,
                    self.by_clusters(fit, clusters)?,
                );
                if clusters.shown_by.is_none() || evidence.p_value > weakest.p_value {
                    return Ok(evidence);
                }
            }
        }
        let of_neighbours = match (&self.dependence.waves, &self.dependence.stretches) {
            (Some(waves), _) => Some(self.by_waves(fit, waves)?),
            // A step or a sorted level lies in very few stretches, and has only the filter to go
            // by.
            (_, Some(stretches)) => Some(self.by_clusters(fit, stretches)?)
                .filter(|sandwich| sandwich.freedom >= FEWEST_DEGREES as f64),
            _ => None,
        };
        let evidence = of_neighbours
            .map(|sandwich| Evidence::new(coordinates, Variance::Neighbours, sandwich));
        if let Some(evidence) = evidence.filter(|evidence| evidence.p_value > weakest.p_value) {
            weakest = evidence;
        }
        let mut shares = vec![0.0; fit.y.len()];
        fit.directions
            .iter()
            .for_each(|u| shares.iter_mut().zip(u).for_each(|(sum, u)| *sum += u * u));
        let is_unequal =
            self.is_weighted || self.is_unequal || noise::follows_shares(&fit.residual, &shares);
        let may_be_thin =
            has_outliers && dot(&shares, &shares) * MANY_ROWS > (coordinates.len() as f64).powi(2);
        if self.is_robust && (is_unequal || may_be_thin) {
            let sandwich = Sandwich::of_rows(
                &fit.directions,
                &fit.residual,
                &self.leverages(fit)?,
                fit.freedom,
            );
            // An estimate that rests on a few rows fits their noise, and leaves no residual to show
            // it.
            let is_thin = sandwich.freedom < FEWEST_DEGREES as f64;
            let evidence = Evidence::new(coordinates, Variance::Rows, sandwich);
            if self.is_weighted || ((is_unequal || is_thin) && evidence.p_value > weakest.p_value) {
                weakest = evidence;
            }
        }
        Ok(weakest)
    }

    fn leverages(&self, fit: &Fit) -> Result<Vec<f64>> {
        let mut leverages =
            cached(&self.leverages, || self.base.regression.leverages(self.design, self.runtime))?
                .clone();
        fit.added
            .iter()
            .for_each(|q| leverages.iter_mut().zip(q).for_each(|(sum, q)| *sum += q * q));
        Ok(leverages)
    }

    /// An orthonormal basis of the base model, the constant included.
    fn basis(&self) -> Result<&[Vec<f64>]> {
        Ok(cached(&self.basis, || self.base.regression.basis(self.design, self.runtime))?)
    }

    fn by_waves(&self, fit: &Fit, waves: &Waves) -> Result<Sandwich> {
        let mut leverages = waves.leverages(&fit.added);
        add_scaled(
            &mut leverages,
            1.0,
            cached(&self.wave_leverages, || Ok(waves.leverages(self.basis()?)))?,
        );
        Ok(waves.sandwich(&fit.directions, &fit.residual, &leverages))
    }

    fn by_clusters(&self, fit: &Fit, clusters: &Clusters) -> Result<Sandwich> {
        let adjust = || {
            let vectors: Vec<&Vec<f64>> = self.basis()?.iter().chain(&fit.added).collect();
            ClusterAdjustments::new(&vectors, clusters, self.runtime)
        };
        let sandwich = |adjustments| {
            Sandwich::of_clusters(&fit.directions, &fit.residual, clusters, adjustments)
        };
        Ok(if fit.added.is_empty() {
            sandwich(cached(&self.adjustments, adjust)?)
        } else {
            sandwich(&adjust()?)
        })
    }

    /// The same test on the normal scores of the residuals under the null hypothesis. Outliers and
    /// skew cannot mislead it, however few rows a column rests on.
    fn rank_p_value(&self, fit: &Fit, under_null: &[f64], coordinates: &[f64]) -> f64 {
        let scores = noise::ranked(
            under_null,
            self.scores.get_or_init(|| noise::normal_scores(under_null.len())),
        );
        let along: Vec<f64> =
            fit.directions.iter().map(|direction| dot(direction, &scores)).collect();
        let (explained, rank, freedom) =
            (dot(&along, &along), along.len() as f64, fit.freedom as f64);
        let statistic =
            (explained / rank) / ((dot(&scores, &scores) - explained).max(NOISELESS) / freedom);
        if dot(&along, coordinates) > 0.0 { f_tail(statistic, rank, freedom) } else { 1.0 }
    }
}
