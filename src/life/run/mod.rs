//! One job, from source to sink.

mod clock;
mod drive;
mod job;
mod period;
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
    durable::{Checkpoints, InPlace},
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
    let frames =
        job.frames.as_deref().map(|path| Frames::new(path, job.frames_crop, job.max_side, cx)).transpose()?;
    let (mut checkpoints, mut outlet) = (None, Outlet::nowhere());

    let (world, goal, earlier) = if let Some(path) = job.input.path().filter(|_| job.in_place) {
        let board = InPlace::open(path, &job.input, job.goal, job.depth, cx)?;
        let (generation, goal) = (board.header.meta.generation, board.goal());
        let earlier = if board.goes_on {
            Earlier::KeepThrough(generation)
        } else {
            Earlier::KeepIfEndingAt(generation, board.census.population)
        };
        (World::InPlace(Box::new(board)), goal, earlier)
    } else {
        let (board, from) = job.input.open(cx)?;
        let (goal, format) = (goal_of(job, &board)?, format.unwrap_or(from.written_as()));
        check_shareable(&board, from, format, cx)?;
        if let Some(output) = &job.output {
            outlet = Outlet::to(Output::create_for_team(output, cx)?, format);
            if io::is_file_target(output) {
                cx.team.by_leader(|| io::clear_partial(&Checkpoints::path_for(output), cx))?;
            }
        }
        let keeps_old = job.checkpointed_output().is_some() || job.max_period.is_some();
        let mut world = World::new(board, job.depth, keeps_old, cx);
        checkpoints = take_up_checkpoint(job, &mut world, goal, cx)?;
        let generations = goal - world.generation();
        room::check(job, &mut world, format, generations, cx)?;
        let resumed = checkpoints.as_ref().and_then(|checkpoints| checkpoints.saved);
        (world, goal, resumed.map_or(Earlier::Replace, Earlier::KeepThrough))
    };

    if matches!(earlier, Earlier::KeepThrough(_))
        && job.frames.as_deref().and_then(io::format_extension).is_some_and(|kind| kind == "gif")
    {
        cx.warn(format!("a GIF cannot be added to, so this one starts at generation {}", world.generation()));
    }
    let cells = world.size().map(Size::cells);
    let stats = job
        .stats
        .as_deref()
        .map(|path| Stats::open(path, job.stats_every, cells, earlier, cx))
        .transpose()?;
    let first_population =
        world.pattern().map_or(Ok(0), |pattern| pattern.census(cx).map(|census| census.population))?;
    Ok(Drive {
        job,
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

/// Sets up the job's checkpoints, if it has any. With `resume`, `world` becomes the one that was saved.
fn take_up_checkpoint(job: &Job, world: &mut World, goal: u64, cx: &Context) -> Result<Option<Checkpoints>> {
    let Some(output) = job.checkpointed_output() else { return Ok(None) };
    let exists = Checkpoints::exists(output, cx)?;
    // A run whose output replaces its input may have been killed just before it removed the checkpoint.
    let is_finished =
        world.generation() == goal && job.input.path().is_some_and(|input| io::same_file(input, output));
    let resumes = exists && job.resume && !is_finished;
    let mut checkpoints = Checkpoints::new(output, world.meta(), world.fingerprint(!resumes, cx)?);
    let name = checkpoints.path.display().to_string();
    if resumes {
        *world = World::new(checkpoints.open(cx)?, job.depth, true, cx);
        world.fingerprint(true, cx).map_err(|error| checkpoints.damaged(error))?;
        if world.generation() > goal {
            let saved = world.generation();
            return Err(Error::input(format!(
                "{name} is at generation {saved}, past this run's {goal}; remove it to start afresh"
            )));
        }
        checkpoints.saved = Some(world.generation());
    } else if exists && !job.resume {
        cx.warn(format!("{name} will be replaced; to go on from it instead, stop this run and add --resume"));
    }
    Ok(Some(checkpoints))
}
