//! What is wrong with one array. A reader finds a [`Flaw`], which is only the cause. With its place that becomes a
//! [`ArrayFault`]. Workers see only their piece of a file, so the place is counted from the start of the file later.

use std::fmt::{Display, Write};

use serde::{Deserialize, Serialize};

use super::number::BadValue;
use crate::{
    Error, ErrorKind, Message, Setting,
    runtime::{display, message::message},
};

/// Why an array is bad.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Flaw {
    pub cause: Message,
    /// The address of the token to blame, which gives its line in a record of several.
    pub token_address: Option<usize>,
    /// A value is nothing like a number, so its column or line may hold no coins at all.
    pub is_no_number: bool,
}

impl Flaw {
    #[cold]
    pub fn new(cause: impl Into<Message>) -> Self {
        Self { cause: cause.into(), token_address: None, is_no_number: false }
    }

    #[cold]
    pub fn of_token(token: &[u8], cause: impl Into<Message>) -> Self {
        Self::new(message!(display::quoted(token) + " ", cause)).at(token)
    }

    /// The flaw of a value that a message shows as `shown`.
    #[cold]
    pub fn of_value(shown: impl Display, bad: BadValue) -> Self {
        let mut cause = String::with_capacity(64);
        let _ = write!(cause, "{shown} {}", bad.cause());
        Self { is_no_number: matches!(bad, BadValue::NoNumber | BadValue::Thousands), ..Self::new(cause) }
    }

    pub fn at(self, token: &[u8]) -> Self {
        Self { token_address: Some(token.as_ptr().addr()), ..self }
    }

    /// Adds words to the end of the cause.
    pub fn then(self, more: impl Into<Message>) -> Self {
        Self { cause: self.cause.then(more), ..self }
    }

    pub fn and(self, advice: impl Into<Message>) -> Self {
        Self { cause: self.cause.and(advice), ..self }
    }
}

/// How grave an [`ArrayFault`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum FaultKind {
    /// The array is solved, and one of its labels is wrong.
    UnreadableLabel,
    /// The array cannot be read.
    Bad,
    /// The array is sound, but the job's options cannot handle it. No job goes on past that.
    Refused,
}

/// What is wrong with an array, and where it is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ArrayFault {
    /// The number of lines or rows before the array: in its piece at first, and then in its file.
    pub place: u64,
    pub cause: Message,
    pub kind: FaultKind,
    /// The memory that it lacked, if that is why it was refused.
    pub wanted_bytes: Option<u64>,
}

impl ArrayFault {
    pub fn bad(place: u64, flaw: Flaw) -> Self {
        Self { place, cause: flaw.cause, kind: FaultKind::Bad, wanted_bytes: None }
    }

    pub fn unreadable_label(place: u64, cause: Message) -> Self {
        Self { place, cause, kind: FaultKind::UnreadableLabel, wanted_bytes: None }
    }

    /// What it takes in a list that may have doubled, with the allocator's own bytes.
    pub fn memory_bytes(&self) -> u64 {
        (2 * size_of::<Self>() + self.cause.heap_bytes()) as u64
    }

    /// Gives a place to a passed limit. Other errors are not an array's fault.
    pub fn refusal(place: u64, error: Error) -> Result<Self, Error> {
        match error.kind() {
            ErrorKind::Limit => Ok(Self {
                place,
                cause: error.message(),
                kind: FaultKind::Refused,
                wanted_bytes: error.wanted_bytes(),
            }),
            _ => Err(error),
        }
    }
}

/// A file, as messages name it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct FileLabel {
    pub name: String,
    /// Whether places in the file are lines, as opposed to rows.
    pub is_text: bool,
}

impl FileLabel {
    pub fn error(&self, ArrayFault { place, cause, kind, wanted_bytes }: &ArrayFault) -> Error {
        let name = &self.name;
        let kind = if *kind == FaultKind::Refused { ErrorKind::Limit } else { ErrorKind::Input };
        // A file may have millions of bad arrays, so the place is put together in one allocation.
        let mut number = itoa::Buffer::new();
        let place = match self.is_text {
            true => [&**name, ":", number.format(place + 1), ": "].concat(),
            false => [&**name, ": row ", number.format(*place), " (counted from 0): "].concat(),
        };
        Error::new(kind, message!(place, cause)).wanting(*wanted_bytes)
    }
}

/// What the user hears of while the job goes on.
#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Warning(Message),
    BadArray(FileLabel, ArrayFault),
}

/// The refusal of a lone input that `is` something that cannot be cut up.
pub(super) fn unshareable(name: &str, is: &str) -> Error {
    Error::options(message!(
        "ranks cannot share {name}, which {is}: ",
        Setting::Mpi,
        " splits an uncompressed file of one array a line, a 2-D .npy file, or several files"
    ))
}
