//! The least time that a job could take on this machine: to start, to move its bytes and to compute its cells.

use std::{
    fs::{self, File},
    hint::black_box,
    io::{Read, Write},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Instant,
};

use crate::{logic, timing::best_seconds};

/// As in the logic limit of `gigalife bench`.
const GATES_PER_CELL: f64 = 19.0;
/// A call of the library counts as costing this much, however little it does: about a hundred misses of the first cache.
pub const CALL_SECONDS: f64 = 1e-6;
const BLOCK_BYTES: usize = 1 << 18;

/// What a job cannot avoid.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
pub struct Work {
    pub cell_updates: u64,
    /// The larger of its input and its result, where those are in memory.
    pub copied_bytes: u64,
    pub files_read: Vec<PathBuf>,
    pub files_written: Vec<PathBuf>,
}

pub struct Floors {
    /// To start a shell, and a program from it.
    pub start_seconds: f64,
    cell_updates_per_second: f64,
}

impl Floors {
    pub fn measure() -> Self {
        let start_seconds = best_seconds(|| {
            Command::new("sh").args(["-c", "cat /dev/null"]).status().unwrap();
        });
        let threads = thread::available_parallelism().unwrap().get();
        // The best of several, since new threads may start on one core.
        let gates_per_second = (0..8).map(|_| gates_per_second(threads)).fold(0.0, f64::max);
        Self { start_seconds, cell_updates_per_second: gates_per_second / GATES_PER_CELL }
    }

    /// Bytes are really moved, right after the job, since a disk's speed changes from minute to minute.
    pub fn seconds_of(&self, work: &Work, folder: &Path) -> f64 {
        let reading = best_seconds(|| work.files_read.iter().for_each(|path| read(path)));
        let lengths: Vec<u64> =
            work.files_written.iter().map(|path| fs::metadata(path).unwrap().len()).collect();
        let writing = best_seconds(|| lengths.iter().for_each(|&length| write_and_sync(folder, length)));
        let source = vec![1u8; work.copied_bytes as usize];
        let copying = best_seconds(|| drop(black_box(source.clone())));
        reading + writing + copying + work.cell_updates as f64 / self.cell_updates_per_second
    }
}

fn gates_per_second(threads: usize) -> f64 {
    let start = Instant::now();
    let gates: f64 = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| logic::run(40_000_000))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    });
    gates / start.elapsed().as_secs_f64()
}

fn read(path: &Path) {
    let mut file = File::open(path).unwrap();
    let mut block = vec![0; BLOCK_BYTES.min(file.metadata().unwrap().len() as usize)];
    while file.read(&mut block).unwrap() > 0 {}
}

fn write_and_sync(folder: &Path, length: u64) {
    let mut file = tempfile::NamedTempFile::new_in(folder).unwrap();
    let block = vec![1; BLOCK_BYTES.min(length as usize)];
    for start in (0..length as usize).step_by(BLOCK_BYTES) {
        file.write_all(&block[..block.len().min(length as usize - start)]).unwrap();
    }
    file.as_file().sync_all().unwrap();
}
