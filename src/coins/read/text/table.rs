//! The rows and cells of CSV and its kin. Cells are borrowed where they lie, so that a run of coin columns
//! or a quoted list can go to the reader of plain numbers whole.

use std::{borrow::Cow, ops::Range};

use super::{
    frame,
    list::{self, ListReader},
};
use crate::{
    Setting,
    coins::{
        InputFormat,
        batch::Batch,
        fault::Flaw,
        number::{self, NumberMark, thousands::Gaps},
        read::columns::{Role, Roles},
        write::Field,
    },
    runtime::message::message,
};

#[derive(Clone, Copy)]
pub(super) struct TableCell<'a> {
    /// The cell's text, without the quotes or spaces around it.
    pub text: &'a [u8],
    pub is_quoted: bool,
    is_unclosed: bool,
}

impl<'a> TableCell<'a> {
    pub fn unescaped(self) -> Cow<'a, [u8]> {
        if !self.is_quoted || !self.text.contains(&b'"') {
            return self.text.into();
        }
        let mut in_pair = false;
        let is_kept = |&byte: &u8| {
            in_pair = byte == b'"' && !in_pair;
            byte != b'"' || in_pair
        };
        self.text.iter().copied().filter(is_kept).collect()
    }
}

#[derive(Clone)]
pub(super) struct RowCells<'a> {
    rest: Option<&'a [u8]>,
    separator: u8,
}

impl<'a> RowCells<'a> {
    pub fn new(mut row: &'a [u8], separator: u8) -> Self {
        while let [rest @ .., b'\n' | b'\r' | b' '] = row {
            row = rest;
        }
        Self { rest: Some(row), separator }
    }
}

impl<'a> Iterator for RowCells<'a> {
    type Item = TableCell<'a>;

    #[inline]
    fn next(&mut self) -> Option<TableCell<'a>> {
        let mut text = self.rest.take()?;
        while let [b' ', rest @ ..] = text {
            text = rest;
        }
        // Separators before `enclosed_len` are part of the cell.
        let enclosed_len = match text {
            [b'"', inside @ ..] => match frame::closing_quote(inside) {
                Some(end) => end + 2,
                None => return Some(TableCell { text: inside, is_quoted: true, is_unclosed: true }),
            },
            [b'[' | b'(' | b'{', inside @ ..] => {
                let in_list = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'+'..=b'.' | b' ' | b';' | b'e' | b'E' | b'n' | b'a');
                let end = inside.iter().take_while(in_list).count();
                if inside.get(end).is_none_or(|&next| Some(next) == list::closer_of(text[0])) {
                    end + 1
                } else {
                    0
                }
            }
            _ => 0,
        };
        let len = enclosed_len + len_before(self.separator, &text[enclosed_len..]);
        self.rest = text.get(len + 1..);
        text = &text[..len];
        while let [rest @ .., b' '] = text {
            text = rest;
        }
        Some(match text {
            [b'"', inside @ .., b'"'] if text.len() == enclosed_len => {
                TableCell { text: inside, is_quoted: true, is_unclosed: false }
            }
            _ => TableCell { text, is_quoted: false, is_unclosed: false },
        })
    }
}

/// The length of `text` up to its first `separator`. Most cells are too short for a call to pay.
#[inline]
fn len_before(separator: u8, text: &[u8]) -> usize {
    let (start, rest) = text.split_at(text.len().min(8));
    let in_rest = || start.len() + memchr::memchr(separator, rest).unwrap_or(rest.len());
    start.iter().position(|&byte| byte == separator).unwrap_or_else(in_rest)
}

/// Whether `row` has nothing but separators, as a spreadsheet saves an empty row.
#[inline]
pub(super) fn is_empty_row(row: &[u8]) -> bool {
    row.iter().all(is_in_empty_row)
}

#[inline]
fn is_in_empty_row(byte: &u8) -> bool {
    matches!(byte, b',' | b';' | b'|' | b'"') || byte.is_ascii_whitespace()
}

