//! Surveys a whole board, region by region, on as many threads as fit in memory.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{
    doubt::DOUBTS_BYTES,
    effort::Effort,
    patch::CellPatch,
    region::CELL_BYTES,
    second_look::Claimed,
    slab::{BoardSlabs, CoreSizes, PlaneSlabs, Slabs},
    survey::NarrowSurvey,
    surveyor::{BoardExtent, Finder, NARROW_MARGIN, Surveyor},
};
use crate::{
    Result,
    life::model::{
        cells::Run,
        orientation::Cell,
        rule::Rule,
        size::{Rect, Size},
        source::{Board, Cells, Source},
        topology::Topology,
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

/// The sides that a core may have, the fastest first.
const SIDES: [u64; 8] = [4096, 3072, 2048, 1536, 1024, 512, 256, 128];
/// A slab has enough cores for each thread to take so many, if they fit.
const CORES_PER_THREAD: u64 = 8;
/// Between two scans no more than this is kept. A board that needs more takes so long that it gains nothing from it.
const MOST_KEPT_BYTES: u64 = 4 << 20;

/// The least memory in which a board of this size can be scanned.
pub(crate) fn least_bytes(size: Size, topology: Topology) -> u64 {
    let plan = ScanPlan::smallest(BoardExtent { size, topology });
    plan.workers_bytes() + BoardSlabs::bytes(size, plan.cut)
}

/// Scans board after board, and keeps its buffers and the shapes that it knows in between.
pub(crate) struct ObjectScanner {
    pub(super) max_period: u64,
    kept: Option<(Surveyor, Lease)>,
}

impl ObjectScanner {
    pub fn new(max_period: u64) -> Self {
        Self { max_period, kept: None }
    }

    /// Surveys a board that can be read anywhere, without what is `claimed`. Tells the finders that `new_finder` makes of
    /// both kinds of objects, and returns them.
    pub fn scan<F: Finder>(
        &mut self,
        board: &Board,
        effort: &Effort,
        claimed: &Claimed,
        new_finder: impl Fn() -> F,
        cx: &Compute,
    ) -> Result<Vec<F>> {
        let &Board { meta, ref cells } = board;
        meta.topology.check_plain("a census")?;
        if meta.rule.has_b0() {
            // Empty space comes alive, so the whole board is one cluster.
            let mut finder = new_finder();
            finder.oversized((0, 0));
            return Ok(vec![finder]);
        }
        // What is kept now comes under the plan's lease.
        let mut surveyors = vec![self.take_surveyor(meta.rule, cx)];
        let extent_of = |size| BoardExtent { size, topology: meta.topology };
        let mut finders = match cells {
            Cells::Bounded(size, _) if size.is_empty() => vec![],
            Cells::Bounded(_, Source::InOrder(_) | Source::Sparse(_)) => {
                panic!("an engine's board can be read anywhere")
            }
            Cells::Bounded(size, Source::Anywhere(source)) => {
                let plan = ScanPlan::best(extent_of(*size), |cut| BoardSlabs::bytes(*size, cut), cx);
                let new_slabs = || BoardSlabs::new(source.clone(), *size, meta.topology, plan.cut, cx);
                plan.run(new_slabs, &mut surveyors, (effort, claimed), &new_finder, cx)?
            }
            Cells::Plane(pattern) => {
                let occupancy = pattern.occupancy(cx)?;
                let Some(bounds) = occupancy.bounds() else {
                    self.keep(surveyors, cx);
                    return Ok(vec![]);
                };
                let slab_bytes = |cut: CoreSizes| {
                    let share =
                        ((cut.side + 2 * cut.margin_rows as u64) as f64 / bounds.height as f64).min(1.0);
                    (share * occupancy.population as f64) as u64 * 2 * size_of::<Run>() as u64
                };
                let plan = ScanPlan::best(extent_of(bounds.size()), slab_bytes, cx);
                let new_slabs = || Ok(PlaneSlabs::new(pattern.runs(cx)?, bounds, plan.cut, cx));
                plan.run(new_slabs, &mut surveyors, (effort, claimed), &new_finder, cx)?
            }
        };
        self.keep(surveyors, cx);
        for (object, origin) in claimed.objects() {
            finders[0].object(object, *origin)?;
        }
        Ok(finders)
    }

    /// The surveyor that was kept, or a new one. The caller leases its memory.
    pub(super) fn take_surveyor(&mut self, rule: Rule, cx: &Compute) -> Surveyor {
        match self.kept.take() {
            Some((surveyor, _)) if surveyor.shapes.plane.rule == rule => surveyor,
            _ => Surveyor::new(rule, cx.isa, self.max_period),
        }
    }

    /// Keeps the first of the `surveyors`, or as much of it as there is room for.
    pub(super) fn keep(&mut self, surveyors: Vec<Surveyor>, cx: &Compute) {
        let Some(mut surveyor) = surveyors.into_iter().next() else { return };
        let most_bytes = cx.memory.share(Share::KeptCensus).min(MOST_KEPT_BYTES);
        surveyor.shrink_region_to(most_bytes / 2);
        if surveyor.bytes() > most_bytes {
            surveyor.shapes.forget_some();
        }
        let lease = cx.memory.try_lease(surveyor.bytes()).filter(|lease| lease.bytes() <= most_bytes);
        self.kept = lease.map(|lease| (surveyor, lease));
    }
}

#[derive(Clone, Copy)]
struct ScanPlan {
    cut: CoreSizes,
    workers: usize,
    extent: BoardExtent,
}

impl ScanPlan {
    /// A plan whose slabs have so many rows of cores, each of `side` cells a side.
    fn new(extent: BoardExtent, side: u64, workers: usize, core_rows: u64) -> Self {
        let (margin_rows, margin_columns) = extent.wide_margin();
        Self { cut: CoreSizes { side, rows: core_rows * side, margin_rows, margin_columns }, workers, extent }
    }

    fn smallest(extent: BoardExtent) -> Self {
        Self::new(extent, SIDES[SIDES.len() - 1], 1, 1)
    }

    /// The plan that is done soonest, of those that fit; or else the smallest.
    fn best(extent: BoardExtent, slab_bytes: impl Fn(CoreSizes) -> u64, cx: &Compute) -> Self {
        let memory_bytes = cx.memory.share(Share::Census);
        let mut plans = vec![];
        for side in SIDES {
            let across = extent.size.width.div_ceil(side);
            let cores = across.saturating_mul(extent.size.height.div_ceil(side));
            for workers in 1..=cores.min(cx.threads as u64) {
                let core_rows = [(CORES_PER_THREAD * workers).div_ceil(across), workers.div_ceil(across)];
                plans.extend(core_rows.map(|core_rows| Self::new(extent, side, workers as usize, core_rows)));
            }
        }
        plans.retain(|plan| plan.workers_bytes().saturating_add(slab_bytes(plan.cut)) <= memory_bytes);
        let fastest = plans.into_iter().min_by(|one, other| one.time().total_cmp(&other.time()));
        fastest.unwrap_or(Self::smallest(extent))
    }

    fn region_cells(&self) -> u64 {
        let side = |extent: u64, margin: i32| {
            let side = extent.min(self.cut.side) + 2 * margin as u64;
            match self.extent.topology {
                Topology::Torus => side,
                _ => side.min(extent.saturating_add(4)),
            }
        };
        (side(self.extent.size.width, self.cut.margin_columns) + 64)
            * side(self.extent.size.height, self.cut.margin_rows)
    }

    /// A worker that has room for large regions remembers more shapes too.
    fn shapes_bytes(&self) -> u64 {
        self.region_cells().max(1 << 20)
    }

    fn region_bytes(&self) -> u64 {
        (self.region_cells() as f64 * CELL_BYTES) as u64
    }

    fn workers_bytes(&self) -> u64 {
        self.workers as u64 * (self.shapes_bytes() + self.region_bytes() + DOUBTS_BYTES)
    }

    /// A cell of a core costs about four of its margin. At the end, all workers but one wait for about half a core.
    fn time(&self) -> f64 {
        let core_cells =
            self.extent.size.width.min(self.cut.side) * self.extent.size.height.min(self.cut.side);
        let cores = self.extent.size.width as f64 * self.extent.size.height as f64 / core_cells as f64;
        let waiting = (self.workers - 1) as f64 / 2.0 / cores;
        (3.0 + self.region_cells() as f64 / core_cells as f64) * (1.0 + waiting) / self.workers as f64
    }

    /// `surveyors` has one, and gets as many as the plan has workers.
    fn run<S: Slabs, F: Finder>(
        &self,
        new_slabs: impl FnOnce() -> Result<S>,
        surveyors: &mut Vec<Surveyor>,
        (effort, claimed): (&Effort, &Claimed),
        new_finder: impl Fn() -> F,
        cx: &Compute,
    ) -> Result<Vec<F>> {
        let _lease = cx.memory.lease(self.workers_bytes(), "a census")?.fixed();
        surveyors[0].shrink_region_to(self.region_bytes());
        let mut slabs = new_slabs()?;
        Surveyor::prepare_all(surveyors, self.workers, effort, self.shapes_bytes());
        let mut workers: Vec<_> = surveyors.iter_mut().map(|surveyor| (surveyor, new_finder())).collect();
        let is_over = AtomicBool::new(false);
        let mut first_top = None;
        while !is_over.load(Ordering::Relaxed) {
            let cores = slabs.next(cx)?;
            let Some(first) = cores.first() else { break };
            let top = *first_top.get_or_insert(first.y);
            cx.progress(first.y.abs_diff(top) as f64, Some(self.extent.size.height as f64), "rows");
            share_out(&cores, &mut workers, cx, |&core, (surveyor, finder)| {
                if !is_over.load(Ordering::Relaxed) {
                    let copy_cells = |margin, patch: &mut CellPatch| {
                        let has_cells = slabs.copy_cells(core, margin, patch);
                        if has_cells {
                            claimed.clear_in(patch, core);
                        }
                        has_cells
                    };
                    self.survey_core(core, copy_cells, surveyor, effort, finder, cx)?;
                    is_over.fetch_or(finder.has_heard_enough() || effort.has_given_up(), Ordering::Relaxed);
                }
                Ok(())
            })?;
        }
        Ok(workers.into_iter().map(|(_, finder)| finder).collect())
    }

    fn survey_core(
        &self,
        core: Rect,
        copy_cells: impl Fn(Cell, &mut CellPatch) -> bool,
        surveyor: &mut Surveyor,
        effort: &Effort,
        finder: &mut impl Finder,
        cx: &Compute,
    ) -> Result<()> {
        // Around a small torus a wide margin is many times the board, and holds no cluster that the core does not.
        if self.extent.topology == Topology::Torus && core.size() == self.extent.size && !effort.is_hasty() {
            let has_cells = copy_cells(NARROW_MARGIN, &mut surveyor.region.now);
            if !has_cells
                || matches!(surveyor.survey_narrowly(core, self.extent, finder)?, NarrowSurvey::Done { .. })
            {
                return Ok(());
            }
        }
        if copy_cells(self.extent.wide_margin(), &mut surveyor.region.now) {
            surveyor.survey(core, self.extent, effort, finder, cx)?;
        }
        Ok(())
    }
}

/// Has the `workers`, each on a thread, take the `tasks` one by one.
pub(super) fn share_out<T: Sync, W: Send>(
    tasks: &[T],
    workers: &mut [W],
    cx: &Compute,
    work: impl Fn(&T, &mut W) -> Result<()> + Sync,
) -> Result<()> {
    let next_task = AtomicUsize::new(0);
    let serve = |worker: &mut W| {
        while let Some(task) = tasks.get(next_task.fetch_add(1, Ordering::Relaxed)) {
            cx.check()?;
            work(task, worker)?;
        }
        Ok(())
    };
    match workers {
        [only] => serve(only),
        all => cx.pool.install(|| all.par_iter_mut().try_for_each(serve)),
    }
}
