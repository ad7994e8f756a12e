//! The worker threads of a job. They do not survive a fork, so a child starts its own.

use std::{mem, ops::Deref, process, sync::Arc};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result, Setting, message::message};

/// Clones share their threads.
#[derive(Clone)]
pub(crate) struct Pool {
    threads: Arc<ThreadPool>,
    /// The process in which the threads run.
    owner: u32,
}

impl Pool {
    pub fn new(count: usize) -> Result<Self> {
        let threads = ThreadPoolBuilder::new().num_threads(count).build();
        let refusal = |cause| {
            Error::limit(format!("cannot start {count} threads: {cause}"))
                .and(message!("lower ", Setting::Threads))
        };
        Ok(Self { threads: Arc::new(threads.map_err(refusal)?), owner: process::id() })
    }

    pub fn restart_if_forked(&mut self) -> Result<()> {
        if self.is_inherited() {
            *self = Self::new(self.current_num_threads())?;
        }
        Ok(())
    }

    fn is_inherited(&self) -> bool {
        self.owner != process::id()
    }
}

impl Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.threads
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
