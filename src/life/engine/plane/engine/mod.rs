//! The engine for the infinite plane, and for tubes and strips.

mod leaps;
mod resident;

use super::{
    NewBoundedEngine,
    choice::Race,
    crowd::{Crowd, CrowdFrame, Threshold},
    tiled::TiledPlane,
};
use crate::{
    Result,
    life::{
        engine::{
            Engine, Findings, Recurrence, Samples, Step,
            algorithm::{Algorithm, LastPass},
            bounded::Tuning,
            hashlife::Universe,
        },
        model::{
            board::{Counts, Meta},
            cells::Pattern,
            size::{Rect, Size},
            source::{Board, Cells},
            topology::Topology,
        },
    },
    runtime::compute::Compute,
};

/// A pattern in tiles is looked at this often, to see whether it has become crowded.
const REVIEW_GENERATIONS: u64 = 2400;
/// Resident tiles become a crowd only if more than this share of its board would be awake. They take over again below the next.
const BUSY_SHARE: f64 = 0.35;
const QUIET_SHARE: f64 = 0.2;

pub(crate) struct PlaneEngine {
    meta: Meta,
    tuning: Tuning,
    cells: LiveCells,
    /// The generation at which it was last decided how to hold the cells.
    reviewed_at: u64,
    race: Race,
    new_bounded: NewBoundedEngine,
}

enum LiveCells {
    /// The pattern is as it was read. A conversion never needs more.
    Read(Box<dyn Pattern>),
    Tiled(Box<TiledPlane>),
    Crowded(Box<Crowd>),
    Hashed(Box<Universe>),
}

impl LiveCells {
    fn pattern(&mut self, cx: &Compute) -> Result<Box<dyn Pattern + '_>> {
        Ok(match self {
            Self::Read(pattern) => Box::new(&**pattern),
            Self::Tiled(plane) => Box::new(&**plane),
            Self::Crowded(crowd) => Box::new(crowd.pattern(cx)?),
            Self::Hashed(universe) => Box::new(universe.tree(cx)?),
        })
    }

    /// The live cells, if they can be counted without reading all.
    fn quick_population(&mut self, cx: &Compute) -> Option<u64> {
        match self {
            Self::Tiled(plane) => plane.population(cx),
            Self::Crowded(crowd) => crowd.board.population(cx),
            Self::Read(_) | Self::Hashed(_) => None,
        }
    }

    fn population(&mut self, cx: &Compute) -> Result<u64> {
        self.quick_population(cx).map_or_else(|| Ok(self.pattern(cx)?.occupancy(cx)?.population), Ok)
    }

    /// Frees the memory of HashLife, if that has the cells.
    fn leave_hashlife(&mut self, cx: &Compute) -> Result<()> {
        if let Self::Hashed(universe) = self {
            *self = Self::Read(Box::new(universe.tree(cx)?.clone()));
        }
        Ok(())
    }
}

impl PlaneEngine {
    pub fn new(meta: Meta, pattern: Box<dyn Pattern>, tuning: Tuning, new_bounded: NewBoundedEngine) -> Self {
        let tuning = Tuning { depth: None, ..tuning };
        let race = if pattern.tree().is_some() { Race::for_tree() } else { Race::for_listed_cells() };
        Self {
            meta,
            tuning,
            cells: LiveCells::Read(pattern),
            reviewed_at: meta.generation,
            race,
            new_bounded,
        }
    }

    /// A copy that can be advanced on its own.
    pub fn copy(&mut self, cx: &Compute) -> Result<Self> {
        let cells = match &mut self.cells {
            LiveCells::Hashed(universe) => LiveCells::Read(Box::new(universe.tree(cx)?.clone())),
            LiveCells::Read(pattern) => match pattern.tree() {
                Some(tree) => LiveCells::Read(Box::new(tree.clone())),
                None => {
                    self.review(u64::MAX, cx)?;
                    return self.copy(cx);
                }
            },
            LiveCells::Tiled(plane) => LiveCells::Tiled(Box::new(plane.try_clone(cx)?)),
            LiveCells::Crowded(crowd) => LiveCells::Crowded(Box::new(crowd.try_clone(cx)?)),
        };
        Ok(Self { cells, ..*self })
    }

