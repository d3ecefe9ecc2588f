//! The triangular factor R of a set of columns, updated as they come and go.

use super::kernels::{arch, vectorized};
use super::{Batch, Columns, Matrix, Operand};
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use pulp::Simd;

/// A plane rotation.
#[derive(Debug, Clone, Copy)]
pub struct Rotation {
    cos: f64,
    sin: f64,
}

impl Rotation {
    /// The rotation that takes `(a, b)` to `(length, 0)`.
    fn zeroing(a: f64, b: f64) -> Self {
        let reciprocal = (a * a + b * b).sqrt().recip();
        Self { cos: a * reciprocal, sin: b * reciprocal }
    }

    #[inline(always)]
    pub fn of(self, a: f64, b: f64) -> (f64, f64) {
        (self.cos * a + self.sin * b, self.cos * b - self.sin * a)
    }

    pub fn apply(self, left: &mut [f64], right: &mut [f64]) {
        vectorized(
            #[inline(always)]
            move || left.iter_mut().zip(right).for_each(move |(a, b)| (*a, *b) = self.of(*a, *b)),
        );
    }
}

/// Row `i` holds `R[i, i..]`, so that solves and rotations run along memory.
#[derive(Debug, Default, Clone)]
pub struct Triangle {
    rows: Vec<Vec<f64>>,
    reciprocals: Vec<f64>,
    expected_size: usize,
}

impl Triangle {
    pub fn expecting(expected_size: usize) -> Self {
        Self { expected_size, ..Self::default() }
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Appends a column with these coordinates and this distance from the others' span.
    pub fn push(&mut self, coordinates: &[f64], distance: f64) {
        self.rows.iter_mut().zip(coordinates).for_each(|(row, &value)| row.push(value));
        let mut row = Vec::with_capacity(self.expected_size.saturating_sub(self.size()));
        row.push(distance);
        self.rows.push(row);
        self.reciprocals.push(distance.recip());
    }

    /// `R⁻ᵀ`, whose column norms are the standard errors of a fit with unit noise.
    pub fn inverse_transposed(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut inverse = super::zeros(self.size(), self.size())?;
        let mut batch = Vec::new();
        for columns in blocks(self.size(), Batch::SIZE) {
            runtime.check()?;
            let first = columns.start;
            batch.clear();
            batch.resize(self.size(), Batch::default());
            columns.clone().for_each(|j| batch[j].0[j - first] = 1.0);
            solve_transposed(self, first, &mut batch);
            for j in columns {
                let solved = Batch::lane(&batch[j..], j - first);
                inverse.col_mut(j)[j..]
                    .iter_mut()
                    .zip(solved)
                    .for_each(|(entry, value)| *entry = value);
            }
        }
        Ok(inverse)
    }

    /// The entries of column `k` down to the diagonal.
    pub fn column(&self, k: usize) -> impl Iterator<Item = f64> {
        self.rows[..=k].iter().enumerate().map(move |(i, row)| row[k - i])
    }

    /// Deletes column `k`. Returns the rotations of rows `(k, k + 1)`, `(k + 1, k + 2)`, ... that
    /// restore the triangle.
    pub fn remove(&mut self, k: usize) -> Vec<Rotation> {
        for (i, row) in self.rows[..k].iter_mut().enumerate() {
            row.remove(k - i);
        }
        self.reciprocals.remove(k);
        let mut carry = self.rows.remove(k);
        let later = self.rows[k..].iter_mut().zip(&mut self.reciprocals[k..]);
        (1..)
            .zip(later)
            .map(|(offset, (row, reciprocal))| {
                let carry = &mut carry[offset..];
                let rotation = Rotation::zeroing(carry[0], row[0]);
                vectorized(
                    #[inline(always)]
                    || {
                        let pairs = carry.iter_mut().zip(row.iter_mut());
                        pairs.for_each(move |(a, b)| (*b, *a) = rotation.of(*a, *b));
                    },
                );
                *reciprocal = row[0].recip();
                rotation
            })
            .collect()
    }

    /// Replaces `vector` by `R⁻¹ vector`.
    pub fn solve<T: Operand>(&self, vector: &mut [T]) {
        solve(self, vector);
    }

    /// Replaces `vector` by `R⁻ᵀ vector`.
    pub fn solve_transposed<T: Operand>(&self, vector: &mut [T]) {
        solve_transposed(self, 0, vector);
    }

    /// Four rows from `i` on, to the right of their own 4 x 4 triangle.
    #[inline(always)]
    fn beyond_block(&self, i: usize) -> [&[f64]; 4] {
        let rows = &self.rows[i..i + 4];
        [&rows[0][4..], &rows[1][3..], &rows[2][2..], &rows[3][1..]]
    }

    /// Back substitution within the diagonal block that `part` covers, starting at row `first`.
    #[inline(always)]
    fn solve_block<T: Operand>(&self, first: usize, part: &mut [T]) {
        for i in (0..part.len()).rev() {
            let row = &self.rows[first + i];
            for j in (i + 1..part.len()).rev() {
                part[i] = part[i] - part[j] * row[j - i];
            }
            part[i] = part[i] * self.reciprocals[first + i];
        }
    }

    /// Forward substitution within such a block.
    #[inline(always)]
    fn solve_block_transposed<T: Operand>(&self, first: usize, part: &mut [T]) {
        for i in 0..part.len() {
            for j in 0..i {
                part[i] = part[i] - part[j] * self.rows[first + j][i - j];
            }
            part[i] = part[i] * self.reciprocals[first + i];
        }
    }
}

#[pulp::with_simd(solve = arch())]
#[inline(always)]
fn solve_with<S: Simd, T: Operand>(simd: S, triangle: &Triangle, vector: &mut [T]) {
    let whole = vector.len() / 4 * 4;
    triangle.solve_block(whole, &mut vector[whole..]);
    for first in (0..whole).step_by(4).rev() {
        let (block, solved) = vector[first..].split_at_mut(4);
        let mut part = T::dot_four(simd, triangle.beyond_block(first), solved);
        part.iter_mut().zip(&*block).for_each(|(known, &value)| *known = value - *known);
        triangle.solve_block(first, &mut part);
        block.copy_from_slice(&part);
    }
}

#[pulp::with_simd(solve_transposed = arch())]
#[inline(always)]
fn solve_transposed_with<S: Simd, T: Operand>(
    simd: S,
    triangle: &Triangle,
    zeros: usize,
    vector: &mut [T],
) {
    let whole = vector.len() - (vector.len() - zeros) % 4;
    for first in (zeros..whole).step_by(4) {
        let (block, unsolved) = vector[first..].split_at_mut(4);
        let mut part = [block[0], block[1], block[2], block[3]];
        triangle.solve_block_transposed(first, &mut part);
        block.copy_from_slice(&part);
        T::subtract_four(simd, triangle.beyond_block(first), part, unsolved);
    }
    triangle.solve_block_transposed(whole, &mut vector[whole..]);
}
