//! The index of a field that has every tile of a rectangle, in reading order.

use std::ops::Range;

use super::{
    axis::TileAxis,
    index::{Around, Axes, NO_TILE, Place, TileId},
    rhythm::Rhythm,
    set::{TileSet, set_bits},
    stepper::{self, Stepper},
    tile::{Extent, Reach, SIDE, Tile, TileShape},
    worker::CHANGE_BYTES,
};
use crate::{
    life::model::{size::Size, topology::Seam},
    runtime::compute::Compute,
};

/// What the memory of a field on a grid depends on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GridShape {
    /// The board has cells.
    pub size: Size,
    pub sides: Seam,
    pub ends: Seam,
    pub workers: usize,
    /// Whether it may count births and deaths.
    pub counts: bool,
}

impl GridShape {
    /// The shape for a whole board that stays in tiles.
    pub fn of_board(size: Size, sides: Seam, ends: Seam, cx: &Compute) -> Self {
        let shape = Self { size, sides, ends, workers: 1, counts: true };
        let useful_workers = usize::try_from(shape.tiles()).unwrap_or(usize::MAX) / stepper::TILES_PER_WORKER;
        Self { workers: useful_workers.clamp(1, cx.threads), ..shape }
    }

    fn columns(&self) -> u64 {
        self.size.width.div_ceil(SIDE as u64)
    }

    pub fn tiles(&self) -> u64 {
        self.columns() * self.size.height.div_ceil(SIDE as u64)
    }

    /// What a field takes beside the tiles that it saves, which it leases itself. A board with more tiles than can be
    /// numbered fits in no memory.
    pub fn memory_bytes(&self) -> u64 {
        let tiles = self.tiles();
        if tiles >= u64::from(TileId::MAX / 2) {
            return 1 << 60;
        }
        // Its population, two lists, some sets and the edits that wait have room for every tile.
        let rhythm_bytes = if self.counts { size_of::<Rhythm>() } else { 0 };
        let tile_bytes = size_of::<Tile>() + rhythm_bytes + size_of::<u16>() + 2 * size_of::<TileId>() + 3;
        let waiting_tiles = Stepper::most_waiting_tiles(self.columns(), self.workers);
        let rows_bytes = self.size.height.min(SIDE as u64) * self.size.row_bytes();
        let worker_bytes = Stepper::WORKER_BYTES + tiles / 4 + rows_bytes;
        tiles * tile_bytes as u64
            + waiting_tiles.min(tiles) * CHANGE_BYTES
            + self.workers as u64 * worker_bytes
    }
}

/// The field answers for its *own* rows. Any others are a halo, which is computed only as far as it can still reach those.
#[derive(Clone)]
pub(super) struct TileGrid {
    pub shape: GridShape,
    pub axes: Axes,
    pub columns: u32,
    pub own_rows: Range<i64>,
    /// The tiles that hold any of those rows.
    own_tiles: Range<TileId>,
    /// The tiles at the edges of the board, or at those of its own rows.
    unusual: TileSet,
}

impl TileGrid {
    pub fn new(shape: GridShape, own_rows: Range<u64>) -> Self {
        let axes = Axes {
            across: TileAxis::bounded(shape.size.width, shape.sides),
            down: TileAxis::bounded(shape.size.height, shape.ends),
        };
        let mut grid = Self {
            shape,
            axes,
            columns: shape.columns() as u32,
            own_rows: own_rows.start as i64..own_rows.end as i64,
            own_tiles: 0..0,
            unusual: TileSet::default(),
        };
        grid.own_tiles = grid.needed_tiles(0);
        grid.unusual = grid.find_unusual_tiles();
        grid
    }

