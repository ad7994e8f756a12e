//! Many small patterns on the plane, each advanced until it repeats.
//!
//! A soup has only a few tiles awake, too few to fill the kernel's batches. So some soups lie far apart on one map, and are
//! stepped in one list. When one ends, the next takes its *slot*.
//!
//! | file | job |
//! |---|---|
//! | `step` | takes the awake tiles through a step |
//! | `flight` | takes ships out of the tiles while nothing is near their path, so that the rest can fall asleep |
//! | `ships` | the ships that are known, and their paths |
//! | `clusters` | finds the groups of cells that lie near each other |
//! | `ended` | reads a soup that has ended |

mod clusters;
mod ended;
mod flight;
mod ships;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    clusters::{Shape, cells_of},
    ended::{EndedSoup, Ending},
};
use self::{
    ships::{KnownShips, Ship},
    step::{AwakeTiles, ChangedTiles, StepTiles},
};
use super::{
    TileAxis, TileField,
    batch::Batch,
    index::{NO_TILE, Place, TileId, TileIndex},
    map::TileMap,
    rhythm::{Rhythm, RhythmSums},
    set::set_bits,
    tile::{SIDE, STEP, Tile, TileShape},
};
use crate::{
    Result,
    life::model::rule::Rule,
    runtime::{compute::Compute, memory::Lease},
};

/// The x and y of a cell.
pub(crate) type Point = (i64, i64);

/// More soups fill the batches better, and fewer stay in the cache.
const SLOTS: usize = if cfg!(test) { 3 } else { 20 };
/// The columns of tiles from one slot to the next.
const SLOT_COLUMNS: i64 = 1 << 20;
/// A soup is given up past any of these limits, and so stays in its slot.
const MOST_GENERATIONS: u64 = 1 << 17;
const MOST_COORDINATE: u64 = 1 << 16;
const MOST_TILES: usize = 2048;
const MOST_CELLS: usize = 1 << 15;
/// A soup's (0, 0) lies so far into a tile. One of 16x16 cells then starts in that tile alone.
const INSET: i64 = STEP as i64;
/// The steps from one look for soups that have ended to the next, and to the next look for a stop.
const LOOK_STEPS: u64 = 4;
const POLL_STEPS: u64 = 256;
/// A soup that has had the same tiles for so many steps may have a period that keeps them awake.
const FIRST_PATIENCE: u64 = 128;

pub(crate) struct SoupField {
    index: TileIndex,
    /// These three have an entry for each tile. All envelopes are empty, but while a soup's clusters are found.
    tiles: Vec<Tile>,
    envelopes: Vec<Tile>,
    rhythms: Vec<Rhythm>,
    /// Whether it keeps the population of every generation.
    counts: bool,
    awake: AwakeTiles,
    /// The tiles of the step that is being made, and what they become.
    stepped: Vec<TileId>,
    changed: ChangedTiles,
    /// The tiles whose changes have reached an absent one, each with its direction.
    frontier: Vec<(TileId, u8)>,
    /// The new tiles, which have yet to be checked against the paths of ships.
    added: Vec<TileId>,
    soups: Vec<Soup>,
    free_slots: Vec<usize>,
    ended: Vec<(usize, Ending)>,
    steps: u64,
    next_look: u64,
    known_ships: KnownShips,
    batch: Box<Batch>,
    lease: Lease,
}

/// A slot, and the soup in it.
#[derive(Default)]
struct Soup {
    is_running: bool,
    label: u64,
    /// The field's step at the soup's generation 0, and the last generation that the soup may reach.
    first_step: u64,
    last_generation: u64,
    tiles: Vec<TileId>,
    /// These have been taken out of the tiles.
    ships: Vec<Ship>,
    /// The field's step at which its tiles or its ships were last added to or taken from.
    disturbed_step: u64,
    /// Its tiles as they were at some step since then, and the index of the one that last differed.
    mark: Vec<Tile>,
    marked_step: Option<u64>,
    witness: usize,
    /// If the field counts: the live cells in its tiles, the sum of their rhythms, and the population of each generation.
    cells_in_tiles: i64,
    rhythm: RhythmSums,
    populations: Vec<u32>,
}

