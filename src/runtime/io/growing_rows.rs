//! Reads a CSV table that grows by whole rows. A kill can tear its last row, and a power cut can leave zeros for what
//! was never synced, so the table ends at its first zero byte.

use std::io::{self, BufRead, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::Input;
use crate::{Error, Result};

/// A longer row comes from a quote that is never closed, or from a file that is no table.
const MOST_ROW_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RowEnd {
    Whole,
    /// No line break follows, so the row may be cut off. It is the last.
    Torn,
    /// The row passes the limit on its length, and nothing more can be read.
    TooLong,
}

pub(crate) struct GrowingRows {
    reader: csv::Reader<UpToZeros>,
    /// The row that was read last, and its line, counted from 1.
    pub fields: ByteRecord,
    pub line: u64,
}

impl GrowingRows {
    /// How such a table is split into fields.
    pub fn dialect(delimiter: u8) -> ReaderBuilder {
        let mut builder = ReaderBuilder::new();
        // With CR as a blank at the end of a row, lines are counted right.
        builder
            .delimiter(delimiter)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true);
        builder
    }

    pub fn new(input: Input, delimiter: u8) -> Self {
        let source = UpToZeros { input, row_bytes: 0, last_byte: b'\n', has_ended: false };
        Self { reader: Self::dialect(delimiter).from_reader(source), fields: ByteRecord::new(), line: 0 }
    }

    /// Reads the next row that is not empty, if there is one.
    pub fn read_row(&mut self) -> Result<Option<RowEnd>> {
        let has_row = self.reader.read_byte_record(&mut self.fields);
        let next_line = self.reader.position().line();
        let source = self.reader.get_mut();
        let is_torn = source.has_ended && source.last_byte != b'\n';
        match has_row.map_err(csv::Error::into_kind) {
            Ok(has_row) => {
                (source.row_bytes, self.line) = (0, next_line - u64::from(!is_torn));
                Ok(has_row.then_some(if is_torn { RowEnd::Torn } else { RowEnd::Whole }))
            }
            Err(csv::ErrorKind::Io(cause)) if source.row_bytes <= MOST_ROW_BYTES => {
                Err(Error::io("read", source.input.name(), cause))
            }
            Err(_) => {
                self.line += 1;
                Ok(Some(RowEnd::TooLong))
            }
        }
    }

    /// The bytes up to the end of the row that was read last.
    pub fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    /// The row that was read last, with commas between its fields and without its line break.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&Vec::from_iter(&self.fields).join(&b',')).into_owned()
    }

    /// Once the table has ended: whether that was at zeros which have something else after them.
    pub fn has_more_after_zeros(self) -> Result<bool> {
        let mut input = self.reader.into_inner().input;
        let mut is_at_zeros = false;
        loop {
            let bytes = input.fill()?;
            let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
            if zeros == 0 {
                return Ok(is_at_zeros && !bytes.is_empty());
            }
            is_at_zeros = true;
            input.consume(zeros);
        }
    }
}

/// The input up to its first zero, with a bound on a row, and a note of how it ended.
struct UpToZeros {
    input: Input,
    row_bytes: usize,
    last_byte: u8,
    has_ended: bool,
}

impl Read for UpToZeros {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MOST_ROW_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        // What a run adds after the end has been seen could be the rest of a row that was taken for torn.
        let next = if self.has_ended { &[] } else { self.input.fill()? };
        let next = &next[..next.len().min(bytes.len())];
        let len = memchr::memchr(0, next).unwrap_or(next.len());
        bytes[..len].copy_from_slice(&next[..len]);
        self.input.consume(len);
        self.row_bytes += len;
        self.last_byte = bytes[..len].last().copied().unwrap_or(self.last_byte);
        self.has_ended = len == 0;
        Ok(len)
    }
}

#[test]
fn a_table_ends_at_a_torn_row_or_at_zeros() {
    use RowEnd::*;
    let cx = crate::runtime::context::Context::for_test(1, 1 << 20);
    for (text, expected, has_more) in [
        ("a,b\n\n1,2\n", &[("a,b", Whole, 1, 4), ("1,2", Whole, 3, 9)][..], false),
        ("a,b\n1,", &[("a,b", Whole, 1, 4), ("1,", Torn, 2, 6)], false),
        ("a,b\n1\0\0\0", &[("a,b", Whole, 1, 4), ("1", Torn, 2, 5)], false),
        ("a,b\n\0\x002\n3,4\n", &[("a,b", Whole, 1, 4)], true),
    ] {
        let mut rows = GrowingRows::new(Input::from_reader("t".into(), io::Cursor::new(text), &cx), b',');
        for &(row, end, line, bytes) in expected {
            assert_eq!(rows.read_row().unwrap(), Some(end), "{text:?}");
            assert_eq!((&*rows.text(), rows.line, rows.bytes_read()), (row, line, bytes), "{text:?}");
        }
        assert_eq!(rows.read_row().unwrap(), None, "{text:?}");
        assert_eq!(rows.has_more_after_zeros().unwrap(), has_more, "{text:?}");
    }
}
