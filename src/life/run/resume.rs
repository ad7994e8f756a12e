//! Decides whether a run goes on from a checkpoint.

use super::{Job, world::World};
use crate::{
    Error, ErrorKind, Result,
    context::Context,
    io,
    life::{durable::Checkpoints, observe::Stats},
    paths,
};

/// Sets up the job's checkpoints, if it has any. If it goes on from one, `world` becomes the board in that.
pub(super) fn take_up(job: &Job, world: &mut World, goal: u64, cx: &Context) -> Result<Option<Checkpoints>> {
    let Some(output) = job.output.as_deref().filter(|output| paths::is_file_target(output)) else {
        return Ok(None);
    };
    let path = Checkpoints::path_for(output);
    cx.team.by_leader(|| io::clear_partial(&path, cx))?;
    if job.checkpointed_output().is_none() {
        if path.exists() {
            cx.warn(format!(
                "{} is left from an unfinished run; add --resume to go on from it, or remove it",
                path.display()
            ));
        }
        return Ok(None);
    }
    // A run whose output replaces its input may have been killed just before it removed the checkpoint.
    let exists = Checkpoints::exists(output, cx)? && !job.is_repeat(world.generation(), goal);
    let mut checkpoints =
        Checkpoints::new(output, world.meta(), world.fingerprint(!(exists && job.resume), cx)?);
    let saved = match exists.then(|| cx.team.conclude(load(&checkpoints, job, goal, cx))) {
        None => None,
        Some(saved) if job.resume => Some(saved?),
        Some(Err(error)) if error.kind() != ErrorKind::Input => return Err(error),
        // To forget `--resume` must not cost days, where going on gives the same files as starting afresh.
        Some(Ok(saved)) if has_all_records(job, world.generation(), saved.generation(), cx)? => {
            cx.warn(format!(
                "{} is this run's, so it goes on from there; remove the file to start afresh",
                path.display()
            ));
            Some(saved)
        }
        Some(_) => {
            cx.warn(format!("without --resume this run starts afresh, and will replace {}", path.display()));
            None
        }
    };
    if let Some(saved) = saved {
        checkpoints.saved = Some(saved.generation());
        *world = saved;
    }
    Ok(Some(checkpoints))
}

/// The saved board, verified.
fn load(checkpoints: &Checkpoints, job: &Job, goal: u64, cx: &Context) -> Result<World> {
    let mut saved = World::new(checkpoints.open(cx)?, job.depth, true, cx);
    saved.fingerprint(true, cx).map_err(|error| checkpoints.damaged(error))?;
    if saved.generation() > goal {
        let (name, generation) = (checkpoints.path.display(), saved.generation());
        return Err(Error::input(format!(
            "{name} is at generation {generation}, past this run's {goal}; remove it to start afresh"
        )));
    }
    Ok(saved)
}

/// Whether all that the job would record from `start` to `saved` is known to be there already.
fn has_all_records(job: &Job, start: u64, saved: u64, cx: &Context) -> Result<bool> {
    let has_rows = |path| cx.team.by_leader(|| Stats::has_rows(path, job.stats_every, start..=saved, cx));
    Ok(job.frames.is_none() && job.stats.as_deref().map_or(Ok(true), has_rows)?)
}
