//! What a run is asked to do, and what it reports.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Error, Result, io,
    life::{BoardInput, Edges, Every, Format, Goal, Rect, Rule, Size, durable::Checkpoints},
    paths,
};

/// One run of a board. The fields mirror the flags of `gigalife run`. With a goal of 0 generations it
/// converts a board, or only reads and verifies it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The board to start from.
    pub input: BoardInput,
    /// By default one generation; with a `max_period`, no limit; in place, the goal of an interrupted run.
    pub goal: Option<Goal>,
    /// Where the final board goes: a file, a device, or `-` for standard output.
    pub output: Option<PathBuf>,
    /// The output's format. By default its extension names it; a pipe or a device gets the input's.
    pub to: Option<Format>,
    /// Updates a raw PBM file where it lies, under a journal.
    pub in_place: bool,
    /// Generations in a pass over a bounded board. By default it is chosen from the memory.
    pub depth: Option<u64>,
    /// Saves the board about this often, as the output's name with `.checkpoint` after it.
    pub checkpoint_every: Option<Duration>,
    /// Goes on from the checkpoint, if there is one.
    pub resume: bool,
    /// Saves the run and ends it with [`ErrorKind::TimeLimit`](crate::ErrorKind::TimeLimit) within about this time.
    pub time_limit: Option<Duration>,
    /// A CSV file for population, density, births and deaths.
    pub stats: Option<PathBuf>,
    /// Which generations get a row in `stats`.
    pub stats_every: Every,
    /// A name with `{}` or `{:06}` in it, for a board or a PNG of each frame; or the name of one GIF.
    pub frames: Option<PathBuf>,
    /// Which generations get a frame.
    pub frames_every: Every,
    /// The part of the board that frames show.
    pub frames_crop: Option<Rect>,
    /// The most pixels on a side of a frame.
    pub max_side: u32,
    /// Stops early once the whole board repeats, with a period of at most this.
    pub max_period: Option<u64>,
    /// Asks for [`Summary::sketch`], in at most this many columns and lines.
    pub sketch: Option<(u16, u16)>,
}

/// The final board of a run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// It counts on from the generation that the input records.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// `None` on the infinite plane.
    pub size: Option<Size>,
    /// The rule that it ran under.
    pub rule: Rule,
    /// What lies beyond it.
    pub edges: Edges,
    /// The box around the live cells, if there are any.
    pub bounds: Option<Rect>,
    /// The seed of the soup that it came from.
    pub seed: Option<u64>,
    /// The density of the soup that it came from.
    pub density: Option<f64>,
    /// The least period, if the board was seen to repeat.
    pub period: Option<u64>,
    /// The first generation that recurs, if the board was seen to repeat.
    pub stable_from: Option<u64>,
    /// The work of this call: cells times generations, and on the infinite plane live cells times generations, roughly.
    pub cell_updates: f64,
    /// The board drawn in characters, if that was asked for and the board is small.
    pub sketch: Option<String>,
}

impl Job {
    /// A job that advances `input` by one generation, and only reports on it.
    pub fn new(input: BoardInput) -> Self {
        Self {
            input,
            goal: None,
            output: None,
            to: None,
            in_place: false,
            depth: None,
            checkpoint_every: None,
            resume: false,
            time_limit: None,
            stats: None,
            stats_every: Every::default(),
            frames: None,
            frames_every: Every::default(),
            frames_crop: None,
            max_side: crate::life::observe::picture::DEFAULT_MAX_SIDE,
            max_period: None,
            sketch: None,
        }
    }

