//! One variant's genotypes, at two bits each as in a PLINK file.

use std::borrow::Cow;

/// Copies of the first allele for each code. The second code is a missing call.
const COPIES: [f64; 4] = [2.0, -1.0, 1.0, 0.0];
const MISSING: usize = 1;

/// The four calls in each byte, the lowest bits first.
static UNPACKED: [[f64; 4]; 256] = {
    let (mut table, mut k) = ([[0.0; 4]; 256], 0);
    while k < 1024 {
        table[k / 4][k % 4] = COPIES[(k / 4) >> (2 * (k % 4)) & 3];
        k += 1;
    }
    table
};

#[derive(Debug, Clone)]
pub struct Calls<'a> {
    bytes: Cow<'a, [u8]>,
    /// How many people have each code.
    counts: [u32; 4],
    /// What a missing call counts as.
    fill: f64,
}

impl<'a> Calls<'a> {
    /// The first `people` calls. Missing ones count as the mean of the others.
    pub fn new(bytes: Cow<'a, [u8]>, people: usize) -> Self {
        const LOW_BITS: u64 = 0x5555_5555_5555_5555;
        let (words, _) = bytes[..people / 4].as_chunks::<8>();
        let (mut low, mut high, mut both) = (0, 0, 0);
        crate::linalg::vectorized(
            #[inline(always)]
            || {
                for word in words.iter().map(|&word| u64::from_le_bytes(word)) {
                    low += (word & LOW_BITS).count_ones();
                    high += (word & !LOW_BITS).count_ones();
                    both += (word & word >> 1 & LOW_BITS).count_ones();
                }
            },
        );
        let mut counts =
            [32 * words.len() as u32 + both - low - high, low - both, high - both, both];
        (32 * words.len()..people).for_each(|i| counts[code(&bytes, i)] += 1);
        let called = f64::from(people as u32 - counts[MISSING]).max(1.0);
        Self { bytes, counts, fill: (2.0 * f64::from(counts[0]) + f64::from(counts[2])) / called }
    }

    /// Those of the listed people.
    pub fn among(bytes: &[u8], people: &[usize]) -> Self {
        let pack =
            |four: &[usize]| four.iter().rev().fold(0, |byte, &i| byte << 2 | code(bytes, i) as u8);
        Self::new(people.chunks(4).map(pack).collect(), people.len())
    }

    /// Of the calls that are not missing, unless another fill was given.
    pub fn mean(&self) -> f64 {
        self.fill
    }

    pub fn with_fill(self, fill: f64) -> Self {
        Self { fill, ..self }
    }

    pub fn borrowed(&self) -> Calls<'_> {
        Calls { bytes: Cow::Borrowed(&self.bytes), ..*self }
    }

    pub fn people(&self) -> usize {
        self.counts.iter().sum::<u32>() as usize
    }

    #[inline(always)]
    fn value(&self, code: usize) -> f64 {
        if code == MISSING { self.fill } else { COPIES[code] }
    }

    #[inline(always)]
    pub fn at(&self, person: usize) -> f64 {
        self.value(code(&self.bytes, person))
    }

    /// `Σ term(x)`.
    pub fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        let seen = (0..4).filter(|&code| self.counts[code] > 0);
        seen.map(|code| f64::from(self.counts[code]) * term(self.value(code))).sum()
    }

    /// Writes `map(x)` for the people from `first` on.
    #[inline(always)]
    pub fn write(&self, first: usize, target: &mut [f64], map: impl Fn(f64) -> f64) {
        let (head, rest) =
            target.split_at_mut((first.next_multiple_of(4) - first).min(target.len()));
        let (fours, tail) = rest.as_chunks_mut::<4>();
        let (skipped, fill) = (first + head.len(), self.fill);
        for (four, &byte) in fours.iter_mut().zip(&self.bytes[skipped / 4..]) {
            *four = UNPACKED[usize::from(byte)];
            crate::linalg::keep_rows_apart();
        }
        for x in fours.as_flattened_mut() {
            *x = map(if *x < 0.0 { fill } else { *x });
        }
        let ends = (first..).zip(head).chain((skipped + 4 * fours.len()..).zip(tail));
        ends.for_each(|(i, x)| *x = map(self.at(i)));
    }

    /// Calls `visit(first, values)` with `map(x)` for one stretch of people after another.
    #[inline(always)]
    pub fn stretches(&self, map: impl Fn(f64) -> f64 + Copy, mut visit: impl FnMut(usize, &[f64])) {
        let (mut buffer, people) = ([0.0; 512], self.people());
        for first in (0..people).step_by(buffer.len()) {
            let values = &mut buffer[..(people - first).min(512)];
            self.write(first, values, map);
            visit(first, values);
        }
    }
}

#[inline(always)]
fn code(bytes: &[u8], person: usize) -> usize {
    usize::from(bytes[person / 4] >> (2 * (person % 4)) & 3)
}
