//! Packed tiles, their keys, and sorted lists of them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::life::engine::tiles::{Place, SIDE, Tile};

/// The generations of a full pass. In them a cell acts on no tile beyond the next, and the periods of nearly all ash divide them.
pub(super) const DEPTH: u64 = SIDE as u64;

/// A tile's [`Place`] in one number. To add 1 moves it right, and to add [`ROW`] moves it down.
pub(super) type TileKey = i128;
pub(super) const ROW: TileKey = 1 << 64;
/// Beyond every tile, and far from overflow.
pub(super) const FAR: TileKey = 1 << 126;

pub(super) fn key_of(place: Place) -> TileKey {
    TileKey::from(place.row) * ROW + TileKey::from(place.column)
}

pub(super) fn place_of(key: TileKey) -> Place {
    Place { row: ((key + ROW / 2) >> 64) as i64, column: key as i64 }
}

/// The x and y of a tile's top-left cell.
pub(super) fn corner_of(key: TileKey) -> (i64, i64) {
    let Place { row, column } = place_of(key);
    (column * SIDE as i64, row * SIDE as i64)
}

/// All about a tile but its cells.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedTile {
    pub key: TileKey,
    /// Where its rows start in [`TileList::rows`].
    start: u64,
    /// Only the rows from the first to the last that has a live cell are kept.
    top: u16,
    height: u16,
    /// It is 1 if the last pass changed the tile. One that has just died is kept for this.
    is_changed: u32,
}

impl PackedTile {
    /// The rows that are kept.
    pub fn span(&self) -> Range<usize> {
        usize::from(self.top)..usize::from(self.top + self.height)
    }

    pub fn is_changed(&self) -> bool {
        self.is_changed == 1
    }
}

/// Tiles in the order of their keys, with their cells.
#[derive(Clone, Default)]
pub(super) struct TileList {
    pub tiles: Vec<PackedTile>,
    pub rows: Vec<u32>,
}

impl TileList {
    /// The most that one tile takes.
    pub const MOST_TILE_BYTES: usize = size_of::<PackedTile>() + size_of::<Tile>();

    /// The rows in a tile's [`span`](PackedTile::span).
    #[inline(always)]
    pub fn rows_of(&self, tile: &PackedTile) -> &[u32] {
        &self.rows[tile.start as usize..][..tile.height.into()]
    }

    pub fn unpacked(&self, tile: &PackedTile) -> Tile {
        let mut cells = Tile::EMPTY;
        cells.0[tile.span()].copy_from_slice(self.rows_of(tile));
        cells
    }

    pub fn push(&mut self, key: TileKey, cells: &Tile, is_changed: bool) {
        let rows = cells.live_rows();
        let (start, top, height) = (self.rows.len() as u64, rows.start as u16, rows.len() as u16);
        self.tiles.push(PackedTile { key, start, top, height, is_changed: is_changed.into() });
        self.rows.extend_from_slice(&cells.0[rows]);
    }

    pub fn within(&self, keys: &Range<TileKey>) -> &[PackedTile] {
        let rest = &self.tiles[self.tiles.partition_point(|tile| tile.key < keys.start)..];
        &rest[..rest.partition_point(|tile| tile.key < keys.end)]
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.tiles[..]) + size_of_val(&self.rows[..])) as u64
    }
}
