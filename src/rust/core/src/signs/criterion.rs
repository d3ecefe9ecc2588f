//! The price of each column in a model.

use crate::base::distributions::student_quantile;
use std::sync::Mutex;

/// A column pays for itself exactly when its t statistic passes a Bonferroni test at `level`, among
/// the columns still outside.
pub struct Criterion {
    pub level: f64,
    /// The number of predictors that vary.
    pub tests: usize,
    /// The residual degrees of freedom before any predictor enters.
    pub freedom: usize,
    /// The total penalty of each size so far asked for.
    penalties: Mutex<Vec<f64>>,
}

/// A variance on fewer degrees of freedom tells little.
pub const FEWEST_DEGREES: usize = 5;

impl Criterion {
    pub fn new(level: f64, tests: usize, freedom: usize) -> Self {
        Self { level, tests, freedom, penalties: Mutex::new(vec![0.0]) }
    }

    /// Whether least squares on every predictor leaves a residual.
    pub fn can_fit_all(&self) -> bool {
        self.tests + FEWEST_DEGREES <= self.freedom
    }

    /// Where some model fits exactly, large ones cannot be told from a fit to noise.
    pub fn max_size(&self) -> usize {
        if self.can_fit_all() { self.tests } else { self.tests.min(self.freedom / 2) }
    }

    /// The penalty on the logarithm of the residual sum of squares, for each size up to `largest`.
    pub fn penalties(&self, largest: usize) -> Vec<f64> {
        let mut penalties = self.penalties.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let largest = largest.min(self.max_size());
        for size in penalties.len()..=largest {
            let freedom = self.freedom - size;
            let quantile =
                student_quantile(freedom, self.level / (2 * (self.tests - size + 1)) as f64);
            let total = penalties[size - 1] + (quantile * quantile / freedom as f64).ln_1p();
            penalties.push(total);
        }
        penalties[..=largest].to_vec()
    }

    /// The |t| that passes Bonferroni's test among all the predictors.
    pub fn critical_value(&self, freedom: usize) -> f64 {
        student_quantile(freedom, self.level / (2 * self.tests.max(1)) as f64)
    }
}
