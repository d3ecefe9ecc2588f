//! The lambda with the least asymptotic squared error, by approximate message passing.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

struct Problem {
    rows_per_column: f64,
    density: f64,
    /// The effect on a unit-norm column, in units of the noise.
    effect: f64,
}

/// The mean squared error of soft thresholding at `alpha` a unit normal with this mean.
fn risk(mean: f64, alpha: f64) -> f64 {
    let normal = Normal::standard();
    let mean = mean.min(alpha + 40.0);
    let inside = normal.cdf(alpha - mean) - normal.cdf(-alpha - mean);
    (1.0 + alpha * alpha) * exceedance(mean, alpha) + mean * mean * inside
        - (alpha - mean) * normal.pdf(alpha + mean)
        - (alpha + mean) * normal.pdf(alpha - mean)
}

fn exceedance(mean: f64, alpha: f64) -> f64 {
    Normal::standard().sf(alpha - mean) + Normal::standard().sf(alpha + mean)
}

impl Problem {
    fn per_row(&self, of: fn(f64, f64) -> f64, alpha: f64, tau: f64) -> f64 {
        (self.density * of(self.effect / tau, alpha) + (1.0 - self.density) * of(0.0, alpha))
            / self.rows_per_column
    }

    /// Solves `τ² = 1 + τ² risk`, whose right side over `τ²` falls as `τ` grows.
    fn tau(&self, alpha: f64) -> f64 {
        let (mut low, mut high): (f64, f64) = (1.0, 1e150);
        for _ in 0..64 {
            let tau = low.sqrt() * high.sqrt();
            if tau.powi(-2) + self.per_row(risk, alpha, tau) > 1.0 { low = tau } else { high = tau }
        }
        high
    }
}

/// The lambda for unit-norm columns, for independent standard normal entries and
/// `size` coefficients of `magnitude` in unit noise.
pub fn lambda_amp(rows: f64, columns: f64, size: f64, magnitude: f64) -> f64 {
    const COARSE_STEP: f64 = 0.1;
    let problem = Problem {
        rows_per_column: rows / columns,
        density: size / columns,
        effect: rows.sqrt() * magnitude,
    };
    let coarse =
        (0..=100).map(|k| COARSE_STEP * f64::from(k)).map(|alpha| (problem.tau(alpha), alpha));
    let near = coarse.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, alpha)| alpha);
    let (mut low, mut high) = ((near - COARSE_STEP).max(0.0), near + COARSE_STEP);
    while high - low > 1e-8 {
        let third = (high - low) / 3.0;
        if problem.tau(low + third) < problem.tau(high - third) {
            high -= third
        } else {
            low += third
        }
    }
    let (alpha, tau) = (high, problem.tau(high));
    alpha * tau * (1.0 - problem.per_row(exceedance, alpha, tau)).max(0.0)
}
