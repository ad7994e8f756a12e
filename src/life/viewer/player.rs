//! Later generations of a board, for a viewer that may ask for any part at any generation.
//!
//! A board that fits in memory runs whole. Of a larger one only a *part* runs: T generations of a rectangle depend only on
//! the cells within T of it. The part has a margin to spare, and is cut again from the first generation when that is used up.
//! What a pattern on the plane needs is not known beforehand, so it runs whole until a generation proves too much.
//!
//! ```text
//! ┌ the part, with dead edges ──────────┐
//! │  ┌ right after T generations ────┐  │
//! │T │     ┌ asked for ─┐            │  │
//! │  │     └────────────┘            │  │
//! │  └───────────────────────────────┘  │
//! └─────────────────────────────────────┘
//! ```

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    naming,
    rows::{ViewedRows, overlap, rect_of_board},
    snapshot::{Snapshot, SnapshotCells},
};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::{
        format,
        model::{
            board::{Meta, Occupancy},
            runs::{Kept, RunPacker, RunsToRows},
            size::{Rect, Size},
            source::{Board, Cells, Source, as_pattern},
            spooled_rows::SpooledRows,
            topology::{Seam, Topology},
        },
        store::StoredBoard,
    },
    runtime::{context::Context, display, message::message},
};

/// A running board takes about so many times its own size: two copies, and the engine.
const COPIES: u64 = 3;
/// A new part lasts for at least so many generations, if the memory allows.
const LEAST_SPARE_MARGIN: u64 = 256;
/// No board is so large that a wider margin would fit in memory.
const MOST_MARGIN: u64 = 1 << 40;
/// The stride doubles while it takes less than the first of these, and halves when it takes more than the second.
const STRIDE_TIMES: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(200)];
/// A stride is given up after this, and tried again shorter.
const MOST_STRIDE_TIME: Duration = Duration::from_secs(2);
/// If one generation of a pattern on the plane takes longer, only parts run from then on.
const MOST_WHOLE_PATTERN_TIME: Duration = Duration::from_secs(5);
/// What cannot be made shorter fails after this, since the viewer shows nothing new meanwhile.
const MOST_WAITING_TIME: Duration = Duration::from_secs(20);

pub(super) struct Player {
    /// It stays at the first generation.
    start: StoredBoard,
    /// Its rows, if it is bounded and not sparse.
    start_rows: Option<ViewedRows>,
    runs_whole: bool,
    running: Option<Running>,
    /// Whether the last call has asked for the first generation. What has run is kept meanwhile.
    is_at_start: bool,
    most_board_bytes: u64,
    cx: Context,
}

struct Running {
    board: StoredBoard,
    /// Where it lies, unless it is the whole board. On a torus it may reach beyond the edges.
    part: Option<Rect>,
    /// The generations in one call of the engine.
    stride: u64,
    /// This is kept from when it is first asked for until the board moves on.
    occupancy: Option<Occupancy>,
}

impl Player {
    /// A bounded `board` can be read anywhere, or is sparse. `cx` has `memory_bytes` for it alone.
    pub fn new(Board { meta, cells }: Board<'static>, memory_bytes: u64, cx: &Context) -> Result<Self> {
        let most_board_bytes = memory_bytes / COPIES;
        let (mut start_rows, mut runs_whole) = (None, true);
        let cells = match cells {
            Cells::Bounded(size, Source::Anywhere(source)) => {
                runs_whole = size.bytes() <= most_board_bytes;
                let rows = start_rows.insert(ViewedRows {
                    source,
                    rect: rect_of_board(size),
                    wraps: wraps(meta.topology),
                });
                // The checksum is left to the survey, which may be reading the same file.
                Cells::Bounded(size, Source::Anywhere(rows.window(rows.rect, cx)?))
            }
            // With chance a sparse board is not likely to stay so.
            Cells::Bounded(size, _) if meta.chance.is_some() => {
                runs_whole = size.bytes() <= most_board_bytes;
                cells
            }
            cells => cells,
        };
        let start = StoredBoard::kept(Board { meta, cells }, cx);
        Ok(Self {
            start,
            start_rows,
            runs_whole,
            running: None,
            is_at_start: true,
            most_board_bytes,
            cx: cx.clone(),
        })
    }

    pub fn runs_whole(&self) -> bool {
        self.runs_whole
    }

    /// Advances at least the cells of `rect` towards `generation`, for as long as its `patience` lasts.
    pub fn advance(&mut self, rect: Rect, generation: u64, patience: Duration) -> Result<()> {
        let can_change_to_parts = self.runs_whole && self.start.meta().topology == Topology::Plane;
        let most_time = if can_change_to_parts { MOST_WHOLE_PATTERN_TIME } else { MOST_WAITING_TIME };
        match self.try_to_advance(rect, generation, patience, most_time) {
            Err(error) if can_change_to_parts && is_too_much(&error) => {
                (self.runs_whole, self.running) = (false, None);
                self.advance(rect, generation, patience)
            }
            Err(error) if error.kind() == ErrorKind::TimeLimit => {
                Err(Error::limit(format!("one generation takes over {} s here", most_time.as_secs()))
                    .and(message!("zoom in, or use ", Setting::Run)))
            }
            outcome => outcome,
        }
    }

