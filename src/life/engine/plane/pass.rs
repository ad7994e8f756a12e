//! What one pass over the plane is asked to do, and what it counts.

use super::tile::{DEPTH, Rhythm};
use crate::life::model::{board::Counts, rule::Rule};

#[derive(Clone, Copy)]
pub(super) struct PlanePass {
    pub rule: Rule,
    /// Generations, from 1 to [`DEPTH`].
    pub depth: usize,
    /// Whether it counts births and deaths.
    pub counts: bool,
    /// Whether what the last pass found is of no use, so that every tile is computed.
    pub afresh: bool,
    pub block_tiles: usize,
}

/// What a pass has counted.
#[derive(Default)]
pub(super) struct PassCounts {
    /// The live cells before the pass.
    pub population: u64,
    /// The births and deaths of each generation, in the tiles that were computed.
    pub changes: [[u64; 2]; DEPTH],
    /// The sum of the other tiles' rhythms.
    rhythm: [u64; 2],
}

impl PassCounts {
    pub fn add_rhythm(&mut self, rhythm: Rhythm) {
        self.rhythm[0] += u64::from(rhythm[0]);
        self.rhythm[1] += u64::from(rhythm[1]);
    }

    pub fn add_to(&self, counts: &mut [Counts]) {
        let mut population = self.population;
        for (generation, (counts, [births, deaths])) in counts.iter_mut().zip(self.changes).enumerate() {
            let births = births + self.rhythm[generation % 2];
            let deaths = deaths + self.rhythm[1 - generation % 2];
            population = population + births - deaths;
            *counts += Counts { population, births, deaths, signature: 0 };
        }
    }
}