/// Whether the first line of `text` is an empty row, and not just blank.
#[inline]
pub(super) fn starts_with_separators_alone(text: &[u8]) -> bool {
    let len = text.iter().take_while(|&byte| *byte != b'\n' && is_in_empty_row(byte)).count();
    text.get(len).is_none_or(|&end| end == b'\n') && !text[..len].trim_ascii().is_empty()
}

/// Whether a row's first cell says that a spreadsheet has summed the rows above.
fn is_total(label: &[u8]) -> bool {
    let label = label.strip_suffix(b":").unwrap_or(label);
    ["total", "totals", "grand total", "subtotal", "sum"]
        .iter()
        .any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a table names its columns. One that does not may have any number of cells in a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeaderKind {
    Present,
    /// R's, which has no name for the first column. Only its full width shows that a row has that column.
    AboveRowNames,
    Absent,
}

/// Reads the rows of one table.
pub(super) struct TableReader {
    pub separator: u8,
    pub roles: Roles,
    header: HeaderKind,
    mark: NumberMark,
    /// The coin columns, if they are next to each other.
    coin_run: Option<Range<usize>>,
    /// The coins do not stand from left to right, so they are read after the rest of their row.
    is_shuffled: bool,
    /// The header is one such as `0,1,2`, which only the user can tell from an array.
    pub has_header_like_array: bool,
}

impl TableReader {
    pub fn new(separator: u8, roles: Roles, header: HeaderKind, mark: NumberMark) -> Self {
        let start = roles.of.iter().position(|&role| role == Role::Coin).unwrap_or(0);
        let end = roles.of.iter().rposition(|&role| role == Role::Coin).map_or(0, |last| last + 1);
        let is_run =
            end > 0 && roles.are_in_order() && roles.of[start..end].iter().all(|&role| role == Role::Coin);
        let end = if header != HeaderKind::Absent || end < roles.of.len() { end } else { usize::MAX };
        let is_number =
            |name: &String| matches!(number::parse(name.as_bytes(), NumberMark::Either), Ok(Some(_)));
        Self {
            separator,
            has_header_like_array: header == HeaderKind::Present
                && !roles.has_list
                && roles.names.iter().all(is_number),
            is_shuffled: !roles.are_in_order(),
            roles,
            header,
            mark,
            coin_run: is_run.then_some(start..end),
        }
    }

    /// The most cells that a row may have, if all are coins and none is kept.
    pub fn only_coins(&self) -> Option<usize> {
        self.coin_run
            .as_ref()
            .filter(|_| self.roles.kept_coins.is_empty())
            .filter(|run| run.start == 0 && run.end >= self.roles.of.len())
            .map(|run| run.end)
    }

    /// An id may start with `#` too, but then the row has all its cells.
    pub fn is_comment(&self, row: &[u8]) -> bool {
        frame::is_blank_or_comment(row) && {
            let cells = RowCells::new(row, self.separator).count();
            matches!(self.roles.of[..], [Role::Coin | Role::List, ..])
                || cells == 1
                || row.starts_with(b"# ") && cells != self.roles.of.len()
        }
    }

    /// Whether `row` is the header again, as where tables were joined. Theirs may differ in width.
    #[inline]
    pub fn repeats_header(&self, row: &[u8]) -> bool {
        let row = row.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row);
        let names = match self.header {
            HeaderKind::Absent => return false,
            HeaderKind::Present => &self.roles.names[..],
            HeaderKind::AboveRowNames => &self.roles.names[1..],
        };
        // Most rows differ in their first byte.
        let first = row.iter().find(|byte| !matches!(byte, b' ' | b'"'));
        if names.first().and_then(|name| name.as_bytes().first()).is_some_and(|due| Some(due) != first) {
            return false;
        }
        let cells = RowCells::new(row, self.separator);
        let is_same = cells.clone().zip(names).all(|(cell, name)| list::trim(cell.text) == name.as_bytes());
        let least_width = if self.has_header_like_array { names.len() } else { names.len().min(2) };
        is_same && cells.count() >= least_width
    }

    /// Reads a row into `batch`. Its fields are read even if its coins are bad.
    #[inline]
    pub fn read(&self, row: &[u8], lists: ListReader, batch: &mut Batch) -> Result<(), Flaw> {
        let mut cells = RowCells::new(row, self.separator);
        let mut column = 0;
        let mut result = self.check_row_name(row);
        let mut lacks_list = self.roles.has_list;
        let mut shuffled = vec![];
        loop {
            if let Some(run) = self.coin_run.as_ref().filter(|run| run.start == column)
                && self.read_plain_run(run, &mut cells, lists, batch)
            {
                column = run.end;
            }
            let Some(cell) = cells.next() else { break };
            let text = list::trim(cell.text);
            if column == 0 && matches!(self.roles.of[..], [Role::Field(_) | Role::Ignored, ..]) {
                result = result.and(self.check_label(text, &cells, batch));
            }
            let read = match self.roles.of.get(column) {
                _ if cell.is_unclosed => Err(Flaw::of_token(cell.text, "has no closing quote")),
                Some(&Role::Field(slot)) => {
                    batch.field_with_mark(slot, Field::Text(&cell.unescaped()), self.mark)
                }
                Some(Role::List) if matches!(number::parse(text, NumberMark::Point), Ok(None)) => Ok(()),
                Some(Role::List) => {
                    lacks_list = false;
                    lists.read(text, &mut batch.coin_buffer)
                }
                None if (self.header != HeaderKind::Absent || self.roles.has_list) && !text.is_empty() => {
                    Err(Flaw::of_token(
                        text,
                        format_args!(
                            "is in column {}, and the header or the first rows have only {}",
                            column + 1,
                            self.roles.of.len()
                        ),
                    ))
                }
                Some(Role::Coin) | None if !self.roles.has_list && result.is_ok() => {
                    let coin = self.with_its_groups(row, cell, column, &mut cells);
                    let read = |coin| {
                        if self.is_shuffled {
                            shuffled.push((column, coin));
                            Ok(())
                        } else {
                            self.push(coin, column, batch)
                        }
                    };
                    coin.and_then(read)
                }
                _ => Ok(()),
            };
            result = result.and(read);
            column += 1;
        }
        if !self.roles.kept_coins.is_empty() {
            result = result.and(self.copy_coins(row, batch));
        }
        result?;
        if self.is_shuffled {
            self.push_in_order(&shuffled, batch)?;
        }
        if lacks_list {
            Err(Flaw::new("the row has no list of coins; write an empty one as []"))
        } else if column < self.roles.of.len()
            && !self.roles.has_list
            && !self.roles.of[..column].contains(&Role::Coin)
        {
            Err(Flaw::of_token(row.trim_ascii(), "ends before the first coin column"))
        } else {
            Ok(())
        }
    }

    /// Copies the cells of coins that are kept too.
    fn copy_coins(&self, row: &[u8], batch: &mut Batch) -> Result<(), Flaw> {
        RowCells::new(row, self.separator).enumerate().try_for_each(|(column, cell)| {
            let copy = |slot| batch.field(slot, Field::Text(&cell.unescaped()));
            self.roles.slot_of_coins(column).map_or(Ok(()), copy)
        })
    }

    #[inline]
    fn check_row_name(&self, row: &[u8]) -> Result<(), Flaw> {
        if self.header == HeaderKind::AboveRowNames
            && RowCells::new(row, self.separator).count() < self.roles.of.len()
        {
            return Err(Flaw::of_token(
                row.trim_ascii(),
                "is shorter than the rows above, so it may lack its name",
            ));
        }
        Ok(())
    }

    /// Refuses what a spreadsheet has under its table, unless the user has named the format: a row of totals, or a
    /// remark, which would pass for the id of an empty array.
    #[inline]
    fn check_label(&self, label: &[u8], rest: &RowCells, batch: &Batch) -> Result<(), Flaw> {
        let what = match rest.rest {
            _ if self.roles.has_list || batch.setup.job.from.is_some() => return Ok(()),
            _ if is_total(label) => "starts a row of totals",
            Some(rest) if is_empty_row(rest) && label.contains(&b' ') => "could be a remark",
            _ => return Ok(()),
        };
        let advice =
            message!("take it out, or if the row is a game, pass ", Setting::From.named(InputFormat::Csv));
        Err(Flaw::of_token(label, what).and(advice))
    }

    /// The text of the coin that starts with `cell`. Where the separator may be a mark of thousands too, as in an
    /// unquoted `1,000`, that takes more of the `cells`.
    #[inline]
    fn with_its_groups<'a>(
        &self,
        row: &'a [u8],
        cell: TableCell<'a>,
        column: usize,
        cells: &mut RowCells<'a>,
    ) -> Result<&'a [u8], Flaw> {
        let is_before_coin = matches!(self.roles.of.get(column + 1), Some(Role::Coin) | None);
        let may_be_mark = is_before_coin || self.mark == NumberMark::Thousands(self.separator);
        if cell.is_quoted || !may_be_mark {
            return Ok(list::trim(cell.text));
        }
        let text = &row[cell.text.as_ptr().addr() - row.as_ptr().addr()..];
        let mut len = cell.text.len();
        if text.get(len) == Some(&self.separator) {
            let end = list::end_of_groups(text, len, self.mark, Gaps::SameAsMark)?;
            while len < end {
                len += 1 + cells.next().map_or(0, |group| group.text.len());
            }
        }
        Ok(list::trim(&text[..len]))
    }

    #[inline]
    fn push(&self, coin: &[u8], column: usize, batch: &mut Batch) -> Result<(), Flaw> {
        let pushed = list::push(coin, number::parse(coin, self.mark), &mut batch.coin_buffer);
        pushed.map_err(|flaw| self.roles.blame(column, flaw))
    }

    /// Adds the `coins` of a row, which come with their columns from left to right, in the order of their series.
    fn push_in_order(&self, coins: &[(usize, &[u8])], batch: &mut Batch) -> Result<(), Flaw> {
        self.roles.coin_columns.iter().try_for_each(|&column| {
            let found = coins.binary_search_by_key(&column, |&(column, _)| column);
            self.push(found.map_or(&[], |index| coins[index].1), column, batch)
        })
    }

    /// Reads the `run` of coin columns at the start of `cells` in one go; or nothing, and returns false.
    #[inline]
    fn read_plain_run(
        &self,
        run: &Range<usize>,
        cells: &mut RowCells,
        lists: ListReader,
        batch: &mut Batch,
    ) -> bool {
        let Some(rest) = cells.rest else { return false };
        let end = match self.roles.of.len().saturating_sub(run.end) {
            0 => rest.len(),
            _ => memchr::memchr_iter(self.separator, rest).nth(run.len() - 1).unwrap_or(rest.len()),
        };
        if self.separator == b' '
            || !lists.plain(&rest[..end], self.separator, self.mark, &mut batch.coin_buffer)
        {
            return false;
        }
        if batch.coin_buffer.open_len() > run.len() {
            batch.coin_buffer.discard_open();
            return false;
        }
        cells.rest = rest.get(end + 1..);
        true
    }

    /// Where the coins start in the list cell with which an unfinished `row` ends. A kept list must stay whole.
    pub fn unfinished_items(&self, row: &[u8]) -> Option<usize> {
        if !self.roles.kept_coins.is_empty() {
            return None;
        }
        let mut cells = RowCells::new(row, self.separator);
        let cell = cells.nth(self.roles.of.iter().position(|&role| role == Role::List)?)?;
        let start = cell.text.as_ptr().addr() - row.as_ptr().addr();
        let is_unfinished =
            cells.rest.is_none() && cell.is_quoted == cell.is_unclosed && !cell.text.contains(&b'"');
        if is_unfinished { Some(start + list::unfinished_items(&row[start..])?) } else { None }
    }
}
