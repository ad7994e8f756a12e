//! A crowded pattern, which runs as a bounded board with a dead margin around it.
//!
//! The dense method is quicker than tiles while much is awake, and rows take less memory while enough is alive. No cell travels
//! more than one place a generation, so the board stays exact for as many generations as its margin is wide.
//! One that does not fit in memory waits in scratch, and streams as any bounded board does. A tube or a strip always runs
//! as a crowd, with a margin only along its endless way.

use crate::{
    Error, Result,
    life::{
        engine::{Engine, Samples, Step, bounded::Tuning, tiles},
        model::{
            board::{Meta, Occupancy},
            cells::{Pattern, RowReader},
            placed_rows::PlacedRows,
            runs::RunsToRows,
            size::{COORDINATE_LIMIT, Rect, Size},
            source::{Cells, Source},
            topology::{Side, Topology},
        },
    },
    runtime::{compute::Compute, memory::Share},
};

/// The margin is an eighth of the pattern's shorter side within these bounds, unless the run is shorter still.
const LEAST_MARGIN: u64 = 256;
const MOST_MARGIN: u64 = 4096;
/// Even the shortest run gets a margin of this width.
const SHORT_RUN_MARGIN: u64 = 64;
/// A pass makes about so many cell updates at most, so that the run is soon back to look at its clock.
const MOST_PASS_UPDATES: u64 = 1 << 37;
/// But a board in scratch may always make so many generations, or the disk would be its limit.
const LEAST_PASS_ON_DISK: u64 = 256;
/// Such a board needs memory for so many rows, and scratch for so many copies: two, and one for its next frame.
const LEAST_ROWS_IN_MEMORY: u64 = 256;
const COPIES_ON_DISK: u64 = 3;

/// How crowded a pattern must be.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    least_population: u64,
    most_cells_for_each_live: u64,
    /// The same in scratch, where rows should take little more than packed tiles would.
    most_cells_on_disk: u64,
}

impl Threshold {
    pub const TO_ENTER: Self =
        Self { least_population: 4096, most_cells_for_each_live: 256, most_cells_on_disk: 64 };
    pub const TO_STAY: Self =
        Self { least_population: 1024, most_cells_for_each_live: 1024, most_cells_on_disk: 256 };
}

/// The part of the plane that a crowd's board covers.
#[derive(Clone, Copy)]
pub(super) struct CrowdFrame {
    rect: Rect,
    margin: u64,
    topology: Topology,
    /// Whether the board waits in scratch, since it does not fit in memory twice.
    is_on_disk: bool,
}

impl CrowdFrame {
    /// The frame for a pattern with so many `generations` before it, if it is crowded and there is room for it.
    pub fn around(
        occupancy: Occupancy,
        generations: u64,
        threshold: Threshold,
        cx: &Compute,
    ) -> Option<Self> {
        let bounds = occupancy.bounds().filter(|_| occupancy.population >= threshold.least_population)?;
        let margin = margin_for(bounds.width.min(bounds.height), generations);
        let (x, width) = widened(bounds.x, bounds.width, margin)?;
        let (y, height) = widened(bounds.y, bounds.height, margin)?;
        let cells = width.checked_mul(height)?;
        let rect = Rect::new(x, y, width, height);
        let is_crowded =
            |most_cells_for_each_live: u64| cells / most_cells_for_each_live <= occupancy.population;
        let is_on_disk = rect.size().bytes() > cx.memory.share(Share::Tiles) / 2;
        let suits = match is_on_disk {
            false => is_crowded(threshold.most_cells_for_each_live),
            true => is_crowded(threshold.most_cells_on_disk) && can_stream(rect.size(), cx),
        };
        suits.then_some(Self { rect, margin, topology: Topology::Plane, is_on_disk })
    }

    pub fn cells(&self) -> u64 {
        self.rect.size().cells()
    }

    /// The cells between `bounds`, which lie within it, and the nearest of its margins' outer edges.
    fn clearance_of(&self, bounds: Rect) -> u64 {
        let left = bounds.x.abs_diff(self.rect.x);
        let top = bounds.y.abs_diff(self.rect.y);
        let across = left.min(self.rect.width - left - bounds.width);
        let down = top.min(self.rect.height - top - bounds.height);
        match self.topology.finite_side() {
            None => across.min(down),
            Some((Side::Width, _)) => down,
            Some((Side::Height, _)) => across,
        }
    }

    /// The frame for a pattern within `bounds` on a tube or a strip.
    pub fn along(topology: Topology, bounds: Rect, generations: u64, cx: &Compute) -> Result<Option<Self>> {
        let Some((side, len)) = topology.finite_side() else { return Ok(None) };
        let name = topology.name();
        let (start, length) = match side {
            Side::Width => (bounds.y, bounds.height),
            Side::Height => (bounds.x, bounds.width),
        };
        let margin = margin_for(length, generations);
        let near_the_end =
            || Error::limit(format!("the cells of {name} come near the limit of ±2^62 on coordinates"));
        let (start, length) = widened(start, length, margin).ok_or_else(near_the_end)?;
        let rect = match side {
            Side::Width => Rect::new(-((len / 2) as i64), start, len, length),
            Side::Height => Rect::new(start, -((len / 2) as i64), length, len),
        };
        let what = format!("{name} cannot stream, and in memory the {} around its live cells", rect.size());
        cx.memory.check(rect.size().checked(name)?.bytes().saturating_mul(2), &what)?;
        Ok(Some(Self { rect, margin, topology, is_on_disk: false }))
    }
}

