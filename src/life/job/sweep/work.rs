//! Makes the runs of a sweep: small boards side by side, middling ones a thread each, large ones on all threads.
//! Small soups on the plane share a field of tiles.

use std::{
    ops::{ControlFlow, Range, RangeInclusive},
    sync::Arc,
    time::Instant,
};

use serde::{Deserialize, Serialize};

use super::{
    job::Sweep,
    plane::{PlaneRuns, RunsLeft},
    side_by_side::{MOST_RUNS_PER_PLACE, SideBySide},
};
use crate::{
    Result,
    life::{
        engine::kernel::{Flock, FlockLayout},
        format::input::{BoardInput, MemoryRows},
        job::{
            pieces::PieceSizes,
            workers::{WORKER_BYTES, lease_for_workers},
        },
        model::{
            board::Meta,
            size::Size,
            source::{Board, Cells, Source},
            topology::{Edges, Topology},
        },
        objects::census::{Count, KindCounts, ObjectScanner, USUAL_MAX_PERIOD},
        simulation::Simulation,
    },
    runtime::{context::Context, pipeline},
};

/// A larger board is faster alone, where only its moving parts are computed.
const MOST_FLOCK_CELLS: u64 = 1 << 16;
/// The same for a run of up to so many generations, in which most of a soup moves.
const MOST_YOUNG_FLOCK_CELLS: u64 = 1 << 18;
const YOUNG_GENERATIONS: u64 = 2000;
/// A flock should stay in a core's cache.
const MOST_FLOCK_BYTES: u64 = 256 << 10;
/// Each worker gets at least so many pieces, so that all end at about the same time.
const LEAST_PIECES: u64 = 2;
/// The most small soups on the plane in a piece.
const MOST_PLANE_RUNS: u64 = 2048;
/// From this size on, all threads share one board.
const SHARED_CELLS: u64 = 1 << 24;
/// Beside its own memory, a worker has room for so many boards.
const WORKER_BOARDS: u64 = 8;

/// How one run has ended.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct RunEnding {
    pub generation: u64,
    pub population: u64,
    /// The first generation that recurs, and the period.
    pub repeat: Option<(u64, u64)>,
}

/// Some consecutive runs, and the objects of all of them.
#[derive(Serialize, Deserialize)]
pub(super) struct FinishedRuns {
    pub first: u64,
    pub endings: Vec<RunEnding>,
    pub objects: Vec<(String, Count)>,
}

/// The runs that a worker takes at a time, if they are of this `size` and there are many.
pub(super) fn usual_runs_at_once(sweep: &Sweep, size: Size, cx: &Context) -> u64 {
    let layout = flock_layout(sweep, size, sweep.runs(), WORKER_BYTES, cx);
    *any_piece_bounds(sweep, size, layout, sweep.runs()).end()
}

/// The same as [`piece_bounds`], on the plane too.
fn any_piece_bounds(
    sweep: &Sweep,
    size: Size,
    layout: Option<FlockLayout>,
    runs: u64,
) -> RangeInclusive<u64> {
    match PlaneRuns::suits(sweep, size) {
        true => 1..=runs.div_ceil(8 * LEAST_PIECES).clamp(1, MOST_PLANE_RUNS),
        false => piece_bounds(layout, runs),
    }
}

/// The runs that a piece may have, for a worker that has so many `runs` to make in all.
fn piece_bounds(layout: Option<FlockLayout>, runs: u64) -> RangeInclusive<u64> {
    let Some(places) = layout.map(|layout| layout.places() as u64) else { return 1..=1 };
    places.min(runs)..=runs.div_ceil(LEAST_PIECES).clamp(places, places * MOST_RUNS_PER_PLACE)
}

/// The fastest layout for a worker that has so many `runs` to make and `memory_bytes`, if a flock suits them at all.
fn flock_layout(
    sweep: &Sweep,
    size: Size,
    runs: u64,
    memory_bytes: u64,
    cx: &Context,
) -> Option<FlockLayout> {
    let is_young = sweep.generations.is_some_and(|generations| generations <= YOUNG_GENERATIONS);
    let most_cells = if is_young && !sweep.until_settled { MOST_YOUNG_FLOCK_CELLS } else { MOST_FLOCK_CELLS };
    if sweep.edges == Edges::Infinite || size.cells() > most_cells {
        return None;
    }
    // The rest of the memory is for a census.
    let fits = |layout: &FlockLayout| {
        layout.memory_bytes() <= MOST_FLOCK_BYTES
            && SideBySide::memory_bytes(*layout, size) <= memory_bytes / 3
    };
    let time_per_run = |layout: &FlockLayout| {
        let places = layout.places() as u64;
        let piece_runs = runs.min(*piece_bounds(Some(*layout), runs).end());
        // The last runs of a piece take about as long as so many do on average, unless all end together.
        let tail_runs = if sweep.until_settled { f64::ln(places as f64) } else { 0.0 };
        layout.vectors() as f64 * (piece_runs.div_ceil(places) as f64 + tail_runs) / piece_runs as f64
    };
    let layouts = FlockLayout::all(size, cx.isa).into_iter().filter(fits);
    layouts.min_by(|one, other| time_per_run(one).total_cmp(&time_per_run(other)))
}

