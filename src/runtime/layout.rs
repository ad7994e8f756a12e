//! The principle by which files of boards and of coins are read.
//!
//! Every byte of a file is data, or a comment in the format's own syntax, or part of a layout that is certain, such as
//! a title, an index under an empty heading or a repeated header. Anything else is an error that names the line and
//! the cause.
//!
//! A file does not say what its layout is. So a reader has a short list of layouts, asks each whether it fits, and
//! gives those that do to [`only_reading`]. It never prefers the likelier of two.

use std::fmt::Display;

use crate::{Error, Message, Result, runtime::message::message};

/// What a file, or a part of it, comes to in one layout that fits it.
pub(crate) struct Reading<T> {
    /// It completes "… could be": `a header`.
    pub description: String,
    /// The option that chooses this reading: `--header`.
    pub option: Message,
    pub result: T,
}

impl<T> Reading<T> {
    pub fn new(description: impl Display, option: impl Into<Message>, result: T) -> Self {
        Self { description: description.to_string(), option: option.into(), result }
    }
}

/// The result on which all `readings` agree, or `None` if there are none. If some differ, the error names those, and
/// the options that choose. It starts with `subject`, which gives the place and what stands there:
///
/// ```text
/// arrays.csv:1: "0,1,2,3" could be a header or an array; say which with --header or --no-header
/// ```
pub(crate) fn only_reading<T: PartialEq>(
    subject: impl Display,
    readings: impl IntoIterator<Item = Reading<T>>,
) -> Result<Option<T>> {
    let mut distinct: Vec<Reading<T>> = vec![];
    for reading in readings {
        if distinct.iter().all(|known| known.result != reading.result) {
            distinct.push(reading);
        }
    }
    if distinct.len() < 2 {
        return Ok(distinct.pop().map(|only| only.result));
    }
    Err(ambiguous(subject, distinct.into_iter().map(|reading| (reading.description, reading.option))))
}

/// The error of [`only_reading`], for readings that are known to differ. Each has its description and its option.
pub(crate) fn ambiguous(
    subject: impl Display,
    readings: impl IntoIterator<Item = (impl Into<Message>, impl Into<Message>)>,
) -> Error {
    let (descriptions, options): (Vec<_>, Vec<_>) = readings.into_iter().unzip();
    Error::input(message!("{subject} could be ", Message::any_of(descriptions)))
        .and(message!("say which with ", Message::any_of(options)))
}

/// Whether `line` is the fence of a block of code in Markdown, perhaps with the name of a format.
pub(crate) fn is_fence(line: &[u8]) -> bool {
    line.trim_ascii_end().strip_prefix(b"```").is_some_and(|name| name.iter().all(u8::is_ascii_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(results: &[u8]) -> Result<Option<u8>> {
        let readings = results.iter().zip(["a", "b", "c"]);
        only_reading(
            "t:1: it",
            readings.map(|(&result, name)| Reading::new(name, format!("<{name}>"), result)),
        )
    }

    #[test]
    fn readings_that_agree_are_one() {
        assert_eq!(choose(&[]).unwrap(), None);
        assert_eq!(choose(&[7]).unwrap(), Some(7));
        assert_eq!(choose(&[7, 7, 7]).unwrap(), Some(7));
    }

    #[test]
    fn readings_that_differ_are_refused_with_their_options() {
        let error = choose(&[7, 7, 8]).unwrap_err();
        assert_eq!(error.to_string(), "t:1: it could be a or c; say which with <a> or <c>");
        let error = choose(&[7, 8, 9]).unwrap_err();
        assert_eq!(error.to_string(), "t:1: it could be a, b or c; say which with <a>, <b> or <c>");
    }
}
