//! Puts one board on another.

mod mode;
mod placement;
mod rows;
mod runs;
mod simulation;

use std::{path::PathBuf, sync::Arc};

pub use self::mode::PasteMode;
use self::{
    placement::Placement,
    rows::{PastedRows, Stamp},
};
use crate::{
    Error, Resources, Result, Setting,
    life::{
        format::{self, Format, Opened, input::BoardInput},
        model::{
            board::Meta,
            cells::RowSource,
            runs::{Kept, RunPacker, RunsToRows, SparseCells},
            size::{Rect, check_coordinates},
            source::{Board, Cells, Source, as_pattern},
            topology::Topology,
        },
        store::{BoardFile, StoredBoard, grow_unless_small},
    },
    runtime::{context::Context, guard::Guard, io, message::message, paths},
};

const NAME: &str = "the pattern";
const RESULT: &str = "the result";

/// What [`paste`] is to do.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Paste {
    /// The board, whose size, rule, edges and generation the output has.
    pub board: BoardInput,
    /// Its box is a bounded board's own, or else the one around its live cells and any size that its file gives.
    pub pattern: BoardInput,
    /// The x and y that the pattern's (0, 0) goes to. On a torus it may cross the seams.
    pub at: (i64, i64),
    /// How the cells are joined.
    pub mode: PasteMode,
    /// Repeats the pattern's box rightward and downward, to the edges of a bounded board.
    pub tile: bool,
    /// Where the result goes. It may be the board's own file.
    pub output: PathBuf,
    /// The output's format. By default its extension names it; a pipe or a device gets the board's.
    pub to: Option<Format>,
}

impl Paste {
    /// A job that adds the pattern's live cells, once.
    pub fn new(board: BoardInput, pattern: BoardInput, at: (i64, i64), output: impl Into<PathBuf>) -> Self {
        Self { board, pattern, at, mode: PasteMode::Or, tile: false, output: output.into(), to: None }
    }
}

/// Writes a board with a pattern on it. A live cell that would fall beyond a dead edge is an error.
pub fn paste(job: &Paste, resources: &Resources) -> Result<()> {
    let inputs = || job.board.path().into_iter().chain(job.pattern.path());
    paths::check_one_stdin(inputs())?;
    check_coordinates(job.at.0, job.at.1)?;
    let guard = Guard::of(inputs()).allow_replacing(job.board.path(), Some(&job.output));
    let may_be_small = job.board.is_small() && job.pattern.is_small();
    let mut cx =
        Context::alone_and_small_if(may_be_small, resources, Some(&job.output), "pasting")?.guarded_by(guard);
    io::warn_of_unused_level([Some(&*job.output)], &cx);
    let (board, from) = job.board.open(&cx)?;
    grow_unless_small(&board, &mut cx)?;
    let (Board { meta, cells }, cx) = (board, &cx);
    let meta = Meta { soup: None, ..meta };
    let destination = BoardFile::create(&job.output, job.to, from, &meta, cx)?;
    let pattern = job.pattern.open_fully(cx)?;
    let own_box = box_of(&pattern, cx)?;
    let placed = own_box.map(|own_box| moved(own_box, job.at)).transpose()?;
    let cells = match (cells, own_box.zip(placed)) {
        (Cells::Plane(_), _) if job.tile => {
            return Err(Error::options(
                message!(Setting::Tile, " fills a bounded board, and this is the infinite plane")
                    .and(message!("give ", Setting::Size)),
            ));
        }
        (cells, None) => cells,
        (Cells::Plane(board), Some((_, placed))) => {
            meta.topology.check_holds(NAME, placed.spans())?;
            Cells::Plane(Box::new(runs::on_plane(
                &*board,
                &*as_pattern(pattern.board.cells, cx)?,
                placed,
                job,
                cx,
            )?))
        }
        (Cells::Bounded(size, source), Some((own_box, placed))) => {
            let placement = Placement::new(placed, size, meta.topology, job)?;
            Cells::Bounded(size, on_board(source, pattern.board, own_box, placement, job, cx)?)
        }
    };
    destination.save(Board { meta, cells }, cx)
}

