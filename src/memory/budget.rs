//! The memory budget. Whatever holds more than a few kilobytes leases it here first.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::Share;
use crate::{Error, Result, display};

/// The program's code, the C library and small allocations.
const PROGRAM_BYTES: u64 = 8 << 20;
/// What an MPI library keeps resident.
const MPI_BYTES: u64 = 16 << 20;
/// A worker's stack and its share of the allocator.
const THREAD_BYTES: u64 = 192 << 10;
/// Below this, even the buffers of a tiny job would not fit.
const LEAST_WORK_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Budget {
    total_bytes: u64,
    /// What the program and its threads leave of the total.
    work_bytes: u64,
    free_bytes: Arc<AtomicU64>,
}

/// A part of the budget, returned on drop.
#[derive(Debug)]
pub(crate) struct Lease {
    budget: Budget,
    bytes: u64,
}

/// What a process holds before its job takes any memory.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Process {
    Alone,
    MpiRank,
}

impl Process {
    fn bytes(self) -> u64 {
        match self {
            Self::Alone => PROGRAM_BYTES,
            Self::MpiRank => PROGRAM_BYTES + MPI_BYTES,
        }
    }
}

impl Budget {
    /// The budget that `total_bytes` leaves for work, and the number of threads that it can afford.
    pub fn for_job(total_bytes: u64, threads: usize, process: Process) -> Result<(Self, usize)> {
        let budget = Self::exactly(total_bytes);
        let program_bytes = process.bytes();
        drop(budget.lease(program_bytes + LEAST_WORK_BYTES, "the program itself")?);
        let affordable = (total_bytes - program_bytes) / (8 * THREAD_BYTES);
        let threads = affordable.clamp(1, threads as u64);
        let work_bytes = total_bytes - program_bytes - threads * THREAD_BYTES;
        Ok((Self { total_bytes, ..Self::exactly(work_bytes) }, threads as usize))
    }

    pub fn exactly(total_bytes: u64) -> Self {
        Self { total_bytes, work_bytes: total_bytes, free_bytes: Arc::new(total_bytes.into()) }
    }

    /// The most that a part of the job should hold.
    pub fn share(&self, share: Share) -> u64 {
        self.share_with(share, 0)
    }

    /// The same, for a part that has leased `held_bytes` already. Where needs have taken so much that the
    /// share is no longer free, it shrinks, and leaves two fifths of the rest for further needs.
    pub fn share_with(&self, share: Share, held_bytes: u64) -> u64 {
        share.of(self.work_bytes).min((self.available() + held_bytes) / 5 * 3)
    }

    /// What is not leased. Only a planner asks, to take all that it can use.
    pub fn available(&self) -> u64 {
        self.free_bytes.load(Ordering::Relaxed)
    }

    /// A size for a plain read or write buffer. A handful of these are part of the program's own share.
    pub fn buffer_bytes(&self) -> usize {
        (self.total_bytes / 256).clamp(64 << 10, 256 << 10) as usize
    }

    /// Leases `bytes`, or says what `--memory` would do for `what` ("a row of this board").
    pub fn lease(&self, bytes: u64, what: &str) -> Result<Lease> {
        let mut lease = self.empty_lease();
        lease.resize(bytes, what).map(|()| lease)
    }

    /// A lease of nothing, to [`resize`](Lease::resize) later.
    pub fn empty_lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    /// The error for `bytes` more than are leased now.
    pub fn refusal(&self, bytes: u64, what: &str) -> Error {
        let needed = u128::from(self.total_bytes - self.available()) + u128::from(bytes);
        // A larger budget also buys larger buffers and more threads, hence the margin.
        let mebibytes = (needed + needed / 6).div_ceil(1 << 20) + 1;
        Error::limit(format!(
            "{what} needs {} of memory, which --memory {} does not leave; --memory {mebibytes}M would do",
            display::size(bytes),
            display::size(self.total_bytes).replace(".00", "").replace(' ', ""),
        ))
    }
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Grows or shrinks the lease. If that fails, it stays as it was.
    pub fn resize(&mut self, bytes: u64, what: &str) -> Result<()> {
        let take = |free: u64| (free + self.bytes).checked_sub(bytes);
        if self.budget.free_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_err() {
            let without_this =
                Budget { free_bytes: Arc::new((self.budget.available() + self.bytes).into()), ..self.budget };
            return Err(without_this.refusal(bytes, what));
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.free_bytes.fetch_add(self.bytes, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_come_back_and_refusals_name_a_size() {
        let budget = Budget::exactly(10 << 20);
        let mut lease = budget.lease(8 << 20, "this").unwrap();
        let refusal = budget.lease(4 << 20, "a row").unwrap_err().to_string();
        assert!(
            refusal.starts_with("a row needs 4.00 MiB") && refusal.ends_with("--memory 15M would do"),
            "{refusal}"
        );
        assert!(lease.resize(11 << 20, "this").is_err());
        lease.resize(1 << 20, "this").unwrap();
        assert_eq!(budget.available(), 9 << 20);
        drop(lease);
        assert_eq!(budget.available(), 10 << 20);
    }

    #[test]
    fn threads_shrink_to_fit() {
        assert_eq!(Budget::for_job(1 << 30, 64, Process::Alone).unwrap().1, 64);
        assert_eq!(Budget::for_job(14 << 20, 64, Process::Alone).unwrap().1, 4);
        assert!(Budget::for_job(1 << 20, 1, Process::Alone).is_err());
    }
}
