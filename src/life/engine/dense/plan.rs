//! Picks the depth, the layout, the streams and the buffer sizes of a pass. A pure function: it prices
//! candidates with a rough model of time, and takes the cheapest that fits in memory.

use super::layout::PanelLayout;
use crate::life::engine::{
    kernel::{LEAST_VECTORS, RingShape, VECTORS_STEP},
    pass::Request,
};

/// Deeper passes gain nothing, even from a slow disk.
pub(crate) const DEEPEST: u64 = 1024;
/// A bound on `--depth`, which keeps the halos within the widest panel.
pub(super) const DEEPEST_ASKED: u64 = 4096;
const MOST_VECTORS: usize = 192;
const MOST_STRIPS: usize = 256;
/// Larger slabs only lengthen the time before the first is computed, and the journal.
const MOST_SLAB_BYTES_A_THREAD: u64 = 64 << 20;

/// The rows of one step stay in a core's second-level cache.
const STEP_BYTES: usize = 192 << 10;

// The model, in nanoseconds of one core. Only the ratios matter.
/// One generation of one vector.
const VECTOR_NS: f64 = 1.5;
/// The guards and the start of a row's loop, as so many more vectors in a row.
const ROW_OVERHEAD_VECTORS: f64 = 5.0;
/// Joining the two ends of a torus's strips, likewise.
const WRAP_OVERHEAD_VECTORS: f64 = 3.0;
/// Copying a byte in and out, and both transposes.
const CONVERT_BYTE_NS: f64 = 0.45;
/// The first write to a byte of new memory. On a virtual machine the host must often find the page too.
const FRESH_BYTE_NS: f64 = 0.7;
/// Finding one strip's part of a row.
const STRIP_ROW_NS: f64 = 25.0;
/// A read and a write, or handing a block to other threads.
pub(super) const CALL_NS: f64 = 3000.0;
/// Waking the pool, or starting the threads of a slab.
pub(super) const WAKE_NS: f64 = 40_000.0;
/// A generation reads a pair and then overwrites it. One beyond this leaves the first-level cache in between.
const PAIR_BYTES: usize = 12 << 10;
/// A ring beyond this spills out of a core's share of the last cache.
const CACHE_BYTES: f64 = (4 << 20) as f64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DensePlan {
    pub depth: u64,
    pub(super) layout: PanelLayout,
    pub(super) step_pairs: usize,
    /// Rows that a stream reads at once, in each strip. Even.
    pub(super) block_rows: usize,
    pub(super) streams: usize,
    /// Whether each stream spreads its panels over several threads.
    pub(super) shares_panels: bool,
    pub slab_rows: u64,
    pub request: Request,
}

impl Request {
    /// The depth at which `generations` go fastest, in passes of about equal depth.
    pub fn best_depth(&self, generations: u64, memory_bytes: u64) -> u64 {
        let limits = (0..=DEEPEST.ilog2())
            .flat_map(|power| [1 << power, 3 << power >> 1])
            .filter(|&limit| limit <= DEEPEST);
        let mut depths: Vec<u64> = limits.map(|limit| Self::even_depth(generations, limit)).collect();
        depths.dedup();
        let priced = depths.into_iter().filter_map(|depth| {
            let passes = generations.div_ceil(depth.max(1));
            let pass_ns = self.cheapest(depth, memory_bytes)?.nanoseconds();
            Some((passes as f64 * pass_ns + self.stores_ns(passes), depth))
        });
        priced.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(generations.min(1), |(_, depth)| depth)
    }

    /// What it takes to get the stores in which the board waits between so many `passes`. Two are used in turn.
    fn stores_ns(&self, passes: u64) -> f64 {
        let stores = passes.saturating_sub(1).min(2);
        (stores * self.size.bytes()) as f64 * FRESH_BYTE_NS / self.threads as f64
    }

    /// A plan of `depth`, or of less if that does not fit, or leaves only thin slabs. If not even one generation fits,
    /// the smallest plan, which [`Dense::new`](super::Dense::new) then refuses with its size.
    pub fn plan(&self, depth: u64, memory_bytes: u64) -> DensePlan {
        let shallower = |&depth: &u64| (depth > 1).then(|| depth * 3 / 4);
        let is_worthwhile = |plan: &DensePlan| {
            let has_thick_slabs = plan.slab_rows >= self.size.height.min(8 * plan.depth);
            let half = || self.cheapest(plan.depth.div_ceil(2), memory_bytes);
            has_thick_slabs || half().is_none_or(|half| plan.generation_ns() <= 1.25 * half.generation_ns())
        };
        std::iter::successors(Some(depth.min(DEEPEST_ASKED)), shallower)
            .find_map(|depth| self.cheapest(depth, memory_bytes).filter(is_worthwhile))
            .unwrap_or_else(|| self.smallest(depth.min(1)))
    }

