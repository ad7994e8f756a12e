//! Plans and makes the passes over one board. It keeps their depth and buffers from one to the next, so that
//! short passes cost no planning.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use super::ranks;
use crate::{
    Result,
    context::Context,
    life::{
        Rule, Size,
        board::Meta,
        dense::{Dense, Plan, Request},
        engine::Step,
        pass::{self, Ends, Method, Pass, Shape, SlabSink, SlabSource, Tally},
        topology::Topology,
    },
    memory::Share,
};

/// What the user says of how passes are made. No result depends on it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tuning {
    pub depth: Option<u64>,
}

pub(crate) struct Passes {
    size: Size,
    rule: Rule,
    topology: Topology,
    pub tuning: Tuning,
    stretch: Option<Stretch>,
    prepared: Option<Prepared>,
}

/// The passes up to the generation at which the board is next needed whole.
#[derive(Clone, Copy)]
struct Stretch {
    generations: u64,
    end: u64,
    best_depth: u64,
}

struct Prepared {
    request: Request,
    asked_depth: u64,
    method: Dense,
}

/// The rows of one pass, and what is to be counted in them.
pub(crate) struct Work<'a> {
    /// All that this process advances. Those before `first_row` are done already.
    pub rows: Range<u64>,
    pub first_row: u64,
    pub samples: &'a [u64],
    pub takes_occupancy: bool,
    pub on_progress: &'a (dyn Fn(f64, u64) + Sync),
}

impl Passes {
    pub fn new(size: Size, meta: &Meta, tuning: Tuning) -> Self {
        Self { size, rule: meta.rule, topology: meta.topology, tuning, stretch: None, prepared: None }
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
        request.plan(self.tuning.depth.unwrap_or(128), cx.memory.share(Share::DenseEngine)).memory_bytes()
    }

    /// The memory that is free, or would be without the buffers.
    pub fn free_bytes(&self, cx: &Context) -> u64 {
        cx.memory.available() + self.leased_bytes()
    }

    pub fn leased_bytes(&self) -> u64 {
        self.prepared.as_ref().map_or(0, |prepared| prepared.method.plan().memory_bytes())
    }

    /// Gives back the buffers' memory.
    pub fn release(&mut self) {
        self.prepared = None;
    }

    /// The depth to ask of the next pass from `generation`, with `memory_bytes` to work in.
    pub fn depth(
        &mut self,
        request: &Request,
        generation: u64,
        step: &Step,
        memory_bytes: u64,
        cx: &Context,
    ) -> Result<u64> {
        if let Some(depth) = self.tuning.depth {
            return Ok(depth.min(step.left).min(step.most));
        }
        let end = generation + step.left;
        let stretch = match self.stretch {
            Some(stretch) if stretch.end == end || stretch.generations == step.left => {
                Stretch { end, ..stretch }
            }
            _ => {
                let best_depth = ranks::least(request.best_depth(step.left, memory_bytes), cx)?;
                Stretch { generations: step.left, end, best_depth }
            }
        };
        self.stretch = Some(stretch);
        Ok(Request::even_depth(step.left, stretch.best_depth.min(step.most)))
    }

    /// Prepares a pass of `depth`, or of as much as fits in `most_bytes` on every rank.
    pub fn prepare(&mut self, request: Request, depth: u64, most_bytes: u64, cx: &Context) -> Result<Shape> {
        if let Some(prepared) = &self.prepared
            && prepared.request == request
            && prepared.asked_depth == depth
        {
            return Ok(prepared.method.shape());
        }
        self.release();
        let memory_bytes = cx.memory.available().min(most_bytes);
        let plan = ranks::agree_on_depth(depth, |depth| request.plan(depth, memory_bytes), cx)?;
        self.build(plan, depth, cx)
    }

    /// Prepares a pass of exactly `depth`, to finish one that another process began.
    pub fn prepare_exactly(&mut self, request: Request, depth: u64, cx: &Context) -> Result<Shape> {
        self.release();
        let plan = request.plan(depth, cx.memory.available());
        self.build(if plan.depth == depth { plan } else { request.smallest(depth) }, depth, cx)
    }

    fn build(&mut self, plan: Plan, asked_depth: u64, cx: &Context) -> Result<Shape> {
        let method = Dense::new(plan, self.size, cx)?;
        Ok(self.prepared.insert(Prepared { request: plan.request, asked_depth, method }).method.shape())
    }

    /// Makes the pass that was last prepared.
    pub fn make(&mut self, work: &Work, source: SlabSource, sink: SlabSink, cx: &Context) -> Result<Tally> {
        let method = &mut self.prepared.as_mut().expect("a pass is prepared first").method;
        let depth = method.shape().depth;
        let done_rows = AtomicU64::new(work.first_row - work.rows.start);
        let on_rows = |rows: u64| {
            let done_rows = done_rows.fetch_add(rows, Ordering::Relaxed) + rows;
            (work.on_progress)(done_rows as f64 / (work.rows.end - work.rows.start) as f64, depth);
        };
        let Work { samples, takes_occupancy, .. } = *work;
        let pass = Pass { rule: self.rule, samples, takes_occupancy, on_rows: &on_rows };
        pass::advance_between(method, work.first_row..work.rows.end, &pass, source, sink, cx)
    }
}
