//! Decides whether a run goes on from a checkpoint.
//!
//! It always does, unless statistics or frames from before the checkpoint are missing. Then it starts from the
//! beginning to make them, and keeps the checkpoint until it has passed it.

use super::orders::{Destination, Orders, Saving};
use crate::{
    Error, Result,
    context::Context,
    display, io,
    life::{
        Simulation,
        bounded::OldBoard,
        cells::Board,
        durable::Checkpoints,
        observe::{Earlier, Frames, Stats},
    },
    paths,
};

pub(super) struct TakenUp {
    pub checkpoints: Checkpoints,
    pub earlier_stats: Earlier,
}

/// Sets up the run's checkpoints, if it has any. If it goes on from one, `simulation` becomes the board in that.
pub(super) fn take_up(
    orders: &Orders,
    output: Option<Destination>,
    simulation: &mut Simulation,
    mut frames: Option<&mut Frames>,
    goal: u64,
    cx: &Context,
) -> Result<Option<TakenUp>> {
    let Some(Destination { path: output, saving, .. }) =
        output.filter(|output| paths::is_file_target(output.path))
    else {
        return Ok(None);
    };
    let path = Checkpoints::path_for(output);
    cx.team.by_leader(|| io::clear_partial(&path, cx))?;
    let Some(saving) = saving else {
        if path.exists() {
            cx.warn(format!(
                "{} is left from an unfinished run; add --resume to go on from it, or remove it",
                path.display()
            ));
        }
        return Ok(None);
    };
    let start = simulation.generation();
    // A run whose output replaces its input may have been killed just before it removed the checkpoint.
    let is_left_over = |found: &Board| orders.is_rerun(start, goal) && found.meta.generation <= goal;
    let found = Checkpoints::find(output, cx)?.filter(|found| !is_left_over(found));
    let reached = found.as_ref().map_or(start, |found| found.meta.generation);
    let has_stats = found.is_some() && has_stats(orders, saving, start, reached, cx)?;
    // A stream is only used up where the checkpoint is sure to take its place.
    let lineage = if has_stats && frames.is_none() {
        simulation.engine()?.0.fingerprint(cx)?
    } else {
        verify(simulation)?
    };
    let mut checkpoints = Checkpoints::new(output, simulation.meta(), lineage);
    if let Some(frames) = &mut frames {
        frames.keep_log(Some(lineage), cx)?;
    }
    let Some(found) = found else {
        return Ok(Some(TakenUp { checkpoints, earlier_stats: Earlier::Replace }));
    };

    let lineage = match found.meta.lineage == Some(lineage) {
        true => lineage,
        false => simulation.engine()?.0.older_fingerprint(cx)?.unwrap_or(lineage),
    };
    let saved = cx.team.conclude(load(&checkpoints, found, lineage, orders, goal, cx))?;
    checkpoints.saved = Some(reached);
    let has_frames = frames.map_or(Ok(true), |frames| frames.take_up(Some(start), reached, goal, cx))?;
    let (name, generation) = (path.display(), display::count(reached));
    if has_stats && has_frames {
        *simulation = saved;
        if !saving.resume {
            cx.warn(format!(
                "{name} is this run's, so it goes on from there; remove the file to start afresh"
            ));
        }
    } else {
        let missing = if has_stats { "frames" } else { "statistics" };
        cx.warn(format!(
            "some {missing} from before generation {generation} are missing, so the run makes them again from its \
             start; {name} stays as it is until then"
        ));
    }
    let earlier_stats = if has_stats { Earlier::KeepThrough(reached) } else { Earlier::Replace };
    Ok(Some(TakenUp { checkpoints, earlier_stats }))
}

/// The board that was `found` in the checkpoint, verified.
fn load(
    checkpoints: &Checkpoints,
    found: Board<'static>,
    lineage: u64,
    orders: &Orders,
    goal: u64,
    cx: &Context,
) -> Result<Simulation> {
    let mut saved =
        Simulation::of_board(checkpoints.accept(found, lineage)?, orders.tuning, OldBoard::Kept, cx);
    verify(&mut saved).map_err(Checkpoints::damaged)?;
    if saved.generation() > goal {
        let name = checkpoints.path.display();
        let generation = saved.generation();
        return Err(Error::input(format!(
            "{name} is at generation {generation}, past this run's {goal}; remove it to start afresh"
        )));
    }
    Ok(saved)
}

/// Whether the job needs no more rows of statistics from `start` to `saved`.
fn has_stats(orders: &Orders, saving: Saving, start: u64, saved: u64, cx: &Context) -> Result<bool> {
    match orders.stats {
        None => Ok(true),
        // Only the user knows whether the reader of a pipe has had them.
        Some((path, _)) if !paths::is_file_target(path) => Ok(saving.resume),
        Some((path, every)) => cx.team.by_leader(|| Stats::has_rows(path, every, start..=saved, cx)),
    }
}

/// Reads the whole board, which stays, and returns its fingerprint.
pub(super) fn verify(simulation: &mut Simulation) -> Result<u64> {
    let (engine, cx) = simulation.engine()?;
    engine.board(cx)?;
    engine.fingerprint(cx)
}
