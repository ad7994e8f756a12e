//! The passes that HashLife makes, and how tiles take over from it.

use std::time::Instant;

use super::{LiveCells, PlaneEngine};
use crate::{
    Error, Result, Setting,
    life::{
        engine::{
            Samples, Step,
            algorithm::Algorithm,
            hashlife::{Halt, StopCheck, Universe},
            plane::choice::Runner,
        },
        model::{board::Counts, quadtree::Tree, runs::MOST_LISTED_CELLS},
    },
    runtime::{compute::Compute, display, message::message},
};

impl PlaneEngine {
    /// Makes one leap. A generation that is counted takes a leap of its own.
    fn leap(&mut self, step: &Step, deadline: Option<Instant>, cx: &Compute) -> Result<Samples, Halt> {
        let stop = &mut StopCheck::new(deadline, cx);
        let mut counts = vec![];
        if step.samples.first() == Some(&0) {
            counts.push(Counts { population: self.cells.population(cx)?, ..Counts::default() });
        }
        let LiveCells::Hashed(universe) = &mut self.cells else {
            let universe = Universe::load(&*self.cells.pattern(cx)?, self.meta.rule, stop)?;
            self.cells = LiveCells::Hashed(Box::new(universe));
            return self.leap(step, deadline, cx);
        };
        let uncounted = step.samples.get(counts.len()).map_or(u64::MAX, |sample| sample - 1);
        let made = if uncounted == 0 {
            counts.push(universe.advance_and_count(stop)?);
            1
        } else {
            universe.advance(step.left.min(step.most).min(uncounted), step.on_progress, stop)?
        };
        let samples = step.dated(self.meta.generation, counts);
        self.meta.generation += made;
        (step.on_progress)(1.0, made);
        Ok(samples)
    }

    pub(super) fn pass_in_hashlife(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        match self.leap(&step, None, cx) {
            Ok(samples) => Ok(samples),
            Err(Halt::Failed(error)) => Err(*error),
            Err(Halt::Full | Halt::Late) => {
                self.check_tiles_can_go_on(cx)?;
                let generation = display::count(self.meta.generation);
                cx.warn(message!(
                    "HashLife has outgrown ",
                    Setting::Memory,
                    " at generation {generation}; tiles go on"
                ));
                self.tuning.algorithm = Algorithm::Tiles;
                self.pass_in_tiles(step, cx)
            }
        }
    }

    fn check_tiles_can_go_on(&mut self, cx: &Compute) -> Result<()> {
        let population = self.cells.pattern(cx)?.tree().map(Tree::population);
        let Some(population) = population.filter(|&cells| cells > MOST_LISTED_CELLS) else { return Ok(()) };
        let population = display::count(population);
        let cause = message!(
            "HashLife has outgrown ",
            Setting::Memory,
            ", and {population} live cells are too many for tiles"
        );
        Err(Error::limit(cause)
            .lacking(std::io::ErrorKind::OutOfMemory)
            .and(message!("raise ", Setting::Memory)))
    }

    pub(super) fn pass_in_race(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        let generation = self.meta.generation;
        let stretch = step.left.min(step.most).div_ceil(step.samples.len() as u64 + 1);
        let most_generations = loop {
            let deadline = match self.race.runner(stretch, step.left, || self.cells.population(cx))? {
                Runner::HashLife { deadline } => deadline,
                Runner::Tiles { most_generations } => break most_generations,
            };
            let began = Instant::now();
            let leapt = self.leap(&step, Some(deadline), cx);
            self.race.note(self.meta.generation - generation, began.elapsed());
            match leapt {
                Ok(samples) => return Ok(samples),
                Err(Halt::Failed(error)) => return Err(*error),
                Err(Halt::Late) if matches!(self.cells, LiveCells::Hashed(_)) => {}
                // The turn was too short even to load the pattern.
                Err(Halt::Late) => {
                    if self.check_tiles_can_go_on(cx).is_ok() {
                        self.race.give_up();
                    }
                }
                Err(Halt::Full) => {
                    self.check_tiles_can_go_on(cx)?;
                    self.race.give_up();
                }
            }
        };
        // The time to lay the cells out says nothing of the generations to come.
        self.review(step.left, cx)?;
        let began = Instant::now();
        let samples = self.pass_in_tiles(Step { most: step.most.min(most_generations), ..step }, cx)?;
        self.race.note(self.meta.generation - generation, began.elapsed());
        Ok(samples)
    }
}
