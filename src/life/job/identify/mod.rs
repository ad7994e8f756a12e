//! The job that says what a whole pattern is.

mod identity;
mod phases;
#[cfg(test)]
mod tests;

pub use self::identity::{Identity, PatternKind};
use crate::{
    Error, Resources, Result, Setting,
    life::{
        format::input::BoardInput,
        objects::{
            census::{KindCounts, ObjectScanner, USUAL_MAX_PERIOD},
            growth::{LinearGrowth, TELLING_GENERATIONS},
            motion::{Motion, comes_back},
            settle::{PLANE_LIMIT, Repeat, growing_objects},
        },
        simulation::Simulation,
        store::small_generations,
    },
    runtime::{context::Context, message::message},
};

/// What [`identify`] is to look at.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct IdentifyJob {
    /// The pattern. A bounded board keeps its edges.
    pub input: BoardInput,
    /// The longest period of an oscillator or a ship that is looked for. By default 10,000.
    pub max_period: u64,
}

impl IdentifyJob {
    /// A job with the usual limit.
    pub fn new(input: BoardInput) -> Self {
        Self { input, max_period: 10_000 }
    }
}

/// Says whether a pattern is a still life, an oscillator or a ship, or grows, settles or dies.
///
/// ```
/// use gigalife::life::{BoardInput, IdentifyJob, PatternKind, identify};
///
/// let found = identify(&IdentifyJob::new(BoardInput::pattern("bo$2bo$3o!")), &gigalife::Resources::default())?;
/// assert_eq!((found.kind, found.name), (PatternKind::Spaceship, Some("glider")));
/// assert_eq!(found.speed.as_deref(), Some("c/4 diagonal"));
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn identify(job: &IdentifyJob, resources: &Resources) -> Result<Identity> {
    if job.max_period == 0 {
        return Err(Error::options(message!(Setting::MaxPeriod, " must be at least 1")));
    }
    let mut cx = Context::alone_and_small_if(job.input.is_small(), resources, None, "identifying a pattern")?;
    let mut start = Simulation::unverified(&job.input, &cx)?;
    let topology = start.stored()?.0.meta().topology;
    if topology.finite_side().is_some() {
        return Err(Error::options(format!("a pattern on {} cannot be identified", topology.name())));
    }
    let is_empty = start.population()? == 0;
    let is_bounded = start.size().is_some();
    let small_generations = match cx.is_small() {
        true => small_generations(&start.board()?.0, &cx)?.unwrap_or(0),
        false => 0,
    };
    // Most patterns that people ask about are small objects, which need no threads.
    if !is_empty && !is_bounded && small_generations > 0 {
        let mut pattern = Pattern { start, max_period: job.max_period.min(small_generations), cx: &cx };
        if let Some(identity) = pattern.as_cycle()? {
            return Ok(identity);
        }
        start = pattern.start;
    }
    if cx.is_small() && small_generations < u64::MAX {
        cx.grow()?;
        start.grow()?;
    }
    let mut pattern = Pattern { start, max_period: job.max_period, cx: &cx };
    match (is_empty && !pattern.start.rule().has_b0(), is_bounded) {
        (true, _) => Ok(Identity::of_kind(PatternKind::Dies, pattern.start.generation())),
        (false, true) => pattern.on_bounded_board(),
        (false, false) => pattern.on_plane(),
    }
}

impl Identity {
    fn of_kind(kind: PatternKind, from: u64) -> Self {
        Self { kind, from: Some(from), ..Self::default() }
    }

    /// What comes back whole, from this generation on.
    fn of_cycle(from: u64, period: u64, shift: (i64, i64)) -> Self {
        let kind = match (shift, period) {
            ((0, 0), 1) => PatternKind::StillLife,
            ((0, 0), _) => PatternKind::Oscillator,
            _ => PatternKind::Spaceship,
        };
        let mut identity = Self::of_kind(kind, from);
        identity.set_motion(period, shift);
        identity
    }
}

struct Pattern<'a> {
    /// This is never advanced.
    start: Simulation,
    max_period: u64,
    cx: &'a Context,
}

