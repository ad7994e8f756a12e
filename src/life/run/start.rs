//! Opens and checks all that a job names.

use std::{path::Path, time::Instant};

use super::{
    clock::Clock,
    disk_space,
    drive::Drive,
    keeper::{Checkpointer, Keeper},
    memory_need,
    observers::Observers,
    orders::{Destination, End, FrameOrders, Mode, Orders},
    resume::{self, TakenUp},
};
use crate::{
    Error, Result,
    context::Context,
    display,
    io::Output,
    life::{
        Algorithm, Format, Goal, Simulation, Size,
        bounded::OldBoard,
        cells::{Board, Cells, Source},
        durable::InPlace,
        engine::{Condition, Engine},
        observe::{Earlier, Frames, Stats},
        outlet::Outlet,
        settle::{PLANE_LIMIT, Periods, Search},
        topology::Topology,
    },
};

/// The board of a run, where it goes, and how it is kept meanwhile.
struct Opened {
    simulation: Simulation,
    goal: u64,
    outlet: Outlet,
    keeper: Keeper,
    search: Option<Search>,
    earlier: Earlier,
    /// Whether another process has brought the board this far.
    is_resumed: bool,
    inherited_updates: f64,
}

pub(super) fn start(orders: &Orders, began: Instant, cx: &Context) -> Result<Drive> {
    let clock = Clock::new(orders, began);
    let cx = &cx.until(clock.deadline);
    let new_frames = |asked: &FrameOrders| {
        Frames::new(asked.path, asked.every, asked.crop, asked.max_side, asked.spared.clone(), cx)
    };
    let mut frames = orders.frames.as_ref().map(new_frames).transpose()?;
    let Opened { mut simulation, goal, outlet, keeper, search, earlier, is_resumed, inherited_updates } =
        match orders.mode {
            Mode::InPlace { path, goal } => open_in_place(orders, path, goal, frames.as_mut(), cx)?,
            Mode::Copy { output, end } => open_copy(orders, output, end, frames.as_mut(), cx)?,
        };
    if orders.census.is_some() {
        simulation.meta().topology.check_plain("a census")?;
    }
    let generation = simulation.generation();
    if !is_resumed && orders.is_rerun(generation, goal) {
        frames.iter_mut().for_each(Frames::keep_finished_gif);
    }
    let cells = simulation.size().map(Size::cells);
    let stats = orders.stats.map(|(path, every)| Stats::open(path, every, cells, earlier, cx)).transpose()?;
    Ok(Drive {
        observers: Observers::new(orders, stats, frames, simulation.size(), cx)?,
        first_population: if cells.is_some() { 0 } else { simulation.population()? },
        first_generation: generation,
        simulation,
        goal,
        outlet,
        keeper,
        clock,
        search,
        repeat: None,
        must_settle: matches!(orders.mode, Mode::Copy { end: End::Settled { .. }, .. }),
        samples: vec![],
        is_resumed,
        inherited_updates,
        last_sample: None,
    })
}

fn open_in_place(
    orders: &Orders,
    path: &Path,
    goal: Option<Goal>,
    frames: Option<&mut Frames>,
    cx: &Context,
) -> Result<Opened> {
    let board = InPlace::open(path, orders.input, goal, orders.tuning, cx)?;
    if let Some(size) = board.size() {
        memory_need::foresee_board(orders, size, board.meta().topology, frames.as_deref(), cx)?;
    }
    let generation = board.meta().generation;
    if let Some(frames) = frames {
        frames.check_names(generation, board.goal(), [None, None])?;
        frames.keep_log(None, cx)?;
        // A torn board is past the generation of its header.
        let next_frame = generation + u64::from(board.condition() == Condition::Torn);
        if board.goes_on && !frames.take_up(None, next_frame, board.goal(), cx)? {
            return Err(Error::options(format!(
                "the GIF's frames up to generation {} are missing, and the board has moved on; give the interrupted \
                 run's own --frames flags, or none",
                display::count(generation)
            )));
        }
    }
    let earlier = match board.goes_on {
        true => Earlier::KeepThrough(generation),
        false => Earlier::KeepIfEndingAt(generation, Some(board.occupancy.population)),
    };
    Ok(Opened {
        goal: board.goal(),
        outlet: Outlet::nowhere(),
        keeper: Keeper::Journal(board.journal_path()),
        search: None,
        earlier,
        is_resumed: board.goes_on,
        inherited_updates: board.inherited_updates(),
        simulation: Simulation::of_engine(Box::new(board), cx),
    })
}

