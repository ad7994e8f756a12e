//! A rectangle of a board, as a board.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use crate::{
    Error, Result, Setting,
    life::model::{
        board::{Meta, Occupancy},
        cells::{Pattern, RowReader, RowSource, Run, RunReader},
        row_buffer::RowBuffer,
        runs::{BUFFER_BYTES, Kept, RunPacker, end_of, occupancy_of, pour},
        size::{Rect, Size},
        source::{Board, Cells, Source},
        topology::Topology,
    },
    runtime::{compute::Compute, context::Context, memory::Lease, message::message},
};

/// A crop of a bounded board lies within it, and has dead edges. On the plane the cells stay where they are.
pub(crate) fn crop<'a>(board: Board<'a>, rect: Rect, cx: &Context) -> Result<Board<'a>> {
    if rect.size().is_empty() {
        return Err(Error::options(message!(Setting::Crop.with(rect), " holds no cells")));
    }
    let meta = Meta { soup: None, lineage: None, ..board.meta };
    match board.cells {
        Cells::Plane(pattern) => {
            let [columns, rows] = rect.spans();
            if let Some(tree) = pattern.tree().filter(|tree| tree.is_repetitive()) {
                let spans = [columns, rows].map(|span| span.start.into()..span.end.into());
                return Ok(Board { meta, cells: Cells::Plane(Box::new(tree.cropped(&spans, cx)?)) });
            }
            Ok(Board { meta, cells: Cells::Plane(Box::new(PlaneCrop { pattern, columns, rows })) })
        }
        Cells::Bounded(size, source) => {
            if !size.holds(rect) {
                return Err(Error::options(message!(
                    Setting::Crop.with(rect),
                    " reaches outside the {size} board"
                )));
            }
            let cells = Cells::Bounded(rect.size(), crop_rows(source, size, rect, cx)?);
            Ok(Board { meta: Meta { topology: Topology::Walled, ..meta }, cells })
        }
    }
}

/// The rows of `rect`, if the pattern is held as rows around that.
pub(crate) fn rows_in(pattern: &dyn Pattern, rect: Rect, cx: &Context) -> Result<Option<Box<dyn RowReader>>> {
    let Some(rows) = pattern.rows().filter(|_| !rect.size().is_empty()) else { return Ok(None) };
    let Some(rect) = rect.within(rows.rect()) else { return Ok(None) };
    let all = Source::Anywhere(rows.source.clone());
    let part = if rect.size() == rows.size { all } else { crop_rows(all, rows.size, rect, cx)? };
    Ok(Some(part.in_order(rect.size())))
}

/// `rect` lies within `size`, and holds cells.
pub(super) fn crop_rows(source: Source, size: Size, rect: Rect, cx: &Context) -> Result<Source> {
    let window = Window { size, rect };
    Ok(match source {
        Source::Anywhere(source) => {
            Source::Anywhere(Arc::new(SourceCrop { source, window, block: RowBuffer::new(size, cx)?.into() }))
        }
        Source::InOrder(reader) => Source::InOrder(Box::new(ReaderCrop {
            reader,
            window,
            block: RowBuffer::new(size, cx)?,
            next_row: 0,
        })),
        Source::Sparse(cells) => {
            const NAME: &str = "the crop";
            let [columns, rows] = rect.spans();
            let cropped = PlaneCrop { pattern: Box::new(cells.runs), columns, rows };
            let runs = RunPacker::all_of(&mut *cropped.runs(cx)?, NAME, cx)?;
            Source::of_runs(NAME, runs.reader(cx)?, rect.size(), (rect.x, rect.y), cx)?
        }
    })
}

struct Window {
    size: Size,
    rect: Rect,
}

impl Window {
    fn rows_in(&self, cropped: &[u8]) -> u64 {
        cropped.len() as u64 / self.rect.size().row_bytes()
    }

