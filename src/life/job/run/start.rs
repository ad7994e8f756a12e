//! Opens and checks all that a job names.

use std::{path::Path, time::Instant};

use super::{
    advance::{ActiveRun, Started},
    checked::{CheckedJob, OutputOptions, RunEnd, RunMode},
    clock::Clock,
    disk_space, memory_need,
    observers::Observers,
    progress::RunProgress,
    rescue::{self, Rescue},
    resume::{self, TakenUp},
    saver::{Checkpointer, Saver},
    stats::{EarlierRows, Stats},
};
use crate::{
    Error, Result, Setting,
    life::{
        engine::algorithm::Algorithm,
        format::Format,
        model::{
            board::Meta,
            goal::Goal,
            size::Size,
            source::{Board, Cells, Source},
            topology::Topology,
        },
        objects::settle::{PLANE_LIMIT, PeriodSearch, Periods},
        picture::Frames,
        store::{BoardWriter, Condition, InPlace, OldBoard, Store, StoredBoard, small_generations},
    },
    runtime::{context::Context, display, io::Output, message::message},
};

/// The board of a run, where it goes, and how it is saved meanwhile.
struct OpenedRun {
    board: StoredBoard,
    goal: u64,
    output: BoardWriter,
    saver: Saver,
    search: Option<PeriodSearch>,
    earlier_stats: EarlierRows,
    /// Whether another process has brought the board this far.
    is_resumed: bool,
    inherited_updates: f64,
    /// The context, which has grown unless the run is small.
    cx: Context,
}

pub(super) fn start(job: &CheckedJob, began: Instant, untimed: &Context) -> Result<Started> {
    let clock = Clock::new(job, began);
    let cx = &untimed.until(clock.deadline);
    let mut frames = job.frames.as_ref().map(|options| Frames::new(options, cx)).transpose()?;
    let OpenedRun {
        mut board,
        goal,
        output,
        saver,
        search,
        earlier_stats,
        is_resumed,
        inherited_updates,
        ref cx,
    } = match job.mode {
        RunMode::InPlace { path, goal } => open_in_place(job, path, goal, frames.as_mut(), cx)?,
        RunMode::Copy { output, end } => open_copy(job, output, end, frames.as_mut(), cx)?,
    };
    if job.census.is_some() {
        board.meta().topology.check_plain("a census")?;
    }
    let generation = board.generation();
    if !is_resumed && job.is_rerun(generation, goal) {
        frames.iter_mut().for_each(Frames::keep_finished_gif);
    }
    let cells = board.size().map(Size::cells);
    let stats =
        job.stats.map(|(path, every)| Stats::open(path, every, cells, earlier_stats, cx)).transpose()?;
    let observers = Observers::new(job, stats, frames, board.size(), is_resumed.then_some(generation), cx)?;
    let progress = RunProgress::new(&mut board, inherited_updates, cx)?;
    Ok(Started {
        board,
        search,
        must_settle: matches!(job.mode, RunMode::Copy { end: RunEnd::Settled { .. }, .. }),
        run: ActiveRun { goal, output, observers, saver, clock, progress, cx: cx.until(None) },
    })
}

fn open_in_place(
    job: &CheckedJob,
    path: &Path,
    goal: Option<Goal>,
    frames: Option<&mut Frames>,
    cx: &Context,
) -> Result<OpenedRun> {
    let store = InPlace::open(path, job.input, goal, cx)?;
    check_chance(job, RunEnd::At(Goal::Until(store.goal())), &store.meta())?;
    memory_need::foresee_board(job, store.size(), store.meta().topology, frames.as_deref(), cx)?;
    let generation = store.meta().generation;
    if let Some(frames) = frames {
        frames.check_names(generation, store.goal(), [None, None])?;
        frames.keep_log(None, cx)?;
        // A torn board is past the generation of its header.
        let next_frame = generation + u64::from(store.condition() == Condition::Torn);
        if store.goes_on && !frames.take_up(None, next_frame, store.goal(), cx)? {
            return Err(Error::options(
                message!(
                    "the GIF's frames up to generation ",
                    display::count(generation),
                    " are missing, and the board has moved on"
                )
                .and(message!(
                    "give the interrupted run's own ",
                    Setting::Frames,
                    " options, or none"
                )),
            ));
        }
    }
    Ok(OpenedRun {
        goal: store.goal(),
        output: BoardWriter::nowhere(),
        saver: Saver::Journal(store.journal_path()),
        search: None,
        earlier_stats: match store.goes_on {
            true => EarlierRows::KeepThrough(generation),
            false => EarlierRows::KeepIfEndingAt(generation, Some(store.occupancy.population)),
        },
        is_resumed: store.goes_on,
        inherited_updates: store.inherited_updates(),
        board: StoredBoard::in_place(store, job.tuning),
        cx: cx.clone(),
    })
}

