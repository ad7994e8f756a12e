//! Collects the next tiles of a pass, computes those that are awake in batches, and writes all out in order.

use std::ops::Range;

use super::{
    blocks::BlockWriter,
    pass::{PassCounts, PlanePass},
    tile::{NO_RHYTHM, PlaneTile, Rhythm, SIDE, TileKey, TileRows, reach_of},
    window::{FIRST_ROW, PlaneWindows},
};
use crate::{
    Result,
    life::engine::kernel::{BATCH, WINDOW_ROWS, Windows},
    simd::{Isa, Task, Vector},
};

/// The tiles that are collected before they are computed. A column of sources adds up to three at once.
const BATCHER_TILES: usize = 250;
const MOST_TILES: usize = BATCHER_TILES + 2;
/// A bound on what a batcher, and the windows, hold.
pub(super) const BATCHER_BYTES: u64 = 96 << 10;
/// Windows with no more live rows than this, as a glider's, are batched with their live rows level.
const LOW_ROWS: i8 = 8;
/// The index in [`Around`] of the tile in the middle.
const MIDDLE: usize = 4;
const NONE: u8 = u8::MAX;

/// A tile under a cursor, as the row that is being made sees it.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    /// The key in that row of the tile in the same column.
    pub key: TileKey,
    pub tile: &'a PlaneTile,
    pub rows: &'a [u32],
    /// Bits 0, 3 and 6, for the column to the left, its own, and the one to the right: whether its live
    /// cells reach that tile. They are moved up by the number of the cursor, so that a column can join them.
    pub reach: u16,
    /// Likewise, whether that tile must be computed on its account.
    pub wake: u16,
}

/// The sources of a tile and of the eight around it, column by column.
#[derive(Clone, Copy)]
pub(super) struct Around {
    pub sources: [[u16; 3]; 3],
    /// A bit for each whose live cells reach the tile in the middle.
    pub reach: u16,
}

/// A window that is to be computed.
struct PendingWindow {
    around: Around,
    /// Its live rows, counted from the top of the tile in the middle.
    live: Range<i8>,
    /// The last of the entries that are read from it.
    entry: u8,
}

/// A tile of the output.
struct OutputTile {
    key: TileKey,
    /// What it was before the pass.
    source: u16,
    state: OutputState,
}

#[derive(Clone, Copy)]
enum OutputState {
    Unchanged,
    /// It lies at `index` of an [`Around`] in a window, and so does the entry `next`.
    Waiting {
        index: u8,
        next: u8,
    },
    Dead,
    Made(u8),
}

pub(super) struct Batcher<'a> {
    pass: PlanePass,
    sources: &'a [Neighbour<'a>],
    windows: &'a mut PlaneWindows,
    tally: &'a mut PassCounts,
    isa: Isa,
    entries: Vec<OutputTile>,
    /// The low windows, and the others.
    waiting: [Vec<PendingWindow>; 2],
    /// By a tile's address, the low window that may hold it alone.
    alone: [u8; 256],
    made: Vec<(PlaneTile, TileRows)>,
}

