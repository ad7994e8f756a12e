//! The worker threads of a job. They do not survive a fork, so a child starts its own.

use std::{
    mem,
    ops::Deref,
    process,
    sync::{
        Arc, OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Monitor, Result, Setting, runtime::message::message};

/// How often a thread that waits for the pool asks the monitor whether to stop.
const ASKING_INTERVAL: Duration = Duration::from_millis(50);

/// Clones share their threads.
#[derive(Clone)]
pub(crate) struct Pool {
    count: usize,
    /// The threads once they are started, and the process in which they run.
    threads: Arc<OnceLock<(ThreadPool, u32)>>,
    /// The thread that waits for the pool keeps asking this, since a host such as Python sees signals only there.
    pub monitor: Option<Arc<dyn Monitor>>,
}

impl Pool {
    /// A pool that starts its threads when it is first given work.
    pub fn new(count: usize) -> Self {
        Self { count, threads: Arc::default(), monitor: None }
    }

    /// A pool that starts them now, so that a limit on threads is an error before any work is done.
    pub fn started(count: usize) -> Result<Self> {
        Self::new(count).started_with(count)
    }

    /// The same pool with `count` threads running, unless one of its clones has started them.
    pub fn started_with(&self, count: usize) -> Result<Self> {
        if self.threads.get().is_none() {
            _ = self.threads.set(start(count)?);
        }
        let mut pool = self.clone();
        pool.count = count;
        pool.restart_if_forked()?;
        Ok(pool)
    }

    /// Runs `work` in the pool, so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let threads: &ThreadPool = self;
        let Some(monitor) = self.monitor.as_ref().filter(|_| threads.current_thread_index().is_none()) else {
            return threads.install(work);
        };
        let (sender, receiver) = mpsc::sync_channel(1);
        let result = threads.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work()));
            loop {
                // The workers act on the answer, when they ask in their turn.
                monitor.stop_requested();
                match receiver.recv_timeout(ASKING_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => {}
                    result => break result,
                }
            }
        });
        result.expect("if the work panics, so does the scope")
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
            let monitor = self.monitor.clone();
            *self = Self::started(self.count)?;
            self.monitor = monitor;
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