fn open_copy(
    job: &CheckedJob,
    options: Option<OutputOptions>,
    end: RunEnd,
    mut frames: Option<&mut Frames>,
    cx: &Context,
) -> Result<OpenedRun> {
    let (input, from) = job.input.open(cx)?;
    let start = input.meta.generation;
    check_chance(job, end, &input.meta)?;
    let goal = goal_of(end, &input)?;
    let cx = &mut cx.clone();
    let is_tuned = job.tuning.depth.is_some() || job.tuning.algorithm != Algorithm::Auto;
    if cx.is_small() && (is_tuned || small_generations(&input, cx)? < Some(goal - start)) {
        cx.grow()?;
    }
    let format = options.and_then(|output| output.format).unwrap_or(from.written_as());
    check_topology(job, end, input.meta.topology)?;
    check_shareable(&input, from, format, cx)?;
    match input.size() {
        Some(size) => memory_need::foresee_board(job, size, input.meta.topology, frames.as_deref(), cx)?,
        None => memory_need::foresee_plane(job, options.map(|_| format), cx),
    }
    if let Cells::Bounded(_, Source::Sparse(_)) = input.cells {
        // Its cells grow as those of the plane do.
        memory_need::foresee_plane(job, options.map(|_| format), cx);
    }
    if let Some(frames) = &mut frames {
        frames.check_names(start, goal, [job.input.path(), options.map(|output| output.path)])?;
    }
    let output = match options {
        // The final board is written whatever the time limit.
        Some(output) => BoardWriter::to(Output::create_for_team(output.path, cx)?, format, &cx.until(None)),
        None => BoardWriter::nowhere(),
    };
    if let Some(output) = options.filter(|output| output.is_format_implied) {
        format.warn_of_losses(output.path, &input.meta, cx);
    }

    let is_saved = options.is_some_and(|output| output.saving.is_some());
    let periods = periods_of(end, input.meta.topology, goal - start, is_saved);
    let old_board = if is_saved || periods.is_some() { OldBoard::Kept } else { OldBoard::Expendable };
    let mut board = match cx.is_small() && !is_saved && periods.is_none() {
        true => StoredBoard::kept_or_small(input, cx)?,
        false => StoredBoard::new(input, job.tuning, old_board, cx),
    };
    let search = periods.map(|periods| PeriodSearch::new(periods, goal, &mut board, cx)).transpose()?;
    let taken_up = resume::take_up(job, options, &mut board, frames, goal, cx)?;
    if taken_up.is_none() && job.frames.as_ref().is_some_and(|frames| frames.crop.is_some()) {
        // A crop verifies nothing, and the first frame must not appear if the board is damaged.
        resume::verify(&mut board, cx)?;
    }
    disk_space::check(options, format, &mut board, goal, cx)?;
    let generations = goal - board.generation();
    if options.is_some() {
        memory_need::check_writer(job, format, &mut board, generations, cx)?;
    }
    let plane_output = options.filter(|_| board.size().is_none());
    if plane_output.is_some() && generations > 0 {
        rescue::warn_if_too_large(format, &mut board, cx)?;
    }

    let (saver, mut earlier_stats) = match taken_up {
        Some(TakenUp { checkpoints, earlier_stats }) => {
            let first_generation = checkpoints.saved.unwrap_or(start);
            let checkpointer = Checkpointer { checkpoints, first_generation, is_frozen: false };
            (Saver::Checkpoints(Box::new(checkpointer)), earlier_stats)
        }
        None => {
            let rescue = plane_output.map(|output| Rescue::new(output.path, start));
            (rescue.map_or(Saver::Nothing, Saver::FinalBoard), EarlierRows::Replace)
        }
    };
    if job.is_rerun(start, goal) {
        earlier_stats = EarlierRows::KeepIfEndingAt(goal, None);
    }
    let is_resumed = board.generation() > start;
    Ok(OpenedRun {
        board,
        goal,
        output,
        saver,
        search,
        earlier_stats,
        is_resumed,
        inherited_updates: 0.0,
        cx: cx.clone(),
    })
}

/// The periods that a run of at most so many `generations` looks for, if it looks for any.
fn periods_of(end: RunEnd, topology: Topology, generations: u64, is_saved: bool) -> Option<Periods> {
    match end {
        // A period longer than the run could not show in it.
        RunEnd::AtRepeat { max_period, .. } => Some(Periods::UpTo(max_period.min(generations))),
        RunEnd::Settled { limit } if !topology.is_bounded() => {
            Some(Periods::OfObjects { limits_population: limit.is_none() })
        }
        RunEnd::AtAnyRepeat { .. } | RunEnd::Settled { .. } if is_saved => Some(Periods::AnyShortAtOnce),
        RunEnd::AtAnyRepeat { .. } | RunEnd::Settled { .. } => Some(Periods::Any),
        RunEnd::At(_) => None,
    }
}

