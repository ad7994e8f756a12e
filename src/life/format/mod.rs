//! Board files as sources and sinks. Nothing here knows an engine.
//!
//! A board is read in three steps. `recognise` tells its format, that format's module reads rows (a `Raster`) or runs
//! (a pattern), and `place` puts those on the board that the file and the user ask for.
//!
//! # Adding a format
//!
//! 1. Write its module, with a `read` and a writer. `pgm.rs` is a short raster, and `life106.rs` a short pattern.
//! 2. In this file, add a variant of [`Format`], its extension, and its arm in `open_fully`. Name a pattern in
//!    `is_pattern`, and one that records the rule and the edges in `warn_of_losses`.
//! 3. Add its magic bytes to `magic.rs`, or its signature to `by_signature` in `recognise.rs`.
//! 4. Add its writer and its size to the matches of `write.rs`.
//! 5. Add its extension to `EXTENSIONS` in `tests/mod.rs`, for the round trips, and describe it in `docs/formats.md`.

pub mod array;
mod cell_encoding;
mod checksum;
mod crop;
mod crowded;
mod damage;
mod drawing;
mod fence;
mod grid;
mod head;
pub(crate) mod input;
mod json;
mod life105;
mod life106;
mod macrocell;
mod magic;
mod netpbm;
mod npy;
mod outline;
mod pattern_text;
pub(crate) mod pbm;
mod pgm;
mod place;
mod plain;
mod png;
mod recognise;
mod rle;
mod rows;
mod samples;
pub(crate) mod sink;
#[cfg(test)]
mod tests;
mod text;
mod transpose;
mod write;

use std::{path::Path, sync::Arc};

pub(crate) use crop::{crop, rows_in};
use pbm::Checksums;
use place::{CheckedOverrides, FilePattern, Raster};
pub(crate) use place::{corner_on, offset_on};
use recognise::Recognised;
use text::Text;
pub(crate) use write::{bytes_needed, create, least_writer_bytes, write_plane, write_sparse};

use super::model::{
    board::Meta,
    cells::Run,
    rule::Rule,
    runs::Sorter,
    size::{Size, check_coordinates},
    source::{Board, Source},
    topology::{Edges, Topology},
};
use crate::{
    Error, Message, Result, Setting,
    runtime::{
        context::Context,
        display::impl_names,
        io::{self, Input},
        message::message,
        paths,
    },
};

/// A format of board files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Format {
    /// Netpbm's bitmap, which is the native board.
    Pbm,
    /// Netpbm's greymap: 0 is dead, and the maximum alive.
    Pgm,
    /// A two-dimensional NumPy array.
    Npy,
    /// An array of rows: `[[0,1],[1,0]]`.
    Json,
    /// Lines of 0 and 1, or of two other symbols, with or without separators.
    Grid,
    /// A run-length encoded pattern.
    Rle,
    /// A plaintext pattern of `.` and `O`.
    Cells,
    /// Life 1.05: blocks of `.` and `*`. It is only read, and comes out as Life 1.06.
    Life105,
    /// Life 1.06: the coordinates of each live cell.
    Life106,
    /// Golly's quadtree.
    Macrocell,
    /// A picture of two colours, of which the darker is alive. It is only read.
    Png,
}
impl_names!(Format, "board format");

