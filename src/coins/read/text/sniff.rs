//! Tells from the start of a text what it is, by the principle of [`crate::runtime::layout`]. The layouts are:
//!
//! | layout | fits where |
//! |---|---|
//! | JSON | an object or a list of lists comes first, perhaps under titles |
//! | a [table](super::header) | there is a header, a quoted cell, or a column of lists |
//! | lists in brackets | one comes first, perhaps under titles |
//! | a [judge's](super::judge) | counts fit the values after them |
//! | a column | three or more lines have one coin each |
//! | an array a line | always |
//!
//! The syntax of the first three is foreign to the rest. Bare numbers may fit several of the last three, and then the
//! user must choose. Readers check every record against the layout, so what the sample does not show is right or an error.

use memchr::memchr;

use super::{
    dialect::{Dialect, Shape},
    evidence::{self, CellContent},
    frame::{self, Extent, Frame, Framer, Nesting, RecordEnd},
    json::{self, KeysShown, Objects},
    list::{self, ListReader},
    sample::{SampleLine, TextSample},
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        InputFormat,
        number::NumberMark,
        read::columns::{Lists, Roles},
    },
    runtime::{
        layout::{Reading, only_reading},
        message::message,
    },
    simd::Isa,
};

/// What a text is, and where its records start.
pub(super) type TextLayout = (Shape, usize);

