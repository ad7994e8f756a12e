//! What a simulation asks of the engine that has its board.

use super::{
    LastPass, Size,
    board::{Counts, Meta},
    cells::Board,
    outlet::Outlet,
};
use crate::{Progress, Result, context::Context};

/// Counts, each with its generation.
pub(crate) type Samples = Vec<(u64, Counts)>;

/// A board, and a way to advance it. In a shared job, all ranks call each method that takes a context together.
pub(crate) trait Engine: Send {
    fn meta(&self) -> Meta;

    /// The size is `None` on the infinite plane.
    fn size(&self) -> Option<Size>;

    /// Makes one pass, and returns the samples that it reached.
    fn pass(&mut self, step: Step, cx: &Context) -> Result<Samples>;

    /// The board as it is now, which can be read any number of times.
    fn board(&mut self, cx: &Context) -> Result<Board<'_>>;

    /// Gives the board to `outlet`. A board that still lies in a pipe is used up by this.
    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()>;

    /// A checksum of the cells, generation, rule and edges. It reads and so verifies the board, as `write` does.
    fn fingerprint(&mut self, cx: &Context) -> Result<u64>;

    /// The fingerprint that checkpoints of version 1 have, where that is another one.
    fn older_fingerprint(&mut self, _cx: &Context) -> Result<Option<u64>> {
        Ok(None)
    }

    /// A copy that can be advanced on its own.
    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>>;

    /// What the passes so far have used and found.
    fn findings(&self, cx: &Context) -> Findings;

    /// Goes on from `board`, which is the [checkpoint](Step::checkpoint) that the last pass has filled.
    fn go_on_from(&mut self, _board: Board<'static>, _cx: &Context) {}

    /// The disk that `generations` will take between passes, if that is known beforehand.
    fn scratch_need(&mut self, _generations: u64, _cx: &Context) -> Result<Option<ScratchNeed>> {
        Ok(None)
    }

    fn condition(&self) -> Condition {
        Condition::Whole
    }
}

/// What one pass is asked to do.
pub(crate) struct Step<'a> {
    /// The generations until the board is next needed whole. The engine does some of them, and at least one.
    pub left: u64,
    /// The most that this pass may do.
    pub most: u64,
    /// The generations to count if the pass reaches them, as ascending offsets from 0.
    pub samples: &'a [u64],
    /// This takes the board if the pass does all that is `left`.
    pub output: Option<&'a mut Outlet>,
    /// This takes the board if it would otherwise go to scratch.
    pub checkpoint: Option<&'a mut Outlet>,
    /// This hears how far the pass is, as a fraction, with its depth.
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl Step<'_> {
    /// A step that only advances and counts.
    pub fn plain(left: u64, samples: &[u64]) -> Step<'_> {
        Step { left, most: left, samples, output: None, checkpoint: None, on_progress: &|_, _| {} }
    }

    /// The samples that a pass of `depth` reaches.
    pub fn samples_within(&self, depth: u64) -> &[u64] {
        &self.samples[..self.samples.partition_point(|&offset| offset <= depth)]
    }

    /// The most generations that are whole turns of `period`, and pass no sample.
    pub fn whole_turns(&self, period: u64) -> u64 {
        let uncounted =
            self.samples.first().map_or(self.left, |sample| self.left.min(sample.saturating_sub(1)));
        uncounted - uncounted % period
    }

    /// Gives each of `counts` its generation, for a pass that started at `generation`.
    pub fn dated(&self, generation: u64, counts: Vec<Counts>) -> Samples {
        self.samples.iter().map(|offset| generation + offset).zip(counts).collect()
    }
}

/// What an engine knows of its board without reading it.
pub(crate) struct Findings {
    pub last_pass: LastPass,
    pub population: Option<u64>,
    /// The part of the board that is still being computed.
    pub awake_share: Option<f64>,
    pub recurrence: Recurrence,
}

impl Findings {
    /// Adds these to the `progress` of a pass that has `made` so many generations from generation `from`.
    pub fn added_to(&self, progress: Progress, from: u64, made: f64) -> Progress {
        let generation = Some(from.saturating_add(made as u64));
        Progress { generation, population: self.population, awake_share: self.awake_share, ..progress }
    }
}

/// What an engine knows of whether its board repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recurrence {
    Unknown,
    /// If it goes on like this, the engine will notice any period by itself, though late.
    Watched,
    /// The board will be as it is now after so many generations, and perhaps after fewer.
    After(u64),
}

pub(crate) struct ScratchNeed {
    /// There are 0, 1 or 2 copies at a time.
    pub copies: u64,
    pub copy_bytes: u64,
}

/// How far an engine has come with overwriting the file that its board came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    /// The file is a board.
    Whole,
    /// All rows are of one generation, but the file is no board until [`Engine::write`] has closed it.
    Open,
    /// A pass is unfinished. Nothing can be read until the next run has finished it.
    Torn,
}
