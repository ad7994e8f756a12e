//! Which tiles of a board in memory are awake, from step to step.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use rayon::prelude::*;

use super::{
    band::{BirthsAndDeaths, SharedStep},
    cycle::CycleDetector,
    gather::Gatherer,
    grid::{CellSpan, SIDE, STEP, TileGrid, TileId},
    set::TileSet,
    workers::{TILES_PER_WORKER, Workers},
};
use crate::{
    Result,
    life::{
        engine::{
            pass::{Activity, Cycle, Survey},
            whole_periods,
        },
        model::{board::Counts, rule::Rule, size::Size, topology::Seam},
    },
    runtime::compute::Compute,
};

/// [`TileField::advance`] starts no step after this long.
const SLICE: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TileFieldShape {
    /// The board has cells.
    pub size: Size,
    pub sides: Seam,
    pub ends: Seam,
    pub workers: usize,
    /// Whether it may count births and deaths.
    pub counts: bool,
}

impl TileFieldShape {
    /// What a field takes beside the cells, and beside the tiles that it saves, which it leases itself.
    pub fn memory_bytes(&self) -> u64 {
        let columns = self.size.width.div_ceil(SIDE as u64);
        let tiles = columns * self.size.height.div_ceil(SIDE as u64);
        // Each of four sets has up to two bits for a tile.
        let tile_bytes =
            1 + size_of::<TileId>() + if self.counts { size_of::<BirthsAndDeaths<u16>>() } else { 0 };
        let worker_bytes = Workers::worker_bytes(columns as usize) as u64 + self.size.row_bytes();
        tiles * tile_bytes as u64 + self.workers as u64 * worker_bytes
    }
}

/// The state of the tiles of one board. The caller holds the cells, and lets nothing else change them.
///
/// The field answers for its *own* rows. Any others are a halo, which is computed only as far as it can still
/// reach those.
pub(crate) struct TileField {
    pub shape: TileFieldShape,
    grid: TileGrid,
    gatherer: Gatherer,
    own_rows: Range<usize>,
    /// The generations since the field was made.
    generation: u64,
    population: u64,
    /// The tiles that another step of `last_depth` may change, in order.
    awake: Vec<TileId>,
    last_depth: u64,
    /// This collects the next `awake`.
    woken: TileSet,
    /// These have been awake, or near a live cell. All others are empty, and so are the cells around them.
    touched: TileSet,
    step_counts: Option<StepCounts>,
    detector: CycleDetector,
    cycle: Option<Cycle>,
    /// The own tiles that were awake after the last full step. A short one wakes oscillators, and so predicts nothing.
    awake_own_tiles: usize,
    workers: Workers,
}

/// The births and deaths in a step of `last_depth`. Those of a sleeping tile repeat, so only awake ones are counted.
struct StepCounts {
    by_tile: Vec<BirthsAndDeaths<u16>>,
    sums: BirthsAndDeaths<u64>,
    /// These tiles have been through a step that did not count.
    stale: TileSet,
}

impl TileField {
    pub fn new(
        shape: TileFieldShape,
        rule: Rule,
        cells: &[u8],
        own_rows: Range<usize>,
        cx: &Compute,
    ) -> Self {
        let grid = TileGrid::new(shape.size, shape.sides, shape.ends);
        let mut field = Self {
            shape,
            grid,
            gatherer: Gatherer::new(grid),
            own_rows,
            generation: 0,
            population: 0,
            awake: Vec::with_capacity(grid.rows.tiles * grid.columns.tiles),
            last_depth: 0,
            woken: TileSet::new(grid.end()),
            touched: TileSet::new(grid.end()),
            step_counts: None,
            detector: CycleDetector::new(grid, cx),
            cycle: None,
            awake_own_tiles: 0,
            workers: Workers::new(shape.workers, rule, &grid),
        };
        let survey = |tile_row| field.survey(tile_row, rule, cells, cx);
        field.population = if field.is_worth_threads() {
            let rows_each = grid.rows.tiles.div_ceil(shape.workers);
            cx.pool.install(|| {
                (0..grid.rows.tiles).into_par_iter().with_min_len(rows_each / 2).map(survey).sum()
            })
        } else {
            (0..grid.rows.tiles).map(survey).sum()
        };
        field
    }

    fn is_worth_threads(&self) -> bool {
        self.shape.workers > 1 && self.grid.rows.tiles * self.grid.columns.tiles >= 2 * TILES_PER_WORKER
    }

