//! Writes the native board.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::Header;
use crate::{
    Result,
    life::{
        format::sink::{RowSink, Sink},
        model::cells::RowWriter,
    },
    runtime::io::{DiskFile, Output},
};

/// A file takes rows anywhere, and gets a checksum. A stream cannot have one, as its header goes first.
pub(crate) fn create(mut output: Output, header: Header) -> Result<Sink> {
    let Some(file) = output.file().cloned() else {
        output.put(&header.to_bytes())?;
        return Ok(Sink::InOrder(Box::new(PbmStreamWriter(output))));
    };
    output.reserve(header.file_bytes())?;
    if output.owns_file() {
        // Writes within a file's length do not wait for each other as writes past its end do.
        file.set_len(header.file_bytes())?;
    }
    Ok(Sink::Anywhere(Box::new(PbmFileSink { output, file, header, share: 0.into() })))
}

struct PbmFileSink {
    output: Output,
    file: Arc<DiskFile>,
    header: Header,
    share: AtomicU64,
}

impl RowSink for PbmFileSink {
    fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        self.share.fetch_xor(self.header.share_of_rows(first_row, rows), Ordering::Relaxed);
        self.file.write_at(self.header.offset_of_row(first_row), rows)
    }

    fn checksum_share(&self) -> u64 {
        self.share.load(Ordering::Relaxed)
    }

    fn finish(self: Box<Self>, checksum_share: u64) -> Result<Output> {
        if self.output.owns_file() {
            let checksum = Some(self.header.checksum_with(checksum_share));
            self.file.write_at(0, &Header { checksum, ..self.header }.to_bytes())?;
        }
        Ok(self.output)
    }
}

struct PbmStreamWriter(Output);

impl RowWriter for PbmStreamWriter {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.0.put(rows)
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.0.commit()
    }
}
