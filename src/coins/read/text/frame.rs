//! Where one record of a text ends and the next begins.

use memchr::{memchr, memchr2};

use super::{json, list, table};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// A list a line. One in brackets goes on until they close.
    Lines,
    /// A row a line. A quoted cell goes on until its quote closes.
    Table { separator: u8 },
    /// Lists or objects, on their own or in an outer list.
    Json,
    /// A count, and then the values: on the next line, or over as many lines as they take.
    Judge { on_one_line: bool },
}

/// What a text starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    Record(usize),
    /// This many bytes between records.
    Gap(usize),
}

/// All that framing must know of the text before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Framer {
    pub syntax: Syntax,
    pub in_outer_list: bool,
    /// The number of values that were taken out of the next record, because it is long.
    pub taken_values: u64,
}

impl Framer {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, in_outer_list: false, taken_values: 0 }
    }

    /// `None` if `text` is empty, or if it takes more text to tell. None follows `at_end`.
    #[inline]
    pub fn next(&mut self, text: &[u8], at_end: bool) -> Option<Frame> {
        text.first()?;
        let or_all = |end: Option<usize>| end.or(at_end.then_some(text.len()));
        let line_end = |from: usize| or_all(memchr(b'\n', &text[from..]).map(|at| from + at + 1));
        let mut end = match self.syntax {
            Syntax::Table { separator } => return or_all(table::row_end(text, separator)).map(Frame::Record),
            Syntax::Json => return self.next_json(text, at_end),
            _ => line_end(0)?,
        };
        let line = list::trim(&text[..end]);
        if is_blank_or_comment(line) {
            return Some(Frame::Gap(end));
        }
        let next_line =
            |end: &mut usize| line_end(*end).map(|next| &text[std::mem::replace(end, next)..next]);
        if let Syntax::Judge { on_one_line } = self.syntax {
            let count = split_count(line).map_or(0, |(count, _)| count);
            let mut values = self.taken_values + count_values(line).saturating_sub(1);
            let mut has_line = false;
            while values < count && !(on_one_line && has_line) && (end < text.len() || !at_end) {
                let line = list::trim(next_line(&mut end)?);
                has_line = !is_blank_or_comment(line);
                values += if has_line { count_values(line) } else { 0 };
            }
        } else if let Some((_, closer)) = list::opening(line) {
            let mut line = line;
            while line.last() != Some(&closer)
                && memchr(closer, line).is_none()
                && (end < text.len() || !at_end)
            {
                // Another list begins, so this one is cut short.
                if list::opening(text[end..].trim_ascii_start()).is_some() {
                    break;
                }
                line = next_line(&mut end)?;
            }
        }
        Some(Frame::Record(end))
    }

    fn next_json(&mut self, text: &[u8], at_end: bool) -> Option<Frame> {
        let or_all = |end: Option<usize>| end.or(at_end.then_some(text.len()));
        let gap = text.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b',').count();
        Some(match text[0] {
            _ if gap > 0 => Frame::Gap(gap),
            b'#' => Frame::Gap(or_all(memchr(b'\n', text))?),
            b']' | b')' | b'}' if self.in_outer_list => {
                self.in_outer_list = false;
                Frame::Gap(1)
            }
            _ if !self.in_outer_list && opens_outer_list(text) => {
                self.in_outer_list = true;
                Frame::Gap(1)
            }
            b'[' | b'(' | b'{' => Frame::Record(or_all(json::value_end(text, !self.in_outer_list))?),
            _ if self.in_outer_list => Frame::Record(or_all(json::value_end(text, false))?.max(1)),
            _ => Frame::Record(or_all(memchr2(b'\n', b'\r', text))?),
        })
    }
}

/// Whether `text` starts with a list of lists or of objects.
pub(super) fn opens_outer_list(text: &[u8]) -> bool {
    let opens = |text: &[u8]| text.first().copied().and_then(list::closer_of).is_some();
    opens(text) && opens(text[1..].trim_ascii_start())
}

#[inline]
pub(super) fn is_blank_or_comment(trimmed_line: &[u8]) -> bool {
    match trimmed_line {
        [] => true,
        [b'#', rest @ ..] => !names_an_error(rest),
        _ => false,
    }
}

/// Whether a `#` before `text` is a spreadsheet's error in a first cell: `#N/A`, `#DIV/0!`, `#NAME?`, `#WERT!`.
fn names_an_error(text: &[u8]) -> bool {
    let len = text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'/' | b'0' | 0x80..)).count();
    let ends_cell =
        |rest: &[u8]| rest.first().is_none_or(|next| b",;|".contains(next) || next.is_ascii_whitespace());
    text.starts_with(b"N/A")
        || len >= 3 && matches!(&text[len..], [b'!' | b'?', rest @ ..] if ends_cell(rest))
}

/// The count that a judge's record starts with, and what follows it.
pub(super) fn split_count(record: &[u8]) -> Option<(u64, &[u8])> {
    let record = record.trim_ascii_start();
    let (count, values) =
        record.split_at(record.iter().position(u8::is_ascii_whitespace).unwrap_or(record.len()));
    Some((str::from_utf8(count).ok()?.parse().ok()?, values))
}

pub(super) fn count_values(text: &[u8]) -> u64 {
    let in_value = |byte: u8| (byte > b' ') & (byte != b',') & (byte != b'[') & (byte != b']');
    let starts = text.iter().zip(text.get(1..).unwrap_or_default());
    let later: usize = starts.map(|(&before, &byte)| usize::from(!in_value(before) & in_value(byte))).sum();
    later as u64 + u64::from(text.first().is_some_and(|&first| in_value(first)))
}
