//! Notices when a board has come back to an earlier state, at a cost that follows what moves.
//!
//! This is Brent's method: set a mark, compare each later state with it, and set a new one after twice as long.
//!
//! It finds any period, as long as a sixteenth of the memory holds the tiles that have moved since the mark.

use std::ops::Range;

use super::{index::TileId, saved::SavedTiles, tile::Tile};
use crate::runtime::compute::Compute;

/// The steps until the second mark. They show the period of most large soups, which is 30 steps.
const FIRST_PATIENCE: u64 = 32;
/// No mark is kept while more tiles are awake than this for each step until the next, so saving them costs little.
const TILES_PER_STEP: u64 = 128;

pub(super) struct CycleDetector {
    /// The generation of the mark, unless the detector has given up until the next.
    mark: Option<u64>,
    /// The steps from this mark to the next, and those of them that are left.
    patience: u64,
    steps_left: u64,
    pub saved: SavedTiles,
    /// The index of the saved tile that last differed. It most likely still does.
    witness: usize,
}

impl CycleDetector {
    pub fn new(cx: &Compute) -> Self {
        Self {
            mark: None,
            patience: FIRST_PATIENCE / 2,
            steps_left: 0,
            saved: SavedTiles::new(cx),
            witness: 0,
        }
    }

    /// The same for a copy of the field. It keeps the mark if the memory has room for that.
    pub fn for_copy(&self, cx: &Compute) -> Self {
        self.saved.try_clone(cx).map_or_else(|| Self::new(cx), |saved| Self { saved, ..*self })
    }

    pub fn has_mark(&self) -> bool {
        self.mark.is_some()
    }

    /// Drops the mark before a change that it will not see. The next step that it sees gets a new one.
    pub fn drop_mark(&mut self) {
        if self.mark.take().is_some() {
            self.patience /= 2;
            self.steps_left = 0;
            self.saved.clear();
        }
    }

    /// Prepares for a step of the `awake` tiles, from `generation`.
    pub fn before_step(&mut self, awake: &[TileId], cells: &[Tile], generation: u64, cx: &Compute) {
        if self.steps_left == 0 {
            self.patience = self.patience.saturating_mul(2);
            self.steps_left = self.patience;
            self.mark = Some(generation);
            self.saved.clear();
        }
        self.steps_left -= 1;
        let is_affordable = awake.len() as u64 / TILES_PER_STEP <= self.patience;
        if self.mark.is_some() && !(is_affordable && self.saved.save(awake, cells, cx)) {
            self.mark = None;
            self.saved.clear();
        }
    }

    /// The generation of the mark, if the `needed` tiles are now as they were then.
    pub fn recurring_mark(&mut self, needed: &Range<TileId>, cells: &[Tile]) -> Option<u64> {
        let mark = self.mark?;
        let saved = &self.saved;
        let differs = |&index: &usize| needed.contains(&saved.tiles[index]) && saved.differs(index, cells);
        let first = self.witness.min(saved.tiles.len());
        match (first..saved.tiles.len()).chain(0..first).find(differs) {
            Some(witness) => {
                self.witness = witness;
                None
            }
            None => Some(mark),
        }
    }
}
