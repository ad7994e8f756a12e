//! What lies beyond the cells of a panel: dead walls, or the other side of a torus.
//!
//! A pair of rows has a *guard* column at each end: the column at the other end, moved by one lane. A narrow board is
//! cut into *strips* of rows, which lie side by side in one panel. A torus that fits in one panel needs no halo at its
//! sides, since its outer cells are copied across in every generation.

use std::ops::Range;

use super::Mask;
use crate::simd::Vector;

/// Cells that must stay dead. One dead cell is wall enough, if it is cleared in every generation.
pub(crate) struct Walls<'a> {
    /// The vectors with a wall in them, and the columns that may live.
    pub columns: Option<(&'a [usize], &'a Mask)>,
    /// The band's rows with a wall in them, each with the columns that may live there.
    pub rows: &'a [(i64, Mask)],
    /// The band's rows that are not beyond a wall in every strip. What the others hold never matters.
    pub within: Range<i64>,
}

impl Walls<'_> {
    /// Whether `row` and the next both lie beyond the walls.
    #[inline(always)]
    pub(super) fn are_beyond(&self, row: i64) -> bool {
        row + 1 < self.within.start || row >= self.within.end
    }

    /// `pair` holds `row` and the next, without their guards.
    #[inline(always)]
    pub(super) fn clear<V: Vector>(&self, row: i64, pair: &mut [[V; 2]]) {
        if let Some((vectors, inside)) = self.columns {
            let inside = inside.vectors::<V>();
            for &index in vectors {
                pair[index] = [pair[index][0] & inside[index], pair[index][1] & inside[index]];
            }
        }
        for (wall, inside) in self.rows {
            if let side @ 0..2 = wall - row {
                for (column, &inside) in pair.iter_mut().zip(inside.vectors()) {
                    column[side as usize] = column[side as usize] & inside;
                }
            }
        }
    }
}

/// Which cells of a panel's row are neighbours, although they lie apart.
pub(crate) enum Wrap {
    /// None are: the row ends in walls or halos.
    Never,
    /// Its first and its last.
    Panel,
    /// The first and the last of each strip. A strip starts in the first vector, at one of the `first_cells`.
    Strips { width_cells: usize, first_cells: Mask },
}

/// Gives the outer cells of a row their neighbours.
pub(super) struct Guards<V> {
    /// The lanes that each guard keeps: all of them, or all but the one that came round from the other end.
    left: V,
    right: V,
    strip_ends: Option<StripEnds<V>>,
}

/// Where the strips of a torus begin and end.
struct StripEnds<V> {
    first_lanes: V,
    last_lanes: V,
    lanes_apart: usize,
    /// The left guard is column 0.
    last_column: usize,
}

impl<V: Vector> Guards<V> {
    /// For rows of so many `vectors`.
    #[inline(always)]
    pub fn new(wrap: &Wrap, vectors: usize) -> Self {
        let mut left = V::splat(0xff);
        bytemuck::bytes_of_mut(&mut left)[0] ^= u8::from(!matches!(wrap, Wrap::Panel));
        let strip_ends = match wrap {
            Wrap::Never | Wrap::Panel => None,
            Wrap::Strips { width_cells, first_cells } => {
                let first_lanes = first_cells.vectors::<V>()[0];
                let lanes_apart = (width_cells - 1) / vectors;
                let last_lanes = first_lanes.rotate_up(lanes_apart);
                let last_column = (width_cells - 1) % vectors + 1;
                Some(StripEnds { first_lanes, last_lanes, lanes_apart, last_column })
            }
        };
        Self { left, right: left.rotate_down(1), strip_ends }
    }

    /// `pair` includes its two guard columns, which this fills.
    #[inline(always)]
    pub fn set(&self, pair: &mut [[V; 2]]) {
        if let [left, first, .., last, right] = pair {
            *left = [last[0].rotate_up(1) & self.left, last[1].rotate_up(1) & self.left];
            *right = [first[0].rotate_down(1) & self.right, first[1].rotate_down(1) & self.right];
        }
        if let Some(strip_ends) = &self.strip_ends {
            strip_ends.join(pair, 0);
            strip_ends.join(pair, 1);
        }
    }
}

impl<V: Vector> StripEnds<V> {
    /// Copies the last cell of each strip to the place before its first, and the first to the place after its last.
    #[inline(always)]
    fn join(&self, pair: &mut [[V; 2]], side: usize) {
        let first = pair[1][side].rotate_up(self.lanes_apart);
        let last = pair[self.last_column][side].rotate_down(self.lanes_apart);
        let before = &mut pair[0][side];
        *before = before.and_not(self.first_lanes) | last & self.first_lanes;
        let after = &mut pair[self.last_column + 1][side];
        *after = after.and_not(self.last_lanes) | first & self.last_lanes;
    }
}
