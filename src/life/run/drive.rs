//! The loop of a run: pass after pass, with statistics, frames and checkpoints between them.

use std::time::Instant;

use super::{Job, Summary, clock::Clock, period, world::World};
use crate::{
    Error, ErrorKind, Result,
    context::Context,
    display,
    life::{
        Size,
        board::{Meta, Occupancy},
        durable::Checkpoints,
        observe::{Frames, Stats, picture},
        step::{Outlet, Samples, Step},
    },
};

/// The most rows of statistics that are held back at a time.
const MOST_SAMPLES: usize = 4096;

pub(super) struct Drive<'a> {
    pub job: &'a Job,
    pub world: World,
    /// Where the run began, and where this process took it up.
    pub start_generation: u64,
    pub first_generation: u64,
    pub goal: u64,
    pub outlet: Outlet,
    pub stats: Option<Stats>,
    pub frames: Option<Frames>,
    pub checkpoints: Option<Checkpoints>,
    pub clock: Clock,
    /// On the infinite plane, at the start.
    pub first_population: u64,
}

impl Drive<'_> {
    pub fn run(mut self, cx: &Context) -> Result<Summary> {
        // A pass in place is not abandoned at the time limit, since the board must be left whole.
        let timed = cx.until(self.clock.deadline.filter(|_| !self.job.in_place));
        let ended = self.advance(&timed).and_then(|period| Ok((period, self.finish(cx)?)));
        match cx.team.conclude(ended) {
            Ok((period, (occupancy, sketch))) => Ok(self.summary(period, occupancy, sketch)),
            Err(error) => Err(self.stop(error, &cx.unstoppable())),
        }
    }

    /// Takes the board to the goal. Returns the first recurring generation and the period, if they were found.
    fn advance(&mut self, cx: &Context) -> Result<Option<(u64, u64)>> {
        let is_fresh = self.checkpoints.as_ref().is_none_or(|checkpoints| checkpoints.saved.is_none())
            && !matches!(&self.world, World::InPlace(board) if board.goes_on);
        let generation = self.world.generation();
        if self.world.is_whole()
            && (is_fresh
                || generation.checked_sub(1).is_none_or(|before| self.next_stop(before) == generation))
        {
            self.frame(cx)?;
        }
        if self.job.in_place {
            self.sync_stats()?;
        }
        let period =
            self.job.max_period.map(|max_period| self.look_for_period(max_period, cx)).transpose()?.flatten();

        // A bounded board that goes nowhere else still makes a pass of no generations, into the output.
        let mut owes_pass = matches!(self.world, World::Grid(_)) && self.ends_in_outlet();
        while self.world.generation() < self.goal
            || !self.world.is_whole()
            || self.stats.as_ref().is_some_and(Stats::is_empty)
            || owes_pass
        {
            let stop = self.next_stop(self.world.generation());
            let before = self.world.generation();
            self.pass(stop, cx)?;
            if self.world.generation() == stop && stop > before {
                self.frame(cx)?;
            }
            owes_pass = false;
        }
        Ok(period)
    }

    /// The next generation at which the whole board is needed.
    fn next_stop(&self, generation: u64) -> u64 {
        self.frames.as_ref().map_or(self.goal, |_| self.job.frames_every.next(generation, self.goal))
    }

    /// Whether the last pass may write straight to the output, since nothing else reads the final board.
    fn ends_in_outlet(&self) -> bool {
        self.frames.is_none() && !self.draws_sketch()
    }

    fn draws_sketch(&self) -> bool {
        const MOST_CELLS: u64 = 1 << 24;
        self.job.sketch.is_some() && self.world.size().is_none_or(|size| size.cells() <= MOST_CELLS)
    }

    /// The offsets of the generations to count from `from` to `stop`, and how far they can be relied on.
    fn samples(&self, from: u64, stop: u64, with_start: bool) -> (Vec<u64>, u64) {
        let Some(stats) = &self.stats else { return (vec![], stop - from) };
        let due = stats.every.after(from, self.goal).take_while(|&due| due <= stop).take(MOST_SAMPLES);
        let offsets: Vec<_> =
            with_start.then_some(from).into_iter().chain(due).map(|due| due - from).collect();
        let reach = if offsets.len() < MOST_SAMPLES { stop - from } else { offsets[offsets.len() - 1] };
        (offsets, reach)
    }

    fn reporter<'a>(&self, from: u64, cx: &'a Context) -> impl Fn(f64, u64) + Sync + use<'a> {
        let (done, total) =
            ((from - self.first_generation) as f64, (self.goal - self.first_generation) as f64);
        let (size, is_open_ended) = (self.world.size(), self.goal == u64::MAX);
        move |fraction, depth| {
            let (scale, unit) =
                size.map_or((1.0, "generations"), |size| (size.cells() as f64, "cell updates"));
            match depth {
                0 => cx.progress(fraction * scale, Some(scale), "cells"),
                _ => cx.progress(
                    (done + fraction * depth as f64) * scale,
                    (!is_open_ended).then_some(total * scale),
                    unit,
                ),
            }
        }
    }

    fn pass(&mut self, stop: u64, cx: &Context) -> Result<()> {
        let (from, began) = (self.world.generation(), Instant::now());
        cx.check()?;
        let most = match self.clock.next_pass(self.world.size(), cx)? {
            Some(most) => most,
            None if !self.world.is_whole() => 1,
            None => return Err(Error::new(ErrorKind::TimeLimit, "the time limit ran out")),
        };
        let (offsets, reach) = self.samples(from, stop, self.stats.as_ref().is_some_and(Stats::is_empty));
        let (on_progress, is_last) = (self.reporter(from, cx), stop == self.goal && self.ends_in_outlet());
        let mut refuge = self.checkpoints.as_ref().map(Checkpoints::outlet);
        let finale = is_last.then_some(&mut self.outlet);
        let step = Step {
            left: stop - from,
            most: most.min(reach),
            samples: &offsets,
            finale,
            refuge: refuge.as_mut(),
            on_progress: &on_progress,
        };
        let samples = self.world.pass(step, cx)?;
        self.clock.passed(self.world.generation() - from, began.elapsed());
        self.record(&samples, refuge.filter(|refuge| refuge.occupancy.is_some()), cx)
    }

    /// After a pass: its statistics, and a checkpoint if one is due or the pass has filled one.
    fn record(&mut self, samples: &Samples, filled: Option<Outlet>, cx: &Context) -> Result<()> {
        self.stats.iter_mut().try_for_each(|stats| stats.append(samples))?;
        if self.job.in_place {
            self.sync_stats()
        } else if filled.is_some() {
            // The board is nowhere else, so this must not be cut short.
            self.checkpoint(filled, &cx.unstoppable())?;
            let checkpoints = self.checkpoints.as_ref().expect("a refuge comes from checkpoints");
            self.world = World::new(checkpoints.open(&cx.unstoppable())?, self.job.depth, true, cx);
            Ok(())
        } else if self.world.generation() < self.goal && self.clock.is_checkpoint_due(cx)? {
            self.checkpoint(None, &cx.until(None))
        } else {
            Ok(())
        }
    }

    fn sync_stats(&mut self) -> Result<()> {
        self.stats.iter_mut().try_for_each(Stats::sync)
    }

    /// Saves the present generation, unless it is saved already or is the one that the run started from.
    fn checkpoint(&mut self, filled: Option<Outlet>, cx: &Context) -> Result<()> {
        self.sync_stats()?;
        let generation = self.world.generation();
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        if filled.is_some() || generation > checkpoints.saved.unwrap_or(self.first_generation) {
            let mut outlet = filled.unwrap_or_else(|| checkpoints.outlet());
            if outlet.occupancy.is_none() {
                self.world.write(&mut outlet, cx)?;
            }
            outlet.commit()?;
            checkpoints.saved = Some(generation);
        }
        self.clock.checkpointed();
        Ok(())
    }

    fn frame(&mut self, cx: &Context) -> Result<()> {
        self.frames.as_mut().map_or(Ok(()), |frames| frames.add(self.world.board(cx)?, cx))
    }

    /// Advances for as long as the board is not known to repeat. If it does, the goal is brought forward.
    fn look_for_period(&mut self, max_period: u64, cx: &Context) -> Result<Option<(u64, u64)>> {
        // A longer period could not show within the run.
        let max_period = max_period.min(self.goal - self.start_generation);
        loop {
            // A scout goes ahead, and its rows are held back: the run may turn out to end before them.
            let (from, mut rows) = (self.world.generation(), Samples::new());
            let stop = self.next_stop(from);
            let probe_at =
                stop.min(from.saturating_add(period::stride(from - self.first_generation, max_period)));
            let probe_at = from + self.samples(from, probe_at, false).1;
            let mut scout = self.world.try_clone(cx)?;
            while scout.generation() < probe_at {
                let (at, needs_start) =
                    (scout.generation(), rows.is_empty() && self.stats.as_ref().is_some_and(Stats::is_empty));
                let (offsets, on_progress) =
                    (self.samples(at, probe_at, needs_start).0, self.reporter(at, cx));
                rows.extend(
                    scout.pass(
                        Step { on_progress: &on_progress, ..Step::plain(probe_at - at, &offsets) },
                        cx,
                    )?,
                );
            }
            if let Some(period) = period::least_period(&mut scout, max_period, cx)? {
                drop(scout);
                // A run that went on from a later checkpoint would miss the first generation that recurs.
                self.checkpoint(None, &cx.until(None))?;
                self.checkpoints = None;
                let stable_from = period::first_recurring(&mut self.world, probe_at, period, cx)?;
                let end = stable_from.checked_add(period).filter(|&end| end <= self.goal);
                self.goal = end.unwrap_or(self.goal);
                return Ok(end.map(|_| (stable_from, period)));
            }
            self.world = scout;
            self.record(&rows, None, cx)?;
            if probe_at == stop && stop > from {
                self.frame(cx)?;
            }
            if probe_at == self.goal {
                return Ok(None);
            }
        }
    }

    /// Writes the output, and then removes what would let the run go on.
    fn finish(&mut self, cx: &Context) -> Result<(Occupancy, Option<String>)> {
        self.sync_stats()?;
        let mut sketch = None;
        if let Some((columns, lines)) = self.job.sketch.filter(|_| self.draws_sketch()) {
            sketch = Some(picture::sketch(self.world.board(cx)?, columns.into(), lines.into(), cx)?);
        }
        self.frames.take().map_or(Ok(()), |frames| frames.finish(cx))?;
        if self.outlet.occupancy.is_none() {
            self.world.write(&mut self.outlet, cx)?;
        }
        let occupancy = std::mem::replace(&mut self.outlet, Outlet::nowhere()).commit()?;
        self.job.checkpointed_output().map_or(Ok(()), |output| Checkpoints::remove(output, cx))?;
        Ok((occupancy, sketch))
    }

    /// Saves what can be saved of a run that has failed or was stopped, and says how to go on.
    fn stop(mut self, error: Error, cx: &Context) -> Error {
        let (generation, is_stop) =
            (self.world.generation(), matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::TimeLimit));
        let is_timed_out = error.kind() == ErrorKind::TimeLimit;
        self.outlet = Outlet::nowhere();
        if let World::InPlace(board) = &mut self.world {
            let (journal, goal) = (board.journal_name(), display::count(self.goal));
            return match (board.is_marked(), is_timed_out) {
                (false, _) => unsaved(error),
                (true, false) => error.and(format!(
                    "the run is kept in the board and {journal}; repeat the command to finish it"
                )),
                (true, true) => board.close(cx).err().unwrap_or_else(|| {
                    error.and(format!(
                        "the board is whole, at generation {} of {goal}; repeat the command to go on",
                        display::count(generation)
                    ))
                }),
            };
        }
        if is_stop
            && self.checkpoints.is_some()
            && let Err(failure) = cx.team.conclude(self.checkpoint(None, cx))
        {
            return failure;
        }
        let flag = if self.job.max_period.is_some() { "" } else { " with --resume" };
        match self
            .checkpoints
            .as_ref()
            .and_then(|checkpoints| Some((checkpoints.path.display(), checkpoints.saved?)))
        {
            Some((_, saved)) if is_timed_out && saved == self.first_generation => unsaved(error),
            Some((path, saved)) => error.and(format!(
                "generation {} is saved in {path}; repeat the command{flag} to go on",
                display::count(saved)
            )),
            None => unsaved(error),
        }
    }

    fn summary(self, period: Option<(u64, u64)>, occupancy: Occupancy, sketch: Option<String>) -> Summary {
        let (Meta { rule, edges, generation, soup, .. }, size) = (self.world.meta(), self.world.size());
        let cells = size.map_or(self.first_population.midpoint(occupancy.population), Size::cells);
        Summary {
            generation,
            population: occupancy.population,
            size,
            rule,
            edges,
            bounds: occupancy.bounds(),
            seed: soup.map(|(seed, _)| seed),
            density: soup.map(|(_, density)| density),
            period: period.map(|(_, period)| period),
            stable_from: period.map(|(stable_from, _)| stable_from),
            cell_updates: cells as f64 * (generation - self.first_generation) as f64,
            sketch,
        }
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
