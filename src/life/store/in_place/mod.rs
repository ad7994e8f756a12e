//! The store of a board that is updated where it lies, in its own file and under a journal.
//!
//! From the first write until the run ends, the board's magic number is not PBM's.
//!
//! A pass takes all the space for its records before it writes, and shrinks to fit a disk that has no more. So a
//! run that has begun can always be finished.
//!
//! Another program's board gains space for our header in its first pass: new rows land a little further on
//! than the old ones, and the reader stays that much further ahead.

mod ends;
mod files;
mod journal;
mod record;
mod recovery;
mod shadow;

use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
};

pub(crate) use self::journal::journal_path;
use self::{
    ends::{CheckedReader, JournaledWriter},
    files::{BoardFiles, RawRows},
    record::{OpenPass, Record, Whole},
    shadow::Shadow,
};
use super::{BoardWriter, Condition, Exits, OldBoard, Store, copies::Copies, ranks};
use crate::{
    Error, Result, Setting,
    life::{
        engine::{
            Samples, Step,
            bounded::{BoundedEngine, PassWork, Residence, Situation},
            pass::{
                Ends, PassShape, Patch, Patched, Request, Slab, SlabSink, SlabSource, Surroundings, Tally,
                Wrapped,
            },
            tiles,
        },
        format::pbm::Header,
        model::{
            board::{Counts, Meta, Occupancy},
            cells::RowSource,
            size::Size,
            source::Source,
        },
    },
    runtime::{compute::Compute, message::message, team::Team},
};

pub(crate) struct InPlace {
    files: BoardFiles,
    /// The board as it was when last whole. The file's own header is only written at the end.
    header: Header,
    record: Record,
    /// This describes the board in `header`, unless a pass is being resumed.
    pub occupancy: Occupancy,
    resumed: Option<BegunPass>,
    /// A small board is advanced in this copy.
    shadow: Option<Shadow>,
    /// Whether the file's header says all that `header` does.
    is_current: bool,
    /// Whether this run finishes an interrupted one.
    pub goes_on: bool,
}

/// A pass, with all slabs up to that of its record in the board.
struct BegunPass {
    pub pass: OpenPass,
    /// The old rows of its record.
    pub held_rows: Vec<u8>,
}

impl InPlace {
    pub fn meta(&self) -> Meta {
        self.header.meta
    }

    pub fn size(&self) -> Size {
        self.header.size
    }

    pub fn goal(&self) -> u64 {
        self.record.goal
    }

    /// The cell updates that an interrupted run has made of the pass that is to be finished.
    pub fn inherited_updates(&self) -> f64 {
        let updates = |pass: &OpenPass| pass.depth as f64 * (pass.slab.end * self.header.size.width) as f64;
        self.resumed.as_ref().map_or(0.0, |begun| updates(&begun.pass))
    }

    pub fn journal_path(&self) -> PathBuf {
        self.files.journal.path.clone()
    }

    fn raw_rows(&self) -> RawRows {
        RawRows { file: self.files.board.clone(), header: self.header }
    }

    /// The header after the next pass, which has space for our fields.
    fn next_header(&self) -> Header {
        self.header.covering(self.header.len_bytes)
    }

    /// Takes note that the board is whole `depth` generations on, behind a header of so many bytes.
    fn moved(&mut self, depth: u64, header_bytes: u64, share: u64) {
        self.is_current &= depth == 0;
        self.header.meta.generation += depth;
        self.header.len_bytes = header_bytes;
        self.record.board = Whole::new(&self.header, share);
    }

    /// Moves on by the whole periods that the engine has skipped, after which the cells are as they were.
    fn catch_up_with(&mut self, engine: &BoundedEngine) {
        let skipped = engine.meta.generation - self.header.meta.generation;
        self.moved(skipped, self.header.len_bytes, self.record.board.share);
    }

