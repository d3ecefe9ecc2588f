//! A least-squares model by inner products, with what any single add, drop or swap would do to it.

use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::{Runtime, blocks};
use crate::base::tolerances::ALIASED;
use crate::linalg::{self, Columns, Matrix, add_scaled, dot, scale};
use ndarray::Axis;

/// For a unit-norm response, sums of squares found by subtraction mean nothing below this.
pub const RESOLUTION: f64 = 1e-13;

#[derive(Clone)]
pub struct Model {
    /// The members, of which the first `fixed` cannot leave.
    pub columns: Vec<usize>,
    pub fixed: usize,
    pub coefficients: Vec<f64>,
    /// For each member, its column of the inverse Gram matrix.
    inverse: Vec<Vec<f64>>,
    /// For each member, its coefficient in every column's regression on the model.
    pub loadings: Vec<Vec<f64>>,
    /// Each column's squared distance from the model's span.
    pub distances: Vec<f64>,
    /// Each column's product with the residual.
    pub correlations: Vec<f64>,
    /// Whether each column may enter.
    pub open: Vec<bool>,
    pub rss: f64,
    pub freedom: usize,
}

impl Model {
    /// For a unit-norm response, and columns with these squared `lengths`.
    pub fn empty(
        correlations: Vec<f64>,
        lengths: Vec<f64>,
        open: Vec<bool>,
        freedom: usize,
    ) -> Self {
        let (columns, coefficients, inverse, loadings) = Default::default();
        Self {
            columns,
            fixed: 0,
            coefficients,
            inverse,
            loadings,
            distances: lengths,
            correlations,
            open,
            rss: 1.0,
            freedom,
        }
    }

    /// Fills an empty model of unit-norm columns. `products` has a column for each of those
    /// `listed`, which are passed over if they depend on earlier ones.
    pub fn filled(
        mut self,
        listed: &[usize],
        fixed: usize,
        products: &Matrix,
        runtime: &Runtime,
    ) -> Result<Self> {
        ensure_memory(3.0 * products.len() as f64)?;
        let gram = linalg::from_fn(listed.len(), listed.len(), |a, b| products[(listed[a], b)])?;
        let (kept, whitener) =
            linalg::whiten(&gram, &(0..listed.len()).collect::<Vec<_>>(), runtime)?;
        let mut spread = linalg::zeros(listed.len(), kept.len())?;
        whitener.indexed_iter().for_each(|((a, b), &value)| spread[(kept[b], a)] = value);
        let coordinates = linalg::product(products.view(), spread.view(), runtime)?;
        self.columns = kept.iter().map(|&k| listed[k]).collect();
        let own: Vec<f64> = self.columns.iter().map(|&j| self.correlations[j]).collect();
        let gains = whitener.dot(&ndarray::aview1(&own)).to_vec();
        for (k, gain) in gains.iter().enumerate() {
            self.distances
                .iter_mut()
                .zip(coordinates.col(k))
                .for_each(|(left, along)| *left -= along * along);
            add_scaled(&mut self.correlations, -gain, coordinates.col(k));
        }
        let split = |matrix: Matrix| (0..kept.len()).map(|k| matrix.col(k).to_vec()).collect();
        self.loadings = split(linalg::product(coordinates.view(), whitener.view(), runtime)?);
        self.inverse = split(linalg::cross_product(whitener.view(), runtime)?);
        self.coefficients = (0..kept.len()).map(|k| dot(whitener.col(k), &gains)).collect();
        self.columns.iter().for_each(|&j| self.open[j] = false);
        self.fixed = kept.partition_point(|&k| k < fixed);
        self.rss = (1.0 - dot(&gains, &gains)).max(RESOLUTION);
        self.freedom = self.freedom.saturating_sub(kept.len());
        Ok(self)
    }

    /// Turns every column's products with a vector into those with its part outside the model.
    fn partial(&self, products: &mut [f64]) {
        let own: Vec<f64> = self.columns.iter().map(|&j| products[j]).collect();
        own.iter()
            .zip(&self.loadings)
            .for_each(|(product, loadings)| add_scaled(products, -product, loadings));
    }

    /// `partial` for each column of `products`, with one read of the loadings.
    pub fn partial_all(&self, products: &mut Matrix, runtime: &Runtime) -> Result<()> {
        const BAND: usize = 240;
        if products.is_empty() {
            return Ok(());
        }
        let own =
            linalg::submatrix(products, &self.columns, &(0..products.ncols()).collect::<Vec<_>>())?;
        let work = products.len() * self.columns.len() / 4;
        let bands = products.axis_chunks_iter_mut(Axis(0), BAND).zip(blocks(self.open.len(), BAND));
        runtime.map(bands, work, |(band, rows)| {
            let mut loadings = linalg::zeros(rows.len(), self.columns.len())?;
            self.loadings
                .iter()
                .enumerate()
                .for_each(|(k, all)| loadings.col_mut(k).copy_from_slice(&all[rows.clone()]));
            linalg::add_product(band, -1.0, loadings.view(), own.view());
            Ok(())
        })?;
        Ok(())
    }

