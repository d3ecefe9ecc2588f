//! The curvature among the working columns, in single precision. It only steers the steps, so its
//! errors cost time but no accuracy.

use crate::base::error::{Result, ensure_memory};
use crate::base::runtime::Runtime;
use crate::data::{Column, Design};
use crate::family::Expansion;
use crate::linalg::{Columns, Lanes, widest};

pub type Single = Lanes<f32>;

/// Divided by the rows' mean weight, so that its diagonal is near one.
pub struct Hessian {
    expansion: Expansion,
    pub means: Vec<f64>,
    pub diagonal: Vec<f32>,
    form: Form,
}

enum Form {
    Gram(Vec<Vec<f32>>),
    /// Each column's weighted values, and its part along the intercept.
    Sparse(Vec<(Vec<(u32, f32)>, f32)>),
}

impl Hessian {
    /// The sparse form leaves out all but the weights. It is not used if the curvature
    /// `must_be_whole`.
    pub fn new(design: &Design, expansion: Expansion, must_be_whole: bool) -> Self {
        let is_sparse = design.is_sparse() && !must_be_whole;
        let form = if is_sparse { Form::Sparse(Vec::new()) } else { Form::Gram(Vec::new()) };
        Self { expansion, means: Vec::new(), diagonal: Vec::new(), form }
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self.form, Form::Sparse(_))
    }

    /// Takes in the columns that are new at the end of `working`. `known` is their Gram matrix, if
    /// that is the curvature.
    pub fn extend(
        &mut self,
        design: &Design,
        working: &[usize],
        known: Option<&crate::linalg::Matrix>,
        runtime: &Runtime,
    ) -> Result<()> {
        let (first, total) = (self.means.len(), self.expansion.total_weight());
        let (new, shrink) = (&working[first..], design.rows().total / total);
        if new.is_empty() {
            return Ok(());
        }
        self.means.extend(self.expansion.means(design, new, runtime)?);
        match &mut self.form {
            Form::Gram(gram) => {
                ensure_memory((new.len() * working.len()) as f64)?;
                if let Some(known) = known {
                    let among =
                        |column: &[f64]| working.iter().map(|&l| column[l] as f32).collect();
                    gram.extend(new.iter().map(|&j| among(known.col(j))));
                } else {
                    let block = self.expansion.information(design, working, first, runtime)?;
                    let single =
                        |k: usize| block.col(k).iter().map(|h| (h * shrink) as f32).collect();
                    gram.extend((0..new.len()).map(single));
                }
                let (old, new) = gram.split_at_mut(first);
                for (k, column) in old.iter_mut().enumerate() {
                    column.extend(new.iter().map(|other| other[k]));
                }
                self.diagonal.extend((first..working.len()).map(|k| gram[k][k]));
            }
            Form::Sparse(columns) => {
                let roots: Vec<f64> =
                    self.expansion.weights.iter().map(|w| (w * shrink).sqrt()).collect();
                for (&j, mean) in new.iter().zip(&self.means[first..]) {
                    let (column, scaling) = (&design.columns()[j], design.scaling(j));
                    let center =
                        if matches!(column, Column::Sparse { .. }) { 0.0 } else { scaling.mean() };
                    let (mut values, mut squares) = (Vec::with_capacity(column.stored()), 0.0);
                    column.for_each(|i, x| {
                        let value = (x - center) * scaling.reciprocal * roots[i];
                        values.extend((value != 0.0).then_some((i as u32, value as f32)));
                        squares += value * value;
                    });
                    let along = (mean + (scaling.mean() - center) * scaling.reciprocal)
                        * design.rows().total.sqrt();
                    self.diagonal.push((squares - along * along) as f32);
                    columns.push((values, along as f32));
                }
            }
        }
        Ok(())
    }

    pub fn retain(&mut self, kept: &[bool]) {
        retain(&mut self.means, kept);
        retain(&mut self.diagonal, kept);
        match &mut self.form {
            Form::Gram(gram) => {
                retain(gram, kept);
                gram.iter_mut().for_each(|column| retain(column, kept));
            }
            Form::Sparse(columns) => retain(columns, kept),
        }
    }

    /// The length of a state: a step for each column, and then whatever is kept up to date with
    /// them.
    pub fn state_length(&self) -> usize {
        match &self.form {
            Form::Gram(gram) => gram.len(),
            Form::Sparse(columns) => columns.len() + self.expansion.weights.len() + 1,
        }
    }

    /// Visits the columns in `order`. `update` takes a column's position, step and product with all
    /// the steps, and returns its new step.
    #[inline(always)]
    pub fn sweep(
        &self,
        order: &[usize],
        state: &mut [Single],
        mut update: impl FnMut(usize, Single, Single) -> Single,
    ) {
        match &self.form {
            Form::Gram(gram) => {
                for four in order.chunks(4) {
                    let columns = [0, 1, 2, 3].map(|k| &gram[four[k % four.len()]][..]);
                    let steps = &*state;
                    let mut products = widest(
                        #[inline(always)]
                        move || Single::dot_four(steps, columns),
                    );
                    for (k, &at) in four.iter().enumerate() {
                        let old = state[at];
                        state[at] = update(at, old, products[k]);
                        for later in k + 1..four.len() {
                            products[later] += (state[at] - old) * columns[later][at];
                        }
                    }
                }
            }
            Form::Sparse(columns) => {
                let (steps, image) = state.split_at_mut(columns.len());
                let (shift, image) = image.split_first_mut().expect("room for the intercept");
                for &at in order {
                    let (values, along) = &columns[at];
                    let (pairs, odd) = values.as_chunks::<2>();
                    let (mut first, mut second) = (*shift * -along, Single::default());
                    for &[(i, x), (l, y)] in pairs {
                        first += image[i as usize] * x;
                        second += image[l as usize] * y;
                    }
                    for &(i, x) in odd {
                        first += image[i as usize] * x;
                    }
                    let old = steps[at];
                    steps[at] = update(at, old, first + second);
                    let change = steps[at] - old;
                    if change != Single::default() {
                        *shift += change * *along;
                        for &(i, x) in values {
                            image[i as usize] += change * x;
                        }
                    }
                }
            }
        }
    }
}

pub fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut flags = kept.iter();
    items.retain(|_| flags.next() == Some(&true));
}
