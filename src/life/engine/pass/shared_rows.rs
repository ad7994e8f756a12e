//! A buffer of rows that threads read and write side by side.

use std::{ops::Range, sync::RwLock};

/// The buffer is cut into no more pieces than this, each with a lock of its own.
const MOST_PIECES: usize = 1024;
const LEAST_PIECE_BYTES: usize = 64 << 10;

pub(crate) struct SharedRows<'a> {
    pieces: Vec<RwLock<&'a mut [u8]>>,
    piece_bytes: usize,
    first_row: u64,
    row_bytes: usize,
}

impl<'a> SharedRows<'a> {
    /// `bytes` holds the rows from `first_row` on.
    pub fn new(bytes: &'a mut [u8], first_row: u64, row_bytes: usize) -> Self {
        let piece_bytes = bytes.len().div_ceil(MOST_PIECES).max(LEAST_PIECE_BYTES);
        Self {
            pieces: bytes.chunks_mut(piece_bytes).map(RwLock::new).collect(),
            piece_bytes,
            first_row,
            row_bytes,
        }
    }

    pub fn read(&self, first_row: u64, rows: &mut [u8]) {
        for (piece, at, part) in self.parts(first_row, rows.len()) {
            let piece = piece.read().expect("copying does not panic");
            rows[part.clone()].copy_from_slice(&piece[at..][..part.len()]);
        }
    }

    pub fn write(&self, first_row: u64, rows: &[u8]) {
        for (piece, at, part) in self.parts(first_row, rows.len()) {
            let mut piece = piece.write().expect("copying does not panic");
            piece[at..][..part.len()].copy_from_slice(&rows[part]);
        }
    }

    /// Cuts `len_bytes` from `first_row` at the pieces' borders: each piece, the place in it, and the part.
    fn parts(
        &self,
        first_row: u64,
        len_bytes: usize,
    ) -> impl Iterator<Item = (&RwLock<&'a mut [u8]>, usize, Range<usize>)> {
        let start = (first_row - self.first_row) as usize * self.row_bytes;
        let end = start + len_bytes;
        (start / self.piece_bytes..end.div_ceil(self.piece_bytes)).map(move |piece| {
            let from = start.max(piece * self.piece_bytes);
            let to = end.min((piece + 1) * self.piece_bytes);
            (&self.pieces[piece], from % self.piece_bytes, from - start..to - start)
        })
    }
}
