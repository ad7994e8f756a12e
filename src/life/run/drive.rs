//! The loop of a run: next stop, pass, observers, checkpoint.

use std::{mem, time::Instant};

use super::{clock::Clock, job::Summary, keeper::Keeper, observers::Observers};
use crate::{
    Progress, Result,
    context::Context,
    display,
    life::{
        Repeat, Simulation, Size,
        board::Meta,
        engine::{Condition, Samples, Step},
        outlet::Outlet,
        rule::Suffix,
        settle::{Probe, Search},
    },
};

pub(super) struct Drive {
    pub simulation: Simulation,
    pub goal: u64,
    pub outlet: Outlet,
    pub observers: Observers,
    pub keeper: Keeper,
    pub clock: Clock,
    pub search: Option<Search>,
    pub repeat: Option<Repeat>,
    /// Whether it deserves a warning if the run reaches its goal without a `repeat`.
    pub must_settle: bool,
    /// These are counted, and wait until the run is known to go that far.
    pub samples: Samples,
    /// Whether another process has brought the run this far.
    pub is_resumed: bool,
    /// The generation at which this process took the run up, and on the infinite plane its population.
    pub first_generation: u64,
    pub first_population: u64,
    /// The work that another process has done on the first pass.
    pub inherited_updates: f64,
    /// The generation and population that were last counted.
    pub last_sample: Option<(u64, u64)>,
}

impl Drive {
    pub fn run(mut self, cx: &Context) -> Result<Summary> {
        self.simulation.cx = self.keeper.context_for_passes(&self.clock, cx);
        let ended = self.advance(cx).and_then(|()| self.finish(cx));
        let error = match cx.team.conclude(ended) {
            Ok(summary) => return Ok(summary),
            Err(error) => error,
        };
        self.outlet = Outlet::nowhere();
        if let Some(search) = &mut self.search
            && search.rewind(&mut self.simulation)
        {
            self.samples.clear();
        }
        let has_unwritten_rows = !self.samples.is_empty();
        Err(self.keeper.stop(
            error,
            &mut self.simulation,
            &mut self.observers,
            self.goal,
            has_unwritten_rows,
        )?)
    }

    /// Takes the board to the goal.
    fn advance(&mut self, cx: &Context) -> Result<()> {
        self.scout()?;
        self.lift_time_limit_at_goal(cx);
        let mut is_torn = self.simulation.engine()?.0.condition() == Condition::Torn;
        match (is_torn, self.is_resumed) {
            (true, _) => {}
            (false, true) => self.observers.show(&mut self.simulation, self.goal)?,
            (false, false) => self.observers.begin(&mut self.simulation)?,
        }
        self.keeper.catch_up(&mut self.observers)?;

        // Even at the goal, a pass of no generations can count the board, or take it to the output.
        let mut owes_pass = is_torn || self.observers.need_starting_counts() || self.ends_in_outlet();
        while owes_pass || self.simulation.generation() < self.goal {
            let from = self.simulation.generation();
            let stop = self.next_stop()?;
            let most = if is_torn || stop == from {
                u64::MAX
            } else {
                self.clock.next_pass(self.simulation.size(), cx)?
            };
            let filled = self.pass(stop, most)?;
            owes_pass = false;
            is_torn = false;
            if self.is_confirmed(cx)? {
                self.lift_time_limit_at_goal(cx);
                self.observers.count(&self.samples)?;
                self.samples.clear();
                self.keep(filled, cx)?;
                if self.simulation.generation() > from {
                    self.observers.show(&mut self.simulation, self.goal)?;
                }
                self.keeper.catch_up(&mut self.observers)?;
            }
        }
        Ok(())
    }

    /// A run that has come to its goal is finished, however long its last frame and its output take.
    fn lift_time_limit_at_goal(&mut self, cx: &Context) {
        if self.simulation.generation() >= self.goal {
            self.simulation.cx = cx.clone();
        }
    }

