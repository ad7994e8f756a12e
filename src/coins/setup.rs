//! What all workers of a job have in common.

use std::sync::Mutex;

use super::{Solve, sizes::Sizes, write::RowEncoder};
use crate::{
    Result,
    context::Context,
    memory::{Lease, Share},
};

pub(super) struct JobSetup<'a> {
    pub job: &'a Solve,
    pub cx: &'a Context,
    pub encoder: RowEncoder,
    pub sizes: Sizes,
    pub large_table: Mutex<()>,
    _workers_lease: Lease,
}

impl<'a> JobSetup<'a> {
    pub fn new(job: &'a Solve, encoder: RowEncoder, cx: &'a Context) -> Result<Self> {
        let sizes = Sizes::plan(cx.threads, cx.memory.share(Share::CoinWorkers), cx.memory.available());
        let _workers_lease = cx.memory.lease(sizes.working_bytes, "solving")?;
        Ok(Self { job, cx, encoder, sizes, large_table: Mutex::new(()), _workers_lease })
    }
}
