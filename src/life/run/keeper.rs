//! How a run's progress outlives its process, and what a run that stops can say of it.

use std::path::PathBuf;

use super::{clock::Clock, observers::Observers};
use crate::{
    Error, ErrorKind, Result,
    context::Context,
    display, io,
    life::{Simulation, durable::Checkpoints, engine::Condition, outlet::Outlet},
};

pub(super) enum Keeper {
    Nothing,
    Checkpoints(Box<Checkpointer>),
    /// Every pass is saved as it is made, in the board and in the journal at this path.
    Journal(PathBuf),
}

pub(super) struct Checkpointer {
    pub checkpoints: Checkpoints,
    /// The generation that was safe before this process began: that of the input, or of a checkpoint.
    pub first_generation: u64,
    /// Whether a later checkpoint would mislead the repeated command, or cannot be made.
    pub is_frozen: bool,
}

impl Keeper {
    /// The context for passes. One in place is not abandoned at the time limit, since it must leave a whole board.
    pub fn context_for_passes(&self, clock: &Clock, cx: &Context) -> Context {
        match self {
            Self::Journal(_) => cx.clone(),
            Self::Nothing | Self::Checkpoints(_) => cx.until(clock.deadline),
        }
    }

    /// An outlet for a board that would otherwise wait in scratch, after a pass from generation `from`.
    pub fn outlet(&self, from: u64) -> Option<Outlet> {
        match self {
            Self::Checkpoints(keeper) if !keeper.is_frozen && from >= keeper.first_generation => {
                Some(keeper.checkpoints.outlet())
            }
            _ => None,
        }
    }

    /// Syncs the records, if the next pass will be saved.
    pub fn catch_up(&self, observers: &mut Observers) -> Result<()> {
        match self {
            Self::Journal(_) => observers.sync(),
            Self::Nothing | Self::Checkpoints(_) => Ok(()),
        }
    }

    /// Takes the space for so many rows of statistics before a pass, if that cannot be made a second time.
    pub fn reserve_rows(&self, rows: usize, observers: &mut Observers) -> Result<()> {
        match self {
            Self::Journal(_) => observers.reserve_rows(rows),
            Self::Nothing | Self::Checkpoints(_) => Ok(()),
        }
    }

    /// Saves the present generation, unless that or a later one is safe already.
    pub fn save(
        &mut self,
        simulation: &mut Simulation,
        observers: &mut Observers,
        cx: &Context,
    ) -> Result<()> {
        observers.sync()?;
        let generation = simulation.generation();
        if let Self::Checkpoints(keeper) = self
            && !keeper.is_frozen
            && generation > keeper.checkpoints.saved.unwrap_or(keeper.first_generation)
        {
            let mut outlet = keeper.checkpoints.outlet();
            simulation.engine()?.0.write(&mut outlet, cx)?;
            outlet.commit(cx)?;
            keeper.checkpoints.saved = Some(generation);
        }
        Ok(())
    }

    /// Commits an [outlet](Self::outlet) that a pass has filled, and goes on from the board in it.
    pub fn take_over(
        &mut self,
        filled: Outlet,
        simulation: &mut Simulation,
        observers: &mut Observers,
    ) -> Result<()> {
        let Self::Checkpoints(keeper) = self else { return Ok(()) };
        // The board is nowhere else, so this must not be cut short, and after a failure there is nothing to save.
        keeper.is_frozen = true;
        let cx = simulation.cx.unstoppable();
        observers.sync()?;
        filled.commit(&cx)?;
        keeper.checkpoints.saved = Some(simulation.generation());
        simulation.engine()?.0.go_on_from(keeper.checkpoints.open(&cx)?, &cx);
        keeper.is_frozen = false;
        Ok(())
    }

    /// Saves no more checkpoints.
    pub fn freeze(&mut self) {
        if let Self::Checkpoints(keeper) = self {
            keeper.is_frozen = true;
        }
    }

    /// Removes what would let the run go on, once the output is written.
    pub fn finish(&self, cx: &Context) -> Result<()> {
        match self {
            Self::Checkpoints(keeper) => keeper.checkpoints.remove(cx),
            Self::Journal(path) => io::remove_for_good(path, cx),
            Self::Nothing => Ok(()),
        }
    }

    /// Saves what can be saved of a run that has failed or was stopped, and says how to go on.
    pub fn stop(
        &mut self,
        error: Error,
        simulation: &mut Simulation,
        observers: &mut Observers,
        goal: u64,
        has_unwritten_rows: bool,
    ) -> Result<Error> {
        let cx = &simulation.cx.unstoppable();
        let is_timed_out = error.kind() == ErrorKind::TimeLimit;
        if let Self::Checkpoints(keeper) = self {
            // A checkpoint must not get ahead of the statistics.
            keeper.is_frozen = cx.team.share(Ok(keeper.is_frozen || has_unwritten_rows))?.contains(&true);
            let saved = cx.team.conclude(self.save(simulation, observers, cx));
            // After a failure, a second one most likely has the same cause.
            if is_timed_out || error.kind() == ErrorKind::Interrupted {
                saved?;
            }
        }
        let generation = display::count(simulation.generation());
        let (engine, _) = simulation.engine()?;
        let condition = engine.condition();
        // Until they are written, the rows of the last pass are only in its record, which closing the board replaces.
        let can_close = condition == Condition::Open
            && error.kind() != ErrorKind::Interrupted
            && !has_unwritten_rows
            && observers.sync().is_ok();
        let unsaved = |error| unsaved_after(observers, error);
        Ok(match self {
            Self::Nothing => unsaved(error),
            Self::Journal(_) if condition == Condition::Whole => unsaved(error),
            Self::Journal(path) => match can_close.then(|| engine.write(&mut Outlet::nowhere(), cx)) {
                Some(Ok(())) => error.and(format!(
                    "the board is whole, at generation {generation} of {}; repeat the command to go on",
                    display::count(goal)
                )),
                Some(Err(failure)) if is_timed_out => failure,
                Some(Err(_)) | None => error.and(format!(
                    "the run is kept in the board and {}; repeat the command to finish it",
                    path.display()
                )),
            },
            Self::Checkpoints(keeper) => match keeper.checkpoints.saved {
                Some(saved) if !is_timed_out || saved > keeper.first_generation => error.and(format!(
                    "generation {} is saved in {}; repeat the command to go on, with or without --resume",
                    display::count(saved),
                    keeper.checkpoints.path.display()
                )),
                _ => unsaved(error),
            },
        })
    }
}

/// The error of a run that has saved no progress.
pub(super) fn unsaved(error: Error) -> Error {
    match error.kind() {
        ErrorKind::TimeLimit => {
            Error::limit("the time limit ran out before any progress could be saved; raise --time-limit")
        }
        ErrorKind::Interrupted => {
            error.and("nothing new was kept, and the input and any earlier output are as they were")
        }
        _ => error,
    }
}

/// The same for a run that has begun, and whose `observers` may have written something.
fn unsaved_after(observers: &Observers, error: Error) -> Error {
    if error.kind() == ErrorKind::Interrupted && observers.have_written() {
        return error.and(
            "no board was saved; the input and any earlier output are as they were, and the statistics or numbered \
             frames so far are kept",
        );
    }
    unsaved(error)
}
