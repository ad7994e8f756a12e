//! Writes the native board.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::Header;
use crate::{
    Result,
    context::Context,
    io::{DiskFile, Output},
    life::cells::{RowSink, RowWriter, Sink},
    team::Team,
};

/// A file takes rows anywhere, and gets a checksum. A stream cannot have one, as its header goes first.
pub(crate) fn create(mut output: Output, header: Header, cx: &Context) -> Result<Sink> {
    Ok(match output.file().cloned() {
        Some(file) => Sink::Anywhere(Box::new(FileSink::new(output, file, header, cx)?)),
        None => {
            output.put(&header.to_bytes())?;
            Sink::InOrder(Box::new(StreamWriter(output)))
        }
    })
}

struct FileSink {
    /// Until it is committed.
    output: Option<Output>,
    file: Arc<DiskFile>,
    header: Header,
    share: AtomicU64,
    team: Team,
}

impl FileSink {
    /// `file` is the one behind `output`.
    pub fn new(output: Output, file: Arc<DiskFile>, header: Header, cx: &Context) -> Result<Self> {
        output.reserve(header.file_bytes())?;
        let team = if output.is_shared() { cx.team.clone() } else { Team::new(None) };
        if team.leads() {
            // Writes within a file's length do not wait for each other as writes past its end do.
            file.set_len(header.file_bytes())?;
        }
        Ok(Self { output: Some(output), file, header, share: 0.into(), team })
    }
}

impl RowSink for FileSink {
    fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        self.share.fetch_xor(self.header.share_of_rows(first_row, rows), Ordering::Relaxed);
        self.file.write_at(self.header.offset_of_row(first_row), rows)
    }

    fn commit(&mut self) -> Result<()> {
        let shares = self.team.share(Ok(*self.share.get_mut()))?;
        self.header.checksum =
            Some(self.header.checksum_with(shares.into_iter().fold(0, |all, share| all ^ share)));
        if self.team.leads() {
            self.file.write_at(0, &self.header.to_bytes())?;
        }
        self.output.take().map_or(Ok(()), Output::commit)
    }
}

struct StreamWriter(Output);

impl RowWriter for StreamWriter {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.0.put(rows)
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.0.commit()
    }
}
