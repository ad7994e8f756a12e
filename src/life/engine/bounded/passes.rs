//! The engine itself. It keeps the buffers of one pass for the next, so that short passes cost no planning.
//!
//! A store calls it in this order: [`probe`](BoundedEngine::probe) if that is due, [`choose`](BoundedEngine::choose),
//! [`prepare`](BoundedEngine::prepare), [`make`](BoundedEngine::make) and [`conclude`](BoundedEngine::conclude).

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{
    choice::{Chooser, Course, Situation, Tuning},
    resident::Resident,
};
use crate::{
    Result,
    life::{
        engine::{
            Findings, Recurrence, Step,
            algorithm::{Algorithm, LastPass},
            dense::{self, ChanceMethod, ChancePlan, Dense, DensePlan},
            pass::{
                self, Activity, Ends, Glued, Pass, PassMethod, PassShape, Request, SlabSink, SlabSource,
                Tally,
            },
            tiles::{self, TileMethod, TilePlan},
            whole_periods,
        },
        model::{board::Meta, cells::RowSource, chance::Chance, size::Size, topology::Topology},
    },
    runtime::{compute::Compute, memory::Share},
};

pub(crate) struct BoundedEngine {
    /// Its generation moves on with each pass.
    pub meta: Meta,
    pub size: Size,
    /// The most rows that it advances in a pass: fewer than the height if the board is shared out in bands.
    band_rows: u64,
    pub(super) chooser: Chooser,
    prepared: Option<Prepared>,
    /// This lasts while only tiles in memory advance the board.
    pub(super) resident: Option<Resident>,
    pub(super) last_pass: Option<LastPass>,
}

struct Prepared {
    request: Request,
    /// This is `None` for a pass that finishes another process's.
    asked: Option<Course>,
    plan: AnyPlan,
    method: Box<dyn PassMethod>,
}

#[derive(Clone, Copy)]
enum AnyPlan {
    Dense(DensePlan),
    Chance(ChancePlan, Chance),
    Tiles(TilePlan),
}

impl AnyPlan {
    fn depth(&self) -> u64 {
        match self {
            Self::Dense(plan) => plan.depth,
            Self::Chance(plan, _) => plan.depth,
            Self::Tiles(plan) => plan.depth,
        }
    }

    fn memory_bytes(&self) -> u64 {
        match self {
            Self::Dense(plan) => plan.memory_bytes(),
            Self::Chance(plan, _) => plan.memory_bytes(),
            Self::Tiles(plan) => plan.memory_bytes(),
        }
    }

    fn as_last_pass(&self, cx: &Compute) -> LastPass {
        let (algorithm, threads) = match self {
            Self::Dense(plan) => (Algorithm::Dense, plan.tasks().min(cx.threads)),
            Self::Chance(plan, _) => (Algorithm::Dense, plan.streams),
            Self::Tiles(plan) => (Algorithm::Tiles, plan.workers),
        };
        LastPass { threads, depth: self.depth(), ..LastPass::none(algorithm, cx) }
    }
}

/// The rows of one pass, and what is to be counted in them.
pub(crate) struct PassWork<'a> {
    /// All that this process advances. Those before `first_row` are done already.
    pub rows: Range<u64>,
    pub first_row: u64,
    /// Slabs have no more rows than this, whatever the plan has memory for.
    pub most_slab_rows: u64,
    pub samples: &'a [u64],
    pub takes_occupancy: bool,
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl<'a> PassWork<'a> {
    /// All of these `rows`, in slabs of any size and without their occupancy.
    pub fn of_rows(rows: Range<u64>, samples: &'a [u64], on_progress: &'a (dyn Fn(f64, u64) + Sync)) -> Self {
        Self {
            first_row: rows.start,
            rows,
            most_slab_rows: u64::MAX,
            samples,
            takes_occupancy: false,
            on_progress,
        }
    }
}

impl BoundedEngine {
    /// An engine for one of so many `bands` of rows.
    pub fn new(meta: Meta, size: Size, bands: usize, tuning: Tuning) -> Self {
        // Reversed rows would evolve under the mirrored rule, so only the nearest can serve unless that is the same.
        let is_reversed = matches!(meta.topology, Topology::Klein(..)) && meta.rule.mirrored() != meta.rule;
        let tuning = match meta.chance {
            // With chance nothing sleeps, and so no period is ever found.
            Some(_) => Tuning { algorithm: Algorithm::Dense, ..tuning },
            None if is_reversed => Tuning { depth: Some(1), ..tuning },
            None => tuning,
        };
        let chooser = Chooser::new(tuning, meta.generation);
        let band_rows = size.height.div_ceil(bands as u64);
        Self { meta, size, band_rows, chooser, prepared: None, resident: None, last_pass: None }
    }

    /// The same for a copy of the board. It has no buffers yet.
    pub fn for_copy(&self) -> Self {
        Self { chooser: self.chooser.clone(), prepared: None, ..*self }
    }

    pub fn tuning(&self) -> Tuning {
        self.chooser.tuning
    }

    /// The size of the largest band.
    pub fn band(&self) -> Size {
        Size::new(self.size.width, self.band_rows)
    }

