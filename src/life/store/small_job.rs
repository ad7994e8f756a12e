//! How far a board can go with a [small context](Context::small_if).
//!
//! A small job starts no thread and reads none of the system's limits. It is a few generations of a board of up to
//! about 2048x2048, any number on one of up to 256x256, or up to 256 of a small pattern.

use crate::{
    Result,
    life::{
        engine::bounded::SmallBoard,
        model::source::{Board, Cells},
    },
    runtime::{compute::Compute, context::Context},
};

/// A second thread is of no use to a board of so many cells, however long it runs.
const ONE_THREAD_CELLS: u64 = 1 << 16;
/// A pattern of so many live cells stays small for so many generations, under any rule.
const FEW_CELLS: u64 = 4096;
const FEW_GENERATIONS: u64 = 256;

/// The most generations that are a small job for `board`, or `None` if even to read it is none.
pub(crate) fn small_generations(board: &Board, cx: &Compute) -> Result<Option<u64>> {
    Ok(match &board.cells {
        Cells::Bounded(size, _) => {
            let most = SmallBoard::most_generations(*size);
            most.map(|most| if size.cells() <= ONE_THREAD_CELLS { u64::MAX } else { most })
        }
        // HashLife sizes its tables once, and takes up a quadtree at the first generation.
        Cells::Plane(pattern) if pattern.tree().is_some() => None,
        Cells::Plane(pattern) => (pattern.occupancy(cx)?.population <= FEW_CELLS).then_some(FEW_GENERATIONS),
    })
}

/// Has a small context take all its threads and memory, if even to read `board` is no small job.
pub(crate) fn grow_unless_small(board: &Board, cx: &mut Context) -> Result<()> {
    if cx.is_small() && small_generations(board, cx)?.is_none() { cx.grow() } else { Ok(()) }
}
