//! The engine for a large bounded board with few live cells. It holds them itself, and never costs the board's area.
//!
//! No cell travels more than one place a generation. So while all are far from the edges, the board runs as the plane does,
//! HashLife included. Then it goes on in a map of tiles, which knows walls and the seams of a torus, or with any other edges
//! as a set of cells. Once those are too many, it no longer [suits](SparseBoard::suits) the board, which is for rows from then on.

mod cell_set;

use self::cell_set::CellSet;
use super::{
    Engine, Findings, Recurrence, Samples, Step,
    algorithm::{Algorithm, LastPass},
    bounded::Tuning,
    plane::{NewBoundedEngine, PlaneEngine},
    tiles::{SIDE, STEP, TileAxis, TileField, TileMap},
};
use crate::{
    Result,
    life::model::{
        board::{Counts, Meta, Occupancy},
        runs::{Kept, RunPacker, SparseCells},
        size::Size,
        source::{Board, Cells, Source, as_pattern},
        topology::Topology,
    },
    runtime::{compute::Compute, memory::release_free_pages},
};

/// The board runs as the plane while so many dead cells lie between its live ones and each edge.
const LEAST_CLEARANCE: u64 = if cfg!(test) { 16 } else { 256 };
/// The clearance is measured at most so often. A pattern that stays away for that long may repeat, and tiles then skip
/// to any generation, where the plane would have to stop for every measurement.
const MOST_MEASUREMENTS: u32 = 40;
/// A map is crowded once it covers more than this part of the board.
const CROWDED_PART: u64 = 8;
/// So many cells leave too little freed memory with the allocator to count against the bound.
const FEW_CELLS: u64 = 256;

pub(crate) struct SparseBoard {
    meta: Meta,
    pub size: Size,
    pub tuning: Tuning,
    /// At least one of these two is there. The runs are kept until the board changes.
    runs: Option<SparseCells>,
    running: Option<Running>,
    measurements: u32,
    needs_rows: bool,
    last_pass: Option<LastPass>,
    new_bounded: NewBoundedEngine,
}

enum Running {
    /// No cell can reach an edge in `clearance` generations.
    Plane {
        engine: Box<dyn Engine>,
        clearance: u64,
    },
    Tiles(Box<TileField>),
    Cells(Box<CellSet>),
}

impl SparseBoard {
    pub fn new(
        meta: Meta,
        size: Size,
        cells: SparseCells,
        tuning: Tuning,
        new_bounded: NewBoundedEngine,
    ) -> Self {
        let can_fill_empty_space = meta.rule.has_b0() || meta.chance.is_some();
        let needs_rows =
            can_fill_empty_space || tuning.algorithm == Algorithm::Dense || tuning.depth.is_some();
        let runs = Some(cells);
        Self {
            meta,
            size,
            tuning,
            runs,
            running: None,
            measurements: 0,
            needs_rows,
            last_pass: None,
            new_bounded,
        }
    }

    /// Whether this is the engine for so many `generations`. A pass may find that it is not, and then makes none.
    pub fn suits(&self, generations: u64) -> bool {
        generations == 0 || !self.needs_rows
    }

    pub fn cells(&mut self, cx: &Compute) -> Result<SparseCells> {
        let runs = match (&self.runs, &mut self.running) {
            (Some(cells), _) => return Ok(cells.clone()),
            (None, Some(Running::Plane { engine, .. })) => {
                RunPacker::all_of(&mut *as_pattern(engine.board(cx)?.cells, cx)?.runs(cx)?, "the board", cx)?
            }
            (None, Some(Running::Tiles(field))) => field.runs(cx)?,
            (None, Some(Running::Cells(set))) => set.runs(cx)?,
            (None, None) => panic!("the cells are runs, or are running"),
        };
        Ok(self.runs.insert(SparseCells::new(runs, cx)).clone())
    }

