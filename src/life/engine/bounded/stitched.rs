//! Passes over a board whose edges join rows that are far apart. It lies in memory, and its edges go a generation at a
//! time. So does a small board with chance, to which the halos of deeper passes would add much.

use rayon::prelude::*;

use super::{interior::Part, passes::BoundedEngine};
use crate::{
    Result,
    life::{
        engine::{
            Step,
            algorithm::{Algorithm, LastPass},
            kernel::{BandCircuit, ChanceKernel, Rimmed, StepBand},
        },
        model::{
            board::{Counts, Meta},
            cells::{RowReader, RowSource},
            row_buffer::RowBuffer,
            size::Size,
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

/// A pass makes about so many cell updates, so that the run is soon back to look at its clock, but never fewer generations
/// than pay for copying the board.
const PASS_UPDATES: u64 = 1 << 31;
const LEAST_DEPTH: u64 = 128;
const MOST_DEPTH: u64 = 4096;
/// A thread is worth waking for so many cells.
const THREAD_CELLS: u64 = 1 << 20;
/// The most that a small board with chance takes, which is enough for 512x512 cells.
const MOST_CHANCE_BYTES: u64 = 96 << 10;

/// The rows of such a board, or of a [small](super::small) one, in the form in which they are advanced.
pub(crate) struct StitchedRows {
    pub(super) cells: Rimmed,
    _lease: Lease,
}

impl RowSource for StitchedRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.cells.copy_rows(first_row as usize, rows);
        Ok(())
    }
}

impl StitchedRows {
    pub(super) fn new(cells: Rimmed, lease: Lease) -> Self {
        Self { cells, _lease: lease }
    }

    /// Takes all the rows of `reader`.
    pub(super) fn fill(
        &mut self,
        reader: &mut dyn RowReader,
        size: Size,
        buffer: &mut RowBuffer,
    ) -> Result<()> {
        buffer.pump(reader, size.height, |first_row, rows| {
            self.cells.set_rows(first_row as usize, rows);
            Ok(())
        })?;
        reader.finish()
    }

    /// Advances from the generation of `meta` by `depth` more, on a thread for each of the `circuits`, and returns the counts of the `samples`.
    pub(super) fn advance(
        &mut self,
        next: &mut Rimmed,
        meta: Meta,
        circuits: &mut [BandCircuit],
        depth: u64,
        samples: &[u64],
        cx: &Compute,
    ) -> Vec<Counts> {
        let mut all_counts = vec![];
        if samples.first() == Some(&0) {
            all_counts.push(Counts { population: self.cells.population(), ..Counts::default() });
        }
        let chance = meta.chance.map(ChanceKernel::new);
        let (pitch, width) = (self.cells.pitch, self.cells.width());
        let height = next.rows_mut().len() / pitch;
        let part_rows = height.div_ceil(circuits.len());
        let part_words = part_rows * pitch;
        let part = |number: usize| Part {
            rows: part_rows.min(height - number * part_rows),
            width,
            pitch,
            isa: cx.isa,
        };
        let is_sampled = |generation: u64| samples.binary_search(&generation).is_ok();
        let has_interior =
            chance.is_none() && part(height.div_ceil(part_rows) - 1).is_worth_an_interior(depth);
        let mut interior_counts = vec![];
        for generation in 1..=depth {
            // The generations since the interior was last level with the edges.
            let lead = ((generation - 1) % Part::MOST_LEAD) as usize + 1;
            if has_interior && lead == 1 {
                let counted: Vec<_> =
                    (generation..=depth).take(Part::MOST_LEAD as usize).map(is_sampled).collect();
                let both =
                    self.cells.rows_mut().chunks_mut(part_words).zip(next.rows_mut().chunks_mut(part_words));
                interior_counts = on_threads(both, circuits, cx, |number, (now, next), circuit| {
                    part(number).advance_interior([now, next], &counted, circuit)
                });
            }
            self.cells.fill_rim(meta.topology);
            let (board, counts) = (&self.cells, is_sampled(generation));
            let step_part = |number: usize, next_rows: &mut [u64], circuit: &mut BandCircuit| {
                let first_row = number * part_rows;
                let step = StepBand { board, first_row, next_rows, circuit, counts };
                match &chance {
                    Some(chance) => {
                        chance.step(step, meta.generation + generation - 1, first_row as u64, cx.isa)
                    }
                    None if has_interior => part(number).step_edges(step, lead),
                    None => step.run(cx.isa),
                }
            };
            let mut total = Counts::default();
            match &mut *circuits {
                [only] => total += step_part(0, next.rows_mut(), only),
                all => on_threads(next.rows_mut().chunks_mut(part_words), all, cx, step_part)
                    .into_iter()
                    .for_each(|part| total += part),
            }
            if counts {
                interior_counts.iter().for_each(|part| total += part[lead - 1]);
                all_counts.push(total);
            }
            std::mem::swap(&mut self.cells, next);
        }
        all_counts
    }
}

/// Gives `work` each of the `parts` with its number and a circuit, each on a thread of its own if there are several.
fn on_threads<P: Send, T: Send>(
    parts: impl Iterator<Item = P>,
    circuits: &mut [BandCircuit],
    cx: &Compute,
    work: impl Fn(usize, P, &mut BandCircuit) -> T + Sync,
) -> Vec<T> {
    let tasks: Vec<_> = parts.zip(circuits).enumerate().collect();
    let run = |(number, (part, circuit))| work(number, part, circuit);
    if tasks.len() == 1 {
        return tasks.into_iter().map(run).collect();
    }
    cx.pool.install(|| tasks.into_par_iter().map(run).collect())
}

impl BoundedEngine {
    /// Whether the board is advanced as [`StitchedRows`], and not in passes over rows that stream or that ranks share.
    pub fn is_stitched(&self, is_shared: bool) -> bool {
        let is_small = !self.size.is_empty() && Rimmed::memory_bytes(self.size) <= MOST_CHANCE_BYTES;
        let is_left_to_it = !is_shared && self.tuning().depth.is_none();
        self.meta.topology.joins_far_rows() || self.meta.chance.is_some() && is_small && is_left_to_it
    }

    fn stitching_threads(&self, cx: &Compute) -> usize {
        (self.size.cells() / THREAD_CELLS).clamp(1, cx.threads as u64) as usize
    }

    /// What a pass needs beside its [`StitchedRows`].
    fn stitching_bytes(&self, cx: &Compute) -> u64 {
        Rimmed::memory_bytes(self.size)
            .saturating_add(self.stitching_threads(cx) as u64 * BandCircuit::MOST_BYTES)
    }

    fn why_in_memory(&self) -> String {
        match self.meta.topology {
            topology if topology.joins_far_rows() => {
                format!("{} cannot stream, and in memory it", topology.name())
            }
            _ => "the board".into(),
        }
    }

    /// Reads the board from the reader that `open` gives, once it is known to fit.
    pub fn read_stitched(
        &mut self,
        open: impl FnOnce() -> Box<dyn RowReader>,
        cx: &Compute,
    ) -> Result<StitchedRows> {
        let size = self.size;
        let bytes = Rimmed::memory_bytes(size);
        self.release();
        let mut buffer = RowBuffer::new(size, cx)?;
        let refusal =
            || cx.memory.refusal(bytes.saturating_add(self.stitching_bytes(cx)), self.why_in_memory());
        let lease = cx.memory.try_lease(bytes).ok_or_else(refusal)?;
        let mut rows = StitchedRows::new(Rimmed::new(size), lease);
        rows.fill(&mut *open(), size, &mut buffer)?;
        Ok(rows)
    }

    /// Returns the generations that it has made, and their counts. After an error the rows are as they were.
    pub fn advance_stitched(
        &mut self,
        now: &mut StitchedRows,
        step: &Step,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        let size = self.size;
        let threads = self.stitching_threads(cx);
        let _lease = cx.memory.lease(self.stitching_bytes(cx), self.why_in_memory())?;
        let mut circuits = vec![BandCircuit::of(self.meta.rule, cx.isa); threads];
        let depth =
            (PASS_UPDATES / size.cells()).clamp(LEAST_DEPTH, MOST_DEPTH).min(step.left).min(step.most);
        let next = &mut Rimmed::new(size);
        let all_counts = now.advance(next, self.meta, &mut circuits, depth, step.samples, cx);
        self.last_pass = Some(LastPass { threads, depth: 1, ..LastPass::none(Algorithm::Dense, cx) });
        (step.on_progress)(1.0, depth);
        Ok((depth, all_counts))
    }
}
