//! Lets the pool work ahead of a reader, or behind a writer, and gives the work back in order.
//!
//! A [pipeline](super::pipeline) drives its source and its collector. This is for code that is itself driven, a call at a
//! time. Whoever waits for a task that no thread has begun runs it, so a busy pool holds nobody up.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

use crate::runtime::{
    compute::Compute,
    memory::{Lease, Share},
};

/// The caller runs this many tasks before any goes to the pool, so a small file costs no threads and no more memory.
const TASKS_RUN_ALONE: usize = 4;
/// So many tasks are under way for each thread, so that none waits while the caller reads or writes.
const TASKS_PER_THREAD: usize = 2;
/// No task needs to be larger to pay for waking a thread.
const USUAL_TASK_BYTES: u64 = 1280 << 10;

/// Some work with its buffers. It keeps its result, and can be filled and run again.
pub(crate) trait Task: Send + 'static {
    fn run(&mut self);
}

struct QueuedTask<T> {
    /// This is gone once the queue has taken it back.
    task: Option<T>,
    has_run: bool,
}

impl<T: Task> QueuedTask<T> {
    fn run_once(&mut self) {
        if let Some(task) = self.task.as_mut().filter(|_| !self.has_run) {
            task.run();
            self.has_run = true;
        }
    }
}

/// It leases the memory of the tasks that it holds, as far as that is free. The caller leases that of one more.
pub(crate) struct TaskQueue<T: Task> {
    /// The oldest comes first. A thread holds a task's lock while it runs it.
    under_way: VecDeque<Arc<Mutex<QueuedTask<T>>>>,
    pushed_tasks: usize,
    task_bytes: u64,
    lease: Lease,
    cx: Compute,
}

/// The memory that one task should take, if its size can be chosen.
pub(crate) fn fitting_task_bytes(cx: &Compute) -> u64 {
    (cx.memory.share(Share::QueuedTasks) / (TASKS_PER_THREAD * cx.threads + 1) as u64).min(USUAL_TASK_BYTES)
}

/// Keeps the memory for so many `queues` from a planner that takes all that is free. They get it once this is dropped.
pub(crate) fn set_aside(queues: u64, cx: &Compute) -> Option<Lease> {
    let wanted_bytes = (TASKS_PER_THREAD * cx.threads + 1) as u64 * USUAL_TASK_BYTES;
    let bytes = queues * wanted_bytes.min(cx.memory.share(Share::QueuedTasks));
    (cx.threads > 1 && queues > 0).then(|| cx.memory.try_lease(bytes)).flatten()
}

impl<T: Task> TaskQueue<T> {
    /// Each task holds up to `task_bytes`.
    pub fn new(task_bytes: u64, cx: &Compute) -> Self {
        let lease = cx.memory.empty_lease();
        Self { under_way: VecDeque::new(), pushed_tasks: 0, task_bytes, lease, cx: cx.clone() }
    }

    /// Takes a task. If there is no room for one more, it gives back the oldest, once that has run.
    pub fn push(&mut self, mut task: T) -> Option<T> {
        self.pushed_tasks += 1;
        let has_room = self.make_room();
        if !has_room && self.under_way.is_empty() {
            task.run();
            return Some(task);
        }
        let queued = Arc::new(Mutex::new(QueuedTask { task: Some(task), has_run: false }));
        self.under_way.push_back(queued.clone());
        // A panic poisons the lock, and so reaches the caller.
        let run = AssertUnwindSafe(move || _ = queued.lock().map(|mut queued| queued.run_once()));
        self.cx.pool.spawn(|| _ = catch_unwind(run));
        if has_room { None } else { self.pop() }
    }

    /// The oldest task, once it has run.
    pub fn pop(&mut self) -> Option<T> {
        let oldest = self.under_way.pop_front()?;
        let mut oldest = oldest.lock().expect("a task does not panic");
        oldest.run_once();
        oldest.task.take()
    }

    fn make_room(&mut self) -> bool {
        let tasks = self.under_way.len() + 1;
        let (bytes, held_bytes) = (tasks as u64 * self.task_bytes, self.lease.bytes());
        self.cx.threads > 1
            && self.pushed_tasks > TASKS_RUN_ALONE
            && tasks <= TASKS_PER_THREAD * self.cx.threads
            && (bytes <= held_bytes
                || bytes <= self.cx.memory.share_with(Share::QueuedTasks, held_bytes)
                    && self.lease.try_resize(bytes))
    }
}

/// No task outlives the lease of its memory.
impl<T: Task> Drop for TaskQueue<T> {
    fn drop(&mut self) {
        for queued in &self.under_way {
            let _ = queued.lock().map(|mut queued| queued.task = None);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread::{self, ThreadId};

    use super::*;
    use crate::runtime::{context::Context, splitmix::split_mix};

    /// A number, and the threads that have run it.
    struct Numbered(u64, Vec<ThreadId>);

    impl Task for Numbered {
        fn run(&mut self) {
            thread::sleep(std::time::Duration::from_micros(split_mix(0, self.0) % 200));
            self.1.push(thread::current().id());
        }
    }

    /// Returns how many of the tasks other threads have run.
    fn run_in_order(tasks: u64, cx: &Compute) -> usize {
        let mut queue = TaskQueue::new(1 << 20, cx);
        let mut done: Vec<_> = (0..tasks).filter_map(|number| queue.push(Numbered(number, vec![]))).collect();
        done.extend(std::iter::from_fn(|| queue.pop()));
        assert!(done.iter().map(|task| (task.0, task.1.len())).eq((0..tasks).map(|number| (number, 1))));
        done.iter().filter(|task| task.1[0] != thread::current().id()).count()
    }

    #[test]
    fn only_a_long_stream_with_threads_and_memory_goes_to_the_pool() {
        assert!(run_in_order(500, &Context::for_test(3, 64 << 20)) > 0);
        assert_eq!(run_in_order(TASKS_RUN_ALONE as u64, &Context::for_test(3, 64 << 20)), 0);
        assert_eq!(run_in_order(50, &Context::for_test(1, 64 << 20)), 0);
        assert_eq!(run_in_order(50, &Context::for_test(3, 4 << 20)), 0);
    }

    #[test]
    fn all_threads_of_the_pool_can_wait_for_queues_at_once() {
        let cx = &Context::for_test(2, 64 << 20);
        cx.pool.broadcast(|_| run_in_order(50, cx));
        assert_eq!(cx.memory.leased_bytes(), 0);
    }
}
