//! Writes a bounded board, or the live cells of the plane, in any format.

use super::{
    Format,
    cell_encoding::CellEncoding,
    crop::rows_in,
    drawing, grid, json, life106, macrocell, npy, pbm, pgm,
    place::{corner_of, warn_of_b0},
    rle,
};
use crate::{
    Error, ErrorKind, Result,
    life::{
        format::sink::Sink,
        model::{
            board::Meta,
            cells::{Pattern, RowReader, RowWriter},
            row_buffer::RowBuffer,
            rule::Suffix,
            runs::{
                BUFFER_BYTES, MOST_LISTED_CELLS, RowsToRuns, RunPacker, RunWriter, RunsToRows, Scanner, pour,
            },
            size::{Rect, Size},
            topology::Topology,
        },
    },
    runtime::{context::Context, display, io::Output},
};

/// A pipe or a compressor has no free space to go by. It takes a raster of the plane of this many bytes, or
/// of [`STREAM_BYTES_PER_CELL`] for each live cell.
const STREAM_BYTES: u64 = 16 << 30;
const STREAM_BYTES_PER_CELL: u64 = 64;

/// The encoding of a format that spells out every cell. `name` is the output's.
fn encoding(format: Format, size: Size, name: &str) -> Option<CellEncoding> {
    match format {
        Format::Pgm => Some(pgm::encoding(size)),
        Format::Npy => Some(npy::encoding(size)),
        Format::Json => Some(json::encoding(size)),
        Format::Grid => Some(grid::encoding(name)),
        Format::Cells => Some(drawing::encoding(size)),
        Format::Pbm | Format::Png | Format::Rle | Format::Life105 | Format::Life106 | Format::Macrocell => {
            None
        }
    }
}

/// The length of an uncompressed bounded board, where that does not depend on its cells.
pub(crate) fn bytes_needed(format: Format, size: Size) -> Option<u64> {
    match format {
        Format::Pbm => Some(pbm::Header::new(size, Meta::new(Topology::Walled)).file_bytes()),
        _ => encoding(format, size, "").map(|encoding| encoding.file_bytes(size)),
    }
}

/// The memory that a writer of cells within `frame` takes beyond small buffers, with the runs that it is given.
pub(crate) fn least_writer_bytes(format: Format, frame: Rect) -> u64 {
    if format == Format::Macrocell { macrocell::least_writer_bytes(frame) + BUFFER_BYTES } else { 0 }
}

/// Starts writing a bounded board.
pub(crate) fn create(output: Output, format: Format, meta: &Meta, size: Size, cx: &Context) -> Result<Sink> {
    if format.is_pattern() {
        warn_of_b0(output.name(), meta.rule, cx);
    }
    if bytes_needed(format, size).is_some() {
        return create_raster(output, format, pbm::Header::new(size, *meta), cx);
    }
    let suffix = Suffix { topology: meta.topology, size: Some(size) };
    if format == Format::Rle {
        let writer = rle::RleWriter::new(output, meta, suffix, frame_of(size), None, cx)?;
        return Ok(Sink::InOrder(Box::new(writer)));
    }
    let writer = run_writer(output, format, meta, suffix, frame_of(size), None, cx)?;
    let scanner = Scanner::new(size, corner_of(size), cx)?;
    Ok(Sink::InOrder(Box::new(RowsToRuns { scanner, writer })))
}

/// A bounded board in the coordinates of a pattern file.
fn frame_of(size: Size) -> Rect {
    let (x, y) = corner_of(size);
    Rect::new(x, y, size.width, size.height)
}

fn create_raster(output: Output, format: Format, header: pbm::Header, cx: &Context) -> Result<Sink> {
    match encoding(format, header.size, output.name()) {
        Some(encoding) => encoding.create(output, header.size, cx),
        None => pbm::create(output, header),
    }
}

/// All runs will lie within `frame`. A checkpoint has a `checksum`, which for macrocell is the sum over its cells.
fn run_writer(
    mut output: Output,
    format: Format,
    meta: &Meta,
    suffix: Suffix,
    frame: Rect,
    checksum: Option<u64>,
    cx: &Context,
) -> Result<Box<dyn RunWriter>> {
    Ok(match format {
        Format::Rle => Box::new(rle::RleWriter::new(output, meta, suffix, frame, checksum, cx)?),
        Format::Macrocell => {
            output.put(macrocell::head(meta, suffix, checksum).as_bytes())?;
            Box::new(macrocell::MacrocellWriter::new(output, frame, cx)?)
        }
        _ => Box::new(life106::Life106Writer::new(output, cx)?),
    })
}

