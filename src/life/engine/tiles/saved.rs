//! An earlier state of a field, at a cost that follows what has moved since.

use super::{index::TileId, set::TileSet, tile::Tile};
use crate::runtime::{
    compute::Compute,
    memory::{Lease, Share},
};

const TILE_BYTES: u64 = (size_of::<TileId>() + size_of::<Tile>()) as u64;

/// No copy of the board is made. Each tile is saved just before the first step that may change it.
pub(super) struct SavedTiles {
    set: TileSet,
    pub tiles: Vec<TileId>,
    /// There is one for each of the `tiles`.
    pub cells: Vec<Tile>,
    lease: Lease,
}

impl SavedTiles {
    pub fn new(cx: &Compute) -> Self {
        Self { set: TileSet::default(), tiles: vec![], cells: vec![], lease: cx.memory.empty_lease() }
    }

    pub fn try_clone(&self, cx: &Compute) -> Option<Self> {
        let lease = cx.memory.try_lease(self.lease.bytes())?;
        Some(Self { set: self.set.clone(), tiles: self.tiles.clone(), cells: self.cells.clone(), lease })
    }

    pub fn clear(&mut self) {
        self.set.clear();
        self.tiles.clear();
        self.cells.clear();
    }

    /// Saves those of the `awake` tiles that it lacks. Returns whether the memory had room for all.
    pub fn save(&mut self, awake: &[TileId], cells: &[Tile], cx: &Compute) -> bool {
        for &tile in awake {
            if !self.set.contains(tile) {
                if self.tiles.len() == self.tiles.capacity() && !self.grow(cx) {
                    return false;
                }
                self.set.insert(tile);
                self.tiles.push(tile);
                self.cells.push(cells[tile as usize]);
            }
        }
        true
    }

    fn grow(&mut self, cx: &Compute) -> bool {
        let tiles = (2 * self.tiles.len()).max(32);
        let bytes = tiles as u64 * TILE_BYTES;
        let fits =
            bytes <= cx.memory.share_with(Share::Watch, self.lease.bytes()) && self.lease.try_resize(bytes);
        if fits {
            self.tiles.reserve_exact(tiles - self.tiles.len());
            self.cells.reserve_exact(tiles - self.cells.len());
        }
        fits
    }

    /// Whether the saved tile at `index` differs from what `cells` have there now.
    pub fn differs(&self, index: usize, cells: &[Tile]) -> bool {
        !(&self.cells[index] ^ &cells[self.tiles[index] as usize]).is_empty()
    }

    /// Forgets the tiles that were empty and are so again, so that a map can remove them.
    pub fn forget_empty(&mut self, cells: &[Tile]) {
        for index in (0..self.tiles.len()).rev() {
            if self.cells[index].is_empty() && !self.differs(index, cells) {
                self.set.remove(self.tiles.swap_remove(index));
                self.cells.swap_remove(index);
            }
        }
    }
}
