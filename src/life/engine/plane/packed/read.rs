//! Reads the plane as a [`Pattern`]: its occupancy, and its runs row by row.

use super::{
    PackedPlane,
    blocks::BlockReader,
    tile::{TileList, corner_of},
};
use crate::{
    Result,
    life::engine::tiles::{SIDE, Tile},
    life::model::{
        board::Occupancy,
        cells::{Pattern, Run, RunReader},
        runs::BATCH_RUNS,
    },
    runtime::{compute::Compute, memory::Lease},
};

/// A row of tiles is read once for each of its rows of cells: from memory, if it has no more blocks than this.
const ROW_BLOCKS: usize = 4;

impl PackedPlane {
    pub(super) fn reader(&self, blocks: usize, cx: &Compute) -> Result<(BlockReader<'_>, Lease)> {
        let bytes =
            blocks * self.store.most_tiles * TileList::MOST_TILE_BYTES + 2 * BATCH_RUNS * size_of::<Run>();
        Ok((BlockReader::new(&self.blocks, blocks), cx.memory.lease(bytes as u64, "reading the plane")?))
    }
}

impl Pattern for PackedPlane {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        let (mut reader, _lease) = self.reader(1, cx)?;
        let mut occupancy = Occupancy::default();
        for index in 0..self.blocks.len() {
            cx.check()?;
            let tiles = reader.fetch(index)?;
            for tile in &tiles.tiles {
                occupancy.merge(tiles.unpacked(tile).occupancy(corner_of(tile.key)));
            }
        }
        Ok(occupancy)
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        let (reader, _lease) = self.reader(ROW_BLOCKS, cx)?;
        Ok(Box::new(RunsOfTiles {
            reader,
            row_start: Position::default(),
            next: Position::default(),
            top: None,
            row: 0,
            next_row: SIDE,
            open: None,
            runs: vec![],
            _lease,
        }))
    }
}

/// The index of a block, and of a tile in it.
#[derive(Clone, Copy, Default)]
struct Position {
    block: usize,
    tile: usize,
}

struct RunsOfTiles<'a> {
    reader: BlockReader<'a>,
    /// The first tile in this row of tiles, and the next to read.
    row_start: Position,
    next: Position,
    /// The y of this row of tiles, once its first has been read.
    top: Option<i64>,
    /// The row of cells in it that is being read, and the first after it that any tile so far has.
    row: usize,
    next_row: usize,
    /// The last run, which the next tile may add to.
    open: Option<Run>,
    runs: Vec<Run>,
    _lease: Lease,
}

impl RunsOfTiles<'_> {
    /// Reads on in the present row of cells, within one block. Returns whether the row has ended.
    fn read_in_block(&mut self) -> Result<bool> {
        if self.next.block == self.reader.blocks.len() {
            return Ok(true);
        }
        let tiles = self.reader.fetch(self.next.block)?;
        for tile in &tiles.tiles[self.next.tile..] {
            let (x, top) = corner_of(tile.key);
            let span = tile.span();
            if *self.top.get_or_insert(top) != top {
                return Ok(true);
            } else if self.runs.len() >= BATCH_RUNS {
                return Ok(false);
            }
            self.next.tile += 1;
            if self.row + 1 < span.end {
                self.next_row = self.next_row.min(span.start.max(self.row + 1));
            }
            let cells = tiles.rows_of(tile).get(self.row.wrapping_sub(span.start));
            let mut cells = cells.copied().unwrap_or(0);
            while cells != 0 {
                let (column, len) = Tile::take_first_run(&mut cells);
                let run = Run { y: top + self.row as i64, x: x + column, len };
                match &mut self.open {
                    Some(open) if open.x.wrapping_add_unsigned(open.len) == run.x => open.len += run.len,
                    open => self.runs.extend(open.replace(run)),
                }
            }
        }
        self.next = Position { block: self.next.block + 1, tile: 0 };
        Ok(false)
    }
}

impl RunReader for RunsOfTiles<'_> {
    fn read(&mut self) -> Result<&[Run]> {
        self.runs.clear();
        while self.runs.len() < BATCH_RUNS && self.row_start.block < self.reader.blocks.len() {
            if self.read_in_block()? {
                self.runs.extend(self.open.take());
                if self.next_row == SIDE {
                    self.row_start = self.next;
                    self.top = None;
                    self.row = 0;
                } else {
                    self.next = self.row_start;
                    self.row = self.next_row;
                    self.next_row = SIDE;
                }
            }
        }
        Ok(&self.runs)
    }
}
