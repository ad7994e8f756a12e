//! What all workers of a job have in common.

use std::sync::Mutex;

use super::{
    Solve,
    fault::Flaw,
    method::Aim,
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

/// The fields that all rows of the present file have without its reader.
#[derive(Clone, Default)]
pub(super) struct FileFields {
    /// The values from its path, each with its slot.
    pub from_path: Vec<(usize, Vec<u8>)>,
    /// The slot of its column of lists, if that is kept.
    pub coins_slot: Option<usize>,
}

pub(super) struct JobSetup<'a> {
    pub job: &'a Solve,
    pub cx: &'a Context,
    pub aim: Aim,
    pub encoder: RowEncoder<'a>,
    pub sizes: Sizes,
    pub large_table: Mutex<()>,
    file_fields: Mutex<FileFields>,
    workers_lease: Lease,
}

impl<'a> JobSetup<'a> {
    pub fn new(job: &'a Solve, encoder: RowEncoder<'a>, cx: &'a Context) -> Result<Self> {
        let free_bytes = if cx.is_small() { cx.memory.available() } else { cx.memory.available_for_needs() };
        let sizes = Sizes::plan(job, cx.threads, cx.memory.share(Share::CoinWorkers), free_bytes);
        let workers_lease = cx.memory.lease(sizes.working_bytes, "solving")?;
        Ok(Self {
            job,
            cx,
            aim: Aim::of(job),
            encoder,
            sizes,
            large_table: Mutex::new(()),
            file_fields: Mutex::default(),
            workers_lease,
        })
    }

    /// Sets the fields that batches made from now on give to every row.
    pub fn set_file_fields(&self, fields: FileFields) -> Result<(), Flaw> {
        for (slot, text) in fields.from_path.iter().filter(|(slot, _)| *slot < self.encoder.fields()) {
            self.encoder.field(*slot, Field::Text(text), &mut vec![])?;
        }
        *self.file_fields.lock().expect("nothing panics under this lock") = fields;
        Ok(())
    }

    pub fn file_fields(&self) -> FileFields {
        self.file_fields.lock().expect("nothing panics under this lock").clone()
    }

    /// Gives the workers' memory back.
    pub fn into_encoder(self) -> RowEncoder<'a> {
        platform::release_free_pages();
        self.encoder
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
