//! Tells whether a board repeats, with which period, and from when. Counts and fingerprints only nominate a period; the
//! cells confirm it.

use crate::{
    Result,
    life::{
        engine::tiles,
        model::source::{Cells, Source},
        objects::motion::{MOST_SAMPLES, count_on, same_runs},
        store::StoredBoard,
    },
    runtime::{compute::Compute, memory::Share},
};

/// How a board repeats. On the infinite plane, where ships fly off, it is the population that does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// The first generation that recurs.
    pub stable_from: u64,
    /// The least period; for a plane that has settled, the least common multiple of its objects' periods, or
    /// `u64::MAX` if that is more.
    pub period: u64,
    /// The generation at which a run that looks for it ends.
    pub(crate) end: u64,
}

impl Repeat {
    pub(crate) fn new(stable_from: u64, period: u64) -> Self {
        Self { stable_from, period, end: stable_from.saturating_add(period) }
    }

    /// Finds the first generation from that of `board` on that recurs after `period`. Generation `stable` does.
    /// Returns also the board at that generation, or at the one before.
    pub(super) fn first(
        board: &mut StoredBoard,
        mut stable: u64,
        period: u64,
        cx: &Compute,
    ) -> Result<(Self, StoredBoard)> {
        let mut low = board.try_clone(cx)?;
        // No generation before `unsure` recurs.
        let mut unsure = low.generation();
        while unsure < stable {
            let mut middle = low.try_clone(cx)?;
            middle.advance_to(unsure + (stable - unsure) / 2, cx)?;
            if recurs(&mut middle, period, cx)? {
                stable = middle.generation();
            } else {
                unsure = middle.generation() + 1;
                low = middle;
            }
        }
        Ok((Self::new(stable, period), low))
    }
}

/// Whether the board is as it is now after `period` generations.
pub(super) fn recurs(board: &mut StoredBoard, period: u64, cx: &Compute) -> Result<bool> {
    let mut later = board.try_clone(cx)?;
    later.advance_to(board.generation().saturating_add(period), cx)?;
    same_cells(board, &mut later, cx)
}

/// The least period of a board that recurs after `period`. It divides that.
pub(super) fn least_dividing_period(board: &mut StoredBoard, mut period: u64, cx: &Compute) -> Result<u64> {
    let mut unfactored = period;
    let mut factor = 2;
    while unfactored > 1 {
        if factor > unfactored / factor {
            factor = unfactored;
        }
        if !unfactored.is_multiple_of(factor) {
            factor += 1;
            continue;
        }
        unfactored /= factor;
        if recurs(board, period / factor, cx)? {
            period /= factor;
        }
    }
    Ok(period)
}

/// The least number of generations, up to `max_period`, after which the board is as it is now.
pub(super) fn least_period(board: &mut StoredBoard, max_period: u64, cx: &Compute) -> Result<Option<u64>> {
    if max_period <= MOST_SAMPLES {
        short_period(board, max_period, cx)
    } else {
        long_period(board, max_period, cx)
    }
}

/// Takes a fingerprint of each of the next m generations, and then of every m-th one. On a cycle, one of the long steps
/// lands among the short ones. So about 2√`max_period` boards are looked at, and the engine can skip between them.
fn long_period(board: &mut StoredBoard, max_period: u64, cx: &Compute) -> Result<Option<u64>> {
    let start = board.generation();
    let max_period = max_period.min(u64::MAX - start);
    let most_entries = cx.memory.share(Share::Watch) / size_of::<(u64, u64)>() as u64;
    let stride = tiles::whole_steps(max_period.isqrt().min(most_entries).max(1));
    let _lease = cx.memory.lease(stride * size_of::<(u64, u64)>() as u64, "the search for a period")?;
    let mut scout = board.try_clone(cx)?;
    let mut seen = Vec::with_capacity(stride as usize);
    for offset in 0..stride {
        scout.advance_to(start + offset, cx)?;
        seen.push((scout.fingerprint(cx)?, offset));
    }
    seen.sort_unstable();
    for reached in (1..=max_period.div_ceil(stride)).map(|steps| steps.saturating_mul(stride)) {
        scout.advance_to(start.saturating_add(reached), cx)?;
        let fingerprint = scout.fingerprint(cx)?;
        let alike = &seen[seen.partition_point(|&(other, _)| other < fingerprint)..];
        for &(_, offset) in alike.iter().take_while(|&&(other, _)| other == fingerprint) {
            let turn = scout.generation() - start - offset;
            if recurs(board, turn, cx)? {
                return Ok(
                    Some(least_dividing_period(board, turn, cx)?).filter(|&period| period <= max_period)
                );
            } else if recurs(&mut scout, turn, cx)? {
                // The board leads to a cycle, and is no part of it.
                return Ok(None);
            }
        }
    }
    Ok(None)
}

/// Counts every generation, and compares those that count the same.
fn short_period(board: &mut StoredBoard, max_period: u64, cx: &Compute) -> Result<Option<u64>> {
    let start = board.generation();
    let last = start.saturating_add(max_period);
    let mut scout = board.try_clone(cx)?;
    let mut checker = board.try_clone(cx)?;
    let mut first = None;
    while scout.generation() < last {
        let is_first_pass = first.is_none();
        let samples = count_on(&mut scout, start, last, cx)?;
        // This frees the scout's buffers for the checker's.
        scout.board(cx)?;
        let first = *first.get_or_insert(samples[0].1);
        for (generation, counts) in samples.into_iter().filter(|&(generation, _)| generation > start) {
            if counts.population == first.population
                && (!is_first_pass || counts.signature == first.signature)
            {
                checker.advance_to(generation, cx)?;
                if same_cells(board, &mut checker, cx)? {
                    return Ok(Some(generation - start));
                }
            }
        }
    }
    Ok(None)
}

fn same_cells(one: &mut StoredBoard, other: &mut StoredBoard, cx: &Compute) -> Result<bool> {
    let (size, mut one, mut other) = match (one.board(cx)?.cells, other.board(cx)?.cells) {
        (Cells::Plane(one), Cells::Plane(other)) => return same_runs(&*one, &*other, (0, 0), cx),
        (Cells::Bounded(_, Source::Sparse(one)), Cells::Bounded(_, Source::Sparse(other))) => {
            return same_runs(&one.runs, &other.runs, (0, 0), cx);
        }
        (Cells::Bounded(size, one), Cells::Bounded(_, other)) => {
            (size, one.in_order(size), other.in_order(size))
        }
        _ => return Ok(false),
    };
    let block_rows = (cx.memory.buffer_bytes() as u64 / size.row_bytes().max(1)).max(1);
    let _lease = cx.memory.lease(2 * block_rows * size.row_bytes(), "comparing two rows of this board")?;
    let mut blocks = [vec![], vec![]];
    for first_row in (0..size.height).step_by(block_rows as usize).filter(|_| !size.is_empty()) {
        cx.check()?;
        for (reader, block) in [&mut one, &mut other].into_iter().zip(&mut blocks) {
            block.resize((block_rows.min(size.height - first_row) * size.row_bytes()) as usize, 0);
            reader.read(block)?;
        }
        if blocks[0] != blocks[1] {
            return Ok(false);
        }
    }
    Ok(true)
}
