//! Lists the live cells in rectangles of a board.

use std::{collections::VecDeque, sync::Arc};

use super::WHAT;
use crate::{
    Result,
    life::{
        engine::tiles::TileField,
        model::{
            cells::{Pattern, RowSource, Run, RunReader},
            orientation::Cell,
            runs::end_of,
            size::Rect,
            source::{Board, Cells, Source},
        },
        objects::census::{
            patch::list_bits,
            slab::{area_near, area_of},
            surveyor::BoardExtent,
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

pub(in crate::life::objects::census) trait CellReader {
    /// Calls `visit` with each live cell of `rect`, counted from its top-left, in any order. On a torus the rectangle may
    /// cross the seams. It may stop once `visit` has returned false.
    fn read(&mut self, rect: Rect, visit: &mut dyn FnMut(Cell) -> Result<bool>, cx: &Compute) -> Result<()>;
}

/// The board can be read anywhere.
pub(in crate::life::objects::census) fn reader_of<'a>(
    board: &'a Board,
    cx: &Compute,
) -> Box<dyn CellReader + 'a> {
    match &board.cells {
        Cells::Bounded(size, Source::Anywhere(source)) => {
            let extent = BoardExtent { size: *size, topology: board.meta.topology };
            Box::new(FromRows { source: source.clone(), extent })
        }
        Cells::Bounded(..) => panic!("an engine's board can be read anywhere"),
        Cells::Plane(pattern) => Box::new(FromRuns {
            pattern: &**pattern,
            reader: None,
            top: 0,
            held: VecDeque::new(),
            lease: cx.memory.empty_lease(),
        }),
    }
}

struct FromRows {
    source: Arc<dyn RowSource>,
    extent: BoardExtent,
}

impl CellReader for FromRows {
    fn read(&mut self, rect: Rect, visit: &mut dyn FnMut(Cell) -> Result<bool>, cx: &Compute) -> Result<()> {
        let row_bytes = self.extent.size.row_bytes();
        let _lease = cx.memory.lease(row_bytes, WHAT)?;
        let mut row = vec![0; row_bytes as usize];
        for (piece, (right, down)) in self.extent.pieces_around(rect, 0) {
            let [columns, rows] = piece.spans();
            let bytes = columns.start as usize / 8..(columns.end as usize).div_ceil(8);
            for y in rows {
                cx.check()?;
                self.source.read(y as u64, &mut row)?;
                for index in bytes.clone().filter(|&index| row[index] != 0) {
                    let alive = (0..8).filter(|bit| row[index] << bit & 0x80 != 0);
                    for x in alive.map(|bit| 8 * index as i64 + bit).filter(|x| columns.contains(x)) {
                        if !visit(((y + down - rect.y) as i32, (x + right - rect.x) as i32))? {
                            return Ok(());
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

pub(in crate::life::objects::census) struct FromTiles<'a> {
    pub field: &'a TileField,
    pub extent: BoardExtent,
}

impl CellReader for FromTiles<'_> {
    fn read(&mut self, rect: Rect, visit: &mut dyn FnMut(Cell) -> Result<bool>, _: &Compute) -> Result<()> {
        let (wanted, mut goes_on, mut cells) = (area_of(rect), Ok(true), vec![]);
        for (piece, shift) in self.extent.pieces_around(rect, 0) {
            self.field.for_each_tile_in(piece, &mut |place, tile| {
                let own = area_near(rect, place, shift);
                for (row, y) in tile.0.iter().zip(own.top..) {
                    list_bits(row.reverse_bits().into(), (y, own.left), &mut cells);
                }
                for cell in cells.drain(..).filter(|&cell| own.within(wanted).contains(cell)) {
                    if matches!(goes_on, Ok(true)) {
                        goes_on = visit(cell);
                    }
                }
            });
        }
        goes_on.map(drop)
    }
}

/// Runs come from the top down. So it is quick for rectangles in that order, and starts again for one further up.
struct FromRuns<'a> {
    pattern: &'a dyn Pattern,
    reader: Option<Box<dyn RunReader + 'a>>,
    /// All runs from this row on that have been read are `held`.
    top: i64,
    held: VecDeque<Run>,
    lease: Lease,
}

impl CellReader for FromRuns<'_> {
    fn read(&mut self, rect: Rect, visit: &mut dyn FnMut(Cell) -> Result<bool>, cx: &Compute) -> Result<()> {
        let [columns, rows] = rect.spans();
        if rows.start < std::mem::replace(&mut self.top, rows.start) {
            self.reader = None;
            self.held.clear();
        }
        let reader = match &mut self.reader {
            Some(reader) => reader,
            none => none.insert(self.pattern.runs(cx)?),
        };
        self.held.drain(..self.held.partition_point(|run| run.y < rows.start));
        for index in 0.. {
            while index == self.held.len() {
                cx.check()?;
                let runs @ [_, ..] = reader.read()? else { return Ok(()) };
                self.held.extend(runs.iter().filter(|run| run.y >= rows.start));
                self.lease.resize((self.held.capacity() * size_of::<Run>()) as u64, WHAT)?;
            }
            let run = &self.held[index];
            if run.y >= rows.end {
                break;
            }
            for x in run.x.max(columns.start)..end_of(run).min(columns.end) {
                if !visit(((run.y - rect.y) as i32, (x - rect.x) as i32))? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
