//! Takes the runs of a sweep in order, and keeps their rows, their means and their census.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    checkpoint::SweepCheckpoint,
    job::{Sweep, SweepGroup, SweepRun, SweepSummary},
    table::SweepTable,
    work::{self, FinishedRuns},
};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::{
        model::mean::Mean,
        objects::census::{self, FirstBy, KindCounts, USUAL_MAX_PERIOD},
    },
    runtime::{context::Context, display, io::Output, memory::Lease, message::message, paths},
};

/// The rows are synced and the census is saved about this often.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Recorder<'a> {
    sweep: &'a Sweep,
    on_run: &'a mut (dyn FnMut(&SweepRun) + Send),
    /// Of a team, only the leader has the files.
    table: Option<SweepTable>,
    checkpoint: Option<PathBuf>,
    census_output: Option<Output>,
    last_save: Instant,
    /// The number of runs that have a row.
    rows: u64,
    /// The number of runs whose objects are counted. After a kill it may be less than `rows`.
    counted_runs: u64,
    groups: Vec<SweepGroup>,
    objects: KindCounts,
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
        let mut recorder = Self {
            _lease: cx
                .memory
                .lease(sweep.groups() * size_of::<SweepGroup>() as u64, "the means of a sweep")?,
            sweep,
            on_run,
            census_output: census.map(|path| census::create_table(path, cx)).transpose()?,
            table: output.map(|path| SweepTable::open(path, cx)).transpose()?,
            checkpoint: output.filter(|path| paths::is_file_target(path)).map(SweepCheckpoint::path_for),
            last_save: Instant::now(),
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
            table.append(&[])?;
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
        let mut first_row = None;
        let kept = table.keep_rows(self.sweep, |run| {
            first_row.get_or_insert(*run);
            self.add_row(run);
        });
        kept.map_err(advise)?;
        let mut saved = None;
        if let Some(first_row) = first_row {
            saved = SweepCheckpoint::load(&path, self.sweep, self.cx).map_err(advise)?;
            if saved.is_none() {
                self.check_first_row(&first_row).map_err(advise)?;
            }
        }
        self.table = Some(table);
        if let Some(saved) = saved.filter(|saved| saved.counted_runs <= self.rows) {
            self.counted_runs = saved.counted_runs;
            self.objects.add_all(&saved.objects)?;
        }
        Ok(())
    }

    /// Without a checkpoint, only making a run again can tell which edges the rows had.
    fn check_first_row(&self, row: &SweepRun) -> Result<()> {
        let compare = |done: FinishedRuns| {
            let ending = &done.endings[0];
            let found = (ending.generation, ending.population, ending.repeat);
            if found == (row.generation, row.population, row.stable_from.zip(row.period)) {
                return Ok(());
            }
            Err(Error::input(
                message!("the first row of the output is not what this sweep gives").and(message!(
                    "were its ",
                    Setting::Edges,
                    " others?"
                )),
            ))
        };
        work::run_all(self.sweep, 0..1, compare, self.cx)
    }

    /// The number of the first run that is still to be made.
    pub fn next_run(&self) -> u64 {
        if self.sweep.wants_census() { self.counted_runs } else { self.rows }
    }

    fn add_row(&mut self, run: &SweepRun) {
        if self.rows.is_multiple_of(self.sweep.seeds) {
            let (size, density) = (run.soup.size, run.soup.density);
            self.groups.push(SweepGroup {
                size,
                rule: run.rule,
                density,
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

    pub fn take(&mut self, done: FinishedRuns) -> Result<()> {
        let end = done.first + done.endings.len() as u64;
        let mut runs = vec![];
        for (ending, number) in
            done.endings.iter().zip(done.first..).filter(|&(_, number)| number >= self.rows)
        {
            let (soup, rule) = self.sweep.start_of(number);
            let (stable_from, period) = ending.repeat.unzip();
            runs.push(SweepRun {
                soup,
                rule,
                generation: ending.generation,
                population: ending.population,
                stable_from,
                period,
            });
        }
        if let Some(table) = &mut self.table {
            table.append(&runs)?;
        }
        for run in &runs {
            self.add_row(run);
        }
        if self.sweep.wants_census() {
            // A census that is only partly added must not be saved.
            let checkpoint = self.checkpoint.take();
            self.objects.add_all(&done.objects)?;
            self.checkpoint = checkpoint;
            self.counted_runs = end;
        }
        self.cx.progress(end as f64, Some(self.sweep.runs() as f64), "runs");
        if self.last_save.elapsed() >= SAVE_INTERVAL { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let (Some(table), Some(path)) = (&mut self.table, &self.checkpoint) else { return Ok(()) };
        table.sync()?;
        let checkpoint = SweepCheckpoint::new(self.sweep, self.counted_runs, self.objects.to_vec());
        checkpoint.save(path, &self.cx.unstoppable())?;
        self.last_save = Instant::now();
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
        if let Some(path) = &self.checkpoint {
            SweepCheckpoint::remove(path, self.cx)?;
        }
        Ok(SweepSummary { groups: self.groups, census })
    }
}