    /// Touches the tiles that the live cells in a row of tiles may reach. Returns the population of its own rows.
    fn survey(&self, tile_row: usize, rule: Rule, cells: &[u8], cx: &Compute) -> u64 {
        let grid = &self.grid;
        let rows = grid.rows.cells_of(tile_row);
        let [own_start, own_end] =
            [self.own_rows.start, self.own_rows.end].map(|row| row.clamp(rows.start, rows.end));
        let bytes_of = |rows: Range<usize>| &cells[rows.start * grid.row_bytes..rows.end * grid.row_bytes];
        let mut survey = Survey::new(grid.row_bytes);
        survey.add(cx.isa, 0, bytes_of(own_start..own_end));
        let population = survey.population;
        survey.add(cx.isa, 0, bytes_of(rows.start..own_start));
        survey.add(cx.isa, 0, bytes_of(own_end..rows.end));
        for column in 0..grid.columns.tiles {
            let columns = grid.columns.cells_of(column);
            let live_columns = &survey.columns[columns.start / 8..columns.end.div_ceil(8)];
            if rule.has_b0() || live_columns.iter().any(|&byte| byte != 0) {
                let tile = grid.tile(tile_row, column);
                grid.for_each_reached(tile, CellSpan::WHOLE_TILE, |near| _ = self.touched.insert(near));
            }
        }
        population
    }

    /// The live cells in the own rows.
    pub fn population(&self) -> u64 {
        self.population
    }

    /// How the own rows repeat, if they have been seen to. Its generations count from when the field was made.
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    /// Whether the field would notice, in time, that its board repeats.
    pub fn is_watching(&self) -> bool {
        self.detector.has_mark()
    }

    /// The most threads that a step has used since the last call.
    pub fn take_used_threads(&mut self) -> usize {
        std::mem::replace(&mut self.workers.most_used, 1)
    }

    pub fn activity(&self) -> Activity {
        let tiles = (self.own_tile_rows().len() * self.grid.columns.tiles) as u64;
        let touched_tiles =
            self.touched.len() * self.own_tile_rows().len() as u64 / self.grid.rows.tiles as u64;
        Activity { tiles, awake_tiles: self.awake_own_tiles as u64, touched_tiles }
    }

    fn own_tile_rows(&self) -> Range<usize> {
        self.grid.rows.tiles_over(self.own_rows.clone())
    }

    /// The rows of tiles that can reach the own rows in so many `generations`.
    fn needed_tile_rows(&self, generations: u64) -> Range<usize> {
        let reach = usize::try_from(generations).unwrap_or(usize::MAX);
        let end = self.own_rows.end.saturating_add(reach).min(self.grid.rows.len_cells);
        self.grid.rows.tiles_over(self.own_rows.start.saturating_sub(reach)..end)
    }

    /// Advances `cells` for a short while through `span`, and returns how far it has come. Of `samples`, which count
    /// as the span does, `counts` has those that were reached before, and gets those that are reached now.
    pub fn advance(
        &mut self,
        cells: &mut [u8],
        span: Range<u64>,
        samples: &[u64],
        counts: &mut Vec<Counts>,
        cx: &Compute,
    ) -> Result<u64> {
        cx.check()?;
        if samples.get(counts.len()) == Some(&span.start) {
            counts.push(Counts { population: self.population, ..Counts::default() });
        }
        // From within the pool, workers are still awake when the next step starts.
        let stays_in_pool = self.is_worth_threads() && span.end - span.start > STEP;
        let mut advance = || {
            let began = Instant::now();
            let mut reached = span.start;
            while reached < span.end && (reached == span.start || began.elapsed() < SLICE) {
                reached += self.stride(cells, reached..span.end, samples, counts, cx);
            }
            reached
        };
        Ok(if stays_in_pool { cx.pool.install(advance) } else { advance() })
    }

