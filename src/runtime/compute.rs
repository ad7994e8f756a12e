//! All that a computation may use: an instruction set, memory, threads, and someone to tell of its progress.
//!
//! It names no file and no rank, so this is what engines get. A job's [`Context`](crate::runtime::context::Context) adds those.

use std::{sync::Arc, time::Instant};

use crate::{
    Error, ErrorKind, Message, Monitor, Progress, Result,
    runtime::{memory::Budget, pool::Pool, scratch::Scratch},
    simd::Isa,
};

/// Clones share the budget and the pool.
#[derive(Clone)]
pub(crate) struct Compute {
    pub threads: usize,
    pub pool: Pool,
    pub memory: Budget,
    pub isa: Isa,
    /// This takes the bytes for which the budget has no room.
    pub scratch: Scratch,
    pub monitor: Option<Arc<dyn Monitor>>,
    pub tells_progress: bool,
    /// Whether [`check`](Self::check) asks the monitor.
    pub is_stoppable: bool,
    /// [`check`](Self::check) fails from then on.
    pub deadline: Option<Instant>,
    /// With a seed, the algorithm and depth of each pass over a bounded board are drawn at random.
    #[cfg(test)]
    pub algorithm_seed: Option<u64>,
}

impl Compute {
    /// One thread, no scratch and no monitor. It costs no system call.
    pub fn new(isa: Isa, memory: Budget) -> Self {
        Self {
            threads: 1,
            pool: Pool::new(1),
            memory,
            isa,
            scratch: Scratch::none(),
            monitor: None,
            tells_progress: true,
            is_stoppable: true,
            deadline: None,
            #[cfg(test)]
            algorithm_seed: None,
        }
    }

    /// Fails if the job should stop. Every loop that can run long calls it, at least once a second.
    pub fn check(&self) -> Result<()> {
        if self.is_stoppable && self.monitor.as_ref().is_some_and(|monitor| monitor.stop_requested()) {
            Err(Error::new(ErrorKind::Interrupted, "interrupted"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::new(ErrorKind::TimeLimit, "the time limit ran out"))
        } else {
            Ok(())
        }
    }

    pub fn progress(&self, done: f64, total: Option<f64>, unit: &'static str) {
        self.report(Progress::new(done, total, unit));
    }

    pub fn report(&self, progress: Progress) {
        if let Some(monitor) = self.monitor.as_ref().filter(|_| self.tells_progress) {
            monitor.progress(progress);
        }
    }

    pub fn warn(&self, message: impl Into<Message>) {
        if let Some(monitor) = &self.monitor {
            monitor.warning_message(&message.into());
        }
    }

    pub fn bad_record(&self, error: &Error) {
        if let Some(monitor) = &self.monitor {
            monitor.bad_record(error);
        }
    }
}
