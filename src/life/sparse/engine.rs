//! The engine for the infinite plane, and for tubes and strips.

use crc_fast::{CrcAlgorithm, Digest};

use super::{
    crowd::{Crowd, Frame, Threshold},
    plane::Plane,
};
use crate::{
    Result,
    context::Context,
    life::{
        Algorithm, LastPass, Size,
        board::{Counts, Meta},
        bounded::Tuning,
        cells::{Board, Cells, Pattern},
        engine::{Engine, Findings, Recurrence, Samples, Step},
        outlet::Outlet,
        rule::Suffix,
        runs::pour,
        topology::Topology,
    },
};

/// A pattern in tiles is looked at this often, to see whether it has become crowded.
const REVIEW_GENERATIONS: u64 = 2400;

pub(crate) struct Unbounded {
    meta: Meta,
    tuning: Tuning,
    cells: LiveCells,
    /// The generation at which it was last decided how to hold the cells.
    reviewed_at: u64,
}

enum LiveCells {
    /// The pattern is as it was read. A conversion never needs more.
    Read(Box<dyn Pattern>),
    Tiled(Plane),
    Crowded(Box<Crowd>),
}

impl LiveCells {
    fn pattern(&mut self, cx: &Context) -> Result<Box<dyn Pattern + '_>> {
        Ok(match self {
            Self::Read(pattern) => Box::new(&**pattern),
            Self::Tiled(plane) => Box::new(&*plane),
            Self::Crowded(crowd) => Box::new(crowd.pattern(cx)?),
        })
    }
}

impl Unbounded {
    pub fn new(meta: Meta, pattern: Box<dyn Pattern>, tuning: Tuning) -> Self {
        let tuning = Tuning { depth: None, ..tuning };
        Self { meta, tuning, cells: LiveCells::Read(pattern), reviewed_at: meta.generation }
    }

    /// Lays the cells out in the way that suits them, if that is due, for a run of so many `generations`.
    fn review(&mut self, generations: u64, cx: &Context) -> Result<()> {
        let threshold = match &self.cells {
            LiveCells::Tiled(_) if self.meta.generation - self.reviewed_at < REVIEW_GENERATIONS => {
                return Ok(());
            }
            LiveCells::Crowded(crowd) if crowd.has_clearance() => return Ok(()),
            LiveCells::Crowded(_) => Threshold::TO_STAY,
            LiveCells::Read(_) | LiveCells::Tiled(_) => Threshold::TO_ENTER,
        };
        self.reviewed_at = self.meta.generation;
        let occupancy = self.cells.pattern(cx)?.occupancy(cx)?;
        if let (LiveCells::Crowded(crowd), Some(bounds)) = (&mut self.cells, occupancy.bounds())
            && crowd.measure_clearance(bounds)
        {
            return Ok(());
        }
        let Self { meta, tuning, .. } = *self;
        let frame = match (meta.topology, occupancy.bounds()) {
            (Topology::Plane, _) | (_, None) => Frame::around(occupancy, generations, threshold, cx),
            (topology, Some(bounds)) => Frame::along(topology, bounds, generations, cx)?,
        };
        self.cells = match (frame, &mut self.cells) {
            (Some(frame), cells) => {
                LiveCells::Crowded(Box::new(Crowd::new(&*cells.pattern(cx)?, frame, meta, tuning, cx)?))
            }
            (None, LiveCells::Tiled(_)) => return Ok(()),
            (None, cells) => LiveCells::Tiled(Plane::load(&*cells.pattern(cx)?, meta.rule, cx)?),
        };
        Ok(())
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
        let most = step.left.min(step.most);
        if most > 0 {
            self.review(step.left, cx)?;
            if let LiveCells::Crowded(crowd) = &mut self.cells {
                let samples = crowd.pass(step, cx)?;
                self.meta.generation = crowd.board.meta().generation;
                return Ok(samples);
            }
        }
        let mut counts = vec![];
        if step.samples.first() == Some(&0) {
            let population = self.cells.pattern(cx)?.occupancy(cx)?.population;
            counts.push(Counts { population, ..Counts::default() });
        }
        if let (LiveCells::Tiled(plane), 1..) = (&mut self.cells, most) {
            let (done, more) = plane.advance(most, &step.samples_within(most)[counts.len()..], cx)?;
            self.meta.generation += done;
            counts.extend(more);
            (step.on_progress)(1.0, done);
        }
        Ok(step.dated(generation, counts))
    }

    fn board(&mut self, cx: &Context) -> Result<Board<'_>> {
        Ok(Board { meta: self.meta, cells: Cells::Plane(self.cells.pattern(cx)?) })
    }

    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        outlet.take_pattern(self.meta, &*self.cells.pattern(cx)?, cx)
    }

    fn fingerprint(&mut self, cx: &Context) -> Result<u64> {
        let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        let suffix = Suffix { topology: self.meta.topology, size: None };
        digest.update(format!("{}{suffix} {}\n", self.meta.rule, self.meta.generation).as_bytes());
        pour(&mut *self.cells.pattern(cx)?.runs(cx)?, cx, |runs| {
            let numbers = runs.iter().flat_map(|run| [run.y, run.x, run.len as i64]);
            digest.update(&numbers.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
            Ok(())
        })?;
        Ok(digest.finalize())
    }

    fn findings(&self, cx: &Context) -> Findings {
        let mut last_pass = LastPass::none(Algorithm::Tiles, cx);
        match &self.cells {
            LiveCells::Read(_) => {}
            LiveCells::Tiled(plane) => {
                last_pass.depth = plane.last_depth as u64;
                last_pass.threads = plane.last_workers;
            }
            // Its margin would count among the tiles that sleep.
            LiveCells::Crowded(crowd) => return Findings { awake_share: None, ..crowd.board.findings(cx) },
        }
        Findings { last_pass, population: None, awake_share: None, recurrence: Recurrence::Unknown }
    }

    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>> {
        let cells = match &mut self.cells {
            LiveCells::Read(_) => {
                self.review(u64::MAX, cx)?;
                return self.try_clone(cx);
            }
            LiveCells::Tiled(plane) => LiveCells::Tiled(plane.try_clone(cx)?),
            LiveCells::Crowded(crowd) => LiveCells::Crowded(Box::new(crowd.try_clone(cx)?)),
        };
        Ok(Box::new(Self { cells, ..*self }))
    }
}
