//! The tile kernel.
//!
//! A tile is advanced in a *window* of 32x32 cells, which takes in a rim of 4 cells around it. What is wrong at a
//! window's edge moves in by a cell a generation, so the tile is right for 4 generations.
//!
//! ```text
//! the caller's windows            while they are advanced
//! window 0: row 0, row 1, ...     row 0: window 0, window 1, ...     one vector, or a few
//! window 1: row 0, row 1, ...     row 1: window 0, window 1, ...
//! ```

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    AnyRule,
    bit_count::BitCount,
    circuit::{Life, Sum},
    triples::triple_across,
};
use crate::{
    life::model::rule::Rule,
    simd::{Isa, Task, Vector},
};

/// The windows in a batch.
pub(crate) const BATCH: usize = 16;
pub(crate) const WINDOW_SIDE: usize = 32;
/// The cells between a window's edge and its tile, and so the most generations.
pub(crate) const RIM: usize = 4;
const TILE_ROWS: Range<usize> = RIM..WINDOW_SIDE - RIM;

/// The rows of a window, each with its leftmost cell in the highest bit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Window(pub [u32; WINDOW_SIDE]);

/// One row of each window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct BatchRow([u32; BATCH]);

impl BatchRow {
    /// A row is one or more vectors, and `part` is the index of one.
    #[inline(always)]
    fn vector<V: Vector>(&mut self, part: usize) -> &mut V {
        let vectors: &mut [V] = bytemuck::cast_slice_mut(std::slice::from_mut(self));
        &mut vectors[part % vectors.len()]
    }
}

/// A rectangle of a window.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WindowArea {
    /// A bit for each of its columns.
    pub columns: u32,
    pub top: u8,
    /// The row after its last.
    pub bottom: u8,
}

impl WindowArea {
    pub const ALL: Self = Self { columns: u32::MAX, top: 0, bottom: WINDOW_SIDE as u8 };
}

/// An area of each window, both as a rectangle and as a mask for each row.
pub(crate) struct WindowAreas {
    areas: [WindowArea; BATCH],
    rows: [BatchRow; WINDOW_SIDE],
    /// A bit for each area that is less than its window.
    partial: u32,
}

impl WindowAreas {
    fn all() -> Self {
        Self { areas: [WindowArea::ALL; BATCH], rows: [BatchRow([u32::MAX; BATCH]); WINDOW_SIDE], partial: 0 }
    }

    /// Makes each area its whole window.
    #[inline(always)]
    pub fn reset(&mut self) {
        while self.partial != 0 {
            self.replace(self.partial.trailing_zeros() as usize, WindowArea::ALL);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, window: usize, area: WindowArea) {
        if self.areas[window] != area {
            self.replace(window, area);
        }
    }

    fn replace(&mut self, window: usize, area: WindowArea) {
        for (row, index) in self.rows.iter_mut().zip(0..) {
            row.0[window] = if (area.top..area.bottom).contains(&index) { area.columns } else { 0 };
        }
        self.areas[window] = area;
        self.partial = self.partial & !(1 << window) | u32::from(area != WindowArea::ALL) << window;
    }
}

/// A batch of windows, and the means to advance them.
pub(crate) struct Windows {
    pub cells: [Window; BATCH],
    /// Cells outside these areas lie beyond a wall, and stay dead.
    pub inside: WindowAreas,
    /// Births and deaths are counted in these areas, which lie within the tiles.
    pub counted: WindowAreas,
    rows: [BatchRow; WINDOW_SIDE],
    /// The rows before the first generation.
    first_rows: [BatchRow; WINDOW_SIDE],
    /// For each generation, the births and the deaths. A window's number is the sum of its four bytes.
    changes: [[BatchRow; 2]; RIM],
    /// For each window, the counted columns in which the first two generations leave a difference.
    differences_after_two: BatchRow,
    /// For each window, the columns of its tile that have changed: in the top rim of its rows, in all, and in the bottom rim.
    changed_columns: [BatchRow; 3],
    /// B3/S23 has a circuit of its own.
    any_rule: Option<AnyRule>,
    isa: Isa,
}

impl Windows {
    pub fn new(rule: Rule, isa: Isa) -> Self {
        Self {
            cells: Zeroable::zeroed(),
            inside: WindowAreas::all(),
            counted: WindowAreas::all(),
            rows: Zeroable::zeroed(),
            first_rows: Zeroable::zeroed(),
            changes: Zeroable::zeroed(),
            differences_after_two: Zeroable::zeroed(),
            changed_columns: Zeroable::zeroed(),
            // A line of triples runs down a window, and has the lowest bit first.
            any_rule: (rule != Rule::LIFE).then(|| AnyRule::of(rule.mirrored().transposed(), isa)),
            isa,
        }
    }

