//! Fills a field on a map from runs of live cells, and gives the runs back.

use std::{collections::BTreeMap, mem};

use super::TileField;
use crate::{
    Result,
    life::{
        engine::tiles::{
            index::Place,
            tile::{Tile, first_columns},
        },
        model::{
            cells::{Run, RunReader},
            runs::{PackedRuns, Sorter, end_of},
        },
    },
    runtime::compute::Compute,
};

/// What a tile takes in a half-full tree, while its row of tiles is gathered.
const GATHERED_TILE_BYTES: u64 = 2 * size_of::<(Place, Tile)>() as u64;

impl TileField {
    /// Fills an empty map. Returns false, and leaves it unfinished, if that takes more than `most_tiles` or than the memory.
    pub fn add_runs(&mut self, reader: &mut dyn RunReader, most_tiles: u64, cx: &Compute) -> Result<bool> {
        let mut gathered = BTreeMap::<Place, Tile>::new();
        let mut lease = cx.memory.empty_lease();
        while let runs @ [_, ..] = reader.read()? {
            cx.check()?;
            for run in runs {
                let mut x = run.x;
                while x < end_of(run) {
                    let place = self.index.axes().place_of(x, run.y);
                    if gathered.first_key_value().is_some_and(|(first, _)| first.row != place.row) {
                        self.add_tiles(mem::take(&mut gathered), cx);
                    }
                    let own = self.rect_of(place);
                    let end = end_of(run).min(own.x + own.width as i64);
                    let cells = first_columns((end - x) as usize) >> (x - own.x);
                    gathered.entry(place).or_insert(Tile::EMPTY).0[(run.y - own.y) as usize] |= cells;
                    x = end;
                    let tiles = gathered.len() as u64;
                    if self.is_full()
                        || self.tiles() + tiles > most_tiles
                        || !lease.try_resize(tiles * GATHERED_TILE_BYTES)
                    {
                        return Ok(false);
                    }
                }
            }
        }
        self.add_tiles(gathered, cx);
        Ok(!self.is_full())
    }

    /// The live cells of the board.
    pub fn runs(&self, cx: &Compute) -> Result<PackedRuns> {
        let mut sorter = Sorter::new(cx)?;
        for (place, tile) in self.live_tiles() {
            cx.check()?;
            let own = self.rect_of(place);
            for (mut cells, y) in tile.0.into_iter().zip(own.y..) {
                while cells != 0 {
                    let (column, len) = Tile::take_first_run(&mut cells);
                    sorter.push(Run { y, x: own.x + column, len })?;
                }
            }
        }
        sorter.finish("the board")
    }
}
