//! Takes the runs of a sweep in order, and keeps their rows, their means, their census and their statistics.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    checkpoint::SweepCheckpoint,
    job::{Sweep, SweepGroup, SweepRun, SweepSummary},
    measured::{self, MeasuredRuns},
    stats::SweepStats,
    table::SweepTable,
};
use crate::{
    Error, ErrorKind, Message, Result, Setting,
    life::{
        model::mean::Mean,
        objects::census::{self, FirstBy, KindCounts, USUAL_MAX_PERIOD},
    },
    runtime::{
        context::Context,
        display,
        io::{self, Output},
        memory::Lease,
        message::message,
        paths,
    },
};

/// The rows are synced and the checkpoint is saved about this often, or after so many times the time that it took.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
const INTERVAL_IN_SAVES: u32 = 20;

pub(super) struct Recorder<'a> {
    sweep: &'a Sweep,
    on_run: &'a mut (dyn FnMut(&SweepRun) + Send),
    /// Of a team, only the leader has the files.
    table: Option<SweepTable>,
    checkpoint: Option<PathBuf>,
    census_output: Option<Output>,
    stats_output: Option<Output>,
    next_save: Instant,
    /// The number of runs that have a row.
    rows: u64,
    /// The number of runs whose objects are counted. After a kill it may be less than `rows`.
    counted_runs: u64,
    groups: Vec<SweepGroup>,
    objects: KindCounts,
    /// Of a team, only the leader has these.
    stats: Option<SweepStats>,
    cx: &'a Context,
    _lease: Lease,
}

impl<'a> Recorder<'a> {
    pub fn open(
        sweep: &'a Sweep,
        on_run: &'a mut (dyn FnMut(&SweepRun) + Send),
        cx: &'a Context,
    ) -> Result<Self> {
        let output = sweep.output.as_deref().filter(|_| cx.team.is_leader());
        let census = sweep.census.as_deref().filter(|_| cx.team.is_leader());
        let stats = sweep.stats.as_deref().filter(|_| cx.team.is_leader());
        stats.inspect(|path| io::warn_unless_csv(path, Setting::Stats, cx));
        let mut recorder = Self {
            _lease: cx
                .memory
                .lease(sweep.groups() * size_of::<SweepGroup>() as u64, "the means of a sweep")?,
            sweep,
            on_run,
            census_output: census.map(|path| census::create_table(path, cx)).transpose()?,
            stats: (sweep.wants_stats() && cx.team.is_leader())
                .then(|| SweepStats::new(sweep, cx))
                .transpose()?,
            stats_output: stats.map(|path| Output::create(path, cx)).transpose()?,
            table: output.map(|path| SweepTable::open(path, cx)).transpose()?,
            checkpoint: output.filter(|path| paths::is_file_target(path)).map(SweepCheckpoint::path_for),
            next_save: Instant::now(),
            rows: 0,
            counted_runs: 0,
            groups: Vec::with_capacity(sweep.groups() as usize),
            objects: KindCounts::new(None, cx),
            cx,
        };
        // A checkpoint marks the rows of an unfinished sweep, which no command replaces unasked.
        if sweep.resume || recorder.checkpoint.as_ref().is_some_and(|path| path.exists()) {
            recorder.take_up()?;
        }
        // Old rows go before the checkpoint that describes them does.
        if let Some(table) = &mut recorder.table {
            table.append(sweep, 0, &[])?;
        }
        recorder.save()?;
        Ok(recorder)
    }

    fn take_up(&mut self) -> Result<()> {
        let (Some(mut table), Some(path)) = (self.table.take(), self.checkpoint.clone()) else {
            return Ok(());
        };
        let sweep = self.sweep;
        let advise = |error: Error| match error.kind() {
            ErrorKind::Input => error.and(message!(
                "repeat the ",
                Setting::ThisCall,
                " that made the rows, or remove ",
                sweep.output.as_deref().unwrap_or(&path).display(),
                " to start afresh"
            )),
            _ => error,
        };
        let mut first_row: Option<(u64, SweepRun)> = None;
        let has_chance = |run: &SweepRun| run.update_rate < 1.0 || run.noise > 0.0;
        let kept = table.keep_rows(self.sweep, |run| {
            if first_row.is_none_or(|(_, first)| !has_chance(&first) && has_chance(run)) {
                first_row = Some((self.rows, *run));
            }
            self.add_row(run);
        });
        kept.map_err(advise)?;
        let mut saved = None;
        if let Some((number, first_row)) = first_row {
            saved = SweepCheckpoint::load(&path, self.sweep, self.cx).map_err(advise)?;
            if saved.is_none() {
                self.check_first_row(number, &first_row).map_err(advise)?;
            }
        }
        self.table = Some(table);
        saved.map_or(Ok(()), |saved| self.take_up_sums(saved))
    }

    /// Takes the census and the statistics that were `saved`. Both go on from the same run, or else from the first.
    fn take_up_sums(&mut self, saved: SweepCheckpoint) -> Result<()> {
        let stats = saved.stats.filter(|stats| stats.fits(self.sweep) && stats.runs <= self.rows);
        let stats_runs = stats.as_ref().map_or(0, |stats| stats.runs);
        let counted_runs = if saved.counted_runs <= self.rows { saved.counted_runs } else { 0 };
        if self.sweep.wants_census() && self.sweep.wants_stats() && stats_runs != counted_runs {
            return Ok(());
        }
        if counted_runs > 0 {
            self.counted_runs = counted_runs;
            self.objects.add_all(&saved.objects)?;
        }
        self.stats.as_mut().zip(stats).map_or(Ok(()), |(own, stats)| own.take_up(self.sweep, stats))
    }