    /// Plans the next pass, and takes the space for its records.
    fn prepare(&mut self, engine: &mut BoundedEngine, step: &Step, cx: &Compute) -> Result<PassShape> {
        let board_bytes = self.next_header().file_bytes();
        let shift_bytes = self.next_header().len_bytes - self.header.len_bytes;
        let least_lead_rows = shift_bytes.div_ceil(self.header.size.row_bytes());
        let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows, holds_halos: true };
        let request = Request { on_disk: true, counts: true, ..engine.request(ends, cx) };
        if let Some(BegunPass { pass, .. }) = &self.resumed {
            let mut shape = engine.prepare_exactly(request, pass.depth, cx)?;
            // The journal has space for slabs like its last one.
            shape.slab_rows = shape.slab_rows.min(pass.slab.end - pass.slab.start);
            self.files.reserve(board_bytes, self.record_bytes(shape, pass.samples.len()))?;
            return Ok(shape);
        }
        let generation = self.header.meta.generation;
        let memory_bytes = engine.free_bytes(cx);
        let situation =
            Situation { generation, request, memory_bytes, residence: Residence::Impossible, is_read: false };
        let alone = &Team::new(None);
        let course = ranks::choose(engine, situation, Some(&self.raw_rows()), step, alone, cx)?;
        let mut shape = ranks::prepare(engine, request, course, alone, cx)?;
        loop {
            let record_bytes = self.record_bytes(shape, step.samples_within(shape.depth).len());
            if shape.slab_rows <= 1 && shape.depth <= 1 {
                return self.files.reserve(board_bytes, record_bytes).map(|()| shape);
            } else if self.files.try_reserve(board_bytes, record_bytes)? {
                return Ok(shape);
            } else if shape.slab_rows > shape.depth {
                shape.slab_rows = shape.slab_rows.div_ceil(2);
            } else {
                shape = engine.prepare(request, course, tiles::whole_steps(shape.depth / 2), cx)?;
            }
        }
    }

    /// The largest record of a pass of this shape.
    fn record_bytes(
        &self,
        PassShape { depth, row_bytes, slab_rows, lead_rows }: PassShape,
        samples: usize,
    ) -> u64 {
        let first_rows = self.meta().topology.top_and_bottom().wrapped(lead_rows);
        Record::most_bytes(samples) + (slab_rows + depth + lead_rows + first_rows) * row_bytes as u64
    }

    /// Makes one pass in whichever way suits the board, or finishes the interrupted one. Returns its last record.
    fn pass(&mut self, engine: &mut BoundedEngine, step: &Step, cx: &Compute) -> Result<OpenPass> {
        let height = self.header.size.height;
        let pass = if let Some(done) = self.resumed.take_if(|begun| begun.pass.slab.end == height) {
            done.pass
        } else if let Some(shadow) = self.take_shadow(engine, step, cx)? {
            self.pass_in_memory(engine, shadow, step, cx)?
        } else {
            engine.end_residence();
            self.pass_in_slabs(engine, step, cx)?
        };
        self.files.is_torn = false;
        self.is_current = false;
        self.occupancy = pass.tally.occupancy;
        self.moved(pass.depth, self.next_header().len_bytes, pass.new_share);
        Ok(pass)
    }

    /// The copy in memory to make this pass in, if the board is small and the journal has space for all of it.
    fn take_shadow(
        &mut self,
        engine: &mut BoundedEngine,
        step: &Step,
        cx: &Compute,
    ) -> Result<Option<Shadow>> {
        let shadow = self.shadow.take();
        let is_wanted = match shadow {
            Some(_) => step.left > 0,
            None => {
                self.resumed.is_none()
                    && engine.tuning().depth.is_none()
                    && Shadow::suits(self.header.size, step.left, engine.free_bytes(cx))
            }
        };
        let record_bytes = Record::most_bytes(step.samples.len()) + self.header.size.bytes();
        if !is_wanted || !self.files.try_reserve(self.next_header().file_bytes(), record_bytes)? {
            return Ok(None);
        }
        Ok(Some(shadow.unwrap_or_else(|| Shadow::new(self.copies(engine, OldBoard::Expendable, cx)))))
    }

    /// A store that reads the board's file in its first pass, and never writes to it.
    fn copies(&self, engine: &mut BoundedEngine, old_board: OldBoard, cx: &Compute) -> Copies {
        engine.release();
        Copies::new(engine, Source::Anywhere(Arc::new(self.raw_rows())), old_board, Team::new(None), cx)
    }

    /// Advances `shadow`, and saves it as a pass of one slab. After an error, the shadow is gone.
    fn pass_in_memory(
        &mut self,
        engine: &mut BoundedEngine,
        mut shadow: Shadow,
        step: &Step,
        cx: &Compute,
    ) -> Result<OpenPass> {
        let header = self.next_header();
        let mut pass = shadow.advance(engine, step, cx)?;
        shadow.save(engine, cx, |rows, occupancy| {
            pass.slab = 0..header.size.height;
            pass.new_share = header.share_of_rows(0, rows);
            pass.tally.occupancy = occupancy;
            let line = Record { pass: Some(pass.clone()), ..self.record.clone() }.to_line();
            self.files.write_rows(&[&line, rows], header.offset_of_row(0), rows)
        })?;
        self.shadow = Some(shadow);
        Ok(pass)
    }

    /// Makes a pass slab by slab, or the rest of one.
    fn pass_in_slabs(&mut self, engine: &mut BoundedEngine, step: &Step, cx: &Compute) -> Result<OpenPass> {
        let PassShape { depth, row_bytes, slab_rows, lead_rows } = self.prepare(engine, step, cx)?;
        let rows = self.raw_rows();
        let new_header = self.next_header();
        let whole =
            Wrapped { source: &rows, size: rows.header.size, seam: self.meta().topology.top_and_bottom() };
        let first_rows_bytes = whole.seam.wrapped(lead_rows) as usize * row_bytes;
        let (BegunPass { pass, held_rows }, unread_from) = match self.resumed.take() {
            Some(resumed) => {
                let unread_from = resumed.pass.slab.end + lead_rows;
                (resumed, unread_from)
            }
            None => {
                let mut held_rows = vec![0; first_rows_bytes];
                whole.read(0, &mut held_rows)?;
                let pass =
                    OpenPass::new(depth, lead_rows, self.record.board.share, step.samples_within(depth));
                (BegunPass { pass, held_rows }, 0)
            }
        };
        let (carried, first_rows) = held_rows.split_at(held_rows.len() - first_rows_bytes);
        let patches = [
            Patch { first_row: pass.slab.end as i64 - depth as i64, bytes: carried, row_bytes },
            Patch { first_row: whole.size.height as i64, bytes: first_rows, row_bytes },
        ];

        let (sender, unread_shares) = mpsc::channel();
        let source = Patched { base: &whole, patches };
        let mut reader = CheckedReader {
            source: &source,
            rows: &rows,
            unread_from,
            unread_share: pass.unread_share,
            sender,
        };
        let mut writer = JournaledWriter {
            files: &mut self.files,
            header: new_header,
            record: &self.record,
            pass: pass.clone(),
            earlier_tally: &pass.tally,
            first_rows,
            unread_shares,
        };
        let work = PassWork {
            rows: 0..whole.size.height,
            first_row: pass.slab.end,
            most_slab_rows: slab_rows,
            samples: &pass.samples,
            takes_occupancy: true,
            on_progress: step.on_progress,
        };
        let source = SlabSource::InOrder(&mut |first_row, bytes| reader.read(first_row, bytes));
        engine.make(&work, source, SlabSink::InOrder(&mut |slab: Slab| writer.write(slab)), cx)?;

        engine.conclude(&writer.pass.tally, cx);
        Ok(writer.pass)
    }

    /// Makes the file a board again. Short of the goal, the journal shrinks to what remembers that.
    fn close(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<()> {
        self.catch_up_with(engine);
        if self.next_header() != self.header && !self.header.size.is_empty() {
            self.pass(engine, &Step::plain(0, &[]), cx)?;
        }
        self.moved(0, self.next_header().len_bytes, self.record.board.share);
        let record = self.record.to_line();
        if !self.is_current {
            let checksum = Some(self.header.checksum_with(self.record.board.share));
            self.files.write_header(&record, Header { checksum, ..self.header })?;
            self.is_current = true;
        }
        if self.header.meta.generation < self.record.goal {
            self.files.journal.shrink_to(&record)?;
        }
        Ok(())
    }
}

