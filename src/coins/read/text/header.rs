//! Tells whether a text is a table, and finds its separator and its header, which may lie under titles or be absent.
//!
//! Each separator splits the first rows in its own way, and says whether a table comes of that. If none does, the text
//! may still be a table of one column.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    dialect::Shape,
    evidence::{self, CellContent, Evidence},
    list,
    sample::{SampleLine, TextSample, is_comment},
    sniff::TextLayout,
    table::{HeaderKind, RowCells, TableReader},
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        InputFormat,
        number::{NumberMark, thousands},
        read::{
            columns::{self, Role, Roles},
            file_job::FileJob,
            series,
        },
    },
    runtime::{
        layout::{Reading, ambiguous, only_reading},
        message::message,
    },
};

const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tabs"), (b';', "semicolons"), (b',', "commas"), (b'|', "bars"), (b' ', "spaces")];
/// The header and the first data are looked for in this many rows.
const MOST_ROWS: usize = 40;

impl TextSample<'_> {
    pub fn table(self, warnings: &mut Vec<Message>) -> Result<Option<TextLayout>> {
        // A first line such as `sep=;` is Excel's way to state the separator.
        if let [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] = self.text[self.start..] {
            let below = Self { start: self.start + 6, ..self };
            return SplitSample::new(below, separator)?.layout(warnings).map(Some);
        } else if self.header != Some(true) && self.starts_with_list() {
            return Ok(None);
        }
        let mut readings = vec![];
        for (separator, name) in SEPARATORS.into_iter().filter(|(byte, _)| self.text.contains(byte)) {
            if SplitSample::new(self, separator)?.fits() {
                let option = format!("a first line \"sep={}\"", separator.escape_ascii());
                readings.push(Reading::new(name, option, separator));
            }
        }
        let separator = only_reading(self.subject() + " starts a table whose separators", readings)?;
        let table = SplitSample::new(self, separator.unwrap_or(b','))?;
        (separator.is_some() || table.is_one_column()).then(|| table.layout(warnings)).transpose()
    }
}

/// The first rows of a sample, as one separator splits them.
struct SplitSample<'a> {
    sample: TextSample<'a>,
    separator: u8,
    header: Option<SampleRow<'a>>,
    data: Vec<SampleRow<'a>>,
}

impl<'a> SplitSample<'a> {
    /// The header is the widest row of names above the data. With no data, only words may stand above it.
    fn new(sample: TextSample<'a>, separator: u8) -> Result<Self> {
        let lines = sample.rows(Some(separator)).filter(|line| !is_comment(line.text)).take(MOST_ROWS);
        let mut data = Vec::from_iter(lines.map(|line| SampleRow::new(line, separator, sample.job)));
        let headings = data.iter().take_while(|row| matches!(row.kind, RowKind::Title | RowKind::Names));
        let is_under_words = |index| data[..index].iter().all(|row| evidence::is_words(row.line.text));
        let names = headings.enumerate().filter(|&(index, row)| {
            row.kind == RowKind::Names && (index + 1 < data.len() || is_under_words(index))
        });
        let index = match (sample.header, names.min_by_key(|(_, row)| Reverse(row.width()))) {
            (Some(false), _) => None,
            (_, Some((widest, _))) => Some(widest),
            (Some(true), None) => Some(0),
            (None, None) => has_numbered_header(sample, &data)?.then_some(0),
        };
        let header = index.and_then(|index| data.drain(..data.len().min(index + 1)).next_back());
        Ok(Self { sample, separator, header, data })
    }

    fn fits(&self) -> bool {
        let mut rows = self.header.iter().chain(&self.data);
        let Some(top) = rows.next() else { return false };
        // Only a header of several names shows its separator without the next row.
        let next = rows.next().filter(|_| self.header.is_none() || top.width() == 1);
        match (&self.header, self.data.first()) {
            _ if top.is_split_wrongly() || next.is_some_and(SampleRow::is_split_wrongly) => false,
            (Some(header), _) if has_row_names(header, &self.data) => true,
            _ if top.width() == 1 => false,
            (None, _) => self.has_table_syntax() || self.ends_in_lists(top),
            (_, None) => self.separator != b' ' || self.sample.is_called_csv(),
            // Any title has spaces, so between those only rows that fill its width, or an id, show a header.
            (_, Some(first)) if self.separator == b' ' => {
                let widest = self.data.iter().map(SampleRow::width).max();
                first.kind != RowKind::Names && widest == Some(top.width())
                    || top.names().any(|name| columns::is_label(&name, self.sample.job))
            }
            (_, Some(first)) => {
                let is_split = |row: &SampleRow| row.cells().nth(1).is_some();
                let may_be_short = first.starts_with(CellContent::Number) || is_dashes(first);
                let has_ids_alone = self.data.iter().all(|row| row.contents == [CellContent::Text]);
                (is_split(first) || may_be_short && self.data.iter().any(is_split)) && !has_ids_alone
            }
        }
    }

