//! Makes runs of small boards side by side, in a flock. When a run ends, the next takes its place.
//!
//! Each generation is compared, cell by cell, with two others:
//!
//! - With the one two before it. That finds periods 1 and 2, which nearly all ash has, at their first repeat.
//! - With a *mark*, a copy that is renewed ever more seldom. That finds any other period, but late. Such a run is then
//!   made again from before its first repeat, beside a follower that is one period behind, until the two agree.

use super::{job::Sweep, work::RunEnding};
use crate::{
    Result,
    life::{
        engine::kernel::{Flock, FlockAdvance, FlockLayout, FlockStepper},
        model::{cells::RowSource, rule::Rule, size::Size, topology::Topology},
    },
    runtime::{compute::Compute, memory::Lease},
};

/// A mark is kept for so many generations, or for half as many as the run has made if that is more.
const LEAST_MARK_GENERATIONS: u64 = 128;
/// The flock looks for a stop after so many generations.
const GENERATIONS_PER_POLL: u64 = 1000;
/// Runs to a given generation gain little from noticing a repeat at once. Those up to this one are compared only
/// once in [`UNWATCHED_GENERATIONS`], which may miss a long period.
const MOST_SELDOM_WATCHED: u64 = 20_000;
const UNWATCHED_GENERATIONS: u64 = 31;
/// The most runs for each place that [`SideBySide::run`] takes at a time. Any of them may have to be made again.
pub(super) const MOST_RUNS_PER_PLACE: u64 = 64;

/// Hears of a run that has ended: its number, how it ended, and the flock and the place that have its last board.
pub(super) type OnEnd<'a> = dyn FnMut(u64, RunEnding, &Flock, usize) -> Result<()> + 'a;

pub(super) struct SideBySide<'a> {
    sweep: &'a Sweep,
    /// The generation by which each run ends.
    limit: u64,
    layout: FlockLayout,
    stepper: FlockStepper,
    /// This generation and the one before.
    boards: [Flock; 2],
    /// The marks and the ones before them; or while runs are made again, two generations of the followers.
    copies: [Flock; 2],
    /// The rows of a soup.
    rows: Vec<u8>,
    _lease: Lease,
}

/// A run that is made for the first time.
struct FirstRun {
    number: u64,
    generation: u64,
    /// The generation at which it needs attention, if it does not repeat before.
    due: u64,
    /// The generations of its mark and of the one before.
    marks: [Option<u64>; 2],
}

/// A run whose period is known, but not the first generation that recurs.
struct Rerun {
    number: u64,
    period: u64,
    /// A generation that is no later than that one, and its rows.
    start: u64,
    rows: Vec<u8>,
    generation: u64,
}

impl<'a> SideBySide<'a> {
    pub fn memory_bytes(layout: FlockLayout, size: Size) -> u64 {
        let rerun_bytes = size.bytes() + 2 * size_of::<Rerun>() as u64;
        // The circuit of a rule may copy three stripes.
        7 * layout.memory_bytes() + MOST_RUNS_PER_PLACE * layout.places() as u64 * rerun_bytes
    }

    /// For runs of this `size` and `rule`.
    pub fn new(sweep: &'a Sweep, size: Size, rule: Rule, layout: FlockLayout, cx: &Compute) -> Result<Self> {
        let two_flocks = || [Flock::new(layout), Flock::new(layout)];
        Ok(Self {
            _lease: cx.memory.lease(Self::memory_bytes(layout, size), "a flock of boards")?,
            sweep,
            limit: sweep.generations.unwrap_or(u64::MAX),
            layout,
            stepper: FlockStepper::new(rule, Topology::of(sweep.edges)?, layout),
            boards: two_flocks(),
            copies: two_flocks(),
            rows: vec![0; size.bytes() as usize],
        })
    }

