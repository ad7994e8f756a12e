//! The cells of one tile, and which of its neighbours they can reach.

use std::ops::{BitXor, Range};

use bytemuck::{Pod, Zeroable};

use crate::life::{
    engine::kernel::{RIM, WINDOW_SIDE},
    model::board::Occupancy,
};

/// The side of a tile, in cells. It is a whole number of bytes.
pub(crate) const SIDE: usize = WINDOW_SIDE - 2 * RIM;
/// The generations of a step. In one, a cell acts over as many cells.
pub(crate) const STEP: u64 = RIM as u64;

/// A tile and the eight around it, as a bit for each in reading order.
pub(super) type Reach = u32;
pub(super) const ALL_AROUND: Reach = 0o777;

/// A row has its leftmost cell in the highest bit. All bits and rows beyond the tile are dead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Tile(pub [u32; SIDE]);

/// What a tile is like along one axis. Only those at the ends of a bounded board differ from [`Extent::USUAL`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Extent {
    pub cells: u8,
    /// The cells of the tile before it.
    pub cells_before: u8,
    /// Whether a wall lies before it, and whether one lies after it.
    pub walls: [bool; 2],
}

impl Extent {
    pub const USUAL: Self = Self { cells: SIDE as u8, cells_before: SIDE as u8, walls: [false; 2] };

    /// Of the tile before, itself and the one after: a bit for each that is there.
    #[inline(always)]
    fn neighbours(self) -> Reach {
        Reach::from(!self.walls[0]) | 0b10 | Reach::from(!self.walls[1]) << 2
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TileShape {
    pub across: Extent,
    pub down: Extent,
}

impl TileShape {
    pub const USUAL: Self = Self { across: Extent::USUAL, down: Extent::USUAL };

    /// The tiles around it that lie beyond no wall.
    #[inline(always)]
    pub fn neighbours(self) -> Reach {
        let rows = self.down.neighbours();
        self.across.neighbours() * (rows & 1 | (rows & 2) << 2 | (rows & 4) << 4)
    }
}

/// The bits of a row that hold its first `cells`.
#[inline(always)]
pub(super) const fn first_columns(cells: usize) -> u32 {
    !(u32::MAX >> cells)
}

impl Tile {
    pub const EMPTY: Self = Self([0; SIDE]);

    /// The bit of a row that holds this column.
    pub fn bit_of(column: usize) -> u32 {
        1 << 31 >> column
    }

    /// Clears the first run of a row that has live `cells`, and returns its column and its length.
    #[inline]
    pub fn take_first_run(cells: &mut u32) -> (i64, u64) {
        let column = cells.leading_zeros();
        let len = (*cells << column).leading_ones();
        *cells &= u32::MAX >> (column + len);
        (column.into(), len.into())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        columns_of(&self.0) == 0
    }

    #[inline(always)]
    pub(super) fn population_in(&self, rows: Range<usize>) -> u32 {
        if rows == (0..SIDE) {
            return self.words().iter().map(|word| word.count_ones()).sum();
        }
        self.0[rows].iter().map(|row| row.count_ones()).sum()
    }

    /// The rows from the first to the last that has a live cell.
    pub fn live_rows(&self) -> Range<usize> {
        let is_live = |&row: &u32| row != 0;
        self.0.iter().position(is_live).unwrap_or(0)
            ..self.0.iter().rposition(is_live).map_or(0, |last| last + 1)
    }

    /// The occupancy of a tile whose top-left cell is at (`x`, `y`).
    pub fn occupancy(&self, (x, y): (i64, i64)) -> Occupancy {
        let (columns, rows) = (columns_of(&self.0), self.live_rows());
        if columns == 0 {
            return Occupancy::default();
        }
        Occupancy::of(
            self.population_in(0..SIDE).into(),
            x + i64::from(columns.leading_zeros())..x + i64::from(32 - columns.trailing_zeros()),
            y + rows.start as i64..y + rows.end as i64,
        )
    }

    /// The tiles that its live cells can reach in a step.
    #[inline(always)]
    pub(super) fn reach(&self, shape: TileShape) -> Reach {
        let bottom = &self.0[usize::from(shape.down.cells).clamp(RIM, SIDE) - RIM..][..RIM];
        let columns = [columns_of(&self.0[..RIM]), columns_of(&self.0), columns_of(bottom)];
        reach_of(columns, shape.across.cells.into()) & shape.neighbours()
    }

    /// A number for these cells in the tile that has this `number`. It can only suggest that two tiles are equal.
    #[inline(always)]
    pub(super) fn hash(&self, number: u32) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut key = (u64::from(number) + 1).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let mut sum = 0u64;
        for [one, other] in self.words().as_chunks().0 {
            key = key.wrapping_add(ODD);
            let product = u128::from(one ^ key) * u128::from(other ^ key.rotate_left(29));
            sum = sum.wrapping_add(product as u64 ^ (product >> 64) as u64);
        }
        sum
    }

    #[inline(always)]
    fn words(&self) -> &[u64; SIDE / 2] {
        bytemuck::cast_ref(self)
    }
}

impl BitXor for &Tile {
    type Output = Tile;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Tile {
        let mut flipped = *self;
        for (row, other) in flipped.0.iter_mut().zip(&other.0) {
            *row ^= other;
        }
        flipped
    }
}

/// The reach of cells that lie in these columns of a tile's top rim, of any of its rows, and of its bottom rim.
#[inline(always)]
pub(super) fn reach_of([top, all, bottom]: [u32; 3], width: usize) -> Reach {
    let own = first_columns(width);
    let right_rim = own & !first_columns(width.saturating_sub(RIM));
    let across = |columns: u32| {
        Reach::from(columns & first_columns(RIM) != 0)
            | Reach::from(columns & own != 0) << 1
            | Reach::from(columns & right_rim != 0) << 2
    };
    across(top) | across(all) << 3 | across(bottom) << 6
}

/// The columns in which these rows have a live cell.
#[inline(always)]
fn columns_of(rows: &[u32]) -> u32 {
    rows.iter().fold(0, |columns, row| columns | row)
}
