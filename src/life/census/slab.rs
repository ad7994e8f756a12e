//! Goes down a board, and holds the rows that the next regions are made of.

use std::{collections::VecDeque, sync::Arc};

use rayon::prelude::*;

use super::patch::{Area, Patch};
use crate::{
    Result,
    context::Context,
    life::{
        Rect, Size,
        cells::{RowSource, Run, RunReader},
        runs::end_of,
        topology::{Seam, Topology},
    },
    memory::Lease,
};

const WHAT: &str = "the rows that a census looks at together";

/// The sizes of cores, and of what lies around them.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub side: u64,
    /// The rows of a slab's cores, a multiple of `side`.
    pub rows: u64,
    pub margin_rows: i32,
    pub margin_columns: i32,
}

pub(super) trait Slabs: Sync {
    /// Loads the next slab, and returns its cores. There are none at the end.
    fn next(&mut self, cx: &Context) -> Result<Vec<Rect>>;

    /// Makes `patch` the cells of a core and around it, with the core's top-left cell at (0, 0). Returns whether there
    /// are any.
    fn copy_cells(&self, core: Rect, patch: &mut Patch) -> bool;
}

pub(super) fn area_of(core: Rect) -> Area {
    Area { left: 0, top: 0, right: core.width as i32, bottom: core.height as i32 }
}

/// The board in the coordinates of a core, as far as a region can tell.
pub(super) fn walls_around(core: Rect, size: Size) -> Area {
    let near = |distance: i64| distance.clamp(-1 << 20, 1 << 20) as i32;
    Area {
        left: near(-core.x),
        top: near(-core.y),
        right: near(size.width as i64 - core.x),
        bottom: near(size.height as i64 - core.y),
    }
}

pub(super) struct BoardSlabs {
    source: Arc<dyn RowSource>,
    size: Size,
    topology: Topology,
    cut: Cut,
    next_top: u64,
    /// The rows from `first_row` on. On a torus they go on from the top.
    rows: Vec<u8>,
    first_row: u64,
    _lease: Lease,
}

impl BoardSlabs {
    pub fn bytes(size: Size, cut: Cut) -> u64 {
        size.height.min(cut.rows + 2 * cut.margin_rows as u64) * size.row_bytes()
    }

    pub fn new(
        source: Arc<dyn RowSource>,
        size: Size,
        topology: Topology,
        cut: Cut,
        cx: &Context,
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

    fn load(&mut self, cx: &Context) -> Result<()> {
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
        let y = self.topology.top_and_bottom().resolve(y, height)?;
        let index = (y + height - self.first_row) % height;
        Some(&self.rows[index as usize * row_bytes..][..row_bytes])
    }

    /// Makes the first of `words` the 64 cells from column `x` on of each of `rows`.
    #[inline]
    fn copy_words(&self, rows: &[Option<&[u8]>], x: i64, words: &mut [u64]) {
        let words = &mut words[..rows.len()];
        let is_whole_bytes = x >= 0 && x % 8 == 0 && x as u64 + 64 <= self.size.width;
        if !is_whole_bytes {
            for (word, row) in words.iter_mut().zip(rows) {
                *word = row.map_or(0, |row| self.word(row, x));
            }
            return;
        }
        for (word, row) in words.iter_mut().zip(rows) {
            let bytes = row.and_then(|row| row[x as usize / 8..].first_chunk());
            *word = bytes.map_or(0, |&bytes| u64::from_be_bytes(bytes));
        }
        // A loop of its own becomes vector code.
        for word in words {
            *word = word.reverse_bits();
        }
    }

    /// The 64 cells of a row from column `x` on, the first as the lowest bit.
    fn word(&self, row: &[u8], x: i64) -> u64 {
        let width = self.size.width;
        let (mut word, mut count) = (0, 0);
        while count < 64 {
            let column = x + i64::from(count);
            match u64::try_from(column)
                .ok()
                .filter(|&column| column < width)
                .or_else(|| self.topology.left_and_right().resolve(column, width))
            {
                Some(column) => {
                    word |= cells_from(row, column) << count;
                    count += (width - column).min(64) as u32;
                }
                None if column < 0 => count += column.unsigned_abs().min(64) as u32,
                None => break,
            }
        }
        word
    }
}

/// Up to 64 cells of a row from `column` on, the first as the lowest bit.
#[inline]
fn cells_from(row: &[u8], column: u64) -> u64 {
    let rest = &row[(column / 8) as usize..];
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; 16];
        bytes[..rest.len()].copy_from_slice(rest);
        bytes
    });
    ((u128::from_be_bytes(bytes) << (column % 8) >> 64) as u64).reverse_bits()
}

