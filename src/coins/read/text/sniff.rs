//! Tells from the start of a text what it is, by the principle of [`crate::runtime::layout`]. The layouts are:
//!
//! | layout | fits where |
//! |---|---|
//! | JSON | an object or a list of lists comes first, perhaps under remarks |
//! | a [table](super::header) | there is a header, a quoted cell, or a column of lists |
//! | a [judge's](super::judge) | counts fit the values after them |
//! | a column | three or more lines have one coin each |
//! | an array a line | always |
//!
//! The syntax of the first two is foreign to the rest. Bare numbers may fit several of the last three, and then the user
//! must choose. Readers check every record against the layout, so what the sample does not show is right or an error.

use memchr::memchr;

use super::{
    dialect::{Dialect, Shape},
    evidence,
    frame::{self, Extent, Frame, Framer, Nesting, Syntax},
    json::{self, KeysShown, Objects},
    list::{self, ListReader},
    rows,
    sample::Sample,
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        InputFormat,
        number::{self, Mark},
        read::columns::Roles,
    },
    runtime::{
        layout::{Reading, only_reading},
        message::message,
    },
};

/// So many lines of one coin could be a column.
const LEAST_COLUMN_LINES: usize = 3;

/// What a text is, and where its records start.
pub(super) struct Layout {
    pub shape: Shape,
    pub start: usize,
}

fn reading(description: &str, format: InputFormat) -> Reading<InputFormat> {
    Reading::new(description, Setting::From.named(format), format)
}

/// The readings of lines with one coin each, which are so many games in the format `games`.
pub(super) fn column_or_games(games: InputFormat) -> [Reading<InputFormat>; 2] {
    [reading("one array", InputFormat::Column), reading("games of one coin each", games)]
}

