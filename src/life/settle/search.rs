//! When a run looks whether its board repeats.
//!
//! A board that repeats does so for ever. So a run need not watch every generation: it probes now and then, and
//! after a hit goes back for the first generation that recurs. A probe scans for short periods, and where any
//! period counts, now and then for ever longer ones. Such a period is found late, after the run should have ended.

use super::{
    escape::{self, Look, Prospect},
    period::{Repeat, last_odd_population, least_dividing_period, least_period, recurs, skip_to},
};
use crate::{
    Result,
    life::{Simulation, engine::Recurrence, tiles},
};

/// Where any period counts, each scan looks this far. The ash of most large soups has this period.
const SHORT_PERIOD: u64 = 120;
/// Whenever the run has doubled in length, a scan looks as far as this part of it.
const LONG_SCAN_PART: u64 = 16;
/// On the plane, the first look for objects of long periods. Most small patterns have settled by then.
const FIRST_THOROUGH_LOOK: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Periods {
    UpTo(u64),
    /// There are no scans while the engine watches for a period itself.
    Any,
    /// Every probe scans, so that with a short period no checkpoint lies past the first generation that recurs.
    AnyShortAtOnce,
    /// On the plane, the period that all objects have in common, once they will never meet.
    OfObjects,
}

pub(crate) struct Search {
    periods: Periods,
    /// The generation by which the run ends anyway.
    limit: u64,
    /// The board that the run started from, before any checkpoint.
    start: Simulation,
    /// The board as it was at the last scan.
    behind: Option<Simulation>,
    /// Whether a scan has just found no period, or none has been made, so that `behind` is due to catch up.
    has_scanned: bool,
    /// On the plane, the board as it was when a probe last found it burning.
    burning: Option<Simulation>,
    /// The generation of the next probe, once that is set.
    due: Option<u64>,
    /// The length of the run at its last long scan.
    long_scan_at: u64,
}

pub(crate) enum Probe {
    NotDue,
    NoRepeat,
    /// The board repeats, but with a period that does not count.
    Never,
    Repeats {
        period: u64,
    },
}

impl Search {
    pub fn new(periods: Periods, limit: u64, simulation: &mut Simulation) -> Result<Self> {
        let start = simulation.try_clone()?;
        Ok(Self {
            periods,
            limit,
            start,
            behind: None,
            burning: None,
            has_scanned: true,
            due: None,
            long_scan_at: 0,
        })
    }

    /// Whether a probe that finds nothing may already lie past the end of the run.
    pub fn may_overshoot(&self) -> bool {
        !matches!(self.periods, Periods::UpTo(_))
    }

    fn short_period(&self) -> u64 {
        match self.periods {
            Periods::UpTo(max_period) => max_period,
            Periods::Any | Periods::AnyShortAtOnce | Periods::OfObjects => SHORT_PERIOD,
        }
    }

    /// The generation of the next probe. If none is set yet, it will be no more than `reach` away.
    pub fn next_probe(&mut self, simulation: &mut Simulation, reach: impl FnOnce() -> u64) -> Result<u64> {
        if let Some(due) = self.due {
            return Ok(due);
        }
        if self.has_scanned {
            self.has_scanned = false;
            // The old copy frees its memory first.
            self.behind = None;
            self.behind = Some(simulation.try_clone()?);
        }
        // A scan costs a few times its period, and a hit costs a few strides. This keeps their sum small.
        let elapsed = simulation.generation() - self.start.generation();
        let period = self.short_period();
        let stride = elapsed.saturating_mul(period).saturating_mul(6).isqrt().max(period.min(1024));
        let stride = match reach() {
            reach if reach <= stride && !self.may_overshoot() => reach,
            reach => tiles::whole_steps(stride.min(reach)),
        };
        Ok(*self.due.insert(simulation.generation() + stride))
    }

    pub fn probe(&mut self, simulation: &mut Simulation) -> Result<Probe> {
        if self.due.is_some_and(|due| simulation.generation() < due) {
            return Ok(Probe::NotDue);
        }
        let period = match simulation.findings().recurrence {
            _ if self.periods == Periods::OfObjects => self.look_at_objects(simulation)?,
            Recurrence::After(period) => Some(least_dividing_period(simulation, period)?),
            Recurrence::Watched if self.periods == Periods::Any && simulation.generation() < self.limit => {
                None
            }
            Recurrence::Watched | Recurrence::Unknown => self.scan(simulation)?,
        };
        self.due = None;
        Ok(match (period, self.periods) {
            (None, _) => Probe::NoRepeat,
            (Some(period), Periods::UpTo(max_period)) if period > max_period => Probe::Never,
            (Some(period), _) if period > self.limit - self.start.generation() => Probe::Never,
            (Some(period), _) => Probe::Repeats { period },
        })
    }

