//! The rows of a bounded board, read as a pattern on the plane.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use super::{
    board::Occupancy,
    cells::{DrawBits, Pattern, RowSource, Run, RunReader},
    row_buffer::ROW,
    runs::{BATCH_RUNS, BUFFER_BYTES, Kept},
    size::{Rect, Size},
    survey,
};
use crate::{
    Result,
    runtime::{compute::Compute, memory::Lease},
};

#[derive(Clone)]
pub(crate) struct PlacedRows {
    pub source: Arc<dyn RowSource>,
    pub size: Size,
    /// The place of the top-left cell.
    corner: (i64, i64),
    occupancy: OnceLock<Occupancy>,
}

impl dyn Pattern + '_ {
    /// Its rows, if it is held as such.
    pub fn rows(&self) -> Option<&PlacedRows> {
        self.as_any()?.downcast_ref()
    }
}

impl PlacedRows {
    pub fn new(source: Arc<dyn RowSource>, size: Size, corner: (i64, i64)) -> Self {
        Self { source, size, corner, occupancy: OnceLock::new() }
    }

    pub fn rect(&self) -> Rect {
        Rect::new(self.corner.0, self.corner.1, self.size.width, self.size.height)
    }

    /// Moves what was found `in_rows` to where it lies on the plane.
    pub fn on_plane(&self, in_rows: Occupancy) -> Occupancy {
        let Some(bounds) = in_rows.bounds() else { return in_rows };
        let [columns, rows] =
            Rect { x: self.corner.0 + bounds.x, y: self.corner.1 + bounds.y, ..bounds }.spans();
        Occupancy::of(in_rows.population, columns, rows)
    }
}

impl Pattern for PlacedRows {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        if let Some(&known) = self.occupancy.get() {
            return Ok(known);
        }
        let (in_rows, _) = survey::scan(&*self.source, self.size, 0..self.size.height, &|_, _| 0, cx)?;
        Ok(*self.occupancy.get_or_init(|| self.on_plane(in_rows)))
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        self.reader(cx)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl Kept for PlacedRows {
    fn reader(&self, cx: &Compute) -> Result<Box<dyn RunReader>> {
        let _lease = cx.memory.lease(self.size.row_bytes() + BUFFER_BYTES, ROW)?;
        let words = vec![[0; 8]; self.size.row_bytes() as usize / 8 + 1];
        let rows = self.clone();
        Ok(Box::new(RunsOfRows { rows, words, row: 0, next_word: 0, open: None, runs: vec![], _lease }))
    }
}

struct RunsOfRows {
    rows: PlacedRows,
    /// The row that is being read. At least a byte of dead cells follows it, which ends its last run.
    words: Vec<[u8; 8]>,
    row: u64,
    next_word: usize,
    /// Where the run starts that goes on in the next word.
    open: Option<i64>,
    runs: Vec<Run>,
    _lease: Lease,
}

impl RunsOfRows {
    /// Reads on to the end of the row, or until the batch is full.
    fn read_in_row(&mut self) {
        let (left, top) = self.rows.corner;
        for (index, &word) in self.words.iter().enumerate().skip(self.next_word) {
            let cells = u64::from_be_bytes(word);
            let mut changes = cells ^ (cells >> 1 | u64::from(self.open.is_some()) << 63);
            if changes != 0 && self.runs.len() >= BATCH_RUNS {
                self.next_word = index;
                return;
            }
            while changes != 0 {
                let x = left + 64 * index as i64 + i64::from(changes.leading_zeros());
                changes ^= 1 << changes.ilog2();
                match self.open.take() {
                    Some(start) => {
                        self.runs.push(Run { y: top + self.row as i64, x: start, len: x.abs_diff(start) })
                    }
                    None => self.open = Some(x),
                }
            }
        }
        self.row += 1;
        self.next_word = 0;
    }
}

impl RunReader for RunsOfRows {
    fn read(&mut self) -> Result<&[Run]> {
        self.read_or_draw(&mut |_, _| false)
    }

    fn read_or_draw(&mut self, draw: &mut DrawBits) -> Result<&[Run]> {
        let PlacedRows { size, corner: (left, top), .. } = self.rows;
        self.runs.clear();
        while self.runs.len() < BATCH_RUNS && self.row < size.height {
            if self.next_word == 0 {
                let bits = &mut self.words.as_flattened_mut()[..size.row_bytes() as usize];
                self.rows.source.read(self.row, bits)?;
                if draw(Run { y: top + self.row as i64, x: left, len: size.width }, bits) {
                    self.row += 1;
                    continue;
                }
            }
            self.read_in_row();
        }
        Ok(&self.runs)
    }
}
