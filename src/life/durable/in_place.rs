//! Passes that overwrite the board they read.
//!
//! For each slab, in this order: its new rows and the old rows that later slabs still need go to the
//! journal, and are synced; then the new rows go to the board, and are synced. So after a crash the last
//! whole record can be replayed, and the pass goes on below it. From the first write until the run ends, the
//! board's magic number is not PBM's.
//!
//! Another program's board gains room for our header in its first pass: new rows land a little further on
//! than the old ones, and the reader stays that much further ahead.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{
    journal::Journal,
    record::{OpenPass, Record, Whole},
};
use crate::{
    Result,
    context::Context,
    io::{self, DiskFile},
    life::{
        Edges,
        board::{Counts, Occupancy},
        cells::{Board, Cells, RowSource, Source},
        dense::{
            Ends, Pass, Patch, Patched, Planner, Request, Slab, SlabSink, SlabSource, Surroundings, Tally,
            Wrapped,
        },
        format::pbm::{self, Header},
        step::{Samples, Step},
    },
    paths,
};

pub(crate) struct InPlace {
    pub(super) file: Arc<DiskFile>,
    pub(super) journal: Journal,
    pub(super) planner: Planner,
    /// The board as it was when last whole. The file's own header is only written at the end.
    pub header: Header,
    pub(super) record: Record,
    /// Of the board in `header`, unless a pass is being resumed.
    pub occupancy: Occupancy,
    pub(super) resumed: Option<Resumed>,
    pub(super) is_marked: bool,
    /// Whether the file's header says all that `header` does.
    pub(super) is_current: bool,
    /// Whether this run finishes an interrupted one.
    pub goes_on: bool,
}

/// A pass that was interrupted, with its last slab replayed.
pub(super) struct Resumed {
    pub pass: OpenPass,
    /// The old rows of its record.
    pub held_rows: Vec<u8>,
}

/// The rows of a file whose header and length are not to be trusted just now.
pub(super) struct RawRows {
    pub file: Arc<DiskFile>,
    pub header: Header,
}

impl RowSource for RawRows {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.file
            .read_at(self.header.offset_of_row(first_row), rows)
            .map(|()| self.header.size.clear_pad_bits(rows))
    }
}

impl InPlace {
    pub fn goal(&self) -> u64 {
        self.record.goal
    }

    /// Whether all rows are of one generation.
    pub fn is_whole(&self) -> bool {
        self.resumed.is_none()
    }

