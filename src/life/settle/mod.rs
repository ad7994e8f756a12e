//! When a board repeats or has settled, and from when.

mod escape;
mod period;
mod search;

pub use self::period::Repeat;
pub(crate) use self::search::{Periods, Probe, Search};
use super::{Goal, Simulation, engine::Step};
use crate::{Error, Result};

/// The generations that a pattern on the plane is given to settle, unless the user says.
pub(crate) const PLANE_LIMIT: u64 = 100_000;

impl Simulation {
    /// Advances until the board has settled, as [`Job::until_settled`](super::Job::until_settled) does, and says from
    /// when. If that takes more generations than the `limit`, it advances by so many and returns `None`.
    ///
    /// ```
    /// use gigalife::life::{BoardInput, Simulation};
    ///
    /// let mut simulation = Simulation::open(&BoardInput::pattern("r-pentomino"), &gigalife::Resources::default())?;
    /// assert_eq!(simulation.settle(None)?.map(|repeat| repeat.stable_from), Some(1103));
    /// assert_eq!(simulation.census()?.count("glider"), 6);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn settle(&mut self, limit: Option<u64>) -> Result<Option<Repeat>> {
        let topology = self.meta().topology;
        if topology.finite_side().is_some() {
            return Err(Error::options(format!("settling is not supported on {}", topology.name())));
        }
        let (periods, usual_limit) = match self.size() {
            Some(_) => (Periods::Any, u64::MAX - self.generation()),
            None => (Periods::OfObjects, PLANE_LIMIT),
        };
        let goal = Goal::Generations(limit.unwrap_or(usual_limit)).generation(self.generation())?;
        let search = Search::new(periods, goal, self)?;
        let start = self.generation();
        let advance = |board: &mut Simulation, generations| {
            board.reported_pass(Step::plain(generations, &[]), start, None).map(drop)
        };
        let repeat = search.run(self, advance)?;
        self.advance(repeat.map_or(goal, |repeat| repeat.end) - self.generation())?;
        Ok(repeat)
    }
}
