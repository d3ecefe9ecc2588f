//! Thresholded lasso models: the nested fits of the path's columns, ordered by size.

use super::criterion::Criterion;
use super::model::RESOLUTION;
use super::space::Space;
use crate::base::error::{Error, Result};
use crate::base::runtime::Runtime;
use crate::base::tolerances::ALIASED;
use crate::family::Outcome;
use crate::linalg::{self, Cholesky, Columns, Matrix, dot, norm};
use crate::solve::{self, Grid, Options, Path, Position, Solver, Stop, Terms};

/// Candidates come from this many values of lambda, between these shares of the largest.
const POINTS: usize = 14;
const FIRST_RATIO: f64 = 0.9;
const LAST_RATIO: f64 = 0.002;

/// A candidate costs the cube of its size. So once this many predictors are found, the search ends
/// when the lasso has grown by the first factor and they have not grown by the second.
const MANY: usize = 100;
const PLATEAU: f64 = 1.25;
const GROWTH: f64 = 1.02;

/// The inner products among the columns that the path uses.
struct Pool {
    columns: Vec<usize>,
    gram: Matrix,
}

/// The least-squares fits of the leading columns of an order.
struct Nested {
    /// The predictors that add a direction, each after its position in the factor.
    members: Vec<(usize, usize)>,
    factor: Cholesky,
    /// The response's coordinate along each direction, the covariates' first.
    gains: Vec<f64>,
    /// The residual sum of squares of the covariates alone.
    start: f64,
}

/// Lasso models at falling values of lambda, and whether `options.max_size` cut them short.
pub fn lasso_models(space: &Space, options: &Options) -> Result<(Vec<Terms>, bool)> {
    // Finer than the points, because only some of the grid comes before the size is reached.
    const GRID: usize = 64;
    let Space { design, response, runtime, .. } = space;
    let options = Options { min_ratio: LAST_RATIO, ..*options };
    if options.max_size / 3 <= Solver::handover(design, &options) {
        let path = solve::exact_path(design, response, &options, runtime)?;
        return Ok((
            positions(&path).map(|at| path.knots().terms(at).collect()).collect(),
            path.stop == Stop::MaxSize,
        ));
    }
    let first = linalg::largest_magnitude(space.correlations.iter().copied());
    let lambdas = Grid::geometric(FIRST_RATIO * first, (LAST_RATIO, GRID - 1), GRID);
    let outcome = Outcome::gaussian(design.rows().unweigh(&response.values));
    let found = solve::solve_grid(
        design.view(),
        &outcome,
        &options,
        (Grid::Given(&lambdas), 0.01),
        runtime,
    )?;
    let model =
        |k: usize| found.store.knots().at(k).map(|(j, b)| (j, b * found.column_norms[j])).collect();
    let points =
        (0..found.lambdas.len()).rev().step_by(found.lambdas.len().div_ceil(POINTS).max(1));
    Ok((points.map(model).collect(), found.stop == Stop::MaxSize))
}

/// The predictors of the best-scoring candidate, and whether the larger models kept giving more.
pub fn best_candidate(
    space: &Space,
    criterion: &Criterion,
    models: Vec<Terms>,
) -> Result<(Vec<usize>, bool)> {
    // A search cannot tell a model of more than half the rows from a fit to noise.
    let max_size = criterion.max_size().min(criterion.freedom / 2);
    let mut orders: Vec<Vec<usize>> =
        models.into_iter().map(|terms| by_magnitude(terms, space, max_size)).collect();
    orders.dedup();
    orders.sort_by_key(Vec::len);
    let pool = Pool::new(space, &orders)?;
    let longest = orders.iter().map(Vec::len).max().unwrap_or(0);
    let penalties = criterion.penalties(longest);

    let best_of = |order: &Vec<usize>| {
        let first = pool.nest(space, order)?;
        let by_magnitude = first.best_prefix(&penalties);
        // No model of these columns fits better than all of them, so the larger ones cannot win.
        let most_penalty = by_magnitude.0 - log_rss(1.0 - dot(&first.gains, &first.gains));
        let mut reordered = first.by_statistic(space.runtime)?;
        reordered.truncate(penalties.partition_point(|&penalty| penalty < most_penalty));
        let by_statistic = pool.nest(space, &reordered)?.best_prefix(&penalties);
        Ok::<_, Error>(if by_statistic.0 < by_magnitude.0 { by_statistic } else { by_magnitude })
    };
    let (mut best, mut last_grew) = ((f64::INFINITY, Vec::new()), 0);
    for order in &orders {
        let found = best_of(order)?;
        if found.0 < best.0 {
            last_grew = if found.1.len() as f64 > GROWTH * best.1.len() as f64 {
                order.len()
            } else {
                last_grew
            };
            best = found;
        }
        if best.1.len() >= MANY && order.len() as f64 > PLATEAU * last_grew as f64 {
            return Ok((best.1, false));
        }
    }
    Ok((best.1, true))
}

