//! Passes over a board whose edges join rows that are far apart. It lies in memory, and goes a generation at a time.

use std::sync::Arc;

use rayon::prelude::*;

use super::{board::Bounded, place::Held};
use crate::{
    Result,
    context::Context,
    life::{
        Algorithm, LastPass, Size,
        board::Counts,
        cells::{RowSource, Source},
        engine::Step,
        kernel::{AnyRule, BAND_ROWS, Rimmed, StepBand},
        row_buffer::RowBuffer,
    },
    memory::Lease,
};

/// A pass makes about so many cell updates, so that the run is soon back to look at its clock, but never fewer generations
/// than pay for copying the board.
const PASS_UPDATES: u64 = 1 << 31;
const LEAST_DEPTH: u64 = 32;
const MOST_DEPTH: u64 = 4096;
/// A thread is worth waking for so many cells.
const THREAD_CELLS: u64 = 1 << 20;
/// What a thread holds for its circuit.
const THREAD_BYTES: u64 = 64 << 10;

struct RimmedRows {
    cells: Rimmed,
    size: Size,
    _lease: Lease,
}

impl RowSource for RimmedRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        for (row, y) in rows.chunks_exact_mut(self.size.row_bytes() as usize).zip(first_row as usize..) {
            self.cells.copy_row(y, row);
        }
        Ok(())
    }
}

impl Bounded {
    /// Returns the generations that it has made, and their counts.
    pub(super) fn advance_stitched(&mut self, step: &Step, cx: &Context) -> Result<(u64, Vec<Counts>)> {
        let size = self.size;
        let threads = (size.cells() / THREAD_CELLS).clamp(1, cx.threads as u64) as usize;
        let (mut now, mut next, _lease) = self.take_with_spare(threads, cx)?;
        let rule = self.meta.rule.transposed();
        let mut circuits: Vec<_> = (0..threads).map(|_| AnyRule::of(rule, cx.isa)).collect();
        let depth =
            (PASS_UPDATES / size.cells()).clamp(LEAST_DEPTH, MOST_DEPTH).min(step.left).min(step.most);
        let mut samples = step.samples_within(depth).iter().peekable();
        let mut all_counts = vec![];
        if samples.next_if_eq(&&0).is_some() {
            all_counts.push(Counts { population: now.cells.population(), ..Counts::default() });
        }
        let part_rows = (size.height as usize).div_ceil(threads);
        for generation in 1..=depth {
            let counts = samples.next_if_eq(&&generation).is_some();
            now.cells.fill_rim(self.meta.topology);
            let board = &now.cells;
            let step_part = |(part, (rows, any_rule)): (usize, (&mut [u64], &mut AnyRule))| {
                let mut total = Counts::default();
                for (next_rows, first_row) in
                    rows.chunks_mut(BAND_ROWS * board.pitch).zip((part * part_rows..).step_by(BAND_ROWS))
                {
                    total += cx.isa.run(StepBand { board, first_row, next_rows, any_rule, counts });
                }
                total
            };
            let total = match &mut circuits[..] {
                [only] => step_part((0, (next.rows_mut(), only))),
                all => cx.pool.install(|| {
                    let parts = next.rows_mut().par_chunks_mut(part_rows * board.pitch).zip(all).enumerate();
                    parts.map(step_part).reduce(Counts::default, |mut total, part| {
                        total += part;
                        total
                    })
                }),
            };
            if counts {
                all_counts.push(total);
            }
            std::mem::swap(&mut now.cells, &mut next);
        }
        self.place.hold(Source::Anywhere(Arc::new(now)), cx);
        self.passes.last_pass = Some(LastPass { threads, depth: 1, ..LastPass::none(Algorithm::Dense, cx) });
        (step.on_progress)(1.0, depth);
        Ok((depth, all_counts))
    }

    /// Takes the board from its place, with a second one of its size. After an error the board is still in its place.
    fn take_with_spare(&mut self, threads: usize, cx: &Context) -> Result<(RimmedRows, Rimmed, Lease)> {
        let size = self.size;
        let bytes = Rimmed::memory_bytes(size);
        let what = format!("{} cannot stream, and in memory it", self.meta.topology.name());
        let spare_bytes = bytes.saturating_add(threads as u64 * THREAD_BYTES);
        self.passes.release();
        self.place.spare = None;
        let mut buffer = RowBuffer::new(size, cx)?;
        let lease = cx
            .memory
            .lease(bytes, "")
            .map_err(|_| cx.memory.refusal(bytes.saturating_add(spare_bytes), &what))?;
        let mut cells = Rimmed::new(size);
        let mut reader = self.place.take_reader();
        buffer.pump(&mut *reader, size.height, |first_row, rows| {
            for (row, y) in rows.chunks_exact(size.row_bytes() as usize).zip(first_row as usize..) {
                cells.set_row(y, row);
            }
            Ok(())
        })?;
        reader.finish()?;
        drop(reader);
        let copy = Arc::new(RimmedRows { cells, size, _lease: lease });
        self.place.hold(Source::Anywhere(copy.clone()), cx);
        let lease = cx.memory.lease(spare_bytes, &what)?;
        self.place.move_to(Held::Gone);
        Ok((Arc::into_inner(copy).expect("only the place had it too"), Rimmed::new(size), lease))
    }
}
