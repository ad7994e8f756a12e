//! A worker's side of the job: readers give it arrays, and it gives back their results, encoded.

use std::ops::Range;

use super::{
    coin_buffer::{Array, CoinBuffer, Width},
    fault::{Fault, Flaw},
    long::Stretch,
    method::{self, Fusion, Score, Solver},
    setup::JobSetup,
    write::{Field, Labels, Rows, Verdict},
};
use crate::Result;

/// Arrays are solved once there are this many, or this many coins: enough to fill lanes, and still in cache.
const BATCH_ARRAYS: usize = 1024;
const BATCH_COINS: usize = 32 << 10;

/// What came of a piece of input.
pub(super) struct Done {
    pub work: Work,
    pub faults: Vec<Fault>,
    /// The number of lines or rows that the piece moves on by.
    pub places: u64,
    /// What deserves a warning, once a file.
    pub notes: Vec<&'static str>,
    /// How much of the stored file has been read, up to the end of the piece.
    pub stored_bytes: u64,
}

impl Done {
    pub fn memory_bytes(&self) -> u64 {
        let work_bytes = match &self.work {
            Work::Rows(rows) => rows.memory_bytes(),
            Work::Stretch(stretch, _) => stretch.lease.bytes(),
        };
        work_bytes + self.faults.iter().map(Fault::memory_bytes).sum::<u64>()
    }
}

pub(super) enum Work {
    Rows(Rows),
    /// A part of a long array. The last stretch comes with the array's labels.
    Stretch(Stretch, Option<Labels>),
}

/// What a piece of input holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holding {
    Arrays,
    /// Coins of a long array, with more to come.
    Stretch,
    LastStretch,
}

struct Entry {
    place: u64,
    is_sound: bool,
    /// Where its id and its kept fields end in `Batch::labels`.
    label_ends: [usize; 2],
}

