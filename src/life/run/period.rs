//! Finds out whether a board repeats, and from when.
//!
//! A board that repeats does so for ever. So a run need not watch every generation: it probes now and then,
//! and after a hit bisects back for the first generation that recurs. Counts only nominate a period; the
//! cells confirm it.

use std::mem;

use crate::{
    Result,
    context::Context,
    life::{
        Simulation,
        cells::{Board, Cells, Pattern},
        engine::Step,
    },
};

pub(super) struct Search {
    max_period: u64,
    first_generation: u64,
    /// The generation of the next probe, and the board as it was at the last.
    pending: Option<(u64, Simulation)>,
}

pub(super) enum Probe {
    NotDue,
    NoRepeat,
    Repeats { period: u64 },
}

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    /// The first generation that recurs.
    pub stable_from: u64,
    pub period: u64,
}

impl Search {
    pub fn new(max_period: u64, first_generation: u64) -> Self {
        Self { max_period, first_generation, pending: None }
    }

    /// The generation of the next probe. If none is set yet, it will be no later than `latest`.
    pub fn next_probe(&mut self, simulation: &mut Simulation, latest: impl FnOnce() -> u64) -> Result<u64> {
        if let Some((due, _)) = self.pending {
            return Ok(due);
        }
        // A probe costs a few times `max_period`, and a hit costs a few strides. This keeps their sum small.
        let elapsed = simulation.generation() - self.first_generation;
        let stride =
            elapsed.saturating_mul(self.max_period).saturating_mul(6).isqrt().max(self.max_period.min(1024));
        let due = simulation.generation().saturating_add(stride).min(latest());
        let ahead = simulation.try_clone()?;
        self.pending = Some((due, mem::replace(simulation, ahead)));
        Ok(due)
    }

    pub fn probe(&mut self, simulation: &mut Simulation) -> Result<Probe> {
        if self.pending.as_ref().is_some_and(|(due, _)| simulation.generation() < *due) {
            return Ok(Probe::NotDue);
        }
        let Some(period) = least_period(simulation, self.max_period)? else {
            self.pending = None;
            return Ok(Probe::NoRepeat);
        };
        Ok(Probe::Repeats { period })
    }

    /// Takes the board back to the last probe.
    pub fn rewind(&mut self, simulation: &mut Simulation) {
        if let Some((_, behind)) = self.pending.take() {
            *simulation = behind;
        }
    }
}

impl Repeat {
    /// Finds the first generation from that of `board` on that recurs after `period`. Generation `stable` does.
    pub fn first(board: &mut Simulation, mut stable: u64, period: u64) -> Result<Self> {
        let mut low = board.try_clone()?;
        // No generation before `unsure` recurs.
        let mut unsure = low.generation();
        while unsure < stable {
            let mut middle = low.try_clone()?;
            skip_to(&mut middle, unsure + (stable - unsure) / 2)?;
            let mut later = middle.try_clone()?;
            skip_to(&mut later, middle.generation() + period)?;
            if same_cells(&mut middle, &mut later)? {
                stable = middle.generation();
            } else {
                unsure = middle.generation() + 1;
                low = middle;
            }
        }
        Ok(Self { stable_from: stable, period })
    }
}

/// Advances a copy of the board, which is no progress of the run.
fn skip_to(board: &mut Simulation, generation: u64) -> Result<()> {
    while board.generation() < generation {
        board.pass(Step::plain(generation - board.generation(), &[]))?;
    }
    Ok(())
}

/// The least number of generations, up to `max_period`, after which the board is as it is now.
fn least_period(board: &mut Simulation, max_period: u64) -> Result<Option<u64>> {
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
