//! Turns a pattern's runs, which come row by row, into tiles.

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};

use super::{
    blocks::{Block, BlockPool, BlockWriter, INDEX, INDEX_BYTES},
    tile::{PackedTile, TileList, key_of},
};
use crate::{
    Result,
    life::engine::tiles::{Place, SIDE, Tile},
    life::model::{
        board::Occupancy,
        cells::{Pattern, Run},
        runs::pour,
        size::Rect,
    },
    runtime::{compute::Compute, display, memory::Share, spool::Spool},
};

const TILE_CELLS: i64 = SIDE as i64;
/// A run that is longer than this is held against the memory and the disk before it is laid out.
const LONG_RUN: u64 = 1 << 24;

/// One row of one tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TileRow {
    /// The column of its first cell.
    x: i64,
    cells: u64,
}

/// The pieces of one row of cells: those that have been read back, last first, and where the others are.
#[derive(Default)]
struct RowQueue {
    pieces: Vec<TileRow>,
    spooled: Range<u64>,
}

/// Gathers a row of tiles. Its rows of cells go to a spool one after the other, and are then merged.
struct Loader<'a> {
    /// The row of cells that is being read, and its last piece.
    y: i64,
    open: Option<TileRow>,
    spool: Spool,
    queues: [RowQueue; SIDE],
    tiles: u64,
    writer: BlockWriter<'a>,
    store: &'a BlockPool,
    cx: &'a Compute,
}

/// The most tiles that a pattern's live cells can lie in.
pub(super) fn most_tiles_of(occupancy: Occupancy) -> u64 {
    let tiles_across = |cells: u64| cells.div_ceil(SIDE as u64) + 1;
    let in_box = |bounds: Rect| tiles_across(bounds.width).saturating_mul(tiles_across(bounds.height));
    occupancy.bounds().map_or(0, in_box).min(occupancy.population)
}

pub(super) fn blocks_of(
    pattern: &dyn Pattern,
    occupancy: Occupancy,
    store: &Arc<BlockPool>,
    cx: &Compute,
) -> Result<Vec<Arc<Block>>> {
    let Some(bounds) = occupancy.bounds() else { return Ok(vec![]) };
    let buffer_bytes = store.most_tiles * (TileList::MOST_TILE_BYTES + SIDE * size_of::<TileRow>());
    let _lease = cx.memory.lease(buffer_bytes as u64, "laying the pattern out in tiles")?;
    let mut loader = Loader {
        y: bounds.y,
        open: None,
        spool: Spool::new(cx.memory.share(Share::SpooledRuns), cx),
        queues: Default::default(),
        tiles: 0,
        writer: BlockWriter::new(store.block_tiles(0), store, cx),
        store,
        cx,
    };
    let most_tile_cells = bounds.width.min(SIDE as u64) * bounds.height.min(SIDE as u64);
    loader.check_space(
        occupancy.population,
        occupancy.population / most_tile_cells,
        occupancy.population / 8,
    )?;
    let mut reader = pattern.runs(cx)?;
    pour(&mut *reader, cx, |runs| runs.iter().try_for_each(|&run| loader.add(run)))?;
    loader.close_piece()?;
    loader.close_tile_row()?;
    loader.writer.take()
}

impl Loader<'_> {
    /// Refuses `cells` that take at least `tiles`, and `more_bytes` besides, if they cannot fit.
    fn check_space(&self, cells: u64, tiles: u64, more_bytes: u64) -> Result<()> {
        let bytes = u128::from(tiles) * size_of::<PackedTile>() as u128 + u128::from(more_bytes);
        let beyond_memory = bytes.saturating_sub(self.cx.memory.available().into());
        let what = format!("a pattern of {} cells or more", display::count(cells));
        self.cx.scratch.check_room(&what, beyond_memory)?;
        let index_bytes = (tiles / self.store.most_tiles as u64).saturating_mul(INDEX_BYTES);
        self.cx.memory.check(index_bytes, INDEX).map_err(|_| self.store.index_refusal(self.cx))
    }

    fn add(&mut self, run: Run) -> Result<()> {
        if run.y != self.y {
            self.close_piece()?;
            if run.y.div_euclid(TILE_CELLS) != self.y.div_euclid(TILE_CELLS) {
                self.close_tile_row()?;
            }
            self.y = run.y;
        }
        if run.len > LONG_RUN {
            let tiles = run.len / SIDE as u64;
            self.check_space(run.len, tiles, tiles * (size_of::<TileRow>() + size_of::<u32>()) as u64)?;
        }
        let end = run.x.saturating_add_unsigned(run.len);
        let mut x = run.x;
        while x < end {
            let column = x.rem_euclid(TILE_CELLS);
            let len = end.min(x - column + TILE_CELLS) - x;
            if self.open.is_some_and(|piece| piece.x != x - column) {
                self.close_piece()?;
            }
            let cells = !(u32::MAX >> len) >> column;
            self.open.get_or_insert(TileRow { x: x - column, cells: 0 }).cells |= u64::from(cells);
            x += len;
        }
        Ok(())
    }

    fn close_piece(&mut self) -> Result<()> {
        let Some(piece) = self.open.take() else { return Ok(()) };
        let spooled = &mut self.queues[self.y.rem_euclid(TILE_CELLS) as usize].spooled;
        if spooled.is_empty() {
            spooled.start = self.spool.len();
        }
        self.spool.push(bytemuck::bytes_of(&piece))?;
        spooled.end = self.spool.len();
        if spooled.end.is_multiple_of(1 << 20) { self.cx.check() } else { Ok(()) }
    }

    fn close_tile_row(&mut self) -> Result<()> {
        loop {
            for queue in
                self.queues.iter_mut().filter(|queue| queue.pieces.is_empty() && !queue.spooled.is_empty())
            {
                let left = (queue.spooled.end - queue.spooled.start) / size_of::<TileRow>() as u64;
                queue.pieces.resize(left.min(self.store.most_tiles as u64) as usize, TileRow::zeroed());
                self.spool.read_at(queue.spooled.start, bytemuck::cast_slice_mut(&mut queue.pieces))?;
                queue.spooled.start += size_of_val(&queue.pieces[..]) as u64;
                queue.pieces.reverse();
            }
            let Some(x) = self.queues.iter().filter_map(|queue| Some(queue.pieces.last()?.x)).min() else {
                break;
            };
            let mut tile = Tile::EMPTY;
            for (row, queue) in tile.0.iter_mut().zip(&mut self.queues) {
                *row = queue.pieces.pop_if(|piece| piece.x == x).map_or(0, |piece| piece.cells as u32);
            }
            let place = Place { row: self.y.div_euclid(TILE_CELLS), column: x / TILE_CELLS };
            self.writer.push(key_of(place), &tile, false)?;
            self.tiles += 1;
            if self.tiles.is_multiple_of(256) {
                self.writer.block_tiles = self.store.block_tiles(self.tiles);
                self.cx.check()?;
            }
        }
        // Short rows share a spool, which is cheaper than one each.
        if self.spool.len() > self.cx.memory.buffer_bytes() as u64 / 2 {
            self.spool = Spool::new(self.cx.memory.share(Share::SpooledRuns), self.cx);
        }
        Ok(())
    }
}