impl TextSample<'_> {
    /// The dialect, and where its records start.
    pub fn sniff(self, isa: Isa, warnings: &mut Vec<Message>) -> Result<(Dialect, usize)> {
        let Self { file, job, .. } = self;
        if let Some(offset) = memchr(0, &self.text[..self.text.len().min(512)]) {
            let names = InputFormat::NAMES.join(", ");
            return Err(Error::input(format!("{file} is not text (byte {offset} is 0), nor any of {names}")));
        }
        let (shape, start) = self.layout(warnings)?;
        let records = Self { start, ..self };
        let has_records = records.lines().next().is_some();
        if has_records && !matches!(shape, Shape::Table(_) | Shape::Json(_)) {
            Roles::none(file, job)?;
        } else if !has_records && self.is_whole && !self.text.trim_ascii().is_empty() {
            warnings.push(message!("{file} has no arrays, but only a header, comments or an empty list"));
        }
        let mut lists = ListReader::new(isa, records.mark_in_cells().unwrap_or(NumberMark::Comma));
        let has_tabs = records.lines().any(|line| line.text.trim_ascii_start().contains(&b'\t'));
        lists.has_cells = matches!(shape, Shape::Column) || has_tabs && matches!(shape, Shape::Lines { .. });
        let doubts_empty_rows = job.from.is_none() && shape.has_coins_alone();
        Ok((Dialect { shape, lists, doubts_empty_rows }, start))
    }

    fn layout(self, warnings: &mut Vec<Message>) -> Result<TextLayout> {
        let has_header = self.header == Some(true);
        let (json, body) = (self.below_remarks(), self.below_title());
        match self.job.from {
            _ if self.first_line().is_empty() => Ok(self.array_a_line()),
            Some(InputFormat::Json | InputFormat::Jsonl) => self.json(warnings),
            Some(InputFormat::Judge) => self.stated_judge(),
            Some(InputFormat::Lines) => Ok(if has_header { body } else { self }.array_a_line()),
            Some(InputFormat::Column) => Ok((Shape::Column, body.first_line_start())),
            None if json.starts_with_json() => json.json(warnings),
            _ => match self.table(warnings)? {
                Some(table) => Ok(table),
                None if has_header => body.layout(warnings),
                None if body.starts_with_list() => Ok(body.array_a_line()),
                None if self.job.from.is_some() => Ok(self.array_a_line()),
                None => self.certain_judge()?.map_or_else(|| self.bare_numbers(), Ok),
            },
        }
    }

    /// Takes numbers with no syntax around them for an array a line, if they fit no other layout.
    fn bare_numbers(self) -> Result<TextLayout> {
        let as_lines = if self.is_column() { "games of one coin each" } else { "an array each" };
        self.check_only_one_fits(&[
            (self.may_be_judge(), "counts with their values", InputFormat::Judge),
            (self.is_column(), "one array", InputFormat::Column),
            (true, as_lines, InputFormat::Lines),
        ])?;
        Ok(self.array_a_line())
    }

    /// Each of the `layouts` has whether it fits, its description, and the format that chooses it.
    pub fn check_only_one_fits(self, layouts: &[(bool, &str, InputFormat)]) -> Result<()> {
        let fitting = layouts.iter().filter(|(fits, ..)| *fits);
        let readings =
            fitting.map(|&(_, what, format)| Reading::new(what, Setting::From.named(format), format));
        only_reading(self.subject() + " and the lines below", readings).map(drop)
    }

    /// Whether there are the three lines that it takes to suggest a column.
    pub fn has_column_lines(self) -> bool {
        self.lines().nth(2).is_some_and(|line| !line.is_cut)
    }

    pub fn is_column(self) -> bool {
        let is_one_coin = |line: SampleLine| self.count_values(line.text) == 1 && !line.text.contains(&b'[');
        self.has_column_lines() && self.lines().all(is_one_coin) && !self.starts_with_words()
    }

    fn array_a_line(self) -> TextLayout {
        let mut lines = self.lines().map(|line| line.text);
        let is_comma_list =
            |line: &[u8]| !line.contains(&b';') && memchr::memchr_iter(b',', line).count() > 1;
        let semicolons = lines.clone().any(|line| line.contains(&b';')) && !lines.any(is_comma_list);
        (Shape::Lines { semicolons, starts_with_words: self.starts_with_words() }, self.start)
    }

    /// The mark in what stands between semicolons or tabs, as spreadsheets with decimal commas save it.
    fn mark_in_cells(self) -> Option<NumberMark> {
        let lines = self.lines().filter(|line| memchr::memchr2(b';', b'\t', line.text).is_some());
        self.shown_mark(lines.flat_map(|line| line.text.split(|byte| b";\t[]\"".contains(byte))))
    }

    fn starts_with_words(self) -> bool {
        CellContent::of(list::trim(self.first_line())) == CellContent::Text && !self.starts_with_list()
    }

    /// Whether the first line has a list in brackets and no cells beside it, or a vector of R.
    pub fn starts_with_list(self) -> bool {
        let line = list::without_comment(list::trim(self.first_line()));
        evidence::bracketed(line) > Lists::No || list::starts_r_vector(line)
    }

    fn starts_with_json(self) -> bool {
        let text = self.json_text();
        let line = &text[..memchr(b'\n', text).unwrap_or(text.len())];
        let after = &line[frame::value_end(line, Nesting::Alone).unwrap_or(line.len())..];
        let is_cell_under_header = self.start > 0 && !matches!(after.trim_ascii(), b"" | b"," | b";");
        (json::is_object(text) || frame::opens_outer_list(text)) && !is_cell_under_header
            || self.extension == Some("json") && self.text.trim_ascii_start().starts_with(b"[")
    }

    /// The text from its first line on, without a `name =` before a list.
    fn json_text(&self) -> &[u8] {
        list::without_label(self.text[self.first_line_start()..].trim_ascii_start())
    }

    /// The text below a first line of words. If the user calls that line a header, it may be anything, and more lines of
    /// words may follow.
    fn below_title(self) -> Self {
        let titles = self.lines().enumerate().take_while(|&(index, line)| match self.header {
            Some(has_header) => has_header && (index == 0 || evidence::is_words(line.text)),
            None => index == 0 && evidence::is_words(line.text),
        });
        titles.last().map_or(self, |(_, last)| self.below(last))
    }

    /// The text below any remarks, which may have numbers in them, since JSON has none outside its brackets.
    fn below_remarks(self) -> Self {
        let is_remark = |line: &[u8]| line.starts_with(b"//") || evidence::is_prose(line);
        let remarks = self.lines().take_while(|line| self.header.is_none() && is_remark(line.text));
        remarks.last().map_or(self, |last| self.below(last))
    }

    fn json(self, warnings: &mut Vec<Message>) -> Result<TextLayout> {
        // A whole document of `[]` is a list of no arrays, as a table without rows is saved.
        let format = self.job.from.or((self.extension == Some("json")).then_some(InputFormat::Json));
        let is_empty_list = self.text.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"[]");
        if format == Some(InputFormat::Json) && is_empty_list {
            return Ok((Shape::Json(Objects::default()), self.text.len()));
        }
        let (mut framer, mut rest, mut records) = (Framer::new(RecordEnd::Json), self.json_text(), vec![]);
        while let Some(frame @ (Frame::Record(len) | Frame::Gap(len))) = framer.next(rest, Extent::ToTheEnd) {
            records.extend(rest.split_off(..len).filter(|_| frame == Frame::Record(len)));
        }
        if !self.is_whole && records.len() > 1 {
            // The last record is cut, perhaps inside its first key.
            records.pop_if(|last| !json::is_object(last));
        }
        let keys_shown = if self.is_whole || records.len() > 1 { KeysShown::All } else { KeysShown::Some };
        let objects = Objects::learn(&records, keys_shown, self.file, self.job, warnings)?;
        Ok((Shape::Json(objects), self.text.len() - self.json_text().len()))
    }
}
