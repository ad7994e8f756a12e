//! The processes that share a job. A process on its own is a team of one, so jobs have one code path.
//!
//! Every collective call starts by gathering each rank's status. A rank that fails returns up to [`Team::end_together`],
//! which sends its error to whichever collective call the others wait in. So all ranks end with one error, and none hangs.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result, runtime::error::SentError};

/// Carries bytes between ranks. One thread of a rank calls it at a time.
pub(crate) trait Link: Send + Sync {
    fn rank(&self) -> usize;
    fn ranks(&self) -> usize;
    /// Every rank's bytes, in rank order.
    fn all_gather(&self, mine: &[u8]) -> Vec<Vec<u8>>;
    /// Sends to and receives from other ranks, all at once. Messages between two ranks keep their order.
    fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]);
}

#[derive(Clone)]
pub(crate) struct Team {
    link: Option<Arc<dyn Link>>,
    all_know_of_failure: Arc<AtomicBool>,
}

/// What a rank sends in a collective call: a value, or an error.
type Status<T> = Result<T, SentError>;

impl Team {
    pub fn new(link: Option<Arc<dyn Link>>) -> Self {
        Self { link, all_know_of_failure: Arc::default() }
    }

    /// Whether the job was started as a shared one, even with a single rank.
    pub fn is_shared(&self) -> bool {
        self.link.is_some()
    }

    pub fn rank(&self) -> usize {
        self.link.as_ref().map_or(0, |link| link.rank())
    }

    pub fn ranks(&self) -> usize {
        self.link.as_ref().map_or(1, |link| link.ranks())
    }

    /// Rank 0 does what only one may do: it creates, renames and prints.
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// The part of `0..total` that `rank` owns.
    pub fn part(&self, rank: usize, total: u64) -> Range<u64> {
        let cut = |rank: usize| (u128::from(total) * rank as u128 / self.ranks() as u128) as u64;
        cut(rank)..cut(rank + 1)
    }

    /// Waits for all ranks, and returns each one's value in rank order; or the first error that any sends.
    pub fn all_gather<T: Serialize + DeserializeOwned>(&self, mine: Result<T>) -> Result<Vec<T>> {
        let Some(link) = &self.link else { return Ok(vec![mine?]) };
        let status: Status<T> = mine.map_err(Error::into_sent);
        let all = link.all_gather(&serde_json::to_vec(&status).expect("plain data serialises"));
        // Errors first: a rank that has failed may be in another call than the others, with another `T`.
        let failure = all.iter().find_map(|bytes| serde_json::from_slice::<Status<()>>(bytes).ok()?.err());
        if let Some(error) = failure {
            self.all_know_of_failure.store(true, Ordering::Relaxed);
            return Err(Error::from_sent(error));
        }
        let value = |bytes: &Vec<u8>| serde_json::from_slice::<Status<T>>(bytes).ok()?.ok();
        all.iter().map(value).collect::<Option<_>>().ok_or_else(|| {
            self.all_know_of_failure.store(true, Ordering::Relaxed);
            Error::options("the ranks are out of step; start every rank with the same program and options")
        })
    }

    /// Waits for all ranks, and fails if any has failed.
    pub fn barrier(&self) -> Result<()> {
        self.all_gather(Ok(())).map(drop)
    }

    /// The XOR of all ranks' numbers, which is how shares of a checksum combine.
    pub fn xor(&self, mine: u64) -> Result<u64> {
        Ok(self.all_gather(Ok(mine))?.into_iter().fold(0, |all, share| all ^ share))
    }

    /// Rank 0 alone runs `job`, and every rank gets its result.
    pub fn by_leader<T: Serialize + DeserializeOwned>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let mine = if self.is_leader() { job().map(|value| vec![value]) } else { Ok(vec![]) };
        Ok(self.all_gather(mine)?.swap_remove(0).swap_remove(0))
    }

    /// See [`Link::exchange`].
    pub fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]) -> Result<()> {
        self.barrier()?;
        if let Some(link) = &self.link {
            link.exchange(outgoing, incoming);
        }
        Ok(())
    }

    /// Ends a stretch of shared work: all ranks succeed, or all fail with the same error.
    /// The team can work on afterwards.
    pub fn end_together<T>(&self, result: Result<T>) -> Result<T> {
        let result = match result {
            Ok(value) => self.barrier().map(|()| value),
            Err(error) if self.all_know_of_failure.load(Ordering::Relaxed) => Err(error),
            Err(error) => Err(self.all_gather::<()>(Err(error)).expect_err("this rank sent an error")),
        };
        // An error that passes through an outer `end_together` too is shared again, by all ranks alike.
        self.all_know_of_failure.store(false, Ordering::Relaxed);
        result
    }
}

#[cfg(test)]
pub(crate) use threads::on_threads;

#[cfg(test)]
mod threads;
