//! Advances a stretch of the plane by one pass: finds the tiles that can change, and what lies around each.
//!
//! Three cursors walk the sorted tiles: in the row above, in the row that is being made, and in the row
//! below. Each holds a few blocks, so a row of tiles may be of any length.

use std::{ops::Range, sync::Arc};

use super::{
    batcher::{Around, Batcher, Neighbour},
    blocks::{Block, BlockPool, BlockReader, BlockWriter, block_at},
    pass::{PassCounts, PlanePass},
    tile::{FAR, NO_RHYTHM, PlaneTile, ROW, TileKey},
    window::PlaneWindows,
};
use crate::{Result, runtime::compute::Compute};

/// The blocks that a cursor holds. With three or more, every step gets ahead.
const CURSOR_BLOCKS: usize = 4;
/// How far each cursor is from the tiles that are being made.
const CURSORS: [TileKey; 3] = [-ROW, 0, ROW];

/// The sources in one column, one for each cursor. Neighbour 0 is a dead tile.
#[derive(Clone, Copy)]
struct SourceColumn {
    key: TileKey,
    sources: [u16; 3],
    reach: u16,
    wake: u16,
}

const LEFT: u16 = 0o007;
const MIDDLE: u16 = 0o070;
const RIGHT: u16 = 0o700;
const NO_COLUMN: SourceColumn = SourceColumn { key: 0, sources: [0; 3], reach: 0, wake: 0 };

/// One worker's buffers. For each tile that a block may have, it holds up to 12 tiles, as many sources
/// and columns, and one tile of output.
pub(super) struct PlaneBand<'a> {
    pass: PlanePass,
    reader: BlockReader<'a>,
    writer: BlockWriter<'a>,
    columns: Vec<SourceColumn>,
    windows: PlaneWindows,
    pub tally: PassCounts,
    cx: &'a Compute,
}

impl<'a> PlaneBand<'a> {
    pub fn new(
        pass: PlanePass,
        blocks: &'a [Arc<Block>],
        store: &'a Arc<BlockPool>,
        cx: &'a Compute,
    ) -> Self {
        let reader = BlockReader::new(blocks, CURSORS.len() * CURSOR_BLOCKS);
        let writer = BlockWriter::new(pass.block_tiles, store, cx);
        Self {
            pass,
            reader,
            writer,
            columns: vec![],
            windows: PlaneWindows::new(pass.rule),
            tally: PassCounts::default(),
            cx,
        }
    }

    /// The tiles with these keys, one pass on.
    pub fn advance(&mut self, keys: Range<TileKey>) -> Result<Vec<Arc<Block>>> {
        let blocks = self.reader.blocks;
        let mut start = keys.start;
        while start < keys.end {
            self.cx.check()?;
            let mut end = keys.end;
            let firsts = CURSORS.map(|offset| block_at(blocks, start + offset - 1));
            for (first, offset) in firsts.into_iter().zip(CURSORS) {
                end = blocks
                    .get(first + CURSOR_BLOCKS)
                    .map_or(end, |beyond| end.min(beyond.first - offset - 1));
            }
            let held = [0, 1, 2].map(|cursor| firsts[cursor]..block_at(blocks, end + CURSORS[cursor]) + 1);
            for index in held.iter().cloned().flatten() {
                self.reader.fetch(index)?;
            }
            self.step(start..end, held)?;
            start = end;
        }
        self.writer.take()
    }

