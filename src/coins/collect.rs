//! The one step that sees pieces in order: it joins long arrays, numbers results, and places faults.

use std::ops::ControlFlow;

use super::{
    batch::{FinishedPiece, PieceOutput},
    counts::GameCounts,
    fault::{ArrayFault, FaultKind, FileLabel, Report},
    groups::Groups,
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
    pub groups: Groups,
    pub first_unreadable: Option<(FileLabel, ArrayFault)>,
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
            groups: Groups::new(setup.job, setup.cx),
            first_unreadable: None,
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
        let ends_job = |fault: &ArrayFault| match fault.kind {
            FaultKind::UnreadableLabel => false,
            FaultKind::Bad => !keep_going,
            FaultKind::Refused => true,
        };
        let mut rows = match work {
            PieceOutput::Rows(rows) => rows,
            PieceOutput::Stretch(stretch, ending) => {
                let new = || LongArray::new(self.places, stretch.keeps_coins, self.setup);
                let mut long = self.long.take().unwrap_or_else(new);
                long.fault = long.fault.or(faults.pop());
                long.add(stretch, self.growth(self.before_long_bytes, stored_bytes), self.setup)?;
                if let Some(fault) = long.fault.take_if(|fault| ends_job(fault)) {
                    faults.push(fault);
                    ResultRows::default()
                } else if let Some(fields) = ending {
                    long.finish(*fields, &mut faults, self.setup)?
                } else {
                    self.long = Some(long);
                    ResultRows::default()
                }
            }
        };
        let first_index = self.counts.arrays();
        self.counts += &rows.counts;
        let (most_bytes, growth) = (self.setup.sizes.spare_bytes, self.growth(0, stored_bytes));
        self.groups.add(&std::mem::take(&mut rows.ungrouped), most_bytes, growth, self.setup.cx)?;
        if rows.len() > 0 {
            self.recipient.rows(rows, first_index, chores)?;
        }
        for fault in faults {
            if ends_job(&fault) {
                self.failure = Some(fault);
                return Ok(ControlFlow::Break(()));
            } else if fault.kind == FaultKind::UnreadableLabel {
                self.first_unreadable.get_or_insert_with(|| (self.origin.clone(), fault));
            } else {
                self.recipient.report(Report::BadArray(self.origin.clone(), fault))?;
            }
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

    /// How many times longer the inputs are from `start_bytes` on, than from there up to `stored_bytes` in this file.
    fn growth(&self, start_bytes: u64, stored_bytes: u64) -> Option<f64> {
        let read_bytes =
            (self.earlier_bytes + stored_bytes).checked_sub(start_bytes).filter(|&bytes| bytes > 0)?;
        let left_bytes = self.total_bytes?.checked_sub(start_bytes)?;
        Some((left_bytes as f64 / read_bytes as f64).max(1.0))
    }
}
