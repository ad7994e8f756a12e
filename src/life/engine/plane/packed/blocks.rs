//! Where tiles live: in blocks that never change, held in memory while it lasts and in scratch beyond that.

use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use super::tile::{PackedTile, TileKey, TileList, corner_of};
use crate::{
    Error, Result,
    life::{
        engine::tiles::{SIDE, Tile},
        model::{board::Occupancy, size::COORDINATE_LIMIT},
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Share, release_free_pages},
        scratch::ScratchSpace,
    },
};

/// What a block takes in memory apart from its tiles, its places in lists included.
pub(super) const INDEX_BYTES: u64 = 320;
pub(super) const INDEX: &str = "the index of this pattern's tiles";
/// For each tile that a block may have, a worker has at least so much to work in.
pub(super) const WORK_BYTES_PER_TILE: u64 = 1 << 10;

const MOST_BLOCK_TILES: u64 = 1024;

/// What the blocks of a plane, and of its clones, have in common.
pub(crate) struct BlockPool {
    /// The most tiles in a block.
    pub most_tiles: usize,
    /// The most tiles that the pattern can have had when it was loaded.
    first_tiles: u64,
    held_bytes: AtomicU64,
    /// What has been freed since the allocator last gave its free pages back.
    freed_bytes: AtomicU64,
    scratch: Mutex<Spilled>,
}

/// Scratch in slots, whose sizes are powers of two. It has no holes: a file in many pieces can take a file system
/// many seconds to free.
#[derive(Default)]
struct Spilled {
    space: Option<Arc<ScratchSpace>>,
    len_bytes: u64,
    /// The offsets of free slots, by their size.
    free_slots: HashMap<u64, Vec<u64>>,
}

impl BlockPool {
    pub fn new(first_tiles: u64, cx: &Compute) -> Arc<Self> {
        let worker_bytes = cx.memory.share(Share::TileWorker);
        Arc::new(Self {
            most_tiles: (worker_bytes / WORK_BYTES_PER_TILE).clamp(8, MOST_BLOCK_TILES) as usize,
            first_tiles,
            held_bytes: 0.into(),
            freed_bytes: 0.into(),
            scratch: Mutex::default(),
        })
    }

    /// The size of block for a plane of so many tiles. Small blocks let a pass skip more, and cost more each.
    pub fn block_tiles(&self, plane_tiles: u64) -> usize {
        (2 * plane_tiles.isqrt()).max(64).min(self.most_tiles as u64) as usize
    }

