//! The engine for a board that is updated where it lies.
//!
//! From the first write until the run ends, the board's magic number is not PBM's.
//!
//! A pass takes all the space for its records before it writes, and shrinks to fit a disk that has no more. So a
//! run that has begun can always be finished.
//!
//! Another program's board gains space for our header in its first pass: new rows land a little further on
//! than the old ones, and the reader stays that much further ahead.

use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
};

use super::{
    ends::{CheckedReader, JournaledWriter},
    files::{BoardFiles, RawRows},
    record::{OpenPass, Record, Whole},
    shadow::Shadow,
};
use crate::{
    Error, Result,
    context::Context,
    life::{
        Size,
        board::{Counts, Meta, Occupancy},
        bounded::{Bounded, OldBoard, Passes, Residence, Situation, Work},
        cells::{Board, Cells, Source},
        engine::{Condition, Engine, Findings, Samples, Step},
        format::pbm::Header,
        outlet::Outlet,
        pass::{
            Ends, Patch, Patched, Request, Shape, Slab, SlabSink, SlabSource, Surroundings, Tally, Wrapped,
        },
        tiles,
    },
};

pub(crate) struct InPlace {
    pub(super) files: BoardFiles,
    pub(super) passes: Passes,
    /// The board as it was when last whole. The file's own header is only written at the end.
    pub(super) header: Header,
    pub(super) record: Record,
    /// This describes the board in `header`, unless a pass is being resumed.
    pub occupancy: Occupancy,
    pub(super) resumed: Option<BegunPass>,
    /// A small board is advanced in this copy.
    pub(super) shadow: Option<Shadow>,
    /// Whether the file's header says all that `header` does.
    pub(super) is_current: bool,
    /// Whether this run finishes an interrupted one.
    pub goes_on: bool,
}

/// A pass, with all slabs up to that of its record in the board.
pub(super) struct BegunPass {
    pub pass: OpenPass,
    /// The old rows of its record.
    pub held_rows: Vec<u8>,
}

impl InPlace {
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

    fn rows(&self) -> RawRows {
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

    /// Moves on by `generations` after which the cells are as they are now.
    fn skip(&mut self, generations: u64) {
        self.moved(generations, self.header.len_bytes, self.record.board.share);
    }

    /// Plans the next pass, and takes the space for its records.
    fn prepare(&mut self, step: &Step, cx: &Context) -> Result<Shape> {
        let board_bytes = self.next_header().file_bytes();
        let shift_bytes = self.next_header().len_bytes - self.header.len_bytes;
        let least_lead_rows = shift_bytes.div_ceil(self.header.size.row_bytes());
        let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows, holds_halos: true };
        let request = Request { on_disk: true, counts: true, ..self.passes.request(ends, cx) };
        if let Some(BegunPass { pass, .. }) = &self.resumed {
            let mut shape = self.passes.prepare_exactly(request, pass.depth, cx)?;
            // The journal has space for slabs like its last one.
            shape.slab_rows = shape.slab_rows.min(pass.slab.end - pass.slab.start);
            self.files.reserve(board_bytes, self.record_bytes(shape, pass.samples.len()))?;
            return Ok(shape);
        }
        let generation = self.header.meta.generation;
        if self.passes.chooser.wants_probe(&request, generation, step.left, cx)? {
            self.passes.probe(&self.rows(), 0..self.header.size.height, generation, cx)?;
        }
        let memory_bytes = self.passes.free_bytes(cx);
        let situation = Situation { generation, request, memory_bytes, residence: Residence::Impossible };
        let course = self.passes.chooser.choose(&situation, step, cx)?;
        let mut shape = self.passes.prepare(request, course, memory_bytes, cx)?;
        loop {
            let record_bytes = self.record_bytes(shape, step.samples_within(shape.depth).len());
            if shape.slab_rows <= 1 && shape.depth <= 1 {
                return self.files.reserve(board_bytes, record_bytes).map(|()| shape);
            } else if self.files.try_reserve(board_bytes, record_bytes)? {
                return Ok(shape);
            } else if shape.slab_rows > shape.depth {
                shape.slab_rows = shape.slab_rows.div_ceil(2);
            } else {
                let shallower = course.with_depth(tiles::whole_steps(shape.depth / 2));
                shape = self.passes.prepare(request, shallower, memory_bytes, cx)?;
            }
        }
    }

    /// The largest record of a pass of this shape.
    fn record_bytes(&self, Shape { depth, row_bytes, slab_rows, lead_rows }: Shape, samples: usize) -> u64 {
        let first_rows = self.meta().topology.top_and_bottom().wrapped(lead_rows);
        Record::most_bytes(samples) + (slab_rows + depth + lead_rows + first_rows) * row_bytes as u64
    }

    /// Makes one pass in whichever way suits the board, or finishes the interrupted one. Returns its last record.
    fn advance(&mut self, step: &Step, cx: &Context) -> Result<OpenPass> {
        let height = self.header.size.height;
        let pass = if let Some(done) = self.resumed.take_if(|begun| begun.pass.slab.end == height) {
            done.pass
        } else if let Some(shadow) = self.take_shadow(step, cx)? {
            self.advance_whole(shadow, step, cx)?
        } else {
            self.sweep(step, cx)?
        };
        self.files.is_torn = false;
        self.is_current = false;
        self.occupancy = pass.tally.occupancy;
        self.moved(pass.depth, self.next_header().len_bytes, pass.new_share);
        Ok(pass)
    }

