//! The adaptive lasso: penalty factors from a first estimate.

use super::{CrossValidation, Validated};
use crate::base::error::{Error, Fault, Result};
use crate::data::Design;
use crate::solve::{Options, Terms};

impl CrossValidation<'_> {
    /// The penalty factors, and the curve with them. Without an `initial` estimate, each fold takes
    /// its factors from its own first stage: ones that had seen the held-out rows would favour too
    /// small a lambda.
    pub fn adapt(
        &mut self,
        options: &Options,
        initial: Option<&[f64]>,
        power: f64,
        lambdas: Option<&[f64]>,
    ) -> Result<(Vec<f64>, Validated)> {
        if let Some(initial) = initial {
            let factors = adaptive_factors(&self.design, options, initial, power);
            return match self.run(&Options { penalty_factors: Some(&factors), ..*options }, lambdas)
            {
                Err(Error::Invalid(Fault::PenaltyFactorsTooWide)) => {
                    Err(Fault::InitialEstimateTooWide.into())
                }
                curve => Ok((factors, curve?)),
            };
        }
        let first = self.run(options, None)?;
        let factors = |terms: &Terms| {
            let mut initial = vec![0.0; self.design.width()];
            terms.iter().for_each(|&(j, b)| initial[j] += b);
            initial.truncate(options.predictors);
            adaptive_factors(&self.design, options, &initial, power)
        };
        let mut of_folds: Vec<Vec<f64>> = first.best.iter().map(factors).collect();
        let factors = of_folds.remove(0);
        let validated = self.run_with(
            &Options { penalty_factors: Some(&factors), ..*options },
            lambdas,
            &of_folds,
        )?;
        Ok((factors, validated))
    }
}

/// `1 / |initial|^power` on the scale that the penalty applies to, times any factors in `options`.
/// A zero estimate excludes its column.
fn adaptive_factors(design: &Design, options: &Options, initial: &[f64], power: f64) -> Vec<f64> {
    let factor = |(j, estimate): (usize, &f64)| {
        let size = estimate.abs() * if options.standardize { design.scaling(j).norm } else { 1.0 };
        match options.penalty_factor(j) {
            0.0 => 0.0,
            given => given / size.powf(power),
        }
    };
    initial.iter().enumerate().map(factor).collect()
}
