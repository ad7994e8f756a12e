//! MPI as the link between the ranks of a shared job.

use std::sync::{Arc, Mutex, MutexGuard};

use mpi::{
    Count, Threading,
    datatype::PartitionMut,
    environment::Universe,
    request::{self, Request},
    topology::SimpleCommunicator,
    traits::{Communicator, CommunicatorCollectives, Destination, Source},
};

use crate::{Error, ErrorKind, Resources, Result, runtime::team::Link};

/// MPI counts bytes in 32 bits.
const MOST_MESSAGE_BYTES: usize = 1 << 30;

/// This process's place among the ranks that an MPI launcher has started. MPI ends when this and all
/// [`Resources`] that it has shared are dropped.
#[derive(Clone)]
pub struct Cluster(Arc<Mpi>);

struct Mpi {
    rank: usize,
    ranks: usize,
    /// Its lock keeps two threads from calling MPI at once.
    universe: Mutex<Universe>,
}

impl Cluster {
    /// Starts MPI. A process can do so only once.
    pub fn join() -> Result<Self> {
        let failed = |cause: &str| Error::new(ErrorKind::Io, format!("cannot start MPI: {cause}"));
        let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
            .ok_or_else(|| failed("it has been started before"))?;
        if threading < Threading::Serialized {
            return Err(failed("this MPI library does not support threads"));
        }
        let (rank, ranks) = (universe.world().rank() as usize, universe.world().size() as usize);
        if let (1, Some((variable, launched @ 2..))) = (ranks, launched_ranks()) {
            return Err(failed(&format!(
                "the launcher has started {launched} ranks ({variable}), but this one is in a world of its own, and \
                 each would do the whole job"
            ))
            .and("use the launcher of the MPI library that gigalife was built with, or srun with its pmix plugin"));
        }
        Ok(Self(Arc::new(Mpi { rank, ranks, universe: universe.into() })))
    }

    /// This process's number, from 0. Rank 0 hears every warning, so the others need print nothing.
    pub fn rank(&self) -> usize {
        self.0.rank
    }

    /// Makes each job that runs with `resources` a shared one. Every rank must then run the same jobs.
    pub fn share(&self, resources: &mut Resources) {
        resources.link = Some(self.0.clone());
    }
}

/// How many ranks the launcher has started, and the variable that says so: Open MPI's, MPICH's or srun's. A launcher
/// may run inside an srun, so its own variable comes first.
fn launched_ranks() -> Option<(&'static str, usize)> {
    let read = |variable| Some((variable, std::env::var(variable).ok()?.parse().ok()?));
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"].into_iter().find_map(read)
}

impl Mpi {
    fn world(&self) -> (MutexGuard<'_, Universe>, SimpleCommunicator) {
        (self.universe.lock().expect("MPI does not panic"), SimpleCommunicator::world())
    }
}

impl Link for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn all_gather(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        let (_turn, world) = self.world();
        let mut lens = vec![0; self.ranks];
        world.all_gather_into(&(mine.len() as Count), &mut lens[..]);
        let starts: Vec<Count> =
            lens.iter().scan(0, |end, len| Some(std::mem::replace(end, *end + len))).collect();
        let mut all = vec![0u8; lens.iter().sum::<Count>() as usize];
        world.all_gather_varcount_into(mine, &mut PartitionMut::new(&mut all[..], &lens[..], &starts[..]));
        starts
            .iter()
            .zip(&lens)
            .map(|(&start, &len)| all[start as usize..][..len as usize].to_vec())
            .collect()
    }

    fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]) {
        let (_turn, world) = self.world();
        request::scope(|scope| {
            let mut requests: Vec<Request<[u8], _>> = vec![];
            for (rank, bytes) in incoming {
                let from = world.process_at_rank(*rank as i32);
                requests.extend(
                    bytes
                        .chunks_mut(MOST_MESSAGE_BYTES)
                        .map(|piece| from.immediate_receive_into(scope, piece)),
                );
            }
            for (rank, bytes) in outgoing {
                let to = world.process_at_rank(*rank as i32);
                requests
                    .extend(bytes.chunks(MOST_MESSAGE_BYTES).map(|piece| to.immediate_send(scope, piece)));
            }
            requests.into_iter().for_each(Request::wait_without_status);
        });
    }
}
