//! Decides whether a run goes on from a checkpoint.
//!
//! It always does, unless statistics or frames from before the checkpoint are missing. Then it starts from the
//! beginning to make them, and keeps the checkpoint until it has passed it.

use super::{
    checked::{CheckedJob, CheckpointOptions, OutputOptions},
    stats::{EarlierRows, Stats},
};
use crate::{
    Error, Result, Setting,
    life::{
        model::source::Board,
        picture::Frames,
        store::{
            OldBoard, StoredBoard,
            checkpoint::{Checkpoints, lineage},
        },
    },
    runtime::{context::Context, display, io, message::message, paths},
};

pub(super) struct TakenUp {
    pub checkpoints: Checkpoints,
    pub earlier_stats: EarlierRows,
}

/// Sets up the run's checkpoints, if it has any. If it goes on from one, `board` becomes the board in that.
pub(super) fn take_up(
    job: &CheckedJob,
    output: Option<OutputOptions>,
    board: &mut StoredBoard,
    mut frames: Option<&mut Frames>,
    goal: u64,
    cx: &Context,
) -> Result<Option<TakenUp>> {
    let Some(OutputOptions { path: output, saving, .. }) =
        output.filter(|output| paths::is_file_target(output.path))
    else {
        return Ok(None);
    };
    let path = Checkpoints::path_for(output);
    cx.team.by_leader(|| io::clear_partial(&path, cx))?;
    let Some(saving) = saving else {
        if path.exists() {
            cx.warn(message!(path.display(), " is left from an unfinished run").and(message!(
                "add ",
                Setting::Resume,
                " to go on from it, or remove it"
            )));
        }
        return Ok(None);
    };
    let start = board.generation();
    // A run whose output replaces its input may have been killed just before it removed the checkpoint.
    let is_left_over = |found: &Board| job.is_rerun(start, goal) && found.meta.generation <= goal;
    let found = Checkpoints::find(output, cx)?.filter(|found| !is_left_over(found));
    let reached = found.as_ref().map_or(start, |found| found.meta.generation);
    let has_stats = found.is_some() && has_stats(job, saving, start, reached, cx)?;
    // A stream is only used up where the checkpoint is sure to take its place.
    let lineage = if has_stats && frames.is_none() { lineage::of(board, cx)? } else { verify(board, cx)? };
    let mut checkpoints = Checkpoints::new(output, board.meta(), lineage);
    if let Some(frames) = &mut frames {
        frames.keep_log(Some(lineage), cx)?;
    }
    let Some(found) = found else {
        return Ok(Some(TakenUp { checkpoints, earlier_stats: EarlierRows::Replace }));
    };

    let lineage = match found.meta.lineage == Some(lineage) {
        true => lineage,
        false => lineage::in_version_1(board, cx)?.unwrap_or(lineage),
    };
    let saved = cx.team.end_together(load(&checkpoints, found, lineage, job, goal, cx))?;
    checkpoints.saved = Some(reached);
    let has_frames = frames.map_or(Ok(true), |frames| frames.take_up(Some(start), reached, goal, cx))?;
    let (name, generation) = (path.display(), display::count(reached));
    if has_stats && has_frames {
        *board = saved;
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
    let earlier_stats = if has_stats { EarlierRows::KeepThrough(reached) } else { EarlierRows::Replace };
    Ok(Some(TakenUp { checkpoints, earlier_stats }))
}

/// The board that was `found` in the checkpoint, verified.
fn load(
    checkpoints: &Checkpoints,
    found: Board<'static>,
    lineage: u64,
    job: &CheckedJob,
    goal: u64,
    cx: &Context,
) -> Result<StoredBoard> {
    let mut saved = StoredBoard::new(checkpoints.accept(found, lineage)?, job.tuning, OldBoard::Kept, cx);
    verify(&mut saved, cx).map_err(Checkpoints::damaged)?;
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
fn has_stats(
    job: &CheckedJob,
    saving: CheckpointOptions,
    start: u64,
    saved: u64,
    cx: &Context,
) -> Result<bool> {
    match job.stats {
        None => Ok(true),
        // Only the user knows whether the reader of a pipe has had them.
        Some((path, _)) if !paths::is_file_target(path) => Ok(saving.resume),
        Some((path, every)) => cx.team.by_leader(|| Stats::has_rows(path, every, start..=saved, cx)),
    }
}

/// Reads the whole board, which stays, and returns its lineage.
pub(super) fn verify(board: &mut StoredBoard, cx: &Context) -> Result<u64> {
    board.board(cx)?;
    lineage::of(board, cx)
}
