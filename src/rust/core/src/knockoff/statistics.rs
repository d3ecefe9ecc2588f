//! How strongly each column beats its knockoff on the lasso path.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Column, Design, Response};
use crate::linalg::dot;
use crate::solve::{self, Options};
use crate::tune::GeneralizedCv;
use std::cmp::Ordering;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    /// `|b| - |b̃|` in a reweighted lasso, by generalised cross-validation. Unlike held-out rows,
    /// that sees the data only through inner products, as fixed-X knockoffs require.
    Coefficient,
    /// The lambda at which the first of the two enters, signed by which it is.
    Entry,
}

/// For each column, its statistic and the sign of its effect.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub statistics: Vec<f64>,
    pub signs: Vec<f64>,
}

/// Each column's strength, signed as its effect. `dimension` is that of the original rows.
fn strengths(
    pairs: &Design,
    response: &Response,
    (statistic, dimension): (Statistic, usize),
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    if statistic == Statistic::Coefficient {
        return reweighted_coefficients(pairs, response, dimension, runtime);
    }
    let path = solve::exact_path(pairs, response, &Options::default(), runtime)?;
    let mut entries = vec![0.0; pairs.width()];
    for change in path.knots().changes(pairs.width()).iter().rev().filter(|change| change.sign != 0)
    {
        entries[change.column] =
            f64::from(change.sign) * path.lambdas[change.knot] / path.lambdas[0];
    }
    Ok(entries)
}

/// A second fit that shrinks large coefficients less leaves less of them for null columns to fit.
fn reweighted_coefficients(
    pairs: &Design,
    response: &Response,
    dimension: usize,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    // The score can rise at first, so the search goes a third of the way, within these bounds.
    const LEAST_REACH: usize = 48;
    const MOST_REACH: usize = 300;
    let validation =
        GeneralizedCv { design: &pairs.for_many_fits(runtime)?, response, dimension, runtime };
    let fit = |penalty_factors: Option<&[f64]>, reach: usize| {
        validation.fit(&Options { penalty_factors, ..Options::LASSO }, reach)
    };
    let first = fit(None, (pairs.width() / 3).clamp(LEAST_REACH, MOST_REACH))?;
    let total: f64 = first.iter().map(|b| b.abs()).sum();
    if total == 0.0 {
        return Ok(first);
    }
    let typical = dot(&first, &first) / total;
    let factors: Vec<f64> = first.iter().map(|b| (b.abs() + typical).recip()).collect();
    fit(Some(&factors), first.iter().filter(|&&b| b != 0.0).count().max(LEAST_REACH))
}

impl Comparison {
    /// From the strengths of each column that competes and of its knockoff.
    fn new(
        width: usize,
        statistic: Statistic,
        pairs: impl Iterator<Item = (usize, f64, f64)>,
    ) -> Self {
        let mut comparison = Self { statistics: vec![0.0; width], signs: vec![0.0; width] };
        for (j, original, knockoff) in pairs {
            let lead = original.abs() - knockoff.abs();
            comparison.statistics[j] = match statistic {
                Statistic::Entry if lead != 0.0 => {
                    original.abs().max(knockoff.abs()).copysign(lead)
                }
                _ => lead,
            };
            comparison.signs[j] = if lead > 0.0 { original.signum() } else { 0.0 };
        }
        comparison
    }
}

impl Comparison {
    /// Takes the caller's own statistics. Where ours gave no sign, it is that of the response's
    /// covariance with the column less its knockoff. `both` is as in `compare_given`.
    pub fn overruled(mut self, own: &[f64], both: &Design, response: &Response) -> Self {
        let probe = both.probe(&response.values);
        let covariance = |j: usize| both.dot(j, &probe) * both.scaling(j).norm;
        for (j, sign) in
            self.signs.iter_mut().enumerate().filter(|(j, s)| **s == 0.0 && own[*j] > 0.0)
        {
            *sign = (covariance(j) - covariance(own.len() + j)).signum();
        }
        Self { statistics: own.to_vec(), ..self }
    }
}

/// `pairs` holds the columns, and then a knockoff for each of those that are `free`.
pub fn compare(
    pairs: &Design,
    free: &[usize],
    response: &Response,
    rule: (Statistic, usize),
    runtime: &Runtime,
) -> Result<Comparison> {
    let strengths = strengths(pairs, response, rule, runtime)?;
    let (originals, knockoffs) = strengths.split_at(pairs.width() - free.len());
    let pairs = free.iter().zip(knockoffs).map(|(&j, &knockoff)| (j, originals[j], knockoff));
    Ok(Comparison::new(originals.len(), rule.0, pairs))
}

/// `both` holds the columns and then the caller's own knockoffs. Each pair is fitted in an order
/// set by its values alone, so that a swap flips the statistic even where the path has ties.
pub fn compare_given(
    both: &Design,
    response: &Response,
    statistic: Statistic,
    runtime: &Runtime,
) -> Result<Comparison> {
    let width = both.width() / 2;
    let (mut first, mut second) = (vec![0.0; both.height()], vec![0.0; both.height()]);
    let mut order = |j: usize| {
        both.load(j, &mut first);
        both.load(width + j, &mut second);
        let same = |sign: f64| first.iter().zip(&second).all(|(a, b)| (a - sign * b).abs() < 1e-10);
        if same(1.0) || same(-1.0) {
            Ordering::Equal
        } else {
            first.partial_cmp(&second).unwrap_or(Ordering::Equal)
        }
    };
    let orders: Vec<Ordering> = (0..width).map(&mut order).collect();
    let slot = |k: usize| if orders[k % width].is_gt() { (k + width) % (2 * width) } else { k };
    let columns: Vec<Column> = (0..2 * width).map(|k| both.columns()[slot(k)].borrowed()).collect();
    let pairs = Design::new(columns, both.rows().clone(), runtime)?;
    let strengths = strengths(&pairs, response, (statistic, pairs.rows().dimension()), runtime)?;
    let distinct = (0..width).filter(|&j| orders[j].is_ne());
    Ok(Comparison::new(
        width,
        statistic,
        distinct.map(|j| (j, strengths[slot(j)], strengths[slot(width + j)])),
    ))
}
