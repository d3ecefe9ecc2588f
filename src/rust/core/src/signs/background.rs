//! Notices a background from the residual's products with all the columns, by the method of moments
//! (Haseman and Elston 1972).

use super::Selector;
use super::selection::Selection;
use super::test::Base;
use crate::base::error::{Error, Result};
use crate::base::runtime::{Runtime, cached};
use crate::data::Design;
use crate::linalg::{self, Columns, Matrix, dot};
use crate::model::Regression;
use crate::noise::{self, Background, Kinship, MOST_FILTERED};
use std::sync::Arc;

/// Standard errors by which those products must exceed chance.
const CLEAR: f64 = 3.0;
/// A column whose squared statistic is this many times the threshold is taken to be true: before a
/// background is allowed for, and after.
const BEYOND_DOUBT: [f64; 2] = [2.5, 1.2];
/// Some of the excess must be left even if every chosen column is true.
const FAINT: f64 = 1.5;
/// Columns with this squared correlation with one that may be true are left out of the count.
const LINKED: f64 = 0.05;
/// Fewer rows or columns cannot show how rows are related.
const FEWEST: usize = 30;
/// In fewer independent directions, as in one linked region, it cannot be told from a few effects.
const FEWEST_DIRECTIONS: f64 = 90.0;
/// The columns whose products with all the others stand for the rest.
const SAMPLED: usize = 24;
/// A filter costs the square of the rows for each column, and their cube for each likelihood.
const MOST_ROWS: usize = 5000;
const MOST_WORK: usize = 200_000_000_000;

impl Selector<'_> {
    /// Whether a background can be filtered out, which gives more power than allowing for it.
    pub(super) fn can_filter_background(&self) -> bool {
        let (rows, width) = (self.dictionary.design.height(), self.dictionary.design.width());
        rows <= MOST_ROWS && rows * width <= MOST_FILTERED && rows * rows * width <= MOST_WORK
    }

    /// On the weighted rows.
    pub(super) fn background_covariance(&self) -> Result<&Matrix> {
        let design = &self.dictionary.design;
        cached(&self.covariance, || match &self.kinship {
            Some(kinship) => weighted(kinship, design),
            None => noise::row_products(design, self.dictionary.predictors, self.runtime),
        })
    }

    /// The chosen columns that a background could hardly have put there. The others may have been
    /// chosen for fitting it, and would hide it.
    pub(super) fn beyond_doubt(
        &self,
        Selection { controls, .. }: &Selection,
        is_filtered: bool,
    ) -> Vec<usize> {
        let needed = BEYOND_DOUBT[usize::from(is_filtered)]
            * self.criterion.critical_value(controls.freedom).powi(2)
            * controls.rss
            / controls.freedom as f64;
        let stays = |&k: &usize| {
            controls.rss_without(k) - controls.rss > needed
                || self.dictionary.term(controls.columns[k]).len() != 1
        };
        controls.positions().filter(stays).map(|k| controls.columns[k]).collect()
    }

    pub(super) fn find_background(&self, selection: &mut Selection) -> Result<Option<Background>> {
        let is_sought =
            self.seeks_background && self.criterion.tests.min(self.criterion.freedom) >= FEWEST;
        if !is_sought && self.kinship.is_none() {
            return Ok(None);
        }
        let (dictionary, mut kept) = (&self.dictionary, self.beyond_doubt(selection, false));
        let Selection { space, controls, .. } = selection;
        // A leading component would swamp the rest, and is controlled for in person where it
        // matters.
        let absent: Vec<usize> =
            dictionary.components.clone().filter(|&l| controls.position(l).is_none()).collect();
        let widened = (!absent.is_empty())
            .then(|| space.fit(&[controls.chosen(), &absent].concat()))
            .transpose()?;
        let whole = widened.as_ref().unwrap_or(controls);
        kept.extend(absent);
        let refitted = (kept != whole.chosen()).then(|| space.reduced(whole, &kept)).transpose()?;
        let (model, design) = (refitted.as_ref().unwrap_or(whole), &space.design);
        let residual = || {
            let mut residual =
                Base::new(design, &space.response, &model.columns, self.runtime)?.residual;
            linalg::scale(&mut residual, (model.freedom as f64 / model.rss).sqrt());
            Ok::<_, Error>(residual)
        };
        if let Some(kinship) = &self.kinship {
            return of_kinship(kinship, design, &model.columns, &residual()?, self.runtime)
                .map(Some);
        }
        let doubtful: Vec<&[f64]> = controls
            .chosen()
            .iter()
            .filter(|j| !kept.contains(j))
            .map(|&j| space.known(j))
            .collect();
        let linked = LINKED + 10.0 / design.height() as f64;
        let counts = |&l: &usize| {
            l < dictionary.predictors
                && doubtful.iter().all(|products| products[l].powi(2) < linked)
        };
        let outside: Vec<usize> = model.outside().filter(counts).collect();
        let sum = |values: &[f64], power: i32| {
            outside.iter().map(|&l| values[l].powi(power)).sum::<f64>()
        };
        let (trace, freedom) = (
            sum(&model.distances, 1),
            design.height().saturating_sub(model.columns.len() + 1) as f64,
        );
        let observed = sum(&model.correlations, 2) / (model.rss / model.freedom as f64);
        // Independent columns have the least variance.
        if freedom < 1.0 || observed - trace <= CLEAR * (2.0 * trace).sqrt() {
            return Ok(None);
        }
        // Noise that is larger on the larger rows adds to the products too, without being shared.
        let sizes: Vec<f64> =
            design.row_sizes(outside.iter().copied()).iter().map(|size| size * size).collect();
        let total: f64 = sizes.iter().sum();
        let beside =
            sizes.iter().zip(residual()?).map(|(size, e)| size * e * e).sum::<f64>() / total;
        let excess = observed - trace * (beside * design.height() as f64 / freedom).max(1.0);
        let own = trace / freedom * dot(&sizes, &sizes) * design.height() as f64 / (total * total);
        let sampled: Vec<usize> =
            outside.iter().copied().step_by(outside.len().div_ceil(SAMPLED)).collect();
        let (mut products, mut spread) = (design.products_with(&sampled, self.runtime)?, 0.0);
        model.partial_all(&mut products, self.runtime)?;
        for (k, &j) in sampled.iter().enumerate() {
            spread += (sum(products.col(k), 2) - own * model.distances[j]) * outside.len() as f64
                / sampled.len() as f64;
        }
        let (spread, unit) = (f64::max(spread, trace / 2.0), trace / freedom);
        let scale = |j: usize| dictionary.design.scaling(j).norm * design.scaling(j).reciprocal;
        let kinship =
            Kinship::Predictors(Arc::new((0..dictionary.predictors).map(scale).collect()));
        let share = (excess * unit / spread).min(1.0);
        let freedom = trace * trace / spread;
        let left = sum(&whole.correlations, 2) / (whole.rss / whole.freedom as f64)
            - sum(&whole.distances, 1);
        let is_clear = (excess / CLEAR).min(left / FAINT) > (2.0 * spread).sqrt()
            && freedom >= FEWEST_DIRECTIONS;
        Ok(is_clear.then_some(Background { share, unit, freedom, kinship }))
    }
}