    /// Fails with [`ErrorKind::TimeLimit`] if one generation takes more than `most_time`.
    fn try_to_advance(
        &mut self,
        rect: Rect,
        generation: u64,
        patience: Duration,
        most_time: Duration,
    ) -> Result<()> {
        let began = Instant::now();
        let ahead = generation.saturating_sub(self.start.generation());
        self.is_at_start = ahead == 0;
        if self.is_at_start {
            return Ok(());
        }
        let needed = if self.runs_whole { rect } else { self.cells_that_decide(rect, ahead)? };
        let serves = |running: &Running| {
            running.board.generation() <= generation
                && running.part.is_none_or(|part| needed.size().is_empty() || overlap(needed, part) == needed)
        };
        let running = match self.running.take().filter(serves) {
            Some(running) => running,
            None => self.restart(rect, ahead)?,
        };
        let running = self.running.insert(running);
        while running.board.generation() < generation && began.elapsed() < patience {
            running.stride_towards(generation, most_time, &self.cx)?;
        }
        Ok(())
    }

    /// The cells that the last [`advance`](Self::advance) has reached.
    pub fn snapshot(&mut self) -> Result<Snapshot<'_>> {
        let (topology, board_size) = (self.start.meta().topology, self.start.size());
        let (board, part) = match &mut self.running {
            Some(running) if !self.is_at_start => (&mut running.board, running.part),
            _ => (&mut self.start, None),
        };
        let Board { meta, cells } = board.board(&self.cx)?;
        let cells = match cells {
            Cells::Plane(pattern) => SnapshotCells::Pattern(pattern),
            Cells::Bounded(_, Source::Sparse(cells)) => SnapshotCells::Pattern(Box::new(cells.runs)),
            Cells::Bounded(size, Source::Anywhere(source)) => {
                let rect = part.unwrap_or(rect_of_board(size));
                SnapshotCells::Rows(ViewedRows { source, rect, wraps: wraps(meta.topology) })
            }
            Cells::Bounded(_, Source::InOrder(_)) => panic!("an engine's board can be read anywhere"),
        };
        Ok(Snapshot { meta: Meta { topology, ..meta }, board_size, cells })
    }

    /// The live cells that the last advance has reached, if that ran the whole board. Bounds are given only on the plane.
    pub fn later_occupancy(&mut self) -> Result<Option<Occupancy>> {
        let is_whole = |running: &&mut Running| running.part.is_none() && !self.is_at_start;
        let Some(Running { board, occupancy, .. }) = self.running.as_mut().filter(is_whole) else {
            return Ok(None);
        };
        if occupancy.is_none() {
            let quick_population = board.size().and_then(|_| board.quick_population(&self.cx));
            *occupancy = Some(match quick_population {
                Some(population) => Occupancy::of(population, 0..1, 0..1),
                None => board.occupancy(&self.cx)?,
            });
        }
        Ok(*occupancy)
    }

    /// A copy of the whole board, at the latest generation at hand that is not past `generation`.
    pub fn whole_board_before(&mut self, generation: u64) -> Result<StoredBoard> {
        let first = self.start.generation();
        if generation < first || generation > first && !self.runs_whole {
            let [first, asked] = [first, generation].map(display::count);
            return Err(Error::options(format!(
                "the whole board is known at generation {first}, and not at {asked}"
            )));
        }
        match &mut self.running {
            Some(Running { board, part: None, .. }) if board.generation() <= generation => {
                board.try_clone(&self.cx)
            }
            _ => self.start.try_clone(&self.cx),
        }
    }

    /// `rect` without what lies beyond the sides of the board, but for those that wrap.
    pub fn clipped(&self, rect: Rect) -> Rect {
        let Some(Size { width, height }) = self.start.size() else { return rect };
        let [wraps_across, wraps_down] = wraps(self.start.meta().topology);
        let (x, width) = if wraps_across { (rect.x, rect.width) } else { (0, width) };
        let (y, height) = if wraps_down { (rect.y, rect.height) } else { (0, height) };
        overlap(rect, Rect::new(x, y, width, height))
    }

    /// The cells of the first generation on which `rect` depends, so many generations `ahead`.
    fn cells_that_decide(&self, rect: Rect, ahead: u64) -> Result<Rect> {
        if self.start.meta().chance.is_some() {
            // Its random bits go by a cell's place on the whole board, which a part does not know.
            return Err(Error::limit(
                "this board is too large to run whole, and a part cannot run with chance",
            )
            .and(message!("raise ", Setting::Memory)));
        }
        if rect.size().is_empty() {
            return Ok(rect);
        }
        let (topology, cone) = (self.start.meta().topology, grown(rect, ahead));
        if topology != Topology::Walled && self.clipped(cone) != cone {
            let name = topology.name();
            return Err(Error::limit(format!(
                "this board is too large to run whole, and a part cannot run across the seams of {name}"
            ))
            .and(message!("look farther from its edges, or raise ", Setting::Memory)));
        }
        Ok(self.clipped(cone))
    }

    /// A copy of the first generation, with which `rect` can go so many generations `ahead`.
    fn restart(&mut self, rect: Rect, ahead: u64) -> Result<Running> {
        let running = |board, part| Running { board, part, stride: 1, occupancy: None };
        if self.runs_whole {
            return Ok(running(self.start.try_clone(&self.cx)?, None));
        }
        let fits = |part: &Rect| part.size().row_bytes().saturating_mul(part.height) <= self.most_board_bytes;
        // A click on the view needs the cells around it too.
        let spare = ahead.clamp(LEAST_SPARE_MARGIN, MOST_MARGIN) + naming::RADIUS;
        let spares = std::iter::successors(Some(spare), |&spare| (spare > 0).then_some(spare / 2));
        let mut parts =
            spares.map(|spare| self.clipped(from_whole_byte(grown(rect, ahead.saturating_add(spare)))));
        let Some(part) = parts.find(fits) else {
            let advice = if ahead > 1 {
                "zoom in, go back to an earlier generation, or raise "
            } else {
                "zoom in, or raise "
            };
            return Err(Error::limit(
                "this board is too large to run whole, and so is the part that this view needs",
            )
            .and(message!(advice, Setting::Memory)));
        };
        let meta = Meta { topology: Topology::Walled, soup: None, ..self.start.meta() };
        let cells = Cells::Bounded(part.size(), self.cut_out(part)?);
        Ok(running(StoredBoard::kept(Board { meta, cells }, &self.cx), Some(part)))
    }

    /// The rows of a `part` at the first generation.
    fn cut_out(&mut self, part: Rect) -> Result<Source> {
        const NAME: &str = "the part in view";
        if let Some(rows) = &self.start_rows {
            return Ok(Source::Anywhere(rows.window(part, &self.cx)?));
        }
        let cx = &self.cx.until(Some(Instant::now() + MOST_WAITING_TIME));
        let cells = as_pattern(format::crop(self.start.board(cx)?, part, cx)?.cells, cx)?;
        let reader = RunPacker::all_of(&mut *cells.runs(cx)?, NAME, cx)?.reader(&self.cx)?;
        let mut rows = RunsToRows::new(NAME, reader, part.size(), (part.x, part.y), &self.cx)?;
        Ok(Source::Anywhere(Arc::new(SpooledRows::of(&mut rows, part.size(), &self.cx)?)))
    }
}

