//! The loop of a run: a pass, its rows of statistics, a checkpoint if one is due, and a frame.

use std::{mem, time::Instant};

use super::{
    clock::Clock, job::Summary, observers::Observers, pace::Pace, progress::RunProgress, saver::Saver,
};
use crate::{
    Error, ErrorKind, Result,
    life::{
        engine::Step,
        objects::settle::{FoundRepeat, PeriodSearch, Repeat, SearchedRun, why_unsettled},
        store::{BoardWriter, Condition, Exits, StoredBoard},
    },
    runtime::context::Context,
};

/// A run that is ready for its first pass.
pub(super) struct Started {
    pub board: StoredBoard,
    pub search: Option<PeriodSearch>,
    /// Whether it deserves a warning if the run reaches its goal without a repeat.
    pub must_settle: bool,
    pub run: ActiveRun,
}

/// All that goes on around the board.
pub(super) struct ActiveRun {
    pub goal: u64,
    pub output: BoardWriter,
    pub observers: Observers,
    pub saver: Saver,
    pub clock: Clock,
    pub progress: RunProgress,
    /// This has no deadline.
    pub cx: Context,
}

impl Started {
    /// Takes the board to its goal and writes it. If that fails, it saves what it can.
    pub fn run_to_end(self) -> Result<Summary> {
        let Self { mut board, search, must_settle, mut run } = self;
        let (limit, start) = (run.goal, search.as_ref().map_or(0, PeriodSearch::first_generation));
        let ended = run.advance(&mut board, search).and_then(|repeat| {
            if must_settle && repeat.is_none() {
                run.cx.warn(why_unsettled(&mut board, run.goal - start, run.goal < limit, &run.cx)?);
            } else if repeat.is_some_and(|repeat| repeat.period == u64::MAX) {
                run.cx.warn("the objects' common period is 2^64 - 1 or more, so none is reported");
            }
            run.finish(&mut board, repeat)
        });
        run.cx.team.end_together(ended).map_err(|error| {
            run.give_up_output(&error, &mut board);
            run.saver.stop(error, &mut board, &mut run.observers, run.goal, &run.cx)
        })
    }
}

impl ActiveRun {
    /// Takes the board to the goal, which a `search` may bring forward. Returns the repeat that it has found.
    fn advance(&mut self, board: &mut StoredBoard, search: Option<PeriodSearch>) -> Result<Option<Repeat>> {
        let repeat = match search {
            Some(search) if search.may_overshoot() && !self.observers.can_go_back() => {
                let repeat = self.search_on_a_copy(board, search)?;
                self.ready_for_pass(board)?;
                repeat
            }
            Some(search) => {
                self.ready_for_pass(board)?;
                self.search_as_it_goes(board, search)?
            }
            None => {
                self.ready_for_pass(board)?;
                None
            }
        };
        // Even at the goal, a pass of no generations can count the board, or take it to the output. The last pass may
        // write straight to that, unless something else reads the final board.
        let ends_in_output = !self.observers.need_final_board();
        if board.condition() == Condition::Torn || self.observers.need_starting_counts() || ends_in_output {
            self.pass_and_record(board, ends_in_output)?;
        }
        self.passes_to_goal(board, ends_in_output)?;
        Ok(repeat)
    }

    fn passes_to_goal(&mut self, board: &mut StoredBoard, ends_in_output: bool) -> Result<()> {
        while board.generation() < self.goal {
            self.pass_and_record(board, ends_in_output)?;
        }
        Ok(())
    }

    fn pass_and_record(&mut self, board: &mut StoredBoard, ends_in_output: bool) -> Result<()> {
        let from = board.generation();
        let stop = self.observers.next_stop(from, self.goal);
        let mut checkpoint = self.saver.checkpoint_writer(from, &self.cx);
        self.make_pass(board, stop, stop == self.goal && ends_in_output, checkpoint.as_mut())?;
        self.record(board, checkpoint.filter(BoardWriter::has_board))
    }

