//! The price of each column in a model, and the t statistic that confirms one.

use crate::base::distributions::student_quantile;
use std::sync::Mutex;

pub struct Criterion {
    pub fwer: f64,
    /// The number of predictors that vary.
    pub tests: usize,
    /// The residual degrees of freedom before any predictor enters.
    pub freedom: usize,
    /// The total penalty of each size so far asked for.
    penalties: Mutex<Vec<f64>>,
}

impl Criterion {
    pub fn new(fwer: f64, tests: usize, freedom: usize) -> Self {
        Self { fwer, tests, freedom, penalties: Mutex::new(vec![0.0]) }
    }

    /// Larger models leave too few degrees of freedom to be told from a fit to noise.
    pub fn max_size(&self) -> usize {
        self.tests.min(self.freedom / 2)
    }

    /// The penalty of each size up to `largest`. A column pays for itself exactly when its t
    /// statistic passes a Bonferroni test among the columns still outside.
    pub fn penalties(&self, largest: usize) -> Vec<f64> {
        let mut penalties = self.penalties.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        for size in penalties.len()..=largest.min(self.max_size()) {
            let freedom = self.freedom - size;
            let quantile =
                student_quantile(freedom, self.fwer / (2 * (self.tests - size + 1)) as f64);
            let total = penalties[size - 1] + (quantile * quantile / freedom as f64).ln_1p();
            penalties.push(total);
        }
        penalties.clone()
    }

    /// The |t| that keeps the error rate among this many tests, in a model of this size.
    pub fn critical_value(&self, size: usize, tests: f64) -> f64 {
        student_quantile(self.freedom - size - 1, self.fwer / (2.0 * tests.max(1.0)))
    }

    pub fn limits(&self, size: usize) -> Limits {
        let alone = self.critical_value(size, self.tests as f64);
        // A stand-in takes its sign from the column it stands in for, so that test is one-sided.
        Limits {
            alone,
            beside: self.critical_value(size, self.tests as f64 / 2.0),
            replacement: 0.8 * alone,
            modest: 1.8 * alone,
        }
    }
}

/// Critical values of t for the columns of one model.
pub struct Limits {
    /// For a column in the model as it is.
    pub alone: f64,
    /// For a column once a rival is added.
    pub beside: f64,
    /// For a rival in that column's place.
    pub replacement: f64,
    /// Below this, an effect is modest.
    pub modest: f64,
}
