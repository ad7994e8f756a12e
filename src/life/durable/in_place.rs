//! The engine for a board that is updated where it lies.
//!
//! From the first write until the run ends, the board's magic number is not PBM's.
//!
//! Another program's board gains space for our header in its first pass: new rows land a little further on
//! than the old ones, and the reader stays that much further ahead.

use std::sync::{Arc, mpsc};

use super::{
    ends::{CheckedReader, JournaledWriter},
    files::{BoardFiles, RawRows},
    record::{OpenPass, Record, Whole},
};
use crate::{
    Result,
    context::Context,
    io::DiskSpace,
    life::{
        Size,
        board::{Counts, Meta, Occupancy},
        bounded::{Bounded, OldBoard, Passes, Work},
        cells::{Board, Cells, Source},
        dense::Request,
        engine::{Condition, Engine, Samples, Step},
        format::pbm::Header,
        outlet::Outlet,
        pass::{Ends, Patch, Patched, Shape, Slab, SlabSink, SlabSource, Surroundings, Tally, Wrapped},
    },
    paths,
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

    pub fn journal_name(&self) -> String {
        self.files.journal.path.display().to_string()
    }

    fn rows(&self) -> RawRows {
        RawRows { file: self.files.board.clone(), header: self.header }
    }

    /// The header after the next pass, which has space for our fields.
    fn next_header(&self) -> Header {
        self.header.covering(self.header.len_bytes)
    }

    fn moved(&mut self, depth: u64, header_bytes: u64, share: u64) {
        self.is_current &= depth == 0;
        self.header.meta.generation += depth;
        self.header.len_bytes = header_bytes;
        self.record.board = Whole::new(&self.header, share);
    }

    fn prepare(&mut self, step: &Step, cx: &Context) -> Result<Shape> {
        let shift_bytes = self.next_header().len_bytes - self.header.len_bytes;
        let least_lead_rows = shift_bytes.div_ceil(self.header.size.row_bytes());
        let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows, holds_halos: true };
        let request = Request { on_disk: true, counts: true, ..self.passes.request(ends, cx) };
        if let Some(resumed) = &self.resumed {
            return self.passes.prepare_exactly(request, resumed.pass.depth, cx);
        }
        // The journal takes about half of what the slabs take in memory, so a full disk asks for small ones.
        let disk = DiskSpace::of_folder(paths::folder_of(&self.files.journal.path));
        let most_bytes = disk.free_bytes().max(request.smallest(1).memory_bytes()).max(4 << 20);
        let memory_bytes = most_bytes.min(self.passes.free_bytes(cx));
        let depth = self.passes.depth(&request, self.header.meta.generation, step, memory_bytes, cx)?;
        self.passes.prepare(request, depth, most_bytes, cx)
    }

    /// Makes one pass, or finishes the interrupted one. Returns its last record.
    fn sweep(&mut self, step: &Step, cx: &Context) -> Result<OpenPass> {
        let Shape { depth, row_bytes, slab_rows, lead_rows } = self.prepare(step, cx)?;
        let (rows, new_header) = (self.rows(), self.next_header());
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
        let rows_bytes = (slab_rows + depth + lead_rows) * row_bytes as u64 + first_rows_bytes as u64;
        self.files.reserve(new_header.file_bytes(), Record::most_bytes(pass.samples.len()) + rows_bytes)?;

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
            samples: &pass.samples,
            takes_occupancy: true,
            on_progress: step.on_progress,
        };
        let source = SlabSource::InOrder(&mut |first_row, bytes| reader.read(first_row, bytes));
        self.passes.make(&work, source, SlabSink::InOrder(&mut |slab: Slab| writer.write(slab)), cx)?;

        let pass = writer.pass;
        self.is_current = false;
        self.occupancy = pass.tally.occupancy;
        self.moved(depth, new_header.len_bytes, pass.new_share);
        Ok(pass)
    }

    /// Makes the file a board again. Short of the goal, a small journal stays to remember it.
    fn close(&mut self, cx: &Context) -> Result<()> {
        if self.next_header() != self.header && !self.header.size.is_empty() {
            self.sweep(&Step::plain(0, &[]), cx)?;
        }
        self.moved(0, self.next_header().len_bytes, self.record.board.share);
        let record = self.record.to_line();
        if !self.is_current {
            let checksum = Some(self.header.checksum_with(self.record.board.share));
            self.files.write_header(&record, Header { checksum, ..self.header })?;
            self.is_current = true;
        }
        if self.header.meta.generation == self.record.goal {
            self.files.journal.remove()
        } else {
            self.files.journal.shrink_to(&record)
        }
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
            self.moved(step.left, self.header.len_bytes, self.record.board.share);
            let counts = Counts { population: self.occupancy.population, ..Counts::default() };
            return Ok(step.dated(generation, vec![counts; step.samples_within(step.left).len()]));
        }
        let OpenPass { depth, samples, tally: Tally { counts, .. }, .. } = self.sweep(&step, cx)?;
        let lacks_some = step.samples_within(depth).iter().any(|offset| !samples.contains(offset));
        if lacks_some || step.samples.is_empty() && !samples.is_empty() {
            let end = generation + depth;
            cx.warn(format!(
                "the interrupted run had other --stats flags, so rows up to generation {end} are missing"
            ));
        }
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
        let source = Source::Anywhere(Arc::new(self.rows()));
        let mut copy = Bounded::new(
            self.header.meta,
            self.header.size,
            source,
            self.passes.tuning,
            OldBoard::Expendable,
            cx,
        );
        copy.pass(Step::plain(0, &[]), cx)?;
        Ok(Box::new(copy))
    }

    fn condition(&self) -> Condition {
        match (&self.resumed, self.files.is_marked) {
            (Some(_), _) => Condition::Torn,
            (None, true) => Condition::Open,
            (None, false) => Condition::Whole,
        }
    }
}