pub(super) struct Batch<'a> {
    pub setup: &'a JobSetup<'a>,
    /// The reader puts an array's coins here, and then calls [`Self::end`].
    pub coin_buffer: CoinBuffer,
    /// The open array's id and kept fields, encoded. One that is not set is empty.
    fields: Vec<Vec<u8>>,
    path_fields: Vec<(usize, Vec<u8>)>,
    labels: Vec<u8>,
    entries: Vec<Entry>,
    arrays: Vec<Array>,
    scores: Vec<Score>,
    solver: Solver<'a>,
    line_of_play: (Fusion<i128>, Vec<u8>),
    rows: Rows,
    faults: Vec<Fault>,
    fault_bytes: u64,
    notes: Vec<&'static str>,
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
            labels: vec![],
            entries: vec![],
            arrays: vec![],
            scores: vec![],
            solver: Solver::new(setup.job.method, &setup.large_table, setup.cx),
            line_of_play: (Fusion::with_moves(), vec![]),
            rows: Rows::default(),
            faults: vec![],
            fault_bytes: 0,
            notes: vec![],
            stopped: false,
        }
    }

    /// Sets the open array's id (slot 0) or one of its kept fields.
    pub fn field(&mut self, slot: usize, field: Field) -> Result<(), Flaw> {
        let Some(encoded) = self.fields.get_mut(slot) else { return Ok(()) };
        encoded.clear();
        self.setup.encoder.field(field, encoded)
    }

    pub fn note(&mut self, note: &'static str) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Ends the open array, which `read` says is sound or not.
    #[inline]
    pub fn end(&mut self, place: u64, read: Result<(), Flaw>) -> Result<()> {
        let closed = self.coin_buffer.close();
        self.enter(place, read.and(closed))?;
        self.solve_if_full()
    }

    /// How many more arrays [`Self::end_short`] can take.
    pub fn free_arrays(&self) -> usize {
        BATCH_ARRAYS - self.arrays.len()
    }

    /// Takes whole arrays, each with its place and its range of [`CoinBuffer::short`].
    pub fn end_short(&mut self, arrays: impl Iterator<Item = (u64, Range<usize>)>) -> Result<()> {
        for (place, range) in arrays {
            self.enter(place, Ok(Array { range, width: Width::Short, places: 0 }))?;
        }
        self.solve_if_full()
    }

    #[inline(always)]
    fn enter(&mut self, place: u64, read: Result<Array, Flaw>) -> Result<()> {
        if self.stopped {
            self.coin_buffer.clear();
            return Ok(());
        }
        let JobSetup { job, sizes, cx, .. } = self.setup;
        let (is_sound, array) = match read {
            Ok(array) => match method::admit(job.method, array.range.len(), sizes.spare_bytes, cx) {
                Ok(()) => (true, array),
                Err(error) => return self.stop(Fault::refusal(place, error)?),
            },
            Err(flaw) if job.keep_going => {
                let fault = Fault::bad(place, flaw);
                self.fault_bytes += fault.memory_bytes();
                self.faults.push(fault);
                (false, Array::default())
            }
            Err(flaw) => return self.stop(Fault::bad(place, flaw)),
        };
        let label_ends = if self.fields.is_empty() { [0; 2] } else { self.take_labels() };
        self.entries.push(Entry { place, is_sound, label_ends });
        self.arrays.push(array);
        Ok(())
    }

    /// Moves the open array's fields to `labels`, and says where its id and its kept fields end there.
    #[inline]
    fn take_labels(&mut self) -> [usize; 2] {
        for (slot, encoded) in &self.path_fields {
            self.fields[*slot].clone_from(encoded);
        }
        self.setup.encoder.labels(&mut self.fields, &mut self.labels)
    }

    #[inline]
    fn solve_if_full(&mut self) -> Result<()> {
        if self.free_arrays() == 0 || self.coin_buffer.len() >= BATCH_COINS { self.solve() } else { Ok(()) }
    }

    #[cold]
    fn stop(&mut self, fault: Fault) -> Result<()> {
        self.solve()?;
        if !std::mem::replace(&mut self.stopped, true) {
            self.faults.push(fault);
        }
        Ok(())
    }

    fn solve(&mut self) -> Result<()> {
        self.solver.solve(&self.coin_buffer, &self.arrays, &mut self.scores)?;
        let (fusion, moves) = &mut self.line_of_play;
        let mut label_start = 0;
        for ((entry, array), &score) in self.entries.iter().zip(&self.arrays).zip(&self.scores) {
            if self.setup.job.moves {
                moves.clear();
                fusion.of(self.coin_buffer.coins(array)).moves(moves);
            }
            let verdict = entry.is_sound.then_some(Verdict { score, places: array.places, moves });
            let [id_end, kept_end] = entry.label_ends;
            let (id, kept) = (&self.labels[label_start..id_end], &self.labels[id_end..kept_end]);
            label_start = kept_end;
            if let Err(error) = self.setup.encoder.row(verdict, id, kept, &mut self.rows) {
                self.faults.retain(|fault| fault.place <= entry.place);
                self.faults.push(Fault::refusal(entry.place, error)?);
                self.stopped = true;
                break;
            }
        }
        self.coin_buffer.clear();
        self.labels.clear();
        self.entries.clear();
        self.arrays.clear();
        self.scores.clear();
        self.rows.lease(self.fault_bytes, self.setup.cx)
    }

    /// Ends a piece of whole arrays, which moves on by `places`.
    pub fn finish(&mut self, places: u64) -> Result<Done> {
        self.solve()?;
        self.stopped = false;
        let rows = self.rows.take();
        Ok(self.done(Work::Rows(rows), places))
    }

    /// Ends a piece whose coins, but for the first `skipped`, are a stretch of a long array.
    pub fn finish_stretch(
        &mut self,
        holding: Holding,
        skipped: usize,
        read: Result<(), Fault>,
    ) -> Result<Done> {
        let stretch = Stretch::take(&mut self.coin_buffer, skipped, self.setup)?;
        let labels = (holding == Holding::LastStretch).then(|| {
            let [id_end, _] = self.take_labels();
            let mut bytes = std::mem::take(&mut self.labels);
            Labels { kept: bytes.split_off(id_end), id: bytes }
        });
        self.faults.extend(read.err());
        Ok(self.done(Work::Stretch(stretch, labels), 0))
    }

    /// Reads a whole piece of a binary file: some `rows`, or a stretch of one.
    #[inline]
    pub fn read_rows(
        &mut self,
        holding: Holding,
        rows: u64,
        mut read_row: impl FnMut(usize, &mut Self) -> Result<(), Flaw>,
    ) -> Result<Done> {
        if holding != Holding::Arrays {
            let read = read_row(0, self).map_err(|flaw| Fault::bad(0, flaw));
            let places = (holding == Holding::LastStretch).into();
            return Ok(Done { places, ..self.finish_stretch(holding, 0, read)? });
        }
        for row in 0..rows {
            let read = read_row(row as usize, self);
            self.end(row, read)?;
        }
        self.finish(rows)
    }

    fn done(&mut self, work: Work, places: u64) -> Done {
        let (faults, notes) = (std::mem::take(&mut self.faults), std::mem::take(&mut self.notes));
        self.fault_bytes = 0;
        // What an outsize record took was leased with that record, and goes with it.
        if self.coin_buffer.narrow.capacity() + self.coin_buffer.wide.capacity()
            > 2 * self.setup.sizes.piece_bytes
        {
            *self = Self::new(self.setup);
        }
        Done { work, faults, places, notes, stored_bytes: 0 }
    }
}
