//! A spool for rows whose number is not known ahead.

use std::sync::Arc;

use crate::{
    Result,
    life::model::{row_buffer::ROW, size::Size, source::Source, spooled_rows::SpooledRows},
    runtime::{
        context::Context,
        display,
        memory::{Lease, Share},
        spool::Spool,
    },
};

/// The cause of the error for a line of so many `cells`, where the line or lines `other` have `width`.
pub(super) fn ragged(cells: u64, width: u64, other: &str) -> String {
    let [cells, width] = [cells, width].map(display::count);
    format!("the rows differ in length: {cells} here, and {width} in {other}")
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
        let spool = Spool::new(cx.memory.share(Share::SpooledRows), cx);
        let lease = cx.memory.empty_lease();
        Self { spool, row: vec![], word: 0, cells: 0, size: Size::new(0, 0), lease }
    }

    /// The number of cells in the current row.
    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// The size of the rows that have been kept.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Adds the low `count` bits of `cells`, at most 8, the highest first.
    #[inline]
    pub fn push(&mut self, cells: u8, count: u32) -> Result<()> {
        let free_bits = 64 - (self.cells % 64) as u32;
        if count >= free_bits {
            if self.row.len() as u64 >= self.lease.bytes() {
                self.lease.resize(self.lease.bytes() * 9 / 8 + 4096, ROW)?;
            }
            self.row.extend((self.word << free_bits | u64::from(cells) >> (count - free_bits)).to_be_bytes());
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
        self.spool.push(&self.row[..self.size.row_bytes() as usize])?;
        self.drop_row();
        Ok(())
    }

    pub fn drop_row(&mut self) {
        self.row.clear();
        self.cells = 0;
    }

    /// `name` is the file that the rows came from.
    pub fn finish(self, name: &str) -> Result<(Size, Source)> {
        let size = self.size.checked(name)?;
        Ok((size, Source::Anywhere(Arc::new(SpooledRows::new(self.spool, size)))))
    }
}
