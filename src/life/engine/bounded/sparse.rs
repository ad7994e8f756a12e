//! A large bounded board with few live cells, which has no rows until it is advanced.

use super::Tuning;
use crate::{
    Result,
    life::{
        engine::{
            Engine, Findings, Recurrence, Samples, Step,
            algorithm::{Algorithm, LastPass},
        },
        model::{
            board::{Counts, Meta},
            cells::{Board, Cells, Source},
            runs::SparseCells,
            size::Size,
        },
    },
    runtime::compute::Compute,
};

#[derive(Clone)]
pub(crate) struct SparseBoard {
    meta: Meta,
    pub size: Size,
    pub tuning: Tuning,
    cells: SparseCells,
}

impl SparseBoard {
    pub fn new(meta: Meta, size: Size, cells: SparseCells, tuning: Tuning) -> Self {
        Self { meta, size, tuning, cells }
    }

    /// Whether this is the engine for so many `generations`.
    pub fn suits(&self, generations: u64) -> bool {
        generations == 0
    }

    pub fn cells(&mut self, _: &Compute) -> Result<SparseCells> {
        Ok(self.cells.clone())
    }

    /// The board, which is the same whatever becomes of this one.
    pub fn snapshot(&mut self, cx: &Compute) -> Result<Board<'static>> {
        Ok(Board {
            meta: self.meta,
            cells: Cells::Bounded(self.size, Source::Sparse(Box::new(self.cells(cx)?))),
        })
    }

    pub fn copy(&mut self, _: &Compute) -> Result<Self> {
        Ok(self.clone())
    }
}

impl Engine for SparseBoard {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.size)
    }

    fn advance(&mut self, step: Step, _: &Compute) -> Result<Samples> {
        let counts = Counts { population: self.cells.runs.occupancy.population, ..Counts::default() };
        Ok(step.dated(self.meta.generation, vec![counts]))
    }

    fn board(&mut self, cx: &Compute) -> Result<Board<'_>> {
        self.snapshot(cx)
    }

    fn try_clone(&mut self, cx: &Compute) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.copy(cx)?))
    }

    fn findings(&self, cx: &Compute) -> Findings {
        let last_pass = LastPass::none(Algorithm::Dense, cx);
        Findings { last_pass, population: None, awake_share: None, recurrence: Recurrence::Unknown }
    }
}
