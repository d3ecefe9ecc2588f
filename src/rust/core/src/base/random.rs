//! Random numbers from a named generator, with one stream for each replicate.

use crate::base::error::Result;
use crate::linalg::{self, Matrix};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub type Generator = Xoshiro256PlusPlus;

/// A node in a tree of independent streams. Work is tied to streams, never to threads.
#[derive(Debug, Clone, Copy)]
pub struct Seed(pub u64);

impl Seed {
    pub fn child(self, index: usize) -> Self {
        let scramble = |value: u64| SplitMix64::seed_from_u64(value).random::<u64>();
        Self(scramble(scramble(self.0).wrapping_add(index as u64)))
    }

    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

pub fn normal(generator: &mut Generator) -> f64 {
    generator.sample(StandardNormal)
}

pub fn normals(generator: &mut Generator, count: usize) -> Vec<f64> {
    (0..count).map(|_| normal(generator)).collect()
}

pub fn normal_matrix(generator: &mut Generator, rows: usize, columns: usize) -> Result<Matrix> {
    let mut matrix = linalg::zeros(rows, columns)?;
    matrix.map_inplace(|value| *value = normal(generator));
    Ok(matrix)
}