impl Pattern<'_> {
    /// What a pattern on the plane is, if it comes back whole from its first generation on.
    fn as_cycle(&mut self) -> Result<Option<Identity>> {
        let mut board = self.start.try_clone()?;
        let motion = Motion::of(board.stored()?.0, self.max_period, self.cx)?;
        motion.map(|motion| self.cycle(board, self.start.generation(), &motion)).transpose()
    }

    fn on_plane(&mut self) -> Result<Identity> {
        if let Some(cycle) = self.as_cycle()? {
            return Ok(cycle);
        }
        if let Some(growing) = self.growing(TELLING_GENERATIONS)? {
            return Ok(growing);
        }
        let mut board = self.start.try_clone()?;
        match board.settle(None)? {
            Some(repeat) => self.settled_on_plane(board, repeat),
            None => {
                let generations = board.generation() - self.start.generation();
                Ok(self.growing(generations + TELLING_GENERATIONS)?.unwrap_or_default())
            }
        }
    }

    /// `board` has this `motion`, as it has had `from` that generation on.
    fn cycle(&self, mut board: Simulation, from: u64, motion: &Motion) -> Result<Identity> {
        let period = motion.populations.len() as u64;
        let mut identity = Identity::of_cycle(from, period, motion.shift);
        identity.count_phases(&mut board, period)?;
        identity.list_phases(&mut board, period, self.cx)?;
        Ok(identity)
    }

    fn settled_on_plane(&mut self, mut board: Simulation, repeat: Repeat) -> Result<Identity> {
        if board.population()? == 0 {
            return Ok(Identity::of_kind(PatternKind::Dies, repeat.stable_from));
        }
        let motion = Motion::of(board.stored()?.0, repeat.period.min(self.max_period), self.cx)?;
        match (self.only_object(&mut board, repeat.period)?, motion) {
            (Some(_), Some(motion)) => {
                let from = self.first_that_comes_back(repeat)?;
                self.cycle(board, from, &motion)
            }
            (Some(_), None) => Ok(Identity::default()),
            (None, motion) => {
                let mut identity = Identity::of_kind(PatternKind::Settles, repeat.stable_from);
                identity.period = Some(repeat.period).filter(|&period| period < u64::MAX);
                if let Some(motion) = motion {
                    identity.set_motion(repeat.period, motion.shift);
                }
                identity.count_phases(&mut board, repeat.period)?;
                Ok(identity)
            }
        }
    }

    /// The population can repeat before the cells do. The board at the end of `repeat` comes back.
    fn first_that_comes_back(&mut self, repeat: Repeat) -> Result<u64> {
        let mut earlier = self.start.stored()?.0.try_clone(self.cx)?;
        let (mut unsure, mut known) = (repeat.stable_from, repeat.end);
        earlier.advance_to(unsure, self.cx)?;
        while unsure < known {
            let mut middle = earlier.try_clone(self.cx)?;
            middle.advance_to(unsure + (known - unsure) / 2, self.cx)?;
            match comes_back(&mut middle, repeat.period, self.cx)? {
                true => known = middle.generation(),
                false => unsure = middle.generation() + 1,
            }
        }
        Ok(known)
    }

    /// The code of a settled `board` with this `period`, if it is one object.
    fn only_object(&self, board: &mut Simulation, period: u64) -> Result<Option<String>> {
        let mut scanner = ObjectScanner::new(period.min(self.max_period).max(USUAL_MAX_PERIOD));
        let counts = KindCounts::of(board.stored()?.0.board_in_rows(self.cx)?, &mut scanner, self.cx)?;
        let mut kinds = counts.iter();
        Ok(kinds
            .next()
            .filter(|(_, only)| only.count == 1 && kinds.next().is_none())
            .map(|(code, _)| code.to_owned()))
    }

    /// What it is, if its population grows linearly by the end of so many `generations`.
    fn growing(&mut self, generations: u64) -> Result<Option<Identity>> {
        let mut board = self.start.stored()?.0.try_clone(self.cx)?;
        let Some(whole) = LinearGrowth::of_board(&mut board, generations, self.cx)? else { return Ok(None) };
        let mut identity = Identity::of_kind(PatternKind::Growing, self.start.generation() + whole.from);
        (identity.period, identity.growth) = (Some(whole.period), Some(whole.gain));
        identity.set_code(Some(whole.code));
        // The ash beside an engine is no part of its code.
        if let Some([engine]) = growing_objects(&mut board, self.cx)?.as_deref() {
            identity.set_code(Some(engine.code.to_string()));
            identity.set_motion(engine.period, (engine.shift.1.into(), engine.shift.0.into()));
            identity.growth = Some(whole.gain * engine.period as f64 / whole.period as f64);
        }
        Ok(Some(identity))
    }

    fn on_bounded_board(&mut self) -> Result<Identity> {
        let mut board = self.start.try_clone()?;
        let repeat = board.settle(Some(PLANE_LIMIT.max(self.max_period.saturating_mul(2))))?;
        let Some(Repeat { stable_from, period, .. }) =
            repeat.filter(|repeat| repeat.period <= self.max_period)
        else {
            return Ok(Identity::default());
        };
        if period == 1 && board.population()? == 0 {
            return Ok(Identity::of_kind(PatternKind::Dies, stable_from));
        }
        let has_census = board.stored()?.0.meta().topology.is_plain();
        let only_object = if has_census { self.only_object(&mut board, period)? } else { None };
        let mut identity = Identity::of_cycle(stable_from, period, (0, 0));
        identity.count_phases(&mut board, period)?;
        if only_object.is_none() && stable_from > self.start.generation() {
            identity.kind = PatternKind::Settles;
        } else {
            identity.list_phases(&mut board, period, self.cx)?;
            // The cells of a torus can lie on both sides of a seam, and a glider there is back only after a whole turn.
            identity.set_code(only_object.filter(|code| code.starts_with("xs") || code.starts_with("xp")));
        }
        Ok(identity)
    }
}
