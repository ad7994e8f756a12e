//! Keeps off stderr the panics that the library turns into errors, as it does those of Parquet's decoder on a damaged file.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

/// Runs `job`, and prints its panics only if one ends it.
pub fn hide_caught<T>(job: impl FnOnce() -> T) -> T {
    static REPORTS: Mutex<String> = Mutex::new(String::new());
    let reports = || REPORTS.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| reports().push_str(&format!("{panic}\n"))));
    let outcome = panic::catch_unwind(AssertUnwindSafe(job));
    drop(panic::take_hook());
    outcome.unwrap_or_else(|panic| {
        eprint!("{}", reports());
        panic::resume_unwind(panic)
    })
}
