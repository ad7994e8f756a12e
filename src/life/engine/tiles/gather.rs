//! Moves cells between the rows of a board and the words of a window.
//!
//! A word holds a tile's part of a row with its first cell in the high bits, after a margin of one byte:
//! `[8 cells to the left][the tile's 48][8 cells to the right]`.

use super::{
    grid::{REACH, SIDE, TileGrid},
    set::set_bits,
};
use crate::life::engine::kernel::{BATCH, WindowRow};

/// The cells of a word that lie before the tile.
pub(super) const MARGIN: usize = 8;
/// A load at any bit of a byte gets at least this many cells.
const LOADED_CELLS: usize = 56;

/// The bits of a word that hold a tile of `width` cells.
#[inline(always)]
pub(super) fn own_bits(width: usize) -> u64 {
    !(u64::MAX >> width) >> MARGIN
}

/// Consecutive cells of a row, and their place in a word.
struct RowPiece {
    from_cell: usize,
    to_cell: usize,
    len_cells: usize,
}

/// Reads the words of any column of tiles.
pub(super) struct Gatherer {
    grid: TileGrid,
    /// The words of the first and of the last column meet the board's sides, and are put together from pieces.
    outer_pieces: [Vec<RowPiece>; 2],
}

impl Gatherer {
    pub fn new(grid: TileGrid) -> Self {
        Self { grid, outer_pieces: [0, grid.columns.tiles - 1].map(|column| pieces_of(&grid, column)) }
    }

    /// The word of one column of tiles in the row that starts `bytes`. Cells further than [`REACH`] from the tile may
    /// be anything.
    #[inline(always)]
    pub fn word(&self, bytes: &[u8], column: usize) -> u64 {
        if let Some(first_byte) = self.first_byte_of(column) {
            return load(&bytes[first_byte..]);
        }
        let mut word = 0;
        for piece in &self.outer_pieces[usize::from(column > 0)] {
            let cells = load(&bytes[piece.from_cell / 8..]) << (piece.from_cell % 8);
            word |= (cells & !(u64::MAX >> piece.len_cells)) >> piece.to_cell;
        }
        word
    }

    /// Where in a row the word of an inner column starts.
    #[inline(always)]
    fn first_byte_of(&self, column: usize) -> Option<usize> {
        (column > 0 && !self.grid.columns.is_last(column)).then(|| (column * SIDE - MARGIN) / 8)
    }

    /// Fills one window of `rows` with the words of a column, from the row that starts `bytes` on.
    #[inline(always)]
    pub fn read(&self, bytes: &[u8], column: usize, rows: &mut [WindowRow], window: usize) {
        let row_bytes = self.grid.row_bytes;
        let done = self
            .first_byte_of(column)
            .map_or(0, |first| read_groups(&bytes[first..], row_bytes, rows, window));
        for (index, row) in rows.iter_mut().enumerate().skip(done) {
            row.0[window] = self.word(&bytes[index * row_bytes..], column);
        }
    }
}

/// Reads as many whole groups of rows as `bytes` has, and returns the number of rows.
///
/// A group's loads all come before its stores, since a CPU that guards against speculation makes each load wait for
/// the stores before it. For the same reason this is a function of its own, which has no registers to spill.
#[inline(never)]
fn read_groups(mut bytes: &[u8], row_bytes: usize, rows: &mut [WindowRow], window: usize) -> usize {
    const GROUP: usize = 6;
    let mut done = 0;
    for group in rows.as_chunks_mut::<GROUP>().0 {
        let Some((cells, _)) = bytes.split_at_checked((GROUP - 1) * row_bytes + 8) else { break };
        let words: [u64; GROUP] = std::array::from_fn(|row| load(&cells[row * row_bytes..][..8]));
        for (row, word) in group.iter_mut().zip(words) {
            row.0[window % BATCH] = word;
        }
        done += GROUP;
        bytes = bytes.get(GROUP * row_bytes..).unwrap_or_default();
    }
    done
}

fn pieces_of(grid: &TileGrid, column: usize) -> Vec<RowPiece> {
    let own = grid.columns.cells_of(column);
    let mut pieces: Vec<RowPiece> = vec![];
    for to_cell in MARGIN - REACH..MARGIN + own.len() + REACH {
        let x = (own.start + to_cell) as i64 - MARGIN as i64;
        let Some(from_cell) = grid.columns.seam.resolve(x, grid.columns.len_cells as u64) else { continue };
        let from_cell = from_cell as usize;
        match pieces.last_mut() {
            Some(last) if last.from_cell + last.len_cells == from_cell && last.len_cells < LOADED_CELLS => {
                last.len_cells += 1;
            }
            _ => pieces.push(RowPiece { from_cell, to_cell, len_cells: 1 }),
        }
    }
    pieces
}

/// The first 64 cells of `bytes`, or as many as there are.
#[inline(always)]
fn load(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&whole) => u64::from_be_bytes(whole),
        None => load_last(bytes),
    }
}

#[cold]
fn load_last(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_be_bytes(padded)
}

/// Cells of one row of a tile that a step has changed.
#[derive(Clone, Copy)]
pub(super) struct Flip {
    /// Where the row of the tile starts, among the bytes that it is applied to.
    pub offset: usize,
    /// The cells, as a word has them.
    pub cells: u64,
}

impl Flip {
    #[inline(always)]
    pub fn apply(self, bytes: &mut [u8]) {
        let flipped = (self.cells << MARGIN).to_be_bytes();
        let bytes = &mut bytes[self.offset..];
        match bytes.first_chunk_mut() {
            Some(whole) => *whole = (u64::from_ne_bytes(*whole) ^ u64::from_ne_bytes(flipped)).to_ne_bytes(),
            None => bytes.iter_mut().zip(flipped).for_each(|(byte, flipped)| *byte ^= flipped),
        }
    }
}

/// Applies one window of `flipped` to the tile that starts `bytes`, in those of its rows that have a bit in `rows`.
#[inline(never)]
pub(super) fn flip_rows(
    bytes: &mut [u8],
    row_bytes: usize,
    flipped: &[WindowRow; SIDE],
    window: usize,
    rows: u64,
) {
    for row in set_bits(0, rows) {
        Flip { offset: row * row_bytes, cells: flipped[row].0[window % BATCH] }.apply(bytes);
    }
}
