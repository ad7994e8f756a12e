//! Plans and makes the passes over one board. It keeps their buffers from one to the next, so that short passes
//! cost no planning.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{
    choice::{Chooser, Course, Tuning},
    ranks,
};
use crate::{
    Result,
    context::Context,
    life::{
        Algorithm, LastPass, Rule, Size,
        board::Meta,
        cells::RowSource,
        dense::{self, Dense, Plan},
        engine::{Findings, Recurrence},
        pass::{self, Activity, Ends, Glued, Method, Pass, Request, Shape, SlabSink, SlabSource, Tally},
        tiles::{self, TilePlan, Tiles},
        topology::Topology,
    },
    memory::Share,
};

pub(crate) struct Passes {
    size: Size,
    rule: Rule,
    topology: Topology,
    pub chooser: Chooser,
    prepared: Option<Prepared>,
    pub last_pass: Option<LastPass>,
}

struct Prepared {
    request: Request,
    /// This is `None` for a pass that finishes another process's.
    asked: Option<Course>,
    plan: AnyPlan,
    method: Box<dyn Method>,
}

#[derive(Clone, Copy)]
enum AnyPlan {
    Dense(Plan),
    Tiles(TilePlan),
}

impl AnyPlan {
    fn depth(&self) -> u64 {
        match self {
            Self::Dense(plan) => plan.depth,
            Self::Tiles(plan) => plan.depth,
        }
    }

    fn memory_bytes(&self) -> u64 {
        match self {
            Self::Dense(plan) => plan.memory_bytes(),
            Self::Tiles(plan) => plan.memory_bytes(),
        }
    }

    fn as_last_pass(&self, cx: &Context) -> LastPass {
        let (algorithm, threads) = match self {
            Self::Dense(plan) => (Algorithm::Dense, plan.tasks().min(cx.threads)),
            Self::Tiles(plan) => (Algorithm::Tiles, plan.workers),
        };
        LastPass { threads, depth: self.depth(), ..LastPass::none(algorithm, cx) }
    }
}

