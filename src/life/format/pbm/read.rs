//! Reads raw PBM, and verifies the checksum as the rows go by.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use super::{Checksums, Header};
use crate::{
    Error, ErrorKind, Result,
    life::{
        format::checksum::mismatch,
        model::{
            cells::{RowReader, RowSource, read_each_part},
            source::Source,
        },
    },
    runtime::{
        display,
        io::{DiskFile, Input},
    },
};

/// Opens an input that starts with `P4`. A file of the wrong length is refused here, before any row is read.
pub(crate) fn open(mut input: Input, checksums: Checksums) -> Result<(Header, Source)> {
    let header = Header::read(&mut input)?;
    let checked = header.held_to(checksums);
    let source = match input.file() {
        Some(file) => Source::Anywhere(Arc::new(FileRows::new(file.clone(), checked)?)),
        None => Source::InOrder(Box::new(PbmStreamRows { input, header: checked, next_row: 0, share: 0 })),
    };
    Ok((header, source))
}

fn cut_short(name: &str, header: &Header, file_bytes: u64) -> Error {
    let row = file_bytes.saturating_sub(header.len_bytes) / header.size.row_bytes().max(1) + 1;
    let size = header.size;
    let needed = display::size(header.size.bytes());
    Error::input(format!(
        "{name} is cut short: a {size} board needs {needed}, and the file ends in row {}",
        display::count(row)
    ))
}

fn left_over(name: &str, header: &Header) -> Error {
    Error::input(format!(
        "{name} has bytes left over after the last row of its {} board, from byte {} on: either a second image, \
         or a header saved with CRLF line ends, which shifts every cell",
        header.size,
        display::count(header.file_bytes())
    ))
}

fn verify(name: &str, header: &Header, cells_share: u64) -> Result<()> {
    match (header.checksum, header.checksum_with(cells_share)) {
        (Some(recorded), found) if recorded != found => Err(mismatch(name, recorded, found)),
        _ => Ok(()),
    }
}

/// The rows of a regular file.
pub(crate) struct FileRows {
    file: Arc<DiskFile>,
    header: Header,
    modified: Option<SystemTime>,
    coverage: Mutex<Coverage>,
}

/// Halos are read twice, and each row must count once.
struct Coverage {
    /// The ranges of rows that are not yet counted, as a map from each start to its end.
    uncounted: BTreeMap<u64, u64>,
    share: u64,
}

impl Coverage {
    fn of(rows: Range<u64>) -> Self {
        Self {
            uncounted: (!rows.is_empty()).then_some((rows.start, rows.end)).into_iter().collect(),
            share: 0,
        }
    }

    /// Takes those of `rows` that nobody has taken yet.
    fn take(&mut self, rows: Range<u64>) -> Vec<Range<u64>> {
        let overlapping = self.uncounted.range(..rows.end).rev().take_while(|&(_, &end)| end > rows.start);
        let overlapping: Vec<_> = overlapping.map(|(&start, &end)| start..end).collect();
        for gap in &overlapping {
            self.uncounted.remove(&gap.start);
            self.uncounted.extend(
                [(gap.start, rows.start), (rows.end, gap.end)].into_iter().filter(|(start, end)| start < end),
            );
        }
        overlapping.into_iter().map(|gap| gap.start.max(rows.start)..gap.end.min(rows.end)).collect()
    }
}

impl FileRows {
    pub fn new(file: Arc<DiskFile>, header: Header) -> Result<Self> {
        match file.len()? {
            len if len < header.file_bytes() => return Err(cut_short(file.name(), &header, len)),
            len if len > header.file_bytes() => return Err(left_over(file.name(), &header)),
            _ => {}
        }
        let rows = if header.size.is_empty() { 0..0 } else { 0..header.size.height };
        Ok(Self { modified: modified(&file), file, header, coverage: Coverage::of(rows).into() })
    }

    fn coverage(&self) -> std::sync::MutexGuard<'_, Coverage> {
        self.coverage.lock().expect("nothing panics under this lock")
    }
}

fn modified(file: &DiskFile) -> Option<SystemTime> {
    file.as_file().metadata().and_then(|found| found.modified()).ok()
}

impl RowSource for FileRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let offset = self.header.offset_of_row(first_row);
        let row_bytes = self.header.size.row_bytes().max(1);
        self.file.read_at(offset, rows)?;
        self.file.read_ahead(offset + rows.len() as u64, rows.len() as u64);
        if self.header.checksum.is_some() {
            let uncounted = self.coverage().take(first_row..first_row + rows.len() as u64 / row_bytes);
            let at = |row: u64| ((row - first_row) * row_bytes) as usize;
            let share =
                |part: Range<u64>| self.header.share_of_rows(part.start, &rows[at(part.start)..at(part.end)]);
            let share = uncounted.into_iter().map(share).fold(0, |all, share| all ^ share);
            self.coverage().share ^= share;
        }
        self.header.size.clear_pad_bits(rows);
        Ok(())
    }

    fn read_columns(&self, first_row: u64, bytes: Range<u64>, parts: &mut [u8]) -> Result<bool> {
        let read_at =
            |offset, part: &mut [u8]| self.file.read_at(self.header.offset_of_row(0) + offset, part);
        read_each_part(self.header.size.row_bytes(), first_row, bytes, parts, read_at)
    }

    fn checksum_share(&self) -> Option<u64> {
        let coverage = self.coverage();
        coverage.uncounted.is_empty().then_some(coverage.share)
    }

    fn verify(&self, checksum_share: Option<u64>) -> Result<()> {
        match checksum_share {
            Some(share) if self.header.checksum.is_some() => verify(self.file.name(), &self.header, share),
            // Without a checksum, this is the only sign that rows of two boards may have been mixed.
            _ if modified(&self.file) != self.modified => Err(Error::new(
                ErrorKind::Io,
                format!("{} was changed while it was being read", self.file.name()),
            )),
            _ => Ok(()),
        }
    }

    fn answer_for(&self, own_rows: Range<u64>) {
        *self.coverage() = Coverage::of(own_rows);
    }
}

/// The rows of a pipe, or of compressed data.
struct PbmStreamRows {
    input: Input,
    header: Header,
    next_row: u64,
    share: u64,
}

impl RowReader for PbmStreamRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        if self.input.read_full(rows)? < rows.len() {
            return Err(cut_short(self.input.name(), &self.header, self.input.position()));
        }
        if self.header.checksum.is_some() {
            self.share ^= self.header.share_of_rows(self.next_row, rows);
        }
        self.next_row += rows.len() as u64 / self.header.size.row_bytes().max(1);
        self.header.size.clear_pad_bits(rows);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if !self.input.fill()?.is_empty() {
            return Err(left_over(self.input.name(), &self.header));
        }
        verify(self.input.name(), &self.header, self.share)
    }
}

#[test]
fn overlapping_reads_count_each_row_once() {
    let mut coverage = Coverage::of(0..100);
    let taken =
        [40..50, 45..60, 41..42, 0..100].map(|rows| coverage.take(rows).into_iter().flatten().count());
    assert_eq!(taken, [10, 10, 0, 80]);
    assert!(coverage.uncounted.is_empty());
}
