//! Takes the awake tiles in some rows of a board through one step, where they lie.
//!
//! A changed cell is written back only once no other tile needs its old state. Most wait for the tile to their
//! right. The bottom rows of a tile wait for the row of tiles below, and so does the first column, which the last
//! one needs on a torus.

use std::{collections::VecDeque, ops::Range};

use bytemuck::Zeroable;

use super::{
    compare::{Compare, Differences},
    gather::{Flip, Gatherer, MARGIN, flip_rows, own_bits},
    grid::{CellSpan, REACH, SIDE, TileGrid, TileId},
    set::{TileSet, set_bits},
};
use crate::{
    life::{
        engine::kernel::{BATCH, WINDOW_ROWS, WindowArea, WindowBatch, WindowRow, Windows},
        model::rule::Rule,
    },
    simd::Isa,
};

/// The row of a window at which its tile starts.
const TOP: usize = REACH + 2;

/// The births and deaths in each generation of a step.
pub(super) type BirthsAndDeaths<T> = [[T; 2]; REACH];

/// The words of the rows just above or below a tile.
type Halo = [u64; REACH];

/// What all bands of a step share.
pub(super) struct SharedStep<'a> {
    pub grid: TileGrid,
    pub gatherer: &'a Gatherer,
    pub depth: usize,
    /// The rows whose cells are counted.
    pub own_rows: Range<usize>,
    /// This takes the tiles that are awake in the next step.
    pub woken: &'a TileSet,
    /// This takes those tiles too, and is never emptied.
    pub touched: &'a TileSet,
    /// This takes the tiles of this step, if their stored births and deaths are being left behind.
    pub stale: Option<&'a TileSet>,
    pub isa: Isa,
}

/// The rows next to a band, as they were before the step. Other threads may change them.
pub(super) struct BandHalos {
    /// There is one for each awake tile in the band's first row of tiles.
    above: Vec<Halo>,
    /// There is one for each awake tile in its last row.
    below: Vec<Halo>,
}

impl BandHalos {
    /// `tiles` are those of the band, and `cells` the whole board.
    pub fn of(tiles: &[TileId], cells: &[u8], shared: &SharedStep) -> Self {
        let grid = &shared.grid;
        let read = |tile_row: usize, first_row: i64| {
            let row_of =
                |offset| grid.rows.seam.resolve(first_row + offset as i64, grid.rows.len_cells as u64);
            let rows: [_; REACH] = std::array::from_fn(row_of);
            let halo_of = |&tile: &TileId| {
                let word_of = |row: u64| {
                    shared.gatherer.word(&cells[row as usize * grid.row_bytes..], grid.column_of(tile))
                };
                rows.map(|row| row.map_or(0, word_of))
            };
            grid.within(tiles, &(tile_row..tile_row + 1)).iter().map(halo_of).collect()
        };
        let first = grid.row_of(tiles[0]);
        let last = grid.row_of(tiles[tiles.len() - 1]);
        Self {
            above: read(first, grid.rows.cells_of(first).start as i64 - REACH as i64),
            below: read(last, grid.rows.cells_of(last).end as i64),
        }
    }
}

/// Whole rows of tiles, which one thread advances.
pub(super) struct TileBand<'a> {
    /// Its awake tiles, in order.
    pub tiles: &'a [TileId],
    /// The row of tiles that it starts with.
    pub first_tile_row: usize,
    /// The row of the board that `cells` starts with.
    pub first_row: usize,
    pub cells: &'a mut [u8],
    /// If the step counts: for each of its tiles, what the last step that counted it found.
    pub stored_changes: Option<&'a mut [BirthsAndDeaths<u16>]>,
    pub halos: BandHalos,
}

/// What a step adds to the sums over all tiles.
#[derive(Default)]
pub(super) struct Gains {
    pub population: i64,
    pub changes: BirthsAndDeaths<i64>,
}

impl Gains {
    pub fn add(&mut self, other: &Self) {
        self.population += other.population;
        for (sum, gain) in self.changes.as_flattened_mut().iter_mut().zip(other.changes.as_flattened()) {
            *sum += gain;
        }
    }
}

/// A tile of the present batch.
#[derive(Clone, Default)]
struct BatchedTile {
    tile: TileId,
    rows: Range<usize>,
    /// Where it starts in the band's cells.
    offset: usize,
}