impl Slabs for BoardSlabs {
    fn next(&mut self, cx: &Context) -> Result<Vec<Rect>> {
        let Size { width, height } = self.size;
        if self.next_top == height {
            return self.source.finish().map(|()| vec![]);
        }
        self.load(cx)?;
        let (side, end) = (self.cut.side, height.min(self.next_top + self.cut.rows));
        let mut cores = vec![];
        for y in (std::mem::replace(&mut self.next_top, end)..end).step_by(side as usize) {
            let core = |x: u64| Rect::new(x as i64, y as i64, side.min(width - x), side.min(end - y));
            cores.extend((0..width).step_by(side as usize).map(core));
        }
        Ok(cores)
    }

    fn copy_cells(&self, core: Rect, patch: &mut Patch) -> bool {
        /// So many rows are read across together, which keeps them and the ends of all stripes in the cache.
        const BLOCK_ROWS: usize = 32;
        let bytes = core.x as usize / 8..(core.x as usize + core.width as usize).div_ceil(8);
        let mut rows = (core.y..core.y + core.height as i64).filter_map(|y| self.row(y));
        if rows.all(|row| row[bytes.clone()].iter().fold(0, |all, byte| all | byte) == 0) {
            return false;
        }
        let mut area = area_of(core).grown(self.cut.margin_rows, self.cut.margin_columns);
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

pub(super) struct PlaneSlabs<'a> {
    reader: std::sync::Mutex<Box<dyn RunReader + 'a>>,
    has_ended: bool,
    left: i64,
    cut: Cut,
    /// The first row that no core has had.
    next_top: i64,
    runs: VecDeque<Run>,
    lease: Lease,
}

impl<'a> PlaneSlabs<'a> {
    pub fn new(reader: Box<dyn RunReader + 'a>, bounds: Rect, cut: Cut, cx: &Context) -> Self {
        let (runs, lease) = (VecDeque::new(), cx.memory.empty_lease());
        Self { reader: reader.into(), has_ended: false, left: bounds.x, cut, next_top: bounds.y, runs, lease }
    }

    /// Reads until it holds a run of row `y` or below.
    fn read_to(&mut self, y: i64, cx: &Context) -> Result<()> {
        while !self.has_ended && self.runs.back().is_none_or(|run| run.y < y) {
            cx.check()?;
            let runs = self.reader.get_mut().expect("nothing panics under this lock").read()?;
            self.has_ended = runs.is_empty();
            self.runs.extend(runs);
            self.lease.resize((self.runs.capacity() * size_of::<Run>()) as u64, WHAT)?;
        }
        Ok(())
    }
}

impl Slabs for PlaneSlabs<'_> {
    fn next(&mut self, cx: &Context) -> Result<Vec<Rect>> {
        self.read_to(self.next_top, cx)?;
        let first = self.runs.partition_point(|run| run.y < self.next_top);
        let Some(top) = self.runs.get(first).map(|run| run.y) else { return Ok(vec![]) };
        let (side, margin) = (self.cut.side, i64::from(self.cut.margin_rows));
        self.next_top = top + side as i64;
        self.runs.drain(..self.runs.partition_point(|run| run.y < top - margin));
        self.read_to(self.next_top + margin, cx)?;
        self.runs.make_contiguous();
        let mut columns = std::collections::BTreeSet::new();
        for run in self.runs.iter().filter(|run| (top..self.next_top).contains(&run.y)) {
            let [first, last] = [run.x, end_of(run) - 1].map(|x| x.abs_diff(self.left) / side);
            // The middle of a long run is oversized, as its ends are. Whatever else lies there brings its own core.
            columns.extend([first, last]);
        }
        Ok(columns
            .into_iter()
            .map(|column| Rect::new(self.left.wrapping_add_unsigned(column * side), top, side, side))
            .collect())
    }

    fn copy_cells(&self, core: Rect, patch: &mut Patch) -> bool {
        let area = area_of(core).grown(self.cut.margin_rows, self.cut.margin_columns);
        let (left, right) = (core.x + i64::from(area.left), core.x + i64::from(area.right));
        let mut rest = self.runs.as_slices().0;
        let mut pieces = vec![];
        let mut occupied = Area::NONE;
        while let Some(y) = rest.first().map(|run| run.y).filter(|&y| y < core.y + i64::from(area.bottom)) {
            let (row, later) = rest.split_at(rest.partition_point(|run| run.y == y));
            let inside = &row
                [row.partition_point(|run| end_of(run) <= left)..row.partition_point(|run| run.x < right)];
            if let (Some(first), Some(last)) = (inside.first(), inside.last()) {
                let y = (y - core.y) as i32;
                occupied = occupied.with((y, (first.x.max(left) - core.x) as i32));
                occupied = occupied.with((y, (end_of(last).min(right) - 1 - core.x) as i32));
                pieces.push((y, inside));
            }
            rest = later;
        }
        if pieces.is_empty() {
            return false;
        }
        patch.reframe(occupied.grown(2, 2));
        patch.clear(patch.frame);
        for (y, runs) in pieces {
            for x in runs.iter().flat_map(|run| run.x.max(left)..end_of(run).min(right)) {
                patch.set((y, (x - core.x) as i32));
            }
        }
        true
    }
}
