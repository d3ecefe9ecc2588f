//! Rivals made of many columns.
//!
//! A null column that is correlated with several true ones can stand in for all of them, and then
//! no single column explains it away. A weighted mean of its correlated columns does.

use super::Selector;

use super::model::{ALIASED, Model};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::linalg::{Columns, Matrix, add_scaled, dot, norm, scale};
use statrs::distribution::{ContinuousCDF, Normal};

pub struct Blend {
    /// Columns outside the model with their weights, the heaviest first.
    members: Vec<(usize, f64)>,
    /// Its regression on the model, its squared distance from it, and its product with the residual.
    loadings: Vec<f64>,
    distance: f64,
    correlation: f64,
}

/// Each column's loading on the leading principal component, if that is far stronger than chance.
/// It finds a factor too faint to show in any one pair of columns.
pub fn common_factor(design: &Design, runtime: &Runtime) -> Result<Option<Vec<f64>>> {
    const FEWEST_COLUMNS: usize = 30;
    if design.width() < FEWEST_COLUMNS {
        return Ok(None);
    }
    let by_chance =
        (1.0 + (design.width() as f64 / design.rows().dimension() as f64).sqrt()).powi(2);
    let mut scores = vec![0.0; design.height()];
    design.combine(design.varying().into_iter().map(|j| (j, 1.0)), &mut scores);
    for round in 0..6 {
        let length = norm(&scores).max(f64::MIN_POSITIVE);
        scale(&mut scores, length.recip());
        let loadings = design.correlations(&scores, runtime)?;
        let strength = dot(&loadings, &loadings) / by_chance;
        if round == 5 || (round == 2 && strength < 1.0) {
            return Ok((strength > 1.5).then_some(loadings));
        }
        design.combine(loadings.into_iter().enumerate(), &mut scores);
    }
    Ok(None)
}

impl Blend {
    fn new(design: &Design, model: &Model, mut members: Vec<(usize, f64)>) -> Self {
        let mut vector = vec![0.0; design.height()];
        design.combine(members.iter().copied(), &mut vector);
        let length = norm(&vector).max(f64::MIN_POSITIVE);
        let mixed =
            |values: &[f64]| members.iter().map(|&(l, w)| w * values[l]).sum::<f64>() / length;
        let of_model =
            |matrix: &Matrix| (0..matrix.ncols()).map(|k| mixed(matrix.col(k))).collect::<Vec<_>>();
        let (loadings, correlation) = (of_model(&model.loadings), mixed(&model.correlations));
        let distance = 1.0 - dot(&loadings, &of_model(&model.products));
        members.sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        Self { members, loadings, distance, correlation }
    }

    pub fn of_factor(design: &Design, model: &Model, loadings: &[f64]) -> Self {
        Self::new(design, model, model.outside().map(|l| (l, loadings[l])).collect())
    }

    /// Of the columns that are correlated with the one at position `k`, if there are two or more.
    pub fn of_neighbours(design: &Design, model: &Model, k: usize) -> Option<Self> {
        const DISCOVERY_RATE: f64 = 0.1;
        let to_score = (design.rows().dimension() as f64 - 2.0).max(1.0).sqrt();
        let least = (2.5 / to_score).tanh();
        let correlations = model.outside().map(|l| (l, model.products[(l, k)]));
        let mut sorted: Vec<(usize, f64)> = correlations.filter(|(_, r)| r.abs() > least).collect();
        sorted.sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let level = DISCOVERY_RATE / model.outside().count() as f64;
        let passes = |rank: usize| {
            let score = sorted[rank].1.abs().min(1.0).atanh() * to_score;
            2.0 * Normal::standard().sf(score) <= level * (rank + 1) as f64
        };
        let last = (1..sorted.len()).rev().find(|&rank| passes(rank))?;
        // Near copies weigh most, as they would in a regression of the column on the others.
        let weigh = |&(l, r): &(usize, f64)| (l, r / (1.0 - r * r).max(1e-6).powi(2));
        Some(Self::new(design, model, sorted[..=last].iter().map(weigh).collect()))
    }