impl Sample<'_> {
    /// The dialect, and where its records start.
    pub fn sniff(self, warnings: &mut Vec<Message>) -> Result<(Dialect, usize)> {
        let Self { file, job, .. } = self;
        if let Some(offset) = memchr(0, &self.text[..self.text.len().min(512)]) {
            let names = InputFormat::NAMES.join(", ");
            return Err(Error::input(format!("{file} is not text (byte {offset} is 0), nor any of {names}")));
        }
        let Layout { shape, start } = self.layout(warnings)?;
        let records = Self { start, ..self };
        let has_records = records.lines().next().is_some();
        if has_records && !matches!(shape, Shape::Table(_) | Shape::Json(_)) {
            Roles::none(file, job)?;
        } else if !has_records && self.is_whole && !self.text.trim_ascii().is_empty() {
            warnings
                .push(format!("{file} has no arrays, but only a header, comments or an empty list").into());
        }
        let mut lists = ListReader::new(self.isa, records.mark_in_cells().unwrap_or(Mark::Comma));
        let has_tabs = records.lines().any(|(_, line)| line.trim_ascii_start().contains(&b'\t'));
        lists.has_cells = matches!(shape, Shape::Column) || has_tabs && matches!(shape, Shape::Lines { .. });
        let could_be_empty_array = match &shape {
            Shape::Table(table) => table.roles.coin_columns.len() == table.roles.of.len(),
            other => matches!(other, Shape::Lines { .. }),
        };
        Ok((Dialect { shape, lists, doubts_empty_rows: could_be_empty_array && job.from.is_none() }, start))
    }

    fn layout(self, warnings: &mut Vec<Message>) -> Result<Layout> {
        if self.lines().next().is_none() {
            return Ok(self.array_a_line());
        }
        let has_header = self.header == Some(true);
        match self.job.from {
            Some(InputFormat::Lines) => {
                return Ok(if has_header { self.below_titles() } else { self }.array_a_line());
            }
            Some(InputFormat::Judge) => return self.stated_judge(),
            Some(InputFormat::Column) => {
                let start = self.below_titles().lines().next().map_or(self.text.len(), |(offset, _)| offset);
                return Ok(Layout { shape: Shape::Column, start });
            }
            Some(InputFormat::Json | InputFormat::Jsonl) => return self.json(warnings),
            None if self.starts_with_json() => return self.json(warnings),
            None if self.header.is_none() && self.below_remarks().starts_with_json() => {
                return self.below_remarks().json(warnings);
            }
            _ => {}
        }
        if !has_header && self.starts_with_bracketed_list() {
            Ok(self.array_a_line())
        } else if let Some(table) = self.table(warnings)? {
            Ok(table)
        } else if has_header || self.header.is_none() && self.below_titles().starts_with_bracketed_list() {
            self.below_titles().layout(warnings)
        } else {
            self.bare_numbers()
        }
    }

    /// Chooses among the layouts of numbers that have no syntax around them.
    fn bare_numbers(self) -> Result<Layout> {
        if self.job.from.is_some() {
            return Ok(self.array_a_line());
        } else if let Some(judge) = self.certain_judge()? {
            return Ok(judge);
        }
        let as_judge = reading("counts with their values", InputFormat::Judge);
        match (self.is_column(), self.may_be_judge()) {
            (false, false) => {}
            (false, true) => self.only_layout([as_judge, reading("an array each", InputFormat::Lines)])?,
            (true, false) => self.only_layout(column_or_games(InputFormat::Lines))?,
            (true, true) => self.only_layout(column_or_games(InputFormat::Lines)).map_err(|error| {
                error.and(message!("for ", &as_judge.description, ", pass ", &as_judge.option))
            })?,
        }
        Ok(self.array_a_line())
    }

    /// Refuses lines whose `readings` differ.
    pub fn only_layout(self, readings: [Reading<InputFormat>; 2]) -> Result<()> {
        only_reading(format_args!("{} and the lines below", self.subject(self.start)), readings).map(|_| ())
    }

    /// Whether there are enough lines for a column.
    pub fn has_column_lines(self) -> bool {
        self.lines()
            .filter(|&(offset, line)| !self.is_cut(offset, line))
            .nth(LEAST_COLUMN_LINES - 1)
            .is_some()
    }

    pub fn is_column(self) -> bool {
        let is_one_coin = |(_, line): (usize, &[u8])| self.count_values(line) == 1 && !line.contains(&b'[');
        self.has_column_lines() && self.lines().all(is_one_coin) && !self.starts_with_words()
    }

    fn array_a_line(self) -> Layout {
        let has_comma_list =
            |line: &[u8]| !line.contains(&b';') && memchr::memchr_iter(b',', line).count() > 1;
        let shape = Shape::Lines {
            semicolons: self.lines().any(|(_, line)| line.contains(&b';'))
                && !self.lines().any(|(_, line)| has_comma_list(line)),
            has_commas_in_numbers: matches!(self.mark_in_cells(), Some(Mark::Comma | Mark::Thousands(_))),
            starts_with_words: self.job.header != Some(true) && self.starts_with_words(),
        };
        Layout { shape, start: self.start }
    }

    fn starts_with_words(self) -> bool {
        let is_word = |token: &[u8]| number::parse(token, Mark::Either) == Err(number::BadValue::NoNumber);
        let has_words = |(offset, line)| !self.is_cut(offset, line) && evidence::tokens(line).any(is_word);
        self.lines().next().is_some_and(has_words) && !self.starts_with_bracketed_list()
    }

    /// The text from its first line on, without a `name =` before a list.
    fn content(&self) -> &[u8] {
        self.lines()
            .next()
            .map_or(&[], |(offset, _)| list::without_label(self.text[offset..].trim_ascii_start()))
    }

    /// Whether the first line has a list in brackets, and no cells beside it.
    fn starts_with_bracketed_list(self) -> bool {
        let line = self.content().split(|&byte| byte == b'\n').next().unwrap_or_default();
        list::opening(line).is_some_and(|(start, closer)| {
            let after = memchr(closer, line).map_or(&[][..], |end| list::without_comment(&line[end..]));
            start > 1 || !after.iter().any(u8::is_ascii_alphanumeric)
        })
    }

    fn starts_with_json(self) -> bool {
        let content = self.content();
        let line = content.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
        // In a table, more cells would follow.
        let after =
            frame::value_end(line, Nesting::Alone).map_or(&[][..], |end| line[end..].trim_ascii_start());
        let is_alone = self.start == 0 || matches!(after, b"" | b"," | b";");
        is_alone && (json::is_object(content) || frame::opens_outer_list(content))
            || self.extension == Some("json") && self.text.trim_ascii_start().starts_with(b"[")
    }

    /// The text below a first line of words. If the user calls that line a header, it may be anything, and more lines of
    /// words may follow.
    fn below_titles(self) -> Self {
        let is_title = |&(index, (_, line)): &(usize, (usize, &[u8]))| match self.header {
            Some(true) => index == 0 || rows::is_words(line),
            Some(false) => false,
            None => index == 0 && rows::is_words(line),
        };
        self.lines().enumerate().take_while(is_title).last().map_or(self, |(_, last)| self.below(last))
    }

    /// The text below any remarks, which may have numbers in them, since JSON has none outside its brackets.
    fn below_remarks(self) -> Self {
        let is_remark = |line: &[u8]| {
            line.starts_with(b"//") || rows::is_name(line) && !line.iter().any(|byte| b"[]{}".contains(byte))
        };
        self.lines()
            .take_while(|(_, line)| is_remark(list::trim(line)))
            .last()
            .map_or(self, |last| self.below(last))
    }

    fn json(self, warnings: &mut Vec<Message>) -> Result<Layout> {
        // A whole document of `[]` is a list of no arrays, as a table without rows is saved.
        let is_document =
            self.job.from.map_or(self.extension == Some("json"), |from| from == InputFormat::Json);
        if is_document && self.text.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"[]") {
            return Ok(Layout { shape: Shape::Json(Objects::default()), start: self.text.len() });
        }
        let mut framer = Framer::new(Syntax::Json);
        let mut rest = self.content();
        let start = self.text.len() - rest.len();
        let mut records = vec![];
        while let Some(frame @ (Frame::Record(len) | Frame::Gap(len))) = framer.next(rest, Extent::ToTheEnd) {
            if frame == Frame::Record(len) {
                records.push(&rest[..len]);
            }
            rest = &rest[len..];
        }
        if !self.is_whole && records.len() > 1 {
            // The last record is cut, perhaps inside its first key.
            records.pop_if(|last| !json::is_object(last));
        }
        let keys_shown = if self.is_whole || records.len() > 1 { KeysShown::All } else { KeysShown::Some };
        let objects = Objects::learn(&records, keys_shown, self.file, self.job, warnings)?;
        Ok(Layout { shape: Shape::Json(objects), start })
    }
}
