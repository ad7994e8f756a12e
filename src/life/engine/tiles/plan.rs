//! Sizes a pass in tiles, and prices tiles against the dense method. These are pure functions.

use super::{
    grid::GridShape,
    stepper::TILES_PER_WORKER,
    tile::{SIDE, STEP},
};
use crate::life::{
    engine::pass::{Activity, Request},
    model::{size::Size, topology::Seam},
};

/// A pass is no deeper than this, so that a run in place is saved now and then.
const DEEPEST: u64 = 120 << 9;
/// The rows that a thread writes at once take about this much.
const BLOCK_BYTES: u64 = 128 << 10;

// The model, in the nanoseconds of the dense planner. Like that, it prices every rule as B3/S23.
/// One generation of the windows that share a vector.
const VECTOR_NS: f64 = 50.0;
/// Reading a tile into its window, and its share of writing changes back.
const TILE_NS: f64 = 35.0;
/// Listing the awake tiles.
const STEP_NS: f64 = 150.0;
/// Sharing a step among threads.
const SHARED_STEP_NS: f64 = 8000.0;
/// Taking a byte of rows into tiles, or out of them.
const BYTE_NS: f64 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TilePlan {
    pub depth: u64,
    pub(super) slab_rows: u64,
    pub workers: usize,
    pub request: Request,
}

/// The most generations up to `generations` that are whole steps, if it has one. To read the board in the
/// middle of a step, every tile must be computed.
pub(crate) fn whole_steps(generations: u64) -> u64 {
    if generations < STEP { generations } else { generations - generations % STEP }
}

/// How many of the generations that are `left` to make in a pass of at most `most`. Only the last step may be short.
pub(crate) fn depth_within(most: u64, left: u64) -> u64 {
    if most >= left { left } else { whole_steps(most) }
}

impl TilePlan {
    /// A plan of `depth`, or of less if that does not fit. It fails if not even one generation does.
    pub fn new(request: Request, depth: u64, memory_bytes: u64) -> Option<Self> {
        let shallower = |&depth: &u64| (depth > 1).then(|| whole_steps(depth * 3 / 4));
        // Halos that are much larger than their slab would take most of the time.
        let is_worthwhile = |plan: &Self| plan.slab_rows >= (plan.depth / 2).min(request.size.height);
        std::iter::successors(Some(depth.min(DEEPEST)), shallower)
            .find_map(|depth| Self::exactly(request, depth, memory_bytes).filter(is_worthwhile))
    }

    /// The plan of `depth` with the largest slabs that fit, if any do.
    pub fn exactly(request: Request, depth: u64, memory_bytes: u64) -> Option<Self> {
        // The rest is for the tiles that a field saves.
        let memory_bytes = memory_bytes - memory_bytes / 16;
        let mut plan = Self { workers: request.threads, ..Self::smallest(request, depth) };
        let workers_bytes = |plan: &Self| plan.memory_bytes() - Self { workers: 0, ..*plan }.memory_bytes();
        while plan.workers > 1 && workers_bytes(&plan) > memory_bytes / 4 {
            plan.workers = plan.workers.div_ceil(2);
        }
        let mut fitting_rows = 0;
        for bit in (0..=request.size.height.ilog2()).rev() {
            let slab_rows = request.size.height.min(fitting_rows + (1 << bit));
            if (Self { slab_rows, ..plan }).memory_bytes() <= memory_bytes {
                fitting_rows = slab_rows;
            }
        }
        // Even slabs take less memory, and no more of them are needed.
        (fitting_rows > 0)
            .then(|| Self { slab_rows: Request::even_depth(request.size.height, fitting_rows), ..plan })
    }

    /// The plan of exactly `depth` that takes the least memory.
    pub fn smallest(request: Request, depth: u64) -> Self {
        Self { depth, slab_rows: 1, workers: 1, request }
    }

