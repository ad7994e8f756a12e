//! A board in memory inside a rim of one cell, which is filled from anywhere on the board before each generation.
//!
//! It serves the topologies whose edges join rows that lie far apart, such as a Klein bottle or a sphere.

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::{AnyRule, triples::TripleCircuit};
use crate::{
    life::model::{board::Counts, size::Size, topology::Topology},
    simd::{CacheLine, Task, Vector},
};

const LINE_WORDS: usize = size_of::<CacheLine>() / 8;
/// So many rows are stepped together.
pub(crate) const BAND_ROWS: usize = 64;

/// Each row is words with their first cell in the highest bit. A word before them holds the rim's cell, and the words
/// after them fill whole vectors.
pub(crate) struct Rimmed {
    size: Size,
    /// The words from one row to the next.
    pub pitch: usize,
    words: Vec<u64>,
}

impl Rimmed {
    fn pitch_of(size: Size) -> u64 {
        (size.width + 1).div_ceil(64).next_multiple_of(LINE_WORDS as u64) + 2
    }

    pub fn memory_bytes(size: Size) -> u64 {
        (8 * Self::pitch_of(size)).saturating_mul(size.height + 2)
    }

    pub fn new(size: Size) -> Self {
        Self {
            size,
            pitch: Self::pitch_of(size) as usize,
            words: vec![0; Self::memory_bytes(size) as usize / 8],
        }
    }

    /// Sets a row from the bytes that PBM has for it.
    pub fn set_row(&mut self, y: usize, bytes: &[u8]) {
        for (word, bytes) in self.words[(y + 1) * self.pitch + 1..].iter_mut().zip(bytes.chunks(8)) {
            let mut padded = [0; 8];
            padded[..bytes.len()].copy_from_slice(bytes);
            *word = u64::from_be_bytes(padded);
        }
    }

    pub fn copy_row(&self, y: usize, bytes: &mut [u8]) {
        for (word, bytes) in self.words[(y + 1) * self.pitch + 1..].iter().zip(bytes.chunks_mut(8)) {
            bytes.copy_from_slice(&word.to_be_bytes()[..bytes.len()]);
        }
        self.size.clear_pad_bits(bytes);
    }

    /// The words of the board's own rows.
    pub fn rows_mut(&mut self) -> &mut [u64] {
        &mut self.words[self.pitch..][..self.pitch * self.size.height as usize]
    }

    /// The index of the word of a cell, which may be of the rim, and its bit there.
    #[inline]
    fn place(&self, (x, y): (i64, i64)) -> (usize, u64) {
        let column = (x + 64) as usize;
        ((y + 1) as usize * self.pitch + column / 64, 1 << 63 >> (column % 64))
    }

    pub fn fill_rim(&mut self, topology: Topology) {
        let (width, height) = (self.size.width as i64, self.size.height as i64);
        let ends = (-1..=width).flat_map(|x| [(x, -1), (x, height)]);
        for cell in ends.chain((0..height).flat_map(|y| [(-1, y), (width, y)])) {
            let source = topology.source_of(cell, width, height).map(|source| self.place(source));
            let is_alive = source.is_some_and(|(index, bit)| self.words[index] & bit != 0);
            let (index, bit) = self.place(cell);
            self.words[index] = self.words[index] & !bit | if is_alive { bit } else { 0 };
        }
    }

    /// Counts the `rows` from `first_row` on, which are the generation after these.
    #[inline(always)]
    pub fn count(&self, first_row: usize, rows: &[u64]) -> Counts {
        let (whole_words, rest) = (self.size.width as usize / 64, self.size.width % 64);
        let mut counts = Counts::default();
        let old_rows = self.words[(first_row + 1) * self.pitch..].chunks(self.pitch);
        for (old, new) in old_rows.zip(rows.chunks(self.pitch)) {
            for (index, (old, new)) in old[1..].iter().zip(&new[1..]).enumerate().take(whole_words + 1) {
                let own = if index < whole_words { u64::MAX } else { !(u64::MAX >> rest) };
                counts.population += u64::from((new & own).count_ones());
                counts.births += u64::from((new & !old & own).count_ones());
                counts.deaths += u64::from((old & !new & own).count_ones());
            }
        }
        counts
    }

    pub fn population(&self) -> u64 {
        self.count(0, &self.words[self.pitch..self.words.len() - self.pitch]).population
    }
}

/// Makes the next generation of up to [`BAND_ROWS`] rows of a board whose rim is filled.
pub(crate) struct StepBand<'a> {
    pub board: &'a Rimmed,
    pub first_row: usize,
    pub next_rows: &'a mut [u64],
    /// This is the circuit of the transposed rule.
    pub any_rule: &'a mut AnyRule,
    /// Whether to count the new generation.
    pub counts: bool,
}

impl Task for StepBand<'_> {
    type Output = Counts;

    #[inline(always)]
    fn run<V: Vector>(self) -> Counts {
        let Self { board, first_row, next_rows, any_rule, counts } = self;
        let (pitch, vector_words) = (board.pitch, V::LANES / 64);
        let read_rows = next_rows.len() / pitch + 2;
        let rows = &board.words[first_row * pitch..];
        for first in (0..(board.size.width as usize).div_ceil(64)).step_by(vector_words) {
            any_rule.step_triples(
                read_rows,
                #[inline(always)]
                |row| {
                    let words = &rows[row * pitch + first..][..vector_words + 2];
                    let before: V = pod_read_unaligned(cast_slice(&words[..vector_words]));
                    let own: V = pod_read_unaligned(cast_slice(&words[1..=vector_words]));
                    let after: V = pod_read_unaligned(cast_slice(&words[2..]));
                    [own.shift_down(1) | before.shift_up(63), own, own.shift_up(1) | after.shift_down(63)]
                },
                #[inline(always)]
                |row, next| {
                    let words = &mut next_rows[(row - 1) * pitch + first + 1..][..vector_words];
                    cast_slice_mut(words).copy_from_slice(bytes_of(&next));
                },
            );
        }
        if counts { board.count(first_row, next_rows) } else { Counts::default() }
    }
}
