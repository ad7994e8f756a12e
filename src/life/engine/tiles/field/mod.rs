//! A board in tiles, from step to step.
//!
//! The tiles always hold the board as it was at the start of a step, since a shorter step would wake every blinker. The
//! board may be up to three generations *ahead* of them. What is read then is computed on the way out, and what is
//! edited then is flipped in the middle of the step.
//!
//! A tile that is not awake is as it will be after the step.

mod counts;
mod edit;
mod growth;
mod read;
mod rewind;
mod rows;
mod runs;
mod settle;
mod woken;

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use self::{
    counts::{Populations, Rhythms},
    edit::Edits,
    woken::WokenTiles,
};
pub(crate) use self::{
    rewind::{RewindableField, SearchStop},
    settle::Settling,
};
use super::{
    buffer::TileBuffer,
    cycle::CycleDetector,
    index::{TileId, TileIndex, within},
    set::TileSet,
    stepper::Stepper,
    tile::STEP,
    worker::{Gains, Orders},
};
use crate::{
    Result,
    life::{
        engine::{
            pass::{Activity, Cycle},
            whole_periods,
        },
        model::{board::Counts, rule::Rule},
    },
    runtime::{compute::Compute, memory::Lease},
    simd::Isa,
};

/// [`TileField::advance`] goes on for about this long, and looks at the clock whenever it has computed so many tiles for each worker.
const SLICE: Duration = Duration::from_millis(50);
const UNTIMED_TILES: usize = 2048;
/// A step takes as long as so many tiles do, beside its own.
const STEP_COST_TILES: usize = 8;

pub(crate) struct TileField {
    rule: Rule,
    isa: Isa,
    index: TileIndex,
    tiles: TileBuffer,
    state: State,
    /// This collects the next awake tiles.
    reached: TileSet,
    woken: WokenTiles,
    /// The own tiles that the last whole step left awake.
    awake_own_tiles: usize,
    /// These two are filled when they are first needed.
    populations: Populations,
    rhythms: Option<Rhythms>,
    /// A field that is soon dropped has none.
    detector: Option<CycleDetector>,
    cycle: Option<Cycle>,
    stepper: Stepper,
    room: growth::Room,
    lease: Lease,
}

/// All that tells one state of a field from another, but for its tiles.
#[derive(Clone, Default)]
struct State {
    /// The generation of the tiles, counted from when the field was made.
    generation: u64,
    /// The generations by which the board is past them. It is less than a step.
    ahead: u64,
    /// What the steps that have hashed have added to the sum of the tiles' hashes.
    hash: u64,
    /// The tiles that the step may change, in order.
    awake: Vec<TileId>,
    edits: Edits,
}

impl State {
    fn board_generation(&self) -> u64 {
        self.generation + self.ahead
    }
}

/// What a step is to find out, beside the next tiles.
#[derive(Clone, Copy, Default)]
struct Wanted {
    counts: bool,
    hash: bool,
}

impl TileField {
    fn new(
        rule: Rule,
        index: TileIndex,
        tiles: TileBuffer,
        workers: usize,
        lease: Lease,
        cx: &Compute,
    ) -> Self {
        Self {
            rule,
            isa: cx.isa,
            index,
            tiles,
            state: State::default(),
            reached: TileSet::default(),
            woken: WokenTiles::default(),
            awake_own_tiles: 0,
            populations: Populations::default(),
            rhythms: None,
            detector: Some(CycleDetector::new(cx)),
            cycle: None,
            stepper: Stepper::new(rule, workers),
            room: growth::Room::default(),
            lease,
        }
    }

    /// A copy in which the same tiles sleep.
    pub fn try_clone(&self, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(self.lease.bytes(), "a copy of the board in tiles")?;
        let tiles = match &self.tiles {
            TileBuffer::List(tiles) => TileBuffer::List(tiles.clone()),
            TileBuffer::Pages(_) => {
                let mut tiles = TileBuffer::new(self.tiles.len())?;
                for tile in self.woken.touched().to_list() {
                    tiles[tile as usize] = self.tiles[tile as usize];
                }
                tiles
            }
        };
        Ok(Self {
            index: self.index.clone(),
            tiles,
            state: self.state.clone(),
            reached: self.reached.clone(),
            woken: self.woken.clone(),
            populations: self.populations.clone(),
            rhythms: self.rhythms.clone(),
            detector: self.detector.as_ref().map(|detector| detector.for_copy(cx)),
            stepper: self.stepper.for_copy(),
            lease,
            ..*self
        })
    }

