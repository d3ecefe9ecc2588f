//! Recovering signs.

use crate::arguments::{Data, Known};
use crate::failure::Outcome;
use crate::output::{self, each, indices};
use extendr_api::prelude::*;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::knockoff::{Base, Thresholded};
use signlasso_core::signs::{Finding, Recovery, Selector, Verdict};

request!(RefitSigns { data: Data, fwer: f64 });

pub fn refit_signs(RefitSigns { data, fwer }: RefitSigns, runtime: &Runtime) -> Outcome<List> {
    let (design, response) = data.problem(runtime)?;
    describe(&Selector::new(&design, data.predictors, fwer, runtime)?.recover(&response)?)
}

choice!(Base { "lasso" => Lasso, "basis_pursuit" => BasisPursuit });

request!(ThresholdSigns { data: Data, known: Known, base: Base, fwer: f64, seed: Seed });

pub fn threshold_signs(request: ThresholdSigns, runtime: &Runtime) -> Outcome<List> {
    let ThresholdSigns { data, known, base, fwer, seed } = request;
    let (design, moments) = (data.design(runtime)?, known.moments(data.predictors)?);
    describe(
        &Thresholded::new(&design, data.y, moments, true, (fwer, seed), runtime)?.recover(base)?,
    )
}

fn describe(recovery: &Recovery) -> Outcome<List> {
    let findings = &recovery.findings;
    let verdict = |finding: &Finding| match finding.verdict {
        Verdict::Confirmed => "confirmed",
        Verdict::Rivalled => "rivalled",
        Verdict::Weak => "weak",
        Verdict::Thin => "thin",
        Verdict::NonNormal => "non_normal",
    };
    let rivals = findings.iter().map(|finding| Ok(indices(finding.rivals.iter().copied())?));
    Ok(list!(
        knots = output::estimates(std::slice::from_ref(&recovery.estimate))?,
        column = indices(findings.iter().map(|finding| finding.column))?,
        statistic = each(findings, |finding| finding.statistic)?,
        std_error = each(findings, |finding| finding.standard_error)?,
        verdict = findings.iter().map(verdict).collect::<Strings>(),
        rival_columns = List::from_values(rivals.collect::<Outcome<Vec<Robj>>>()?),
        threshold = recovery.threshold,
        sigma = recovery.sigma,
        runner_up = indices(recovery.runner_up.map(|(column, _)| column))?,
        runner_up_statistic = recovery.runner_up.map(|(_, statistic)| statistic)
    ))
}
