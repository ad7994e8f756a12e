//! Engines advance boards, and do nothing else. They get a [`Compute`], and so know no path, file, rank or option.
//!
//! ```text
//! plane     the infinite plane, in tiles or in hashlife. It holds its own cells.
//! bounded   passes over rows that a store holds, by the dense method or by tiles
//! sparse    a large bounded board with few live cells, as the plane, in tiles or as a set of cells
//! tiles     the sleeping tiles in which both compute only what moves
//! pass      what the two methods of a bounded board share: the unit of work, and its ends
//! kernel    the circuits, and the loops that run them over vectors
//! ```
//!
//! A bounded board changes between the dense method and tiles by the planners' prices, and the plane between tiles and
//! HashLife by timing both. No result depends on the choice.

pub(crate) mod algorithm;
pub(crate) mod bounded;
pub(crate) mod dense;
pub(crate) mod hashlife;
pub(crate) mod kernel;
pub(crate) mod pass;
pub(crate) mod plane;
pub(crate) mod sparse;
#[cfg(test)]
mod tests;
pub(crate) mod tiles;

use super::{
    engine::algorithm::LastPass,
    model::{
        board::{Counts, Meta},
        size::{Rect, Size},
        source::Board,
    },
};
use crate::{Progress, Result, runtime::compute::Compute};

/// Counts, each with its generation.
pub(crate) type Samples = Vec<(u64, Counts)>;

/// A board with the means to advance it.
pub(crate) trait Engine: Send {
    fn meta(&self) -> Meta;

    /// The size is `None` on the infinite plane.
    fn size(&self) -> Option<Size>;

    /// Makes one pass, and returns the samples that it reached.
    fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples>;

    /// The board as it is now, which can be read any number of times.
    fn board(&mut self, cx: &Compute) -> Result<Board<'_>>;

    /// A copy that can be advanced on its own.
    fn try_clone(&mut self, cx: &Compute) -> Result<Box<dyn Engine>>;

    /// Sets cells where they lie, each given as x, y and whether it lives, and returns what they add to the population.
    /// If it cannot, the caller makes a new board with all of them, since some may be set.
    fn set_cells(&mut self, _cells: &[(i64, i64, bool)], _cx: &Compute) -> Option<i64> {
        None
    }

    /// Rows in memory that hold all of `rect`, with the rectangle that they cover. The caller may change the cells in `rect`.
    fn rows_to_edit(&mut self, _rect: Rect) -> Option<(Rect, &mut [u8])> {
        None
    }

    /// The live cells, if it can count them without reading the whole board.
    fn population(&mut self, _cx: &Compute) -> Option<u64> {
        None
    }

    /// What the passes so far have used and found.
    fn findings(&self, cx: &Compute) -> Findings;
}

/// What one pass is asked to do.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    /// The generations until the board is next needed whole. The engine does some of them, and at least one.
    pub left: u64,
    /// The most that this pass may compute.
    pub most: u64,
    /// The generations to count if the pass reaches them, as ascending offsets from 0.
    pub samples: &'a [u64],
    /// This hears how far the pass is, as a fraction, with its depth.
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl Step<'_> {
    /// A step that only advances and counts.
    pub fn plain(left: u64, samples: &[u64]) -> Step<'_> {
        Step { left, most: left, samples, on_progress: &|_, _| {} }
    }

    /// The samples that a pass of `depth` reaches.
    pub fn samples_within(&self, depth: u64) -> &[u64] {
        &self.samples[..self.samples.partition_point(|&offset| offset <= depth)]
    }

    /// Gives each of `counts` its generation, for a pass that started at `generation`.
    pub fn dated(&self, generation: u64, counts: Vec<Counts>) -> Samples {
        self.samples.iter().map(|offset| generation + offset).zip(counts).collect()
    }
}

/// The generations that a board with this `period` can skip, if there are any: as many whole periods as fit in what is
/// `left`, and end before the generation that is next to be counted.
pub(crate) fn whole_periods(period: u64, left: u64, next_sample: Option<u64>) -> Option<u64> {
    let uncounted = next_sample.map_or(left, |sample| left.min(sample.saturating_sub(1)));
    Some(uncounted - uncounted.checked_rem(period)?).filter(|&generations| generations > 0)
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
