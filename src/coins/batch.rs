//! A worker's side of the job: readers give it arrays, and it gives back their results, encoded.

use std::ops::Range;

use super::{
    claim::Claim,
    coin_buffer::{Array, CoinBuffer, Width},
    fault::{ArrayFault, Flaw},
    long::{LongArrayFields, Stretch},
    method::{self, Fusion, Score, Solver},
    number::NumberMark,
    setup::{JobSetup, PathFields},
    write::{Field, GameResult, ResultRows},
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
    Stretch(Stretch, Option<LongArrayFields>),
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
    /// Where its id and its kept fields end in `Batch::copied`.
    copied_ends: [usize; 2],
}

/// One worker's arrays, from when they are read until their results are encoded.
pub(super) struct Batch<'a> {
    pub setup: &'a JobSetup<'a>,
    /// The reader puts an array's coins here, and then calls [`Self::end`].
    pub coin_buffer: CoinBuffer,
    /// The open array's id and kept fields, encoded. One that is not set is empty.
    fields: Vec<Vec<u8>>,
    path_fields: PathFields,
    label_slot: Option<usize>,
    /// What the open array's label says.
    claim: Option<Claim>,
    /// The ids and kept fields of the ended arrays, and with a check the claims of those that are sound.
    copied: Vec<u8>,
    claims: Vec<Claim>,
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
            fields: vec![vec![]; setup.encoder.fields()],
            path_fields: setup.path_fields(),
            label_slot: setup.job.label_slot(),
            claim: None,
            copied: vec![],
            claims: vec![],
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

    /// Sets the open array's id (slot 0), one of its kept fields, or its label.
    #[inline]
    pub fn field(&mut self, slot: usize, field: Field) -> Result<(), Flaw> {
        self.field_with_mark(slot, field, NumberMark::Point)
    }

    /// The same, in a file whose numbers have this decimal `mark`.
    #[inline]
    pub fn field_with_mark(&mut self, slot: usize, field: Field, mark: NumberMark) -> Result<(), Flaw> {
        let copied = self.copy_field(slot, field);
        if self.label_slot == Some(slot)
            && let Some(check) = &self.setup.job.check
        {
            self.claim = Claim::read(field.bytes().unwrap_or_default(), mark, check)?;
        }
        copied
    }

    #[inline]
    fn copy_field(&mut self, slot: usize, field: Field) -> Result<(), Flaw> {
        let Some(encoded) = self.fields.get_mut(slot) else { return Ok(()) };
        encoded.clear();
        self.setup.encoder.field(field, encoded)
    }

    /// Ends the open array, which `read` says is sound or not.
    #[inline]
    pub fn end(&mut self, place: u64, read: Result<(), Flaw>) -> Result<()> {
        let closed = self.coin_buffer.close();
        let read = self.note_claim(read.and(closed));
        self.enter(place, read)?;
        self.solve_if_full()
    }

    /// Forgets all that has been read of the open array.
    pub fn discard_open(&mut self) {
        self.coin_buffer.discard_open();
        for field in &mut self.fields {
            field.clear();
        }
        self.claim = None;
    }

    /// In a job with a check, keeps the claim of a sound array, or finds that it has none.
    #[inline(always)]
    fn note_claim(&mut self, read: Result<Array, Flaw>) -> Result<Array, Flaw> {
        let Some(check) = &self.setup.job.check else { return read };
        let claim = self.take_claim();
        let array = read?;
        self.claims.push(claim.map_or_else(|| Claim::of_missing(array.range.len() as u64, check), Ok)?);
        Ok(array)
    }

    fn take_claim(&mut self) -> Option<Claim> {
        self.claim.take().or(self.path_fields.claim)
    }

    /// How many more arrays [`Self::end_short`] can take.
    pub fn free_arrays(&self) -> usize {
        BATCH_ARRAYS - self.arrays.len()
    }

    /// Takes whole arrays, each with its place and its range of [`CoinBuffer::short`].
    pub fn end_short(&mut self, arrays: impl Iterator<Item = (u64, Range<usize>)>) -> Result<()> {
        for (place, range) in arrays {
            let read = self.note_claim(Ok(Array { range, width: Width::Short, places: 0 }));
            self.enter(place, read)?;
        }
        self.solve_if_full()
    }

    #[inline(always)]
    fn enter(&mut self, place: u64, read: Result<Array, Flaw>) -> Result<()> {
        if self.stopped {
            self.coin_buffer.clear();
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
        let copied_ends = if self.fields.is_empty() { [0; 2] } else { self.take_fields() };
        self.entries.push(EndedArray { place, is_sound, copied_ends });
        self.arrays.push(array);
        Ok(())
    }

    /// Moves the open array's fields to `copied`, and says where its id and its kept fields end there.
    #[inline]
    fn take_fields(&mut self) -> [usize; 2] {
        for (slot, encoded) in &self.path_fields.encoded {
            self.fields[*slot].clone_from(encoded);
        }
        self.setup.encoder.join_fields(&mut self.fields, &mut self.copied)
    }

    #[inline]
    fn solve_if_full(&mut self) -> Result<()> {
        if self.free_arrays() == 0 || self.coin_buffer.len() >= BATCH_COINS { self.solve() } else { Ok(()) }
    }

    #[cold]
    fn stop(&mut self, fault: ArrayFault) -> Result<()> {
        self.solve()?;
        if !std::mem::replace(&mut self.stopped, true) {
            self.faults.push(fault);
        }
        Ok(())
    }

    fn solve(&mut self) -> Result<()> {
        self.solver.solve(&self.coin_buffer, &self.arrays, &mut self.scores)?;
        let Self { fusion, moves, .. } = self;
        let mut copied_start = 0;
        let mut claims = self.claims.iter();
        for ((entry, array), &score) in self.entries.iter().zip(&self.arrays).zip(&self.scores) {
            if self.setup.job.moves {
                moves.clear();
                fusion.of(self.coin_buffer.coins(array)).moves(moves);
            }
            let result = entry.is_sound.then(|| {
                let is_correct =
                    claims.next().map(|claim| claim.is_right(score, array.places, self.setup.job));
                GameResult { score, places: array.places, moves, is_correct }
            });
            let [id_end, kept_end] = entry.copied_ends;
            let (id, kept) = (&self.copied[copied_start..id_end], &self.copied[id_end..kept_end]);
            copied_start = kept_end;
            if let Err(error) = self.setup.encoder.row(result, id, kept, &mut self.rows) {
                self.faults.retain(|fault| fault.place <= entry.place);
                self.faults.push(ArrayFault::refusal(entry.place, error)?);
                self.stopped = true;
                break;
            }
        }
        self.coin_buffer.clear();
        self.copied.clear();
        self.entries.clear();
        self.arrays.clear();
        self.claims.clear();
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
        let stretch = Stretch::take(&mut self.coin_buffer, skipped, self.setup)?;
        let ending = (holding == PieceKind::LastStretch).then(|| {
            let [id_end, _] = self.take_fields();
            let mut bytes = std::mem::take(&mut self.copied);
            LongArrayFields { kept: bytes.split_off(id_end), id: bytes, claim: self.take_claim() }
        });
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
