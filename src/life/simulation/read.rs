//! Reads the cells of a board into the caller's memory.

use crate::{
    Error, Result,
    life::{
        format,
        model::{
            cells::{RowReader, Run},
            row_buffer::RowBuffer,
            runs::{Kept, RunsToRows, Scanner, end_of, pour},
            size::{COORDINATE_LIMIT, Rect},
            source::{Board, Cells, Source},
        },
        store::StoredBoard,
    },
    runtime::context::Context,
};

/// A rectangle of less than this part of a board in tiles is read from the tiles that it lies on.
const SMALL_PART: u64 = 4;
/// So is one of fewer cells than these on the plane.
const SMALL_CELLS_OF_THE_PLANE: u64 = 1 << 20;
/// All places that a cell can have.
const PLANE: Rect = Rect::new(
    -COORDINATE_LIMIT,
    -COORDINATE_LIMIT,
    2 * COORDINATE_LIMIT as u64 + 1,
    2 * COORDINATE_LIMIT as u64 + 1,
);

pub(super) fn rows(stored: &mut StoredBoard, rect: Rect, cx: &Context) -> Result<Vec<u8>> {
    let size = rect.size().checked("the rectangle")?;
    if size.is_empty() {
        return Ok(vec![]);
    }
    if let Some(whole) = stored.size()
        && !whole.holds(rect)
    {
        return Err(Error::options(format!("the rectangle {rect} reaches outside the {whole} board")));
    }
    let _lease = cx.memory.lease(size.bytes(), "this rectangle of cells")?;
    let most_cells_from_tiles =
        stored.size().map_or(SMALL_CELLS_OF_THE_PLANE, |whole| whole.cells() / SMALL_PART);
    if size.cells() < most_cells_from_tiles {
        let field = match &mut *stored {
            StoredBoard::Plane(plane) => plane.tiles().filter(|_| rect.within(PLANE).is_some()),
            bounded => bounded.tiles(),
        };
        if let Some(field) = field {
            return Ok(field.rows_in(rect));
        }
    }
    let mut rows = vec![0; size.bytes() as usize];
    let board = stored.board(cx)?;
    if let Cells::Plane(pattern) = &board.cells
        && let Some(mut reader) = format::rows_in(&**pattern, rect, cx)?
    {
        reader.read(&mut rows)?;
        return Ok(rows);
    }
    let cropped = if board.size() == Some(size) { board } else { format::crop(board, rect, cx)? };
    match cropped.cells {
        Cells::Bounded(size, source) => source.in_order(size).read(&mut rows)?,
        Cells::Plane(pattern) => {
            RunsToRows::new("the plane", pattern.runs(cx)?, size, (rect.x, rect.y), cx)?.read(&mut rows)?;
        }
    }
    Ok(rows)
}

pub(super) fn live_cells(board: Board, visit: &mut dyn FnMut(i64, i64), cx: &Context) -> Result<()> {
    let mut visit_runs = |runs: &[Run]| {
        for run in runs {
            for x in run.x..end_of(run) {
                visit(x, run.y);
            }
        }
        Ok(())
    };
    match board.cells {
        Cells::Plane(pattern) => pour(&mut *pattern.runs(cx)?, cx, visit_runs),
        Cells::Bounded(_, Source::Sparse(cells)) => pour(&mut *cells.runs.reader(cx)?, cx, visit_runs),
        Cells::Bounded(size, source) => {
            let mut scanner = Scanner::new(size, (0, 0), cx)?;
            let mut buffer = RowBuffer::new(size, cx)?;
            buffer
                .pump(&mut *source.in_order(size), size.height, |_, rows| scanner.scan(rows, &mut visit_runs))
        }
    }
}
