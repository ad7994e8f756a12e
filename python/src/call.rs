//! Calls into the library, without the GIL.
//!
//! Python handles signals only on its main thread. A job that asks its monitor on the caller's thread whether to stop
//! looks for Ctrl-C then. Any other gets a thread of its own, while the caller's thread looks for Ctrl-C, and passes on
//! progress and warnings.

use std::{
    cell::RefCell,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use gigalife::{Message, Monitor, Progress};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::{errors, wording::Api};

/// How often the caller's thread checks for Ctrl-C, progress and warnings.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The job's thread gets as much stack as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A function of what is done, the total, the unit, the generation and the population.
pub type OnProgress<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

/// Holds what a job reports until the caller's thread takes it. It serves one call at a time.
pub struct BufferedMonitor {
    /// The part of the package that messages are worded for.
    api: Api,
    stop: AtomicBool,
    progress: Mutex<Option<Progress>>,
    warnings: Mutex<Vec<Message>>,
}

/// A job that runs on the caller's thread.
struct DirectCall {
    monitor: Arc<BufferedMonitor>,
    last_poll: Instant,
    /// What a signal handler or a warning has raised.
    exception: Option<PyErr>,
}

thread_local! {
    static DIRECT_CALL: RefCell<Option<DirectCall>> = const { RefCell::new(None) };
}

/// Looks for Ctrl-C and passes on warnings, if this thread is in a direct call and that is due.
fn poll_direct_call() {
    let is_due =
        |call: &mut DirectCall| call.exception.is_none() && call.last_poll.elapsed() >= POLL_INTERVAL;
    // It is taken out meanwhile, since a signal handler may make a call of its own.
    let Some(mut call) = DIRECT_CALL.with_borrow_mut(|call| call.take_if(is_due)) else { return };
    call.exception = Python::attach(|py| call.monitor.poll(py, None)).err();
    call.monitor.stop.store(call.exception.is_some(), Ordering::Relaxed);
    call.last_poll = Instant::now();
    DIRECT_CALL.set(Some(call));
}

impl Monitor for BufferedMonitor {
    fn progress(&self, progress: Progress) {
        *locked(&self.progress) = Some(progress);
    }

    fn warning_message(&self, message: &Message) {
        locked(&self.warnings).push(message.clone());
    }

    fn stop_requested(&self) -> bool {
        poll_direct_call();
        self.stop.load(Ordering::Relaxed)
    }
}

impl BufferedMonitor {
    pub fn new(api: Api) -> Self {
        Self { api, stop: AtomicBool::new(false), progress: Mutex::default(), warnings: Mutex::default() }
    }

    /// Runs a job that waits for no file or pipe, and spares it the cost of a thread unless it shows its progress.
    pub fn computing_call<T: Send>(
        self: &Arc<Self>,
        py: Python<'_>,
        on_progress: OnProgress,
        job: impl FnOnce() -> gigalife::Result<T> + Send,
    ) -> PyResult<T> {
        if on_progress.is_some() {
            return self.long_call(py, on_progress, job);
        }
        DIRECT_CALL.set(Some(DirectCall {
            monitor: self.clone(),
            last_poll: Instant::now(),
            exception: None,
        }));
        let outcome = py.detach(|| panic::catch_unwind(AssertUnwindSafe(job)));
        self.finish(py, None, outcome, DIRECT_CALL.take().and_then(|call| call.exception))
    }

    /// Runs any job. An exception from a signal handler, a warning or `on_progress` stops it, and is raised then.
    pub fn long_call<T: Send>(
        &self,
        py: Python<'_>,
        on_progress: OnProgress,
        job: impl FnOnce() -> gigalife::Result<T> + Send,
    ) -> PyResult<T> {
        thread::scope(|scope| {
            let (running, mut ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _running = running;
                job()
            })?;
            let mut watched = Ok(());
            while watched.is_ok() && !has_ended(py, &mut ended) {
                watched = self.poll(py, on_progress);
            }
            self.stop.store(watched.is_err(), Ordering::Relaxed);
            let outcome = py.detach(|| worker.join());
            self.finish(py, on_progress, outcome, watched.err())
        })
    }

    fn poll(&self, py: Python<'_>, on_progress: OnProgress) -> PyResult<()> {
        py.check_signals()?;
        self.deliver(py, on_progress)
    }

    /// The result of a job that has ended, or else the `exception` that has stopped it.
    fn finish<T>(
        &self,
        py: Python<'_>,
        on_progress: OnProgress,
        outcome: thread::Result<gigalife::Result<T>>,
        exception: Option<PyErr>,
    ) -> PyResult<T> {
        self.stop.store(false, Ordering::Relaxed);
        if let Some(exception) = exception {
            // The job's own message says what it has saved.
            if let Ok(Err(error)) = &outcome {
                exception.add_note(py, error.message().worded(&self.api))?;
            }
            locked(&self.progress).take();
            return Err(exception);
        }
        self.deliver(py, on_progress)?;
        let result =
            outcome.map_err(|_| PyRuntimeError::new_err("gigalife has met a bug of its own; see stderr"))?;
        result.map_err(|error| errors::exception(&error, self.api))
    }

    /// Passes the waiting warnings and progress on to Python.
    fn deliver(&self, py: Python<'_>, on_progress: OnProgress) -> PyResult<()> {
        let progress = locked(&self.progress).take();
        let warnings = mem::take(&mut *locked(&self.warnings));
        for warning in warnings {
            errors::warn(py, &warning, self.api)?;
        }
        if let Some((on_progress, progress)) = on_progress.zip(progress) {
            let Progress { done, total, unit, generation, population, .. } = progress;
            on_progress.call1((done, total, unit, generation, population))?;
        }
        Ok(())
    }
}

/// Waits for the job to end, for at most [`POLL_INTERVAL`].
fn has_ended(py: Python<'_>, ended: &mut mpsc::Receiver<()>) -> bool {
    py.detach(move || ended.recv_timeout(POLL_INTERVAL)) != Err(RecvTimeoutError::Timeout)
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