    /// Takes the first `windows` through these `generations`, which lie within `0..RIM`. Afterwards their cells are
    /// right but for as many at each edge as the range's end says.
    pub fn advance(&mut self, windows: usize, generations: Range<usize>, counts: bool) {
        self.isa.run(AdvanceWindows { batch: self, windows, generations, counts });
    }

    /// The births and deaths of a window in each generation, after a batch that counted.
    #[inline(always)]
    pub fn changes(&self, window: usize) -> [[u16; 2]; RIM] {
        let sum_of = |row: &BatchRow| {
            let pairs = (row.0[window] & 0x00ff_00ff) + (row.0[window] >> 8 & 0x00ff_00ff);
            (pairs + (pairs >> 16)) as u16
        };
        std::array::from_fn(|generation| self.changes[generation].each_ref().map(sum_of))
    }

    /// Whether two generations leave the counted cells of a window as they were, after a batch that counted.
    #[inline(always)]
    pub fn repeats_after_two(&self, window: usize) -> bool {
        self.differences_after_two.0[window] == 0
    }

    /// For each window, the columns in which the last call has changed the first [`RIM`] rows of a whole tile, any
    /// of its rows, and its last [`RIM`]. Those outside the tile may be anything.
    #[inline(always)]
    pub fn changed_columns(&self) -> [&[u32; BATCH]; 3] {
        let [top, all, bottom] = &self.changed_columns;
        [&top.0, &all.0, &bottom.0]
    }

    #[inline(always)]
    fn find_changed_columns<V: Vector>(&mut self, part: usize) {
        let mut quads = [V::zeroed(); WINDOW_SIDE / RIM];
        for row in TILE_ROWS {
            quads[row / RIM] =
                quads[row / RIM] | *self.rows[row].vector::<V>(part) ^ *self.first_rows[row].vector(part);
        }
        let [_, top, a, b, c, d, bottom, _] = quads;
        *self.changed_columns[0].vector(part) = top;
        *self.changed_columns[1].vector(part) = top | a | b | c | d | bottom;
        *self.changed_columns[2].vector(part) = bottom;
    }

