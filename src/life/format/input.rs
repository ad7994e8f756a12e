//! Where a board comes from, and what the user says of it.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Format, Opened, Overrides, damage::CompressedFile, pattern_text, pbm::Checksums};
use crate::{
    Error, Result,
    life::{
        format,
        model::{
            board::Meta,
            cells::RowSource,
            chance::Chance,
            search_soup::Symmetry,
            size::{Rect, Size},
            soup::Soup,
            source::{Board, Cells, Source},
            spooled_rows::SpooledRows,
            topology::{Edges, Topology},
        },
    },
    runtime::{
        context::Context,
        io::{self, Input},
        memory::Share,
        paths,
    },
};

/// The most that a small input has: bytes of text or of a file, cells in a raster, and cells in a list.
const SMALL_BYTES: u64 = 32 << 10;
const SMALL_RASTER: u64 = 1 << 22;
const SMALL_LIST: usize = 4096;

/// A board to start from: a file, a soup or cells in memory. The options win over what a file records.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BoardInput {
    origin: BoardOrigin,
    /// The file's format. By default it is recognised by content.
    pub from: Option<Format>,
    /// A rule in any usual notation, with or without one of Golly's suffixes, such as `:T100,100` or `:K30*,20`.
    pub rule: Option<String>,
    /// By default what the file records; else a torus for a soup, the infinite plane for a pattern format
    /// without a `size`, and dead edges for all else.
    pub edges: Option<Edges>,
    /// Puts a pattern on a bounded board, placed as Golly does.
    pub size: Option<Size>,
    /// With a `size`, the column and row of the board that the input's (0, 0) goes to. A raster or a soup may then be
    /// smaller than the board.
    pub at: Option<(i64, i64)>,
    /// The symbol of a live cell in a text grid. By default it is the one that is not `.`, `-`, `_` or `0`.
    pub alive: Option<char>,
    /// Takes only this part of the board.
    pub crop: Option<Rect>,
    /// Accepts a board that fails its checksum.
    pub ignore_checksum: bool,
    /// The probability that a cell follows the rule in a generation. By default what the file records, else 1.
    pub update_rate: Option<f64>,
    /// The probability that a cell is flipped in a generation. By default what the file records, else 0.
    pub noise: Option<f64>,
    /// Picks the random bits of those two. By default what the file records, else the soup's seed, else 0.
    pub noise_seed: Option<u64>,
}

#[derive(Debug, Clone)]
enum BoardOrigin {
    File(PathBuf),
    Bytes(Arc<[u8]>),
    Soup(Soup),
    Rows(MemoryRows),
    Cells(Arc<[(i64, i64)]>),
    Text(String),
}

