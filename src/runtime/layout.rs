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

/// The place of a column's name in a series such as `c0,c1,c2`, and the text around that place, which all names of
/// the series share.
#[derive(Clone, Copy)]
pub(crate) struct SeriesMember<'a> {
    before: &'a str,
    pub place: u64,
    after: &'a str,
}

impl<'a> SeriesMember<'a> {
    /// By its last number: `c12`, `coin[12]` or `12`.
    pub fn by_number(name: &'a str) -> Option<Self> {
        let up_to_number = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let before = up_to_number.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let place = up_to_number[before.len()..].parse().ok()?;
        Some(Self { before, place, after: &name[up_to_number.len()..] })
    }

    /// By the letters at its end, which count as a spreadsheet's do: `b`, `coin_b`, `coinB` or `AB`.
    pub fn by_letters(name: &'a str) -> Option<Self> {
        const MOST_LETTERS: usize = 3;
        let is_upper = name.ends_with(|last: char| last.is_ascii_uppercase());
        let before = name.trim_end_matches(|letter: char| {
            letter.is_ascii_alphabetic() && letter.is_uppercase() == is_upper
        });
        let letters = &name[before.len()..];
        let add = |place, letter: u8| place * 26 + u64::from(letter.to_ascii_lowercase() - b'a' + 1);
        let is_short = (1..=MOST_LETTERS).contains(&letters.len());
        is_short.then(|| Self { before, place: letters.bytes().fold(0, add), after: "" })
    }

    pub fn pattern(self) -> (&'a str, &'a str) {
        (self.before, self.after)
    }

    /// How far the name `second` lies after `first`, if they are of one series.
    pub fn step(first: &'a str, second: &'a str) -> Option<i128> {
        [Self::by_number, Self::by_letters].into_iter().find_map(|member_of| {
            let (first, second) = (member_of(first)?, member_of(second)?);
            (first.pattern() == second.pattern()).then(|| i128::from(second.place) - i128::from(first.place))
        })
    }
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
