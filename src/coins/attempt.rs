//! Reads and solves the inputs of one process.
//!
//! Workers take a share of the memory, which a long array or a large page may turn out to need. The job then
//! starts again with the least that it can work in, so that neither threads nor a larger share can cause a refusal.

use std::collections::HashSet;

use super::{
    collect::Collector,
    counts::GameCounts,
    fault::{ArrayFault, FileLabel, Report},
    groups::Groups,
    inputs::Inputs,
    setup::JobSetup,
    write::{Recipient, ResultRows},
};
use crate::{Error, Message, Result, runtime::pipeline::Chore};

/// How far the inputs were solved.
pub(super) struct Solved {
    pub counts: GameCounts,
    pub groups: Groups,
    pub first_unreadable: Option<(FileLabel, ArrayFault)>,
    /// The lines or rows that were read of the last file.
    pub places: u64,
    /// The fault that has ended the job.
    pub failure: Option<(FileLabel, ArrayFault)>,
}

pub(super) fn solve_all(
    inputs: &mut Inputs,
    setup: &mut JobSetup,
    recipient: &mut dyn Recipient,
) -> Result<Solved> {
    let mut no_repeats =
        NoRepeats { recipient, arrays: 0, bad_arrays: 0, bad_arrays_again: 0, warnings: HashSet::new() };
    let solved = attempt(inputs, setup, &mut no_repeats);
    let wanted_bytes =
        solved.as_ref().map_or_else(Error::wanted_bytes, |solved| solved.failure.as_ref()?.1.wanted_bytes);
    match wanted_bytes {
        Some(bytes) if inputs.can_be_read_again() && setup.shrink_for(bytes)? => {
            // Its groups hold memory.
            drop(solved);
            no_repeats.bad_arrays_again = no_repeats.bad_arrays;
            attempt(inputs, setup, &mut no_repeats)
        }
        _ => solved,
    }
}

fn attempt(inputs: &mut Inputs, setup: &JobSetup, recipient: &mut dyn Recipient) -> Result<Solved> {
    let mut collector = Collector::new(setup, recipient, inputs.total_bytes);
    inputs.read(&mut collector)?;
    let Collector { counts, groups, first_unreadable, origin, places, failure, .. } = collector;
    Ok(Solved { counts, groups, first_unreadable, places, failure: failure.map(|fault| (origin, fault)) })
}

/// Passes on only what an earlier attempt has not, and each warning once, however many pieces give it.
struct NoRepeats<'a> {
    recipient: &'a mut dyn Recipient,
    /// The rows of so many arrays have been passed on.
    arrays: u64,
    bad_arrays: u64,
    /// So many of the next bad arrays have been reported already.
    bad_arrays_again: u64,
    warnings: HashSet<Message>,
}

impl Recipient for NoRepeats<'_> {
    fn rows(&mut self, mut rows: ResultRows, first_index: u64, chores: &mut Vec<Chore>) -> Result<()> {
        let end = first_index + rows.counts.arrays();
        if end <= self.arrays {
            return Ok(());
        }
        let first_new = std::mem::replace(&mut self.arrays, end).max(first_index);
        rows.remove_first((first_new - first_index) as usize);
        self.recipient.rows(rows, first_new, chores)
    }

    fn report(&mut self, report: Report) -> Result<()> {
        match &report {
            Report::Warning(message) if !self.warnings.insert(message.clone()) => return Ok(()),
            Report::Warning(_) => {}
            Report::BadArray(..) if self.bad_arrays_again > 0 => {
                self.bad_arrays_again -= 1;
                return Ok(());
            }
            Report::BadArray(..) => self.bad_arrays += 1,
        }
        self.recipient.report(report)
    }
}