    /// The best plan of exactly `depth`, if any fits.
    pub fn exactly(&self, depth: u64, memory_bytes: u64) -> Option<DensePlan> {
        self.cheapest(depth, memory_bytes).filter(|_| depth <= DEEPEST_ASKED)
    }

    /// The plan of exactly `depth` that takes the least memory.
    pub fn smallest(&self, depth: u64) -> DensePlan {
        let plans = self.layouts(depth).map(|layout| self.build(depth, layout, 1, 2, 0));
        plans.min_by_key(DensePlan::memory_bytes).expect("the widest panel has room for any halo")
    }

    fn layouts(&self, depth: u64) -> impl Iterator<Item = PanelLayout> {
        let widths =
            (LEAST_VECTORS..=if depth == 0 { LEAST_VECTORS } else { MOST_VECTORS }).step_by(VECTORS_STEP);
        // Each strip costs a read, and its own halo rows.
        let most_strips =
            if depth == 0 { 1 } else { MOST_STRIPS.min((self.size.height / 2).max(1) as usize) };
        let Self { size, topology, lanes, .. } = *self;
        widths.flat_map(move |vectors| {
            let layout = move |strips| {
                PanelLayout::new(size.width, topology.left_and_right(), depth, lanes, vectors, strips)
            };
            // On a small board, fewer strips than fit can be cheaper. They only matter in the narrowest panel.
            let has_spare = move |last: &&PanelLayout| last.strips > 1 && vectors == LEAST_VECTORS;
            std::iter::successors(layout(most_strips), move |last| {
                layout(Some(last).filter(has_spare)?.strips / 2)
            })
        })
    }

    fn cheapest(&self, depth: u64, memory_bytes: u64) -> Option<DensePlan> {
        let mut best: Option<(f64, DensePlan)> = None;
        for layout in self.layouts(depth) {
            // A block should be worth a system call, and worth bringing each ring into the cache. A shallow
            // pass is mostly copying, and does best with blocks that stay in the cache themselves.
            let rows_for_call = (256 << 10) / (layout.row_bytes() * layout.strips).max(1);
            let wanted_rows =
                rows_for_call.clamp((4 * depth as usize).clamp(2, 128), 4096).next_power_of_two();
            let wanted_rows = wanted_rows.min(
                self.size.height.div_ceil(layout.strips as u64).max(2 * depth).max(2).next_power_of_two()
                    as usize,
            );
            for streams in std::iter::successors(Some(self.threads), |&streams| {
                (streams > 1).then(|| streams.div_ceil(2))
            }) {
                let blocks = std::iter::successors(Some(wanted_rows), |&rows| (rows > 2).then_some(rows / 2));
                let plans =
                    blocks.map(|block_rows| self.build(depth, layout, streams, block_rows, memory_bytes));
                // With slabs, smaller blocks can leave room for something better.
                for plan in plans
                    .filter(|plan| plan.memory_bytes() <= memory_bytes)
                    .take(if self.ends.has_slabs() { 3 } else { 1 })
                {
                    let price = plan.nanoseconds();
                    best = best.filter(|&(least, _)| least <= price).or(Some((price, plan)));
                }
            }
        }
        best.map(|(_, plan)| plan)
    }

    /// Slabs get what the streams leave of `memory_bytes`.
    fn build(
        &self,
        depth: u64,
        layout: PanelLayout,
        streams: usize,
        block_rows: usize,
        memory_bytes: u64,
    ) -> DensePlan {
        let plan = DensePlan {
            depth,
            layout,
            step_pairs: (STEP_BYTES / layout.pair_bytes()).clamp(4, 16).min(block_rows / 2),
            block_rows,
            streams,
            shares_panels: depth > 0 && layout.panels > 1 && streams < self.threads,
            slab_rows: 0,
            request: *self,
        };
        let spare_bytes =
            if self.ends.has_slabs() { memory_bytes.saturating_sub(plan.memory_bytes()) } else { 0 };
        DensePlan { slab_rows: self.slab_rows(depth, streams * layout.strips, spare_bytes), ..plan }
    }

