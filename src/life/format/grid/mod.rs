//! Rows of 0 and 1, as NumPy, pandas, spreadsheets and people write them.

mod header;
mod layout;
mod line;
mod separator;

use std::path::Path;

use header::GridHeader::{self, AfterIndex, AfterOtherName, BrokenSeries, Coordinates, Series};
pub(super) use layout::NumberLayout;
use line::LineParser;

use super::{
    Format, cell_encoding::CellEncoding, crop::crop_rows, outline::Outline, rows::ragged, text::Text,
};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::model::{
        size::{Rect, Size},
        source::Source,
    },
    runtime::{context::Context, io, layout::ambiguous, message::message},
};

pub(super) fn read(text: Text, layout: &NumberLayout, cx: &Context) -> Result<(Size, Source)> {
    read_grid(text, layout, cx).map_err(|error| {
        let lacks_advice = error.kind() == ErrorKind::Input && error.message().mentions().is_empty();
        let advice = message!("for a list of coordinates, use ", Setting::From.named(Format::Life106));
        if layout.has_pairs && lacks_advice { error.and(advice) } else { error }
    })
}

fn read_grid(text: Text, layout: &NumberLayout, cx: &Context) -> Result<(Size, Source)> {
    let name = text.name().to_owned();
    if layout.is_empty_dead && !layout.has_named_alive {
        let error =
            Error::input(format!("{name} has no 0, so its empty values could be dead cells or a margin"));
        return Err(error.and(message!("if they are all dead cells, say so with ", Setting::Alive.with('1'))));
    }
    let mut parser = LineParser::new(text, layout, cx);
    if let Some((_, line)) = layout.header {
        parser.text.skip_lines(line - 1)?;
        parser.read_line()?;
    }
    let header_width = parser.rows.cells();
    parser.rows.drop_row();
    parser.text.skip_lines(layout.head.last_line)?;
    let outline = read_rows(&mut parser)?;
    let size = parser.rows.size();
    if size.is_empty() {
        return Err(Error::input(format!("{name} has no rows of 0 and 1")));
    }
    // A line with another number of names is a title. A series may leave out the corner over an index, as R does.
    let header = match layout.header {
        header if header_width == size.width => header,
        Some((Series, line)) if header_width + 1 == size.width => Some((AfterIndex, line)),
        Some((Series | AfterIndex, line)) if header_width > 2 => {
            let cause = ragged(header_width, size.width, "the rows under this header");
            return Err(Error::at_line(&name, line, cause));
        }
        _ => None,
    };
    let has_index = parser.first_column.is_index(header.map(|(names, _)| names), size);
    if let Some(fault) = parser.first_column.fault.filter(|_| !has_index) {
        return Err(fault);
    } else if let Some((names, line)) = header.filter(|_| !layout.head.is_one_grid) {
        check_names(names, has_index, &format!("{name}:{line}"))?;
    }
    let board = Rect::new(has_index.into(), 0, size.width - u64::from(has_index), size.height);
    outline.check_one_board(&name, &layout.head, board.size(), cx)?;
    let (size, source) = parser.rows.finish(&name)?;
    Ok(if has_index { (board.size(), crop_rows(source, size, board, cx)?) } else { (size, source) })
}

fn read_rows(parser: &mut LineParser) -> Result<Outline> {
    let mut outline = Outline::default();
    while parser.text.peek()?.is_some() {
        let has_comment = parser.read_line()?;
        if parser.rows.cells() == 0 {
            outline.blank_lines += u64::from(!has_comment);
        } else {
            outline.add_row(&parser.text, parser.rows.cells());
            if let Some(ragged) = outline.ragged {
                // A lone word is a better cause to give than the length of its row.
                let is_lone = parser.rows.cells().min(parser.rows.size().width) == 1;
                return Err(parser.first_column.fault.take().filter(|_| is_lone).unwrap_or(ragged));
            }
            parser.rows.keep_row()?;
        }
        parser.text.skip_lines(parser.text.line)?;
    }
    Ok(outline)
}

/// Fails if the header at `place` shows that the columns may be other than cells from left to right.
fn check_names(names: GridHeader, has_index: bool, place: &str) -> Result<()> {
    let as_cells = Setting::From.named(Format::Grid);
    let cause = match names {
        Coordinates => {
            let readings = [("coordinates", Setting::From.named(Format::Life106)), ("cells", as_cells)];
            return Err(ambiguous(format_args!("{place}: these two columns"), readings));
        }
        BrokenSeries => "the columns' names are out of order, or one is not of their series",
        AfterIndex | AfterOtherName if !has_index => {
            "the header sets the first column apart, but it holds only 0 and 1"
        }
        _ => return Ok(()),
    };
    let advice = message!("to read the columns as cells, as they stand, use ", as_cells);
    Err(Error::input(format!("{place}: {cause}")).and(advice))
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
