//! Rows of 0 and 1, as NumPy, pandas, spreadsheets and people write them.

mod line;

use std::path::Path;

use line::{Field, Line, Part, Reader, Separator};

use super::{
    cell_encoding::CellEncoding,
    crop::crop_rows,
    size_line::SizeLine,
    text::{self, MOST_TITLE_LINES, Text},
};
use crate::{
    Error, Result,
    context::Context,
    io,
    life::{Rect, Size, cells::Source},
};

pub(super) fn read(text: Text, size_line: Option<SizeLine>, cx: &Context) -> Result<(Size, Source)> {
    let mut reader = Reader::new(text, cx);
    let mut separator = None;
    let mut titles = Vec::<Line>::new();
    let mut first_column = FirstColumn::default();
    let mut after_blank = None;
    while reader.find_line()? {
        if size_line.as_ref().is_some_and(|size| size.lines.contains(&reader.text.line)) {
            reader.text.take_comment(&mut vec![])?;
            continue;
        }
        let own_separator = match separator {
            Some(separator) => separator,
            None => reader.guess_separator()?,
        };
        let part = if separator.is_some() { Part::Rows } else { Part::Head };
        let line = reader.read(own_separator, part)?;
        if reader.rows.cells() == 0 {
            reader.has_passed_blank_line = true;
            continue;
        } else if part == Part::Head && line.is_title() && titles.len() < MOST_TITLE_LINES {
            titles.push(line);
            reader.rows.drop_row();
            continue;
        } else if part == Part::Head {
            separator = Some(own_separator);
            let header = titles.last();
            let width = reader.rows.cells();
            if let Some(header) = header.filter(|header| header.least_width() > width) {
                return Err(reader.ragged("the header", header.fields));
            }
            first_column.start(header, width);
        }
        if let Some(fault) = line.fault.as_ref().or(first_column.add(&line, &reader)) {
            return Err(fault.error(&reader));
        } else if !reader.rows.row_fits() {
            return Err(reader.ragged("the first row", reader.rows.size().width));
        }
        if std::mem::take(&mut reader.has_passed_blank_line) && part == Part::Rows {
            after_blank.get_or_insert(line.number);
        }
        reader.rows.keep_row()?;
    }
    let name = reader.text.name().to_owned();
    let size = reader.rows.size();
    let has_index = first_column.is_index(size).map_err(|field| field.error(&reader))?;
    if size.is_empty() {
        let fault = titles.iter().find_map(|line| line.fault.as_ref().or(line.first.as_ref()));
        let none = || Error::input(format!("{name} has no rows of 0 and 1"));
        return Err(fault.map_or_else(none, |field| field.error(&reader)));
    }
    let board = Rect::new(has_index.into(), 0, size.width - u64::from(has_index), size.height);
    if let Some(size_line) = size_line {
        size_line.check(board.size(), &name)?;
    }
    if let Some(line) = after_blank {
        cx.warn(text::blank_line_warning(&name, line));
    }
    let title_lines: Vec<_> = titles.iter().map(|title| title.number).collect();
    let mut skipped = Vec::from_iter(text::skipped_titles(&title_lines));
    skipped.extend(has_index.then(|| "the first column as an index".to_owned()));
    if !skipped.is_empty() {
        cx.warn(format!("{name}: skipped {}", skipped.join(", and ")));
    }
    let (size, source) = reader.rows.finish(&name)?;
    Ok(if has_index { (board.size(), crop_rows(source, size, board, cx)?) } else { (size, source) })
}

/// Tells an index from cells. Until that is known, the column is kept as cells.
#[derive(Default)]
struct FirstColumn {
    has_header: bool,
    /// The header has shown that there is an index.
    announced: bool,
    /// The first value that is no cell.
    other: Option<Field>,
    has_cells: bool,
    has_values: bool,
    /// Whether the values so far fail to count up by one, and the last of them.
    miscounts: bool,
    last: Option<u64>,
}

impl FirstColumn {
    fn start(&mut self, header: Option<&Line>, width: u64) {
        self.has_header = header.is_some_and(|header| header.fields + 1 >= width && header.fields > 1);
        self.announced = header.is_some_and(|header| header.announces_index(width));
    }

    /// Returns a value that can be neither a cell nor part of an index.
    fn add(&mut self, line: &Line, reader: &Reader) -> Option<&Field> {
        let is_first = reader.rows.size().height == 0;
        self.miscounts |=
            line.label.is_none() || !is_first && line.label != self.last.and_then(|n| n.checked_add(1));
        self.last = line.label;
        self.has_cells |= line.first.is_none();
        self.has_values |= line.first.as_ref().is_none_or(|field| !field.text.is_empty());
        self.other = self.other.take().or_else(|| line.first.clone());
        self.other.as_ref().filter(|_| self.miscounts && !self.is_labelled())
    }

    /// Whether the column is announced, or all names under a header, or all empty.
    fn is_labelled(&self) -> bool {
        self.announced || !self.has_cells && self.has_header || !self.has_values
    }

    fn is_index(&self, size: Size) -> Result<bool, &Field> {
        match &self.other {
            None => Ok(self.announced && size.width > 1),
            Some(_) if size.width > 1 && (self.is_labelled() || size.height > 1) => Ok(true),
            Some(field) => Err(field),
        }
    }
}

/// The separator follows the extension of the output `name`: a comma, a tab, or else a space.
pub(super) fn encoding(name: &str) -> CellEncoding {
    let separator = match io::format_extension(Path::new(name)).as_deref() {
        Some("csv") => b',',
        Some("tsv") => b'\t',
        _ => b' ',
    };
    CellEncoding {
        cells: *b"01",
        separator: Some(separator),
        row_end: b"\n",
        last_row_end: b"\n",
        ..CellEncoding::default()
    }
}

/// Whether `line` looks like a row, perhaps after an index.
pub(super) fn is_row(line: &[u8]) -> bool {
    let line = line[..line.len().min(4096)].split(|&byte| byte == b'#').next().unwrap_or_default();
    let fields = line.split(|byte| b",;| \t\r\"".contains(byte)).filter(|field| !field.is_empty());
    let is_cell = |field: &&[u8]| text::cell(field).is_some();
    Separator::of(line) == Separator::None || 2 * fields.clone().filter(is_cell).count() > fields.count()
}
