//! Reads a field as its board is now, which may be ahead of its tiles.

use super::TileField;
use crate::{
    life::{
        engine::{
            kernel::BATCH,
            tiles::{
                batch::{Batch, Scene},
                index::{NO_TILE, Place, TileId, TileIndex},
                set::TileSet,
                tile::Tile,
                worker::Orders,
            },
        },
        model::{board::Occupancy, size::Rect},
    },
    runtime::compute::Compute,
};

/// So many tiles are read at a time.
const READ_TILES: usize = 8 * BATCH;

impl TileField {
    /// Calls `visit` with each tile in `list`, as it is after so many `generations` of the step.
    pub(super) fn read_tiles(&self, list: &[TileId], generations: u64, visit: &mut dyn FnMut(TileId, &Tile)) {
        let cells = &*self.tiles;
        if generations == 0 {
            return list.iter().for_each(|&tile| visit(tile, &cells[tile as usize]));
        }
        let scene = Scene { tiles: cells, first_tile: 0, index: &self.index, flips: &self.state.edits.flips };
        let mut batch = Batch::new(self.rule, self.isa);
        for tiles in list.chunks(BATCH) {
            batch.advance(tiles, &scene, generations as usize, false);
            for (window, &tile) in tiles.iter().enumerate() {
                visit(tile, &batch.tile(window));
            }
        }
    }

    /// The tiles in `list` after so many `generations` of the step.
    pub(super) fn tiles_after(&self, list: &[TileId], generations: u64) -> Vec<Tile> {
        let mut tiles = Vec::with_capacity(list.len());
        self.read_tiles(list, generations, &mut |_, cells| tiles.push(*cells));
        tiles
    }

    /// The own tiles that may have a live cell, in no order.
    fn own_tiles(&self) -> Vec<TileId> {
        match &self.index {
            TileIndex::Grid(grid) => {
                let (mut tiles, own) = (self.woken.touched().to_list(), grid.needed_tiles(0));
                tiles.retain(|tile| own.contains(tile));
                tiles
            }
            TileIndex::Map(map) => map.tiles().filter(|&tile| map.answers_for(map.place_of(tile))).collect(),
        }
    }

    /// The own tiles that have a live cell, in reading order.
    pub fn live_tiles(&self) -> impl Iterator<Item = (Place, Tile)> {
        let mut list = self.own_tiles();
        list.sort_unstable_by_key(|&tile| self.index.place_of(tile));
        (0..list.len()).step_by(READ_TILES).flat_map(move |first| {
            let mut live = vec![];
            self.read_tiles(
                &list[first..list.len().min(first + READ_TILES)],
                self.state.ahead,
                &mut |tile, cells| {
                    live.extend((!cells.is_empty()).then(|| (self.index.place_of(tile), *cells)));
                },
            );
            live
        })
    }

    /// The cells of the board that the tile at a place has.
    pub fn rect_of(&self, place: Place) -> Rect {
        self.index.axes().rect_of(place)
    }

    /// The occupancy of a field that answers for all its cells.
    pub fn occupancy(&self) -> Occupancy {
        let mut occupancy = Occupancy::default();
        self.read_tiles(&self.own_tiles(), self.state.ahead, &mut |tile, cells| {
            let corner = self.rect_of(self.index.place_of(tile));
            occupancy.merge(cells.occupancy((corner.x, corner.y)));
        });
        occupancy
    }

    /// The cells in a rectangle of the board that has some, laid out as in raw PBM.
    pub fn rows_in(&self, rect: Rect) -> Vec<u8> {
        let size = rect.size();
        let bottom = rect.y + rect.height as i64;
        let mut rows = vec![0; size.bytes() as usize];
        self.for_each_tile_in(rect, &mut |own, cells| {
            // The first column of the tile that is wanted, and the place of that in a row.
            let (skipped, x) = ((rect.x - own.x).max(0), (own.x - rect.x).max(0) as usize);
            for y in own.y.max(rect.y)..bottom.min(own.y + own.height as i64) {
                let row = &mut rows[((y - rect.y) as u64 * size.row_bytes()) as usize..]
                    [..size.row_bytes() as usize];
                let bytes = (cells.0[(y - own.y) as usize] << skipped >> (x % 8)).to_be_bytes();
                for (byte, cells) in row[x / 8..].iter_mut().zip(bytes) {
                    *byte |= cells;
                }
                size.clear_pad_bits(row);
            }
        });
        rows
    }

    /// Calls `visit` with the cells of each tile that such a rectangle lies on, and with the rectangle of those.
    pub fn for_each_tile_in(&self, rect: Rect, visit: &mut dyn FnMut(Rect, &Tile)) {
        let (axes, [columns, rows]) = (self.index.axes(), rect.spans());
        let columns = axes.across.tiles_over(columns);
        let places = axes
            .down
            .tiles_over(rows)
            .flat_map(|row| columns.clone().map(move |column| Place { row, column }));
        let list: Vec<TileId> =
            places.map(|place| self.index.tile_at(place)).filter(|&tile| tile != NO_TILE).collect();
        self.read_tiles(&list, self.state.ahead, &mut |tile, cells| {
            visit(self.rect_of(self.index.place_of(tile)), cells)
        });
    }

    /// The tiles that have been awake since the last call. All other cells have gone on repeating since then, with a period
    /// that divides a step. It is `None` at the first call, and after a map has removed tiles.
    pub fn take_moved(&mut self) -> Option<Vec<Rect>> {
        self.wake_added();
        let mut moved = self.woken.take_unseen()?;
        moved.extend(self.state.awake.iter().copied());
        Some(self.rects_of(moved.to_list()))
    }

    /// The tiles that may have a live cell, now or within a step.
    pub fn live_rects(&self) -> Vec<Rect> {
        self.rects_of(self.own_tiles())
    }

    fn rects_of(&self, tiles: Vec<TileId>) -> Vec<Rect> {
        tiles.into_iter().map(|tile| self.rect_of(self.index.place_of(tile))).collect()
    }

    /// Brings the tiles up to the board's generation, which takes a short step of all that are near a live cell. Returns
    /// false if the field [is full](Self::is_full).
    pub fn catch_up(&mut self, cx: &Compute) -> bool {
        if self.state.ahead == 0 {
            return true;
        }
        let orders = Orders { generations: self.state.ahead as usize, keeps: true, hashes: false };
        let mut list = self.own_tiles();
        list.sort_unstable();
        let gains = self.compute(&list, orders, false, cx);
        drop(list);
        if !self.make_room(self.stepper.absent_tiles(), cx) {
            self.stepper.discard();
            return false;
        }
        self.keep(&gains, cx);
        self.woken.shift_phase(&self.reached);
        self.reached.clear();
        // A tile that has only sleeping ones around it repeats in every phase.
        let touched = self.woken.touched();
        let near_awake = self.with_neighbours(self.state.awake.iter().copied()).to_list();
        self.reached.extend(near_awake.into_iter().filter(|&tile| touched.contains(tile)));
        self.wake_only_reached();
        self.state.edits = Default::default();
        self.state.generation += std::mem::take(&mut self.state.ahead);
        if let Some(detector) = &mut self.detector {
            detector.drop_mark();
        }
        true
    }

    /// These tiles, and all around them that the field has.
    pub(super) fn with_neighbours(&self, tiles: impl Iterator<Item = TileId>) -> TileSet {
        let mut all = TileSet::default();
        all.extend(tiles.flat_map(|tile| self.index.around(tile).tiles).filter(|&tile| tile != NO_TILE));
        all
    }
}
