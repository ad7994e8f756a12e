//! Reads a file of statistics: as a run writes it, while it grows, or as a spreadsheet has saved it again.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use crate::{Error, Result, context::Context, display, io::Input};

/// The header must come within this many bytes.
const HEAD_BYTES: usize = 16 << 10;
/// A longer row comes from a quote that is never closed.
const MOST_ROW_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Row {
    pub generation: f64,
    pub population: f64,
    pub density: Option<f64>,
}

struct Columns {
    delimiter: u8,
    /// The bytes and the lines up to the end of the header.
    head_bytes: usize,
    head_lines: u64,
    generation: usize,
    population: usize,
    density: Option<usize>,
}

impl Columns {
    /// Looks for the header, under any title or blank lines.
    fn find(head: &[u8]) -> Option<Self> {
        let mut head_bytes = 0;
        for (line, head_lines) in head.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            head_bytes += line.len();
            for delimiter in *b",;\t|" {
                let mut names = ByteRecord::new();
                reader(delimiter).from_reader(line).read_byte_record(&mut names).ok()?;
                let column =
                    |name: &str| names.iter().position(|found| text_of(found).eq_ignore_ascii_case(name));
                if let (Some(generation), Some(population)) = (column("generation"), column("population")) {
                    let density = column("density");
                    return Some(Self { delimiter, head_bytes, head_lines, generation, population, density });
                }
            }
        }
        None
    }
}

fn reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    // With CR as a blank at the end of a row, lines are counted right.
    builder.delimiter(delimiter).terminator(csv::Terminator::Any(b'\n')).has_headers(false).flexible(true);
    builder
}

/// A field without the blanks, quotes and marks for text that spreadsheets leave around it.
fn text_of(field: &[u8]) -> String {
    String::from_utf8_lossy(field)
        .trim_matches(|letter: char| letter.is_whitespace() || "\"'=".contains(letter))
        .into()
}

/// The input, with a bound on a row, and a note of how it ended.
struct Watched {
    input: Input,
    row_bytes: usize,
    last_byte: u8,
    ended: bool,
}

impl Read for Watched {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MOST_ROW_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        // What a run adds after the end has been seen could be the rest of a row that was taken for cut off.
        let len = if self.ended { 0 } else { self.input.read(bytes)? };
        self.row_bytes += len;
        self.last_byte = bytes[..len].last().copied().unwrap_or(self.last_byte);
        self.ended = len == 0;
        Ok(len)
    }
}

pub(super) fn read(input: Input, mut visit: impl FnMut(Row), cx: &Context) -> Result<()> {
    let mut input = input.into_text()?;
    let name = input.name().to_owned();
    let Some(columns) = Columns::find(input.peek(HEAD_BYTES)?) else {
        let lack = "has no header with the columns generation and population, as `run --stats` writes";
        return Err(Error::input(format!("{name} {lack}")));
    };
    io::BufRead::consume(&mut input, columns.head_bytes);
    let mut rows = reader(columns.delimiter).from_reader(Watched {
        input,
        row_bytes: 0,
        last_byte: b'\n',
        ended: false,
    });
    let mut fields = ByteRecord::new();
    loop {
        cx.check()?;
        let more = rows.read_byte_record(&mut fields);
        let watched = rows.get_ref();
        let too_long = watched.row_bytes > MOST_ROW_BYTES;
        let unfinished = watched.ended && watched.last_byte != b'\n';
        let line = match fields.position() {
            Some(start) if more.is_err() => columns.head_lines + start.line(),
            _ => columns.head_lines + rows.position().line() - u64::from(!unfinished),
        };
        match more {
            Ok(false) => return Ok(()),
            Ok(true) => rows.get_mut().row_bytes = 0,
            Err(_) if too_long => {
                return Err(Error::at_line(&name, line, "the row does not end; is a quote left open?"));
            }
            Err(cause) => {
                let cause = match cause.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    _ => io::ErrorKind::InvalidData.into(),
                };
                return Err(Error::io("read", &name, cause));
            }
        }
        let is_blank = |field: &[u8]| field.iter().all(u8::is_ascii_whitespace);
        if fields.iter().all(is_blank) || fields[0].starts_with(b"#") {
            continue;
        }
        // Only a later field shows that the last row's numbers are whole, where the header has one.
        let last_needed = columns.generation.max(columns.population);
        let expected_fields = last_needed + 1 + usize::from(columns.density > Some(last_needed));
        if unfinished && fields.len() < expected_fields {
            cx.warn(format!("{name}:{line}: the last row is cut off, and is left out"));
            return Ok(());
        }
        let count = |column: usize, what| {
            let field = fields.get(column).unwrap_or_default();
            whole_number(field, columns.delimiter).map_err(|cause| {
                Error::at_line(&name, line, format!("the {what} {} {cause}", display::quoted(field)))
            })
        };
        let density = columns.density.filter(|&column| !unfinished || column + 1 < fields.len());
        visit(Row {
            generation: count(columns.generation, "generation")?,
            population: count(columns.population, "population")?,
            density: density.and_then(|column| fraction(fields.get(column)?)),
        });
    }
}

/// A count as `1234`, `1234.0`, `1.234E+03`, `1,234` or `1 234`, or with the comma and the point swapped.
fn whole_number(field: &[u8], delimiter: u8) -> Result<f64, &'static str> {
    const NOT_WHOLE: &str = "is not a whole number of 0 or more";
    if let Some(plain) = str::from_utf8(field).ok().and_then(|text| text.parse::<u64>().ok()) {
        return Ok(plain as f64);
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
        (Some(one), Some(other)) if one != other => {
            Err("could have decimals or thousands; save the file without separators for thousands")
        }
        (one, other) => one.or(other).ok_or(NOT_WHOLE),
    }
}

/// A density only adorns the plot, so one that cannot be read is left out.
fn fraction(field: &[u8]) -> Option<f64> {
    let plain = str::from_utf8(field).ok().and_then(|text| text.parse().ok());
    let number = plain.or_else(|| {
        let text = text_of(field).replace(',', ".");
        let (text, scale) = text.strip_suffix('%').map_or((&text[..], 1.0), |text| (text.trim(), 100.0));
        Some(text.parse::<f64>().ok()? / scale)
    });
    number.filter(|number| (0.0..=1.0).contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows_of(text: &str) -> Result<Vec<(f64, f64)>> {
        let (cx, mut rows) = (Context::for_test(1, 1 << 20), vec![]);
        let input = Input::from_reader("s.csv".into(), io::Cursor::new(text.to_owned()), &cx);
        read(input, |row| rows.push((row.generation, row.population)), &cx).map(|()| rows)
    }

    #[test]
    fn files_as_people_save_them_give_the_same_rows() {
        for text in [
            "generation,population,density,births,deaths\n0,1234567,0.5,,\n1500,20,0.1,3,4\n",
            "\u{feff}Generation; Population ;density\r\n0;1.234.567;0,5\r\n;;\r\n1.500;20,0;0,1",
            "sep=,\nMy soup,,\n\n,population,generation\n0,\"1,234,567\",0.0\n1,20,1.5E+03",
            "generation\tpopulation\r0\t1\u{a0}234\u{a0}567\r1500\t'20\r",
            "generation,population,density,births,deaths\n0,1234567,,,\n1500,20,,3,4\n1600,2",
        ] {
            assert_eq!(rows_of(text).unwrap(), [(0.0, 1_234_567.0), (1500.0, 20.0)], "{text:?}");
        }
    }

    #[test]
    fn errors_name_the_line_and_the_cause() {
        for (text, expected) in [
            ("0,5\n1,6\n", "s.csv has no header"),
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
