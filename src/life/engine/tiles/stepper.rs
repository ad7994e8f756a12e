//! Takes a sorted list of tiles through a step, on as many threads as that is worth.
//!
//! Tiles are computed from the field as it was, and those that change wait until no other needs their old cells. On a map
//! all wait to the end. A long list in a grid is cut into *bands* of whole rows of tiles, so that little waits, and
//! tiles are written back while they are in the cache:
//!
//! ```text
//! o o o o   The outer rows of all bands are computed first, and wait.
//! . . . .   Then a thread has a band to itself. It computes the inner rows from the top down,
//! . . . .   and writes each back once it is two rows further.
//! o o o o
//! ```

use std::sync::Mutex;

use super::{
    batch::{Batch, Flips, Scene},
    grid::TileGrid,
    index::{TileId, TileIndex, within},
    rhythm::Rhythm,
    set::TileSet,
    tile::Tile,
    worker::{Changes, Gains, Job, Orders, Worker},
};
use crate::{
    life::{engine::kernel::BATCH, model::rule::Rule},
    runtime::compute::Compute,
};

/// Fewer tiles than this are not worth waking a thread for. Tests have threads and bands on small boards.
pub(super) const TILES_PER_WORKER: usize = if cfg!(test) { 3 } else { 192 };
/// The most tiles that a thread computes at a time. No shorter list is cut into bands.
const JOB_TILES: usize = if cfg!(test) { 20 } else { 512 };
/// So many jobs or bands for each worker even out the differences between them.
const PARTS_PER_WORKER: usize = 3;
/// Writing a tile back takes about this part of the time of computing it.
const WRITING_PART: usize = 2;

/// The tiles of a field, where they lie, and the edits that wait for the step.
pub(super) type Board<'a> = (&'a mut [Tile], &'a TileIndex, &'a Flips);

pub(super) struct Stepper {
    rule: Rule,
    most_workers: usize,
    /// Each has a list for the changes in its band.
    workers: Vec<(Worker, Changes)>,
    /// There is one for each job of a step. They are in the order of their tiles, and those that are not in use are empty.
    waiting: Vec<Changes>,
    /// The most workers that a step has had tiles for.
    pub most_used: usize,
}

/// Whole rows of a grid, which one thread has to itself.
struct Band<'a> {
    /// The tiles of its inner rows that are to be computed.
    list: &'a [TileId],
    /// All its tiles, from `first_tile` on.
    tiles: &'a mut [Tile],
    first_tile: TileId,
    rhythms: Option<&'a mut [Rhythm]>,
}

impl Stepper {
    /// What a worker takes beside its set of tiles: its windows, and the working space of its circuit.
    pub const WORKER_BYTES: u64 = size_of::<Batch>() as u64 + (16 << 10);

    pub fn new(rule: Rule, most_workers: usize) -> Self {
        Self { rule, most_workers, workers: vec![], waiting: vec![], most_used: 1 }
    }

    /// The most changed tiles that wait at a time in a grid with so many `columns`.
    pub fn most_waiting_tiles(columns: u64, workers: usize) -> u64 {
        let outer_rows = 2 * bands_for(workers) as u64;
        outer_rows * columns + workers as u64 * (4 * columns + 2 * JOB_TILES as u64)
    }

    /// The same for a copy of the field. It has no buffers yet.
    pub fn for_copy(&self) -> Self {
        Self::new(self.rule, self.most_workers)
    }

    pub fn most_workers(&self) -> usize {
        self.most_workers
    }

    /// The workers that share so many `tiles`.
    pub fn workers_for(&self, tiles: usize) -> usize {
        (tiles / TILES_PER_WORKER).clamp(1, self.most_workers)
    }

