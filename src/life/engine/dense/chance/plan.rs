//! Picks the depth, the streams and the buffer sizes of a pass with chance. Like the plan without chance, it prices candidates and takes the
//! cheapest that fits in memory.

use crate::life::{
    engine::{
        dense::plan::{CALL_NS, DEEPEST, DEEPEST_ASKED, WAKE_NS},
        kernel::{BandCircuit, Rimmed},
        pass::Request,
    },
    model::size::Size,
};

/// The rows of a block stay in a core's second-level cache, unless they are so wide that it would have fewer than these.
const BLOCK_BYTES: u64 = 128 << 10;
const USUAL_LEAST_BLOCK_ROWS: u64 = 16;

// The model, in nanoseconds of one core. Only the ratios matter.
/// One generation of 64 cells.
const WORD_NS: f64 = 0.6;
/// Reading and writing them once in a pass.
const CONVERT_WORD_NS: f64 = 2.5;
/// Moving the rows that wait for the next block, and starting on a block, as so many more rows in it.
const BLOCK_OVERHEAD_ROWS: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ChancePlan {
    /// This is at least 1.
    pub depth: u64,
    pub streams: usize,
    /// Rows that a stream reads at once.
    pub(super) block_rows: u64,
    pub(super) slab_rows: u64,
    pub(super) request: Request,
}

impl ChancePlan {
    /// The depth at which `generations` go fastest, in passes of about equal depth.
    pub fn best_depth(request: Request, generations: u64, memory_bytes: u64) -> u64 {
        let depths = (0..=DEEPEST.ilog2()).map(|power| Request::even_depth(generations, 1 << power));
        let plans = depths.filter_map(|depth| Self::exactly(request, depth, memory_bytes));
        let fastest = plans.min_by(|one, other| one.generation_ns().total_cmp(&other.generation_ns()));
        fastest.map_or(generations.min(1), |plan| plan.depth)
    }

    /// A plan of `depth`, or of less if that does not fit, or leaves only thin slabs. If not even one generation fits, the
    /// smallest plan, whose memory is then refused.
    pub fn new(request: Request, depth: u64, memory_bytes: u64) -> Self {
        let has_thick_slabs = |plan: &Self| plan.slab_rows >= request.size.height.min(2 * plan.depth - 1);
        std::iter::successors(Some(depth.min(DEEPEST_ASKED)), |&depth| (depth > 1).then(|| depth * 3 / 4))
            .find_map(|depth| Self::exactly(request, depth, memory_bytes).filter(has_thick_slabs))
            .unwrap_or_else(|| Self::smallest(request, 1))
    }

    /// The best plan of exactly `depth`, if any fits.
    pub fn exactly(request: Request, depth: u64, memory_bytes: u64) -> Option<Self> {
        let halves =
            |first: u64| std::iter::successors(Some(first), |&last| (last > 1).then(|| last.div_ceil(2)));
        let row_bytes = Rimmed::memory_bytes(Size::new(request.size.width, 0)) / 2;
        let wanted_rows = (BLOCK_BYTES / row_bytes).max(USUAL_LEAST_BLOCK_ROWS);
        let plans = halves(request.threads as u64).flat_map(|streams| {
            let blocks = halves(wanted_rows.min(request.size.height.max(2 * depth)));
            let plans =
                blocks.map(move |rows| Self::build(request, depth, streams as usize, rows, memory_bytes));
            // With slabs, smaller blocks can leave room for something better.
            plans.filter(|plan| plan.memory_bytes() <= memory_bytes).take(3)
        });
        plans.filter(|_| depth > 0).min_by(|one, other| one.generation_ns().total_cmp(&other.generation_ns()))
    }

    /// The plan of exactly `depth` that takes the least memory.
    pub fn smallest(request: Request, depth: u64) -> Self {
        Self::build(request, depth, 1, 1, 0)
    }

    /// Slabs get what the streams leave of `memory_bytes`.
    fn build(request: Request, depth: u64, streams: usize, block_rows: u64, memory_bytes: u64) -> Self {
        let plan = Self { depth, streams, block_rows, slab_rows: 0, request };
        let spare_bytes = memory_bytes.saturating_sub(plan.memory_bytes());
        Self { slab_rows: request.slab_rows(depth, streams, spare_bytes), ..plan }
    }

    /// The rows that a stream holds of the even generations, and as many of the odd ones.
    pub(super) fn window(&self) -> Size {
        Size::new(self.request.size.width, self.depth + 1 + self.block_rows)
    }

    pub fn memory_bytes(&self) -> u64 {
        let Request { size, ends, counts, .. } = self.request;
        // A block as bytes, the part of a file that is mapped while one is read, and the columns that have live cells.
        let rows = (2 * self.block_rows + 1) * size.row_bytes();
        let edge_rows = Rimmed::memory_bytes(Size::new(size.width, 0));
        let lists = 32 * u64::from(counts) * (self.depth + 1);
        let stream =
            2 * Rimmed::memory_bytes(self.window()) + rows + edge_rows + lists + BandCircuit::MOST_BYTES;
        self.streams as u64 * stream + ends.held_rows(self.depth, self.slab_rows) * size.row_bytes()
    }

    /// The elapsed time of one generation, by the model.
    fn generation_ns(&self) -> f64 {
        let size = self.request.size;
        let (depth, block_rows) = (self.depth as f64, self.block_rows as f64);
        let slabs = size.height.div_ceil(self.slab_rows) as f64;
        let rows = (size.height as f64 / slabs / self.streams as f64).ceil() + depth;
        let words = size.width.div_ceil(64).max(4) as f64;
        let row_ns = words * (depth * WORD_NS * (1.0 + BLOCK_OVERHEAD_ROWS / block_rows) + CONVERT_WORD_NS);
        let calls = ((rows + depth) / block_rows).ceil();
        let wakes = f64::from(self.streams > 1) + f64::from(slabs > 1.0);
        let disk_ns = size.bytes() as f64 * self.request.disk_byte_ns();
        (slabs * (rows * row_ns + calls * CALL_NS + wakes * WAKE_NS) + disk_ns) / depth
    }
}
