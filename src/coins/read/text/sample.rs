//! The start of a text, and whether it is long enough to show what the text is.

use super::{
    frame::{self, Nesting},
    json,
    list::{self, ListReader},
    table,
};
use crate::{
    coins::{coin_buffer::CoinBuffer, number::Mark, read::file_job::FileJob},
    simd::Isa,
};

pub(super) const SAMPLE_BYTES: usize = 64 << 10;
/// How far a header is followed, and how far a first object.
const MOST_SAMPLE_BYTES: usize = 4 << 20;
const MOST_OBJECT_BYTES: usize = 1 << 20;
const NUMBERED_HEADER: &[u8] = b"0,1,2,3,";

/// The start of a text, and all else that bears on what it is.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub text: &'a [u8],
    /// Whether the text ends here.
    pub is_whole: bool,
    /// The length of the whole text, if that is known.
    pub file_bytes: Option<u64>,
    pub file: &'a str,
    pub extension: Option<&'a str>,
    pub job: FileJob<'a>,
    pub isa: Isa,
}

impl<'a> Sample<'a> {
    /// The lines that hold something, with their offsets.
    pub fn lines(self) -> impl Iterator<Item = (usize, &'a [u8])> + Clone {
        let lines = self.text.split(|&byte| byte == b'\n');
        let placed =
            lines.scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)));
        placed.filter(|(_, line)| !table::is_empty_row(line) && !is_comment(line))
    }

    pub fn is_cut(self, (offset, line): (usize, &[u8])) -> bool {
        !self.is_whole && offset + line.len() == self.text.len()
    }

    /// Where the text goes on after one of [`Self::lines`].
    pub fn after(self, (offset, line): (usize, &[u8])) -> usize {
        (offset + line.len() + 1).min(self.text.len())
    }

    /// The file's name and the line of `offset`, for a message.
    pub fn place(self, offset: usize) -> String {
        format!("{}:{}", self.file, 1 + frame::count_lines(&self.text[..offset]))
    }

    /// Whether more of the text is needed: it has shown only comments, or part of a wide header, or a first
    /// object whose id or list may be yet to come.
    pub fn is_too_short(self) -> bool {
        let mut lines = self.lines();
        let may_be_header = |line: &[u8]| {
            let start = &line[..line.len().min(200)];
            !matches!(list::without_label(line.trim_ascii_start()), [b'[' | b'{' | b'(', ..])
                && (start.starts_with(NUMBERED_HEADER) || !self.are_coins(whole_tokens(start)))
        };
        let may_have_id = || {
            let record = self.text.trim_ascii_start();
            let record = record.strip_prefix(b"[").unwrap_or(record).trim_ascii_start();
            json::is_object(record)
                && frame::value_end(record, Nesting::Alone).is_none()
                && (memchr::memmem::find(record, b"\"id\"").is_none() || !record.contains(&b'['))
        };
        match (lines.next(), lines.next()) {
            _ if self.is_whole || self.text.len() >= MOST_SAMPLE_BYTES => false,
            _ if self.text.len() < MOST_OBJECT_BYTES && may_have_id() => true,
            (Some((_, first)), None) => may_be_header(first),
            (first, _) => first.is_none(),
        }
    }

    /// What it takes to know the columns of a header as wide as the first line.
    pub fn column_bytes(self) -> u64 {
        const COLUMN_BYTES: u64 = 160;
        let is_header = |&(_, line): &(usize, &[u8])| {
            self.job.header == Some(true)
                || line.first().is_some_and(|first| !b"0123456789+-.[({ ".contains(first))
        };
        let header = self.lines().next().filter(is_header).map_or(&[][..], |(_, line)| line);
        COLUMN_BYTES * header.iter().filter(|byte| b",;\t".contains(byte)).count() as u64
    }

    /// Whether one of [`Self::lines`] is an array without brackets, as far as the sample shows it.
    pub fn reads_as_array(self, placed @ (_, line): (usize, &[u8])) -> bool {
        self.are_coins(if self.is_cut(placed) { whole_tokens(line) } else { line })
    }

    fn are_coins(self, items: &[u8]) -> bool {
        let lists = ListReader::new(self.isa, Mark::Either);
        !items.contains(&b'"') && lists.items(items, &mut CoinBuffer::default()).is_ok()
    }
}

/// Drops the last token of a line that is cut, unless it is the only one.
fn whole_tokens(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| b",; \t".contains(byte)).unwrap_or(line.len())]
}

/// Whether `line` is blank or a comment. A header may call its first column `#`.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let line = list::trim(line);
    frame::is_blank_or_comment(line) && !matches!(line, [b'#', b',' | b';', ..])
}
