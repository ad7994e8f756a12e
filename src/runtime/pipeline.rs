//! Pieces are handed out in order, worked on by any thread, and collected in order.
//!
//! No thread coordinates. The worker that finishes the next piece in order collects it, and any finished pieces after it.
//! The collector can queue work that needs no order, such as a write at a known position, as a [`Chore`] for any worker.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::ControlFlow,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use crate::{Result, runtime::context::Context};

/// How many pieces may be in flight for each worker, so that a slow one does not hold the others up.
pub(crate) const PIECES_PER_WORKER: usize = 3;

/// A task that any worker may run, in any order.
pub(crate) type Chore = Box<dyn FnOnce() -> Result<()> + Send>;

struct PipelineState<D> {
    /// Pieces that are handed out and not yet collected.
    in_flight: usize,
    next_to_collect: u64,
    /// `Ok(None)` follows the last piece.
    ready: BTreeMap<u64, Result<Option<D>>>,
    collecting: bool,
    chores: VecDeque<Chore>,
    outcome: Option<Result<()>>,
}

struct SharedState<D> {
    state: Mutex<PipelineState<D>>,
    changed: Condvar,
}

struct PieceSource<F> {
    /// This is gone after the last piece, or after a failure.
    next_piece: Option<F>,
    next_number: u64,
}

impl<F> PieceSource<F> {
    /// The next piece, with its number.
    fn take<P>(&mut self, cx: &Context) -> (u64, Result<Option<P>>)
    where
        F: FnMut() -> Result<Option<P>>,
    {
        let piece = self.next_piece.as_mut().map_or(Ok(None), |next| cx.check().and_then(|()| next()));
        if !matches!(piece, Ok(Some(_))) {
            self.next_piece = None;
        }
        let number = self.next_number;
        self.next_number += 1;
        (number, piece)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wakes the others when a worker leaves, and ends the run if that is by a panic.
struct WakeOnExit<'a, D>(&'a SharedState<D>);

impl<D> Drop for WakeOnExit<'_, D> {
    fn drop(&mut self) {
        lock(&self.0.state).outcome.get_or_insert(Ok(()));
        self.0.changed.notify_all();
    }
}

/// Runs until `source` has no more, `collect` breaks off, or anything fails. Failures count in the order of
/// their pieces. Each of the `workers` calls `new_worker` once, for the function that works on a piece.
pub(crate) fn run<P, D: Send, W: FnMut(P) -> Result<D>>(
    workers: usize,
    cx: &Context,
    source: impl FnMut() -> Result<Option<P>> + Send,
    new_worker: impl Fn() -> W + Sync,
    collect: impl FnMut(D, &mut Vec<Chore>) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let state = PipelineState {
        in_flight: 0,
        next_to_collect: 0,
        ready: BTreeMap::new(),
        collecting: false,
        chores: VecDeque::new(),
        outcome: None,
    };
    let shared = SharedState { state: Mutex::new(state), changed: Condvar::new() };
    let source = Mutex::new(PieceSource { next_piece: Some(source), next_number: 0 });
    let collect = Mutex::new(collect);
    let started_workers = AtomicUsize::new(0);
    let serve = || {
        started_workers.fetch_add(1, Ordering::Relaxed);
        let _wake_others = WakeOnExit(&shared);
        let mut work = new_worker();
        while shared.wait_for_turn(workers * PIECES_PER_WORKER) {
            let (number, piece) = lock(&source).take(cx);
            let done = piece.and_then(|piece| piece.map(&mut work).transpose());
            if done.is_err() {
                // The worker may hold half a piece, and must not get another.
                lock(&source).next_piece = None;
            }
            shared.submit(number, done, &collect);
            // The workers occupy the pool, so they run what a compressed input or output has queued there. Until all have
            // started, they could find another worker in that queue.
            while started_workers.load(Ordering::Relaxed) == workers
                && rayon::yield_now() == Some(rayon::Yield::Executed)
            {}
        }
    };
    cx.pool.run_on(workers, serve);
    lock(&shared.state).outcome.take().unwrap_or(Ok(()))
}

impl<D> SharedState<D> {
    /// Does chores until another piece may be taken. Returns false once the run is over.
    fn wait_for_turn(&self, most_in_flight: usize) -> bool {
        let mut state = lock(&self.state);
        loop {
            if let Some(chore) = state.chores.pop_front() {
                drop(state);
                let result = chore();
                state = lock(&self.state);
                if result.is_err() {
                    state.outcome = Some(result);
                }
            } else if state.outcome.is_some() {
                return false;
            } else if state.in_flight < most_in_flight {
                state.in_flight += 1;
                return true;
            } else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Stores a finished piece. Then it collects all that are next in order, unless another worker is doing so.
    fn submit(
        &self,
        number: u64,
        done: Result<Option<D>>,
        collect: &Mutex<impl FnMut(D, &mut Vec<Chore>) -> Result<ControlFlow<()>>>,
    ) {
        let mut state = lock(&self.state);
        state.ready.insert(number, done);
        if std::mem::replace(&mut state.collecting, true) {
            return;
        }
        while let (None, next_to_collect) = (&state.outcome, state.next_to_collect)
            && let Some(done) = state.ready.remove(&next_to_collect)
        {
            drop(state);
            let mut chores = vec![];
            let flow = done.and_then(|done| match done {
                Some(done) => lock(collect)(done, &mut chores),
                None => Ok(ControlFlow::Break(())),
            });
            state = lock(&self.state);
            state.next_to_collect += 1;
            state.in_flight -= 1;
            state.chores.extend(chores);
            if !matches!(flow, Ok(ControlFlow::Continue(()))) {
                state.outcome.get_or_insert(flow.map(drop));
            }
            self.changed.notify_one();
        }
        state.collecting = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn pieces_come_back_in_order_up_to_the_first_failure() {
        let (mut pieces, mut collected) = (0..500u64, vec![]);
        let work = |piece: u64| {
            std::thread::sleep(std::time::Duration::from_micros(
                crate::runtime::splitmix::split_mix(0, piece) % 200,
            ));
            if piece < 400 { Ok(piece) } else { Err(Error::input(piece.to_string())) }
        };
        let collect = |piece, _: &mut _| {
            collected.push(piece);
            Ok(ControlFlow::Continue(()))
        };
        let result = run(5, &Context::for_test(5, 1 << 20), || Ok(pieces.next()), || work, collect);
        assert_eq!(result.unwrap_err().to_string(), "400");
        assert!(collected.into_iter().eq(0..400));
    }

    #[test]
    fn a_worker_that_has_failed_gets_no_more() {
        let mut pieces = 0..500;
        let new_worker = || {
            let mut has_failed = false;
            move |piece: u64| {
                assert!(!has_failed);
                has_failed = piece > 0;
                std::thread::sleep(std::time::Duration::from_millis(if has_failed { 0 } else { 30 }));
                if has_failed { Err(Error::input("bad")) } else { Ok(()) }
            }
        };
        let collect = |(), _: &mut _| Ok(ControlFlow::Continue(()));
        assert!(run(2, &Context::for_test(2, 1 << 20), || Ok(pieces.next()), new_worker, collect).is_err());
    }

    #[test]
    fn the_last_chore_can_fail_the_run() {
        let mut pieces = 0..9;
        let collect = |piece, chores: &mut Vec<Chore>| {
            chores.push(Box::new(move || if piece == 8 { Err(Error::input("full")) } else { Ok(()) }));
            Ok(ControlFlow::Continue(()))
        };
        assert!(run(3, &Context::for_test(3, 1 << 20), || Ok(pieces.next()), || Ok, collect).is_err());
    }
}
