//! Knockoffs, their filter, and thresholds from control columns.

use crate::arguments::{Data, Inference, Known};
use crate::failure::Outcome;
use crate::output::{self, indices, integers, numbers};
use crate::request::{Numbers, expected};
use extendr_api::prelude::*;
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::Adjusted;
use signlasso_core::knockoff::{
    self, Combination, Comparison, Construction, Knockoffs, Method, Statistic, Thresholded,
};
use signlasso_core::linalg::Columns;
use signlasso_core::model;
use signlasso_core::signs::Selector;

choice!(Method { "mvr" => Mvr, "sdp" => Sdp, "equi" => Equi });
choice!(Combination { "e_values" => EValues, "majority" => Majority });
choice!(Statistic { "coefficient" => Coefficient, "entry" => Entry });

request!(Plan {
    /// `NULL` for fixed-X knockoffs.
    gaussian: Option<Known>,
    separation: Method,
});

impl Plan {
    fn prepare<'a>(
        &self,
        adjusted: &'a Adjusted,
        y: &[f64],
        runtime: &'a Runtime,
    ) -> Outcome<Box<dyn Knockoffs + 'a>> {
        let construction = match &self.gaussian {
            Some(known) => Construction::Gaussian(known.moments(adjusted.design.width())?),
            None => Construction::Fixed,
        };
        Ok(construction.prepare(adjusted, y, self.separation, runtime)?)
    }
}

request!(Whiten { data: Data, settings: Inference });

/// An empty list if the noise is plain as it is.
pub fn whiten(Whiten { data, settings }: Whiten, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let Some(whitened) =
        knockoff::whiten(&design, data.y, settings.settings(&data, &design)?, runtime)?
    else {
        return Ok(List::new(0));
    };
    Ok(list!(
        x = output::matrix(&whitened.x)?,
        y = numbers(&whitened.y)?,
        allowed = output::allowances(&whitened.allowances)?
    ))
}

pub fn working_response(Whiten { data, settings }: Whiten, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let selector = Selector::new(&design, settings.settings(&data, &design)?, runtime)?;
    let y =
        expected(selector.analyse_outcome(&data.outcome())?.working_response()?, "a likelihood")?;
    Ok(list!(y = numbers(&y)?))
}

request!(Build { data: Data, plan: Plan, seed: Seed });

pub fn build_knockoffs(Build { data, plan, seed }: Build, runtime: &Runtime) -> Outcome<List> {
    let whole = data.design(runtime)?;
    let adjusted = Adjusted::new(&whole, data.predictors, runtime)?;
    let knockoffs = plan.prepare(&adjusted, data.y, runtime)?;
    let (free, drawn) = (knockoffs.free(), knockoffs.draw(&mut seed.generator())?);
    let fill = |j: usize, target: &mut [f64]| match free.binary_search(&j) {
        Ok(k) => target.copy_from_slice(drawn.col(k)),
        Err(_) => adjusted.design.columns()[j].write(0, target, |x| x),
    };
    let values = output::matrix_by_columns(whole.height(), data.predictors, fill)?;
    Ok(list!(values = values, free = indices(free.iter().copied())?))
}

fn describe(comparison: &Comparison) -> Outcome<List> {
    Ok(list!(statistics = numbers(&comparison.statistics)?, signs = numbers(&comparison.signs)?))
}

request!(Compare { data: Data, plan: Plan, statistic: Statistic, draws: usize, seed: Seed });

pub fn compare_knockoffs(request: Compare, runtime: &Runtime) -> Outcome<List> {
    let Compare { data, plan, statistic, draws, seed } = request;
    let whole = data.design(runtime)?;
    let adjusted = Adjusted::new(&whole, data.predictors, runtime)?;
    let knockoffs = plan.prepare(&adjusted, data.y, runtime)?;
    let comparisons =
        knockoffs.statistics(&adjusted.response(data.y)?, statistic, (draws, seed))?;
    Ok(list!(
        draws = List::from_values(comparisons.iter().map(describe).collect::<Outcome<Vec<_>>>()?),
        free = indices(knockoffs.free().iter().copied())?
    ))
}

request!(CompareGiven {
    /// Its predictors are the columns and then their knockoffs.
    data: Data,
    statistic: Statistic,
    own_statistics: Option<Numbers>,
});

pub fn compare_given(request: CompareGiven, runtime: &Runtime) -> Outcome<List> {
    let whole = request.data.design(runtime)?;
    let both = Adjusted::new(&whole, request.data.predictors, runtime)?;
    let response = both.response(request.data.y)?;
    let ours = knockoff::compare_given(&both.design, &response, request.statistic, runtime)?;
    describe(&match request.own_statistics {
        Some(own) => ours.overruled(own, &both.design, &response),
        None => ours,
    })
}

request!(Draw { statistics: Numbers, signs: Numbers });
request!(Select { data: Data, draws: Vec<Draw>, fdr: f64, combination: Combination });

pub fn select_by_knockoffs(
    Select { data, draws, fdr, combination }: Select,
    runtime: &Runtime,
) -> Outcome<List> {
    let owned =
        |draw: &Draw| Comparison { statistics: draw.statistics.into(), signs: draw.signs.into() };
    let selection =
        knockoff::select(&draws.iter().map(owned).collect::<Vec<_>>(), fdr, combination, runtime)?;
    let design = data.design(runtime)?;
    let columns: Vec<usize> =
        (data.predictors..design.width()).chain(selection.selected.iter().copied()).collect();
    Ok(list!(
        selected = indices(selection.selected)?,
        threshold = numbers(&selection.thresholds)?,
        frequency = numbers(&selection.frequencies)?,
        e_value = numbers(&selection.e_values)?,
        least_fdr = selection.least_level,
        knots =
            output::estimates(&[model::unpenalised(&design, &data.outcome(), &columns, runtime)?])?,
        statistic = numbers(&selection.statistics)?,
        direction = integers(&selection.signs)?
    ))
}

request!(Threshold {
    data: Data,
    known: Known,
    lambda: f64,
    standardize: bool,
    fwer: f64,
    seed: Seed
});

pub fn knockoff_threshold(request: Threshold, runtime: &Runtime) -> Outcome<List> {
    let Threshold { data, known, lambda, standardize, fwer, seed } = request;
    let (design, moments) = (data.design(runtime)?, known.moments(data.predictors)?);
    let thresholded =
        Thresholded::new(&design, data.y, moments, standardize, (fwer, seed), runtime)?;
    let scales: Vec<f64> = (0..design.width()).map(|j| thresholded.column_scale(j)).collect();
    Ok(list!(threshold = thresholded.threshold(lambda)?, column_scale = numbers(&scales)?))
}