impl Format {
    /// The format that the extension of an output names.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        Self::of_extension(&io::format_extension(path)?)
    }

    /// The format that `to` or else the name of an output asks for. A pipe or a device needs neither.
    pub(crate) fn of_output(path: &Path, to: Option<Self>) -> Result<Option<Self>> {
        let format = to.map(Self::check_writable).transpose()?.or(Self::of_name(path));
        if format.is_none() && paths::is_file_target(path) {
            let other_use = match io::format_extension(path).as_deref() {
                Some("gif") => message!("for an animation, use ", Setting::RunFrames),
                _ => message!("for a picture, use ", Setting::Render),
            };
            return Err(Error::options(format!("the name {} does not tell a board format", path.display()))
                .and(message!("give it an extension such as .pbm or .rle, or use ", Setting::To))
                .and(other_use));
        }
        Ok(format)
    }

    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "pbm" => Self::Pbm,
            "pgm" => Self::Pgm,
            "npy" => Self::Npy,
            "json" => Self::Json,
            "txt" | "csv" | "tsv" => Self::Grid,
            "rle" => Self::Rle,
            "cells" => Self::Cells,
            "lif" | "life" => Self::Life106,
            "mc" => Self::Macrocell,
            _ => return None,
        })
    }

    /// The format in which a board that was read in this one comes out.
    pub(crate) fn written_as(self) -> Self {
        match self {
            Self::Life105 => Self::Life106,
            Self::Png => Self::Pbm,
            _ => self,
        }
    }

    /// Refuses a format that a user cannot ask to be written.
    pub(crate) fn check_writable(self) -> Result<Self> {
        match self {
            Self::Png => Err(Error::options("a board is not written as png")
                .and(message!("for a picture, use ", Setting::Render))),
            _ => Ok(self),
        }
    }

    /// Warns if a file in this format would run on differently from the board with `meta` that it is made of.
    pub(crate) fn warn_of_losses(self, path: &Path, meta: &Meta, cx: &Context) {
        if let Some(chance) = meta.chance.filter(|_| self != Self::Pbm) {
            let seed = Setting::NoiseSeed.with(chance.noise_seed);
            let problem = message!(path.display(), " cannot record ", chance.mentioned(), " or ", seed);
            cx.warn(problem.and("write .pbm to keep them").and(message!(
                "add ",
                Setting::To.named(self),
                " to do without"
            )));
        }
        if matches!(self, Self::Pbm | Self::Rle | Self::Macrocell) {
            return;
        }
        let edges = match meta.topology {
            Topology::Torus => Some(Setting::Edges.named(Edges::Torus).into()),
            Topology::Plane | Topology::Walled => None,
            other => Some(format!("the suffix of {}", other.name()).into()),
        };
        let rule = (meta.rule != Rule::LIFE).then(|| Message::from(Setting::Rule.named(meta.rule)));
        if let Some(lost) = edges.into_iter().chain(rule).reduce(|edges, rule| message!(edges, " ", rule)) {
            let problem = message!(
                path.display(),
                " cannot record ",
                lost,
                ", so a run from it must be given that again"
            );
            cx.warn(problem.and(message!(
                "write .pbm, .rle or .mc to keep it, or add ",
                Setting::To.named(self),
                " to do without"
            )));
        }
    }

    /// Whether its files have only the live cells, so that their length does not depend on a board's area.
    pub(crate) fn lists_cells(self) -> bool {
        self.is_pattern() && self != Self::Cells
    }

    /// Whether it holds a pattern, which lies on the infinite plane unless something says otherwise.
    fn is_pattern(self) -> bool {
        matches!(self, Self::Rle | Self::Cells | Self::Life105 | Self::Life106 | Self::Macrocell)
    }
}

/// What the user says of an input. It wins over what the file says.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overrides {
    pub from: Option<Format>,
    /// As it was typed: any notation, with or without a suffix.
    pub rule: Option<String>,
    pub edges: Option<Edges>,
    pub size: Option<Size>,
    pub at: Option<(i64, i64)>,
    pub alive: Option<char>,
    pub checksums: Checksums,
}

pub(crate) struct Opened {
    pub board: Board<'static>,
    pub format: Format,
    /// The size that a pattern file gives itself, from (0, 0) on. Its cells need not keep to it.
    pub extent: Option<Size>,
}

/// Opens a board, and says which format it was in.
pub(crate) fn open(input: Input, overrides: &Overrides, cx: &Context) -> Result<(Board<'static>, Format)> {
    open_fully(input, overrides, cx).map(|Opened { board, format, .. }| (board, format))
}

