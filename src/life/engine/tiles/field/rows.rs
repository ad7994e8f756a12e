//! Makes a field on a grid from the rows of a board, and gives the rows back.

use std::{borrow::Cow, ops::Range, sync::Mutex};

use super::TileField;
use crate::{
    Result,
    life::{
        engine::tiles::{
            buffer::TileBuffer,
            grid::{GridShape, TileGrid},
            index::{Place, TileId, TileIndex},
            set::TileSet,
            tile::{SIDE, Tile, first_columns},
        },
        model::{cells::RowSource, rule::Rule},
    },
    runtime::compute::Compute,
    simd::{Task, Vector},
};

/// A thread reads about so many bytes of rows at a time, and is worth waking for as many.
const BLOCK_BYTES: u64 = if cfg!(test) { 256 } else { 16 << 10 };
/// The bytes of a row that a usual tile has.
const TILE_BYTES: usize = SIDE / 8;
/// So many tiles side by side are filled or read a row at a time. They stay in the cache.
const GROUP_TILES: usize = if cfg!(test) { 3 } else { 64 };

/// Fills a buffer with the rows of a board from the given one on.
type ReadRows<'a> = dyn Fn(u64, &mut [u8]) -> Result<()> + Sync + 'a;

impl TileField {
    /// A field with all rows of a board. Each is read once.
    pub fn of_board(shape: GridShape, rule: Rule, read: &ReadRows, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(shape.memory_bytes(), "the tiles of this board")?;
        let tiles = TileBuffer::new(shape.tiles() as usize + 1)?;
        Ok(Self { lease, ..Self::of_rows(shape, 0..shape.size.height, rule, tiles, read, cx)? })
    }

    /// A field that answers for `own_rows` alone. The caller has leased its memory, and lends it `tiles` with any cells.
    pub(in crate::life::engine::tiles) fn of_rows(
        shape: GridShape,
        own_rows: Range<u64>,
        rule: Rule,
        mut tiles: TileBuffer,
        read: &ReadRows,
        cx: &Compute,
    ) -> Result<Self> {
        let grid = TileGrid::new(shape, own_rows);
        let row_bytes = shape.size.row_bytes();
        let block_tile_rows = (BLOCK_BYTES / (SIDE as u64 * row_bytes)).max(1) as usize;
        let blocks = tiles[1..=shape.tiles() as usize].chunks_mut(block_tile_rows * grid.columns as usize);
        let threads = (blocks.len() / 4).clamp(1, shape.workers);
        let blocks = Mutex::new(blocks.zip((0..).step_by(block_tile_rows)));
        let next_block = || blocks.lock().expect("nothing panics under this lock").next();
        let work = || {
            let (mut rows, mut reached) = (vec![], TileSet::default());
            while let Some((tiles, first_tile_row)) = next_block() {
                cx.check()?;
                let last_tile_row = first_tile_row + (tiles.len() / grid.columns as usize) as i64 - 1;
                let [first, last] = [first_tile_row, last_tile_row].map(|row| grid.axes.down.cells_of(row));
                let len_bytes = (last.end - first.start) as usize * row_bytes as usize;
                rows.resize(len_bytes + size_of::<u32>(), 0);
                read(first.start as u64, &mut rows[..len_bytes])?;
                cx.isa.run(CutIntoTiles {
                    grid: &grid,
                    rule,
                    rows: &rows,
                    first_tile_row,
                    tiles,
                    reached: &mut reached,
                });
            }
            Ok(reached)
        };
        let reached: Result<Vec<TileSet>> = cx.pool.run_on(threads, work).into_iter().collect();
        let mut field =
            Self::new(rule, TileIndex::Grid(grid), tiles, shape.workers, cx.memory.empty_lease(), cx);
        for reached in reached? {
            field.reached.add_all(&reached);
        }
        field.wake_only_reached();
        field.awake_own_tiles = super::within(&field.state.awake, &field.index.needed_tiles(0)).len();
        Ok(field)
    }

    pub(in crate::life::engine::tiles) fn into_buffer(self) -> TileBuffer {
        self.tiles
    }
}

struct CutIntoTiles<'a> {
    grid: &'a TileGrid,
    rule: Rule,
    /// Whole rows of tiles, and then a word of any bytes.
    rows: &'a [u8],
    first_tile_row: i64,
    tiles: &'a mut [Tile],
    /// This takes the tiles that live cells reach.
    reached: &'a mut TileSet,
}

