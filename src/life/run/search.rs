//! When a run looks whether its board repeats.
//!
//! A board that repeats does so for ever. So a run need not watch every generation: it probes now and then, and
//! after a hit goes back for the first generation that recurs. A probe scans for short periods, and where any
//! period counts, now and then for ever longer ones. Such a period is found late, after the run should have ended.

use super::period::{least_dividing_period, least_period, recurs};
use crate::{
    Result,
    life::{Simulation, engine::Recurrence, tiles},
};

/// Where any period counts, each scan looks this far. The ash of most large soups has this period.
const SHORT_PERIOD: u64 = 120;
/// Whenever the run has doubled in length, a scan looks as far as this part of it.
const LONG_SCAN_PART: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Periods {
    UpTo(u64),
    /// There are no scans while the engine watches for a period itself.
    Any,
    /// Every probe scans, so that with a short period no checkpoint lies past the first generation that recurs.
    AnyShortAtOnce,
}

pub(super) struct Search {
    periods: Periods,
    /// The board that the run started from, before any checkpoint.
    start: Simulation,
    /// The board as it was at the last scan.
    behind: Option<Simulation>,
    has_scanned: bool,
    /// The generation of the next probe, once that is set.
    due: Option<u64>,
    /// The length of the run at its last long scan.
    long_scan_at: u64,
}

pub(super) enum Probe {
    NotDue,
    NoRepeat,
    /// The board repeats, but with a period that does not count.
    Never,
    Repeats {
        period: u64,
    },
}

impl Search {
    pub fn new(periods: Periods, simulation: &mut Simulation) -> Result<Self> {
        let start = simulation.try_clone()?;
        Ok(Self { periods, start, behind: None, has_scanned: true, due: None, long_scan_at: 0 })
    }

    /// Whether a probe that finds nothing may already lie past the end of the run.
    pub fn may_overshoot(&self) -> bool {
        !matches!(self.periods, Periods::UpTo(_))
    }

    fn short_period(&self) -> u64 {
        match self.periods {
            Periods::UpTo(max_period) => max_period,
            Periods::Any | Periods::AnyShortAtOnce => SHORT_PERIOD,
        }
    }

    /// The generation of the next probe. If none is set yet, it will be no more than `reach` away.
    pub fn next_probe(&mut self, simulation: &mut Simulation, reach: impl FnOnce() -> u64) -> Result<u64> {
        if let Some(due) = self.due {
            return Ok(due);
        }
        if std::mem::take(&mut self.has_scanned) {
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
            Recurrence::After(period) => Some(least_dividing_period(simulation, period)?),
            Recurrence::Watched if self.periods == Periods::Any => None,
            Recurrence::Watched | Recurrence::Unknown => self.scan(simulation)?,
        };
        self.due = None;
        Ok(match (period, self.periods) {
            (None, _) => Probe::NoRepeat,
            (Some(period), Periods::UpTo(max_period)) if period > max_period => Probe::Never,
            (Some(period), _) => Probe::Repeats { period },
        })
    }

    fn scan(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let elapsed = simulation.generation() - self.start.generation();
        let mut max_period = self.short_period();
        if self.may_overshoot() && elapsed / 2 >= self.long_scan_at {
            self.long_scan_at = elapsed;
            max_period = max_period.max(elapsed / LONG_SCAN_PART);
        }
        let period = least_period(simulation, max_period)?;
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

    /// The board that the run started from, if `board` is later than the first generation that recurs may be.
    pub fn start_if_past(self, board: &mut Simulation, period: u64) -> Result<Option<Simulation>> {
        let mut start = self.start;
        start.cx = board.cx.clone();
        let is_past = board.generation() > start.generation() && recurs(board, period)?;
        Ok(is_past.then_some(start))
    }
}
