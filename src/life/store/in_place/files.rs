//! The two files of a run in place, and the order in which they are written.

use std::{io::ErrorKind, sync::Arc};

use super::journal::Journal;
use crate::{
    Result,
    life::{
        format::pbm::{Header, UNFINISHED_MAGIC},
        model::cells::RowSource,
    },
    runtime::{
        io::{DiskFile, DiskSpace},
        paths,
    },
};

/// The disk starts on one piece of a slab while the next is copied.
const PIECE_BYTES: usize = 4 << 20;

pub(super) struct BoardFiles {
    pub board: Arc<DiskFile>,
    pub journal: Journal,
    /// Whether the board starts with [`UNFINISHED_MAGIC`].
    pub is_marked: bool,
    /// Whether a pass has begun to write and has not ended, so that the rows are of two generations.
    pub is_torn: bool,
}

impl BoardFiles {
    /// Takes the space for the board, and for all records of up to `record_bytes`.
    pub fn reserve(&mut self, board_bytes: u64, record_bytes: u64) -> Result<()> {
        self.board.reserve(board_bytes)?;
        self.journal.create(&self.board)?;
        self.journal.reserve(record_bytes)
    }

    /// The same for records that could be smaller. Returns false unless the disk can spare the space: half of what is
    /// free stays for other files.
    pub fn try_reserve(&mut self, board_bytes: u64, record_bytes: u64) -> Result<bool> {
        let free_bytes = DiskSpace::of_folder(paths::folder_of(&self.journal.path)).free_bytes();
        if self.journal.growth_for(record_bytes)? > free_bytes / 2 {
            return Ok(false);
        }
        self.journal.create(&self.board)?;
        match self.reserve(board_bytes, record_bytes) {
            Ok(()) => Ok(true),
            Err(error) => match error.io_kind() {
                Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => {
                    Ok(false)
                }
                _ => Err(error),
            },
        }
    }

    /// Syncs `record` to the journal, and then `rows` to the board. So after a crash the last whole record
    /// can be replayed, and the pass goes on below it.
    pub fn write_rows(&mut self, record: &[&[u8]], offset: u64, rows: &[u8]) -> Result<()> {
        self.is_torn = true;
        self.write_record(record)?;
        for (piece, at) in rows.chunks(PIECE_BYTES).zip((offset..).step_by(PIECE_BYTES)) {
            self.board.write_at(at, piece)?;
        }
        self.board.sync()
    }

    /// The same for the header, whose first byte goes last, and makes the file a board.
    pub fn write_header(&mut self, record: &[u8], header: Header) -> Result<()> {
        self.reserve(0, record.len() as u64)?;
        self.write_record(&[record])?;
        let header = header.to_bytes();
        for part in [1..header.len(), 0..1] {
            self.board.write_at(part.start as u64, &header[part])?;
            self.board.sync()?;
        }
        self.is_marked = false;
        Ok(())
    }

    fn write_record(&mut self, record: &[&[u8]]) -> Result<()> {
        self.journal.write(record)?;
        if !self.is_marked {
            self.is_marked = true;
            self.board.write_at(0, &UNFINISHED_MAGIC[..1])?;
            self.board.sync()?;
        }
        Ok(())
    }
}

impl Drop for BoardFiles {
    /// A run that changed nothing leaves nothing.
    fn drop(&mut self) {
        if !self.is_marked && self.journal.record_bytes().is_none() {
            let _ = self.journal.remove();
        }
    }
}

/// The rows of a file whose header and length are not to be trusted just now.
pub(super) struct RawRows {
    pub file: Arc<DiskFile>,
    pub header: Header,
}

impl RowSource for RawRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.file.read_at(self.header.offset_of_row(first_row), rows)?;
        self.header.size.clear_pad_bits(rows);
        Ok(())
    }
}
