//! How cells travel between formats, engines and observers.
//!
//! A bounded board travels as rows, laid out as in raw PBM: a bit a cell, most significant first, each row
//! padded with zero bits to a whole byte. Buffers hold whole rows. The infinite plane travels as runs, and so
//! does a large board with few live cells, until somebody asks for its rows.

use std::{any::Any, ops::Range};

use super::{board::Occupancy, cell_sum::RunSum};
use crate::{Result, runtime::compute::Compute};

/// Rows that any thread can read, in any order and any number of times.
pub(crate) trait RowSource: Send + Sync {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()>;

    /// Fills `parts` with only these `bytes` of each row from `first_row` on, and adds nothing to a checksum. Pad bits may be
    /// set. Returns false if it can only read whole rows.
    fn read_columns(&self, _first_row: u64, _bytes: Range<u64>, _parts: &mut [u8]) -> Result<bool> {
        Ok(false)
    }

    /// Whether to keep it is cheaper than to list its live cells: it takes no memory, never changes and has many.
    fn is_worth_keeping(&self) -> bool {
        false
    }

    /// In a shared job, this rank will read these rows, and answers for their checksum alone.
    fn answer_for(&self, _own_rows: Range<u64>) {}

    /// This rank's share of the checksum, once it has read all the rows that it answers for.
    fn checksum_share(&self) -> Option<u64> {
        None
    }

    /// Reports damage that only shows once every row has been read. It takes the XOR of all ranks' shares.
    fn verify(&self, _checksum_share: Option<u64>) -> Result<()> {
        Ok(())
    }

    /// Verifies rows that this process has read alone.
    fn finish(&self) -> Result<()> {
        self.verify(self.checksum_share())
    }
}

/// [`RowSource::read_columns`] for rows that lie one after another. `read_at` takes an offset from the start of row 0.
pub(crate) fn read_each_part(
    row_bytes: u64,
    first_row: u64,
    bytes: Range<u64>,
    parts: &mut [u8],
    read_at: impl Fn(u64, &mut [u8]) -> Result<()>,
) -> Result<bool> {
    let part_bytes = bytes.end - bytes.start;
    let piece_bytes = if part_bytes == row_bytes { parts.len() } else { part_bytes as usize };
    for (piece, row) in parts.chunks_mut(piece_bytes.max(1)).zip(first_row..) {
        read_at(row * row_bytes + bytes.start, piece)?;
    }
    Ok(true)
}

/// Rows that can be read once, from the top down.
pub(crate) trait RowReader: Send {
    fn read(&mut self, rows: &mut [u8]) -> Result<()>;

    /// Call it after the last row: it reports damage, and whatever should not follow.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Takes each row once, from the top down. A board without cells gets `commit` alone.
pub(crate) trait RowWriter: Send {
    fn write(&mut self, rows: &[u8]) -> Result<()>;

    /// Call it after the last row. An output that is dropped instead does not appear.
    fn commit(self: Box<Self>) -> Result<()>;
}

/// `len` live cells side by side, from (`x`, `y`) rightward.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    pub y: i64,
    pub x: i64,
    pub len: u64,
}

/// Gives runs sorted by y and then x. None is empty, and none overlaps or touches another in its row,
/// so equal patterns give equal runs.
pub(crate) trait RunReader: Send {
    /// The next runs, some thousands at most; none only at the end.
    fn read(&mut self) -> Result<&[Run]>;

    /// The same for a caller that makes rows. Cells that are at hand as bits are first offered to `draw`, and those that it
    /// takes are left out of the runs.
    fn read_or_draw(&mut self, _draw: &mut DrawBits) -> Result<&[Run]> {
        self.read()
    }
}

/// Gets the place and the length of a part of a row, and its cells as bits. Returns whether it has taken them.
pub(crate) type DrawBits<'a> = dyn FnMut(Run, &[u8]) -> bool + 'a;

/// The live cells of the infinite plane, all within [`COORDINATE_LIMIT`](super::size::COORDINATE_LIMIT).
/// They can be read any number of times.
pub(crate) trait Pattern: Send + Sync {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy>;
    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>>;

    /// Itself, if it is held in a form that has quicker ways than a list of its cells, as a quadtree has.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// The [sum](super::cell_sum) over its cells.
    fn cell_sum(&self, cx: &Compute) -> Result<u64> {
        let mut reader = self.runs(cx)?;
        let mut sum = RunSum::new();
        while let runs @ [_, ..] = reader.read()? {
            cx.check()?;
            for run in runs {
                sum.add(run.x, run.y, run.len);
            }
        }
        Ok(sum.total())
    }
}

impl<P: Pattern + ?Sized> Pattern for &P {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        (**self).occupancy(cx)
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        (**self).runs(cx)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        (**self).as_any()
    }

    fn cell_sum(&self, cx: &Compute) -> Result<u64> {
        (**self).cell_sum(cx)
    }
}
