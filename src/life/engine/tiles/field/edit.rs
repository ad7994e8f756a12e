//! Sets cells of a field, and wakes only the tiles around them.

use super::TileField;
use crate::{
    life::engine::tiles::{
        batch::Flips,
        index::{Place, TileId},
        tile::Tile,
    },
    runtime::compute::Compute,
};

/// So many edits can wait within a step, and one more for every so many tiles. For more, it is quicker to catch up first.
const LEAST_WAITING_EDITS: u64 = 256;
const TILES_PER_WAITING_EDIT: u64 = 128;
/// But a small field catches up in the time that this many take, and one more for every so many tiles.
const LEAST_EDITS_OF_A_SMALL_FIELD: u64 = if cfg!(test) { LEAST_WAITING_EDITS } else { 8 };
const TILES_PER_EDIT_OF_A_SMALL_FIELD: u64 = 8;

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
        let most_waiting = (LEAST_WAITING_EDITS + self.tiles() / TILES_PER_WAITING_EDIT)
            .min(LEAST_EDITS_OF_A_SMALL_FIELD + self.tiles() / TILES_PER_EDIT_OF_A_SMALL_FIELD);
        if waiting > most_waiting && !self.catch_up(cx) {
            return None;
        }
        let (mut rest, mut gained_cells) = (cells, Some(0));
        while let (Some(&(x, y, _)), Some(before)) = (rest.first(), gained_cells) {
            gained_cells =
                self.set_in_tile(self.index.axes().place_of(x, y), &mut rest, cx).map(|more| before + more);
        }
        self.wake_reached();
        gained_cells
    }

    /// Sets and takes off the first `cells`, for as long as they lie in the tile at a `place`.
    fn set_in_tile(&mut self, place: Place, cells: &mut &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        let tile = self.tile_with_room_around(place, cx)?;
        let [columns, rows] = self.index.axes().rect_of(place).spans();
        let mut old = Tile::EMPTY;
        self.read_tiles(&[tile], self.state.ahead, &mut |_, cells| old = *cells);
        let (mut new, mut gained_cells) = (old, 0);
        while let [(x, y, alive), rest @ ..] = *cells
            && columns.contains(x)
            && rows.contains(y)
        {
            let (row, bit) =
                (&mut new.0[(y - rows.start) as usize], Tile::bit_of((x - columns.start) as usize));
            gained_cells += i64::from(*alive) - i64::from(*row & bit != 0);
            *row = if *alive { *row | bit } else { *row & !bit };
            *cells = rest;
        }
        let flipped = &old ^ &new;
        if flipped.is_empty() {
            return Some(0);
        }
        self.reach_all_around(tile);
        match self.state.ahead as usize {
            0 => self.tiles[tile as usize] = new,
            ahead => {
                let flips = self.state.edits.flips[ahead - 1].entry(tile).or_insert(Tile::EMPTY);
                *flips = &*flips ^ &flipped;
                self.state.edits.gained_cells += gained_cells;
            }
        }
        Some(gained_cells)
    }
}
