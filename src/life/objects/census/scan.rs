//! Surveys a whole board, region by region, on as many threads as fit in memory.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use rayon::prelude::*;

use super::{
    effort::Effort,
    evolution::{MOST_SIDE, World},
    object::Object,
    region::{CELL_BYTES, Region},
    shapes::Shapes,
    slab::{BoardSlabs, CoreSizes, PlaneSlabs, Slabs, area_of, walls_around},
    survey::{Sighting, survey},
};
use crate::{
    Result,
    life::model::{
        apgcode::Cell,
        cells::{Board, Cells, Run, Source},
        size::{Rect, Size},
        topology::{Seam, Topology},
    },
    runtime::{compute::Compute, memory::Share},
};

/// The sides that a core may have, the fastest first.
const SIDES: [u64; 8] = [4096, 3072, 2048, 1536, 1024, 512, 256, 128];
/// A slab has enough cores for each thread to take so many, if they fit.
const CORES_PER_THREAD: u64 = 8;

/// The x and y of a cell of the board. On a torus it may lie a little outside.
pub(crate) type Location = (i64, i64);

/// Hears of all that one thread finds, in no order.
pub(crate) trait Finder: Send {
    /// `origin` is the place of the object's own (0, 0).
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()>;

    /// A cluster that does not come back, with the top-left of its box.
    fn unsettled(&mut self, place: Location);

    /// A cell of a cluster that passes the limit on size. One cluster may be heard of many times.
    fn oversized(&mut self, place: Location);

    fn has_heard_enough(&self) -> bool {
        false
    }
}

/// Tells the finders that `new_finder` makes of every object of a board that can be read anywhere, and returns them.
pub(crate) fn scan<F: Finder>(
    board: &Board,
    max_period: u64,
    effort: &Effort,
    new_finder: impl Fn() -> F,
    cx: &Compute,
) -> Result<Vec<F>> {
    let Board { meta, cells } = board;
    meta.topology.check_plain("a census")?;
    if meta.rule.has_b0() {
        // Empty space comes alive, so the whole board is one cluster.
        let mut finder = new_finder();
        finder.oversized((0, 0));
        return Ok(vec![finder]);
    }
    let plane = World::plane(meta.rule, cx.isa);
    let new_worker = |plan: &ScanPlan| ScanWorker {
        region: Region::new(plan.limit, plane.clone()),
        shapes: Shapes::new(plane.clone(), max_period, effort, plan.shapes_bytes()),
        finder: new_finder(),
    };
    match cells {
        Cells::Bounded(size, _) if size.is_empty() => Ok(vec![]),
        Cells::Bounded(_, Source::InOrder(_) | Source::Sparse(_)) => {
            panic!("an engine's board can be read anywhere")
        }
        Cells::Bounded(size, Source::Anywhere(source)) => {
            let plan = ScanPlan::best(*size, meta.topology, |cut| BoardSlabs::bytes(*size, cut), cx);
            plan.run(|| BoardSlabs::new(source.clone(), *size, meta.topology, plan.cut, cx), new_worker, cx)
        }
        Cells::Plane(pattern) => {
            let occupancy = pattern.occupancy(cx)?;
            let Some(bounds) = occupancy.bounds() else { return Ok(vec![]) };
            let slab_bytes = |cut: CoreSizes| {
                let share = ((cut.side + 2 * cut.margin_rows as u64) as f64 / bounds.height as f64).min(1.0);
                (share * occupancy.population as f64) as u64 * 2 * size_of::<Run>() as u64
            };
            let plan = ScanPlan::best(bounds.size(), meta.topology, slab_bytes, cx);
            plan.run(|| Ok(PlaneSlabs::new(pattern.runs(cx)?, bounds, plan.cut, cx)), new_worker, cx)
        }
    }
}

/// The least memory in which a board of this size can be scanned.
pub(crate) fn least_bytes(size: Size, topology: Topology) -> u64 {
    let plan = ScanPlan::smallest(size, topology);
    plan.workers_bytes() + BoardSlabs::bytes(size, plan.cut)
}

struct ScanWorker<'a, F> {
    region: Region,
    shapes: Shapes<'a>,
    finder: F,
}

#[derive(Clone, Copy)]
struct ScanPlan {
    cut: CoreSizes,
    workers: usize,
    /// The size of the board, or of the box of the plane's live cells.
    extent: Size,
    topology: Topology,
    /// The most rows and columns of a cluster.
    limit: Cell,
}

impl ScanPlan {
    /// A plan whose slabs have so many rows of cores, each of `side` cells a side.
    fn new(extent: Size, topology: Topology, side: u64, workers: usize, core_rows: u64) -> Self {
        let limit_along = |seam: Seam, side: u64| match seam {
            Seam::Wall => MOST_SIDE,
            Seam::Joined => side.min(MOST_SIDE as u64) as i32,
        };
        let limit = (
            limit_along(topology.top_and_bottom(), extent.height),
            limit_along(topology.left_and_right(), extent.width),
        );
        // A cluster that reaches the core may belong to a group that reaches as far again.
        let margin = |limit: i32| 2 * limit + 16;
        let cut = CoreSizes {
            side,
            rows: core_rows * side,
            margin_rows: margin(limit.0),
            margin_columns: margin(limit.1),
        };
        Self { cut, workers, extent, topology, limit }
    }

