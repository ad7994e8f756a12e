//! Reads the table of a run, a sweep or a benchmark: as it was written, while it grows, or as a spreadsheet has saved it again.

use std::io;

use csv::ByteRecord;

use super::axis::MOST_POWER;
use crate::{
    Error, Result, Setting,
    runtime::{
        context::Context,
        display,
        io::{GrowingRows, Input, RowEnd},
        layout::is_fence,
        message::message,
    },
};

/// The header must come within this many bytes.
const HEAD_BYTES: usize = 16 << 10;
/// It asks whether to stop once in so many bytes of rows.
const BYTES_PER_CHECK: u64 = 4 << 10;

/// The columns that hold whole numbers.
const COUNTS: [&str; 10] = [
    "generation",
    "population",
    "births",
    "deaths",
    "width",
    "height",
    "seed",
    "stable_from",
    "period",
    "runs",
];

struct TableHeader {
    delimiter: u8,
    /// The bytes and the lines up to the end of the header.
    bytes: usize,
    lines: u64,
    names: Vec<String>,
    /// For each column, whether it is one of the [`COUNTS`].
    are_counts: Vec<bool>,
}

impl TableHeader {
    /// Looks under any title or blank lines.
    fn find(head: &[u8]) -> Option<Self> {
        let mut bytes = 0;
        for (line, lines) in head.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            bytes += line.len();
            for delimiter in *b",;\t|" {
                let mut fields = ByteRecord::new();
                GrowingRows::dialect(delimiter).from_reader(line).read_byte_record(&mut fields).ok()?;
                let names: Vec<_> = fields.iter().map(text_of).collect();
                let is_count = |name: &String| COUNTS.iter().any(|count| count.eq_ignore_ascii_case(name));
                let header =
                    Self { delimiter, bytes, lines, are_counts: names.iter().map(is_count).collect(), names };
                let has_both = |names: &[&str; 2]| names.iter().all(|name| header.position(name).is_some());
                if [["generation", "population"], ["generation", "mean_density"], ["job", "per_second"]]
                    .iter()
                    .any(has_both)
                {
                    return Some(header);
                }
            }
        }
        None
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|found| found.eq_ignore_ascii_case(name))
    }
}

/// A field without the blanks, quotes and marks for text that spreadsheets leave around it.
fn text_of(field: &[u8]) -> String {
    String::from_utf8_lossy(field)
        .trim_matches(|letter: char| letter.is_whitespace() || "\"'=".contains(letter))
        .into()
}

pub(super) struct PlotTable {
    input: Input,
    header: TableHeader,
    /// The last of the columns that have been asked for.
    last_needed: usize,
}

impl PlotTable {
    /// `input` has been through [`Input::into_text`].
    pub fn open(mut input: Input) -> Result<Self> {
        let Some(header) = TableHeader::find(input.peek(HEAD_BYTES)?) else {
            let problem = message!(
                input.name(),
                " has no header with the columns generation and population, as ",
                Setting::RunStats,
                " and ",
                Setting::SweepOutput,
                " write"
            );
            return Err(Error::input(problem).and(message!("nor is it a report of ", Setting::Bench)));
        };
        io::BufRead::consume(&mut input, header.bytes);
        Ok(Self { input, header, last_needed: 0 })
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// A column that the rows can do without.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.header.position(name)
    }

    /// A column that every row must have whole.
    pub fn need(&mut self, name: &str) -> Result<usize> {
        let column = self.find(name).ok_or_else(|| {
            let names: Vec<_> =
                self.header.names.iter().map(|name| display::quoted(name.as_bytes())).collect();
            Error::input(format!("{} has no column {name:?}; it has {}", self.name(), names.join(", ")))
        })?;
        self.last_needed = self.last_needed.max(column);
        Ok(column)
    }

