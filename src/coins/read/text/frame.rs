//! Where one record of a text ends and the next begins.

use memchr::{memchr, memchr2, memchr3, memrchr};

use super::{evidence::CellContent, list, table};
use crate::{
    coins::number::NumberMark,
    runtime::{layout::is_fence, spreadsheet},
};

/// What ends a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RecordEnd {
    /// A list a line. One in brackets goes on until they close.
    Lines,
    /// A row a line. A quoted cell goes on until its quote closes.
    Table { separator: u8 },
    /// Lists or objects, on their own or in an outer list.
    Json,
    /// A count, and then that many values.
    Judge(JudgeLayout),
    /// The whole text is one record.
    Column,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct JudgeLayout {
    /// Whether the values are on the line after their count, and not on as many lines as they take.
    pub on_one_line: bool,
    /// Whether a count of 0 at the very end only marks that end.
    pub may_close_with_zero: bool,
    /// The number of cases, if the first line gives it.
    pub total: Option<u64>,
    /// What the marks in numbers are, which bears on how many values a line has.
    pub mark: NumberMark,
}

/// What a text starts with, and its length in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    Record(usize),
    /// This many bytes between records.
    Gap(usize),
}

/// All that framing must know of the text before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Framer {
    pub syntax: RecordEnd,
    pub in_outer_list: bool,
    /// The number of values that were taken out of the next record, because it is long.
    pub taken_values: u64,
    /// Rows of separators alone could be empty arrays. A run of them is then one record, unless it ends the text.
    pub doubts_empty_rows: bool,
}

/// How much of its file a text is known to cover.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Partial,
    /// The text ends with a record, and the file goes on.
    WholeRecords,
    ToTheEnd,
}

impl Framer {
    pub fn new(syntax: RecordEnd) -> Self {
        Self { syntax, in_outer_list: false, taken_values: 0, doubts_empty_rows: false }
    }

    /// Returns `None` if `text` is empty, or if it takes more text to tell.
    #[inline]
    pub fn next(&mut self, text: &[u8], extent: Extent) -> Option<Frame> {
        text.first()?;
        if self.doubts_empty_rows && table::starts_with_separators_alone(text) {
            return empty_rows(text, extent);
        }
        let at_end = extent != Extent::Partial;
        let or_all = |end: Option<usize>| end.or(at_end.then_some(text.len()));
        let line_end = |from: usize| or_all(memchr(b'\n', &text[from..]).map(|at| from + at + 1));
        let mut end = match self.syntax {
            RecordEnd::Table { separator } => return or_all(row_end(text, separator)).map(Frame::Record),
            RecordEnd::Json => return self.next_json(text, extent),
            RecordEnd::Column => return or_all(None).map(Frame::Record),
            RecordEnd::Lines | RecordEnd::Judge(_) => line_end(0)?,
        };
        let line = list::trim(&text[..end]);
        if is_blank_or_comment(line) {
            return Some(Frame::Gap(end));
        }
        let next_line =
            |end: &mut usize| line_end(*end).map(|next| &text[std::mem::replace(end, next)..next]);
        if let RecordEnd::Judge(JudgeLayout { on_one_line, may_close_with_zero, mark, .. }) = self.syntax {
            let is_last =
                || text[end..].split(|&byte| byte == b'\n').map(list::trim).all(is_blank_or_comment);
            if may_close_with_zero && line == b"0" && extent != Extent::WholeRecords && is_last() {
                return at_end.then_some(Frame::Gap(end));
            }
            let count = split_count(line).map_or(0, |(count, _)| count);
            let mut values = self.taken_values + list::count_values(line, mark).saturating_sub(1);
            while values < count && (end < text.len() || !at_end) {
                let line = list::trim(next_line(&mut end)?);
                if is_blank_or_comment(line) {
                    continue;
                }
                if on_one_line {
                    break;
                }
                values += list::count_values(line, mark);
            }
        } else if list::starts_r_vector(line) {
            let goes_on = |line| list::r_line(list::trim(line)).is_some_and(|(place, _)| place > 1);
            let mut next_end = end;
            while goes_on(next_line(&mut next_end)?) {
                end = next_end;
            }
        } else if let Some((_, closer)) = list::opening(list::without_label(line)) {
            let mut line = list::without_label(line);
            while line.last() != Some(&closer)
                && memchr(closer, line).is_none()
                && (end < text.len() || !at_end)
            {
                // Another list begins, so this one is cut short.
                if list::opening(list::without_label(text[end..].trim_ascii_start())).is_some() {
                    break;
                }
                line = next_line(&mut end)?;
            }
        }
        Some(Frame::Record(end))
    }

    fn next_json(&mut self, text: &[u8], extent: Extent) -> Option<Frame> {
        let or_all = |end: Option<usize>| end.or((extent != Extent::Partial).then_some(text.len()));
        let gap = json_gap(text);
        Some(match text[0] {
            _ if gap > 0 => Frame::Gap(gap),
            b'#' => Frame::Gap(or_all(memchr(b'\n', text))?),
            b'`' => {
                let len = or_all(memchr(b'\n', text))?;
                if is_fence(&text[..len]) { Frame::Gap(len) } else { Frame::Record(len) }
            }
            b']' | b')' | b'}' if self.in_outer_list => {
                self.in_outer_list = false;
                Frame::Gap(1)
            }
            _ if !self.in_outer_list && opens_outer_list(text) => {
                self.in_outer_list = true;
                Frame::Gap(1)
            }
            _ if self.in_outer_list => Frame::Record(or_all(value_end(text, Nesting::Inside))?.max(1)),
            b'[' | b'(' | b'{' => Frame::Record(or_all(value_end(text, Nesting::Alone))?),
            _ => Frame::Record(or_all(memchr2(b'\n', b'\r', text))?),
        })
    }
}