    /// Whether the file is no board until the run is finished.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    pub fn journal_name(&self) -> String {
        self.journal.path.display().to_string()
    }

    pub fn board(&mut self) -> Board<'static> {
        self.planner.release();
        let source = Source::Anywhere(Arc::new(RawRows { file: self.file.clone(), header: self.header }));
        Board { meta: self.header.meta, cells: Cells::Bounded(self.header.size, source) }
    }

    /// Makes one pass, or finishes the interrupted one.
    pub fn pass(&mut self, step: &Step, cx: &Context) -> Result<Samples> {
        let generation = self.header.meta.generation;
        let (samples, tally) = if self.header.size.is_empty() || step.left == 0 && self.is_whole() {
            self.moved(step.left, self.header.len_bytes, self.record.board.share);
            let counts = Counts { population: self.occupancy.population, ..Counts::default() };
            (step.samples_within(step.left).to_vec(), vec![counts; step.samples.len()])
        } else {
            self.sweep(step, cx)?
        };
        let depth = self.header.meta.generation - generation;
        if step.samples_within(depth).iter().any(|offset| !samples.contains(offset))
            || step.samples.is_empty() && !samples.is_empty()
        {
            let end = generation + depth;
            cx.warn(format!(
                "the interrupted run had other --stats flags, so rows up to generation {end} are missing"
            ));
        }
        let wanted =
            samples.into_iter().zip(tally).filter(|(offset, _)| step.samples.binary_search(offset).is_ok());
        Ok(wanted.map(|(offset, counts)| (generation + offset, counts)).collect())
    }

    fn moved(&mut self, depth: u64, header_bytes: u64, share: u64) {
        self.is_current &= depth == 0;
        self.header.meta.generation += depth;
        self.header.len_bytes = header_bytes;
        self.record.board = Whole::new(&self.header, share);
    }

    fn sweep(&mut self, step: &Step, cx: &Context) -> Result<(Vec<u64>, Vec<Counts>)> {
        let (old, new) = (self.header, self.header.covering(self.header.len_bytes));
        let (size, edges, row_bytes) = (old.size, old.meta.edges, old.size.row_bytes() as usize);
        let least_lead_rows = (new.len_bytes - old.len_bytes).div_ceil(size.row_bytes());
        let ends = Ends { ordered_source: true, ordered_sink: true, least_lead_rows, holds_halos: true };
        let request = Request { counts: true, ..Request::new(size, &old.meta, ends, true, cx) };
        // The journal takes about half of what the slabs take in memory, so a full disk asks for small ones.
        let most_bytes = io::DiskSpace::of_folder(paths::folder_of(&self.journal.path))
            .free_bytes()
            .max(request.smallest(1).memory_bytes())
            .max(4 << 20);
        let memory_bytes = most_bytes.min(cx.memory.available() + self.planner.leased_bytes());
        let engine = match &self.resumed {
            Some(resumed) => self.planner.exact_engine(request, resumed.pass.depth, size, cx)?,
            None => {
                let depth = self.planner.depth(&request, old.meta.generation, step, memory_bytes, cx)?;
                self.planner.engine(request, depth, size, most_bytes, cx)?
            }
        };
        let (depth, lead_rows, slab_rows) =
            (engine.plan().depth, engine.plan().lead_rows, engine.plan().slab_rows);

        let rows = RawRows { file: self.file.clone(), header: old };
        let whole = Wrapped { source: &rows, size, edges };
        let first_rows_bytes = if edges == Edges::Torus { lead_rows as usize * row_bytes } else { 0 };
        let (mut open, mut unread_from, held_rows) = match self.resumed.take() {
            Some(Resumed { pass, held_rows }) => (pass.clone(), pass.slab.end + lead_rows, held_rows),
            None => {
                let mut first_rows = vec![0; first_rows_bytes];
                whole.read(0, &mut first_rows)?;
                let (samples, unread_share) = (step.samples_within(depth).to_vec(), self.record.board.share);
                (
                    OpenPass {
                        depth,
                        lead_rows,
                        slab: 0..0,
                        new_share: 0,
                        unread_share,
                        tally: Tally::new(samples.len()),
                        samples,
                    },
                    0,
                    first_rows,
                )
            }
        };
        let (first_row, samples, earlier_tally) = (open.slab.end, open.samples.clone(), open.tally.clone());
        let (carried, first_rows) = held_rows.split_at(held_rows.len() - first_rows_bytes);
        let patches = [(first_row as i64 - depth as i64, carried), (size.height as i64, first_rows)];
        let source = Patched {
            base: &whole,
            patches: patches.map(|(first_row, bytes)| Patch { first_row, bytes, row_bytes }),
        };

        self.file.reserve(new.file_bytes())?;
        let rows_bytes = (slab_rows + depth + lead_rows) * size.row_bytes() + first_rows_bytes as u64;
        self.journal.reserve(Record::most_bytes(samples.len()) + rows_bytes, &self.file)?;

        // The reader makes one call for each slab, and leaves the share that is unread after it.
        let (mut unread_share, unread_shares) = (open.unread_share, Mutex::new(VecDeque::new()));
        let mut read = |first_row: i64, bytes: &mut [u8]| {
            source.read(first_row, bytes)?;
            let end = size.height.min((first_row + (bytes.len() / row_bytes) as i64) as u64);
            if unread_from < end {
                let at = |row: u64| (row as i64 - first_row) as usize * row_bytes;
                unread_share ^= old.share_of_rows(unread_from, &bytes[at(unread_from)..at(end)]);
                unread_from = end;
            }
            if end == size.height && unread_share != 0 {
                let name = rows.file.name();
                return Err(crate::Error::input(format!(
                    "{name} fails its checksum: the disk or another program changed it during the run"
                )));
            }
            unread_shares.lock().expect("nothing panics under this lock").push_back(unread_share);
            Ok(())
        };
        let mut write = |slab: Slab| {
            open.slab = slab.rows;
            open.new_share ^= new.share_of_rows(open.slab.start, slab.bytes);
            open.unread_share = unread_shares
                .lock()
                .expect("nothing panics under this lock")
                .pop_front()
                .expect("it was read");
            open.tally = earlier_tally.clone();
            open.tally.merge(slab.tally);
            let record = Record { pass: Some(open.clone()), ..self.record.clone() };
            // After the last slab nothing is carried, but recovery finds the first rows from the record's end.
            self.journal.write(&[&record.to_line(), slab.bytes, slab.carried, first_rows])?;
            mark(&self.file, &mut self.is_marked)?;
            let offset = new.offset_of_row(open.slab.start);
            slab.bytes
                .chunks(4 << 20)
                .zip((offset..).step_by(4 << 20))
                .try_for_each(|(piece, at)| self.file.write_at(at, piece))?;
            self.file.sync()
        };
        let done_rows = AtomicU64::new(first_row);
        let on_rows = |rows| {
            (step.on_progress)(
                (done_rows.fetch_add(rows, Ordering::Relaxed) + rows) as f64 / size.height as f64,
                depth,
            )
        };
        let pass = Pass { rule: old.meta.rule, samples: &samples, takes_occupancy: true, on_rows: &on_rows };
        engine.advance_between(
            first_row..size.height,
            &pass,
            SlabSource::InOrder(&mut read),
            SlabSink::InOrder(&mut write),
            cx,
        )?;

        self.is_current = false;
        self.occupancy = open.tally.occupancy;
        self.moved(depth, new.len_bytes, open.new_share);
        Ok((samples, open.tally.counts))
    }

    /// Makes the file a board again. Short of the goal, a small journal stays to remember it.
    pub fn close(&mut self, cx: &Context) -> Result<()> {
        if self.header.covering(self.header.len_bytes) != self.header && !self.header.size.is_empty() {
            self.sweep(&Step::plain(0, &[]), cx)?;
        }
        self.moved(0, self.header.covering(self.header.len_bytes).len_bytes, self.record.board.share);
        let record = self.record.to_line();
        if !self.is_current {
            self.journal.reserve(0, &self.file)?;
            self.journal.write(&[&record])?;
            mark(&self.file, &mut self.is_marked)?;
            let checksum = Some(self.header.checksum_with(self.record.board.share));
            let header = Header { checksum, ..self.header }.to_bytes();
            for part in [1..header.len(), 0..1] {
                self.file.write_at(part.start as u64, &header[part])?;
                self.file.sync()?;
            }
            (self.is_marked, self.is_current) = (false, true);
        }
        if self.header.meta.generation == self.record.goal {
            self.journal.remove()
        } else {
            self.journal.shrink_to(&record)
        }
    }
}

fn mark(file: &DiskFile, is_marked: &mut bool) -> Result<()> {
    if !std::mem::replace(is_marked, true) {
        file.write_at(0, &pbm::UNFINISHED_MAGIC[..1])?;
        file.sync()?;
    }
    Ok(())
}

impl Drop for InPlace {
    /// A run that changed nothing leaves nothing.
    fn drop(&mut self) {
        if !self.is_marked && self.journal.record_bytes().is_none() {
            let _ = self.journal.remove();
        }
    }
}
