//! The tile kernel, for bounded boards and for the plane.
//!
//! A tile is advanced in a *window*, which takes in the cells around it. A window's row is one word, and the
//! windows of a batch lie side by side in the vectors. What is wrong at a window's rim moves in by a cell a
//! generation, and the rim is wide enough that it never gets to the tile.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    AnyRule, BitCount,
    circuit::{Life, Sum},
    triples::triple_across,
};
use crate::{
    life::model::rule::Rule,
    simd::{Isa, Task, Vector},
};

/// The windows in a batch.
pub(crate) const BATCH: usize = 8;
/// The rows of a window.
pub(crate) const WINDOW_ROWS: usize = 84;
/// The most generations of one call.
const MOST_DEPTH: usize = 12;

/// One row of each window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct WindowRow(pub [u64; BATCH]);

impl WindowRow {
    /// A row is one or more vectors, and `part` is the index of one.
    #[inline(always)]
    pub fn vector<V: Vector>(&mut self, part: usize) -> &mut V {
        &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[part]
    }

    #[inline(always)]
    fn is_dead(&self) -> bool {
        self.0.iter().fold(0, |cells, word| cells | word) == 0
    }
}

/// A rectangle of a window.
#[derive(Clone, PartialEq)]
pub(crate) struct WindowArea {
    /// A bit for each of its columns.
    pub columns: u64,
    pub rows: Range<usize>,
}

impl WindowArea {
    pub const ALL: Self = Self { columns: u64::MAX, rows: 0..WINDOW_ROWS };
}

/// An area of each window, both as a rectangle and as a mask for each row.
pub(crate) struct WindowAreas {
    areas: [WindowArea; BATCH],
    pub rows: [WindowRow; WINDOW_ROWS],
}

impl WindowAreas {
    fn all() -> Self {
        Self { areas: [WindowArea::ALL; BATCH], rows: [WindowRow([u64::MAX; BATCH]); WINDOW_ROWS] }
    }

    #[inline(always)]
    pub fn set(&mut self, window: usize, area: WindowArea) {
        if self.areas[window] != area {
            for (index, row) in self.rows.iter_mut().enumerate() {
                row.0[window] = if area.rows.contains(&index) { area.columns } else { 0 };
            }
            self.areas[window] = area;
        }
    }
}

/// What a batch is to do.
pub(crate) struct WindowBatch {
    /// The windows that are in use, from the first on.
    pub windows: usize,
    /// The generations to advance.
    pub depth: usize,
    /// Outside these rows all is dead, or cannot reach a wanted row.
    pub live_rows: Range<usize>,
    /// Only these rows must be right in the end.
    pub wanted_rows: Range<usize>,
    /// Whether to count births and deaths.
    pub counts: bool,
}

/// The cells of a batch of windows.
pub(crate) struct Windows {
    pub rows: [WindowRow; WINDOW_ROWS],
    /// Cells outside these areas lie beyond a wall, and stay dead.
    pub inside: WindowAreas,
    /// Births and deaths are counted in these areas, of up to 60 rows each.
    pub counted: WindowAreas,
    /// For each generation, the births and the deaths, in the low 16 bits of each word.
    changes: [[WindowRow; 2]; MOST_DEPTH],
    rule: Rule,
    /// It is made at the first step, unless the rule is B3/S23, which has a circuit of its own.
    any_rule: Option<AnyRule>,
}

impl Windows {
    /// The `rule` is for words whose lowest bit is the leftmost cell.
    pub fn new(rule: Rule) -> Self {
        Self {
            rows: [WindowRow::zeroed(); WINDOW_ROWS],
            inside: WindowAreas::all(),
            counted: WindowAreas::all(),
            changes: Zeroable::zeroed(),
            rule,
            any_rule: None,
        }
    }

    /// Advances all windows, and returns the rows that are live then.
    pub fn advance(&mut self, batch: WindowBatch, isa: Isa) -> Range<usize> {
        if self.any_rule.is_none() && self.rule != Rule::LIFE {
            // A line of triples runs down a window, where a program's runs from left to right.
            self.any_rule = Some(AnyRule::of(self.rule.transposed(), isa));
        }
        isa.run(AdvanceWindows { windows: self, batch })
    }

    /// The births and deaths of a window in one generation, from 0, of a batch that counted.
    #[inline(always)]
    pub fn changes(&self, window: usize, generation: usize) -> [u16; 2] {
        let [births, deaths] = &self.changes[generation];
        [births.0[window] as u16, deaths.0[window] as u16]
    }

    #[inline(always)]
    fn advance_with<V: Vector, const LIFE: bool>(&mut self, batch: WindowBatch) -> Range<usize> {
        let has_walls = self.inside.areas[..batch.windows].iter().any(|area| *area != WindowArea::ALL);
        let parts = batch.windows.div_ceil(V::LANES / 64);
        if batch.counts {
            self.changes[..batch.depth].fill(Zeroable::zeroed());
        }
        let Range { mut start, mut end } = batch.live_rows;
        for generation in 0..batch.depth {
            let to_come = batch.depth - 1 - generation;
            start = (start - 1).max(batch.wanted_rows.start.saturating_sub(to_come));
            end = (end + 1).min(batch.wanted_rows.end + to_come);
            if start >= end {
                break;
            }
            for part in 0..parts {
                match (has_walls, batch.counts) {
                    (false, false) => self.step::<V, LIFE, false, false>(part, start..end, generation),
                    (true, false) => self.step::<V, LIFE, true, false>(part, start..end, generation),
                    (_, true) => self.step::<V, LIFE, true, true>(part, start..end, generation),
                }
            }
            start += usize::from(self.rows[start].is_dead());
            end -= usize::from(self.rows[end - 1].is_dead());
        }
        start..end
    }

    /// One generation of the windows that share a vector. Rows are made two at a time, since they share gates.
    /// So one row too many may be made, which is dead or can no longer reach a wanted row.
    #[inline(always)]
    fn step<V: Vector, const LIFE: bool, const WALLS: bool, const COUNT: bool>(
        &mut self,
        part: usize,
        rows: Range<usize>,
        generation: usize,
    ) {
        let rows = rows.start..rows.end + rows.len() % 2;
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
            *self.changes[generation][0].vector(part) = births.in_words();
            *self.changes[generation][1].vector(part) = deaths.in_words();
        }
    }
}

struct AdvanceWindows<'a> {
    windows: &'a mut Windows,
    batch: WindowBatch,
}

impl Task for AdvanceWindows<'_> {
    type Output = Range<usize>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Range<usize> {
        match self.windows.any_rule {
            None => self.windows.advance_with::<V, true>(self.batch),
            Some(_) => self.windows.advance_with::<V, false>(self.batch),
        }
    }
}

/// Each cell, plus those to its left and right.
#[inline(always)]
fn sum_across<V: Vector>(cells: V) -> Sum<V> {
    Sum::of(cells, cells.shift_up(1), cells.shift_down(1))
}
