//! Stores keep a board between passes, and do not compute. Each lends its rows to the engine for a pass, and takes the new ones.
//!
//! ```text
//! copies       in memory, in scratch or in a checkpoint; a band for each rank
//! in_place     in the board's own file, under a journal
//! ranks        the calls that all ranks make together in a pass
//! board        an engine with its store, which is what runs and simulations hold
//! small_job    how far a board can go before it needs threads and the whole budget
//! trial        how long a generation takes, by the first rows
//! writer       where a board goes when it leaves: an output, a checkpoint or a fingerprint
//! ```

mod board;
pub(crate) mod checkpoint;
mod copies;
mod fingerprint;
mod in_place;
mod ranks;
mod save;
mod small_job;
mod trial;
mod writer;

use std::sync::Arc;

pub(crate) use self::{
    board::StoredBoard,
    copies::OldBoard,
    fingerprint::Fingerprint,
    in_place::{InPlace, journal_path},
    save::{BoardFile, save},
    small_job::{grow_unless_small, small_generations},
    writer::BoardWriter,
};
use crate::{
    Result,
    life::{
        engine::{Samples, Step, bounded::BoundedEngine, tiles::TileField},
        model::{cells::RowSource, source::Source},
    },
    runtime::compute::Compute,
};

/// Where the rows of a bounded board lie. In a shared job, all ranks call each method together.
pub(crate) trait Store: Send {
    /// Has `engine` make one pass over the rows, and keeps the new ones. Returns the samples that it reached.
    fn advance(
        &mut self,
        engine: &mut BoundedEngine,
        step: &Step,
        exits: Exits,
        cx: &Compute,
    ) -> Result<Samples>;

    /// The rows as they are now, which can be read any number of times.
    fn rows(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Arc<dyn RowSource>>;

    /// Gives the board to `writer`. A board that still lies in a pipe is used up by this.
    fn write(&mut self, engine: &mut BoundedEngine, writer: &mut BoardWriter, cx: &Compute) -> Result<()>;

    /// A store with the same rows, for a board that goes its own way.
    fn try_clone(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Box<dyn Store>>;

    /// The tiles that hold the board, if they do and no other board shares them.
    fn tiles(&mut self) -> Option<&mut TileField> {
        None
    }

    /// Whether tiles hold the board, which another may share.
    fn is_in_tiles(&self) -> bool {
        false
    }

    /// Takes the board into [`tiles`](Self::tiles), if the memory has room for them.
    fn move_into_tiles(&mut self, _engine: &mut BoundedEngine, _cx: &Compute) -> Result<()> {
        Ok(())
    }

    /// The rows, if they lie in memory and no other board shares them.
    fn own_rows(&mut self) -> Option<&mut [u8]> {
        None
    }

    /// Goes on from the rows of the [checkpoint](Exits::checkpoint) that the last pass has filled.
    fn go_on_from(&mut self, _source: Source) {}

    /// Returns to the board from before the pass that gave it to the [output](Exits::output), if there was such a pass and
    /// old boards are [kept](OldBoard::Kept).
    fn take_back_from_output(&mut self, _engine: &mut BoundedEngine) {}

    /// Whether passes have to write the board to a disk.
    fn waits_on_disk(&self, engine: &BoundedEngine, cx: &Compute) -> bool;

    /// The scratch that `generations` will take between passes.
    fn scratch_need(&mut self, _engine: &mut BoundedEngine, _generations: u64, _cx: &Compute) -> ScratchNeed {
        ScratchNeed::default()
    }

    /// The live cells after the last pass, if it has counted them.
    fn population(&self) -> Option<u64> {
        None
    }

    fn condition(&self) -> Condition {
        Condition::Whole
    }
}

/// Where a pass may put the board instead of in its store, which saves a copy.
#[derive(Default)]
pub(crate) struct Exits<'a> {
    /// This takes the board if the pass does all that is left of its step. No deadline ends such a pass.
    pub output: Option<&'a mut BoardWriter>,
    /// This takes the board if it would otherwise go to scratch.
    pub checkpoint: Option<&'a mut BoardWriter>,
}

#[derive(Default)]
pub(crate) struct ScratchNeed {
    /// There are 0, 1 or 2 copies at a time.
    pub copies: u64,
    pub copy_bytes: u64,
}

/// How far a store has come with overwriting the file that its board came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    /// The file is a board.
    Whole,
    /// All rows are of one generation, but the file is no board until [`Store::write`] has closed it.
    Open,
    /// A pass is unfinished. Nothing can be read until the next run has finished it.
    Torn,
}

/// Skips whole periods, which no store need hear of, or else makes a pass.
fn skip_or_advance(
    engine: &mut BoundedEngine,
    store: &mut dyn Store,
    step: &Step,
    exits: Exits,
    cx: &Compute,
) -> Result<Samples> {
    if engine.skip_periods(step) { Ok(vec![]) } else { store.advance(engine, step, exits, cx) }
}
