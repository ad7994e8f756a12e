//! Turns a raster that is stored column by column into rows, a tile at a time.
//!
//! The columns are packed into one spool. Its tiles go, transposed, into another that holds the board as
//! upright strips, each row by row. A block of rows is then one read from each strip.

use std::sync::{Arc, Mutex};

use super::samples::PixelSamples;
use crate::{
    Result,
    life::model::{cells::RowSource, size::Size, source::Source},
    runtime::{
        context::Context,
        io::Input,
        memory::{Lease, Share},
        spool::Spool,
    },
};

const TILE_BYTES: u64 = 128 << 10;
/// A strip is at least this wide, unless it is the last.
const LEAST_STRIP_COLUMNS: u64 = 1024;

/// `input` is at the first number.
pub(super) fn read(samples: &PixelSamples, mut input: Input, cx: &Context) -> Result<Source> {
    let size = samples.board();
    let start = input.position();
    if let Some(file) = input.file() {
        samples.check_len(file.len()?.saturating_sub(start))?;
    }
    let lease = cx.memory.lease(TILE_BYTES, "transposing this board")?;
    let _turned_lease = cx.memory.lease(TILE_BYTES, "transposing this board")?;
    let (mut tile, mut turned) = (vec![0; TILE_BYTES as usize], vec![0; TILE_BYTES as usize]);
    let [mut columns, mut strips] = [(); 2].map(|()| Spool::new(cx.memory.share(Share::SpooledRows), cx));
    for x in 0..size.width {
        for y in (0..size.height).step_by(samples.block_cells() as usize) {
            let cells = samples.block_cells().min(size.height - y);
            let bits = &mut tile[..cells.div_ceil(8) as usize];
            samples.take(&mut input, start, x * size.height + y, cells, bits)?;
            columns.push(bits)?;
        }
    }
    samples.check_end(&mut input, start)?;

    let column_bytes = size.height.div_ceil(8);
    let strip_columns = (TILE_BYTES / column_bytes / 8 * 8).max(LEAST_STRIP_COLUMNS);
    for left in (0..size.width).step_by(strip_columns as usize) {
        let width = strip_columns.min(size.width - left);
        let most_bytes = TILE_BYTES / width.next_multiple_of(8);
        for top_byte in (0..column_bytes).step_by(most_bytes as usize) {
            cx.check()?;
            let piece_bytes = most_bytes.min(column_bytes - top_byte);
            let tile = &mut tile[..(width * piece_bytes) as usize];
            let read_bytes = if piece_bytes == column_bytes { tile.len() } else { piece_bytes as usize };
            for (piece, x) in tile.chunks_mut(read_bytes).zip(left..) {
                columns.read_at(x * column_bytes + top_byte, piece)?;
            }
            turn(tile, piece_bytes as usize, &mut turned);
            let rows = (8 * piece_bytes).min(size.height - 8 * top_byte);
            strips.push(&turned[..(rows * width.div_ceil(8)) as usize])?;
        }
    }
    Ok(Source::Anywhere(Arc::new(Strips { strips, size, strip_columns, buffer: tile.into(), _lease: lease })))
}

/// Transposes `columns`, each `column_bytes` long, into `rows`.
pub(super) fn turn(columns: &[u8], column_bytes: usize, rows: &mut [u8]) {
    let row_bytes = (columns.len() / column_bytes).div_ceil(8);
    for (x, eight) in columns.chunks(8 * column_bytes).enumerate() {
        for y in 0..column_bytes {
            let bytes = std::array::from_fn(|at| eight.get(at * column_bytes + y).copied().unwrap_or(0));
            let mut square = u64::from_be_bytes(bytes);
            // Swaps the far corners of every 2x2 square, then of every 4x4, then of the whole.
            for (shift, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
            {
                let differ = (square ^ square >> shift) & mask;
                square ^= differ | differ << shift;
            }
            for (at, byte) in square.to_be_bytes().into_iter().enumerate() {
                rows[(8 * y + at) * row_bytes + x] = byte;
            }
        }
    }
}

struct Strips {
    strips: Spool,
    size: Size,
    strip_columns: u64,
    buffer: Mutex<Vec<u8>>,
    _lease: Lease,
}

impl RowSource for Strips {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let mut buffer = self.buffer.lock().expect("nothing panics under this lock");
        let (row_bytes, strip_bytes) = (self.size.row_bytes() as usize, self.strip_columns as usize / 8);
        let at_once = buffer.len() / strip_bytes.min(row_bytes);
        for (rows, top) in rows.chunks_mut(at_once * row_bytes).zip((first_row..).step_by(at_once)) {
            for left in (0..row_bytes).step_by(strip_bytes) {
                let len = strip_bytes.min(row_bytes - left);
                let pieces = &mut buffer[..rows.len() / row_bytes * len];
                self.strips.read_at(left as u64 * self.size.height + top * len as u64, pieces)?;
                for (row, piece) in rows.chunks_exact_mut(row_bytes).zip(pieces.chunks_exact(len)) {
                    row[left..][..len].copy_from_slice(piece);
                }
            }
        }
        Ok(())
    }
}
