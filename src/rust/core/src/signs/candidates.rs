//! Thresholded lasso models: the nested fits of the path's columns, ordered by size.

use super::Selector;
use super::model::{ALIASED, Fitter};
use crate::error::Result;
use crate::linalg::{Columns, Matrix, Triangle, dot, norm};
use crate::path::{Path, Position};
use crate::runtime::Runtime;

const POINTS: usize = 14;
const FIRST_RATIO: f64 = 0.9;
pub const LAST_RATIO: f64 = 0.002;

/// The inner products among the columns that the path uses.
struct Pool {
    columns: Vec<usize>,
    gram: Matrix,
}

/// The least-squares fits of the leading columns of an order.
struct Nested {
    members: Vec<usize>,
    factor: Triangle,
    /// The response's coordinate along each new direction.
    gains: Vec<f64>,
}

/// The predictors of the best-scoring candidate.
pub fn best_candidate(fitter: &Fitter, path: &Path) -> Result<Vec<usize>> {
    let selector = fitter.selector;
    let max_size = selector.criterion.max_size();
    let mut orders: Vec<Vec<usize>> = positions(path)
        .map(|position| by_magnitude(path, position, selector.predictors, max_size))
        .collect();
    orders.dedup();
    let pool = Pool::new(selector, &orders)?;
    let longest = orders.iter().map(Vec::len).max().unwrap_or(0);
    let penalties = selector.criterion.penalties(longest);

    let best = selector.runtime.map(orders.iter(), orders.len() * longest.pow(3) / 4, |order| {
        let first = pool.nest(fitter, order)?;
        let second = pool.nest(fitter, &first.by_statistic(selector.runtime)?)?;
        Ok([first.best_prefix(&penalties), second.best_prefix(&penalties)])
    })?;
    let lowest = best.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(lowest.map(|(_, chosen)| chosen).unwrap_or_default())
}

fn positions(path: &Path) -> impl Iterator<Item = Position> {
    let (first, end) = (path.lambdas[0], path.lambdas[path.last().knot]);
    let last_ratio = (end / first.max(f64::MIN_POSITIVE)).clamp(LAST_RATIO, FIRST_RATIO);
    (0..POINTS).map(move |k| {
        let along = k as f64 / (POINTS - 1) as f64;
        path.position(first * FIRST_RATIO * (last_ratio / FIRST_RATIO).powf(along))
    })
}

fn by_magnitude(path: &Path, position: Position, predictors: usize, most: usize) -> Vec<usize> {
    let mut terms: Vec<(usize, f64)> =
        path.knots().terms(position).filter(|&(j, _)| j < predictors).collect();
    terms.sort_unstable_by_key(|&(j, _)| j);
    let total = |same: &[(usize, f64)]| (same.iter().map(|term| term.1).sum::<f64>(), same[0].0);
    largest_first(terms.chunk_by(|a, b| a.0 == b.0).map(total).collect()).take(most).collect()
}

fn largest_first(mut scored: Vec<(f64, usize)>) -> impl Iterator<Item = usize> {
    scored.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    scored.into_iter().map(|(_, j)| j)
}

impl Pool {
    fn new(selector: &Selector, orders: &[Vec<usize>]) -> Result<Self> {
        let mut columns = [&selector.covariates[..], &orders.concat()].concat();
        columns.sort_unstable();
        columns.dedup();
        let gram = selector.design.gram_among(&columns, selector.runtime)?;
        Ok(Self { columns, gram })
    }

    fn nest(&self, fitter: &Fitter, order: &[usize]) -> Result<Nested> {
        let covariates = &fitter.selector.covariates;
        let mut nested = Nested {
            members: Vec::new(),
            factor: Triangle::expecting(covariates.len() + order.len()),
            gains: Vec::new(),
        };
        let (mut slots, mut products) = (Vec::new(), Vec::new());
        for (k, &j) in covariates.iter().chain(order).enumerate() {
            if k % 64 == 63 {
                fitter.selector.runtime.check()?;
            }
            let slot = self.columns.partition_point(|&l| l < j);
            let column = self.gram.col(slot);
            products.clear();
            products.extend(slots.iter().map(|&other: &usize| column[other]));
            if let Some(distance) = nested.factor.push_products(&mut products, ALIASED) {
                nested
                    .gains
                    .push((fitter.correlations[j] - dot(&products, &nested.gains)) / distance);
                nested.members.push(j);
                slots.push(slot);
            }
        }
        nested.members.retain(|&j| j < fitter.selector.predictors);
        Ok(nested)
    }
}

impl Nested {
    /// The gains of the covariates, then those of the predictors.
    fn split_gains(&self) -> (&[f64], &[f64]) {
        self.gains.split_at(self.gains.len() - self.members.len())
    }

    /// The predictors by their |t| in the largest model.
    fn by_statistic(&self, runtime: &Runtime) -> Result<Vec<usize>> {
        let inverse = self.factor.inverse_transposed(runtime)?;
        let statistic = |k: usize| dot(inverse.col(k), &self.gains) / norm(inverse.col(k));
        let statistics = (self.split_gains().0.len()..self.gains.len()).map(statistic);
        Ok(largest_first(statistics.zip(self.members.iter().copied()).collect()).collect())
    }

    fn best_prefix(&self, penalties: &[f64]) -> (f64, Vec<usize>) {
        // Sums of squares found by subtraction mean nothing below this.
        const RESOLUTION: f64 = 1e-13;
        let (covariates, predictors) = self.split_gains();
        let mut rss = 1.0 - dot(covariates, covariates);
        let mut best = (rss.max(RESOLUTION).ln(), 0);
        for (size, gain) in (1..).zip(predictors) {
            rss -= gain * gain;
            let score = rss.max(RESOLUTION).ln() + penalties[size];
            if score < best.0 {
                best = (score, size);
            }
        }
        (best.0, self.members[..best.1].to_vec())
    }
}