    fn is_one_column(&self) -> bool {
        let is_one_value =
            self.data.first().is_none_or(|first| first.width() == 1 && !first.starts_with(CellContent::Text));
        let Some(header) = &self.header else { return is_one_value && self.has_table_syntax() };
        let (name, body) = (header.line.text, self.sample.below(header.line));
        let is_name =
            header.kind == RowKind::Numbered || evidence::is_words(name) || self.sample.header == Some(true);
        // Several words may be a title, and so may one above nothing, or above a judge's counts.
        let is_one_word = evidence::tokens(name).count() == 1 && !self.data.is_empty();
        let has_counts = body.may_be_judge() && !body.is_column();
        let is_no_title = (is_one_word || self.sample.is_called_csv()) && !has_counts;
        header.width() == 1 && is_name && is_one_value && (is_no_title || self.has_table_syntax())
    }

    /// Whether a cell has quotes or the user names a column, as happens only with a table.
    fn has_table_syntax(&self) -> bool {
        self.data.iter().flat_map(SampleRow::cells).any(|cell| cell.is_quoted)
            || columns::named(self.sample.job).next().is_some()
    }

    /// Whether all rows are as wide as the `first`, whose last value is a list. A number after it may have slipped out.
    fn ends_in_lists(&self, first: &SampleRow) -> bool {
        first.contents.iter().rfind(|own| matches!(own, CellContent::List | CellContent::Number))
            == Some(&CellContent::List)
            && self.data.iter().all(|row| row.line.is_cut || row.width() == first.width())
    }

    fn layout(self, warnings: &mut Vec<Message>) -> Result<TextLayout> {
        let Self { sample: sample @ TextSample { file, job, .. }, separator, .. } = self;
        let dashes = self.data.first().filter(|row| is_dashes(row));
        let body = dashes.or(self.header.as_ref()).map_or(sample, |row| sample.below(row.line));
        let cells = body.rows(Some(separator)).flat_map(|row| RowCells::new(row.text, separator).enumerate());
        let mut evidence: Vec<Evidence> = vec![];
        for (index, cell) in cells.clone() {
            evidence.resize_with(evidence.len().max(index + 1), Evidence::default);
            evidence[index].add(list::trim(cell.text));
        }
        let (header, names) = match &self.header {
            None => (HeaderKind::Absent, (0..evidence.len()).map(|index| index.to_string()).collect()),
            Some(row) if has_row_names(row, &self.data) => {
                (HeaderKind::AboveRowNames, [String::new()].into_iter().chain(row.names()).collect())
            }
            Some(row) if sample.header.is_none() && has_second_header(row, &self.data) => {
                let advice =
                    message!("save the table with one, or if it has only one, pass ", Setting::Header);
                return Err(Error::input(body.subject() + " could be a second row of the header").and(advice));
            }
            Some(row) => (HeaderKind::Present, row.names().collect()),
        };
        let roles = Roles::assign(evidence::columns(names, &evidence, job), file, job, warnings)?;
        if !self.data.is_empty() {
            roles.check_names(file)?;
        }
        let has_fields = roles.of.iter().any(|role| matches!(role, Role::Field(_)));
        let is_column =
            roles.coin_columns.len() == 1 && !has_fields && job.from.is_none() && body.has_column_lines();
        let as_column = if roles.of.len() > 1 { "one array (on that column alone)" } else { "one array" };
        body.check_only_one_fits(&[
            (is_column, as_column, InputFormat::Column),
            (true, "games of one coin each", InputFormat::Csv),
        ])?;
        let has_coins = |index| roles.has_list || roles.of.get(index).is_none_or(|&role| role == Role::Coin);
        let shown =
            sample.shown_mark(cells.filter(|&(index, _)| has_coins(index)).map(|(_, cell)| cell.text));
        let may_have_points_in_thousands = !roles.has_list && matches!(separator, b';' | b'\t');
        let shown = shown.filter(|&mark| mark != NumberMark::Unknown || may_have_points_in_thousands);
        let mark = shown.unwrap_or(if separator == b';' { NumberMark::Comma } else { NumberMark::Point });
        Ok((Shape::Table(TableReader::new(separator, roles, header, mark)), body.start))
    }
}

