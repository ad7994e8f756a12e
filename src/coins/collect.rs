//! The one step that sees pieces in order: it joins long arrays, numbers results, and places faults.

use std::ops::ControlFlow;

use super::{
    batch::{FinishedPiece, PieceOutput},
    counts::GameCounts,
    fault::{ArrayFault, FileLabel, Report},
    long::LongArray,
    setup::JobSetup,
    write::{Recipient, ResultRows},
};
use crate::{Message, Progress, Result, runtime::pipeline::Chore};

/// Takes the finished pieces in input order, and passes their rows and faults on.
pub(super) struct Collector<'a> {
    pub setup: &'a JobSetup<'a>,
    recipient: &'a mut dyn Recipient,
    pub counts: GameCounts,
    /// The file being read, and the number of its lines or rows that are behind.
    pub origin: FileLabel,
    pub places: u64,
    /// How many workers the pieces come from.
    workers: usize,
    /// The fault that has ended the job.
    pub failure: Option<ArrayFault>,
    long: Option<LongArray>,
    /// The stored size of all inputs, if it is known, and of those before this file.
    total_bytes: Option<u64>,
    earlier_bytes: u64,
    read_bytes: u64,
    /// How much had been read when the long array began.
    before_long_bytes: u64,
}

impl<'a> Collector<'a> {
    pub fn new(setup: &'a JobSetup<'a>, recipient: &'a mut dyn Recipient, total_bytes: Option<u64>) -> Self {
        Self {
            setup,
            recipient,
            counts: GameCounts::default(),
            origin: FileLabel::default(),
            places: 0,
            workers: setup.sizes.workers,
            failure: None,
            long: None,
            total_bytes,
            earlier_bytes: 0,
            read_bytes: 0,
            before_long_bytes: 0,
        }
    }

    /// Starts on the next file.
    pub fn begin(&mut self, origin: FileLabel, warnings: Vec<Message>) -> Result<()> {
        self.earlier_bytes += std::mem::take(&mut self.read_bytes);
        self.origin = origin;
        self.places = 0;
        warnings.into_iter().try_for_each(|warning| self.recipient.report(Report::Warning(warning)))
    }

    /// The number of workers for the pieces that come next, which is `most` if memory allows so many.
    pub fn engage_workers(&mut self, most: usize) -> usize {
        self.workers = most.clamp(1, self.setup.sizes.workers);
        self.workers
    }

    /// Takes the next piece, and breaks off if it has a fault that ends the job.
    pub fn take(&mut self, done: FinishedPiece, chores: &mut Vec<Chore>) -> Result<ControlFlow<()>> {
        let FinishedPiece { work, mut faults, places, stored_bytes } = done;
        for fault in &mut faults {
            fault.place += self.places;
        }
        let keep_going = self.setup.job.keep_going;
        let ends_job = |fault: &ArrayFault| fault.refused || !keep_going;
        let rows = match work {
            PieceOutput::Rows(rows) => rows,
            PieceOutput::Stretch(stretch, ending) => {
                let mut long = self.long.take().unwrap_or_else(|| LongArray::new(self.places, self.setup));
                long.fault = long.fault.or(faults.pop());
                let read_bytes = (self.earlier_bytes + stored_bytes)
                    .checked_sub(self.before_long_bytes)
                    .filter(|&bytes| bytes > 0);
                let left_bytes = self.total_bytes.and_then(|total| total.checked_sub(self.before_long_bytes));
                let growth =
                    left_bytes.zip(read_bytes).map(|(left, read)| (left as f64 / read as f64).max(1.0));
                long.add(stretch, growth, self.setup)?;
                if let Some(fault) = long.fault.take_if(|fault| ends_job(fault)) {
                    faults.push(fault);
                    ResultRows::default()
                } else if let Some(ending) = ending {
                    long.finish(&ending, &mut faults, self.setup)?
                } else {
                    self.long = Some(long);
                    ResultRows::default()
                }
            }
        };
        let first_index = self.counts.arrays();
        self.counts += rows.counts;
        if rows.len() > 0 {
            self.recipient.rows(rows, first_index, chores)?;
        }
        for fault in faults {
            if ends_job(&fault) {
                self.failure = Some(fault);
                return Ok(ControlFlow::Break(()));
            }
            self.recipient.report(Report::BadArray(self.origin.clone(), fault))?;
        }
        self.places += places;
        self.read_bytes = self.read_bytes.max(stored_bytes);
        if self.long.is_none() {
            self.before_long_bytes = self.earlier_bytes + self.read_bytes;
        }
        let total = self.total_bytes.map(|bytes| bytes as f64);
        let progress = Progress::new((self.earlier_bytes + self.read_bytes) as f64, total, "bytes");
        self.setup.cx.report(Progress { threads: Some(self.workers), ..progress });
        Ok(ControlFlow::Continue(()))
    }
}