    /// Grows `lease` by `bytes`, unless tiles would then pass their share.
    fn hold(&self, bytes: u64, lease: &mut Lease, cx: &Compute) -> bool {
        let held_bytes = self.held_bytes.load(Ordering::Relaxed);
        let fits = held_bytes + bytes <= cx.memory.share_with(Share::Tiles, held_bytes)
            && lease.try_resize(lease.bytes() + bytes);
        if fits {
            self.held_bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        fits
    }

    /// Call it after a pass. What one thread has freed is of no use to another, and stays resident, so
    /// the system gets it back before it could fill the budget.
    pub fn release_freed_memory(&self, cx: &Compute) {
        if self.freed_bytes.load(Ordering::Relaxed) > cx.memory.share(Share::FreedTiles) {
            self.freed_bytes.store(0, Ordering::Relaxed);
            release_free_pages();
        }
    }

    pub fn note_freed(&self, bytes: u64) {
        self.freed_bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    fn scratch(&self) -> MutexGuard<'_, Spilled> {
        self.scratch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spill(&self, tiles: &TileList, cx: &Compute) -> Result<BlockBody> {
        let mut scratch = self.scratch();
        let space = match &scratch.space {
            Some(space) => space.clone(),
            None => scratch.space.insert(Arc::new(ScratchSpace::new(cx)?)).clone(),
        };
        let parts: [&[u8]; 2] = [bytemuck::cast_slice(&tiles.tiles), bytemuck::cast_slice(&tiles.rows)];
        let used_bytes = (parts[0].len() + parts[1].len()) as u64;
        let slot_bytes = used_bytes.next_power_of_two();
        let (offset, padding) = match scratch.free_slots.get_mut(&slot_bytes).and_then(Vec::pop) {
            Some(offset) => (offset, vec![]),
            None => {
                scratch.len_bytes += slot_bytes;
                (scratch.len_bytes - slot_bytes, vec![0; (slot_bytes - used_bytes) as usize])
            }
        };
        drop(scratch);
        space.write_at(offset, parts[0])?;
        space.write_at(offset + parts[0].len() as u64, parts[1])?;
        space.write_at(offset + used_bytes, &padding)?;
        Ok(BlockBody::InScratch { space, slot: offset..offset + slot_bytes, rows: tiles.rows.len() })
    }

    /// The refusal of an index that has no room. A pass lists the tiles before and after it, and a pattern may
    /// soon have tripled. In more memory blocks are larger, so the need grows only with the root of that.
    pub fn index_refusal(&self, cx: &Compute) -> Error {
        let tiles = self.first_tiles.saturating_mul(6);
        let index_bytes = (tiles / self.most_tiles as u64).saturating_mul(INDEX_BYTES);
        let worker_bytes = self.most_tiles as u64 * WORK_BYTES_PER_TILE;
        let balanced_bytes = (4.0 * index_bytes as f64 * worker_bytes as f64).sqrt() as u64;
        let least_bytes = (tiles / MOST_BLOCK_TILES).saturating_mul(INDEX_BYTES);
        cx.memory.refusal(balanced_bytes.max(least_bytes).max(4 * worker_bytes), INDEX)
    }
}

/// Consecutive tiles, at least one. Clones of a plane share their blocks, and so do the plane before a pass
/// and the plane after it, where nothing moves.
pub(super) struct Block {
    pub first: TileKey,
    /// From the first to the last tile that the last pass changed.
    pub changed_keys: Option<RangeInclusive<TileKey>>,
    pub tiles: usize,
    /// Whether a pass could take a cell past the end of the plane.
    pub near_the_end: bool,
    body: BlockBody,
    store: Arc<BlockPool>,
    lease: Lease,
}

enum BlockBody {
    Held(TileList),
    InScratch { space: Arc<ScratchSpace>, slot: Range<u64>, rows: usize },
}

impl Block {
    fn new(tiles: &TileList, store: &Arc<BlockPool>, cx: &Compute) -> Result<Arc<Self>> {
        let near_the_end = near_the_end(tiles)?;
        let mut changed_keys = tiles.tiles.iter().filter(|tile| tile.is_changed()).map(|tile| tile.key);
        let changed_keys = changed_keys.next().map(|first| first..=changed_keys.next_back().unwrap_or(first));
        let mut lease = cx.memory.lease(INDEX_BYTES, INDEX).map_err(|_| store.index_refusal(cx))?;
        let body = match store.hold(tiles.bytes(), &mut lease, cx) {
            true => BlockBody::Held(tiles.clone()),
            false => store.spill(tiles, cx)?,
        };
        Ok(Arc::new(Self {
            first: tiles.tiles[0].key,
            changed_keys,
            tiles: tiles.tiles.len(),
            near_the_end,
            body,
            store: store.clone(),
            lease,
        }))
    }

    #[cfg(test)]
    pub fn is_spilled(&self) -> bool {
        matches!(self.body, BlockBody::InScratch { .. })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.store.note_freed(self.lease.bytes());
        match &self.body {
            BlockBody::Held(tiles) => _ = self.store.held_bytes.fetch_sub(tiles.bytes(), Ordering::Relaxed),
            BlockBody::InScratch { slot, .. } => {
                self.store.scratch().free_slots.entry(slot.end - slot.start).or_default().push(slot.start);
            }
        }
    }
}

/// Whether a live tile is within a tile of the end of the plane. A cell past the end is an error.
fn near_the_end(tiles: &TileList) -> Result<bool> {
    let inner = -COORDINATE_LIMIT + SIDE as i64..COORDINATE_LIMIT - SIDE as i64;
    let mut occupancy = Occupancy::default();
    for tile in &tiles.tiles {
        let (x, y) = corner_of(tile.key);
        if !(inner.contains(&x) && inner.contains(&y)) {
            occupancy.merge(tiles.unpacked(tile).occupancy((x, y)));
        }
    }
    let Some(bounds) = occupancy.bounds() else { return Ok(false) };
    for (start, len) in [(bounds.x, bounds.width), (bounds.y, bounds.height)] {
        if start < -COORDINATE_LIMIT || start.saturating_add_unsigned(len - 1) > COORDINATE_LIMIT {
            return Err(Error::limit(
                "a cell would pass the end of the plane, 2^62 from the origin; move the pattern nearer to (0, 0)",
            ));
        }
    }
    Ok(true)
}

/// Makes blocks of tiles that come in order.
pub(super) struct BlockWriter<'a> {
    pub block_tiles: usize,
    open: TileList,
    blocks: Vec<Arc<Block>>,
    store: &'a Arc<BlockPool>,
    cx: &'a Compute,
}

impl<'a> BlockWriter<'a> {
    pub fn new(block_tiles: usize, store: &'a Arc<BlockPool>, cx: &'a Compute) -> Self {
        let open =
            TileList { tiles: Vec::with_capacity(block_tiles), rows: Vec::with_capacity(block_tiles * SIDE) };
        Self { block_tiles, open, blocks: vec![], store, cx }
    }

