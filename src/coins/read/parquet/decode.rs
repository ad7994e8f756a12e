//! Calls into the Parquet library. Some damage makes it panic, which must be an error like any other.

use std::panic::{self, AssertUnwindSafe};

use parquet::errors::ParquetError;

use crate::{Error, Result};

/// Runs the library on the file called `name`. The host's panic hook sees a panic before it is caught.
pub(super) fn decode<T>(name: &str, run: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match panic::catch_unwind(AssertUnwindSafe(run)) {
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
