//! The engine for the infinite plane.

use crc_fast::{CrcAlgorithm, Digest};

use super::plane::Plane;
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::{Counts, Meta},
        cells::{Board, Cells, Pattern},
        engine::{Engine, Samples, Step},
        outlet::Outlet,
        runs::pour,
    },
};

pub(crate) struct Unbounded {
    meta: Meta,
    cells: LiveCells,
}

enum LiveCells {
    /// The pattern is as it was read. A conversion never needs more.
    Read(Box<dyn Pattern>),
    Tiled(Plane),
}

impl Unbounded {
    pub fn new(meta: Meta, pattern: Box<dyn Pattern>) -> Self {
        Self { meta, cells: LiveCells::Read(pattern) }
    }

    fn pattern(&self) -> &dyn Pattern {
        match &self.cells {
            LiveCells::Read(pattern) => &**pattern,
            LiveCells::Tiled(plane) => plane,
        }
    }

    /// The first call lays the pattern out in tiles.
    fn plane(&mut self, cx: &Context) -> Result<&mut Plane> {
        match self.cells {
            LiveCells::Tiled(ref mut plane) => Ok(plane),
            LiveCells::Read(ref pattern) => {
                self.cells = LiveCells::Tiled(Plane::load(&**pattern, self.meta.rule, cx)?);
                self.plane(cx)
            }
        }
    }
}

impl Engine for Unbounded {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        None
    }

    fn pass(&mut self, step: Step, cx: &Context) -> Result<Samples> {
        let generation = self.meta.generation;
        let mut counts = vec![];
        if step.samples.first() == Some(&0) {
            counts.push(Counts { population: self.pattern().occupancy(cx)?.population, ..Counts::default() });
        }
        if let most @ 1.. = step.left.min(step.most) {
            let samples = &step.samples_within(most)[counts.len()..];
            let (done, more) = self.plane(cx)?.advance(most, samples, cx)?;
            self.meta.generation += done;
            counts.extend(more);
            (step.on_progress)(1.0, done);
        }
        Ok(step.dated(generation, counts))
    }

    fn board(&mut self, _: &Context) -> Result<Board<'_>> {
        Ok(Board { meta: self.meta, cells: Cells::Plane(Box::new(self.pattern())) })
    }

    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        outlet.take_pattern(self.meta, self.pattern(), cx)
    }

    fn fingerprint(&mut self, cx: &Context) -> Result<u64> {
        let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        digest.update(format!("{} {}\n", self.meta.rule, self.meta.generation).as_bytes());
        pour(&mut *self.pattern().runs(cx)?, cx, |runs| {
            let numbers = runs.iter().flat_map(|run| [run.y, run.x, run.len as i64]);
            digest.update(&numbers.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
            Ok(())
        })?;
        Ok(digest.finalize())
    }

    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>> {
        let cells = LiveCells::Tiled(self.plane(cx)?.try_clone(cx)?);
        Ok(Box::new(Self { meta: self.meta, cells }))
    }
}
