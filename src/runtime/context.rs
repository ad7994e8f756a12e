//! A job's [`Resources`], made ready for use.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    sync::Arc,
    time::Instant,
};

use crate::{
    Error, ErrorKind, IoMode, Kernel, Resources, Result, Setting,
    runtime::{
        compute::Compute,
        guard::Guard,
        memory::{Budget, Process},
        message::message,
        paths,
        pool::Pool,
        scratch::Scratch,
        storage::{Disk, Storage},
        team::Team,
    },
    simd::Isa,
};

/// What a job may compute with, and how it reaches files and other ranks. Clones share the budget, the pool and the team.
#[derive(Clone)]
pub(crate) struct Context {
    compute: Compute,
    pub io: IoMode,
    pub storage: Arc<dyn Storage>,
    pub team: Team,
    pub guard: Guard,
}

/// A context serves wherever a [`Compute`] is asked for.
impl Deref for Context {
    type Target = Compute;

    fn deref(&self) -> &Compute {
        &self.compute
    }
}

impl DerefMut for Context {
    fn deref_mut(&mut self) -> &mut Compute {
        &mut self.compute
    }
}

impl Context {
    /// `output` is the job's output, which decides the default scratch folder.
    /// All ranks of a shared job get one, or none does.
    pub fn new(resources: &Resources, output: Option<&Path>) -> Result<Self> {
        let team = Team::new(resources.link.clone());
        team.end_together(Self::for_rank(resources, output, team.clone()))
    }

    /// The same for a job that ranks cannot share, which messages call `what`.
    pub fn alone(resources: &Resources, output: Option<&Path>, what: &str) -> Result<Self> {
        if resources.link.is_some() {
            return Err(Error::options(format!(
                "ranks cannot share {what}; they can share life::run, life::sweep and coins::solve"
            )));
        }
        Self::new(resources, output)
    }

    /// A context for a part of the job that this process does on its own, with `threads` threads and with
    /// `memory_bytes` that the caller has leased. It reports no progress.
    pub fn for_part(&self, threads: usize, memory_bytes: u64) -> Result<Self> {
        let pool = Pool::started(threads)?;
        let memory = self.memory.part(memory_bytes);
        let compute = Compute { threads, pool, memory, tells_progress: false, ..self.compute.clone() };
        Ok(Self { compute, team: Team::new(None), ..self.clone() })
    }

    fn for_rank(resources: &Resources, output: Option<&Path>, team: Team) -> Result<Self> {
        if resources.threads == 0 {
            return Err(Error::options(message!(Setting::Threads, " must be at least 1")));
        }
        let process = if resources.link.is_some() { Process::MpiRank } else { Process::Alone };
        let (memory, threads) = Budget::for_job(resources.memory_bytes, resources.threads, process)?;
        let scratch = match &resources.scratch {
            Some(folder) if folder.is_dir() => folder.clone(),
            Some(folder) => {
                let message = message!(Setting::Scratch.named(folder.display()), " is not a folder");
                return Err(Error::new(ErrorKind::Io, message));
            }
            None => output.and_then(paths::folder_of_file).unwrap_or_else(std::env::temp_dir),
        };
        let io = match resources.io {
            IoMode::Auto if !resources.allow_mapping => IoMode::Stream,
            io => io,
        };
        let storage: Arc<dyn Storage> = Arc::new(Disk);
        let compute = Compute {
            threads,
            pool: Pool::started(threads)?,
            scratch: Scratch::in_folder(&scratch, io, storage.clone()),
            monitor: resources.monitor.clone(),
            ..Compute::new(resources.kernel.isa().ok_or_else(|| missing_kernel(resources.kernel))?, memory)
        };
        Ok(Self { compute, io, storage, team, guard: Guard::default() })
    }

    pub fn guarded_by(&self, guard: Guard) -> Self {
        Self { guard, ..self.clone() }
    }

    /// The same, but [`check`](Compute::check) also fails from `deadline` on.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        let mut timed = self.clone();
        timed.deadline = deadline;
        timed
    }

    /// The same, but [`check`](Compute::check) never fails: for saving a job that has been stopped.
    pub fn unstoppable(&self) -> Self {
        let mut unstoppable = self.until(None);
        unstoppable.is_stoppable = false;
        unstoppable
    }
}

fn missing_kernel(kernel: Kernel) -> Error {
    let names: Vec<_> = Isa::detected().into_iter().map(|isa| Kernel::of(isa).to_string()).collect();
    Error::options(message!(
        "this CPU cannot run ",
        Setting::Kernel.named(kernel),
        "; it has ",
        names.join(", ")
    ))
}

#[cfg(test)]
impl Context {
    /// A context with `threads` threads, and exactly `memory_bytes` to lease.
    pub fn for_test(threads: usize, memory_bytes: u64) -> Self {
        let resources =
            Resources { threads, memory_bytes: 1 << 30, allow_mapping: true, ..Resources::default() };
        let mut cx = Self::new(&resources, None).unwrap();
        cx.memory = Budget::exactly(memory_bytes);
        cx
    }

    /// Sends all changes to disks through `storage`, those to scratch too.
    pub fn set_storage(&mut self, storage: Arc<dyn Storage>) {
        self.scratch = Scratch::in_folder(self.scratch.folder(), self.io, storage.clone());
        self.storage = storage;
    }
}
