//! Tiles of 32x32 cells, their places, and sorted lists of them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The side of a tile, in cells.
pub(super) const SIDE: usize = 32;
/// The generations of a full pass, and so the distance over which a cell can act in one. Nearly all ash
/// has a period that divides it.
pub(super) const DEPTH: usize = 12;

/// A tile's cells. Bit k of a row is the cell in column k.
pub(super) type TileRows = [u32; SIDE];

/// A tile's place, in reading order. To add 1 moves it right, and to add [`ROW`] moves it down.
pub(super) type TileKey = i128;
pub(super) const ROW: TileKey = 1 << 64;
/// Beyond every tile, and far from overflow.
pub(super) const FAR: TileKey = 1 << 126;

/// The key of the tile that holds a cell.
pub(super) fn key_of(x: i64, y: i64) -> TileKey {
    TileKey::from(y.div_euclid(SIDE as i64)) * ROW + TileKey::from(x.div_euclid(SIDE as i64))
}

/// The x and y of a tile's top-left cell.
pub(super) fn corner_of(key: TileKey) -> (i64, i64) {
    (key as i64 * SIDE as i64, ((key + ROW / 2) >> 64) as i64 * SIDE as i64)
}

/// The tiles that lie within [`DEPTH`] of a set cell: bit `3 * (dy + 1) + dx + 1` for the one at (dx, dy).
#[inline(always)]
pub(super) fn reach_of(rows: &TileRows) -> u16 {
    #[inline(always)]
    fn across(rows: &[u32]) -> u16 {
        let columns = rows.iter().fold(0, |columns, row| columns | row);
        u16::from(columns << (SIDE - DEPTH) != 0)
            | u16::from(columns != 0) << 1
            | u16::from(columns >> (SIDE - DEPTH) != 0) << 2
    }
    across(&rows[..DEPTH]) | across(rows) << 3 | across(&rows[SIDE - DEPTH..]) << 6
}

/// A tile's births and deaths in the first generation of a pass, where each later one swaps the two,
/// as with still lifes and blinkers. It lets a pass count a tile without computing it.
pub(super) type Rhythm = [u16; 2];
pub(super) const NO_RHYTHM: Rhythm = [u16::MAX; 2];

/// All about a tile but its cells.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PlaneTile {
    pub key: TileKey,
    /// Where its rows start in [`TileList::rows`].
    start: u32,
    /// Only the rows from the first to the last that has a live cell are kept.
    pub top: u16,
    pub height: u16,
    /// [`reach_of`] its live cells.
    pub reach: u16,
    /// [`reach_of`] the cells that the last pass changed. A tile that has just died is kept for this.
    pub changed_reach: u16,
    /// This is only known if the last pass counted.
    pub rhythm: Rhythm,
}

impl PlaneTile {
    #[inline(always)]
    pub fn new(key: TileKey, rows: &TileRows) -> Self {
        let mut live = 0u32;
        for (y, &row) in rows.iter().enumerate() {
            live |= u32::from(row != 0) << y;
        }
        let top = live.trailing_zeros() % SIDE as u32;
        let height = SIDE as u32 - live.leading_zeros() - top;
        Self { key, top: top as u16, height: height as u16, reach: reach_of(rows), ..Self::default() }
    }

    /// The rows that are kept.
    #[inline(always)]
    pub fn span(&self) -> Range<usize> {
        usize::from(self.top)..usize::from(self.top + self.height)
    }
}

/// Tiles in the order of their keys, with their cells.
#[derive(Clone, Default)]
pub(super) struct TileList {
    pub tiles: Vec<PlaneTile>,
    pub rows: Vec<u32>,
}

impl TileList {
    /// The most that one tile takes.
    pub const MOST_TILE_BYTES: usize = size_of::<PlaneTile>() + size_of::<TileRows>();

    /// The rows in a tile's [`span`](Tile::span).
    #[inline(always)]
    pub fn rows_of(&self, tile: &PlaneTile) -> &[u32] {
        &self.rows[tile.start as usize..][..tile.height.into()]
    }

    #[inline(always)]
    pub fn push(&mut self, tile: PlaneTile, rows: &[u32]) {
        self.tiles.push(PlaneTile { start: self.rows.len() as u32, ..tile });
        self.rows.extend_from_slice(rows);
    }

    pub fn within(&self, keys: Range<TileKey>) -> &[PlaneTile] {
        let rest = &self.tiles[self.tiles.partition_point(|tile| tile.key < keys.start)..];
        &rest[..rest.partition_point(|tile| tile.key < keys.end)]
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.tiles[..]) + size_of_val(&self.rows[..])) as u64
    }
}