/// One thread's buffers.
pub(super) struct BandWorker {
    windows: Windows,
    slots: [BatchedTile; BATCH],
    /// The tiles of the batch before its step, and afterwards the cells that the step has flipped.
    flipped: [WindowRow; SIDE],
    /// For each window, its tile's offset and the rows of `flipped` that wait until the next batch has been read.
    soon: [(usize, u64); BATCH],
    /// These wait until the next row of tiles has been read.
    later: VecDeque<Flip>,
    pub gains: Gains,
}

impl BandWorker {
    pub fn new(rule: Rule, grid: &TileGrid) -> Self {
        Self {
            windows: Windows::new(rule.mirrored()),
            slots: Default::default(),
            flipped: Zeroable::zeroed(),
            soon: Default::default(),
            later: VecDeque::with_capacity(Self::most_later(grid.columns.tiles)),
            gains: Gains::default(),
        }
    }

    /// The flips of two rows of tiles and of one batch can wait at a time.
    fn most_later(tile_columns: usize) -> usize {
        2 * REACH * tile_columns + (2 + BATCH) * SIDE
    }

    /// The memory of one, with the halos of as many `bands`.
    pub fn bytes(tile_columns: usize, bands: usize) -> usize {
        let halos = bands * 2 * tile_columns;
        size_of::<Self>() + Self::most_later(tile_columns) * size_of::<Flip>() + halos * size_of::<Halo>()
    }

    pub fn advance(&mut self, mut band: TileBand, shared: &SharedStep) {
        let grid = &shared.grid;
        let height = grid.rows.len_cells.next_multiple_of(2).min(SIDE);
        let tile_rows = TOP..TOP + height;
        for (number, tiles) in band.tiles.chunks(BATCH).enumerate() {
            let first = number * BATCH;
            let mut columns = WindowRow::zeroed();
            for window in 0..tiles.len() {
                columns.0[window] = self.read(window, first + window, &band, shared);
            }
            self.write_back(band.tiles.get(first + BATCH).copied(), &mut band, grid);
            self.flipped[..height].copy_from_slice(&self.windows.rows[tile_rows.clone()]);
            let batch = WindowBatch {
                windows: tiles.len(),
                depth: shared.depth,
                live_rows: TOP - REACH..tile_rows.end + REACH,
                wanted_rows: tile_rows.clone(),
                counts: band.stored_changes.is_some(),
            };
            self.windows.advance(batch, shared.isa);
            let differences = shared.isa.run(Compare {
                flipped: &mut self.flipped[..height],
                after: &mut self.windows.rows[tile_rows.clone()],
                counted: &mut self.windows.counted.rows[tile_rows.clone()],
                columns,
                windows: tiles.len(),
            });
            for (window, &tile) in tiles.iter().enumerate() {
                self.take_changes(window, &differences, shared);
                if let Some(stale) = shared.stale {
                    stale.insert(tile);
                }
                if let Some(stored) = &mut band.stored_changes {
                    let row = grid.row_of(tile) - band.first_tile_row;
                    self.count(
                        window,
                        &mut stored[row * grid.columns.tiles + grid.column_of(tile)][..shared.depth],
                    );
                }
            }
        }
        self.write_back(None, &mut band, grid);
    }

    /// Fills a window from the tile at `index` of the band's list. Returns the bits of its words that are the tile's.
    #[inline(always)]
    fn read(&mut self, window: usize, index: usize, band: &TileBand, shared: &SharedStep) -> u64 {
        let grid = &shared.grid;
        let tile = band.tiles[index];
        let rows = grid.rows.cells_of(grid.row_of(tile));
        let columns = grid.columns.cells_of(grid.column_of(tile));
        let own_columns = own_bits(columns.len());
        let place = |row: usize| TOP + row.clamp(rows.start, rows.end) - rows.start;
        let counted_rows = place(shared.own_rows.start)..place(shared.own_rows.end);
        self.windows.counted.set(window, WindowArea { columns: own_columns, rows: counted_rows });
        self.windows.inside.set(window, inside_of(tile, grid));

        let bottom = TOP + rows.len();
        let mut unread = TOP - REACH..bottom + REACH;
        if let Some(halo) = band.halos.above.get(index) {
            self.put(window, unread.start, halo);
            unread.start = TOP;
        }
        if let Some(index) = (index + band.halos.below.len()).checked_sub(band.tiles.len()) {
            self.put(window, bottom, &band.halos.below[index]);
            unread.end = bottom;
        }
        let row_offset = (rows.start - band.first_row) * grid.row_bytes;
        let cells = &band.cells[row_offset - (TOP - unread.start) * grid.row_bytes..];
        shared.gatherer.read(cells, grid.column_of(tile), &mut self.windows.rows[unread], window);
        self.slots[window] = BatchedTile { tile, rows, offset: row_offset + columns.start / 8 };
        own_columns
    }

