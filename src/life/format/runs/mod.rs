//! Runs of live cells, as the pattern formats read and write them: kept, sorted, and to and from rows.

mod raster;
mod sort;
mod stored;

pub(super) use raster::{RowsToRuns, RunsToRows, Scanner, pair_up, store_rows};
pub(super) use sort::Sorter;
pub(super) use stored::{Store, Stored};

use crate::{
    Result,
    context::Context,
    life::cells::{Pattern, Run, RunReader},
};

/// Runs travel about this many at a time.
pub(super) const BATCH_RUNS: usize = 1024;
/// What a reader or writer of runs leases for its batches and its bytes.
pub(super) const BUFFER_BYTES: u64 = 96 << 10;

/// The column after a run's last.
#[inline]
pub(super) fn end_of(run: &Run) -> i64 {
    run.x.wrapping_add_unsigned(run.len)
}

/// A pattern whose readers can outlive it.
pub(super) trait Kept: Pattern {
    fn reader(&self, cx: &Context) -> Result<Box<dyn RunReader>>;
}

/// Takes runs in the order, and with the guarantees, of a [`RunReader`].
pub(super) trait RunWriter: Send {
    fn write(&mut self, runs: &[Run]) -> Result<()>;
    fn commit(self: Box<Self>) -> Result<()>;
}

/// Hands all that `reader` has left to `take`.
pub(super) fn pour(
    reader: &mut dyn RunReader,
    cx: &Context,
    mut take: impl FnMut(&[Run]) -> Result<()>,
) -> Result<()> {
    while let runs @ [_, ..] = reader.read()? {
        cx.check()?;
        take(runs)?;
    }
    Ok(())
}
