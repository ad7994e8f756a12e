//! One copy of a board's rows, in memory or in scratch.

use std::ops::Range;

use crate::{
    Result,
    life::{
        engine::pass::SharedRows,
        model::{cells::RowSource, size::Size},
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Pages},
        scratch::ScratchSpace,
    },
};

/// Some consecutive rows of a board.
pub(super) enum BoardCopy {
    Memory { pages: Pages, place: RowPlace, _lease: Lease },
    Scratch(ScratchRows),
}

/// A copy that any thread can read and write.
pub(super) enum OpenCopy<'a> {
    Memory(SharedRows<'a>),
    Scratch(&'a ScratchRows),
}

pub(super) struct ScratchRows {
    space: ScratchSpace,
    place: RowPlace,
}

/// Where in a copy each row lies.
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

impl BoardCopy {
    pub fn in_memory(size: Size, rows: Range<u64>, cx: &Compute) -> Result<Self> {
        let place = RowPlace { first_row: rows.start, row_bytes: size.row_bytes() };
        let _lease = cx.memory.lease(place.offset_of(rows.end), "the board")?;
        Ok(Self::Memory { pages: Pages::new(place.offset_of(rows.end))?, place, _lease })
    }

    pub fn in_scratch(size: Size, rows: Range<u64>, cx: &Compute) -> Result<Self> {
        let place = RowPlace { first_row: rows.start, row_bytes: size.row_bytes() };
        let space = ScratchSpace::of_len(place.offset_of(rows.end), cx)?;
        Ok(Self::Scratch(ScratchRows { space, place }))
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self, Self::Memory { .. })
    }

    /// The rows of a copy in memory.
    pub fn cells_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::Memory { pages, .. } => Some(pages),
            Self::Scratch(_) => None,
        }
    }

    pub fn open(&mut self) -> OpenCopy<'_> {
        match self {
            Self::Memory { pages, place, .. } => {
                OpenCopy::Memory(SharedRows::new(pages, place.first_row, place.row_bytes as usize))
            }
            Self::Scratch(scratch) => OpenCopy::Scratch(scratch),
        }
    }
}

impl RowSource for BoardCopy {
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

impl OpenCopy<'_> {
    pub fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        match self {
            Self::Memory(memory) => memory.write(first_row, rows),
            Self::Scratch(scratch) => scratch.space.write_at(scratch.place.offset_of(first_row), rows)?,
        }
        Ok(())
    }
}

impl RowSource for OpenCopy<'_> {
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
        self.space.read_at(offset, rows)?;
        self.space.read_ahead(offset + rows.len() as u64, rows.len() as u64);
        Ok(())
    }
}
