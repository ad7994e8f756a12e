//! Rectangles in the coordinates of a region.

use crate::life::model::{apgcode::Cell, size::Rect};

/// Columns and rows. `right` and `bottom` are the first outside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Area {
    pub const NONE: Self =
        Self { left: i32::MAX / 2, top: i32::MAX / 2, right: i32::MIN / 2, bottom: i32::MIN / 2 };

    /// The square whose top-left cell is given.
    #[inline]
    pub fn square((top, left): Cell, side: i32) -> Self {
        Self { left, top, right: left + side, bottom: top + side }
    }

    pub fn around(cells: &[Cell]) -> Self {
        cells.iter().fold(Self::NONE, |area, &cell| area.with(cell))
    }

    #[inline]
    pub fn with(self, cell: Cell) -> Self {
        self.joined(Self::square(cell, 1))
    }

    #[inline]
    pub fn joined(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    #[inline]
    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline]
    pub fn grown(self, rows: i32, columns: i32) -> Self {
        Self {
            left: self.left - columns,
            top: self.top - rows,
            right: self.right + columns,
            bottom: self.bottom + rows,
        }
    }

    #[inline]
    pub fn moved(self, (rows, columns): Cell) -> Self {
        Self {
            left: self.left + columns,
            top: self.top + rows,
            right: self.right + columns,
            bottom: self.bottom + rows,
        }
    }

    #[inline]
    pub fn width(self) -> i32 {
        self.right - self.left
    }

    #[inline]
    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    #[inline]
    pub fn contains(self, (y, x): Cell) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let shared = self.within(other);
        shared.width() > 0 && shared.height() > 0
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        self.joined(other) == self
    }

    /// A rectangle of the board, as seen from the cell with this x and y, which is not far.
    pub fn of_rect(rect: Rect, (x, y): (i64, i64)) -> Self {
        let (left, top) = ((rect.x - x) as i32, (rect.y - y) as i32);
        Self { left, top, right: left + rect.width as i32, bottom: top + rect.height as i32 }
    }

    /// The number of cells in it. It is not empty.
    pub fn cells(self) -> u64 {
        self.width() as u64 * self.height() as u64
    }

    /// The same cells of the board, if (0, 0) lies at this x and y there.
    pub fn on_board(self, (x, y): (i64, i64)) -> Rect {
        Rect::new(
            x + i64::from(self.left),
            y + i64::from(self.top),
            self.width() as u64,
            self.height() as u64,
        )
    }

    /// The indices of those `cells`, which are in reading order, that lie in it.
    pub fn indices_in(self, cells: &[Cell]) -> impl Iterator<Item = usize> {
        let index_of = |cell: Cell| cells.partition_point(|&other| other < cell);
        (self.top..self.bottom).flat_map(move |y| index_of((y, self.left))..index_of((y, self.right)))
    }

    /// The bits of its columns, in the word whose lowest bit is column `left`.
    #[inline]
    pub(super) fn columns_from(self, left: i32) -> u64 {
        let below = |x: i32| !u64::MAX.unbounded_shl((x - left).max(0) as u32);
        below(self.right) & !below(self.left)
    }
}

pub(crate) fn moved(cells: &[Cell], (rows, columns): Cell) -> Vec<Cell> {
    cells.iter().map(|&(y, x)| (y + rows, x + columns)).collect()
}
