//! What a pass is asked to do, what it finds, and the trait of the methods that make one.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Activity, Cycles, Surroundings};
use crate::{
    Result,
    life::model::{
        board::{Counts, Occupancy},
        rule::Rule,
        size::Size,
        topology::Topology,
    },
    runtime::compute::Compute,
};

/// The buffers for passes of one shape, and a way to compute them.
pub(crate) trait PassMethod: Send {
    fn shape(&self) -> PassShape;

    /// Hears of the generation that the next pass starts from. Only chance depends on that.
    fn start_from(&mut self, _generation: u64) {}

    /// Advances `rows` by the shape's depth. It reads that many rows more on each side, and no others.
    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Tally>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PassShape {
    pub depth: u64,
    pub row_bytes: usize,
    /// Where an end needs its rows in order, they go through this many at a time.
    pub slab_rows: u64,
    /// The rows by which an ordered source is ahead of the sink: at least the depth.
    pub lead_rows: u64,
}

/// What a planner knows of a pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Request {
    /// The board's width, and the number of rows to advance.
    pub size: Size,
    pub topology: Topology,
    pub ends: Ends,
    /// Whether the board is on disk between passes.
    pub on_disk: bool,
    /// Whether the pass may count cells.
    pub counts: bool,
    pub lanes: usize,
    pub threads: usize,
}

impl Request {
    /// The elapsed nanoseconds that the disk adds for each byte of a pass, in the planners' model.
    pub fn disk_byte_ns(&self) -> f64 {
        if self.on_disk { 1.5 } else { 0.0 }
    }

    /// The depth of the next of the fewest passes of at most `limit` that make `generations`.
    pub fn even_depth(generations: u64, limit: u64) -> u64 {
        generations.div_ceil(generations.div_ceil(limit.max(1)).max(1))
    }
}

#[cfg(test)]
impl Request {
    /// A pass in memory that may count, with rows anywhere at both ends.
    pub fn for_test(size: Size, topology: Topology, lanes: usize, threads: usize) -> Self {
        Self { size, topology, ends: Ends::default(), on_disk: false, counts: true, lanes, threads }
    }
}

/// Which ends of a pass need their rows in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Ends {
    pub ordered_source: bool,
    pub ordered_sink: bool,
    /// An ordered source is read at least this many rows ahead of the sink.
    pub least_lead_rows: u64,
    /// Whether the caller holds two more sets of halo rows: a torus's first rows, or other ranks' rows.
    pub holds_halos: bool,
}

impl Ends {
    pub fn has_slabs(self) -> bool {
        self.ordered_source || self.ordered_sink
    }

    /// The buffers of one slab each that the ends take.
    pub fn slab_buffers(self) -> u64 {
        2 * (u64::from(self.ordered_source) + u64::from(self.ordered_sink))
    }

    /// See [`PassShape::lead_rows`].
    pub fn lead_rows(self, depth: u64) -> u64 {
        depth.max(self.least_lead_rows)
    }

    /// The rows that the ends hold, in their slabs and beside them.
    pub fn held_rows(self, depth: u64, slab_rows: u64) -> u64 {
        let carries = 2 * (u64::from(self.ordered_source) + u64::from(self.holds_halos));
        self.slab_buffers() * slab_rows + carries * (depth + self.lead_rows(depth))
    }
}

/// What one pass does, beside following its shape.
pub(crate) struct Pass<'a> {
    pub rule: Rule,
    /// The generations to count, ascending, from 0 (the board as it comes in) to the depth.
    pub samples: &'a [u64],
    /// Whether the finished board's population and bounds are wanted.
    pub takes_occupancy: bool,
    /// This hears how many more rows are finished.
    pub on_rows: &'a (dyn Fn(u64) + Sync),
}

/// What a pass has counted. Tallies of disjoint rows merge. The journal stores them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    #[serde(rename = "census")]
    pub occupancy: Occupancy,
    /// There is one for each sample.
    pub counts: Vec<Counts>,
    #[serde(default)]
    pub activity: Activity,
    #[serde(default)]
    pub cycles: Cycles,
}

impl Tally {
    pub fn new(samples: usize) -> Self {
        Self { counts: vec![Counts::default(); samples], ..Self::default() }
    }

    pub fn merge(&mut self, other: &Self) {
        self.occupancy.merge(other.occupancy);
        self.activity.merge(other.activity);
        self.cycles.merge(other.cycles);
        for (mine, &other) in self.counts.iter_mut().zip(&other.counts) {
            *mine += other;
        }
    }
}

/// Takes finished rows at their positions, from any thread.
pub(crate) type WriteRows<'a> = dyn Fn(u64, &[u8]) -> Result<()> + Sync + 'a;
