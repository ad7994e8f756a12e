//! Which blocks a pass over the plane must visit, and how workers share them.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{
    PlanePass,
    blocks::{Block, BlockPool, WORK_BYTES_PER_TILE, block_at},
    stretch::{HELD_BLOCKS, StretchWorker},
    tile::{FAR, ROW, TileList},
};
use crate::{
    Result,
    life::model::board::Counts,
    runtime::{compute::Compute, memory::Share},
};

/// Fewer tiles than this are not worth waking a thread for.
pub(super) const TILES_PER_WORKER: usize = 256;
/// So many jobs for each worker even out the differences between them.
const JOBS_PER_WORKER: usize = 4;
/// A worker's field has room for all that can grow from the least stretch. In more than the most, it would leave the cache.
const LEAST_FIELD_BYTES: u64 = 128 << 10;
const MOST_FIELD_BYTES: u64 = 16 << 20;

pub(super) struct NextPlane {
    /// The plane one pass on.
    pub blocks: Vec<Arc<Block>>,
    /// If the pass counts, there is one for each of its generations.
    pub counts: Vec<Counts>,
    pub workers: usize,
}

impl PlanePass {
    pub fn run(self, blocks: &[Arc<Block>], store: &Arc<BlockPool>, cx: &Compute) -> Result<NextPlane> {
        let visited = self.visited(blocks);
        let tiles: usize =
            blocks.iter().zip(&visited).map(|(block, &visited)| block.tiles * usize::from(visited)).sum();
        let largest = blocks.iter().map(|block| block.tiles).fold(self.block_tiles, usize::max);
        let least_bytes = LEAST_FIELD_BYTES + WORK_BYTES_PER_TILE * largest as u64;
        let share_bytes = cx.memory.share(Share::TileWorkers);
        let workers =
            (tiles / TILES_PER_WORKER).min(cx.threads).min((share_bytes / least_bytes) as usize).max(1);
        let worker_bytes = (share_bytes / 2 / workers as u64).min(MOST_FIELD_BYTES).max(least_bytes);
        let field_bytes = worker_bytes - (HELD_BLOCKS * largest * TileList::MOST_TILE_BYTES) as u64;
        let lease = cx.memory.lease(workers as u64 * worker_bytes, "a pass over the plane")?;
        let job_tiles = if workers == 1 { tiles } else { tiles / (workers * JOBS_PER_WORKER) };
        let jobs = jobs(blocks, &visited, job_tiles.max(self.block_tiles));

        let next_job = AtomicUsize::new(0);
        let work = || -> Result<_> {
            let mut worker = StretchWorker::new(self, blocks, store, field_bytes, cx);
            let mut done = vec![];
            let edge = |index| {
                if index == 0 {
                    -FAR
                } else {
                    blocks.get(index).map_or(FAR, |block: &Arc<Block>| block.first)
                }
            };
            while let Some(job) = jobs.get(next_job.fetch_add(1, Ordering::Relaxed)) {
                let made = worker.advance(edge(job.start)..edge(job.end));
                // An error leaves no job for the other workers.
                done.push((job, made.inspect_err(|_| next_job.store(jobs.len(), Ordering::Relaxed))?));
            }
            Ok((done, worker.counts))
        };
        let results = cx.pool.run_on(workers, work);

        store.note_freed(lease.bytes());
        let mut counts = vec![Counts::default(); self.samples().len()];
        let mut done = vec![];
        for result in results {
            let (more, more_counts) = result?;
            done.extend(more);
            counts.iter_mut().zip(more_counts).for_each(|(sum, more)| *sum += more);
        }
        done.sort_unstable_by_key(|(job, _)| job.start);
        let mut next = Vec::with_capacity(blocks.len() + 1);
        let mut kept_from = 0;
        for (job, made) in done {
            next.extend_from_slice(&blocks[kept_from..job.start]);
            next.extend(made);
            kept_from = job.end;
        }
        next.extend_from_slice(&blocks[kept_from..]);
        Ok(NextPlane { blocks: next, counts, workers })
    }

    /// For each block, whether the pass must look at its stretch of the plane.
    fn visited(self, blocks: &[Arc<Block>]) -> Vec<bool> {
        if self.afresh || self.counts {
            return vec![true; blocks.len()];
        }
        let mut visited = vec![false; blocks.len()];
        for offset in [-ROW, 0, ROW] {
            let mut changed_keys = blocks.iter().filter_map(|block| block.changed_keys.as_ref()).peekable();
            let mut index = changed_keys.peek().map_or(0, |keys| block_at(blocks, keys.start() + offset - 1));
            for keys in changed_keys {
                // The stretches of two blocks can overlap by two keys, and so by two blocks.
                index = index.saturating_sub(2);
                let from = keys.start() + offset - 1;
                while let Some(next) =
                    blocks.get(index + 1).filter(|next| next.first <= keys.end() + offset + 1)
                {
                    visited[index] |= next.first > from;
                    index += 1;
                }
                visited[index] = true;
            }
        }
        // A small block joins a neighbour that is being rewritten, or a growing pattern would leave crumbs.
        for index in 1..blocks.len() {
            visited[index] |= visited[index - 1] && blocks[index].tiles < self.block_tiles / 4;
        }
        visited
    }
}

/// Cuts each series of visited blocks into jobs of about `job_tiles`.
fn jobs(blocks: &[Arc<Block>], visited: &[bool], job_tiles: usize) -> Vec<Range<usize>> {
    let mut jobs: Vec<Range<usize>> = vec![];
    let mut tiles = 0;
    for (index, block) in blocks.iter().enumerate().filter(|&(index, _)| visited[index]) {
        match jobs.last_mut() {
            Some(job) if job.end == index && tiles < job_tiles => job.end += 1,
            _ => {
                jobs.push(index..index + 1);
                tiles = 0;
            }
        }
        tiles += block.tiles;
    }
    jobs
}
