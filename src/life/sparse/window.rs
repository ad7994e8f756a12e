//! Advances a batch of tiles by one pass, each in a window that takes in the cells around it.
//!
//! A window's row is a word: 16 cells of the tile to the left, the tile's own 32, and 16 of the tile to the
//! right. What is wrong at a window's rim moves in by a cell a generation, and never gets to the tile.
//! The windows of a batch lie side by side, and only the rows in which one has a live cell are computed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::tile::{DEPTH, Rows, SIDE};
use crate::{
    life::kernel::{Circuit, Sum},
    simd::Vector,
};

/// The windows in a batch.
pub(super) const BATCH: usize = 8;
/// The bit of a window's row at which the tile starts.
const MARGIN: usize = 16;
/// How far a tile's row moves down and up to its place in a window, for each of the three columns.
const SHIFTS: [(usize, usize); 3] = [(SIDE - MARGIN, 0), (0, MARGIN), (0, MARGIN + SIDE)];
/// No window starts with a live cell above this row, so that all have room to grow.
pub(super) const FIRST_ROW: usize = DEPTH + 2;
const ROWS: usize = 2 * FIRST_ROW + SIDE + 2 * DEPTH;

/// One row of each window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Row([u64; BATCH]);

impl Row {
    #[inline(always)]
    fn vector<V: Vector>(&mut self, part: usize) -> &mut V {
        &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[part]
    }

    #[inline(always)]
    fn is_dead(&self) -> bool {
        self.0.iter().fold(0, |cells, word| cells | word) == 0
    }
}

pub(super) struct Windows {
    rows: [Row; ROWS],
    /// For counting: the cells that belong to the tiles.
    own: [Row; ROWS],
    /// For each generation, births in the bytes of a word's low half and deaths in its high half. Rows
    /// take turns between two sums, since all 32 could overflow a byte.
    changes: [[Row; 2]; DEPTH],
    /// For each window, the row at which its tile starts. It may lie outside `rows`.
    origins: [isize; BATCH],
    /// Outside these rows all is dead, or can no longer reach a tile.
    live: Range<usize>,
    /// The rows that have been written.
    used: Range<usize>,
}

impl Windows {
    pub fn new() -> Self {
        let (rows, changes) = ([Row::zeroed(); ROWS], Zeroable::zeroed());
        Self { rows, own: rows, changes, origins: [0; BATCH], live: 0..0, used: 0..0 }
    }

    /// Starts a batch.
    #[inline(always)]
    pub fn clear<const COUNT: bool>(&mut self) {
        self.rows[self.used.clone()].fill(Row::zeroed());
        if COUNT {
            self.own.fill(Row::zeroed());
        }
        self.live = Range { start: ROWS, end: 0 };
    }

    /// Puts the top row of a window's tile at `origin`. Counted from there, it will be given `live` rows.
    #[inline(always)]
    pub fn open<const COUNT: bool>(&mut self, window: usize, origin: isize, live: Range<isize>) {
        self.origins[window] = origin;
        self.live.start = self.live.start.min((origin + live.start) as usize);
        self.live.end = self.live.end.max((origin + live.end) as usize);
        if COUNT {
            let own = origin.max(0) as usize..((origin + SIDE as isize) as usize).min(ROWS);
            self.own[own].iter_mut().for_each(|row| row.0[window] = u64::from(u32::MAX) << MARGIN);
        }
    }

    /// Adds rows of the tile to the left (`column` 0), the tile itself (1) or the one to the right (2).
    #[inline(always)]
    pub fn add(&mut self, window: usize, column: usize, top: isize, rows: &[u32]) {
        let (down, up) = SHIFTS[column];
        let start = (self.origins[window] + top) as usize;
        for (row, &cells) in self.rows[start..][..rows.len()].iter_mut().zip(rows) {
            row.0[window % BATCH] |= u64::from(cells) >> down << up;
        }
    }

