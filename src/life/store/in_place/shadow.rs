//! A copy in memory of a small board that is updated in place.
//!
//! Passes over a small board are much shorter than the syncs that would save each. So the copy is advanced for a
//! while, and then saved whole.

use std::time::{Duration, Instant};

use super::record::OpenPass;
use crate::{
    Result,
    life::{
        engine::{Step, bounded::BoundedEngine, dense, tiles},
        model::{board::Occupancy, size::Size, survey::Survey},
        store::{Exits, Store, copies::Copies, skip_or_advance},
    },
    runtime::compute::Compute,
};

/// The board is saved after this long, or after so many times the time that saving it took.
const LEAST_INTERVAL: Duration = Duration::from_secs(1);
const INTERVAL_IN_SAVES: u32 = 10;
/// The memory must have space for so many copies.
const COPIES: u64 = 5;
/// The buffers of the passes over a small board take no more than this.
const BUFFERS_BYTES: u64 = 4 << 20;

pub(super) struct Shadow {
    copies: Copies,
    interval: Duration,
}

impl Shadow {
    /// Whether a board with so many `generations` before it should have one, with `free_bytes` of memory.
    pub fn suits(size: Size, generations: u64, free_bytes: u64) -> bool {
        generations > dense::DEEPEST && COPIES * size.bytes() + BUFFERS_BYTES <= free_bytes
    }

    pub fn new(copies: Copies) -> Self {
        Self { copies, interval: LEAST_INTERVAL }
    }

    /// Advances until it is time to save. Returns a pass with the depth and the counts.
    pub fn advance(&mut self, engine: &mut BoundedEngine, step: &Step, cx: &Compute) -> Result<OpenPass> {
        let began = Instant::now();
        let start = engine.meta.generation;
        let most = tiles::depth_within(step.most, step.left);
        let mut pass = OpenPass::new(0, 0, 0, &[]);
        while pass.depth == 0 || pass.depth < most && began.elapsed() < self.interval {
            let done = pass.depth;
            let samples: Vec<u64> =
                step.samples[pass.samples.len()..].iter().map(|offset| offset - done).collect();
            let on_progress = |fraction: f64, depth: u64| {
                (step.on_progress)(
                    (done as f64 + fraction * depth as f64) / (done + depth).max(1) as f64,
                    done + depth,
                );
            };
            let rest = Step {
                most: most - done,
                on_progress: &on_progress,
                ..Step::plain(step.left - done, &samples)
            };
            for (generation, counts) in
                skip_or_advance(engine, &mut self.copies, &rest, Exits::default(), cx)?
            {
                pass.samples.push(generation - start);
                pass.tally.counts.push(counts);
            }
            pass.depth = engine.meta.generation - start;
        }
        Ok(pass)
    }

    /// Gives all rows and their occupancy to `write`.
    pub fn save(
        &mut self,
        engine: &mut BoundedEngine,
        cx: &Compute,
        write: impl FnOnce(&[u8], Occupancy) -> Result<()>,
    ) -> Result<()> {
        let began = Instant::now();
        let size = engine.size;
        let source = self.copies.rows(engine, cx)?;
        let _lease = cx.memory.lease(size.bytes(), "saving the board")?;
        let mut rows = vec![0; size.bytes() as usize];
        source.read(0, &mut rows)?;
        let mut survey = Survey::new(size.row_bytes() as usize);
        survey.add(cx.isa, 0, &rows);
        write(&rows, survey.occupancy())?;
        self.interval = LEAST_INTERVAL.max(INTERVAL_IN_SAVES * began.elapsed());
        Ok(())
    }
}
