//! Tests each chosen column against every column that could take its place.

use super::model::{Fitter, Model};
use super::{Finding, Verdict};
use crate::error::Result;

pub fn judge(fitter: &mut Fitter, model: &Model) -> Result<Vec<Finding>> {
    let selector = fitter.selector;
    let test = |model: &Model| {
        let threshold = selector.criterion.threshold(model.size());
        let work = 20 * model.size() * selector.predictors;
        selector.runtime.map(model.positions(), work, |k| Ok(examine(model, k, threshold)))
    };
    let mut findings = test(model)?;
    let solid: Vec<usize> = model.chosen().iter().copied().filter(|&j| !selector.thin[j]).collect();
    if solid.len() == model.size() {
        return Ok(findings);
    }
    // A thin column fits an outlier, which makes every other column look more certain than it is.
    let mut without_thin = test(&fitter.fit(&solid)?)?.into_iter().peekable();
    for finding in &mut findings {
        match without_thin.next_if(|second| second.column == finding.column) {
            None => finding.verdict = Verdict::Thin,
            Some(second)
                if second.verdict == Verdict::Weak
                    || second.statistic * finding.statistic < 0.0 =>
            {
                finding.verdict = Verdict::Weak;
            }
            Some(second) if finding.verdict == Verdict::Confirmed => {
                (finding.verdict, finding.rivals) = (second.verdict, second.rivals);
            }
            Some(_) => {}
        }
    }
    Ok(findings)
}

fn examine(model: &Model, k: usize, threshold: f64) -> Finding {
    let statistic = model.statistic(k);
    let a: f64 = std::env::var("SL_A").ok().and_then(|v| v.parse().ok()).unwrap_or(0.0);
    let b: f64 = std::env::var("SL_B").ok().and_then(|v| v.parse().ok()).unwrap_or(1.0);
    let without = model.rss_without(k);
    let could_replace = |l: usize| {
        let swapped = model.rss_swapped(k, l);
        (without - swapped) / swapped * model.freedom() >= (a * threshold).powi(2)
    };
    let beside = |l: usize| (model.statistic_beside(k, l) * statistic.signum(), l);
    let mut rivals: Vec<(f64, usize)> = model
        .outside()
        .map(beside)
        .filter(|&(t, l)| t <= b * threshold && could_replace(l))
        .collect();
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    let verdict = if statistic.abs() <= threshold {
        Verdict::Weak
    } else if rivals.is_empty() {
        Verdict::Confirmed
    } else {
        Verdict::Rivalled
    };
    Finding {
        column: model.columns[k],
        statistic,
        standard_error: model.standard_error(k),
        verdict,
        rivals: rivals.into_iter().map(|(_, l)| l).collect(),
    }
}
