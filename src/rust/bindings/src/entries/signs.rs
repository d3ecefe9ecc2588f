//! Recovering signs.

use crate::arguments::{Data, Known, columns};
use crate::failure::Outcome;
use crate::output::{self, each, indices};
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::knockoff::{Base, Thresholded};
use signlasso_core::noise::{self, Clusters};
use signlasso_core::signs::{Finding, Recovery, Selector, Settings, Verdict};

request!(Inference { fwer: f64, terms: Option<Indices>, clusters: Option<Indices>, robust: bool });

impl Inference {
    fn settings(&self, data: &Data) -> Settings<'_> {
        Settings {
            fwer: self.fwer,
            predictors: data.predictors,
            terms: self.terms.as_ref().map(|terms| &terms.0[..]),
            clusters: self.clusters.as_ref().map(|ids| Clusters::new(ids.0.iter())),
            is_robust: self.robust,
        }
    }
}

request!(RefitSigns { data: Data, settings: Inference });

pub fn refit_signs(RefitSigns { data, settings }: RefitSigns, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data), runtime)?;
    describe(&selector.analyse(data.y)?.recover()?)
}

request!(TestSets { data: Data, settings: Inference, sets: Vec<Indices> });

/// The evidence on any sets of predictors, chosen or not.
pub fn test_sets(TestSets { data, settings, sets }: TestSets, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data), runtime)?;
    let evidence = selector.analyse(data.y)?.test(sets.into_iter().map(|set| set.0).collect())?;
    Ok(list!(
        estimate = each(&evidence, |evidence| evidence.estimate)?,
        std_error = each(&evidence, |evidence| evidence.standard_error)?,
        statistic = each(&evidence, |evidence| evidence.statistic)?,
        rank = each(&evidence, |evidence| evidence.rank)?,
        df = each(&evidence, |evidence| evidence.freedom)?,
        p_value = each(&evidence, |evidence| evidence.p_value)?
    ))
}

request!(Copies { x: List, y: Numbers });

pub fn copied_rows(Copies { x, y }: Copies, runtime: &Runtime) -> Outcome<List> {
    Ok(list!(rows = indices(noise::copied_rows(&columns(&x, y.len())?, y, runtime)?)?))
}

choice!(Base { "lasso" => Lasso, "basis_pursuit" => BasisPursuit });

request!(ThresholdSigns { data: Data, known: Known, base: Base, fwer: f64, seed: Seed });

pub fn threshold_signs(request: ThresholdSigns, runtime: &Runtime) -> Outcome<List> {
    let ThresholdSigns { data, known, base, fwer, seed } = request;
    let (design, moments) = (data.design(runtime)?, known.moments(data.predictors)?);
    describe(
        &Thresholded::new(&design, data.y, moments, true, (fwer, seed), runtime)?
            .recover(data.y, base)?,
    )
}

fn describe(recovery: &Recovery) -> Outcome<List> {
    let findings = &recovery.findings;
    let verdict = |finding: &Finding| match finding.verdict {
        Verdict::Confirmed => "confirmed",
        Verdict::Rivalled => "rivalled",
        Verdict::Weak => "weak",
        Verdict::UnevenNoise => "uneven_noise",
        Verdict::NonNormal => "non_normal",
    };
    let lists = |part: fn(&Finding) -> &[usize]| {
        let each = findings.iter().map(|finding| Ok(indices(part(finding).iter().copied())?));
        each.collect::<Outcome<Vec<Robj>>>().map(List::from_values)
    };
    let allowances = &recovery.allowances;
    Ok(list!(
        knots = output::estimates(std::slice::from_ref(&recovery.estimate))?,
        column = indices(findings.iter().map(|finding| finding.column))?,
        estimate = each(findings, |finding| finding.evidence.estimate)?,
        std_error = each(findings, |finding| finding.evidence.standard_error)?,
        statistic =
            each(findings, |finding| finding.evidence.estimate / finding.evidence.standard_error)?,
        df = each(findings, |finding| finding.evidence.freedom)?,
        p_value = each(findings, |finding| finding.p_value)?,
        verdict = findings.iter().map(verdict).collect::<Strings>(),
        rival_columns = lists(|finding| &finding.rivals)?,
        decisive_rows = lists(|finding| &finding.decisive_rows)?,
        controls_all = recovery.controls_all,
        allowed = list!(
            unequal_variance = allowances.unequal_variance,
            heavy_tails = allowances.heavy_tails,
            serial = allowances.serial,
            clusters = allowances.clusters.map_or(0, |(count, _)| count as i32),
            cluster_column = indices(allowances.clusters.and_then(|(_, column)| column))?
        ),
        threshold = recovery.threshold,
        sigma = recovery.sigma,
        runner_up = indices(recovery.runner_up.map(|(column, _)| column))?,
        runner_up_statistic = recovery.runner_up.map(|(_, statistic)| statistic)
    ))
}
