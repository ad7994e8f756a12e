//! The plane as a sorted sequence of its live tiles, packed into blocks that lie in memory or in scratch.
//!
//! This is how tiles are loaded, read and shared with a copy. It is also where a pattern lies that is too large to be
//! resident: a pass then makes the sequence of up to 24 generations later, and skips the blocks far from any change.

mod blocks;
mod load;
mod read;
mod stretch;
mod tile;
mod workers;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use rayon::prelude::*;

pub(super) use self::blocks::BlockPool;
use self::{
    blocks::{Block, BlockWriter, INDEX},
    tile::{DEPTH, FAR, key_of, place_of},
    workers::{NextPlane, TILES_PER_WORKER},
};
use crate::{
    Error, Result, Setting,
    life::{
        engine::{tiles::TileField, whole_periods},
        model::{
            board::{Counts, Occupancy},
            cells::Pattern,
            rule::Rule,
        },
    },
    runtime::{compute::Compute, memory::Lease, message::message},
};

/// [`PackedPlane::advance`] starts no pass after this long.
const SLICE: Duration = Duration::from_millis(50);
/// With many threads, freeing the last pass's blocks on one would take a good part of the time.
const BLOCKS_PER_FREER: usize = 64;

/// What one pass over the blocks is asked to do.
#[derive(Clone, Copy)]
struct PlanePass {
    rule: Rule,
    /// Generations, from 1 to [`DEPTH`].
    depth: u64,
    /// Whether it counts each of them.
    counts: bool,
    /// Whether what the last pass found is of no use, so that every tile is computed.
    afresh: bool,
    block_tiles: usize,
}

impl PlanePass {
    fn samples(&self) -> Vec<u64> {
        (1..=self.depth).filter(|_| self.counts).collect()
    }
}

/// A pattern on the infinite plane, and its rule.
pub(super) struct PackedPlane {
    pub rule: Rule,
    blocks: Vec<Arc<Block>>,
    pub store: Arc<BlockPool>,
    /// The generations of the last pass, or 0 before the first.
    pub last_depth: u64,
    pub last_workers: usize,
    /// The counts of each of those, or none if that pass did not count.
    last_counts: Vec<Counts>,
    /// A clone leases its list of blocks.
    _lease: Lease,
}

impl PackedPlane {
    pub fn load(pattern: &dyn Pattern, rule: Rule, cx: &Compute) -> Result<Self> {
        if rule.has_b0() {
            return Err(Error::options(
                message!("the rule {rule} has B0, which would fill the infinite plane at once")
                    .and(message!("choose a bounded board with ", Setting::Size)),
            ));
        }
        let occupancy = pattern.occupancy(cx)?;
        let store = BlockPool::new(load::most_tiles_of(occupancy), cx);
        let blocks = load::blocks_of(pattern, occupancy, &store, cx)?;
        Ok(Self::of(blocks, rule, store, cx))
    }

    fn of(blocks: Vec<Arc<Block>>, rule: Rule, store: Arc<BlockPool>, cx: &Compute) -> Self {
        Self {
            rule,
            blocks,
            store,
            last_depth: 0,
            last_workers: 1,
            last_counts: vec![],
            _lease: cx.memory.empty_lease(),
        }
    }

    /// The most tiles that a pattern's live cells can lie in.
    pub fn most_tiles_of(occupancy: Occupancy) -> u64 {
        load::most_tiles_of(occupancy)
    }

    pub fn of_field(field: &TileField, rule: Rule, store: &Arc<BlockPool>, cx: &Compute) -> Result<Self> {
        let mut writer = BlockWriter::new(store.block_tiles(field.tiles()), store, cx);
        field.live_tiles().try_for_each(|(place, cells)| writer.push(key_of(place), &cells, false))?;
        Ok(Self::of(writer.take()?, rule, store.clone(), cx))
    }

    /// Adds all tiles to an empty `field`, as far as that has room.
    pub fn unpack_into(&self, field: &mut TileField, cx: &Compute) -> Result<()> {
        let (mut reader, _lease) = self.reader(1, cx)?;
        reader.for_each_block(&(-FAR..FAR), |list, tiles| {
            field.add_tiles(tiles.iter().map(|tile| (place_of(tile.key), list.unpacked(tile))), cx);
            cx.check()
        })
    }

