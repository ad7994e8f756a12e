//! Rows into runs, and runs into rows.

use super::{BATCH_RUNS, BUFFER_BYTES, PackedRuns, RunPacker, RunWriter};
use crate::{
    Error, Result, Setting,
    life::model::{
        cells::{RowReader, RowWriter, Run, RunReader},
        row_buffer::RowBuffer,
        size::{Rect, Size},
    },
    runtime::{compute::Compute, memory::Lease, message::message},
};

/// Adds the runs of row `y` that lie between pairs of `edges`, which count from column `left`.
#[inline]
pub(crate) fn pair_up(edges: &[u64], left: i64, y: i64, runs: &mut Vec<Run>) {
    let run = |&[start, end]: &[u64; 2]| Run { y, x: left.wrapping_add_unsigned(start), len: end - start };
    runs.extend(edges.as_chunks().0.iter().map(run));
}

/// Finds the runs in a board's rows, from the top down.
pub(crate) struct Scanner {
    size: Size,
    /// The place of the next row's first cell.
    corner: (i64, i64),
    /// The columns at which the state changes.
    edges: Vec<u64>,
    runs: Vec<Run>,
    _lease: Option<Lease>,
}

impl Scanner {
    /// `corner` is the place of the top-left cell.
    pub fn new(size: Size, corner: (i64, i64), cx: &Compute) -> Result<Self> {
        let _lease = Some(cx.memory.lease(BUFFER_BYTES, "finding the live cells")?);
        Ok(Self { _lease, ..Self::without_lease(size, corner) })
    }

    /// The same for a caller that has leased [`BUFFER_BYTES`] for it.
    pub fn without_lease(size: Size, corner: (i64, i64)) -> Self {
        Self { size, corner, edges: vec![0; BATCH_RUNS + 66], runs: vec![], _lease: None }
    }

    pub fn scan(&mut self, rows: &[u8], mut take: impl FnMut(&[Run]) -> Result<()>) -> Result<()> {
        for row in rows.chunks_exact(self.size.row_bytes().max(1) as usize) {
            let (words, rest) = row.as_chunks();
            // The last word has at least a byte of dead cells, which ends the last run.
            let mut last = [0; 8];
            last[..rest.len()].copy_from_slice(rest);
            let (mut found, mut before) = (0, 0);
            for (index, word) in words.iter().chain([&last]).enumerate() {
                let cells = u64::from_be_bytes(*word);
                let changes = cells ^ (cells >> 1 | before << 63);
                before = cells;
                if changes == 0 && index < words.len() {
                    continue;
                }
                let mut changes = changes.reverse_bits();
                while changes != 0 {
                    self.edges[found] = 64 * index as u64 + u64::from(changes.trailing_zeros());
                    (found, changes) = (found + 1, changes & (changes - 1));
                }
                if found >= BATCH_RUNS || index == words.len() {
                    pair_up(&self.edges[..found], self.corner.0, self.corner.1, &mut self.runs);
                    (self.edges[0], found) = (self.edges[found & !1], found % 2);
                    if self.runs.len() >= BATCH_RUNS / 2 {
                        take(&self.runs)?;
                        self.runs.clear();
                    }
                }
            }
            self.corner.1 += 1;
        }
        take(&self.runs)?;
        self.runs.clear();
        Ok(())
    }
}

/// Keeps the live cells of a raster whose top-left cell is at `corner`.
pub(crate) fn store_rows(
    name: &str,
    mut reader: Box<dyn RowReader>,
    size: Size,
    corner: (i64, i64),
    cx: &Compute,
) -> Result<PackedRuns> {
    let mut block = RowBuffer::new(size, cx)?;
    let mut scanner = Scanner::new(size, corner, cx)?;
    let mut packer = RunPacker::new(cx)?;
    block.pump(&mut *reader, size.height, |_, rows| scanner.scan(rows, |runs| packer.extend(runs)))?;
    reader.finish()?;
    packer.finish(name)
}

/// Writes a bounded board in a pattern format.
pub(crate) struct RowsToRuns {
    pub scanner: Scanner,
    pub writer: Box<dyn RunWriter>,
}

impl RowWriter for RowsToRuns {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self.scanner.scan(rows, |runs| self.writer.write(runs))
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.writer.commit()
    }
}

/// Reads a pattern as a bounded board.
pub(crate) struct RunsToRows<'a> {
    reader: Box<dyn RunReader + 'a>,
    canvas: Canvas,
    /// The runs that have been read, and lie below the rows given so far.
    waiting: Vec<Run>,
    _lease: Lease,
}

struct Canvas {
    name: String,
    size: Size,
    corner: (i64, i64),
    next_row: u64,
}

