//! Writes the formats that spell out every cell. Their rows have a fixed length, so a file takes
//! them in any order.

use std::sync::Arc;

use crate::{
    Error, Result,
    life::{
        format::sink::{RowSink, Sink},
        model::{cells::RowWriter, size::Size},
    },
    runtime::{
        context::Context,
        io::{DiskFile, Output},
        memory::Lease,
    },
};

const BLOCK_BYTES: usize = 64 << 10;
/// A header can claim any number of rows without cells, and JSON has to write each.
const MOST_EMPTY_ROWS: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct CellEncoding {
    pub head: Vec<u8>,
    pub row_start: &'static [u8],
    /// The byte of a dead cell, and that of a live one.
    pub cells: [u8; 2],
    pub separator: Option<u8>,
    pub row_end: &'static [u8],
    pub last_row_end: &'static [u8],
}

impl CellEncoding {
    fn cell_bytes(&self) -> usize {
        1 + usize::from(self.separator.is_some())
    }

    fn offset_of_row(&self, size: Size, row: u64) -> u64 {
        let cells = size.width + if self.separator.is_some() { size.width.saturating_sub(1) } else { 0 };
        self.head.len() as u64 + row * (cells + (self.row_start.len() + self.row_end.len()) as u64)
    }

    pub fn file_bytes(&self, size: Size) -> u64 {
        let more = if size.height == 0 { 0 } else { self.last_row_end.len() - self.row_end.len() };
        self.offset_of_row(size, size.height) + more as u64
    }

    pub fn create(self, mut output: Output, size: Size, cx: &Context) -> Result<Sink> {
        if size.is_empty() {
            return self.create_empty(output, size);
        }
        output.reserve(self.file_bytes(size))?;
        let file = output.file().cloned();
        let blocks = if file.is_some() { cx.threads } else { 1 };
        let _lease = cx.memory.lease((blocks * BLOCK_BYTES) as u64, "writing this board")?;
        let encode = |cells: usize, at: usize| match self.separator {
            Some(separator) if at % 2 == 1 => separator,
            _ => self.cells[cells >> (7 - at / self.cell_bytes() % 8) & 1],
        };
        let table = Box::new(std::array::from_fn(|cells| std::array::from_fn(|at| encode(cells, at))));
        match &file {
            Some(file) => {
                file.set_len(self.file_bytes(size))?;
                file.write_at(0, &self.head)?;
            }
            None => output.put(&self.head)?,
        }
        let encoder = CellEncoder { encoding: self, size, table, cx: cx.clone(), _lease };
        Ok(match file {
            Some(file) => Sink::Anywhere(Box::new(FileSink { encoder, file, output })),
            None => Sink::InOrder(Box::new(StreamWriter { encoder, output, next_row: 0 })),
        })
    }

    fn create_empty(self, mut output: Output, size: Size) -> Result<Sink> {
        let rows = if self.row_end.is_empty() { 0 } else { size.height };
        if rows > MOST_EMPTY_ROWS {
            let name = output.name();
            return Err(Error::limit(format!("{name}: a {size} board passes the limit of 2^20 empty rows")));
        }
        output.put(&self.head)?;
        for row in 1..=rows {
            output.put(self.row_start)?;
            output.put(if row == rows { self.last_row_end } else { self.row_end })?;
        }
        Ok(Sink::InOrder(Box::new(Written(output))))
    }
}

struct CellEncoder {
    encoding: CellEncoding,
    size: Size,
    /// The text of each byte of cells, in 8 or 16 bytes.
    table: Box<[[u8; 16]; 256]>,
    cx: Context,
    _lease: Lease,
}

impl CellEncoder {
    /// Hands the text of `rows` to `put`, a block at a time.
    fn encode(&self, first_row: u64, rows: &[u8], mut put: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        const PIECE_BYTES: usize = 256;
        let Self { encoding, size, table, .. } = self;
        let cell_bytes = encoding.cell_bytes();
        // The text of the pad bits, and the last separator.
        let excess = (size.width.wrapping_neg() % 8) as usize * cell_bytes + cell_bytes - 1;
        let mut block = Vec::with_capacity(BLOCK_BYTES.min(24 * rows.len()));
        for (row, y) in rows.chunks_exact(size.row_bytes() as usize).zip(first_row..) {
            block.extend_from_slice(encoding.row_start);
            for piece in row.chunks(PIECE_BYTES) {
                if block.len() > BLOCK_BYTES - 17 * PIECE_BYTES {
                    self.cx.check()?;
                    put(&block)?;
                    block.clear();
                }
                let texts = piece.iter().map(|&cells| &table[usize::from(cells)]);
                match cell_bytes {
                    1 => texts.for_each(|text| block.extend_from_slice(&text[..8])),
                    _ => texts.for_each(|text| block.extend_from_slice(text)),
                }
            }
            block.truncate(block.len() - excess);
            block.extend_from_slice(if y + 1 == size.height {
                encoding.last_row_end
            } else {
                encoding.row_end
            });
        }
        put(&block)
    }
}

struct FileSink {
    encoder: CellEncoder,
    file: Arc<DiskFile>,
    output: Output,
}

impl RowSink for FileSink {
    fn write(&self, first_row: u64, rows: &[u8]) -> Result<()> {
        let mut offset = self.encoder.encoding.offset_of_row(self.encoder.size, first_row);
        self.encoder.encode(first_row, rows, |text| {
            self.file.write_at(offset, text)?;
            offset += text.len() as u64;
            Ok(())
        })
    }

    fn finish(self: Box<Self>, _: u64) -> Result<Output> {
        Ok(self.output)
    }
}

struct StreamWriter {
    encoder: CellEncoder,
    output: Output,
    next_row: u64,
}

impl RowWriter for StreamWriter {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.encoder.encode(self.next_row, rows, |text| self.output.put(text))?;
        self.next_row += rows.len() as u64 / self.encoder.size.row_bytes();
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.output.commit()
    }
}

/// A board without cells.
struct Written(Output);

impl RowWriter for Written {
    fn write(&mut self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.0.commit()
    }
}
