//! Sizes, rectangles and the limit on coordinates.

use std::{fmt, ops::Range};

use crate::{Error, Result, Value};

/// No coordinate on the infinite plane may pass this, either way.
pub(crate) const COORDINATE_LIMIT: i64 = 1 << 62;

#[inline]
pub(crate) fn is_coordinate(number: &i64) -> bool {
    (-COORDINATE_LIMIT..=COORDINATE_LIMIT).contains(number)
}

pub(crate) fn check_coordinates(x: i64, y: i64) -> Result<()> {
    if !is_coordinate(&x) || !is_coordinate(&y) {
        return Err(Error::limit(format!("the cell ({x}, {y}) passes the limit of ±2^62 on coordinates")));
    }
    Ok(())
}

/// The size of a bounded board, in cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Size {
    /// Cells in a row.
    pub width: u64,
    /// Rows.
    pub height: u64,
}

impl Size {
    /// A board `width` cells wide and `height` high.
    pub const fn new(width: u64, height: u64) -> Self {
        Self { width, height }
    }

    /// Refuses a size past the limits, within which none of the arithmetic below overflows.
    pub(crate) fn checked(self, name: &str) -> Result<Self> {
        const MOST_SIDE: u64 = 1 << 40;
        const MOST_CELLS: u128 = 1 << 60;
        if self.width.max(self.height) > MOST_SIDE
            || u128::from(self.width) * u128::from(self.height) > MOST_CELLS
        {
            let message = format!(
                "{name}: a {self} board is too large; the limits are 2^40 cells a side and 2^60 in all"
            );
            return Err(Error::limit(message));
        }
        Ok(self)
    }

    /// Whether it has no cells at all, as the JSON board `[]`.
    pub(crate) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Whether `rect` lies within a board of this size.
    pub(crate) fn holds(self, rect: Rect) -> bool {
        let within = |start: i64, len: u64, side: u64| start >= 0 && len <= side.saturating_sub(start as u64);
        within(rect.x, rect.width, self.width) && within(rect.y, rect.height, self.height)
    }

    pub(crate) fn cells(self) -> u64 {
        self.width * self.height
    }

    pub(crate) fn row_bytes(self) -> u64 {
        self.width.div_ceil(8)
    }

    /// The bytes of all rows.
    pub(crate) fn bytes(self) -> u64 {
        self.row_bytes() * self.height
    }

    /// Clears the bits that pad each of these rows to a whole byte.
    pub(crate) fn clear_pad_bits(self, rows: &mut [u8]) {
        if !self.width.is_multiple_of(8) {
            let row_bytes = self.row_bytes() as usize;
            for row in rows.chunks_exact_mut(row_bytes) {
                row[row_bytes - 1] &= !(0xff >> (self.width % 8));
            }
        }
    }

    /// Whether it has rows, and one thread copies them in less time than a pass takes to make its plan and its buffers.
    pub(crate) fn is_quick_to_copy(self) -> bool {
        (1..=4 << 20).contains(&self.bytes())
    }

    /// Sets a cell in `rows` of this width, and returns what that adds to their population.
    #[inline]
    pub(crate) fn set_cell(self, rows: &mut [u8], x: u64, y: u64, alive: bool) -> i64 {
        let (byte, bit) = (&mut rows[(y * self.row_bytes() + x / 8) as usize], 0x80 >> (x % 8));
        let was_alive = *byte & bit != 0;
        *byte = if alive { *byte | bit } else { *byte & !bit };
        i64::from(alive) - i64::from(was_alive)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

impl From<Size> for Value {
    fn from(size: Size) -> Self {
        Self::Size(size.width, size.height)
    }
}

/// A rectangle of cells. x grows rightward and y downward; (0, 0) is a bounded board's top-left cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// Columns.
    pub width: u64,
    /// Rows.
    pub height: u64,
}

impl Rect {
    /// The rectangle whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self { x, y, width, height }
    }

    /// The same cells, counted from the top-left of `whole`, if all lie in that.
    pub(crate) fn within(self, whole: Self) -> Option<Self> {
        let moved = Self { x: self.x.checked_sub(whole.x)?, y: self.y.checked_sub(whole.y)?, ..self };
        whole.size().holds(moved).then_some(moved)
    }

    /// Its columns and its rows, as far as an `i64` reaches.
    pub(crate) fn spans(self) -> [Range<i64>; 2] {
        [(self.x, self.width), (self.y, self.height)]
            .map(|(start, len)| start..start.saturating_add_unsigned(len))
    }

    pub(crate) fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub(crate) fn of_spans([columns, rows]: [Range<i64>; 2]) -> Self {
        Self::new(
            columns.start,
            rows.start,
            columns.end.abs_diff(columns.start),
            rows.end.abs_diff(rows.start),
        )
    }

    /// With so many more `cells` on each side.
    pub(crate) fn grown(self, cells: i64) -> Self {
        Self::of_spans(self.spans().map(|span| span.start - cells..span.end + cells))
    }

    /// The box around both.
    pub(crate) fn joined(self, other: Self) -> Self {
        let (own, other) = (self.spans(), other.spans());
        Self::of_spans(
            [0, 1].map(|axis| own[axis].start.min(other[axis].start)..own[axis].end.max(other[axis].end)),
        )
    }

    /// The part that both have, if there is any.
    pub(crate) fn shared_with(self, other: Self) -> Option<Self> {
        let (own, other) = (self.spans(), other.spans());
        let spans =
            [0, 1].map(|axis| own[axis].start.max(other[axis].start)..own[axis].end.min(other[axis].end));
        spans.iter().all(|span| !span.is_empty()).then(|| Self::of_spans(spans))
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{},{}", self.x, self.y, self.size())
    }
}

impl From<Rect> for Value {
    fn from(rect: Rect) -> Self {
        Self::Rect(rect.x, rect.y, rect.width, rect.height)
    }
}