    /// The request for a band that is in memory and is not counted.
    pub fn request(&self, ends: Ends, cx: &Compute) -> Request {
        Request {
            size: self.band(),
            topology: self.meta.topology,
            ends,
            on_disk: false,
            counts: false,
            lanes: cx.isa.lanes(),
            threads: cx.threads,
        }
    }

    /// The memory that a usual pass takes.
    pub fn usual_bytes(&self, cx: &Compute) -> u64 {
        let request = self.request(Ends::default(), cx);
        let depth = self.chooser.tuning.depth.unwrap_or(128);
        self.dense_plan(request, depth, cx.memory.share(Share::DenseEngine)).memory_bytes()
    }

    /// The memory that is free, or would be without the buffers.
    pub fn free_bytes(&self, cx: &Compute) -> u64 {
        cx.memory.available() + self.leased_bytes()
    }

    fn leased_bytes(&self) -> u64 {
        self.prepared.as_ref().map_or(0, |prepared| prepared.plan.memory_bytes())
    }

    /// Gives back the buffers' memory.
    pub fn release(&mut self) {
        self.prepared = None;
    }

    /// Frees large buffers, since whoever reads the board may need their memory. Small ones stay for the next pass.
    pub fn release_if_large(&mut self, cx: &Compute) {
        if self.leased_bytes() > cx.memory.share(Share::IdleEngine) {
            self.release();
        }
    }

    /// Skips as many whole periods of `step` as it can, if the board is known to repeat. Returns whether it has.
    pub fn skip_periods(&mut self, step: &Step) -> bool {
        let next_sample = step.samples.first().copied();
        let skipped = self.chooser.period.and_then(|period| whole_periods(period, step.left, next_sample));
        if let Some(skipped) = skipped {
            self.meta.generation += skipped;
            (step.on_progress)(1.0, skipped);
        }
        skipped.is_some()
    }

    /// Whether to [`probe`](Self::probe) the board before a pass with so many generations `left`.
    pub fn wants_probe(&self, request: &Request, left: u64) -> bool {
        self.chooser.wants_probe(request, self.meta.generation, left)
    }

    /// Finds out how much of these `rows` is awake.
    pub fn probe(&mut self, source: &dyn RowSource, rows: Range<u64>, cx: &Compute) -> Result<Activity> {
        let (width, rule, sides) = (self.size.width, self.meta.rule, self.meta.topology.left_and_right());
        let probe = || tiles::probe(source, width, rows.clone(), rule, sides, cx);
        let activity = probe()?;
        if activity.is_known() {
            return Ok(activity);
        }
        // The buffers of the passes may have taken all the memory.
        self.release();
        probe()
    }

    /// Takes what probes have found of the whole board.
    pub fn learn(&mut self, activity: Activity) {
        self.chooser.learn(self.meta.generation, activity, None);
    }

    /// The cheapest way to make the next pass.
    pub fn choose(&mut self, situation: &Situation, step: &Step, _cx: &Compute) -> Course {
        if self.meta.chance.is_some() {
            return Course::Dense(self.dense_depth(situation, step));
        }
        #[cfg(test)]
        if let Some(seed) = _cx.algorithm_seed.filter(|_| step.left > 0) {
            return self.chooser.at_random(seed, situation, step);
        }
        self.chooser.choose(situation, step)
    }

    /// The depth of the next pass, if it is dense.
    pub fn dense_depth(&mut self, situation: &Situation, step: &Step) -> u64 {
        if self.meta.chance.is_none() || self.tuning().depth.is_some() {
            return self.chooser.dense_depth(situation, step);
        }
        let best_depth = ChancePlan::best_depth(situation.request, step.left, situation.memory_bytes);
        Request::even_depth(step.left, best_depth.min(step.most))
    }

    /// The shape of the pass that is prepared, if it was prepared for just this.
    pub fn prepared_for(&self, request: Request, course: Course) -> Option<PassShape> {
        let is_same = |prepared: &&Prepared| prepared.request == request && prepared.asked == Some(course);
        self.prepared.as_ref().filter(is_same).map(|prepared| prepared.method.shape())
    }

    /// As much of the depth of `course` as fits in the memory.
    pub fn fitting_depth(&self, request: Request, course: Course, cx: &Compute) -> u64 {
        self.plan(request, course, cx).depth()
    }

    /// Prepares a pass on `course`, with as much of its depth as fits, up to `most_depth`.
    pub fn prepare(
        &mut self,
        request: Request,
        course: Course,
        most_depth: u64,
        cx: &Compute,
    ) -> Result<PassShape> {
        self.release();
        let plan = self.plan(request, course.with_depth(course.depth().min(most_depth)), cx);
        self.build(request, plan, Some(course), cx)
    }

    fn plan(&self, request: Request, course: Course, cx: &Compute) -> AnyPlan {
        let (depth, memory_bytes) = (course.depth(), self.free_bytes(cx));
        if depth == 0 || matches!(course, Course::Dense(_)) {
            return self.dense_plan(request, depth, memory_bytes);
        }
        match TilePlan::new(request, depth, memory_bytes) {
            Some(plan) => AnyPlan::Tiles(plan),
            None if self.tuning().algorithm == Algorithm::Tiles => {
                AnyPlan::Tiles(TilePlan::smallest(request, 1))
            }
            None => AnyPlan::Dense(request.plan(depth.min(dense::DEEPEST), memory_bytes)),
        }
    }

