//! Calls into the Parquet library. Some damage makes it panic, which must be an error like any other.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use parquet::errors::ParquetError;

use crate::{Error, Result};

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the panics that [`decode`] catches from the program's panic hook, which would print them or abort.
/// All others reach that hook as before.
fn hide_caught_panics() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let earlier_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                earlier_hook(panic);
            }
        }));
    });
}

/// Runs the library on the file called `name`.
pub(super) fn decode<T>(name: &str, run: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    hide_caught_panics();
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IS_DECODING.set(false);
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(ParquetError::External(cause))) => {
            let inner = cause.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
            match cause.downcast_ref::<Error>().or_else(|| inner?.downcast_ref()) {
                Some(ours) => return Err(ours.clone()),
                None => cause.to_string(),
            }
        }
        Ok(Err(other)) => other.to_string(),
        Err(_) => "its data contradicts itself".into(),
    };
    Err(Error::input(format!(
        "{name} is cut short, damaged, or no Parquet file that can be read: {}",
        cause.escape_debug()
    )))
}