    /// If `flush`, all windows have one origin, and rows that can no longer reach the tiles are left out.
    #[inline(always)]
    pub fn advance<V: Vector, const COUNT: bool>(
        &mut self,
        circuit: &impl Circuit<V>,
        depth: usize,
        flush: bool,
    ) {
        let Range { mut start, mut end } = self.live;
        self.used = start - depth..end + depth + 1;
        if COUNT {
            self.changes = Zeroable::zeroed();
        }
        for generation in 0..depth {
            (start, end) = (start - 1, end + 1);
            if flush {
                let (top, to_come) = (self.origins[0] as usize, depth - 1 - generation);
                (start, end) = (start.max(top - to_come), end.min(top + SIDE + to_come));
            }
            if start >= end {
                break;
            }
            for part in 0..size_of::<Row>() / size_of::<V>() {
                self.step::<V, COUNT>(circuit, part, start..end, generation);
            }
            start += usize::from(self.rows[start].is_dead());
            end -= usize::from(self.rows[end - 1].is_dead());
        }
        self.live = start..end;
    }

    /// One generation of the windows that share a vector. Rows are made two at a time, so perhaps one more, which
    /// is dead or can no longer reach a tile.
    #[inline(always)]
    fn step<V: Vector, const COUNT: bool>(
        &mut self,
        circuit: &impl Circuit<V>,
        part: usize,
        rows: Range<usize>,
        generation: usize,
    ) {
        let rows = rows.start..rows.end + rows.len() % 2;
        let [first, behind, rest @ ..] = &mut self.rows[rows.start - 1..rows.end + 1] else { return };
        let mut behind = behind.vector::<V>(part);
        let (mut a, mut b) = (sum_across(*first.vector(part)), sum_across(*behind));
        let mut changes = [V::zeroed(); 2];
        for ([middle, ahead], own) in
            rest.as_chunks_mut().0.iter_mut().zip(self.own[rows].as_chunks_mut::<2>().0)
        {
            let (middle, ahead) = (middle.vector::<V>(part), ahead.vector::<V>(part));
            let (c, d, cells) = (sum_across(*middle), sum_across(*ahead), [*behind, *middle]);
            let next = circuit.next_two([a, b, c, d], cells);
            if COUNT {
                for side in 0..2 {
                    let changed = (next[side] ^ cells[side]) & *own[side].vector(part);
                    let (born, died) = (changed & next[side], changed & cells[side]);
                    let both = born.shift_down(MARGIN as i32) | died.shift_up(MARGIN as i32);
                    changes[side] = changes[side].add_bytes(both.count_in_bytes());
                }
            }
            [*behind, *middle] = next;
            (a, b, behind) = (c, d, ahead);
        }
        if COUNT {
            *self.changes[generation][0].vector(part) = changes[0];
            *self.changes[generation][1].vector(part) = changes[1];
        }
    }

    /// Copies into `tile`, which is dead, the one in `column` whose top is at `top`. False if it stays dead.
    #[inline(always)]
    pub fn read(&self, window: usize, column: usize, top: isize, tile: &mut Rows) -> bool {
        let (origin, (up, down)) = (self.origins[window] + top, SHIFTS[column]);
        let start = (self.live.start as isize).max(origin);
        let end = (self.live.end as isize).min(origin + SIDE as isize);
        let mut columns = 0;
        if start < end {
            let rows = &self.rows[start as usize..end as usize];
            for (cells, row) in tile[(start - origin) as usize..].iter_mut().zip(rows) {
                *cells = (row.0[window % BATCH] >> down << up) as u32;
                columns |= *cells;
            }
        }
        columns != 0
    }

    /// The births and deaths in each window's tile, in a generation of a pass that counts.
    #[inline(always)]
    pub fn changes(&self, generation: usize) -> [[u16; 2]; BATCH] {
        const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        let [one, other] = &self.changes[generation];
        let mut changes = [[0; 2]; BATCH];
        for ((changes, one), other) in changes.iter_mut().zip(one.0).zip(other.0) {
            let pairs = (one & EVEN_BYTES)
                + (one >> 8 & EVEN_BYTES)
                + (other & EVEN_BYTES)
                + (other >> 8 & EVEN_BYTES);
            let halves = pairs + (pairs >> 16);
            *changes = [halves as u16, (halves >> 32) as u16];
        }
        changes
    }
}

/// Each cell, plus those to its left and right.
#[inline(always)]
fn sum_across<V: Vector>(cells: V) -> Sum<V> {
    Sum::of(cells, cells.shift_up(1), cells.shift_down(1))
}
