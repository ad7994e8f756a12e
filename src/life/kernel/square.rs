//! The kernel under HashLife: a square of 64x64 cells becomes its middle 32x32, up to 16 generations on.

use super::{AnyRule, Life, Sum};
use crate::simd::{Task, Vector};

pub(crate) const LEAF_SIDE: usize = 32;
const SIDE: usize = 2 * LEAF_SIDE;
/// The narrowest vector has two words.
const MOST_VECTORS: usize = SIDE / 2;

/// Rows from the top, with the leftmost cell as the lowest bit.
pub(crate) type Leaf = [u32; LEAF_SIDE];

pub(crate) struct StepSquare<'a> {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [&'a Leaf; 4],
    pub generations: u32,
    /// This is the circuit of the transposed rule. B3/S23 has none.
    pub any_rule: Option<&'a mut AnyRule>,
}

impl Task for StepSquare<'_> {
    type Output = Leaf;

    /// A row is a word. Neighbouring rows lie in neighbouring vectors, so only the first and the last vector need words
    /// from another place. Wrong cells come in from the sides, one a generation, and never reach the middle.
    #[inline(always)]
    fn run<V: Vector>(self) -> Leaf {
        let words_in_vector = V::LANES / 64;
        let count = SIDE / words_in_vector;
        let place_of = |row: usize| row % count * words_in_vector + row / count;
        let mut vectors = [V::zeroed(); MOST_VECTORS];
        let vectors = &mut vectors[..count];
        let words: &mut [u64] = bytemuck::cast_slice_mut(vectors);
        for (half, [west, east]) in self.quarters.as_chunks().0.iter().enumerate() {
            for row in 0..LEAF_SIDE {
                let word = u64::from(west[row]) | u64::from(east[row]) << LEAF_SIDE;
                words[place_of(half * LEAF_SIDE + row)] = word.to_le();
            }
        }
        match self.any_rule {
            None => {
                for _ in 0..self.generations {
                    step_life(vectors);
                }
            }
            Some(any_rule) => {
                for _ in 0..self.generations {
                    step_any_rule(vectors, any_rule);
                }
            }
        }
        let words: &[u64] = bytemuck::cast_slice(vectors);
        let mut middle = [0; LEAF_SIDE];
        for (row, cells) in middle.iter_mut().enumerate() {
            *cells = (u64::from_le(words[place_of(row + LEAF_SIDE / 2)]) >> (LEAF_SIDE / 2)) as u32;
        }
        middle
    }
}

/// Each cell's western neighbour, itself, and its eastern one.
#[inline(always)]
fn with_neighbours<V: Vector>(rows: V) -> [V; 3] {
    [rows.shift_up(1), rows, rows.shift_down(1)]
}

#[inline(always)]
fn sum_of<V: Vector>(rows: V) -> Sum<V> {
    let [west, own, east] = with_neighbours(rows);
    Sum::of(west, own, east)
}

#[inline(always)]
fn step_life<V: Vector>(vectors: &mut [V]) {
    let last = vectors.len() - 1;
    let after_last = vectors[0].rotate_words_down();
    let mut above = sum_of(vectors[last].rotate_words_up());
    let mut own = sum_of(vectors[0]);
    for index in 0..vectors.len() {
        let below = sum_of(if index == last { after_last } else { vectors[index + 1] });
        vectors[index] = Life::next(above, own, below, vectors[index]);
        (above, own) = (own, below);
    }
}

#[inline(always)]
fn step_any_rule<V: Vector>(vectors: &mut [V], any_rule: &mut AnyRule) {
    let count = vectors.len();
    let columns = any_rule.columns::<V>(count + 2);
    columns[0] = with_neighbours(vectors[count - 1].rotate_words_up());
    columns[count + 1] = with_neighbours(vectors[0].rotate_words_down());
    for (column, &rows) in columns[1..].iter_mut().zip(&*vectors) {
        *column = with_neighbours(rows);
    }
    for (rows, made) in vectors.iter_mut().zip(any_rule.sweep_columns::<V>(count + 2)) {
        *rows = made[0];
    }
}
