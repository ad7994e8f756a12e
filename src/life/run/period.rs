//! Finds out whether a board repeats, and from when.
//!
//! A board that repeats does so for ever. So a run need not watch every generation: it probes now and then,
//! and after a hit bisects back for the first generation that recurs. Counts only nominate a period; the
//! cells confirm it.

use super::world::World;
use crate::{
    Result,
    context::Context,
    life::{
        cells::{Cells, Pattern, Source},
        step::Step,
    },
};

/// The generations from one probe to the next. A probe costs a few times `max_period`, and a hit costs a
/// few strides; this keeps the sum of both small.
pub(super) fn stride(elapsed: u64, max_period: u64) -> u64 {
    elapsed.saturating_mul(max_period).saturating_mul(6).isqrt().max(max_period.min(1024))
}

/// The least number of generations, up to `max_period`, after which the board is as it is now.
pub(super) fn least_period(board: &mut World, max_period: u64, cx: &Context) -> Result<Option<u64>> {
    const MOST_SAMPLES: u64 = 1024;
    let start = board.generation();
    let last = start.saturating_add(max_period);
    let (mut scout, mut checker, mut first) = (board.try_clone(cx)?, board.try_clone(cx)?, None);
    while scout.generation() < last {
        let (left, is_first_pass) = ((last - scout.generation()).min(MOST_SAMPLES), first.is_none());
        let offsets: Vec<u64> = (u64::from(!is_first_pass)..=left).collect();
        let samples = scout.pass(Step::plain(left, &offsets), cx)?;
        scout.board(cx)?; // Frees its engine for the checker's.
        let first = *first.get_or_insert(samples[0].1);
        for (generation, counts) in samples.into_iter().filter(|&(generation, _)| generation > start) {
            if counts.population == first.population
                && (!is_first_pass || counts.signature == first.signature)
            {
                checker.skip(generation - checker.generation(), cx)?;
                if same_cells(board, &mut checker, cx)? {
                    return Ok(Some(generation - start));
                }
            }
        }
    }
    Ok(None)
}

/// The first generation from that of `board` on that recurs after `period`. Generation `stable` does.
pub(super) fn first_recurring(board: &mut World, mut stable: u64, period: u64, cx: &Context) -> Result<u64> {
    let mut low = board.try_clone(cx)?;
    // No generation before `unsure` recurs.
    let mut unsure = low.generation();
    while unsure < stable {
        let mut middle = low.try_clone(cx)?;
        middle.skip(unsure + (stable - unsure) / 2 - low.generation(), cx)?;
        let mut later = middle.try_clone(cx)?;
        later.skip(period, cx)?;
        if same_cells(&mut middle, &mut later, cx)? {
            stable = middle.generation();
        } else {
            (unsure, low) = (middle.generation() + 1, middle);
        }
    }
    Ok(stable)
}

fn same_cells(one: &mut World, other: &mut World, cx: &Context) -> Result<bool> {
    let (size, one, other) = match (one.board(cx)?.cells, other.board(cx)?.cells) {
        (Cells::Plane(one), Cells::Plane(other)) => return same_runs(&*one, &*other, cx),
        (Cells::Bounded(size, Source::Anywhere(one)), Cells::Bounded(_, Source::Anywhere(other))) => {
            (size, one, other)
        }
        _ => unreachable!("both come from one board, and can be read again"),
    };
    let block_rows = (cx.memory.buffer_bytes() as u64 / size.row_bytes().max(1)).max(1);
    let _lease = cx.memory.lease(2 * block_rows * size.row_bytes(), "comparing two rows of this board")?;
    let mut blocks = [vec![], vec![]];
    for first_row in (0..size.height).step_by(block_rows as usize).filter(|_| !size.is_empty()) {
        cx.check()?;
        for (source, block) in [&one, &other].into_iter().zip(&mut blocks) {
            block.resize((block_rows.min(size.height - first_row) * size.row_bytes()) as usize, 0);
            source.read(first_row, block)?;
        }
        if blocks[0] != blocks[1] {
            return Ok(false);
        }
    }
    Ok(true)
}

fn same_runs(one: &dyn Pattern, other: &dyn Pattern, cx: &Context) -> Result<bool> {
    let (mut one, mut other) = (one.runs(cx)?, other.runs(cx)?);
    let (mut ours, mut theirs): (&[_], &[_]) = (&[], &[]);
    loop {
        if ours.is_empty() {
            ours = one.read()?;
        }
        if theirs.is_empty() {
            theirs = other.read()?;
        }
        let common = ours.len().min(theirs.len());
        if common == 0 || ours[..common] != theirs[..common] {
            return Ok(ours == theirs);
        }
        (ours, theirs) = (&ours[common..], &theirs[common..]);
    }
}
