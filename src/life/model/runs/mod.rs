//! Runs of live cells, as the pattern formats read and write them: kept, sorted, and to and from rows.

mod combine;
mod packed;
mod raster;
mod sort;
mod sparse;

pub(crate) use combine::combine;
pub(crate) use packed::{PackedRuns, RunPacker};
pub(crate) use raster::{RowsToRuns, RunsToRows, Scanner, check_on_board, pair_up, set_bits, store_rows};
pub(crate) use sort::Sorter;
pub(crate) use sparse::SparseCells;

use super::{
    board::Occupancy,
    cells::{Pattern, Run, RunReader},
};
use crate::{Result, runtime::compute::Compute};

/// The most live cells in the formats that cost time for each. A few bytes of input can ask for any number.
pub(crate) const MOST_LISTED_CELLS: u64 = 1 << 36;
/// Runs travel about this many at a time.
pub(crate) const BATCH_RUNS: usize = 1024;
/// What a reader or writer of runs leases for its batches and its bytes.
pub(crate) const BUFFER_BYTES: u64 = 96 << 10;

/// The column after a run's last.
#[inline]
pub(crate) fn end_of(run: &Run) -> i64 {
    run.x.wrapping_add_unsigned(run.len)
}

#[inline]
pub(crate) fn occupancy_of(run: &Run) -> Occupancy {
    Occupancy::of(run.len, run.x..end_of(run), run.y..run.y + 1)
}

/// A pattern whose readers can outlive it.
pub(crate) trait Kept: Pattern {
    fn reader(&self, cx: &Compute) -> Result<Box<dyn RunReader>>;
}

/// Takes runs in the order, and with the guarantees, of a [`RunReader`].
pub(crate) trait RunWriter: Send {
    fn write(&mut self, runs: &[Run]) -> Result<()>;
    fn commit(self: Box<Self>) -> Result<()>;
}

/// Hands all that `reader` has left to `take`.
pub(crate) fn pour(
    reader: &mut dyn RunReader,
    cx: &Compute,
    mut take: impl FnMut(&[Run]) -> Result<()>,
) -> Result<()> {
    while let runs @ [_, ..] = reader.read()? {
        cx.check()?;
        take(runs)?;
    }
    Ok(())
}
