//! Advances a simulation, with or without statistics.

use super::Simulation;
use crate::{
    Progress, Result,
    life::{
        engine::{Samples, Step},
        model::{
            board::Counts,
            every::{Every, Wanted},
            goal::Goal,
        },
        store::StoredBoard,
    },
    runtime::context::Context,
};

/// The counts of one generation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The generation.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The live cells that were dead one generation before.
    pub births: u64,
    /// The dead cells that were alive one generation before.
    pub deaths: u64,
}

impl Simulation {
    /// Advances by `generations`.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let start = self.generation();
        let goal = Goal::Generations(generations).generation(start)?;
        self.prepare_for(goal)?;
        while self.generation() < goal {
            let (board, cx) = self.stored_to_advance()?;
            reported_pass(board, Step::plain(goal - board.generation(), &[]), start, Some(generations), cx)?;
        }
        Ok(())
    }

    /// Advances by `generations`, and calls `on_row` for each that is due, and for the last. The cells are counted inside
    /// the passes, so this is much faster than to ask for the population at every step.
    ///
    /// ```
    /// use gigalife::life::{BoardInput, Every, Simulation};
    ///
    /// let mut simulation = Simulation::open(&BoardInput::pattern("r-pentomino"), &gigalife::Resources::default())?;
    /// let mut populations = vec![];
    /// simulation.record(3, Every::default(), |row| populations.push(row.population))?;
    /// assert_eq!(populations, [6, 7, 9]);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn record(
        &mut self,
        generations: u64,
        every: Every,
        mut on_row: impl FnMut(Statistics),
    ) -> Result<()> {
        let start = self.generation();
        let goal = Goal::Generations(generations).generation(start)?;
        self.prepare_for(goal)?;
        while self.generation() < goal {
            let wanted = Wanted::of(every, self.generation(), goal, goal);
            let step = Step { most: wanted.reach, ..Step::plain(goal - self.generation(), &wanted.offsets) };
            let (board, cx) = self.stored_to_advance()?;
            for (generation, counts) in reported_pass(board, step, start, Some(generations), cx)? {
                let Counts { population, births, deaths, .. } = counts;
                on_row(Statistics { generation, population, births, deaths });
            }
        }
        Ok(())
    }
}

/// Makes a pass of a call that began at generation `start` and has `total` to do, and tells the monitor of it.
pub(super) fn reported_pass(
    board: &mut StoredBoard,
    step: Step,
    start: u64,
    total: Option<u64>,
    cx: &Context,
) -> Result<Samples> {
    let from = board.generation();
    let findings = board.findings(cx);
    let on_progress = |fraction: f64, depth: u64| {
        let made = fraction * depth as f64;
        let done = (from - start) as f64 + made;
        let progress = Progress::new(done, total.map(|total| total as f64), "generations");
        cx.report(findings.added_to(progress, from, made));
    };
    board.advance(Step { on_progress: &on_progress, ..step }, cx)
}
