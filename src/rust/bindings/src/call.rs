//! Runs one call with its threads and interrupts, and turns every failure into a value.

use crate::input::Args;
use extendr_api::prelude::*;
use signlasso_core::error::{Error, Result};
use signlasso_core::runtime::Runtime;
use std::panic::{AssertUnwindSafe, catch_unwind};

unsafe extern "C" {
    fn signlasso_is_interrupted() -> i32;
}

/// Failures are returned, never thrown: extendr would hand their text to R as a format string.
pub fn guarded(args: &List, job: impl FnOnce(&Args, &Runtime) -> Result<List>) -> List {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let args = Args::new(args);
        // SAFETY: the runtime polls on R's thread only, and the C function never jumps out.
        let runtime =
            Runtime::new(args.count("threads"), || unsafe { signlasso_is_interrupted() != 0 });
        job(&args, &runtime)
    }));
    match outcome {
        Ok(Ok(result)) => result,
        Ok(Err(Error::Interrupted)) => list!(failure = "interrupted"),
        Ok(Err(Error::OutOfMemory { bytes })) => list!(failure = "memory", bytes = bytes),
        Ok(Err(Error::NotFinite { row, column })) => {
            list!(failure = "not_finite", row = row as i32 + 1, column = column as i32 + 1)
        }
        Ok(Err(Error::OutOfRange { column })) => {
            list!(failure = "out_of_range", column = column as i32 + 1)
        }
        Ok(Err(Error::Invalid { argument, reason })) => {
            list!(failure = "invalid", argument = argument, reason = reason)
        }
        Err(_) => list!(failure = "internal"),
    }
}

#[extendr]
fn available_cores() -> i32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as i32)
}

extendr_module! {
    mod call;
    fn available_cores;
}
