//! Tests each chosen column against every column that could take its place.

use super::blend::Blend;
use super::criterion::Limits;
use super::model::{Fitter, Model};
use super::{Finding, Selector, Verdict};
use crate::base::error::Result;

pub fn judge(fitter: &mut Fitter, model: &Model) -> Result<Vec<Finding>> {
    let selector = fitter.selector;
    let loadings = &selector.factor;
    let test = |model: &Model| {
        let limits = selector.criterion.limits(model.size());
        let work = 20 * model.size() * selector.predictors;
        let factor =
            loadings.as_ref().map(|loadings| Blend::of_factor(selector.design, model, loadings));
        selector
            .runtime
            .map(model.positions(), work, |k| examine(selector, model, k, &limits, factor.as_ref()))
    };
    let mut findings = test(model)?;
    let solid: Vec<usize> = model.chosen().iter().copied().filter(|&j| !selector.thin[j]).collect();
    if solid.len() == model.size() {
        return Ok(findings);
    }
    // A thin column fits an outlier, which makes every other column look more certain than it is.
    let mut without_thin = test(&fitter.fit(&solid, Some(model))?)?.into_iter().peekable();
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

fn examine(
    selector: &Selector,
    model: &Model,
    k: usize,
    limits: &Limits,
    factor: Option<&Blend>,
) -> Result<Finding> {
    let statistic = model.statistic(k);
    let significant = statistic.abs() > limits.alone;
    let mut rivals = single_rivals(model, k, limits);
    if significant && rivals.is_empty() {
        for blend in Blend::of_neighbours(selector.design, model, k).iter().chain(factor) {
            if blend.defeats(selector, model, k)? {
                rivals = blend.main_members();
                break;
            }
        }
    }
    let verdict = if !significant {
        Verdict::Weak
    } else if rivals.is_empty() {
        Verdict::Confirmed
    } else {
        Verdict::Rivalled
    };
    Ok(Finding {
        column: model.columns[k],
        statistic,
        standard_error: model.standard_error(k),
        verdict,
        rivals,
    })
}

/// The columns beside which the one at position `k` is no longer significant, the strongest first.
///
/// Among many columns some lower any t statistic a little by chance. That strictness suits a lone
/// borderline column, which is what a false one looks like. Where other effects are modest too, a
/// rival must also be nearly significant in the column's place.
fn single_rivals(model: &Model, k: usize, limits: &Limits) -> Vec<usize> {
    let (sign, without) = (model.coefficients[k].signum(), model.rss_without(k));
    let in_company =
        model.positions().any(|other| other != k && model.statistic(other).abs() < limits.modest);
    let lenient = in_company || model.statistic(k).abs() <= limits.alone;
    let limit = if in_company { limits.beside } else { limits.alone };
    let could_replace = |l: usize| {
        let swapped = model.rss_swapped(k, l);
        (without - swapped) / swapped * model.freedom() >= limits.replacement.powi(2)
    };
    let beside = |l: usize| (model.statistic_beside(k, l) * sign, l);
    let defeats =
        |&(statistic, l): &(f64, usize)| statistic <= limit && (!lenient || could_replace(l));
    let mut rivals: Vec<(f64, usize)> = model.outside().map(beside).filter(defeats).collect();
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    rivals.into_iter().map(|(_, l)| l).collect()
}
