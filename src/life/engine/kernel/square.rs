//! The kernel under HashLife: a square of 64x64 cells becomes its middle 32x32, up to 16 generations on.

use std::cell::Cell;

use super::{
    AnyRule, Life,
    triples::{TripleCircuit, triple_across},
};
use crate::{
    life::model::quadtree::{BITMAP_SIDE, Bitmap},
    simd::{Task, Vector},
};

const SIDE: usize = 2 * BITMAP_SIDE;
/// The narrowest vector has two words.
const MOST_VECTORS: usize = SIDE / 2;

pub(crate) struct StepSquare<'a> {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [&'a Bitmap; 4],
    pub generations: u32,
    /// This is the circuit of the transposed rule. B3/S23 has none.
    pub any_rule: Option<&'a mut AnyRule>,
}

impl Task for StepSquare<'_> {
    type Output = Bitmap;

    /// A row is a word, and neighbouring rows lie in neighbouring vectors. Wrong cells come in from the sides, one a
    /// generation, and never reach the middle.
    #[inline(always)]
    fn run<V: Vector>(self) -> Bitmap {
        let words_in_vector = V::LANES / 64;
        let count = SIDE / words_in_vector;
        let place_of = |row: usize| (row % count + 1) * words_in_vector + row / count;
        let mut vectors = [V::zeroed(); MOST_VECTORS + 2];
        let vectors = &mut vectors[..count + 2];
        let words: &mut [u64] = bytemuck::cast_slice_mut(vectors);
        for (half, [west, east]) in self.quarters.as_chunks().0.iter().enumerate() {
            for row in 0..BITMAP_SIDE {
                let word = u64::from(west[row]) | u64::from(east[row]) << BITMAP_SIDE;
                words[place_of(half * BITMAP_SIDE + row)] = word.to_le();
            }
        }
        match self.any_rule {
            None => advance(vectors, &mut Life, self.generations),
            Some(any_rule) => advance(vectors, any_rule, self.generations),
        }
        let words: &[u64] = bytemuck::cast_slice(vectors);
        let mut middle = [0; BITMAP_SIDE];
        for (row, cells) in middle.iter_mut().enumerate() {
            *cells = (u64::from_le(words[place_of(row + BITMAP_SIDE / 2)]) >> (BITMAP_SIDE / 2)) as u32;
        }
        middle
    }
}

/// The first and the last of the `vectors` are spare. They get the rows above the second and below the last but one,
/// which lie at the other end, one word along.
#[inline(always)]
fn advance<V: Vector>(vectors: &mut [V], circuit: &mut impl TripleCircuit, generations: u32) {
    let len = vectors.len();
    for _ in 0..generations {
        vectors[0] = vectors[len - 2].rotate_words_up();
        vectors[len - 1] = vectors[1].rotate_words_down();
        let rows = Cell::from_mut(&mut *vectors).as_slice_of_cells();
        circuit.step_triples(
            len,
            #[inline(always)]
            |index| triple_across(rows[index].get()),
            #[inline(always)]
            |index, next| rows[index].set(next),
        );
    }
}
