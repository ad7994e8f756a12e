//! A whole board on its way from a reader or an engine: its facts, and its cells in whichever form they have.

use std::sync::Arc;

use super::{
    board::Meta,
    cells::{DrawBits, Pattern, RowReader, RowSource, Run, RunReader},
    runs::{Kept, RunPacker, RunsToRows, SparseCells, check_on_board, store_rows},
    size::Size,
};
use crate::{Result, runtime::compute::Compute};

pub(crate) struct Board<'a> {
    pub meta: Meta,
    pub cells: Cells<'a>,
}

impl Board<'_> {
    /// `None` on the infinite plane, a tube or a strip.
    pub fn size(&self) -> Option<Size> {
        if let Cells::Bounded(size, _) = self.cells { Some(size) } else { None }
    }
}

pub(crate) enum Cells<'a> {
    /// The size is [`checked`](Size::checked).
    Bounded(Size, Source),
    Plane(Box<dyn Pattern + 'a>),
}

/// The live cells of any board. A bounded one's top-left cell is (0, 0).
pub(crate) fn as_pattern<'a>(cells: Cells<'a>, cx: &Compute) -> Result<Box<dyn Pattern + 'a>> {
    Ok(match cells {
        Cells::Plane(pattern) => pattern,
        Cells::Bounded(_, Source::Sparse(cells)) => Box::new(cells.runs),
        Cells::Bounded(size, source) => {
            Box::new(store_rows("the board", source.in_order(size), size, (0, 0), cx)?)
        }
    })
}

pub(crate) enum Source {
    Anywhere(Arc<dyn RowSource>),
    InOrder(Box<dyn RowReader>),
    Sparse(Box<SparseCells>),
}

impl Source {
    /// Reads any kind from the top down.
    pub fn in_order(self, size: Size) -> Box<dyn RowReader> {
        match self {
            Self::Anywhere(source) => Box::new(TopDown { source, row_bytes: size.row_bytes(), next_row: 0 }),
            Self::InOrder(reader) => reader,
            Self::Sparse(cells) => cells.rows(size),
        }
    }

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

struct TopDown {
    source: Arc<dyn RowSource>,
    row_bytes: u64,
    next_row: u64,
}

impl RowReader for TopDown {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        self.source.read(self.next_row, rows)?;
        self.next_row += rows.len() as u64 / self.row_bytes.max(1);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.source.finish()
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
