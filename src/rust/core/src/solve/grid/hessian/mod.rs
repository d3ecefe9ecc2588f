//! The curvature among the working columns, in single precision and divided by the rows' mean
//! weight. It only steers the steps, so its errors cost time but no accuracy.

mod gram;
mod sparse;

pub use gram::GramHessian;
pub use sparse::SparseHessian;

use crate::linalg::Single;

pub enum Hessian {
    /// One lane's, which stands for them all.
    Gram(GramHessian),
    /// Each lane's own.
    Sparse(SparseHessian),
}

/// A column's mean under the rows' weights, and its curvature about that.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub mean: Single,
    pub diagonal: Single,
}

impl Hessian {
    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_))
    }

    #[inline(always)]
    pub fn moments(&self, k: usize) -> Moments {
        match self {
            Self::Gram(gram) => gram.moments(k),
            Self::Sparse(sparse) => sparse.moments(k),
        }
    }

    pub fn retain(&mut self, kept: &[bool]) {
        match self {
            Self::Gram(gram) => gram.retain(kept),
            Self::Sparse(sparse) => sparse.retain(kept),
        }
    }

    /// How many values a state keeps up to date, after its step for each column.
    pub fn image_length(&self) -> usize {
        match self {
            Self::Gram(_) => 0,
            Self::Sparse(sparse) => sparse.image_length(),
        }
    }

    /// Visits the columns in `order`. `update` takes a column's position, its step and the other
    /// steps' product with it, and returns its new step.
    #[inline(always)]
    pub fn sweep(
        &mut self,
        order: &[usize],
        state: &mut [Single],
        update: impl FnMut(usize, Single, Single) -> Single,
    ) {
        match self {
            Self::Gram(gram) => gram.sweep(order, state, update),
            Self::Sparse(sparse) => sparse.sweep(order, state, update),
        }
    }
}

pub fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut flags = kept.iter();
    items.retain(|_| flags.next() == Some(&true));
}
