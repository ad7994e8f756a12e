//! Sets cells of a field, and wakes only the tiles around them.

use super::TileField;
use crate::{
    life::engine::tiles::{
        batch::Flips,
        index::TileId,
        tile::{SIDE, Tile},
    },
    runtime::compute::Compute,
};

/// So many edits can wait within a step, and one more for every so many tiles. For more, it is quicker to catch up first.
const LEAST_WAITING_EDITS: u64 = 256;
const TILES_PER_WAITING_EDIT: u64 = 128;

/// The edits that were made while the board was ahead of its tiles.
#[derive(Clone, Default)]
pub(super) struct Edits {
    pub flips: Flips,
    /// What they add to the population.
    pub gained_cells: i64,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.flips.iter().all(|flips| flips.is_empty())
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileId> {
        self.flips.iter().flat_map(|flips| flips.keys().copied())
    }
}

impl TileField {
    /// Sets `cells` of the board, each given as x, y and whether it lives, and returns what they add to the population.
    /// If the field [is full](Self::is_full), only some may be set.
    pub fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        self.wake_added();
        self.forget_cycle();
        let waiting =
            (self.state.edits.flips.iter().map(|flips| flips.len()).sum::<usize>() + cells.len()) as u64;
        if waiting > LEAST_WAITING_EDITS + self.tiles() / TILES_PER_WAITING_EDIT && !self.catch_up(cx) {
            return None;
        }
        let gained_cells = cells.iter().map(|&(x, y, alive)| self.set_cell(x, y, alive, cx)).sum();
        self.wake_reached();
        gained_cells
    }

    fn set_cell(&mut self, x: i64, y: i64, alive: bool, cx: &Compute) -> Option<i64> {
        let place = self.index.axes().place_of(x, y);
        let tile = self.tile_with_room_around(place, cx)?;
        let corner = self.index.axes().rect_of(place);
        let (row, bit) = ((y - corner.y) as usize % SIDE, Tile::bit_of((x - corner.x) as usize));
        let mut lives = alive;
        self.read_tiles(&[tile], self.state.ahead, &mut |_, cells| lives = cells.0[row] & bit != 0);
        if lives == alive {
            return Some(0);
        }
        self.reach_all_around(tile);
        let gained_cells = if alive { 1 } else { -1 };
        match self.state.ahead as usize {
            0 => self.tiles[tile as usize].0[row] ^= bit,
            ahead => {
                self.state.edits.flips[ahead - 1].entry(tile).or_insert(Tile::EMPTY).0[row] ^= bit;
                self.state.edits.gained_cells += gained_cells;
            }
        }
        Some(gained_cells)
    }
}