    /// Finds the end of the run on a copy first, if the run might pass it and record what cannot be taken back.
    fn scout(&mut self) -> Result<()> {
        let must_scout = |search: &mut Search| search.may_overshoot() && !self.observers.can_go_back();
        let Some(search) = self.search.take_if(must_scout) else { return Ok(()) };
        let mut scout = self.simulation.try_clone()?;
        let advance = |scout: &mut Simulation, generations| {
            let on_progress = self.reporter(scout);
            scout.pass(Step { on_progress: &on_progress, ..Step::plain(generations, &[]) }).map(drop)
        };
        if let Some(repeat) = search.run(&mut scout, advance)? {
            self.goal = repeat.end;
            self.repeat = Some(repeat);
            // The checkpoint of a run that did not scout may lie past the end.
            if self.simulation.generation() > repeat.end {
                self.simulation = scout;
                self.first_generation = self.simulation.generation();
                self.keeper.freeze();
                self.observers.go_back_to(repeat.end)?;
            }
        }
        Ok(())
    }

    /// The next generation at which the whole board is needed.
    fn next_stop(&mut self) -> Result<u64> {
        let from = self.simulation.generation();
        let stop = self.observers.next_stop(from, self.goal);
        let Some(search) = &mut self.search else { return Ok(stop) };
        search.next_probe(&mut self.simulation, || self.observers.wanted(from, stop, self.goal).reach)
    }

    /// Whether the last pass may write straight to the output, since nothing else reads the final board. With
    /// checkpoints the board must outlive an output that fails.
    fn ends_in_outlet(&self) -> bool {
        !self.observers.need_final_board()
            && self.search.is_none()
            && !matches!(self.keeper, Keeper::Checkpoints(_))
    }

    /// Makes a pass of at most `most` generations towards `stop`. Returns a checkpoint, if the board went there.
    fn pass(&mut self, stop: u64, most: u64) -> Result<Option<Outlet>> {
        let began = Instant::now();
        let from = self.simulation.generation();
        self.simulation.cx.check()?;
        let mut wanted = self.observers.wanted(from, stop, self.goal);
        if self.samples.is_empty() && self.observers.need_starting_counts() {
            wanted.offsets.insert(0, 0);
        }
        self.keeper.reserve_rows(wanted.offsets.len(), &mut self.observers)?;
        let on_progress = self.reporter(&self.simulation);
        let mut checkpoint = self.keeper.outlet(from).filter(|_| self.search.is_none());
        let is_last = stop == self.goal && self.ends_in_outlet();
        self.samples.extend(self.simulation.pass(Step {
            left: stop - from,
            most: most.min(wanted.reach),
            samples: &wanted.offsets,
            output: is_last.then_some(&mut self.outlet),
            checkpoint: checkpoint.as_mut(),
            on_progress: &on_progress,
        })?);
        if let Some(&(generation, counts)) = self.samples.last() {
            self.last_sample = Some((generation, counts.population));
        }
        self.clock.passed(self.simulation.generation() - from, began.elapsed());
        Ok(checkpoint.filter(Outlet::has_board))
    }

    /// What hears how far the next pass over `board` is.
    fn reporter(&self, board: &Simulation) -> impl Fn(f64, u64) + Sync + use<> {
        let (scale, unit) = match board.size() {
            Some(size) => (size.cells() as f64, "cell updates"),
            None => (1.0, "generations"),
        };
        let from = board.generation();
        let done = (from - self.first_generation) as f64;
        let total = (self.goal < u64::MAX).then_some((self.goal - self.first_generation) as f64 * scale);
        let mut findings = board.findings();
        let counted = self.last_sample.filter(|&(generation, _)| generation == from);
        findings.population = findings.population.or(counted.map(|(_, population)| population));
        let cx = board.cx.clone();
        move |fraction, depth| match depth {
            0 => cx.progress(fraction * scale, Some(scale), "cells"),
            _ => {
                let made = fraction * depth as f64;
                let progress = Progress::new((done + made) * scale, total, unit);
                cx.report(findings.added_to(progress, from, made));
            }
        }
    }

