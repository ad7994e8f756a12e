//! What the machine could do at most: in its logic units, its memory and its disk.

use std::{
    hint::black_box,
    io::{self, Read, Seek, Write},
    path::Path,
    sync::Barrier,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use gigalife::Resources;
use serde::Serialize;

use super::{disturbance, logic, measurement::Limit};
use crate::signals;

/// The smallest published circuit for Life has this many gates of two inputs.
const GATES_PER_CELL: f64 = 19.0;
const LOGIC_ROUNDS: f64 = 1e7;
/// The buffers for timing a copy are this large, if `--memory` allows, so that they do not fit in the caches.
const MEMORY_BYTES: f64 = (512 << 20) as f64;
const DISK_BYTES: f64 = (256 << 20) as f64;
const BLOCK_BYTES: usize = 1 << 20;
/// A limit is the best of this many tries, since a busy machine only ever lowers it.
const TRIES: usize = 5;

#[derive(Clone, Serialize)]
pub struct Limits {
    /// The number of threads that the limits were measured with.
    pub threads: usize,
    pub logic_cell_updates_per_second: f64,
    /// The bytes that a copy reads, and those that it writes.
    pub memory_bytes_per_second: f64,
    pub disk_write_bytes_per_second: f64,
    /// It is null where a file cannot be dropped from the page cache.
    pub disk_read_bytes_per_second: Option<f64>,
    /// Whether other work has disturbed the limit of logic or of memory.
    pub disturbed: bool,
    /// The part of the usual probes that is run.
    #[serde(skip)]
    scale: f64,
}

impl Limits {
    /// The disk is the one of `folder`. With `each` of less than a second, the probes shrink too.
    pub fn measure(resources: &Resources, each: Option<Duration>, folder: &Path) -> Result<Self> {
        let scale = each.map_or(1.0, |each| each.as_secs_f64().clamp(0.01, 1.0));
        let threads = resources.threads;
        let memory_bytes = ((scale * MEMORY_BYTES) as u64).min(resources.memory_bytes / 4).max(1 << 20);
        let disk = disk_bandwidth(folder, (scale * DISK_BYTES) as usize / BLOCK_BYTES);
        signals::check()?;
        let (write, read) = disk.with_context(|| format!("cannot time the disk in {}", folder.display()))?;
        let logic = logic_ceiling(threads, scale)?;
        let (memory, is_memory_disturbed) = memory_bandwidth(threads, memory_bytes as usize)?;
        Ok(Self {
            threads,
            logic_cell_updates_per_second: logic.per_second,
            memory_bytes_per_second: memory,
            disturbed: logic.is_disturbed || is_memory_disturbed,
            disk_write_bytes_per_second: write,
            disk_read_bytes_per_second: read,
            scale,
        })
    }

    /// The cell updates that `threads` threads allow. Two threads of one core share its units, so each count is measured.
    pub fn logic(&self, threads: usize) -> Result<Limit> {
        if threads != self.threads {
            return logic_ceiling(threads, self.scale);
        }
        Ok(Limit {
            name: "logic",
            per_second: self.logic_cell_updates_per_second,
            is_disturbed: self.disturbed,
        })
    }

    /// The rate that memory allows, if each byte that is read or written stands for `work_per_byte`.
    pub fn memory(&self, work_per_byte: f64) -> Limit {
        let per_second = self.memory_bytes_per_second * work_per_byte;
        Limit { name: "memory", per_second, is_disturbed: self.disturbed }
    }

    /// The rate that the disk allows, if each byte that is written stands for `work_per_byte`.
    pub fn disk(&self, work_per_byte: f64) -> Limit {
        Limit {
            name: "disk",
            per_second: self.disk_write_bytes_per_second * work_per_byte,
            is_disturbed: false,
        }
    }
}

fn logic_ceiling(threads: usize, scale: f64) -> Result<Limit> {
    let prepare = || || logic::run((scale * LOGIC_ROUNDS) as u64);
    let (gates, is_disturbed) = disturbance::measure(threads, || best_rate(threads, prepare))?;
    Ok(Limit { name: "logic", per_second: gates / GATES_PER_CELL, is_disturbed })
}

/// The bytes in a second, and whether their measuring was disturbed.
fn memory_bandwidth(threads: usize, all_bytes: usize) -> Result<(f64, bool)> {
    let prepare = || {
        let from = vec![1u8; all_bytes / threads / 2];
        let mut to = from.clone();
        move || {
            black_box(&mut to).copy_from_slice(&from);
            2.0 * from.len() as f64
        }
    };
    disturbance::measure(threads, || best_rate(threads, prepare))
}

/// Each thread prepares a task that returns its amount of work, and then all do theirs at once.
fn best_rate<Task: FnMut() -> f64>(threads: usize, prepare: impl Fn() -> Task + Sync) -> Result<f64> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.with_context(|| format!("cannot start {threads} threads; lower --threads"))?;
    let together = Barrier::new(threads);
    let by_thread = pool.broadcast(|_| {
        let mut task = prepare();
        [(); TRIES].map(|()| {
            together.wait();
            let began = Instant::now();
            // After a signal a thread does no more work, but the others still wait for it.
            let work = if signals::received().is_none() { task() } else { 0.0 };
            (began, work, Instant::now())
        })
    });
    signals::check()?;
    let rate = |attempt: usize| {
        let parts = || by_thread.iter().map(|tries| tries[attempt]);
        let time = parts().map(|(_, _, ended)| ended).max()? - parts().map(|(began, ..)| began).min()?;
        Some(parts().map(|(_, work, _)| work).sum::<f64>() / time.as_secs_f64())
    };
    Ok((0..TRIES).filter_map(rate).fold(0.0, f64::max))
}

/// The rates at which `blocks` blocks are written and synced, and read again. A signal ends the tries.
fn disk_bandwidth(folder: &Path, blocks: usize) -> io::Result<(f64, Option<f64>)> {
    // No file system can compress these.
    let mut block = vec![0; BLOCK_BYTES];
    getrandom::fill(&mut block).map_err(|error| io::Error::other(error.to_string()))?;
    let rate_since = |began: Instant| (blocks * BLOCK_BYTES) as f64 / began.elapsed().as_secs_f64();
    let mut best_write = 0f64;
    let mut best_read = None::<f64>;
    for _ in (0..TRIES).take_while(|_| signals::received().is_none()) {
        let began = Instant::now();
        let mut file = tempfile::tempfile_in(folder)?;
        for _ in 0..blocks {
            file.write_all(&block)?;
        }
        file.sync_all()?;
        best_write = best_write.max(rate_since(began));
        if crate::platform::leave_page_cache(&file) {
            let began = Instant::now();
            file.rewind()?;
            for _ in 0..blocks {
                file.read_exact(&mut block)?;
            }
            best_read = Some(rate_since(began).max(best_read.unwrap_or(0.0)));
        }
    }
    Ok((best_write, best_read))
}
