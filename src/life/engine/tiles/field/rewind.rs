//! A field that can go back to any generation of a search, at a cost that follows what has moved since.

use super::{State, TileField, Wanted};
use crate::{
    Error, Result,
    life::engine::tiles::{index::TileId, saved::SavedTiles, tile::STEP},
    runtime::compute::Compute,
};

/// The steps from one mark to the next. Beside the first, the last two are kept.
const MARK_STEPS: u64 = 64;
/// The search looks for a stop whenever it has computed so many tiles for each worker.
const POLL_TILES: usize = 1 << 15;

/// Why a search ends early.
pub(crate) enum SearchStop {
    GivenUp,
    Failed(Error),
}

impl From<Error> for SearchStop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A state that the field can go back to.
pub(super) struct Mark {
    pub state: State,
    pub saved: SavedTiles,
}

pub(crate) struct RewindableField<'a> {
    pub field: &'a mut TileField,
    /// They are in the order of their generations, and the first is where the search began.
    pub(super) marks: Vec<Mark>,
    unpolled_work: usize,
    /// This hears how far the search has come.
    on_progress: &'a (dyn Fn(u64) + Sync),
    pub(super) cx: &'a Compute,
}

impl TileField {
    /// Lends the field to a `search`. If that fails, or gives up and so returns `None`, the board is as it was.
    pub fn search<T: Send>(
        &mut self,
        on_progress: &(dyn Fn(u64) + Sync),
        cx: &Compute,
        search: impl FnOnce(&mut RewindableField) -> Result<T, SearchStop> + Send,
    ) -> Result<Option<T>> {
        self.wake_added();
        self.forget_cycle();
        // A mark needs every tile that it has saved, so none is removed during the search.
        if self.state.edits.is_empty() {
            self.remove_unreached_tiles();
        }
        self.among_workers(true, cx, |field| {
            let mut field = RewindableField { field, marks: vec![], unpolled_work: 0, on_progress, cx };
            field.set_mark();
            search(&mut field).map(Some).or_else(|stop| {
                field.go_back_to_mark(0);
                match stop {
                    SearchStop::GivenUp => Ok(None),
                    SearchStop::Failed(error) => Err(error),
                }
            })
        })
    }
}

impl RewindableField<'_> {
    /// The generations by which the board is past where the search began.
    pub fn elapsed(&self) -> u64 {
        self.field.state.board_generation() - self.marks[0].state.board_generation()
    }

    /// The tiles that the next step computes.
    pub fn awake_tiles(&self) -> u64 {
        self.field.state.awake.len() as u64
    }

    /// Goes on to the end of the step, and adds the population of each generation to `populations`.
    pub fn step_and_count(&mut self, populations: &mut Vec<u64>) -> Result<(), SearchStop> {
        self.mark_if_due();
        let (ahead, population) = (self.field.state.ahead, self.field.edited_population());
        self.step(Wanted { counts: true, hash: false })?;
        let after = |generations| self.field.counts_at(generations, population).population;
        populations.extend((ahead + 1..=STEP).map(after));
        Ok(())
    }

    /// Takes the board back or on, until it is so many generations past where the search began.
    pub fn go_to(&mut self, elapsed: u64) -> Result<(), SearchStop> {
        let generation = self.marks[0].state.board_generation() + elapsed;
        self.go_back_to(generation)?;
        self.step_up_to(generation)?;
        self.field.state.ahead = generation - self.field.state.generation;
        Ok(())
    }

    pub(super) fn set_mark(&mut self) {
        self.marks.push(Mark { state: self.field.state.clone(), saved: SavedTiles::new(self.cx) });
    }

    pub(super) fn mark_if_due(&mut self) {
        let last_mark = &self.marks[self.marks.len() - 1];
        if self.field.state.generation - last_mark.state.generation >= MARK_STEPS * STEP {
            if self.marks.len() == 3 {
                self.marks.remove(1);
            }
            self.set_mark();
        }
    }

    pub(super) fn save_awake_tiles(&mut self) -> Result<(), SearchStop> {
        let TileField { state, tiles, .. } = &*self.field;
        let has_room = self.marks.iter_mut().all(|mark| mark.saved.save(&state.awake, tiles, self.cx));
        if has_room { Ok(()) } else { Err(SearchStop::GivenUp) }
    }

    pub(super) fn step(&mut self, wanted: Wanted) -> Result<(), SearchStop> {
        self.unpolled_work += self.field.work_of_step();
        if self.unpolled_work > POLL_TILES {
            self.unpolled_work = 0;
            self.cx.check()?;
            (self.on_progress)(self.field.state.generation - self.marks[0].state.generation);
        }
        self.save_awake_tiles()?;
        self.field.step(&(0..TileId::MAX), wanted, self.cx).ok_or(SearchStop::GivenUp)
    }

    /// Takes the field to the last step that starts no later than `generation`, if it is past that.
    pub(super) fn go_back_to(&mut self, generation: u64) -> Result<(), SearchStop> {
        if self.field.state.board_generation() > generation {
            self.go_back_to_mark(
                self.marks.iter().rposition(|mark| mark.state.generation <= generation).unwrap_or(0),
            );
            self.step_up_to(generation)?;
        }
        Ok(())
    }

    /// Makes all steps that end no later than `generation`.
    fn step_up_to(&mut self, generation: u64) -> Result<(), SearchStop> {
        while self.field.state.generation + STEP <= generation {
            self.step(Wanted::default())?;
        }
        Ok(())
    }

    /// Any later marks are dropped.
    pub(super) fn go_back_to_mark(&mut self, index: usize) {
        self.marks.truncate(index + 1);
        let (field, mark) = (&mut *self.field, &mut self.marks[index]);
        for (&tile, cells) in mark.saved.tiles.iter().zip(&mark.saved.cells) {
            field.tiles[tile as usize] = *cells;
        }
        // What has been counted since is of a later state.
        field.reached.extend(mark.saved.tiles.iter().chain(&field.state.awake).copied());
        field.woken.add(&field.reached);
        field.reached.clear();
        field.state = mark.state.clone();
        mark.saved.clear();
    }
}
