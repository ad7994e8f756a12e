//! One job, from source to sink.

mod clock;
mod drive;
mod job;
mod period;
mod resume;
mod room;
#[cfg(test)]
mod tests;
mod world;

use std::time::Instant;

pub use job::{Job, Summary};

use self::{clock::Clock, drive::Drive, world::World};
use super::{
    Format, Goal, Size,
    cells::{Board, Cells, Source},
    durable::InPlace,
    observe::{Earlier, Frames, Stats},
    step::Outlet,
};
use crate::{
    Error, Resources, Result,
    context::Context,
    io::{self, Output},
};

/// Runs a job, and describes its final board.
///
/// ```
/// use gigalife::life::{BoardInput, Goal, Job, Size, Soup, run};
///
/// let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(500, 500))));
/// job.goal = Some(Goal::Generations(100));
/// let summary = run(&job, &gigalife::Resources::default())?;
/// assert_eq!(summary.generation, 100);
/// assert!(summary.population < 500 * 500 / 8);
/// # Ok::<(), gigalife::Error>(())
/// ```
///
/// # Errors
///
/// Whatever fails, the input and an earlier output are intact, or in place the same job can finish the run.
pub fn run(job: &Job, resources: &Resources) -> Result<Summary> {
    let beside = if job.in_place { job.input.path() } else { job.output.as_deref() };
    run_in(job, &Context::new(resources, beside)?)
}

fn run_in(job: &Job, cx: &Context) -> Result<Summary> {
    let clock = Clock::new(job, Instant::now());
    let timed = cx.until(clock.deadline);
    cx.team.conclude(start(job, clock, &timed)).map_err(drive::unsaved)?.run(cx)
}

/// Opens and checks all that the job names.
fn start<'a>(job: &'a Job, clock: Clock, cx: &Context) -> Result<Drive<'a>> {
    job.check(cx.team.is_shared())?;
    let format = job.output_format()?;
    let new_frames = |path| Frames::new(path, job.frames_crop, job.max_side, job.own_files(), cx);
    let mut frames = job.frames.as_deref().map(new_frames).transpose()?;
    let (mut checkpoints, mut outlet) = (None, Outlet::nowhere());

    let (world, goal, earlier) = if let Some(path) = job.input.path().filter(|_| job.in_place) {
        let board = InPlace::open(path, &job.input, job.goal, job.depth, cx)?;
        let (generation, goal) = (board.header.meta.generation, board.goal());
        let earlier = if board.goes_on {
            Earlier::KeepThrough(generation)
        } else {
            Earlier::KeepIfEndingAt(generation, Some(board.occupancy.population))
        };
        (World::InPlace(Box::new(board)), goal, earlier)
    } else {
        let (board, from) = job.input.open(cx)?;
        let (goal, format) = (goal_of(job, &board)?, format.unwrap_or(from.written_as()));
        check_shareable(&board, from, format, cx)?;
        if let Some(output) = &job.output {
            outlet = Outlet::to(Output::create_for_team(output, cx)?, format);
        }
        let keeps_old = job.checkpointed_output().is_some() || job.max_period.is_some();
        let mut world = World::new(board, job.depth, keeps_old, cx);
        checkpoints = resume::take_up(job, &mut world, goal, cx)?;
        if job.frames_crop.is_some() && checkpoints.is_none() {
            // A crop verifies nothing, and the first frame must not appear if the board is damaged.
            world.fingerprint(true, cx)?;
        }
        let generations = goal - world.generation();
        room::check(job, &mut world, format, generations, cx)?;
        let resumed = checkpoints.as_ref().and_then(|checkpoints| checkpoints.saved);
        let afresh = if job.is_repeat(world.generation(), goal) {
            Earlier::KeepIfEndingAt(goal, None)
        } else {
            Earlier::Replace
        };
        (world, goal, resumed.map_or(afresh, Earlier::KeepThrough))
    };

    if let Some(gif) =
        job.frames.as_deref().filter(|path| io::format_extension(path).is_some_and(|kind| kind == "gif"))
    {
        if gif.exists() && world.is_whole() && job.is_repeat(world.generation(), goal) {
            frames = None;
        } else if matches!(earlier, Earlier::KeepThrough(_)) {
            cx.warn(format!(
                "a GIF cannot be added to, so this one starts at generation {}",
                world.generation()
            ));
        }
    }
    let cells = world.size().map(Size::cells);
    let stats = job
        .stats
        .as_deref()
        .map(|path| Stats::open(path, job.stats_every, cells, earlier, cx))
        .transpose()?;
    if checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.saved.is_some())
        && stats.as_ref().is_some_and(Stats::is_empty)
    {
        cx.warn(format!(
            "--stats has no rows from before the checkpoint, and starts at generation {}",
            world.generation()
        ));
    }
    let first_population = world
        .pattern()
        .map_or(Ok(0), |pattern| pattern.occupancy(cx).map(|occupancy| occupancy.population))?;
    Ok(Drive {
        job,
        start_generation: checkpoints
            .as_ref()
            .map_or(world.generation(), |checkpoints| checkpoints.start.generation),
        first_generation: world.generation(),
        world,
        goal,
        outlet,
        stats,
        frames,
        checkpoints,
        clock,
        first_population,
    })
}

fn goal_of(job: &Job, board: &Board) -> Result<u64> {
    match (job.goal, job.max_period, &board.cells) {
        (None, Some(_), Cells::Plane(_)) => Err(Error::options(
            "on the infinite plane a pattern may never repeat, so --until-stable needs a limit: give -g or --until",
        )),
        (None, Some(_), Cells::Bounded(..)) => Ok(u64::MAX),
        (goal, ..) => goal.unwrap_or(Goal::default()).generation(board.meta.generation),
    }
}

fn check_shareable(board: &Board, from: Format, to: Format, cx: &Context) -> Result<()> {
    let unshareable = match board.cells {
        _ if !cx.team.is_shared() => return Ok(()),
        Cells::Plane(_) => "the infinite plane".to_owned(),
        _ if from != Format::Pbm => format!("input in the format {from}"),
        _ if to != Format::Pbm => format!("output in the format {to}"),
        Cells::Bounded(_, Source::InOrder(_)) => "compressed or plain (P1) input".to_owned(),
        Cells::Bounded(_, Source::Anywhere(_)) => return Ok(()),
    };
    Err(Error::options(format!(
        "ranks cannot share {unshareable}; --mpi takes a bounded board from raw PBM or --random to raw PBM"
    )))
}
