//! Makes the runs of a sweep that has chance or statistics. Each goes through all its generations, where those of `work`
//! may skip to their end.

#[cfg(test)]
mod tests;

use std::{
    ops::{ControlFlow, Range},
    time::Instant,
};

use serde::{Deserialize, Serialize};

use super::{
    job::Sweep,
    stats,
    work::{self, FinishedRuns, RunEnding},
};
use crate::{
    Result,
    life::{
        engine::kernel::{Flock, FlockLayout, FlockStepper},
        format::input::BoardInput,
        job::{
            pieces::PieceSizes,
            workers::{WORKER_BYTES, lease_for_workers},
        },
        model::{
            cells::RowSource,
            size::Size,
            topology::{Edges, Topology},
        },
        objects::census::{Count, KindCounts, ObjectScanner, USUAL_MAX_PERIOD},
        simulation::{Simulation, Statistics},
    },
    runtime::{
        context::Context,
        pipeline::{self, PIECES_PER_WORKER},
    },
};

/// From this size on, all threads share one board.
const SHARED_CELLS: u64 = 1 << 24;
/// Beside its own memory, a worker has room for so many boards.
const WORKER_BOARDS: u64 = 8;
/// The most runs in a piece, and about the most populations that it has of them.
const MOST_PIECE_RUNS: u64 = 256;
const MOST_PIECE_POPULATIONS: u64 = 1 << 16;
/// A flock should stay in a core's cache, and is for runs that would gain little by skipping periods.
const MOST_FLOCK_BYTES: u64 = 128 << 10;
const MOST_FLOCK_GENERATIONS: u64 = 20_000;
/// The flock looks for a stop after so many generations.
const GENERATIONS_PER_POLL: u64 = 1000;

/// Some consecutive runs.
#[derive(Serialize, Deserialize)]
pub(super) struct MeasuredRuns {
    pub finished: FinishedRuns,
    /// If the sweep has statistics: for each run, its population in each of their generations that it has reached.
    pub populations: Vec<Vec<u64>>,
}

fn is_measured(sweep: &Sweep) -> bool {
    sweep.has_chance() || sweep.wants_stats()
}

/// The runs that a worker takes at a time, if they are of this `size` and there are many.
pub(super) fn usual_runs_at_once(sweep: &Sweep, size: Size, cx: &Context) -> u64 {
    if !is_measured(sweep) {
        return work::usual_runs_at_once(sweep, size, cx);
    }
    flock_layout(sweep, size, sweep.runs(), cx).map_or(1, |layout| layout.places() as u64)
}

/// The layout that is fastest for so many `runs`, if they can go side by side.
fn flock_layout(sweep: &Sweep, size: Size, runs: u64, cx: &Context) -> Option<FlockLayout> {
    let needs_boards = sweep.has_chance() || sweep.until_settled || sweep.wants_census();
    let is_short = sweep.generations <= Some(MOST_FLOCK_GENERATIONS);
    if needs_boards || !is_short || sweep.edges == Edges::Infinite {
        return None;
    }
    let fits = |layout: &FlockLayout| layout.memory_bytes() <= MOST_FLOCK_BYTES;
    let layouts = FlockLayout::all(size, cx.isa).into_iter().filter(fits);
    layouts.min_by_key(|layout| layout.vectors() * runs.div_ceil(layout.places() as u64))
}

/// Makes the runs with these `numbers`, which have one size and rule, and gives them to `collect` in order.
pub(super) fn run_all(
    sweep: &Sweep,
    mut numbers: Range<u64>,
    mut collect: impl FnMut(MeasuredRuns) -> Result<()> + Send,
    cx: &Context,
) -> Result<()> {
    if numbers.is_empty() || !is_measured(sweep) {
        return work::run_all(
            sweep,
            numbers,
            |finished| collect(MeasuredRuns { finished, populations: vec![] }),
            cx,
        );
    }
    let (size, runs) = (sweep.start_of(numbers.start).0.size, numbers.end - numbers.start);
    let layout = flock_layout(sweep, size, runs.div_ceil(cx.threads as u64), cx);
    let rows = stats::foreseen_rows(sweep).max(1);
    let least_runs = layout.map_or(1, |layout| layout.places() as u64);
    // The rows of a run until it settles are not known, and may be many.
    let fitting_runs = if sweep.until_settled { 1 } else { MOST_PIECE_POPULATIONS / rows };
    let most_runs = fitting_runs.min(MOST_PIECE_RUNS).min(runs / (4 * cx.threads as u64)).max(least_runs);
    let pieces_bytes = PIECES_PER_WORKER as u64 * most_runs * rows * 8;

    let lease = lease_for_workers("the runs of a sweep", cx)?;
    let affordable = lease.bytes() / (WORKER_BYTES + WORKER_BOARDS * size.bytes() + pieces_bytes);
    let workers =
        if size.cells() < SHARED_CELLS { affordable.min(runs).clamp(1, cx.threads as u64) } else { 1 };
    let threads = if workers == 1 { cx.threads } else { 1 };
    let worker_bytes = lease.bytes() / workers;
    let layout = layout.filter(|_| pieces_bytes + 8 * MOST_FLOCK_BYTES <= worker_bytes);
    let sizes = &PieceSizes::new(if layout.is_some() { least_runs..=least_runs } else { 1..=most_runs });
    let new_worker = || {
        let own_cx = cx.for_part(threads, worker_bytes);
        let mut scanner = ObjectScanner::new(USUAL_MAX_PERIOD);
        move |piece: Range<u64>| {
            let (start, cx) = (Instant::now(), own_cx.as_ref().map_err(|error| error.clone())?);
            let runs = piece.end - piece.start;
            let _lease =
                cx.memory.lease(PIECES_PER_WORKER as u64 * runs * rows * 8, "the populations of a run")?;
            let done = match layout {
                Some(layout) => run_side_by_side(sweep, piece, layout, cx)?,
                None => run_one_by_one(sweep, piece, &mut scanner, cx)?,
            };
            sizes.note(runs, start.elapsed());
            Ok(done)
        }
    };
    let take = |done, _: &mut _| collect(done).map(ControlFlow::Continue);
    pipeline::run(workers as usize, cx, || Ok(sizes.take(&mut numbers)), new_worker, take)
}

