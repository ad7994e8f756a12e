//! When a run looks whether its board repeats.
//!
//! A board that repeats does so for ever. So a run need not watch every generation: it probes now and then, and
//! after a hit goes back for the first generation that recurs. A probe scans for short periods, and where any
//! period counts, now and then for ever longer ones. Such a period is found late, after the run should have ended.

use super::{
    period::{Repeat, least_dividing_period, least_period, recurs},
    plane::PlaneSearch,
    populations::Populations,
};
use crate::{
    Result,
    life::{
        engine::{Recurrence, tiles},
        objects::{census::ObjectScanner, motion::most_population},
        store::StoredBoard,
    },
    runtime::compute::Compute,
};

/// Where any period counts, each scan looks this far. The ash of most large soups has this period.
const SHORT_PERIOD: u64 = 120;
/// Whenever the run has doubled in length, a scan looks as far as this part of it.
const LONG_SCAN_PART: u64 = 16;
/// A limit on the population is checked after so many generations, and then whenever the run has doubled in length.
const FIRST_POPULATION_CHECK: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Periods {
    UpTo(u64),
    /// There are no scans while the engine watches for a period itself.
    Any,
    /// Every probe scans, so that with a short period no checkpoint lies past the first generation that recurs.
    AnyShortAtOnce,
    /// On the plane, the period that all objects have in common, once they will never meet. With a limit on the population,
    /// the run also ends once it is past [that](most_population).
    OfObjects {
        limits_population: bool,
    },
}

pub(crate) struct PeriodSearch {
    periods: Periods,
    /// The generation by which the run ends anyway.
    limit: u64,
    /// The board that the run started from, before any checkpoint.
    start: StoredBoard,
    /// The board as it was at the last scan.
    behind: Option<StoredBoard>,
    /// Whether a scan has just found no period, or none has been made, so that `behind` is due to catch up.
    has_scanned: bool,
    /// The length of the run at its last long scan.
    long_scan_at: u64,
    plane: PlaneSearch,
    most_population: Option<u64>,
}

/// The run that a search is part of. It makes the passes, and may record them.
pub(crate) trait SearchedRun {
    /// Takes the board on by 1 to so many `generations`.
    fn pass(&mut self, board: &mut StoredBoard, generations: u64) -> Result<()>;

    /// The most generations that it can go from `from`, short of `limit`, before it must be told that it [goes on](Self::goes_on).
    fn reach(&self, from: u64, limit: u64) -> u64 {
        limit - from
    }

    /// A probe has found no repeat, so the run can record what it has done since the last one.
    fn goes_on(&mut self, _board: &mut StoredBoard) -> Result<()> {
        Ok(())
    }

    /// A probe has found a repeat, and the board is back where the run was last told that it goes on, or before.
    fn went_back(&mut self, _board: &mut StoredBoard) -> Result<()> {
        Ok(())
    }
}

/// A run that only makes passes.
impl<F: FnMut(&mut StoredBoard, u64) -> Result<()>> SearchedRun for F {
    fn pass(&mut self, board: &mut StoredBoard, generations: u64) -> Result<()> {
        self(board, generations)
    }
}

pub(crate) struct FoundRepeat {
    /// It may end past the limit.
    pub repeat: Repeat,
    /// The board at a generation that is near the first that recurs, and not past it.
    pub later: StoredBoard,
}

enum Probe {
    NoRepeat,
    /// The board repeats, but with a period that does not count.
    Never,
    Repeats {
        period: u64,
    },
    /// The plane has only objects that will never meet.
    Settled(Populations),
}

impl PeriodSearch {
    pub fn new(periods: Periods, limit: u64, board: &mut StoredBoard, cx: &Compute) -> Result<Self> {
        let start = board.try_clone(cx)?;
        let most_population = match periods {
            Periods::OfObjects { limits_population: true } => {
                Some(most_population(board.occupancy(cx)?.population))
            }
            _ => None,
        };
        let plane = PlaneSearch::new();
        Ok(Self {
            periods,
            limit,
            start,
            behind: None,
            has_scanned: true,
            long_scan_at: 0,
            plane,
            most_population,
        })
    }

    /// On the plane this finds the objects.
    pub fn scanner(&mut self) -> &mut ObjectScanner {
        &mut self.plane.scanner
    }

    pub fn first_generation(&self) -> u64 {
        self.start.generation()
    }