    pub fn each_row(self, mut visit: impl FnMut(&TableRow) -> Result<()>, cx: &Context) -> Result<()> {
        let name = &self.name().to_owned();
        let Self { input, header, last_needed } = self;
        let mut rows = GrowingRows::new(input, header.delimiter);
        // A torn row may end inside a number, so it counts only with one more field than is needed, or with all.
        let expected_fields = (last_needed + 2).min(header.names.len());
        let mut next_check_bytes = 0;
        while let Some(end) = rows.read_row()? {
            if rows.bytes_read() >= next_check_bytes {
                cx.check()?;
                next_check_bytes = rows.bytes_read() + BYTES_PER_CHECK;
            }
            let (fields, line, is_torn) = (&rows.fields, header.lines + rows.line, end == RowEnd::Torn);
            if end == RowEnd::TooLong {
                return Err(Error::at_line(name, line, "the row does not end; is a quote left open?"));
            } else if fields.as_slice().iter().all(u8::is_ascii_whitespace)
                || fields[0].starts_with(b"#")
                || fields.len() == 1 && is_fence(&fields[0])
            {
                continue;
            } else if is_torn && fields.len() < expected_fields {
                cx.warn(format!("{name}:{line}: the last row is cut off, and is left out"));
            } else {
                visit(&TableRow { fields, header: &header, file: name, line, is_torn })?;
            }
        }
        if rows.has_more_after_zeros()? {
            return Err(Error::input(format!("{name} is damaged: zero bytes stand among its rows")));
        }
        Ok(())
    }
}

pub(super) struct TableRow<'a> {
    fields: &'a ByteRecord,
    header: &'a TableHeader,
    file: &'a str,
    line: u64,
    /// No line break follows, so the last field may be cut off.
    is_torn: bool,
}

impl TableRow<'_> {
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).unwrap_or_default()
    }

    pub fn text(&self, column: usize) -> String {
        text_of(self.field(column))
    }

    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        let number = if self.header.are_counts[column] {
            whole_number(self.field(column), self.header.delimiter)
        } else {
            decimal(self.field(column), self.header.delimiter)
        };
        number.map_err(|cause| self.error(column, cause))
    }

    /// An empty field has no number, as with the births of generation 0 or the period of a run that did not settle.
    #[inline]
    pub fn number_if_any(&self, column: usize) -> Result<Option<f64>> {
        let is_empty = self.field(column).trim_ascii().is_empty();
        let is_always_there = || self.header.names[column].eq_ignore_ascii_case("population");
        if is_empty && !is_always_there() { Ok(None) } else { self.number(column).map(Some) }
    }

    /// An empty field is false.
    pub fn is_true(&self, column: usize) -> Result<bool> {
        match &*self.text(column).to_lowercase() {
            "true" => Ok(true),
            "false" | "" => Ok(false),
            _ => Err(self.error(column, "is neither true nor false")),
        }
    }

    /// A number from 0 to 1, or `None` if it cannot be read. It is for labels that the plot can do without.
    pub fn fraction(&self, column: usize) -> Option<f64> {
        let is_whole = !self.is_torn || column + 1 < self.fields.len();
        let number = decimal(self.field(column), self.header.delimiter).ok()?;
        (is_whole && (0.0..=1.0).contains(&number)).then_some(number)
    }

    pub fn error(&self, column: usize, cause: &str) -> Error {
        let what = self.header.names[column].to_lowercase();
        Error::at_line(
            self.file,
            self.line,
            format!("the {what} {} {cause}", display::quoted(self.field(column))),
        )
    }
}

const AMBIGUOUS: &str = "could have decimals or thousands; save the file without separators for thousands";

/// A count as `1234`, `1234.0`, `1.234E+03`, `1,234` or `1 234`, or with the comma and the point swapped.
fn whole_number(field: &[u8], delimiter: u8) -> Result<f64, &'static str> {
    const NOT_WHOLE: &str = "is not a whole number of 0 or more";
    if (1..20).contains(&field.len()) && field.iter().all(u8::is_ascii_digit) {
        return Ok(field.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')) as f64);
    }
    let text = text_of(field).replace([' ', '\u{a0}', '\u{202f}', '\'', '’', '_', '\u{fffd}'], "");
    let read = |(group, point): (char, char)| {
        let (whole, rest) = text.split_at(text.find([point, 'e', 'E']).unwrap_or(text.len()));
        let grouped = whole.split(group).skip(1).all(|digits| digits.len() == 3);
        let number: f64 = (whole.replace(group, "") + &rest.replacen(point, ".", 1)).parse().ok()?;
        (grouped && (0.0..=u64::MAX as f64).contains(&number) && number.fract() == 0.0).then_some(number)
    };
    // Where commas part the fields, they are no decimal marks.
    match (read((',', '.')), read(('.', ',')).filter(|_| delimiter != b',')) {
        (Some(one), Some(other)) if one != other => Err(AMBIGUOUS),
        (one, other) => one.or(other).ok_or(NOT_WHOLE),
    }
}