fn run_one_by_one(
    sweep: &Sweep,
    numbers: Range<u64>,
    scanner: &mut ObjectScanner,
    cx: &Context,
) -> Result<MeasuredRuns> {
    let first = numbers.start;
    let (mut endings, mut populations) = (vec![], vec![]);
    let mut objects = KindCounts::new(None, cx);
    for number in numbers {
        let ((soup, rule), chance) = (sweep.start_of(number), sweep.chance_of(number));
        let mut input = BoardInput::soup(soup);
        input.rule = Some(rule.to_string());
        input.edges = Some(sweep.edges);
        input.update_rate = Some(chance.update_rate);
        input.noise = Some(chance.noise);
        input.noise_seed = Some(chance.noise_seed);
        let mut board = Simulation::unverified(&input, cx)?;
        let (mut generation, mut repeat) = (sweep.generations.unwrap_or_default(), None);
        if sweep.until_settled {
            // The search may look past the end, so it is made on a copy that counts nothing.
            let mut copy = board.try_clone()?;
            repeat = copy
                .settle_with(sweep.generations, scanner)?
                .map(|repeat| (repeat.stable_from, repeat.period));
            generation = copy.generation();
        }
        if sweep.wants_stats() {
            populations.push(record(sweep, &mut board, generation)?);
        } else {
            board.advance(generation)?;
        }
        endings.push(RunEnding { generation, population: board.population()?, repeat });
        if sweep.wants_census() {
            let (stored, cx) = board.stored()?;
            for (code, count) in KindCounts::of(stored.board_in_rows(cx)?, scanner, cx)?.iter() {
                let (_, y, x) = count.first;
                objects.add(code, Count { first: (Some((number, soup.seed)), y, x), ..count })?;
            }
        }
    }
    Ok(MeasuredRuns { finished: FinishedRuns { first, endings, objects: objects.to_vec() }, populations })
}

/// Advances a soup to generation `last`, and returns its populations.
fn record(sweep: &Sweep, board: &mut Simulation, last: u64) -> Result<Vec<u64>> {
    let mut populations = vec![board.population()?];
    let mut due = stats::generations(sweep).skip(1).peekable();
    board.record(last, sweep.stats_every, |Statistics { generation, population, .. }| {
        populations.extend(due.next_if_eq(&generation).map(|_| population));
    })?;
    Ok(populations)
}

/// Makes as many runs as a flock has places, or fewer.
fn run_side_by_side(
    sweep: &Sweep,
    numbers: Range<u64>,
    layout: FlockLayout,
    cx: &Context,
) -> Result<MeasuredRuns> {
    // The circuit of a rule may copy three stripes.
    let _lease = cx.memory.lease(7 * layout.memory_bytes(), "a flock of boards")?;
    let (first, (soup, rule)) = (numbers.start, sweep.start_of(numbers.start));
    let mut stepper = FlockStepper::new(rule, Topology::of(sweep.edges)?, layout);
    let (mut boards, unwatched) = ([Flock::new(layout), Flock::new(layout)], Flock::new(layout));
    let mut rows = vec![0; soup.size.bytes() as usize];
    let mut populations = vec![];
    for (place, number) in numbers.enumerate() {
        sweep.start_of(number).0.read(0, &mut rows)?;
        boards[0].put(place, &rows);
        populations.push(Vec::with_capacity(stats::foreseen_rows(sweep) as usize));
    }
    let mut generation = 0;
    for due in stats::generations(sweep) {
        while generation < due {
            cx.check()?;
            let most = GENERATIONS_PER_POLL.min(due - generation);
            generation += stepper.advance(&mut boards, &unwatched, 0, most).generations;
        }
        for (own, population) in populations.iter_mut().zip(boards[0].populations()) {
            own.push(population);
        }
    }
    let ending_of = |own: &Vec<u64>| RunEnding { generation, population: own[own.len() - 1], repeat: None };
    let finished =
        FinishedRuns { first, endings: populations.iter().map(ending_of).collect(), objects: vec![] };
    Ok(MeasuredRuns { finished, populations })
}
