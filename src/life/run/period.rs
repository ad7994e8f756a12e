//! Tells whether a board repeats, with which period, and from when. Counts only nominate a period; the cells
//! confirm it.

use crate::{
    Result,
    context::Context,
    life::{
        Simulation,
        cells::{Board, Cells, Pattern},
        engine::Step,
    },
};

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    /// The first generation that recurs.
    pub stable_from: u64,
    pub period: u64,
}

impl Repeat {
    /// Finds the first generation from that of `board` on that recurs after `period`. Generation `stable` does.
    /// Returns also the board at that generation, or at the one before.
    pub fn first(board: &mut Simulation, mut stable: u64, period: u64) -> Result<(Self, Simulation)> {
        let mut low = board.try_clone()?;
        // No generation before `unsure` recurs.
        let mut unsure = low.generation();
        while unsure < stable {
            let mut middle = low.try_clone()?;
            skip_to(&mut middle, unsure + (stable - unsure) / 2)?;
            if recurs(&mut middle, period)? {
                stable = middle.generation();
            } else {
                unsure = middle.generation() + 1;
                low = middle;
            }
        }
        Ok((Self { stable_from: stable, period }, low))
    }
}

/// Whether the board is as it is now after `period` generations.
pub(super) fn recurs(board: &mut Simulation, period: u64) -> Result<bool> {
    let mut later = board.try_clone()?;
    skip_to(&mut later, board.generation().saturating_add(period))?;
    same_cells(board, &mut later)
}

/// The least period of a board that recurs after `period`. It divides that.
pub(super) fn least_dividing_period(board: &mut Simulation, mut period: u64) -> Result<u64> {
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
        if recurs(board, period / factor)? {
            period /= factor;
        }
    }
    Ok(period)
}

/// Advances a copy of the board, which is no progress of the run.
fn skip_to(board: &mut Simulation, generation: u64) -> Result<()> {
    while board.generation() < generation {
        board.pass(Step::plain(generation - board.generation(), &[]))?;
    }
    Ok(())
}

/// The least number of generations, up to `max_period`, after which the board is as it is now.
pub(super) fn least_period(board: &mut Simulation, max_period: u64) -> Result<Option<u64>> {
    const MOST_SAMPLES: u64 = 1024;
    let start = board.generation();
    let last = start.saturating_add(max_period);
    let mut scout = board.try_clone()?;
    let mut checker = board.try_clone()?;
    let mut first = None;
    while scout.generation() < last {
        let left = (last - scout.generation()).min(MOST_SAMPLES);
        let is_first_pass = first.is_none();
        let offsets: Vec<u64> = (u64::from(!is_first_pass)..=left).collect();
        let samples = scout.pass(Step::plain(left, &offsets))?;
        // This frees the scout's buffers for the checker's.
        scout.board()?;
        let first = *first.get_or_insert(samples[0].1);
        for (generation, counts) in samples.into_iter().filter(|&(generation, _)| generation > start) {
            if counts.population == first.population
                && (!is_first_pass || counts.signature == first.signature)
            {
                skip_to(&mut checker, generation)?;
                if same_cells(board, &mut checker)? {
                    return Ok(Some(generation - start));
                }
            }
        }
    }
    Ok(None)
}

fn same_cells(one: &mut Simulation, other: &mut Simulation) -> Result<bool> {
    let (Board { cells: one, .. }, cx) = one.board()?;
    let (size, mut one, mut other) = match (one, other.board()?.0.cells) {
        (Cells::Plane(one), Cells::Plane(other)) => return same_runs(&*one, &*other, cx),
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
