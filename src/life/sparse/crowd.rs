//! A crowded pattern, which runs as a bounded board with a dead margin around it.
//!
//! Rows of cells cost far less than a sorted list of tiles, as long as enough of them are alive. No cell travels
//! more than one place a generation, so the board stays exact for as many generations as its margin is wide.

use super::placed_rows::PlacedRows;
use crate::{
    Result,
    context::Context,
    life::{
        Rect,
        board::{COORDINATE_LIMIT, Meta, Occupancy},
        bounded::{Bounded, Tuning},
        cells::Pattern,
        engine::{Engine, Samples, Step},
        runs::RunsToRows,
        tiles,
        topology::Topology,
    },
    memory::Share,
};

/// The margin is an eighth of the pattern's shorter side within these bounds, unless the run is shorter still.
const MARGINS: [u64; 2] = [256, 4096];
const LEAST_MARGIN: u64 = 64;
/// A pass makes about so many cell updates at most, so that the run is soon back to look at its clock.
const MOST_PASS_UPDATES: u64 = 1 << 37;

/// How crowded a pattern must be.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    least_population: u64,
    most_cells_for_each_live: u64,
}

impl Threshold {
    pub const TO_ENTER: Self = Self { least_population: 4096, most_cells_for_each_live: 256 };
    pub const TO_STAY: Self = Self { least_population: 1024, most_cells_for_each_live: 1024 };
}

/// The part of the plane that a crowd's board covers.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    rect: Rect,
    margin: u64,
}

impl Frame {
    /// The frame for a pattern with so many `generations` before it, if it is crowded and fits in memory.
    pub fn around(
        occupancy: Occupancy,
        generations: u64,
        threshold: Threshold,
        cx: &Context,
    ) -> Option<Self> {
        let bounds = occupancy.bounds().filter(|_| occupancy.population >= threshold.least_population)?;
        let margin = (bounds.width.min(bounds.height) / 8).clamp(MARGINS[0], MARGINS[1]);
        let margin = margin.min(generations.max(LEAST_MARGIN));
        let widened = |start: i64, len: u64| {
            let (start, len) = (start - margin as i64, len + 2 * margin);
            let end = i128::from(start) + i128::from(len);
            (start >= -COORDINATE_LIMIT && end <= COORDINATE_LIMIT.into()).then_some((start, len))
        };
        let (x, width) = widened(bounds.x, bounds.width)?;
        let (y, height) = widened(bounds.y, bounds.height)?;
        let cells = width.checked_mul(height)?;
        let is_crowded = cells / threshold.most_cells_for_each_live <= occupancy.population;
        let fits_twice = cells / 4 <= cx.memory.share(Share::Tiles);
        (is_crowded && fits_twice).then_some(Self { rect: Rect::new(x, y, width, height), margin })
    }
}

pub(super) struct Crowd {
    pub board: Bounded,
    frame: Frame,
    /// The generations that are sure to keep every live cell on the board.
    clearance: u64,
}

impl Crowd {
    pub fn new(
        pattern: &dyn Pattern,
        frame: Frame,
        meta: Meta,
        tuning: Tuning,
        cx: &Context,
    ) -> Result<Self> {
        let Frame { rect, margin } = frame;
        let mut rows = RunsToRows::new("the plane", pattern.runs(cx)?, rect.size(), (rect.x, rect.y), cx)?;
        let meta = Meta { topology: Topology::Walled, ..meta };
        Ok(Self {
            board: Bounded::in_memory(meta, rect.size(), &mut rows, tuning, cx)?,
            frame,
            clearance: margin,
        })
    }

    pub fn try_clone(&mut self, cx: &Context) -> Result<Self> {
        Ok(Self { board: self.board.share(cx)?, ..*self })
    }

    pub fn pattern(&mut self, cx: &Context) -> Result<PlacedRows> {
        let (size, source) = self.board.rows(cx)?;
        Ok(PlacedRows { source, size, corner: (self.frame.rect.x, self.frame.rect.y) })
    }

    /// Whether it can make a step without another look at its margin.
    pub fn has_clearance(&self) -> bool {
        self.clearance >= tiles::STEP
    }

    /// Measures the margin around the pattern's `bounds`. Returns whether it is still wide enough to go on.
    pub fn measure_clearance(&mut self, bounds: Rect) -> bool {
        let Frame { rect, margin } = self.frame;
        let left = bounds.x.abs_diff(rect.x);
        let top = bounds.y.abs_diff(rect.y);
        let least =
            left.min(top).min(rect.width - left - bounds.width).min(rect.height - top - bounds.height);
        let is_enough = least >= margin / 4;
        if is_enough {
            self.clearance = least;
        }
        is_enough
    }

    pub fn pass(&mut self, step: Step, cx: &Context) -> Result<Samples> {
        let before = self.board.meta().generation;
        let short_pass = (MOST_PASS_UPDATES / self.frame.rect.size().cells()).max(4 * tiles::STEP);
        let most = step.most.min(self.clearance).min(short_pass);
        let samples = self.board.pass(Step { most, output: None, checkpoint: None, ..step }, cx)?;
        // A board that repeats skips further, and never comes nearer to its walls.
        self.clearance = self.clearance.saturating_sub(self.board.meta().generation - before);
        Ok(samples)
    }
}
