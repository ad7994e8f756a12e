//! Tells whether a text is a table, and finds its separator and its header, which may lie under titles or be absent.

use std::collections::HashSet;

use super::{
    dialect::Shape,
    evidence::{self, Content, Evidence},
    list,
    rows::{self, Row},
    sample::{Sample, is_comment},
    sniff::{Layout, column_or_games},
    table::{Header, RowCells, Table},
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        InputFormat,
        number::{Mark, thousands},
        read::{
            columns::{self, Role, Roles},
            series,
        },
    },
    runtime::{
        layout::{Reading, only_reading},
        message::message,
    },
};

/// A cell may hold any separator that comes later here than the table's own: `1,5;2`.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// The header and the first data are looked for in this many rows.
const MOST_ROWS: usize = 40;

/// A sample as a table with one separator.
struct Candidate<'a> {
    sample: Sample<'a>,
    separator: u8,
    header: Option<Row<'a>>,
    data: Vec<Row<'a>>,
}

impl Sample<'_> {
    pub fn table(self, warnings: &mut Vec<Message>) -> Result<Option<Layout>> {
        // A first line such as `sep=;` is Excel's way to state the separator.
        if let [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] = self.text[self.start..] {
            return Candidate::new(Self { start: self.start + 6, ..self }, separator)?
                .layout(warnings)
                .map(Some);
        }
        let used =
            SEPARATORS.into_iter().filter(|separator| *separator == b',' || self.text.contains(separator));
        let candidates = used.map(|separator| Candidate::new(self, separator)).collect::<Result<Vec<_>>>()?;
        // A separator that splits nothing fits any text, as one column.
        let what_it_splits = |candidate: &Candidate| {
            let splits_header = candidate.header.as_ref().is_some_and(|header| header.width() > 1);
            let has_values = candidate.data.iter().any(Row::has_values);
            (splits_header, has_values, candidate.data.iter().any(|row| row.width() > 1))
        };
        let table = candidates.into_iter().filter(Candidate::fits).rev().max_by_key(what_it_splits);
        table.map(|table| table.layout(warnings)).transpose()
    }
}

impl<'a> Candidate<'a> {
    fn new(sample: Sample<'a>, separator: u8) -> Result<Self> {
        let rows = rows::of(sample.text, sample.start, separator).filter(|(_, row)| !is_comment(row));
        let mut rows: Vec<_> = rows.take(MOST_ROWS).map(|row| Row::new(row, separator)).collect();
        let headings = rows.iter().take_while(|row| row.is_title() || row.is_header(sample)).count();
        let headers = (0..headings).rev().filter(|&index| rows[index].is_header(sample));
        let index = match (sample.header, headers.max_by_key(|&index| rows[index].width())) {
            (Some(false), _) => None,
            (_, Some(widest)) => Some(widest),
            (Some(true), None) => Some(0),
            (None, None) => has_numbered_header(sample, separator, &rows)?.then_some(0),
        };
        let header = index.and_then(|index| rows.drain(..rows.len().min(index + 1)).next_back());
        Ok(Self { sample, separator, header, data: rows })
    }

    fn fits(&self) -> bool {
        match (&self.header, self.data.first()) {
            (None, None) => false,
            (None, Some(first)) => self.fits_without_header(first),
            (Some(header), None) => self.fits_without_rows(header),
            (Some(header), _) if has_row_names(self.sample, header, &self.data) => true,
            (Some(header), Some(first)) if header.width() == 1 => self.fits_as_one_column(header, first),
            // Any title has spaces, so between those only rows that fill its width, or an id, show a header.
            (Some(header), Some(first)) if self.separator == b' ' => {
                first.has_values() && self.data.iter().map(Row::width).max() == Some(header.width())
                    || header.names().any(|name| columns::is_label(&name, self.sample.job))
            }
            (_, Some(first)) => first.contents != [Content::Text] || is_rule(first.text),
        }
    }

    /// Whether a cell has quotes or the user names a column, as happens only with a table.
    fn is_surely_table(&self) -> bool {
        self.data.iter().flat_map(Row::cells).any(|cell| cell.is_quoted)
            || columns::named(self.sample.job).next().is_some()
    }

