//! Between arrays with a number for each cell, and the rows of bits that [`BoardInput::rows`] takes and
//! [`Simulation::rows`] gives.
//!
//! ```
//! use gigalife::life::{BoardInput, Rect, Simulation, Size, array};
//!
//! let size = Size::new(3, 3);
//! let mut cells = [0, 0, 0, 1, 1, 1, 0, 0, 0];
//! let mut rows = vec![];
//! assert!(array::pack(size, &cells, &mut rows));
//! let mut simulation = Simulation::open(&BoardInput::rows(size, rows), &gigalife::Resources::default())?;
//! simulation.advance(1)?;
//! array::unpack(size, &simulation.rows(Rect::new(0, 0, 3, 3))?, &mut cells);
//! assert_eq!(cells, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
//! # Ok::<(), gigalife::Error>(())
//! ```
//!
//! [`BoardInput::rows`]: crate::life::BoardInput::rows
//! [`Simulation::rows`]: crate::life::Simulation::rows

use super::transpose::turn;
use crate::{
    life::model::size::Size,
    simd::{Isa, Task, Vector, pack_64, unpack_64},
};

/// Appends the bits of `cells`, which lie row by row, to `rows`. Returns whether all of them are 0 or 1.
///
/// # Panics
///
/// If the number of `cells` is not that of `size`.
#[must_use]
pub fn pack<T: Copy + PartialEq + From<bool>>(size: Size, cells: &[T], rows: &mut Vec<u8>) -> bool {
    assert_eq!(cells.len() as u64, size.cells(), "the cells of a {size} array");
    let start = rows.len();
    rows.resize(start + size.bytes() as usize, 0);
    size.is_empty() || Isa::fastest().run(Pack { width: line_cells(size), cells, rows: &mut rows[start..] })
}

/// Fills `cells` with 0 and 1, row by row.
///
/// # Panics
///
/// If the length of `rows` or of `cells` is not that of `size`.
pub fn unpack(size: Size, rows: &[u8], cells: &mut [u8]) {
    assert_eq!([rows.len() as u64, cells.len() as u64], [size.bytes(), size.cells()], "a {size} array");
    if !size.is_empty() {
        Isa::fastest().run(Unpack { width: line_cells(size), rows, cells });
    }
}

/// Appends to `rows` those of a board of `size` whose `columns` have been [packed](pack) as if they were its rows.
///
/// # Panics
///
/// If the length of `columns` is not that of `size`.
pub fn transpose(size: Size, columns: &[u8], rows: &mut Vec<u8>) {
    let column_bytes = size.height.div_ceil(8);
    assert_eq!(columns.len() as u64, size.width * column_bytes, "the columns of a {size} array");
    if !size.is_empty() {
        let start = rows.len();
        rows.resize(start + (8 * column_bytes * size.row_bytes()) as usize, 0);
        turn(columns, column_bytes as usize, &mut rows[start..]);
        rows.truncate(start + size.bytes() as usize);
    }
}

/// The cells whose bits lie side by side: all of them, if no row is padded.
fn line_cells(size: Size) -> usize {
    (if size.width.is_multiple_of(8) { size.cells() } else { size.width }) as usize
}

struct Pack<'a, T> {
    width: usize,
    cells: &'a [T],
    rows: &'a mut [u8],
}

impl<T: Copy + PartialEq + From<bool>> Task for Pack<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Self { width, cells, rows } = self;
        let mut are_valid = [1; 64];
        let row_bytes = width.div_ceil(8);
        for (start, row_start) in (0..cells.len()).step_by(width).zip((0..).step_by(row_bytes)) {
            let (groups, rest) = cells[start..][..width].as_chunks();
            for (group, word) in groups.iter().zip(rows[row_start..].as_chunks_mut().0) {
                *word = pack_group::<V, T>(group, &mut are_valid);
            }
            if rest.is_empty() {
                continue;
            }
            // The last group of a row runs on into the next rows, where there are any. Their bits come later.
            let (on, bytes) =
                (&cells[start + 64 * groups.len()..], &mut rows[row_start + 8 * groups.len()..]);
            let own = |word| (u64::from_be_bytes(word) & !(u64::MAX >> rest.len())).to_be_bytes();
            if let Some((group, word)) = on.first_chunk().zip(bytes.first_chunk_mut()) {
                *word = own(pack_group::<V, T>(group, &mut are_valid));
            } else {
                let mut group = [T::from(false); 64];
                group[..rest.len()].copy_from_slice(rest);
                let len = rest.len().div_ceil(8);
                bytes[..len].copy_from_slice(&pack_group::<V, T>(&group, &mut are_valid)[..len]);
            }
        }
        are_valid == [1; 64]
    }
}