/// Whether the first row is pandas' `0,1,2` and cannot be an array. If it can be both, that is refused.
fn has_numbered_header(sample: TextSample, rows: &[SampleRow]) -> Result<bool> {
    let [header @ SampleRow { kind: RowKind::Numbered, .. }, first, ..] = rows else { return Ok(false) };
    let has_row_names = has_row_names(header, &rows[1..]);
    if first.contents.contains(&CellContent::List) || has_row_names && is_printed_over(header, first) {
        return Ok(true);
    }
    let could_be_header = header.width() > 1 && (header.separator != b' ' || has_row_names);
    let readings = [("a header", Setting::Header), ("an array", Setting::NoHeader)];
    if could_be_header { Err(ambiguous(sample.subject(), readings)) } else { Ok(false) }
}

/// pandas gives each level of the columns' names a row, and a row of numbers would pass for a game.
fn has_second_header(header: &SampleRow, data: &[SampleRow]) -> bool {
    let (Some(second), Some(last)) = (data.first(), data.last()) else { return false };
    let mut seen = HashSet::new();
    let repeats_name = !header.names().all(|name| name.is_empty() || seen.insert(name));
    let has_index = header.starts_with(CellContent::Empty);
    repeats_name && (has_index || count_up(second.texts(), 0) || count_up(second.texts(), 1))
        || has_index && !second.starts_with(CellContent::Number) && last.starts_with(CellContent::Number)
}

/// Whether `header` has no name for the first column, and that holds the names of the rows: as R writes a table, and as
/// R and pandas print one.
fn has_row_names(header: &SampleRow, data: &[SampleRow]) -> bool {
    let names = Vec::from_iter(header.names());
    let rows = data.iter().filter(|row| !row.line.is_cut);
    let Some(first) = rows.clone().find(|row| row.width() == names.len() + 1) else { return false };
    let is_quoted_alone = |row: &SampleRow| row.cells().take(2).map(|cell| cell.is_quoted).eq([true, false]);
    let are_named = rows.clone().all(|row| row.starts_with(CellContent::Text) || is_quoted_alone(row));
    let counts_from = |from| count_up(rows.clone().filter_map(|row| row.texts().next()), from);
    // Arrays may start with 1, 2 and so on by chance: under a title, or as in `1,400` and `2,050`.
    let has_thousands = |row: &SampleRow| {
        memchr::memchr(b',', row.line.text).is_some_and(|at| thousands::could_be_mark(row.line.text, at))
    };
    let is_sure_header = names.len() > 1 && series::is_one(names.iter()) && !rows.clone().all(has_thousands);
    let are_counted = is_sure_header && rows.clone().count() > 1 && (counts_from(0) || counts_from(1));
    rows.clone().all(|row| row.cells().count() == names.len() + 1)
        && (are_named || are_counted || is_printed_over(header, first))
}

/// Whether the place above the first cell of `row` is blank, and the two lines end together.
fn is_printed_over(header: &SampleRow, row: &SampleRow) -> bool {
    let indent = |row: &SampleRow| row.line.text.len() - row.line.text.trim_ascii_start().len();
    let end = |row: &SampleRow| String::from_utf8_lossy(row.line.text).trim_end().chars().count();
    indent(header) >= indent(row) + row.texts().next().map_or(0, <[u8]>::len)
        && end(header).abs_diff(end(row)) <= 1
}

/// Whether `row` is the line that Markdown and databases draw under a header.
fn is_dashes(row: &SampleRow) -> bool {
    let text = row.line.text;
    text.iter().all(|byte| b"-:|+ \r\n".contains(byte)) && text.windows(2).any(|pair| pair == b"--")
}