fn open_copy(
    orders: &Orders,
    output: Option<Destination>,
    end: End,
    mut frames: Option<&mut Frames>,
    cx: &Context,
) -> Result<Opened> {
    let (board, from) = orders.input.open(cx)?;
    let goal = goal_of(end, &board)?;
    let format = output.and_then(|output| output.format).unwrap_or(from.written_as());
    check_topology(orders, end, board.meta.topology)?;
    check_shareable(&board, from, format, cx)?;
    match board.cells {
        Cells::Bounded(size, _) => {
            memory_need::foresee_board(orders, size, board.meta.topology, frames.as_deref(), cx)?;
        }
        Cells::Plane(_) => memory_need::foresee_plane(orders, output.map(|_| format), cx),
    }
    let start = board.meta.generation;
    if let Some(frames) = &mut frames {
        frames.check_names(start, goal, [orders.input.path(), output.map(|output| output.path)])?;
    }
    let outlet = match output {
        Some(output) => Outlet::to(Output::create_for_team(output.path, cx)?, format),
        None => Outlet::nowhere(),
    };
    if let Some(output) = output.filter(|output| output.is_format_implied) {
        format.warn_of_losses(output.path, &board.meta, cx);
    }
    let is_saved = output.is_some_and(|output| output.saving.is_some());
    let periods = match end {
        // A period longer than the run could not show in it.
        End::AtRepeat { max_period, .. } => Some(Periods::UpTo(max_period.min(goal - board.meta.generation))),
        End::Settled { .. } if !board.meta.topology.is_bounded() => Some(Periods::OfObjects),
        End::AtAnyRepeat { .. } | End::Settled { .. } if is_saved => Some(Periods::AnyShortAtOnce),
        End::AtAnyRepeat { .. } | End::Settled { .. } => Some(Periods::Any),
        End::At(_) => None,
    };
    let old_board = if is_saved || periods.is_some() { OldBoard::Kept } else { OldBoard::Expendable };
    let mut simulation = Simulation::of_board(board, orders.tuning, old_board, cx);
    let search = periods.map(|periods| Search::new(periods, goal, &mut simulation)).transpose()?;
    let taken_up = resume::take_up(orders, output, &mut simulation, frames, goal, cx)?;
    if taken_up.is_none() && orders.frames.as_ref().is_some_and(|frames| frames.crop.is_some()) {
        // A crop verifies nothing, and the first frame must not appear if the board is damaged.
        resume::verify(&mut simulation)?;
    }
    disk_space::check(output, format, &mut simulation, goal, cx)?;
    if output.is_some() {
        memory_need::check_writer(format, &mut simulation, cx)?;
    }

    let (keeper, mut earlier) = match taken_up {
        Some(TakenUp { checkpoints, earlier_stats }) => {
            let first_generation = checkpoints.saved.unwrap_or(start);
            let checkpointer = Checkpointer { checkpoints, first_generation, is_frozen: false };
            (Keeper::Checkpoints(Box::new(checkpointer)), earlier_stats)
        }
        None => (Keeper::Nothing, Earlier::Replace),
    };
    if orders.is_rerun(start, goal) {
        earlier = Earlier::KeepIfEndingAt(goal, None);
    }
    let is_resumed = simulation.generation() > start;
    Ok(Opened { simulation, goal, outlet, keeper, search, earlier, is_resumed, inherited_updates: 0.0 })
}

fn goal_of(end: End, board: &Board) -> Result<u64> {
    let limit = match end {
        End::At(goal) => Some(goal),
        End::AtRepeat { limit, .. } | End::AtAnyRepeat { limit } | End::Settled { limit } => limit,
    };
    match (limit, end, &board.cells) {
        (Some(goal), ..) => goal.generation(board.meta.generation),
        (None, _, Cells::Bounded(..)) => Ok(u64::MAX),
        (None, End::Settled { .. }, Cells::Plane(_)) => Ok(board.meta.generation.saturating_add(PLANE_LIMIT)),
        (None, _, Cells::Plane(_)) => Err(Error::options(
            "on the infinite plane a pattern may never repeat, so --until-stable needs a limit: give -g or --until",
        )),
    }
}

/// Refuses what the run asks for, if it cannot be done on this topology.
fn check_topology(orders: &Orders, end: End, topology: Topology) -> Result<()> {
    let name = topology.name();
    match orders.tuning.algorithm {
        Algorithm::Dense if !topology.is_bounded() => {
            return Err(Error::options(format!(
                "--algorithm dense computes every cell, so it cannot run {name}; give --size, or use --algorithm auto"
            )));
        }
        Algorithm::Tiles if topology.joins_far_rows() => {
            return Err(Error::options(format!(
                "--algorithm tiles cannot run {name}; use --algorithm dense"
            )));
        }
        Algorithm::HashLife if topology != Topology::Plane => {
            return Err(Error::options(format!(
                "--algorithm hashlife runs only the infinite plane, and this is {name}; use --algorithm auto"
            )));
        }
        _ => {}
    }
    if matches!(end, End::Settled { .. }) && topology.finite_side().is_some() {
        let refusal = Error::options(format!("--until-settled is not supported on {name}"));
        return Err(refusal.and("use --until-stable with -g"));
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
        Cells::Bounded(_, Source::InOrder(_)) => "compressed or plain (P1) input".to_owned(),
        Cells::Bounded(_, Source::Anywhere(_)) | Cells::Plane(_) => return Ok(()),
    };
    Err(Error::options(format!(
        "ranks cannot share {unshareable}; --mpi takes a bounded board from raw PBM or --random to raw PBM"
    )))
}