impl Task for CutIntoTiles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { grid, rule, mut rows, first_tile_row, tiles, reached } = self;
        let (row_bytes, has_b0) = (grid.shape.size.row_bytes() as usize, rule.has_b0());
        let mut group = [Tile::EMPTY; GROUP_TILES];
        for (tiles, row) in tiles.chunks_mut(grid.columns as usize).zip(first_tile_row..) {
            let height = usize::from(grid.axes.down.extent(row).cells);
            for columns in groups_of(grid) {
                let group = &mut group[..columns.len()];
                let cells = grid.axes.across.cells_of(columns.start as i64);
                let own_columns = first_columns((cells.end - cells.start) as usize);
                for y in 0..height.min(SIDE) {
                    let bytes =
                        &rows[y * row_bytes + cells.start as usize / 8..][..TILE_BYTES * group.len() + 1];
                    for (tile, word) in group.iter_mut().zip(bytes.windows(4).step_by(TILE_BYTES)) {
                        tile.0[y] = u32::from_be_bytes([word[0], word[1], word[2], word[3]]) & own_columns;
                    }
                }
                for (new, column) in group.iter_mut().zip(columns) {
                    if height < SIDE {
                        new.0[height..].fill(0);
                    }
                    let is_empty = new.is_empty();
                    // A page that is never written takes no memory.
                    if !is_empty || !tiles[column].is_empty() {
                        tiles[column] = *new;
                    }
                    if !is_empty || has_b0 {
                        let tile = grid.tile_at(Place { row, column: column as i64 });
                        grid.add_reach(
                            tile,
                            |shape| if has_b0 { shape.neighbours() } else { new.reach(shape) },
                            reached,
                        );
                    }
                }
            }
            rows = &rows[height * row_bytes..];
        }
    }
}

/// Cuts the columns of a grid into groups of tiles that are as wide as each other. Only the last two may be thinner than usual.
fn groups_of(grid: &TileGrid) -> impl Iterator<Item = Range<usize>> {
    let columns = grid.columns as usize;
    let usual = columns.saturating_sub(2);
    let groups = (0..usual).step_by(GROUP_TILES).map(move |first| first..usual.min(first + GROUP_TILES));
    groups.chain((usual..columns).map(|column| column..column + 1))
}

/// The field is on a grid. This is quicker once it has [caught up](TileField::catch_up).
impl RowSource for TileField {
    fn read(&self, first_row: u64, mut rows: &mut [u8]) -> Result<()> {
        let TileIndex::Grid(grid) = &self.index else { panic!("a map has no rows") };
        let row_bytes = grid.shape.size.row_bytes() as usize;
        let mut y = first_row as i64;
        while !rows.is_empty() {
            let tile_row = grid.axes.down.tile_of(y);
            let cells = grid.axes.down.cells_of(tile_row);
            let height = (rows.len() / row_bytes).min((cells.end - y) as usize);
            let block;
            (block, rows) = rows.split_at_mut(height * row_bytes);
            let first_tile = grid.tile_at(Place { row: tile_row, column: 0 }) as usize;
            for columns in groups_of(grid) {
                let group = first_tile + columns.start..first_tile + columns.end;
                let tiles = match self.state.ahead {
                    0 => Cow::Borrowed(&self.tiles[group]),
                    ahead => {
                        Cow::Owned(self.tiles_after(&Vec::from_iter(group.map(|tile| tile as TileId)), ahead))
                    }
                };
                let start = grid.axes.across.cells_of(columns.start as i64).start as usize / 8;
                for (row, in_tile) in block.chunks_exact_mut(row_bytes).zip((y - cells.start) as usize..SIDE)
                {
                    join_row(&tiles, in_tile, &mut row[start..]);
                }
            }
            y += height as i64;
        }
        Ok(())
    }
}

/// Writes row `y` of some tiles over the start of `bytes`, as far as those go, and may clear the byte after it.
#[inline(always)]
fn join_row(tiles: &[Tile], y: usize, bytes: &mut [u8]) {
    for (tile, start) in tiles.iter().zip((0..).step_by(TILE_BYTES)) {
        let word = tile.0[y].to_be_bytes();
        match bytes[start..].first_chunk_mut() {
            Some(whole) => *whole = word,
            None => bytes[start..].iter_mut().zip(word).for_each(|(byte, cells)| *byte = cells),
        }
    }
}
