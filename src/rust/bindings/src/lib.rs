//! R's entry points. Each takes one typed request and returns a list.

#[macro_use]
mod request;

mod arguments;
mod entries;
mod failure;
mod genotypes;
mod memory;
mod output;

use extendr_api::SEXP;
use extendr_api::prelude::*;
use failure::Failure;
use request::Field;
use signlasso_core::base::runtime::Runtime;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Failures are returned, never thrown: extendr would hand their text to R as a format string.
///
/// # Safety
/// The arguments must be R objects that stay protected for the whole call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn signlasso_run(entry: SEXP, request: SEXP, threads: SEXP) -> SEXP {
    let run = || {
        // SAFETY: as the caller promises.
        let [entry, request, threads] =
            [entry, request, threads].map(|s| unsafe { Robj::from_sexp(s) });
        let runtime = Runtime::new(usize::read(&threads)?, memory::is_interrupted);
        entries::run(<&str>::read(&entry)?, &request, &runtime)
    };
    let outcome = genotypes::with_files(|| catch_unwind(AssertUnwindSafe(run)))
        .unwrap_or(Err(Failure::Panic));
    // SAFETY: the result is handed to R with no allocation in between.
    unsafe { outcome.unwrap_or_else(Failure::describe).get() }
}
