//! Mallows' Cp and the information criteria along a path, at one noise level.

use std::f64::consts::TAU;

/// How well the models of a path fit.
pub struct Misfit<'a> {
    pub rows: usize,
    /// The number of coefficients in each model, with the intercept.
    pub parameters: &'a [usize],
    pub residual_norms: &'a [f64],
}

pub struct Criteria {
    pub cp: Vec<f64>,
    pub aic: Vec<f64>,
    pub bic: Vec<f64>,
}

impl Misfit<'_> {
    /// The noise level by the last model, which must end a complete path. `candidates` counts
    /// the columns that a constraint on signs chose among.
    pub fn noise_level(&self, candidates: Option<usize>) -> Option<f64> {
        const FEWEST_DEGREES: usize = 5;
        const VANISHED: f64 = 1e-10;
        let (&used, &residual) = (self.parameters.last()?, self.residual_norms.last()?);
        // A constraint on signs keeps out columns that would have used up the residual.
        let spare = self.rows >= candidates.unwrap_or(0).max(used) + FEWEST_DEGREES;
        (spare && residual > VANISHED * self.residual_norms[0])
            .then(|| residual / ((self.rows - used) as f64).sqrt())
    }

    pub fn criteria(&self, sigma: f64) -> Criteria {
        let rows = self.rows as f64;
        let penalised = |constant: f64, price: f64| {
            let models = self.residual_norms.iter().zip(self.parameters);
            models.map(|(norm, &k)| constant + (norm / sigma).powi(2) + price * k as f64).collect()
        };
        let constant = rows * (TAU.ln() + 2.0 * sigma.ln());
        Criteria {
            cp: penalised(-rows, 2.0),
            aic: penalised(constant, 2.0),
            bic: penalised(constant, rows.ln()),
        }
    }
}