    fn fits_without_header(&self, first: &Row) -> bool {
        let is_like_first =
            |row: &Row| row.width() == first.width() || self.sample.is_cut(row.start, row.text);
        // A number after a list could be a coin that has slipped out of it.
        let last_value =
            first.contents.iter().rfind(|content| matches!(content, Content::List | Content::Number));
        let has_lists = last_value == Some(&Content::List) && self.data.iter().all(is_like_first);
        let splits = first.width() > 1 && !list::starts_r_vector(first.text.trim_ascii_start());
        (has_lists || self.is_surely_table()) && (splits || self.separator == b',')
    }

    fn fits_without_rows(&self, header: &Row) -> bool {
        let mut titles = self.sample.lines().take_while(|&(offset, _)| offset < header.start);
        let has_names = header.width() > 1 && self.separator != b' ';
        (has_names || self.sample.is_called_csv()) && titles.all(|(_, line)| rows::is_words(line))
    }

    fn fits_as_one_column(&self, header: &Row, first: &Row) -> bool {
        let below = Sample { start: first.start, ..self.sample };
        let is_name =
            self.sample.header == Some(true) || header.is_numbered(0) || rows::is_words(header.text);
        let is_one_name = evidence::tokens(header.text).count() == 1 || self.sample.is_called_csv();
        let has_counts = below.may_be_judge() && !below.is_column();
        let has_one_cell = self.separator == b',' && first.width() == 1 && first.contents != [Content::Text];
        has_one_cell && is_name && (is_one_name && !has_counts || self.is_surely_table())
    }

    fn layout(self, warnings: &mut Vec<Message>) -> Result<Layout> {
        let Self { sample: sample @ Sample { text, file, job, .. }, separator, .. } = self;
        let last_heading = self.header.iter().chain(self.data.first().filter(|row| is_rule(row.text))).last();
        let start = last_heading.map_or(sample.start, |row| row.start + row.text.len());
        let rows = rows::of(text, start, separator);
        let cells = rows.clone().flat_map(|(_, row)| RowCells::new(row, separator).enumerate());
        let mut evidence: Vec<Evidence> = vec![];
        for (index, cell) in cells.clone() {
            evidence.resize_with(evidence.len().max(index + 1), Evidence::default);
            evidence[index].add(list::trim(cell.text));
        }
        let (header, names) = match &self.header {
            None => (Header::Absent, (0..evidence.len()).map(|index| index.to_string()).collect()),
            Some(row) if has_row_names(sample, row, &self.data) => {
                (Header::AboveRowNames, [String::new()].into_iter().chain(row.names()).collect())
            }
            Some(row) => {
                self.refuse_second_header(row)?;
                (Header::Present, row.names().collect())
            }
        };
        let roles = Roles::assign(evidence::columns(names, &evidence, job), file, job, warnings)?;
        if !self.data.is_empty() {
            roles.check_names(file)?;
        }
        let has_fields = roles.of.iter().any(|role| matches!(role, Role::Field(_)));
        let below = Sample { start, ..sample };
        if roles.coin_columns.len() == 1 && !has_fields && job.from.is_none() && below.has_column_lines() {
            let mut readings = column_or_games(InputFormat::Csv);
            if roles.of.len() > 1 {
                readings[0].option = readings[0].option.clone().then(", on that column alone,");
            }
            below.only_layout(readings)?;
        }
        let is_coin = |&(index, _): &(usize, _)| {
            roles.has_list || roles.of.get(index).is_none_or(|&role| role == Role::Coin)
        };
        let shown = sample.shown_mark(cells.filter(is_coin).map(|(_, cell)| cell.text));
        let may_have_points_in_thousands = !roles.has_list && matches!(separator, b';' | b'\t');
        let shown = shown.filter(|&mark| mark != Mark::Unknown || may_have_points_in_thousands);
        let mark = shown.unwrap_or(if separator == b';' { Mark::Comma } else { Mark::Point });
        Ok(Layout { shape: Shape::Table(Table::new(separator, roles, header, mark)), start })
    }

