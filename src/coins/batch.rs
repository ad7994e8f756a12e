//! A worker's side of the job: readers give it arrays, and it gives back their results, encoded.

use std::ops::Range;

use super::{
    array_fields::ArrayFields,
    coin_buffer::{Array, CoinBuffer, Width},
    fault::{ArrayFault, Flaw},
    long::{self, Stretch},
    method::{self, Fusion, Score, Solver},
    number::NumberMark,
    setup::JobSetup,
    write::{ArrayCoins, Field, GameResult, ResultRows},
};
use crate::Result;

/// Arrays are solved once there are this many, or this many coins: enough to fill lanes, and still in cache.
pub(super) const BATCH_ARRAYS: usize = 1024;
pub(super) const BATCH_COINS: usize = 32 << 10;

/// What came of a piece of input.
pub(super) struct FinishedPiece {
    pub work: PieceOutput,
    pub faults: Vec<ArrayFault>,
    /// The number of lines or rows that the piece moves on by.
    pub places: u64,
    /// How much of the stored file has been read, up to the end of the piece.
    pub stored_bytes: u64,
}

impl FinishedPiece {
    pub fn memory_bytes(&self) -> u64 {
        let work_bytes = match &self.work {
            PieceOutput::Rows(rows) => rows.memory_bytes(),
            PieceOutput::Stretch(stretch, _) => stretch.lease.bytes(),
        };
        work_bytes + self.faults.iter().map(ArrayFault::memory_bytes).sum::<u64>()
    }
}

/// What a worker has made of its piece.
pub(super) enum PieceOutput {
    Rows(ResultRows),
    /// A part of a long array. The last stretch comes with what the array has beside its coins.
    Stretch(Stretch, Option<Box<ArrayFields>>),
}

/// What a piece of input holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PieceKind {
    Arrays,
    /// Coins of a long array, with more to come.
    Stretch,
    LastStretch,
}

/// What is kept of an ended array beside its coins, until it is solved.
struct EndedArray {
    place: u64,
    is_sound: bool,
}

/// One worker's arrays, from when they are read until their results are encoded.
pub(super) struct Batch<'a> {
    pub setup: &'a JobSetup<'a>,
    /// The reader puts an array's coins here, and then calls [`Self::end`].
    pub coin_buffer: CoinBuffer,
    fields: ArrayFields,
    entries: Vec<EndedArray>,
    arrays: Vec<Array>,
    scores: Vec<Score>,
    solver: Solver<'a>,
    /// These two find and hold one array's line of play.
    fusion: Fusion<i128>,
    moves: Vec<u8>,
    rows: ResultRows,
    faults: Vec<ArrayFault>,
    fault_bytes: u64,
    /// A fault has ended the job, so the rest of the piece does not count.
    stopped: bool,
}

impl<'a> Batch<'a> {
    pub fn new(setup: &'a JobSetup<'a>) -> Self {
        Self {
            setup,
            coin_buffer: CoinBuffer::default(),
            fields: ArrayFields::new(setup),
            entries: vec![],
            arrays: vec![],
            scores: vec![],
            solver: Solver::new(setup.aim, &setup.large_table, setup.cx),
            fusion: Fusion::with_moves(),
            moves: vec![],
            rows: ResultRows::default(),
            faults: vec![],
            fault_bytes: 0,
            stopped: false,
        }
    }

    /// Sets what the open array has in one of its [slots](super::slots).
    #[inline]
    pub fn field(&mut self, slot: usize, field: Field) -> Result<(), Flaw> {
        self.field_with_mark(slot, field, NumberMark::Point)
    }

    /// The same, in a file whose numbers have this decimal `mark`.
    #[inline]
    pub fn field_with_mark(&mut self, slot: usize, field: Field, mark: NumberMark) -> Result<(), Flaw> {
        self.fields.set(slot, field, mark, self.setup)
    }

    /// Ends the open array, which `read` says is sound or not.
    #[inline]
    pub fn end(&mut self, place: u64, read: Result<(), Flaw>) -> Result<()> {
        let closed = self.coin_buffer.close();
        self.enter(place, read.and(closed))?;
        self.solve_if_full()
    }

    /// Forgets all that has been read of the open array.
    pub fn discard_open(&mut self) {
        self.coin_buffer.discard_open();
        self.fields.discard_open();
    }

    /// How many more arrays [`Self::end_short`] can take.
    pub fn free_arrays(&self) -> usize {
        BATCH_ARRAYS - self.arrays.len()
    }

    /// Takes whole arrays, each with its place and its range of [`CoinBuffer::short`].
    pub fn end_short(&mut self, arrays: impl Iterator<Item = (u64, Range<usize>)>) -> Result<()> {
        // Most jobs have nothing to check or to keep for such an array.
        let is_plain = self.fields.is_unused() && !self.stopped && !self.setup.aim.method.is_quadratic();
        for (place, range) in arrays {
            let array = Array { range, width: Width::Short, places: 0 };
            if is_plain {
                self.entries.push(EndedArray { place, is_sound: true });
                self.arrays.push(array);
            } else {
                self.enter(place, Ok(array))?;
            }
        }
        self.solve_if_full()
    }

