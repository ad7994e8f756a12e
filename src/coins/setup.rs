//! What all workers of a job have in common.

use std::sync::Mutex;

use super::{
    Solve,
    claim::Claim,
    fault::Flaw,
    method::Aim,
    number::NumberMark,
    sizes::Sizes,
    write::{Field, RowEncoder},
};
use crate::{
    Result,
    runtime::{
        context::Context,
        memory::{Lease, Share},
        platform,
    },
};

/// What all rows of the present file have from its path.
#[derive(Clone, Default)]
pub(super) struct PathFields {
    /// The encoded values, each with its slot.
    pub encoded: Vec<(usize, Vec<u8>)>,
    pub claim: Option<Claim>,
}

pub(super) struct JobSetup<'a> {
    pub job: &'a Solve,
    pub cx: &'a Context,
    pub aim: Aim,
    pub encoder: RowEncoder<'a>,
    pub sizes: Sizes,
    pub large_table: Mutex<()>,
    path_fields: Mutex<PathFields>,
    workers_lease: Lease,
}

impl<'a> JobSetup<'a> {
    pub fn new(job: &'a Solve, encoder: RowEncoder<'a>, cx: &'a Context) -> Result<Self> {
        let sizes = Sizes::plan(
            job,
            cx.threads,
            cx.memory.share(Share::CoinWorkers),
            cx.memory.available_for_needs(),
        );
        let workers_lease = cx.memory.lease(sizes.working_bytes, "solving")?;
        Ok(Self {
            job,
            cx,
            aim: Aim::of(job),
            encoder,
            sizes,
            large_table: Mutex::new(()),
            path_fields: Mutex::default(),
            workers_lease,
        })
    }

    /// Sets the fields that batches made from now on give to every row.
    pub fn set_path_fields(&self, fields: &[(usize, Vec<u8>)]) -> Result<(), Flaw> {
        let mut all = PathFields::default();
        for (slot, text) in fields {
            if let Some(check) = &self.job.check
                && self.job.label_slot() == Some(*slot)
            {
                all.claim = Claim::read(text, NumberMark::Point, check)?;
            }
            if *slot < self.encoder.fields() {
                let mut encoded = vec![];
                self.encoder.field(Field::Text(text), &mut encoded)?;
                all.encoded.push((*slot, encoded));
            }
        }
        *self.path_fields.lock().expect("nothing panics under this lock") = all;
        Ok(())
    }

    pub fn path_fields(&self) -> PathFields {
        self.path_fields.lock().expect("nothing panics under this lock").clone()
    }

    /// Goes down to one worker and the smallest pieces, if that may make room for `wanted_bytes`.
    /// Returns whether it has.
    pub fn shrink_for(&mut self, wanted_bytes: u64) -> Result<bool> {
        let free_bytes = self.cx.memory.available_for_needs() + self.workers_lease.bytes();
        let least = Sizes::plan(self.job, 1, 0, free_bytes);
        if least.working_bytes == self.sizes.working_bytes || wanted_bytes > free_bytes - least.working_bytes
        {
            return Ok(false);
        }
        self.workers_lease.shrink_to(0);
        self.workers_lease = self.cx.memory.lease(least.working_bytes, "solving")?.fixed();
        self.sizes = least;
        // The other workers' memory is free, but the allocator holds it for their threads.
        platform::release_free_pages();
        Ok(true)
    }
}
