//! Where a bounded board lies between passes, and where the next pass puts it.

use std::{mem, ops::Range, sync::Arc};

use super::copy::BoardCopy;
use crate::life::{
    engine::tiles::TileField,
    model::{
        cells::{RowReader, RowSource},
        size::Size,
        source::Source,
    },
};

/// What a pass may do to the board that it reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldBoard {
    /// A pass that fails leaves the board as it was.
    Kept,
    /// A pass may overwrite the board, to save memory.
    Expendable,
}

pub(super) enum Held {
    Stream(Box<dyn RowReader>),
    /// A file or a soup has the rows.
    Input(Arc<dyn RowSource>),
    Copy(Arc<BoardCopy>),
    Tiles(Arc<TileField>),
    /// The board went to a writer.
    Gone,
}

/// Where the next pass can put the board.
pub(super) enum Vacancy {
    Spare(BoardCopy),
    /// A new copy fits in memory, once the last pass's buffers are freed.
    Memory,
    /// The board is in this copy, which the pass is to overwrite.
    Same(BoardCopy),
    Disk,
}

pub(super) struct BoardPlace {
    pub size: Size,
    /// In a shared job each rank holds its own band of rows.
    pub own_rows: Range<u64>,
    /// The bytes of the largest band.
    pub band_bytes: u64,
    pub held: Held,
    /// The copy that the pass before last filled, for the next to reuse.
    pub spare: Option<BoardCopy>,
    old_board: OldBoard,
    /// The memory that copies must leave, for the passes and the output.
    working_bytes: u64,
}

impl BoardPlace {
    /// A place that holds nothing yet.
    pub fn new(
        size: Size,
        own_rows: Range<u64>,
        band_bytes: u64,
        old_board: OldBoard,
        working_bytes: u64,
    ) -> Self {
        Self { size, own_rows, band_bytes, held: Held::Gone, spare: None, old_board, working_bytes }
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.held, Held::Stream(_))
    }

    /// The rows of a board that is in no stream.
    pub fn rows(&self) -> Arc<dyn RowSource> {
        match &self.held {
            Held::Input(source) => source.clone(),
            Held::Copy(copy) => copy.clone(),
            Held::Tiles(field) => field.clone(),
            Held::Stream(_) | Held::Gone => panic!("the board is not where it can be read again"),
        }
    }

    /// Reads the board from the top down. One that was in a stream is then gone.
    pub fn take_reader(&mut self) -> Box<dyn RowReader> {
        match mem::replace(&mut self.held, Held::Gone) {
            Held::Stream(reader) => reader,
            held => {
                self.held = held;
                Source::Anywhere(self.rows()).in_order(self.size)
            }
        }
    }

    /// A second place with the same board, which is in no stream. The two share it until one moves on.
    pub fn share(&mut self) -> Self {
        self.spare = None;
        let held = match &self.held {
            Held::Copy(copy) => Held::Copy(copy.clone()),
            Held::Tiles(field) => Held::Tiles(field.clone()),
            _ => Held::Input(self.rows()),
        };
        Self { own_rows: self.own_rows.clone(), held, spare: None, ..*self }
    }

    fn is_in_memory(&self) -> bool {
        matches!(&self.held, Held::Copy(copy) if copy.is_in_memory())
    }

    /// The board's rows, if they are in memory and no other board shares them.
    pub fn own_cells(&mut self) -> Option<&mut [u8]> {
        match &mut self.held {
            Held::Copy(copy) => Arc::get_mut(copy)?.cells_mut(),
            Held::Stream(_) | Held::Input(_) | Held::Tiles(_) | Held::Gone => None,
        }
    }

    /// The board's tiles, if it lies in tiles that no other board shares.
    pub fn own_tiles(&mut self) -> Option<&mut TileField> {
        if let Held::Tiles(field) = &mut self.held { Arc::get_mut(field) } else { None }
    }

    /// Whether tiles of `tiles_bytes` can take the board's place, with `free_bytes` of memory. The old copies then free theirs.
    pub fn has_room_for_tiles(&mut self, tiles_bytes: u64, free_bytes: u64) -> bool {
        let spare_bytes =
            u64::from(self.spare.as_ref().is_some_and(BoardCopy::is_in_memory)) * self.band_bytes;
        let own_bytes = self.own_cells().map_or(0, |cells| cells.len() as u64);
        let reading_bytes = self.working_bytes.saturating_sub(own_bytes);
        tiles_bytes + reading_bytes <= free_bytes + spare_bytes
    }

    pub fn copies_in_memory(&self) -> u64 {
        u64::from(self.is_in_memory()) + u64::from(self.spare.as_ref().is_some_and(BoardCopy::is_in_memory))
    }

    /// How many more copies of the board fit in `free_bytes`.
    pub fn copies_fitting(&self, free_bytes: u64) -> u64 {
        free_bytes.saturating_sub(self.working_bytes) / self.band_bytes.max(1)
    }

    /// How many of `copies`, which are needed at the same time, will be on disk.
    pub fn copies_on_disk(&self, copies: u64, free_bytes: u64) -> u64 {
        match (self.old_board, self.copies_fitting(free_bytes)) {
            (OldBoard::Expendable, 1..) => 0,
            (_, fitting) => copies.saturating_sub(fitting),
        }
    }

    /// All ranks agree on whether another copy `fits_in_memory`, and so get the same kind.
    pub fn vacancy(&mut self, fits_in_memory: bool) -> Vacancy {
        if let Some(spare) = self.spare.take() {
            Vacancy::Spare(spare)
        } else if fits_in_memory {
            Vacancy::Memory
        } else if self.is_in_memory() && self.old_board == OldBoard::Expendable {
            self.take_copy().map_or(Vacancy::Disk, Vacancy::Same)
        } else {
            Vacancy::Disk
        }
    }

    /// Takes the board's copy away, unless another board shares it.
    fn take_copy(&mut self) -> Option<BoardCopy> {
        match mem::replace(&mut self.held, Held::Gone) {
            Held::Copy(copy) => match Arc::try_unwrap(copy) {
                Ok(copy) => return Some(copy),
                Err(shared) => self.held = Held::Copy(shared),
            },
            other => self.held = other,
        }
        None
    }

    /// The board has gone to a writer. Returns the old one, if that is to be kept and can be read again.
    pub fn leave(&mut self) -> Option<Held> {
        let is_kept = self.old_board == OldBoard::Kept && !self.is_stream();
        Some(mem::replace(&mut self.held, Held::Gone)).filter(|_| is_kept)
    }

    /// The board is now in `held`, and its old copy becomes the spare.
    pub fn move_to(&mut self, held: Held) {
        self.spare = self.take_copy();
        self.held = held;
    }
}
