//! One step of the tiles of some soups, on one thread.
//!
//! They are few, and stay in the cache. So what counts is the bookkeeping for each tile, and their list is in no order.

use super::SoupField;
use crate::{
    life::engine::{
        kernel::BATCH,
        tiles::{
            batch::{Flips, Scene},
            index::{NO_TILE, TileId},
            set::set_bits,
            tile::{STEP, Tile},
        },
    },
    simd::{Task, Vector},
};

/// The reaches of so many tiles make a word. One loop over its bits has fewer branches to mispredict than one for each tile.
const GROUP: usize = 8;

/// The tiles that the next step may change, each once. One that has been removed since does no harm, as it stays empty.
#[derive(Default)]
pub(super) struct AwakeTiles {
    /// Its first `len` entries count. It has room for every tile, and for one more.
    list: Vec<TileId>,
    len: usize,
    is_listed: Vec<bool>,
}

/// [`AwakeTiles`] while many are added.
struct Waker<'a> {
    list: &'a mut [TileId],
    len: usize,
    is_listed: &'a mut [bool],
}

impl Waker<'_> {
    /// No CPU could foresee whether a tile is listed already, so this has no branch on that.
    #[inline(always)]
    fn wake(&mut self, tile: TileId) {
        self.list[self.len] = tile;
        self.len += usize::from(!std::mem::replace(&mut self.is_listed[tile as usize], true));
    }
}

impl AwakeTiles {
    pub fn make_room(&mut self, tiles: usize) {
        self.list.resize(tiles + 1, NO_TILE);
        self.is_listed.resize(tiles, false);
    }

    #[inline(always)]
    fn waker(&mut self) -> Waker<'_> {
        Waker { list: &mut self.list, len: self.len, is_listed: &mut self.is_listed }
    }

    pub fn wake(&mut self, tile: TileId) {
        let mut waker = self.waker();
        waker.wake(tile);
        self.len = waker.len;
    }

    pub fn tiles(&self) -> &[TileId] {
        &self.list[..self.len]
    }

    /// Replaces `list` with its tiles, and lets them all sleep.
    pub fn take_into(&mut self, list: &mut Vec<TileId>) {
        self.tiles().clone_into(list);
        self.len = 0;
        let is_listed = &mut self.is_listed[..];
        for &tile in &*list {
            is_listed[tile as usize] = false;
        }
    }
}

/// The tiles that have changed in a step, and wait until no other needs their old cells. The first `len` entries count.
#[derive(Default)]
pub(super) struct ChangedTiles {
    tiles: Vec<TileId>,
    cells: Vec<Tile>,
    /// A bit for each of the eight tiles around, if the change reaches it.
    reaches: Vec<u8>,
    len: usize,
}

/// Advances the tiles in a `list`, and wakes those that their changes reach. An absent one goes to the field's frontier.
pub(super) struct StepTiles<'a> {
    pub field: &'a mut SoupField,
    pub list: &'a [TileId],
    pub counts: bool,
}

impl Task for StepTiles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        self.compute();
        self.write_back_and_wake();
    }
}

impl StepTiles<'_> {
    #[inline(always)]
    fn compute(&mut self) {
        let SoupField { index, tiles, changed, rhythms, batch, .. } = self.field;
        let scene = Scene { tiles, first_tile: 0, index, flips: &Flips::default() };
        let room = changed.tiles.len().max(self.list.len() + GROUP);
        changed.tiles.resize(room, NO_TILE);
        changed.cells.resize(room, Tile::EMPTY);
        changed.reaches.resize(room, 0);
        let (numbers, cells) = (&mut changed.tiles[..room], &mut changed.cells[..room]);
        let (reaches, mut len) = (&mut changed.reaches[..room], 0);
        for list in self.list.chunks(BATCH) {
            batch.advance(list, &scene, STEP as usize, self.counts);
            for (window, &tile) in list.iter().enumerate().filter(|_| self.counts) {
                rhythms[tile as usize] = batch.rhythm(window);
            }
            // A tile that has not changed is overwritten by the next, which saves a branch.
            for (window, (&tile, reach)) in list.iter().zip(batch.reaches()).enumerate() {
                numbers[len] = tile;
                cells[len] = batch.usual_tile(window);
                reaches[len] = (reach & 0x0f | reach >> 1 & 0xf0) as u8;
                len += usize::from(reach != 0);
            }
        }
        reaches[len..][..GROUP].fill(0);
        changed.len = len;
    }

    #[inline(always)]
    fn write_back_and_wake(&mut self) {
        let SoupField { index, tiles, changed, awake, frontier, .. } = self.field;
        let (tiles, neighbours, mut waker) = (&mut tiles[..], index.as_map().all_neighbours(), awake.waker());
        let groups = changed.tiles.as_chunks::<GROUP>().0.iter().zip(changed.reaches.as_chunks().0);
        for ((group, &reaches), cells) in groups.zip(changed.cells[..changed.len].chunks(GROUP)) {
            let mut around = [[NO_TILE; 8]; GROUP];
            for ((&tile, cells), around) in group.iter().zip(cells).zip(&mut around) {
                tiles[tile as usize] = *cells;
                waker.wake(tile);
                let [a, b, c, d, _, e, f, g, h] = neighbours[tile as usize];
                *around = [a, b, c, d, e, f, g, h];
            }
            for bit in set_bits(u64::from_le_bytes(reaches)) {
                match around.as_flattened()[bit] {
                    // The direction counts the tile itself too.
                    NO_TILE => frontier.push((group[bit / 8], (bit % 8 + bit % 8 / 4) as u8)),
                    neighbour => waker.wake(neighbour),
                }
            }
        }
        awake.len = waker.len;
    }
}
