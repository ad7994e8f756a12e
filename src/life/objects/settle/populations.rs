//! The population of a pattern that has settled, in any generation.

use crate::{
    Result,
    life::{engine::pass::common_period, objects::motion::count_on, store::StoredBoard},
    runtime::compute::Compute,
};

/// For each period, the live cells of all objects that have it, in each generation of that period from now on.
#[derive(Default)]
pub(super) struct Populations(Vec<Vec<u64>>);

impl Populations {
    /// Those of a pattern that comes back whole.
    pub fn of(phases: &[u64]) -> Self {
        Self(vec![phases.to_vec()])
    }

    #[inline]
    pub fn add<T: Copy + Into<u64>>(&mut self, phases: &[T]) {
        let index = self.0.iter().position(|sums| sums.len() == phases.len()).unwrap_or_else(|| {
            self.0.push(vec![0; phases.len()]);
            self.0.len() - 1
        });
        for (sum, &cells) in self.0[index].iter_mut().zip(phases) {
            *sum += cells.into();
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|phases| self.add(phases));
    }

    /// The least common multiple of the periods, or `u64::MAX` if that is more.
    pub fn common_period(&self) -> u64 {
        self.0.iter().map(|phases| phases.len() as u64).fold(1, common_period)
    }

    pub fn longest_period(&self) -> u64 {
        self.0.iter().map(|phases| phases.len() as u64).max().unwrap_or(1)
    }

    /// What it will be after so many `generations`.
    pub fn after(&self, generations: usize) -> u64 {
        self.0.iter().map(|phases| phases[generations % phases.len()]).sum()
    }

    /// What it would have been so many `generations` ago, had it been settled then.
    pub fn before(&self, generations: u64) -> u64 {
        let phase_of = |period: usize| (period - (generations % period as u64) as usize) % period;
        self.0.iter().map(|phases| phases[phase_of(phases.len())]).sum()
    }

    /// The last generation from that of `board` on whose population does not fit. These are the populations from `now` on.
    pub fn last_misfit(&self, board: &mut StoredBoard, now: u64, cx: &Compute) -> Result<Option<u64>> {
        let mut scout = board.try_clone(cx)?;
        let mut last_misfit = None;
        while scout.generation() < now {
            for (generation, counts) in count_on(&mut scout, board.generation(), now, cx)? {
                if counts.population != self.before(now - generation) {
                    last_misfit = Some(generation);
                }
            }
        }
        Ok(last_misfit)
    }
}
