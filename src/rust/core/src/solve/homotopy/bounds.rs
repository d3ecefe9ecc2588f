//! Bounds on all correlations from earlier passes over the columns.
//!
//! A residual is written as a mix of a few earlier ones, whose products with all columns are known,
//! plus a remainder `e`. A unit-norm column is then within `‖e‖` of the same mix of its products.

use crate::linalg::{add_scaled, dot, invert_3x3, norm, scale, vectorized};

const KEPT: usize = 3;

pub struct SafeBounds {
    /// Bounds the error of each product.
    pub error: f64,
    /// Earlier residuals scaled to unit norm, the oldest first, and their products.
    vectors: Vec<Vec<f64>>,
    products: Vec<Vec<f64>>,
    inverse_gram: [[f64; KEPT]; KEPT],
    remainder: Vec<f64>,
}

impl SafeBounds {
    pub fn new(error: f64) -> Self {
        Self {
            error,
            vectors: Vec::new(),
            products: Vec::new(),
            inverse_gram: Default::default(),
            remainder: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.vectors.is_empty()
    }

    pub fn add(&mut self, residual: &[f64], mut products: Vec<f64>) {
        let (mut vector, shrink) = (residual.to_vec(), norm(residual).recip());
        scale(&mut vector, shrink);
        scale(&mut products, shrink);
        if self.vectors.len() == KEPT {
            self.vectors.remove(0);
            self.products.remove(0);
        }
        self.vectors.push(vector);
        self.products.push(products);
        // Damping keeps a mix small enough that the products' own errors do not dominate.
        self.inverse_gram = invert_3x3(|a, b| match (self.vectors.get(a), self.vectors.get(b)) {
            _ if a == b => 1.0 + self.error * self.error + 1e-10,
            (Some(a), Some(b)) => dot(a, b),
            _ => 0.0,
        });
    }

    /// The mix nearest `residual`, and a bound on the error of its products.
    fn mix(&mut self, residual: &[f64]) -> ([f64; KEPT], f64) {
        let along: [f64; KEPT] = std::array::from_fn(|k| {
            self.vectors.get(k).map_or(0.0, |vector| dot(vector, residual))
        });
        let mix =
            self.inverse_gram.map(|row| row.iter().zip(along).map(|(a, b)| a * b).sum::<f64>());
        residual.clone_into(&mut self.remainder);
        self.vectors
            .iter()
            .zip(mix)
            .for_each(|(vector, share)| add_scaled(&mut self.remainder, -share, vector));
        (mix, norm(&self.remainder) + self.error * mix.iter().map(|share| share.abs()).sum::<f64>())
    }

    /// Lists the columns whose correlation with `residual`, or that times `mirror`, may pass
    /// `threshold` times their limit.
    pub fn find_suspects(
        &mut self,
        residual: &[f64],
        (threshold, mirror): (f64, f64),
        limits: &[f64],
        suspects: &mut Vec<usize>,
    ) {
        let (mix, margin) = self.mix(residual);
        suspects.clear();
        let Some(newest) = self.products.last() else {
            return suspects.extend((0..limits.len()).filter(|&j| limits[j].is_finite()));
        };
        let known: [&[f64]; KEPT] =
            std::array::from_fn(|k| &self.products.get(k).unwrap_or(newest)[..]);
        vectorized(
            #[inline(always)]
            move || {
                for (block, limits) in limits.chunks(64).enumerate() {
                    let first = 64 * block;
                    let [a, b, c] = known.map(|products| &products[first..][..limits.len()]);
                    let mut flags: u64 = 0;
                    for i in 0..limits.len() {
                        let guess = mix[0] * a[i] + mix[1] * b[i] + mix[2] * c[i];
                        let room = threshold * limits[i] - margin;
                        flags |= u64::from((guess > room) | (mirror * guess > room)) << i;
                    }
                    while flags != 0 {
                        suspects.push(first + flags.trailing_zeros() as usize);
                        flags &= flags - 1;
                    }
                }
            },
        );
    }
}
