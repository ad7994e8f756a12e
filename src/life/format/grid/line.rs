//! Splits one line of a grid into cells, and notes what else stands in it.

use std::io::BufRead;

use super::{
    NumberLayout,
    header::FirstColumn,
    separator::{Separator, bare, whole_number},
};
use crate::{
    Error, Result, Setting,
    life::format::{
        rows::RowStore,
        text::{self, Text, cell, is_blank},
    },
    runtime::{context::Context, display, layout::ambiguous},
};

pub(super) struct LineParser<'a> {
    pub text: Text,
    /// The rows get a cell for every value, dead for one that is no cell.
    pub rows: RowStore,
    pub first_column: FirstColumn,
    layout: &'a NumberLayout,
    word: Vec<u8>,
}

impl<'a> LineParser<'a> {
    pub fn new(text: Text, layout: &'a NumberLayout, cx: &Context) -> Self {
        Self { text, rows: RowStore::new(cx), first_column: FirstColumn::default(), layout, word: vec![] }
    }

    /// Reads up to the line's end, and says whether the line has a comment.
    pub fn read_line(&mut self) -> Result<bool> {
        // The byte that ends a value even if that is empty, and the one that usually follows a cell.
        let (delimiter, usual) = match self.layout.separator {
            Separator::None => (None, None),
            Separator::Blanks => (None, Some(b' ')),
            Separator::Byte(byte) => (Some(byte), Some(byte)),
        };
        let is_padding =
            |byte| Some(byte) != delimiter && (is_blank(byte) || byte == b'"' && usual.is_none());
        // The empty values since the last other one, and whether a separator has come since the last of all.
        let (mut empty_values, mut is_value_due) = (0, false);
        let has_comment = loop {
            if empty_values == 0 && self.rows.cells() > 0 && !self.layout.is_empty_dead {
                let taken = self.rows.push_digits(self.text.input.fill()?, usual)?;
                self.text.input.consume(taken);
            }
            match self.text.skip_while(is_padding)? {
                None | Some(b'\n') => break false,
                Some(b'#') if text::starts_comment(self.text.input.peek(32)?) => {
                    self.pass_comment()?;
                    break true;
                }
                Some(byte) if Some(byte) == delimiter => {
                    self.text.pass(byte);
                    (empty_values, is_value_due) = (empty_values + 1, true);
                }
                Some(_) => {
                    self.add_empty(std::mem::take(&mut empty_values))?;
                    self.take_value()?;
                    self.add_value()?;
                    let separator = self.text.peek()?.filter(|&byte| Some(byte) == usual);
                    is_value_due = separator.inspect(|&byte| self.text.pass(byte)).is_some();
                }
            }
        };
        if self.layout.is_empty_dead {
            self.add_empty(empty_values + u64::from(is_value_due))?;
        }
        Ok(has_comment)
    }

    /// Fails if the comment could be the rest of a row that is drawn with `0` and `#`.
    fn pass_comment(&mut self) -> Result<()> {
        let is_whole = self.text.take_comment(&mut self.word)?;
        self.word.retain(|&byte| !is_blank(byte) && !b",;".contains(&byte));
        let fills_row = !is_whole || self.rows.cells() + self.word.len() as u64 == self.rows.size().width;
        if self.layout.may_be_drawn && fills_row && self.word.iter().all(|byte| b"#0".contains(byte)) {
            let readings =
                [("a comment", Setting::Alive.with('1')), ("a live cell", Setting::Alive.with('#'))];
            return Err(ambiguous(format_args!("{}:{}: the #", self.text.name(), self.text.line), readings));
        }
        Ok(())
    }

    /// Takes the value at the cursor into `word`. A `#` ends it, unless that is its first byte, as in `#N/A`.
    fn take_value(&mut self) -> Result<()> {
        let (mut ends_value, mut is_first) = (self.layout.separator.value_ends(b"#"), true);
        self.text.take_word(&mut self.word, |byte| !ends_value(&byte) | std::mem::take(&mut is_first))
    }

    fn add_empty(&mut self, count: u64) -> Result<()> {
        self.word.clear();
        (0..count).try_for_each(|_| self.add_value())
    }

    /// Adds the value in `word`. Those of the header are only counted.
    fn add_value(&mut self) -> Result<()> {
        let value = if self.word.len() > 1 { bare(&self.word) } else { &self.word };
        let state = if value.is_empty() && self.layout.is_empty_dead { Some(false) } else { cell(value) };
        if self.text.line <= self.layout.head.last_line {
            return self.rows.push(0, 1);
        } else if self.layout.is_empty_dead && state == Some(false) && !value.is_empty() {
            return Err(self.text.error("a dead cell is 0 here, and was an empty value in the rows above"));
        } else if self.rows.cells() == 0 {
            self.first_column.add(value, state.map(u64::from).or_else(|| whole_number(value)));
            if state.is_none() && self.first_column.fault.is_none() {
                self.first_column.fault = Some(self.no_cell(value));
            }
        } else if state.is_none() {
            return Err(self.no_cell(value));
        }
        self.rows.push(state.unwrap_or(false).into(), 1)
    }

    #[cold]
    fn no_cell(&self, value: &[u8]) -> Error {
        let found = if value.is_empty() { "an empty value".into() } else { display::quoted(value) };
        let column = display::count(self.rows.cells() + 1);
        let error = self.text.error(format!("expected 0 or 1 in column {column}, found {found}"));
        let is_first_row = self.rows.size().height == 0 && self.layout.header.is_none();
        let may_be_title = is_first_row && value.iter().any(u8::is_ascii_alphabetic);
        if may_be_title { error.and("if this line is a title, start it with #") } else { error }
    }
}