    /// Lays the windows that share a vector side by side, four rows at a time.
    #[inline(always)]
    fn load<V: Vector>(&mut self, part: usize) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.cells[part * V::LANES / 32..][..V::LANES / 32]);
        for quad in 0..WINDOW_SIDE / 4 {
            let mut vectors = [V::zeroed(); 4];
            for (window, vector) in vectors.iter_mut().enumerate() {
                *vector = V::load_pieces(&bytes[offset_of(window, quad)..], offset_of(4, 0));
            }
            for (row, vector) in (4 * quad..).zip(transposed(vectors)) {
                *self.rows[row].vector(part) = vector;
                *self.first_rows[row].vector(part) = vector;
            }
        }
    }

    /// The inverse of [`load`](Self::load), for one quad of rows.
    #[inline(always)]
    fn store<V: Vector>(&mut self, part: usize, quad: usize) {
        let bytes: &mut [u8] =
            bytemuck::cast_slice_mut(&mut self.cells[part * V::LANES / 32..][..V::LANES / 32]);
        let [a, b, c, d] = &mut self.rows.as_chunks_mut::<4>().0[quad];
        let vectors: [V; 4] =
            transposed([*a.vector(part), *b.vector(part), *c.vector(part), *d.vector(part)]);
        for (window, vector) in vectors.into_iter().enumerate() {
            vector.store_pieces(&mut bytes[offset_of(window, quad)..], offset_of(4, 0));
        }
    }

    #[inline(always)]
    fn advance_part<V: Vector, const LIFE: bool>(
        &mut self,
        part: usize,
        generations: Range<usize>,
        counts: bool,
    ) {
        let part_windows = V::LANES / 32;
        let has_walls = self.inside.partial >> (part * part_windows) & ((1 << part_windows) - 1) != 0;
        for generation in generations {
            match (has_walls, counts) {
                (false, false) => self.step::<V, LIFE, false, false>(part, generation),
                (true, false) => self.step::<V, LIFE, true, false>(part, generation),
                (_, true) => {
                    self.step::<V, LIFE, true, true>(part, generation);
                    if generation == 1 {
                        self.compare_with_first_rows::<V>(part);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn compare_with_first_rows<V: Vector>(&mut self, part: usize) {
        let mut differences = V::zeroed();
        for row in TILE_ROWS {
            let flipped = *self.rows[row].vector::<V>(part) ^ *self.first_rows[row].vector(part);
            differences = differences | flipped & *self.counted.rows[row].vector(part);
        }
        *self.differences_after_two.vector(part) = differences;
    }

    /// One generation of the windows that share a vector. Rows are made two at a time, since they share gates.
    #[inline(always)]
    fn step<V: Vector, const LIFE: bool, const WALLS: bool, const COUNT: bool>(
        &mut self,
        part: usize,
        generation: usize,
    ) {
        let generation = generation % RIM;
        let rows = generation + 1..WINDOW_SIDE - generation - 1;
        let read_rows = &mut self.rows[rows.start - 1..rows.end + 1];
        let mut made = match &mut self.any_rule {
            Some(any_rule) if !LIFE => {
                let made = any_rule.next_of_triples::<V>(
                    read_rows.len(),
                    #[inline(always)]
                    |row| triple_across(*read_rows[row].vector(part)),
                );
                made.as_chunks::<2>().0.iter()
            }
            _ => [].iter(),
        };
        let [first, behind, rest @ ..] = read_rows else { return };
        let inside = self.inside.rows[rows.clone()].as_chunks_mut::<2>().0;
        let counted = self.counted.rows[rows].as_chunks_mut::<2>().0;
        let mut behind = behind.vector::<V>(part);
        let mut a = sum_across(*first.vector(part));
        let mut b = sum_across(*behind);
        let mut births = BitCount::<V>::new();
        let mut deaths = BitCount::<V>::new();
        for (([middle, ahead], inside), counted) in rest.as_chunks_mut().0.iter_mut().zip(inside).zip(counted)
        {
            let middle = middle.vector::<V>(part);
            let ahead = ahead.vector::<V>(part);
            let c = sum_across(*middle);
            let d = sum_across(*ahead);
            let old = [*behind, *middle];
            let mut new = match made.next() {
                Some([upper, lower]) if !LIFE => [upper[0], lower[0]],
                _ if !LIFE => break,
                _ => Life::next_two([a, b, c, d], old),
            };
            if WALLS {
                new = [new[0] & *inside[0].vector(part), new[1] & *inside[1].vector(part)];
            }
            if COUNT {
                let counted: [V; 2] = [*counted[0].vector(part), *counted[1].vector(part)];
                births.add_gained(old, new, counted);
                deaths.add_gained(new, old, counted);
            }
            [*behind, *middle] = new;
            (a, b, behind) = (c, d, ahead);
        }
        if COUNT {
            *self.changes[generation][0].vector(part) = births.in_bytes();
            *self.changes[generation][1].vector(part) = deaths.in_bytes();
        }
    }
}

struct AdvanceWindows<'a> {
    batch: &'a mut Windows,
    windows: usize,
    generations: Range<usize>,
    counts: bool,
}

impl Task for AdvanceWindows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { batch, windows, generations, counts } = self;
        let parts = windows.min(BATCH).div_ceil(V::LANES / 32);
        for part in 0..parts {
            batch.load::<V>(part);
        }
        for part in 0..parts {
            match batch.any_rule {
                None => batch.advance_part::<V, true>(part, generations.clone(), counts),
                Some(_) => batch.advance_part::<V, false>(part, generations.clone(), counts),
            }
            batch.find_changed_columns::<V>(part);
            for quad in TILE_ROWS.start / 4..TILE_ROWS.end / 4 {
                batch.store::<V>(part, quad);
            }
            if generations.end < RIM {
                batch.store::<V>(part, 0);
                batch.store::<V>(part, TILE_ROWS.end / 4);
            }
        }
    }
}

/// Where a quad of a window's rows lies among the bytes of a batch.
const fn offset_of(window: usize, quad: usize) -> usize {
    window * size_of::<Window>() + quad * size_of::<[u32; 4]>()
}

/// Transposes the 4x4 numbers of 32 bits in each piece.
#[inline(always)]
fn transposed<V: Vector>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let ([low_ac, high_ac], [low_bd, high_bd]) = (a.zip_u32s(c), b.zip_u32s(d));
    let ([first, second], [third, fourth]) = (low_ac.zip_u32s(low_bd), high_ac.zip_u32s(high_bd));
    [first, second, third, fourth]
}

/// Each cell, plus those to its left and right. What crosses from one window to the next stays in the rim.
#[inline(always)]
fn sum_across<V: Vector>(cells: V) -> Sum<V> {
    Sum::of(cells, cells.shift_up(1), cells.shift_down(1))
}
