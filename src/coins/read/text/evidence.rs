//! What a cell holds, and whether a column holds lists of coins, judged by some of its cells.

use super::list::{self, opening, without_label};
use crate::coins::{
    number::{self, BadValue, NumberMark},
    read::{
        columns::{self, Column, Lists},
        file_job::FileJob,
        series,
    },
};

/// What one cell holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellContent {
    /// Nothing, or a word for a missing value.
    Empty,
    Number,
    /// A list in brackets.
    List,
    /// Several numbers that cannot be one with a decimal comma or with marks of thousands.
    BareList,
    Text,
}

impl CellContent {
    pub fn of(cell: &[u8]) -> Self {
        const MOST_GROUPS: usize = 4;
        let are_numbers =
            || tokens(cell).take(8).all(|token| number::parse(token, NumberMark::Either).is_ok());
        match number::parse(cell, NumberMark::Either) {
            Ok(None) => Self::Empty,
            Ok(Some(_)) => Self::Number,
            Err(BadValue::Thousands) if tokens(cell).count() <= MOST_GROUPS => Self::Number,
            Err(_) if bracketed(cell) > Lists::No => Self::List,
            Err(_) if are_numbers() => Self::BareList,
            Err(_) => Self::Text,
        }
    }
}

pub(super) fn tokens(items: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    items.split(|byte| b",;|".contains(byte) || byte.is_ascii_whitespace()).filter(|token| !token.is_empty())
}

/// Whether `cell`, which may be cut short, is a list of numbers in brackets, perhaps after `name =`.
pub(in crate::coins::read) fn bracketed(cell: &[u8]) -> Lists {
    let cell = without_label(cell.trim_ascii());
    let Some((start, closer)) = opening(cell) else { return Lists::No };
    let items = match memchr::memrchr(closer, cell) {
        Some(end) if start > 1 || matches!(&cell[end + 1..], b"" | b";" | b",") => &cell[start..end],
        Some(_) => return Lists::No,
        None => &cell[start..],
    };
    match tokens(items).next().map(|first| number::parse(first, NumberMark::Point)) {
        // Accountants write minus five as `(5)`.
        Some(_) if closer == b')' && memchr::memchr3(b',', b' ', b';', items).is_none() => Lists::No,
        Some(Ok(Some(_))) => Lists::Surely,
        Some(Err(_)) => Lists::No,
        _ => Lists::Perhaps,
    }
}

/// Whether a cell could be a name. One that starts as a number, a list or a sum of money does not.
pub(super) fn is_name(cell: &[u8]) -> bool {
    let is_currency = |sign| matches!(sign, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}');
    let is_amount = |text: &str| text.trim_start().starts_with(|first| matches!(first, '0'..='9' | '-'));
    let text = String::from_utf8_lossy(cell);
    let is_money =
        text.split_once(is_currency).is_some_and(|(country, rest)| country.len() <= 2 && is_amount(rest));
    !is_money && !starts_as_value(cell) && CellContent::of(cell) == CellContent::Text
}

pub(super) fn starts_as_value(text: &[u8]) -> bool {
    text.first().is_none_or(|first| b"0123456789+-.[({".contains(first))
}

/// Whether `line` starts with a word and has no brackets.
pub(super) fn is_prose(line: &[u8]) -> bool {
    is_name(list::trim(line)) && !line.iter().any(|byte| b"[]{}".contains(byte))
}

/// Whether it has no numbers either, so that it is no array with a slip in it.
pub(super) fn is_words(line: &[u8]) -> bool {
    is_prose(line) && numbers_in(line) == 0
}

pub(super) fn numbers_in(line: &[u8]) -> usize {
    tokens(line).filter(|token| CellContent::of(token) == CellContent::Number).count()
}

/// What some cells of a column hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    bracketed: Lists,
    lists: usize,
    numbers: usize,
    texts: usize,
}

impl Evidence {
    pub fn add(&mut self, cell: &[u8]) {
        self.bracketed = self.bracketed.max(bracketed(cell));
        match CellContent::of(cell) {
            CellContent::Empty => {}
            CellContent::Number => self.numbers += 1,
            CellContent::List | CellContent::BareList => self.lists += 1,
            CellContent::Text => self.texts += 1,
        }
    }

    /// One slip in a column of single coins must not make it a column of lists.
    fn lists(self) -> Lists {
        let by_count = if self.lists > self.numbers + self.texts { Lists::Perhaps } else { Lists::No };
        if self.lists > self.numbers { self.bracketed.max(by_count) } else { Lists::No }
    }
}

/// The columns with these names. Beside lists all else is ignored, so lists do not count where a series of numbers
/// could as well be the coins: see `1 2` in `c0,c1` and `1 2,3`, or a telephone number beside `c0,c1`.
pub(super) fn columns(names: Vec<String>, evidence: &[Evidence], job: FileJob) -> Vec<Column> {
    let of = |index: usize| evidence.get(index).copied().unwrap_or_default();
    let is_candidate =
        |&index: &usize| of(index).lists + of(index).numbers > 0 && !columns::is_label(&names[index], job);
    let mut series = series::longest(&names, &Vec::from_iter((0..names.len()).filter(is_candidate)));
    series.sort_unstable();
    let number_columns = series.iter().filter(|&&index| of(index).lists() == Lists::No).count();
    let lists = |index: usize| match (of(index).lists(), series.binary_search(&index).is_ok(), number_columns)
    {
        (Lists::Surely, true, 2..) | (Lists::Perhaps, true, 1..) | (Lists::Perhaps, false, 2..) => Lists::No,
        (lists, ..) => lists,
    };
    names.into_iter().enumerate().map(|(index, name)| Column::of_text(name, lists(index))).collect()
}
