//! The likelihood-ratio test of a predictor or a term, beside its controls.
//!
//! Unlike Wald's test it survives separation, and unlike the score test it follows the skew of few
//! events. It is divided by whatever the noise adds to the variance, as in a quasi-likelihood F
//! test.

use super::{Fitted, effective_rows};
use crate::base::distributions::f_tail;
use crate::base::error::Result;
use crate::base::runtime::cached;
use crate::base::tolerances::ALIASED;
use crate::data::{Column, Design};
use crate::linalg::{self, Matrix, dot, normalize, subtract_projections};
use crate::model::{Information, Likelihood, Maximum, Regression};
use crate::noise::{ClusterAdjustments, Dependence, Sandwich};
use crate::signs::Selector;
use crate::signs::evidence::{Evidence, Variance};
use crate::signs::test::Hypothesis;
use std::sync::OnceLock;

/// A model that holds the tested columns, with what its tests can share.
struct Alternative<'a> {
    maximum: Maximum,
    /// The same, unless that is infinite. The rest describes this fit.
    finite: Maximum,
    curvature: Matrix,
    information: Information,
    weighted: OnceLock<(Design<'a>, Regression)>,
    leverages: OnceLock<Vec<f64>>,
    adjustments: OnceLock<ClusterAdjustments>,
}

impl<'a> Fitted<'a> {
    /// Estimates are in the caller's units.
    pub fn test(
        &self,
        base: &[usize],
        hypotheses: &[Hypothesis],
        dependence: &Dependence,
    ) -> Result<Vec<Evidence>> {
        let Selector { ref dictionary, runtime, .. } = *self.selector;
        let shared = self.alternative(base, &self.maximum, None)?;
        let work = 50 * hypotheses.len() * dictionary.design.height() * (base.len() + 4);
        runtime.map(hypotheses.iter(), work, |hypothesis| {
            let own = hypothesis.columns.iter().flat_map(|&j| dictionary.term(j));
            let mut columns = base.to_vec();
            for l in hypothesis.controls.iter().copied().chain(own) {
                columns.extend((!columns.contains(&l)).then_some(l));
            }
            let wider = (columns.len() > base.len())
                .then(|| self.alternative(&columns, &shared.maximum, Some(&shared.finite)))
                .transpose()?;
            self.test_one(wider.as_ref().unwrap_or(&shared), &hypothesis.columns, dependence)
        })
    }

