//! The estimators that choose one model.

use crate::call::guarded;
use crate::output::{indices, numbers};
use crate::path::{as_knots, describe};
use extendr_api::prelude::*;
use signlasso_core::error::{Error, Result};
use signlasso_core::path::Options;
use signlasso_core::select::{self, CrossValidation, Estimate};
use signlasso_core::signs::{Finding, Recovery, Selector, Verdict};

#[extendr]
fn refit_signs(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let selector =
            Selector::new(&design, args.count("predictors"), args.number("fwer"), runtime)?;
        describe_recovery(&selector.recover(&response)?)
    })
}

pub fn describe_recovery(recovery: &Recovery) -> Result<List> {
    let findings = &recovery.findings;
    let each = |value: fn(&Finding) -> f64| findings.iter().map(value).collect::<Vec<f64>>();
    let verdict = |finding: &Finding| match finding.verdict {
        Verdict::Confirmed => "confirmed",
        Verdict::Rivalled => "rivalled",
        Verdict::Weak => "weak",
        Verdict::Thin => "thin",
        Verdict::NonNormal => "non_normal",
    };
    Ok(list!(
        knots = as_knots(std::slice::from_ref(&recovery.estimate))?,
        column = indices(findings.iter().map(|finding| finding.column)),
        statistic = each(|finding| finding.statistic),
        std_error = each(|finding| finding.standard_error),
        verdict = findings.iter().map(verdict).collect::<Strings>(),
        rival_columns =
            List::from_values(findings.iter().map(|f| indices(f.rivals.iter().copied()))),
        threshold = recovery.threshold,
        sigma = recovery.sigma,
        runner_up = indices(recovery.runner_up.map(|(column, _)| column)),
        runner_up_statistic = recovery.runner_up.map(|(_, statistic)| statistic)
    ))
}

#[extendr]
fn pursue(args: List) -> List {
    guarded(&args, |args, runtime| {
        let (design, response) = args.problem(runtime)?;
        let pursuit = select::basis_pursuit(
            &design,
            &response,
            &args.options(),
            args.number("radius"),
            runtime,
        )?;
        let position = match pursuit.position {
            Ok(position) => position,
            Err(least) => return Ok(list!(least_radius = least)),
        };
        let estimate = Estimate::new(&design, &response, pursuit.path.knots().terms(position))?;
        Ok(list!(
            knots = as_knots(&[estimate])?,
            lambda = position.interpolate(&pursuit.path.lambdas)
        ))
    })
}

/// With a `power`, cross-validates the adaptive lasso, from `initial` if that is given.
#[extendr]
fn cross_validate(args: List) -> List {
    guarded(&args, |args, runtime| {
        let ((design, response), options) = (args.problem(runtime)?, args.options());
        let folds = select::rows_by_fold(&args.indices("folds"));
        let validation =
            CrossValidation { design: &design, y: args.numbers("y"), folds: &folds, runtime };
        let lambdas = args.optional_numbers("lambda");
        let (factors, curve) =
            match (args.optional_number("power"), args.optional_numbers("initial")) {
                (None, _) => (None, validation.run(&options, lambdas)?),
                (Some(power), None) => {
                    let first = validation.run(&options, None)?;
                    let (factors, curve) = validation.adapt(&first, &options, power, lambdas)?;
                    (Some(factors), curve)
                }
                (Some(power), Some(initial)) => {
                    let factors = select::adaptive_factors(&design, &options, initial, power);
                    let given = Options { penalty_factors: Some(&factors), ..options };
                    let curve = validation.run(&given, lambdas).map_err(|error| match error {
                        Error::Invalid { argument: "penalty_factor", reason } => {
                            Error::invalid("initial", reason)
                        }
                        other => other,
                    })?;
                    (Some(factors), curve)
                }
            };
        let penalty_factors = factors.as_deref().or(options.penalty_factors);
        Ok(list!(
            lambda = numbers(&curve.lambdas)?,
            error = numbers(&curve.errors)?,
            se = numbers(&curve.standard_errors)?,
            chosen = indices([curve.minimum, curve.one_se]),
            penalty_factor = numbers(penalty_factors.unwrap_or_default())?,
            path =
                describe(curve.path, &design, &response, &Options { penalty_factors, ..options })?
        ))
    })
}

extendr_module! {
    mod select;
    fn refit_signs;
    fn pursue;
    fn cross_validate;
}
