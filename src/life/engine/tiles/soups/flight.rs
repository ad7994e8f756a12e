//! Takes ships out of the tiles, and puts them back before anything can touch them.
//!
//! A glider would keep its tiles awake for ever. So a ship is *lifted* off the map, and only its path is kept, for as long
//! as this holds:
//!
//! > From now on it stays more than 1 cell from every tile of the map, and more than 2 from every other lifted ship.
//!
//! No live cell is within 4 of an absent tile. So through the next step, the ship and the cells on the map stay more than 2
//! apart, and each evolves as it would alone. When a tile is added on its path, the ship *lands* where it has come to.

use super::{
    SoupField,
    clusters::{Cluster, Surroundings},
    ships::{Path, Ship},
};
use crate::{
    life::engine::tiles::{
        index::{NO_TILE, TileId},
        tile::{SIDE, STEP},
    },
    runtime::compute::Compute,
    simd::{Task, Vector},
};

/// A tile with more live cells is not searched for ships. The heavyweight spaceship has up to 18.
const MOST_CELLS: u32 = 20;

impl SoupField {
    /// Lands the ships that have a new tile on their path. That adds more tiles.
    pub(super) fn land_threatened_ships(&mut self) {
        while let Some(tile) = self.added.pop() {
            let (slot, square) = (self.slot_of(tile), self.square_of(tile));
            let generation = self.soups[slot].generation(self.steps);
            let is_threatened = |ship: &Ship| ship.path.comes_within(1.0, &square, generation);
            while let Some(index) = self.soups[slot].ships.iter().position(is_threatened) {
                let cells: Vec<_> = self.soups[slot].ships.swap_remove(index).cells_at(generation).collect();
                self.soups[slot].cells_in_tiles += cells.len() as i64;
                self.put(slot, &cells);
            }
        }
    }

    /// Lifts the ships in a tile, if they are all that it has, and only other ships are near the tiles on their paths.
    pub(super) fn lift_ships_from(&mut self, tile: TileId, cx: &Compute) {
        let Some((ships, vacated)) = cx.isa.run(FindShips { field: self, tile }) else { return };
        let slot = self.slot_of(tile);
        let soup = &mut self.soups[slot];
        let generation = soup.generation(self.steps);
        soup.cells_in_tiles -=
            ships.iter().map(|ship| i64::from(ship.population_at(generation))).sum::<i64>();
        soup.ships.extend(ships);
        soup.tiles.retain(|tile| !vacated.contains(tile));
        soup.disturb(self.steps);
        // The ships lie wholly in these tiles. Those around may have counted their births and deaths in the last step.
        for tile in vacated {
            if self.counts {
                let near = *self.map().neighbours(tile);
                near.into_iter().filter(|&tile| tile != NO_TILE).for_each(|tile| self.awake.wake(tile));
            }
            self.remove(tile);
        }
    }

    #[inline(always)]
    fn square_of(&self, tile: TileId) -> Path {
        Path::of_square(self.corner_of(tile), SIDE)
    }
}

/// Finds the ships that can be lifted with those of a tile, and the tiles that no live cell is near without them.
struct FindShips<'a> {
    field: &'a mut SoupField,
    tile: TileId,
}

impl Task for FindShips<'_> {
    type Output = Option<(Vec<Ship>, Vec<TileId>)>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self { field, mut tile } = self;
        // A tile that has just been removed is empty too.
        if !(1..=MOST_CELLS).contains(&field.tiles[tile as usize].population_in(0..SIDE)) {
            return None;
        }
        let soup = &field.soups[field.slot_of(tile)];
        let generation = soup.generation(field.steps);
        let (mut ships, mut vacated, mut cluster) = (Vec::<Ship>::new(), vec![], Cluster::NONE);
        for searched in 0.. {
            let ((left, top), known_ships) = (field.corner_of(tile), ships.len());
            let mut cells = Surroundings::of(field.map().neighbours(tile), &field.tiles);
            while cells.take_cluster(STEP as usize, &mut cluster).ok()? {
                let (shape, (x, y)) = cluster.shape()?;
                let ship = field.known_ships.ship(shape, (left + x, top + y), generation)?;
                if ships.contains(&ship) {
                    continue;
                } else if soup.ships.iter().chain(&ships).any(|other| ship.may_meet(other, generation)) {
                    return None;
                }
                ships.push(ship);
            }
            for Ship { path, .. } in &ships[known_ships..] {
                for &tile in &soup.tiles {
                    if path.comes_within(1.0, &field.square_of(tile), generation) && !vacated.contains(&tile)
                    {
                        vacated.push(tile);
                    }
                }
            }
            let Some(&next) = vacated.get(searched) else { break };
            tile = next;
        }
        Some((ships, vacated))
    }
}