    /// The board, which is the same whatever becomes of this one.
    pub fn snapshot(&mut self, cx: &Compute) -> Result<Board<'static>> {
        let source = Source::Sparse(Box::new(self.cells(cx)?));
        Ok(Board { meta: self.meta, cells: Cells::Bounded(self.size, source) })
    }

    /// The two share their runs, and the copy lays them out again if it is advanced.
    pub fn copy(&mut self, cx: &Compute) -> Result<Self> {
        Ok(Self { runs: Some(self.cells(cx)?), running: None, ..*self })
    }

    pub fn occupancy(&mut self, cx: &Compute) -> Result<Occupancy> {
        match &mut self.running {
            Some(Running::Plane { engine, .. }) => as_pattern(engine.board(cx)?.cells, cx)?.occupancy(cx),
            Some(Running::Tiles(field)) => Ok(field.occupancy()),
            Some(Running::Cells(_)) | None => Ok(self.cells(cx)?.runs.occupancy),
        }
    }

    /// Keeps the cells as runs alone, which frees the memory in which they ran.
    fn stop_running(&mut self, cx: &Compute) -> Result<SparseCells> {
        let cells = self.cells(cx)?;
        if self.running.take().is_some() && cells.runs.occupancy.population > FEW_CELLS {
            release_free_pages();
        }
        Ok(cells)
    }

    fn leave_to_rows(&mut self, cx: &Compute) -> Result<()> {
        self.stop_running(cx)?;
        self.needs_rows = true;
        Ok(())
    }

    /// The generations for which it can run as the plane, if they are enough for that.
    fn measure_clearance(&mut self, cx: &Compute) -> Result<Option<u64>> {
        if self.measurements == MOST_MEASUREMENTS {
            return Ok(None);
        }
        self.measurements += 1;
        let Size { width, height } = self.size;
        let clearance = self.occupancy(cx)?.bounds().map_or(u64::MAX, |live| {
            let (left, top) = (live.x as u64, live.y as u64);
            left.min(top).min(width - left - live.width).min(height - top - live.height)
        });
        Ok(Some(clearance).filter(|&clearance| clearance >= LEAST_CLEARANCE))
    }

    fn most_tiles(&self) -> u64 {
        self.size.cells() / (SIDE * SIDE) as u64 / CROWDED_PART
    }

    /// Lays the cells out for the next pass, unless they need rows.
    fn review(&mut self, cx: &Compute) -> Result<()> {
        match &self.running {
            Some(Running::Plane { clearance: 1.., .. }) => return Ok(()),
            Some(Running::Tiles(field)) if field.is_full() || field.tiles() > self.most_tiles() => {
                return self.leave_to_rows(cx);
            }
            Some(Running::Tiles(_) | Running::Cells(_)) => return Ok(()),
            Some(Running::Plane { .. }) | None => {}
        }
        match (self.measure_clearance(cx)?, &mut self.running) {
            (Some(measured), Some(Running::Plane { clearance, .. })) => *clearance = measured,
            (Some(clearance), _) => {
                let meta = Meta { topology: Topology::Plane, ..self.meta };
                let engine =
                    PlaneEngine::new(meta, Box::new(self.cells(cx)?.runs), self.tuning, self.new_bounded);
                self.running = Some(Running::Plane { engine: Box::new(engine), clearance });
            }
            (None, _) => {
                let cells = self.stop_running(cx)?;
                self.running = self.with_edges(&cells, cx)?;
                self.needs_rows = self.running.is_none();
            }
        }
        Ok(())
    }

    /// The cells in a form that knows the edges, unless they are too many.
    fn with_edges(&self, cells: &SparseCells, cx: &Compute) -> Result<Option<Running>> {
        let Meta { rule, topology, .. } = self.meta;
        if !topology.is_plain() {
            let set = CellSet::new(self.meta, self.size, &cells.runs, cx)?;
            return Ok(set.map(|set| Running::Cells(Box::new(set))));
        }
        let across = TileAxis::bounded(self.size.width, topology.left_and_right());
        let down = TileAxis::bounded(self.size.height, topology.top_and_bottom());
        let mut field = Box::new(TileField::on_map(TileMap::new(across, down), rule, cx));
        Ok(field
            .add_runs(&mut *cells.runs.reader(cx)?, self.most_tiles(), cx)?
            .then_some(Running::Tiles(field)))
    }
}

impl Engine for SparseBoard {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.size)
    }

    fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        let from = self.meta.generation;
        let most = step.left.min(step.most);
        if most == 0 {
            let population = if step.samples.is_empty() { 0 } else { self.occupancy(cx)?.population };
            return Ok(step.dated(from, vec![Counts { population, ..Counts::default() }]));
        }
        self.review(cx)?;
        let (made, samples) = match &mut self.running {
            None => return Ok(vec![]),
            Some(Running::Plane { engine, clearance }) => {
                let left = step.left.min(*clearance);
                let samples = engine.advance(Step { left, most: most.min(left), ..step }, cx)?;
                let made = engine.meta().generation - from;
                *clearance -= made;
                self.last_pass = Some(engine.findings(cx).last_pass);
                (made, samples)
            }
            Some(Running::Tiles(field)) => {
                let mut counts = vec![];
                let made = field.advance(0..most, step.samples, &mut counts, cx)?;
                if made == 0 {
                    // The field is full.
                    return self.review(cx).map(|()| vec![]);
                }
                (step.on_progress)(1.0, made);
                let (threads, depth) = (field.take_used_threads(), made.min(STEP));
                self.last_pass = Some(LastPass { threads, depth, ..LastPass::none(Algorithm::Tiles, cx) });
                (made, step.dated(from, counts))
            }
            Some(Running::Cells(set)) => {
                let (made, counts) = set.advance(most, step.samples, cx)?;
                if made == 0 {
                    return self.leave_to_rows(cx).map(|()| vec![]);
                }
                (step.on_progress)(1.0, made);
                self.last_pass = Some(LastPass { depth: 1, ..LastPass::none(Algorithm::Tiles, cx) });
                (made, step.dated(from, counts))
            }
        };
        self.runs = None;
        self.meta.generation += made;
        Ok(samples)
    }

    fn board(&mut self, cx: &Compute) -> Result<Board<'_>> {
        self.snapshot(cx)
    }

    fn try_clone(&mut self, cx: &Compute) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.copy(cx)?))
    }

    fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        let running = self.running.as_mut()?;
        self.runs = None;
        self.meta.soup = None;
        match running {
            Running::Plane { engine, clearance } => {
                *clearance = 0;
                engine.set_cells(cells, cx)
            }
            Running::Tiles(field) => field.set_cells(cells, cx),
            Running::Cells(_) => None,
        }
    }

    fn population(&mut self, cx: &Compute) -> Option<u64> {
        match self.running.as_mut()? {
            Running::Plane { engine, .. } => engine.population(cx),
            Running::Tiles(field) => Some(field.population(cx)),
            Running::Cells(set) => Some(set.population()),
        }
    }

    fn findings(&self, cx: &Compute) -> Findings {
        let recurrence = match &self.running {
            Some(Running::Tiles(field)) => {
                field.cycle().map_or(Recurrence::Unknown, |cycle| Recurrence::After(cycle.period))
            }
            Some(Running::Cells(set)) => set.period.map_or(Recurrence::Unknown, Recurrence::After),
            Some(Running::Plane { .. }) | None => Recurrence::Unknown,
        };
        let last_pass = self.last_pass.unwrap_or(LastPass::none(Algorithm::Dense, cx));
        Findings { last_pass, population: None, awake_share: None, recurrence }
    }
}
