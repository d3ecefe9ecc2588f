//! The calls into R that may jump. `entrypoint.c` holds a jump back until Rust has unwound.

use extendr_api::prelude::*;
use signlasso_core::base::error::{Error, Result, ensure_memory};
use std::ffi::c_void;

unsafe extern "C" {
    fn signlasso_is_interrupted() -> i32;
    fn signlasso_allocate(is_real: i32, length: isize, vector: *mut *mut c_void) -> i32;
    fn signlasso_values(vector: *mut c_void) -> *const c_void;
}

pub fn is_interrupted() -> bool {
    // SAFETY: the runtime polls on R's thread only.
    unsafe { signlasso_is_interrupted() != 0 }
}

/// A double or integer vector that the caller must overwrite.
pub fn allocate(is_real: bool, length: usize) -> Result<Robj> {
    ensure_memory(length as f64)?;
    let mut vector = std::ptr::null_mut();
    // SAFETY: on success `vector` is a new R object, which is protected before R allocates again.
    unsafe {
        let allocated = signlasso_allocate(is_real.into(), length as isize, &raw mut vector) != 0;
        allocated.then(|| Robj::from_sexp(vector.cast())).ok_or(Error::Interrupted)
    }
}

/// Asks for a read-only pointer, since R would copy a wrapped vector to give a writable one.
///
/// # Safety
/// `T` must be the vector's element type, and the vector must outlive the slice.
unsafe fn values<T>(vector: &Robj) -> Option<&'static [T]> {
    if vector.is_empty() {
        return Some(&[]);
    }
    unsafe {
        let first = signlasso_values(vector.get().cast());
        (!first.is_null()).then(|| std::slice::from_raw_parts(first.cast(), vector.len()))
    }
}

/// Borrows part of a request, which outlives every use that a call makes of it.
pub fn reals(vector: &Robj) -> Option<&'static [f64]> {
    // SAFETY: see above.
    vector.is_real().then(|| unsafe { values(vector) })?
}

/// As `reals`. R stores logicals as integers.
pub fn integers(vector: &Robj) -> Option<&'static [i32]> {
    // SAFETY: see above.
    matches!(vector.rtype(), Rtype::Integers | Rtype::Logicals)
        .then(|| unsafe { values(vector) })?
}
