//! Recovering signs.

use crate::arguments::{Data, Inference, Known, columns};
use crate::failure::{Failure, Outcome};
use crate::output::{self, each, indices};
use crate::request::{Indices, Numbers};
use extendr_api::prelude::*;
use signlasso_core::base::error::Error;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::family;
use signlasso_core::knockoff::{Base, Thresholded};
use signlasso_core::noise;
use signlasso_core::signs::{Finding, Location, Recovery, Selector, Verdict};

request!(RefitSigns {
    data: Data,
    settings: Inference,
    coverage: f64,
    /// Further numeric responses on the same rows.
    more: Vec<Numbers>,
});

/// A result for each response, or its failure.
pub fn refit_signs(
    RefitSigns { data, settings, coverage, more }: RefitSigns,
    runtime: &Runtime,
) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data, &design)?, runtime)?;
    let outcomes = std::iter::once(data.outcome())
        .chain(more.iter().map(|&y| family::Outcome::gaussian(y.into())));
    let recover = |outcome: family::Outcome| {
        let mut analysis = selector.analyse_outcome(&outcome)?;
        let location = analysis.locate(coverage)?;
        Ok::<_, Error>((analysis.recover(&location.groups)?, location))
    };
    let results =
        runtime.map(outcomes, 50 * more.len() * design.stored(), |outcome| Ok(recover(outcome)))?;
    runtime.check()?;
    let described = results.into_iter().map(|result| match result {
        Ok((recovery, location)) => {
            Ok(list!(recovery = describe(&recovery)?, location = describe_location(&location)?))
        }
        Err(error) => Ok(Failure::from(error).describe()),
    });
    Ok(List::from_values(described.collect::<Outcome<Vec<List>>>()?))
}

request!(Locate { data: Data, settings: Inference, coverage: f64 });

pub fn locate_effects(
    Locate { data, settings, coverage }: Locate,
    runtime: &Runtime,
) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data, &design)?, runtime)?;
    describe_location(&selector.analyse_outcome(&data.outcome())?.locate(coverage)?)
}

fn describe_location(Location { signs, error, groups }: &Location) -> Outcome<List> {
    let members = groups.iter().map(|group| Ok(indices(group.members.iter().copied())?));
    Ok(list!(
        positive = each(signs, |chances| chances[0])?,
        negative = each(signs, |chances| chances[1])?,
        error = *error,
        members = List::from_values(members.collect::<Outcome<Vec<Robj>>>()?),
        probability = each(groups, |group| group.probability)?,
        sign = output::integers(&groups.iter().map(|group| group.sign).collect::<Vec<i32>>())?,
        purity = each(groups, |group| group.purity)?
    ))
}

request!(TestSets { data: Data, settings: Inference, sets: Vec<Indices> });

/// The evidence on any sets of predictors, chosen or not.
pub fn test_sets(TestSets { data, settings, sets }: TestSets, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data, &design)?, runtime)?;
    let evidence = selector
        .analyse_outcome(&data.outcome())?
        .test(sets.into_iter().map(|set| set.0).collect())?;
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
    Ok(list!(rows = indices(noise::copied_rows(&columns(&x, y.len(), runtime)?, y, runtime)?)?))
}

choice!(Base { "lasso" => Lasso, "basis_pursuit" => BasisPursuit });

request!(ThresholdSigns { data: Data, settings: Inference, known: Known, base: Base, seed: Seed });

pub fn threshold_signs(request: ThresholdSigns, runtime: &Runtime) -> Outcome<List> {
    let ThresholdSigns { data, settings, known, base, seed } = request;
    let (design, moments) = (data.design(runtime)?, known.moments(data.predictors)?);
    let thresholded =
        Thresholded::new(&design, data.y, moments, true, (settings.fwer, seed), runtime)?;
    let selector = Selector::new(&design, settings.settings(&data, &design)?, runtime)?;
    describe(&thresholded.recover(&selector, data.y, base)?)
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
    Ok(list!(
        knots = output::estimates(std::slice::from_ref(&recovery.estimate))?,
        column = indices(findings.iter().map(|finding| finding.column))?,
        column_sd = each(findings, |finding| finding.spread)?,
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
        allowed = output::allowances(&recovery.allowances)?,
        threshold = recovery.threshold,
        sigma = recovery.sigma,
        runner_up = indices(recovery.runner_up.map(|(column, _)| column))?,
        runner_up_statistic = recovery.runner_up.map(|(_, statistic)| statistic)
    ))
}