impl<'a> Batcher<'a> {
    pub fn new(
        pass: PlanePass,
        sources: &'a [Neighbour<'a>],
        windows: &'a mut PlaneWindows,
        tally: &'a mut PassCounts,
        isa: Isa,
    ) -> Self {
        let entries = Vec::with_capacity(MOST_TILES);
        let made = Vec::with_capacity(MOST_TILES);
        let waiting = [Vec::with_capacity(MOST_TILES), Vec::with_capacity(MOST_TILES)];
        Self { pass, sources, windows, tally, isa, entries, waiting, alone: [NONE; 256], made }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= BATCHER_TILES
    }

    /// Adds a tile that has the same cells around it as a pass ago, and so stays as it is.
    #[inline(always)]
    pub fn keep(&mut self, source: u16) {
        let tile = self.sources[usize::from(source)].tile;
        let beats = self.pass.counts && !self.pass.afresh && tile.rhythm != [0; 2];
        if beats {
            self.tally.add_rhythm(tile.rhythm);
        }
        if beats || tile.height != 0 {
            self.entries.push(OutputTile { key: tile.key, source, state: OutputState::Unchanged });
        }
    }

    /// Adds a tile that must be computed.
    #[inline(always)]
    pub fn wake(&mut self, key: TileKey, around: Around) {
        let (source, entry) = (around.sources[1][1], self.entries.len() as u8);
        let state = if let Some(state) = self.share_window(around, entry) {
            state
        } else {
            let (mut start, mut end) = (i8::MAX, i8::MIN);
            for (_, top, rows) in pieces(&around, self.sources, self.pass.depth) {
                (start, end) = (start.min(top as i8), end.max(top as i8 + rows.len() as i8));
            }
            if start >= end {
                return;
            }
            self.waiting[usize::from(end - start > LOW_ROWS)].push(PendingWindow {
                around,
                live: start..end,
                entry,
            });
            OutputState::Waiting { index: MIDDLE as u8, next: NONE }
        };
        self.entries.push(OutputTile { key, source, state });
    }

    /// A window around a lone tile holds all that can grow from it. So the three or four tiles that a
    /// glider in empty space could reach are read from one window. Counts need a window for each.
    #[inline(always)]
    fn share_window(&mut self, around: Around, entry: u8) -> Option<OutputState> {
        if self.pass.counts || !around.reach.is_power_of_two() {
            return None;
        }
        let from = around.reach.trailing_zeros() as usize;
        let source = around.sources.as_flattened()[from];
        let tile = self.sources[usize::from(source)].tile;
        if tile.height > LOW_ROWS as u16 {
            return None;
        }
        let (low, index) = (&mut self.waiting[0], (2 * MIDDLE - from) as u8);
        let alone = &mut self.alone[std::ptr::from_ref(tile).addr() / size_of::<PlaneTile>() % 256];
        if let Some(window) = low.get_mut(usize::from(*alone))
            && std::ptr::eq(self.sources[usize::from(window.around.sources[1][1])].tile, tile)
        {
            return Some(OutputState::Waiting { index, next: std::mem::replace(&mut window.entry, entry) });
        }
        *alone = low.len() as u8;
        let around = Around { sources: [[0; 3], [0, source, 0], [0; 3]], reach: 1 << MIDDLE };
        low.push(PendingWindow { around, live: tile.span().start as i8..tile.span().end as i8, entry });
        Some(OutputState::Waiting { index, next: NONE })
    }

    pub fn flush(&mut self, writer: &mut BlockWriter) -> Result<()> {
        self.isa.run(&mut *self);
        for entry in &self.entries {
            match entry.state {
                OutputState::Unchanged => {
                    let source = &self.sources[usize::from(entry.source)];
                    writer.push(*source.tile, source.rows)?;
                }
                OutputState::Made(index) => {
                    let (tile, rows) = &self.made[usize::from(index)];
                    writer.push(*tile, &rows[tile.span()])?;
                }
                OutputState::Dead | OutputState::Waiting { .. } => {}
            }
        }
        self.entries.clear();
        self.made.clear();
        self.waiting.iter_mut().for_each(Vec::clear);
        self.alone.fill(NONE);
        Ok(())
    }

    #[inline(always)]
    fn compute(&mut self) {
        let depth = self.pass.depth;
        if self.pass.counts {
            for entry in &self.entries {
                for row in self.sources[usize::from(entry.source)].rows {
                    self.tally.population += u64::from(row.count_ones());
                }
            }
        }
        for (waiting, level) in self.waiting.iter().zip([true, false]) {
            for batch in waiting.chunks(BATCH) {
                self.windows.clear();
                for (lane, PendingWindow { around, live, .. }) in batch.iter().enumerate() {
                    let live = isize::from(live.start)..isize::from(live.end);
                    let origin = FIRST_ROW as isize + if level { -live.start } else { depth as isize };
                    self.windows.open(lane, origin, live);
                    for (column, top, rows) in pieces(around, self.sources, depth) {
                        self.windows.add(lane, column, top, rows);
                    }
                }
                let top = FIRST_ROW + depth;
                let wanted_rows = if level { 0..WINDOW_ROWS } else { top..top + SIDE };
                self.windows.advance(batch.len(), wanted_rows, &self.pass, self.isa);
                for (lane, window) in batch.iter().enumerate() {
                    let rhythm = if self.pass.counts {
                        count(&self.windows.kernel, lane, depth, self.tally)
                    } else {
                        [0; 2]
                    };
                    let mut place = window.entry;
                    while let Some(entry) = self.entries.get_mut(usize::from(place))
                        && let OutputState::Waiting { index, next } = entry.state
                    {
                        let (column, top) = offset_of(index.into());
                        let (old, mut rows) = (&self.sources[usize::from(entry.source)], [0; SIDE]);
                        (entry.state, place) = (OutputState::Dead, next);
                        if self.windows.read(lane, column, top, &mut rows)
                            || old.tile.height != 0
                            || rhythm != [0; 2]
                        {
                            entry.state = OutputState::Made(self.made.len() as u8);
                            self.made.push((successor(entry.key, old, &rows, rhythm), rows));
                        }
                    }
                }
            }
        }
    }
}