impl SoupField {
    /// An empty field for one thread. The rule has no B0.
    pub fn new(rule: Rule, counts: bool, cx: &Compute) -> Self {
        Self {
            index: TileIndex::Map(TileMap::new(TileAxis::ENDLESS, TileAxis::ENDLESS)),
            tiles: vec![Tile::EMPTY],
            envelopes: vec![Tile::EMPTY],
            rhythms: vec![Rhythm::default()],
            counts,
            awake: AwakeTiles::default(),
            stepped: vec![],
            changed: ChangedTiles::default(),
            frontier: vec![],
            added: vec![],
            soups: (0..SLOTS).map(|_| Soup::default()).collect(),
            free_slots: (0..SLOTS).collect(),
            ended: vec![],
            steps: 0,
            next_look: 0,
            known_ships: KnownShips::new(rule, cx.isa),
            batch: Batch::new(rule, cx.isa),
            lease: cx.memory.empty_lease(),
        }
    }

    pub fn has_room(&self) -> bool {
        !self.free_slots.is_empty()
    }

    /// Starts a soup that ends by its `last_generation`. The field [has room](Self::has_room), and no cell comes twice.
    pub fn add(&mut self, label: u64, cells: &[Point], last_generation: u64) {
        let slot = self.free_slots.pop().expect("the field has room");
        let soup = &mut self.soups[slot];
        (soup.label, soup.first_step, soup.last_generation) = (label, self.steps, last_generation);
        soup.disturbed_step = self.steps;
        soup.marked_step = None;
        soup.cells_in_tiles = cells.len() as i64;
        soup.populations.clear();
        soup.populations.push(cells.len() as u32);
        let spread = cells.iter().fold(0, |spread, &(x, y)| spread | x.unsigned_abs() | y.unsigned_abs());
        if cells.len() > MOST_CELLS || spread >= MOST_COORDINATE || !self.put(slot, cells) {
            return self.ended.push((slot, Ending::GivenUp));
        }
        self.added.clear();
        self.soups[slot].is_running = true;
        self.next_look = self.next_look.min(self.steps + last_generation / STEP);
    }