    fn smallest(extent: Size, topology: Topology) -> Self {
        Self::new(extent, topology, SIDES[SIDES.len() - 1], 1, 1)
    }

    /// The plan that is done soonest, of those that fit; or else the smallest.
    fn best(extent: Size, topology: Topology, slab_bytes: impl Fn(CoreSizes) -> u64, cx: &Compute) -> Self {
        let memory_bytes = cx.memory.share(Share::Census);
        let mut plans = vec![];
        for side in SIDES {
            let across = extent.width.div_ceil(side);
            let cores = across.saturating_mul(extent.height.div_ceil(side));
            for workers in 1..=cores.min(cx.threads as u64) {
                let core_rows = [(CORES_PER_THREAD * workers).div_ceil(across), workers.div_ceil(across)];
                plans.extend(
                    core_rows.map(|core_rows| Self::new(extent, topology, side, workers as usize, core_rows)),
                );
            }
        }
        plans.retain(|plan| plan.workers_bytes().saturating_add(slab_bytes(plan.cut)) <= memory_bytes);
        let fastest = plans.into_iter().min_by(|one, other| one.time().total_cmp(&other.time()));
        fastest.unwrap_or(Self::smallest(extent, topology))
    }

    fn region_cells(&self) -> u64 {
        let side = |extent: u64, margin: i32| {
            let side = extent.min(self.cut.side) + 2 * margin as u64;
            match self.topology {
                Topology::Torus => side,
                _ => side.min(extent.saturating_add(4)),
            }
        };
        (side(self.extent.width, self.cut.margin_columns) + 64)
            * side(self.extent.height, self.cut.margin_rows)
    }

    /// A worker that has room for large regions remembers more shapes too.
    fn shapes_bytes(&self) -> u64 {
        self.region_cells().max(1 << 20)
    }

    fn workers_bytes(&self) -> u64 {
        self.workers as u64 * (self.shapes_bytes() + (self.region_cells() as f64 * CELL_BYTES) as u64)
    }

    /// A cell of a core costs about four of its margin.
    fn time(&self) -> f64 {
        let core_cells = self.extent.width.min(self.cut.side) * self.extent.height.min(self.cut.side);
        (3.0 + self.region_cells() as f64 / core_cells as f64) / self.workers as f64
    }

    fn run<'a, S: Slabs, F: Finder>(
        &self,
        new_slabs: impl FnOnce() -> Result<S>,
        new_worker: impl Fn(&Self) -> ScanWorker<'a, F>,
        cx: &Compute,
    ) -> Result<Vec<F>> {
        let _lease = cx.memory.lease(self.workers_bytes(), "a census")?.fixed();
        let mut slabs = new_slabs()?;
        let mut workers: Vec<_> = (0..self.workers).map(|_| new_worker(self)).collect();
        let is_over = AtomicBool::new(false);
        let mut first_top = None;
        while !is_over.load(Ordering::Relaxed) {
            let cores = slabs.next(cx)?;
            let Some(first) = cores.first() else { break };
            let top = *first_top.get_or_insert(first.y);
            cx.progress(first.y.abs_diff(top) as f64, Some(self.extent.height as f64), "rows");
            let next_core = AtomicUsize::new(0);
            let work = |worker: &mut ScanWorker<F>| {
                while let Some(&core) = cores.get(next_core.fetch_add(1, Ordering::Relaxed)) {
                    if is_over.load(Ordering::Relaxed) {
                        break;
                    }
                    self.survey_core(core, &slabs, worker, cx)?;
                    is_over.fetch_or(
                        worker.finder.has_heard_enough() || worker.shapes.effort.has_given_up(),
                        Ordering::Relaxed,
                    );
                }
                Ok(())
            };
            match &mut workers[..] {
                [only] => work(only)?,
                all => cx.pool.install(|| all.par_iter_mut().try_for_each(work))?,
            }
        }
        Ok(workers.into_iter().map(|worker| worker.finder).collect())
    }

    fn survey_core(
        &self,
        core: Rect,
        slabs: &impl Slabs,
        ScanWorker { region, shapes, finder }: &mut ScanWorker<impl Finder>,
        cx: &Compute,
    ) -> Result<()> {
        cx.check()?;
        if !slabs.copy_cells(core, &mut region.now) {
            return Ok(());
        }
        region.world.walls = (self.topology == Topology::Walled).then(|| walls_around(core, self.extent));
        region.begin(area_of(core));
        let place = |(y, x): Cell| (core.x + i64::from(x), core.y + i64::from(y));
        let mut failure = None;
        let mut visit = |sighting: Sighting| match sighting {
            Sighting::Object(object, origin) => {
                if let Err(error) = finder.object(object, place(origin)) {
                    failure = Some(error);
                }
            }
            Sighting::Unsettled(cell) => finder.unsettled(place(cell)),
            Sighting::Oversized(cell) => finder.oversized(place(cell)),
        };
        survey(region, shapes, &mut visit, cx)?;
        failure.map_or(Ok(()), Err)
    }
}
