//! Finds the clusters on and around a tile. Cells that lie within 2 of each other belong to one cluster, since they can
//! act on the same cell. So in the next generation, each cluster becomes what it would alone.

use std::ops::Range;

use super::Point;
use crate::life::engine::tiles::{
    index::TileId,
    set::set_bits,
    tile::{SIDE, Tile},
};

/// Some cells, as a word for each row with the leftmost cell in the highest bit. They start at the top and at the left.
pub(crate) type Shape = [u64];

/// The columns on each side of the middle tile.
const SIDE_COLUMNS: usize = (64 - SIDE) / 2;
/// Empty rows above and below the three tiles, so that no index needs a check.
const SPARE_ROWS: usize = 4;
const ROWS: usize = 3 * SIDE + 2 * SPARE_ROWS;
/// The first row of the middle tile.
const TOP: usize = SPARE_ROWS + SIDE;

/// The x and y of a shape's cells, in reading order, if its top-left is at `corner`.
pub(crate) fn cells_of(shape: &Shape, corner: Point) -> impl Iterator<Item = Point> {
    let rows = shape.iter().zip(corner.1..);
    rows.flat_map(move |(row, y)| set_bits(row.reverse_bits()).map(move |x| (corner.0 + x as i64, y)))
}

/// Moves `rows` to the left, and returns those from the first to the last that has a cell, with the x and y that they had.
#[inline(always)]
pub(super) fn trimmed(rows: &mut [u64]) -> Option<(&Shape, Point)> {
    let top = rows.iter().position(|&row| row != 0)?;
    let bottom = rows.iter().rposition(|&row| row != 0)?;
    let left = rows.iter().fold(0, |columns, row| columns | row).leading_zeros();
    for row in &mut rows[top..=bottom] {
        *row <<= left;
    }
    Some((&rows[top..=bottom], (left.into(), top as i64)))
}

/// The cells of a tile, and most of those of the eight around it.
pub(super) struct Surroundings([u64; ROWS]);

/// The cells that have been taken out of some [`Surroundings`], in the same places.
pub(super) struct Cluster {
    cells: [u64; ROWS],
    rows: Range<usize>,
}

/// A cluster reaches so far from the middle tile that it may go on beyond its surroundings.
pub(super) struct TooLarge;

impl Surroundings {
    /// `near` has a tile and those around it, in reading order.
    #[inline(always)]
    pub fn of(near: &[TileId; 9], tiles: &[Tile]) -> Self {
        let mut rows = [0; ROWS];
        for (rows, near) in rows[SPARE_ROWS..].as_chunks_mut::<SIDE>().0.iter_mut().zip(near.as_chunks().0) {
            let &[left, middle, right] = near;
            let [left, middle, right] =
                [&tiles[left as usize], &tiles[middle as usize], &tiles[right as usize]];
            for (y, row) in rows.iter_mut().enumerate() {
                *row = u64::from(left.0[y]) << (32 + SIDE - SIDE_COLUMNS)
                    | u64::from(middle.0[y]) << (32 - SIDE_COLUMNS)
                    | u64::from(right.0[y]) >> (32 - SIDE_COLUMNS);
            }
        }
        Self(rows)
    }

    /// Takes out the next cluster that has a cell within `margin` of the middle tile. Returns false if there is none.
    #[inline(always)]
    pub fn take_cluster(&mut self, margin: usize, cluster: &mut Cluster) -> Result<bool, TooLarge> {
        let columns = columns_within(margin);
        let Some(first_row) = (TOP - margin..TOP + SIDE + margin).find(|&y| self.0[y] & columns != 0) else {
            return Ok(false);
        };
        let cells = &mut cluster.cells;
        cells[cluster.rows.clone()].fill(0);
        cells[first_row] = 1 << (self.0[first_row] & columns).ilog2();
        self.0[first_row] ^= cells[first_row];
        let (mut top, mut bottom, mut all_columns) = (first_row, first_row, 0);
        loop {
            // Each pass goes down the rows, and joins all cells that are near those which it has so far.
            let (mut y, mut joined_columns) = (top - 2, 0);
            let mut near = [0, 0, 0, 0, cells[top]];
            while y <= bottom + 2 {
                near[4] = cells[y + 2];
                let joined = self.0[y] & spread(near[0] | near[1] | near[2] | near[3] | near[4]);
                self.0[y] ^= joined;
                cells[y] = near[2] | joined;
                near = [near[1], cells[y], near[3], near[4], 0];
                top = if joined != 0 { top.min(y) } else { top };
                bottom = if joined != 0 { bottom.max(y) } else { bottom };
                joined_columns |= joined;
                y += 1;
            }
            all_columns |= joined_columns;
            if joined_columns == 0 {
                break;
            }
        }
        cluster.rows = top..bottom + 1;
        let is_inside = all_columns & !columns_within(SIDE_COLUMNS - 2) == 0
            && top >= SPARE_ROWS + 2
            && bottom < ROWS - SPARE_ROWS - 2;
        if is_inside { Ok(true) } else { Err(TooLarge) }
    }
}

impl Cluster {
    pub const NONE: Self = Self { cells: [0; ROWS], rows: 0..0 };

    /// Whether its first cell in reading order lies in the middle tile. That is so for one tile alone.
    #[inline(always)]
    pub fn starts_in_middle(&self) -> bool {
        let first_cell = 1 << self.cells[self.rows.start].ilog2();
        self.rows.start >= TOP && first_cell & columns_within(0) != 0
    }

    /// Drops its cells that are not among these. Only its [shape](Self::shape) may be asked for afterwards.
    #[inline(always)]
    pub fn keep_only(&mut self, kept: &Surroundings) {
        for y in self.rows.clone() {
            self.cells[y] &= kept.0[y];
        }
    }

    /// Its shape, and how far that lies from the top-left of the middle tile. It can be asked for once.
    #[inline(always)]
    pub fn shape(&mut self) -> Option<(&Shape, Point)> {
        let (shape, (x, y)) = trimmed(&mut self.cells[self.rows.clone()])?;
        Some((shape, (x - SIDE_COLUMNS as i64, y + self.rows.start as i64 - TOP as i64)))
    }
}

/// The columns that lie within `margin` of the middle tile.
#[inline(always)]
fn columns_within(margin: usize) -> u64 {
    u64::MAX >> (SIDE_COLUMNS - margin) & u64::MAX << (SIDE_COLUMNS - margin)
}

/// The columns that lie within 2 of these.
#[inline(always)]
fn spread(columns: u64) -> u64 {
    columns | columns << 1 | columns >> 1 | columns << 2 | columns >> 2
}
