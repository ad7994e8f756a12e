//! One side of a board, cut into tiles.

use std::ops::Range;

use super::tile::{Extent, SIDE, STEP};
use crate::life::model::topology::Seam;

const TILE_CELLS: i64 = SIDE as i64;

/// No tile is thinner than a cell can reach in a step, unless it is the only one. So a cell acts on no tile beyond the next.
#[derive(Clone, Copy)]
pub(crate) struct TileAxis(Option<Ends>);

#[derive(Clone, Copy)]
struct Ends {
    len_cells: i64,
    seam: Seam,
    last_tile: i64,
    /// The first cell of the last tile. It is a whole number of bytes from the start.
    last_start: i64,
}

impl TileAxis {
    pub const ENDLESS: Self = Self(None);

    /// An axis with the cells from 0 to `len_cells - 1`, of which there is at least one.
    pub fn bounded(len_cells: u64, seam: Seam) -> Self {
        let len_cells = len_cells as i64;
        let last_tile = (len_cells - 1) / TILE_CELLS;
        let mut last_start = last_tile * TILE_CELLS;
        if last_tile > 0 && len_cells - last_start < STEP as i64 {
            last_start -= 8;
        }
        Self(Some(Ends { len_cells, seam, last_tile, last_start }))
    }

    pub(super) fn is_endless(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub(super) fn cells_of(&self, tile: i64) -> Range<i64> {
        let start = tile * TILE_CELLS;
        match self.0 {
            Some(ends) if tile == ends.last_tile => ends.last_start..ends.len_cells,
            Some(ends) => start..ends.last_start.min(start + TILE_CELLS),
            None => start..start + TILE_CELLS,
        }
    }

    pub(super) fn tile_of(&self, cell: i64) -> i64 {
        match self.0 {
            Some(ends) if cell >= ends.last_start => ends.last_tile,
            _ => cell.div_euclid(TILE_CELLS),
        }
    }

    /// The tiles that hold any of `cells`, which are not empty.
    pub(super) fn tiles_over(&self, cells: Range<i64>) -> Range<i64> {
        self.tile_of(cells.start)..self.tile_of(cells.end - 1) + 1
    }

    /// The tile before this one, itself and the one after it, unless they lie beyond a wall.
    #[inline]
    pub(super) fn around(&self, tile: i64) -> [Option<i64>; 3] {
        let Some(Ends { seam, last_tile, .. }) = self.0 else { return [tile - 1, tile, tile + 1].map(Some) };
        let across_seam = |tile| (seam == Seam::Joined).then_some(tile);
        let before = if tile == 0 { across_seam(last_tile) } else { Some(tile - 1) };
        let after = if tile == last_tile { across_seam(0) } else { Some(tile + 1) };
        [before, Some(tile), after]
    }

    #[inline]
    pub(super) fn extent(&self, tile: i64) -> Extent {
        let [before, _, after] = self.around(tile);
        let len_of = |tile| {
            let cells = self.cells_of(tile);
            (cells.end - cells.start) as u8
        };
        Extent {
            cells: len_of(tile),
            cells_before: before.map_or(SIDE as u8, len_of),
            walls: [before.is_none(), after.is_none()],
        }
    }
}
