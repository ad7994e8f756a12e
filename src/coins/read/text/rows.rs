//! The first rows of a table, as one separator would split them.

use super::{
    evidence::{self, Content},
    frame, list,
    sample::{Sample, is_comment},
    table::{self, Cell, RowCells},
};
use crate::coins::read::columns;

pub(super) struct Row<'a> {
    pub start: usize,
    pub text: &'a [u8],
    separator: u8,
    /// What the cells hold, up to the last that has any text.
    pub contents: Vec<Content>,
}

/// The rows of `text` from `start` on that hold something, with their offsets.
pub(super) fn of(
    text: &[u8],
    mut start: usize,
    separator: u8,
) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let all = std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..=end]);
        let len =
            if is_comment(line) { line.len() } else { frame::row_end(rest, separator).unwrap_or(rest.len()) };
        start += len;
        Some((start - len, &rest[..len]))
    });
    all.filter(|(_, row)| !table::is_empty_row(row))
}

/// Whether a cell could be a name. One that starts as a number, a list or a sum of money does not.
pub(super) fn is_name(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    let after_currency = text.split_once(|sign| matches!(sign, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}'));
    let is_money = after_currency.is_some_and(|(country, amount)| {
        country.len() <= 2
            && amount.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-')
    });
    let starts_as_value = cell.first().is_none_or(|first| b"0123456789+-.[({".contains(first));
    !is_money && !starts_as_value && Content::of(cell) == Content::Text
}

/// Whether `line` has words and no numbers, so that it is no array with a slip in it.
pub(super) fn is_words(line: &[u8]) -> bool {
    is_name(list::trim(line)) && !line.iter().any(|byte| b"[]{}".contains(byte)) && count_numbers(line) == 0
}

fn count_numbers(line: &[u8]) -> usize {
    evidence::tokens(line).filter(|token| Content::of(token) == Content::Number).count()
}

/// Whether the `cells` are `first`, the number after it, and so on.
pub(super) fn count_up<'a>(cells: impl Iterator<Item = Cell<'a>>, first: u64) -> bool {
    cells.zip(first..).all(|(cell, number)| cell.text == itoa::Buffer::new().format(number).as_bytes())
}

impl<'a> Row<'a> {
    pub fn new((start, text): (usize, &'a [u8]), separator: u8) -> Self {
        let texts = RowCells::new(text, separator).map(|cell| list::trim(cell.text));
        let width = (1..).zip(texts.clone()).filter(|(_, text)| !text.is_empty()).last().unzip().0;
        Self { start, text, separator, contents: texts.take(width.unwrap_or(0)).map(Content::of).collect() }
    }

    pub fn width(&self) -> usize {
        self.contents.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + Clone + use<'a> {
        RowCells::new(self.text, self.separator)
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.cells().map(|cell| String::from_utf8_lossy(list::trim(&cell.unescaped())).into_owned())
    }

    fn cells_with(&self, content: Content) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.cells().zip(&self.contents).filter(move |(_, own)| **own == content).map(|(cell, _)| cell)
    }

    pub fn has_lists(&self) -> bool {
        // The separator may have split a list that has words before it.
        let is_part_of_list = |cell: Cell| cell.text.contains(&b'[') != cell.text.contains(&b']');
        self.contents.iter().any(|content| matches!(content, Content::List | Content::BareList))
            || self.cells_with(Content::Text).any(is_part_of_list)
    }

    pub fn has_values(&self) -> bool {
        self.has_lists() || self.contents.contains(&Content::Number)
    }

    /// Whether it has pandas' names, `0,1,2`, after so many empty ones.
    pub fn is_numbered(&self, unnamed: usize) -> bool {
        self.width() > unnamed && count_up(self.cells().take(self.width()).skip(unnamed), 0)
    }

    /// Whether it can be a header and no array: names, among which numbers stand only as in `id,5,6` and `name,0,1`.
    pub fn is_header(&self, sample: Sample) -> bool {
        let unnamed = self.cells().take_while(|cell| cell.text.is_empty()).count();
        let mut texts = self.cells_with(Content::Text).map(|cell| list::trim(cell.text));
        let has_names = texts.clone().any(is_name) && !self.has_lists();
        let are_numbers_names = !self.has_values()
            || self.separator != b' ' && count_up(self.cells_with(Content::Number), 0)
            || texts.all(|text| columns::is_label(&String::from_utf8_lossy(text), sample.job));
        has_names && are_numbers_names || unnamed > 0 && self.is_numbered(unnamed)
    }

    /// Whether it could be a title, which starts with words and has no list and one number at most.
    pub fn is_title(&self) -> bool {
        let first = self.cells().zip(&self.contents).find(|(_, content)| **content != Content::Empty);
        let is_like_array = || self.text.contains(&b'[') || count_numbers(self.text) > 1;
        matches!(first, Some((cell, Content::Text)) if is_name(cell.text) || !is_like_array())
            && !self.has_lists()
            && self.cells_with(Content::Number).count() <= 1
    }
}
