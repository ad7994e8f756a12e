//! A *flock* is many small boards of one size that are advanced together, one in each lane. A vector holds the same
//! cell of all of them, so nothing shifts.

use bytemuck::Zeroable;

use super::{AnyRule, Life, triples::TripleCircuit};
use crate::{
    life::model::{
        rule::Rule,
        size::Size,
        topology::{Seam, Topology},
    },
    simd::{CacheLine, Isa, Task, Vector},
};

pub(crate) struct Flock {
    size: Size,
    topology: Topology,
    isa: Isa,
    /// This generation and the next. A rim of one cell lies around each board, dead or a copy of the far side.
    cells: [Vec<CacheLine>; 2],
}

impl Flock {
    pub fn memory_bytes(size: Size, isa: Isa) -> u64 {
        2 * (size.width + 2).saturating_mul(size.height + 2).saturating_mul(isa.lanes() as u64 / 8)
    }

    /// As many dead boards as the instruction set has lanes.
    pub fn new(size: Size, topology: Topology, isa: Isa) -> Self {
        let lines = (Self::memory_bytes(size, isa) as usize / 2).div_ceil(size_of::<CacheLine>());
        Self {
            size,
            topology,
            isa,
            cells: [vec![CacheLine::zeroed(); lines], vec![CacheLine::zeroed(); lines]],
        }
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

    /// Sets the board in a `lane` that is still empty, from its rows as PBM has them.
    pub fn put(&mut self, lane: usize, rows: &[u8]) {
        let places = self.places();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.cells[0]);
        places.for_each(|(byte, bit, vector)| {
            bytes[vector + lane / 8] |= (rows[byte] >> bit & 1) << (lane % 8)
        });
    }

    /// The board in a `lane`, as rows of PBM.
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
        self.isa.run(AdvanceFlock { flock: self, any_rule, generations });
    }

    #[inline(always)]
    fn advance_with<V: Vector>(&mut self, circuit: &mut impl TripleCircuit, generations: u64) {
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
                let above = &old[y * pitch..][..pitch];
                let own = &old[(y + 1) * pitch..][..pitch];
                let below = &old[(y + 2) * pitch..][..pitch];
                let next = &mut new[(y + 1) * pitch..][..pitch];
                circuit.step_triples(
                    pitch,
                    #[inline(always)]
                    |x| [above[x], own[x], below[x]],
                    #[inline(always)]
                    |x, cells| next[x] = cells,
                );
            }
            self.cells.swap(0, 1);
        }
    }
}

struct AdvanceFlock<'a> {
    flock: &'a mut Flock,
    any_rule: Option<AnyRule>,
    generations: u64,
}

impl Task for AdvanceFlock<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.any_rule {
            None => self.flock.advance_with::<V>(&mut Life, self.generations),
            Some(mut any_rule) => self.flock.advance_with::<V>(&mut any_rule, self.generations),
        }
    }
}
