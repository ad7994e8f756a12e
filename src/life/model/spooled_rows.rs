//! Rows that could be read only once, kept so that they can be read anywhere.

use std::ops::Range;

use super::{
    cells::{RowReader, RowSource, read_each_part},
    row_buffer::RowBuffer,
    size::Size,
};
use crate::{
    Result,
    runtime::{compute::Compute, memory::Share, spool::Spool},
};

/// The rows of a stream, kept in memory while they are few and in scratch beyond that.
pub(crate) struct SpooledRows {
    spool: Spool,
    row_bytes: u64,
}

impl SpooledRows {
    /// The `spool` has all rows of a board of this `size`.
    pub fn new(spool: Spool, size: Size) -> Self {
        Self { spool, row_bytes: size.row_bytes() }
    }

    pub fn of(reader: &mut dyn RowReader, size: Size, cx: &Compute) -> Result<Self> {
        let memory_bytes = cx.memory.share(Share::SpooledRows);
        if size.bytes() > memory_bytes {
            cx.scratch.check_room("the rows of this board", size.bytes().into())?;
        }
        let mut spool = Spool::new(memory_bytes, cx);
        RowBuffer::new(size, cx)?.pump(reader, size.height, |first_row, rows| {
            cx.progress(first_row as f64, Some(size.height as f64), "rows");
            spool.push(rows)
        })?;
        reader.finish()?;
        Ok(Self::new(spool, size))
    }
}

impl RowSource for SpooledRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.spool.read_at(first_row * self.row_bytes, rows)
    }

    fn read_columns(&self, first_row: u64, bytes: Range<u64>, parts: &mut [u8]) -> Result<bool> {
        read_each_part(self.row_bytes, first_row, bytes, parts, |offset, part| {
            self.spool.read_at(offset, part)
        })
    }
}
