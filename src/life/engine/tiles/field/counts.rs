//! The population, births and deaths of a field, at a cost that follows what has moved since they were last counted.

use super::TileField;
use crate::{
    life::{
        engine::tiles::{
            index::within,
            rhythm::{Rhythm, RhythmSums},
            tile::STEP,
            worker::Orders,
        },
        model::board::Counts,
    },
    runtime::compute::Compute,
    simd::{Task, Vector},
};

/// What each tile does in a step, as it was when it was last counted.
#[derive(Clone, Default)]
pub(super) struct Rhythms {
    pub by_tile: Vec<Rhythm>,
    pub sums: RhythmSums,
}

/// The own live cells of each tile, as they were when it was last counted.
#[derive(Clone, Default)]
pub(super) struct Populations {
    by_tile: Vec<u16>,
    sum: u64,
}

struct Recount<'a>(&'a mut TileField);

/// A task, for the CPU's own instruction that counts bits.
impl Task for Recount<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let TileField { populations: Populations { by_tile, sum }, tiles, index, woken, .. } = self.0;
        by_tile.reserve_exact(tiles.len() - by_tile.len());
        by_tile.resize(tiles.len(), 0);
        for tile in woken.take_without_population() {
            let population = tiles[tile as usize].population_in(index.around(tile).own_rows());
            *sum = *sum + u64::from(population) - u64::from(by_tile[tile as usize]);
            by_tile[tile as usize] = population as u16;
        }
        *sum
    }
}

impl TileField {
    /// The own live cells.
    pub fn population(&mut self, cx: &Compute) -> u64 {
        self.wake_added();
        let population = self.edited_population();
        if self.state.ahead == 0 {
            return population;
        }
        self.count(cx);
        self.counts_at(self.state.ahead, population).population
    }

    /// The population at the start of the step, with what the edits within the step add to it.
    pub fn edited_population(&mut self) -> u64 {
        self.isa.run(Recount(self)).wrapping_add_signed(self.state.edits.gained_cells)
    }

    /// The counts after so many `generations` of the step that was last counted, which began with `population`.
    pub(super) fn counts_at(&self, generations: u64, mut population: u64) -> Counts {
        let changes =
            &self.rhythms.as_ref().expect("the step has been counted").sums.changes[..generations as usize];
        for [births, deaths] in changes {
            population = population.wrapping_add_signed(births - deaths);
        }
        let [births, deaths] = changes[changes.len() - 1].map(|cells| cells as u64);
        Counts { population, births, deaths, signature: 0 }
    }

    /// Counts the coming step, and leaves the tiles as they are.
    pub(super) fn count(&mut self, cx: &Compute) -> &Rhythms {
        self.fit_rhythms();
        let uncounted = self.woken.uncounted();
        let list = uncounted.to_list();
        uncounted.clear();
        let orders = Orders { generations: STEP as usize, keeps: false, hashes: false };
        self.compute(within(&list, &self.index.needed_tiles(0)), orders, true, cx);
        self.rhythms.get_or_insert_default()
    }

    /// Has a step that counts compute the sleeping tiles whose rhythms are out of date.
    pub(super) fn wake_uncounted(&mut self) {
        self.fit_rhythms();
        let uncounted = self.woken.uncounted();
        uncounted.extend(self.state.awake.iter().copied());
        uncounted.list_into(&mut self.state.awake);
        uncounted.clear();
    }

    fn fit_rhythms(&mut self) {
        let by_tile = &mut self.rhythms.get_or_insert_default().by_tile;
        by_tile.reserve_exact(self.tiles.len() - by_tile.len());
        by_tile.resize(self.tiles.len(), Rhythm::default());
    }
}
