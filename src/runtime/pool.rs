//! The worker threads of a job. They do not survive a fork, so a child starts its own.

use std::{
    mem,
    ops::Deref,
    process,
    sync::{Arc, OnceLock},
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result, Setting, runtime::message::message};

/// Clones share their threads.
#[derive(Clone)]
pub(crate) struct Pool {
    count: usize,
    /// The threads once they are started, and the process in which they run.
    threads: Arc<OnceLock<(ThreadPool, u32)>>,
}

impl Pool {
    /// A pool that starts its threads when it is first given work.
    pub fn new(count: usize) -> Self {
        Self { count, threads: Arc::default() }
    }

    /// A pool that starts them now, so that a limit on threads is an error before any work is done.
    pub fn started(count: usize) -> Result<Self> {
        Ok(Self { count, threads: Arc::new(start(count)?.into()) })
    }

    /// Runs `work` on so many threads at once. This thread is one of them, so that it need not be woken after short work.
    pub fn run_on<T: Send>(&self, threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
        if threads <= 1 {
            return vec![work()];
        }
        let mut results: Vec<Option<T>> = (0..threads).map(|_| None).collect();
        let (mine, others) = results.split_at_mut(1);
        self.in_place_scope(|scope| {
            for result in others {
                scope.spawn(|_| *result = Some(work()));
            }
            mine[0] = Some(work());
        });
        results.into_iter().flatten().collect()
    }

    #[cfg(test)]
    pub fn has_started(&self) -> bool {
        self.threads.get().is_some()
    }

    pub fn restart_if_forked(&mut self) -> Result<()> {
        if self.is_inherited() {
            *self = Self::started(self.count)?;
        }
        Ok(())
    }

    fn is_inherited(&self) -> bool {
        self.threads.get().is_some_and(|&(_, owner)| owner != process::id())
    }
}

fn start(count: usize) -> Result<(ThreadPool, u32)> {
    let refusal = |cause| {
        Error::limit(format!("cannot start {count} threads: {cause}"))
            .and(message!("lower ", Setting::Threads))
    };
    Ok((ThreadPoolBuilder::new().num_threads(count).build().map_err(refusal)?, process::id()))
}

impl Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.threads.get_or_init(|| start(self.count).unwrap_or_else(|error| panic!("{error}"))).0
    }
}

impl Drop for Pool {
    /// Ending the threads takes locks, which one of them may have held at the fork. So a child never ends them.
    fn drop(&mut self) {
        if self.is_inherited() {
            mem::forget(self.threads.clone());
        }
    }
}