fn weighted(kinship: &Matrix, design: &Design) -> Result<Matrix> {
    let (size, rows) = (design.height(), design.rows());
    linalg::from_fn(size, size, |i, j| kinship[(i, j)] * rows.root_weight(i) * rows.root_weight(j))
}

fn of_kinship(
    kinship: &Arc<Matrix>,
    design: &Design,
    columns: &[usize],
    residual: &[f64],
    runtime: &Runtime,
) -> Result<Background> {
    let (mut matrix, fitted) = (
        weighted(kinship, design)?,
        Regression::new(design, columns, runtime)?.basis(design, runtime)?,
    );
    let basis = linalg::from_fn(design.height(), fitted.len(), |i, k| fitted[k][i])?;
    for _ in 0..2 {
        let along = linalg::product(basis.t(), matrix.view(), runtime)?;
        linalg::add_product(matrix.view_mut(), -1.0, basis.view(), along.view());
        matrix = linalg::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(j, i)])?;
    }
    // Only pairs of different rows count, so that unequal noise is not taken for a background.
    let (mut agreement, mut spread) = (0.0, 0.0);
    for j in 0..matrix.ncols() {
        let (column, own) = (matrix.col(j), matrix[(j, j)]);
        agreement += residual[j] * (dot(column, residual) - own * residual[j])
            + own * basis.row(j).dot(&basis.row(j));
        spread += dot(column, column) - own * own;
    }
    let unit = (matrix.diag().sum() / (design.height() - basis.ncols()).max(1) as f64)
        .max(f64::MIN_POSITIVE);
    let share = if spread > 0.0 { (agreement * unit / spread).clamp(0.0, 1.0) } else { 0.0 };
    let freedom = (matrix.diag().sum().powi(2) / spread.max(f64::MIN_POSITIVE)).clamp(1.0, 1e9);
    Ok(Background { share, unit, freedom, kinship: Kinship::Given(kinship.clone()) })
}
