//! Makes a field on a grid from the rows of a board, and gives the rows back.

use std::{ops::Range, sync::Mutex};

use super::TileField;
use crate::{
    Result,
    life::{
        engine::tiles::{
            buffer::TileBuffer,
            grid::{GridShape, TileGrid},
            index::{NO_TILE, TileIndex},
            set::{TileSet, set_bits},
            tile::{ALL_AROUND, SIDE, Tile, first_columns},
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

/// Fills a buffer with the rows of a board from the given one on.
pub(crate) type ReadRows<'a> = dyn Fn(u64, &mut [u8]) -> Result<()> + Sync + 'a;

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
        for (tiles, tile_row) in tiles.chunks_mut(grid.columns as usize).zip(first_tile_row..) {
            let height = grid.axes.down.extent(tile_row).cells as usize;
            for ((cells, tile), column) in
                tiles.iter_mut().zip(grid.tiles_in(tile_row..tile_row + 1)).zip(0..)
            {
                let columns = grid.axes.across.cells_of(column);
                let own_columns = first_columns((columns.end - columns.start) as usize);
                let mut new = Tile::EMPTY;
                for (y, row) in new.0[..height].iter_mut().enumerate() {
                    let start = y * row_bytes + columns.start as usize / 8;
                    *row = u32::from_be(bytemuck::pod_read_unaligned(&rows[start..start + 4])) & own_columns;
                }
                if new.is_empty() && !has_b0 {
                    // A page that is never written takes no memory.
                    if !cells.is_empty() {
                        *cells = new;
                    }
                    continue;
                }
                *cells = new;
                let around = grid.around(tile);
                let reach = if has_b0 { ALL_AROUND } else { new.reach(around.shape) };
                let near = set_bits(reach.into()).map(|direction| around.tiles[direction]);
                reached.extend(near.filter(|&tile| tile != NO_TILE));
            }
            rows = &rows[height * row_bytes..];
        }
    }
}

/// The field is on a grid, and has [caught up](TileField::catch_up).
impl RowSource for TileField {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let TileIndex::Grid(grid) = &self.index else { panic!("a map has no rows") };
        assert_eq!(self.state.ahead, 0, "the tiles have caught up with the board");
        // The last two tiles of a row may be thinner than the others.
        let usual_columns = grid.columns.saturating_sub(2) as usize;
        for (row, y) in rows.chunks_exact_mut(grid.shape.size.row_bytes() as usize).zip(first_row as i64..) {
            let tile_row = grid.axes.down.tile_of(y);
            let in_tile = (y - grid.axes.down.cells_of(tile_row).start) as usize % SIDE;
            let span = grid.tiles_in(tile_row..tile_row + 1);
            let (usual, last) = self.tiles[span.start as usize..span.end as usize].split_at(usual_columns);
            for (bytes, tile) in row.as_chunks_mut::<TILE_BYTES>().0.iter_mut().zip(usual) {
                bytes.copy_from_slice(&tile.0[in_tile].to_be_bytes()[..TILE_BYTES]);
            }
            for (tile, column) in last.iter().zip(usual_columns as i64..) {
                let start = grid.axes.across.cells_of(column).start as usize / 8;
                for (byte, cells) in row[start..].iter_mut().zip(tile.0[in_tile].to_be_bytes()) {
                    *byte = cells;
                }
            }
        }
        Ok(())
    }
}