/// Makes the runs with these `numbers`, which have one size and rule, and gives them to `collect` in order.
pub(super) fn run_all(
    sweep: &Sweep,
    mut numbers: Range<u64>,
    mut collect: impl FnMut(FinishedRuns) -> Result<()> + Send,
    cx: &Context,
) -> Result<()> {
    if numbers.is_empty() {
        return Ok(());
    }
    let (first, runs) = (numbers.start, numbers.end - numbers.start);
    let size = sweep.start_of(first).0.size;
    let lease = lease_for_workers("the runs of a sweep", cx)?;
    let affordable = lease.bytes() / (WORKER_BYTES + WORKER_BOARDS * size.bytes());
    let workers =
        if size.cells() < SHARED_CELLS { affordable.min(runs).clamp(1, cx.threads as u64) } else { 1 };
    let threads = if workers == 1 { cx.threads } else { 1 };
    let worker_bytes = lease.bytes() / workers;
    let layout = flock_layout(sweep, size, runs.div_ceil(workers), worker_bytes, cx);
    let sizes = &PieceSizes::new(any_piece_bounds(sweep, size, layout, runs.div_ceil(workers)));
    let new_worker = || {
        let mut worker =
            cx.for_part(threads, worker_bytes).and_then(|cx| SweepWorker::new(sweep, first, layout, cx));
        move |piece: Range<u64>| {
            let start = Instant::now();
            let done = worker.as_mut().map_err(|error| error.clone())?.run(piece)?;
            sizes.note(done.endings.len() as u64, start.elapsed());
            Ok(done)
        }
    };
    let take = |done, _: &mut _| collect(done).map(ControlFlow::Continue);
    pipeline::run(workers as usize, cx, || Ok(sizes.take(&mut numbers)), new_worker, take)
}

/// What one thread keeps from run to run.
struct SweepWorker<'a> {
    sweep: &'a Sweep,
    side_by_side: Option<SideBySide<'a>>,
    plane: Option<PlaneRuns<'a>>,
    scanner: ObjectScanner,
    cx: Context,
}

impl<'a> SweepWorker<'a> {
    /// For runs of the size and rule that the run numbered `first` has.
    fn new(sweep: &'a Sweep, first: u64, layout: Option<FlockLayout>, cx: Context) -> Result<Self> {
        let (soup, rule) = sweep.start_of(first);
        let side_by_side =
            layout.map(|layout| SideBySide::new(sweep, soup.size, rule, layout, &cx)).transpose()?;
        let plane = PlaneRuns::suits(sweep, soup.size).then(|| PlaneRuns::new(sweep, rule, &cx));
        Ok(Self { sweep, side_by_side, plane, scanner: ObjectScanner::new(USUAL_MAX_PERIOD), cx })
    }

    fn run(&mut self, numbers: Range<u64>) -> Result<FinishedRuns> {
        let Self { sweep, side_by_side, plane, scanner, cx } = self;
        let first = numbers.start;
        let mut endings = vec![RunEnding::default(); (numbers.end - first) as usize];
        let mut objects = KindCounts::new(None, cx);
        let left = match plane {
            Some(plane) => plane.run(numbers.clone(), &mut endings, &mut objects, cx)?,
            None if side_by_side.is_some() => RunsLeft::default(),
            None => RunsLeft { unfinished: numbers.clone().collect(), unplaced: vec![] },
        };
        let mut count_objects = |number: u64, board: Board, scanner: &mut ObjectScanner| {
            let run = Some((number, sweep.start_of(number).0.seed));
            let is_counted = left.unplaced.contains(&number);
            KindCounts::of(board, scanner, cx)?.iter().try_for_each(|(code, found)| {
                let count = if is_counted { 0 } else { found.count };
                objects.add(code, Count { first: (run, found.first.1, found.first.2), count, ..found })
            })
        };
        if let Some(side_by_side) = side_by_side {
            let (soup, rule) = sweep.start_of(first);
            let meta = Meta { rule, ..Meta::new(Topology::of(sweep.edges)?) };
            let mut on_end = |number: u64, ending, flock: &Flock, place| {
                endings[(number - first) as usize] = ending;
                if sweep.wants_census() {
                    let rows = Source::Anywhere(Arc::new(MemoryRows::new(soup.size, flock.rows(place))));
                    count_objects(number, Board { meta, cells: Cells::Bounded(soup.size, rows) }, scanner)?;
                }
                Ok(())
            };
            side_by_side.run(numbers, &mut on_end, cx)?;
        }
        for &number in left.unfinished.iter().chain(&left.unplaced) {
            let mut simulation;
            (simulation, endings[(number - first) as usize]) = run_alone(sweep, number, scanner, cx)?;
            if sweep.wants_census() {
                let (stored, cx) = simulation.stored()?;
                count_objects(number, stored.board_in_rows(cx)?, scanner)?;
            }
        }
        Ok(FinishedRuns { first, endings, objects: objects.to_vec() })
    }
}

/// Makes one run, and returns its last board too.
fn run_alone(
    sweep: &Sweep,
    number: u64,
    scanner: &mut ObjectScanner,
    cx: &Context,
) -> Result<(Simulation, RunEnding)> {
    let (soup, rule) = sweep.start_of(number);
    let mut input = BoardInput::soup(soup);
    input.rule = Some(rule.to_string());
    input.edges = Some(sweep.edges);
    let mut board = Simulation::unverified(&input, cx)?;
    let repeat = match sweep.generations {
        Some(generations) if !sweep.until_settled => {
            board.advance(generations)?;
            None
        }
        limit => board.settle_with(limit, scanner)?.map(|repeat| (repeat.stable_from, repeat.period)),
    };
    let ending = RunEnding { generation: board.generation(), population: board.population()?, repeat };
    Ok((board, ending))
}
