//! Rows of 0 and 1, as NumPy, pandas, spreadsheets and people write them.

mod header;
mod layout;
mod line;
mod separator;

use std::path::Path;

use header::{FirstColumn, Header, Names};
use layout::Empty;
pub(super) use layout::Layout;
use line::{Label, Reader};

use super::{
    Format, blank_lines::BlankLines, cell_encoding::CellEncoding, crop::crop_rows, rows::ragged, text::Text,
};
use crate::{
    Error, Result, Setting,
    life::model::{
        cells::Source,
        size::{Rect, Size},
    },
    runtime::{
        context::Context,
        io,
        layout::{Reading, only_reading},
        message::message,
    },
};

pub(super) fn read(text: Text, layout: &Layout, cx: &Context) -> Result<(Size, Source)> {
    let name = text.name().to_owned();
    let mut reader = Reader::new(text, layout, cx);
    let mut header_width = 0;
    if let Some(header) = layout.header {
        reader.text.skip_lines(header.line - 1)?;
        reader.read()?;
        header_width = reader.rows.cells();
        reader.rows.drop_row();
    }
    reader.text.skip_lines(layout.head.last_line)?;
    let first_column = read_rows(&mut reader, layout, cx)?;
    let size = reader.rows.size();
    if size.is_empty() {
        return Err(Error::input(format!("{name} has no rows of 0 and 1")));
    }

    let header = layout.header.map(|header| over_columns(header, header_width, size.width, &name));
    let header = header.transpose()?.flatten();
    let has_index = first_column.is_index(header.map(|header| header.names), size);
    if let Some(fault) = first_column.other.filter(|_| !has_index) {
        return Err(fault.error(&name, size.width));
    } else if let Some(header) = header.filter(|_| !layout.has_said_grid) {
        check_names(header, has_index, &name)?;
    }
    let board = Rect::new(has_index.into(), 0, size.width - u64::from(has_index), size.height);
    layout.head.check_size(board.size(), &name)?;
    let (size, source) = reader.rows.finish(&name)?;
    Ok(if has_index { (board.size(), crop_rows(source, size, board, cx)?) } else { (size, source) })
}

fn read_rows(reader: &mut Reader, layout: &Layout, cx: &Context) -> Result<FirstColumn> {
    let mut first_column = FirstColumn::default();
    let (mut blank_lines, mut blanks_above) = (BlankLines::default(), 0);
    // Whether the last column, and the last row, have had only empty values.
    let (mut is_right_empty, mut is_bottom_empty) = (true, false);
    while reader.text.peek()?.is_some() {
        let line = reader.read()?;
        let Reader { text, rows, .. } = reader;
        if rows.cells() == 0 {
            blanks_above += u64::from(!line.has_comment);
        } else if let Some(fault) = &line.fault {
            let error = fault.error(text.name(), rows.cells().max(rows.size().width));
            if rows.size().height == 0 && line.label == Label::Name && layout.header.is_none() {
                return Err(error.and("if this line is a title, start it with #"));
            }
            return Err(error);
        } else if !rows.row_fits() {
            let cause = ragged(rows.cells(), rows.size().width, "the first row");
            // A lone word is a better cause to give than the length of its row.
            let fault =
                first_column.other.or(line.first).filter(|_| rows.cells().min(rows.size().width) == 1);
            return Err(fault.map_or_else(|| text.error(cause), |fault| fault.error(text.name(), 1)));
        } else {
            let blanks = std::mem::take(&mut blanks_above);
            if rows.size().height > 0 {
                blank_lines.add(text.line, blanks);
            }
            is_right_empty &= line.empty_at_end > 0;
            is_bottom_empty = line.empty_at_end == rows.cells();
            first_column.add(line.label, line.first);
            rows.keep_row()?;
        }
        if let Some(line_end) = text.peek()? {
            text.pass(line_end);
        }
    }
    let name = reader.text.name();
    // Programs add separators after a row, and rows of them after a table.
    if (is_right_empty || is_bottom_empty) && layout.empty == Empty::Dead && !layout.has_named_one {
        let cause = "has no 0, and the empty values at its right or bottom could be dead cells or a margin";
        return Err(Error::input(format!("{name} {cause}"))
            .and(message!("if all empty values are dead cells, say so with ", Setting::Alive.with('1'))));
    } else if layout.head.size_line.is_none() {
        blank_lines.check(name, reader.rows.size().width, layout.has_said_grid, cx)?;
    }
    Ok(first_column)
}

/// The header as it stands over rows of `width` values, or `None` if it is a title. A series may leave out the corner
/// over an index, as R does.
fn over_columns(header: Header, own_width: u64, width: u64, name: &str) -> Result<Option<Header>> {
    match header.names {
        _ if own_width == width => Ok(Some(header)),
        Names::Series if own_width + 1 == width => Ok(Some(Header { names: Names::AfterIndex, ..header })),
        Names::Series | Names::AfterIndex if own_width > 2 => {
            Err(Error::at_line(name, header.line, ragged(own_width, width, "the rows under this header")))
        }
        _ => Ok(None),
    }
}

/// Fails if the header shows that the columns may be other than cells from left to right.
fn check_names(header: Header, has_index: bool, name: &str) -> Result<()> {
    let as_cells = Setting::From.named(Format::Grid);
    let cause = match header.names {
        Names::Coordinates => {
            let readings = [
                Reading::new("coordinates", Setting::From.named(Format::Life106), Format::Life106),
                Reading::new("cells", as_cells, Format::Grid),
            ];
            return only_reading(format_args!("{name}:{}: these two columns", header.line), readings)
                .map(drop);
        }
        Names::BrokenSeries => "the columns' names are out of order, or one is not of their series",
        Names::AfterIndex | Names::AfterOtherName if !has_index => {
            "the header sets the first column apart, but it holds only 0 and 1"
        }
        _ => return Ok(()),
    };
    Err(Error::at_line(name, header.line, cause)
        .and(message!("to read the columns as cells, as they stand, use ", as_cells)))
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
