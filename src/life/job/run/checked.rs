//! A [`Job`], checked and turned into forms that cannot contradict each other.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::job::Job;
use crate::{
    Error, Message, Result, Setting,
    life::{
        engine::bounded::Tuning,
        format::{Format, input::BoardInput},
        model::{every::Every, goal::Goal},
        picture::frames::{self, FrameOptions},
        store::{checkpoint::Checkpoints, journal_path},
    },
    runtime::{context::Context, io, message::message, paths},
};

pub(super) struct CheckedJob<'a> {
    pub input: &'a BoardInput,
    pub mode: RunMode<'a>,
    pub tuning: Tuning,
    pub time_limit: Option<Duration>,
    pub stats: Option<(&'a Path, Every)>,
    pub frames: Option<FrameOptions<'a>>,
    pub census: Option<&'a Path>,
    pub sketch: Option<(u16, u16)>,
}

#[derive(Clone, Copy)]
pub(super) enum RunMode<'a> {
    /// Without a goal, it takes that of the interrupted run.
    InPlace { path: &'a Path, goal: Option<Goal> },
    /// The input stays as it is.
    Copy { output: Option<OutputOptions<'a>>, end: RunEnd },
}

#[derive(Clone, Copy)]
pub(super) enum RunEnd {
    At(Goal),
    AtRepeat { max_period: u64, limit: Option<Goal> },
    AtAnyRepeat { limit: Option<Goal> },
    Settled { limit: Option<Goal> },
}

#[derive(Clone, Copy)]
pub(super) struct OutputOptions<'a> {
    pub path: &'a Path,
    /// Without one, the output has the input's format.
    pub format: Option<Format>,
    /// Whether only the name has picked that format.
    pub is_format_implied: bool,
    pub saving: Option<CheckpointOptions>,
}

/// How a run keeps a checkpoint beside its output.
#[derive(Clone, Copy)]
pub(super) struct CheckpointOptions {
    /// Without an interval, the board is only saved when the run is stopped.
    pub every: Option<Duration>,
    pub resume: bool,
}

impl<'a> CheckedJob<'a> {
    /// Refuses options that contradict each other, before anything is opened.
    pub fn of(job: &'a Job, cx: &Context) -> Result<Self> {
        let saves = job.checkpoint_every.is_some() || job.resume || job.time_limit.is_some();
        let saving = saves.then_some(CheckpointOptions { every: job.checkpoint_every, resume: job.resume });
        check(job, saving, cx)?;
        io::warn_of_unused_level([&job.output, &job.frames, &job.census].map(Option::as_deref), cx);
        let output = match &job.output {
            Some(path) => Some(OutputOptions {
                path,
                format: Format::of_output(path, job.to)?,
                is_format_implied: job.to.is_none() && Format::of_name(path).is_some(),
                saving,
            }),
            None => None,
        };
        let end = match job.max_period {
            _ if job.until_settled => RunEnd::Settled { limit: job.goal },
            Some(u64::MAX) => RunEnd::AtAnyRepeat { limit: job.goal },
            Some(max_period) => RunEnd::AtRepeat { max_period, limit: job.goal },
            None => RunEnd::At(job.goal.unwrap_or_default()),
        };
        let mode = match job.input.path() {
            Some(path) if job.in_place => RunMode::InPlace { path, goal: job.goal },
            _ => RunMode::Copy { output, end },
        };
        let frames = job.frames.as_deref().map(|path| FrameOptions {
            path,
            every: job.frames_every,
            crop: job.frames_crop,
            max_side: job.max_side,
            fps: job.fps,
            spared: board_files(job).into_iter().chain(job.stats.clone()).chain(job.census.clone()).collect(),
        });
        Ok(Self {
            input: &job.input,
            mode,
            tuning: Tuning { depth: job.depth, algorithm: job.algorithm },
            time_limit: job.time_limit,
            stats: job.stats.as_deref().map(|path| (path, job.stats_every)),
            frames,
            census: job.census.as_deref(),
            sketch: job.sketch,
        })
    }

    /// Whether the run replaces its input, which is at the goal already: a finished command that is run again.
    /// What that run recorded cannot be made a second time.
    pub fn is_rerun(&self, generation: u64, goal: u64) -> bool {
        let replaces_input = match (self.mode, self.input.path()) {
            (RunMode::InPlace { .. }, _) => true,
            (RunMode::Copy { output: Some(output), .. }, Some(input)) => paths::same_name(input, output.path),
            (RunMode::Copy { .. }, _) => false,
        };
        replaces_input && generation == goal
    }
}

/// The files that hold the board, at any time.
fn board_files(job: &Job) -> Vec<PathBuf> {
    let mut files = vec![];
    for board in job.input.path().map(paths::of_input).into_iter().chain(job.output.as_deref()) {
        let checkpoint = Checkpoints::path_for(board);
        files.push(board.to_owned());
        files.push(journal_path(board));
        files.extend([io::partial_path(board), io::partial_path(&checkpoint), checkpoint]);
    }
    files
}

