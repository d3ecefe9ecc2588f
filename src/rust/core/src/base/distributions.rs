//! Tails and quantiles of test statistics.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::beta::beta_reg;

/// The upper `tail` quantile of the standard normal.
pub fn normal_quantile(tail: f64) -> f64 {
    -Normal::standard().inverse_cdf(tail)
}

/// The upper `tail` quantile of Student's t.
pub fn student_quantile(freedom: usize, tail: f64) -> f64 {
    let freedom = freedom.max(1) as f64;
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < 1000.0 => -student.inverse_cdf(tail),
        // The Cornish-Fisher series is exact to many digits here, where the beta inverse is not.
        _ => {
            let z = normal_quantile(tail);
            let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
            z + (z.powi(3) + z) / (4.0 * freedom) + second / (freedom * freedom)
        }
    }
}

/// The upper tail of F, or one if there is nothing to test.
pub fn f_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
    if statistic > 0.0 && numerator > 0.0 && denominator > 0.0 {
        let share = denominator / (denominator + numerator * statistic);
        beta_reg(denominator / 2.0, numerator / 2.0, share)
    } else {
        1.0
    }
}

/// Holm's adjusted p-values among this many `tests`, of which the rest have a p-value of one.
pub fn holm(p_values: &[f64], tests: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_unstable_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut largest) = (vec![1.0; p_values.len()], 0.0);
    for (rank, k) in order.into_iter().enumerate() {
        largest = f64::max(largest, p_values[k] * tests.saturating_sub(rank).max(1) as f64);
        adjusted[k] = largest.min(1.0);
    }
    adjusted
}
