//! One exact Newton step, by the homotopy, for problems on which coordinate descent crawls.

use super::problem::{Iterate, Models, Problem};
use crate::base::error::Result;
use crate::data::{Design, Rows, matrix_columns};
use crate::linalg::{self, Cholesky, Columns, dot};
use crate::solve::{Options, exact_path};

/// Keeps the step finite along dependent columns, and does not move the point that steps lead to.
const DAMPING: f64 = 1e-11;

impl Problem<'_> {
    /// Sets one lane of `target` to the minimum of the penalised expansion around `at`.
    pub fn newton_step(
        &self,
        working: &[usize],
        at: &Iterate,
        lane: usize,
        target: &mut Models,
    ) -> Result<()> {
        let (design, penalty, runtime) = (&self.design, &self.penalty, self.runtime);
        // Free columns come last in the homotopy.
        let mut order: Vec<usize> = (0..working.len()).collect();
        order.sort_unstable_by_key(|&k| working[k]);
        let listed: Vec<usize> = order.iter().map(|&k| working[k]).collect();
        let expansion = self.expand(working, &at.models, lane);
        let means = expansion.means(design, &listed, runtime)?;
        let old: Vec<f64> = order.iter().map(|&k| at.models.coefficients[k].0[lane]).collect();
        let mut new = old.clone();
        let mut curvature = expansion.information(design, &listed, 0, runtime)?;
        for (k, &j) in listed.iter().enumerate() {
            curvature[(k, k)] +=
                penalty.ridge[j] + DAMPING * (curvature[(k, k)].abs() + at.rounding.0[lane]);
        }
        if let Some(factor) = Cholesky::new(curvature, runtime)?.filter(|_| !listed.is_empty()) {
            let gradient = |k: usize| {
                at.gradients[order[k]].0[lane]
                    - means[k] * at.totals.score.0[lane]
                    - penalty.ridge[listed[k]] * old[k]
            };
            let mut y: Vec<f64> = (0..listed.len()).map(gradient).collect();
            let lambda = at.models.lambdas.0[lane];
            if lambda == 0.0 && penalty.constrained == 0 {
                factor.solve(&mut y);
                linalg::add_scaled(&mut new, 1.0, &y);
            } else {
                // Least squares on the transposed factor has this curvature and gradient.
                factor.solve_lower(&mut y);
                y.iter_mut().enumerate().for_each(|(k, y)| *y += dot(factor.lower().col(k), &old));
                let x = linalg::from_fn(y.len(), y.len(), |i, k| factor.lower()[(k, i)])?;
                let small =
                    Design::new(matrix_columns(&x), Rows::new(y.len(), None, false), runtime)?;
                let (response, factors) =
                    (small.response(&y)?, listed.iter().map(|&j| penalty.factors[j]));
                let options = Options {
                    standardize: false,
                    penalty_factors: Some(&factors.collect::<Vec<f64>>()),
                    positive: penalty.constrained > 0,
                    predictors: if penalty.constrained > 0 {
                        listed.partition_point(|&j| j < penalty.constrained)
                    } else {
                        usize::MAX
                    },
                    min_lambda: lambda,
                    ..Options::LASSO
                };
                let path = exact_path(&small, &response, &options, runtime)?;
                new.fill(0.0);
                for (k, b) in path.knots().terms(path.last()) {
                    new[k] = b * small.coefficient_unit(&response, k);
                }
            }
        }
        order.iter().zip(&new).for_each(|(&k, &b)| target.coefficients[k].0[lane] = b);
        let shift = dot(&means, &new) - dot(&means, &old);
        target.intercepts.0[lane] =
            at.models.intercepts.0[lane] + self.intercept_step(at, lane, shift);
        Ok(())
    }
}
