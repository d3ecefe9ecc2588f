//! Predictors less their regression on covariates.

use super::{Column, Design, Response, Rows, Span};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::base::tolerances::DEPENDENT;
use crate::linalg::{Columns, Matrix, norm};

pub struct Adjusted<'a> {
    /// The predictors alone. They are copied only if there is anything to take out.
    pub design: Design<'a>,
    whole: &'a Design<'a>,
    covariates: Span,
}

impl<'a> Adjusted<'a> {
    /// The columns from `predictors` on are the covariates.
    pub fn new(whole: &'a Design<'a>, predictors: usize, runtime: &Runtime) -> Result<Self> {
        let listed: Vec<usize> = (predictors..whole.width()).collect();
        let covariates = Span::new(whole, &listed, runtime)?;
        let absorbed = covariates.columns.len();
        let mut adjusted = Self { design: whole.select(0..predictors), whole, covariates };
        if absorbed > 0 {
            let cells = whole.height() * predictors;
            ensure_memory(cells as f64)?;
            let columns = runtime.map(0..predictors, 4 * cells * absorbed, |j| {
                let mut values = whole.raw_column(j);
                adjusted.adjust(&mut values)?;
                Ok(Column::Real(values.into()))
            })?;
            adjusted.design =
                Design::new(columns, Rows { absorbed, ..whole.rows().clone() }, runtime)?;
        }
        Ok(adjusted)
    }

    /// Takes the covariates out of `values`, which keep their units and their mean.
    pub fn adjust(&self, values: &mut [f64]) -> Result<()> {
        if !self.covariates.columns.is_empty() {
            let Response { values: unit, scaling } = self.whole.response(values)?;
            let (_, residual) = self.covariates.fit(&unit);
            let length = if norm(&residual) > DEPENDENT { scaling.norm } else { 0.0 };
            let residual = self.whole.rows().unweigh(&residual);
            values.iter_mut().zip(residual).for_each(|(x, e)| *x = scaling.mean() + length * e);
        }
        Ok(())
    }

    pub fn adjust_columns(&self, mut matrix: Matrix) -> Result<Matrix> {
        (0..matrix.ncols()).try_for_each(|j| self.adjust(matrix.col_mut(j)))?;
        Ok(matrix)
    }

    pub fn response(&self, y: &[f64]) -> Result<Response> {
        let mut values = y.to_vec();
        self.adjust(&mut values)?;
        self.design.response(&values)
    }
}
