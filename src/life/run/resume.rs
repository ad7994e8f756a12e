//! Decides whether a run goes on from a checkpoint.

use super::orders::{Destination, End, Mode, Orders};
use crate::{
    Error, ErrorKind, Result,
    context::Context,
    io,
    life::{Simulation, bounded::OldBoard, durable::Checkpoints, observe::Stats},
    paths,
};

/// Sets up the run's checkpoints, if it has any. If it goes on from one, `simulation` becomes the board in that.
pub(super) fn take_up(
    orders: &Orders,
    output: Option<Destination>,
    simulation: &mut Simulation,
    goal: u64,
    cx: &Context,
) -> Result<Option<Checkpoints>> {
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
    // A run whose output replaces its input may have been killed just before it removed the checkpoint.
    let exists = Checkpoints::exists(output, cx)? && !orders.is_rerun(simulation.generation(), goal);
    // A stream is only used up where the checkpoint is sure to take its place.
    let lineage =
        if exists && saving.resume { simulation.engine()?.0.fingerprint(cx)? } else { verify(simulation)? };
    let mut checkpoints = Checkpoints::new(output, simulation.meta(), lineage);
    let mut loaded = exists.then(|| cx.team.conclude(load(&checkpoints, orders, goal, cx)));
    if let Some(Err(_)) = loaded
        && let Some(older) = simulation.engine()?.0.older_fingerprint(cx)?
    {
        let older = Checkpoints::new(output, simulation.meta(), older);
        if let Ok(saved) = load(&older, orders, goal, cx) {
            loaded = Some(Ok(saved));
        }
    }
    let saved = match loaded {
        None => None,
        Some(saved) if saving.resume => Some(saved?),
        Some(Err(error)) if error.kind() != ErrorKind::Input => return Err(error),
        // To forget `--resume` must not cost days, where going on gives the same files as starting afresh.
        Some(Ok(saved)) if has_all_records(orders, simulation.generation(), saved.generation(), cx)? => {
            // A search for a period takes no `--resume`, and goes on in just this way.
            if let Mode::Copy { end: End::At(_) | End::Settled { .. }, .. } = orders.mode {
                cx.warn(format!(
                    "{} is this run's, so it goes on from there; remove the file to start afresh",
                    path.display()
                ));
            }
            Some(saved)
        }
        Some(_) => {
            cx.warn(format!("without --resume this run starts afresh, and will replace {}", path.display()));
            None
        }
    };
    if let Some(saved) = saved {
        checkpoints.saved = Some(saved.generation());
        *simulation = saved;
    }
    Ok(Some(checkpoints))
}

/// The saved board, verified.
fn load(checkpoints: &Checkpoints, orders: &Orders, goal: u64, cx: &Context) -> Result<Simulation> {
    let mut saved = Simulation::of_board(checkpoints.open(cx)?, orders.tuning, OldBoard::Kept, cx);
    verify(&mut saved).map_err(|error| checkpoints.damaged(error))?;
    if saved.generation() > goal {
        let name = checkpoints.path.display();
        let generation = saved.generation();
        return Err(Error::input(format!(
            "{name} is at generation {generation}, past this run's {goal}; remove it to start afresh"
        )));
    }
    Ok(saved)
}

/// Whether all that the job would record from `start` to `saved` is known to be there already.
fn has_all_records(orders: &Orders, start: u64, saved: u64, cx: &Context) -> Result<bool> {
    match (&orders.frames, orders.stats) {
        (Some(_), _) => Ok(false),
        (None, None) => Ok(true),
        (None, Some((path, every))) => cx.team.by_leader(|| Stats::has_rows(path, every, start..=saved, cx)),
    }
}

/// Reads the whole board, which stays, and returns its fingerprint.
pub(super) fn verify(simulation: &mut Simulation) -> Result<u64> {
    let (engine, cx) = simulation.engine()?;
    engine.board(cx)?;
    engine.fingerprint(cx)
}
