//! Sums over runs of moments, for rows that enter late. A running sum would have to take such a row
//! out again, and a large risk would take the others' digits with it.

use super::number::Number;
use crate::linalg::keep_rows_apart;
use std::ops::Range;

/// A binary tree whose leaves are the moments. A block's value is on the level of its last moment,
/// and its position is the sum of its two bounds.
#[derive(Clone, Default)]
pub struct Blocks<T> {
    /// What takes a value from each block's level to that of the moment before it.
    decays: Vec<T>,
}

#[inline(always)]
pub fn leaf(moment: usize) -> usize {
    2 * moment + 1
}

/// The fewest blocks that cover the `moments`, the latest first.
#[inline(always)]
fn covering(Range { start, mut end }: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let size = 1 << (end - start).checked_ilog2()?.min(end.trailing_zeros());
            end -= size;
            Some(2 * end + size)
        },
    )
}

/// Each block that has halves, between them. The smallest come first.
#[inline(always)]
fn families(length: usize) -> impl DoubleEndedIterator<Item = [usize; 3]> {
    let sizes = (1..length.max(1).ilog2()).map(|power| 1 << power);
    sizes.flat_map(move |size| {
        let blocks = (0..length / (2 * size)).map(move |k| (2 * k + 1) * size);
        blocks.map(move |block| [block - size / 2, block, block + size / 2])
    })
}

impl<T: Number> Blocks<T> {
    /// From what takes a value to each moment's level from the next one's.
    #[inline(always)]
    pub fn new(steps: &[T]) -> Self {
        let mut decays = vec![T::default(); 2 * steps.len()];
        (1..steps.len()).for_each(|moment| decays[leaf(moment)] = steps[moment - 1]);
        for [earlier, block, later] in families(decays.len()) {
            decays[block] = decays[earlier] * decays[later];
        }
        Self { decays }
    }

    pub fn zeros(&self) -> Vec<T> {
        vec![T::default(); self.decays.len()]
    }

    #[inline(always)]
    pub fn decay(&self, moment: usize) -> T {
        self.decays[leaf(moment)]
    }

    /// Adds a value on the level of the last of the `moments` to them all, once `tree` is passed down.
    #[inline(always)]
    pub fn add(&self, tree: &mut [T], moments: Range<usize>, mut value: T) {
        for block in covering(moments) {
            tree[block] = tree[block] + value;
            value = value * self.decays[block];
            keep_rows_apart();
        }
    }

    #[inline(always)]
    pub fn pass_down(&self, tree: &mut [T]) {
        for [earlier, block, later] in families(tree.len()).rev() {
            tree[later] = tree[later] + tree[block];
            tree[earlier] = tree[earlier] + tree[block] * self.decays[later];
        }
    }

    #[inline(always)]
    pub fn pass_up(&self, tree: &mut [T]) {
        for [earlier, block, later] in families(tree.len()) {
            tree[block] = tree[later] + tree[earlier] * self.decays[later];
        }
    }

    /// The transpose of `add`, for a `tree` whose leaves were passed up.
    #[inline(always)]
    pub fn sum(&self, tree: &[T], moments: Range<usize>) -> T {
        let (mut sum, mut decay) = (T::default(), T::splat(1.0));
        for block in covering(moments) {
            sum = sum + tree[block] * decay;
            decay = decay * self.decays[block];
            keep_rows_apart();
        }
        sum
    }
}
