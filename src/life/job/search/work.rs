//! Shares the soups of a search among threads and ranks.

use std::{
    ops::ControlFlow,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use super::{
    recorder::Recorder,
    soups::{Piece, Position, Soups},
    tally::Tally,
    worker::{Orders, SearchWorker},
};
use crate::{
    Error, Result,
    life::job::{
        pieces::PieceSizes,
        workers::{WORKER_BYTES, lease_for_workers},
    },
    runtime::{context::Context, memory::Lease, pipeline},
};

const MOST_PIECE_SOUPS: u64 = if cfg!(test) { 7 } else { 1 << 16 };
/// Pieces shrink towards the end, so that all workers end together, but not below this.
const LAST_PIECE_SOUPS: u64 = 256;
/// The time between two meetings of the ranks, and the most by which a round is longer than the one before.
const ROUND_TIME: Duration = Duration::from_secs(4);
const MOST_ROUND_GROWTH: f64 = if cfg!(test) { 2.0 } else { 8.0 };

/// The workers of one process.
pub(super) struct Workers<'a> {
    orders: Orders<'a>,
    count: u64,
    /// Those that are not at work. They keep what they have learned from round to round.
    idle: Mutex<Vec<SearchWorker<'a>>>,
    sizes: PieceSizes,
    lease: Lease,
    cx: &'a Context,
}

impl<'a> Workers<'a> {
    pub fn new(orders: Orders<'a>, cx: &'a Context) -> Result<Self> {
        let lease = lease_for_workers("the soups of a search", cx)?;
        let count = (lease.bytes() / WORKER_BYTES).clamp(1, cx.threads as u64);
        Ok(Self {
            orders,
            count,
            idle: Mutex::default(),
            sizes: PieceSizes::new(1..=MOST_PIECE_SOUPS),
            lease,
            cx,
        })
    }

    /// Runs all soups that are left.
    pub fn run(&self, soups: &mut Soups, recorder: &mut Recorder) -> Result<()> {
        let (team, end) = (&self.cx.team, self.orders.search.end());
        if !team.is_shared() {
            return self.run_before(end, soups, |tally, end| recorder.take(tally, end));
        }
        let (mut next, mut round_soups) =
            team.by_leader(|| Ok((soups.position().next, team.ranks() as u64)))?;
        loop {
            let (began, count) = (Instant::now(), round_soups.min(end - next));
            let part = team.part(team.rank(), count);
            let mut own = Tally::default();
            soups.skip_to(next + part.start, self.cx)?;
            let keep = |tally, _| {
                own.add(tally);
                Ok(())
            };
            self.run_before(next + part.end, soups, keep)?;
            soups.skip_to(next + count, self.cx)?;
            let position = soups.position();
            let mut all = Tally::default();
            for (tally, other) in team.all_gather(Ok((own, position)))? {
                if other != position {
                    return Err(Error::input("the ranks have read different patterns"));
                }
                all.add(tally);
            }
            if position.next <= next {
                return Ok(());
            }
            next = position.next;
            round_soups = team.by_leader(|| {
                recorder.take(all, position)?;
                let growth = ROUND_TIME.div_duration_f64(began.elapsed()).min(MOST_ROUND_GROWTH);
                Ok(((count as f64 * growth) as u64).max(team.ranks() as u64))
            })?;
        }
    }

    /// Runs the next soups up to number `end` on all threads, and gives their objects to `collect` in order.
    fn run_before(
        &self,
        end: u64,
        soups: &mut Soups,
        mut collect: impl FnMut(Tally, Position) -> Result<()> + Send,
    ) -> Result<()> {
        let next_piece = || {
            let next = soups.position().next;
            let fair_share = (end.saturating_sub(next) / (2 * self.count)).max(LAST_PIECE_SOUPS);
            let piece = self.sizes.take(&mut (next..end.min(next.saturating_add(fair_share))));
            piece.map_or(Ok(None), |piece| soups.take_before(piece.end))
        };
        let new_worker = || |piece: Piece| Ok((self.run_piece(&piece)?, piece.end));
        let take = |(tally, end), _: &mut _| collect(tally, end).map(ControlFlow::Continue);
        pipeline::run(self.count as usize, self.cx, next_piece, new_worker, take)
    }

    fn run_piece(&self, piece: &Piece) -> Result<Tally> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().pop();
        let mut worker = match known {
            Some(worker) => worker,
            None => SearchWorker::new(self.orders, self.cx.for_part(1, self.lease.bytes() / self.count)?),
        };
        let began = Instant::now();
        let tally = worker.run(piece)?;
        self.sizes.note(piece.numbers.end - piece.numbers.start, began.elapsed());
        idle().push(worker);
        Ok(tally)
    }
}
