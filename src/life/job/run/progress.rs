//! How far a run has come, for its monitor, and how much work that was, for its summary.

use crate::{
    Progress, Result,
    life::{engine::Samples, model::size::Size, store::StoredBoard},
    runtime::context::Context,
};

pub(super) struct RunProgress {
    /// The generation at which this process took the run up, and on the infinite plane its population.
    first_generation: u64,
    first_population: u64,
    /// The work that another process has done on the first pass.
    inherited_updates: f64,
    /// The generation and population that were last counted.
    last_sample: Option<(u64, u64)>,
}

impl RunProgress {
    pub fn new(board: &mut StoredBoard, inherited_updates: f64, cx: &Context) -> Result<Self> {
        let first_population = if board.size().is_some() { 0 } else { board.occupancy(cx)?.population };
        Ok(Self {
            first_generation: board.generation(),
            first_population,
            inherited_updates,
            last_sample: None,
        })
    }

    /// The board has gone back to `generation`, which may lie before the checkpoint that this process began with.
    pub fn went_back_to(&mut self, generation: u64) {
        self.first_generation = self.first_generation.min(generation);
    }

    pub fn note(&mut self, samples: &Samples) {
        if let Some(&(generation, counts)) = samples.last() {
            self.last_sample = Some((generation, counts.population));
        }
    }

    /// What hears how far the next pass over `board` is, in a run to `goal`. Until its end, a stop leaves generation `saved`.
    pub fn reporter<'a>(
        &self,
        board: &StoredBoard,
        goal: u64,
        saved: Option<u64>,
        cx: &'a Context,
    ) -> impl Fn(f64, u64) + Sync + use<'a> {
        let (scale, unit) = match board.size() {
            Some(size) => (size.cells() as f64, "cell updates"),
            None => (1.0, "generations"),
        };
        let from = board.generation();
        let done = (from - self.first_generation) as f64;
        let total = (goal < u64::MAX).then_some((goal - self.first_generation) as f64 * scale);
        let mut findings = board.findings(cx);
        let counted = self.last_sample.filter(|&(generation, _)| generation == from);
        findings.population = findings.population.or(counted.map(|(_, population)| population));
        move |fraction, depth| match depth {
            0 => cx.progress(fraction * scale, Some(scale), "cells"),
            _ => {
                let made = fraction * depth as f64;
                let is_saved_now = fraction >= 1.0 && saved == Some(from);
                let saved_generation = if is_saved_now { Some(from + depth) } else { saved };
                let progress =
                    Progress { saved_generation, ..Progress::new((done + made) * scale, total, unit) };
                cx.report(findings.added_to(progress, from, made));
            }
        }
    }

    /// See [`Summary::cell_updates`](super::Summary::cell_updates).
    pub fn cell_updates(&self, size: Option<Size>, generation: u64, population: u64) -> f64 {
        let cells = size.map_or(self.first_population.midpoint(population), Size::cells);
        cells as f64 * (generation - self.first_generation) as f64 - self.inherited_updates
    }
}
