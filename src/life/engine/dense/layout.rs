//! Which of a board's cells each panel holds.
//!
//! A wide board is cut into panels, which overlap by a halo of T cells a side. A board that fits in one panel has no
//! halos. A narrow one is *folded*: its rows are cut into strips, which lie side by side and move down together.

use std::ops::Range;

use crate::life::{
    engine::kernel::{LEAST_VECTORS, VECTORS_STEP},
    model::topology::Seam,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PanelLayout {
    pub width_cells: u64,
    pub sides: Seam,
    pub lanes: usize,
    /// Vectors in a row of each panel. The last may have fewer.
    pub vectors: usize,
    pub halo_bytes: usize,
    pub panels: usize,
    /// More than one only in a single panel.
    pub strips: usize,
}

/// One panel of a [`PanelLayout`].
pub(super) struct Panel {
    pub vectors: usize,
    /// From one strip to the next.
    pub pitch_bytes: usize,
    /// The byte of a board's row that each strip starts with. On a torus it may be negative.
    pub first_byte: i64,
    /// The bytes of a board's row that come out of this panel.
    pub owned: Range<usize>,
}

impl PanelLayout {
    /// The layout with rows of `vectors` vectors and at most `most_strips` strips, unless the halos would
    /// leave no room.
    pub fn new(
        width_cells: u64,
        sides: Seam,
        depth: u64,
        lanes: usize,
        vectors: usize,
        most_strips: usize,
    ) -> Option<Self> {
        let halo_bytes = depth.div_ceil(8) as usize;
        let mut layout = Self { width_cells, sides, lanes, vectors, halo_bytes, panels: 1, strips: 1 };
        let (row_bytes, panel_bytes) = (layout.row_bytes(), layout.panel_bytes());
        if row_bytes <= panel_bytes {
            layout.strips = (panel_bytes / layout.folded_pitch_bytes()).clamp(1, most_strips);
        } else {
            let outer_bytes = 2 * layout.wrapped_bytes();
            let owned_bytes = panel_bytes.checked_sub(2 * halo_bytes).filter(|&bytes| bytes > 0)?;
            layout.panels = (row_bytes + outer_bytes - 2 * halo_bytes).div_ceil(owned_bytes);
        }
        Some(layout)
    }

    pub fn row_bytes(&self) -> usize {
        self.width_cells.div_ceil(8) as usize
    }

    fn panel_bytes(&self) -> usize {
        self.vectors * self.lanes / 8
    }

    /// The halo that each side of the board takes from the other.
    fn wrapped_bytes(&self) -> usize {
        self.sides.wrapped(self.halo_bytes as u64) as usize
    }

    pub fn pair_bytes(&self) -> usize {
        2 * self.panel_bytes()
    }

    /// Whether a torus lies in one panel, and so meets itself there.
    pub fn wraps(&self) -> bool {
        self.sides == Seam::Joined && self.panels == 1
    }

    /// A strip is whole lanes wide, so that all strips begin in the same vector, and all end in the same.
    fn folded_pitch_bytes(&self) -> usize {
        let wall_cells = match self.sides {
            Seam::Joined => 0,
            Seam::Wall => 1,
        };
        (self.width_cells as usize + wall_cells).max(1).next_multiple_of(self.vectors) / 8
    }

    pub(super) fn panel(&self, index: usize) -> Panel {
        let outer_bytes = if self.wraps() { 0 } else { self.wrapped_bytes() };
        let start = |index: usize| {
            (index * self.panel_bytes().saturating_sub(2 * self.halo_bytes)) as i64 - outer_bytes as i64
        };
        let owned_from = |index: usize| match index {
            0 => 0,
            _ if index == self.panels => self.row_bytes(),
            _ => (start(index) + self.halo_bytes as i64) as usize,
        };
        let mut vectors = self.vectors;
        if self.panels > 1 && index + 1 == self.panels {
            let needed_bytes = ((self.row_bytes() + outer_bytes) as i64 - start(index)) as usize;
            vectors =
                (8 * needed_bytes).div_ceil(self.lanes).next_multiple_of(VECTORS_STEP).max(LEAST_VECTORS);
        }
        let pitch_bytes = if self.strips > 1 { self.folded_pitch_bytes() } else { vectors * self.lanes / 8 };
        Panel {
            vectors,
            pitch_bytes,
            first_byte: start(index),
            owned: owned_from(index)..owned_from(index + 1),
        }
    }
}

impl Panel {
    /// The panel's columns that hold the board's `columns` in `strip`, as far as they reach.
    pub fn columns(&self, strip: usize, columns: Range<u64>) -> Range<usize> {
        let pitch_cells = 8 * self.pitch_bytes;
        let place = |column: u64| {
            strip * pitch_cells + (column as i64 - 8 * self.first_byte).clamp(0, pitch_cells as i64) as usize
        };
        place(columns.start)..place(columns.end)
    }

    /// Fills one strip's `bytes` from a row of the board.
    pub fn gather(&self, layout: &PanelLayout, row: &[u8], bytes: &mut [u8]) {
        match layout.sides {
            Seam::Joined if !layout.wraps() => {
                // What lies past the right halo cannot reach an owned cell.
                let needed_bytes = (self.owned.end + layout.halo_bytes) as i64 - self.first_byte;
                let needed_bytes = bytes.len().min(needed_bytes as usize);
                copy_around(row, layout.width_cells, 8 * self.first_byte, &mut bytes[..needed_bytes]);
            }
            Seam::Joined | Seam::Wall => {
                let row = &row[self.first_byte as usize..];
                let (inside, outside) = bytes.split_at_mut(row.len().min(bytes.len()));
                inside.copy_from_slice(&row[..inside.len()]);
                outside.fill(0);
            }
        }
    }
}

/// Fills `bytes` with the cells of a circular row, from `first_column` on.
fn copy_around(row: &[u8], width: u64, first_column: i64, mut bytes: &mut [u8]) {
    let mut column = first_column.rem_euclid(width as i64) as u64;
    while !bytes.is_empty() {
        let (from, shift) = ((column / 8) as usize, column % 8);
        let whole_bytes = bytes.len().min(((width - column) / 8) as usize);
        let filled;
        (filled, bytes) = bytes.split_at_mut(whole_bytes.max(1));
        if whole_bytes == 0 {
            for _ in 0..8 {
                filled[0] = filled[0] << 1 | row[(column / 8) as usize] >> (7 - column % 8) & 1;
                column = if column + 1 == width { 0 } else { column + 1 };
            }
            continue;
        } else if shift == 0 {
            filled.copy_from_slice(&row[from..from + whole_bytes]);
        } else {
            for (byte, two) in filled.iter_mut().zip(row[from..].windows(2)) {
                *byte = two[0] << shift | two[1] >> (8 - shift);
            }
        }
        column += 8 * whole_bytes as u64;
        column = if column == width { 0 } else { column };
    }
}