/// Whether the `cells` are `first`, the number after it, and so on.
fn count_up<'a>(cells: impl Iterator<Item = &'a [u8]>, first: u64) -> bool {
    cells.zip(first..).all(|(cell, number)| cell == itoa::Buffer::new().format(number).as_bytes())
}

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    /// Words with one number at most.
    Title,
    /// A header and no array. Numbers stand in it only as in `id,5,6`, `name,0,1` and `,0,1`.
    Names,
    /// `0,1,2`, which is pandas' default header and also an array.
    Numbered,
    Data,
}

struct SampleRow<'a> {
    line: SampleLine<'a>,
    separator: u8,
    /// What the cells hold, up to the last that has any text.
    contents: Vec<CellContent>,
    kind: RowKind,
}

impl<'a> SampleRow<'a> {
    fn new(line: SampleLine<'a>, separator: u8, job: FileJob) -> Self {
        let mut row = Self { line, separator, contents: vec![], kind: RowKind::Data };
        let width =
            row.texts().zip(1..).filter(|(text, _)| !text.is_empty()).last().map_or(0, |(_, place)| place);
        row.contents = row.texts().take(width).map(CellContent::of).collect();
        Self { kind: row.find_kind(job), ..row }
    }

    fn find_kind(&self, job: FileJob) -> RowKind {
        let (words, numbers) = (self.texts_with(CellContent::Text), self.texts_with(CellContent::Number));
        let (count, counts_up) = (numbers.clone().count(), count_up(numbers, 0));
        let unnamed = self.texts().take_while(|text| text.is_empty()).count();
        let has_lists =
            self.contents.contains(&CellContent::List) || self.contents.contains(&CellContent::BareList);
        let are_labels = words.clone().all(|word| columns::is_label(&String::from_utf8_lossy(word), job));
        let are_numbers_names = count == 0 || are_labels || counts_up && self.separator != b' ';
        let text = self.line.text;
        let is_title =
            |first| evidence::is_name(first) || !text.contains(&b'[') && evidence::numbers_in(text) <= 1;
        match self.contents.iter().zip(self.texts()).find(|(content, _)| **content != CellContent::Empty) {
            _ if has_lists || words.clone().any(is_part_of_list) => RowKind::Data,
            Some(_) if counts_up && count == self.width() => RowKind::Numbered,
            Some(_) if counts_up && unnamed + count == self.width() => RowKind::Names,
            _ if are_numbers_names && words.clone().any(evidence::is_name) => RowKind::Names,
            Some((CellContent::Text, first)) if count <= 1 && is_title(first) => RowKind::Title,
            _ => RowKind::Data,
        }
    }

    /// Whether the separator has split a list or a quoted cell, or is part of the cells, as a comma is in `1,5;2` and in
    /// `Coin, EUR;id`. No cell holds a tab, and spaces separate only what has no other separator.
    fn is_split_wrongly(&self) -> bool {
        let mut commas = self.line.text.windows(3).filter(|around| around[1] == b',');
        let are_decimal = commas.all(|around| around[0].is_ascii_digit() && around[2].is_ascii_digit());
        let others: &[u8] = match self.separator {
            _ if self.separator == b' ' || self.width() == 1 => b"\t;,| ",
            b',' if are_decimal || self.kind == RowKind::Names => b"\t;",
            _ => b"\t",
        };
        self.cells().zip(&self.contents).any(|(cell, &content)| {
            let text = list::trim(cell.text);
            let has_quote = text.strip_suffix(b"\"").unwrap_or(text).contains(&b'"');
            let has_other = text.iter().any(|byte| others.contains(byte));
            (is_part_of_list(text) || has_quote || has_other)
                && !cell.is_quoted
                && content != CellContent::List
        })
    }

    fn width(&self) -> usize {
        self.contents.len()
    }

    fn starts_with(&self, content: CellContent) -> bool {
        self.contents.first() == Some(&content)
    }

    fn cells(&self) -> RowCells<'a> {
        RowCells::new(self.line.text, self.separator)
    }

    fn texts(&self) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        self.cells().map(|cell| list::trim(cell.text))
    }

    fn texts_with(&self, content: CellContent) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.texts().zip(&self.contents).filter(move |(_, own)| **own == content).map(|(text, _)| text)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.cells().map(|cell| String::from_utf8_lossy(list::trim(&cell.unescaped())).into_owned())
    }
}

fn is_part_of_list(cell: &[u8]) -> bool {
    cell.contains(&b'[') != cell.contains(&b']')
}
