//! The engine for a few generations of a small board. It holds the cells itself, makes no plan and uses no threads.

use std::sync::Arc;

use super::stitched::StitchedRows;
use crate::{
    Result,
    life::{
        engine::{
            Engine, Findings, Recurrence, Samples, Step,
            algorithm::{Algorithm, LastPass},
            kernel::{BandCircuit, Rimmed},
        },
        model::{
            board::Meta,
            cells::RowSource,
            row_buffer::RowBuffer,
            size::Size,
            source::{Board, Cells, Source},
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

/// The most that one copy of the board takes, which is enough for 2048x2048 cells.
const MOST_BYTES: u64 = 1 << 20;
/// A step that goes through more bytes than this, in all its generations, pays for a plan.
const MOST_STEPPED_BYTES: u64 = 4 << 20;
const NAME: &str = "the board";

pub(crate) struct SmallBoard {
    meta: Meta,
    pub size: Size,
    /// Copies and readers share it until it changes.
    now: Arc<StitchedRows>,
    /// This is made for the first generation.
    workspace: Option<Workspace>,
}

struct Workspace {
    next: Rimmed,
    circuit: [BandCircuit; 1],
    _lease: Lease,
}

impl SmallBoard {
    /// The longest step for which this is the engine, if a board of `size` is small.
    pub fn most_generations(size: Size) -> Option<u64> {
        let bytes = Rimmed::memory_bytes(size);
        (!size.is_empty() && bytes <= MOST_BYTES).then(|| MOST_STEPPED_BYTES / bytes)
    }

    /// Reads and verifies the board now.
    pub fn new(meta: Meta, size: Size, source: Source, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(Rimmed::memory_bytes(size), NAME)?;
        let mut now = StitchedRows::new(Rimmed::new(size), lease);
        now.fill(&mut *source.in_order(size), size, &mut RowBuffer::new(size, cx)?)?;
        Ok(Self { meta, size, now: Arc::new(now), workspace: None })
    }

    /// The board, which is the same whatever becomes of this one.
    pub fn snapshot(&self) -> Board<'static> {
        Board { meta: self.meta, cells: Cells::Bounded(self.size, Source::Anywhere(self.now.clone())) }
    }

    pub fn rows(&self) -> &dyn RowSource {
        &*self.now
    }

    pub fn copy(&self) -> Self {
        Self { now: self.now.clone(), workspace: None, ..*self }
    }
}

/// The rows, which are copied first if another board or a reader has them too.
fn unshared<'a>(rows: &'a mut Arc<StitchedRows>, size: Size, cx: &Compute) -> Result<&'a mut StitchedRows> {
    if Arc::get_mut(rows).is_none() {
        let lease = cx.memory.lease(Rimmed::memory_bytes(size), NAME)?;
        *rows = Arc::new(StitchedRows::new(rows.cells.clone(), lease));
    }
    Ok(Arc::get_mut(rows).expect("nothing else has the new rows"))
}

impl Engine for SmallBoard {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.size)
    }

    fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        cx.check()?;
        let Workspace { next, circuit, .. } = match &mut self.workspace {
            Some(workspace) => workspace,
            none => none.insert(Workspace {
                _lease: cx.memory.lease(Rimmed::memory_bytes(self.size), NAME)?,
                next: Rimmed::new(self.size),
                circuit: [BandCircuit::of(self.meta.rule, cx.isa)],
            }),
        };
        let depth = step.left.min(step.most);
        let now = unshared(&mut self.now, self.size, cx)?;
        let counts = now.advance(next, self.meta, circuit, depth, step.samples, cx);
        let samples = step.dated(self.meta.generation, counts);
        self.meta.generation += depth;
        (step.on_progress)(1.0, depth);
        Ok(samples)
    }

    fn board(&mut self, _: &Compute) -> Result<Board<'_>> {
        Ok(self.snapshot())
    }

    fn try_clone(&mut self, _: &Compute) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.copy()))
    }

    fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        let now = unshared(&mut self.now, self.size, cx).ok()?;
        self.meta.soup = None;
        Some(cells.iter().map(|&(x, y, is_alive)| now.cells.set_cell((x, y), is_alive)).sum())
    }

    fn findings(&self, cx: &Compute) -> Findings {
        let last_pass =
            LastPass { depth: self.workspace.is_some().into(), ..LastPass::none(Algorithm::Dense, cx) };
        Findings { last_pass, population: None, awake_share: None, recurrence: Recurrence::Unknown }
    }
}