    #[inline(always)]
    fn enter(&mut self, place: u64, read: Result<Array, Flaw>) -> Result<()> {
        if self.stopped {
            self.coin_buffer.clear();
            self.fields.discard_open();
            return Ok(());
        }
        let JobSetup { job, aim, sizes, cx, .. } = self.setup;
        let (is_sound, array) = match read {
            Ok(array) => match method::admit(aim.method, array.range.len(), sizes.spare_bytes, cx) {
                Ok(()) => (true, array),
                Err(error) => return self.stop(ArrayFault::refusal(place, error)?),
            },
            Err(flaw) if job.keep_going => {
                let fault = ArrayFault::bad(place, flaw);
                self.fault_bytes += fault.memory_bytes();
                self.faults.push(fault);
                (false, Array::default())
            }
            Err(flaw) => return self.stop(ArrayFault::bad(place, flaw)),
        };
        if !self.fields.is_unused() {
            let coins = is_sound.then(|| ArrayCoins::of(&self.coin_buffer, &array));
            match self.fields.end(coins, self.setup) {
                Ok(None) => {}
                Ok(Some(cause)) => self.faults.push(ArrayFault::unreadable_label(place, cause)),
                Err(error) => return self.stop(ArrayFault::refusal(place, error)?),
            }
        }
        self.entries.push(EndedArray { place, is_sound });
        self.arrays.push(array);
        Ok(())
    }

    #[inline]
    fn solve_if_full(&mut self) -> Result<()> {
        if self.free_arrays() == 0 || self.coin_buffer.len() >= BATCH_COINS { self.solve() } else { Ok(()) }
    }

    #[cold]
    fn stop(&mut self, fault: ArrayFault) -> Result<()> {
        self.fields.discard_open();
        self.solve()?;
        if !std::mem::replace(&mut self.stopped, true) {
            self.faults.push(fault);
        }
        Ok(())
    }

    fn solve(&mut self) -> Result<()> {
        let Self { coin_buffer, fields, fusion, moves, .. } = self;
        self.solver.solve(coin_buffer, &self.arrays, &mut fields.claims.sequences, &mut self.scores)?;
        for (index, ((entry, array), &score)) in
            self.entries.iter().zip(&self.arrays).zip(&self.scores).enumerate()
        {
            if self.setup.job.moves {
                moves.clear();
                fusion.of(coin_buffer.coins(array)).moves(moves);
            }
            let result = entry.is_sound.then(|| GameResult {
                score,
                coins: ArrayCoins::of(coin_buffer, array),
                moves,
            });
            if let Err(error) = fields.add_row(index, result, self.setup, &mut self.rows) {
                self.faults.retain(|fault| fault.place <= entry.place);
                self.faults.push(ArrayFault::refusal(entry.place, error)?);
                self.stopped = true;
                break;
            }
        }
        self.coin_buffer.clear();
        self.fields.clear();
        self.entries.clear();
        self.arrays.clear();
        self.rows.lease(self.fault_bytes, self.setup.cx)
    }

    /// Ends a piece of whole arrays, which moves on by `places`.
    pub fn finish(&mut self, places: u64) -> Result<FinishedPiece> {
        self.solve()?;
        self.stopped = false;
        let rows = self.rows.take();
        Ok(self.done(PieceOutput::Rows(rows), places))
    }

    /// Ends a piece whose coins, but for the first `skipped`, are a stretch of a long array.
    pub fn finish_stretch(
        &mut self,
        holding: PieceKind,
        skipped: usize,
        read: Result<(), ArrayFault>,
    ) -> Result<FinishedPiece> {
        let keeps_coins = long::keeps_coins(&self.fields, self.setup);
        let stretch = Stretch::take(&mut self.coin_buffer, skipped, keeps_coins, self.setup)?;
        let ending = (holding == PieceKind::LastStretch)
            .then(|| Box::new(std::mem::replace(&mut self.fields, ArrayFields::new(self.setup))));
        self.faults.extend(read.err());
        Ok(self.done(PieceOutput::Stretch(stretch, ending), 0))
    }

    /// Reads a whole piece of a binary file: some `rows`, or a stretch of one.
    #[inline]
    pub fn read_rows(
        &mut self,
        holding: PieceKind,
        rows: u64,
        mut read_row: impl FnMut(usize, &mut Self) -> Result<(), Flaw>,
    ) -> Result<FinishedPiece> {
        if holding != PieceKind::Arrays {
            let read = read_row(0, self).map_err(|flaw| ArrayFault::bad(0, flaw));
            let places = (holding == PieceKind::LastStretch).into();
            return Ok(FinishedPiece { places, ..self.finish_stretch(holding, 0, read)? });
        }
        for row in 0..rows {
            let read = read_row(row as usize, self);
            self.end(row, read)?;
        }
        self.finish(rows)
    }

    fn done(&mut self, work: PieceOutput, places: u64) -> FinishedPiece {
        let faults = std::mem::take(&mut self.faults);
        self.fault_bytes = 0;
        // What an outsize record took was leased with that record, and goes with it.
        let CoinBuffer { short, narrow, wide, .. } = &self.coin_buffer;
        if short.capacity() / 4 + narrow.capacity() + wide.capacity() > 2 * self.setup.sizes.piece_bytes {
            *self = Self::new(self.setup);
        }
        FinishedPiece { work, faults, places, stored_bytes: 0 }
    }
}