/// The rows of one pass, and what is to be counted in them.
pub(crate) struct Work<'a> {
    /// All that this process advances. Those before `first_row` are done already.
    pub rows: Range<u64>,
    pub first_row: u64,
    /// Slabs have no more rows than this, whatever the plan has memory for.
    pub most_slab_rows: u64,
    pub samples: &'a [u64],
    pub takes_occupancy: bool,
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl Passes {
    pub fn new(size: Size, meta: &Meta, tuning: Tuning) -> Self {
        // Reversed rows would evolve under the mirrored rule, so only the nearest can serve unless that is the same.
        let is_reversed = matches!(meta.topology, Topology::Klein(..)) && meta.rule.mirrored() != meta.rule;
        let tuning = if is_reversed { Tuning { depth: Some(1), ..tuning } } else { tuning };
        let chooser = Chooser::new(tuning, meta.generation);
        Self { size, rule: meta.rule, topology: meta.topology, chooser, prepared: None, last_pass: None }
    }

    /// The same for a copy of the board. It has no buffers yet.
    pub fn for_copy(&self) -> Self {
        Self { chooser: self.chooser.clone(), prepared: None, ..*self }
    }

    /// The request for this rank's band, in memory and uncounted. All ranks make the same.
    pub fn request(&self, ends: Ends, cx: &Context) -> Request {
        Request {
            size: Size::new(self.size.width, self.size.height.div_ceil(cx.team.ranks() as u64)),
            topology: self.topology,
            ends,
            on_disk: false,
            counts: false,
            lanes: cx.isa.lanes(),
            threads: cx.threads,
        }
    }

    /// The memory that a usual pass takes.
    pub fn usual_bytes(&self, cx: &Context) -> u64 {
        let request = self.request(Ends::default(), cx);
        request
            .plan(self.chooser.tuning.depth.unwrap_or(128), cx.memory.share(Share::DenseEngine))
            .memory_bytes()
    }

    /// The memory that is free, or would be without the buffers.
    pub fn free_bytes(&self, cx: &Context) -> u64 {
        cx.memory.available() + self.leased_bytes()
    }

    pub fn leased_bytes(&self) -> u64 {
        self.prepared.as_ref().map_or(0, |prepared| prepared.plan.memory_bytes())
    }

    /// Gives back the buffers' memory.
    pub fn release(&mut self) {
        self.prepared = None;
    }

    /// Finds out how much of the board is awake at `generation`. Each rank looks at its own `rows`.
    pub fn probe(
        &mut self,
        source: &dyn RowSource,
        rows: Range<u64>,
        generation: u64,
        cx: &Context,
    ) -> Result<()> {
        let Self { size, rule, topology, .. } = *self;
        let probe = || tiles::probe(source, size.width, rows.clone(), rule, topology.left_and_right(), cx);
        let mut mine = probe();
        if mine.as_ref().is_ok_and(|activity| !activity.is_known()) {
            // The buffers of the passes may have taken all the memory.
            self.release();
            mine = probe();
        }
        let mut activity = Activity::default();
        for part in cx.team.share(mine)? {
            activity.merge(part);
        }
        // Ranks must go on preparing their passes together.
        if ranks::least(u64::from(self.prepared.is_some()), cx)? == 0 {
            self.release();
        }
        self.chooser.learn(generation, activity, None);
        Ok(())
    }

    /// Prepares a pass on `course`, with as much of its depth as fits in `most_bytes` on every rank.
    pub fn prepare(
        &mut self,
        request: Request,
        course: Course,
        most_bytes: u64,
        cx: &Context,
    ) -> Result<Shape> {
        if let Some(prepared) = &self.prepared
            && prepared.request == request
            && prepared.asked == Some(course)
        {
            return Ok(prepared.method.shape());
        }
        self.release();
        let memory_bytes = cx.memory.available().min(most_bytes);
        let plan_up_to = |depth: u64| match course {
            Course::Slabs(_) | Course::Resident(_) if depth > 0 => {
                match TilePlan::new(request, depth, memory_bytes) {
                    Some(plan) => AnyPlan::Tiles(plan),
                    None if self.chooser.tuning.algorithm == Algorithm::Tiles => {
                        AnyPlan::Tiles(TilePlan::smallest(request, 1))
                    }
                    None => AnyPlan::Dense(request.plan(depth.min(dense::DEEPEST), memory_bytes)),
                }
            }
            _ => AnyPlan::Dense(request.plan(depth, memory_bytes)),
        };
        let depth = ranks::agree_on_depth(course.depth(), |depth| plan_up_to(depth).depth(), cx)?;
        self.build(request, plan_up_to(depth), Some(course), cx)
    }

    /// Prepares a pass of exactly `depth`, to finish one that another process began with either algorithm.
    pub fn prepare_exactly(&mut self, request: Request, depth: u64, cx: &Context) -> Result<Shape> {
        self.release();
        let memory_bytes = cx.memory.available();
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
        cx: &Context,
    ) -> Result<Shape> {
        let mut method: Box<dyn Method> = match plan {
            AnyPlan::Dense(plan) => Box::new(Dense::new(plan, self.size, cx)?),
            AnyPlan::Tiles(plan) => Box::new(Tiles::new(plan, self.size, cx)?),
        };
        if !self.topology.is_plain() {
            method = Box::new(Glued { method, topology: self.topology, size: self.size });
        }
        Ok(self.prepared.insert(Prepared { request, asked, plan, method }).method.shape())
    }

    /// Makes the pass that was last prepared.
    pub fn make(&mut self, work: &Work, source: SlabSource, sink: SlabSink, cx: &Context) -> Result<Tally> {
        let method = &mut *self.prepared.as_mut().expect("a pass is prepared first").method;
        let depth = method.shape().depth;
        let done_rows = AtomicU64::new(work.first_row - work.rows.start);
        let on_rows = |rows: u64| {
            let done_rows = done_rows.fetch_add(rows, Ordering::Relaxed) + rows;
            (work.on_progress)(done_rows as f64 / (work.rows.end - work.rows.start) as f64, depth);
        };
        let Work { samples, takes_occupancy, .. } = *work;
        let pass = Pass { rule: self.rule, samples, takes_occupancy, on_rows: &on_rows };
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

    /// Takes note of the pass that has just been made from `generation`, with the tally of the whole board.
    pub fn conclude(&mut self, generation: u64, tally: &Tally, cx: &Context) {
        let Some(Prepared { plan, .. }) = self.prepared else { return };
        if plan.depth() == 0 {
            return;
        }
        self.last_pass = Some(plan.as_last_pass(cx));
        if tally.activity.is_known() {
            let period = tally.cycles.period(self.size.height, plan.depth());
            self.chooser.learn(generation + plan.depth(), tally.activity, period);
        }
    }

    /// What the passes have found of the board, which is at `generation`.
    pub fn findings(&self, generation: u64, cx: &Context) -> Findings {
        Findings {
            last_pass: self.last_pass.unwrap_or(LastPass::none(Algorithm::Dense, cx)),
            population: None,
            awake_share: self.chooser.awake_share(generation),
            recurrence: self.chooser.period.map_or(Recurrence::Unknown, Recurrence::After),
        }
    }
}
