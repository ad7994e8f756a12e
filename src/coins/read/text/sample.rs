//! The start of a text, and whether it is long enough to show what the text is.

use super::{
    evidence,
    frame::{self, Nesting},
    json, list, table,
};
use crate::{
    coins::{
        InputFormat,
        number::{self, Mark},
        read::file_job::FileJob,
    },
    runtime::display,
    simd::Isa,
};

pub(super) const SAMPLE_BYTES: usize = 64 << 10;
/// How far a header is followed, and how far a first object.
const MOST_SAMPLE_BYTES: usize = 4 << 20;
const MOST_OBJECT_BYTES: usize = 1 << 20;

/// The start of a text, and all else that bears on what it is.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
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
    pub isa: Isa,
}

impl<'a> Sample<'a> {
    /// The lines that hold something, with their offsets.
    pub fn lines(self) -> impl Iterator<Item = (usize, &'a [u8])> + Clone {
        let lines = self.text[self.start..].split(|&byte| byte == b'\n');
        let placed = lines
            .scan(self.start, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)));
        placed.filter(|(_, line)| !table::is_empty_row(line) && !is_comment(line))
    }

    /// Whether the sample may end before the `part` of it at `offset` does.
    pub fn is_cut(self, offset: usize, part: &[u8]) -> bool {
        !self.is_whole && offset + part.len() == self.text.len()
    }

    /// The text below one of [`Self::lines`], which is a heading.
    pub fn below(self, (offset, line): (usize, &[u8])) -> Self {
        Self { start: (offset + line.len() + 1).min(self.text.len()), header: Some(false), ..self }
    }

    /// The place and the text of the first line from `start` on, for a message.
    pub fn subject(self, start: usize) -> String {
        let (offset, line) = Self { start, ..self }.lines().next().unwrap_or((start, &[]));
        let number = 1 + frame::count_lines(&self.text[..offset]);
        format!("{}:{number}: {}", self.file, display::quoted(line.trim_ascii()))
    }

    pub fn is_called_csv(self) -> bool {
        self.job.from == Some(InputFormat::Csv) || matches!(self.extension, Some("csv" | "tsv"))
    }

    pub fn stated_mark(self) -> Mark {
        self.job.thousands.map_or(Mark::Point, Mark::stated)
    }

    pub fn count_values(self, line: &[u8]) -> u64 {
        list::count_values(list::trim(line), self.stated_mark())
    }

    /// The mark that the user states, or else the decimal mark that one of the `cells` cannot do without: `1,5` has one,
    /// and `1,500` may not. If all numbers are like the latter, they show nothing.
    pub fn shown_mark(self, cells: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Mark> {
        let is_whole =
            |cell: &&[u8]| self.is_whole || cell.as_ptr_range().end != self.text.as_ptr_range().end;
        let is_sure = |cell: &&[u8]| matches!(number::parse(list::trim(cell), Mark::Unknown), Ok(Some(_)));
        let numbers = cells.filter(is_whole).filter(is_sure);
        let shows = |byte: u8, mark: Mark| numbers.clone().any(|cell| cell.contains(&byte)).then_some(mark);
        let shown = || {
            shows(b',', Mark::Comma)
                .or(shows(b'.', Mark::Point))
                .or(numbers.clone().next().map(|_| Mark::Unknown))
        };
        self.job.thousands.map(Mark::stated).or_else(shown)
    }

    /// The same for what stands between semicolons or tabs, as spreadsheets with decimal commas save it.
    pub fn mark_in_cells(self) -> Option<Mark> {
        let lines = self.lines().filter(|(_, line)| line.contains(&b';') || line.contains(&b'\t'));
        self.shown_mark(lines.flat_map(|(_, line)| line.split(|byte| b";\t[]\"".contains(byte))))
    }

    /// Whether more of the text is needed: it has shown only comments, or part of a wide header, or a first
    /// object whose id or list may be yet to come.
    pub fn is_too_short(self) -> bool {
        let mut lines = self.lines();
        let may_be_header = |line: &[u8]| {
            let tokens = Vec::from_iter(evidence::tokens(line).take(4));
            let has_words = tokens.iter().any(|token| number::parse(token, Mark::Either).is_err());
            list::opening(list::without_label(line.trim_ascii_start())).is_none()
                && (has_words || tokens == [b"0", b"1", b"2", b"3"])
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
}

/// Whether `line` is blank or a comment. A header may call its first column `#`.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let line = list::trim(line);
    let is_header = match line {
        [b'#', b'\t', names @ ..] => names.contains(&b'\t'),
        _ => matches!(line, [b'#', b',' | b';' | b'|', ..]),
    };
    frame::is_blank_or_comment(line) && !is_header
}
