//! Cross-validation of the path.

use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::linalg::{self, Columns};
use crate::model::predict;
use crate::solve::{self, Options, Path, Position, Stop, Summary};

const GRID_POINTS: usize = 100;
/// A path's cost is cubic in its size, so long ones are tried to this size first, and then doubled.
const FIRST_REACH: usize = 300;

pub struct CrossValidation<'a> {
    pub(super) design: Design<'a>,
    y: &'a [f64],
    /// The held-out rows of each fold, increasing.
    folds: Vec<Vec<usize>>,
    runtime: &'a Runtime,
}

/// The mean squared error of prediction against decreasing lambda.
pub struct Curve {
    /// The path on all rows.
    pub whole: Summary,
    pub lambdas: Vec<f64>,
    pub errors: Vec<f64>,
    pub standard_errors: Vec<f64>,
    pub minimum: usize,
    /// The largest lambda whose error is within one standard error of the minimum.
    pub one_se: usize,
    pub(super) folds: Vec<Fold>,
}

pub(super) struct Fold {
    /// In the caller's units.
    pub path: Path,
    /// Its lambda for a lambda of one on all rows.
    pub lambda_scale: f64,
    weight: f64,
    /// In units of the response's sum of squares, which cannot overflow.
    errors: Vec<f64>,
}

impl<'a> CrossValidation<'a> {
    /// `fold_of_row` counts from zero.
    pub fn new(
        design: Design<'a>,
        y: &'a [f64],
        fold_of_row: &[usize],
        runtime: &'a Runtime,
    ) -> Self {
        let mut folds = vec![Vec::new(); fold_of_row.iter().max().map_or(0, |last| last + 1)];
        fold_of_row.iter().enumerate().for_each(|(row, &fold)| folds[fold].push(row));
        Self { design, y, folds, runtime }
    }

    /// Uses the decreasing `lambdas`, or else a geometric grid that reaches past the minimum.
    pub fn run(&mut self, options: &Options, lambdas: Option<&[f64]>) -> Result<Curve> {
        self.run_with(options, lambdas, |_, _| None)
    }

    pub(super) fn run_with(
        &mut self,
        options: &Options,
        lambdas: Option<&[f64]>,
        fold_factors: impl Fn(&Design, usize) -> Option<Vec<f64>> + Sync,
    ) -> Result<Curve> {
        let response = self.design.response(self.y)?;
        let wide = self.design.width() > self.design.rows().dimension();
        let longest = self.design.width().min(self.design.rows().dimension());
        let mut min_ratio = if wide { 1e-2 } else { 1e-4 };
        let mut max_size = FIRST_REACH;
        loop {
            let reach = match lambdas.and_then(<[f64]>::last) {
                Some(&min_lambda) => Options { min_lambda, ..*options },
                None if 2 * max_size < longest => Options { min_ratio, max_size, ..*options },
                None => Options { min_ratio, ..*options },
            };
            if solve::wants_gram(&self.design, &response, &reach, self.runtime)? {
                self.design.hold_gram(self.runtime)?;
            }
            let path = solve::exact_path(&self.design, &response, &reach, self.runtime)?;
            let grid = lambdas.map_or_else(|| geometric_grid(&path), <[f64]>::to_vec);
            let work = self.folds.len() * self.design.stored() * path.lambdas.len();
            let folds = self.runtime.map(0..self.folds.len(), work, |k| {
                let factors = fold_factors(&self.design, k);
                let penalty_factors = factors.as_deref().or(options.penalty_factors);
                self.fold(k, &response, &Options { penalty_factors, ..*options }, &grid)
            })?;
            let whole = Summary::new(path, &self.design, &response, options)?;
            let curve = Curve::new(whole, grid, folds, response.scaling.norm)?;
            if curve.whole.path.stop == Stop::MaxSize && !curve.has_risen() {
                max_size *= 2;
            } else if lambdas.is_none() && min_ratio > 1e-7 && curve.is_still_falling() {
                min_ratio *= 1e-2;
            } else {
                return Ok(curve);
            }
        }
    }

