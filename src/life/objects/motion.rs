//! Whether a whole pattern comes back, in its place or moved.

use crate::{
    Result,
    life::{
        engine::{Samples, Step},
        model::{
            cells::{Pattern, Run},
            source::as_pattern,
        },
        store::StoredBoard,
    },
    runtime::compute::Compute,
};

/// A pass counts at most so many generations.
pub(super) const MOST_SAMPLES: u64 = 1024;

pub(crate) struct Motion {
    /// The population of each generation of its least period.
    pub populations: Vec<u64>,
    /// How far it moves in that time, in x and y.
    pub shift: (i64, i64),
}

impl Motion {
    /// The motion of a board on the plane, if it has a period of at most `max_period`.
    pub fn of(board: &mut StoredBoard, max_period: u64, cx: &Compute) -> Result<Option<Self>> {
        let first = board.generation();
        let last = first.saturating_add(max_period);
        let (mut scout, mut checker) = (board.try_clone(cx)?, board.try_clone(cx)?);
        let (mut populations, mut lease) = (vec![], cx.memory.empty_lease());
        while scout.generation() < last {
            // Short periods are the commonest, so the passes start short.
            let end = last.min(scout.generation().saturating_add(populations.len().max(16) as u64));
            for (generation, counts) in count_on(&mut scout, first, end, cx)? {
                if populations.first() == Some(&counts.population) {
                    checker.advance_to(generation, cx)?;
                    if let Some(shift) = shift_between(board, &mut checker, cx)? {
                        return Ok(Some(Self { populations, shift }));
                    }
                }
                populations.push(counts.population);
            }
            lease.resize(2 * size_of_val(&populations[..]) as u64, "the populations of one period")?;
            if populations[populations.len() - 1] > most_population(populations[0]) {
                break;
            }
        }
        Ok(None)
    }
}

/// A pattern on the plane that had so many live cells at the `start` is taken to grow for ever once it has more than this.
/// The longest lived small patterns end with 200 times their cells.
pub(crate) fn most_population(start: u64) -> u64 {
    start.saturating_mul(200).saturating_add(100_000)
}

/// Makes a pass towards `end` that counts every generation. The pass from generation `first` counts that too.
pub(super) fn count_on(board: &mut StoredBoard, first: u64, end: u64, cx: &Compute) -> Result<Samples> {
    let left = (end - board.generation()).min(MOST_SAMPLES);
    let offsets: Vec<u64> = (u64::from(board.generation() > first)..=left).collect();
    board.advance(Step::plain(left, &offsets), cx)
}

/// Whether a board on the plane is back after `period` generations, in its place or moved.
pub(crate) fn comes_back(board: &mut StoredBoard, period: u64, cx: &Compute) -> Result<bool> {
    let mut later = board.try_clone(cx)?;
    later.advance_to(board.generation().saturating_add(period), cx)?;
    Ok(shift_between(board, &mut later, cx)?.is_some())
}

/// The x and y by which `one` board on the plane must move to be the `other`, if it can.
fn shift_between(one: &mut StoredBoard, other: &mut StoredBoard, cx: &Compute) -> Result<Option<(i64, i64)>> {
    let shift = match (one.occupancy(cx)?.bounds(), other.occupancy(cx)?.bounds()) {
        (None, None) => return Ok(Some((0, 0))),
        (Some(own), Some(other)) if own.size() == other.size() => (other.x - own.x, other.y - own.y),
        _ => return Ok(None),
    };
    let (one, other) = (as_pattern(one.board(cx)?.cells, cx)?, as_pattern(other.board(cx)?.cells, cx)?);
    Ok(same_runs(&*one, &*other, shift, cx)?.then_some(shift))
}

/// Whether `one` pattern is the `other`, once it is moved by this x and y.
pub(super) fn same_runs(
    one: &dyn Pattern,
    other: &dyn Pattern,
    (right, down): (i64, i64),
    cx: &Compute,
) -> Result<bool> {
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
        if common == 0 {
            return Ok(ours.len() == theirs.len());
        }
        let is_moved =
            |(own, other): (&Run, &Run)| Run { x: own.x + right, y: own.y + down, ..*own } == *other;
        if !ours.iter().zip(theirs).all(is_moved) {
            return Ok(false);
        }
        (ours, theirs) = (&ours[common..], &theirs[common..]);
    }
}
