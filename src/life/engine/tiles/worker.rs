//! One thread's part of a step: computes tiles, and notes which have changed and what those reach.

use super::{
    batch::{Batch, Scene},
    index::{NO_TILE, TileId, TileIndex},
    rhythm::{Rhythm, RhythmSums},
    set::{TileSet, set_bits},
    tile::{Reach, Tile},
};
use crate::{
    life::{engine::kernel::BATCH, model::rule::Rule},
    simd::{Isa, Task, Vector},
};

/// What a changed tile takes while it waits.
pub(super) const CHANGE_BYTES: u64 = (size_of::<Tile>() + size_of::<TileId>()) as u64;
/// Fewer tiles than take so much are not fetched ahead.
const CACHE_BYTES: usize = 512 << 10;

/// What a step is to do with each tile.
#[derive(Clone, Copy)]
pub(super) struct Orders {
    pub generations: usize,
    /// Whether the new tiles are to replace the old. If not, they are only counted.
    pub keeps: bool,
    pub hashes: bool,
}

/// What a step adds to the sums over all tiles.
#[derive(Default)]
pub(super) struct Gains {
    pub hash: u64,
    pub rhythms: RhythmSums,
}

/// Tiles that have changed and wait to be written back, in order.
#[derive(Default)]
pub(super) struct Changes {
    pub tiles: Vec<TileId>,
    cells: Vec<Tile>,
}

impl Changes {
    /// Makes room for so many `more`.
    pub fn reserve(&mut self, more: usize) {
        self.tiles.reserve_exact(more);
        self.cells.reserve_exact(more);
    }

    /// Writes the first `count` over the old tiles, of which `tiles` has those from `first_tile` on.
    pub fn write_back(&mut self, count: usize, tiles: &mut [Tile], first_tile: TileId, isa: Isa) {
        isa.run(WriteBack { changed: &self.tiles[..count], cells: &self.cells, tiles, first_tile });
        self.tiles.drain(..count);
        self.cells.drain(..count);
    }
}

struct WriteBack<'a> {
    changed: &'a [TileId],
    cells: &'a [Tile],
    tiles: &'a mut [Tile],
    first_tile: TileId,
}

impl Task for WriteBack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for (&tile, cells) in self.changed.iter().zip(self.cells) {
            self.tiles[(tile - self.first_tile) as usize] = *cells;
        }
    }
}

/// Tiles in order, for one thread to compute.
pub(super) struct Job<'a> {
    pub tiles: &'a [TileId],
    /// If the step counts, the rhythms from that of the job's first tile on.
    pub rhythms: Option<&'a mut [Rhythm]>,
    pub changes: &'a mut Changes,
}

pub(super) struct Worker {
    batch: Box<Batch>,
    /// The tiles that its changes reach.
    pub reached: TileSet,
    /// Where they reach one that a map lacks: the changed tile, and the direction.
    pub absent: Vec<(TileId, u8)>,
    pub gains: Gains,
    isa: Isa,
}

impl Worker {
    pub fn new(rule: Rule, isa: Isa) -> Self {
        Self {
            batch: Batch::new(rule, isa),
            reached: TileSet::default(),
            absent: vec![],
            gains: Gains::default(),
            isa,
        }
    }

    pub fn compute(&mut self, job: Job, scene: Scene, orders: Orders) {
        self.isa.run(DoJob { worker: self, job, scene, orders });
    }

    #[inline(always)]
    fn count(&mut self, tiles: &[TileId], rhythms: &mut [Rhythm], first_tile: TileId) {
        for (window, &tile) in tiles.iter().enumerate() {
            let rhythm = &mut rhythms[(tile - first_tile) as usize];
            self.gains.rhythms.add(rhythm, -1);
            *rhythm = self.batch.rhythm(window);
            self.gains.rhythms.add(rhythm, 1);
        }
    }

