//! The choice of a model: the best candidate from the path, improved one move at a time.

use super::Selector;
use super::candidates::{LAST_RATIO, best_candidate};
use super::model::{Fitter, Model};
use crate::base::distributions::student_quantile;
use crate::base::error::Result;
use crate::data::Response;
use crate::solve::{self, Options, Stop};

/// The path is first followed to this many columns, and further only if there is more to find.
const FIRST_REACH: usize = 128;

pub fn best_model(fitter: &mut Fitter, response: &Response) -> Result<Model> {
    let Selector { design, predictors, runtime, ref covariates, .. } = *fitter.selector;
    let factors: Vec<f64> = (0..design.width()).map(|j| f64::from(j < predictors)).collect();
    let mut reach = FIRST_REACH;
    loop {
        let options = Options {
            penalty_factors: Some(&factors),
            max_size: reach + covariates.len(),
            min_ratio: LAST_RATIO,
            ..Options::default()
        };
        let path = solve::exact_path(design, response, &options, runtime)?;
        let start = best_candidate(fitter, &path)?;
        let crowded = |size: usize| path.stop == Stop::MaxSize && size > reach / 3;
        if !crowded(start.len()) {
            let model = improve(fitter, &start)?;
            let affordable = path.stop == Stop::MaxSize && design.stored() * reach < 20_000_000_000;
            if !(crowded(model.size())
                || (affordable && hides_more(fitter.selector, &model, reach)?))
            {
                return Ok(model);
            }
        }
        reach *= 4;
    }
}

/// Whether more columns are nearly significant than noise explains. Many effects of one size look
/// like that until the path has gone far enough to hold them all.
/// A model that a longer `reach` cannot hold is larger, and would show more of them.
fn hides_more(selector: &Selector, model: &Model, reach: usize) -> Result<bool> {
    let outside = model.outside().count() as f64;
    let expected = (outside / 20.0).clamp(0.05, 25.0);
    let level = student_quantile(model.freedom() as usize - 1, expected / (2.0 * outside.max(1.0)));
    let near: Vec<usize> =
        model.outside().filter(|&l| model.entry_statistic(l).abs() > level).take(500).collect();
    // Linked columns come near together, and count once.
    let gram = selector.design.gram_among(&near, selector.runtime)?;
    let distinct = (0..near.len()).filter(|&a| (0..a).all(|b| gram[(b, a)].abs() < 0.8)).count();
    Ok(distinct as f64 > expected + 2.0 * expected.sqrt() * (reach / FIRST_REACH) as f64)
}

fn improve(fitter: &mut Fitter, start: &[usize]) -> Result<Model> {
    let criterion = &fitter.selector.criterion;
    let mut model = fitter.fit(start, None)?;
    loop {
        let penalties = criterion.penalties(model.size() + 1);
        let score = |model: &Model| model.rss.ln() + penalties[model.size()];
        let Some(chosen) = best_move(&model, &penalties, score(&model)) else { return Ok(model) };
        let moved = fitter.fit(&chosen, Some(&model))?;
        if score(&moved) >= score(&model) - 1e-9 {
            return Ok(model);
        }
        model = moved;
    }
}

/// The predictors after the single add, drop or swap that most improves on `score`.
fn best_move(model: &Model, penalties: &[f64], score: f64) -> Option<Vec<usize>> {
    type Move = (f64, Option<usize>, Option<usize>);
    fn least(moves: impl Iterator<Item = Move>) -> Option<Move> {
        moves.min_by(|a, b| a.0.total_cmp(&b.0))
    }
    let size = model.size();
    let adds = model.outside().map(|l| (model.rss_with(l), None, Some(l)));
    let drops = model.positions().map(|k| (model.rss_without(k), Some(k), None));
    let swaps_of =
        |k: usize| model.outside().map(move |l| (model.rss_swapped(k, l), Some(k), Some(l)));
    let swaps = model.positions().filter_map(|k| least(swaps_of(k)));
    let scored = |best: Option<Move>, size: usize| {
        best.zip(penalties.get(size))
            .map(|((rss, out, new), penalty)| (rss.ln() + penalty, out, new))
    };
    let moves = [
        scored(least(adds), size + 1),
        scored(least(drops), size.max(1) - 1),
        scored(least(swaps), size),
    ];
    let (_, out, new) = least(moves.into_iter().flatten()).filter(|best| best.0 < score - 1e-9)?;
    Some(
        model
            .positions()
            .filter(|&k| Some(k) != out)
            .map(|k| model.columns[k])
            .chain(new)
            .collect(),
    )
}
