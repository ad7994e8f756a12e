//! The memory of the workers of a sweep or a search.

use crate::{
    Result,
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

/// What a worker needs for its tiles, its pieces, and a small soup that it runs plainly.
pub(super) const WORKER_BYTES: u64 = 8 << 20;

/// The memory of all workers. In little memory, a lone worker gets nearly all of it.
pub(super) fn lease_for_workers(what: &'static str, cx: &Compute) -> Result<Lease> {
    let mut bytes = cx.memory.share(Share::Sweep);
    if bytes < WORKER_BYTES {
        bytes = (cx.memory.available_for_needs() / 16 * 15).clamp(bytes, WORKER_BYTES);
    }
    cx.memory.lease(bytes, what)
}
