//! Any rectangle of a bounded board, read without the rest of its rows.

use std::{ops::Range, sync::Arc};

use crate::{
    Result,
    life::model::{
        cells::RowSource,
        row_buffer::ROW,
        size::{Rect, Size},
    },
    runtime::{context::Context, memory::Lease},
};

/// Rows that must be cut or shifted pass through a buffer of about this size.
const BLOCK_BYTES: u64 = 128 << 10;

pub(super) fn rect_of_board(size: Size) -> Rect {
    Rect::new(0, 0, size.width, size.height)
}

/// The cells that lie in both. If there are none, it is empty and lies at the corner of `other`.
pub(super) fn overlap(rect: Rect, other: Rect) -> Rect {
    let ([columns, rows], [other_columns, other_rows]) = (rect.spans(), other.spans());
    let (left, right) = (columns.start.max(other_columns.start), columns.end.min(other_columns.end));
    let (top, bottom) = (rows.start.max(other_rows.start), rows.end.min(other_rows.end));
    if left >= right || top >= bottom {
        return Rect::new(other.x, other.y, 0, 0);
    }
    Rect::new(left, top, right.abs_diff(left), bottom.abs_diff(top))
}

/// The rows of a board or of a part of one, with their place.
#[derive(Clone)]
pub(super) struct ViewedRows {
    pub source: Arc<dyn RowSource>,
    pub rect: Rect,
    /// Whether they repeat to the left and right, and whether above and below. Otherwise dead cells lie there.
    pub wraps: [bool; 2],
}

impl ViewedRows {
    /// The cells of `rect`, as the rows of a board. To read them verifies no checksum.
    pub fn window(&self, rect: Rect, cx: &Context) -> Result<Arc<dyn RowSource>> {
        let block_bytes = BLOCK_BYTES.min(self.rect.size().bytes()).max(self.rect.size().row_bytes());
        let _lease = cx.memory.lease(2 * block_bytes * cx.threads as u64, ROW)?;
        Ok(Arc::new(Window { rows: self.clone(), rect, _lease }))
    }
}

struct Window {
    rows: ViewedRows,
    rect: Rect,
    _lease: Lease,
}

/// So many columns or rows that lie side by side both in the source and in the window.
#[derive(Clone, Copy)]
struct Stretch {
    in_source: u64,
    in_window: u64,
    len: u64,
}

/// The stretches of `len` cells from `start`, along a source that has `side` cells from 0.
fn stretches(start: i64, len: u64, side: u64, wraps: bool) -> impl Iterator<Item = Stretch> {
    let (end, side) = (start + len as i64, side as i64);
    let turns = if wraps && side > 0 { start.div_euclid(side)..=(end - 1).div_euclid(side) } else { 0..=0 };
    turns.filter_map(move |turn| {
        let (first, after) = (start.max(turn * side), end.min((turn + 1) * side));
        let (in_source, in_window) = ((first - turn * side) as u64, first.abs_diff(start));
        (first < after).then_some(Stretch { in_source, in_window, len: after.abs_diff(first) })
    })
}

impl RowSource for Window {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let ViewedRows { rect: whole, wraps, .. } = self.rows;
        let row_bytes = self.rect.size().row_bytes().max(1) as usize;
        let (left, top) = (self.rect.x - whole.x, self.rect.y - whole.y + first_row as i64);
        rows.fill(0);
        for down in stretches(top, (rows.len() / row_bytes) as u64, whole.height, wraps[1]) {
            let rows = &mut rows[down.in_window as usize * row_bytes..][..down.len as usize * row_bytes];
            for across in stretches(left, self.rect.width, whole.width, wraps[0]) {
                self.add_columns(down.in_source, across, rows)?;
            }
        }
        self.rect.size().clear_pad_bits(rows);
        Ok(())
    }
}

impl Window {
    /// Adds the source's cells in one stretch of columns, from its `first_row` on, to these `rows` of the window.
    fn add_columns(&self, first_row: u64, across: Stretch, rows: &mut [u8]) -> Result<()> {
        let bytes = across.in_source / 8..(across.in_source + across.len).div_ceil(8);
        if across.len == self.rect.width && across.in_source.is_multiple_of(8) {
            return self.read_bytes(first_row, bytes, rows);
        }
        let (row_bytes, part_bytes) =
            (self.rect.size().row_bytes() as usize, (bytes.end - bytes.start) as usize);
        let block_rows = (BLOCK_BYTES as usize / part_bytes).max(1);
        let mut parts = vec![];
        for (rows, first_row) in
            rows.chunks_mut(block_rows * row_bytes).zip((first_row..).step_by(block_rows))
        {
            parts.resize(rows.len() / row_bytes * part_bytes, 0);
            self.read_bytes(first_row, bytes.clone(), &mut parts)?;
            for (part, row) in parts.chunks(part_bytes).zip(rows.chunks_mut(row_bytes)) {
                add_cells(part, across, row);
            }
        }
        Ok(())
    }

    /// As [`RowSource::read_columns`], from any source.
    fn read_bytes(&self, first_row: u64, bytes: Range<u64>, parts: &mut [u8]) -> Result<()> {
        let source = &self.rows.source;
        if source.read_columns(first_row, bytes.clone(), parts)? {
            return Ok(());
        }
        let (row_bytes, part_bytes) =
            (self.rows.rect.size().row_bytes() as usize, (bytes.end - bytes.start) as usize);
        let block_rows = (BLOCK_BYTES as usize / row_bytes).max(1);
        let mut rows = vec![];
        for (parts, first_row) in
            parts.chunks_mut(block_rows * part_bytes).zip((first_row..).step_by(block_rows))
        {
            rows.resize(parts.len() / part_bytes * row_bytes, 0);
            source.read(first_row, &mut rows)?;
            for (row, part) in rows.chunks(row_bytes).zip(parts.chunks_mut(part_bytes)) {
                part.copy_from_slice(&row[bytes.start as usize..bytes.end as usize]);
            }
        }
        Ok(())
    }
}

/// Adds the cells of a stretch to a `row` of the window. `part` starts with the byte that holds the first of them.
fn add_cells(part: &[u8], across: Stretch, row: &mut [u8]) {
    let row = &mut row[across.in_window as usize / 8..];
    for index in 0..across.len.div_ceil(8) as usize {
        let pair = u16::from_be_bytes([part[index], part.get(index + 1).copied().unwrap_or(0)]);
        let cell_count = (across.len - 8 * index as u64).min(8);
        let cells = pair << (across.in_source % 8) & !(u16::MAX >> cell_count);
        let [first, second] = (cells >> (across.in_window % 8)).to_be_bytes();
        row[index] |= first;
        if second != 0 {
            row[index + 1] |= second;
        }
    }
}
