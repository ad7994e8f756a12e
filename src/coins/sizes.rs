//! How many workers a job has, and how large their pieces are. These are pure functions of the budget.

use std::ops::RangeInclusive;

use super::Solve;
use crate::runtime::pipeline::PIECES_PER_WORKER;

const PIECE_BYTES: RangeInclusive<u64> = 8 << 10..=1 << 20;
/// What a worker holds whatever the size of its piece: lanes, small tables and lists of arrays.
const WORKER_BYTES: u64 = 512 << 10;
/// What a worker holds for each byte of its piece, which may be half a coin, in several widths.
pub(super) const WORKING_FACTOR: u64 = 24;
/// The bytes of results that a byte of input may turn into.
const RESULT_FACTOR: u64 = 24;
/// The same where bad arrays are let pass: two bytes may be one, and each waits with its message.
const KEEP_GOING_RESULT_FACTOR: u64 = 160;
/// The bytes that a byte of input may turn into, in a stretch of a long array that does not fuse.
const STRETCH_FACTOR: u64 = 8;

pub(super) struct Sizes {
    pub workers: usize,
    /// How much input a worker takes at a time. A longer array is cut into stretches.
    pub piece_bytes: usize,
    /// What all workers hold together, apart from their results.
    pub working_bytes: u64,
    /// The memory that is left for long arrays and large tables.
    pub spare_bytes: u64,
}

impl Sizes {
    /// The workers and their results take `share_bytes` at their worst, out of `free_bytes` in all.
    pub fn plan(job: &Solve, threads: usize, share_bytes: u64, free_bytes: u64) -> Self {
        let result_factor = if job.keep_going { KEEP_GOING_RESULT_FACTOR } else { RESULT_FACTOR };
        let factor = WORKING_FACTOR + PIECES_PER_WORKER as u64 * result_factor;
        let workers =
            workers_within(share_bytes, WORKER_BYTES + factor * PIECE_BYTES.start(), threads) as u64;
        let piece_bytes = (share_bytes / workers).saturating_sub(WORKER_BYTES) / factor;
        let piece_bytes = piece_bytes.clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end());
        let working_bytes = workers * (WORKER_BYTES + WORKING_FACTOR * piece_bytes);
        let stretch_bytes = workers * PIECES_PER_WORKER as u64 * STRETCH_FACTOR * piece_bytes;
        let spare_bytes = free_bytes.saturating_sub(working_bytes + stretch_bytes);
        Self { workers: workers as usize, piece_bytes: piece_bytes as usize, working_bytes, spare_bytes }
    }
}

/// How many workers of `worker_bytes` each fit in `memory_bytes`: at most `most`, but always one.
pub(super) fn workers_within(memory_bytes: u64, worker_bytes: u64, most: usize) -> usize {
    (memory_bytes / worker_bytes.max(1)).min(most as u64).max(1) as usize
}

#[test]
fn workers_and_pieces_shrink_to_fit() {
    let job = Solve::new(["-"], "-");
    let plan = |threads, free_bytes| Sizes::plan(&job, threads, free_bytes / 2, free_bytes);
    assert!(matches!(plan(2, 1 << 30), Sizes { workers: 2, piece_bytes: 1_048_576, .. }));
    assert!(matches!(plan(64, 1 << 30), Sizes { workers: 64, piece_bytes: 65_536.., .. }));
    assert!(matches!(plan(64, 2 << 20), Sizes { workers: 1, piece_bytes: 8192, .. }));
    assert_eq!(plan(2, 1 << 30).spare_bytes, (1024 - 49 - 48) << 20);
    assert_eq!(plan(1, 1 << 10).spare_bytes, 0);
}