    /// The rows of a slab that is cut into so many `bands`, if the slabs have `spare_bytes`. Without slabs, all rows.
    pub(super) fn slab_rows(&self, depth: u64, bands: usize, spare_bytes: u64) -> u64 {
        if !self.ends.has_slabs() {
            return self.size.height.max(1);
        }
        let row_bytes = self.size.row_bytes().max(1);
        let fitting_rows = spare_bytes / (self.ends.slab_buffers() * row_bytes);
        // Enough rows that the halos of each band are a small part of them.
        let wanted_rows = (32 * depth * bands as u64).max((4 << 20) / row_bytes);
        let most_rows = (MOST_SLAB_BYTES_A_THREAD * self.threads as u64 / row_bytes).max(8 * depth);
        fitting_rows.min(wanted_rows).min(most_rows).min(self.size.height).max(1)
    }
}

impl DensePlan {
    pub(super) fn panels(&self) -> usize {
        if self.depth == 0 { 0 } else { self.layout.panels }
    }

    pub(super) fn ring(&self, vectors: usize) -> RingShape {
        RingShape {
            lanes: self.layout.lanes,
            vectors,
            depth: self.depth as usize,
            step_pairs: self.step_pairs,
        }
    }

    /// The sum of `each` over the panels' numbers of vectors.
    fn over_panels(&self, each: impl Fn(usize) -> u64) -> u64 {
        let Some(last) = self.panels().checked_sub(1) else { return 0 };
        last as u64 * each(self.layout.vectors) + each(self.layout.panel(last).vectors)
    }

    /// Of one stream.
    pub(super) fn rings_bytes(&self) -> u64 {
        self.over_panels(|vectors| self.ring(vectors).bytes() as u64)
    }

    pub(super) fn block_bytes(&self) -> u64 {
        (self.block_rows * self.layout.strips) as u64 * self.request.size.row_bytes()
    }

    pub fn memory_bytes(&self) -> u64 {
        let Request { size, ends, counts, .. } = self.request;
        let (row_bytes, panels, strips) = (size.row_bytes(), self.panels() as u64, self.layout.strips as u64);
        let lists =
            panels * (16 * self.block_rows as u64 * strips + 32 * u64::from(counts) * (self.depth + 1) + 256);
        // A block in, a block out, and the part of a file that is mapped while one is read.
        let stream = self.rings_bytes()
            + 2 * self.block_bytes()
            + (self.block_bytes() / strips).min(8 << 20)
            + row_bytes
            + lists;
        let wall_rows = 2 * strips.min(1 + self.depth * strips / self.slab_rows.max(1));
        let masks = (3 + wall_rows) * self.over_panels(|vectors| (vectors * self.layout.lanes / 8) as u64);
        let slabs = ends.held_rows(self.depth, self.slab_rows) * row_bytes;
        self.streams as u64 * stream + masks + slabs
    }

    /// The independent tasks in a pass at any one time.
    pub fn tasks(&self) -> usize {
        self.streams * if self.shares_panels { self.layout.panels } else { 1 }
    }

    /// The threads that work on one stream's panels.
    pub(super) fn helpers(&self) -> usize {
        (self.request.threads / self.streams).clamp(1, self.tasks() / self.streams)
    }

    /// The elapsed time of one generation, by the model.
    pub fn generation_ns(&self) -> f64 {
        self.nanoseconds() / self.depth as f64
    }

