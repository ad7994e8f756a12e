//! The start of a text, and whether it is long enough to show what the text is.

use super::{
    evidence,
    frame::{self, Nesting},
    json, list, table,
};
use crate::{
    coins::{
        InputFormat,
        number::{self, NumberMark},
        read::file_job::FileJob,
    },
    runtime::display,
};

pub(super) const SAMPLE_BYTES: usize = 64 << 10;
/// How far a header is followed, and how far a first object.
const MOST_SAMPLE_BYTES: usize = 4 << 20;
const MOST_OBJECT_BYTES: usize = 1 << 20;

/// The start of a text, and all else that bears on what it is.
#[derive(Clone, Copy)]
pub(super) struct TextSample<'a> {
    pub text: &'a [u8],
    /// Where the part starts whose layout is sought. Titles lie before it.
    pub start: usize,
    /// Whether the user says that this part starts with a header.
    pub header: Option<bool>,
    /// Whether the text ends here.
    pub is_whole: bool,
    /// The length of the whole text, if that is known.
    pub file_bytes: Option<u64>,
    pub file: &'a str,
    pub extension: Option<&'a str>,
    pub job: FileJob<'a>,
}

/// A line with its end, or a row of a table, which may take several.
#[derive(Clone, Copy)]
pub(super) struct SampleLine<'a> {
    pub start: usize,
    pub text: &'a [u8],
    /// It may go on past the sample.
    pub is_cut: bool,
}

impl<'a> TextSample<'a> {
    /// The lines that are neither empty nor comments.
    pub fn lines(self) -> impl Iterator<Item = SampleLine<'a>> + Clone {
        self.rows(None).filter(|line| !is_comment(line.text))
    }

    /// The lines that are not empty. In a table with a `separator`, one goes on until its quotes close.
    pub fn rows(self, separator: Option<u8>) -> impl Iterator<Item = SampleLine<'a>> + Clone {
        let row_at = move |start: usize| {
            let rest = &self.text[start..];
            let mut text = rest.split_inclusive(|&byte| byte == b'\n').next()?;
            if let Some(separator) = separator.filter(|_| !is_comment(text)) {
                text = &rest[..frame::row_end(rest, separator).unwrap_or(rest.len())];
            }
            Some(SampleLine { start, text, is_cut: !self.is_whole && text.len() == rest.len() })
        };
        let all = std::iter::successors(row_at(self.start), move |row| row_at(row.start + row.text.len()));
        all.filter(|row| !table::is_empty_row(row.text))
    }

    pub fn first_line(self) -> &'a [u8] {
        self.lines().next().map_or(&[], |line| line.text)
    }

    pub fn first_line_start(self) -> usize {
        self.lines().next().map_or(self.text.len(), |line| line.start)
    }

    /// The text below a title or a header.
    pub fn below(self, heading: SampleLine) -> Self {
        Self { start: heading.start + heading.text.len(), header: Some(false), ..self }
    }

    /// The place and the text of the first line, for a message.
    pub fn subject(self) -> String {
        let number = 1 + frame::count_lines(&self.text[..self.first_line_start()]);
        format!("{}:{number}: {}", self.file, display::quoted(self.first_line().trim_ascii()))
    }

    pub fn is_called_csv(self) -> bool {
        self.job.from == Some(InputFormat::Csv) || matches!(self.extension, Some("csv" | "tsv"))
    }

    pub fn stated_mark(self) -> NumberMark {
        self.job.thousands.map_or(NumberMark::Point, NumberMark::stated)
    }

    /// The mark that the user states, or else the decimal mark that one of the `cells` cannot do without: `1,5` has one,
    /// and `1,500` may not. If all numbers are like the latter, they show nothing.
    pub fn shown_mark(self, cells: impl Iterator<Item = &'a [u8]> + Clone) -> Option<NumberMark> {
        let is_cut = |cell: &[u8]| !self.is_whole && cell.as_ptr_range().end == self.text.as_ptr_range().end;
        let is_sure =
            |cell: &[u8]| matches!(number::parse(list::trim(cell), NumberMark::Unknown), Ok(Some(_)));
        let mut numbers = cells.filter(|cell| !is_cut(cell) && is_sure(cell));
        match self.job.thousands {
            Some(stated) => Some(NumberMark::stated(stated)),
            None if numbers.clone().any(|cell| cell.contains(&b',')) => Some(NumberMark::Comma),
            None if numbers.clone().any(|cell| cell.contains(&b'.')) => Some(NumberMark::Point),
            None => numbers.next().map(|_| NumberMark::Unknown),
        }
    }

    /// Whether more of the text is needed: it has shown only comments, or part of a wide header or of a first object.
    pub fn is_too_short(self) -> bool {
        let line = self.first_line().trim_ascii_start();
        let tokens = Vec::from_iter(evidence::tokens(line).take(4));
        let has_words = tokens.iter().any(|token| number::parse(token, NumberMark::Either).is_err());
        let may_be_header = list::opening(list::without_label(line)).is_none()
            && (line.is_empty() || has_words || tokens == [b"0", b"1", b"2", b"3"]);
        let record = self.text.trim_ascii_start();
        let record = record.strip_prefix(b"[").unwrap_or(record).trim_ascii_start();
        let is_in_object = json::is_object(record) && frame::value_end(record, Nesting::Alone).is_none();
        !self.is_whole
            && (may_be_header && self.lines().nth(1).is_none() && self.text.len() < MOST_SAMPLE_BYTES
                || is_in_object && self.text.len() < MOST_OBJECT_BYTES)
    }

    /// The memory for the columns of a header as wide as the first line, unless that starts with a value.
    pub fn column_bytes(self) -> u64 {
        const COLUMN_BYTES: u64 = 160;
        let line = self.first_line();
        let is_header = self.header == Some(true) || !evidence::starts_as_value(line) && line[0] != b' ';
        COLUMN_BYTES * line.iter().filter(|byte| is_header && b",;\t".contains(byte)).count() as u64
    }
}

/// Whether `line` is blank or a comment. A header may call its first column `#`.
pub(super) fn is_comment(line: &[u8]) -> bool {
    match list::trim(line) {
        [b'#', b'\t', names @ ..] if names.contains(&b'\t') => false,
        [b'#', b',' | b';' | b'|', ..] => false,
        line => frame::is_blank_or_comment(line),
    }
}