/// The rows of separators alone that `text` starts with, with any blank lines and comments among them.
#[cold]
fn empty_rows(text: &[u8], extent: Extent) -> Option<Frame> {
    let is_empty = |line: &&[u8]| table::is_empty_row(line) || is_blank_or_comment(list::trim(line));
    let len = text.split_inclusive(|&byte| byte == b'\n').take_while(is_empty).map(<[u8]>::len).sum();
    match extent {
        Extent::Partial if len == text.len() => None,
        Extent::ToTheEnd if len == text.len() => Some(Frame::Gap(len)),
        _ => Some(Frame::Record(len)),
    }
}

/// The number of blanks and commas that `text` starts with.
#[inline]
pub(super) fn json_gap(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b',').count()
}

/// Where the first row of a table ends, after its newline.
#[inline]
pub(super) fn row_end(text: &[u8], separator: u8) -> Option<usize> {
    let first = memchr2(b'\n', b'"', text)?;
    if text[first] == b'\n' {
        return Some(first + 1);
    }
    // A lone quote that starts no cell either ends one or means nothing, so no cell is open after it.
    let line_len = first + memchr(b'\n', &text[first..])?;
    let last = memrchr(b'"', &text[..line_len])?;
    if text[..last].last().is_some_and(|before| ![b'"', b' ', separator].contains(before)) {
        return Some(line_len + 1);
    }
    row_end_by_cells(text, separator)
}

fn row_end_by_cells(text: &[u8], separator: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'\n', b'"', &text[at..])?;
        if text[at] == b'\n' {
            return Some(at + 1);
        }
        let before = text[..at].iter().rfind(|&&byte| byte != b' ' || byte == separator);
        at += 1;
        if before.is_none_or(|&byte| byte == separator) {
            at += closing_quote(&text[at..])? + 1;
        }
    }
}

pub(super) fn closing_quote(inside: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(b'"', &inside[at..])?;
        if inside.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// Whether a JSON value stands alone, or inside a list or an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    Alone,
    Inside,
}

/// Where the JSON value that `text` starts with ends. One that is cut short ends with its line: inside a string,
/// or, if it stands alone, before a line that starts as it did.
pub(super) fn value_end(text: &[u8], nesting: Nesting) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'"' => loop {
                at += memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
                match text[at] {
                    b'\\' => at += 2,
                    b'\n' => return Some(at),
                    _ => break at += 1,
                }
            },
            b'[' => {
                // A flat list, the bulk of any file, is skipped at once.
                let flat =
                    &text[at..memchr3(b'[', b'{', b'"', &text[at..]).map_or(text.len(), |len| at + len)];
                match memchr(b']', flat) {
                    Some(len) => at += len + 1,
                    None => (at, depth) = (at + flat.len().saturating_sub(1), depth + 1),
                }
            }
            b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' | b',' | b'\n' if depth == 0 => return Some(at - 1),
            b']' | b'}' | b')' => depth -= 1,
            b'\n' if nesting == Nesting::Alone && *text.get(at)? == text[0] => return Some(at),
            _ => continue,
        }
        if depth == 0 {
            return Some(at);
        }
    }
}

/// Whether `text` starts with a list of lists, of objects, or of strings that hold lists.
pub(super) fn opens_outer_list(text: &[u8]) -> bool {
    let opens = |text: &[u8]| text.first().copied().and_then(list::closer_of).is_some();
    let opens_item = |item: &[u8]| match item {
        [b'"', string @ ..] => {
            let inside = &string[..memchr(b'"', string).unwrap_or(string.len())];
            matches!(CellContent::of(inside), CellContent::List | CellContent::BareList)
        }
        _ => opens(item),
    };
    opens(text) && opens_item(text[1..].trim_ascii_start())
}

#[inline]
pub(super) fn is_blank_or_comment(trimmed_line: &[u8]) -> bool {
    match trimmed_line {
        [] => true,
        [b'#', ..] => !starts_with_error(trimmed_line),
        [b'`', ..] => is_fence(trimmed_line),
        _ => false,
    }
}

/// Whether the first cell of `line` is a spreadsheet's error, in any language.
fn starts_with_error(line: &[u8]) -> bool {
    line.starts_with(b"#N/A") || spreadsheet::starts_with_error(line, |byte| byte >= 0x80, b",;| \t\r\n\x0c")
}

/// The count that a judge's record starts with, and what follows it.
pub(super) fn split_count(record: &[u8]) -> Option<(u64, &[u8])> {
    let record = record.trim_ascii_start();
    let (count, rest) = record.split_at(record.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_decimal = || memchr2(b';', b'\n', rest).is_some_and(|at| rest[at] == b';');
    let values = match rest.first() {
        Some(b',') if is_decimal() => return None,
        Some(gap @ (b',' | b';' | b'|')) => &rest[rest.iter().take_while(|&byte| byte == gap).count()..],
        Some(other) if !other.is_ascii_whitespace() => return None,
        _ => rest,
    };
    Some((str::from_utf8(count).ok()?.parse().ok()?, values))
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

#[test]
fn a_row_ends_where_its_cells_say() {
    for code in 0..5u32.pow(8) {
        let text = Vec::from_iter((0..8).map(|place| b"\"\n, 1"[(code / 5u32.pow(place) % 5) as usize]));
        for separator in *b", " {
            assert_eq!(
                row_end(&text, separator),
                row_end_by_cells(&text, separator),
                "{}",
                text.escape_ascii()
            );
        }
    }
}
