//! A large bounded board with few live cells. It is kept as runs, so that it costs their number and not its area.

use super::{Kept, PackedRuns, RunPacker, RunsToRows, raster::check_on_board};
use crate::{
    Error, Result,
    life::model::{
        cells::{DrawBits, RowReader, Run, RunReader, Source},
        size::Size,
    },
    runtime::compute::Compute,
};

/// A board of up to so many cells costs little as rows.
const MOST_SMALL_CELLS: u64 = 1 << 22;
/// A run costs about as much as so many cells of rows.
const CELLS_PER_RUN: u64 = 4096;

/// The live cells of a bounded board. Its top-left cell is (0, 0).
#[derive(Clone)]
pub(crate) struct SparseCells {
    pub runs: PackedRuns,
    /// A reader of its rows leases its buffers here.
    cx: Compute,
}

impl SparseCells {
    /// The `runs` lie on the board.
    pub fn new(runs: PackedRuns, cx: &Compute) -> Self {
        Self { runs, cx: cx.clone() }
    }

    /// Whether a board of `size` with so many runs is cheaper as runs than as rows.
    pub fn suits(size: Size, runs: u64) -> bool {
        size.cells() > MOST_SMALL_CELLS && runs <= size.cells() / CELLS_PER_RUN
    }

    /// The reader takes its memory now, before a pass is planned in all that is left.
    pub fn rows(self, size: Size) -> Box<dyn RowReader> {
        let Self { runs, cx } = &self;
        match runs.reader(cx).and_then(|reader| RunsToRows::new("the board", reader, size, (0, 0), cx)) {
            Ok(rows) => Box::new(rows),
            Err(refusal) => Box::new(Refused(refusal)),
        }
    }
}

impl Source {
    /// The board whose top-left cell is at `corner` among the runs of `reader`, which come from the file `name`. They are
    /// read now for as long as the board may be sparse, and the rest only with its rows.
    pub fn of_runs(
        name: &str,
        mut reader: Box<dyn RunReader>,
        size: Size,
        corner: (i64, i64),
        cx: &Compute,
    ) -> Result<Self> {
        if SparseCells::suits(size, 0) {
            let mut packer = RunPacker::new(cx)?;
            let mut count = 0;
            while SparseCells::suits(size, count) {
                cx.check()?;
                let runs @ [_, ..] = reader.read()? else { break };
                check_on_board(name, runs, size, corner)?;
                packer.extend(runs)?;
                count += runs.len() as u64;
            }
            let mut first = packer.finish(name)?.reader(cx)?;
            if SparseCells::suits(size, count) {
                let runs = RunPacker::all_moved(&mut *first, (-corner.0, -corner.1), name, cx)?;
                return Ok(Self::Sparse(Box::new(SparseCells::new(runs, cx))));
            }
            reader = Box::new(Chain { first: Some(first), batch: vec![], rest: reader });
        }
        Ok(Self::InOrder(Box::new(RunsToRows::new(name, reader, size, corner, cx)?)))
    }
}

/// The runs that have been read already, and then the rest.
struct Chain {
    /// It is dropped at its end, which frees its memory.
    first: Option<Box<dyn RunReader>>,
    batch: Vec<Run>,
    rest: Box<dyn RunReader>,
}

impl RunReader for Chain {
    fn read(&mut self) -> Result<&[Run]> {
        if let Some(first) = &mut self.first {
            first.read()?.clone_into(&mut self.batch);
            if !self.batch.is_empty() {
                return Ok(&self.batch);
            }
            self.first = None;
        }
        self.rest.read()
    }

    fn read_or_draw(&mut self, draw: &mut DrawBits) -> Result<&[Run]> {
        if self.first.is_some() { self.read() } else { self.rest.read_or_draw(draw) }
    }
}

/// A reader for which there was no memory.
struct Refused(Error);

impl RowReader for Refused {
    fn read(&mut self, _: &mut [u8]) -> Result<()> {
        Err(self.0.clone())
    }
}