fn can_stream(size: Size, cx: &Compute) -> bool {
    let scratch_bytes = u128::from(COPIES_ON_DISK) * u128::from(size.bytes());
    size.row_bytes() <= cx.memory.share(Share::Tiles) / LEAST_ROWS_IN_MEMORY
        && cx.scratch.check_room("the pattern", scratch_bytes).is_ok()
}

fn margin_for(side: u64, generations: u64) -> u64 {
    (side / 8).clamp(LEAST_MARGIN, MOST_MARGIN).min(generations.max(SHORT_RUN_MARGIN))
}

/// A start and a length with a margin at both ends, unless that passes the limit on coordinates.
fn widened(start: i64, len: u64, margin: u64) -> Option<(i64, u64)> {
    let (start, len) = (start - margin as i64, len + 2 * margin);
    let end = i128::from(start) + i128::from(len);
    (start >= -COORDINATE_LIMIT && end <= COORDINATE_LIMIT.into()).then_some((start, len))
}

/// Makes an engine of a bounded board with these rows, which it keeps in memory or, if it is told so, on disk.
pub(crate) type NewBoundedEngine =
    fn(Meta, Size, &mut dyn RowReader, bool, Tuning, &Compute) -> Result<Box<dyn Engine>>;

pub(super) struct Crowd {
    pub board: Box<dyn Engine>,
    frame: CrowdFrame,
    /// The generations that are sure to keep every live cell on the board.
    clearance: u64,
}

impl Crowd {
    pub fn new(
        pattern: &dyn Pattern,
        frame: CrowdFrame,
        meta: Meta,
        tuning: Tuning,
        new_bounded: NewBoundedEngine,
        cx: &Compute,
    ) -> Result<Self> {
        let CrowdFrame { rect, margin, topology, is_on_disk } = frame;
        let mut rows = RunsToRows::new("the plane", pattern.runs(cx)?, rect.size(), (rect.x, rect.y), cx)?;
        // Nothing crosses the margin, so a tube's ends may meet too.
        let topology =
            if matches!(topology, Topology::Tube(..)) { Topology::Torus } else { Topology::Walled };
        let meta = Meta { topology, ..meta };
        let board = new_bounded(meta, rect.size(), &mut rows, is_on_disk, tuning, cx)?;
        Ok(Self { board, frame, clearance: margin })
    }

    pub fn try_clone(&mut self, cx: &Compute) -> Result<Self> {
        Ok(Self { board: self.board.try_clone(cx)?, ..*self })
    }

    pub fn pattern(&mut self, cx: &Compute) -> Result<PlacedRows> {
        let Cells::Bounded(size, Source::Anywhere(source)) = self.board.board(cx)?.cells else {
            panic!("the board of a bounded engine can be read anywhere")
        };
        Ok(PlacedRows::new(source, size, (self.frame.rect.x, self.frame.rect.y)))
    }

    /// Whether it can make a pass without another look at its margin.
    pub fn has_clearance(&self) -> bool {
        self.clearance >= self.frame.margin / 4
    }

    /// Measures the margin around the pattern's `bounds`. Returns whether it is still wide enough to go on.
    pub fn measure_clearance(&mut self, bounds: Rect) -> bool {
        let least = self.frame.clearance_of(bounds);
        let is_enough = least >= self.frame.margin / 4;
        if is_enough {
            self.clearance = least;
        }
        is_enough
    }

    /// Sets cells as [`Engine::set_cells`] does, if all lie on its board.
    pub fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        let rect = self.frame.rect;
        let mut around = Occupancy::default();
        cells.iter().for_each(|&(x, y, _)| around.merge(Occupancy::of(1, x..x + 1, y..y + 1)));
        if let Some(bounds) = around.bounds() {
            bounds.within(rect)?;
            self.clearance = self.clearance.min(self.frame.clearance_of(bounds));
        }
        let on_board: Vec<_> = cells.iter().map(|&(x, y, alive)| (x - rect.x, y - rect.y, alive)).collect();
        self.board.set_cells(&on_board, cx)
    }

    /// See [`Engine::rows_to_edit`].
    pub fn rows_to_edit(&mut self, rect: Rect) -> Option<(Rect, &mut [u8])> {
        let (_, rows) = self.board.rows_to_edit(rect.within(self.frame.rect)?)?;
        self.clearance = self.clearance.min(self.frame.clearance_of(rect));
        Some((self.frame.rect, rows))
    }

    pub fn pass(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        let before = self.board.meta().generation;
        let least_pass = if self.frame.is_on_disk { LEAST_PASS_ON_DISK } else { 4 * tiles::STEP };
        let short_pass = (MOST_PASS_UPDATES / self.frame.cells()).max(least_pass);
        // Passes of one depth share their plan and their buffers.
        let usual_pass = (self.frame.margin / 4).max(SHORT_RUN_MARGIN);
        let most = step.most.min(self.clearance).min(short_pass).min(usual_pass);
        let samples = self.board.advance(Step { most, ..step }, cx)?;
        // A board that repeats skips further, and never comes nearer to its walls.
        self.clearance = self.clearance.saturating_sub(self.board.meta().generation - before);
        Ok(samples)
    }
}