impl Store for InPlace {
    fn advance(
        &mut self,
        engine: &mut BoundedEngine,
        step: &Step,
        _: Exits,
        cx: &Compute,
    ) -> Result<Samples> {
        self.catch_up_with(engine);
        let generation = self.header.meta.generation;
        if self.header.size.is_empty() || step.left == 0 && self.resumed.is_none() {
            engine.meta.generation += step.left;
            let counts = Counts { population: self.occupancy.population, ..Counts::default() };
            return Ok(step.dated(generation, vec![counts; step.samples_within(step.left).len()]));
        }
        if let Some(BegunPass { pass, .. }) = &self.resumed
            && step.samples_within(pass.depth).iter().any(|offset| !pass.samples.contains(offset))
        {
            return Err(Error::options(
                message!(
                    "the interrupted run did not count all the generations that ",
                    Setting::Stats,
                    " asks for"
                )
                .and(message!("give its own ", Setting::Stats, " options, or none")),
            ));
        }
        let made = self.pass(engine, step, cx);
        // The board has only come as far as is saved.
        engine.meta.generation = self.header.meta.generation;
        let OpenPass { samples, tally: Tally { counts, .. }, .. } = made?;
        let wanted =
            samples.into_iter().zip(counts).filter(|(offset, _)| step.samples.binary_search(offset).is_ok());
        Ok(wanted.map(|(offset, counts)| (generation + offset, counts)).collect())
    }

    fn rows(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Arc<dyn RowSource>> {
        engine.release_if_large(cx);
        Ok(Arc::new(self.raw_rows()))
    }

    /// The board is made whole where it lies, and the writer only learns its occupancy.
    fn write(&mut self, engine: &mut BoundedEngine, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        self.close(engine, cx)?;
        writer.occupancy = Some(self.occupancy);
        Ok(())
    }

    /// The copy lies in memory or in scratch.
    fn try_clone(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Box<dyn Store>> {
        let mut copies = self.copies(engine, OldBoard::Kept, cx);
        copies.copy(engine, cx)?;
        Ok(Box::new(copies))
    }

    fn waits_on_disk(&self, _: &BoundedEngine, _: &Compute) -> bool {
        true
    }

    fn population(&self) -> Option<u64> {
        Some(self.occupancy.population)
    }

    fn condition(&self) -> Condition {
        match (self.files.is_marked, self.files.is_torn) {
            (true, true) => Condition::Torn,
            (true, false) => Condition::Open,
            (false, _) => Condition::Whole,
        }
    }
}