    /// Copies its columns of `whole` into `cropped`, from row `first` of that on.
    fn copy(&self, whole: &[u8], cropped: &mut [u8], first: u64) {
        let skip = self.rect.x as usize / 8;
        let shift = self.rect.x % 8;
        let size = self.rect.size();
        let cropped = cropped.chunks_exact_mut(size.row_bytes() as usize).skip(first as usize);
        for (from, to) in whole.chunks_exact(self.size.row_bytes() as usize).zip(cropped) {
            let from = &from[skip..];
            to.iter_mut().zip(from).for_each(|(to, from)| *to = from << shift);
            to.iter_mut().zip(&from[1..]).for_each(|(to, next)| *to |= next >> 1 >> (7 - shift));
            size.clear_pad_bits(to);
        }
    }
}

/// It leaves its source unfinished, so that no checksum is verified.
struct SourceCrop {
    source: Arc<dyn RowSource>,
    window: Window,
    block: Mutex<RowBuffer>,
}

impl RowSource for SourceCrop {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        let mut block = self.block.lock().expect("nothing panics under this lock");
        block.cover(self.window.rows_in(rows), |first, whole| {
            self.source.read(self.window.rect.y as u64 + first_row + first, whole)?;
            self.window.copy(whole, rows, first);
            Ok(())
        })
    }
}

/// It reads its stream to the end, where some damage first shows.
struct ReaderCrop {
    reader: Box<dyn RowReader>,
    window: Window,
    block: RowBuffer,
    next_row: u64,
}

impl ReaderCrop {
    fn skip_to(&mut self, row: u64) -> Result<()> {
        let rows = row.saturating_sub(self.next_row);
        self.next_row += rows;
        self.block.pump(&mut *self.reader, rows, |_, _| Ok(()))
    }
}

impl RowReader for ReaderCrop {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        self.skip_to(self.window.rect.y as u64)?;
        self.next_row += self.window.rows_in(rows);
        self.block.pump(&mut *self.reader, self.window.rows_in(rows), |first, whole| {
            self.window.copy(whole, rows, first);
            Ok(())
        })
    }

    fn finish(&mut self) -> Result<()> {
        self.skip_to(self.window.size.height)?;
        self.reader.finish()
    }
}

struct PlaneCrop<'a> {
    pattern: Box<dyn Pattern + 'a>,
    columns: Range<i64>,
    rows: Range<i64>,
}

impl Pattern for PlaneCrop<'_> {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        let mut occupancy = Occupancy::default();
        pour(&mut *self.runs(cx)?, cx, |runs| {
            for run in runs {
                occupancy.merge(occupancy_of(run));
            }
            Ok(())
        })?;
        Ok(occupancy)
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        let _lease = cx.memory.lease(BUFFER_BYTES, "cropping a pattern")?;
        let reader = self.pattern.runs(cx)?;
        Ok(Box::new(RunCrop { crop: self, reader, runs: vec![], ended: false, cx: cx.clone(), _lease }))
    }
}

struct RunCrop<'a> {
    crop: &'a PlaneCrop<'a>,
    reader: Box<dyn RunReader + 'a>,
    runs: Vec<Run>,
    ended: bool,
    cx: Compute,
    _lease: Lease,
}

impl RunReader for RunCrop<'_> {
    fn read(&mut self) -> Result<&[Run]> {
        let PlaneCrop { columns, rows, .. } = self.crop;
        self.runs.clear();
        while self.runs.is_empty() && !self.ended {
            self.cx.check()?;
            let runs = self.reader.read()?;
            self.ended = runs.last().is_none_or(|run| run.y >= rows.end);
            self.runs.extend(runs.iter().filter(|run| rows.contains(&run.y)).filter_map(|run| {
                let (x, end) = (run.x.max(columns.start), end_of(run).min(columns.end));
                (x < end).then(|| Run { y: run.y, x, len: end.abs_diff(x) })
            }));
        }
        Ok(&self.runs)
    }
}
