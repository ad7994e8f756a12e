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

    pub fn around(cells: &[Cell]) -> Self {
        cells.iter().fold(Self::NONE, |area, &cell| area.with(cell))
    }

    #[inline]
    pub fn with(self, (y, x): Cell) -> Self {
        self.joined(Self { left: x, top: y, right: x + 1, bottom: y + 1 })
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

    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn grown(self, rows: i32, columns: i32) -> Self {
        Self {
            left: self.left - columns,
            top: self.top - rows,
            right: self.right + columns,
            bottom: self.bottom + rows,
        }
    }

    pub fn moved(self, (rows, columns): Cell) -> Self {
        Self {
            left: self.left + columns,
            top: self.top + rows,
            right: self.right + columns,
            bottom: self.bottom + rows,
        }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    #[inline]
    pub fn contains(self, (y, x): Cell) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn overlaps(self, other: Self) -> bool {
        let shared = self.within(other);
        shared.width() > 0 && shared.height() > 0
    }

    pub fn holds(self, other: Self) -> bool {
        self.joined(other) == self
    }

    /// The bits of its columns, in the word whose lowest bit is column `left`.
    pub(super) fn columns_from(self, left: i32) -> u64 {
        let below = |x: i32| !u64::MAX.unbounded_shl((x - left).max(0) as u32);
        below(self.right) & !below(self.left)
    }
}

pub(crate) fn moved(cells: &[Cell], (rows, columns): Cell) -> Vec<Cell> {
    cells.iter().map(|&(y, x)| (y + rows, x + columns)).collect()
}
