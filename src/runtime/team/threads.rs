//! Threads as ranks, to test shared jobs without MPI.

use std::{
    io::ErrorKind::StorageFull,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use super::{Link, Team};
use crate::{Error, ErrorKind};

struct Channels {
    rank: usize,
    to: Vec<mpsc::Sender<Vec<u8>>>,
    from: Vec<Mutex<mpsc::Receiver<Vec<u8>>>>,
}

impl Channels {
    fn receive(&self, rank: usize) -> Vec<u8> {
        self.from[rank]
            .lock()
            .unwrap()
            .recv_timeout(Duration::from_secs(120))
            .expect("a rank has left or hangs")
    }
}

impl Link for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.to.len()
    }

    fn all_gather(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        for to in &self.to {
            to.send(mine.to_vec()).unwrap();
        }
        (0..self.ranks()).map(|rank| self.receive(rank)).collect()
    }

    fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]) {
        for (rank, bytes) in outgoing {
            self.to[*rank].send(bytes.to_vec()).unwrap();
        }
        for (rank, bytes) in incoming {
            bytes.copy_from_slice(&self.receive(*rank));
        }
    }
}

/// Runs `job` once for each of `ranks` ranks, and returns the results in rank order.
pub(crate) fn on_threads<T: Send>(ranks: usize, job: impl Fn(Arc<dyn Link>) -> T + Sync) -> Vec<T> {
    let mut links: Vec<_> = (0..ranks).map(|rank| Channels { rank, to: vec![], from: vec![] }).collect();
    for (sender, receiver) in (0..ranks * ranks).map(|pair| (pair / ranks, pair % ranks)) {
        let (to, from) = mpsc::channel();
        links[sender].to.push(to);
        links[receiver].from.push(from.into());
    }
    std::thread::scope(|scope| {
        let threads: Vec<_> = links.into_iter().map(|link| scope.spawn(|| job(Arc::new(link)))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn one_failure_ends_every_rank_with_its_error() {
    let results = on_threads(3, |link| {
        let team = Team::new(Some(link));
        assert_eq!(team.all_gather(Ok(team.rank())).unwrap(), [0, 1, 2]);
        let work = || {
            if team.rank() == 2 {
                Err(Error::limit("full").lacking(StorageFull))
            } else {
                team.by_leader(|| Ok("fine".to_owned()))
            }
        };
        team.end_together(team.end_together(work()))
            .map_err(|error| (error.kind(), error.io_kind(), error.to_string()))
    });
    assert_eq!(results, [0; 3].map(|_| Err((ErrorKind::Limit, Some(StorageFull), "full".to_owned()))));
}