/// Whether a generation has failed for lack of time, memory or scratch.
fn is_too_much(error: &Error) -> bool {
    error.kind() == ErrorKind::TimeLimit || error.kind() == ErrorKind::Limit && error.io_kind().is_some()
}

impl Running {
    /// Advances by one stride, and fits the next to the time that this took.
    fn stride_towards(&mut self, generation: u64, most_time: Duration, cx: &Context) -> Result<()> {
        let began = Instant::now();
        let stride = self.stride.min(generation - self.board.generation());
        let deadline = Some(began + if stride > 1 { MOST_STRIDE_TIME } else { most_time });
        self.occupancy = None;
        match self.board.advance_to(self.board.generation() + stride, &cx.until(deadline)) {
            Err(error) if error.kind() == ErrorKind::TimeLimit && stride > 1 => {
                self.stride = stride.div_ceil(16)
            }
            Err(error) => return Err(error),
            Ok(()) if began.elapsed() > STRIDE_TIMES[1] => self.stride = stride.div_ceil(2),
            Ok(()) if began.elapsed() < STRIDE_TIMES[0] => {
                self.stride = self.stride.max(stride.saturating_mul(2))
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

/// Whether the board goes on just as it is beyond its left and right, and beyond its top and bottom.
fn wraps(topology: Topology) -> [bool; 2] {
    [topology.left_and_right() == Seam::Joined, topology == Topology::Torus]
}

fn grown(rect: Rect, margin: u64) -> Rect {
    let margin = margin.min(MOST_MARGIN);
    Rect::new(
        rect.x - margin as i64,
        rect.y - margin as i64,
        rect.width + 2 * margin,
        rect.height + 2 * margin,
    )
}

/// Widens `rect` to the left, so that its rows are read without a shift.
fn from_whole_byte(rect: Rect) -> Rect {
    let extra = rect.x.rem_euclid(8);
    Rect { x: rect.x - extra, width: rect.width + extra as u64, ..rect }
}