    /// Makes the runs with these `numbers`. They end in any order.
    pub fn run(
        &mut self,
        mut numbers: impl Iterator<Item = u64>,
        on_end: &mut OnEnd,
        cx: &Compute,
    ) -> Result<()> {
        let mut runs: Vec<Option<FirstRun>> = (0..self.layout.places()).map(|_| None).collect();
        let mut reruns = vec![];
        let mut advance = FlockAdvance::default();
        loop {
            cx.check()?;
            let (mut watched, mut most) = (0, GENERATIONS_PER_POLL);
            for (place, taken) in runs.iter_mut().enumerate() {
                if let Some(run) = taken {
                    run.generation += advance.generations;
                    let has_come_back = (advance.as_two_before | advance.as_marked) >> place & 1 == 1;
                    if (has_come_back || run.generation == run.due)
                        && self.attend(run, place, &advance, &mut reruns, on_end)?
                    {
                        *taken = None;
                    }
                }
                if taken.is_none() {
                    *taken = numbers.next().map(|number| self.start(number, place)).transpose()?;
                }
                if let Some(run) = taken {
                    watched |= 1 << place;
                    most = most.min(run.due - run.generation);
                }
            }
            if watched == 0 {
                return self.run_again(reruns, on_end, cx);
            }
            advance = self.advance(watched, most);
        }
    }

    /// Advances by up to `most` generations.
    fn advance(&mut self, watched: u64, most: u64) -> FlockAdvance {
        let Self { stepper, boards, copies: [mark, _], .. } = self;
        if self.sweep.until_settled || self.limit > MOST_SELDOM_WATCHED || most == 0 {
            return stepper.advance(boards, mark, watched, most);
        }
        let generations = most.min(UNWATCHED_GENERATIONS);
        stepper.advance(boards, mark, 0, generations - 1);
        FlockAdvance { generations, ..stepper.advance(boards, mark, watched, 1) }
    }

    fn start(&mut self, number: u64, place: usize) -> Result<FirstRun> {
        self.sweep.start_of(number).0.read(0, &mut self.rows)?;
        self.boards[0].put(place, &self.rows);
        Ok(FirstRun { number, generation: 0, due: LEAST_MARK_GENERATIONS.min(self.limit), marks: [None; 2] })
    }

    /// Looks at a run that is due, or seems to have come back. Returns whether it gives up its place.
    fn attend(
        &mut self,
        run: &mut FirstRun,
        place: usize,
        advance: &FlockAdvance,
        reruns: &mut Vec<Rerun>,
        on_end: &mut OnEnd,
    ) -> Result<bool> {
        let (limit, [now, before]) = (self.limit, &self.boards);
        // A new run is compared with what the last one has left at its place, which says nothing.
        let is_as_two_before = advance.as_two_before >> place & 1 == 1 && run.generation >= 2;
        let marked = run.marks[0].filter(|_| advance.as_marked >> place & 1 == 1);
        let since_mark = marked.map(|mark| run.generation - mark);
        let mut end_with = |flock: &Flock, repeat| {
            on_end(run.number, ending(flock, place, repeat, limit), flock, place).map(|()| true)
        };
        if !self.sweep.until_settled {
            if let Some(period) = if is_as_two_before { Some(2) } else { since_mark } {
                run.generation = limit - (limit - run.generation) % period;
                (run.due, run.marks) = (limit, [None; 2]);
            }
            if run.generation == limit {
                return end_with(now, None);
            }
        } else if is_as_two_before {
            let (stable_from, period) =
                (run.generation - 2, if now.agrees_with(before, place) { 1 } else { 2 });
            if stable_from + period <= limit {
                return end_with(now, Some((stable_from, period)));
            }
            return end_with(&self.copies[0], None);
        } else if let Some(period) = since_mark {
            reruns.push(self.rerun_of(run, place, period)?);
            return Ok(true);
        } else if run.generation == run.due && run.marks[0] == Some(limit) {
            return end_with(&self.copies[0], None);
        }
        if run.generation == run.due {
            self.renew_mark(run, place);
        }
        Ok(false)
    }