fn positions(path: &Path) -> impl Iterator<Item = Position> {
    let (first, end) = (path.lambdas[0], path.lambdas[path.last().knot]);
    let last_ratio = (end / first.max(f64::MIN_POSITIVE)).clamp(LAST_RATIO, FIRST_RATIO);
    (0..POINTS).map(move |k| {
        let along = k as f64 / (POINTS - 1) as f64;
        path.position(first * FIRST_RATIO * (last_ratio / FIRST_RATIO).powf(along))
    })
}

fn by_magnitude(mut terms: Terms, space: &Space, most: usize) -> Vec<usize> {
    terms.retain(|&(j, _)| space.dictionary.is_candidate(j));
    terms.sort_unstable_by_key(|&(j, _)| j);
    let total = |same: &[(usize, f64)]| (same.iter().map(|term| term.1).sum::<f64>(), same[0].0);
    largest_first(terms.chunk_by(|a, b| a.0 == b.0).map(total).collect()).take(most).collect()
}

fn largest_first(mut scored: Vec<(f64, usize)>) -> impl Iterator<Item = usize> {
    scored.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    scored.into_iter().map(|(_, j)| j)
}

impl Pool {
    fn new(space: &Space, orders: &[Vec<usize>]) -> Result<Self> {
        let mut columns = [&space.dictionary.covariates[..], &orders.concat()].concat();
        columns.sort_unstable();
        columns.dedup();
        let gram = space.design.gram_among(&columns, space.runtime)?;
        Ok(Self { columns, gram })
    }

    fn nest(&self, space: &Space, order: &[usize]) -> Result<Nested> {
        let (covariates, runtime) = (&space.dictionary.covariates, space.runtime);
        let (columns, fixed) = ([covariates, order].concat(), covariates.len());
        let slots: Vec<usize> =
            columns.iter().map(|&j| self.columns.partition_point(|&l| l < j)).collect();
        let gram = linalg::lower_submatrix(&self.gram, &slots)?;
        let (factor, independent) = Cholesky::of_independent(gram, ALIASED, runtime)?;
        let mut gains: Vec<f64> = columns.iter().map(|&j| space.correlations[j]).collect();
        factor.solve_lower(&mut gains);
        let members =
            independent.into_iter().filter(|&k| k >= fixed).map(|k| (k, columns[k])).collect();
        Ok(Nested { members, factor, start: 1.0 - dot(&gains[..fixed], &gains[..fixed]), gains })
    }
}

impl Nested {
    /// The predictors by their |t| in the largest model.
    fn by_statistic(&self, runtime: &Runtime) -> Result<Vec<usize>> {
        let inverse = self.factor.inverse_factor(runtime)?;
        let statistic = |&(k, j): &(usize, usize)| {
            let column = &inverse.col(k)[k..];
            (dot(column, &self.gains[k..]) / norm(column), j)
        };
        Ok(largest_first(self.members.iter().map(statistic).collect()).collect())
    }

    fn best_prefix(&self, penalties: &[f64]) -> (f64, Vec<usize>) {
        let mut rss = self.start;
        let mut best = (log_rss(rss), 0);
        for (size, &(k, _)) in (1..).zip(&self.members) {
            rss -= self.gains[k] * self.gains[k];
            let score = log_rss(rss) + penalties[size];
            if score < best.0 {
                best = (score, size);
            }
        }
        (best.0, self.members[..best.1].iter().map(|&(_, j)| j).collect())
    }
}

fn log_rss(rss: f64) -> f64 {
    rss.max(RESOLUTION).ln()
}
