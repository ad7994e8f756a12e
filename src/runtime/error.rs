//! The library's one error type.

use std::{
    fmt::{self, Display},
    io,
    panic::AssertUnwindSafe,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{Message, RustWording, runtime::message::message};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names the file, the place, the cause and the option that would help.
///
/// The message is complete: it includes that of its [`source`](std::error::Error::source). `Display` names options as
/// the fields of this crate; a program with other names for them words the [`message`](Self::message) itself.
#[derive(Debug, Clone)]
pub struct Error(Box<ErrorDetails>);

#[derive(Debug, Clone)]
struct ErrorDetails {
    kind: ErrorKind,
    problem: Message,
    advice: Vec<Message>,
    /// The memory that was asked for at once, if the failure is that it was not there.
    wanted_bytes: Option<u64>,
    /// `OutOfMemory` or `StorageFull`, if the failure is a lack of memory or disk.
    lack: Option<io::ErrorKind>,
    /// Nothing changes the source, so a panic cannot leave it half changed.
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

/// An error as it travels between ranks: its kind, its problem, its advice, the system's code and
/// the index of its lack.
pub(crate) type SentError = (ErrorKind, Message, Vec<Message>, Option<i32>, Option<usize>);

const LACKS: [io::ErrorKind; 2] = [io::ErrorKind::OutOfMemory, io::ErrorKind::StorageFull];

/// What kind of failure an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

impl Error {
    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong and what would help, with the options that it mentions as data.
    pub fn message(&self) -> Message {
        self.0.advice.iter().fold(self.0.problem.clone(), Message::and)
    }

    /// The kind of the I/O error that caused this failure, if one did. A [limit](ErrorKind::Limit) that is a lack of
    /// memory has `OutOfMemory`, and one of disk has `StorageFull`.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.source.as_ref().map(|source| source.kind()).or(self.0.lack)
    }

    pub(crate) fn new(kind: ErrorKind, problem: impl Into<Message>) -> Self {
        Self(Box::new(ErrorDetails {
            kind,
            problem: problem.into(),
            advice: vec![],
            wanted_bytes: None,
            lack: None,
            source: None,
        }))
    }

    pub(crate) fn input(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// Bad input on a line of a text file, counted from 1.
    pub(crate) fn at_line(name: &str, line: u64, cause: impl Into<Message>) -> Self {
        Self::input(message!("{name}:{line}: ", cause))
    }

    pub(crate) fn options(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Options, message)
    }

    pub(crate) fn limit(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// A failed `action` ("read", "write") on `name`. One of our own errors that has travelled
    /// through `Read` or `Write` comes out as it went in.
    pub(crate) fn io(action: &str, name: impl Into<Message>, cause: io::Error) -> Self {
        cause.downcast::<Self>().unwrap_or_else(|cause| {
            let closed = cause.kind() == io::ErrorKind::BrokenPipe;
            let kind = if closed { ErrorKind::OutputClosed } else { ErrorKind::Io };
            Self::new(kind, message!("cannot {action} ", name, ": {cause}")).caused_by(Some(cause))
        })
    }

    fn caused_by(mut self, source: Option<io::Error>) -> Self {
        self.0.source = source.map(|source| Arc::new(AssertUnwindSafe(source)));
        self
    }

    /// The same failure, as a lack of `bytes` of memory.
    pub(crate) fn wanting(mut self, bytes: Option<u64>) -> Self {
        self.0.wanted_bytes = bytes;
        if bytes.is_some() { self.lacking(io::ErrorKind::OutOfMemory) } else { self }
    }

    /// The same failure, as a lack of memory or disk.
    pub(crate) fn lacking(mut self, lack: io::ErrorKind) -> Self {
        self.0.lack = Some(lack);
        self
    }

    pub(crate) fn wanted_bytes(&self) -> Option<u64> {
        self.0.wanted_bytes
    }

    /// The same failure, with advice after it.
    pub(crate) fn and(mut self, advice: impl Into<Message>) -> Self {
        self.0.advice.push(advice.into());
        self
    }

    /// The same problem and advice, as bad input at `place`: a file's name, with or without a line.
    pub(crate) fn found_in(mut self, place: impl Into<Message>) -> Self {
        self.0.kind = ErrorKind::Input;
        self.0.problem = message!(place, ": ", self.0.problem);
        self
    }

    /// The message without its advice.
    pub(crate) fn problem(&self) -> &Message {
        &self.0.problem
    }

    pub(crate) fn into_sent(self) -> SentError {
        let ErrorDetails { kind, problem, advice, source, lack, .. } = *self.0;
        let code = source.and_then(|source| source.raw_os_error());
        (kind, problem, advice, code, LACKS.iter().position(|&known| Some(known) == lack))
    }

    pub(crate) fn from_sent((kind, problem, advice, code, lack): SentError) -> Self {
        let mut error = Self::new(kind, problem);
        error.0.advice = advice;
        error.0.lack = lack.map(|index| LACKS[index]);
        error.caused_by(code.map(io::Error::from_raw_os_error))
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message().worded(&RustWording))
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.message()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0.source.as_deref()?.0)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
