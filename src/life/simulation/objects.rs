//! Settles a simulation, and counts its objects.

use super::Simulation;
use crate::{
    Error, Progress, Result,
    life::{
        engine::{Step, tiles::Settling},
        model::goal::Goal,
        objects::{
            census::{Census, ObjectScanner, USUAL_MAX_PERIOD},
            settle::{FoundRepeat, PLANE_LIMIT, PeriodSearch, Periods, Repeat, resident},
        },
        store::StoredBoard,
    },
};

impl Simulation {
    /// Advances until the board has settled, as [`Job::until_settled`](crate::life::Job::until_settled) does, and says from
    /// when. If that takes more generations than the `limit`, it advances by so many and returns `None`. Without a limit, a
    /// pattern on the plane has 100,000 generations, and ends sooner if it grows past 100,000 cells and 200 for each that it had.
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
        self.settle_with(limit, &mut ObjectScanner::new(USUAL_MAX_PERIOD))
    }

    /// The same, with a `scanner` that may know the objects of other boards, and learns those of this one.
    pub(crate) fn settle_with(
        &mut self,
        limit: Option<u64>,
        scanner: &mut ObjectScanner,
    ) -> Result<Option<Repeat>> {
        if let Some(chance) = self.chance() {
            return Err(chance.never_settles(crate::Setting::UntilSettled));
        }
        let topology = self.stored.meta().topology;
        if topology.finite_side().is_some() {
            return Err(Error::options(format!("settling is not supported on {}", topology.name())));
        }
        let (periods, usual_limit) = match self.size() {
            Some(_) => (Periods::Any, u64::MAX - self.generation()),
            None => (Periods::OfObjects { limits_population: limit.is_none() }, PLANE_LIMIT),
        };
        let start = self.generation();
        let goal = Goal::Generations(limit.unwrap_or(usual_limit)).generation(start)?;
        self.prepare_for(u64::MAX)?;
        self.stored_to_advance()?;
        let Self { stored: board, recounter, cx, .. } = self;
        let cx = &*cx;
        let on_progress = |done| {
            cx.report(Progress {
                generation: Some(start + done),
                ..Progress::new(done as f64, None, "generations")
            })
        };
        if let StoredBoard::Plane(plane) = board
            && let Some(repeat) =
                resident::settle(plane, recounter.get_or_insert_default(), goal, &on_progress, cx)?
        {
            return Ok(Some(repeat));
        }
        match board.settle_in_tiles(goal - start, &on_progress, cx)? {
            Settling::Repeats { from, period } => return Ok(Some(Repeat::new(start + from, period))),
            Settling::Unsettled { generation } => {
                return self.advance(goal - start - generation).map(|()| None);
            }
            Settling::GivenUp => {}
        }
        let mut advance = |board: &mut StoredBoard, generations| {
            super::advance::reported_pass(board, Step::plain(generations, &[]), start, None, cx).map(drop)
        };
        let mut search = PeriodSearch::new(periods, goal, board, cx)?;
        std::mem::swap(search.scanner(), scanner);
        let found = search.run(board, &mut advance, cx)?;
        std::mem::swap(search.scanner(), scanner);
        let goal = search.limit();
        // Its copies of the board free their memory.
        drop(search);
        let mut repeat = None;
        if let Some(FoundRepeat { repeat: found, later }) = found {
            *board = later;
            repeat = Some(found).filter(|repeat| repeat.end <= goal);
        }
        if let Some(repeat) = repeat {
            // Tiles make the last period if they can, so that edits and a census find the ash asleep in them.
            match board {
                StoredBoard::Plane(plane) => resident::lay_out(plane, repeat.end, cx)?,
                _ => _ = board.settle_in_tiles(repeat.end - board.generation(), &|_| {}, cx)?,
            }
        }
        self.advance(repeat.map_or(goal, |repeat| repeat.end) - self.generation())?;
        Ok(repeat)
    }

    /// Counts its objects, with periods of up to 256. Once a large board has settled, each census after the first
    /// looks again only where cells have moved.
    pub fn census(&mut self) -> Result<Census> {
        self.apply_edits()?;
        let recounter = self.recounter.get_or_insert_default();
        if let StoredBoard::Plane(plane) = &mut self.stored
            && let Some(census) = resident::census(plane, recounter, &self.cx)?
        {
            return Ok(census);
        }
        recounter.count(&mut self.stored, &self.cx)
    }

    /// The cores whose counts its censuses have worked out and kept.
    #[cfg(test)]
    pub(crate) fn surveyed_cores(&self) -> usize {
        self.recounter.as_ref().map_or(0, |recounter| recounter.surveyed_cores())
    }
}