    /// The copy in memory to make this pass in, if the board is small and the journal has space for all of it.
    fn take_shadow(&mut self, step: &Step, cx: &Context) -> Result<Option<Shadow>> {
        let shadow = self.shadow.take();
        let is_wanted = match shadow {
            Some(_) => step.left > 0,
            None => {
                self.resumed.is_none()
                    && self.passes.chooser.tuning.depth.is_none()
                    && Shadow::suits(self.header.size, step.left, self.passes.free_bytes(cx))
            }
        };
        let record_bytes = Record::most_bytes(step.samples.len()) + self.header.size.bytes();
        if !is_wanted || !self.files.try_reserve(self.next_header().file_bytes(), record_bytes)? {
            return Ok(None);
        }
        self.passes.release();
        Ok(Some(shadow.unwrap_or_else(|| Shadow::new(self.copy(cx)))))
    }

    /// An engine that reads the board's file in its first pass, and never writes to it.
    fn copy(&self, cx: &Context) -> Bounded {
        let Header { meta, size, .. } = self.header;
        let source = Source::Anywhere(Arc::new(self.rows()));
        Bounded::new(meta, size, source, self.passes.chooser.tuning, OldBoard::Expendable, cx)
    }

    /// Advances `shadow`, and saves it as a pass of one slab. After an error, the shadow is gone.
    fn advance_whole(&mut self, mut shadow: Shadow, step: &Step, cx: &Context) -> Result<OpenPass> {
        let header = self.next_header();
        let mut pass = shadow.advance(step, cx)?;
        shadow.save(cx, |rows, occupancy| {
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
    fn sweep(&mut self, step: &Step, cx: &Context) -> Result<OpenPass> {
        let Shape { depth, row_bytes, slab_rows, lead_rows } = self.prepare(step, cx)?;
        let rows = self.rows();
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
        let work = Work {
            rows: 0..whole.size.height,
            first_row: pass.slab.end,
            most_slab_rows: slab_rows,
            samples: &pass.samples,
            takes_occupancy: true,
            on_progress: step.on_progress,
        };
        let source = SlabSource::InOrder(&mut |first_row, bytes| reader.read(first_row, bytes));
        self.passes.make(&work, source, SlabSink::InOrder(&mut |slab: Slab| writer.write(slab)), cx)?;

        self.passes.conclude(self.header.meta.generation, &writer.pass.tally, cx);
        Ok(writer.pass)
    }

    /// Makes the file a board again. Short of the goal, the journal shrinks to what remembers that.
    fn close(&mut self, cx: &Context) -> Result<()> {
        if self.next_header() != self.header && !self.header.size.is_empty() {
            self.advance(&Step::plain(0, &[]), cx)?;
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

impl Engine for InPlace {
    fn meta(&self) -> Meta {
        self.header.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.header.size)
    }

    fn pass(&mut self, step: Step, cx: &Context) -> Result<Samples> {
        let generation = self.header.meta.generation;
        if self.header.size.is_empty() || step.left == 0 && self.resumed.is_none() {
            self.skip(step.left);
            let counts = Counts { population: self.occupancy.population, ..Counts::default() };
            return Ok(step.dated(generation, vec![counts; step.samples_within(step.left).len()]));
        }
        if let Some(skipped) = self.passes.chooser.skippable(&step) {
            self.skip(skipped);
            return Ok(vec![]);
        }
        if let Some(BegunPass { pass, .. }) = &self.resumed
            && step.samples_within(pass.depth).iter().any(|offset| !pass.samples.contains(offset))
        {
            return Err(Error::options(
                "the interrupted run did not count all the generations that --stats asks for; give its own --stats flags, \
                 or none",
            ));
        }
        let OpenPass { samples, tally: Tally { counts, .. }, .. } = self.advance(&step, cx)?;
        let wanted =
            samples.into_iter().zip(counts).filter(|(offset, _)| step.samples.binary_search(offset).is_ok());
        Ok(wanted.map(|(offset, counts)| (generation + offset, counts)).collect())
    }

    fn board(&mut self, _: &Context) -> Result<Board<'_>> {
        self.passes.release();
        let source = Source::Anywhere(Arc::new(self.rows()));
        Ok(Board { meta: self.header.meta, cells: Cells::Bounded(self.header.size, source) })
    }

    /// The board is made whole where it lies, and the outlet only learns its occupancy.
    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        self.close(cx)?;
        outlet.occupancy = Some(self.occupancy);
        Ok(())
    }

    fn fingerprint(&mut self, _: &Context) -> Result<u64> {
        Ok(self.header.checksum_with(self.record.board.share))
    }

    /// The copy lies in memory or in scratch.
    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>> {
        self.passes.release();
        let mut copy = self.copy(cx);
        copy.pass(Step::plain(0, &[]), cx)?;
        Ok(Box::new(copy))
    }

    fn findings(&self, cx: &Context) -> Findings {
        let findings = match &self.shadow {
            Some(shadow) => shadow.board.findings(cx),
            None => self.passes.findings(self.header.meta.generation, cx),
        };
        // The population before the first pass says little of the board during it.
        let has_advanced = findings.last_pass.depth > 0;
        Findings { population: has_advanced.then_some(self.occupancy.population), ..findings }
    }

    fn condition(&self) -> Condition {
        match (self.files.is_marked, self.files.is_torn) {
            (true, true) => Condition::Torn,
            (true, false) => Condition::Open,
            (false, _) => Condition::Whole,
        }
    }
}
