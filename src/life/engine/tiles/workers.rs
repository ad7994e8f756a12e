//! Shares a step among threads, in bands of whole rows of tiles.

use std::sync::Mutex;

use super::{
    band::{BandHalos, BandWorker, BirthsAndDeaths, Gains, SharedStep, TileBand},
    grid::{TileGrid, TileId},
};
use crate::{life::model::rule::Rule, runtime::compute::Compute};

/// Fewer tiles than this are not worth waking a thread for. Tests have bands meet on small boards.
pub(super) const TILES_PER_WORKER: usize = if cfg!(test) { 2 } else { 96 };
/// So many bands for each worker even out the differences between them.
const BANDS_PER_WORKER: usize = 2;

pub(super) struct Workers {
    workers: Vec<BandWorker>,
    /// The most workers that a step has had tiles for.
    pub most_used: usize,
}

impl Workers {
    pub fn new(workers: usize, rule: Rule, grid: &TileGrid) -> Self {
        Self { workers: (0..workers).map(|_| BandWorker::new(rule, grid)).collect(), most_used: 1 }
    }

    /// The memory for each worker.
    pub fn worker_bytes(tile_columns: usize) -> usize {
        BandWorker::bytes(tile_columns, BANDS_PER_WORKER)
    }

    /// Advances `tiles` of the board in `cells`. See [`TileBand::stored_changes`].
    pub fn advance(
        &mut self,
        tiles: &[TileId],
        cells: &mut [u8],
        stored_changes: Option<&mut [BirthsAndDeaths<u16>]>,
        shared: &SharedStep,
        cx: &Compute,
    ) -> Gains {
        let used = (tiles.len() / TILES_PER_WORKER).clamp(1, self.workers.len());
        self.most_used = self.most_used.max(used);
        let most_bands = if used == 1 { 1 } else { used * BANDS_PER_WORKER };
        let bands = Mutex::new(cut_into_bands(tiles, most_bands, cells, stored_changes, shared));
        let next_band = || bands.lock().expect("nothing panics under this lock").pop();
        let work = |worker: &mut BandWorker| {
            while let Some(band) = next_band() {
                worker.advance(band, shared);
            }
        };
        let (first, others) = self.workers[..used].split_at_mut(1);
        if others.is_empty() {
            work(&mut first[0]);
        } else {
            // A step is short, so this thread works too, rather than wait to be woken at its end.
            cx.pool.in_place_scope(|scope| {
                for worker in others {
                    scope.spawn(|_| work(worker));
                }
                work(&mut first[0]);
            });
        }
        let mut gains = Gains::default();
        for worker in &mut self.workers[..used] {
            gains.add(&std::mem::take(&mut worker.gains));
        }
        gains
    }
}

/// Cuts the board between rows of tiles, so that each band has about as many of `tiles`.
fn cut_into_bands<'a>(
    mut tiles: &'a [TileId],
    most_bands: usize,
    mut cells: &'a mut [u8],
    mut stored_changes: Option<&'a mut [BirthsAndDeaths<u16>]>,
    shared: &SharedStep,
) -> Vec<TileBand<'a>> {
    let grid = &shared.grid;
    let mut parts = vec![];
    while !tiles.is_empty() {
        let fair_share = tiles.len().div_ceil(most_bands - parts.len());
        let tile_rows = grid.row_of(tiles[0])..grid.row_of(tiles[fair_share - 1]) + 1;
        let own = grid.within(tiles, &tile_rows);
        tiles = &tiles[own.len()..];
        parts.push((own, tile_rows, BandHalos::of(own, cells, shared)));
    }
    // Bands are split off from the end, so that what is left still starts with the board's first row.
    let mut bands = vec![];
    for (tiles, tile_rows, halos) in parts.into_iter().rev() {
        let first_row = grid.rows.cells_of(tile_rows.start).start;
        let band_cells;
        (cells, band_cells) = cells.split_at_mut(first_row * grid.row_bytes);
        let first_tile = tile_rows.start * grid.columns.tiles;
        let stored_changes = stored_changes.as_mut().and_then(|stored| stored.split_off_mut(first_tile..));
        bands.push(TileBand {
            tiles,
            first_tile_row: tile_rows.start,
            first_row,
            cells: band_cells,
            stored_changes,
            halos,
        });
    }
    bands
}
