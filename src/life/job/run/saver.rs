//! How a run's progress outlives its process, and what a run that stops can say of it.

use std::path::PathBuf;

use super::{observers::Observers, rescue::Rescue};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::store::{BoardWriter, Condition, StoredBoard, checkpoint::Checkpoints},
    runtime::{context::Context, display, io, message::message},
};

pub(super) enum Saver {
    Nothing,
    /// Only the final board is saved, and only if the output cannot take it.
    FinalBoard(Rescue),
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

impl Checkpointer {
    /// The generation that a crash would leave.
    fn safe_generation(&self) -> u64 {
        self.checkpoints.saved.unwrap_or(self.first_generation)
    }
}

impl Saver {
    /// A checkpoint for a board that would otherwise wait in scratch, after a pass from generation `from`.
    pub fn checkpoint_writer(&self, from: u64, cx: &Context) -> Option<BoardWriter> {
        let Self::Checkpoints(checkpointer) = self else { return None };
        let may_save = !checkpointer.is_frozen && from >= checkpointer.first_generation;
        // The board is then nowhere else, so its file must not be cut short.
        may_save.then(|| checkpointer.checkpoints.writer(&cx.unstoppable()))
    }

    /// Whether it would save a later board as a checkpoint.
    pub fn can_checkpoint(&self) -> bool {
        matches!(self, Self::Checkpoints(checkpointer) if !checkpointer.is_frozen)
    }

    /// The generation that a run with checkpoints would go on from, if it were stopped with its board at `generation`.
    pub fn saved_by_stop(&self, generation: u64) -> Option<u64> {
        let Self::Checkpoints(checkpointer) = self else { return None };
        let saved = checkpointer.safe_generation();
        Some(if checkpointer.is_frozen { saved } else { saved.max(generation) })
    }

    /// Syncs the records, if the next pass will be saved as it is made.
    pub fn before_pass(&self, observers: &mut Observers) -> Result<()> {
        if let Self::Journal(_) = self { observers.sync() } else { Ok(()) }
    }

    /// Takes the space for so many rows of statistics before a pass, if that cannot be made a second time.
    pub fn reserve_rows(&self, rows: usize, observers: &mut Observers) -> Result<()> {
        if let Self::Journal(_) = self { observers.reserve_rows(rows) } else { Ok(()) }
    }

    /// Saves the present generation, unless that or a later one is safe already.
    pub fn save(&mut self, board: &mut StoredBoard, observers: &mut Observers, cx: &Context) -> Result<()> {
        observers.sync()?;
        if let Self::Checkpoints(checkpointer) = self
            && !checkpointer.is_frozen
            && board.generation() > checkpointer.safe_generation()
        {
            let mut writer = checkpointer.checkpoints.writer(cx);
            board.write(&mut writer, cx)?;
            writer.commit()?;
            checkpointer.checkpoints.saved = Some(board.generation());
        }
        Ok(())
    }

    /// Commits a [checkpoint](Self::checkpoint_writer) that a pass has filled, and goes on from the board in it.
    pub fn take_over(
        &mut self,
        filled: BoardWriter,
        board: &mut StoredBoard,
        observers: &mut Observers,
        cx: &Context,
    ) -> Result<()> {
        let Self::Checkpoints(checkpointer) = self else { return Ok(()) };
        // After a failure here, there is no board left to save.
        checkpointer.is_frozen = true;
        observers.sync()?;
        filled.commit()?;
        checkpointer.checkpoints.saved = Some(board.generation());
        board.go_on_from(checkpointer.checkpoints.open(&cx.unstoppable())?);
        checkpointer.is_frozen = false;
        Ok(())
    }

    /// Saves no more checkpoints.
    pub fn freeze(&mut self) {
        if let Self::Checkpoints(checkpointer) = self {
            checkpointer.is_frozen = true;
        }
    }

    /// Removes what would let the run go on, once the output is written.
    pub fn finish(&mut self, cx: &Context) -> Result<()> {
        self.freeze();
        match self {
            Self::Checkpoints(checkpointer) => checkpointer.checkpoints.remove(cx),
            Self::Journal(path) => io::remove_and_sync(path, cx),
            Self::Nothing | Self::FinalBoard(_) => Ok(()),
        }
    }

    /// Saves what can be saved of a run that has failed or was stopped, and says how to go on.
    pub fn stop(
        &mut self,
        error: Error,
        board: &mut StoredBoard,
        observers: &mut Observers,
        goal: u64,
        cx: &Context,
    ) -> Error {
        let cx = &cx.unstoppable();
        let is_timed_out = error.kind() == ErrorKind::TimeLimit;
        let is_interrupted = error.kind() == ErrorKind::Interrupted;
        if let Self::Checkpoints(_) = self {
            match self.save_last(board, observers, cx) {
                Err(failure) if is_timed_out || is_interrupted => return failure,
                // After a failure, a second one most likely has the same cause.
                _ => {}
            }
        }
        match self {
            Self::Journal(path) if board.condition() != Condition::Whole => {
                // Rows that are held back are only in the last record, which closing the board replaces.
                let can_close = board.condition() == Condition::Open
                    && !is_interrupted
                    && !observers.hold_rows()
                    && observers.sync().is_ok();
                match can_close.then(|| board.write(&mut BoardWriter::nowhere(), cx)) {
                    Some(Ok(())) => error.and(
                        message!(
                            "the board is whole, at generation ",
                            display::count(board.generation()),
                            " of ",
                            display::count(goal)
                        )
                        .and(message!("repeat the ", Setting::ThisCall, " to go on")),
                    ),
                    Some(Err(failure)) if is_timed_out => failure,
                    Some(Err(_)) | None => error.and(
                        message!("the run is kept in the board and ", path.display()).and(message!(
                            "repeat the ",
                            Setting::ThisCall,
                            " to finish it"
                        )),
                    ),
                }
            }
            Self::Checkpoints(checkpointer) => match checkpointer.checkpoints.saved {
                Some(saved) if !is_timed_out || saved > checkpointer.first_generation => error.and(
                    message!(
                        "generation ",
                        display::count(saved),
                        " is saved in ",
                        checkpointer.checkpoints.path.display()
                    )
                    .and(message!(
                        "repeat the ",
                        Setting::ThisCall,
                        " to go on, with or without ",
                        Setting::Resume
                    )),
                ),
                _ => unsaved_after(observers, error),
            },
            Self::FinalBoard(rescue) => rescue.keep(unsaved_after(observers, error), board, goal, cx),
            Self::Nothing | Self::Journal(_) => unsaved_after(observers, error),
        }
    }

    /// Saves a run that has stopped, if all ranks can. A checkpoint must not get ahead of the statistics.
    fn save_last(&mut self, board: &mut StoredBoard, observers: &mut Observers, cx: &Context) -> Result<()> {
        let is_frozen = matches!(self, Self::Checkpoints(checkpointer) if checkpointer.is_frozen);
        if cx.team.all_gather(Ok(is_frozen || observers.hold_rows()))?.contains(&true) {
            self.freeze();
        }
        cx.team.end_together(self.save(board, observers, cx))
    }
}

/// The error of a run that has saved no progress.
pub(super) fn unsaved(error: Error) -> Error {
    match error.kind() {
        ErrorKind::TimeLimit => Error::limit(
            message!("the time limit ran out before any progress could be saved")
                .and(message!("raise ", Setting::TimeLimit)),
        ),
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
