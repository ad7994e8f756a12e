//! The memory budget. Whatever holds more than a few kilobytes leases it here first.
//!
//! A lease is for a *need*, whose size the data fixes (a row, a zstd window), or for a [`Share`], which works at any size.
//!
//! A lease that fails is an error that advises a bound that would do. So that the job does not fail again a little
//! later, it announces the needs that are still to come with [`Budget::foresee`], and the advice covers them.
//!
//! To find the default bound takes several files. So a small job starts with a small bound, and its
//! budget [grows](Budget::grow) to the default once it needs more.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

use once_cell::race::OnceBox;

use super::Share;
use crate::{
    Error, Message, Result, Setting, Value,
    runtime::{display, message::message, resources::default_memory_bytes},
};

/// The program's code, the C library and small allocations.
const PROGRAM_BYTES: u64 = 13 << 20;
/// What an MPI library keeps resident.
const MPI_BYTES: u64 = 16 << 20;
/// A worker's stack and its share of the allocator.
const THREAD_BYTES: u64 = 192 << 10;
/// Where the rest of a job is not foreseen, advice allows this much for it, which is enough for any writer.
const USUAL_LATER_BYTES: u64 = 4 << 20;
/// No job starts in less.
const LEAST_WORK_BYTES: u64 = 3 << 20;
/// Every command runs in this much, if its input is small. A census needs the most.
const SMALL_WORK_BYTES: u64 = 5 << 20;
/// A small job starts with this much. It has room for one worker of a sweep.
const FIRST_WORK_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Budget(Arc<BudgetState>);

#[derive(Debug, Clone, Copy, Default)]
struct Limits {
    total_bytes: u64,
    /// What the program and its threads leave of the total.
    work_bytes: u64,
    /// The most that can be leased: `work_bytes`, and what is set aside for all threads but one. A need that takes
    /// the latter too leaves no buffers for the other threads, so they stay idle and use none of it.
    most_bytes: u64,
    /// The threads that it can afford.
    threads: usize,
}

impl Limits {
    fn for_job(total_bytes: u64, threads: usize, process: Process) -> Self {
        let left_bytes = total_bytes - process.bytes();
        let threads = (left_bytes / (8 * THREAD_BYTES)).clamp(1, threads as u64);
        let (work_bytes, most_bytes) = (left_bytes - threads * THREAD_BYTES, left_bytes - THREAD_BYTES);
        Self { total_bytes, work_bytes, most_bytes, threads: threads as usize }
    }
}

#[derive(Debug, Default)]
struct BudgetState {
    first_limits: Limits,
    /// In a budget that can grow, the most threads that the job may have, and the limits once it has grown.
    growth: Option<(usize, OnceBox<Limits>)>,
    /// In a [part](Budget::part) of a budget, the whole's `work_bytes` divided by this one's.
    whole_per_part: Option<f64>,
    leased_bytes: AtomicU64,
    /// The part of `leased_bytes` that is known to stay the same in a larger budget.
    fixed_bytes: AtomicU64,
    /// The largest need that has been announced.
    foreseen_bytes: AtomicU64,
    /// Whether the job will need nothing beyond `foreseen_bytes`.
    is_all_foreseen: AtomicBool,
    /// The largest need that comes while the board is still held.
    later_bytes: AtomicU64,
}