pub(crate) fn open_fully(input: Input, overrides: &Overrides, cx: &Context) -> Result<Opened> {
    let checked = CheckedOverrides::new(overrides)?;
    let name = input.name().to_owned();
    let (input, recognised) = recognise::recognise(input, overrides, cx)?;
    // What is read from here on is the progress of loading. What is read later is that of the run.
    let loading = Arc::new(());
    let text = |input| Text::reporting(input, Arc::downgrade(&loading), cx);
    let raster = |rows| checked.place_raster(&name, Raster::plain(rows), cx);
    let mut extent = None;
    let mut pattern = |found: FilePattern| {
        extent = found.extent;
        checked.place_pattern(&name, found, cx)
    };
    let format = match recognised {
        Recognised::Fixed(format) => format,
        Recognised::Numbers(layout) => {
            let board = raster(grid::read(text(input), &layout, cx)?)?;
            return Ok(Opened { board, format: Format::Grid, extent: None });
        }
        Recognised::Drawing(layout) => {
            let drawing = drawing::read(text(input), layout, cx)?;
            let (format, extent) = (drawing.format, Some(drawing.extent));
            return Ok(Opened { board: checked.place_drawing(&name, drawing, cx)?, format, extent });
        }
    };
    let board = match format {
        Format::Grid | Format::Cells => unreachable!("these have a layout of their own"),
        Format::Pbm => checked.place_raster(&name, read_pbm(input, overrides.checksums)?, cx),
        Format::Pgm => raster(pgm::read(input, cx)?),
        Format::Npy => raster(npy::read(input, cx)?),
        Format::Png => raster(png::read(input, cx)?),
        Format::Json => raster(json::read(text(input), cx)?),
        Format::Rle => {
            let (_, file_bytes) = input.fetched();
            pattern(rle::read(text(input), file_bytes, &checked, overrides.checksums, cx)?)
        }
        Format::Life105 => pattern(life105::read(text(input), &checked, cx)?),
        Format::Life106 => pattern(life106::read(text(input), &checked, cx)?),
        Format::Macrocell => pattern(macrocell::read(text(input), &checked, overrides.checksums, cx)?),
    }?;
    Ok(Opened { board, format, extent })
}

fn read_pbm(mut input: Input, checksums: Checksums) -> Result<Raster> {
    if input.peek(2)? == b"P4" {
        let (pbm::Header { meta, size, origin, .. }, source) = pbm::open(input, checksums)?;
        return Ok(Raster { meta, size, origin, source });
    }
    let header = netpbm::read_header(&mut input, ["width", "height"])?;
    let size = Size::new(header.numbers[0], header.numbers[1]).checked(input.name())?;
    Ok(Raster::plain((size, plain::rows(Text { input, line: header.next_line }, size, None)?)))
}

/// Applies the overrides to rows that come with `meta`, such as a soup's.
pub(crate) fn place_raster(
    name: &str,
    meta: Meta,
    size: Size,
    source: Source,
    overrides: &Overrides,
    cx: &Context,
) -> Result<Board<'static>> {
    CheckedOverrides::new(overrides)?.place_raster(name, Raster { meta, size, origin: (0, 0), source }, cx)
}

/// Applies the overrides to a list of live cells. On a bounded board, (0, 0) is the top-left cell.
pub(crate) fn place_cells(
    cells: &[(i64, i64)],
    overrides: &Overrides,
    cx: &Context,
) -> Result<Board<'static>> {
    const NAME: &str = "the list of cells";
    let mut sorter = Sorter::new(cx)?;
    for &(x, y) in cells {
        check_coordinates(x, y)?;
        sorter.push(Run { y, x, len: 1 })?;
    }
    // A pattern without an extent to be centred by goes to the corner.
    let checked = CheckedOverrides::new(overrides)?;
    let extent = checked.has_size().then_some(Size::new(0, 0));
    let found = FilePattern { extent, ..FilePattern::new(None, sorter.finish(NAME)?) };
    checked.place_pattern(NAME, found, cx)
}
