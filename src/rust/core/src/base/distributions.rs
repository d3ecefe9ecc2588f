//! Tails and quantiles of test statistics.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The upper `tail` quantile of Student's t.
pub fn student_quantile(freedom: usize, tail: f64) -> f64 {
    let freedom = freedom.max(1) as f64;
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < 1000.0 => -student.inverse_cdf(tail),
        // The Cornish-Fisher series is exact to many digits here, where the beta inverse is not.
        _ => {
            let z = -Normal::standard().inverse_cdf(tail);
            let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
            z + (z.powi(3) + z) / (4.0 * freedom) + second / (freedom * freedom)
        }
    }
}