    fn scan(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let elapsed = simulation.generation() - self.start.generation();
        let mut max_period = self.short_period();
        if self.may_overshoot() && simulation.generation() == self.limit {
            max_period = elapsed;
        } else if self.may_overshoot() && elapsed / 2 >= self.long_scan_at {
            self.long_scan_at = elapsed;
            max_period = max_period.max(elapsed / LONG_SCAN_PART);
        }
        let period = least_period(simulation, max_period)?;
        self.has_scanned = period.is_none();
        Ok(period)
    }

    fn look_at_objects(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let elapsed = simulation.generation() - self.start.generation();
        let is_due = elapsed >= FIRST_THOROUGH_LOOK && elapsed / 2 >= self.long_scan_at;
        let mut look = Look::Hasty;
        if is_due || simulation.generation() == self.limit {
            self.long_scan_at = elapsed;
            look = Look::Thorough;
        }
        let period = match escape::prospect(simulation, look)? {
            Prospect::Burning => {
                // The old copy frees its memory first.
                self.burning = None;
                self.burning = Some(simulation.try_clone()?);
                None
            }
            Prospect::MayMeet => None,
            Prospect::Settled { period } => Some(period),
        };
        self.has_scanned = period.is_none();
        Ok(period)
    }

    /// Takes the board back to the last scan, if it has gone on from there. Returns whether it has.
    pub fn rewind(&mut self, simulation: &mut Simulation) -> bool {
        let Some(mut behind) = self.behind.take().filter(|_| !self.has_scanned) else { return false };
        behind.cx = simulation.cx.clone();
        *simulation = behind;
        true
    }

    /// Finds the first generation that recurs, now that generation `stable` does. `board` has been
    /// [rewound](Self::rewind), and goes further back if it is still past that one. Returns also a later board that
    /// is not.
    pub fn first_repeat(
        self,
        board: &mut Simulation,
        stable: u64,
        period: u64,
    ) -> Result<(Repeat, Simulation)> {
        let mut start = self.start;
        start.cx = board.cx.clone();
        if self.periods != Periods::OfObjects {
            if board.generation() > start.generation() && recurs(board, period)? {
                *board = start;
            }
            return Repeat::first(board, stable, period);
        }
        let mut last_odd = None;
        for mut earlier in self.burning.into_iter().chain([start]) {
            earlier.cx = board.cx.clone();
            last_odd = last_odd_population(&mut earlier, stable, period)?;
            *board = earlier;
            if last_odd.is_some() {
                break;
            }
        }
        let stable_from = last_odd.map_or(board.generation(), |generation| generation + 1);
        let mut repeat = Repeat::new(stable_from, period);
        let mut later = board.try_clone()?;
        skip_to(&mut later, stable_from)?;
        // The population can be final before the objects are: six cells in a box become a beehive.
        let mut scout = later.try_clone()?;
        while repeat.end < stable {
            skip_to(&mut scout, repeat.end)?;
            if !escape::is_burning(&mut scout)? {
                break;
            }
            repeat.end = repeat.end.saturating_add(period);
        }
        Ok((repeat, later))
    }

    /// Makes the whole search on `board`, which `advance` takes some of so many generations on. Returns the repeat if
    /// it ends within the limit. The board is then no later than that end, and otherwise no later than the limit.
    pub fn run(
        mut self,
        board: &mut Simulation,
        advance: impl Fn(&mut Simulation, u64) -> Result<()>,
    ) -> Result<Option<Repeat>> {
        let limit = self.limit;
        while board.generation() < limit {
            let left = limit - board.generation();
            let due = self.next_probe(board, || left)?;
            while board.generation() < due {
                advance(board, due - board.generation())?;
            }
            match self.probe(board)? {
                Probe::NotDue | Probe::NoRepeat => {}
                Probe::Never => break,
                Probe::Repeats { period } => {
                    self.rewind(board);
                    let (repeat, later) = self.first_repeat(board, due, period)?;
                    *board = later;
                    return Ok(Some(repeat).filter(|repeat| repeat.end <= limit));
                }
            }
        }
        Ok(None)
    }
}
