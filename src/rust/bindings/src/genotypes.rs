//! Maps a PLINK file into memory for the length of a call.

use crate::failure::{Failure, Outcome};
use crate::request::{Indices, expected};
use memmap2::Mmap;
use signlasso_core::base::error::ensure_memory;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::Calls;
use std::cell::RefCell;
use std::fs::File;
use std::time::UNIX_EPOCH;

const HEADER: usize = 3;

thread_local! {
    static MAPS: RefCell<Vec<Mmap>> = const { RefCell::new(Vec::new()) };
}

/// Unmaps whatever `call` has mapped.
pub fn with_files<T>(call: impl FnOnce() -> T) -> T {
    let earlier = MAPS.with_borrow(Vec::len);
    let result = call();
    MAPS.with_borrow_mut(|maps| maps.truncate(earlier));
    result
}

request!(Bed {
    path: &'static str,
    /// When it was opened, the file had this many bytes, and had last changed at this time.
    size: usize,
    modified: f64,
    people: usize,
    /// `NULL` for all of them.
    rows: Option<Indices>,
    columns: Indices,
});

impl Bed {
    fn map(&self) -> Option<&'static [u8]> {
        let file = File::open(self.path).ok()?;
        let modified = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        // SAFETY: nothing else may shorten the file during a call.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        let is_same =
            map.len() == self.size && (modified.as_secs_f64() - self.modified).abs() < 1e-3;
        // SAFETY: the map stays until `with_files` ends, after every use that a call makes of it.
        let bytes = unsafe { std::slice::from_raw_parts(map.as_ptr(), map.len()) };
        MAPS.with_borrow_mut(|maps| maps.push(map));
        is_same.then_some(bytes)
    }

    pub fn height(&self) -> usize {
        self.rows.as_ref().map_or(self.people, |rows| rows.0.len())
    }

    /// The calls of some of the people are packed afresh.
    pub fn calls(&self, runtime: &Runtime) -> Outcome<Vec<Calls<'static>>> {
        const AT_ONCE: usize = 256;
        let bytes = self.map().ok_or_else(|| Failure::ChangedFile(self.path.into()))?;
        let (stride, rows, columns) =
            (self.people.div_ceil(4), self.rows.as_ref().map(|rows| &rows.0[..]), &self.columns.0);
        let is_within = columns.iter().all(|j| HEADER + (j + 1) * stride <= bytes.len())
            && rows.is_none_or(|rows| rows.iter().all(|&i| i < self.people));
        expected(is_within.then_some(()), "people and variants of the file")?;
        ensure_memory((rows.map_or(0, <[usize]>::len) * columns.len()) as f64 / 32.0)?;
        let people = self.people;
        let read = |&j: &usize| {
            let own = &bytes[HEADER + j * stride..][..stride];
            rows.map_or_else(|| Calls::new(own.into(), people), |rows| Calls::among(own, rows))
        };
        let parts = runtime.map(columns.chunks(AT_ONCE), columns.len() * stride, |part| {
            Ok(part.iter().map(read).collect::<Vec<_>>())
        })?;
        Ok(parts.into_iter().flatten().collect())
    }
}
