//! What all workers of a job have in common.

use std::sync::Mutex;

use super::{Solve, sizes::Sizes, write::RowEncoder};
use crate::{
    Result,
    context::Context,
    memory::{Lease, Share},
    platform,
};

pub(super) struct JobSetup<'a> {
    pub job: &'a Solve,
    pub cx: &'a Context,
    pub encoder: RowEncoder,
    pub sizes: Sizes,
    pub large_table: Mutex<()>,
    workers_lease: Lease,
}

impl<'a> JobSetup<'a> {
    pub fn new(job: &'a Solve, encoder: RowEncoder, cx: &'a Context) -> Result<Self> {
        let sizes = Sizes::plan(
            job,
            cx.threads,
            cx.memory.share(Share::CoinWorkers),
            cx.memory.available_for_needs(),
        );
        let workers_lease = cx.memory.lease(sizes.working_bytes, "solving")?;
        Ok(Self { job, cx, encoder, sizes, large_table: Mutex::new(()), workers_lease })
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
        self.workers_lease.resize(0, "")?;
        self.workers_lease = self.cx.memory.lease(least.working_bytes, "solving")?.fixed();
        self.sizes = least;
        // The other workers' memory is free, but the allocator holds it for their threads.
        platform::release_free_pages();
        Ok(true)
    }
}
