//! Advances a stretch of a packed plane by one pass.
//!
//! Its tiles are unpacked into a field, with those beside, above and below them, and packed again afterwards. A stretch
//! is cut to what the field can hold, so a row of tiles may be of any length.

use std::{ops::Range, sync::Arc};

use super::{
    PlanePass,
    blocks::{Block, BlockPool, BlockReader, BlockWriter},
    tile::{ROW, TileKey, key_of, place_of},
};
use crate::{
    Result,
    life::{
        engine::tiles::{Tile, TileAxis, TileField, TileMap},
        model::board::Counts,
    },
    runtime::compute::Compute,
};

/// The rows of tiles above a stretch, its own, and those below.
const OFFSETS: [TileKey; 3] = [-ROW, 0, ROW];
/// The blocks that a worker holds from scratch, and the one that it writes.
pub(super) const HELD_BLOCKS: usize = OFFSETS.len() + 2;
/// With so many tiles in each of those rows, a stretch has at least one key.
const LEAST_ROW_TILES: usize = 3;

/// One worker's buffers.
pub(super) struct StretchWorker<'a> {
    pass: PlanePass,
    reader: BlockReader<'a>,
    writer: BlockWriter<'a>,
    field: TileField,
    /// The most tiles that it takes for a stretch, from each of the three rows on.
    row_tiles: usize,
    /// If the pass counts, there is one for each of its generations.
    pub counts: Vec<Counts>,
    /// Its budget is the field's own.
    field_cx: Compute,
    cx: &'a Compute,
}

impl<'a> StretchWorker<'a> {
    /// The caller has leased `field_bytes` for it.
    pub fn new(
        pass: PlanePass,
        blocks: &'a [Arc<Block>],
        store: &'a Arc<BlockPool>,
        field_bytes: u64,
        cx: &'a Compute,
    ) -> Self {
        let mut field_cx = cx.clone();
        field_cx.memory = cx.memory.part(field_bytes);
        let map = TileMap::new(TileAxis::ENDLESS, TileAxis::ENDLESS);
        Self {
            pass,
            reader: BlockReader::new(blocks, HELD_BLOCKS - 1),
            writer: BlockWriter::new(pass.block_tiles, store, cx),
            field: TileField::for_parts(map, pass.rule, field_bytes, &field_cx),
            row_tiles: ((field_bytes / TileField::MAP_TILE_BYTES / 3) as usize).max(LEAST_ROW_TILES),
            counts: vec![Counts::default(); pass.samples().len()],
            field_cx,
            cx,
        }
    }

    /// The tiles with these keys, one pass on.
    pub fn advance(&mut self, mut keys: Range<TileKey>) -> Result<Vec<Arc<Block>>> {
        while !keys.is_empty() {
            let mut stretch = keys.clone();
            for offset in OFFSETS {
                let beyond = self.reader.key_after(keys.start + offset - 1, self.row_tiles)?;
                stretch.end = beyond.map_or(stretch.end, |beyond| stretch.end.min(beyond - offset - 1));
            }
            if self.advance_in_field(&stretch)? {
                self.pack(&stretch)?;
                keys.start = stretch.end;
            } else if self.row_tiles > LEAST_ROW_TILES {
                self.row_tiles = (self.row_tiles / 2).max(LEAST_ROW_TILES);
            } else {
                return Err(self.cx.memory.refusal(2 * self.field.memory_bytes(), "a pass over the plane"));
            }
        }
        self.writer.take()
    }

    /// Returns whether the field had room.
    fn advance_in_field(&mut self, stretch: &Range<TileKey>) -> Result<bool> {
        let Self { field, field_cx, .. } = self;
        field.start_again(Some(place_of(stretch.start)..place_of(stretch.end)));
        let mut unread = TileKey::MIN;
        for offset in OFFSETS {
            let keys = unread.max(stretch.start + offset - 1)..stretch.end + offset + 1;
            self.reader.for_each_block(&keys, |list, tiles| {
                field.add_tiles(tiles.iter().map(|tile| (place_of(tile.key), list.unpacked(tile))), field_cx);
                Ok(())
            })?;
            unread = keys.end;
        }
        let samples = self.pass.samples();
        let (mut reached, mut counts) = (0, vec![]);
        while reached < self.pass.depth && !field.is_full() {
            reached = field.advance(reached..self.pass.depth, &samples, &mut counts, field_cx)?;
        }
        if !field.is_full() {
            self.counts.iter_mut().zip(counts).for_each(|(sum, more)| *sum += more);
        }
        Ok(!field.is_full())
    }

    /// Writes the field's tiles, and notes which differ from the old ones.
    fn pack(&mut self, stretch: &Range<TileKey>) -> Result<()> {
        let Self { field, writer, .. } = self;
        let mut new_tiles = field.live_tiles().map(|(place, cells)| (key_of(place), cells)).peekable();
        self.reader.for_each_block(stretch, |list, tiles| {
            for old in tiles.iter().filter(|old| !old.span().is_empty()) {
                while let Some((key, cells)) = new_tiles.next_if(|(key, _)| *key < old.key) {
                    writer.push(key, &cells, true)?;
                }
                let cells =
                    new_tiles.next_if(|(key, _)| *key == old.key).map_or(Tile::EMPTY, |(_, cells)| cells);
                writer.push(old.key, &cells, cells != list.unpacked(old))?;
            }
            Ok(())
        })?;
        new_tiles.try_for_each(|(key, cells)| writer.push(key, &cells, true))
    }
}
