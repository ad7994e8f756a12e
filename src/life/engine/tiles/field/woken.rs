//! Which tiles have been awake since each of several moments.

use crate::life::engine::tiles::{index::TileId, set::TileSet};

/// A step adds to one set alone. That is shared out when one of the others is needed.
#[derive(Clone, Default)]
pub(super) struct WokenTiles {
    lately: TileSet,
    /// Since the field was made. All other tiles are empty, and so are the cells around them.
    ever: TileSet,
    ever_len: u64,
    /// Since their populations were last counted.
    without_population: TileSet,
    /// Since their rhythms were.
    uncounted: TileSet,
    /// Since the field's user last asked, if it has.
    unseen: Option<TileSet>,
}

impl WokenTiles {
    pub fn add(&mut self, tiles: &TileSet) {
        self.lately.add_all(tiles);
    }

    fn share_out(&mut self) {
        self.ever_len += self.ever.add_and_count_new(&self.lately);
        self.without_population.add_all(&self.lately);
        self.uncounted.add_all(&self.lately);
        if let Some(unseen) = &mut self.unseen {
            unseen.add_all(&self.lately);
        }
        self.lately.clear();
    }

    /// The tiles that may be near a live cell.
    pub fn touched(&self) -> TileSet {
        let mut touched = self.ever.clone();
        touched.add_all(&self.lately);
        touched
    }

    pub fn touched_tiles(&mut self) -> u64 {
        self.share_out();
        self.ever_len
    }

    /// Notes that the steps of the field now start in another phase, and that these `tiles` may be near a live cell.
    pub fn shift_phase(&mut self, tiles: &TileSet) {
        self.share_out();
        self.ever_len += self.ever.add_and_count_new(tiles);
        self.without_population.add_all(&self.ever);
        self.uncounted.add_all(&self.ever);
    }

    pub fn take_without_population(&mut self) -> Vec<TileId> {
        self.share_out();
        let tiles = self.without_population.to_list();
        self.without_population.clear();
        tiles
    }

    /// The caller empties these, and counts them.
    pub fn uncounted(&mut self) -> &mut TileSet {
        self.share_out();
        &mut self.uncounted
    }

    /// Has the next [`take_unseen`](Self::take_unseen) count as the first, as it must once tiles have changed their places.
    pub fn forget_unseen(&mut self) {
        self.unseen = None;
    }

    /// The tiles that have woken since the last call, if there was one.
    pub fn take_unseen(&mut self) -> Option<TileSet> {
        self.share_out();
        self.unseen.replace(TileSet::default())
    }
}