impl Task for &mut Batcher<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.compute();
    }
}

/// The column of an index in [`Around`], and its tile's top, counted from the top of the one in the middle.
#[inline(always)]
fn offset_of(index: usize) -> (usize, isize) {
    (index / 3, ((index % 3) as isize - 1) * SIDE as isize)
}

/// The parts of a window: the column of each, its top counted from that of the middle tile, and its rows.
#[inline(always)]
fn pieces<'a>(
    around: &'a Around,
    sources: &'a [Neighbour],
    depth: usize,
) -> impl Iterator<Item = (usize, isize, &'a [u32])> {
    let mut rest = around.reach;
    std::iter::from_fn(move || {
        while rest != 0 {
            let index = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            let Neighbour { tile, rows, .. } = sources[usize::from(around.sources.as_flattened()[index])];
            let (column, top) = offset_of(index);
            let top = top + tile.top as isize;
            let (start, end) =
                (top.max(-(depth as isize)), (top + rows.len() as isize).min((SIDE + depth) as isize));
            if start < end {
                return Some((column, start, &rows[(start - top) as usize..(end - top) as usize]));
            }
        }
        None
    })
}

#[inline(always)]
fn successor(key: TileKey, old: &Neighbour, rows: &TileRows, rhythm: Rhythm) -> PlaneTile {
    let mut changed = [0; SIDE];
    changed[old.tile.span()].copy_from_slice(old.rows);
    changed.iter_mut().zip(rows).for_each(|(changed, row)| *changed ^= row);
    let mut tile = PlaneTile::new(key, rows);
    (tile.changed_reach, tile.rhythm) = (reach_of(&changed), rhythm);
    tile
}

/// Adds a window's births and deaths to the tally, and gives its tile's rhythm.
#[inline(always)]
fn count(windows: &Windows, window: usize, depth: usize, tally: &mut PassCounts) -> Rhythm {
    let first = windows.changes(window, 0);
    let mut rhythm = first;
    for generation in 0..depth {
        let [births, deaths] = windows.changes(window, generation);
        tally.changes[generation][0] += u64::from(births);
        tally.changes[generation][1] += u64::from(deaths);
        let in_step = if generation % 2 == 0 { [births, deaths] } else { [deaths, births] };
        rhythm = if in_step == first { rhythm } else { NO_RHYTHM };
    }
    rhythm
}