    /// Computes the tiles in `list`, and replaces their `rhythms` if there are any. Follow it with
    /// [`write_back`](Self::write_back), or in a map with [`discard`](Self::discard).
    pub fn compute(
        &mut self,
        list: &[TileId],
        board: Board,
        rhythms: Option<&mut [Rhythm]>,
        orders: Orders,
        cx: &Compute,
    ) -> Gains {
        match board {
            (_, TileIndex::Grid(grid), _) if orders.keeps && list.len() > JOB_TILES => {
                self.compute_in_bands(list, grid, board, rhythms, orders, cx);
            }
            (tiles, index, flips) => {
                self.compute_jobs(list, Scene { tiles, first_tile: 0, index, flips }, rhythms, orders, cx)
            }
        }
        let mut gains = Gains::default();
        for (worker, _) in &mut self.workers {
            let more = std::mem::take(&mut worker.gains);
            gains.hash = gains.hash.wrapping_add(more.hash);
            gains.rhythms.merge(&more.rhythms);
        }
        gains
    }

    /// Computes tiles that all wait afterwards.
    fn compute_jobs(
        &mut self,
        list: &[TileId],
        scene: Scene,
        mut rhythms: Option<&mut [Rhythm]>,
        orders: Orders,
        cx: &Compute,
    ) {
        let used = self.workers_for(list.len());
        let fair_share = if used == 1 { list.len() } else { list.len().div_ceil(used * PARTS_PER_WORKER) };
        let parts = list.chunks(fair_share.next_multiple_of(BATCH).clamp(1, JOB_TILES));
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.resize_with(waiting.len().max(parts.len()), Changes::default);
        let mut first_rhythm = 0;
        let jobs = parts.zip(&mut waiting).map(|(tiles, changes)| {
            changes.reserve(if orders.keeps { tiles.len() } else { 0 });
            let [first, end] = [tiles[0], tiles[tiles.len() - 1] + 1];
            Job {
                tiles,
                rhythms: rhythms.as_mut().map(|rest| cut_out(rest, &mut first_rhythm, first, end)),
                changes,
            }
        });
        self.share(jobs, used, |(worker, _), job| worker.compute(job, scene, orders), cx);
        self.waiting = waiting;
    }

    fn compute_in_bands(
        &mut self,
        list: &[TileId],
        grid: &TileGrid,
        (mut tiles, index, flips): Board,
        mut rhythms: Option<&mut [Rhythm]>,
        orders: Orders,
        cx: &Compute,
    ) {
        let used = self.workers_for(list.len());
        let mut outer = vec![];
        let mut spans = vec![];
        let mut rest = list;
        while let [first, ..] = *rest {
            let last = rest[rest.len().div_ceil(bands_for(used) - spans.len()) - 1];
            let span = grid.tiles_in(grid.place_of(first).row..grid.place_of(last).row + 1);
            let own = within(rest, &span);
            let inner_start = span.start + grid.columns;
            let inner = within(own, &(inner_start..inner_start.max(span.end - grid.columns)));
            let above = within(own, &(span.start..inner_start)).len();
            outer.extend_from_slice(&own[..above]);
            outer.extend_from_slice(&own[above + inner.len()..]);
            rest = &rest[own.len()..];
            spans.push((span, inner));
        }
        self.compute_jobs(
            &outer,
            Scene { tiles, first_tile: 0, index, flips },
            rhythms.as_deref_mut(),
            orders,
            cx,
        );

        let (mut first_tile, mut first_rhythm) = (0, 0);
        let bands = spans.into_iter().map(|(span, list)| Band {
            list,
            tiles: cut_out(&mut tiles, &mut first_tile, span.start, span.end),
            first_tile: span.start,
            rhythms: rhythms.as_mut().map(|rest| cut_out(rest, &mut first_rhythm, span.start, span.end)),
        });
        let advance = |(worker, changes): &mut (Worker, Changes), band: Band| {
            let Band { list, tiles, first_tile, mut rhythms } = band;
            for part in list.chunks(JOB_TILES) {
                // What still waits is moved to the front, so no less than that is written at a time.
                let passed = changes.tiles.partition_point(|&tile| tile + 2 * grid.columns <= part[0]);
                if 2 * passed >= changes.tiles.len() {
                    changes.write_back(passed, tiles, first_tile, cx.isa);
                }
                changes.reserve(part.len());
                let rhythms = rhythms.as_mut().map(|rhythms| &mut rhythms[(part[0] - first_tile) as usize..]);
                worker.compute(
                    Job { tiles: part, rhythms, changes },
                    Scene { tiles, first_tile, index, flips },
                    orders,
                );
            }
            changes.write_back(changes.tiles.len(), tiles, first_tile, cx.isa);
        };
        self.share(bands, used, advance, cx);
    }