    fn nanoseconds(&self) -> f64 {
        let size = self.request.size;
        let (depth, streams, strips) = (self.depth as f64, self.streams as f64, self.layout.strips as f64);
        let slabs = size.height.div_ceil(self.slab_rows) as f64;
        let rows = (size.height as f64 / slabs / strips).ceil() / streams;

        let vectors = self.over_panels(|vectors| vectors as u64) as f64;
        let spill = (self.ring(self.layout.vectors).bytes() as f64 / CACHE_BYTES).log2().max(0.0);
        let traffic = if self.layout.pair_bytes() > PAIR_BYTES { 1.12 } else { 1.0 }
            + (0.25 + spill) / self.step_pairs as f64;
        let row_overhead = ROW_OVERHEAD_VECTORS + WRAP_OVERHEAD_VECTORS * f64::from(self.layout.wraps());
        let generation_ns = (vectors + row_overhead * self.panels() as f64) * VECTOR_NS * traffic;
        let convert_ns = vectors * (self.layout.lanes / 8) as f64 * CONVERT_BYTE_NS + strips * STRIP_ROW_NS;
        let panels_ns = (rows + depth) * (depth * generation_ns + convert_ns);
        let shared_part = self.panels().div_ceil(self.helpers()) as f64 / self.panels().max(1) as f64;
        let calls = ((rows + 2.0 * depth) / self.block_rows as f64).ceil()
            * (strips + 8.0 * f64::from(self.shares_panels));
        let copied_bytes = (rows + depth) * strips * size.row_bytes() as f64;
        // One thread reads a block, and all its helpers write it.
        let copy_ns = copied_bytes * CONVERT_BYTE_NS / 4.0 * (1.0 + 1.0 / self.helpers() as f64);
        let wakes = f64::from(self.tasks() > 1) + f64::from(slabs > 1.0);
        let disk_ns = size.bytes() as f64 * self.request.disk_byte_ns();
        slabs * (panels_ns * shared_part + calls * CALL_NS + copy_ns + wakes * WAKE_NS) + disk_ns
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{
        engine::pass::Ends,
        model::{size::Size, topology::Topology},
    };

    fn request(width: u64, height: u64, threads: usize) -> Request {
        let size = Size::new(width, height);
        Request { on_disk: true, counts: false, ..Request::for_test(size, Topology::Torus, 256, threads) }
    }

    #[test]
    fn depth_and_threads_shrink_to_fit() {
        for ordered in [false, true] {
            let mut wide = request(4_000_000, 100_000, 8);
            wide.ends = Ends { ordered_source: ordered, ordered_sink: ordered, ..Ends::default() };
            let plans = [32 << 20, 256 << 20, 16 << 30]
                .map(|memory_bytes| (wide.plan(512, memory_bytes), memory_bytes));
            assert!(plans.iter().all(|(plan, memory_bytes)| plan.memory_bytes() <= *memory_bytes));
            assert!(plans[0].0.depth < plans[1].0.depth && plans[2].0.depth == 512);
            assert!(wide.plan(512, 1 << 20).memory_bytes() > 1 << 20);
        }
    }

    #[test]
    fn sixty_four_cores_all_get_work() {
        for (width, height) in [(32768, 32768), (470_000, 470_000), (1_000_000, 2000), (1000, 10_000_000)] {
            for ordered in [false, true] {
                let mut request = request(width, height, 64);
                request.ends = Ends { ordered_source: ordered, ordered_sink: ordered, ..Ends::default() };
                request.on_disk = request.size.bytes() > 1 << 29;
                let plan = request.plan(request.best_depth(10_000, 1 << 30), 1 << 30);
                assert!(plan.tasks() >= 56 && plan.depth >= 32, "{plan:?}");
            }
        }
    }

    #[test]
    fn small_boards_get_shallow_passes_on_one_thread() {
        for side in [16, 64, 256] {
            let request = Request { on_disk: false, ..request(side, side, 2) };
            let plan = request.plan(request.best_depth(100_000, 1 << 30), 1 << 30);
            assert!(plan.depth <= side.min(64) && plan.tasks() == 1, "{plan:?}");
        }
    }

    #[test]
    fn a_depth_that_leaves_only_thin_slabs_shrinks() {
        let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows: 1, holds_halos: true };
        let request = Request { ends, ..request(65537, 2049, 2) };
        for memory_bytes in (10..30).map(|mebibytes| mebibytes << 20) {
            let best = request.plan(request.best_depth(10_000, memory_bytes), memory_bytes);
            assert!(request.plan(256, memory_bytes).generation_ns() < 1.5 * best.generation_ns());
        }
    }

    #[test]
    fn a_short_run_of_a_large_board_waits_in_one_store() {
        let request = Request { on_disk: false, ..request(32768, 32768, 2) };
        assert_eq!(request.best_depth(1024, 512 << 20), 512);
    }

    #[test]
    fn passes_come_out_even() {
        assert_eq!(
            [1000, 1024, 1025, 5, 0].map(|generations| Request::even_depth(generations, 512)),
            [500, 512, 342, 5, 0]
        );
    }
}
