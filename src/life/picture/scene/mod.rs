//! Pictures of boards: dark cells on white, shaded by density where a pixel holds many.

pub(crate) mod boxes;
mod terminal;
mod view;

use std::{io::Write, path::Path};

pub(crate) use terminal::sketch;
pub(crate) use view::{Shader, View, WHITE};

use crate::{
    Error, Result, Setting,
    life::{
        format,
        model::{
            size::Rect,
            source::{Board, Cells},
        },
    },
    runtime::{
        context::Context,
        io::{self, Output},
        message::{lazy_message, message},
        paths,
    },
};

/// The side of a picture unless the user sets it.
pub(crate) const DEFAULT_MAX_SIDE: u32 = 2048;
/// The longest side that the PNG format allows.
const MOST_PNG_SIDE: u32 = i32::MAX as u32;
/// The compressor's state, and its buffers.
const PNG_BYTES: u64 = 768 << 10;

type OnRow<'a> = &'a dyn Fn(usize, usize);

/// What a picture shows.
pub(crate) struct Scene<'a> {
    pub cells: Cells<'a>,
    /// All of a bounded board. On the plane, the crop or else the bounds of the live cells.
    pub rect: Rect,
}

impl<'a> Scene<'a> {
    pub fn of(board: Board<'a>, crop: Option<Rect>, cx: &Context) -> Result<Self> {
        let board = match (crop, &board.cells) {
            (Some(crop), Cells::Bounded(..)) => format::crop(board, crop, cx)?,
            _ => board,
        };
        let rect = match (&board.cells, crop) {
            (Cells::Bounded(size, _), _) => Rect::new(0, 0, size.width, size.height),
            (Cells::Plane(_), Some(crop)) => crop,
            (Cells::Plane(pattern), None) => pattern.occupancy(cx)?.bounds().unwrap_or(Rect::new(0, 0, 0, 0)),
        };
        Ok(Self { cells: board.cells, rect })
    }

    /// Writes the scene as a greyscale PNG, a row at a time. `on_row` gets each row's index and the row count.
    pub fn write_png(self, output: Output, max_side: u32, on_row: OnRow, cx: &Context) -> Result<()> {
        let mut sink = PngBytes { output, error: None };
        let encoded = self.encode(&mut sink, max_side.min(MOST_PNG_SIDE) as usize, on_row, cx);
        sink.error.map_or(encoded, Err)?;
        sink.output.commit()
    }

    fn encode(self, sink: &mut PngBytes, max_side: usize, on_row: OnRow, cx: &Context) -> Result<()> {
        let view = View::fit(self.rect, max_side, max_side);
        let zoom = view.zoom(max_side);
        let (width, height) = (view.columns() * zoom, view.rows() * zoom);
        let _lease = cx.memory.lease(
            PNG_BYTES + 5 * width as u64,
            lazy_message!("a row of this picture (see ", Setting::MaxSide, ")"),
        )?;
        let name = sink.output.name().to_owned();
        let failed = |cause: png::EncodingError| Error::io("write", &name, cause.into());
        let mut encoder = png::Encoder::new(sink, width as u32, height as u32);
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(if zoom > 1 { png::Filter::Up } else { png::Filter::NoFilter });
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut stream = writer.stream_writer_with_size(64 << 10).map_err(failed)?;
        let (shader, mut greys) = (Shader::new(view), vec![WHITE; width]);
        let mut write_row = |row, counts: &[u64]| {
            cx.check()?;
            on_row(row, view.rows());
            match zoom {
                1 => shader.shade(row, counts, &mut greys),
                _ => view.shade(row, counts, zoom, &mut greys),
            }
            (0..zoom).try_for_each(|_| stream.write_all(&greys)).map_err(|cause| failed(cause.into()))
        };
        boxes::count(self.cells, view, &mut write_row, cx)?;
        stream.finish().map_err(failed)?;
        writer.finish().map_err(failed)
    }
}

/// Keeps the first failure to write. The encoder turns some into text, and drops those of its last chunk.
struct PngBytes {
    output: Output,
    error: Option<Error>,
}

impl Write for PngBytes {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let written = self.output.put(bytes).map(|()| bytes.len());
        written.map_err(|error| self.error.get_or_insert(error).clone().into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Refuses a crop or a size that leaves nothing to show.
pub(crate) fn check_options(crop: Option<Rect>, max_side: u32) -> Result<()> {
    match crop {
        Some(crop) if crop.size().is_empty() => {
            Err(Error::options(message!(Setting::Crop.with(crop), " has no cells")))
        }
        _ if max_side == 0 => Err(Error::options(message!(Setting::MaxSide, " must be at least 1"))),
        _ => Ok(()),
    }
}

/// Refuses to write one kind of picture under the name of another, or over a board.
pub(crate) fn check_extension(output: &Path, extension: &str) -> Result<()> {
    match io::format_extension(output) {
        Some(found) if found != extension && paths::is_file_target(output) => Err(Error::options(message!(
            Setting::Output.named(output.display()),
            ": this ",
            Setting::ThisCall,
            " writes ",
            extension.to_uppercase(),
            ", so end the name in .{extension}"
        ))),
        _ => Ok(()),
    }
}
