//! The curvature as sparse columns and the rows' weights. A state holds the steps' image: their
//! change to each row's score.

use super::{Moments, retain};
use crate::data::Design;
use crate::family::Curvature;
use crate::linalg::{Single, keep_rows_apart, widest};

/// What single precision leaves of a column's squares once its mean is taken out.
const LEAST_SPREAD: f32 = 1e-6;

struct Stored {
    /// Scaled, but only centred if the column is dense.
    values: Vec<(u32, f32)>,
    /// The mean that this leaves.
    offset: f32,
}

#[derive(Default)]
pub struct SparseHessian {
    columns: Vec<Stored>,
    /// A likelihood's weights, and the moments of the stored values under them. Squared error has
    /// its weights in the values.
    curvature: Option<Curvature>,
    moments: Vec<Moments>,
    height: usize,
    total: f32,
    /// The image before a sweep.
    earlier: Vec<Single>,
}

impl SparseHessian {
    /// Takes in the columns that are new at the end of `working`, and the latest `curvature`.
    pub fn update(&mut self, design: &Design, working: &[usize], curvature: Option<Curvature>) {
        let rows = design.rows();
        (self.height, self.total) = (rows.count, rows.total as f32);
        for &j in &working[self.columns.len()..] {
            let mut values = Vec::with_capacity(design.columns()[j].stored());
            let offset = design.visit_unweighted(j, |i, value| {
                let root = if curvature.is_some() { 1.0 } else { rows.root_weight(i) };
                if value != 0.0 && rows.weight(i) > 0.0 {
                    values.push((i as u32, (value * root) as f32));
                }
            });
            self.columns.push(Stored { values, offset: offset as f32 });
        }
        self.curvature = curvature;
        let Self { columns, moments, curvature: Some(Curvature { weights, .. }), total, .. } = self
        else {
            return;
        };
        moments.clear();
        widest(
            #[inline(always)]
            move || {
                for column in columns {
                    let [mut sum, mut squares] = [Single::default(); 2];
                    for &(i, x) in &column.values {
                        let weighted = weights[i as usize] * x;
                        sum += weighted;
                        squares += weighted * x;
                        keep_rows_apart();
                    }
                    let mean = sum * (f32::from(rows.intercept) / *total);
                    let diagonal = (squares - sum * mean).max(squares * LEAST_SPREAD);
                    moments.push(Moments { mean, diagonal });
                }
            },
        );
    }

    #[inline(always)]
    fn stored_moments(&self, k: usize) -> Moments {
        match self.curvature {
            Some(_) => self.moments[k],
            None => Moments {
                mean: Single::splat(self.columns[k].offset),
                diagonal: Single::splat(1.0),
            },
        }
    }

    #[inline(always)]
    pub fn moments(&self, k: usize) -> Moments {
        let Moments { mean, diagonal } = self.stored_moments(k);
        Moments { mean: mean - Single::splat(self.columns[k].offset), diagonal }
    }

    pub fn retain(&mut self, kept: &[bool]) {
        retain(&mut self.columns, kept);
    }

    /// The image's sum comes first.
    pub fn image_length(&self) -> usize {
        self.height + 1
    }

    /// Within a sweep the weights are the whole curvature. Cox's is less than that, so the steps
    /// fall short, and the next sweep starts from what they truly did.
    #[inline(always)]
    pub fn sweep(
        &mut self,
        order: &[usize],
        state: &mut [Single],
        mut update: impl FnMut(usize, Single, Single) -> Single,
    ) {
        let (steps, image) = state.split_at_mut(self.columns.len());
        let (kept_sum, image) = image.split_first_mut().expect("room for the sum");
        let coupled = self.curvature.as_ref().filter(|curvature| !curvature.is_diagonal());
        if coupled.is_some() {
            self.earlier.clear();
            self.earlier.extend_from_slice(image);
        }
        let mut sum = *kept_sum;
        for &at in order {
            let (values, Moments { mean, diagonal }) =
                (&self.columns[at].values, self.stored_moments(at));
            let (pairs, odd) = values.as_chunks::<2>();
            let [mut first, mut second] = [Single::default(); 2];
            for &[(i, x), (l, y)] in pairs {
                first += image[i as usize] * x;
                second += image[l as usize] * y;
            }
            for &(i, x) in odd {
                first += image[i as usize] * x;
            }
            let old = steps[at];
            steps[at] = update(at, old, (first + second - old * diagonal) - sum * mean);
            let change = steps[at] - old;
            if change.is_zero() {
                continue;
            }
            sum += change * (mean * self.total);
            if let Some(Curvature { weights, .. }) = &self.curvature {
                for &(i, x) in values {
                    image[i as usize] += change * (weights[i as usize] * x);
                }
            } else {
                for &(i, x) in values {
                    image[i as usize] += change * x;
                }
            }
        }
        match coupled {
            // What is left sums to zero.
            Some(curvature) => curvature.couple(&self.earlier, image),
            None => *kept_sum = sum,
        }
    }
}