    /// Adds those `tiles` of the batch that have changed to `changes`.
    #[inline(always)]
    fn keep(&mut self, tiles: &[TileId], scene: &Scene, changes: &mut Changes) {
        let reaches = self.batch.reaches();
        let mut changed = 0;
        for (window, &reach) in reaches.iter().enumerate() {
            changed |= u32::from(reach != 0) << window;
        }
        let unusual = self.batch.unusual;
        let mut reached = ReachedTiles { tiles: [NO_TILE; 256], len: 0 };
        for window in set_bits(((changed | unusual) & ((1 << tiles.len()) - 1)).into()) {
            let tile = tiles[window];
            if unusual >> window & 1 == 1 {
                self.keep_unusual(window, tile, scene, changes);
                continue;
            }
            changes.tiles.push(tile);
            changes.cells.push(self.batch.usual_tile(window));
            let reach = reaches[window % BATCH];
            match scene.index {
                TileIndex::Grid(grid) => grid.add_usual_reach(tile, reach, &mut self.reached),
                TileIndex::Map(map) if !reached.add(reach, map.neighbours(tile)) => {
                    self.note_reach(tile, reach, map.neighbours(tile));
                }
                TileIndex::Map(_) => {}
            }
        }
        for &tile in &reached.tiles[..reached.len.into()] {
            self.reached.insert(tile);
        }
    }

    #[inline(always)]
    fn keep_unusual(&mut self, window: usize, tile: TileId, scene: &Scene, changes: &mut Changes) {
        let new = self.batch.tile(window);
        let flipped = &new ^ scene.tile(tile);
        if !flipped.is_empty() {
            let around = scene.index.around(tile);
            changes.tiles.push(tile);
            changes.cells.push(new);
            self.note_reach(tile, flipped.reach(around.shape), &around.tiles);
        }
    }

    #[inline(always)]
    fn note_reach(&mut self, tile: TileId, reach: Reach, neighbours: &[TileId; 9]) {
        for direction in set_bits(reach.into()) {
            match neighbours[direction] {
                NO_TILE => self.absent.push((tile, direction as u8)),
                neighbour => self.reached.insert(neighbour),
            }
        }
    }
}

/// The tiles of a map that one batch reaches. They are listed with no branch on a reach, which no CPU could foresee.
struct ReachedTiles {
    tiles: [TileId; 256],
    len: u8,
}

impl ReachedTiles {
    /// Returns false, and adds none, if one of them is absent.
    #[inline(always)]
    fn add(&mut self, reach: Reach, neighbours: &[TileId; 9]) -> bool {
        let (mut len, mut absent) = (self.len, 0);
        for (direction, &neighbour) in neighbours.iter().enumerate() {
            self.tiles[usize::from(len)] = neighbour;
            len += (reach >> direction & 1) as u8;
            absent |= Reach::from(neighbour == NO_TILE) << direction;
        }
        if reach & absent == 0 {
            self.len = len;
        }
        reach & absent == 0
    }
}

struct DoJob<'a, 'b> {
    worker: &'a mut Worker,
    job: Job<'b>,
    scene: Scene<'a>,
    orders: Orders,
}

impl Task for DoJob<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { worker, job: Job { tiles: list, mut rhythms, changes }, scene, orders } = self;
        let is_cached = size_of_val(scene.tiles) < CACHE_BYTES;
        let first_change = changes.tiles.len();
        for (number, tiles) in list.chunks(BATCH).enumerate() {
            for &tile in list.iter().skip((number + 1) * BATCH).take(if is_cached { 0 } else { BATCH }) {
                scene.prefetch_around(tile);
            }
            worker.batch.advance(tiles, &scene, orders.generations, rhythms.is_some());
            if let Some(rhythms) = &mut rhythms {
                worker.count(tiles, rhythms, list[0]);
            }
            if orders.keeps {
                worker.keep(tiles, &scene, changes);
            }
        }
        if orders.hashes {
            for (&tile, new) in changes.tiles.iter().zip(&changes.cells).skip(first_change) {
                let gain = new.hash(tile).wrapping_sub(scene.tile(tile).hash(tile));
                worker.gains.hash = worker.gains.hash.wrapping_add(gain);
            }
        }
    }
}