    /// The plan of up to `deepest` with which `generations` go fastest, and its nanoseconds for one generation.
    pub fn best(
        request: Request,
        activity: Activity,
        generations: u64,
        deepest: u64,
        memory_bytes: u64,
    ) -> Option<(Self, f64)> {
        let depths = (0..=(DEEPEST / STEP).ilog2())
            .flat_map(|power| [4, 5, 6, 7].map(|quarters| (quarters << power) / 4));
        let mut depths: Vec<u64> = depths.map(|steps| deepest.min(steps * STEP).min(DEEPEST)).collect();
        depths.dedup();
        let plans = depths.into_iter().map_while(|depth| Self::exactly(request, depth, memory_bytes));
        let priced = plans.map(|plan| {
            let passes = generations.div_ceil(plan.depth) as f64;
            (plan, passes * plan.nanoseconds(activity) / generations as f64)
        });
        priced.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The field of the largest slab.
    pub(super) fn field(&self) -> GridShape {
        let Request { size, topology, counts, .. } = self.request;
        let size = Size::new(size.width, self.slab_rows + 2 * self.depth);
        GridShape { size, sides: topology.left_and_right(), ends: Seam::Wall, workers: self.workers, counts }
    }

    pub(super) fn block_rows(&self) -> u64 {
        (BLOCK_BYTES / self.request.size.row_bytes()).clamp(1, self.slab_rows.div_ceil(8))
    }

    pub fn memory_bytes(&self) -> u64 {
        let Request { size, ends, .. } = self.request;
        // Each worker has a block of rows, maps as many of a file, and surveys them in one row.
        let blocks_rows = self.workers as u64 * (2 * self.block_rows() + 1);
        let ends_rows = ends.held_rows(self.depth, self.slab_rows);
        (blocks_rows + ends_rows) * size.row_bytes() + self.field().memory_bytes()
    }

    /// The elapsed time of one pass, by the model.
    fn nanoseconds(&self, activity: Activity) -> f64 {
        let Request { size, threads, .. } = self.request;
        let request = Request { threads: self.workers, ..self.request };
        let step_ns = |area, share| step_nanoseconds(request, self.depth.min(STEP), area, share);
        let held = self.field().size;
        // The halos narrow as the pass goes, so half of them is computed on average.
        let computed = Size::new(size.width, self.slab_rows + self.depth);
        let first_ns = step_ns(held, activity.touched_share());
        let later_ns = (self.depth.div_ceil(STEP) - 1) as f64 * step_ns(computed, activity.awake_share());
        let byte_ns = 2.0 * BYTE_NS / threads as f64 + self.request.disk_byte_ns();
        let traffic_ns = computed.bytes() as f64 * byte_ns + 4.0 * SHARED_STEP_NS;
        size.height.div_ceil(self.slab_rows) as f64 * (first_ns + later_ns + traffic_ns)
    }
}

/// The nanoseconds for one generation of a board that stays in tiles, and is perhaps `read_every` so many generations.
/// To take it into tiles costs more, which `generations_to_come` pay for.
pub(crate) fn resident_nanoseconds(
    request: Request,
    activity: Activity,
    read_every: Option<u64>,
    generations_to_come: Option<u64>,
) -> f64 {
    let step_ns = |depth, share| step_nanoseconds(request, depth, request.size, share);
    let moving_ns = request.size.bytes() as f64 * BYTE_NS / request.threads as f64;
    let mut nanoseconds = step_ns(STEP, activity.awake_share()) / STEP as f64;
    if let Some(generations) = read_every {
        let catching_up_ns = match generations % STEP {
            0 => 0.0,
            ahead => step_ns(ahead, activity.touched_share()),
        };
        nanoseconds += (moving_ns + catching_up_ns) / generations as f64;
    }
    let entry_ns = 2.0 * moving_ns + step_ns(STEP, activity.touched_share());
    nanoseconds + generations_to_come.map_or(0.0, |to_come| entry_ns / to_come as f64)
}

/// The time of one step of `depth` over an area with this `share` of its tiles awake.
fn step_nanoseconds(request: Request, depth: u64, area: Size, share: f64) -> f64 {
    let Request { lanes, threads, .. } = request;
    let tiles = share * (area.height.div_ceil(SIDE as u64) * area.width.div_ceil(SIDE as u64)) as f64;
    let vectors = (tiles / (lanes / 32) as f64).ceil();
    let work_ns = vectors * depth as f64 * VECTOR_NS + tiles * TILE_NS;
    let workers = (tiles as usize / TILES_PER_WORKER).clamp(1, threads);
    work_ns / workers as f64 + if workers > 1 { SHARED_STEP_NS } else { STEP_NS }
}
