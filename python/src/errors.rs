//! The library's errors and warnings as Python's.

use std::{error::Error as _, io, str::FromStr};

use gigalife::{Error, ErrorKind, Message};
use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyTimeoutError, PyValueError},
    prelude::*,
};

use crate::wording::Api;

pub fn warn(py: Python<'_>, message: &Message, api: Api) -> PyResult<()> {
    py.import("gigalife._warnings")?.call_method1("warn", (message.worded(&api),)).map(drop)
}

pub fn exception(error: &Error, api: Api) -> PyErr {
    let message = error.message().worded(&api);
    let errno = error.source().and_then(|source| source.downcast_ref::<io::Error>()?.raw_os_error());
    match (error.kind(), error.io_kind(), errno) {
        (_, Some(io::ErrorKind::OutOfMemory), _) => PyMemoryError::new_err(message),
        // With a number, OSError picks its own subclass, such as FileNotFoundError, and prints the number itself.
        (_, _, Some(errno)) => {
            let message = message.replace(&format!(" (os error {errno})"), "");
            // The codes of Windows are the fourth argument, from which Python works out the first.
            if cfg!(windows) {
                PyOSError::new_err((0, message, None::<()>, errno))
            } else {
                PyOSError::new_err((errno, message))
            }
        }
        (_, Some(io::ErrorKind::StorageFull), _) => PyOSError::new_err((libc::ENOSPC, message)),
        (ErrorKind::Io | ErrorKind::OutputClosed, ..) => PyOSError::new_err(message),
        (ErrorKind::TimeLimit, ..) => PyTimeoutError::new_err(message),
        (ErrorKind::Interrupted, ..) => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Reads a rule, or one of the names of an enum.
pub fn parse<T: FromStr<Err = Error>>(text: &str) -> PyResult<T> {
    text.parse().map_err(|error| exception(&error, Api::Run))
}

/// The same for an argument that may be left out.
pub fn parse_optional<T: FromStr<Err = Error>>(text: Option<String>) -> PyResult<Option<T>> {
    text.as_deref().map(parse).transpose()
}

/// An empty list with room for `count` items, or a `MemoryError`. A list that failed to grow would abort the process.
pub fn preallocated<T>(count: u64, what: &str, advice: &str) -> PyResult<Vec<T>> {
    let mut list = vec![];
    let reserved = list.try_reserve_exact(usize::try_from(count).unwrap_or(usize::MAX));
    reserved.map_err(|_| PyMemoryError::new_err(format!("{count} {what} do not fit in memory; {advice}")))?;
    Ok(list)
}
