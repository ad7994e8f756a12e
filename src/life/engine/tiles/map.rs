//! The index of a field that has only the tiles near its live cells, on the plane or on a bounded board of any size.
//!
//! Every tile that a live cell can reach in a step is in the map. So any other is empty, and stays so through that step.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    axis::TileAxis,
    index::{Around, Axes, NO_TILE, Place, TileId},
    set::TileSet,
    tile::{SIDE, TileShape},
};
use crate::life::model::size::COORDINATE_LIMIT;

/// The index of a tile's own place among the nine around it.
const MIDDLE: usize = 4;
/// A tile further from the origin than this is near the end of the plane.
const FARTHEST_TILE: u64 = COORDINATE_LIMIT as u64 / SIDE as u64 - 4;

#[derive(Clone)]
pub(crate) struct TileMap {
    pub(super) axes: Axes,
    /// The places that the field answers for, unless it answers for all.
    own_places: Option<Range<Place>>,
    tiles: FxHashMap<Place, TileId>,
    places: Vec<Place>,
    /// For each tile, itself and those around it. One that has been removed has none.
    neighbours: Vec<[TileId; 9]>,
    removed: Vec<TileId>,
    is_near_the_end: bool,
}

impl TileMap {
    /// An empty map of a whole board, or of the plane.
    pub fn new(across: TileAxis, down: TileAxis) -> Self {
        Self {
            axes: Axes { across, down },
            own_places: None,
            tiles: FxHashMap::default(),
            places: vec![Place::default()],
            neighbours: vec![[NO_TILE; 9]],
            removed: vec![],
            is_near_the_end: false,
        }
    }

    /// Empties the map, for a field that answers for these places alone.
    pub(super) fn start_again(&mut self, own_places: Option<Range<Place>>) {
        self.own_places = own_places;
        self.tiles.clear();
        self.places.truncate(1);
        self.neighbours.truncate(1);
        self.removed.clear();
        self.is_near_the_end = false;
    }

    /// The tiles that it has.
    pub(super) fn len(&self) -> usize {
        self.tiles.len()
    }

    /// Makes room for so many `tiles` in all.
    pub(super) fn reserve(&mut self, tiles: usize) {
        self.places.reserve_exact(tiles + 1 - self.places.len());
        self.neighbours.reserve_exact(tiles + 1 - self.neighbours.len());
    }

    /// Whether cells of a whole plane may soon pass the limit on coordinates.
    pub(super) fn is_near_the_end(&self) -> bool {
        self.is_near_the_end && self.own_places.is_none()
    }

    pub(super) fn answers_for(&self, place: Place) -> bool {
        self.own_places.as_ref().is_none_or(|places| places.contains(&place))
    }

    pub(super) fn place_of(&self, tile: TileId) -> Place {
        self.places[tile as usize]
    }

    pub(super) fn tile_at(&self, place: Place) -> TileId {
        self.tiles.get(&place).copied().unwrap_or(NO_TILE)
    }

    #[inline(always)]
    pub(super) fn usual_neighbours(&self, tile: TileId) -> Option<[TileId; 9]> {
        (self.is_plane() || self.axes.shape_of(self.place_of(tile)) == TileShape::USUAL)
            .then(|| self.neighbours[tile as usize])
    }

    #[inline(always)]
    pub(super) fn neighbours(&self, tile: TileId) -> &[TileId; 9] {
        &self.neighbours[tile as usize]
    }

    /// The [`neighbours`](Self::neighbours) of every tile, by its number.
    #[inline(always)]
    pub(super) fn all_neighbours(&self) -> &[[TileId; 9]] {
        &self.neighbours
    }

    #[inline(always)]
    fn is_plane(&self) -> bool {
        self.axes.across.is_endless() && self.axes.down.is_endless()
    }

    #[inline(always)]
    pub(super) fn around(&self, tile: TileId) -> Around {
        let is_own = self.own_places.is_none() || self.answers_for(self.place_of(tile));
        let mut around = Around::usual(self.neighbours[tile as usize], is_own);
        if !self.is_plane() {
            around.shape = self.axes.shape_of(self.place_of(tile));
            around.own_rows.end = around.own_rows.end.min(around.shape.down.cells);
        }
        around
    }

    /// The tile at a place, which is added if it is absent.
    pub(super) fn add(&mut self, place: Place) -> TileId {
        let new_tile = self.removed.last().copied().unwrap_or(self.places.len() as TileId);
        let tile = *self.tiles.entry(place).or_insert(new_tile);
        if tile != new_tile {
            return tile;
        }
        if self.removed.pop().is_none() {
            self.places.push(place);
            self.neighbours.push([NO_TILE; 9]);
        }
        self.places[tile as usize] = place;
        let is_far = |axis: TileAxis, tile: i64| axis.is_endless() && tile.unsigned_abs() > FARTHEST_TILE;
        self.is_near_the_end |= is_far(self.axes.down, place.row) || is_far(self.axes.across, place.column);
        for (direction, near) in self.axes.around(place).into_iter().enumerate() {
            let neighbour =
                if direction == MIDDLE { tile } else { near.map_or(NO_TILE, |near| self.tile_at(near)) };
            if neighbour != NO_TILE {
                self.neighbours[tile as usize][direction] = neighbour;
                self.neighbours[neighbour as usize][2 * MIDDLE - direction] = tile;
            }
        }
        tile
    }

    /// The tile in one of the nine directions from another, which is added if it is absent. No wall lies between.
    pub(super) fn add_beside(&mut self, tile: TileId, direction: usize) -> TileId {
        match self.neighbours[tile as usize][direction] {
            NO_TILE => {
                self.axes.around(self.place_of(tile))[direction].map_or(NO_TILE, |place| self.add(place))
            }
            neighbour => neighbour,
        }
    }

    /// Removes all tiles but these. The others are empty.
    pub(super) fn keep_only(&mut self, kept: &TileSet) {
        // The lowest numbers are used again first, which keeps the tiles close together in memory.
        self.removed.clear();
        for tile in (1..self.places.len() as TileId).rev().filter(|&tile| !kept.contains(tile)) {
            self.remove(tile);
        }
    }

    /// Removes an empty tile, and frees its number.
    pub(super) fn remove(&mut self, tile: TileId) {
        let neighbours = std::mem::replace(&mut self.neighbours[tile as usize], [NO_TILE; 9]);
        if neighbours[MIDDLE] != NO_TILE {
            self.tiles.remove(&self.places[tile as usize]);
            for (direction, neighbour) in neighbours.into_iter().enumerate() {
                self.neighbours[neighbour as usize][2 * MIDDLE - direction] = NO_TILE;
            }
        }
        self.removed.push(tile);
    }

    /// Its tiles, in no order of their places.
    pub(super) fn tiles(&self) -> impl Iterator<Item = TileId> {
        self.neighbours.iter().map(|around| around[MIDDLE]).filter(|&tile| tile != NO_TILE)
    }
}