    /// The memory that it has leased.
    pub fn memory_bytes(&self) -> u64 {
        self.lease.bytes()
    }

    /// The tiles that it has, empty ones too.
    pub fn tiles(&self) -> u64 {
        match &self.index {
            TileIndex::Grid(grid) => grid.shape.tiles(),
            TileIndex::Map(map) => map.len() as u64,
        }
    }

    /// How the own cells repeat, if they have been seen to. Its generations count from when the field was made.
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    /// Whether the field would notice, in time, that its board repeats.
    pub fn is_watching(&self) -> bool {
        self.detector.as_ref().is_some_and(CycleDetector::has_mark)
    }

    /// The most threads that a step has used since the last call.
    pub fn take_used_threads(&mut self) -> usize {
        std::mem::replace(&mut self.stepper.most_used, 1)
    }

    pub fn activity(&mut self) -> Activity {
        let awake_tiles = self.awake_own_tiles as u64;
        match &self.index {
            TileIndex::Grid(grid) => {
                let tiles = grid.needed_tiles(0).len() as u64;
                Activity {
                    tiles,
                    awake_tiles,
                    touched_tiles: self.woken.touched_tiles() * tiles / grid.shape.tiles(),
                }
            }
            TileIndex::Map(map) => {
                Activity { tiles: map.len() as u64, awake_tiles, touched_tiles: map.len() as u64 }
            }
        }
    }

    /// Advances for a short while through `span`, and returns how far it has come. That is past its start, unless the field
    /// [is full](Self::is_full). Of `samples`, which count as the span does, `counts` has those that were reached before,
    /// and gets those that are reached now.
    pub fn advance(
        &mut self,
        span: Range<u64>,
        samples: &[u64],
        counts: &mut Vec<Counts>,
        cx: &Compute,
    ) -> Result<u64> {
        cx.check()?;
        self.wake_added();
        if samples.get(counts.len()) == Some(&span.start) {
            counts.push(Counts { population: self.population(cx), ..Counts::default() });
        }
        Ok(self.among_workers(span.end - span.start > STEP, cx, |field| {
            let mut reached = span.start;
            let (began, mut untimed_tiles) = (Instant::now(), 0);
            while reached < span.end {
                untimed_tiles += field.work_of_step();
                let Some(generations) = field.stride(reached..span.end, samples, counts, cx) else { break };
                reached += generations;
                if untimed_tiles >= UNTIMED_TILES {
                    untimed_tiles = 0;
                    if began.elapsed() >= SLICE {
                        break;
                    }
                }
            }
            reached
        }))
    }

    /// Runs `work`, which makes many steps if it `is_long`. From within the pool, workers are still awake when the next starts.
    fn among_workers<T: Send>(
        &mut self,
        is_long: bool,
        cx: &Compute,
        work: impl FnOnce(&mut Self) -> T + Send,
    ) -> T {
        if is_long && self.stepper.workers_for(self.state.awake.len()) > 1 {
            cx.pool.install(|| work(self))
        } else {
            work(self)
        }
    }

    /// The time of the next step, in tiles for each worker.
    fn work_of_step(&self) -> usize {
        let tiles = self.state.awake.len();
        STEP_COST_TILES + tiles / self.stepper.workers_for(tiles)
    }

    /// Skips whole periods, or else goes on to the end of the step or of `span`. Returns the generations, unless the field is full.
    fn stride(
        &mut self,
        span: Range<u64>,
        samples: &[u64],
        counts: &mut Vec<Counts>,
        cx: &Compute,
    ) -> Option<u64> {
        let left = span.end - span.start;
        let samples = &samples[counts.len()..];
        let next_sample = samples.first().map(|sample| sample - span.start);
        if let Some(skipped) = self.cycle.and_then(|cycle| whole_periods(cycle.period, left, next_sample)) {
            self.state.generation += skipped;
            return Some(skipped);
        }
        let ahead = self.state.ahead;
        let generations = left.min(STEP - ahead);
        let is_counted = next_sample.is_some_and(|sample| sample <= generations);
        let population = if is_counted { self.edited_population() } else { 0 };
        if ahead + generations == STEP {
            self.watched_step(left - generations, is_counted, cx)?;
        } else {
            self.state.ahead += generations;
            if is_counted {
                self.count(cx);
            }
        }
        for sample in samples.iter().take_while(|&sample| sample - span.start <= generations) {
            counts.push(self.counts_at(ahead + sample - span.start, population));
        }
        Some(generations)
    }