fn check(job: &Job, saving: Option<CheckpointOptions>, cx: &Context) -> Result<()> {
    let input = job.input.path();
    let output = job.output.as_deref();
    let stats = job.stats.as_deref();
    let census = job.census.as_deref();
    let saves = saving.is_some();
    let is_shared = cx.team.is_shared();
    let until_stable = job.max_period.is_some();
    let is_board = |path: &Path| board_files(job).iter().any(|board| paths::same_file(path, board));
    let both_on_stdout = stats.is_some_and(paths::is_stdout) && output.is_some_and(paths::is_stdout);
    let is_taken = |path: &Path| {
        let is_same = |other: &Path| {
            paths::same_file(path, other)
                || paths::same_file(&io::partial_path(path), other)
                || paths::is_stdout(path) && paths::is_stdout(other)
        };
        is_board(path) || stats.into_iter().chain(output).any(is_same)
    };
    refuse_if(job.depth == Some(0), || message!(Setting::Depth, " must be at least 1"))?;
    refuse_if(job.max_period == Some(0), || message!(Setting::MaxPeriod, " must be at least 1"))?;
    refuse_if(job.in_place && output.is_some(), || {
        message!(Setting::InPlace, " writes to the input, so it takes no ", Setting::Output)
    })?;
    refuse_if(job.in_place && !input.is_some_and(paths::is_file_target), || {
        message!(Setting::InPlace, " needs a regular file, not a soup, a pipe or a device")
    })?;
    refuse_if(job.in_place && job.input.crop.is_some(), || {
        message!(Setting::InPlace, " cannot crop the board")
    })?;
    refuse_if(job.in_place && job.input.at.is_some(), || {
        message!(Setting::InPlace, " cannot move the board, so it takes no ", Setting::At)
    })?;
    refuse_if(is_shared && job.input.at.is_some(), || {
        message!("ranks cannot share ", Setting::At, "; convert the board first")
    })?;
    refuse_if(job.to.is_some() && output.is_none(), || {
        message!(Setting::To, " names the format of the output, so it needs ", Setting::Output)
    })?;
    refuse_if(saves && !job.in_place && !output.is_some_and(paths::is_file_target), || {
        message!(
            Setting::CheckpointEvery,
            ", ",
            Setting::Resume,
            " and ",
            Setting::TimeLimit,
            " keep a checkpoint beside the output, so they need ",
            Setting::Output,
            " with a file, or ",
            Setting::InPlace
        )
    })?;
    refuse_if(until_stable && (job.in_place || is_shared), || {
        message!(
            Setting::UntilStable,
            " does not go with ",
            Message::any_of([Setting::InPlace, Setting::Mpi])
        )
    })?;
    refuse_if(job.until_settled && until_stable, || {
        message!(Setting::UntilSettled, " takes any period, so it does not go with ", Setting::UntilStable)
    })?;
    refuse_if(job.until_settled && (job.in_place || is_shared), || {
        message!(
            Setting::UntilSettled,
            " does not go with ",
            Message::any_of([Setting::InPlace, Setting::Mpi])
        )
    })?;
    refuse_if(is_shared && census.is_some(), || {
        message!("ranks cannot share ", Setting::Census, "; take the census of the output")
    })?;
    refuse_if(census.is_some_and(is_taken), || {
        message!(
            Setting::Census,
            " names the same file or stream as the board or ",
            Setting::Stats,
            "; give it a file of its own"
        )
    })?;
    refuse_if(is_shared && job.in_place, || {
        message!("ranks cannot share a run ", Setting::InPlace).and(message!(
            "with ",
            Setting::Mpi,
            ", use ",
            Setting::Output,
            " and ",
            Setting::CheckpointEvery
        ))
    })?;
    refuse_if(is_shared && job.frames.is_some(), || {
        message!("ranks cannot share ", Setting::Frames).and(message!(
            "with ",
            Setting::Mpi,
            ", render the checkpoints or the output"
        ))
    })?;
    let video = job.frames.as_deref().filter(|path| frames::is_video(path));
    refuse_if(
        video.is_some_and(|video| {
            is_taken(video) || census.is_some_and(paths::is_stdout) && paths::is_stdout(video)
        }),
        || message!(Setting::Frames, " names the same stream as another output; give that one a file"),
    )?;
    refuse_if(video.is_some() && (saves || job.in_place), || {
        message!(
            "a stream of frames cannot go on after a stop, so it takes no checkpoints and no ",
            Setting::InPlace
        )
        .and(message!("give ", Setting::Frames, " numbered PNGs, which ffmpeg reads too"))
    })?;
    refuse_if(is_shared && job.input.crop.is_some(), || {
        "ranks cannot share a crop; convert the board first".into()
    })?;
    refuse_if(is_shared && input.is_some_and(|input| !paths::is_file_target(input)), || {
        message!("ranks cannot share a pipe; ", Setting::Mpi, " reads a raw PBM file or ", Setting::Random)
    })?;
    refuse_if(stats.is_some_and(is_board) || both_on_stdout, || {
        message!(Setting::Stats, " names the same file as the board; give it a file of its own")
    })?;
    refuse_if(stats.is_some_and(io::is_compressed_name), || {
        message!(Setting::Stats, " grows row by row, so it cannot be compressed; compress it afterwards")
    })?;
    refuse_if(
        output.filter(|_| saves).zip(input).is_some_and(|(output, input)| {
            paths::same_file(paths::of_input(input), &Checkpoints::path_for(output))
        }),
        || {
            message!("the input is this run's own checkpoint")
                .and(message!("give the board that the run started from, with ", Setting::Resume))
        },
    )?;
    Ok(())
}

fn refuse_if(is_wrong: bool, message: impl FnOnce() -> Message) -> Result<()> {
    if is_wrong { Err(Error::options(message())) } else { Ok(()) }
}
