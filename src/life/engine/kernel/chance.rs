//! A generation with chance. The rule makes the next rows; then some updates are taken back, and some cells are flipped.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{
    BAND_ROWS, Rimmed, StepBand,
    random_bits::{BLOCK_WORDS, Block, FEW_HITS, RandomBits},
};
use crate::{
    life::model::{board::Counts, chance::Chance},
    simd::{Isa, Task, Vector},
};

/// The random bits of a block are made from its start, so a band of narrow rows should have about so many words.
const BAND_WORDS: usize = 16 * BLOCK_WORDS;
const MOST_BAND_ROWS: usize = 8 * BAND_ROWS;

/// A [`Chance`], in the form that steps rows.
#[derive(Clone)]
pub(crate) struct ChanceKernel {
    updates: Option<RandomBits>,
    flips: Option<RandomBits>,
}

impl ChanceKernel {
    pub fn new(chance: Chance) -> Self {
        let Chance { update_rate, noise, .. } = chance;
        Self {
            updates: (update_rate < 1.0).then(|| RandomBits::new(chance.update_key(), update_rate)),
            flips: (noise > 0.0).then(|| RandomBits::new(chance.noise_key(), noise)),
        }
    }

    /// Does what `step` does, with the chance of the step from `generation` to the next. The first
    /// row is row `first_y` of the whole board, of which the step's own may be a part.
    pub fn step(&self, step: StepBand, generation: u64, first_y: u64, isa: Isa) -> Counts {
        let StepBand { board, first_row, next_rows, circuit, counts } = step;
        let band_rows = (BAND_WORDS / board.row_words()).clamp(BAND_ROWS, MOST_BAND_ROWS);
        let mut total = Counts::default();
        for (next_rows, done) in next_rows.chunks_mut(band_rows * board.pitch).zip((0..).step_by(band_rows)) {
            let first_row = first_row + done;
            StepBand { board, first_row, next_rows, circuit, counts: false }.run(isa);
            let first_y = first_y + done as u64;
            let rows = first_y..first_y + (next_rows.len() / board.pitch) as u64;
            let band = Band { board, generation, rows };
            total += isa.run(ApplyChance { kernel: self, band, first_row, next_rows, counts });
        }
        total
    }
}

/// Some `rows` of the whole board in one generation, laid out as in `board`.
struct Band<'a> {
    board: &'a Rimmed,
    generation: u64,
    rows: Range<u64>,
}

/// Changes the `next_rows` that the rule has made of the band, which starts at `first_row` of its board.
struct ApplyChance<'a> {
    kernel: &'a ChanceKernel,
    band: Band<'a>,
    first_row: usize,
    next_rows: &'a mut [u64],
    counts: bool,
}

impl Task for ApplyChance<'_> {
    type Output = Counts;

    #[inline(always)]
    fn run<V: Vector>(self) -> Counts {
        let Self { kernel, band, first_row, next_rows, counts } = self;
        let old_rows = band.board.rows(first_row..first_row + next_rows.len() / band.board.pitch);
        if let Some(updates) = &kernel.updates {
            let inverted = if updates.is_inverted { u64::MAX } else { 0 };
            band.for_each_stretch::<V>(
                updates,
                updates.is_inverted,
                #[inline(always)]
                |place, marks| {
                    let words = next_rows[place.clone()].iter_mut().zip(&old_rows[place]);
                    for ((new, old), mark) in words.zip(marks) {
                        *new = old ^ (old ^ *new) & (mark ^ inverted);
                    }
                },
            );
        }
        if let Some(flips) = &kernel.flips {
            let inverted = if flips.is_inverted { u64::MAX } else { 0 };
            band.for_each_stretch::<V>(
                flips,
                !flips.is_inverted,
                #[inline(always)]
                |place, marks| {
                    for (new, mark) in next_rows[place].iter_mut().zip(marks) {
                        *new ^= mark ^ inverted;
                    }
                },
            );
        }
        if counts { band.board.count(first_row, next_rows) } else { Counts::default() }
    }
}

impl Band<'_> {
    /// Calls `apply` with stretches of words that lie in one row: their place among those of the band, and their marked
    /// cells. If it `needs_only_marks`, words without any may be left out, and a word may come once for each.
    #[inline(always)]
    fn for_each_stretch<V: Vector>(
        &self,
        bits: &RandomBits,
        needs_only_marks: bool,
        mut apply: impl FnMut(Range<usize>, &[u64]),
    ) {
        let (row_words, block_words) = (self.board.row_words(), BLOCK_WORDS as u64);
        let words = self.rows.start * row_words as u64..self.rows.end * row_words as u64;
        let row_and_column = |word: u64| {
            let offset = (word - words.start) as usize;
            (offset / row_words, offset % row_words)
        };
        let mut block = Block::zeroed();
        for number in words.start / block_words..words.end.div_ceil(block_words) {
            let seed = bits.seed_of(self.generation, number);
            let start = number * block_words;
            if needs_only_marks && bits.is_sparse(seed) {
                let mut earlier = [usize::MAX; FEW_HITS];
                for (index, cell) in bits.hits(seed).enumerate() {
                    let word = start + cell as u64 / 64;
                    if words.contains(&word) && !earlier.contains(&cell) {
                        let (row, column) = row_and_column(word);
                        let place = self.board.word_at(row, column);
                        apply(place..place + 1, &[1 << 63 >> (cell % 64)]);
                    }
                    earlier[index] = cell;
                }
                continue;
            }
            let (first, end) = (words.start.max(start), words.end.min(start + block_words));
            bits.fill::<V>(seed, (end - start) as usize, &mut block);
            let mut marks = &block.0[(first - start) as usize..(end - start) as usize];
            let (mut row, mut column) = row_and_column(first);
            while !marks.is_empty() {
                let stretch;
                (stretch, marks) = marks.split_at(marks.len().min(row_words - column));
                let place = self.board.word_at(row, column);
                apply(place..place + stretch.len(), stretch);
                (row, column) = (row + 1, 0);
            }
        }
    }
}
