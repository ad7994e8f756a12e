//! The rows of a bounded board, read as a pattern on the plane.

use std::sync::Arc;

use crate::{
    Result,
    life::{
        engine::pass,
        model::{
            board::Occupancy,
            cells::{Pattern, RowSource, Run, RunReader},
            row_buffer::ROW,
            runs::{BATCH_RUNS, BUFFER_BYTES},
            size::Size,
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

pub(super) struct PlacedRows {
    pub source: Arc<dyn RowSource>,
    pub size: Size,
    /// The place of the top-left cell.
    pub corner: (i64, i64),
}

impl Pattern for PlacedRows {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        let (occupancy, _) = pass::scan(&*self.source, self.size, 0..self.size.height, &|_, _| 0, cx)?;
        let Some(bounds) = occupancy.bounds() else { return Ok(occupancy) };
        let left = self.corner.0 + bounds.x;
        let top = self.corner.1 + bounds.y;
        Ok(Occupancy::of(
            occupancy.population,
            left..left + bounds.width as i64,
            top..top + bounds.height as i64,
        ))
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        let _lease = cx.memory.lease(self.size.row_bytes() + BUFFER_BYTES, ROW)?;
        let words = vec![[0; 8]; self.size.row_bytes() as usize / 8 + 1];
        Ok(Box::new(RunsOfRows { rows: self, words, row: 0, next_word: 0, open: None, runs: vec![], _lease }))
    }
}

struct RunsOfRows<'a> {
    rows: &'a PlacedRows,
    /// The row that is being read. At least a byte of dead cells follows it, which ends its last run.
    words: Vec<[u8; 8]>,
    row: u64,
    next_word: usize,
    /// Where the run starts that goes on in the next word.
    open: Option<i64>,
    runs: Vec<Run>,
    _lease: Lease,
}

impl RunsOfRows<'_> {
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

impl RunReader for RunsOfRows<'_> {
    fn read(&mut self) -> Result<&[Run]> {
        let PlacedRows { source, size, .. } = self.rows;
        self.runs.clear();
        while self.runs.len() < BATCH_RUNS && self.row < size.height {
            if self.next_word == 0 {
                source.read(self.row, &mut self.words.as_flattened_mut()[..size.row_bytes() as usize])?;
            }
            self.read_in_row();
        }
        Ok(&self.runs)
    }
}
