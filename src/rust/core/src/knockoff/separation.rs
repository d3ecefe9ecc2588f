//! The choice of d: how far each knockoff is from its column, as one minus their correlation.
//!
//! With Σ the free columns' covariance given the rest, any d with `0 ⪯ diag(d) ⪯ 2Σ` is valid.

use super::precision::Precision;
use crate::base::error::{Error, Fault, Result};
use crate::base::runtime::Runtime;
use crate::linalg::{self, Cholesky, Matrix, dot, largest_magnitude};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Minimum variance-based reconstructability: minimises `Σ 1/d + tr (2Σ - D)⁻¹`.
    Mvr,
    /// Maximises `Σ d`, each at most one.
    Sdp,
    /// The largest d that all columns can share.
    Equi,
}

pub struct Separation {
    /// For each free column.
    pub values: Vec<f64>,
    /// A factor of the knockoffs' covariance given the columns, `2D - DΣ⁻¹D`.
    pub noise: Cholesky,
}

fn too_collinear() -> Error {
    Fault::TooCollinearForKnockoffs.into()
}

impl Separation {
    pub fn new(precision: &Precision, method: Method, runtime: &Runtime) -> Result<Self> {
        let size = precision.free.len();
        let inverse = &precision.matrix;
        let factor = Cholesky::new(linalg::from_fn(size, size, |i, j| inverse[(i, j)])?, runtime)?;
        let conditional_variances: Vec<f64> =
            inverse.diag().iter().map(|value| value.recip()).collect();
        let search = Search {
            covariance: factor.ok_or_else(too_collinear)?.inverse(runtime)?,
            importance: importance(&conditional_variances),
            runtime,
        };
        let mut values = match method {
            _ if size == 0 => Vec::new(),
            Method::Mvr => {
                let start = conditional_variances
                    .iter()
                    .zip(&search.importance)
                    .map(|(v, share)| v * share.powf(0.25));
                search.minimize(Goal::Mvr, search.shrink_to_fit(start.collect())?, 1e-3)?
            }
            Method::Sdp => search.sdp(search.shrink_to_fit(conditional_variances)?)?,
            Method::Equi => search.equi()?,
        };
        // The optimum may lie on the boundary, where rounding decides whether there is a factor.
        for digits in (1..10).rev() {
            let entry = |i: usize, j: usize| {
                values[i] * (2.0 * f64::from(i == j) - inverse[(i, j)] * values[j])
            };
            if let Some(noise) = Cholesky::new(linalg::from_fn(size, size, entry)?, runtime)? {
                return Ok(Self { values, noise });
            }
            linalg::scale(&mut values, 1.0 - 0.1_f64.powi(digits));
        }
        Err(too_collinear())
    }
}

/// One, except for columns that are near copies of others. Their terms would dwarf the rest, and
/// every other column's d would be spent on easing them.
fn importance(conditional_variances: &[f64]) -> Vec<f64> {
    let mut sorted = conditional_variances.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let ordinary = 0.02 * sorted.get(sorted.len() * 9 / 10).unwrap_or(&1.0);
    conditional_variances.iter().map(|variance| (variance / ordinary).min(1.0).powi(2)).collect()
}

#[derive(Clone, Copy)]
enum Goal {
    Mvr,
    /// `-weight Σ d`, with a log barrier on every constraint.
    Barrier {
        weight: f64,
    },
}

struct Search<'a> {
    covariance: Matrix,
    importance: Vec<f64>,
    runtime: &'a Runtime,
}

/// A valid d, with its objective and `(2Σ - D)⁻¹`.
struct Point {
    separation: Vec<f64>,
    value: f64,
    inverse: Matrix,
}

