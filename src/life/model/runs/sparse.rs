//! A large bounded board with few live cells. It is kept as runs, so that it costs their number and not its area.

use super::{Kept, PackedRuns, RunsToRows};
use crate::{
    Error, Result,
    life::model::{cells::RowReader, size::Size},
    runtime::compute::Compute,
};

/// A board of up to so many cells costs little as rows.
const MOST_SMALL_CELLS: u64 = 1 << 22;
/// A run costs about as much as so many cells of rows.
const CELLS_PER_RUN: u64 = 4096;

/// The live cells of a bounded board. Its top-left cell is (0, 0).
#[derive(Clone)]
pub(crate) struct SparseCells {
    pub runs: PackedRuns,
    /// A reader of its rows leases its buffers here.
    cx: Compute,
}

impl SparseCells {
    /// The `runs` lie on the board.
    pub fn new(runs: PackedRuns, cx: &Compute) -> Self {
        Self { runs, cx: cx.clone() }
    }

    /// Whether a board of `size` with so many runs is cheaper as runs than as rows.
    pub fn suits(size: Size, runs: u64) -> bool {
        size.cells() > MOST_SMALL_CELLS && runs <= size.cells() / CELLS_PER_RUN
    }

    /// The reader takes its memory now, before a pass is planned in all that is left.
    pub fn rows(self, size: Size) -> Box<dyn RowReader> {
        let Self { runs, cx } = &self;
        match runs.reader(cx).and_then(|reader| RunsToRows::new("the board", reader, size, (0, 0), cx)) {
            Ok(rows) => Box::new(rows),
            Err(refusal) => Box::new(Refused(refusal)),
        }
    }
}

/// A reader for which there was no memory.
struct Refused(Error);

impl RowReader for Refused {
    fn read(&mut self, _: &mut [u8]) -> Result<()> {
        Err(self.0.clone())
    }
}