impl<'a> RunsToRows<'a> {
    /// The board's top-left cell is at `corner` among the runs, which come from the file `name`.
    pub fn new(
        name: &str,
        reader: Box<dyn RunReader + 'a>,
        size: Size,
        corner: (i64, i64),
        cx: &Compute,
    ) -> Result<Self> {
        let _lease = cx.memory.lease(BUFFER_BYTES, "placing a pattern")?;
        let canvas = Canvas { name: name.to_owned(), size, corner, next_row: 0 };
        Ok(Self { reader, canvas, waiting: vec![], _lease })
    }
}

/// Refuses `runs` as [`RunsToRows`] would, and draws no rows.
pub(crate) fn check_on_board(name: &str, runs: &[Run], size: Size, corner: (i64, i64)) -> Result<()> {
    let rect_of =
        |run: &Run| Rect::new(run.x.wrapping_sub(corner.0), run.y.wrapping_sub(corner.1), run.len, 1);
    match runs.iter().find(|run| !size.holds(rect_of(run))) {
        Some(run) => Err(Canvas { name: name.to_owned(), size, corner, next_row: 0 }.outside(run)),
        None => Ok(()),
    }
}

impl RowReader for RunsToRows<'_> {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        rows.fill(0);
        let drawn = self.canvas.draw(&self.waiting, rows)?;
        self.waiting.drain(..drawn);
        while self.waiting.is_empty() {
            let draw_bits = &mut |part, bits: &[u8]| self.canvas.draw_bits(&part, bits, rows);
            let runs @ [_, ..] = self.reader.read_or_draw(draw_bits)? else { break };
            self.waiting.extend_from_slice(&runs[self.canvas.draw(runs, rows)?..]);
        }
        self.canvas.next_row += rows.len() as u64 / self.canvas.size.row_bytes().max(1);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.canvas.draw(self.reader.read()?, &mut []).map(drop)
    }
}

impl Canvas {
    /// The bit of the next rows at which `run` starts, if it lies on the board.
    #[inline]
    fn first_bit_of(&self, run: &Run) -> Option<u64> {
        let Size { width, height } = self.size;
        let column = run.x.wrapping_sub(self.corner.0) as u64;
        let row = run.y.wrapping_sub(self.corner.1) as u64;
        let is_inside = row < height && column < width && run.len <= width - column;
        is_inside.then(|| (row - self.next_row) * 8 * self.size.row_bytes() + column)
    }

    /// Draws the runs that lie in these next rows, and says how many they are.
    fn draw(&self, runs: &[Run], rows: &mut [u8]) -> Result<usize> {
        for (index, run) in runs.iter().enumerate() {
            let start = self.first_bit_of(run).ok_or_else(|| self.outside(run))?;
            if start / 8 >= rows.len() as u64 {
                return Ok(index);
            }
            set_bits(rows, start, run.len);
        }
        Ok(runs.len())
    }

    /// Draws the `bits` of a `part` of a row, if it lies in these next rows. Returns whether it does.
    fn draw_bits(&self, part: &Run, bits: &[u8], rows: &mut [u8]) -> bool {
        let Some(start) = self.first_bit_of(part).filter(|start| start / 8 < rows.len() as u64) else {
            return false;
        };
        let bytes = &mut rows[(start / 8) as usize..];
        let shift = start % 8;
        bytes.iter_mut().zip(bits).for_each(|(byte, bits)| *byte |= bits >> shift);
        if shift > 0 {
            bytes[1..].iter_mut().zip(bits).for_each(|(byte, bits)| *byte |= bits << (8 - shift));
        }
        true
    }

    #[cold]
    fn outside(&self, run: &Run) -> Error {
        let Self { name, size, corner, .. } = self;
        let (column, row) =
            (i128::from(run.x) - i128::from(corner.0), i128::from(run.y) - i128::from(corner.1));
        let starts_inside =
            (0..size.width.into()).contains(&column) && (0..size.height.into()).contains(&row);
        let column = if starts_inside { size.width.into() } else { column };
        Error::input(message!("{name} does not fit a {size} board: a live cell falls outside it, at column {column} and row {row}").and(message!("use a larger ", Setting::Size, ", or ", Setting::Edges.named("infinite"))))
    }
}

/// Sets `len` bits, at least one, from bit `start` on.
#[inline]
pub(crate) fn set_bits(bytes: &mut [u8], start: u64, len: u64) {
    match bytes.as_chunks_mut().0.get_mut((start / 64) as usize) {
        Some(word) if start % 64 + len <= 64 => {
            *word = (u64::from_be_bytes(*word) | u64::MAX << (64 - len) >> (start % 64)).to_be_bytes();
        }
        _ => {
            let last = start + len - 1;
            let (head, tail) = (0xff >> (start % 8), 0xff << (7 - last % 8));
            match &mut bytes[(start / 8) as usize..=(last / 8) as usize] {
                [first, middle @ .., last] => {
                    (*first, *last) = (*first | head, *last | tail);
                    middle.fill(0xff);
                }
                only => only[0] |= head & tail,
            }
        }
    }
}