/// A number as `0.25`, `0,25`, `25%` or `2.5E-01`.
fn decimal(field: &[u8], delimiter: u8) -> Result<f64, &'static str> {
    let is_in_range = |number: &f64| number.abs() <= 10f64.powi(MOST_POWER);
    if let Some(plain) = str::from_utf8(field).ok().and_then(|text| text.parse().ok()).filter(is_in_range) {
        return Ok(plain);
    }
    let text = text_of(field);
    let could_be_thousands =
        |(before, after): (&str, &str)| after.len() == 3 && !before.trim_start_matches('-').starts_with('0');
    if delimiter != b';' && text.split_once(',').is_some_and(could_be_thousands) {
        return Err(AMBIGUOUS);
    }
    let text = text.replace(',', ".");
    let (text, scale) = text.strip_suffix('%').map_or((&text[..], 1.0), |text| (text.trim(), 100.0));
    text.parse().ok().filter(is_in_range).map(|number| number / scale).ok_or("is not a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows_of(text: &str) -> Result<Vec<(f64, f64)>> {
        let (cx, mut rows) = (Context::for_test(1, 1 << 20), vec![]);
        let input = Input::from_reader("s.csv".into(), io::Cursor::new(text.to_owned()), &cx);
        let mut table = PlotTable::open(input.into_text()?)?;
        let (generation, population) = (table.need("generation")?, table.need("population")?);
        let keep = |row: &TableRow| {
            rows.push((row.number(generation)?, row.number(population)?));
            Ok(())
        };
        table.each_row(keep, &cx)?;
        Ok(rows)
    }

    #[test]
    fn files_as_people_save_them_give_the_same_rows() {
        for text in [
            "generation,population,density,births,deaths\n0,1234567,0.5,,\n1500,20,0.1,3,4\n",
            "\u{feff}Generation; Population ;density\r\n0;1.234.567;0,5\r\n;;\r\n1.500;20,0;0,1",
            "sep=,\nMy soup,,\n\n,population,generation\n0,\"1,234,567\",0.0\n1,20,1.5E+03",
            "```csv\ngeneration,population\n0,1234567\n1500,20\n```",
            "generation\tpopulation\r0\t1\u{a0}234\u{a0}567\r1500\t'20\r",
            "generation,population,density,births,deaths\n0,1234567,,,\n1500,20,,3,4\n1600,2",
            "generation,population,density,births,deaths\n0,1234567,,,\n1500,20,,3,4\n\0\0\0",
        ] {
            assert_eq!(rows_of(text).unwrap(), [(0.0, 1_234_567.0), (1500.0, 20.0)], "{text:?}");
        }
    }

    #[test]
    fn decimals_are_read_as_spreadsheets_write_them() {
        for text in ["0.125", "0,125", " 12.5 %", "1,25E-01", "'0.125"] {
            assert_eq!(decimal(text.as_bytes(), b','), Ok(0.125), "{text}");
        }
        assert_eq!(decimal(b"1,250", b';'), Ok(1.25));
        assert_eq!(decimal(b"1,250", b','), Err(AMBIGUOUS));
        assert!(decimal(b"inf", b',').is_err() && decimal(b"NaN", b',').is_err());
    }

    #[test]
    fn errors_name_the_line_and_the_cause() {
        for (text, expected) in [
            ("0,5\n1,6\n", "s.csv has no header"),
            ("generation,population\n0,5\n\0\0\n2,6\n", "s.csv is damaged"),
            ("title\ngeneration,population\n0,5\n1,-6\n", "s.csv:4: the population \"-6\" is not a whole"),
            ("generation,population\r\n0,5\r\n\r\nNaN,6\r\n", "s.csv:4: the generation"),
            (
                "generation;population\n1.000;5\n",
                "s.csv:2: the generation \"1.000\" could have decimals or thousands",
            ),
            (
                &format!("generation,population\n\"{}", "1,2\n".repeat(50_000)),
                "s.csv:2: the row does not end",
            ),
        ] {
            let message = rows_of(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
