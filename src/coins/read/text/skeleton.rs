//! What the JSON records of a file have in common. A program writes the same keys and punctuation in each, so a record
//! that matches them needs no parsing but that of its values.

use std::ops::Range;

use memchr::memchr3;

pub(super) struct Skeleton {
    /// The text before each value, and the value's column.
    members: Vec<(Vec<u8>, usize)>,
    tail: Vec<u8>,
}

impl Skeleton {
    /// The skeleton of `record`, whose `values` lie at these places and are of these columns.
    pub fn of(record: &[u8], values: impl IntoIterator<Item = (Range<usize>, usize)>) -> Self {
        let mut members = vec![];
        let mut end = 0;
        for (place, column) in values {
            members.push((record[end..place.start].to_vec(), column));
            end = place.end;
        }
        Self { members, tail: record[end..].to_vec() }
    }

    /// The length of the record that `text` starts with, if it has this skeleton. `read_value` gets a column and the text
    /// from its value on, and returns the value's length.
    #[inline]
    pub fn read(
        &self,
        text: &[u8],
        mut read_value: impl FnMut(usize, &[u8]) -> Option<usize>,
    ) -> Option<usize> {
        let mut rest = text;
        for (lead, column) in &self.members {
            rest = after(rest, lead)?;
            rest = &rest[read_value(*column, rest)?..];
        }
        Some(text.len() - after(rest, &self.tail)?.len())
    }
}

/// What follows `start` in `text`. Starts are so short that a call to compare them would cost more than this loop.
#[inline]
fn after<'a>(text: &'a [u8], start: &[u8]) -> Option<&'a [u8]> {
    let (own, rest) = text.split_at_checked(start.len())?;
    own.iter().zip(start).all(|(own, due)| own == due).then_some(rest)
}

/// The length of the number, word, or string without escapes that `text` starts with.
#[inline]
pub(super) fn scalar_len(text: &[u8]) -> Option<usize> {
    if let [b'"', inside @ ..] = text {
        return memchr3(b'"', b'\\', b'\n', inside).filter(|&len| inside[len] == b'"').map(|len| len + 2);
    }
    let len =
        text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.'))?;
    (len > 0).then_some(len)
}
