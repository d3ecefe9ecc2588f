//! The choice of a model: the best candidate from the path, improved one move at a time.

use super::candidates::{best_candidate, lasso_models};
use super::criterion::Criterion;
use super::model::{Model, RESOLUTION};
use super::space::Space;
use crate::base::distributions::student_quantile;
use crate::base::error::Result;
use crate::linalg;
use crate::solve::Options;

/// The path is first followed to this many columns, and further only if there is more to find.
const FIRST_REACH: usize = 128;
/// The multiply-adds that a longer path may cost when the only sign of more is faint.
const AFFORDABLE: usize = 20_000_000_000;

/// Among the dictionary's columns before `limit`.
pub fn best_model(space: &mut Space, criterion: &Criterion, limit: usize) -> Result<Model> {
    let dictionary = space.dictionary;
    let factor =
        |j: usize| if j < limit { f64::from(dictionary.is_candidate(j)) } else { f64::INFINITY };
    let factors: Vec<f64> = (0..space.design.width()).map(factor).collect();
    let mut reach = FIRST_REACH;
    loop {
        let options = Options {
            penalty_factors: Some(&factors),
            max_size: reach + dictionary.covariates.len(),

            ..Options::LASSO
        };
        let (models, is_cut) = lasso_models(space, &options)?;
        let (start, is_growing) = best_candidate(space, criterion, models)?;
        let is_cut = is_cut && is_growing;
        // The lasso needs about three columns for each true one.
        let crowded = |size: usize| is_cut && size > reach / 3;
        if !crowded(start.len()) {
            let model = improved(space, criterion, &start, limit)?;
            let affordable = is_cut
                && !space.is_background_filtered
                && space.design.stored() * reach < AFFORDABLE;
            if !(crowded(model.size()) || (affordable && hides_more(space, &model, reach)?)) {
                return Ok(model);
            }
        }
        reach *= 4;
    }
}

/// Whether more columns are nearly significant than noise explains. Many effects of one size look
/// like that until the path has gone far enough to hold them all.
/// A model that a longer `reach` cannot hold is larger, and would show more of them.
fn hides_more(space: &Space, model: &Model, reach: usize) -> Result<bool> {
    // The count is taken where noise gives a twentieth of the columns, or this many at most.
    const MOST_EXPECTED: f64 = 25.0;
    const MOST_COUNTED: usize = 500;
    // Linked columns come near together, and count once.
    const LINKED: f64 = 0.8;
    let outside = model.outside().count().max(1) as f64;
    let expected = (outside / 20.0).min(MOST_EXPECTED);
    let level = student_quantile(model.freedom.saturating_sub(1), expected / (2.0 * outside));
    let near: Vec<usize> = model
        .outside()
        .filter(|&l| model.entry_statistic(l).abs() > level)
        .take(MOST_COUNTED)
        .collect();
    let gram = space.design.gram_among(&near, space.runtime)?;
    let distinct = (0..near.len()).filter(|&a| (0..a).all(|b| gram[(b, a)].abs() < LINKED)).count();
    Ok(distinct as f64 > expected + 2.0 * expected.sqrt() * (reach / FIRST_REACH) as f64)
}

/// The local optimum that single moves reach from `start`.
pub fn improved(
    space: &mut Space,
    criterion: &Criterion,
    start: &[usize],
    limit: usize,
) -> Result<Model> {
    let mut model = space.fit(start)?;
    model.open[limit..].fill(false);
    let runtime = space.runtime;
    improve(&mut model, criterion, |l| {
        runtime.check().and_then(|()| Ok(space.products(l)?.to_vec()))
    })?;
    Ok(model)
}

/// Makes the best single add, drop or swap for as long as one lowers the criterion.
pub fn improve(
    model: &mut Model,
    criterion: &Criterion,
    mut products: impl FnMut(usize) -> Result<Vec<f64>>,
) -> Result<()> {
    // A smaller fall in the criterion may be rounding, and could go round in circles.
    const PROGRESS: f64 = 1e-9;
    let (mut gains, mut last) = (vec![0.0; model.open.len()], f64::INFINITY);
    loop {
        let (size, penalties) = (model.size(), criterion.penalties(model.size() + 1));
        let score = |rss: f64, size: usize| {
            penalties.get(size).map_or(f64::INFINITY, |penalty| rss.max(RESOLUTION).ln() + penalty)
        };
        let mut best = (score(model.rss, size), None, None);
        if best.0.is_finite() && best.0 >= last - PROGRESS {
            return Ok(());
        }
        (last, best.0) = (best.0, best.0 - PROGRESS);
        for out in model.positions().map(Some).chain([None]) {
            let (rss, size) = out.map_or((model.rss, size), |k| (model.rss_without(k), size - 1));
            model.gains_in_place_of(out, &mut gains);
            let largest = linalg::largest(&gains);
            if out.is_some() && score(rss, size) < best.0 {
                best = (score(rss, size), out, None);
            }
            if largest > 0.0 && score(rss - largest, size + 1) < best.0 {
                best = (
                    score(rss - largest, size + 1),
                    out,
                    gains.iter().position(|&gain| gain == largest),
                );
            }
        }
        if let (_, None, None) = best {
            return Ok(());
        }
        best.1.into_iter().for_each(|k| model.remove(k));
        if let Some(l) = best.2 {
            model.add(l, products(l)?);
        }
    }
}

/// A search favours columns that flatter each other, so a null one must be judged beside the model
/// that would have been chosen without it. This is the share of its squared t statistic that the
/// member at position `k` keeps once the members that needed it have left.
pub fn share_on_its_own(members: &Model, k: usize, criterion: &Criterion) -> f64 {
    // Chance does not get this far past the threshold, however it is flattered.
    const BEYOND_FLATTERY: f64 = 1.25;
    let whole = (members.rss_without(k) / members.rss - 1.0) * members.freedom as f64;
    if whole.sqrt() > BEYOND_FLATTERY * criterion.critical_value(members.freedom) {
        return 1.0;
    }
    let (mut model, penalties) = (members.clone(), criterion.penalties(members.size()));
    model.remove(k);
    while let Some(weakest) =
        model.positions().min_by(|&a, &b| model.rss_without(a).total_cmp(&model.rss_without(b)))
    {
        let price =
            penalties.get(model.size() - 1..=model.size()).map_or(0.0, |pair| pair[1] - pair[0]);
        if (model.rss_without(weakest) / model.rss).ln() > price {
            break;
        }
        model.remove(weakest);
    }
    (model.entry_statistic(k).powi(2) / whole).min(1.0)
}
