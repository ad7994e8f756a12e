//! Board files as sources and sinks. Nothing here knows an engine.

mod netpbm;
pub(crate) mod pbm;

use std::path::Path;

use super::{
    Edges, Rule, Size,
    board::Meta,
    cells::{Board, Cells, Sink},
};
use crate::{
    Error, Result,
    context::Context,
    io::{self, Input, Output},
    words::named_enum,
};

named_enum! {
    /// A format of board files.
    pub enum Format as "board format" {
        /// Netpbm's bitmap, which is the native board.
        Pbm = "pbm",
    }
}

impl Format {
    /// The format that the extension of an output names.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        (io::format_extension(path)? == "pbm").then_some(Self::Pbm)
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
    pub ignore_checksum: bool,
}

/// Opens a board, and says which format it was in.
pub(crate) fn open(
    mut input: Input,
    overrides: &Overrides,
    cx: &Context,
) -> Result<(Board<'static>, Format)> {
    let name = input.name().to_owned();
    match input.peek(2)? {
        b"P4" => {}
        [] => return Err(Error::input(format!("{name} is empty"))),
        magic if magic == pbm::UNFINISHED_MAGIC => return Err(pbm::unfinished_error(&name)),
        _ => return Err(Error::input(format!("{name} is not a raw PBM file"))),
    }
    let (header, source) = pbm::open(input, overrides.ignore_checksum, cx)?;
    Ok((place_raster(&name, header.meta, header.size, source, overrides, cx)?, Format::Pbm))
}

/// Applies the overrides to rows that come with `meta`: a soup's, or a raster file's.
pub(crate) fn place_raster(
    _name: &str,
    meta: Meta,
    size: Size,
    source: super::cells::Source,
    overrides: &Overrides,
    _cx: &Context,
) -> Result<Board<'static>> {
    let rule = overrides.rule.as_deref().map_or(Ok(meta.rule), str::parse::<Rule>)?;
    let meta = Meta { rule, edges: overrides.edges.unwrap_or(meta.edges), ..meta };
    Ok(Board { meta, cells: Cells::Bounded(size, source) })
}

/// Starts writing a bounded board.
pub(crate) fn create(output: Output, format: Format, meta: &Meta, size: Size, cx: &Context) -> Result<Sink> {
    match format {
        Format::Pbm => pbm::create(output, pbm::Header::new(size, *meta), cx),
    }
}