    /// The last mark is the board at the limit. It is watched for as long again, so that no period within the limit is
    /// missed.
    fn renew_mark(&mut self, run: &mut FirstRun, place: usize) {
        let [mark, earlier] = &mut self.copies;
        if run.marks[0].is_some() {
            earlier.copy_from(mark, place);
        }
        mark.copy_from(&self.boards[0], place);
        run.marks = [Some(run.generation), run.marks[0]];
        run.due = if run.generation == self.limit {
            self.limit.saturating_mul(2)
        } else {
            run.generation.saturating_add(LEAST_MARK_GENERATIONS.max(run.generation / 2)).min(self.limit)
        };
    }

    fn rerun_of(&mut self, run: &FirstRun, place: usize, period: u64) -> Result<Rerun> {
        let (start, rows) = match run.marks {
            // The earlier mark was watched for a whole period, and did not recur.
            [Some(mark), Some(earlier)] if mark - earlier >= period => (earlier, self.copies[1].rows(place)),
            _ => {
                self.sweep.start_of(run.number).0.read(0, &mut self.rows)?;
                (0, self.rows.clone())
            }
        };
        Ok(Rerun { number: run.number, period, start, rows, generation: start })
    }

    /// Finds the first repeat of each run: its follower starts one period after it, and it ends when the two agree.
    fn run_again(&mut self, mut waiting: Vec<Rerun>, on_end: &mut OnEnd, cx: &Compute) -> Result<()> {
        let mut reruns: Vec<Option<Rerun>> = (0..self.layout.places()).map(|_| None).collect();
        let mut advance = FlockAdvance::default();
        loop {
            cx.check()?;
            let (mut followed, mut most) = (0, GENERATIONS_PER_POLL);
            for (place, taken) in reruns.iter_mut().enumerate() {
                let (leader, follower) = (&mut self.boards[0], &mut self.copies[0]);
                if let Some(run) = taken {
                    run.generation += advance.generations;
                    let mut agree = advance.as_marked >> place & 1 == 1;
                    if run.generation == run.start + run.period {
                        follower.put(place, &run.rows);
                        agree = leader.agrees_with(follower, place);
                    }
                    if agree || run.generation == self.limit {
                        let repeat = agree.then(|| (run.generation - run.period, run.period));
                        on_end(run.number, ending(leader, place, repeat, self.limit), leader, place)?;
                        *taken = None;
                    }
                }
                if taken.is_none() {
                    *taken = waiting.pop().inspect(|run| leader.put(place, &run.rows));
                }
                if let Some(run) = taken {
                    most = most.min(self.limit - run.generation);
                    match (run.start + run.period).saturating_sub(run.generation) {
                        0 => followed |= 1 << place,
                        until_followed => most = most.min(until_followed),
                    }
                }
            }
            if reruns.iter().all(Option::is_none) {
                return Ok(());
            }
            advance = self.advance_with_followers(followed, most);
        }
    }

    /// Advances by `most` generations, or until a board at one of the `followed` places agrees with its follower.
    fn advance_with_followers(&mut self, followed: u64, most: u64) -> FlockAdvance {
        if followed == 0 {
            return self.stepper.advance(&mut self.boards, &self.copies[0], 0, most);
        }
        let mut advance = FlockAdvance::default();
        while advance.generations < most && advance.as_marked == 0 {
            self.stepper.advance(&mut self.copies, &self.boards[0], 0, 1);
            advance.as_marked =
                self.stepper.advance(&mut self.boards, &self.copies[0], followed, 1).as_marked;
            advance.generations += 1;
        }
        advance
    }
}

/// The ending of a run whose last board lies at a `place` of `flock`.
fn ending(flock: &Flock, place: usize, repeat: Option<(u64, u64)>, limit: u64) -> RunEnding {
    let generation = repeat.map_or(limit, |(stable_from, period)| stable_from + period);
    RunEnding { generation, population: flock.population(place), repeat }
}
