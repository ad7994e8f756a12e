//! Rectangles in the coordinates of a region.

use crate::life::model::apgcode::Cell;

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