    /// Has so many workers take the `parts`.
    fn share<T: Send>(
        &mut self,
        parts: impl Iterator<Item = T>,
        used: usize,
        work: impl Fn(&mut (Worker, Changes), T) + Sync,
        cx: &Compute,
    ) {
        self.most_used = self.most_used.max(used);
        self.workers.resize_with(self.workers.len().max(used), || {
            (Worker::new(self.rule, cx.isa), Changes::default())
        });
        let (first, others) = self.workers[..used].split_at_mut(1);
        if others.is_empty() {
            return parts.for_each(|part| work(&mut first[0], part));
        }
        let parts: Vec<_> = parts.map(|part| Mutex::new(Some(part))).collect();
        // Each starts with the same share as in the step before, which its core still has in the cache.
        let work_on = |worker: &mut (Worker, Changes), number: usize| {
            let (before, own) = parts.split_at(number * parts.len() / used);
            for part in own.iter().chain(before.iter().rev()) {
                let part = part.lock().expect("nothing panics under this lock").take();
                part.into_iter().for_each(|part| work(worker, part));
            }
        };
        // A step is short, so this thread works too, rather than wait to be woken at its end.
        cx.pool.in_place_scope(|scope| {
            for (worker, number) in others.iter_mut().zip(1..) {
                scope.spawn(move |_| work_on(worker, number));
            }
            work_on(&mut first[0], 0);
        });
    }

    /// Has the changed tiles that wait replace the old ones.
    pub fn write_back(&mut self, mut tiles: &mut [Tile], cx: &Compute) {
        let mut waiting = std::mem::take(&mut self.waiting);
        let used =
            self.workers_for(waiting.iter().map(|changes| changes.tiles.len()).sum::<usize>() / WRITING_PART);
        let mut first_tile = 0;
        let parts = waiting.iter_mut().filter_map(|changes| {
            let (&first, &last) = changes.tiles.first().zip(changes.tiles.last())?;
            Some((cut_out(&mut tiles, &mut first_tile, first, last + 1), first, changes))
        });
        self.share(
            parts,
            used,
            |_, (tiles, first, changes)| changes.write_back(changes.tiles.len(), tiles, first, cx.isa),
            cx,
        );
        self.waiting = waiting;
    }

    /// Forgets the changes, and what they reach.
    pub fn discard(&mut self) {
        self.waiting.clear();
        self.workers.clear();
    }

    /// The most tiles that a map must add for [`take_reached`](Self::take_reached).
    pub fn absent_tiles(&self) -> usize {
        self.workers.iter().map(|(worker, _)| worker.absent.len()).sum()
    }

    /// Adds the tiles that the changes reach to `reached`, and to a map that lacks them.
    pub fn take_reached(&mut self, reached: &mut TileSet, index: &mut TileIndex) {
        for (worker, _) in &mut self.workers {
            reached.add_all(&worker.reached);
            worker.reached.clear();
            if let TileIndex::Map(map) = index {
                reached.extend(
                    worker.absent.drain(..).map(|(tile, direction)| map.add_beside(tile, direction.into())),
                );
            }
        }
    }
}

fn bands_for(workers: usize) -> usize {
    if workers == 1 { 1 } else { workers * PARTS_PER_WORKER }
}

/// Takes the entries for the tiles from `start` to before `end` out of `rest`, which starts at tile `first` and keeps those after them.
fn cut_out<'a, T>(rest: &mut &'a mut [T], first: &mut TileId, start: TileId, end: TileId) -> &'a mut [T] {
    let (taken, after) = std::mem::take(rest).split_at_mut((end - *first) as usize);
    *rest = after;
    &mut taken[(start - std::mem::replace(first, end)) as usize..]
}