    pub fn push(&mut self, key: TileKey, cells: &Tile, is_changed: bool) -> Result<()> {
        self.open.push(key, cells, is_changed);
        if self.open.tiles.len() >= self.block_tiles { self.seal() } else { Ok(()) }
    }

    fn seal(&mut self) -> Result<()> {
        if !self.open.tiles.is_empty() {
            self.blocks.push(Block::new(&self.open, self.store, self.cx)?);
            self.open.tiles.clear();
            self.open.rows.clear();
        }
        Ok(())
    }

    /// The blocks of all tiles since the last call.
    pub fn take(&mut self) -> Result<Vec<Arc<Block>>> {
        self.seal()?;
        Ok(std::mem::take(&mut self.blocks))
    }
}

/// Reads a plane's blocks, and keeps the last few that came from scratch.
pub(super) struct BlockReader<'a> {
    pub blocks: &'a [Arc<Block>],
    /// Each has its index in `blocks`. The one that was fetched last is at the end.
    fetched: Vec<(usize, TileList)>,
    most_fetched: usize,
}

impl<'a> BlockReader<'a> {
    pub fn new(blocks: &'a [Arc<Block>], most_fetched: usize) -> Self {
        Self { blocks, fetched: vec![], most_fetched }
    }

    pub fn fetch(&mut self, index: usize) -> Result<&TileList> {
        let block = &self.blocks[index];
        if let BlockBody::InScratch { space, slot, rows } = &block.body {
            let entry = match self.fetched.iter().position(|entry| entry.0 == index) {
                Some(position) => self.fetched.remove(position),
                None => {
                    let full = self.fetched.len() == self.most_fetched;
                    let mut tiles = if full { self.fetched.remove(0).1 } else { TileList::default() };
                    tiles.tiles.resize(block.tiles, PackedTile::default());
                    tiles.rows.resize(*rows, 0);
                    let rows_at = slot.start + size_of_val(&tiles.tiles[..]) as u64;
                    space.read_at(slot.start, bytemuck::cast_slice_mut(&mut tiles.tiles))?;
                    space.read_at(rows_at, bytemuck::cast_slice_mut(&mut tiles.rows))?;
                    (index, tiles)
                }
            };
            self.fetched.push(entry);
        }
        Ok(match &block.body {
            BlockBody::Held(tiles) => tiles,
            BlockBody::InScratch { .. } => &self.fetched[self.fetched.len() - 1].1,
        })
    }

    /// Calls `visit` with each block that may have any of these `keys`, and its tiles that do.
    pub fn for_each_block(
        &mut self,
        keys: &Range<TileKey>,
        mut visit: impl FnMut(&TileList, &[PackedTile]) -> Result<()>,
    ) -> Result<()> {
        let blocks = self.blocks;
        for index in
            (block_at(blocks, keys.start)..blocks.len()).take_while(|&index| blocks[index].first < keys.end)
        {
            let list = self.fetch(index)?;
            visit(list, list.within(keys))?;
        }
        Ok(())
    }

    /// The key that has so many `tiles` before it from `start` on, unless the plane has no more.
    pub fn key_after(&mut self, start: TileKey, mut tiles: usize) -> Result<Option<TileKey>> {
        let first = block_at(self.blocks, start);
        for index in first..self.blocks.len() {
            if index == first {
                tiles += self.fetch(index)?.within(&(TileKey::MIN..start)).len();
            }
            match tiles.checked_sub(self.blocks[index].tiles) {
                Some(rest) => tiles = rest,
                None => return Ok(Some(self.fetch(index)?.tiles[tiles].key)),
            }
        }
        Ok(None)
    }
}

/// The index of the block whose stretch of the plane holds `key`. The first block's stretch has no start.
pub(super) fn block_at(blocks: &[Arc<Block>], key: TileKey) -> usize {
    blocks.partition_point(|block| block.first <= key).saturating_sub(1)
}
