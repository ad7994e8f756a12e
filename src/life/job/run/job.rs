//! What a run is asked to do, and what it reports.

use std::{path::PathBuf, time::Duration};

use crate::{
    life::{
        engine::algorithm::{Algorithm, LastPass},
        format::{Format, input::BoardInput},
        model::{
            board::Meta,
            chance::Chance,
            every::Every,
            goal::Goal,
            rule::{Rule, Suffix},
            size::{Rect, Size},
            topology::Edges,
        },
        objects::settle::Repeat,
        picture::{frames, scene::DEFAULT_MAX_SIDE},
        store::StoredBoard,
    },
    runtime::context::Context,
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
    /// How the board is advanced. The infinite plane cannot take [`Algorithm::Dense`].
    pub algorithm: Algorithm,
    /// The most generations in a pass over a bounded board. By default it is chosen from the memory.
    pub depth: Option<u64>,
    /// Saves the board about this often, as the output's name with `.checkpoint` after it.
    pub checkpoint_every: Option<Duration>,
    /// Goes on from the checkpoint, if there is one, and saves one if the run is stopped. So do `checkpoint_every` and
    /// `time_limit`.
    pub resume: bool,
    /// Saves the run and ends it with [`ErrorKind::TimeLimit`](crate::ErrorKind::TimeLimit) within about this time.
    pub time_limit: Option<Duration>,
    /// A CSV file for population, density, births and deaths.
    pub stats: Option<PathBuf>,
    /// Which generations get a row in `stats`.
    pub stats_every: Every,
    /// A name with `{}` or `{:06}` in it, for a board or a PNG of each frame; or the name of one GIF; or `-`, for
    /// a stream of video that ffmpeg reads.
    pub frames: Option<PathBuf>,
    /// Which generations get a frame.
    pub frames_every: Every,
    /// The part of the board that frames show.
    pub frames_crop: Option<Rect>,
    /// The most pixels on a side of a frame. By default 2048; see also [`usual_max_side`](Self::usual_max_side).
    pub max_side: u32,
    /// The frames that an animation shows in a second. By default about 17 in a GIF, and 30 in a stream.
    pub fps: Option<f64>,
    /// Stops early once the whole board repeats, with a period of at most this. With `u64::MAX`, any period
    /// counts.
    pub max_period: Option<u64>,
    /// Stops once the board has settled: when a bounded one repeats with any period, or when the plane has only objects
    /// that will never meet. The `goal` is then a limit, and on the plane there are [usual ones](crate::life::Simulation::settle).
    pub until_settled: bool,
    /// A CSV file for the census of the final board.
    pub census: Option<PathBuf>,
    /// Asks for [`Summary::sketch`], in at most this many columns and lines.
    pub sketch: Option<(u16, u16)>,
}

/// The final board of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Summary {
    /// It counts on from the generation that the input records.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// `None` on the infinite plane, a tube or a strip.
    pub size: Option<Size>,
    /// The rule that it ran under.
    pub rule: Rule,
    /// What lies beyond it.
    pub edges: Edges,
    /// Golly's suffix for the board, such as `:T64,64` or `:K30*,20`. The infinite plane has none.
    pub topology: Option<String>,
    /// The box around the live cells, if there are any.
    pub bounds: Option<Rect>,
    /// The seed of the soup that it came from.
    pub seed: Option<u64>,
    /// The density of the soup that it came from.
    pub density: Option<f64>,
    /// The update rate and the noise that it ran under, if it had either.
    pub chance: Option<Chance>,
    /// The least period, if the board was seen to repeat. See also [`Repeat`](crate::life::Repeat).
    pub period: Option<u64>,
    /// The first generation that recurs, if the board was seen to repeat.
    pub stable_from: Option<u64>,
    /// The work of this call: cells times generations, whether they were computed or skipped. On the infinite
    /// plane it is live cells times generations, roughly.
    pub cell_updates: f64,
    /// The board drawn in characters, if that was asked for and the board is small.
    pub sketch: Option<String>,
    /// From [`info`](super::info): a number that depends on the size and the live cells alone.
    pub fingerprint: Option<u64>,
    /// How the run ended up being computed. It is no result, so `==` ignores it.
    pub last_pass: LastPass,
}

impl Summary {
    /// The update rate, the noise and their seed, each unless it is what a run takes by default.
    pub fn chosen_chance(&self) -> (Option<f64>, Option<f64>, Option<u64>) {
        let Some(Chance { update_rate, noise, noise_seed }) = self.chance else { return (None, None, None) };
        let has_own_seed = noise_seed != self.seed.unwrap_or(0);
        (
            (update_rate < 1.0).then_some(update_rate),
            (noise > 0.0).then_some(noise),
            has_own_seed.then_some(noise_seed),
        )
    }

    /// All that is known of a board without reading its cells.
    pub(super) fn of(board: &StoredBoard, repeat: Option<Repeat>, cx: &Context) -> Self {
        let Meta { rule, topology, generation, chance, soup, .. } = board.meta();
        let suffix = Suffix { topology, size: board.size() }.to_string();
        Self {
            generation,
            population: 0,
            size: board.size(),
            rule,
            edges: topology.edges(),
            topology: Some(suffix).filter(|suffix| !suffix.is_empty()),
            bounds: None,
            seed: soup.map(|(seed, _)| seed),
            density: soup.map(|(_, density)| density),
            chance,
            period: repeat.map(|repeat| repeat.period).filter(|&period| period < u64::MAX),
            stable_from: repeat.map(|repeat| repeat.stable_from),
            cell_updates: 0.0,
            sketch: None,
            fingerprint: None,
            last_pass: board.findings(cx).last_pass,
        }
    }
}

impl PartialEq for Summary {
    fn eq(&self, other: &Self) -> bool {
        let board = |of: &Self| (of.generation, of.population, of.size, of.rule, of.edges, of.bounds);
        let history = |of: &Self| (of.seed, of.density, of.period, of.stable_from, of.cell_updates);
        board(self) == board(other)
            && history(self) == history(other)
            && self.chance == other.chance
            && self.topology == other.topology
            && self.sketch == other.sketch
            && self.fingerprint == other.fingerprint
    }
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
            algorithm: Algorithm::Auto,
            depth: None,
            checkpoint_every: None,
            resume: false,
            time_limit: None,
            stats: None,
            stats_every: Every::default(),
            frames: None,
            frames_every: Every::default(),
            frames_crop: None,
            max_side: DEFAULT_MAX_SIDE,
            fps: None,
            max_period: None,
            until_settled: false,
            census: None,
            sketch: None,
        }
    }

    /// The `max_side` that suits its `frames`, and that the command takes: 800 for a GIF, and else 2048.
    pub fn usual_max_side(&self) -> u32 {
        self.frames.as_deref().map_or(DEFAULT_MAX_SIDE, frames::usual_max_side)
    }
}