impl Search<'_> {
    /// A factor of `2Σ - D`, if d is valid.
    fn slack(&self, separation: &[f64]) -> Result<Option<Cholesky>> {
        let mut slack = linalg::from_fn(separation.len(), separation.len(), |i, j| {
            2.0 * self.covariance[(i, j)]
        })?;
        slack.diag_mut().iter_mut().zip(separation).for_each(|(entry, d)| *entry -= d);
        Cholesky::new(slack, self.runtime)
    }

    fn shrink_to_fit(&self, mut separation: Vec<f64>) -> Result<Vec<f64>> {
        for _ in 0..60 {
            let fits = self.slack(&separation)?.is_some();
            linalg::scale(&mut separation, 0.7);
            if fits {
                return Ok(separation);
            }
        }
        Err(too_collinear())
    }

    fn equi(&self) -> Result<Vec<f64>> {
        let separation =
            |shared: f64| self.importance.iter().map(|share| shared * share).collect::<Vec<f64>>();
        let (mut low, mut high): (f64, f64) = (1e-14, 1.0);
        while high > low * (1.0 + 1e-9) {
            let middle = (low * high).sqrt();
            if self.slack(&separation(middle))?.is_some() { low = middle } else { high = middle }
        }
        Ok(separation(low))
    }

    fn sdp(&self, mut separation: Vec<f64>) -> Result<Vec<f64>> {
        let mut weight = separation.len() as f64 / separation.iter().sum::<f64>();
        // The duality gap is at most 3p / weight, so this ends within 1e-5 of the optimum.
        for _ in 0..7 {
            weight *= 8.0;
            separation = self.minimize(Goal::Barrier { weight }, separation, 0.1)?;
        }
        Ok(separation)
    }

    fn evaluate(&self, goal: Goal, separation: Vec<f64>) -> Result<Option<Point>> {
        let ceiling = if matches!(goal, Goal::Mvr) { f64::INFINITY } else { 1.0 };
        if separation.iter().any(|&d| d <= 0.0 || d >= ceiling) {
            return Ok(None);
        }
        let Some(slack) = self.slack(&separation)? else { return Ok(None) };
        let inverse = slack.inverse(self.runtime)?;
        let value = match goal {
            Goal::Mvr => (0..separation.len())
                .map(|j| self.importance[j] * (separation[j].recip() + inverse[(j, j)]))
                .sum(),
            Goal::Barrier { weight } => {
                let own = |d: &f64| weight * d + d.ln() + (1.0 - d).ln();
                -separation.iter().map(own).sum::<f64>() - slack.log_determinant()
            }
        };
        Ok(Some(Point { separation, value, inverse }))
    }

    fn derivatives(&self, goal: Goal, point: &Point) -> Result<(Vec<f64>, Matrix)> {
        let (inverse, size) = (&point.inverse, point.separation.len());
        let square = match goal {
            Goal::Mvr => {
                let roots: Vec<f64> = self.importance.iter().map(|share| share.sqrt()).collect();
                let weighted = linalg::from_fn(size, size, |i, j| roots[i] * inverse[(i, j)])?;
                Some(linalg::cross_product(weighted.view(), self.runtime)?)
            }
            Goal::Barrier { .. } => None,
        };
        let (other, times) = square.as_ref().map_or((inverse, 1.0), |square| (square, 2.0));
        let mut hessian =
            linalg::from_fn(size, size, |i, j| times * inverse[(i, j)] * other[(i, j)])?;
        let mut gradient = other.diag().to_vec();
        for (j, &d) in point.separation.iter().enumerate() {
            let (slope, curvature) = match goal {
                Goal::Mvr => {
                    (-self.importance[j] / d.powi(2), 2.0 * self.importance[j] / d.powi(3))
                }
                Goal::Barrier { weight } => {
                    ((1.0 - d).recip() - d.recip() - weight, d.powi(-2) + (1.0 - d).powi(-2))
                }
            };
            gradient[j] += slope;
            hessian[(j, j)] += curvature;
        }
        Ok((gradient, hessian))
    }

    /// Damped Newton steps, until no d moves by more than `tolerance` of itself. Every point on
    /// the way is valid, so stopping early costs power and never correctness.
    fn minimize(&self, goal: Goal, start: Vec<f64>, tolerance: f64) -> Result<Vec<f64>> {
        let mut point = self.evaluate(goal, start)?.ok_or_else(too_collinear)?;
        for _ in 0..60 {
            let (gradient, hessian) = self.derivatives(goal, &point)?;
            let Some(hessian) = Cholesky::new(hessian, self.runtime)? else { break };
            let mut step = gradient.clone();
            hessian.solve(&mut step);
            let Some(next) = self.backtrack(goal, &point, &step, dot(&gradient, &step))? else {
                break;
            };
            point = next;
            let moved =
                largest_magnitude(step.iter().zip(&point.separation).map(|(change, d)| change / d));
            let centred =
                matches!(goal, Goal::Mvr) || dot(&gradient, &step) < 0.1 * step.len() as f64;
            if moved < tolerance && centred {
                break;
            }
        }
        Ok(point.separation)
    }

    fn backtrack(
        &self,
        goal: Goal,
        from: &Point,
        step: &[f64],
        decrease: f64,
    ) -> Result<Option<Point>> {
        for halvings in 0..30 {
            let length = 0.5_f64.powi(halvings);
            let separation =
                from.separation.iter().zip(step).map(|(d, change)| d - length * change).collect();
            let good = |point: &Point| {
                point.value <= from.value - 0.2 * length * decrease + 1e-12 * from.value.abs()
            };
            if let Some(point) = self.evaluate(goal, separation)?.filter(good) {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }
}