    /// Whether the run is taken to go as far as the board has come.
    fn is_confirmed(&mut self, cx: &Context) -> Result<bool> {
        let Some(search) = &mut self.search else { return Ok(true) };
        match search.probe(&mut self.simulation)? {
            Probe::NotDue => return Ok(false),
            Probe::NoRepeat => {}
            Probe::Never => self.search = None,
            Probe::Repeats { period } => {
                self.go_back(period, cx)?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes a board that repeats back to before it began to, and brings the goal forward.
    fn go_back(&mut self, period: u64, cx: &Context) -> Result<()> {
        let Some(mut search) = self.search.take() else { return Ok(()) };
        let stable = self.simulation.generation();
        search.rewind(&mut self.simulation);
        self.samples.clear();
        // A run that went on from a later checkpoint would have to go back to its start.
        self.keeper.save(&mut self.simulation, &mut self.observers, cx)?;
        self.keeper.freeze();
        let (repeat, board) = search.first_repeat(&mut self.simulation, stable, period)?;
        self.first_generation = self.first_generation.min(self.simulation.generation());
        if repeat.end <= self.goal {
            self.goal = repeat.end;
            self.repeat = Some(repeat);
            self.observers.go_back_to(self.goal)?;
        }
        if self.observers.have_seen(board.generation()) {
            self.simulation = board;
        }
        Ok(())
    }

    /// Saves the board, if a checkpoint is due or the pass has `filled` one.
    fn keep(&mut self, filled: Option<Outlet>, cx: &Context) -> Result<()> {
        if let Some(filled) = filled {
            self.keeper.take_over(filled, &mut self.simulation, &mut self.observers)?;
        } else if self.simulation.generation() < self.goal && self.clock.is_checkpoint_due(cx)? {
            self.keeper.save(&mut self.simulation, &mut self.observers, cx)?;
        } else {
            return Ok(());
        }
        self.clock.checkpointed();
        Ok(())
    }

    /// Writes the output, whatever the time limit.
    fn finish(&mut self, cx: &Context) -> Result<Summary> {
        self.simulation.cx = cx.clone();
        let Meta { rule, topology, generation, soup, .. } = self.simulation.meta();
        let mut summary = Summary {
            generation,
            population: 0,
            size: self.simulation.size(),
            rule,
            edges: topology.edges(),
            topology: Some(Suffix { topology, size: self.simulation.size() }.to_string())
                .filter(|suffix| !suffix.is_empty()),
            bounds: None,
            seed: soup.map(|(seed, _)| seed),
            density: soup.map(|(_, density)| density),
            period: self.repeat.map(|repeat| repeat.period),
            stable_from: self.repeat.map(|repeat| repeat.stable_from),
            cell_updates: 0.0,
            sketch: None,
            fingerprint: None,
            last_pass: self.simulation.findings().last_pass,
        };
        if self.must_settle && self.repeat.is_none() {
            cx.warn(format!(
                "the board has not settled by generation {}; raise the limit with -g or --until",
                display::count(generation)
            ));
        }
        self.observers.finish(&mut self.simulation, &mut summary)?;
        if !self.outlet.has_board() {
            self.simulation.engine()?.0.write(&mut self.outlet, cx)?;
        }
        let occupancy = mem::replace(&mut self.outlet, Outlet::nowhere()).commit(cx)?;
        self.keeper.finish(cx)?;
        self.observers.remove_frame_log(cx)?;
        let cells = summary.size.map_or(self.first_population.midpoint(occupancy.population), Size::cells);
        let cell_updates =
            cells as f64 * (generation - self.first_generation) as f64 - self.inherited_updates;
        Ok(Summary { population: occupancy.population, bounds: occupancy.bounds(), cell_updates, ..summary })
    }
}