    /// Whether the column at position `k` is no longer significant beside the blend.
    ///
    /// Stand-ins also fit the noise, which flatters each other's t statistics. So the other columns
    /// that the blend explains away leave the model first, one at a time.
    pub fn defeats(&self, selector: &Selector, model: &Model, k: usize) -> Result<bool> {
        if self.distance <= ALIASED {
            return Ok(false);
        }
        let needed =
            selector.criterion.critical_value(model.size(), self.stand_ins(selector, model));

        let own = self.correlation / self.distance;
        let mut coefficients = model.coefficients.clone();
        add_scaled(&mut coefficients, -own, &self.loadings);
        let mut inflations: Vec<f64> = model
            .inflations
            .iter()
            .zip(&self.loadings)
            .map(|(v, b)| v + b * b / self.distance)
            .collect();
        let (mut rss, mut freedom) =
            (Model::after(model.rss, self.correlation, self.distance), model.freedom() - 1.0);
        let mut remaining: Vec<usize> = model.positions().collect();
        let mut removed: Vec<Vec<f64>> = Vec::new();
        loop {
            selector.runtime.check()?;
            let statistic = |i: usize| {
                coefficients[i] * model.coefficients[i].signum()
                    / (inflations[i] * rss / freedom).sqrt()
            };
            if statistic(k) <= needed {
                return Ok(true);
            }
            let weakest =
                remaining.iter().copied().min_by(|&a, &b| statistic(a).total_cmp(&statistic(b)));
            let Some(i) = weakest.filter(|&i| statistic(i) <= needed) else { return Ok(false) };
            // Column `i` of the current inverse Gram matrix, over the root of its diagonal entry.
            let mut column = model.inverse_gram_column(i);
            add_scaled(&mut column, self.loadings[i] / self.distance, &self.loadings);
            removed.iter().for_each(|earlier| add_scaled(&mut column, -earlier[i], earlier));
            let root = inflations[i].sqrt();
            scale(&mut column, root.recip());
            let gain = coefficients[i] / root;
            add_scaled(&mut coefficients, -gain, &column);
            inflations
                .iter_mut()
                .zip(&column)
                .for_each(|(inflation, part)| *inflation -= part * part);
            (rss, freedom) = (rss + gain * gain, freedom + 1.0);
            remaining.retain(|&other| other != i);
            removed.push(column);
        }
    }

    /// About how many null columns lie close enough to true ones to stand in for them. A narrow blend
    /// leaves other stand-ins in the model to flatter the noise level, and so counts extra.
    fn stand_ins(&self, selector: &Selector, model: &Model) -> f64 {
        const NARROW: f64 = 20.0;
        let (breadth, tests) = (breadth(&self.members), selector.criterion.tests as f64);
        let excess =
            if breadth < NARROW { 1.0 + 8.0 * model.size() as f64 / model.freedom() } else { 1.0 };
        excess * tests.min(4.0 * breadth * model.size() as f64)
    }

    /// The members that carry nearly all the weight.
    pub fn main_members(&self) -> Vec<usize> {
        let mut left = 0.95 * total_weight(&self.members);
        let needed = |&&(_, weight): &&(usize, f64)| {
            let before = left;
            left -= weight.abs();
            before > 0.0
        };
        self.members.iter().take_while(needed).map(|&(l, _)| l).collect()
    }
}

/// The number of equally weighted members that would be as diffuse.
fn breadth(members: &[(usize, f64)]) -> f64 {
    total_weight(members).powi(2) / members.iter().map(|(_, weight)| weight * weight).sum::<f64>()
}

fn total_weight(members: &[(usize, f64)]) -> f64 {
    members.iter().map(|(_, weight)| weight.abs()).sum()
}