/// A part of the budget, returned on drop.
#[derive(Debug)]
pub(crate) struct Lease {
    budget: Budget,
    bytes: u64,
    is_fixed: bool,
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
        if total_bytes < process.bytes() + LEAST_WORK_BYTES {
            return Err(Self::exactly(total_bytes)
                .refusal(process.bytes() + SMALL_WORK_BYTES, "a small job, with the program itself,"));
        }
        let first_limits = Limits::for_job(total_bytes, threads, process);
        Ok((Self(Arc::new(BudgetState { first_limits, ..BudgetState::default() })), first_limits.threads))
    }

    /// A budget that has a small bound until it [grows](Self::grow). The job may come to have so many `threads`.
    pub fn least_until_grown(threads: usize) -> Self {
        let first_limits = Limits::for_job(PROGRAM_BYTES + FIRST_WORK_BYTES, 1, Process::Alone);
        let growth = Some((threads, OnceBox::new()));
        Self(Arc::new(BudgetState { first_limits, growth, ..BudgetState::default() }))
    }

    pub fn exactly(total_bytes: u64) -> Self {
        let first_limits =
            Limits { total_bytes, work_bytes: total_bytes, most_bytes: total_bytes, threads: 1 };
        Self(Arc::new(BudgetState { first_limits, ..BudgetState::default() }))
    }

    /// A budget of its own for `bytes` that have been leased from this one. Its refusals speak of the whole.
    pub fn part(&self, bytes: u64) -> Self {
        let whole = self.limits();
        Self(Arc::new(BudgetState {
            first_limits: Limits { work_bytes: bytes, most_bytes: bytes, ..whole },
            whole_per_part: Some(whole.work_bytes as f64 / bytes.max(1) as f64),
            ..BudgetState::default()
        }))
    }

    fn limits(&self) -> Limits {
        *self.0.growth.as_ref().and_then(|(_, grown)| grown.get()).unwrap_or(&self.0.first_limits)
    }

    /// Takes the default bound, if it has only had a small one. Leases do that too, once they fill most of that.
    pub fn grow(&self) {
        if let Some((threads, grown)) = &self.0.growth {
            let total_bytes = || default_memory_bytes().max(self.0.first_limits.total_bytes);
            grown.get_or_init(|| Box::new(Limits::for_job(total_bytes(), *threads, Process::Alone)));
        }
    }

    pub fn affordable_threads(&self) -> usize {
        self.limits().threads
    }

    /// The most that a part of the job should hold.
    pub fn share(&self, share: Share) -> u64 {
        self.share_with(share, 0)
    }

    /// The same, for a part that has leased `held_bytes` already. Where needs have taken so much that the
    /// share is no longer free, it shrinks, and leaves two fifths of the rest for further needs.
    pub fn share_with(&self, share: Share, held_bytes: u64) -> u64 {
        let later_bytes = if share.outlasts_passes() { self.later_bytes() } else { 0 };
        let free_bytes = self.available() + held_bytes;
        share.of(self.limits().work_bytes).min(free_bytes.saturating_sub(later_bytes) / 5 * 3)
    }

    /// What is not leased. Only a planner asks, to take all that it can use.
    pub fn available(&self) -> u64 {
        self.limits().work_bytes.saturating_sub(self.0.leased_bytes.load(Ordering::Relaxed))
    }

    pub fn leased_bytes(&self) -> u64 {
        self.0.leased_bytes.load(Ordering::Relaxed)
    }

    /// The most that can be leased now, for a need.
    pub fn available_for_needs(&self) -> u64 {
        self.grow();
        self.limits().most_bytes - self.0.leased_bytes.load(Ordering::Relaxed)
    }

    /// Notes that the job will need `bytes` at once. A board leaves them free, and the advice of a refusal covers them.
    pub fn foresee(&self, bytes: u64) {
        self.0.foreseen_bytes.fetch_max(bytes, Ordering::Relaxed);
        self.0.later_bytes.fetch_max(bytes, Ordering::Relaxed);
    }

    /// The largest need that has been [foreseen](Self::foresee).
    pub fn later_bytes(&self) -> u64 {
        self.0.later_bytes.load(Ordering::Relaxed)
    }

    /// Notes that the whole job will need no more than `bytes`. Until then, advice is only a lower bound.
    pub fn foresee_all(&self, bytes: u64) {
        self.0.foreseen_bytes.fetch_max(bytes, Ordering::Relaxed);
        self.0.is_all_foreseen.store(true, Ordering::Relaxed);
    }

    /// A size for a plain read or write buffer. A handful of these are part of the program's own share.
    pub fn buffer_bytes(&self) -> usize {
        (self.limits().total_bytes / 256).clamp(64 << 10, 256 << 10) as usize
    }

    /// Leases `bytes`, or says how much memory would do for `what` ("a row of this board").
    pub fn lease(&self, bytes: u64, what: impl Into<Message>) -> Result<Lease> {
        let mut lease = self.empty_lease();
        lease.resize(bytes, what)?;
        Ok(lease)
    }

    /// Leases `bytes` if they are there, for a caller that can do without.
    pub fn try_lease(&self, bytes: u64) -> Option<Lease> {
        let mut lease = self.empty_lease();
        lease.try_resize(bytes).then_some(lease)
    }

    /// Fails as [`lease`](Self::lease) would, and takes nothing.
    pub fn check(&self, bytes: u64, what: impl Into<Message>) -> Result<()> {
        self.lease(bytes, what).map(drop)
    }

    /// A lease of nothing, to [`resize`](Lease::resize) later.
    pub fn empty_lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0, is_fixed: false }
    }

    /// The error that a lease of `bytes` would fail with now.
    pub fn refusal(&self, bytes: u64, what: impl Into<Message>) -> Error {
        self.refusal_beside(self.0.leased_bytes.load(Ordering::Relaxed), bytes, what)
    }

    /// The same, while other leases hold `leased_bytes`.
    fn refusal_beside(&self, leased_bytes: u64, bytes: u64, what: impl Into<Message>) -> Error {
        let foreseen_bytes = bytes.max(self.0.foreseen_bytes.load(Ordering::Relaxed));
        let (later_bytes, caveat) = match self.0.is_all_foreseen.load(Ordering::Relaxed) {
            true => (0, ""),
            false => (USUAL_LATER_BYTES, " for that, as a lower bound: the rest of the job may need more"),
        };
        let advised = self.advised_mebibytes(leased_bytes, foreseen_bytes.saturating_add(later_bytes));
        let bound = Setting::Memory.with(Value::Bytes(self.limits().total_bytes));
        let problem =
            message!(what, " needs ", display::size(bytes), " of memory, which ", bound, " does not leave");
        let advice = message!(Setting::Memory.with(Value::Mebibytes(advised)), " would do{caveat}");
        Error::limit(problem.and(advice)).wanting(Some(bytes))
    }

    /// A bound that would leave `bytes` free, at the point of the job where `leased_bytes` are leased under this one.
    fn advised_mebibytes(&self, leased_bytes: u64, bytes: u64) -> u64 {
        let Limits { total_bytes, work_bytes, most_bytes, .. } = self.limits();
        // Up to two thirds of the work's memory may be in shares, which grow with it.
        let fixed_bytes = self.0.fixed_bytes.load(Ordering::Relaxed);
        let shared_bytes = leased_bytes.saturating_sub(fixed_bytes).min(work_bytes / 3 * 2);
        let needed_bytes = (leased_bytes - shared_bytes) as f64 + bytes as f64;
        let advised_work_bytes = needed_bytes / (1.0 - shared_bytes as f64 / work_bytes.max(1) as f64);
        // A larger budget also buys larger buffers and more threads.
        let advised_bytes = (total_bytes - most_bytes) as f64
            + advised_work_bytes * 1.2 * self.0.whole_per_part.unwrap_or(1.0);
        ((advised_bytes.max(total_bytes as f64) / f64::from(1 << 20)).ceil() as u64).saturating_add(1)
    }
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Grows or shrinks the lease. If that fails, it stays as it was.
    pub fn resize(&mut self, bytes: u64, what: impl Into<Message>) -> Result<()> {
        self.change_to(bytes).map_err(|others_bytes| self.budget.refusal_beside(others_bytes, bytes, what))
    }

    /// The same for a caller that can do without. Returns whether it succeeded.
    pub fn try_resize(&mut self, bytes: u64) -> bool {
        self.change_to(bytes).is_ok()
    }

    /// Gives back all that is leased beyond `bytes`.
    pub fn shrink_to(&mut self, bytes: u64) {
        self.try_resize(bytes.min(self.bytes));
    }

    /// Fails with the bytes that all other leases hold.
    fn change_to(&mut self, bytes: u64) -> Result<(), u64> {
        let state = &self.budget.0;
        let change = |leased: u64| {
            let all = (leased - self.bytes).saturating_add(bytes);
            if all > state.first_limits.work_bytes / 4 * 3 {
                self.budget.grow();
            }
            Some(all).filter(|&all| all <= self.budget.limits().most_bytes && all < u64::MAX)
        };
        if let Err(leased) = state.leased_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, change) {
            return Err(leased - self.bytes);
        }
        if self.is_fixed {
            state.fixed_bytes.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Marks it as a need that would be no larger in a larger budget, which keeps the advice of a refusal small.
    pub fn fixed(mut self) -> Self {
        self.is_fixed = true;
        self.budget.0.fixed_bytes.fetch_add(self.bytes, Ordering::Relaxed);
        self
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.0.leased_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        if self.is_fixed {
            self.budget.0.fixed_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_come_back_and_refusals_name_a_size() {
        let budget = Budget::exactly(10 << 20);
        let mut lease = budget.lease(8 << 20, "this").unwrap();
        let refusal = || budget.lease(4 << 20, "a row").unwrap_err().to_string();
        assert!(refusal().starts_with("a row needs 4.00 MiB"));
        assert!(refusal().contains("= 35 << 20 would do for that, as a lower bound"), "{}", refusal());
        budget.foresee_all(5 << 20);
        assert!(refusal().ends_with("= 24 << 20 would do"), "{}", refusal());
        lease = lease.fixed();
        assert!(refusal().ends_with("= 17 << 20 would do"), "{}", refusal());
        assert!(lease.resize(11 << 20, "this").is_err());
        lease.resize(1 << 20, "this").unwrap();
        assert_eq!(budget.available(), 9 << 20);
        drop(lease);
        assert_eq!(budget.available(), 10 << 20);
    }

    #[test]
    fn the_largest_need_does_not_depend_on_the_threads() {
        let most_bytes =
            |threads| Budget::for_job(64 << 20, threads, Process::Alone).unwrap().0.available_for_needs();
        assert_eq!(most_bytes(1), most_bytes(64));
    }

    #[test]
    fn the_least_budget_grows_when_leases_fill_it() {
        let budget = Budget::least_until_grown(1);
        let mut lease = budget.lease(1 << 20, "this").unwrap();
        assert!(budget.available() < FIRST_WORK_BYTES);
        lease.resize(2 * FIRST_WORK_BYTES, "this").unwrap();
        let (usual, _) = Budget::for_job(default_memory_bytes(), 1, Process::Alone).unwrap();
        assert_eq!(budget.available() + lease.bytes(), usual.available());
    }

    #[test]
    fn threads_shrink_to_fit() {
        assert_eq!(Budget::for_job(1 << 30, 64, Process::Alone).unwrap().1, 64);
        assert_eq!(Budget::for_job(19 << 20, 64, Process::Alone).unwrap().1, 4);
        assert!(Budget::for_job(1 << 20, 1, Process::Alone).is_err());
    }
}
