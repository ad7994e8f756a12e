//! The cells just outside the boards of a [flock](super::flock) whose edges are twisted, as a Klein bottle's are.

use super::flock::vector_of;
use crate::{
    life::model::{size::Size, topology::Topology},
    simd::Vector,
};

/// The index of a vector, and the bit of its words at which a column starts.
type Place = (usize, i32);

/// What to copy before each generation. The default copies nothing.
#[derive(Default)]
pub(super) struct FlockRim {
    /// For each vector that has only outside cells: its index, and for each cell where it comes from and its bit.
    vectors: Vec<(usize, Vec<(Place, i32)>)>,
    /// The bits of a word that its first column has.
    column_bits: u64,
}

impl FlockRim {
    pub fn new(
        topology: Topology,
        size: Size,
        boards_per_word: usize,
        place_of: impl Fn((i64, i64)) -> Place,
    ) -> Self {
        let (width, height) = (size.width as i64, size.height as i64);
        let copy_for = |cell| Some((place_of(cell), place_of(topology.source_of(cell, width, height)?)));
        let mut copies: Vec<_> = Topology::cells_around(width, height).filter_map(copy_for).collect();
        copies.sort_unstable();
        let by_vector = copies.chunk_by(|(one, _), (other, _)| one.0 == other.0);
        let vectors =
            by_vector.map(|own| (own[0].0.0, own.iter().map(|&((_, bit), from)| (from, bit)).collect()));
        Self { vectors: vectors.collect(), column_bits: (1 << boards_per_word) - 1 }
    }

    #[inline(always)]
    pub fn fill<V: Vector>(&self, cells: &mut [V]) {
        let first_column: V = vector_of(|_| self.column_bits);
        for (index, copies) in &self.vectors {
            let mut outside = V::zeroed();
            for &((from, from_bit), bit) in copies {
                outside = outside | (cells[from].shift_down(from_bit) & first_column).shift_up(bit);
            }
            cells[*index] = outside;
        }
    }
}
