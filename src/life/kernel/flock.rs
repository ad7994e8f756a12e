//! Many small boards of one size at once, a lane each. A vector holds the same cell of all of them, so nothing shifts.

use bytemuck::Zeroable;

use super::{AnyRule, Life, Sum};
use crate::{
    life::{
        Rule, Size,
        topology::{Seam, Topology},
    },
    simd::{Isa, Line, Task, Vector},
};

pub(crate) struct Flock {
    size: Size,
    topology: Topology,
    isa: Isa,
    /// This generation and the next. A rim of one cell lies around each board, dead or a copy of the far side.
    cells: [Vec<Line>; 2],
}

impl Flock {
    pub fn memory_bytes(size: Size, isa: Isa) -> u64 {
        2 * (size.width + 2).saturating_mul(size.height + 2).saturating_mul(isa.lanes() as u64 / 8)
    }

    /// As many dead boards as the instruction set has lanes.
    pub fn new(size: Size, topology: Topology, isa: Isa) -> Self {
        let lines = (Self::memory_bytes(size, isa) as usize / 2).div_ceil(size_of::<Line>());
        Self { size, topology, isa, cells: [vec![Line::zeroed(); lines], vec![Line::zeroed(); lines]] }
    }

    /// For each cell of a board, its byte and bit in rows of PBM, and the first byte of its vector.
    fn places(&self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let (width, row_bytes) = (self.size.width as usize, self.size.row_bytes() as usize);
        let vector_bytes = self.isa.lanes() / 8;
        (0..self.size.height as usize).flat_map(move |y| {
            (0..width).map(move |x| {
                (y * row_bytes + x / 8, 7 - x % 8, ((y + 1) * (width + 2) + x + 1) * vector_bytes)
            })
        })
    }

    /// Sets the board in a lane that is dead so far.
    pub fn put(&mut self, lane: usize, rows: &[u8]) {
        let places = self.places();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.cells[0]);
        places.for_each(|(byte, bit, vector)| {
            bytes[vector + lane / 8] |= (rows[byte] >> bit & 1) << (lane % 8)
        });
    }

    pub fn rows(&self, lane: usize) -> Vec<u8> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.cells[0]);
        let mut rows = vec![0; self.size.bytes() as usize];
        self.places().for_each(|(byte, bit, vector)| {
            rows[byte] |= (bytes[vector + lane / 8] >> (lane % 8) & 1) << bit
        });
        rows
    }

    pub fn advance(&mut self, rule: Rule, generations: u64) {
        let any_rule = (rule != Rule::LIFE).then(|| AnyRule::of(rule, self.isa));
        self.isa.run(Advance { flock: self, any_rule, generations });
    }

    #[inline(always)]
    fn advance_with<V: Vector>(&mut self, mut any_rule: Option<AnyRule>, generations: u64) {
        let (pitch, height) = (self.size.width as usize + 2, self.size.height as usize);
        for _ in 0..generations {
            let [old, new] = &mut self.cells;
            let old: &mut [V] = &mut bytemuck::cast_slice_mut(old)[..pitch * (height + 2)];
            let new: &mut [V] = bytemuck::cast_slice_mut(new);
            if self.topology.left_and_right() == Seam::Joined {
                for row in old.chunks_exact_mut(pitch) {
                    (row[0], row[pitch - 1]) = (row[pitch - 2], row[1]);
                }
            }
            if self.topology.top_and_bottom() == Seam::Joined {
                old.copy_within(height * pitch..(height + 1) * pitch, 0);
                old.copy_within(pitch..2 * pitch, (height + 1) * pitch);
            }
            for y in 0..height {
                let (above, rest) = old[y * pitch..][..3 * pitch].split_at(pitch);
                let (level, below) = rest.split_at(pitch);
                let next = &mut new[(y + 1) * pitch + 1..];
                match &mut any_rule {
                    None => step_row_of_life([above, level, below], next),
                    Some(any_rule) => step_row(any_rule, [above, level, below], next),
                }
            }
            self.cells.swap(0, 1);
        }
    }
}

#[inline(always)]
fn step_row_of_life<V: Vector>([above, level, below]: [&[V]; 3], next: &mut [V]) {
    let mut before = Sum::of(above[0], level[0], below[0]);
    let mut own = Sum::of(above[1], level[1], below[1]);
    let mut cell = level[1];
    let ahead = above[2..].iter().zip(&level[2..]).zip(&below[2..]);
    for (next, ((&above, &level), &below)) in next.iter_mut().zip(ahead) {
        let after = Sum::of(above, level, below);
        *next = Life::next(before, own, after, cell);
        (before, own, cell) = (own, after, level);
    }
}

#[inline(always)]
fn step_row<V: Vector>(any_rule: &mut AnyRule, [above, level, below]: [&[V]; 3], next: &mut [V]) {
    for (x, column) in any_rule.columns(level.len()).iter_mut().enumerate() {
        *column = [above[x], level[x], below[x]];
    }
    for (next, made) in next.iter_mut().zip(any_rule.sweep_columns::<V>(level.len())) {
        *next = made[0];
    }
}

struct Advance<'a> {
    flock: &'a mut Flock,
    any_rule: Option<AnyRule>,
    generations: u64,
}

impl Task for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.flock.advance_with::<V>(self.any_rule, self.generations);
    }
}