    /// Advances until a soup has ended, unless there is none. Its slot is free once the result is dropped.
    pub fn next_ended(&mut self, cx: &Compute) -> Result<Option<EndedSoup<'_>>> {
        while self.ended.is_empty() && self.free_slots.len() < SLOTS {
            if self.steps >= self.next_look {
                self.look_for_ends(cx);
                continue;
            }
            if self.steps.is_multiple_of(POLL_STEPS) {
                cx.check()?;
            }
            self.step(cx);
        }
        Ok(self.ended.pop().map(|(slot, ending)| EndedSoup::new(self, slot, ending)))
    }

    fn step(&mut self, cx: &Compute) {
        let mut list = std::mem::take(&mut self.stepped);
        self.awake.take_into(&mut list);
        self.add_rhythms(&list, -1);
        cx.isa.run(StepTiles { counts: self.counts, field: self, list: &list });
        self.add_rhythms(&list, 1);
        self.stepped = list;
        self.record_populations();
        self.steps += 1;

        let mut frontier = std::mem::take(&mut self.frontier);
        for &(tile, direction) in &frontier {
            self.wake_beside(tile, direction.into());
        }
        self.land_threatened_ships();
        frontier.dedup_by_key(|&mut (tile, _)| tile);
        for (tile, _) in frontier.drain(..) {
            self.lift_ships_from(tile, cx);
        }
        self.frontier = frontier;
    }

    /// Adds the rhythms of some tiles to those of their soups, or with `times` -1 takes them away.
    fn add_rhythms(&mut self, tiles: &[TileId], times: i64) {
        for &tile in if self.counts { tiles } else { &[] } {
            let slot = self.slot_of(tile);
            self.soups[slot].rhythm.add(&self.rhythms[tile as usize], times);
        }
    }

    fn record_populations(&mut self) {
        let soups = if self.counts { &mut self.soups[..] } else { &mut [] };
        for soup in soups.iter_mut().filter(|soup| soup.is_running) {
            for [births, deaths] in soup.rhythm.changes {
                soup.cells_in_tiles += births - deaths;
                let in_ships = soup.cells_in_ships(soup.populations.len() as u64);
                soup.populations.push(soup.cells_in_tiles as u32 + in_ships);
            }
        }
    }

    fn look_for_ends(&mut self, cx: &Compute) {
        let awake_slots =
            self.awake.tiles().iter().fold(0u64, |slots, &tile| slots | 1 << self.slot_of(tile));
        let (has_memory, all_tiles) = (self.lease_memory(cx), self.map().len());
        self.next_look = self.steps + LOOK_STEPS;
        for (slot, soup) in self.soups.iter_mut().enumerate().filter(|(_, soup)| soup.is_running) {
            let last_step = soup.first_step + soup.last_generation / STEP;
            let ending = if awake_slots >> slot & 1 == 0 && soup.disturbed_step < self.steps {
                Ending::Repeats { period: STEP }
            } else if let Some(steps) = soup.steps_since_same(&self.tiles, self.steps) {
                Ending::Repeats { period: steps * STEP }
            } else if self.steps == last_step {
                Ending::AtLastGeneration
            } else if soup.generation(self.steps) >= MOST_GENERATIONS
                || soup.tiles.len() > MOST_TILES
                || !has_memory && soup.tiles.len() * SLOTS >= all_tiles
            {
                Ending::GivenUp
            } else {
                self.next_look = self.next_look.min(last_step);
                continue;
            };
            soup.is_running = false;
            self.ended.push((slot, ending));
        }
    }

    /// Leases what the tiles and the populations in use may take by the next look. Returns false if that is too much.
    fn lease_memory(&mut self, cx: &Compute) -> bool {
        const TILE_BYTES: u64 = TileField::MAP_TILE_BYTES + size_of::<Tile>() as u64;
        let soups = if self.counts { &self.soups[..] } else { &[] };
        let populations_bytes: usize = soups.iter().map(|soup| size_of_val(&soup.populations[..])).sum();
        let bytes = 2 * (self.map().len() as u64 * TILE_BYTES + populations_bytes as u64);
        // The other half of the memory is for the soups that are given up.
        bytes <= self.lease.bytes() || bytes <= cx.memory.available() && self.lease.try_resize(bytes)
    }

    fn map(&self) -> &TileMap {
        self.index.as_map()
    }

    #[inline(always)]
    fn slot_of(&self, tile: TileId) -> usize {
        (self.map().place_of(tile).column + SLOT_COLUMNS / 2) as usize / SLOT_COLUMNS as usize
    }

    /// The top-left cell of a tile, in the coordinates of its soup.
    #[inline(always)]
    fn corner_of(&self, tile: TileId) -> Point {
        let place = self.map().place_of(tile);
        let column = place.column - self.slot_of(tile) as i64 * SLOT_COLUMNS;
        (column * SIDE as i64 - INSET, place.row * SIDE as i64 - INSET)
    }

    /// Brings some dead cells of a soup to life, and wakes all that they reach. Returns false if they lie on too many tiles.
    fn put(&mut self, slot: usize, cells: &[Point]) -> bool {
        let Some(tiles) = tiles_of(cells) else { return false };
        for (place, cells) in tiles {
            let tiles_before = self.map().len();
            let place = Place { column: place.column + slot as i64 * SLOT_COLUMNS, ..place };
            let tile = self.index.as_map_mut().add(place);
            if self.map().len() > tiles_before {
                self.note_added(tile);
            }
            self.tiles[tile as usize] = &self.tiles[tile as usize] ^ &cells;
            for direction in set_bits(cells.reach(TileShape::USUAL).into()) {
                self.wake_beside(tile, direction);
            }
        }
        true
    }

    /// Wakes the tile in one of the nine directions from another, and adds it if it is absent.
    fn wake_beside(&mut self, tile: TileId, direction: usize) {
        let mut neighbour = self.map().neighbours(tile)[direction];
        if neighbour == NO_TILE {
            neighbour = self.index.as_map_mut().add_beside(tile, direction);
            self.note_added(neighbour);
        }
        self.awake.wake(neighbour);
    }

    fn note_added(&mut self, tile: TileId) {
        if tile as usize == self.tiles.len() {
            self.tiles.push(Tile::EMPTY);
            self.envelopes.push(Tile::EMPTY);
            self.rhythms.push(Rhythm::default());
            self.awake.make_room(self.tiles.len());
        }
        let slot = self.slot_of(tile);
        self.soups[slot].tiles.push(tile);
        self.soups[slot].disturb(self.steps);
        self.added.push(tile);
    }

    /// Takes a tile off the map, with its cells. Its soup still lists it.
    fn remove(&mut self, tile: TileId) {
        self.add_rhythms(&[tile], -1);
        self.rhythms[tile as usize] = Rhythm::default();
        self.tiles[tile as usize] = Tile::EMPTY;
        self.index.as_map_mut().remove(tile);
    }
}

