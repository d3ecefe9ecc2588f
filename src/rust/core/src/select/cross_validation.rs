//! Cross-validation of the path, and the adaptive lasso's weights.

use super::predict;
use crate::design::{Design, Response};
use crate::error::{Error, Result};
use crate::linalg::{self, Columns};
use crate::path::{self, Options, Path, Position, Stop};
use crate::runtime::Runtime;

const GRID_POINTS: usize = 100;
/// A path's cost is cubic in its size, so long ones are tried to this size first, and then doubled.
const FIRST_REACH: usize = 300;

pub struct CrossValidation<'a> {
    pub design: &'a Design<'a>,
    pub y: &'a [f64],
    /// The held-out rows of each fold, increasing.
    pub folds: &'a [Vec<usize>],
    pub runtime: &'a Runtime,
}

/// The mean squared error of prediction against decreasing lambda.
pub struct Curve {
    /// On all rows, for unit norms.
    pub path: Path,
    pub lambdas: Vec<f64>,
    pub errors: Vec<f64>,
    pub standard_errors: Vec<f64>,
    pub minimum: usize,
    /// The largest lambda whose error is within one standard error of the minimum.
    pub one_se: usize,
    folds: Vec<Fold>,
}

struct Fold {
    /// In the caller's units.
    path: Path,
    /// Its lambda for a lambda of one on all rows.
    lambda_scale: f64,
    weight: f64,
    /// In units of the response's sum of squares, which cannot overflow.
    errors: Vec<f64>,
}

impl CrossValidation<'_> {
    /// Uses the decreasing `lambdas`, or else a geometric grid that reaches past the minimum.
    pub fn run(&self, options: &Options, lambdas: Option<&[f64]>) -> Result<Curve> {
        self.run_with(options, lambdas, |_| None)
    }

    /// The adaptive lasso's second stage after `first`. Each fold takes its weights from its own
    /// first stage: weights that had seen the held-out rows would favour too small a lambda.
    pub fn adapt(
        &self,
        first: &Curve,
        options: &Options,
        power: f64,
        lambdas: Option<&[f64]>,
    ) -> Result<(Vec<f64>, Curve)> {
        let response = self.design.response(self.y)?;
        let (whole, _) = first.path.clone().into_caller_units(self.design, &response)?;
        let factors_at = |path: &Path, lambda_scale: f64| {
            let position = path.position(first.lambdas[first.minimum] * lambda_scale);
            let initial = path.knots().coefficients(position, self.design.width());
            adaptive_factors(self.design, options, &initial, power)
        };
        let factors = factors_at(&whole, 1.0);
        let second = Options { penalty_factors: Some(&factors), ..*options };
        let of_fold =
            |k: usize| Some(factors_at(&first.folds[k].path, first.folds[k].lambda_scale));
        let curve = self.run_with(&second, lambdas, of_fold)?;
        Ok((factors, curve))
    }

    fn run_with(
        &self,
        options: &Options,
        lambdas: Option<&[f64]>,
        fold_factors: impl Fn(usize) -> Option<Vec<f64>> + Sync,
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
            let path = path::solve(self.design, &response, &reach, self.runtime)?;
            let grid = lambdas.map_or_else(|| geometric_grid(&path), <[f64]>::to_vec);
            let work = self.folds.len() * self.design.stored() * path.lambdas.len();
            let folds = self.runtime.map(0..self.folds.len(), work, |k| {
                let factors = fold_factors(k);
                let penalty_factors = factors.as_deref().or(options.penalty_factors);
                self.fold(k, &response, &Options { penalty_factors, ..*options }, &grid)
            })?;
            let curve = Curve::new(path, grid, folds, response.scaling.norm)?;
            if curve.path.stop == Stop::MaxSize && !curve.has_risen() {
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
            return Err(Error::invalid("folds", "puts every row that has any weight in one fold."));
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
        let path = path::solve(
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

/// The rows of each fold, from each row's zero-based fold.
pub fn rows_by_fold(fold_of_row: &[usize]) -> Vec<Vec<usize>> {
    let mut folds = vec![Vec::new(); fold_of_row.iter().max().map_or(0, |last| last + 1)];
    fold_of_row.iter().enumerate().for_each(|(row, &fold)| folds[fold].push(row));
    folds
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
    fn new(path: Path, lambdas: Vec<f64>, folds: Vec<Fold>, response_norm: f64) -> Result<Self> {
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
            return Err(Error::invalid("y", "is too large or too small to square. Rescale it."));
        }
        let standard_errors = points.map(|k| spread(k) * unit).collect();
        let errors = errors.iter().map(|error| error * unit).collect();
        Ok(Self { path, lambdas, errors, standard_errors, minimum, one_se, folds })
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

/// `1 / |initial|^power` on the scale that the penalty applies to, times any factors in `options`.
/// A zero estimate excludes its column.
pub fn adaptive_factors(
    design: &Design,
    options: &Options,
    initial: &[f64],
    power: f64,
) -> Vec<f64> {
    let factor = |(j, estimate): (usize, &f64)| {
        let size = estimate.abs() * if options.standardize { design.scaling(j).norm } else { 1.0 };
        match options.penalty_factor(j) {
            0.0 => 0.0,
            given => given / size.powf(power),
        }
    };
    initial.iter().enumerate().map(factor).collect()
}
