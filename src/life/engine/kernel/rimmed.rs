//! A board in memory inside a rim of one cell, which is filled from anywhere on the board before each generation.
//!
//! It serves small boards, and the topologies whose edges join rows that lie far apart, such as a Klein bottle or a sphere.

use std::ops::Range;

use crate::{
    life::model::{board::Counts, size::Size, topology::Topology},
    simd::CacheLine,
};

const LINE_WORDS: usize = size_of::<CacheLine>() / 8;

/// Each row is words with their first cell in the highest bit. A word before them holds the rim's cell, and the words
/// after them fill whole vectors.
#[derive(Clone)]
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

    pub fn width(&self) -> usize {
        self.size.width as usize
    }

    /// Sets rows from the bytes that PBM has for them.
    pub fn set_rows(&mut self, first_row: usize, rows: &[u8]) {
        let own_rows = self.words[(first_row + 1) * self.pitch..].chunks_exact_mut(self.pitch);
        for (words, row) in own_rows.zip(rows.chunks_exact(self.size.row_bytes() as usize)) {
            let (whole, rest) = row.as_chunks();
            for (word, bytes) in words[1..].iter_mut().zip(whole) {
                *word = u64::from_be_bytes(*bytes);
            }
            words[1 + whole.len()] =
                rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56);
        }
    }

    pub fn copy_rows(&self, first_row: usize, rows: &mut [u8]) {
        let own_rows = self.words[(first_row + 1) * self.pitch..].chunks_exact(self.pitch);
        for (words, row) in own_rows.zip(rows.chunks_exact_mut(self.size.row_bytes() as usize)) {
            let (whole, rest) = row.as_chunks_mut();
            let mut last = words[1 + whole.len()];
            for byte in rest {
                last = last.rotate_left(8);
                *byte = last as u8;
            }
            for (bytes, word) in whole.iter_mut().zip(&words[1..]) {
                *bytes = word.to_be_bytes();
            }
        }
        self.size.clear_pad_bits(rows);
    }

    /// The words of the board's own rows.
    pub fn rows_mut(&mut self) -> &mut [u64] {
        &mut self.words[self.pitch..][..self.pitch * self.size.height as usize]
    }

    /// The words of some of the board's own rows.
    #[inline]
    pub fn rows(&self, rows: Range<usize>) -> &[u64] {
        &self.words[(rows.start + 1) * self.pitch..(rows.end + 1) * self.pitch]
    }

    /// The words of the rows from the one above `row` on, with those of the rim.
    pub fn rows_from_above(&self, row: usize) -> &[u64] {
        &self.words[row * self.pitch..]
    }

    /// The words of a row that have cells in them.
    #[inline]
    pub fn row_words(&self) -> usize {
        (self.size.width as usize).div_ceil(64)
    }

    /// Where the word of a row that has the cells from 64 times `column` on lies, among the words of some rows.
    #[inline]
    pub fn word_at(&self, row: usize, column: usize) -> usize {
        row * self.pitch + 1 + column
    }

    /// Gives `row`, which is a copy of the first or last row of a board of so many rows, the cells that lie at `y` just
    /// beyond its opposite edge. `kept` gets the words that the row had.
    pub fn see_across_edge(&mut self, row: usize, y: i64, topology: Topology, height: u64, kept: &mut [u64]) {
        let (width, pitch) = (self.size.width as i64, self.pitch);
        kept.copy_from_slice(self.rows(row..row + 1));
        if topology == Topology::Walled {
            return self.rows_mut()[row * pitch..][..pitch].fill(0);
        }
        for x in -1..=width {
            let source = topology.source_of((x, y), width, height as i64).map(|(x, _)| self.place((x, -1)));
            self.set_cell((x, row as i64), source.is_some_and(|(index, bit)| kept[index] & bit != 0));
        }
    }

    /// The index of the word of a cell, which may be of the rim, and its bit there.
    #[inline]
    fn place(&self, (x, y): (i64, i64)) -> (usize, u64) {
        let column = (x + 64) as usize;
        ((y + 1) as usize * self.pitch + column / 64, 1 << 63 >> (column % 64))
    }

    /// Sets a cell, which may be of the rim, and returns what that adds to the live ones.
    #[inline]
    pub fn set_cell(&mut self, cell: (i64, i64), is_alive: bool) -> i64 {
        let (index, bit) = self.place(cell);
        let was_alive = self.words[index] & bit != 0;
        self.words[index] = self.words[index] & !bit | if is_alive { bit } else { 0 };
        i64::from(is_alive) - i64::from(was_alive)
    }

    pub fn fill_rim(&mut self, topology: Topology) {
        if topology.is_plain() {
            return self.fill_plain_rim(topology == Topology::Torus);
        }
        let (width, height) = (self.size.width as i64, self.size.height as i64);
        // Unlike a loop, `for_each` goes through a chain without a test at every step.
        Topology::cells_around(width, height).for_each(|cell| {
            let source = topology.source_of(cell, width, height).map(|source| self.place(source));
            self.set_cell(cell, source.is_some_and(|(index, bit)| self.words[index] & bit != 0));
        });
    }

    /// The same a word at a time, for a torus or dead edges. Of a dead rim, a step only touches the right side.
    fn fill_plain_rim(&mut self, is_torus: bool) {
        let pitch = self.pitch;
        self.fill_sides(0..self.size.height as usize, is_torus);
        if is_torus {
            let below = self.words.len() - pitch;
            self.words.copy_within(below - pitch..below, 0);
            self.words.copy_within(pitch..2 * pitch, below);
        }
    }

    /// Fills the rim to the left and right of some `rows`, with dead cells or those at the far side.
    pub fn fill_sides(&mut self, rows: Range<usize>, are_joined: bool) {
        let (width, pitch) = (self.size.width as usize, self.pitch);
        let joined = u64::from(are_joined);
        for row in self.rows_mut()[rows.start * pitch..rows.end * pitch].chunks_exact_mut(pitch) {
            let (first_cell, last_cell) =
                (row[1] >> 63, row[1 + (width - 1) / 64] >> (63 - (width - 1) % 64));
            row[0] = last_cell & joined;
            let end = &mut row[1 + width / 64];
            *end = *end & !(u64::MAX >> (width % 64)) | (first_cell & joined) << (63 - width % 64);
        }
    }

    /// Counts the `rows` from `first_row` on, which are the generation after these.
    #[inline(always)]
    pub fn count(&self, first_row: usize, rows: &[u64]) -> Counts {
        count_columns(&self.words[(first_row + 1) * self.pitch..], rows, self.pitch, 0..self.width())
    }

    pub fn population(&self) -> u64 {
        self.population_of(0..self.size.height as usize)
    }

    pub fn population_of(&self, rows: Range<usize>) -> u64 {
        self.count(rows.start, self.rows(rows)).population
    }
}

