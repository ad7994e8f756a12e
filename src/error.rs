//! The library's one error type.

use std::{fmt::Display, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names the file, the place, the cause and the option that would help.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What kind of failure an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is malformed, damaged or ambiguous, or holds something that is not supported.
    Input,
    /// The options are malformed or contradict each other.
    Options,
    /// A read or a write failed.
    Io,
    /// The job needs more memory, disk or time than it may have, or passes a stated limit.
    Limit,
    /// The [`Monitor`](crate::Monitor) asked the job to stop.
    Interrupted,
    /// The time limit ran out. Progress is saved, and the same job can go on.
    TimeLimit,
    /// The output is a pipe, and its reader has left.
    OutputClosed,
}

impl ErrorKind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Input,
        Self::Options,
        Self::Io,
        Self::Limit,
        Self::Interrupted,
        Self::TimeLimit,
        Self::OutputClosed,
    ];
}

impl Error {
    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// Bad input on a line of a text file, counted from 1.
    pub(crate) fn at_line(name: &str, line: u64, cause: impl Display) -> Self {
        Self::input(format!("{name}:{line}: {cause}"))
    }

    pub(crate) fn options(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Options, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// A failed `action` ("read", "write") on `name`. One of our own errors that has travelled
    /// through `Read` or `Write` comes out as it went in.
    pub(crate) fn io(action: &str, name: impl Display, cause: io::Error) -> Self {
        cause.downcast::<Self>().unwrap_or_else(|cause| {
            let closed = cause.kind() == io::ErrorKind::BrokenPipe;
            let kind = if closed { ErrorKind::OutputClosed } else { ErrorKind::Io };
            Self::new(kind, format!("cannot {action} {name}: {cause}"))
        })
    }

    /// The same failure, with advice after it.
    pub(crate) fn and(self, advice: impl Display) -> Self {
        Self::new(self.kind, format!("{}; {advice}", self.message))
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