    /// pandas gives each level of the columns' names a row, and a row of numbers would pass for a game.
    fn refuse_second_header(&self, header: &Row) -> Result<()> {
        let (Some(second), Some(last), None) = (self.data.first(), self.data.last(), self.sample.header)
        else {
            return Ok(());
        };
        let has_index = header.contents[0] == Content::Empty;
        let mut seen = HashSet::new();
        let repeats_name = !header.names().all(|name| name.is_empty() || seen.insert(name));
        let counts_up = [0, 1].into_iter().any(|first| rows::count_up(second.cells(), first));
        let has_row_number = |row: &Row| row.contents.first() == Some(&Content::Number);
        if repeats_name && (has_index || counts_up)
            || has_index && !has_row_number(second) && has_row_number(last)
        {
            let subject = self.sample.subject(second.start);
            return Err(Error::input(format!("{subject} could be a second row of the header"))
                .and(message!("save the table with one, or if it has only one, pass ", Setting::Header)));
        }
        Ok(())
    }
}

/// Whether the first row is pandas' `0,1,2` and cannot be an array. If it can be both, that is refused.
fn has_numbered_header(sample: Sample, separator: u8, rows: &[Row]) -> Result<bool> {
    let [header, data @ ..] = rows else { return Ok(false) };
    let Some(first) = data.first().filter(|_| header.is_numbered(0)) else { return Ok(false) };
    let has_row_names = has_row_names(sample, header, data);
    if first.contents.contains(&Content::List) || has_row_names && is_indented_over(header, first) {
        return Ok(true);
    }
    let could_be_header = header.width() > 1 && (separator != b' ' || has_row_names);
    let as_header = could_be_header.then(|| Reading::new("a header", Setting::Header, true));
    let readings = as_header.into_iter().chain([Reading::new("an array", Setting::NoHeader, false)]);
    Ok(only_reading(sample.subject(header.start), readings)? == Some(true))
}

/// Whether `header` has no name for the first column, and that holds the names of the rows: as R writes a table, and as
/// R and pandas print one.
fn has_row_names(sample: Sample, header: &Row, data: &[Row]) -> bool {
    let names: Vec<_> = header.names().collect();
    let data = data.iter().filter(|row| !sample.is_cut(row.start, row.text));
    let Some(first) = data.clone().find(|row| row.width() == names.len() + 1) else { return false };
    let starts_with_name = |row: &Row| {
        let are_quoted: Vec<_> = row.cells().take(2).map(|cell| cell.is_quoted).collect();
        are_quoted == [true, false] || row.contents.first() == Some(&Content::Text)
    };
    // Other words may be a title, above arrays that happen to start with 1, 2 and so on.
    let is_series =
        names.len() > 1 && series::longest(&names, &Vec::from_iter(0..names.len())).len() == names.len();
    let first_cells = || data.clone().filter_map(|row| row.cells().next());
    let is_numbered =
        data.clone().count() > 1 && [0, 1].into_iter().any(|from| rows::count_up(first_cells(), from));
    let could_be_thousands = data.clone().all(|row| {
        let text = row.text.trim_ascii_start();
        text.iter().position(|&byte| byte == b',').is_some_and(|comma| thousands::could_be_mark(text, comma))
    });
    data.clone().all(|row| row.cells().count() == names.len() + 1)
        && (is_indented_over(header, first)
            || is_series && is_numbered && !could_be_thousands
            || data.clone().all(starts_with_name))
}

/// Whether the place above the first cell of `row` is blank, and the two lines end together, as in a printed table.
fn is_indented_over(header: &Row, row: &Row) -> bool {
    let indent = |text: &[u8]| text.len() - text.trim_ascii_start().len();
    let end = |text: &[u8]| String::from_utf8_lossy(text).trim_end().chars().count();
    let first_end = indent(row.text) + row.cells().next().map_or(0, |cell| cell.text.len());
    indent(header.text) >= first_end && end(header.text).abs_diff(end(row.text)) <= 1
}

/// Whether `row` is the line that Markdown and databases draw under a header.
fn is_rule(row: &[u8]) -> bool {
    row.iter().all(|byte| b"-:|+ \r\n".contains(byte)) && row.windows(2).any(|pair| pair == b"--")
}
