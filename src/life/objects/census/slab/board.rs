//! The slabs of a bounded board, held as rows.

use std::sync::Arc;

use rayon::prelude::*;

use super::{CoreSizes, Slabs, WHAT, area_of, walls_around};
use crate::{
    Result,
    life::{
        model::{
            apgcode::Cell,
            cells::RowSource,
            size::{Rect, Size},
            topology::{Seam, Topology},
        },
        objects::census::patch::CellPatch,
    },
    runtime::{compute::Compute, memory::Lease},
};

pub(in crate::life::objects::census) struct BoardSlabs {
    source: Arc<dyn RowSource>,
    size: Size,
    topology: Topology,
    cut: CoreSizes,
    next_top: u64,
    /// The rows from `first_row` on. On a torus they go on from the top.
    rows: Vec<u8>,
    first_row: u64,
    _lease: Lease,
}

impl BoardSlabs {
    pub fn bytes(size: Size, cut: CoreSizes) -> u64 {
        size.height.min(cut.rows + 2 * cut.margin_rows as u64) * size.row_bytes()
    }

    pub fn new(
        source: Arc<dyn RowSource>,
        size: Size,
        topology: Topology,
        cut: CoreSizes,
        cx: &Compute,
    ) -> Result<Self> {
        let bytes = Self::bytes(size, cut);
        let _lease = cx.memory.lease(bytes, WHAT)?;
        Ok(Self {
            source,
            size,
            topology,
            cut,
            next_top: 0,
            rows: vec![0; bytes as usize],
            first_row: 0,
            _lease,
        })
    }

    fn load(&mut self, cx: &Compute) -> Result<()> {
        let (height, row_bytes) = (self.size.height, self.size.row_bytes());
        let held_rows = self.rows.len() as u64 / row_bytes;
        let first = self.next_top as i64 - i64::from(self.cut.margin_rows);
        self.first_row = match self.topology.top_and_bottom() {
            Seam::Wall => (first.max(0) as u64).min(height - held_rows),
            Seam::Joined => first.rem_euclid(height as i64) as u64,
        };
        let (lower, upper) =
            self.rows.split_at_mut((held_rows.min(height - self.first_row) * row_bytes) as usize);
        let block_rows = (cx.memory.buffer_bytes() as u64 / row_bytes).max(1);
        for (first_row, rows) in [(self.first_row, lower), (0, upper)] {
            let read = |(index, block): (usize, &mut [u8])| {
                self.source.read(first_row + index as u64 * block_rows, block)
            };
            let block_bytes = (block_rows * row_bytes) as usize;
            if rows.len() <= block_bytes {
                rows.chunks_mut(block_bytes).enumerate().try_for_each(read)?;
            } else {
                cx.pool.install(|| rows.par_chunks_mut(block_bytes).enumerate().try_for_each(read))?;
            }
        }
        Ok(())
    }

    fn row(&self, y: i64) -> Option<&[u8]> {
        let (height, row_bytes) = (self.size.height, self.size.row_bytes() as usize);
        let y = place_along(y, height, self.topology.top_and_bottom())?;
        let index = y.checked_sub(self.first_row).unwrap_or(y + height - self.first_row);
        Some(&self.rows[index as usize * row_bytes..][..row_bytes])
    }

    /// Makes the first of `words` the 64 cells from column `x` on of each of `rows`.
    #[inline]
    fn copy_words(&self, rows: &[Option<&[u8]>], x: i64, words: &mut [u64]) {
        let words = &mut words[..rows.len()];
        if x < 0 || x % 8 != 0 || x as u64 + 64 > self.size.width {
            self.join_pieces(rows, x, words);
        } else {
            for (word, row) in words.iter_mut().zip(rows) {
                let bytes = row.and_then(|row| row[x as usize / 8..].first_chunk());
                *word = bytes.map_or(0, |&bytes| u64::from_be_bytes(bytes));
            }
        }
        // A loop of its own becomes vector code.
        for word in words {
            *word = word.reverse_bits();
        }
    }

    /// The same for cells that do not lie in whole bytes of the board, with the first as the highest bit.
    fn join_pieces(&self, rows: &[Option<&[u8]>], x: i64, words: &mut [u64]) {
        let width = self.size.width;
        words.fill(0);
        let mut count = 0;
        while count < 64 {
            let column = x + i64::from(count);
            match place_along(column, width, self.topology.left_and_right()) {
                Some(column) => {
                    for (word, row) in words.iter_mut().zip(rows) {
                        *word |= row.map_or(0, |row| cells_from(row, column)) >> count;
                    }
                    count += (width - column).min(64) as u32;
                }
                None if column < 0 => count += column.unsigned_abs().min(64) as u32,
                None => break,
            }
        }
    }
}

/// As [`Seam::resolve`], without a division for a place that is on the board.
#[inline]
fn place_along(place: i64, len: u64, seam: Seam) -> Option<u64> {
    Seam::Wall.resolve(place, len).or_else(|| seam.resolve(place, len))
}

/// Up to 64 cells of a row from `column` on, the first as the highest bit.
#[inline]
fn cells_from(row: &[u8], column: u64) -> u64 {
    let rest = &row[(column / 8) as usize..];
    let cells = match rest.first_chunk() {
        Some(&bytes) => u128::from_be_bytes(bytes),
        None => rest.iter().rfold(0, |cells, &byte| cells >> 8 | u128::from(byte) << 120),
    };
    (cells << (column % 8) >> 64) as u64
}

impl Slabs for BoardSlabs {
    fn next(&mut self, cx: &Compute) -> Result<Vec<Rect>> {
        let Size { width, height } = self.size;
        if self.next_top == height {
            self.source.finish()?;
            return Ok(vec![]);
        }
        self.load(cx)?;
        let side = self.cut.side;
        let end = height.min(self.next_top + self.cut.rows);
        let mut cores = vec![];
        for y in (self.next_top..end).step_by(side as usize) {
            let core = |x: u64| Rect::new(x as i64, y as i64, side.min(width - x), side.min(end - y));
            cores.extend((0..width).step_by(side as usize).map(core));
        }
        self.next_top = end;
        Ok(cores)
    }

    fn copy_cells(&self, core: Rect, margin: Cell, patch: &mut CellPatch) -> bool {
        /// So many rows are read across together, which keeps them and the ends of all stripes in the cache.
        const BLOCK_ROWS: usize = 32;
        let bytes = core.x as usize / 8..(core.x as usize + core.width as usize).div_ceil(8);
        let mut rows = (core.y..core.y + core.height as i64).filter_map(|y| self.row(y));
        if rows.all(|row| row[bytes.clone()].iter().fold(0, |all, byte| all | byte) == 0) {
            return false;
        }
        let mut area = area_of(core).grown(margin.0, margin.1);
        if self.topology.left_and_right() == Seam::Wall {
            area = area.within(walls_around(core, self.size));
        }
        patch.reframe(area);
        let rows: Vec<_> = (area.top..area.bottom).map(|y| self.row(core.y + i64::from(y))).collect();
        for (block, first) in rows.chunks(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS)) {
            let columns = (core.x + i64::from(area.left)..).step_by(64);
            for (stripe, x) in patch.stripes_mut().zip(columns) {
                self.copy_words(block, x, &mut stripe[first..]);
            }
        }
        true
    }
}
