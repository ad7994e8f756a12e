//! Takes the objects of a search's soups in order, and keeps its census and its checkpoint.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    checkpoint::SearchCheckpoint,
    job::{RareFind, Search, SearchSummary},
    soups::{Position, Soups},
    tally::{self, Tally},
};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::{model::rule::Rule, objects::census::create_table},
    runtime::{
        context::Context,
        display,
        io::{self, Output},
        memory::Lease,
        message::message,
    },
};

const USUAL_SAVE_INTERVAL: Duration = Duration::from_secs(10);
const KINDS: &str = "the kinds of objects";

pub(super) struct Recorder<'a> {
    search: &'a Search,
    rule: Rule,
    on_find: &'a mut (dyn FnMut(&RareFind) + Send),
    /// Of a team, only the leader has the files and the census.
    output: Option<Output>,
    checkpoint_path: Option<PathBuf>,
    so_far: SearchCheckpoint,
    resumed_soups: u64,
    last_save: Instant,
    lease: Lease,
    cx: &'a Context,
}

impl<'a> Recorder<'a> {
    /// Takes the `soups` to the first that is still to be run.
    pub fn open(
        search: &'a Search,
        rule: Rule,
        soups: &mut Soups,
        on_find: &'a mut (dyn FnMut(&RareFind) + Send),
        cx: &'a Context,
    ) -> Result<Self> {
        let output = search.output.as_deref().filter(|_| cx.team.is_leader());
        let mut recorder = Self {
            search,
            rule,
            on_find,
            // This locks the output, and so the checkpoint too.
            output: output.map(|path| create_table(path, cx)).transpose()?,
            checkpoint_path: output.and(search.output_file()).map(SearchCheckpoint::path_for),
            so_far: SearchCheckpoint::new(search, rule),
            resumed_soups: 0,
            last_save: Instant::now(),
            lease: cx.memory.empty_lease().fixed(),
            cx,
        };
        if let Some(path) = recorder.checkpoint_path.clone() {
            cx.guard.check_not_input(&path)?;
            io::clear_partial(&path, cx)?;
            if path.exists() {
                recorder.take_up(&path, soups)?;
            }
        }
        soups.skip_to(search.first, cx)?;
        Ok(recorder)
    }

    fn take_up(&mut self, path: &std::path::Path, soups: &mut Soups) -> Result<()> {
        let advise = |error: Error| match error.kind() {
            ErrorKind::Input => error.and(message!(
                "repeat the ",
                Setting::ThisCall,
                " that made it, or remove it to start afresh"
            )),
            _ => error,
        };
        self.so_far = self.so_far.load_alike(path, self.cx).map_err(advise)?;
        self.lease.resize(Tally::default().bytes_to_add(&self.so_far.kinds), KINDS)?;
        self.resumed_soups = self.counted_soups();
        let position = self.so_far.position;
        if position.next > self.search.end() {
            let counted = display::count(self.resumed_soups);
            let problem =
                message!(path.display(), " has counted {counted} soups, more than ", Setting::Soups);
            return Err(advise(Error::input(problem)));
        }
        soups.skip_to(position.next, self.cx)?;
        if soups.position() != position {
            return Err(advise(Error::input(format!("{} is of a search of other patterns", path.display()))));
        }
        Ok(())
    }

    fn counted_soups(&self) -> u64 {
        self.so_far.position.next.saturating_sub(self.search.first)
    }

    /// Adds the objects of the next soups, which go up to `end`.
    pub fn take(&mut self, tally: Tally, end: Position) -> Result<()> {
        self.lease.resize(self.lease.bytes() + self.so_far.kinds.bytes_to_add(&tally), KINDS)?;
        self.so_far.position = end;
        self.so_far.kinds.add(tally).iter().for_each(&mut *self.on_find);
        self.cx.progress(self.counted_soups() as f64, self.search.soups.map(|soups| soups as f64), "soups");
        let interval = self.search.checkpoint_every.unwrap_or(USUAL_SAVE_INTERVAL);
        if self.last_save.elapsed() >= interval { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        if let Some(path) =
            self.checkpoint_path.as_ref().filter(|_| self.counted_soups() > self.resumed_soups)
        {
            self.so_far.save(path, &self.cx.unstoppable())?;
        }
        self.last_save = Instant::now();
        Ok(())
    }

    /// Saves what can be saved of a search that has failed or was stopped, and says how to go on.
    pub fn stop(&mut self, error: Error) -> Error {
        let is_stopped = matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::TimeLimit);
        match (self.save(), &self.checkpoint_path) {
            (Err(cause), _) if is_stopped => cause,
            (Ok(()), Some(path)) if self.counted_soups() > 0 => {
                let kept =
                    message!(display::count(self.counted_soups()), " soups are kept in ", path.display());
                error.and(kept.and(message!("repeat the ", Setting::ThisCall, " to go on")))
            }
            _ => error,
        }
    }

    /// Writes the census. A search that `has_more` soups keeps its checkpoint, so that it can go on.
    pub fn finish(mut self, has_more: bool) -> Result<SearchSummary> {
        let soups = self.counted_soups();
        if !has_more
            && self.cx.team.is_leader()
            && self.search.soups.map_or(soups == 0, |asked| soups < asked)
        {
            let (soups, first) = (display::count(soups), display::count(self.search.first));
            self.cx.warn(message!(Setting::Patterns, " has only {soups} patterns from number {first} on"));
        }
        if has_more {
            self.save()?;
        }
        let kinds = self.so_far.kinds.to_kinds();
        if let Some(output) = self.output.take() {
            tally::write_table(&kinds, output).map_err(|error| self.stop(error))?;
        }
        if let Some(path) = self.checkpoint_path.as_ref().filter(|_| !has_more) {
            io::remove(path, self.cx)?;
        }
        Ok(SearchSummary { soups, resumed_soups: self.resumed_soups, rule: self.rule, kinds })
    }
}