fn goal_of(end: RunEnd, board: &Board) -> Result<u64> {
    let limit = match end {
        RunEnd::At(goal) => Some(goal),
        RunEnd::AtRepeat { limit, .. } | RunEnd::AtAnyRepeat { limit } | RunEnd::Settled { limit } => limit,
    };
    match (limit, end, &board.cells) {
        (Some(goal), ..) => goal.generation(board.meta.generation),
        (None, _, Cells::Bounded(..)) => Ok(u64::MAX),
        (None, RunEnd::Settled { .. }, Cells::Plane(_)) => {
            Ok(board.meta.generation.saturating_add(PLANE_LIMIT))
        }
        (None, _, Cells::Plane(_)) => Err(Error::options(message!(
            "on the infinite plane a pattern may never repeat, so ",
            Setting::UntilStable,
            " needs a limit: give ",
            Setting::Generations,
            " or ",
            Setting::Until
        ))),
    }
}

/// Refuses what the run asks for, if the board has chance and that cannot be done with it.
fn check_chance(job: &CheckedJob, end: RunEnd, meta: &Meta) -> Result<()> {
    let Some(chance) = meta.chance else { return Ok(()) };
    let is_asked_for = job.input.update_rate.or(job.input.noise).is_some();
    let refusal = match (end, job.tuning.algorithm) {
        (RunEnd::Settled { .. }, _) => chance.never_settles(Setting::UntilSettled),
        (RunEnd::AtRepeat { .. } | RunEnd::AtAnyRepeat { .. }, _) => {
            chance.never_settles(Setting::UntilStable)
        }
        (_, algorithm @ (Algorithm::Tiles | Algorithm::HashLife)) => {
            chance.refusal(Setting::Algorithm.named(algorithm), "with chance, every cell is computed")
        }
        // A board can be converted to anything, whatever its file records.
        (RunEnd::At(Goal::Generations(0)), _) if !is_asked_for => return Ok(()),
        _ => return meta.check_chance(),
    };
    if is_asked_for {
        return Err(refusal);
    }
    let without = message!(Setting::UpdateRate.with(1u64), " and ", Setting::Noise.with(0u64));
    Err(refusal.and(message!("the input records that, and ", without, " would end it")))
}

/// Refuses what the run asks for, if it cannot be done on this topology.
fn check_topology(job: &CheckedJob, end: RunEnd, topology: Topology) -> Result<()> {
    let name = topology.name();
    match job.tuning.algorithm {
        Algorithm::Dense if !topology.is_bounded() => {
            return Err(Error::options(
                message!(
                    Setting::Algorithm.named(Algorithm::Dense),
                    " computes every cell, so it cannot run {name}"
                )
                .and(message!(
                    "give ",
                    Setting::Size,
                    ", or use ",
                    Setting::Algorithm.named(Algorithm::Auto)
                )),
            ));
        }
        Algorithm::Tiles if topology.joins_far_rows() => {
            return Err(Error::options(
                message!(Setting::Algorithm.named(Algorithm::Tiles), " cannot run {name}")
                    .and(message!("use ", Setting::Algorithm.named(Algorithm::Dense))),
            ));
        }
        Algorithm::HashLife if topology != Topology::Plane => {
            return Err(Error::options(
                message!(
                    Setting::Algorithm.named(Algorithm::HashLife),
                    " runs only the infinite plane, and this is {name}"
                )
                .and(message!("use ", Setting::Algorithm.named(Algorithm::Auto))),
            ));
        }
        _ => {}
    }
    if matches!(end, RunEnd::Settled { .. }) && topology.finite_side().is_some() {
        let refusal = Error::options(message!(Setting::UntilSettled, " is not supported on {name}"));
        return Err(refusal.and(message!("use ", Setting::UntilStable, " with ", Setting::Generations)));
    }
    Ok(())
}

fn check_shareable(board: &Board, from: Format, to: Format, cx: &Context) -> Result<()> {
    let topology = board.meta.topology;
    let unshareable = match board.cells {
        _ if !cx.team.is_shared() => return Ok(()),
        _ if !topology.is_bounded() || topology.joins_far_rows() => topology.name().to_owned(),
        _ if from != Format::Pbm => format!("input in the format {from}"),
        _ if to != Format::Pbm => format!("output in the format {to}"),
        Cells::Bounded(_, Source::InOrder(_) | Source::Sparse(_)) => {
            "compressed or plain (P1) input".to_owned()
        }
        Cells::Bounded(_, Source::Anywhere(_)) | Cells::Plane(_) => return Ok(()),
    };
    Err(Error::options(message!(
        "ranks cannot share {unshareable}; ",
        Setting::Mpi,
        " takes a bounded board from raw PBM or ",
        Setting::Random,
        " to raw PBM"
    )))
}
