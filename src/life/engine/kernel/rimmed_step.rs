//! One generation of some rows of a [`Rimmed`] board, or of some of their columns.

use std::ops::Range;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::{
    AnyRule, Life, Polynomial, Rimmed,
    rimmed::{bits_within, count_columns},
    triples::{TripleCircuit, step_triples_by_sums},
};
use crate::{
    life::model::{board::Counts, rule::Rule},
    simd::{Isa, Task, Vector},
};

/// So many rows are stepped together.
pub(crate) const BAND_ROWS: usize = 64;

/// A rule, as [`StepBand`] runs it.
#[derive(Clone)]
pub(crate) enum BandCircuit {
    Life,
    LifeLike(Polynomial),
    /// This is the circuit of the transposed rule.
    Any(AnyRule),
}

impl BandCircuit {
    /// The most that one holds while it runs.
    pub const MOST_BYTES: u64 = 64 << 10;

    /// Only a rule that is not Life-like needs a search for its circuit.
    pub fn of(rule: Rule, isa: Isa) -> Self {
        if rule == Rule::LIFE {
            return Self::Life;
        }
        Polynomial::of(rule).map_or_else(|| Self::Any(AnyRule::of(rule.transposed(), isa)), Self::LifeLike)
    }
}

impl TripleCircuit for BandCircuit {
    #[inline(always)]
    fn step_triples<V: Vector>(
        &mut self,
        len: usize,
        triple_at: impl FnMut(usize) -> [V; 3],
        put: impl FnMut(usize, V),
    ) {
        match self {
            Self::Life => Life.step_triples(len, triple_at, put),
            Self::LifeLike(polynomial) => step_triples_by_sums(&polynomial.terms(), len, triple_at, put),
            Self::Any(any_rule) => any_rule.step_triples(len, triple_at, put),
        }
    }
}

/// The next generation of whole rows of a board whose rim is filled.
pub(crate) struct StepBand<'a> {
    pub board: &'a Rimmed,
    pub first_row: usize,
    pub next_rows: &'a mut [u64],
    pub circuit: &'a mut BandCircuit,
    /// Whether to count the new generation.
    pub counts: bool,
}

impl StepBand<'_> {
    pub fn run(self, isa: Isa) -> Counts {
        let Self { board, first_row, next_rows, circuit, counts } = self;
        let (rows, pitch, width) = (board.rows_from_above(first_row), board.pitch, board.width());
        isa.run(StepColumns { rows, next_rows, pitch, width, columns: 0..width, circuit, counts })
    }
}

/// The next generation of some columns. The other cells of `next_rows` stay as they are.
pub(crate) struct StepColumns<'a> {
    /// These start one row above the `next_rows`, and end at least one below.
    pub rows: &'a [u64],
    pub next_rows: &'a mut [u64],
    pub pitch: usize,
    pub width: usize,
    pub columns: Range<usize>,
    pub circuit: &'a mut BandCircuit,
    /// Whether to count the new cells.
    pub counts: bool,
}

impl Task for StepColumns<'_> {
    type Output = Counts;

    #[inline(always)]
    fn run<V: Vector>(self) -> Counts {
        let Self { rows, next_rows, pitch, width, columns, circuit, counts } = self;
        let vector_words = V::LANES / 64;
        // What lies past the board's width may be overwritten.
        let writable = columns.start..if columns.end == width { usize::MAX } else { columns.end };
        let mut total = Counts::default();
        for (band, next_rows) in next_rows.chunks_mut(BAND_ROWS * pitch).enumerate() {
            let rows = &rows[band * BAND_ROWS * pitch..];
            for vector in columns.start / V::LANES..columns.end.div_ceil(V::LANES) {
                let first = vector * vector_words;
                let is_whole = writable.start <= 64 * first && 64 * first + V::LANES <= writable.end;
                let mask = if is_whole { None } else { Some(mask_of::<V>(&writable, first)) };
                circuit.step_triples(
                    next_rows.len() / pitch + 2,
                    #[inline(always)]
                    |row| {
                        let words = &rows[row * pitch + first..][..vector_words + 2];
                        let before: V = pod_read_unaligned(cast_slice(&words[..vector_words]));
                        let own: V = pod_read_unaligned(cast_slice(&words[1..=vector_words]));
                        let after: V = pod_read_unaligned(cast_slice(&words[2..]));
                        [own.shift_down(1) | before.shift_up(63), own, own.shift_up(1) | after.shift_down(63)]
                    },
                    #[inline(always)]
                    |row, mut next| {
                        let words = &mut next_rows[(row - 1) * pitch + first + 1..][..vector_words];
                        if let Some(mask) = mask {
                            next = next & mask | pod_read_unaligned::<V>(cast_slice(words)).and_not(mask);
                        }
                        cast_slice_mut(words).copy_from_slice(bytes_of(&next));
                    },
                );
            }
            if counts {
                total += count_columns(&rows[pitch..], next_rows, pitch, columns.clone());
            }
        }
        total
    }
}

/// The lanes that lie in `columns`, of the vector that starts with a row's word `first`.
#[inline(always)]
fn mask_of<V: Vector>(columns: &Range<usize>, first: usize) -> V {
    let mut mask = V::zeroed();
    for (bytes, word) in bytemuck::bytes_of_mut(&mut mask).as_chunks_mut().0.iter_mut().zip(first..) {
        *bytes = bits_within(columns, word).to_ne_bytes();
    }
    mask
}