    /// The generation by which the run ends. It is brought forward if the population passes its limit.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Has `run` advance `board` from probe to probe, until it repeats or can no longer do so within the limit. The
    /// board is then no later than the first generation that recurs, or than the limit.
    pub fn run(
        &mut self,
        board: &mut StoredBoard,
        run: &mut dyn SearchedRun,
        cx: &Compute,
    ) -> Result<Option<FoundRepeat>> {
        // On the plane a probe makes no passes, so a pattern that has settled already needs none.
        if matches!(self.periods, Periods::OfObjects { .. })
            && board.generation() < self.limit
            && let Probe::Settled(populations) = self.probe(board, false, cx)?
        {
            run.went_back(board)?;
            let (run_span, settled) = ((&mut self.start, self.limit), (board.generation(), &populations));
            return self.plane.first_repeat(board, run_span, settled, cx).map(Some);
        }
        while board.generation() < self.limit {
            let mut due = self.next_probe(board, run.reach(board.generation(), self.limit), cx)?;
            let mut is_too_large = false;
            while board.generation() < due && !is_too_large {
                let check = self.next_population_check(board.generation());
                run.pass(board, due.min(check) - board.generation())?;
                if let Some(most) = self.most_population.filter(|_| board.generation() == check)
                    && board.occupancy(cx)?.population > most
                {
                    (is_too_large, due) = (true, check);
                }
            }
            match self.probe(board, due == self.limit, cx)? {
                Probe::NoRepeat if is_too_large => {
                    (self.limit, self.has_scanned) = (due, false);
                    return self.go_back(board, run).map(|()| None);
                }
                Probe::NoRepeat => run.goes_on(board)?,
                Probe::Never => return run.goes_on(board).map(|()| None),
                Probe::Repeats { period } => {
                    self.go_back(board, run)?;
                    return self.first_repeat(board, due, period, cx).map(Some);
                }
                Probe::Settled(populations) => {
                    self.go_back(board, run)?;
                    let run_span = (&mut self.start, self.limit);
                    return self.plane.first_repeat(board, run_span, (due, &populations), cx).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn go_back(&mut self, board: &mut StoredBoard, run: &mut dyn SearchedRun) -> Result<()> {
        self.rewind(board);
        run.went_back(board)
    }

    /// The first generation after this `generation` whose population is checked.
    fn next_population_check(&self, generation: u64) -> u64 {
        let start = self.start.generation();
        let elapsed = (generation - start + 1).max(FIRST_POPULATION_CHECK).checked_next_power_of_two();
        self.most_population.and(elapsed).map_or(u64::MAX, |elapsed| start.saturating_add(elapsed))
    }

    /// Whether a probe that finds nothing may already lie past the end of the run.
    pub fn may_overshoot(&self) -> bool {
        !matches!(self.periods, Periods::UpTo(_))
    }

    fn short_period(&self) -> u64 {
        match self.periods {
            Periods::UpTo(max_period) => max_period,
            Periods::Any | Periods::AnyShortAtOnce | Periods::OfObjects { .. } => SHORT_PERIOD,
        }
    }

    /// The generation of the next probe, which is no more than `reach` away.
    fn next_probe(&mut self, board: &mut StoredBoard, reach: u64, cx: &Compute) -> Result<u64> {
        if self.has_scanned {
            self.has_scanned = false;
            // The old copy frees its memory first.
            self.behind = None;
            self.behind = Some(board.try_clone(cx)?);
        }
        // A scan costs a few times its period, and a hit costs a few strides. This keeps their sum small.
        let elapsed = board.generation() - self.start.generation();
        let period = self.short_period();
        let stride = elapsed.saturating_mul(period).saturating_mul(6).isqrt().max(period.min(1024));
        let stride = match reach {
            reach if reach <= stride && !self.may_overshoot() => reach,
            reach => tiles::whole_steps(stride.min(reach)),
        };
        Ok(board.generation() + stride)
    }

    fn probe(&mut self, board: &mut StoredBoard, is_last: bool, cx: &Compute) -> Result<Probe> {
        if let Periods::OfObjects { .. } = self.periods {
            let elapsed = board.generation() - self.start.generation();
            let populations = self.plane.probe(board, elapsed, is_last, cx)?;
            self.has_scanned = populations.is_none();
            return Ok(populations.map_or(Probe::NoRepeat, Probe::Settled));
        }
        let period = match board.findings(cx).recurrence {
            Recurrence::After(period) => Some(least_dividing_period(board, period, cx)?),
            Recurrence::Watched if self.periods == Periods::Any && board.generation() < self.limit => None,
            Recurrence::Watched | Recurrence::Unknown => self.scan(board, cx)?,
        };
        Ok(match (period, self.periods) {
            (None, _) => Probe::NoRepeat,
            (Some(period), Periods::UpTo(max_period)) if period > max_period => Probe::Never,
            (Some(period), _) if period > self.limit - self.start.generation() => Probe::Never,
            (Some(period), _) => Probe::Repeats { period },
        })
    }

    fn scan(&mut self, board: &mut StoredBoard, cx: &Compute) -> Result<Option<u64>> {
        let elapsed = board.generation() - self.start.generation();
        let mut max_period = self.short_period();
        if self.may_overshoot() && board.generation() == self.limit {
            max_period = elapsed;
        } else if self.may_overshoot() && elapsed / 2 >= self.long_scan_at {
            self.long_scan_at = elapsed;
            max_period = max_period.max(elapsed / LONG_SCAN_PART);
        }
        let period = least_period(board, max_period, cx)?;
        self.has_scanned = period.is_none();
        Ok(period)
    }

    /// Takes the board back to the last scan, if it has gone on from there. Returns whether it has.
    pub fn rewind(&mut self, board: &mut StoredBoard) -> bool {
        let Some(behind) = self.behind.take().filter(|_| !self.has_scanned) else { return false };
        *board = behind;
        true
    }

    /// Finds the first generation that recurs, now that generation `stable` does. `board` has been
    /// [rewound](Self::rewind), and goes further back if it is still past that one.
    fn first_repeat(
        &mut self,
        board: &mut StoredBoard,
        stable: u64,
        period: u64,
        cx: &Compute,
    ) -> Result<FoundRepeat> {
        if board.generation() > self.start.generation() && recurs(board, period, cx)? {
            *board = self.start.try_clone(cx)?;
        }
        let (repeat, later) = Repeat::first(board, stable, period, cx)?;
        Ok(FoundRepeat { repeat, later })
    }
}
