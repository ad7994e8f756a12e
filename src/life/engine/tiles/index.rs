//! Where the tiles of a field lie. This is all in which a bounded board and the plane differ.

use std::ops::Range;

use super::{
    axis::TileAxis,
    grid::TileGrid,
    map::TileMap,
    tile::{SIDE, TileShape},
};
use crate::life::model::size::Rect;

/// The index of a tile in its field.
pub(super) type TileId = u32;
/// This one stands for every tile that is absent or beyond a wall, and is always empty.
pub(super) const NO_TILE: TileId = 0;

/// A tile's row and column, counted in tiles. Places sort in reading order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub row: i64,
    pub column: i64,
}

/// All that a step must know of where a tile lies.
#[derive(Clone)]
pub(super) struct Around {
    /// The tile and the eight around it, in reading order.
    pub tiles: [TileId; 9],
    pub shape: TileShape,
    /// Its rows that the field answers for.
    pub own_rows: Range<u8>,
}

impl Around {
    /// A tile of the usual shape, which is wholly the field's own or not at all.
    #[inline(always)]
    pub fn usual(tiles: [TileId; 9], is_own: bool) -> Self {
        Self { tiles, shape: TileShape::USUAL, own_rows: 0..if is_own { SIDE as u8 } else { 0 } }
    }

    #[inline(always)]
    pub fn own_rows(&self) -> Range<usize> {
        self.own_rows.start.into()..self.own_rows.end.into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Axes {
    pub across: TileAxis,
    pub down: TileAxis,
}

impl Axes {
    /// The place of the tile that holds a cell.
    pub fn place_of(&self, x: i64, y: i64) -> Place {
        Place { row: self.down.tile_of(y), column: self.across.tile_of(x) }
    }

    pub fn rect_of(&self, place: Place) -> Rect {
        let (columns, rows) = (self.across.cells_of(place.column), self.down.cells_of(place.row));
        Rect::new(
            columns.start,
            rows.start,
            columns.end.abs_diff(columns.start),
            rows.end.abs_diff(rows.start),
        )
    }

    #[inline]
    pub fn shape_of(&self, place: Place) -> TileShape {
        TileShape { across: self.across.extent(place.column), down: self.down.extent(place.row) }
    }

    /// The place and the eight around it in reading order, unless they lie beyond a wall.
    #[inline(always)]
    pub fn around(&self, place: Place) -> [Option<Place>; 9] {
        let (rows, columns) = (self.down.around(place.row), self.across.around(place.column));
        let mut places = [None; 9];
        for (index, near) in places.iter_mut().enumerate() {
            *near = rows[index / 3].zip(columns[index % 3]).map(|(row, column)| Place { row, column });
        }
        places
    }
}

#[derive(Clone)]
pub(super) enum TileIndex {
    Grid(TileGrid),
    Map(TileMap),
}

impl TileIndex {
    pub fn axes(&self) -> &Axes {
        match self {
            Self::Grid(grid) => &grid.axes,
            Self::Map(map) => &map.axes,
        }
    }

    /// The index of a field that is known to lie on a map.
    #[inline(always)]
    pub fn as_map(&self) -> &TileMap {
        let Self::Map(map) = self else { panic!("a grid is no map") };
        map
    }

    #[inline(always)]
    pub fn as_map_mut(&mut self) -> &mut TileMap {
        let Self::Map(map) = self else { panic!("a grid is no map") };
        map
    }

    /// The tiles of [`around`](Self::around), if all is as usual there. This is quicker.
    #[inline(always)]
    pub fn usual_neighbours(&self, tile: TileId) -> Option<[TileId; 9]> {
        match self {
            Self::Grid(grid) => grid.usual_neighbours(tile),
            Self::Map(map) => map.usual_neighbours(tile),
        }
    }

    #[inline(always)]
    pub fn around(&self, tile: TileId) -> Around {
        match self {
            Self::Grid(grid) => grid.around(tile),
            Self::Map(map) => map.around(tile),
        }
    }

    pub fn place_of(&self, tile: TileId) -> Place {
        match self {
            Self::Grid(grid) => grid.place_of(tile),
            Self::Map(map) => map.place_of(tile),
        }
    }

    /// The tile at a place of the board, which may be [`NO_TILE`].
    pub fn tile_at(&self, place: Place) -> TileId {
        match self {
            Self::Grid(grid) => grid.tile_at(place),
            Self::Map(map) => map.tile_at(place),
        }
    }

    /// The tiles that can still act on the field's own cells within so many `generations`.
    pub fn needed_tiles(&self, generations: u64) -> Range<TileId> {
        match self {
            Self::Grid(grid) => grid.needed_tiles(generations),
            Self::Map(_) => 0..TileId::MAX,
        }
    }
}

/// The part of a sorted list that lies in `range`.
pub(super) fn within<'a>(tiles: &'a [TileId], range: &Range<TileId>) -> &'a [TileId] {
    &tiles[tiles.partition_point(|&tile| tile < range.start)..tiles.partition_point(|&tile| tile < range.end)]
}
