//! Runs a field on a grid until its board repeats, at a cost that follows what moves.
//!
//! 1. Step on, and keep a hash of each state, until one comes again. That suggests a first step and a period.
//! 2. Go round the cycle to see whether half or a quarter of that period will do, as it may when whole steps hide it.
//! 3. Go back to the step before the first, and compare each of its generations with the one a period later. This finds
//!    the first generation that recurs, and proves by the cells that it does.

use rustc_hash::FxHashMap;

use super::{
    State, TileField, Wanted,
    rewind::{Mark, RewindableField, SearchStop},
};
use crate::{
    Result,
    life::engine::tiles::{
        index::TileIndex,
        tile::{STEP, Tile},
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

/// What a hash takes in the history, which grows by doubling.
const HASH_BYTES: u64 = 64;
/// A board is *busy* while more than this part of it is awake, and the dense method is then quicker.
const BUSY_PART: u64 = 3;
/// A busy board is given up at once if it has more tiles than this, and else after computing so many.
const MOST_BUSY_BOARD_TILES: u64 = 4096;
const MOST_BUSY_WORK: u64 = 1 << 20;
/// A board that has settled may be left with so many tiles awake that could sleep.
const MOST_IDLE_TILES: usize = 64;

/// Generations count from where the search began.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Settling {
    /// The board is now as it is at the first generation that recurs. That and its least period end within the limit.
    Repeats { from: u64, period: u64 },
    /// It does not repeat within the limit, and is now at this generation, which is no later.
    Unsettled { generation: u64 },
    /// The board is too busy for tiles, or its history too long for the memory. It is as it was.
    GivenUp,
}

impl TileField {
    /// Looks for the first generation that recurs within `limit` generations. After an error the board is as it was.
    pub fn settle(
        &mut self,
        limit: u64,
        on_progress: &(dyn Fn(u64) + Sync),
        cx: &Compute,
    ) -> Result<Settling> {
        Ok(self.search(on_progress, cx, |field| field.settle(limit))?.unwrap_or(Settling::GivenUp))
    }
}

impl RewindableField<'_> {
    fn settle(&mut self, limit: u64) -> Result<Settling, SearchStop> {
        let first_step = self.field.state.generation;
        let start = first_step + self.field.state.ahead;
        let goal = start.saturating_add(limit);
        if let Some(recurring) = self.step_until_hash_recurs(goal)? {
            let turn = self.field.state.generation - recurring;
            let period = self.least_period(turn)?;
            self.go_back_to(recurring.saturating_sub(STEP).max(first_step))?;
            let from = self.go_to_first_recurring(turn)? - start;
            if from + period <= limit {
                return Ok(Settling::Repeats { from, period });
            }
        }
        self.go_back_to(goal)?;
        Ok(Settling::Unsettled { generation: self.elapsed() })
    }

    /// Returns the first generation of a step whose hash the field has again, unless the board cannot have repeated by `goal`.
    fn step_until_hash_recurs(&mut self, goal: u64) -> Result<Option<u64>, SearchStop> {
        let TileIndex::Grid(grid) = &self.field.index else { return Err(SearchStop::GivenUp) };
        let board_tiles = grid.shape.tiles();
        let mut history = History { generations: FxHashMap::default(), lease: self.cx.memory.empty_lease() };
        let mut busy_work = 0;
        let mut is_sure_to_recur = false;
        for steps in 0.. {
            let state = &self.field.state;
            if state.edits.is_empty() {
                if let Some(earlier) = history.add(state.hash, state.generation, self.cx)? {
                    return Ok(Some(earlier));
                }
                if state.generation >= goal && !is_sure_to_recur {
                    // A period that is no whole number of steps shows within a step first.
                    let hashes = (1..STEP).map(|generations| self.field.hash_after(generations));
                    is_sure_to_recur = hashes.into_iter().any(|hash| history.generations.contains_key(&hash));
                    if !is_sure_to_recur {
                        break;
                    }
                }
            }
            // All tiles of a new field are awake, which says nothing.
            if steps > 0 && state.awake.len() as u64 > board_tiles / BUSY_PART {
                busy_work += state.awake.len() as u64;
                if board_tiles > MOST_BUSY_BOARD_TILES || busy_work > MOST_BUSY_WORK {
                    return Err(SearchStop::GivenUp);
                }
            }
            self.mark_if_due();
            self.step(Wanted { hash: true, counts: false })?;
        }
        Ok(None)
    }

    /// The least period of a board that is as it is now after `turn` generations, and after no fewer whole steps.
    fn least_period(&mut self, turn: u64) -> Result<u64, SearchStop> {
        if turn.is_multiple_of(2 * STEP) {
            return Ok(turn);
        }
        let from = self.field.state.generation;
        self.set_mark();
        for period in [turn / 4, turn / 2] {
            while self.field.state.generation + STEP <= from + period {
                self.step(Wanted::default())?;
            }
            if self.comes_back_to_last_mark(period % STEP)? {
                return Ok(period);
            }
        }
        Ok(turn)
    }

    /// Whether the board is as it was at the last mark after 1 to 3 more `generations`.
    fn comes_back_to_last_mark(&mut self, generations: u64) -> Result<bool, SearchStop> {
        self.save_awake_tiles()?;
        let saved = &self.marks[self.marks.len() - 1].saved;
        // The tiles that have slept all the while must repeat by themselves.
        let rhythms = self.field.count(self.cx);
        let mut asleep = rhythms.sums;
        for &tile in &saved.tiles {
            asleep.add(&rhythms.by_tile[tile as usize], -1);
        }
        let do_sleepers_repeat =
            if generations == 2 { asleep.differing_after_two == 0 } else { asleep.changes[0] == [0; 2] };
        Ok(do_sleepers_repeat && self.field.tiles_after(&saved.tiles, generations) == saved.cells)
    }

    /// Takes the board to the first generation, from its own to the end of the step, that recurs after `turn`. Returns that.
    fn go_to_first_recurring(&mut self, turn: u64) -> Result<u64, SearchStop> {
        self.set_mark();
        let State { generation, ahead, .. } = self.field.state;
        while self.field.state.generation < generation + turn {
            self.step(Wanted::default())?;
        }
        let last_mark = self.marks.len() - 1;
        let Mark { state, saved } = &self.marks[last_mark];
        let differing = (0..saved.tiles.len()).filter(|&index| saved.differs(index, &self.field.tiles));
        let differing = differing.map(|index| saved.tiles[index]).chain(state.edits.tiles());
        let compared = self.field.with_neighbours(differing).to_list();
        let what = "the tiles that are compared";
        let bytes = (STEP + 2) * (compared.len() * size_of::<Tile>()) as u64;
        let _lease = self.cx.memory.lease(bytes, what).map_err(|_| SearchStop::GivenUp)?;
        let later: Vec<_> =
            (ahead..=STEP).map(|generations| self.field.tiles_after(&compared, generations)).collect();
        let later_awake_tiles = self.field.state.awake.len();
        self.go_back_to_mark(last_mark);
        let recurs = |(generations, later): &(u64, Vec<Tile>)| {
            self.field.tiles_after(&compared, *generations) == *later
        };
        // If none does, two hashes were equal by chance.
        let (generations, _) = (ahead..=STEP).zip(later).find(recurs).ok_or(SearchStop::GivenUp)?;
        if generations == STEP {
            self.step(Wanted::default())?;
        } else {
            // A turn later the cells are the same. A new field goes on to there, or all its tiles would stay awake.
            if self.field.state.awake.len() > later_awake_tiles + MOST_IDLE_TILES {
                (0..turn / STEP).try_for_each(|_| self.step(Wanted::default()))?;
            }
            self.field.state.ahead = generations;
        }
        Ok(generation + generations)
    }
}

impl TileField {
    /// The hash that the field would have after so many `generations` of the step. It takes all tiles near a live cell.
    fn hash_after(&self, generations: u64) -> u64 {
        let mut hash = self.state.hash;
        self.read_tiles(&self.woken.touched().to_list(), generations, &mut |tile, cells| {
            hash = hash.wrapping_add(cells.hash(tile)).wrapping_sub(self.tiles[tile as usize].hash(tile));
        });
        hash
    }
}

/// The generation at which the field had each hash.
struct History {
    generations: FxHashMap<u64, u64>,
    lease: Lease,
}

impl History {
    /// Returns the earlier generation with this hash, if there is one.
    fn add(&mut self, hash: u64, generation: u64, cx: &Compute) -> Result<Option<u64>, SearchStop> {
        if self.generations.len() as u64 * HASH_BYTES >= self.lease.bytes() {
            let bytes = (2 * self.lease.bytes()).max(64 * HASH_BYTES);
            if bytes > cx.memory.share_with(Share::Watch, self.lease.bytes()) || !self.lease.try_resize(bytes)
            {
                return Err(SearchStop::GivenUp);
            }
        }
        Ok(self.generations.insert(hash, generation))
    }
}