    fn dense_plan(&self, request: Request, depth: u64, memory_bytes: u64) -> AnyPlan {
        match self.meta.chance.filter(|_| depth > 0) {
            Some(chance) => AnyPlan::Chance(ChancePlan::new(request, depth, memory_bytes), chance),
            None => AnyPlan::Dense(request.plan(depth, memory_bytes)),
        }
    }

    /// Prepares a pass of exactly `depth`, to finish one that another process began with either algorithm.
    pub fn prepare_exactly(&mut self, request: Request, depth: u64, cx: &Compute) -> Result<PassShape> {
        self.release();
        let memory_bytes = cx.memory.available();
        if let Some(chance) = self.meta.chance.filter(|_| depth > 0) {
            let plan = ChancePlan::exactly(request, depth, memory_bytes);
            let plan = plan.unwrap_or_else(|| ChancePlan::smallest(request, depth));
            return self.build(request, AnyPlan::Chance(plan, chance), None, cx);
        }
        let dense = request.exactly(depth, memory_bytes).map(AnyPlan::Dense);
        let tiles = TilePlan::exactly(request, depth, memory_bytes).filter(|_| depth > 0).map(AnyPlan::Tiles);
        let is_deep = depth > dense::DEEPEST;
        let fitting = if is_deep || self.chooser.tuning.algorithm == Algorithm::Tiles {
            tiles.or(dense)
        } else {
            dense.or(tiles)
        };
        let smallest = || match is_deep {
            true => AnyPlan::Tiles(TilePlan::smallest(request, depth)),
            false => AnyPlan::Dense(request.smallest(depth)),
        };
        self.build(request, fitting.unwrap_or_else(smallest), None, cx)
    }

    fn build(
        &mut self,
        request: Request,
        plan: AnyPlan,
        asked: Option<Course>,
        cx: &Compute,
    ) -> Result<PassShape> {
        let mut method: Box<dyn PassMethod> = match plan {
            AnyPlan::Dense(plan) => Box::new(Dense::new(plan, self.size, cx)?),
            AnyPlan::Chance(plan, chance) => {
                Box::new(ChanceMethod::new(plan, self.size, self.meta.rule, chance, cx)?)
            }
            AnyPlan::Tiles(plan) => Box::new(TileMethod::new(plan, self.size, cx)?),
        };
        if !self.meta.topology.is_plain() && !matches!(plan, AnyPlan::Chance(..)) {
            method = Box::new(Glued { method, topology: self.meta.topology, size: self.size });
        }
        Ok(self.prepared.insert(Prepared { request, asked, plan, method }).method.shape())
    }

    /// Makes the pass that was last prepared.
    pub fn make(
        &mut self,
        work: &PassWork,
        source: SlabSource,
        sink: SlabSink,
        cx: &Compute,
    ) -> Result<Tally> {
        let method = &mut *self.prepared.as_mut().expect("a pass is prepared first").method;
        method.start_from(self.meta.generation);
        let depth = method.shape().depth;
        let done_rows = AtomicU64::new(work.first_row - work.rows.start);
        let on_rows = |rows: u64| {
            let done_rows = done_rows.fetch_add(rows, Ordering::Relaxed) + rows;
            (work.on_progress)(done_rows as f64 / (work.rows.end - work.rows.start) as f64, depth);
        };
        let PassWork { samples, takes_occupancy, .. } = *work;
        let pass = Pass { rule: self.meta.rule, samples, takes_occupancy, on_rows: &on_rows };
        pass::advance_between(
            method,
            work.first_row..work.rows.end,
            work.most_slab_rows,
            &pass,
            source,
            sink,
            cx,
        )
    }

    /// Takes note of the pass that has just been made, with the tally of the whole board. The caller moves the
    /// generation on, once the new rows are safe.
    pub fn conclude(&mut self, tally: &Tally, cx: &Compute) {
        let Some(Prepared { plan, .. }) = self.prepared else { return };
        if plan.depth() == 0 {
            return;
        }
        self.last_pass = Some(plan.as_last_pass(cx));
        if tally.activity.is_known() {
            let period = tally.cycles.period(self.size.height, plan.depth());
            self.chooser.learn(self.meta.generation + plan.depth(), tally.activity, period);
        }
    }

    pub fn findings(&self, cx: &Compute) -> Findings {
        let recurrence = match self.chooser.period {
            Some(period) => Recurrence::After(period),
            None if self.resident.is_some_and(|resident| resident.is_watching) => Recurrence::Watched,
            None => Recurrence::Unknown,
        };
        Findings {
            last_pass: self.last_pass.unwrap_or(LastPass::none(Algorithm::Dense, cx)),
            population: self.resident.and_then(|resident| Some(resident.population?.1)),
            awake_share: self.chooser.awake_share(self.meta.generation),
            recurrence,
        }
    }
}
