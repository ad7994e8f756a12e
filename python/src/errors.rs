//! The library's errors and warnings as Python's. `gigalife._messages` rewords them.

use std::{error::Error as _, io, str::FromStr};

use gigalife::{Error, ErrorKind};
use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyTimeoutError, PyValueError},
    prelude::*,
};

const MESSAGES: &str = "gigalife._messages";

/// The message of `error`, with the names of arguments where it has flags.
pub fn reworded(py: Python<'_>, error: &Error) -> PyResult<String> {
    py.import(MESSAGES)?
        .call_method1("reword", (crate::wording::with_arguments(&error.message()),))?
        .extract()
}

pub fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    py.import(MESSAGES)?.call_method1("warn", (message,)).map(drop)
}

pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let message = match reworded(py, error) {
        Ok(message) => message,
        Err(failure) => return failure,
    };
    let errno = error.source().and_then(|source| source.downcast_ref::<io::Error>()?.raw_os_error());
    // With a number, OSError picks its own subclass, such as FileNotFoundError.
    match (error.kind(), error.io_kind(), errno) {
        (_, Some(io::ErrorKind::OutOfMemory), _) => PyMemoryError::new_err(message),
        (_, _, Some(errno)) => PyOSError::new_err((errno, message)),
        (_, Some(io::ErrorKind::StorageFull), _) => PyOSError::new_err((libc::ENOSPC, message)),
        (ErrorKind::Io | ErrorKind::OutputClosed, ..) => PyOSError::new_err(message),
        (ErrorKind::TimeLimit, ..) => PyTimeoutError::new_err(message),
        (ErrorKind::Interrupted, ..) => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Reads a rule, or one of the names of an enum.
pub fn parse<T: FromStr<Err = Error>>(py: Python<'_>, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| exception(py, &error))
}

/// The same for an argument that may be left out.
pub fn parse_some<T: FromStr<Err = Error>>(py: Python<'_>, text: Option<String>) -> PyResult<Option<T>> {
    text.map(|text| parse(py, &text)).transpose()
}