    /// Takes column `l`'s products with every column.
    pub fn add(&mut self, l: usize, mut products: Vec<f64>) {
        self.partial(&mut products);
        let (distance, correlation) = (self.distances[l], self.correlations[l]);
        let regression: Vec<f64> = self.loadings.iter().map(|loadings| loadings[l]).collect();
        self.rss = self.rss_with(l);
        scale(&mut products, distance.recip());
        self.distances.iter_mut().zip(&products).for_each(|(left, a)| *left -= a * a * distance);
        add_scaled(&mut self.correlations, -correlation, &products);
        for ((loadings, inverse), &own) in
            self.loadings.iter_mut().zip(&mut self.inverse).zip(&regression)
        {
            add_scaled(loadings, -own, &products);
            add_scaled(inverse, own / distance, &regression);
            inverse.push(-own / distance);
        }
        add_scaled(&mut self.coefficients, -correlation / distance, &regression);
        self.coefficients.push(correlation / distance);
        self.inverse
            .push(regression.iter().map(|own| -own / distance).chain([distance.recip()]).collect());
        self.loadings.push(products);
        self.columns.push(l);
        self.open[l] = false;
        self.freedom -= 1;
    }

    /// The last member takes over position `k`.
    pub fn remove(&mut self, k: usize) {
        self.rss = self.rss_without(k);
        let (released, mut column) = (self.loadings.swap_remove(k), self.inverse.swap_remove(k));
        let (inflation, coefficient) = (column.swap_remove(k), self.coefficients.swap_remove(k));
        let shrink = inflation.recip();
        self.distances.iter_mut().zip(&released).for_each(|(left, a)| *left += a * a * shrink);
        add_scaled(&mut self.correlations, coefficient * shrink, &released);
        add_scaled(&mut self.coefficients, -coefficient * shrink, &column);
        for ((loadings, inverse), &shared) in
            self.loadings.iter_mut().zip(&mut self.inverse).zip(&column)
        {
            add_scaled(loadings, -shared * shrink, &released);
            inverse.swap_remove(k);
            add_scaled(inverse, -shared * shrink, &column);
        }
        self.open[self.columns.swap_remove(k)] = true;
        self.freedom += 1;
    }

    /// The same model, in a design of its members alone.
    pub fn among_members(&self) -> Self {
        let own = |values: &Vec<f64>| self.columns.iter().map(|&j| values[j]).collect::<Vec<f64>>();
        Self {
            columns: (0..self.columns.len()).collect(),
            coefficients: self.coefficients.clone(),
            inverse: self.inverse.clone(),
            loadings: self.loadings.iter().map(own).collect(),
            distances: own(&self.distances),
            correlations: own(&self.correlations),
            open: vec![false; self.columns.len()],
            ..*self
        }
    }

    pub fn chosen(&self) -> &[usize] {
        &self.columns[self.fixed..]
    }

    pub fn size(&self) -> usize {
        self.chosen().len()
    }

    /// The positions of the members that can leave.
    pub fn positions(&self) -> std::ops::Range<usize> {
        self.fixed..self.columns.len()
    }

    pub fn position(&self, column: usize) -> Option<usize> {
        self.columns.iter().position(|&member| member == column)
    }

    pub fn outside(&self) -> impl Iterator<Item = usize> {
        (0..self.open.len()).filter(|&l| self.open[l])
    }

    #[inline]
    pub fn inflation(&self, k: usize) -> f64 {
        self.inverse[k][k]
    }

    /// The fall in the residual sum of squares from a column with this product with the residual
    /// and squared distance from the span.
    #[inline(always)]
    pub fn gain(correlation: f64, distance: f64) -> f64 {
        if distance > ALIASED { correlation * correlation / distance } else { 0.0 }
    }

    pub fn rss_with(&self, l: usize) -> f64 {
        (self.rss - Self::gain(self.correlations[l], self.distances[l])).max(RESOLUTION)
    }

    pub fn rss_without(&self, k: usize) -> f64 {
        self.rss + self.coefficients[k].powi(2) / self.inflation(k)
    }

    /// Each column's gain if it took the place of the member at position `k`, or of none.
    pub fn gains_in_place_of(&self, k: Option<usize>, gains: &mut [f64]) {
        let (released, shrink, coefficient) = self.released(k);
        let columns = self.correlations.iter().zip(&self.distances).zip(released).zip(&self.open);
        linalg::widest(
            #[inline(always)]
            move || {
                for (gain, (((correlation, distance), a), &open)) in gains.iter_mut().zip(columns) {
                    let own = Self::gain(
                        correlation + a * shrink * coefficient,
                        distance + a * a * shrink,
                    );
                    *gain = if open { own } else { 0.0 };
                }
            },
        );
    }

