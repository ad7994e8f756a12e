//! A buffer that rows pass through, some at a time.

use super::{cells::RowReader, size::Size};
use crate::{
    Result,
    runtime::{compute::Compute, memory::Lease},
};

/// What a refusal calls the memory for one row.
pub(crate) const ROW: &str = "a row of this board";

/// Space for some whole rows, at least one.
pub(crate) struct RowBuffer {
    bytes: Vec<u8>,
    row_bytes: u64,
    cx: Compute,
    _lease: Lease,
}

impl RowBuffer {
    pub fn new(size: Size, cx: &Compute) -> Result<Self> {
        let row_bytes = size.row_bytes();
        let len_bytes =
            (cx.memory.buffer_bytes() as u64 / row_bytes.max(1)).max(1).min(size.height) * row_bytes;
        let _lease = cx.memory.lease(len_bytes, ROW)?;
        Ok(Self { bytes: vec![0; len_bytes as usize], row_bytes, cx: cx.clone(), _lease })
    }

    /// Calls `visit` with the index of a row and space for some from there on, until `rows` are covered.
    pub fn cover(&mut self, rows: u64, mut visit: impl FnMut(u64, &mut [u8]) -> Result<()>) -> Result<()> {
        let Some(at_once @ 1..) = (self.bytes.len() as u64).checked_div(self.row_bytes) else {
            return Ok(());
        };
        (0..rows).step_by(at_once as usize).try_for_each(|first| {
            self.cx.check()?;
            visit(first, &mut self.bytes[..(at_once.min(rows - first) * self.row_bytes) as usize])
        })
    }

    /// The same, with the next `rows` of `reader` in that space.
    pub fn pump(
        &mut self,
        reader: &mut dyn RowReader,
        rows: u64,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.cover(rows, |first, bytes| {
            reader.read(bytes)?;
            visit(first, bytes)
        })
    }
}