    #[cfg(test)]
    pub fn is_spilled(&self) -> bool {
        self.blocks.iter().any(|block| block.is_spilled())
    }

    /// The clone shares the tiles, in memory or in scratch, until one of the two moves on.
    pub fn try_clone(&self, cx: &Compute) -> Result<Self> {
        let _lease = cx.memory.lease(size_of_val(&self.blocks[..]) as u64, INDEX)?;
        let blocks = self.blocks.clone();
        let last_counts = self.last_counts.clone();
        Ok(Self { blocks, store: self.store.clone(), last_counts, _lease, ..*self })
    }

    /// Advances by 1 to `most` generations, and returns how many, with the counts of the `samples` that it
    /// has reached. These are ascending offsets from the present generation, from 1 on.
    /// After an error the plane is as it was.
    pub fn advance(&mut self, most: u64, samples: &[u64], cx: &Compute) -> Result<(u64, Vec<Counts>)> {
        cx.check()?;
        // From within the pool, workers are still awake when the next pass starts.
        if cx.threads > 1 && self.tiles() >= 2 * TILES_PER_WORKER as u64 {
            cx.pool.install(|| self.advance_for_a_while(most, samples, cx))
        } else {
            self.advance_for_a_while(most, samples, cx)
        }
    }

    fn advance_for_a_while(
        &mut self,
        most: u64,
        samples: &[u64],
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        let began = Instant::now();
        let mut done = 0;
        let mut counts = vec![];
        while done < most && (done == 0 || began.elapsed() < SLICE) {
            let left = most - done;
            let samples = &samples[counts.len()..];
            if self.blocks.is_empty() {
                counts.extend(samples.iter().map(|_| Counts::default()));
                return Ok((most, counts));
            }
            // A pass that has changed nothing is a period, and its counts repeat too.
            let is_still = self.blocks.iter().all(|block| block.changed_keys.is_none());
            let skippable = whole_periods(self.last_depth, left, None).filter(|_| is_still);
            let settled = skippable.is_some();
            let generations = if let Some(skipped) = skippable
                && (samples.is_empty() || !self.last_counts.is_empty())
            {
                skipped
            } else {
                // At the end of the plane, every generation is checked.
                let near_the_end = self.blocks.iter().any(|block| block.near_the_end);
                let depth = if near_the_end { 1 } else { left.min(DEPTH) };
                let counts = samples.first().is_some_and(|&sample| settled || sample <= done + depth);
                match self.pass(depth, counts, cx) {
                    Ok(()) => depth,
                    Err(error) if done == 0 => return Err(error),
                    // The next call meets it again, with nothing to lose.
                    Err(_) => break,
                }
            };
            for sample in samples.iter().take_while(|&&sample| sample <= done + generations) {
                counts.push(self.last_counts[((sample - done - 1) % self.last_depth) as usize]);
            }
            done += generations;
        }
        Ok((done, counts))
    }

    pub fn pass(&mut self, depth: u64, counts: bool, cx: &Compute) -> Result<()> {
        let afresh = depth != self.last_depth || counts && self.last_counts.is_empty();
        let pass = PlanePass {
            rule: self.rule,
            depth,
            counts,
            afresh,
            block_tiles: self.store.block_tiles(self.tiles()),
        };
        let NextPlane { blocks, counts, workers } = pass.run(&self.blocks, &self.store, cx)?;
        let old = std::mem::replace(&mut self.blocks, blocks);
        if old.len() < 2 * BLOCKS_PER_FREER {
            drop(old);
        } else {
            cx.pool.install(|| old.into_par_iter().with_min_len(BLOCKS_PER_FREER).for_each(drop));
        }
        self.store.release_freed_memory(cx);
        self.last_depth = depth;
        self.last_workers = workers;
        self.last_counts = counts;
        Ok(())
    }

    pub fn tiles(&self) -> u64 {
        self.blocks.iter().map(|block| block.tiles as u64).sum()
    }
}