    /// The output, if the run keeps checkpoints beside it.
    pub(super) fn checkpointed_output(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|_| self.checkpoint_every.is_some() || self.resume || self.time_limit.is_some())
    }

    /// Whether the job replaces its input, which is at the goal already: a finished command that is run again.
    /// What that run recorded cannot be made a second time.
    pub(super) fn is_repeat(&self, generation: u64, goal: u64) -> bool {
        let replaces = self
            .input
            .path()
            .zip(self.output.as_deref())
            .is_some_and(|(input, output)| paths::same_file(input, output));
        generation == goal && (self.in_place || replaces)
    }

    /// The files that hold the board, at any time.
    fn board_files(&self) -> Vec<PathBuf> {
        let input = self
            .input
            .path()
            .map(|input| if paths::is_standard(input) { Path::new("/dev/stdin") } else { input });
        let named = input.into_iter().chain(self.output.as_deref());
        named
            .flat_map(|path| {
                ["", ".partial", ".checkpoint", ".journal"].map(|suffix| paths::with_suffix(path, suffix))
            })
            .collect()
    }

    /// The files that no frame may replace.
    pub(super) fn own_files(&self) -> Vec<PathBuf> {
        self.board_files().into_iter().chain(self.stats.clone()).collect()
    }

    /// The output's format, unless it follows the input's.
    pub(super) fn output_format(&self) -> Result<Option<Format>> {
        match (self.to, &self.output) {
            (None, Some(path)) if Format::of_name(path).is_none() && paths::is_file_target(path) => {
                Err(Error::options(format!(
                    "the name {} does not tell a board format; give it an extension such as .pbm or .rle, or use --to; for a picture, use `gigalife render`",
                    path.display()
                )))
            }
            (to, path) => Ok(to.or_else(|| Format::of_name(path.as_ref()?))),
        }
    }

    /// Refuses options that contradict each other, before anything is opened.
    pub(super) fn check(&self, is_shared: bool) -> Result<()> {
        let (input, output, stats) = (self.input.path(), self.output.as_deref(), self.stats.as_deref());
        let saves = self.checkpoint_every.is_some() || self.resume || self.time_limit.is_some();
        let stable = self.max_period.is_some();
        let is_board = |path: &Path| self.board_files().iter().any(|board| paths::same_file(path, board));
        let both_on_stdout = stats.is_some_and(paths::is_stdout) && output.is_some_and(paths::is_stdout);
        let is_input = |suffix: &str| {
            input
                .zip(output)
                .is_some_and(|(input, output)| paths::same_file(input, &paths::with_suffix(output, suffix)))
        };
        let faults = [
            (self.depth == Some(0), "--depth must be at least 1"),
            (self.max_period == Some(0), "--max-period must be at least 1"),
            (self.in_place && output.is_some(), "--in-place writes to the input, so it takes no -o"),
            (
                self.in_place && !input.is_some_and(paths::is_file_target),
                "--in-place needs a regular file, not a soup, a pipe or a device",
            ),
            (self.in_place && self.input.crop.is_some(), "--in-place cannot crop the board"),
            (self.to.is_some() && output.is_none(), "--to names the format of the output, so it needs -o"),
            (
                saves && !self.in_place && !output.is_some_and(paths::is_file_target),
                "--checkpoint-every, --resume and --time-limit keep a checkpoint beside the output, so they need -o with a file, or --in-place",
            ),
            (
                stable && (self.in_place || self.resume || is_shared),
                "--until-stable does not go with --in-place, --resume or --mpi",
            ),
            (
                is_shared && self.in_place,
                "ranks cannot share a run --in-place; with --mpi, use -o and --checkpoint-every",
            ),
            (
                is_shared && self.frames.is_some(),
                "ranks cannot share --frames; with --mpi, render the checkpoints or the output",
            ),
            (is_shared && self.input.crop.is_some(), "ranks cannot share a crop; convert the board first"),
            (
                is_shared && input.is_some_and(|input| !paths::is_file_target(input)),
                "ranks cannot share a pipe; --mpi reads a raw PBM file or --random",
            ),
            (
                stats.is_some_and(is_board) || both_on_stdout,
                "--stats names the same file as the board; give it a file of its own",
            ),
            (
                stats.is_some_and(io::is_compressed_name),
                "--stats grows row by row, so it cannot be compressed; compress it afterwards",
            ),
            (
                is_input(".partial"),
                "the input has the name under which the output is written, OUT.partial; rename it",
            ),
            (
                self.checkpointed_output()
                    .zip(input)
                    .is_some_and(|(output, input)| paths::same_file(input, &Checkpoints::path_for(output))),
                "the input is this run's own checkpoint; give the board that the run started from, with --resume",
            ),
        ];
        faults
            .into_iter()
            .find(|&(found, _)| found)
            .map_or(Ok(()), |(_, message)| Err(Error::options(message)))
    }
}
