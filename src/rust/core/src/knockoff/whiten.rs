//! Knockoffs are only fair to a null column if the noise is as large beside them as beside it. This
//! filters the rows until the noise is even and independent, by the model that finds signs.

use crate::base::error::{Error, Fault, Result};
use crate::base::runtime::Runtime;
use crate::base::tolerances::EXACT_FIT;
use crate::data::{Design, Rows, matrix_columns};
use crate::linalg::{self, Columns, Matrix, dot};
use crate::noise::{self, Filter};
use crate::signs::{Allowances, Selector, Settings};

/// A first fit to uneven noise is poor, so its variances are estimated again from a second.
const ROUNDS: usize = 2;
/// Past this ratio of the noise beside the columns to that beside knockoffs, the rate is lost.
const MOST_UNFAIR: f64 = 1.5;

/// With fewer, the filter selects next to nothing, and the rows' sizes are mostly chance.
const FEWEST_COLUMNS: usize = 10;

pub struct Whitened {
    /// The columns, and last the constant, which is now a covariate like any other.
    pub x: Matrix,
    pub y: Vec<f64>,
    pub allowances: Allowances,
}

/// `None` if the noise is plain as it is. The design has an intercept and no weights.
pub fn whiten(
    design: &Design,
    y: &[f64],
    settings: Settings,
    runtime: &Runtime,
) -> Result<Option<Whitened>> {
    // Many small effects are what the filter is there to find.
    let settings = Settings { seeks_background: false, ..settings };
    let selector = match Selector::new(design, settings.clone(), runtime) {
        Err(Error::Invalid(Fault::TooFewRowsToTest { .. })) => return Ok(None),
        selector => selector?,
    };
    let analysis = selector.analyse(y)?;
    let (dependence, (mut fitted, mut residual)) =
        (&analysis.dependence, (analysis.fitted_to(design), analysis.residual().to_vec()));
    let mut filters: Vec<Filter> = dependence.filter.iter().cloned().collect();
    if dependence.tested_filter().is_none() {
        filters.iter().for_each(|filter| filter.apply(&mut residual));
    }
    let mut allowances = Allowances {
        serial: dependence.is_serial,

        clusters: dependence
            .clusters
            .as_ref()
            .map(|clusters| (clusters.count(), clusters.shown_by)),
        ..Allowances::default()
    };
    if dot(&residual, &residual) <= EXACT_FIT.powi(2) {
        return Ok(None);
    }
    let sizes = own_sizes(&design.select(0..settings.predictors), runtime)?;
    let first_round = usize::from(
        filters.is_empty() && settings.predictors >= FEWEST_COLUMNS && differ_in_scale(&sizes),
    );
    if first_round == 1 {
        // Large rows are fitted so closely that their residuals would hide their noise.
        filters.push(Filter::Scale(sizes.iter().map(|size| size.recip()).collect()));
        allowances.unequal_variance = true;
    }
    for round in first_round..=ROUNDS + first_round {
        let filter = Filter::Chain(filters.clone());
        let whitened = (!filters.is_empty())
            .then(|| apply(&filter, design, y, allowances.clone()))
            .transpose()?;
        let rows = Rows::new(y.len(), None, false);
        let filtered = match &whitened {
            Some(whitened) => Design::new(matrix_columns(&whitened.x), rows, runtime)?,
            None => design.view(),
        };
        if let Some(whitened) = whitened.as_ref().filter(|_| round > 0) {
            let plain = Settings { is_robust: false, clusters: None, ..settings.clone() };
            let selector = Selector::new(&filtered, plain, runtime)?;
            let analysis = selector.analyse(&whitened.y)?;
            (fitted, residual) = (analysis.fitted_to(design), analysis.residual().to_vec());
        }
        let predictors = design.select(0..settings.predictors);
        let deviations = if round < ROUNDS + first_round {
            noise::deviations(&predictors, &fitted, &residual, runtime)?
        } else {
            None
        };
        let Some(deviations) = deviations else {
            check_fairness(&filtered.select(0..settings.predictors), &residual, runtime)?;
            return Ok(whitened);
        };
        filters.push(Filter::Scale(deviations.iter().map(|deviation| deviation.recip()).collect()));
        allowances.unequal_variance = true;
    }
    unreachable!("the last round estimates nothing")
}

fn apply(filter: &Filter, design: &Design, y: &[f64], allowances: Allowances) -> Result<Whitened> {
    let mut x = linalg::zeros(design.height(), design.width() + 1)?;
    for j in 0..design.width() {
        let mean = design.scaling(j).mean();
        design.columns()[j]
            .write(0, x.col_mut(j), |value| f64::from(design.varies(j)) * (value - mean));
    }
    x.col_mut(design.width()).fill(1.0);
    filter.apply_to_columns(&mut x);
    let mean = design.response(y)?.scaling.mean();
    let mut y: Vec<f64> = y.iter().map(|value| value - mean).collect();
    filter.apply(&mut y);
    Ok(Whitened { x, y, allowances })
}

/// The size of each row, with a mean square of one, once what all the columns share is taken out.
fn own_sizes(predictors: &Design, runtime: &Runtime) -> Result<Vec<f64>> {
    const SMALLEST: f64 = 0.1;
    let mut level = predictors.combination(&vec![1.0; predictors.width()], runtime)?;
    linalg::normalize(&mut level);
    let loadings = predictors.correlations(&level, runtime)?;
    let (along, whole) =
        (predictors.combination(&loadings, runtime)?, predictors.row_sizes(0..predictors.width()));
    let shared = dot(&loadings, &loadings);
    let own = |i: usize| {
        (whole[i].powi(2) - 2.0 * level[i] * along[i] + shared * level[i].powi(2)).max(0.0).sqrt()
    };
    let mut sizes: Vec<f64> = (0..level.len()).map(own).collect();
    linalg::normalize(&mut sizes);
    Ok(sizes.iter().map(|size| (size * (level.len() as f64).sqrt()).max(SMALLEST)).collect())
}

/// Normal rows of that many independent columns differ by less.
fn differ_in_scale(sizes: &[f64]) -> bool {
    const LOG_SPREAD: f64 = 0.35;
    let (logs, count): (Vec<f64>, f64) =
        (sizes.iter().map(|size| size.ln()).collect(), sizes.len() as f64);
    dot(&logs, &logs) / count - (logs.iter().sum::<f64>() / count).powi(2) > LOG_SPREAD * LOG_SPREAD
}

/// A knockoff's own part is spread evenly over the rows, so it meets the noise's mean square.
fn check_fairness(predictors: &Design, residual: &[f64], runtime: &Runtime) -> Result<()> {
    let shares: Vec<f64> = own_sizes(predictors, runtime)?
        .iter()
        .map(|size| size * size / residual.len() as f64)
        .collect();
    let weighted: f64 = shares.iter().zip(residual).map(|(share, e)| share * e * e).sum();
    let is_unfair = predictors.width() >= FEWEST_COLUMNS
        && weighted * residual.len() as f64 > MOST_UNFAIR * dot(residual, residual)
        && noise::follows_shares(residual, &shares);
    if is_unfair { Err(Fault::NoiseFollowsColumns.into()) } else { Ok(()) }
}
