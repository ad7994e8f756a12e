//! Notices when a board has come back to an earlier state, at a cost that follows what moves.
//!
//! This is Brent's method: set a mark, compare each later state with it, and set a new one after twice as long.
//! No copy of the board is made. Each tile is saved just before the first step that may change it.

use std::ops::Range;

use super::{
    gather::{Gatherer, own_bits},
    grid::{SIDE, TileGrid, TileId},
    set::TileSet,
};
use crate::runtime::{
    compute::Compute,
    memory::{Lease, Share},
};

/// The steps until the second mark. They show the period of most large soups, which is 20 steps.
const FIRST_PATIENCE: u64 = 24;
/// No mark is kept while more tiles are awake than this for each step until the next, so saving them costs little.
const TILES_PER_STEP: u64 = 64;

type SavedTile = [u64; SIDE];

pub(super) struct CycleDetector {
    grid: TileGrid,
    gatherer: Gatherer,
    /// The generation of the mark, unless the detector has given up until the next.
    mark: Option<u64>,
    /// The steps from this mark to the next, and those of them that are left.
    patience: u64,
    steps_left: u64,
    saved_tiles: TileSet,
    saved: Vec<(TileId, SavedTile)>,
    /// The index of the saved tile that last differed. It most likely still does.
    witness: usize,
    lease: Lease,
}

impl CycleDetector {
    pub fn new(grid: TileGrid, cx: &Compute) -> Self {
        Self {
            grid,
            gatherer: Gatherer::new(grid),
            mark: None,
            patience: FIRST_PATIENCE / 2,
            steps_left: 0,
            saved_tiles: TileSet::new(grid.end()),
            saved: vec![],
            witness: 0,
            lease: cx.memory.empty_lease(),
        }
    }

    pub fn has_mark(&self) -> bool {
        self.mark.is_some()
    }

    /// Drops the mark before a step that it will not see. The next step that it sees gets a new one.
    pub fn drop_mark(&mut self) {
        if self.mark.take().is_some() {
            self.patience /= 2;
            self.steps_left = 0;
        }
    }

    /// Prepares for a step of these `tiles`, from `generation`.
    pub fn before_step(&mut self, tiles: &[TileId], board: &[u8], generation: u64, cx: &Compute) {
        if self.steps_left == 0 {
            self.patience = self.patience.saturating_mul(2);
            self.steps_left = self.patience;
            self.mark = Some(generation);
            self.saved_tiles.clear();
            self.saved.clear();
            self.witness = 0;
        }
        self.steps_left -= 1;
        let is_affordable = tiles.len() as u64 / TILES_PER_STEP <= self.patience;
        if self.mark.is_some() && !(is_affordable && self.save(tiles, board, cx)) {
            self.mark = None;
        }
    }

    /// Returns whether the memory had space for all.
    fn save(&mut self, tiles: &[TileId], board: &[u8], cx: &Compute) -> bool {
        for &tile in tiles {
            if self.saved_tiles.insert(tile) {
                if self.saved.len() == self.saved.capacity() && !self.grow(cx) {
                    return false;
                }
                self.saved.push((tile, self.cells_of(tile, board)));
            }
        }
        true
    }

    fn grow(&mut self, cx: &Compute) -> bool {
        let tiles = (2 * self.saved.len()).max(4);
        let bytes = (tiles * size_of::<(TileId, SavedTile)>()) as u64;
        let fits =
            bytes <= cx.memory.share_with(Share::Watch, self.lease.bytes()) && self.lease.try_resize(bytes);
        if fits {
            self.saved.reserve_exact(tiles - self.saved.len());
        }
        fits
    }

    /// The generation of the mark, if these rows of tiles are now as they were then.
    pub fn recurring_mark(&mut self, tile_rows: &Range<usize>, board: &[u8]) -> Option<u64> {
        let mark = self.mark?;
        let differs = |&index: &usize| {
            let (tile, cells) = &self.saved[index];
            tile_rows.contains(&self.grid.row_of(*tile)) && self.cells_of(*tile, board) != *cells
        };
        match (self.witness..self.saved.len()).chain(0..self.witness).find(differs) {
            Some(witness) => {
                self.witness = witness;
                None
            }
            None => Some(mark),
        }
    }

    fn cells_of(&self, tile: TileId, board: &[u8]) -> SavedTile {
        let rows = self.grid.rows.cells_of(self.grid.row_of(tile));
        let column = self.grid.column_of(tile);
        let own = own_bits(self.grid.columns.cells_of(column).len());
        let mut words = [0; SIDE];
        for (word, row) in words.iter_mut().zip(rows) {
            *word = self.gatherer.word(&board[row * self.grid.row_bytes..], column) & own;
        }
        words
    }
}