impl BoardInput {
    /// A file, a named pipe, or `-` for standard input.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(BoardOrigin::File(path.into()))
    }

    /// What a file in any format holds.
    pub fn bytes(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::new(BoardOrigin::Bytes(bytes.into()))
    }

    /// A random board.
    pub fn soup(soup: Soup) -> Self {
        Self::new(BoardOrigin::Soup(soup))
    }

    /// Rows of bits, as in raw PBM: the leftmost cell in the most significant bit, and each row padded to
    /// whole bytes. The edges are dead unless they are set.
    pub fn rows(size: Size, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(BoardOrigin::Rows(MemoryRows::new(size, bytes.into())))
    }

    /// The x and y of live cells, in any order. They lie on the infinite plane or, with a `size`, on a board
    /// whose top-left cell is (0, 0).
    pub fn cells(live: impl IntoIterator<Item = (i64, i64)>) -> Self {
        Self::new(BoardOrigin::Cells(live.into_iter().collect()))
    }

    /// A pattern by its name (`glider`, `acorn`), its apgcode (`xq4_153`) or its RLE (`bo$2bo$3o!`).
    pub fn pattern(text: impl Into<String>) -> Self {
        Self::new(BoardOrigin::Text(text.into()))
    }

    /// The soup with this `number` among those that a search makes of a `root`. It lies on the infinite plane.
    pub fn search_soup(root: &str, number: u64, symmetry: Symmetry) -> Self {
        let mut cells = vec![];
        symmetry.soup(root, number, &mut cells);
        let cells: Vec<_> = cells.into_iter().map(|(x, y)| (y as i32, x as i32)).collect();
        Self::pattern(pattern_text::rle_of(&cells))
    }

    fn new(origin: BoardOrigin) -> Self {
        Self {
            origin,
            from: None,
            rule: None,
            edges: None,
            size: None,
            at: None,
            alive: None,
            crop: None,
            ignore_checksum: false,
            update_rate: None,
            noise: None,
            noise_seed: None,
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let BoardOrigin::File(path) = &self.origin { Some(path) } else { None }
    }

    /// Whether it can be opened in moments, on one thread and in the least memory. Its board may still be large.
    pub(crate) fn is_small(&self) -> bool {
        match &self.origin {
            BoardOrigin::File(path) => {
                let is_png = io::format_extension(path).is_some_and(|extension| extension == "png");
                let is_plain = (is_png || Format::of_name(path).is_some()) && !io::is_compressed_name(path);
                is_plain && paths::file_bytes(path).is_some_and(|bytes| bytes <= SMALL_BYTES)
            }
            BoardOrigin::Soup(Soup { size, .. }) | BoardOrigin::Rows(MemoryRows { size, .. }) => {
                size.width.saturating_mul(size.height) <= SMALL_RASTER
            }
            BoardOrigin::Bytes(bytes) => bytes.len() as u64 <= SMALL_BYTES,
            BoardOrigin::Cells(cells) => cells.len() <= SMALL_LIST,
            BoardOrigin::Text(text) => text.len() as u64 <= SMALL_BYTES,
        }
    }

    pub(crate) fn is_soup(&self) -> bool {
        matches!(self.origin, BoardOrigin::Soup(_))
    }

    pub(crate) fn is_list_of_cells(&self) -> bool {
        matches!(self.origin, BoardOrigin::Cells(_))
    }

    pub(crate) fn overrides(&self) -> Overrides {
        let checksums = if self.ignore_checksum { Checksums::Ignored } else { Checksums::Verified };
        let Self { from, edges, size, at, alive, .. } = *self;
        Overrides { from, rule: self.rule.clone(), edges, size, at, alive, checksums }
    }

    /// The chance of a board whose file says `meta`.
    pub(crate) fn chance_over(&self, meta: &Meta) -> Result<Option<Chance>> {
        let noise_seed = meta.soup.map_or(0, |(seed, _)| seed);
        let own = meta.chance.unwrap_or(Chance { noise_seed, ..Chance::default() });
        let chance = Chance {
            update_rate: self.update_rate.unwrap_or(own.update_rate),
            noise: self.noise.unwrap_or(own.noise),
            noise_seed: self.noise_seed.unwrap_or(own.noise_seed),
        };
        chance.checked()
    }

    /// The board, cropped, and the format that it came in.
    pub(crate) fn open(&self, cx: &Context) -> Result<(Board<'static>, Format)> {
        self.open_fully(cx).map(|Opened { board, format, .. }| (board, format))
    }

    pub(crate) fn open_fully(&self, cx: &Context) -> Result<Opened> {
        let overrides = &self.overrides();
        let raster = |name, meta, size, source| {
            let board = format::place_raster(name, meta, size, Source::Anywhere(source), overrides, cx)?;
            Ok::<_, Error>(Opened { board, format: Format::Pbm, extent: None })
        };
        let mut opened = match &self.origin {
            BoardOrigin::File(path) => open_file(path, overrides, cx)?,
            BoardOrigin::Bytes(bytes) => {
                let input = Input::from_reader("the board".into(), Cursor::new(bytes.clone()), cx);
                with_few_rows_read(format::open_fully(input.decompressed(cx)?, overrides, cx)?, cx)?
            }
            BoardOrigin::Soup(soup) => {
                let meta = Meta { soup: Some((soup.seed, soup.density)), ..Meta::new(Topology::Torus) };
                raster("the soup", meta, soup.size, Arc::new(soup.checked()?))?
            }
            BoardOrigin::Rows(rows) => {
                raster("the array", Meta::new(Topology::Walled), rows.size, Arc::new(rows.checked()?))?
            }
            BoardOrigin::Cells(cells) => Opened {
                board: format::place_cells(cells, overrides, cx)?,
                format: Format::Rle,
                extent: None,
            },
            BoardOrigin::Text(text) => {
                let input =
                    Input::from_reader("the pattern".into(), Cursor::new(pattern_text::as_rle(text)?), cx);
                format::open_fully(input, &Overrides { from: Some(Format::Rle), ..overrides.clone() }, cx)?
            }
        };
        opened.board.meta.lineage = None;
        opened.board.meta.chance = self.chance_over(&opened.board.meta)?;
        if let Some(rect) = self.crop {
            opened = Opened { board: format::crop(opened.board, rect, cx)?, extent: None, ..opened };
        }
        Ok(opened)
    }
}

/// Reads a stream of rows now, if that is quicker than a pass. A small board's own engine reads its rows at once anyway.
fn with_few_rows_read(mut opened: Opened, cx: &Context) -> Result<Opened> {
    if let Cells::Bounded(size, Source::InOrder(reader)) = &mut opened.board.cells
        && size.cells() > SMALL_RASTER
        && size.is_quick_to_copy()
        && size.bytes() <= cx.memory.share(Share::SpooledRows)
    {
        let rows = SpooledRows::of(&mut **reader, *size, cx)?;
        opened.board.cells = Cells::Bounded(*size, Source::Anywhere(Arc::new(rows)));
    }
    Ok(opened)
}

fn open_file(path: &Path, overrides: &Overrides, cx: &Context) -> Result<Opened> {
    let input = Input::open(path, cx)?;
    let Some(file) = CompressedFile::of(&input, path, cx) else {
        return format::open_fully(input, overrides, cx);
    };
    let mut opened = format::open_fully(input, overrides, cx).map_err(|error| file.blame(error))?;
    opened.board.cells = match opened.board.cells {
        Cells::Bounded(size, Source::InOrder(reader)) => {
            Cells::Bounded(size, Source::InOrder(file.rows(reader)))
        }
        cells => cells,
    };
    Ok(opened)
}

#[derive(Debug, Clone)]
pub(crate) struct MemoryRows {
    size: Size,
    bytes: Arc<Vec<u8>>,
}

impl MemoryRows {
    pub fn new(size: Size, bytes: Vec<u8>) -> Self {
        Self { size, bytes: Arc::new(bytes) }
    }

    fn checked(&self) -> Result<Self> {
        let size = self.size.checked("the array")?;
        let found = self.bytes.len();
        if size.bytes() != found as u64 {
            return Err(Error::input(format!(
                "the rows of a {size} board take {} bytes, not {found}",
                size.bytes()
            )));
        }
        Ok(self.clone())
    }
}

impl RowSource for MemoryRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        rows.copy_from_slice(&self.bytes[(first_row * self.size.row_bytes()) as usize..][..rows.len()]);
        self.size.clear_pad_bits(rows);
        Ok(())
    }
}