/// Clears the flag in `are_valid` of each cell that is neither 0 nor 1. The compiler makes vector code of the loop.
#[inline(always)]
fn pack_group<V: Vector, T: Copy + PartialEq + From<bool>>(
    cells: &[T; 64],
    are_valid: &mut [u8; 64],
) -> [u8; 8] {
    let mut are_alive = [0; 64];
    for ((&cell, is_alive), is_valid) in cells.iter().zip(&mut are_alive).zip(are_valid) {
        *is_alive = u8::from(cell == T::from(true));
        *is_valid &= *is_alive | u8::from(cell == T::from(false));
    }
    pack_64::<V>(&are_alive)
}

struct Unpack<'a> {
    width: usize,
    rows: &'a [u8],
    cells: &'a mut [u8],
}

impl Task for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { width, rows, cells } = self;
        for (start, row_start) in (0..cells.len()).step_by(width).zip((0..).step_by(width.div_ceil(8))) {
            let (groups, rest) = cells[start..][..width].as_chunks_mut();
            let (done, left) = (groups.len(), rest.len());
            for (&word, group) in rows[row_start..].as_chunks().0.iter().zip(groups) {
                *group = unpack_64::<V>(word);
            }
            if left == 0 {
                continue;
            }
            // As in packing, the last group runs on into the next rows.
            let (bytes, on) = (&rows[row_start + 8 * done..], &mut cells[start + 64 * done..]);
            if let Some((&word, group)) = bytes.first_chunk().zip(on.first_chunk_mut()) {
                *group = unpack_64::<V>(word);
            } else {
                let mut word = [0; 8];
                word[..left.div_ceil(8)].copy_from_slice(&bytes[..left.div_ceil(8)]);
                on[..left].copy_from_slice(&unpack_64::<V>(word)[..left]);
            }
        }
    }
}

#[test]
fn every_instruction_set_packs_and_unpacks_each_cell() {
    for (width, height) in [(1, 1), (1, 99), (7, 29), (8, 3), (63, 2), (64, 5), (65, 17), (72, 3), (200, 70)]
    {
        let size = Size::new(width, height);
        let cells: Vec<u8> =
            (0..size.cells()).map(|at| crate::runtime::splitmix::split_mix(width, at) as u8 & 1).collect();
        let places = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let mut expected = vec![0; size.bytes() as usize];
        for ((x, y), cell) in places().zip(&cells) {
            expected[(y * size.row_bytes() + x / 8) as usize] |= cell << (7 - x % 8);
        }
        for isa in Isa::available() {
            let width = line_cells(size);
            let (mut rows, mut unpacked) = (vec![0xff; expected.len()], vec![9; cells.len()]);
            assert!(isa.run(Pack { width, cells: &cells, rows: &mut rows }) && rows == expected);
            isa.run(Unpack { width, rows: &rows, cells: &mut unpacked });
            assert_eq!(unpacked, cells);
            let floats: Vec<f64> = cells.iter().map(|&cell| [-0.0, 1.0][usize::from(cell)]).collect();
            assert!(isa.run(Pack { width, cells: &floats, rows: &mut rows }) && rows == expected);
            for (at, wrong) in [(0, 2.0), (cells.len() / 2, f64::NAN), (cells.len() - 1, 0.5)] {
                let mut floats = floats.clone();
                floats[at] = wrong;
                assert!(!isa.run(Pack { width, cells: &floats, rows: &mut rows }));
            }
        }
        let by_columns: Vec<_> =
            (0..width).flat_map(|x| cells.iter().copied().skip(x as usize).step_by(width as usize)).collect();
        let (mut columns, mut rows) = (vec![], vec![]);
        assert!(pack(Size::new(height, width), &by_columns, &mut columns));
        transpose(size, &columns, &mut rows);
        assert_eq!(rows, expected);
    }
}
