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
    let selector = match Selector::new(design, settings.clone(), runtime) {
        Err(Error::Invalid(Fault::TooFewRowsToTest { .. })) => return Ok(None),
        selector => selector?,
    };
    let analysis = selector.analyse(y)?;
    let (dependence, (mut fitted, mut residual)) =
        (&analysis.dependence, (analysis.fitted_to(design), analysis.residual().to_vec()));
    let mut filters: Vec<Filter> = dependence.filter.iter().cloned().collect();
    if dependence.serial_filter().is_none() {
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
    for round in 0..=ROUNDS {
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
        let deviations = if round < ROUNDS {
            noise::deviations(&predictors, &fitted, &residual, runtime)?
        } else {
            None
        };
        let Some(deviations) = deviations else {
            check_fairness(&filtered.select(0..settings.predictors), &residual)?;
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
    (0..x.ncols()).for_each(|j| filter.apply(x.col_mut(j)));
    let mean = design.response(y)?.scaling.mean();
    let mut y: Vec<f64> = y.iter().map(|value| value - mean).collect();
    filter.apply(&mut y);
    Ok(Whitened { x, y, allowances })
}

/// A knockoff's own part is spread evenly over the rows, so it meets the noise's mean square.
fn check_fairness(predictors: &Design, residual: &[f64]) -> Result<()> {
    let square = |values: &[f64]| values.iter().map(|value| value * value).collect::<Vec<f64>>();
    let (sizes, noise) = (square(&predictors.row_sizes(0..predictors.width())), square(residual));
    let ratio = dot(&sizes, &noise) * noise.len() as f64
        / (sizes.iter().sum::<f64>() * noise.iter().sum::<f64>());
    let shares: Vec<f64> = sizes.iter().map(|size| size / predictors.width() as f64).collect();
    if ratio > MOST_UNFAIR && noise::follows_shares(residual, &shares) {
        Err(Fault::NoiseFollowsColumns.into())
    } else {
        Ok(())
    }
}
