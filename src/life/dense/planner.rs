//! Keeps a board's depth and engine from one pass to the next, so that short passes cost no planning.

use super::{Ends, Engine, Request};
use crate::{
    Result,
    context::Context,
    life::{Size, board::Meta, step::Step},
};

#[derive(Default)]
pub(crate) struct Planner {
    /// `--depth`.
    pub asked_depth: Option<u64>,
    /// The generation that the present stretch of passes leads to, and their best depth.
    stretch: Option<(u64, u64)>,
    /// With what was asked when it was made.
    engine: Option<(Request, u64, Engine)>,
}

impl Request {
    /// For this rank's share of a board. All ranks make the same request.
    pub fn new(size: Size, meta: &Meta, ends: Ends, on_disk: bool, cx: &Context) -> Self {
        let size = Size::new(size.width, size.height.div_ceil(cx.team.ranks() as u64));
        Self {
            size,
            edges: meta.edges,
            ends,
            on_disk,
            counts: false,
            lanes: cx.isa.lanes(),
            threads: cx.threads,
        }
    }
}

impl Planner {
    pub fn new(asked_depth: Option<u64>) -> Self {
        Self { asked_depth, ..Self::default() }
    }

    /// Gives back the engine's memory.
    pub fn release(&mut self) {
        self.engine = None;
    }

    /// What the engine holds.
    pub fn leased_bytes(&self) -> u64 {
        self.engine.as_ref().map_or(0, |(.., engine)| engine.plan().memory_bytes())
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
        let limit = match (self.asked_depth, self.stretch) {
            (Some(depth), _) => depth,
            (None, Some((end, depth))) if end == generation + step.left => depth,
            (None, _) => least(request.best_depth(step.left, memory_bytes), cx)?,
        };
        self.stretch = Some((generation + step.left, limit));
        Ok(match self.asked_depth {
            Some(_) => step.left.min(limit).min(step.most),
            None => Request::even_depth(step.left, limit.min(step.most)),
        })
    }

    /// An engine of `depth`, or of as much as fits in `most_bytes` on every rank.
    pub fn engine(
        &mut self,
        request: Request,
        depth: u64,
        size: Size,
        most_bytes: u64,
        cx: &Context,
    ) -> Result<&mut Engine> {
        let same = |(made_for, asked, _): &(Request, u64, Engine)| (*made_for, *asked) == (request, depth);
        if self.engine.as_ref().is_some_and(same) {
            return Ok(&mut self.engine.as_mut().expect("it was just seen").2);
        }
        self.release();
        let memory_bytes = cx.memory.available().min(most_bytes);
        let mut plan = request.plan(depth, memory_bytes);
        while let depths = cx.team.share(Ok(plan.depth))?
            && depths.iter().any(|&other| other != depths[0])
        {
            plan = request.plan(depths.into_iter().fold(depth, u64::min), memory_bytes);
        }
        Ok(&mut self.engine.insert((request, depth, Engine::new(plan, size, cx)?)).2)
    }

    /// An engine of exactly `depth`, to finish a pass that another process began.
    pub fn exact_engine(
        &mut self,
        request: Request,
        depth: u64,
        size: Size,
        cx: &Context,
    ) -> Result<&mut Engine> {
        self.release();
        let plan = Some(request.plan(depth, cx.memory.available())).filter(|plan| plan.depth == depth);
        let engine = Engine::new(plan.unwrap_or_else(|| request.smallest(depth)), size, cx)?;
        Ok(&mut self.engine.insert((request, depth, engine)).2)
    }
}

/// The least of all ranks' numbers.
pub(super) fn least(mine: u64, cx: &Context) -> Result<u64> {
    Ok(cx.team.share(Ok(mine))?.into_iter().fold(mine, u64::min))
}