    fn put(&mut self, window: usize, first_row: usize, halo: &Halo) {
        for (row, &word) in self.windows.rows[first_row..].iter_mut().zip(halo) {
            row.0[window] = word;
        }
    }

    /// Applies the flips that no tile from `next` on needs to see unapplied.
    fn write_back(&mut self, next: Option<TileId>, band: &mut TileBand, grid: &TileGrid) {
        for (window, (offset, rows)) in std::mem::take(&mut self.soon).into_iter().enumerate() {
            if rows != 0 {
                flip_rows(&mut band.cells[offset..], grid.row_bytes, &self.flipped, window, rows);
            }
        }
        let needed_from = next.map_or(usize::MAX, |tile| {
            let tile_row = grid.row_of(tile).saturating_sub(1).max(band.first_tile_row);
            (grid.rows.cells_of(tile_row).start - band.first_row) * grid.row_bytes
        });
        while let Some(&flip) = self.later.front().filter(|flip| flip.offset < needed_from) {
            flip.apply(band.cells);
            self.later.pop_front();
        }
    }

    /// Queues the changes of a window's tile, and wakes the tiles that they reach.
    #[inline(always)]
    fn take_changes(&mut self, window: usize, differences: &Differences, shared: &SharedStep) {
        let grid = &shared.grid;
        let BatchedTile { tile, ref rows, offset } = self.slots[window];
        let changed_rows = differences.rows.0[window] & !(u64::MAX << rows.len());
        if changed_rows == 0 {
            return;
        }
        self.gains.population += differences.births.0[window] as i64 - differences.deaths.0[window] as i64;
        let first_late_row = if grid.column_of(tile) == 0 { 0 } else { rows.len().saturating_sub(REACH) };
        let late_rows = changed_rows >> first_late_row << first_late_row;
        self.soon[window] = (offset, changed_rows ^ late_rows);
        for row in set_bits(0, late_rows) {
            self.later.push_back(Flip {
                offset: offset + row * grid.row_bytes,
                cells: self.flipped[row].0[window],
            });
        }
        let changed_columns = differences.columns.0[window];
        let extent = CellSpan {
            rows: [changed_rows.trailing_zeros(), changed_rows.ilog2()].map(|row| row as usize),
            columns: [changed_columns.leading_zeros(), 63 - changed_columns.trailing_zeros()]
                .map(|cell| cell as usize - MARGIN),
        };
        grid.for_each_reached(tile, extent, |reached| {
            if shared.woken.insert(reached) {
                shared.touched.insert(reached);
            }
        });
    }

    /// Replaces a tile's `stored` births and deaths with those of this step.
    #[inline(always)]
    fn count(&mut self, window: usize, stored: &mut [[u16; 2]]) {
        for (generation, (stored, gains)) in stored.iter_mut().zip(&mut self.gains.changes).enumerate() {
            let found = self.windows.changes(window, generation);
            gains[0] += i64::from(found[0]) - i64::from(stored[0]);
            gains[1] += i64::from(found[1]) - i64::from(stored[1]);
            *stored = found;
        }
    }
}

/// The part of a tile's window that lies within the board's walls.
#[inline(always)]
fn inside_of(tile: TileId, grid: &TileGrid) -> WindowArea {
    let row = grid.row_of(tile);
    let column = grid.column_of(tile);
    let [has_top, has_bottom] = grid.rows.walls_of(row);
    let [has_left, has_right] = grid.columns.walls_of(column);
    let mut columns = u64::MAX;
    if has_left {
        columns >>= MARGIN;
    }
    if has_right {
        columns &= !(u64::MAX >> (MARGIN + grid.columns.cells_of(column).len()));
    }
    let start = if has_top { TOP } else { 0 };
    let end = if has_bottom { TOP + grid.rows.cells_of(row).len() } else { WINDOW_ROWS };
    WindowArea { columns, rows: start..end }
}
