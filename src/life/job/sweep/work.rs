//! Makes the runs of a sweep: small boards many to a vector, middling ones a thread each, large ones on all threads.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::job::Sweep;
use crate::{
    Result,
    life::{
        engine::kernel::Flock,
        format::input::BoardInput,
        model::{
            cells::RowSource,
            size::Size,
            soup::Soup,
            topology::{Edges, Topology},
        },
        objects::census::{Count, KindCounts, USUAL_MAX_PERIOD},
        simulation::Simulation,
    },
    runtime::{context::Context, memory::Share, pipeline},
};

/// A flock stays in a core's cache. It computes every generation, so a longer run is better off skipping.
const MOST_FLOCK_BYTES: u64 = 3 << 20;
const MOST_FLOCK_GENERATIONS: u64 = 20_000;
/// A flock of fewer boards than this part of its lanes would be slower than they are one by one.
const LEAST_FLOCK_PART: u64 = 8;
/// A flock looks for a stop after so many generations.
const GENERATIONS_PER_POLL: u64 = 1000;
/// From this size on, all threads share one board.
const SHARED_CELLS: u64 = 1 << 24;
/// A worker has at least this much, with room for the boards that a search keeps.
const WORKER_BYTES: u64 = 8 << 20;
const WORKER_BOARDS: u64 = 8;

/// How one run has ended.
#[derive(Serialize, Deserialize)]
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

/// The runs that a worker takes at a time, if they are of this `size`.
pub(super) fn runs_at_once(sweep: &Sweep, size: Size, cx: &Context) -> u64 {
    let lanes = cx.isa.lanes() as u64;
    let fits_flock = matches!(sweep.edges, Edges::Dead | Edges::Torus)
        && !sweep.until_settled
        && sweep.generations.is_some_and(|generations| generations <= MOST_FLOCK_GENERATIONS)
        && Flock::memory_bytes(size, cx.isa) <= MOST_FLOCK_BYTES.min(cx.memory.share(Share::Sweep) / 2)
        && sweep.seeds * sweep.densities.len() as u64 >= lanes / LEAST_FLOCK_PART;
    if fits_flock { lanes } else { 1 }
}

/// Makes the runs with these `numbers`, which have one size and rule, and gives them to `collect` in order.
pub(super) fn run_all(
    sweep: &Sweep,
    numbers: Range<u64>,
    mut collect: impl FnMut(FinishedRuns) -> Result<()> + Send,
    cx: &Context,
) -> Result<()> {
    if numbers.is_empty() {
        return Ok(());
    }
    let size = sweep.start_of(numbers.start).0.size;
    let at_once = runs_at_once(sweep, size, cx);
    // In little memory, a lone worker gets nearly all of it.
    let least_bytes = WORKER_BYTES.min(cx.memory.available_for_needs() / 16 * 15);
    let lease = cx.memory.lease(cx.memory.share(Share::Sweep).max(least_bytes), "the runs of a sweep")?;
    let affordable = lease.bytes() / (WORKER_BYTES + WORKER_BOARDS * size.bytes());
    let pieces = (numbers.end - numbers.start).div_ceil(at_once);
    let workers =
        if size.cells() < SHARED_CELLS { affordable.min(pieces).clamp(1, cx.threads as u64) } else { 1 };
    let threads = if workers == 1 { cx.threads } else { 1 };
    let mut firsts = numbers.clone().step_by(at_once as usize);
    let new_worker = || {
        let own = cx.for_part(threads, lease.bytes() / workers);
        let end = numbers.end;
        move |first: u64| {
            run_some(sweep, first..end.min(first + at_once), own.as_ref().map_err(Clone::clone)?)
        }
    };
    let take = |done, _: &mut _| collect(done).map(ControlFlow::Continue);
    pipeline::run(workers as usize, cx, || Ok(firsts.next()), new_worker, take)
}

fn run_some(sweep: &Sweep, numbers: Range<u64>, cx: &Context) -> Result<FinishedRuns> {
    let mut objects = KindCounts::new(None, cx);
    let mut count_objects = |number: u64, board: &mut Simulation| {
        let run = Some((number, sweep.start_of(number).0.seed));
        let (board, cx) = board.board()?;
        let own = KindCounts::of(board, USUAL_MAX_PERIOD, cx)?;
        own.iter().try_for_each(|(code, count)| {
            objects.add(code, Count { first: (run, count.first.1, count.first.2), ..count })
        })
    };
    let (first_soup, rule) = sweep.start_of(numbers.start);
    let open = |mut input: BoardInput| {
        input.rule = Some(rule.to_string());
        input.edges = Some(sweep.edges);
        Simulation::unverified(&input, cx)
    };
    let mut endings = vec![];
    if numbers.end - numbers.start == 1 {
        let mut board = open(BoardInput::soup(first_soup))?;
        let repeat = match sweep.generations {
            Some(generations) if !sweep.until_settled => {
                board.advance(generations)?;
                None
            }
            limit => board.settle(limit)?.map(|repeat| (repeat.stable_from, repeat.period)),
        };
        endings.push(RunEnding { generation: board.generation(), population: board.population()?, repeat });
        if sweep.wants_census() {
            count_objects(numbers.start, &mut board)?;
        }
    } else {
        let soups: Vec<_> = numbers.clone().map(|number| sweep.start_of(number).0).collect();
        let _lease = cx.memory.lease(Flock::memory_bytes(first_soup.size, cx.isa), "a flock of boards")?;
        let generation = sweep.generations.unwrap_or(0);
        let mut flock = flock_of(&soups, sweep.edges, cx)?;
        for made in (0..generation).step_by(GENERATIONS_PER_POLL as usize) {
            cx.check()?;
            flock.advance(rule, (generation - made).min(GENERATIONS_PER_POLL));
        }
        for (lane, number) in numbers.clone().enumerate() {
            let rows = flock.rows(lane);
            let population = rows.iter().map(|byte| u64::from(byte.count_ones())).sum();
            endings.push(RunEnding { generation, population, repeat: None });
            if sweep.wants_census() {
                count_objects(number, &mut open(BoardInput::rows(first_soup.size, rows))?)?;
            }
        }
    }
    Ok(FinishedRuns { first: numbers.start, endings, objects: objects.to_vec() })
}

fn flock_of(soups: &[Soup], edges: Edges, cx: &Context) -> Result<Flock> {
    let mut flock = Flock::new(soups[0].size, Topology::of(edges)?, cx.isa);
    let mut rows = vec![0; soups[0].size.bytes() as usize];
    for (lane, soup) in soups.iter().enumerate() {
        soup.read(0, &mut rows)?;
        flock.put(lane, &rows);
    }
    Ok(flock)
}
