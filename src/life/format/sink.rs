//! What takes the rows of a bounded board, to write them in some format.

use crate::{Result, life::model::cells::RowWriter, runtime::io::Output};

/// Takes each row once, from any thread and in any order.
pub(crate) trait RowSink: Send + Sync {
    fn write(&self, first_row: u64, rows: &[u8]) -> Result<()>;

    /// What the rows that this rank has written add to the file's checksum.
    fn checksum_share(&self) -> u64 {
        0
    }

    /// Completes the file, given the XOR of all ranks' shares. It appears once the caller commits it.
    fn finish(self: Box<Self>, checksum_share: u64) -> Result<Output>;
}

pub(crate) enum Sink {
    Anywhere(Box<dyn RowSink>),
    InOrder(Box<dyn RowWriter>),
}

impl Sink {
    /// Writes the next rows, from the top down.
    pub fn write(&mut self, first_row: u64, rows: &[u8]) -> Result<()> {
        match self {
            Self::Anywhere(sink) => sink.write(first_row, rows),
            Self::InOrder(writer) => writer.write(rows),
        }
    }

    /// Commits an output that this process has written alone.
    pub fn commit(self) -> Result<()> {
        match self {
            Self::Anywhere(sink) => {
                let checksum_share = sink.checksum_share();
                sink.finish(checksum_share)?.commit()
            }
            Self::InOrder(writer) => writer.commit(),
        }
    }
}
