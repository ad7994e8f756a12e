//! Where on a bounded board a pattern goes, and whether it fits there.

use super::{NAME, Paste};
use crate::{
    Error, Result,
    life::model::{
        size::{Rect, Size},
        topology::Topology,
    },
};

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// The pattern's box, in the board's coordinates.
    pub rect: Rect,
    /// The board's size.
    pub size: Size,
    /// Whether the box is repeated rightward and downward.
    pub repeats: bool,
    topology: Topology,
    at: (i64, i64),
}

impl Placement {
    /// Refuses a box that cannot go there.
    pub fn new(rect: Rect, size: Size, topology: Topology, job: &Paste) -> Result<Self> {
        let placement = Self { rect, size, repeats: job.tile, topology, at: job.at };
        if job.tile && !size.holds(Rect { width: 1, height: 1, ..rect }) {
            return Err(placement.outside("it does not start on"));
        } else if !job.tile && (rect.width > size.width || rect.height > size.height) {
            return Err(placement.outside("it does not fit"));
        }
        Ok(placement)
    }

    /// Whether what crosses an edge goes on at the other.
    pub fn wraps(self) -> bool {
        self.topology == Topology::Torus && !self.repeats
    }

    /// Refuses to lose any of the `live` cells, whose bounds are in the board's coordinates.
    pub fn check_live(self, live: Option<Rect>) -> Result<()> {
        if self.wraps() || self.repeats || live.is_none_or(|live| self.size.holds(live)) {
            return Ok(());
        }
        let edges = if self.topology == Topology::Walled { "dead edges" } else { "edges" };
        Err(self.outside(&format!("its live cells reach beyond the {edges} of")))
    }

    /// Across and down: where the copies of the box start, before they are cut to the board.
    pub fn starts(self) -> [impl ExactSizeIterator<Item = i64> + Clone; 2] {
        let Self { rect, size, .. } = self;
        [(rect.x, rect.width, size.width), (rect.y, rect.height, size.height)].map(|(start, len, side)| {
            let (first, distance, count) = if self.repeats {
                (start, len.min(side), (side - start as u64).div_ceil(len))
            } else if self.wraps() {
                (start.rem_euclid(side as i64) - side as i64, side, 2)
            } else {
                (start, 0, 1)
            };
            (0..count as usize).map(move |copy| first + copy as i64 * distance as i64)
        })
    }

    /// How many times the box is on the board.
    pub fn copies(self) -> u64 {
        if self.repeats { self.starts().map(|starts| starts.len() as u64).iter().product() } else { 1 }
    }

    fn outside(self, problem: &str) -> Error {
        let Self { rect, size, at: (x, y), .. } = self;
        Error::input(format!("{NAME} is {}, and at {x},{y} {problem} the {size} board", rect.size()))
    }
}
