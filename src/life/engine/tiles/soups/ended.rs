//! Reads a soup that has ended: its clusters, its cells and its populations.

use super::{
    Point, Soup, SoupField,
    clusters::{Cluster, Shape, Surroundings, TooLarge, cells_of},
    ships::Ship,
    step::StepTiles,
};
use crate::{
    life::engine::{
        kernel::BATCH,
        tiles::{
            batch::{Flips, Scene},
            tile::{SIDE, STEP, Tile},
        },
    },
    runtime::compute::Compute,
    simd::{Task, Vector},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// It is ships that will never meet anything, and cells that have just come back after this `period`. That need not be their least.
    Repeats { period: u64 },
    /// Its last generation lies within the next step.
    AtLastGeneration,
    /// It is too large, or too old.
    GivenUp,
}

pub(crate) struct Visited {
    /// If a cluster is too large, some are left out.
    pub has_all: bool,
    /// The soup's population never passes this.
    pub most_population: u64,
}

pub(crate) struct EndedSoup<'a> {
    field: &'a mut SoupField,
    slot: usize,
    pub label: u64,
    pub ending: Ending,
    /// The generation at which it has ended.
    pub generation: u64,
    /// The generation of its tiles, which go on alone to show their other phases.
    tiles_generation: u64,
}

impl<'a> EndedSoup<'a> {
    pub(super) fn new(field: &'a mut SoupField, slot: usize, ending: Ending) -> Self {
        let soup = &field.soups[slot];
        let generation = soup.generation(field.steps);
        Self { label: soup.label, field, slot, ending, generation, tiles_generation: generation }
    }

    fn soup(&self) -> &Soup {
        &self.field.soups[self.slot]
    }

    /// The population of any generation of a soup that repeats, in a field that counts.
    pub fn population_at(&self, generation: u64) -> u64 {
        let soup = self.soup();
        match self.ending {
            Ending::Repeats { period } if generation > self.generation => {
                let alike = generation - (generation - self.generation).next_multiple_of(period);
                let in_tiles = soup.populations[alike as usize] - soup.cells_in_ships(alike);
                (in_tiles + soup.cells_in_ships(generation)).into()
            }
            _ => soup.populations[generation as usize].into(),
        }
    }

    /// The live cells at its last generation; or for a soup that repeats, at any. For an earlier one, they are what it
    /// would have been if it had always repeated.
    pub fn cells_at(&mut self, generation: u64, cx: &Compute) -> Vec<Point> {
        if let Ending::Repeats { period } = self.ending {
            while self.tiles_generation % period != generation % period / STEP * STEP {
                self.step_alone(cx);
            }
        }
        let mut cells: Vec<_> = self.soup().ships.iter().flat_map(|ship| ship.cells_at(generation)).collect();
        let field = &mut *self.field;
        let scene =
            Scene { tiles: &field.tiles, first_tile: 0, index: &field.index, flips: &Flips::default() };
        for tiles in field.soups[self.slot].tiles.chunks(BATCH) {
            field.batch.advance(tiles, &scene, (generation % STEP) as usize, false);
            for (window, &tile) in tiles.iter().enumerate() {
                let rows = field.batch.usual_tile(window).0.map(|row| u64::from(row) << 32);
                cells.extend(cells_of(&rows, field.corner_of(tile)));
            }
        }
        cells
    }

    /// Gives `visit` the shapes of a soup that repeats, no two of which ever come within 2 cells of each other.
    pub fn visit_clusters(&mut self, mut visit: impl FnMut(&Shape), cx: &Compute) -> Option<Visited> {
        let Ending::Repeats { period } = self.ending else { return None };
        for step in 0..period / STEP {
            if step > 0 {
                self.step_alone(cx);
            }
            cx.isa.run(AddPhases { field: self.field, slot: self.slot });
        }
        self.soup().ships.iter().for_each(|ship| visit(ship.shape()));
        Some(cx.isa.run(VisitClusters { field: self.field, slot: self.slot, visit: &mut visit }))
    }

    /// Takes the tiles of a soup that repeats through a step. They reach no tile that is absent.
    fn step_alone(&mut self, cx: &Compute) {
        let tiles = std::mem::take(&mut self.field.soups[self.slot].tiles);
        cx.isa.run(StepTiles { field: self.field, list: &tiles, counts: false });
        self.field.frontier.clear();
        self.field.soups[self.slot].tiles = tiles;
        self.tiles_generation += STEP;
    }
}

impl Drop for EndedSoup<'_> {
    fn drop(&mut self) {
        while let Some(tile) = self.field.soups[self.slot].tiles.pop() {
            self.field.remove(tile);
        }
        let soup = &mut self.field.soups[self.slot];
        soup.ships.clear();
        // A slot keeps no more memory than a usual soup needs.
        soup.mark = vec![];
        soup.populations.clear();
        soup.populations.shrink_to(4096);
        self.field.added.clear();
        self.field.free_slots.push(self.slot);
    }
}

/// Adds the cells of each generation of a step to the *envelopes* of a soup's tiles: the cells that are ever alive.
struct AddPhases<'a> {
    field: &'a mut SoupField,
    slot: usize,
}

impl Task for AddPhases<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let SoupField { tiles, envelopes, index, batch, soups, .. } = self.field;
        let scene = Scene { tiles, first_tile: 0, index, flips: &Flips::default() };
        for list in soups[self.slot].tiles.chunks(BATCH) {
            batch.advance(list, &scene, 0, false);
            for generation in 0..STEP as usize {
                if generation > 0 {
                    batch.advance_further(list.len(), generation - 1..generation);
                }
                for (window, &tile) in list.iter().enumerate() {
                    for (ever, now) in envelopes[tile as usize].0.iter_mut().zip(batch.usual_tile(window).0) {
                        *ever |= now;
                    }
                }
            }
        }
    }
}

/// Visits the present cells of each cluster of a soup's envelopes, and empties those.
struct VisitClusters<'a> {
    field: &'a mut SoupField,
    slot: usize,
    visit: &'a mut dyn FnMut(&Shape),
}

impl VisitClusters<'_> {
    #[inline(always)]
    fn visit_all(&mut self) -> Result<(), TooLarge> {
        let field = &*self.field;
        let mut cluster = Cluster::NONE;
        for &tile in &field.soups[self.slot].tiles {
            if field.envelopes[tile as usize].is_empty() {
                continue;
            }
            let near = field.map().neighbours(tile);
            let mut envelope = Surroundings::of(near, &field.envelopes);
            let cells = Surroundings::of(near, &field.tiles);
            while envelope.take_cluster(0, &mut cluster)? {
                if cluster.starts_in_middle() {
                    cluster.keep_only(&cells);
                    cluster.shape().into_iter().for_each(|(shape, _)| (self.visit)(shape));
                }
            }
        }
        Ok(())
    }
}

impl Task for VisitClusters<'_> {
    type Output = Visited;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Visited {
        let has_all = self.visit_all().is_ok();
        let soup = &self.field.soups[self.slot];
        let mut most_population: u32 = soup.ships.iter().map(Ship::most_population).sum();
        for &tile in &soup.tiles {
            let envelope = std::mem::replace(&mut self.field.envelopes[tile as usize], Tile::EMPTY);
            most_population += envelope.population_in(0..SIDE);
        }
        Visited { has_all, most_population: most_population.into() }
    }
}