    fn step(&mut self, keys: Range<TileKey>, held: [Range<usize>; 3]) -> Result<()> {
        let dead = PlaneTile::default();
        let end = Neighbour { key: FAR + ROW, tile: &dead, rows: &[], reach: 0, wake: 0 };
        let most_sources: usize =
            held.iter().cloned().flatten().map(|index| self.reader.blocks[index].tiles).sum();
        let mut sources = Vec::with_capacity(most_sources + 4);
        sources.push(end);
        let mut cursors = [0; 3];
        for (cursor, offset) in CURSORS.into_iter().enumerate() {
            cursors[cursor] = sources.len();
            for tiles in held[cursor].clone().map(|index| self.reader.fetched(index)) {
                for tile in tiles.within(keys.start + offset - 1..keys.end + offset + 1) {
                    let wake = if self.pass.afresh { tile.reach } else { tile.changed_reach };
                    let (reach, wake) = (facing(tile.reach, cursor), facing(wake, cursor));
                    if offset == 0 || reach | wake != 0 {
                        sources.push(Neighbour {
                            key: tile.key - offset,
                            tile,
                            rows: tiles.rows_of(tile),
                            reach,
                            wake,
                        });
                    }
                }
            }
            sources.push(end);
        }
        join_columns(&sources, cursors, &mut self.columns);

        let mut batcher = Batcher::new(self.pass, &sources, &mut self.windows, &mut self.tally, self.cx.isa);
        for columns in self.columns.windows(3) {
            let [before, column, after] = columns else { continue };
            let key = column.key;
            // A tile with no column of its own comes with the column to its right, if there is one.
            let beyond = before.if_at(key - 2);
            if beyond.wake & RIGHT | column.wake & LEFT != 0
                && before.key != key - 1
                && keys.contains(&(key - 1))
            {
                batcher.wake(key - 1, around([beyond, &NO_COLUMN, column]));
            }
            if keys.contains(&key) {
                let (left, right, own) = (before.if_at(key - 1), after.if_at(key + 1), column.sources[1]);
                if left.wake & RIGHT | column.wake & MIDDLE | right.wake & LEFT != 0
                    || self.pass.counts && sources[usize::from(own)].tile.rhythm == NO_RHYTHM
                {
                    batcher.wake(key, around([left, column, right]));
                } else {
                    batcher.keep(own);
                }
            }
            if column.wake & RIGHT != 0 && after.key > key + 2 && keys.contains(&(key + 1)) {
                batcher.wake(key + 1, around([column, &NO_COLUMN, &NO_COLUMN]));
            }
            if batcher.is_full() {
                batcher.flush(&mut self.writer)?;
            }
        }
        batcher.flush(&mut self.writer)
    }
}

impl SourceColumn {
    #[inline(always)]
    fn if_at(&self, key: TileKey) -> &Self {
        if self.key == key { self } else { &NO_COLUMN }
    }
}

#[inline(always)]
fn around([left, middle, right]: [&SourceColumn; 3]) -> Around {
    let reach = left.reach >> 6 | middle.reach & MIDDLE | (right.reach & LEFT) << 6;
    Around { sources: [left.sources, middle.sources, right.sources], reach }
}

/// The part of a tile's reach that falls on the row being made, as [`Neighbour::reach`] has it.
#[inline(always)]
fn facing(reach: u16, cursor: usize) -> u16 {
    const SPREAD: [u16; 8] = [0o000, 0o001, 0o010, 0o011, 0o100, 0o101, 0o110, 0o111];
    SPREAD[usize::from(reach >> (6 - 3 * cursor) & 7)] << cursor
}

/// Merges the sources of the three cursors by key, between two columns that are far from all others.
fn join_columns(sources: &[Neighbour], mut cursors: [usize; 3], columns: &mut Vec<SourceColumn>) {
    columns.clear();
    columns.push(SourceColumn { key: -FAR - ROW, ..NO_COLUMN });
    loop {
        let keys = cursors.map(|next| sources[next].key);
        let mut column = SourceColumn { key: keys[0].min(keys[1]).min(keys[2]), ..NO_COLUMN };
        for (cursor, next) in cursors.iter_mut().enumerate() {
            let here = usize::from(keys[cursor] == column.key);
            let source = &sources[*next * here];
            column.sources[cursor] = (*next * here) as u16;
            column.reach |= source.reach;
            column.wake |= source.wake;
            *next += here;
        }
        columns.push(column);
        if column.key > FAR {
            return;
        }
    }
}