    /// Without a checkpoint, only making a run again can tell which edges and noise seed the rows had. That is the first
    /// run with chance, or else the first of all.
    fn check_first_row(&self, number: u64, row: &SweepRun) -> Result<()> {
        let compare = |done: MeasuredRuns| {
            let ending = &done.finished.endings[0];
            let found = (ending.generation, ending.population, ending.repeat);
            if found == (row.generation, row.population, row.stable_from.zip(row.period)) {
                return Ok(());
            }
            let which = if number == 0 { "the first row".into() } else { format!("row {}", number + 1) };
            let settings =
                [Setting::Edges].into_iter().chain(self.sweep.has_chance().then_some(Setting::NoiseSeed));
            Err(Error::input(message!("{which} of the output is not what this sweep gives").and(message!(
                "were its ",
                Message::any_of(settings),
                " others?"
            ))))
        };
        measured::run_all(self.sweep, number..number + 1, compare, self.cx)
    }

    /// The number of the first run that is still to be made.
    pub fn next_run(&self) -> u64 {
        let without_stats = if self.sweep.wants_census() { self.counted_runs } else { self.rows };
        self.stats.as_ref().map_or(without_stats, |stats| stats.runs)
    }

    fn add_row(&mut self, run: &SweepRun) {
        if self.rows.is_multiple_of(self.sweep.seeds) {
            let (size, density) = (run.soup.size, run.soup.density);
            self.groups.push(SweepGroup {
                size,
                rule: run.rule,
                density,
                update_rate: run.update_rate,
                noise: run.noise,
                population: Mean::default(),
                stable_from: Mean::default(),
            });
        }
        let group = &mut self.groups[(self.rows / self.sweep.seeds) as usize];
        group.population.add(run.population as f64);
        if let Some(stable_from) = run.stable_from {
            group.stable_from.add(stable_from as f64);
        }
        self.rows += 1;
        (self.on_run)(run);
    }

    pub fn take(&mut self, MeasuredRuns { finished: done, populations }: MeasuredRuns) -> Result<()> {
        let end = done.first + done.endings.len() as u64;
        let mut runs = vec![];
        for (ending, number) in
            done.endings.iter().zip(done.first..).filter(|&(_, number)| number >= self.rows)
        {
            runs.push(self.sweep.run_of(number, ending.generation, ending.population, ending.repeat));
        }
        if let Some(table) = &mut self.table {
            table.append(self.sweep, self.rows, &runs)?;
        }
        for run in &runs {
            self.add_row(run);
        }
        // Sums that are only partly added must not be saved.
        let checkpoint = self.checkpoint.take();
        if self.sweep.wants_census() {
            self.objects.add_all(&done.objects)?;
            self.counted_runs = end;
        }
        if let Some(stats) = &mut self.stats {
            populations.iter().try_for_each(|populations| stats.add(self.sweep, populations))?;
        }
        self.checkpoint = checkpoint;
        self.cx.progress(end as f64, Some(self.sweep.runs() as f64), "runs");
        if Instant::now() >= self.next_save { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let (Some(table), Some(path)) = (&mut self.table, &self.checkpoint) else { return Ok(()) };
        table.sync()?;
        let began = Instant::now();
        let stats = self.stats.as_ref().map(|stats| stats.saved(self.sweep));
        let checkpoint = SweepCheckpoint::new(self.sweep, self.counted_runs, self.objects.to_vec(), stats);
        checkpoint.save(path, &self.cx.unstoppable())?;
        self.next_save = Instant::now() + SAVE_INTERVAL.max(INTERVAL_IN_SAVES * began.elapsed());
        Ok(())
    }

    /// Saves what can be saved of a sweep that has failed or was stopped, and says how to go on.
    pub fn stop(&mut self, error: Error) -> Error {
        // After a failure, a second one most likely has the same cause.
        let _ = self.save();
        match (&self.table, error.kind()) {
            (Some(SweepTable::File(file)), ErrorKind::Interrupted | ErrorKind::Io | ErrorKind::Limit) => {
                error.and(message!(display::count(self.rows), " runs are kept in ", file.name()).and(
                    message!(
                        "repeat the ",
                        Setting::ThisCall,
                        " to go on, with or without ",
                        Setting::Resume
                    ),
                ))
            }
            _ => error,
        }
    }

    pub fn finish(mut self) -> Result<SweepSummary> {
        self.save()?;
        let unsettled = self.rows - self.groups.iter().map(|group| group.stable_from.count()).sum::<u64>();
        if self.sweep.until_settled && unsettled > 0 {
            self.cx.warn(
                message!(
                    display::count(unsettled),
                    " of the runs met their limit before they settled, and have no stable_from"
                )
                .and(message!("raise it with ", Setting::SweepGenerations)),
            );
        }
        let census = self.sweep.wants_census().then(|| self.objects.finish(USUAL_MAX_PERIOD, self.cx));
        if let Some((census, output)) = census.as_ref().zip(self.census_output) {
            census.write(output, FirstBy::Seed)?;
        }
        if let Some((stats, output)) = self.stats.as_ref().zip(self.stats_output) {
            stats.write(self.sweep, output)?;
        }
        if let Some(path) = &self.checkpoint {
            SweepCheckpoint::remove(path, self.cx)?;
        }
        Ok(SweepSummary { groups: self.groups, census, stats: self.stats.map(|stats| stats.groups) })
    }
}
