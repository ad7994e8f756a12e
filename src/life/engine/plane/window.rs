//! Moves the tiles of the plane into the windows of the kernel, and out again.
//!
//! A window's row is a word: 16 cells of the tile to the left, the tile's own 32, and 16 of the tile to the
//! right. Only the rows in which a window of the batch has a live cell are computed.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{
    pass::PlanePass,
    tile::{DEPTH, SIDE, TileRows},
};
use crate::{
    life::{
        engine::kernel::{BATCH, WINDOW_ROWS, WindowArea, WindowBatch, WindowRow, Windows},
        model::rule::Rule,
    },
    simd::Isa,
};

/// The bit of a window's row at which the tile starts.
const MARGIN: usize = 16;
/// How far a tile's row moves down and up to its place in a window, for each of the three columns.
const SHIFTS: [(usize, usize); 3] = [(SIDE - MARGIN, 0), (0, MARGIN), (0, MARGIN + SIDE)];
/// No window starts with a live cell above this row, so that all have space to grow.
pub(super) const FIRST_ROW: usize = DEPTH + 2;
const _: () = assert!(2 * FIRST_ROW + SIDE + 2 * DEPTH <= WINDOW_ROWS);

pub(super) struct PlaneWindows {
    pub kernel: Windows,
    /// For each window, the row at which its tile starts. It may lie outside the window.
    origins: [isize; BATCH],
    /// Outside these rows all is dead, or can no longer reach a tile.
    live: Range<usize>,
    /// The rows that have been written.
    used: Range<usize>,
}

impl PlaneWindows {
    pub fn new(rule: Rule) -> Self {
        Self { kernel: Windows::new(rule), origins: [0; BATCH], live: 0..0, used: 0..0 }
    }

    /// Starts a batch.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.kernel.rows[self.used.clone()].fill(WindowRow::zeroed());
        self.live = Range { start: WINDOW_ROWS, end: 0 };
    }

    /// Puts the top row of a window's tile at `origin`. Counted from there, it will be given `live` rows.
    #[inline(always)]
    pub fn open(&mut self, window: usize, origin: isize, live: Range<isize>) {
        self.origins[window] = origin;
        self.live.start = self.live.start.min((origin + live.start) as usize);
        self.live.end = self.live.end.max((origin + live.end) as usize);
    }

    /// Adds rows of the tile to the left (`column` 0), the tile itself (1) or the one to the right (2).
    #[inline(always)]
    pub fn add(&mut self, window: usize, column: usize, top: isize, rows: &[u32]) {
        let (down, up) = SHIFTS[column];
        let start = (self.origins[window] + top) as usize;
        for (row, &cells) in self.kernel.rows[start..][..rows.len()].iter_mut().zip(rows) {
            row.0[window % BATCH] |= u64::from(cells) >> down << up;
        }
    }

    /// Advances the first `windows`. The `wanted_rows` hold all that will be read from them.
    #[inline(always)]
    pub fn advance(&mut self, windows: usize, wanted_rows: Range<usize>, pass: &PlanePass, isa: Isa) {
        let PlanePass { depth, counts, .. } = *pass;
        if counts {
            for (window, &origin) in self.origins[..windows].iter().enumerate() {
                let rows = origin.max(0) as usize..(origin + SIDE as isize) as usize;
                self.kernel.counted.set(window, WindowArea { columns: u64::from(u32::MAX) << MARGIN, rows });
            }
        }
        self.used = self.live.start - depth..self.live.end + depth + 1;
        self.live = self
            .kernel
            .advance(WindowBatch { windows, depth, live_rows: self.live.clone(), wanted_rows, counts }, isa);
    }

    /// Copies into `tile`, which is dead, the one in `column` whose top is at `top`. False if it stays dead.
    #[inline(always)]
    pub fn read(&self, window: usize, column: usize, top: isize, tile: &mut TileRows) -> bool {
        let (origin, (up, down)) = (self.origins[window] + top, SHIFTS[column]);
        let start = (self.live.start as isize).max(origin);
        let end = (self.live.end as isize).min(origin + SIDE as isize);
        let mut columns = 0;
        if start < end {
            let rows = &self.kernel.rows[start as usize..end as usize];
            for (cells, row) in tile[(start - origin) as usize..].iter_mut().zip(rows) {
                *cells = (row.0[window % BATCH] >> down << up) as u32;
                columns |= *cells;
            }
        }
        columns != 0
    }
}
