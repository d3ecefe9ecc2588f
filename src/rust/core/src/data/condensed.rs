//! Short designs in which a few rows stand for most of a tall one's, with the same weight, means and
//! inner products.

use super::{Column, Design, Scaling};
use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::linalg::{self, Columns, Matrix, stacked_triangle};

impl Design<'_> {
    /// For each of the `groups`, which share out the rows: a design and a response that start with
    /// that group's rows, and give the same least squares as all of them.
    pub fn condensed(
        &self,
        y: &[f64],
        groups: &[Vec<usize>],
        runtime: &Runtime,
    ) -> Result<Vec<(Design<'static>, Vec<f64>)>> {
        let response = (Column::from(y), self.response(y)?.scaling);
        let own = self.columns.iter().map(Column::borrowed).zip(self.scalings.iter().copied());
        let columns: Vec<(Column, Scaling)> = own.chain([response]).collect();
        let size = columns.len() + 1;
        ensure_memory(6.0 * (groups.len() * size * size) as f64)?;
        // The constant comes first, and then the unit-norm columns and response.
        let load = |rows: &[usize]| {
            let mut block =
                linalg::from_fn(rows.len(), size, |i, _| self.rows.root_weight(rows[i]))?;
            let mut values = vec![0.0; rows.len()];
            for (j, (column, scaling)) in columns.iter().enumerate() {
                column.gather(rows, &mut values);
                for (entry, x) in block.col_mut(j + 1).iter_mut().zip(&values) {
                    *entry *= ((x - scaling.center) - scaling.remainder) * scaling.reciprocal;
                }
            }
            runtime.check().map(|()| block)
        };
        let mut later = vec![linalg::zeros(size, size)?];
        for rows in groups[1..].iter().rev() {
            later.push(stacked_triangle(&later[later.len() - 1], &load(rows)?)?);
        }
        let (mut earlier, mut designs) = (linalg::zeros(size, size)?, Vec::new());
        for (rows, later) in groups.iter().zip(later.into_iter().rev()) {
            designs.push(self.beside(
                rows,
                &stacked_triangle(&earlier, &later)?,
                &columns,
                runtime,
            )?);
            earlier = stacked_triangle(&earlier, &load(rows)?)?;
        }
        Ok(designs)
    }

    /// These `rows`, and then rows of equal weight that have this `triangle` as their factor.
    fn beside(
        &self,
        rows: &[usize],
        triangle: &Matrix,
        columns: &[(Column, Scaling)],
        runtime: &Runtime,
    ) -> Result<(Design<'static>, Vec<f64>)> {
        let (size, root_total) = (triangle.nrows(), triangle[(0, 0)]);
        let root = (size as f64).sqrt();
        let restate = |(j, (column, scaling)): (usize, &(Column, Scaling))| {
            if scaling.norm == 0.0 {
                return vec![scaling.mean(); rows.len() + size];
            }
            let mut values = vec![0.0; rows.len()];
            column.gather(rows, &mut values);
            // The reflection that takes the first axis to the constant spreads the others about zero.
            let (&level, spread) = triangle.col(j + 1).split_first().expect("a first row");
            let sum: f64 = spread.iter().sum();
            let spread = spread.iter().map(|value| value * root - sum / (root - 1.0));
            values.extend(std::iter::once(sum).chain(spread).map(|deviation| {
                scaling.center
                    + (scaling.remainder + (level + deviation) / root_total * scaling.norm)
            }));
            values
        };
        let mut restated: Vec<Vec<f64>> = columns.iter().enumerate().map(restate).collect();
        let y = restated.pop().expect("the response comes last");
        let others = std::iter::repeat_n(root_total * root_total / size as f64, size);
        let weights: Vec<f64> = rows.iter().map(|&i| self.rows.weight(i)).chain(others).collect();
        let mut short = self.rows.with_weights(weights);
        (short.count, short.unseen) = (y.len(), 0);
        short.unseen = self.rows.used().saturating_sub(short.used());
        let columns = restated.into_iter().map(|values| Column::Real(values.into())).collect();
        let mut design = Design::new(columns, short, runtime)?;
        design.hold_gram(runtime)?;
        Ok((design, y))
    }
}