/// Some cells as tiles, with their places in the first slot, unless those are too many for a soup to start with.
fn tiles_of(mut cells: &[Point]) -> Option<Vec<(Place, Tile)>> {
    let mut tiles: Vec<(Place, Tile)> = vec![];
    while let [(x, y), ..] = cells {
        let [column, row] = [x, y].map(|at| (at + INSET).div_euclid(SIDE as i64));
        let place = Place { row, column };
        let index = tiles.iter().rposition(|(known, _)| *known == place).unwrap_or_else(|| {
            tiles.push((place, Tile::EMPTY));
            tiles.len() - 1
        });
        if index >= MOST_TILES / 8 {
            return None;
        }
        let (left, top) = (column * SIDE as i64 - INSET, row * SIDE as i64 - INSET);
        while let [(x, y), rest @ ..] = cells
            && let (across @ ..SIDE, down @ ..SIDE) = ((x - left) as usize, (y - top) as usize)
        {
            tiles[index].1.0[down] |= Tile::bit_of(across);
            cells = rest;
        }
    }
    Some(tiles)
}

impl Soup {
    fn generation(&self, step: u64) -> u64 {
        (step - self.first_step) * STEP
    }

    fn cells_in_ships(&self, generation: u64) -> u32 {
        self.ships.iter().map(|ship| ship.population_at(generation)).sum()
    }

    fn disturb(&mut self, step: u64) {
        self.disturbed_step = step;
        self.marked_step = None;
    }

    /// The steps since its mark, if its tiles are as they were then. As in Brent's method, each mark lasts twice as long.
    fn steps_since_same(&mut self, tiles: &[Tile], step: u64) -> Option<u64> {
        if let Some(marked_step) = self.marked_step.filter(|&marked_step| marked_step < step) {
            let differs = |&index: &usize| tiles[self.tiles[index] as usize] != self.mark[index];
            match (self.witness..self.tiles.len()).chain(0..self.witness).find(differs) {
                Some(witness) => self.witness = witness,
                None => return Some(step - marked_step),
            }
        }
        let patience = self.marked_step.map_or(FIRST_PATIENCE, |marked| 2 * (marked - self.disturbed_step));
        if step - self.disturbed_step >= patience {
            self.mark.clear();
            self.mark.extend(self.tiles.iter().map(|&tile| tiles[tile as usize]));
            (self.marked_step, self.witness) = (Some(step), 0);
        }
        None
    }
}