    fn alternative(
        &self,
        columns: &[usize],
        nearby: &Maximum,
        finite: Option<&Maximum>,
    ) -> Result<Alternative<'a>> {
        let likelihood = self.likelihood();
        let maximum = if nearby.columns == columns {
            nearby.clone()
        } else {
            likelihood.maximize(columns, Some(nearby))?
        };
        let finite = likelihood.finite_near(maximum.clone(), finite)?;
        let curvature = likelihood.curvature(&finite)?;
        let information = likelihood.factor(curvature.clone(), &finite)?;
        let (weighted, leverages, adjustments) = Default::default();
        Ok(Alternative {
            maximum,
            finite,
            curvature,
            information,
            weighted,
            leverages,
            adjustments,
        })
    }

    /// The fit without the tested predictors, and its rank. A combination loses its share of them.
    fn null(&self, alternative: &Alternative<'a>, tested: &[usize]) -> Result<(Maximum, usize)> {
        let (dictionary, fit) = (&self.selector.dictionary, &alternative.maximum);
        let (dropped, kept): (Vec<usize>, Vec<usize>) =
            (0..fit.columns.len()).partition(|&k| tested.contains(&fit.columns[k]));
        let holds_tested =
            |&k: &usize| tested.iter().any(|&j| dictionary.loading(j, fit.columns[k]) != 0.0);
        let (mixed, plain): (Vec<usize>, Vec<usize>) = kept.into_iter().partition(holds_tested);
        let purged = |&k: &usize| {
            let (l, mut values) = (fit.columns[k], vec![0.0; fit.links.len()]);
            let terms = tested.iter().map(|&j| (j, -dictionary.loading(j, l))).chain([(l, 1.0)]);
            dictionary.design.link(0.0, terms, &mut values);
            Column::Real(values.into())
        };
        let unchanged = dictionary.design.select(plain.iter().map(|&k| fit.columns[k]));
        let design = unchanged.extended(mixed.iter().map(purged).collect())?;
        let likelihood = Likelihood { design: &design, ..self.likelihood() };
        let nearby = likelihood.at(
            fit.intercept,
            plain.iter().chain(&mixed).map(|&k| fit.coefficients[k]).enumerate(),
        );
        let start = likelihood.start(&nearby.columns, Some(&nearby));
        let information = if !mixed.is_empty() {
            likelihood.information(&start)?
        } else if let Some(information) = alternative.information.without(&dropped) {
            information
        } else {
            likelihood.factor(linalg::submatrix(&alternative.curvature, &plain, &plain)?, &start)?
        };
        let rank = information.rank;
        Ok((likelihood.least_loss(information, start)?, rank))
    }

    fn test_one(
        &self,
        alternative: &Alternative<'a>,
        tested: &[usize],
        dependence: &Dependence,
    ) -> Result<Evidence> {
        let (dictionary, fit) = (&self.selector.dictionary, &alternative.finite);
        let (null, null_rank) = self.null(alternative, tested)?;
        let rank = alternative.information.rank.saturating_sub(null_rank) as f64;
        if rank == 0.0 {
            return Ok(Evidence::none());
        }
        let loadings = |&j: &usize| {
            fit.columns.iter().map(|&l| dictionary.loading(j, l)).collect::<Vec<f64>>()
        };
        let dual = |j: &usize| {
            let mut dual = loadings(j);
            alternative.information.solve(&mut dual);
            dual
        };
        let (own, duals): (_, Vec<Vec<f64>>) =
            (loadings(&tested[0]), tested.iter().map(dual).collect());

        // Controls that are many for the events fit them too closely, which inflates the ratio as a
        // lost degree of freedom would (Sur, Chen and Candès 2019).
        let rows = effective_rows(&null.expansion);
        let freedom = (rows - alternative.information.rank as f64 - 1.0).max(1.0);
        let ratio = (2.0 * (null.expansion.loss - alternative.maximum.expansion.loss)).max(0.0);
        // A null fit that stopped short would make any predictor look needed.
        let ratio = if null.has_converged { ratio } else { 0.0 };
        let statistic = ratio / rank * (freedom / rows).min(1.0);
        let (variance, noise) = self.noise(alternative, &duals, dependence)?;
        let p_value =
            f_tail(statistic / noise.variance, rank.min(noise.rank), freedom.min(noise.freedom));
        let unit = dictionary.design.scaling(tested[0]).reciprocal;
        Ok(Evidence {
            estimate: dot(&own, &fit.coefficients) * unit,
            standard_error: (dot(&own, &duals[0]) * noise.variance).sqrt() * unit,
            variance,
            statistic: statistic / noise.variance,
            rank: rank.min(noise.rank),
            freedom: freedom.min(noise.freedom),
            p_value,
            classical_p_value: f_tail(statistic, rank, freedom),
            variance_p_value: p_value,
            influence: None,
        })
    }

    /// The variance of the estimates whose `duals` these are, over the family's own. It is never
    /// less.
    fn noise(
        &self,
        alternative: &Alternative<'a>,
        duals: &[Vec<f64>],
        dependence: &Dependence,
    ) -> Result<(Variance, Sandwich)> {
        let (Selector { dictionary, is_robust, runtime, .. }, fit) =
            (self.selector, &alternative.finite);
        let dispersion = self.dispersion(fit);
        let mut noise = (
            Variance::Classical,
            Sandwich { variance: dispersion, rank: f64::INFINITY, freedom: f64::INFINITY },
        );
        let by_rows = dispersion > 1.0
            || self.spreads.is_some()
            || (*is_robust && self.selector.has_case_weights);
        if !(by_rows || dependence.is_serial)
            && dependence.clusters.is_none()
            && dependence.background.is_none()
        {
            return Ok(noise);
        }
        let all: Vec<usize> = (0..fit.columns.len()).collect();
        let (design, regression) = cached(&alternative.weighted, || {
            let weights = fit.expansion.weights.iter().map(|weight| weight.max(1e-200)).collect();
            let design = dictionary.design.reweighted(&fit.columns, weights, runtime)?;
            let regression = Regression::new(&design, &all, runtime)?;
            Ok((design, regression))
        })?;
        let mut directions: Vec<Vec<f64>> = Vec::new();
        for dual in duals {
            let stretch = |k: usize| {
                design.scaling(k).norm * dictionary.design.scaling(fit.columns[k]).reciprocal
            };
            let mut direction = vec![0.0; design.height()];
            design.combine(all.iter().map(|&k| (k, dual[k] * stretch(k))), &mut direction);
            normalize(&mut direction);
            subtract_projections(&mut direction, &directions);
            directions.extend((normalize(&mut direction).powi(2) > ALIASED).then_some(direction));
        }
        let residual = design.rows().unweigh(&fit.expansion.scores);
        let sandwich = if let Some(clusters) = &dependence.clusters {
            let adjustments = cached(&alternative.adjustments, || {
                let basis = regression.basis(design, runtime)?;
                ClusterAdjustments::new(&basis.iter().collect::<Vec<_>>(), clusters, runtime)
            })?;
            Some((
                Variance::Clusters,
                Sandwich::of_clusters(&directions, &residual, clusters, adjustments),
            ))
        } else if let Some(waves) = &dependence.waves {
            let leverages = cached(&alternative.leverages, || {
                Ok(waves.leverages(&regression.basis(design, runtime)?))
            })?;
            Some((Variance::Neighbours, waves.sandwich(&directions, &residual, leverages)))
        } else if by_rows {
            let leverages =
                cached(&alternative.leverages, || regression.leverages(design, runtime))?;
            Some((
                Variance::Rows,
                Sandwich::of_rows(&directions, &residual, leverages, regression.freedom(design)),
            ))
        } else {
            None
        };
        if let Some((kind, sandwich)) = sandwich {
            let is_needed = kind != Variance::Rows || sandwich.variance > dispersion;
            let variance = sandwich.variance.max(dispersion);
            noise = if is_needed {
                (kind, Sandwich { variance, freedom: sandwich.freedom.max(1.0), ..sandwich })
            } else {
                (kind, noise.1)
            };
        }
        if let Some(background) = &dependence.background {
            noise.1.freedom = noise.1.freedom.min(background.freedom);
            noise.1.variance *= background.design_effect(
                &dictionary.design,
                design.rows(),
                &directions,
                runtime,
            )?;
        }
        Ok(noise)
    }
}
