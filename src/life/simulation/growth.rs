//! A simulation does without threads and the whole budget for as long as its calls are small.

use super::Simulation;
use crate::{
    Result,
    life::{
        format::input::BoardInput,
        store::{StoredBoard, grow_unless_small, small_generations},
    },
    runtime::context::Context,
};

impl Simulation {
    /// Opens a small input. Its context grows at once if its board is large.
    pub(super) fn open_small(input: &BoardInput, mut cx: Context) -> Result<Self> {
        let (board, _) = input.open(&cx)?;
        grow_unless_small(&board, &mut cx)?;
        let mut simulation = Self::new(StoredBoard::kept_or_small(board, &cx)?, &cx);
        if !input.is_soup() && !matches!(simulation.stored, StoredBoard::Small(_)) {
            simulation.occupancy()?;
        }
        Ok(simulation)
    }

    /// Takes all the threads and memory that it may use.
    pub(crate) fn grow(&mut self) -> Result<()> {
        self.cx.grow()
    }

    /// Gets the threads, the memory and the engine for a call that may go as far as generation `goal`.
    pub(super) fn prepare_for(&mut self, goal: u64) -> Result<()> {
        let generation = self.generation();
        if self.cx.is_small() && goal > self.small_until {
            let (board, cx) = self.board()?;
            let most_generations = small_generations(&board, cx)?;
            drop(board);
            self.small_until = generation.saturating_add(most_generations.unwrap_or(0));
            if goal > self.small_until {
                self.cx.grow()?;
            }
        }
        self.stored.prepare_for(goal - generation, &self.cx)
    }
}
