//! Splits one line of a grid into cells, and notes what else stands in it.

use std::io::BufRead;

use super::{
    layout::{Empty, Layout},
    separator::{Separator, bare, cell, whole_number},
};
use crate::{
    Error, Result, Setting,
    life::format::{
        life106,
        rows::RowStore,
        text::{self, Text, is_blank},
    },
    runtime::{
        context::Context,
        display,
        layout::{Reading, only_reading},
    },
};

/// A value that is no cell.
pub(super) struct Fault {
    text: Vec<u8>,
    line: u64,
    /// The column, counted from 1.
    column: u64,
}

impl Fault {
    /// `width` is that of its row.
    pub fn error(&self, name: &str, width: u64) -> Error {
        let found = if self.text.is_empty() { "an empty value".into() } else { display::quoted(&self.text) };
        let cause = format!("expected 0 or 1 in column {}, found {found}", display::count(self.column));
        let error = Error::at_line(name, self.line, cause);
        let is_pair = width == 2 && text::number::<i64>(&self.text).is_some();
        if is_pair { error.and(life106::advice()) } else { error }
    }
}

/// The first value of a line, as an entry of an index.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Label {
    #[default]
    Empty,
    Number(u64),
    Name,
}

/// What a line holds beside cells.
#[derive(Default)]
pub(super) struct Line {
    pub label: Label,
    /// The first value, if it is no cell.
    pub first: Option<Fault>,
    /// The first of the other values that is no cell.
    pub fault: Option<Fault>,
    pub has_comment: bool,
    /// How many empty values it ends in.
    pub empty_at_end: u64,
}

pub(super) struct Reader<'a> {
    pub text: Text,
    /// The rows get a cell for every value, dead for one that is no cell.
    pub rows: RowStore,
    layout: &'a Layout,
    word: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub fn new(text: Text, layout: &'a Layout, cx: &Context) -> Self {
        Self { text, rows: RowStore::new(cx), layout, word: vec![] }
    }

    /// Reads up to the line's end.
    pub fn read(&mut self) -> Result<Line> {
        let mut line = Line::default();
        let (between, quick) = match self.layout.separator {
            Separator::None => (None, None),
            Separator::Blanks => (None, Some(b' ')),
            Separator::Byte(byte) => (Some(byte), Some(byte)),
        };
        let is_padding = |byte| Some(byte) != between && (is_blank(byte) || byte == b'"' && quick.is_none());
        let takes_digits_quickly = self.layout.empty == Empty::Margin;
        // The empty values since the last other one, and whether a separator has come since the last of all.
        let (mut empty_values, mut is_value_due) = (0, false);
        loop {
            if empty_values == 0 && self.rows.cells() > 0 && takes_digits_quickly {
                let taken = self.rows.push_digits(self.text.input.fill()?, quick)?;
                self.text.input.consume(taken);
            }
            match self.text.skip_while(is_padding)? {
                None | Some(b'\n') => break,
                Some(b'#') if text::starts_comment(self.text.input.peek(32)?) => {
                    self.pass_comment()?;
                    line.has_comment = true;
                    break;
                }
                Some(byte) if Some(byte) == between => {
                    self.text.pass(byte);
                    (empty_values, is_value_due) = (empty_values + 1, true);
                    continue;
                }
                Some(_) => {}
            }
            self.add_empty(std::mem::take(&mut empty_values), &mut line)?;
            self.take_value()?;
            self.add(&mut line)?;
            let separator = self.text.peek()?.filter(|&byte| Some(byte) == quick);
            is_value_due = separator.inspect(|&byte| self.text.pass(byte)).is_some();
        }
        if self.layout.empty == Empty::Dead {
            line.empty_at_end = empty_values + u64::from(is_value_due);
            self.add_empty(line.empty_at_end, &mut line)?;
        }
        Ok(line)
    }

    fn pass_comment(&mut self) -> Result<()> {
        self.text.take_comment(&mut self.word)?;
        let symbols = || self.word.iter().filter(|&&byte| !is_blank(byte) && !b",;".contains(&byte));
        let is_as_wide = self.rows.cells() + symbols().count() as u64 == self.rows.size().width;
        let is_long = self.word.len() == text::MOST_LINE_BYTES;
        if self.layout.may_be_drawn && (is_as_wide || is_long) && symbols().all(|byte| b"#0".contains(byte)) {
            let readings = [
                Reading::new("a comment", Setting::Alive.with('1'), false),
                Reading::new("a live cell", Setting::Alive.with('#'), true),
            ];
            only_reading(format_args!("{}:{}: the #", self.text.name(), self.text.line), readings)?;
        }
        Ok(())
    }

    /// Takes the value at the cursor into `word`. A `#` inside it ends it, unless it is in quotes.
    fn take_value(&mut self) -> Result<()> {
        let separator = self.layout.separator;
        let (mut ends_value, mut is_quoted, mut is_first) = (separator.value_ends(), false, true);
        self.text.take_word(&mut self.word, |byte| {
            is_quoted ^= byte == b'"';
            let ends = ends_value(&byte) || byte == b'\n' || byte == b'#' && !is_quoted;
            std::mem::take(&mut is_first) || !ends && separator != Separator::None
        })
    }

    fn add_empty(&mut self, count: u64, line: &mut Line) -> Result<()> {
        self.word.clear();
        (0..count).try_for_each(|_| self.add(line))
    }

    /// Adds the value in `word`.
    fn add(&mut self, line: &mut Line) -> Result<()> {
        let value = if self.word.len() > 1 { bare(&self.word) } else { &self.word };
        let state = match self.layout.empty {
            Empty::Dead if value.is_empty() => Some(false),
            Empty::Dead if cell(value) == Some(false) && self.text.line > self.layout.head.last_line => {
                return Err(self
                    .text
                    .error("a dead cell is 0 here, and was an empty value in the rows above"));
            }
            _ => cell(value),
        };
        let column = self.rows.cells() + 1;
        let fault = || Fault { text: value.to_vec(), line: self.text.line, column };
        if column == 1 {
            line.first = state.is_none().then(fault);
            let other = if value.is_empty() { Label::Empty } else { Label::Name };
            line.label = state.map(u64::from).or_else(|| whole_number(value)).map_or(other, Label::Number);
        } else if state.is_none() && line.fault.is_none() {
            line.fault = Some(fault());
        }
        self.rows.push(state.unwrap_or(false).into(), 1)
    }
}