    /// Lays the cells out in the way that suits them, if that is due, for a run of so many `generations`.
    fn review(&mut self, generations: u64, cx: &Compute) -> Result<()> {
        self.cells.leave_hashlife(cx)?;
        let threshold = match &self.cells {
            LiveCells::Tiled(_) if self.meta.generation - self.reviewed_at < REVIEW_GENERATIONS => {
                return Ok(());
            }
            LiveCells::Crowded(crowd) if crowd.has_clearance() => return Ok(()),
            LiveCells::Crowded(_) => Threshold::TO_STAY,
            LiveCells::Read(_) | LiveCells::Tiled(_) | LiveCells::Hashed(_) => Threshold::TO_ENTER,
        };
        self.reviewed_at = self.meta.generation;
        let pattern = self.cells.pattern(cx)?;
        if let Some(tree) = pattern.tree() {
            tree.check_listable()?;
        }
        let occupancy = pattern.occupancy(cx)?;
        drop(pattern);
        let Self { meta, tuning, new_bounded, .. } = *self;
        let mut awake_cells = None;
        match (&mut self.cells, occupancy.bounds()) {
            (LiveCells::Tiled(plane), _) => awake_cells = plane.awake_cells(),
            (LiveCells::Crowded(crowd), Some(bounds)) => {
                let is_quiet = crowd.board.findings(cx).awake_share.is_some_and(|share| share < QUIET_SHARE);
                if is_quiet && meta.topology == Topology::Plane && TiledPlane::has_room_for(occupancy, cx) {
                    awake_cells = Some(0);
                } else if crowd.measure_clearance(bounds) {
                    return Ok(());
                }
            }
            _ => {}
        }
        let is_busy = |frame: &CrowdFrame| {
            awake_cells.is_none_or(|cells| cells as f64 > BUSY_SHARE * frame.cells() as f64)
        };
        let frame = match (meta.topology, occupancy.bounds()) {
            (Topology::Plane, _) | (_, None) => {
                CrowdFrame::around(occupancy, generations, threshold, cx).filter(is_busy)
            }
            (topology, Some(bounds)) => CrowdFrame::along(topology, bounds, generations, cx)?,
        };
        self.cells = match (frame, &mut self.cells) {
            (Some(frame), cells) => LiveCells::Crowded(Box::new(Crowd::new(
                &*cells.pattern(cx)?,
                frame,
                meta,
                tuning,
                new_bounded,
                cx,
            )?)),
            (None, LiveCells::Tiled(_)) => return Ok(()),
            (None, cells) => {
                LiveCells::Tiled(Box::new(TiledPlane::load(&*cells.pattern(cx)?, meta.rule, cx)?))
            }
        };
        Ok(())
    }

    fn pass_in_tiles(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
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
            let population = self.cells.population(cx)?;
            counts.push(Counts { population, ..Counts::default() });
        }
        if most > 0
            && let LiveCells::Tiled(plane) = &mut self.cells
        {
            let (done, more) = plane.advance(most, &step.samples_within(most)[counts.len()..], cx)?;
            self.meta.generation += done;
            counts.extend(more);
            (step.on_progress)(1.0, done);
        }
        Ok(step.dated(generation, counts))
    }
}

impl Engine for PlaneEngine {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        None
    }

    fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        let most = step.left.min(step.most);
        if most == 0 || self.meta.topology != Topology::Plane {
            return self.pass_in_tiles(step, cx);
        }
        match self.tuning.algorithm {
            Algorithm::Auto => self.pass_in_race(step, cx),
            Algorithm::HashLife => self.pass_in_hashlife(step, cx),
            Algorithm::Tiles | Algorithm::Dense => self.pass_in_tiles(step, cx),
        }
    }

    fn board(&mut self, cx: &Compute) -> Result<Board<'_>> {
        Ok(Board { meta: self.meta, cells: Cells::Plane(self.cells.pattern(cx)?) })
    }

    fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        let gained_cells = match &mut self.cells {
            LiveCells::Tiled(plane) if self.meta.topology == Topology::Plane => plane.set_cells(cells, cx),
            LiveCells::Crowded(crowd) => crowd.set_cells(cells, cx),
            LiveCells::Read(_) | LiveCells::Tiled(_) | LiveCells::Hashed(_) => None,
        }?;
        self.meta.soup = None;
        Some(gained_cells)
    }

    fn rows_to_edit(&mut self, rect: Rect) -> Option<(Rect, &mut [u8])> {
        let LiveCells::Crowded(crowd) = &mut self.cells else { return None };
        crowd.rows_to_edit(rect).inspect(|_| self.meta.soup = None)
    }

    fn population(&mut self, cx: &Compute) -> Option<u64> {
        self.cells.quick_population(cx)
    }

    fn findings(&self, cx: &Compute) -> Findings {
        let mut last_pass = LastPass::none(Algorithm::Tiles, cx);
        match &self.cells {
            LiveCells::Read(_) => {}
            LiveCells::Tiled(plane) => {
                last_pass.depth = plane.last_depth;
                last_pass.threads = plane.last_workers;
            }
            LiveCells::Hashed(universe) => {
                last_pass.algorithm = Algorithm::HashLife;
                last_pass.depth = universe.last_depth;
            }
            // Its margin would count among the tiles that sleep.
            LiveCells::Crowded(crowd) => return Findings { awake_share: None, ..crowd.board.findings(cx) },
        }
        Findings { last_pass, population: None, awake_share: None, recurrence: Recurrence::Unknown }
    }

    fn try_clone(&mut self, cx: &Compute) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.copy(cx)?))
    }
}
