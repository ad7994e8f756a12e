//! The two ends of a pass in place. Each is called once for each slab, the reader first.

use std::sync::mpsc::{Receiver, Sender};

use super::{
    files::{BoardFiles, RawRows},
    record::{OpenPass, Record},
};
use crate::{
    Error, Result,
    life::{
        engine::pass::{Slab, Surroundings, Tally},
        format::pbm::Header,
    },
};

/// Reads the old rows, and holds them to their checksum.
pub(super) struct CheckedReader<'a> {
    pub source: &'a dyn Surroundings,
    pub rows: &'a RawRows,
    /// The first row that no call has read, and the share of the checksum from there on.
    pub unread_from: u64,
    pub unread_share: u64,
    /// This tells the writer the share that is unread after each slab.
    pub sender: Sender<u64>,
}

impl CheckedReader<'_> {
    pub fn read(&mut self, first_row: i64, bytes: &mut [u8]) -> Result<()> {
        self.source.read(first_row, bytes)?;
        let header = &self.rows.header;
        let row_bytes = header.size.row_bytes() as usize;
        let end = header.size.height.min((first_row + (bytes.len() / row_bytes) as i64) as u64);
        if self.unread_from < end {
            let at = |row: u64| (row as i64 - first_row) as usize * row_bytes;
            self.unread_share ^=
                header.share_of_rows(self.unread_from, &bytes[at(self.unread_from)..at(end)]);
            self.unread_from = end;
        }
        if end == header.size.height && self.unread_share != 0 {
            let name = self.rows.file.name();
            return Err(Error::input(format!(
                "{name} fails its checksum: the disk or another program changed it during the run"
            )));
        }
        self.sender.send(self.unread_share).expect("the writer outlives the pass");
        Ok(())
    }
}

/// Writes each slab's new rows, with the old rows that later slabs still need in its record.
pub(super) struct JournaledWriter<'a> {
    pub files: &'a mut BoardFiles,
    /// The header under which the new rows lie.
    pub header: Header,
    pub record: &'a Record,
    pub pass: OpenPass,
    /// What another process counted in this pass.
    pub earlier_tally: &'a Tally,
    /// The old rows that the last slab of a torus needs.
    pub first_rows: &'a [u8],
    pub unread_shares: Receiver<u64>,
}

impl JournaledWriter<'_> {
    pub fn write(&mut self, slab: Slab) -> Result<()> {
        let first_row = slab.rows.start;
        self.pass.slab = slab.rows;
        self.pass.new_share ^= self.header.share_of_rows(first_row, slab.bytes);
        self.pass.unread_share = self.unread_shares.try_recv().expect("a slab is read before it is written");
        self.pass.tally = self.earlier_tally.clone();
        self.pass.tally.merge(slab.tally);
        let line = Record { pass: Some(self.pass.clone()), ..self.record.clone() }.to_line();
        // After the last slab nothing is carried, but recovery finds the first rows from the record's end.
        let record = [&line, slab.bytes, slab.carried, self.first_rows];
        self.files.write_rows(&record, self.header.offset_of_row(first_row), slab.bytes)
    }
}