    fn fold(&self, k: usize, whole: &Response, options: &Options, grid: &[f64]) -> Result<Fold> {
        let (held_out, rows) = (&self.folds[k], self.design.rows());
        let weight: f64 = held_out.iter().map(|&i| rows.weight(i)).sum();
        if held_out.iter().filter(|&&i| rows.weight(i) > 0.0).count() == rows.used() {
            return Err(Fault::OneFoldHoldsAllRows.into());
        }
        let design = self.design.without_rows(held_out, self.runtime)?;
        let response = design.response(self.y)?;
        // Correlations grow with the rows, or with their root once columns have unit norm.
        let share = design.rows().total / rows.total;
        let (lambda_scale, ridge) = if options.standardize {
            (share.sqrt(), options.ridge)
        } else {
            (share, options.ridge * share)
        };
        let min_lambda = grid[grid.len() - 1] * lambda_scale;
        let path = solve::exact_path(
            &design,
            &response,
            &Options { min_lambda, ridge, ..*options },
            self.runtime,
        )?;
        let (path, intercepts) = path.into_caller_units(&design, &response)?;

        let positions: Vec<Position> =
            grid.iter().map(|&lambda| path.position(lambda * lambda_scale)).collect();
        let mut predictions = linalg::zeros(held_out.len(), positions.len())?;
        predict(
            design.columns(),
            held_out,
            (path.knots(), &intercepts),
            &positions,
            predictions.view_mut(),
            self.runtime,
        )?;
        let error = |point: usize| {
            let misses = predictions.col(point).iter().zip(held_out);
            let loss = |(fit, &i): (&f64, &usize)| {
                rows.weight(i) * ((self.y[i] - fit) * whole.scaling.reciprocal).powi(2)
            };
            misses.map(loss).sum::<f64>() / weight.max(f64::MIN_POSITIVE)
        };
        Ok(Fold { path, lambda_scale, weight, errors: (0..grid.len()).map(error).collect() })
    }
}

fn geometric_grid(path: &Path) -> Vec<f64> {
    let (first, end) = (path.lambdas[0], path.lambdas[path.last().knot]);
    if end == first || end == 0.0 {
        return path.lambdas.clone();
    }
    let point = |k: usize| first * (end / first).powf(k as f64 / (GRID_POINTS - 1) as f64);
    (0..GRID_POINTS - 1).map(point).chain([end]).collect()
}

impl Curve {
    fn new(
        whole: Summary,
        lambdas: Vec<f64>,
        folds: Vec<Fold>,
        response_norm: f64,
    ) -> Result<Self> {
        let total: f64 = folds.iter().map(|fold| fold.weight).sum();
        let count = folds.iter().filter(|fold| fold.weight > 0.0).count() as f64;
        let mean = |term: &dyn Fn(&Fold) -> f64| {
            folds.iter().map(|fold| fold.weight * term(fold)).sum::<f64>() / total
        };
        let points = 0..lambdas.len();
        let errors: Vec<f64> = points.clone().map(|k| mean(&|fold| fold.errors[k])).collect();
        let spread =
            |k: usize| (mean(&|fold| (fold.errors[k] - errors[k]).powi(2)) / (count - 1.0)).sqrt();
        let minimum = points.clone().min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        let limit = errors[minimum] + spread(minimum);
        let one_se = errors.iter().position(|&error| error <= limit).unwrap_or(minimum);
        let unit = response_norm * response_norm;
        if response_norm > 0.0 && !unit.is_normal() {
            return Err(Fault::ResponseOutOfRange.into());
        }
        let standard_errors = points.map(|k| spread(k) * unit).collect();
        let errors = errors.iter().map(|error| error * unit).collect();
        Ok(Self { whole, lambdas, errors, standard_errors, minimum, one_se, folds })
    }

    /// Whether the error ends clearly above its minimum.
    fn has_risen(&self) -> bool {
        self.errors[self.errors.len() - 1]
            > self.errors[self.minimum] + self.standard_errors[self.minimum]
    }

    /// Whether the grid ends at its minimum, with the error falling by enough to matter.
    fn is_still_falling(&self) -> bool {
        let earlier = self.errors[self.minimum.saturating_sub(10)];
        self.minimum + 1 == GRID_POINTS && self.errors[self.minimum] < 0.98 * earlier
    }
}