/// Writes a bounded board from its live cells, and commits. The `format` is one that [lists them](Format::lists_cells).
pub(crate) fn write_sparse(
    output: Output,
    format: Format,
    meta: &Meta,
    size: Size,
    cells: &dyn Pattern,
    cx: &Context,
) -> Result<()> {
    warn_of_b0(output.name(), meta.rule, cx);
    let centred = RunPacker::all_moved(&mut *cells.runs(cx)?, corner_of(size), output.name(), cx)?;
    write_pattern(output, format, meta, Some(size), &centred, cx)
}

/// Writes the live cells of the infinite plane, and commits. A raster is their bounding box.
pub(crate) fn write_plane(
    output: Output,
    format: Format,
    meta: &Meta,
    pattern: &dyn Pattern,
    cx: &Context,
) -> Result<()> {
    write_pattern(output, format, meta, None, pattern, cx)
}

/// The cells of a board that has a `size` lie around its middle.
fn write_pattern(
    mut output: Output,
    format: Format,
    meta: &Meta,
    size: Option<Size>,
    pattern: &dyn Pattern,
    cx: &Context,
) -> Result<()> {
    let occupancy = pattern.occupancy(cx)?;
    let format = format.written_as();
    let frame = size.map(frame_of).or(occupancy.bounds()).unwrap_or(Rect::new(0, 0, 0, 0));
    let suffix = Suffix { topology: meta.topology, size };
    let mut checksum = None;
    if format == Format::Macrocell && meta.lineage.is_some() {
        checksum = Some(pattern.cell_sum(cx)?);
    }
    if let Some(tree) = pattern.tree() {
        if format != Format::Macrocell {
            tree.check_listable()?;
        } else if let Some(nodes) = macrocell::DistinctNodes::of(tree, frame, cx)? {
            output.put(macrocell::head(meta, suffix, checksum).as_bytes())?;
            return nodes.write(output);
        }
    }
    match format {
        Format::Rle => checksum = rle::checksum_of(meta, suffix, pattern, cx)?,
        Format::Life106 | Format::Macrocell if occupancy.population > MOST_LISTED_CELLS => {
            return Err(Error::limit(format!(
                "{}: {} live cells pass the limit of 2^36 for {format}; write RLE (.rle) instead",
                output.name(),
                display::count(occupancy.population)
            )));
        }
        Format::Life106 => output.reserve(occupancy.population * life106::LEAST_CELL_BYTES)?,
        Format::Macrocell => {}
        _ => {
            let frame = occupancy.bounds().unwrap_or(Rect::new(0, 0, 1, 1));
            return write_raster(output, format, meta, pattern, frame, occupancy.population, cx).map_err(|error| {
                if error.kind() != ErrorKind::Limit {
                    return error;
                }
                error.and(format!(
                    "{format} holds the whole bounding box, {}, and a pattern format such as RLE (.rle) only the \
                     live cells",
                    frame.size()
                ))
            });
        }
    }
    if format == Format::Rle
        && let Some(mut rows) = rows_in(pattern, frame, cx)?
    {
        let mut writer: Box<dyn RowWriter> =
            Box::new(rle::RleWriter::new(output, meta, suffix, frame, checksum, cx)?);
        RowBuffer::new(frame.size(), cx)?.pump(&mut *rows, frame.height, |_, rows| writer.write(rows))?;
        return writer.commit();
    }
    let mut writer = run_writer(output, format, meta, suffix, frame, checksum, cx)?;
    pour(&mut *pattern.runs(cx)?, cx, |runs| writer.write(runs))?;
    writer.commit()
}

fn write_raster(
    output: Output,
    format: Format,
    meta: &Meta,
    pattern: &dyn Pattern,
    frame: Rect,
    population: u64,
    cx: &Context,
) -> Result<()> {
    let name = output.name().to_owned();
    let size = frame.size().checked(&name)?;
    let origin = (frame.x, frame.y);
    let most_bytes = STREAM_BYTES.max(population.saturating_mul(STREAM_BYTES_PER_CELL));
    if let Some(bytes) =
        bytes_needed(format, size).filter(|&bytes| output.file().is_none() && bytes > most_bytes)
    {
        let (bytes, population) = (display::size(bytes), display::count(population));
        return Err(Error::limit(format!("{name} would take {bytes} for {population} live cells")));
    }
    let mut sink =
        create_raster(output, format, pbm::Header { origin, ..pbm::Header::new(size, *meta) }, cx)?;
    let mut block = RowBuffer::new(size, cx)?;
    let mut reader: Box<dyn RowReader + '_> = match rows_in(pattern, frame, cx)? {
        Some(rows) => rows,
        None => Box::new(RunsToRows::new(&name, pattern.runs(cx)?, size, origin, cx)?),
    };
    block.pump(&mut *reader, size.height, |first_row, rows| sink.write(first_row, rows))?;
    sink.commit()
}
