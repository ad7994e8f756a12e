//! Where a board waits between passes: in memory or in scratch.

use std::{ops::Range, sync::RwLock};

use crate::{
    Result,
    context::Context,
    io::DiskFile,
    life::{Size, cells::RowSource},
    memory::{Lease, Pages},
};

/// Some consecutive rows of a board, for any thread to read and write.
pub(crate) struct Store {
    first_row: u64,
    row_bytes: u64,
    medium: Medium,
}

enum Medium {
    /// A lock for each chunk lets threads write side by side.
    Memory {
        chunks: Vec<RwLock<Pages>>,
        chunk_bytes: u64,
        _lease: Lease,
    },
    Scratch(DiskFile),
}

impl Store {
    pub fn in_memory(size: Size, rows: Range<u64>, cx: &Context) -> Result<Self> {
        let bytes = (rows.end - rows.start) * size.row_bytes();
        let lease = cx.memory.lease(bytes, "the board")?;
        // Few enough for the system's limit on mappings, and whole huge pages if the board is large.
        let chunk_bytes =
            (bytes / 64).next_power_of_two().clamp(64 << 10, 4 << 20).max((bytes / 4096).next_power_of_two());
        let chunk = |start: u64| Pages::new(chunk_bytes.min(bytes - start)).map(RwLock::new);
        let chunks = (0..bytes).step_by(chunk_bytes as usize).map(chunk).collect::<Result<_>>()?;
        let medium = Medium::Memory { chunks, chunk_bytes, _lease: lease };
        Ok(Self { first_row: rows.start, row_bytes: size.row_bytes(), medium })
    }

    pub fn in_scratch(size: Size, rows: Range<u64>, cx: &Context) -> Result<Self> {
        let (file, bytes) = (DiskFile::scratch(cx)?, (rows.end - rows.start) * size.row_bytes());
        file.reserve(bytes)?;
        file.set_len(bytes)?;
        Ok(Self { first_row: rows.start, row_bytes: size.row_bytes(), medium: Medium::Scratch(file) })
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.medium, Medium::Memory { .. })
    }

    pub fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        let offset = (first_row - self.first_row) * self.row_bytes;
        match &self.medium {
            Medium::Scratch(file) => file.write_at(offset, rows)?,
            Medium::Memory { chunks, chunk_bytes, .. } => {
                for (chunk, at, part) in pieces(offset, rows.len(), *chunk_bytes) {
                    chunks[chunk].write().expect("copying does not panic")[at..at + part.len()]
                        .copy_from_slice(&rows[part]);
                }
            }
        }
        Ok(())
    }
}

/// Cuts `len_bytes` from `offset` at chunk borders: each chunk, the place in it, and the part of the bytes.
fn pieces(
    offset: u64,
    len_bytes: usize,
    chunk_bytes: u64,
) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
    let end = offset + len_bytes as u64;
    (offset / chunk_bytes..end.div_ceil(chunk_bytes)).map(move |chunk| {
        let (from, to) = (offset.max(chunk * chunk_bytes), end.min((chunk + 1) * chunk_bytes));
        (chunk as usize, (from % chunk_bytes) as usize, (from - offset) as usize..(to - offset) as usize)
    })
}

impl RowSource for Store {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let offset = (first_row - self.first_row) * self.row_bytes;
        match &self.medium {
            Medium::Scratch(file) => {
                file.read_at(offset, rows)?;
                file.read_ahead(offset + rows.len() as u64, rows.len() as u64);
            }
            Medium::Memory { chunks, chunk_bytes, .. } => {
                for (chunk, at, part) in pieces(offset, rows.len(), *chunk_bytes) {
                    rows[part.clone()].copy_from_slice(
                        &chunks[chunk].read().expect("copying does not panic")[at..at + part.len()],
                    );
                }
            }
        }
        Ok(())
    }
}
