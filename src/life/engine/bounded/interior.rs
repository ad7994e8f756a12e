//! Takes the inside of a large [stitched](super::stitched) board through many generations while it is in the cache.
//!
//! After g generations, a cell that lies g or more from every edge owes nothing to the rim. So that *interior* goes ahead, and
//! shrinks by a cell a generation. The edges then catch up, a generation at a time:
//!
//! ```text
//! generation 3    e e e i i i i e e e        i is made first, and e afterwards
//! generation 2    e e i i i i i i e e
//! generation 1    e i i i i i i i i e
//! ```
//!
//! Even generations share one copy of the board, and odd ones another. That is enough, since the two outer cells of each
//! generation's interior, which the edges need, are not overwritten by the interior of the next but one.

use std::ops::Range;

use crate::{
    life::{
        engine::kernel::{BAND_ROWS, BandCircuit, StepBand, StepColumns},
        model::board::Counts,
    },
    simd::Isa,
};

/// The edges take a vector on each side of a row, which must be a small part of it.
const LEAST_WIDTH: usize = if cfg!(test) { 2 * Part::MOST_LEAD as usize + 1 } else { 4096 };
/// Fewer words than these stay in a core's cache anyway.
const LEAST_WORDS: usize = if cfg!(test) { 0 } else { 1 << 16 };

/// One thread's rows. Its top and bottom count as edges too.
pub(super) struct Part {
    pub rows: usize,
    pub width: usize,
    pub pitch: usize,
    pub isa: Isa,
}

impl Part {
    /// The most generations by which the interior goes ahead. Tests take few, so that their small boards have an interior.
    pub const MOST_LEAD: u64 = if cfg!(test) { 5 } else { 32 };

    pub fn is_worth_an_interior(&self, generations: u64) -> bool {
        let is_large = self.width >= LEAST_WIDTH && self.rows * self.pitch > LEAST_WORDS;
        is_large && self.rows > 2 * Self::MOST_LEAD as usize && generations > 1
    }

    /// Makes a generation of the interior for each of `counted`, and returns their counts. The first of the two `copies` of
    /// these rows has the generation to start from.
    pub fn advance_interior(
        &self,
        copies: [&mut [u64]; 2],
        counted: &[bool],
        circuit: &mut BandCircuit,
    ) -> Vec<Counts> {
        let Self { width, pitch, isa, .. } = *self;
        let [even, odd] = copies;
        let mut all_counts = vec![Counts::default(); counted.len()];
        for top in (0..self.rows).step_by(BAND_ROWS) {
            for (lead, (&counts, total)) in (1..).zip(counted.iter().zip(&mut all_counts)) {
                // Each generation lies a row higher than the one before, whose rows it needs.
                let first = top.saturating_sub(lead).max(lead);
                let end = (top + BAND_ROWS).min(self.rows).saturating_sub(lead);
                if first < end {
                    let (from, to) = if lead % 2 == 1 { (&*even, &mut *odd) } else { (&*odd, &mut *even) };
                    let (rows, next_rows) =
                        (&from[(first - 1) * pitch..], &mut to[first * pitch..end * pitch]);
                    let columns = lead..width - lead;
                    *total +=
                        isa.run(StepColumns { rows, next_rows, pitch, width, columns, circuit, counts });
                }
            }
        }
        all_counts
    }

    /// Does the part of `step` that lies within `lead` of an edge.
    pub fn step_edges(&self, step: StepBand, lead: usize) -> Counts {
        let Self { width, pitch, isa, .. } = *self;
        let StepBand { board, first_row, next_rows, circuit, counts } = step;
        let mut total = Counts::default();
        let mut step_area = |own_rows: Range<usize>, columns: Range<usize>| {
            let rows = board.rows_from_above(first_row + own_rows.start);
            let next_rows = &mut next_rows[own_rows.start * pitch..own_rows.end * pitch];
            total += isa.run(StepColumns { rows, next_rows, pitch, width, columns, circuit, counts });
        };
        step_area(0..lead, 0..width);
        step_area(self.rows - lead..self.rows, 0..width);
        // The end of one row and the start of the next lie close together, so both sides go band by band.
        for first in (lead..self.rows - lead).step_by(BAND_ROWS) {
            let band = first..(first + BAND_ROWS).min(self.rows - lead);
            step_area(band.clone(), 0..lead);
            step_area(band, width - lead..width);
        }
        total
    }
}
