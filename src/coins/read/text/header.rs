//! Finds a table's separator and its header, which may lie under title rows, or not be there.

use super::{
    evidence::{Evidence, bracketed},
    frame, list,
    sample::{Sample, is_comment},
    table::{self, Header, RowCells, Table},
};
use crate::{
    Result,
    coins::{
        InputFormat,
        number::{self, Mark},
        read::columns::{self, Column, Lists, Roles},
    },
    display,
};

/// The separators, in order of preference. A space is tried last, since any title has some.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// The header and the first data are looked for in this many rows.
const MOST_ROWS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Header,
    NoHeader,
    Either,
}

/// The rows of `text` from `start` on that hold something, with their offsets.
fn rows(text: &[u8], mut start: usize, separator: u8) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let all = std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..=end]);
        let len =
            if is_comment(line) { line.len() } else { frame::row_end(rest, separator).unwrap_or(rest.len()) };
        start += len;
        Some((start - len, &rest[..len]))
    });
    all.filter(|(_, row)| !table::is_empty_row(row))
}

/// Whether a cell that is no number could name a column. One that starts as a number, a list or a sum of money does not.
pub(super) fn is_name(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    let after_currency = text.split_once(|sign| matches!(sign, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}'));
    let is_money = after_currency.is_some_and(|(country, amount)| {
        country.len() <= 2
            && amount.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-')
    });
    !is_money && cell.first().is_some_and(|first| !b"0123456789+-.[({".contains(first))
}

/// What the cells of one row are.
#[derive(Default)]
struct RowContents {
    start: usize,
    end: usize,
    /// The number of cells up to the last that holds something.
    width: usize,
    numbers: usize,
    lists: usize,
    texts: usize,
    texts_with_digits: usize,
    has_quotes: bool,
    /// The row has words, and no numbers but a run that names columns, as in `id,0,1,2`.
    could_be_names: bool,
}

impl RowContents {
    fn of((start, text): (usize, &[u8]), separator: u8, sample: Sample) -> Self {
        let mut row = Self { start, end: start + text.len(), ..Self::default() };
        let mut first_number = None;
        let mut counts_up = true;
        let mut only_labels = true;
        let mut has_names = false;
        for (index, cell) in RowCells::new(text, separator).enumerate() {
            let text = list::trim(cell.text);
            row.has_quotes |= cell.is_quoted;
            if !text.is_empty() {
                row.width = index + 1;
            }
            match number::parse(text, Mark::Either) {
                Ok(None) => {}
                Ok(Some(number)) => {
                    let first = *first_number.get_or_insert(number.units);
                    counts_up &=
                        number.places == 0 && number.units.checked_sub(first) == Some(row.numbers as i128);
                    row.numbers += 1;
                }
                Err(_) if bracketed(text) > Lists::No => row.lists += 1,
                Err(_) => {
                    row.texts += 1;
                    has_names |= is_name(text);
                    row.texts_with_digits += usize::from(text.iter().any(u8::is_ascii_digit));
                    only_labels &= columns::is_label(&String::from_utf8_lossy(text), sample.job);
                }
            }
        }
        let numbers_are_names = counts_up && (only_labels || first_number == Some(0) && separator != b' ');
        row.could_be_names = has_names && row.lists == 0 && (row.numbers == 0 || numbers_are_names);
        row
    }

    /// A title may have one number in it.
    fn is_data(&self) -> bool {
        !self.could_be_names && (self.lists > 0 || self.numbers > 1 || self.texts == 0)
    }
}

/// The start of the sample, as one separator would split it.
struct Reading {
    separator: u8,
    rows: Vec<RowContents>,
    header: Option<usize>,
    /// The header is R's, which has no name for its first column.
    has_row_names: bool,
}

impl Reading {
    fn new(sample: Sample, start: usize, separator: u8, wanted: Wanted) -> Self {
        let rows = rows(sample.text, start, separator).filter(|(_, row)| !is_comment(row));
        let mut rows: Vec<_> =
            rows.take(MOST_ROWS).map(|row| RowContents::of(row, separator, sample)).collect();
        let leading = rows.iter().take_while(|row| !row.is_data()).count();
        let names = (0..leading).filter(|&index| rows[index].could_be_names);
        let widest = names.rev().max_by_key(|&index| rows[index].width);
        let header = match wanted {
            Wanted::Header => widest.or((!rows.is_empty()).then_some(0)),
            Wanted::NoHeader => None,
            Wanted::Either => widest,
        };
        let has_row_names = header.is_some_and(|header| has_row_names(sample, separator, &rows[header..]));
        if let Some(header) = header {
            rows[header].width += usize::from(has_row_names);
        }
        Self { separator, rows, header, has_row_names }
    }

    fn data(&self) -> &[RowContents] {
        &self.rows[self.header.map_or(0, |header| header + 1)..]
    }

    /// The greater the merit, the likelier this is the file's separator.
    fn merit(&self) -> (bool, bool, usize) {
        let width = self.header.map_or(usize::MAX, |header| self.rows[header].width);
        let fitting = || self.data().iter().filter(|row| row.width <= width);
        let splits = width > 1 && (self.data().is_empty() || fitting().any(|row| row.width > 1));
        let values = fitting().map(|row| row.numbers + row.lists).sum();
        (splits && self.separator != b' ' && self.header.is_some(), splits && self.header.is_some(), values)
    }
}

/// Whether the header that `rows` start with is one name shorter than all the others.
fn has_row_names(sample: Sample, separator: u8, rows: &[RowContents]) -> bool {
    let [header, data @ ..] = rows else { return false };
    let is_whole = |row: &&RowContents| sample.is_whole || row.end < sample.text.len();
    let mut data = data.iter().filter(is_whole);
    let first_cell = |row: &RowContents| RowCells::new(&sample.text[row.start..row.end], separator).next();
    let is_row_name = |(row, number): (&RowContents, u64)| {
        first_cell(row).is_some_and(|cell| cell.is_quoted || cell.text == number.to_string().as_bytes())
    };
    // Words between spaces, or one word, may be a title above arrays that happen to be one longer.
    let may_be_title = separator == b' ' || header.width == 1;
    // Between spaces, pandas' empty name for its index is an indent.
    let is_marked = header.has_quotes || sample.text[header.start] == b' ' || data.clone().count() > 1;
    let has_marked_names =
        is_marked && [0, 1].into_iter().any(|first| data.clone().zip(first..).all(is_row_name));
    data.clone().next().is_some()
        && (!may_be_title || has_marked_names)
        && data.all(|row| row.width == header.width + 1)
}

/// What a sample starts with. The offsets are where its data starts.
pub(super) enum Found {
    Table(Table, usize),
    /// The header that was wanted is only a title, above an array a line.
    Title(usize),
    Neither,
}

pub(super) fn find(sample: Sample, wanted: Wanted, mark: Mark, warnings: &mut Vec<String>) -> Result<Found> {
    let Sample { text, file, job, .. } = sample;
    // A first line such as `sep=;` is Excel's way to state the separator.
    let (start, separators) = match text {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => (6, std::slice::from_ref(separator)),
        _ => (0, &SEPARATORS[..]),
    };
    let is_used = |separator: &&u8| **separator == b',' || separators.len() == 1 || text.contains(separator);
    let readings =
        separators.iter().filter(is_used).map(|&separator| Reading::new(sample, start, separator, wanted));
    let Some(reading) = readings.rev().max_by_key(Reading::merit) else { return Ok(Found::Neither) };
    let separator = reading.separator;
    let data = reading.data();
    let header = reading.header.map(|header| &reading.rows[header]);
    let data_start = header.map_or(start, |header| header.end);
    let is_csv = job.from == Some(InputFormat::Csv) || matches!(sample.extension, Some("csv" | "tsv"));
    let names_columns = columns::named(job).next().is_some();

    let is_table = match (header, data.first()) {
        (None, first) => {
            names_columns || start > 0 || first.is_some_and(|row| row.has_quotes || row.lists > 0)
        }
        (Some(header), None) => wanted == Wanted::Header || is_csv || header.width > 1 && separator != b' ',
        (Some(header), Some(first)) if header.width == 1 || separator == b' ' => {
            first.width <= header.width && (first.texts == 0 || first.has_quotes || is_csv || names_columns)
        }
        _ => true,
    };
    if !is_table {
        let past_titles =
            reading.rows.iter().find(|row| !row.could_be_names).map_or(data_start, |row| row.start);
        return Ok(if wanted == Wanted::Header {
            Found::Title(data_start.max(past_titles))
        } else {
            Found::Neither
        });
    }

    let mut names: Vec<_> = header.map_or(vec![], |header| {
        let cells = RowCells::new(&text[header.start..header.end], separator);
        cells.map(|cell| String::from_utf8_lossy(list::trim(&cell.unescaped())).into_owned()).collect()
    });
    if reading.has_row_names {
        names.insert(0, String::new());
        if !data[0].has_quotes {
            warnings.push(format!(
                "{file} has one name fewer than columns, so the first is taken for R's row names; if it holds coins, \
                 give it a name"
            ));
        }
    }
    let mut evidence: Vec<Evidence> = vec![];
    for (_, row) in rows(text, data_start, separator) {
        for (index, cell) in RowCells::new(row, separator).enumerate() {
            evidence.resize_with(evidence.len().max(index + 1), Evidence::default);
            evidence[index].add(list::trim(cell.text));
        }
    }
    if header.is_none() {
        names = (0..evidence.len()).map(|index| index.to_string()).collect();
    }
    let lists = |index: usize| evidence.get(index).map_or(Lists::No, Evidence::lists);
    let columns = names.into_iter().enumerate().map(|(index, name)| Column::of_text(name, lists(index)));
    let roles = Roles::assign(columns.collect(), file, job, warnings)?;
    if let (Some(header), Some(first), Wanted::Either) = (header, data.first(), wanted) {
        // Where an array with a slip in it could pass for a header or a title, the user hears of it.
        let is_like_array = |row: &RowContents| {
            !row.could_be_names && row.width >= first.width
                || row.lists > 0
                || row.numbers + row.texts_with_digits > 1
        };
        let is_slip = |row: &&RowContents| row.start < header.start && is_like_array(row);
        let is_lone_word = header.width == 1 && roles.has_list && !is_csv && !first.has_quotes;
        for row in reading.rows.iter().filter(is_slip).chain(is_lone_word.then_some(header)) {
            let place = sample.place(row.start);
            let row = display::quoted(text[row.start..row.end].trim_ascii());
            warnings.push(format!(
                "{place}: {row} is taken for a heading; say so with --header, or else pass --no-header"
            ));
        }
    }
    if !data.is_empty() {
        roles.check_names(file)?;
    }
    let mark = if separator == b';' { mark } else { Mark::Point };
    let header = if header.is_some() { Header::Present } else { Header::Absent };
    Ok(Found::Table(Table::new(separator, roles, header, mark), data_start))
}
