//! The rows of a bounded board with a pattern on them.

use std::{ops::Range, sync::Arc};

use super::mode::PasteMode;
use crate::{
    Result,
    life::model::{
        cells::{RowReader, RowSource},
        row_buffer::ROW,
        size::{Rect, Size},
    },
    runtime::{context::Context, memory::Lease},
};

/// A pattern and its place. It is no larger than the board.
pub(super) struct Stamp {
    pub source: Arc<dyn RowSource>,
    pub rect: Rect,
    /// Whether what crosses an edge goes on at the other. Otherwise it is left out.
    pub wraps: bool,
    /// Whether it is repeated rightward and downward.
    pub repeats: bool,
}

pub(super) struct PastedRows {
    board: Box<dyn RowReader>,
    size: Size,
    next_row: u64,
    stamp: Stamp,
    mode: PasteMode,
    /// A row of the stamp, with all its repeats.
    line: Vec<u8>,
    _lease: Lease,
}

impl PastedRows {
    pub fn new(
        board: Box<dyn RowReader>,
        size: Size,
        stamp: Stamp,
        mode: PasteMode,
        cx: &Context,
    ) -> Result<Self> {
        let _lease = cx.memory.lease(2 * size.row_bytes(), ROW)?;
        Ok(Self { board, size, next_row: 0, stamp, mode, line: vec![0; size.row_bytes() as usize], _lease })
    }

    /// The row of the stamp that goes on row `y`, if any does.
    fn stamp_row(&self, y: u64) -> Option<u64> {
        let Stamp { rect, wraps, repeats, .. } = self.stamp;
        let down = y as i64 - rect.y;
        let down = u64::try_from(if wraps { down.rem_euclid(self.size.height as i64) } else { down }).ok()?;
        if repeats { Some(down % rect.height) } else { (down < rect.height).then_some(down) }
    }

    /// Puts a row of the stamp into `line`, and returns its number of cells.
    fn load(&mut self, row: u64) -> Result<u64> {
        let Stamp { rect, repeats, .. } = self.stamp;
        self.stamp.source.read(row, &mut self.line[..rect.size().row_bytes() as usize])?;
        let mut filled = rect.width;
        let wanted = if repeats { self.size.width - rect.x as u64 } else { rect.width };
        while filled < wanted {
            let so_far = self.line[..filled.div_ceil(8) as usize].to_vec();
            let more = filled.min(wanted - filled);
            blend(&mut self.line, filled..filled + more, &so_far, filled as i64, PasteMode::Copy);
            filled += more;
        }
        Ok(wanted)
    }
}

impl RowReader for PastedRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        self.board.read(rows)?;
        let width = self.size.width as i64;
        for row in rows.chunks_exact_mut(self.size.row_bytes().max(1) as usize) {
            self.next_row += 1;
            let Some(stamp_row) = self.stamp_row(self.next_row - 1) else { continue };
            let cells = self.load(stamp_row)? as i64;
            let x = self.stamp.rect.x;
            let starts = if self.stamp.wraps {
                [Some(x.rem_euclid(width)), Some(x.rem_euclid(width) - width)]
            } else {
                [Some(x), None]
            };
            for start in starts.into_iter().flatten() {
                let [from, to] = [start, start + cells].map(|column| column.clamp(0, width) as u64);
                blend(row, from..to, &self.line, start, self.mode);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.board.finish()
    }
}

/// Joins `cells`, whose first lies at column `start`, with these `columns` of `row`.
pub(super) fn blend(row: &mut [u8], columns: Range<u64>, cells: &[u8], start: i64, mode: PasteMode) {
    if columns.is_empty() {
        return;
    }
    let (first, last) = ((columns.start / 8) as usize, ((columns.end - 1) / 8) as usize);
    let (skipped, shift) = ((-start).div_euclid(8), (-start).rem_euclid(8) as u32);
    let shifted = |pair: [u8; 2]| (u16::from_be_bytes(pair) << shift >> 8) as u8;
    // Which old cells count, where the new one is dead and where it is alive. The new one then flips them.
    let (kept_if_dead, kept_if_alive) = match mode {
        PasteMode::Or => (0xff, 0),
        PasteMode::Xor => (0xff, 0xff),
        PasteMode::Copy => (0, 0),
    };
    let joined = |old: u8, new: u8| old & (kept_if_dead & !new | kept_if_alive & new) ^ new;
    let byte_at =
        |index: i64| usize::try_from(index).ok().and_then(|index| cells.get(index)).copied().unwrap_or(0);
    let mut join_part = |index: usize, inside: u8| {
        let from = index as i64 + skipped;
        let new = shifted([byte_at(from), byte_at(from + 1)]);
        row[index] = row[index] & !inside | joined(row[index], new) & inside;
    };
    let (head, tail) = (0xff >> (columns.start % 8), 0xff << (7 - (columns.end - 1) % 8));
    if first == last {
        return join_part(first, head & tail);
    }
    join_part(first, head);
    join_part(last, tail);
    let sources = &cells[(first as i64 + 1 + skipped) as usize..];
    if mode == PasteMode::Copy && shift == 0 {
        return row[first + 1..last].copy_from_slice(&sources[..last - first - 1]);
    }
    let pairs = sources.iter().zip(sources.get(1..).unwrap_or_default());
    for (byte, (&high, &low)) in row[first + 1..last].iter_mut().zip(pairs) {
        *byte = joined(*byte, shifted([high, low]));
    }
}
