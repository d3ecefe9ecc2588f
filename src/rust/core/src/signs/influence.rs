//! The few rows that an estimate may rest on.

use super::evidence::NOISELESS;
use crate::base::error::Result;
use crate::base::tolerances::ILL_CONDITIONED;
use crate::linalg::dot;

const FEW_ROWS: usize = 3;

/// Rows whose loss halves the classical t statistic.
#[derive(Debug, Clone)]
pub struct Influence {
    pub rows: Vec<usize>,
    pub statistic_without: f64,
}

impl Influence {
    /// The estimate is the regression of the residual `under_null` on a unit `direction`.
    pub fn find(
        direction: &[f64],
        under_null: &[f64],
        freedom: f64,
        leverages: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Option<Self>> {
        let (mut uu, mut ur, mut rr) =
            (1.0, dot(direction, under_null), dot(under_null, under_null));
        let (sign, mut strongest) = (ur.signum(), [(0.0, 0); FEW_ROWS]);
        for (i, (u, r)) in direction.iter().zip(under_null).enumerate() {
            if sign * u * r > strongest[FEW_ROWS - 1].0 {
                strongest[FEW_ROWS - 1] = (sign * u * r, i);
                strongest.sort_by(|a, b| b.0.total_cmp(&a.0));
            }
        }
        // With less than this share of the estimate, leverage cannot bring them to half.
        if strongest.iter().map(|row| row.0).sum::<f64>() <= 0.25 * ur.abs() {
            return Ok(None);
        }
        let statistic = |uu: f64, ur: f64, rr: f64, lost: usize| {
            let along = if uu > ILL_CONDITIONED { sign * ur / uu.sqrt() } else { 0.0 };
            along * ((freedom - lost as f64).max(0.0) / (rr - along * along).max(NOISELESS)).sqrt()
        };
        let (whole, leverages, mut rows) = (statistic(uu, ur, rr, 0), leverages()?, Vec::new());
        for (_, i) in strongest.into_iter().filter(|row| row.0 > 0.0) {
            let (u, r) = (direction[i], under_null[i]);
            let outside_controls = 1.0 - leverages[i] + u * u;
            (uu, ur, rr) = (
                uu - u * u / outside_controls,
                ur - u * r / outside_controls,
                rr - r * r / outside_controls,
            );
            rows.push(i);
            let statistic_without = statistic(uu, ur, rr, rows.len());
            if statistic_without < whole / 2.0 {
                return Ok(Some(Self { rows, statistic_without }));
            }
        }
        Ok(None)
    }
}