/// The bits of a row's `word` that lie in these `columns`. Words count from the first with cells in it.
#[inline(always)]
pub(super) fn bits_within(columns: &Range<usize>, word: usize) -> u64 {
    let bits_from = |column: usize| u64::MAX.unbounded_shr(column.saturating_sub(64 * word).min(64) as u32);
    bits_from(columns.start) & !bits_from(columns.end)
}

/// Counts some `columns` of the `new_rows`, which are the generation after the first of the `old_rows`.
#[inline(always)]
pub(super) fn count_columns(
    old_rows: &[u64],
    new_rows: &[u64],
    pitch: usize,
    columns: Range<usize>,
) -> Counts {
    let mut counts = Counts::default();
    let (first, last) = (columns.start / 64, columns.end.saturating_sub(1) / 64);
    let (first_bits, last_bits) = (bits_within(&columns, first), bits_within(&columns, last));
    for (old, new) in old_rows.chunks(pitch).zip(new_rows.chunks(pitch)) {
        let mut add = |old: u64, new: u64| {
            counts.population += u64::from(new.count_ones());
            counts.births += u64::from((new & !old).count_ones());
            counts.deaths += u64::from((old & !new).count_ones());
        };
        add(old[1 + first] & first_bits, new[1 + first] & first_bits);
        if first < last {
            for (&old, &new) in old[2 + first..1 + last].iter().zip(&new[2 + first..1 + last]) {
                add(old, new);
            }
            add(old[1 + last] & last_bits, new[1 + last] & last_bits);
        }
    }
    counts
}