    /// Drops the unfinished output, which frees its disk and its memory for a checkpoint. If the last pass has gone there
    /// and failed, it is made again, so that the checkpoint gets the final board.
    fn give_up_output(&mut self, error: &Error, board: &mut StoredBoard) {
        let was_begun = !mem::replace(&mut self.output, BoardWriter::nowhere()).is_unstarted();
        board.take_back_from_output();
        let was_stopped = matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::TimeLimit);
        let goes_on = was_begun && !was_stopped && self.saver.can_checkpoint() && !self.observers.hold_rows();
        if self.cx.team.all_gather(Ok(goes_on)).is_ok_and(|all| !all.contains(&false)) {
            let made = self.passes_to_goal(board, false);
            // The first error is the one to report, and says how far the checkpoint has come.
            let _ = self.cx.team.end_together(made);
        }
    }

    /// The context for work on a board at `generation`. A run that has come to its goal is finished whatever the time, and
    /// a pass in place is never abandoned, since it must leave a whole board.
    fn context_at(&self, generation: u64) -> Context {
        let is_timed = generation < self.goal && !matches!(self.saver, Saver::Journal(_));
        self.cx.until(self.clock.deadline.filter(|_| is_timed))
    }

    /// Shows the board to the observers, and makes their records last if the next pass needs that.
    fn ready_for_pass(&mut self, board: &mut StoredBoard) -> Result<()> {
        if board.condition() != Condition::Torn {
            let cx = &self.context_at(board.generation());
            self.observers.show(board, self.goal, cx)?;
        }
        self.saver.before_pass(&mut self.observers)
    }

    /// Makes one pass towards `stop`, as long as the clock allows. The observers hold its counts back.
    fn make_pass(
        &mut self,
        board: &mut StoredBoard,
        stop: u64,
        is_last_stop: bool,
        checkpoint: Option<&mut BoardWriter>,
    ) -> Result<()> {
        let from = board.generation();
        let cx = &self.context_at(from);
        let wanted = self.observers.wanted(from, stop, self.goal);
        let is_fixed = stop == from || board.condition() == Condition::Torn;
        let most = if is_fixed { u64::MAX } else { self.next_depth(board, stop, &wanted.offsets, cx)? };
        let began = Instant::now();
        cx.check()?;
        self.saver.reserve_rows(wanted.offsets.len(), &mut self.observers)?;
        let on_progress = &self.progress.reporter(board, self.goal, self.saver.saved_by_stop(from), cx);
        let step =
            Step { left: stop - from, most: most.min(wanted.reach), samples: &wanted.offsets, on_progress };
        let exits = Exits { output: is_last_stop.then_some(&mut self.output), checkpoint };
        let samples = board.advance_towards(exits, step, cx)?;
        self.progress.note(&samples);
        self.observers.hold(samples);
        self.clock.passed(board.generation() - from, began.elapsed());
        Ok(())
    }

    /// The most generations that the clock allows a pass towards `stop`, which will count these `samples`.
    fn next_depth(
        &mut self,
        board: &mut StoredBoard,
        stop: u64,
        samples: &[u64],
        cx: &Context,
    ) -> Result<u64> {
        // A search may look past the goal.
        let left = self.goal.max(stop) - board.generation();
        board.prepare_for(stop - board.generation(), cx)?;
        if board.waits_on_disk(cx) {
            self.clock.board_is_on_disk();
        }
        let size = board.size();
        let first_pace = |pass_seconds| match size {
            Some(size) => Pace::of(board, size, (left, samples), pass_seconds, &self.saver, cx),
            None => Ok(Pace::default()),
        };
        let most = self.clock.next_pass(left, first_pace, cx)?;
        // The engine for the infinite plane comes back often enough by itself.
        Ok(if size.is_some() { most } else { u64::MAX })
    }

    /// Writes the rows that are held back, saves the board if that is due or a pass has `filled` a checkpoint, and shows
    /// it to the observers.
    fn record(&mut self, board: &mut StoredBoard, filled: Option<BoardWriter>) -> Result<()> {
        self.observers.write_held_rows()?;
        if let Some(filled) = filled {
            let began = Instant::now();
            self.saver.take_over(filled, board, &mut self.observers, &self.cx)?;
            self.clock.pass_saved(began.elapsed());
        } else if board.generation() < self.goal && self.clock.is_checkpoint_due(&self.cx)? {
            self.saver.save(board, &mut self.observers, &self.cx)?;
            self.clock.checkpointed();
        }
        self.ready_for_pass(board)
    }

    /// Finds the end of the run before it begins, since it might else pass the end and record what cannot be taken back.
    fn search_on_a_copy(
        &mut self,
        board: &mut StoredBoard,
        mut search: PeriodSearch,
    ) -> Result<Option<Repeat>> {
        let cx = &self.cx.until(self.clock.deadline);
        let saved = self.saver.saved_by_stop(board.generation());
        let mut pass = |copy: &mut StoredBoard, generations| {
            let on_progress = &self.progress.reporter(copy, self.goal, saved, cx);
            copy.advance(Step { on_progress, ..Step::plain(generations, &[]) }, cx).map(drop)
        };
        let found = search.run(&mut board.try_clone(cx)?, &mut pass, cx)?;
        let Some(FoundRepeat { repeat, later }) = found else {
            return self.end_by(search.limit(), board).map(|()| None);
        };
        // The checkpoint of a run that searched as it went may lie past the end.
        if board.generation() > repeat.end {
            *board = later;
            self.saver.freeze();
        }
        self.end_at(repeat, board)
    }

    fn search_as_it_goes(
        &mut self,
        board: &mut StoredBoard,
        mut search: PeriodSearch,
    ) -> Result<Option<Repeat>> {
        let cx = &self.cx.until(self.clock.deadline);
        let found = search.run(board, self, cx).inspect_err(|_| {
            // A checkpoint should not lie past a generation that recurs.
            if search.rewind(board) {
                self.observers.drop_held_rows();
            }
        })?;
        let Some(FoundRepeat { repeat, later }) = found else {
            return self.end_by(search.limit(), board).map(|()| None);
        };
        let repeat = self.end_at(repeat, board)?;
        if self.observers.have_seen(later.generation()) {
            *board = later;
        }
        Ok(repeat)
    }

    /// Brings the goal forward to the end of `repeat`, unless that lies past it.
    fn end_at(&mut self, repeat: Repeat, board: &StoredBoard) -> Result<Option<Repeat>> {
        self.progress.went_back_to(board.generation());
        if repeat.end > self.goal {
            return Ok(None);
        }
        self.bring_goal_forward(repeat.end).map(|()| Some(repeat))
    }

    /// The same for the `limit` of a search that has found nothing.
    fn end_by(&mut self, limit: u64, board: &StoredBoard) -> Result<()> {
        if limit >= self.goal {
            return Ok(());
        }
        self.progress.went_back_to(board.generation());
        self.bring_goal_forward(limit)
    }

    fn bring_goal_forward(&mut self, goal: u64) -> Result<()> {
        self.goal = goal;
        self.observers.go_back_to(goal)
    }

    /// Writes the output, whatever the time limit.
    fn finish(&mut self, board: &mut StoredBoard, repeat: Option<Repeat>) -> Result<Summary> {
        let cx = &self.cx;
        let mut summary = Summary::of(board, repeat, cx);
        self.observers.finish(board, &mut summary, cx)?;
        if !self.output.has_board() {
            board.write(&mut self.output, cx)?;
        }
        let occupancy = mem::replace(&mut self.output, BoardWriter::nowhere()).commit()?;
        self.saver.finish(cx)?;
        self.observers.remove_frame_log(cx)?;
        let cell_updates = self.progress.cell_updates(summary.size, summary.generation, occupancy.population);
        Ok(Summary { population: occupancy.population, bounds: occupancy.bounds(), cell_updates, ..summary })
    }
}

impl SearchedRun for ActiveRun {
    fn pass(&mut self, board: &mut StoredBoard, generations: u64) -> Result<()> {
        self.make_pass(board, board.generation() + generations, false, None)
    }

    fn reach(&self, from: u64, limit: u64) -> u64 {
        self.observers.wanted(from, self.observers.next_stop(from, limit), limit).reach
    }

    fn goes_on(&mut self, board: &mut StoredBoard) -> Result<()> {
        self.record(board, None)
    }

    /// A run that went on from a later checkpoint would have to go back to its start, so this one is the last.
    fn went_back(&mut self, board: &mut StoredBoard) -> Result<()> {
        self.observers.drop_held_rows();
        self.saver.save(board, &mut self.observers, &self.cx)?;
        self.saver.freeze();
        Ok(())
    }
}
