//! A field on a map, which grows and shrinks with its pattern.

use std::ops::Range;

use super::TileField;
use crate::{
    life::{
        engine::tiles::{
            buffer::TileBuffer,
            index::{NO_TILE, Place, TileId, TileIndex},
            map::TileMap,
            set::{TileSet, set_bits},
            stepper::Stepper,
            tile::{ALL_AROUND, Reach, Tile},
        },
        model::rule::Rule,
    },
    runtime::{compute::Compute, memory::Share},
};

/// A smaller map is not searched for tiles to remove.
const LEAST_SEARCHED_TILES: usize = if cfg!(test) { 12 } else { 256 };
const LEAST_TILES: usize = 64;

/// How far a map can grow.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    /// The tiles that memory is leased for.
    tiles: usize,
    /// Without this, the field may take the share of the budget that is for tiles.
    most_bytes: Option<u64>,
    /// The tiles that the map had after some were last removed.
    kept_tiles: usize,
    /// Whether tiles have been added, and wait to be woken.
    has_added: bool,
    is_full: bool,
}

impl TileField {
    /// The most that a tile of a map takes: its cells twice, its rhythm, its neighbours, and its entries in the map and in lists.
    pub const MAP_TILE_BYTES: u64 = 384;

    /// An empty board. The rule has no B0.
    pub fn on_map(map: TileMap, rule: Rule, cx: &Compute) -> Self {
        let tiles = TileBuffer::List(vec![Tile::EMPTY]);
        Self::new(rule, TileIndex::Map(map), tiles, cx.threads, cx.memory.empty_lease(), cx)
    }

    /// The same for short passes over parts of a board, on one thread and in at most so many bytes.
    pub fn for_parts(map: TileMap, rule: Rule, most_bytes: u64, cx: &Compute) -> Self {
        let room = Room { most_bytes: Some(most_bytes), ..Room::default() };
        Self { room, detector: None, stepper: Stepper::new(rule, 1), ..Self::on_map(map, rule, cx) }
    }

    /// Empties a field on a map, and keeps its buffers. With `own_places` it reads and counts those alone from now on.
    pub fn start_again(&mut self, own_places: Option<Range<Place>>) {
        let TileIndex::Map(map) = &mut self.index else { panic!("a grid starts again from its rows") };
        for tile in map.tiles() {
            self.tiles[tile as usize] = Tile::EMPTY;
        }
        map.start_again(own_places);
        self.forget_cycle();
        self.reached.clear();
        self.state = Default::default();
        self.woken = Default::default();
        self.populations = Default::default();
        self.rhythms = None;
        self.room = Room { kept_tiles: 0, is_full: false, ..self.room };
    }

    /// Fills empty places of a map that has neither advanced nor been edited, until it [is full](Self::is_full).
    pub fn add_tiles(&mut self, tiles: impl IntoIterator<Item = (Place, Tile)>, cx: &Compute) {
        for (place, cells) in tiles.into_iter().filter(|(_, cells)| !cells.is_empty()) {
            let Some(tile) = self.tile_with_room_around(place, cx) else { return };
            let around = self.index.around(tile);
            self.tiles[tile as usize] = cells;
            self.reach(tile, cells.reach(around.shape));
            self.room.has_added = true;
        }
    }

    /// Wakes the tiles that those which were added can reach.
    pub(super) fn wake_added(&mut self) {
        if std::mem::take(&mut self.room.has_added) {
            self.wake_reached();
            self.awake_own_tiles = self.state.awake.len();
            self.room.kept_tiles = self.state.awake.len();
        }
    }

    /// Whether a map has found no room for more tiles, in the memory or before the end of the plane. It can still be read.
    pub fn is_full(&self) -> bool {
        self.room.is_full
    }

    /// The tile at a place, if there is room for it and for all around it.
    pub(super) fn tile_with_room_around(&mut self, place: Place, cx: &Compute) -> Option<TileId> {
        let tile = match (self.make_room(9, cx), &mut self.index) {
            (false, _) => return None,
            (true, TileIndex::Grid(grid)) => grid.tile_at(place),
            (true, TileIndex::Map(map)) => map.add(place),
        };
        self.make_room(0, cx).then_some(tile)
    }

    pub(super) fn reach_all_around(&mut self, tile: TileId) {
        self.reach(tile, ALL_AROUND);
    }

    /// Notes that these tiles around one are reached. A map has room for those that it lacks.
    fn reach(&mut self, tile: TileId, reach: Reach) {
        let around = self.index.around(tile);
        for direction in set_bits((reach & around.shape.neighbours()).into()) {
            self.reached.insert(match &mut self.index {
                TileIndex::Grid(_) => around.tiles[direction],
                TileIndex::Map(map) => map.add_beside(tile, direction),
            });
        }
    }

    /// Returns whether so many `more` tiles can be added.
    pub(super) fn make_room(&mut self, more: usize, cx: &Compute) -> bool {
        let (TileIndex::Map(map), TileBuffer::List(tiles)) = (&mut self.index, &mut self.tiles) else {
            return true;
        };
        let needed = map.len() + more;
        if needed > self.room.tiles && !self.room.is_full {
            let workers_bytes = self.stepper.most_workers() as u64 * Stepper::WORKER_BYTES;
            let most_bytes = self
                .room
                .most_bytes
                .unwrap_or_else(|| cx.memory.share_with(Share::Tiles, self.lease.bytes()));
            let most_tiles = (most_bytes.saturating_sub(workers_bytes) / Self::MAP_TILE_BYTES)
                .min((TileId::MAX / 2).into());
            let room = (needed + needed / 2).max(LEAST_TILES).min(most_tiles as usize);
            if room >= needed && self.lease.try_resize(workers_bytes + room as u64 * Self::MAP_TILE_BYTES) {
                map.reserve(room);
                tiles.reserve_exact(room + 1 - tiles.len());
                tiles.resize(room + 1, Tile::EMPTY);
                self.room.tiles = room;
            }
        }
        self.room.is_full |= needed > self.room.tiles || map.is_near_the_end();
        !self.room.is_full
    }

    /// Removes the tiles of a map that ships have left behind, whenever the map has doubled.
    pub(super) fn remove_unreached_tiles(&mut self) {
        let TileIndex::Map(map) = &mut self.index else { return };
        if map.len() < (2 * self.room.kept_tiles).max(LEAST_SEARCHED_TILES) {
            return;
        }
        let mut kept = TileSet::default();
        kept.extend(self.state.awake.iter().copied().filter(|&tile| map.around(tile).tiles != [NO_TILE; 9]));
        for tile in map.tiles().filter(|&tile| !self.tiles[tile as usize].is_empty()) {
            let around = map.around(tile);
            let reach = self.tiles[tile as usize].reach(around.shape);
            kept.extend(set_bits(reach.into()).map(|direction| around.tiles[direction]));
        }
        if let Some(detector) = &mut self.detector {
            detector.saved.forget_empty(&self.tiles);
            kept.extend(detector.saved.tiles.iter().copied());
        }
        map.keep_only(&kept);
        self.woken.forget_unseen();
        self.room.kept_tiles = map.len();
    }
}