    /// `in_place_of` for every column. One that could not enter gets a distance of zero.
    pub fn all_in_place_of(
        &self,
        k: Option<usize>,
        correlations: &mut [f64],
        distances: &mut [f64],
    ) {
        let (released, shrink, coefficient) = self.released(k);
        let columns = self.correlations.iter().zip(&self.distances).zip(released).zip(&self.open);
        let slots = correlations.iter_mut().zip(&mut *distances);
        linalg::widest(
            #[inline(always)]
            move || {
                for ((own, left), (((correlation, distance), a), &open)) in slots.zip(columns) {
                    *own = correlation + a * shrink * coefficient;
                    *left = if open { distance + a * a * shrink } else { 0.0 };
                }
            },
        );
        if let Some(k) = k {
            (correlations[self.columns[k]], distances[self.columns[k]]) =
                (coefficient * shrink, shrink);
        }
    }

    /// The loadings on the member at position `k`, its squared distance from the others, and its
    /// coefficient.
    fn released(&self, k: Option<usize>) -> (&[f64], f64, f64) {
        k.map_or((&self.distances, 0.0, 0.0), |k| {
            (&self.loadings[k], self.inflation(k).recip(), self.coefficients[k])
        })
    }

    /// The t statistic that column `l` would have if it were added.
    pub fn entry_statistic(&self, l: usize) -> f64 {
        let rss = self.rss_with(l);
        ((self.rss - rss) / rss * (self.freedom as f64 - 1.0)).sqrt().copysign(self.correlations[l])
    }

    /// Column `l`'s product with the residual and squared distance from the span, without the
    /// member at `position`. `None` if it could not enter.
    #[inline]
    pub fn in_place_of(&self, position: Option<usize>, l: usize) -> Option<(f64, f64)> {
        let (mut correlation, mut distance) = (self.correlations[l], self.distances[l]);
        match position {
            Some(k) if self.columns[k] == l => {
                return Some((self.coefficients[k] / self.inflation(k), self.inflation(k).recip()));
            }
            Some(k) => {
                let released = self.loadings[k][l] / self.inflation(k);
                correlation += released * self.coefficients[k];
                distance += released * self.loadings[k][l];
            }
            None => {}
        }
        (self.open[l] && distance > ALIASED).then_some((correlation, distance))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Seed, normal_matrix};
    use crate::data::{Design, Rows, Span, matrix_columns};

    #[test]
    fn every_update_agrees_with_a_refit() {
        let runtime = Runtime::default();
        let mut x = normal_matrix(&mut Seed(1).generator(), 30, 9).unwrap();
        let shared = x.col(0).to_vec();
        (1..9).for_each(|j| add_scaled(x.col_mut(j), 1.5, &shared));
        let design = Design::new(matrix_columns(&x), Rows::new(30, None, true), &runtime).unwrap();
        let (y, gram) = (design.unit_column(8), design.gram(&runtime).unwrap());
        let refit = |columns: &[usize]| {
            let (coefficients, residual) = Span::new(&design, columns, &runtime).unwrap().fit(&y);
            (coefficients, dot(&residual, &residual))
        };
        let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-10, "{a} and {b}");
        let products = linalg::submatrix(&gram, &(0..9).collect::<Vec<_>>(), &[0, 1, 2]).unwrap();
        let empty = Model::empty(gram.col(8).to_vec(), vec![1.0; 9], vec![true; 9], 29);
        let mut model = empty.filled(&[0, 1, 2], 0, &products, &runtime).unwrap();
        model.add(5, gram.col(5).to_vec());
        model.remove(1);
        model.add(3, gram.col(3).to_vec());
        assert_eq!(model.columns, [0, 5, 2, 3]);
        let (coefficients, rss) = refit(&model.columns);
        model.coefficients.iter().zip(coefficients).for_each(|(&a, b)| close(a, b));
        close(model.rss, rss);
        close(model.rss_without(1), refit(&[0, 2, 3]).1);
        let mut gains = vec![0.0; 9];
        model.gains_in_place_of(Some(1), &mut gains);
        close(model.rss_without(1) - gains[1], refit(&[0, 1, 2, 3]).1);
        let (correlation, distance) = model.in_place_of(Some(1), 1).unwrap();
        close(Model::gain(correlation, distance), gains[1]);
        let with_both = refit(&[0, 5, 2, 3, 7]).1;
        close(model.entry_statistic(7).powi(2), (rss - with_both) / with_both * 24.0);
    }
}
