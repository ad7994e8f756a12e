//! The board on show, and the file that it follows.

use std::{
    fs::{File, Metadata},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, SystemTime},
};

use gigalife::{
    Message, Monitor, Progress, Resources,
    life::{BoardInput, ViewedBoard, Viewer},
};
use serde_json::{Value, json};

use super::{api::rect_json, census::CensusRunner};
use crate::{console::Console, platform, wording::with_flags};

/// How often the file is looked at.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

pub struct Session {
    viewer: Viewer,
    input: BoardInput,
    /// The input's file, if it is a regular one.
    path: Option<PathBuf>,
    /// What the page calls the board.
    name: String,
    reports: Arc<Reports>,
    state: Mutex<State>,
    pub census: CensusRunner,
}

#[derive(Default)]
struct State {
    shown: Option<Shown>,
    /// It counts the boards that have been shown.
    version: u64,
    is_loading: bool,
    /// Why the last load has failed.
    error: Option<String>,
    /// The file as it was when it was last loaded or found missing.
    stamp: Option<Stamp>,
}

struct Shown {
    board: Arc<ViewedBoard>,
    /// The file that it came from, which may have lost its name since.
    file: Option<(File, Stamp)>,
}

/// What tells one file from the next, and a file from itself once it has been written to.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    number: Option<u64>,
    len_bytes: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(metadata: Metadata) -> Self {
        Self {
            number: platform::file_number(&metadata),
            len_bytes: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }

    fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(Metadata::is_file).map(Self::of)
    }
}

impl Shown {
    /// A board is read from its file as it is looked at, so it is lost once another program writes to that.
    fn is_intact(&self) -> bool {
        self.file.as_ref().is_none_or(|(file, stamp)| file.metadata().ok().map(Stamp::of) == Some(*stamp))
    }
}

impl Session {
    /// `path` is the input's, and `unnamed` is what the page calls a board without one.
    pub fn new(
        input: BoardInput,
        path: Option<PathBuf>,
        unnamed: &str,
        mut resources: Resources,
        console: &Arc<Console>,
    ) -> gigalife::Result<Self> {
        let reports = Arc::new(Reports {
            console: console.clone(),
            progress: Mutex::default(),
            warning: Mutex::default(),
        });
        resources.monitor = Some(reports.clone());
        let is_stdin = path.as_deref() == Some(Path::new("-"));
        let name = match path.as_deref().and_then(Path::file_name) {
            _ if is_stdin => "stdin".to_owned(),
            Some(name) => name.display().to_string(),
            None => unnamed.to_owned(),
        };
        Ok(Self {
            viewer: Viewer::new(&resources)?,
            input,
            path: path.filter(|path| !is_stdin && path.is_file()),
            name,
            reports,
            state: Mutex::new(State { is_loading: true, ..State::default() }),
            census: CensusRunner::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// The board on show, if it is that `version`.
    pub fn board(&self, version: u64) -> Option<Arc<ViewedBoard>> {
        let state = self.state();
        let shown = state.shown.as_ref().filter(|shown| state.version == version && shown.is_intact());
        shown.map(|shown| shown.board.clone())
    }

    /// Loads the board, and shows it as soon as it is open.
    pub fn load_first(&self) -> gigalife::Result<()> {
        let loaded = self.open().and_then(|shown| {
            let board = shown.board.clone();
            self.show(shown);
            board.survey().inspect_err(|_| self.state().shown = None)
        });
        self.end_load(&loaded);
        loaded
    }

    /// Loads each new file under the input's name, for ever. The old board stays on show until the new one is verified.
    pub fn follow(&self) {
        let Some(path) = &self.path else { return };
        loop {
            thread::sleep(FOLLOW_INTERVAL);
            let stamp = Stamp::at(path);
            if std::mem::replace(&mut self.state().stamp, stamp) != stamp && stamp.is_some() {
                let loaded = self.open().and_then(|shown| shown.board.survey().map(|()| self.show(shown)));
                self.end_load(&loaded);
            }
        }
    }

    fn open(&self) -> gigalife::Result<Shown> {
        let file = self.path.as_ref().and_then(|path| File::open(path).ok());
        let stamp = file.as_ref().and_then(|file| file.metadata().ok()).map(Stamp::of);
        let mut state = self.state();
        (state.is_loading, state.stamp) = (true, stamp.or(state.stamp));
        state.shown.take_if(|shown| !shown.is_intact());
        drop(state);
        Ok(Shown { board: Arc::new(self.viewer.open(&self.input)?), file: file.zip(stamp) })
    }

    fn show(&self, shown: Shown) {
        let mut state = self.state();
        state.version += 1;
        let old = state.shown.replace(shown);
        // To close a large file that has lost its name can take long.
        drop(state);
        drop(old);
    }

    fn end_load(&self, loaded: &gigalife::Result<()>) {
        self.reports.console.clear();
        *locked(&self.reports.progress) = None;
        let mut state = self.state();
        state.error = loaded.as_ref().err().map(|error| with_flags(&error.message()));
        state.is_loading = false;
    }

    pub fn status(&self) -> Value {
        let state = self.state();
        let board = state.shown.as_ref().filter(|shown| shown.is_intact()).map(|Shown { board, .. }| {
            let facts = board.facts();
            json!({
                "version": state.version,
                "isBounded": facts.size.is_some(),
                "extent": facts.extent.map(rect_json),
                "rule": facts.rule.to_string(),
                "edges": facts.edges.to_string(),
                "chance": facts.chance.map(|own| json!({ "updateRate": own.update_rate, "noise": own.noise })),
                "generation": facts.generation.to_string(),
                "isSurveyed": board.population().is_some(),
                "runsWhole": facts.runs_whole,
            })
        });
        json!({
            "name": self.name,
            "board": board,
            "isLoading": state.is_loading,
            "progress": locked(&self.reports.progress).filter(|_| state.is_loading),
            "isFollowed": self.path.is_some(),
            "isRemoved": self.path.is_some() && state.stamp.is_none() && !state.is_loading,
            "warning": *locked(&self.reports.warning),
            "error": state.error,
        })
    }
}

/// Passes progress and warnings to the terminal, and keeps the latest for the page.
struct Reports {
    console: Arc<Console>,
    progress: Mutex<Option<f64>>,
    warning: Mutex<Option<String>>,
}

impl Monitor for Reports {
    fn progress(&self, progress: Progress) {
        *locked(&self.progress) = fraction_of(progress);
        self.console.progress(progress);
    }

    fn warning_message(&self, message: &Message) {
        *locked(&self.warning) = Some(with_flags(message));
        self.console.warning_message(message);
    }

    fn stop_requested(&self) -> bool {
        self.console.stop_requested()
    }
}

pub fn fraction_of(progress: Progress) -> Option<f64> {
    progress.total.map(|total| progress.done / total)
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
