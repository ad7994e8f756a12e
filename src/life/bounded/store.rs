//! Where a board waits between passes: in memory or in scratch.

use std::ops::Range;

use crate::{
    Result,
    context::Context,
    io::DiskFile,
    life::{Size, cells::RowSource, pass::SharedRows},
    memory::{Lease, Pages},
};

/// Some consecutive rows of a board.
pub(super) enum Store {
    Memory { pages: Pages, place: RowPlace, _lease: Lease },
    Scratch(ScratchRows),
}

/// A store that any thread can read and write.
pub(super) enum OpenStore<'a> {
    Memory(SharedRows<'a>),
    Scratch(&'a ScratchRows),
}

pub(super) struct ScratchRows {
    file: DiskFile,
    place: RowPlace,
}

/// Where in a store each row lies.
#[derive(Clone, Copy)]
pub(super) struct RowPlace {
    first_row: u64,
    row_bytes: u64,
}

impl RowPlace {
    fn offset_of(self, row: u64) -> u64 {
        (row - self.first_row) * self.row_bytes
    }
}

impl Store {
    pub fn in_memory(size: Size, rows: Range<u64>, cx: &Context) -> Result<Self> {
        let place = RowPlace { first_row: rows.start, row_bytes: size.row_bytes() };
        let _lease = cx.memory.lease(place.offset_of(rows.end), "the board")?;
        Ok(Self::Memory { pages: Pages::new(place.offset_of(rows.end))?, place, _lease })
    }

    pub fn in_scratch(size: Size, rows: Range<u64>, cx: &Context) -> Result<Self> {
        let place = RowPlace { first_row: rows.start, row_bytes: size.row_bytes() };
        let file = DiskFile::scratch(cx)?;
        file.reserve(place.offset_of(rows.end))?;
        file.set_len(place.offset_of(rows.end))?;
        Ok(Self::Scratch(ScratchRows { file, place }))
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self, Self::Memory { .. })
    }

    /// The rows of a store in memory.
    pub fn cells_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::Memory { pages, .. } => Some(pages),
            Self::Scratch(_) => None,
        }
    }

    pub fn open(&mut self) -> OpenStore<'_> {
        match self {
            Self::Memory { pages, place, .. } => {
                OpenStore::Memory(SharedRows::new(pages, place.first_row, place.row_bytes as usize))
            }
            Self::Scratch(scratch) => OpenStore::Scratch(scratch),
        }
    }
}

impl RowSource for Store {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        match self {
            Self::Memory { pages, place, .. } => {
                rows.copy_from_slice(&pages[place.offset_of(first_row) as usize..][..rows.len()]);
            }
            Self::Scratch(scratch) => scratch.read(first_row, rows)?,
        }
        Ok(())
    }
}

impl OpenStore<'_> {
    pub fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        match self {
            Self::Memory(memory) => memory.write(first_row, rows),
            Self::Scratch(scratch) => scratch.file.write_at(scratch.place.offset_of(first_row), rows)?,
        }
        Ok(())
    }
}

impl RowSource for OpenStore<'_> {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        match self {
            Self::Memory(memory) => memory.read(first_row, rows),
            Self::Scratch(scratch) => scratch.read(first_row, rows)?,
        }
        Ok(())
    }
}

impl ScratchRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let offset = self.place.offset_of(first_row);
        self.file.read_at(offset, rows)?;
        self.file.read_ahead(offset + rows.len() as u64, rows.len() as u64);
        Ok(())
    }
}
