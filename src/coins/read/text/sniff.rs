//! Tells from the start of a text what it is. The first of these rules that applies decides:
//!
//! 1. Brackets: an object or a list of lists is JSON, and any other list is an array. Remarks may stand above JSON.
//! 2. A row of names is the header of a table ([`header`]).
//! 3. A lone count, under which the rest fits, is a judge's layout ([`judge`](super::judge)).
//! 4. Each line is an array.
//!
//! A warning names the flag for any other reading that fits, and tells of a skipped line that could have been an array,
//! and of a text without arrays.

use memchr::memchr;

use super::{
    dialect::{Dialect, Shape},
    frame::{self, Extent, Frame, Framer, JudgeLayout, Nesting, Syntax},
    header::{self, Found, Wanted},
    json::{self, KeysShown, Objects},
    list::{self, ListReader},
    sample::Sample,
    table,
};
use crate::{
    Error, Result,
    coins::{
        InputFormat,
        number::{self, Mark},
        read::columns::{self, Roles},
    },
    display,
};

/// JSON is looked for under this many lines of remarks.
const MOST_REMARKS: usize = 20;
/// So many lines of one coin look like a column.
const LEAST_COLUMN_LINES: usize = 3;

impl Sample<'_> {
    /// The dialect, and where its records start.
    pub fn sniff(self, warnings: &mut Vec<String>) -> Result<(Dialect, usize)> {
        if let Some(offset) = memchr(0, &self.text[..self.text.len().min(512)]) {
            let names = InputFormat::NAMES.join(", ");
            return Err(Error::input(format!(
                "{} is not text (byte {offset} is 0), nor any of {names}",
                self.file
            )));
        }
        let mark = self.mark();
        let (shape, start) = self.shape(mark, warnings)?;
        let has_records = self.lines().any(|(offset, line)| offset + line.len() > start);
        if has_records && !matches!(shape, Shape::Table(_) | Shape::Json(_)) {
            Roles::none(self.file, self.job)?;
        }
        if !has_records && self.is_whole && !self.text.trim_ascii().is_empty() {
            warnings.push(format!("{} has no arrays: {}", self.file, self.what_is_skipped(&shape)));
        }
        if self.job.from.is_none() && self.is_like_column(&shape, start) {
            warnings.push(format!(
                "{} is read as games of one coin each; if it is one array, pass --from column",
                self.file
            ));
        }
        Ok((Dialect { shape, lists: ListReader::new(self.isa, mark) }, start))
    }

    fn what_is_skipped(self, shape: &Shape) -> String {
        match (self.lines().next(), shape) {
            (None, _) => "it holds only comments or separators".into(),
            (_, Shape::Json(_)) => "its list is empty".into(),
            (Some((_, first)), _) => {
                format!(
                    "{} is taken for a heading; if it is an array, pass --no-header",
                    display::quoted(first.trim_ascii())
                )
            }
        }
    }

    /// Whether several lines from `start` on are each read as a game of one coin, and nothing else.
    fn is_like_column(self, shape: &Shape, start: usize) -> bool {
        let is_bare = match shape {
            Shape::Lines { .. } => true,
            Shape::Table(table) => table.only_coins() == Some(1),
            Shape::Json(_) | Shape::Judge(_) | Shape::Column => false,
        };
        let mut lines = self.lines().filter(|&line| line.0 >= start && !self.is_cut(line));
        is_bare
            && lines.clone().nth(LEAST_COLUMN_LINES - 1).is_some()
            && lines.all(|(_, line)| {
                !line.contains(&b',') && number::parse(list::trim(line), Mark::Point).is_ok()
            })
    }

    /// The decimal mark between semicolons.
    fn mark(self) -> Mark {
        let has_decimal_comma =
            |cell: &[u8]| cell.contains(&b',') && number::parse(cell.trim_ascii(), Mark::Either).is_ok();
        let mut lines = self.lines().filter(|(_, line)| line.contains(&b';'));
        let found = lines.any(|(_, line)| line.split(|&byte| byte == b';').any(has_decimal_comma));
        if found { Mark::Comma } else { Mark::Either }
    }

    fn shape(self, mark: Mark, warnings: &mut Vec<String>) -> Result<(Shape, usize)> {
        let Self { job, text, .. } = self;
        let Some(first @ (offset, line)) = self.lines().next() else { return Ok((self.plain_lines(), 0)) };
        let content = list::without_label(text[offset..].trim_ascii_start());
        let line = list::without_label(line.trim_ascii_start());
        let json_start = if self.is_labelled(first) { text.len() - content.len() } else { 0 };
        let is_json = frame::opens_outer_list(content) || json::is_object(content);
        let is_bracketed = list::opening(content).is_some_and(|(_, closer)| {
            memchr(closer, line)
                .is_none_or(|end| !line[end..].iter().any(u8::is_ascii_alphanumeric) || content[0] == b'a')
        });
        let has_header = job.header == Some(true);
        match job.from {
            Some(InputFormat::Lines) => {
                Ok((self.plain_lines(), if has_header { self.after(first) } else { 0 }))
            }
            Some(InputFormat::Judge) => Ok(self.judge(warnings)),
            Some(InputFormat::Column) => Ok((Shape::Column, self.column_start(first))),
            Some(InputFormat::Json | InputFormat::Jsonl) => self.json(json_start, warnings),
            None if is_json || self.extension == Some("json") && is_bracketed && json_start == 0 => {
                self.json(json_start, warnings)
            }
            _ if is_bracketed && !has_header => Ok((self.plain_lines(), 0)),
            _ => {
                if let Some(start) = self.json_under_remarks() {
                    let place = self.place(offset);
                    let line = display::quoted(line.trim_ascii());
                    warnings.push(format!(
                        "{place}: {line} is skipped, as is all above the JSON at {}",
                        self.place(start)
                    ));
                    return self.json(start, warnings);
                }
                let is_array = self.reads_as_array(first);
                let wanted = match job.header {
                    Some(true) => Wanted::Header,
                    Some(false) => Wanted::NoHeader,
                    None if self.has_numbered_header(warnings)? => Wanted::Header,
                    None if is_array => Wanted::NoHeader,
                    None => Wanted::Either,
                };
                if is_array && wanted == Wanted::NoHeader && columns::named(job).next().is_none() {
                    return Ok(self.lines_or_judge(warnings));
                }
                Ok(match header::find(self, wanted, mark, warnings)? {
                    Found::Table(table, start) => (Shape::Table(table), start),
                    Found::Title(start) => (self.plain_lines(), start),
                    Found::Neither => self.lines_or_judge(warnings),
                })
            }
        }
    }

    fn is_labelled(self, (_, line): (usize, &[u8])) -> bool {
        list::without_label(line.trim_ascii_start()).len() < line.trim_ascii_start().len()
    }

    /// Where JSON starts, if only lines that are no arrays stand above it.
    fn json_under_remarks(self) -> Option<usize> {
        let is_json = |&(offset, line): &(usize, &[u8])| {
            let content = self.text[offset..].trim_ascii_start();
            let line = line.trim_ascii();
            // In a table, more cells would follow.
            let after = frame::value_end(line, Nesting::Alone).map_or(&[][..], |end| &line[end..]);
            (json::is_object(content) || frame::opens_outer_list(content)) && matches!(after, b"" | b",")
        };
        let is_remark = |line: &(usize, &[u8])| !is_json(line) && !self.reads_as_array(*line);
        let first_other = self.lines().take(MOST_REMARKS + 1).find(|line| !is_remark(line));
        let is_unsaid = self.job.from.is_none() && self.job.header.is_none();
        first_other.filter(|line| is_unsaid && is_json(line)).map(|(offset, _)| offset)
    }

    /// Where the coins of a column start, under a name if it has one.
    fn column_start(self, first @ (offset, line): (usize, &[u8])) -> usize {
        let is_name =
            || header::is_name(list::trim(line)) && !self.reads_as_array(first) && !self.is_cut(first);
        let has_header = self
            .job
            .header
            .unwrap_or_else(|| number::parse(list::trim(line), Mark::Point).is_err() && is_name());
        if has_header { self.after(first) } else { offset }
    }

    /// Whether the first line is pandas' `0,1,2` and cannot be an array. If it can be both, that is refused.
    fn has_numbered_header(self, warnings: &mut Vec<String>) -> Result<bool> {
        let mut lines = self.lines();
        let (Some((offset, first)), second) = (lines.next(), lines.next()) else { return Ok(false) };
        let counts_up = |row: &[u8], separator: u8| {
            let is_next = |(cell, number): (table::Cell, u64)| {
                cell.text == itoa::Buffer::new().format(number).as_bytes()
            };
            table::RowCells::new(row, separator).zip(0..).all(is_next)
        };
        for separator in *b",;\t" {
            if first.strip_prefix(&[separator]).is_some_and(|rest| counts_up(rest, separator)) {
                return Ok(true);
            }
            let Some((_, second)) = second.filter(|_| counts_up(first, separator)) else { continue };
            if second.starts_with(b"\"[") {
                return Ok(true);
            } else if first.contains(&separator) {
                let doubt = format!(
                    "{}: {} could be a header or an array",
                    self.place(offset),
                    display::quoted(first.trim_ascii())
                );
                if separator == b',' {
                    return Err(Error::input(format!("{doubt}; say which with --header or --no-header")));
                }
                warnings.push(format!(
                    "{doubt}, and is read as an array; say which with --header or --no-header"
                ));
            }
        }
        Ok(false)
    }

    fn plain_lines(self) -> Shape {
        let has_comma_list =
            |line: &[u8]| !line.contains(&b';') && memchr::memchr_iter(b',', line).count() > 1;
        let semicolons = self.lines().any(|(_, line)| line.contains(&b';'));
        let is_words = |first: (usize, &[u8])| {
            list::opening(list::without_label(first.1.trim_ascii_start())).is_none()
                && !self.reads_as_array(first)
        };
        Shape::Lines {
            semicolons: semicolons && !self.lines().any(|(_, line)| has_comma_list(line)),
            starts_with_words: self.job.header != Some(true) && self.lines().next().is_some_and(is_words),
        }
    }

    fn lines_or_judge(self, warnings: &mut Vec<String>) -> (Shape, usize) {
        let file = self.file;
        if self.job.from.is_some() {
            return (self.plain_lines(), 0);
        }
        let fits = if self.lone_count().is_some() { self.judge_fits() } else { vec![] };
        if let Some(fit) = fits.iter().find(|fit| fit.is_sure) {
            let or_column = if self.is_like_column(&self.plain_lines(), 0) {
                ", and if all are one, --from column"
            } else {
                ""
            };
            warnings.push(format!(
                "{file} is read as counts, each followed by that many values; if every line is an array, pass --from lines{or_column}"
            ));
            return (Shape::Judge(fit.layout), fit.start);
        }
        if !fits.is_empty() || self.has_counts_in_lines() {
            warnings.push(format!(
                "{file} is read as an array a line; if each array has its count first, pass --from judge"
            ));
        }
        (self.plain_lines(), 0)
    }

    fn judge(self, warnings: &mut Vec<String>) -> (Shape, usize) {
        let fits = self.judge_fits();
        if let [first, _] = fits[..]
            && self.is_whole
        {
            let meanings = ["the count of the first array", "the number of arrays"];
            let [taken, other] = if first.start == 0 { meanings } else { [meanings[1], meanings[0]] };
            warnings.push(format!(
                "{}: the first line is taken for {taken}, and could also be {other}",
                self.file
            ));
        }
        let any_layout = JudgeLayout { on_one_line: false, may_close_with_zero: true };
        fits.first().map_or((Shape::Judge(any_layout), 0), |fit| (Shape::Judge(fit.layout), fit.start))
    }

    fn json(self, start: usize, warnings: &mut Vec<String>) -> Result<(Shape, usize)> {
        // A whole document of `[]` is a list of no arrays, as a table without rows is saved.
        let is_document =
            self.job.from.map_or(self.extension == Some("json"), |from| from == InputFormat::Json);
        if is_document && self.text.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"[]") {
            return Ok((Shape::Json(Objects::default()), self.text.len()));
        }
        let mut framer = Framer::new(Syntax::Json);
        let mut rest = &self.text[start..];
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
        Ok((Shape::Json(Objects::learn(&records, keys_shown, self.file, self.job, warnings)?), start))
    }
}
