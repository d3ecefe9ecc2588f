//! Estimates a covariance matrix as a few common factors plus sparse regressions of each column on
//! earlier ones.
//!
//! Shrinking towards the identity, the usual cure for few rows, understates strong correlations.
//! Knockoffs then track the true columns less closely than null columns do, and lose too often.

use crate::base::distributions::student_quantile;
use crate::base::error::Result;
use crate::base::random::{Seed, normal_matrix};
use crate::base::runtime::Runtime;
use crate::base::tolerances::ALIASED;
use crate::data::Design;
use crate::linalg::{self, Columns, Matrix, add_product, add_scaled, dot};

const MOST_FACTORS: usize = 8;
const COLUMNS_PER_FACTOR: usize = 15;

/// A column's regression on earlier ones.
struct Node {
    parents: Vec<usize>,
    coefficients: Vec<f64>,
    variance: f64,
}

/// The covariance of the centred unit-norm columns.
pub fn estimate_covariance(design: &Design, runtime: &Runtime) -> Result<Matrix> {
    let (sample, rows) = (&*design.gram(runtime)?, design.rows().dimension());
    let size = sample.nrows();
    let mut loadings = linalg::zeros(size, 0)?;
    let mut nodes = regress_in_order(sample, rows, runtime)?;

    let factors = common_factors(sample, rows, runtime)?;
    if factors.ncols() > 0 {
        let mut specific = linalg::from_fn(size, size, |i, j| sample[(i, j)])?;
        add_product(specific.view_mut(), -1.0, factors.view(), factors.t());
        let given_factors = regress_in_order(&specific, rows - factors.ncols(), runtime)?;
        let parameters = factors.ncols() * (size + rows / 2);
        if score(&given_factors, rows, parameters) < score(&nodes, rows, 0) {
            (nodes, loadings) = (given_factors, factors);
        }
    }
    let mut covariance = implied_covariance(&nodes, runtime)?;
    add_product(covariance.view_mut(), 1.0, loadings.view(), loadings.t());
    Ok(covariance)
}

/// The Bayesian information criterion.
fn score(nodes: &[Node], rows: usize, parameters: usize) -> f64 {
    let edges: usize = nodes.iter().map(|node| node.parents.len()).sum();
    let misfit: f64 = nodes.iter().map(|node| node.variance.max(1e-6).ln()).sum();
    rows as f64 * misfit + (rows as f64).ln() * (edges + parameters) as f64
}

/// The loadings of the leading principal components, up to the last clear gap in their variances.
fn common_factors(sample: &Matrix, rows: usize, runtime: &Runtime) -> Result<Matrix> {
    const GAP: f64 = 1.7;
    let size = sample.nrows();
    let most = MOST_FACTORS.min(size.min(rows) / COLUMNS_PER_FACTOR);
    if most == 0 {
        return linalg::zeros(size, 0);
    }
    let start = normal_matrix(&mut Seed(1).generator(), size, most + 4)?;
    let (variances, directions) = linalg::leading_eigenvectors(sample, start, runtime)?;
    let count =
        (1..=most).rev().find(|&k| variances[k - 1] > GAP * variances[k].max(1.0)).unwrap_or(0);
    linalg::from_fn(size, count, |i, k| directions[(i, k)] * variances[k].sqrt())
}

fn regress_in_order(sample: &Matrix, rows: usize, runtime: &Runtime) -> Result<Vec<Node>> {
    let size = sample.nrows();
    let strict = student_quantile(rows.saturating_sub(1), 0.05 / size as f64).powi(2);
    runtime.map(0..size, 50 * size * size, |j| regress(sample, j, rows, strict))
}

/// Forward selection. A column that is clearly correlated with `j` joins on slight evidence, since
/// leaving out a true neighbour does more harm than keeping a false one. Others need `strict`.
fn regress(sample: &Matrix, j: usize, rows: usize, strict: f64) -> Result<Node> {
    const LENIENT: f64 = 2.5;
    let mut products = sample.col(j)[..j].to_vec();
    let mut variances = sample.diag().iter().take(j).copied().collect::<Vec<f64>>();
    let mut variance = sample[(j, j)].max(0.0);
    let t_squared = |gain: f64, variance: f64, used: usize| {
        rows.saturating_sub(used + 1) as f64 * gain / (variance - gain).max(ALIASED)
    };
    let gain_of = |product: f64, variance: f64| {
        if variance > ALIASED { product * product / variance } else { 0.0 }
    };
    let needed = |l: usize| {
        if t_squared(gain_of(products[l], variances[l]), variance, 0) > strict {
            LENIENT
        } else {
            strict
        }
    };
    let needed: Vec<f64> = (0..j).map(needed).collect();

    let (mut parents, mut directions, mut gains) = (Vec::new(), Vec::<Vec<f64>>::new(), Vec::new());
    let mut factor = linalg::Triangle::default();
    while parents.len() < (rows / 4).min(60) && variance > ALIASED {
        let gain = |l: usize| gain_of(products[l], variances[l]);
        let passing = (0..j).filter(|&l| t_squared(gain(l), variance, parents.len()) > needed[l]);
        let Some(l) = passing.max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else { break };
        let (distance, mut direction) = (variances[l].sqrt(), sample.col(l)[..j].to_vec());
        let coordinates: Vec<f64> = directions.iter().map(|earlier| earlier[l]).collect();
        directions.iter().for_each(|earlier| add_scaled(&mut direction, -earlier[l], earlier));
        linalg::scale(&mut direction, distance.recip());
        let along = products[l] / distance;
        add_scaled(&mut products, -along, &direction);
        variances.iter_mut().zip(&direction).for_each(|(left, part)| *left -= part * part);
        variance -= along * along;
        factor.push(&coordinates, distance);
        parents.push(l);
        directions.push(direction);
        gains.push(along);
    }
    factor.solve(&mut gains);
    Ok(Node { parents, coefficients: gains, variance: variance.max(0.0) })
}

fn implied_covariance(nodes: &[Node], runtime: &Runtime) -> Result<Matrix> {
    let mut covariance = linalg::zeros(nodes.len(), nodes.len())?;
    for (j, node) in nodes.iter().enumerate() {
        runtime.check()?;
        let mut column = vec![0.0; j];
        for (&l, &coefficient) in node.parents.iter().zip(&node.coefficients) {
            add_scaled(&mut column, coefficient, covariance.col(l));
        }
        let with_parents: Vec<f64> = node.parents.iter().map(|&l| column[l]).collect();
        column.push(dot(&with_parents, &node.coefficients) + node.variance);
        for (i, &value) in column.iter().enumerate() {
            (covariance[(i, j)], covariance[(j, i)]) = (value, value);
        }
    }
    Ok(covariance)
}