    fn find_unusual_tiles(&self) -> TileSet {
        let is_unusual = |axis: &TileAxis, tile: i64, tiles: i64| {
            tile == 0 || tile == tiles - 1 || axis.extent(tile) != Extent::USUAL
        };
        let (columns, rows) = (i64::from(self.columns), self.rows());
        let outer_columns = [0, (columns - 2).max(0), columns - 1];
        let own_rows = self.axes.down.tiles_over(self.own_rows.clone());
        let mut unusual = TileSet::default();
        for row in 0..rows {
            if is_unusual(&self.axes.down, row, rows) || row == own_rows.start || row == own_rows.end - 1 {
                unusual.extend(self.tiles_in(row..row + 1));
            }
            for column in
                outer_columns.into_iter().filter(|&column| is_unusual(&self.axes.across, column, columns))
            {
                unusual.insert(self.tile_at(Place { row, column }));
            }
        }
        unusual
    }

    /// The rows of tiles.
    pub fn rows(&self) -> i64 {
        self.shape.size.height.div_ceil(SIDE as u64) as i64
    }

    #[inline]
    pub fn tile_at(&self, place: Place) -> TileId {
        1 + place.row as u32 * self.columns + place.column as u32
    }

    #[inline]
    pub fn place_of(&self, tile: TileId) -> Place {
        Place { row: ((tile - 1) / self.columns).into(), column: ((tile - 1) % self.columns).into() }
    }

    /// All tiles in these rows of tiles.
    pub fn tiles_in(&self, rows: Range<i64>) -> Range<TileId> {
        self.tile_at(Place { row: rows.start, column: 0 })..self.tile_at(Place { row: rows.end, column: 0 })
    }

    pub fn needed_tiles(&self, generations: u64) -> Range<TileId> {
        let height = self.shape.size.height;
        let reach = generations.min(height) as i64;
        let rows = (self.own_rows.start - reach).max(0)..(self.own_rows.end + reach).min(height as i64);
        self.tiles_in(self.axes.down.tiles_over(rows))
    }

    #[inline(always)]
    pub fn usual_neighbours(&self, tile: TileId) -> Option<[TileId; 9]> {
        if self.unusual.contains(tile) {
            return None;
        }
        let (above, below) = (tile - self.columns, tile + self.columns);
        Some([above - 1, above, above + 1, tile - 1, tile, tile + 1, below - 1, below, below + 1])
    }

    #[inline(always)]
    pub fn around(&self, tile: TileId) -> Around {
        match self.usual_neighbours(tile) {
            Some(tiles) => Around::usual(tiles, self.own_tiles.contains(&tile)),
            None => self.around_unusual(tile),
        }
    }

    /// Adds the tiles around one to `reached`, as far as `reach_in` says for a tile of its shape.
    #[inline(always)]
    pub fn add_reach(&self, tile: TileId, reach_in: impl Fn(TileShape) -> Reach, reached: &mut TileSet) {
        if self.unusual.contains(tile) {
            let around = self.around_unusual(tile);
            reached.extend(set_bits(reach_in(around.shape).into()).map(|direction| around.tiles[direction]));
        } else {
            self.add_usual_reach(tile, reach_in(TileShape::USUAL), reached);
        }
    }

    /// The same for a tile that has its [usual neighbours](Self::usual_neighbours).
    #[inline(always)]
    pub fn add_usual_reach(&self, tile: TileId, reach: Reach, reached: &mut TileSet) {
        reached.insert_of_three(tile - self.columns - 1, reach & 7);
        reached.insert_of_three(tile - 1, reach >> 3 & 7);
        reached.insert_of_three(tile + self.columns - 1, reach >> 6);
    }

    fn around_unusual(&self, tile: TileId) -> Around {
        let place = self.place_of(tile);
        let rows = self.axes.down.cells_of(place.row);
        let in_tile = |row: i64| (row.clamp(rows.start, rows.end) - rows.start) as u8;
        let mut tiles = [NO_TILE; 9];
        for (tile, near) in tiles.iter_mut().zip(self.axes.around(place)) {
            *tile = near.map_or(NO_TILE, |near| self.tile_at(near));
        }
        Around {
            tiles,
            shape: self.axes.shape_of(place),
            own_rows: in_tile(self.own_rows.start)..in_tile(self.own_rows.end),
        }
    }
}
