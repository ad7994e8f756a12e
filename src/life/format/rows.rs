//! Buffers of rows: a block to pass them through, and a spool for those whose number is not known ahead.

use std::sync::Arc;

use crate::{
    Result,
    context::Context,
    io::{Lease, Spool},
    life::{
        Size,
        cells::{RowReader, RowSource, Source},
    },
};

const ROW: &str = "a row of this board";

/// Room for some whole rows, at least one.
pub(super) struct Block {
    bytes: Vec<u8>,
    row_bytes: u64,
    cx: Context,
    _lease: Lease,
}

impl Block {
    pub fn new(size: Size, cx: &Context) -> Result<Self> {
        let row_bytes = size.row_bytes();
        let len_bytes =
            (cx.memory.buffer_bytes() as u64 / row_bytes.max(1)).max(1).min(size.height) * row_bytes;
        let _lease = cx.memory.lease(len_bytes, ROW)?;
        Ok(Self { bytes: vec![0; len_bytes as usize], row_bytes, cx: cx.clone(), _lease })
    }

    /// Calls `visit` with the index of a row and room for some from there on, until `rows` are covered.
    pub fn cover(&mut self, rows: u64, mut visit: impl FnMut(u64, &mut [u8]) -> Result<()>) -> Result<()> {
        let Some(at_once @ 1..) = (self.bytes.len() as u64).checked_div(self.row_bytes) else {
            return Ok(());
        };
        (0..rows).step_by(at_once as usize).try_for_each(|first| {
            self.cx.check()?;
            visit(first, &mut self.bytes[..(at_once.min(rows - first) * self.row_bytes) as usize])
        })
    }

    /// The same, with the next `rows` of `reader` in that room.
    pub fn pump(
        &mut self,
        reader: &mut dyn RowReader,
        rows: u64,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.cover(rows, |first, bytes| reader.read(bytes).and_then(|()| visit(first, bytes)))
    }
}

/// Collects rows cell by cell.
pub(super) struct RowStore {
    spool: Spool,
    /// The current row: its whole words, the cells after them (in the low bits), and its length.
    row: Vec<u8>,
    word: u64,
    cells: u64,
    size: Size,
    lease: Lease,
}

impl RowStore {
    pub fn new(cx: &Context) -> Self {
        let (spool, lease) = (Spool::new(cx.memory.available() / 4, cx), cx.memory.empty_lease());
        Self { spool, row: vec![], word: 0, cells: 0, size: Size::new(0, 0), lease }
    }

    /// The number of cells in the current row.
    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// Of the rows that have been kept.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Adds the low `count` bits of `cells`, at most 8, the highest first.
    #[inline]
    pub fn push(&mut self, cells: u8, count: u32) -> Result<()> {
        let room = 64 - (self.cells % 64) as u32;
        if count >= room {
            if self.row.len() as u64 >= self.lease.bytes() {
                self.lease.resize(self.lease.bytes() * 9 / 8 + 4096, ROW)?;
            }
            self.row.extend((self.word << room | u64::from(cells) >> (count - room)).to_be_bytes());
        }
        self.word = self.word << count | u64::from(cells);
        self.cells += u64::from(count);
        Ok(())
    }

    /// Adds the cells at the start of `text` that are a digit and then `separator`, or with none only a
    /// digit, eight bytes at a time. Says how many bytes that took.
    pub fn push_digits(&mut self, text: &[u8], separator: Option<u8>) -> Result<usize> {
        let (digits, zeros, gather, count) = match separator {
            None => (u64::from_le_bytes([1; 8]), [b'0'; 8], 0x8040_2010_0804_0201, 8),
            Some(s) => {
                (0x0001_0001_0001_0001, [b'0', s, b'0', s, b'0', s, b'0', s], 0x0800_0400_0200_0100, 4)
            }
        };
        let mut taken = 0;
        for word in text.as_chunks().0 {
            let cells = u64::from_le_bytes(*word) ^ u64::from_le_bytes(zeros);
            if cells & !digits != 0 {
                break;
            }
            self.push((cells.wrapping_mul(gather) >> 56) as u8, count)?;
            taken += 8;
        }
        Ok(taken)
    }

    /// Whether the current row is the first, or as long as the first.
    pub fn row_fits(&self) -> bool {
        self.size.height == 0 || self.cells == self.size.width
    }

    /// Keeps the current row, which must [fit](Self::row_fits).
    pub fn keep_row(&mut self) -> Result<()> {
        self.size = Size::new(self.cells, self.size.height + 1);
        self.row.extend((self.word << (self.cells.wrapping_neg() % 64)).to_be_bytes());
        self.spool.push(&self.row[..self.size.row_bytes() as usize]).map(|()| self.drop_row())
    }

    pub fn drop_row(&mut self) {
        self.row.clear();
        self.cells = 0;
    }

    /// `name` is the file that the rows came from.
    pub fn finish(self, name: &str) -> Result<(Size, Source)> {
        let size = self.size.checked(name)?;
        Ok((size, Source::Anywhere(Arc::new(SpooledRows(self.spool, size)))))
    }
}

struct SpooledRows(Spool, Size);

impl RowSource for SpooledRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.0.read_at(first_row * self.1.row_bytes(), rows)
    }
}