/// The pattern's box in its own coordinates, unless that has no cells.
fn box_of(pattern: &Opened, cx: &Context) -> Result<Option<Rect>> {
    let (own_size, live) = match &pattern.board.cells {
        Cells::Bounded(size, _) => (Some(*size), None),
        Cells::Plane(cells) => (pattern.extent, cells.occupancy(cx)?.bounds()),
    };
    let (x, y) = format::offset_on(pattern.board.meta.topology, own_size);
    let own = own_size.filter(|size| !size.is_empty()).map(|size| Rect::new(x, y, size.width, size.height));
    let Some((own, live)) = own.zip(live) else { return Ok(own.or(live)) };
    // No cell lies before the top-left of the extent, but some may lie beyond its end.
    let width = own.width.max(live.x.abs_diff(x) + live.width);
    let height = own.height.max(live.y.abs_diff(y) + live.height);
    Ok(Some(Rect::new(x, y, width, height)))
}

fn moved(rect: Rect, (right, down): (i64, i64)) -> Result<Rect> {
    let (x, y) = (rect.x.saturating_add(right), rect.y.saturating_add(down));
    check_coordinates(x, y)?;
    check_coordinates(x.saturating_add_unsigned(rect.width - 1), y.saturating_add_unsigned(rect.height - 1))?;
    Ok(Rect { x, y, ..rect })
}

fn on_board(
    board: Source,
    pattern: Board<'static>,
    own_box: Rect,
    placement: Placement,
    job: &Paste,
    cx: &Context,
) -> Result<Source> {
    let size = placement.size;
    let most_pattern_runs = match &pattern.cells {
        Cells::Plane(cells) => cells.occupancy(cx)?.population,
        Cells::Bounded(_, Source::Sparse(cells)) => cells.runs.occupancy.population,
        Cells::Bounded(size, _) => size.cells(),
    };
    match board {
        Source::Sparse(board)
            if SparseCells::suits(size, most_pattern_runs.saturating_mul(placement.copies())) =>
        {
            let pasted = runs::on_board(&board.runs, &*as_pattern(pattern.cells, cx)?, placement, job, cx)?;
            Source::of_runs(RESULT, pasted.reader(cx)?, size, (0, 0), cx)
        }
        rows => {
            let stamp = stamp_of(pattern, own_box, placement, cx)?;
            Ok(Source::InOrder(Box::new(PastedRows::new(rows.in_order(size), size, stamp, job.mode, cx)?)))
        }
    }
}

/// The pattern as rows that can be read anywhere, once its live cells are known to fit.
fn stamp_of(pattern: Board<'static>, own_box: Rect, placement: Placement, cx: &Context) -> Result<Stamp> {
    let Placement { rect: placed, size, repeats, .. } = placement;
    // Of a tile, only as much as the board has room for is needed.
    let needed =
        Rect { width: own_box.width.min(size.width), height: own_box.height.min(size.height), ..own_box };
    let Board { meta, cells } = if needed == own_box { pattern } else { format::crop(pattern, needed, cx)? };
    let source = match cells {
        Cells::Bounded(_, source) => source,
        Cells::Plane(cells) => {
            let runs = RunPacker::all_of(&mut *cells.runs(cx)?, NAME, cx)?.reader(cx)?;
            Source::InOrder(Box::new(RunsToRows::new(NAME, runs, needed.size(), (needed.x, needed.y), cx)?))
        }
    };
    let board = Board {
        meta: Meta { topology: Topology::Walled, ..meta },
        cells: Cells::Bounded(needed.size(), source),
    };
    let (source, live) = kept_rows(board, cx)?;
    placement.check_live(live.map(|live| Rect { x: placed.x + live.x, y: placed.y + live.y, ..live }))?;
    Ok(Stamp { source, rect: Rect { x: placed.x, y: placed.y, ..needed }, wraps: placement.wraps(), repeats })
}

/// Reads a bounded board. Returns rows that can be read anywhere, and the bounds of its live cells.
fn kept_rows(board: Board<'static>, cx: &Context) -> Result<(Arc<dyn RowSource>, Option<Rect>)> {
    let mut kept = StoredBoard::kept(board, cx);
    let live = kept.occupancy(cx)?.bounds();
    let Cells::Bounded(_, Source::Anywhere(source)) = kept.board_in_rows(cx)?.cells else {
        panic!("an engine's board can be read anywhere")
    };
    Ok((source, live))
}
