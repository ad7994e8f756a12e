//! How hard a census tries. A cluster that never comes back costs a hundred times what an object does, so a board with
//! many of them is counted again by a quick census. Their number depends on the board alone, and so does that choice.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{
    Result,
    life::model::{
        size::Size,
        source::{Board, Cells},
    },
    runtime::compute::Compute,
};

/// The longest period that a quick census looks for.
pub(super) const HASTY_PERIOD: u64 = 8;
/// Any board may have so many clusters that do not come back, and one more for each so many cells or live cells.
const LEAST_PATIENCE: u64 = 32;
const CELLS_PER_FAILURE: u64 = 1 << 21;
const LIVE_CELLS_PER_FAILURE: u64 = 1 << 16;

pub(crate) enum Effort {
    /// Names only clusters that come back on their own within a few generations. All others count as unsettled.
    Quick,
    /// Follows every cluster with all that it meets, but gives up after too many failures.
    Thorough { patience: u64, failures: AtomicU64 },
}

impl Effort {
    pub fn thorough(board: &Board, cx: &Compute) -> Result<Self> {
        Ok(match &board.cells {
            Cells::Bounded(size, _) => Self::thorough_on(*size),
            Cells::Plane(pattern) => {
                Self::patient(pattern.occupancy(cx)?.population / LIVE_CELLS_PER_FAILURE)
            }
        })
    }

    /// The same for a bounded board of this `size`.
    pub(super) fn thorough_on(size: Size) -> Self {
        Self::patient(size.cells() / CELLS_PER_FAILURE)
    }

    fn patient(more_failures: u64) -> Self {
        Self::Thorough { patience: LEAST_PATIENCE + more_failures, failures: AtomicU64::new(0) }
    }

    pub fn is_hasty(&self) -> bool {
        matches!(self, Self::Quick)
    }

    pub(super) fn note_failure(&self) {
        if let Self::Thorough { failures, .. } = self {
            failures.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Whether there have been too many failures. What has been found is then only a part.
    pub fn has_given_up(&self) -> bool {
        matches!(self, Self::Thorough { patience, failures } if failures.load(Ordering::Relaxed) > *patience)
    }
}