    /// Makes a step that so many `generations` follow, and looks whether the board has repeated.
    fn watched_step(&mut self, generations: u64, counts: bool, cx: &Compute) -> Option<()> {
        self.remove_unreached_tiles();
        let needed = self.index.needed_tiles(generations);
        let is_watched = self.cycle.is_none() && self.state.edits.is_empty();
        if let Some(detector) = self.detector.as_mut().filter(|_| is_watched) {
            detector.before_step(within(&self.state.awake, &needed), &self.tiles, self.state.generation, cx);
        }
        self.step(&needed, Wanted { counts, hash: false }, cx)?;
        if is_watched {
            let generation = self.state.generation;
            let since = match within(&self.state.awake, &needed) {
                [] => Some(generation - STEP),
                _ => {
                    self.detector.as_mut().and_then(|detector| detector.recurring_mark(&needed, &self.tiles))
                }
            };
            self.cycle = since.map(|since| Cycle { since, period: generation - since });
        }
        Some(())
    }

    /// Takes the `needed` tiles through a whole step. If a map has no room for the result, the board stays as it was.
    fn step(&mut self, needed: &Range<TileId>, wanted: Wanted, cx: &Compute) -> Option<()> {
        if wanted.counts {
            self.wake_uncounted();
        }
        let awake = std::mem::take(&mut self.state.awake);
        let orders = Orders { generations: STEP as usize, keeps: true, hashes: wanted.hash };
        let gains = self.compute(within(&awake, needed), orders, wanted.counts, cx);
        self.state.awake = awake;
        if !self.make_room(self.stepper.absent_tiles(), cx) {
            self.stepper.discard();
            return None;
        }
        self.keep(&gains, cx);
        // What an edit has done to a tile says nothing of its next step.
        for tile in std::mem::take(&mut self.state.edits).tiles() {
            self.reach_all_around(tile);
        }
        self.state.generation += STEP;
        self.state.ahead = 0;
        self.wake_only_reached();
        self.awake_own_tiles = within(&self.state.awake, &self.index.needed_tiles(0)).len();
        Some(())
    }

    /// Computes the tiles in `list`. If it `counts`, their rhythms are then those of this step.
    fn compute(&mut self, list: &[TileId], orders: Orders, counts: bool, cx: &Compute) -> Gains {
        let board = (&mut *self.tiles, &self.index, &self.state.edits.flips);
        let mut rhythms = self.rhythms.as_mut().filter(|_| counts);
        let by_tile = rhythms.as_mut().map(|rhythms| &mut rhythms.by_tile[..]);
        let gains = self.stepper.compute(list, board, by_tile, orders, cx);
        if let Some(rhythms) = rhythms {
            rhythms.sums.merge(&gains.rhythms);
        }
        gains
    }

    /// Has the tiles that were computed replace the old ones, and notes which tiles their changes reach.
    fn keep(&mut self, gains: &Gains, cx: &Compute) {
        self.stepper.write_back(&mut self.tiles, cx);
        self.stepper.take_reached(&mut self.reached, &mut self.index);
        self.state.hash = self.state.hash.wrapping_add(gains.hash);
    }

    /// The tiles that have been reached are awake from now on, and no others.
    fn wake_only_reached(&mut self) {
        self.woken.add(&self.reached);
        self.reached.list_into(&mut self.state.awake);
        self.reached.clear();
    }

    /// The tiles that have been reached are awake too.
    fn wake_reached(&mut self) {
        self.reached.extend(self.state.awake.iter().copied());
        self.wake_only_reached();
    }

    /// Forgets what it knows of a cycle, before the board changes otherwise than by a step that the detector sees.
    fn forget_cycle(&mut self) {
        self.cycle = None;
        if let Some(detector) = &mut self.detector {
            detector.drop_mark();
        }
    }
}
