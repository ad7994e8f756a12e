//! Tells from the start of a text what it is.

use memchr::memchr;

use super::{
    dialect::{Dialect, Shape},
    frame::{self, Extent, Frame, Framer, Syntax},
    header::{self, Wanted},
    json::{self, KeysShown, Objects},
    list::{self, ListReader},
    sample::Sample,
    table,
};
use crate::{
    Error, Result,
    coins::{
        InputFormat,
        number::Mark,
        read::columns::{self, Roles},
    },
    display,
};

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
        if matches!(shape, Shape::Lines { .. } | Shape::Judge { .. })
            && self.lines().any(|(offset, _)| offset >= start)
        {
            Roles::none(self.file, self.job)?;
        }
        Ok((Dialect { shape, lists: ListReader::new(self.isa, mark) }, start))
    }

    /// The decimal mark between semicolons.
    fn mark(self) -> Mark {
        let has_decimal_comma = |cell: &[u8]| {
            cell.contains(&b',') && crate::coins::number::parse(cell.trim_ascii(), Mark::Either).is_ok()
        };
        let mut lines = self.lines().filter(|(_, line)| line.contains(&b';'));
        let found = lines.any(|(_, line)| line.split(|&byte| byte == b';').any(has_decimal_comma));
        if found { Mark::Comma } else { Mark::Either }
    }

    fn shape(self, mark: Mark, warnings: &mut Vec<String>) -> Result<(Shape, usize)> {
        let Self { job, text, .. } = self;
        let Some(first @ (offset, line)) = self.lines().next() else { return Ok((self.plain_lines(), 0)) };
        let content = text[offset..].trim_ascii_start();
        let is_json = frame::opens_outer_list(content) || json::is_object(content);
        let is_bracketed = list::opening(content).is_some_and(|(_, closer)| {
            memchr(closer, line)
                .is_none_or(|end| !line[end..].iter().any(u8::is_ascii_alphanumeric) || content[0] == b'a')
        });
        let past_first = (offset + line.len() + 1).min(text.len());
        let (has_header, names_columns) = (job.header == Some(true), columns::named(job).next().is_some());
        match job.from {
            Some(InputFormat::Lines) => Ok((self.plain_lines(), if has_header { past_first } else { 0 })),
            Some(InputFormat::Judge) => Ok(self.judge()),
            Some(InputFormat::Json | InputFormat::Jsonl) => self.json(warnings),
            None if is_json || self.extension == Some("json") && is_bracketed => self.json(warnings),
            _ if is_bracketed && !has_header => Ok((self.plain_lines(), 0)),
            _ => {
                let is_array = self.reads_as_array(first);
                let wanted = match job.header {
                    Some(true) => Wanted::Header,
                    Some(false) => Wanted::NoHeader,
                    None if self.has_numbered_header(warnings)? => Wanted::Header,
                    None if is_array => Wanted::NoHeader,
                    None => Wanted::Either,
                };
                let is_plain = is_array && wanted == Wanted::NoHeader && !names_columns;
                match if is_plain { None } else { header::find(self, wanted, mark, warnings)? } {
                    Some((Some(table), start)) => Ok((Shape::Table(table), start)),
                    Some((None, start)) => Ok((self.plain_lines(), start)),
                    None => Ok((self.lines_or_judge(warnings), 0)),
                }
            }
        }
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
            list::opening(first.1.trim_ascii_start()).is_none() && !self.reads_as_array(first)
        };
        Shape::Lines {
            semicolons: semicolons && !self.lines().any(|(_, line)| has_comma_list(line)),
            starts_with_words: self.job.header != Some(true) && self.lines().next().is_some_and(is_words),
        }
    }

    fn lines_or_judge(self, warnings: &mut Vec<String>) -> Shape {
        let file = self.file;
        if self.job.from.is_none() && self.pairs(0).is_some() {
            warnings.push(format!(
                "{file} is read as counts, each followed by that many values; if every line is an array, pass --from lines"
            ));
            return Shape::Judge { on_one_line: true };
        }
        if self.job.from.is_none() && self.after_case_count().is_some() {
            warnings.push(format!(
                "{file} is read as an array a line; if it has a number of cases and then a count before each, pass --from judge"
            ));
        }
        self.plain_lines()
    }

    fn judge(self) -> (Shape, usize) {
        match (self.pairs(0), self.after_case_count()) {
            (None, Some(start)) => (Shape::Judge { on_one_line: true }, start),
            (pairs, _) => {
                (Shape::Judge { on_one_line: pairs.is_some() && self.is_whole || pairs > Some(1) }, 0)
            }
        }
    }

    /// Where the cases start, if the first line says how many there are.
    fn after_case_count(self) -> Option<usize> {
        let mut lines = self.lines();
        let (cases, more) = frame::split_count(lines.next()?.1)?;
        let pairs = self.pairs(1).filter(|_| more.trim_ascii().is_empty())?;
        lines.next().filter(|_| pairs == cases || pairs < cases && !self.is_whole).map(|(offset, _)| offset)
    }

    /// If the lines after the first `skipped` alternate between a count and that many values, how often.
    fn pairs(self, skipped: usize) -> Option<u64> {
        let (mut lines, mut pairs, mut has_values) = (self.lines().skip(skipped), 0, false);
        while let Some(count_line) = lines.next().filter(|&line| !self.is_cut(line)) {
            let (count, _) =
                frame::split_count(count_line.1).filter(|(_, more)| more.trim_ascii().is_empty())?;
            if count > 0 {
                let Some(values) = lines.next() else {
                    return (has_values && !self.is_whole).then_some(pairs);
                };
                let found = frame::count_values(values.1);
                if found != count && !(found < count && self.is_cut(values)) {
                    return None;
                }
                has_values = true;
            }
            pairs += 1;
        }
        has_values.then_some(pairs)
    }

    fn json(self, warnings: &mut Vec<String>) -> Result<(Shape, usize)> {
        // A whole document of `[]` is a list of no arrays, as a table without rows is saved.
        let is_document =
            self.job.from.map_or(self.extension == Some("json"), |from| from == InputFormat::Json);
        if is_document && self.text.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"[]") {
            return Ok((Shape::Json(Objects::default()), self.text.len()));
        }
        let (mut framer, mut rest, mut records) = (Framer::new(Syntax::Json), self.text, vec![]);
        while let Some(frame @ (Frame::Record(len) | Frame::Gap(len))) = framer.next(rest, Extent::ToTheEnd) {
            records.extend((frame == Frame::Record(len)).then_some(&rest[..len]));
            rest = &rest[len..];
        }
        if !self.is_whole && records.len() > 1 {
            // The last record is cut, perhaps inside its first key.
            records.pop_if(|last| !json::is_object(last));
        }
        let keys_shown = if self.is_whole || records.len() > 1 { KeysShown::All } else { KeysShown::Some };
        Ok((Shape::Json(Objects::learn(&records, keys_shown, self.file, self.job, warnings)?), 0))
    }
}