    /// Skips whole periods, or else makes one step. Returns the generations.
    fn stride(
        &mut self,
        cells: &mut [u8],
        span: Range<u64>,
        samples: &[u64],
        counts: &mut Vec<Counts>,
        cx: &Compute,
    ) -> u64 {
        let left = span.end - span.start;
        let samples = &samples[counts.len()..];
        let next_sample = samples.first().map(|sample| sample - span.start);
        if let Some(skipped) = self.cycle.and_then(|cycle| whole_periods(cycle.period, left, next_sample)) {
            self.generation += skipped;
            return skipped;
        }
        let depth = left.min(STEP);
        let is_counted = next_sample.is_some_and(|sample| sample <= depth);
        let step = TileStep { depth, counts: is_counted, needed: self.needed_tile_rows(left - depth) };
        let mut population = self.population;
        self.step(cells, &step, cx);
        if let Some(step_counts) = self.step_counts.as_ref().filter(|_| step.counts) {
            let mut samples = samples.iter().peekable();
            for (generation, [births, deaths]) in (span.start + 1..=span.start + depth).zip(step_counts.sums)
            {
                population = population + births - deaths;
                if samples.next_if_eq(&&generation).is_some() {
                    counts.push(Counts { population, births, deaths, signature: 0 });
                }
            }
        }
        depth
    }

    fn step(&mut self, cells: &mut [u8], step: &TileStep, cx: &Compute) {
        // A short step that ends a span wakes the oscillators, which says nothing of the steps to come.
        let is_telling = step.depth >= self.last_depth || self.last_depth < STEP;
        let wakes_all = self.wake_for(step);
        if wakes_all {
            self.detector.drop_mark();
        } else if self.cycle.is_none() {
            self.detector.before_step(
                self.grid.within(&self.awake, &step.needed),
                cells,
                self.generation,
                cx,
            );
        }
        self.compute(cells, step, cx);
        self.generation += step.depth;
        self.list_woken();
        if is_telling {
            self.awake_own_tiles = self.grid.within(&self.awake, &self.own_tile_rows()).len();
        }
        if self.cycle.is_none() {
            let since = if self.grid.within(&self.awake, &step.needed).is_empty() {
                Some(self.generation - step.depth)
            } else {
                self.detector.recurring_mark(&step.needed, cells)
            };
            self.cycle = since.map(|since| Cycle { since, period: self.generation - since });
        }
    }

    /// Wakes sleeping tiles if this step has another depth than the last, or needs counts that they lack. Returns whether that may be all of them.
    fn wake_for(&mut self, step: &TileStep) -> bool {
        if step.depth != self.last_depth {
            self.step_counts = None;
        }
        let wakes_all = step.depth != self.last_depth || step.counts && self.step_counts.is_none();
        self.last_depth = step.depth;
        if wakes_all {
            self.woken.add_all(&self.touched);
        }
        if step.counts {
            let grid = &self.grid;
            let step_counts = self.step_counts.get_or_insert_with(|| StepCounts {
                by_tile: vec![BirthsAndDeaths::default(); grid.rows.tiles * grid.columns.tiles],
                sums: BirthsAndDeaths::default(),
                stale: TileSet::new(grid.end()),
            });
            self.woken.add_all(&step_counts.stale);
            step_counts.stale.clear();
        }
        if !self.woken.is_empty() {
            for &tile in &self.awake {
                self.woken.insert(tile);
            }
            self.list_woken();
        }
        wakes_all
    }

    fn list_woken(&mut self) {
        self.awake.clear();
        self.woken.drain(|tile| self.awake.push(tile));
    }

    /// Advances the awake tiles that are needed, and adds up what is counted in them.
    fn compute(&mut self, cells: &mut [u8], step: &TileStep, cx: &Compute) {
        let tiles = self.grid.within(&self.awake, &step.needed);
        let (stored_changes, stale) = match &mut self.step_counts {
            Some(step_counts) if step.counts => (Some(&mut step_counts.by_tile[..]), None),
            Some(step_counts) => (None, Some(&step_counts.stale)),
            None => (None, None),
        };
        let shared = SharedStep {
            grid: self.grid,
            gatherer: &self.gatherer,
            depth: step.depth as usize,
            own_rows: self.own_rows.clone(),
            woken: &self.woken,
            touched: &self.touched,
            stale,
            isa: cx.isa,
        };
        let gains = self.workers.advance(tiles, cells, stored_changes, &shared, cx);
        self.population = self.population.wrapping_add_signed(gains.population);
        if let Some(step_counts) = &mut self.step_counts {
            for (sum, &gain) in
                step_counts.sums.as_flattened_mut().iter_mut().zip(gains.changes.as_flattened())
            {
                *sum = sum.wrapping_add_signed(gain);
            }
        }
    }
}

/// What one step of the awake tiles is to do.
struct TileStep {
    depth: u64,
    counts: bool,
    /// The rows of tiles that must be right after it.
    needed: Range<usize>,
}
