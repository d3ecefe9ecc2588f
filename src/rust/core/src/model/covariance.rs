//! The covariance of an unpenalised fit's coefficients.

use super::Likelihood;
use crate::base::error::Result;
use crate::linalg::{self, Columns, Matrix, dot};

/// Where the variance of the scores comes from.
pub enum Meat<'a> {
    /// The model, times this dispersion.
    Model(f64),
    /// The scores themselves, summed over the rows that have the same one of these numbers.
    Units(&'a [usize]),
}

impl Likelihood<'_> {
    /// A matrix whose cross product is the covariance of the intercept and the `columns`'
    /// coefficients, in the caller's units.
    pub fn covariance_root(&self, columns: &[usize], meat: Meat) -> Result<Matrix> {
        let (design, size) = (self.design, columns.len());
        let at = self.finite(self.maximize(columns, None)?)?;
        let (information, means) =
            (self.information(&at)?, at.expansion.means(design, columns, self.runtime)?);
        // The changes in the estimates along directions that the model holds to be independent.
        let (whitener, level) = (
            information.whitener(self.runtime)?,
            f64::from(design.rows().intercept) / at.expansion.total_weight().sqrt(),
        );
        let direction = |k: usize| {
            let slopes = if k < size { whitener.row(k).to_vec() } else { vec![0.0; size] };
            (if k < size { -dot(&slopes, &means) } else { level }, slopes)
        };
        let mut root = linalg::zeros(size + 1, size + 1)?;
        for k in 0..=size {
            let (intercept, slopes) = direction(k);
            root[(k, 0)] = intercept;
            for (l, (&j, slope)) in columns.iter().zip(slopes).enumerate() {
                root[(k, l + 1)] = slope * design.scaling(j).reciprocal;
                root[(k, 0)] -= root[(k, l + 1)] * design.scaling(j).mean();
            }
        }
        let units = match meat {
            Meat::Model(dispersion) => {
                return linalg::from_fn(size + 1, size + 1, |k, l| {
                    root[(k, l)] * dispersion.sqrt()
                });
            }
            Meat::Units(units) => units,
        };
        let (count, rows) = (units.iter().max().map_or(0, |last| last + 1), design.height() as f64);
        let lost = (information.rank + usize::from(design.rows().intercept)) as f64;
        let correction =
            (count as f64 / (count as f64 - 1.0) * (rows - 1.0) / (rows - lost).max(1.0)).sqrt();
        let (mut scores, mut links) = (linalg::zeros(count, size + 1)?, vec![0.0; design.height()]);
        for k in 0..=size {
            let (intercept, slopes) = direction(k);
            design.link(intercept, columns.iter().copied().zip(slopes), &mut links);
            let totals = scores.col_mut(k);
            (0..links.len())
                .for_each(|i| totals[units[i]] += correction * links[i] * at.expansion.scores[i]);
        }
        linalg::product(scores.view(), root.view(), self.runtime)
    }
}
