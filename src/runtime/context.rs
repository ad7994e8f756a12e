//! A job's [`Resources`], made ready for use.
//!
//! To start threads and to read the limits of cgroups takes far longer than a small job does. So one that may be small
//! gets a context that works on the caller's thread, and [grows](Context::grow) once the job turns out to be large.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    sync::Arc,
    time::Instant,
};

use crate::{
    Error, ErrorKind, IoMode, Kernel, Monitor, Resources, Result, Setting,
    runtime::{
        compute::Compute,
        guard::Guard,
        limits,
        memory::{Budget, Process},
        message::message,
        paths,
        pool::Pool,
        resources::default_memory_bytes,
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
    pub compression_level: Option<u32>,
    pub storage: Arc<dyn Storage>,
    pub team: Team,
    pub guard: Guard,
    /// This is `None` once it has grown.
    later_threads: Option<LaterThreads>,
}

/// The threads that a context starts when it grows. Its clones share them.
#[derive(Clone)]
struct LaterThreads {
    /// This is `None` for the default.
    most: Option<usize>,
    pool: Pool,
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
    /// `output` is the job's output, which decides the default scratch folder. For a job that `may_be_small` it has yet
    /// to [grow](Self::grow). All ranks of a shared job get one, or none does.
    pub fn small_if(may_be_small: bool, resources: &Resources, output: Option<&Path>) -> Result<Self> {
        let team = Team::new(resources.link.clone());
        let is_small = may_be_small && !team.is_shared();
        team.end_together(Self::for_rank(is_small, resources, output, team.clone()))
    }

    /// A context for a job that ranks cannot share, which messages call `what`.
    pub fn alone(resources: &Resources, output: Option<&Path>, what: &str) -> Result<Self> {
        Self::alone_and_small_if(false, resources, output, what)
    }

    /// The same, but for a job that `may_be_small` it has yet to [grow](Self::grow).
    pub fn alone_and_small_if(
        may_be_small: bool,
        resources: &Resources,
        output: Option<&Path>,
        what: &str,
    ) -> Result<Self> {
        if resources.link.is_some() {
            return Err(Error::options(format!(
                "ranks cannot share {what}; they can share life::run, life::sweep, life::search and coins::solve"
            )));
        }
        Self::small_if(may_be_small, resources, output)
    }

    /// Whether it has yet to [grow](Self::grow).
    pub fn is_small(&self) -> bool {
        self.later_threads.is_some()
    }

    /// Takes all the memory and threads that the job may use.
    pub fn grow(&mut self) -> Result<()> {
        let Some(LaterThreads { most, pool }) = &self.later_threads else { return Ok(()) };
        self.memory.grow();
        let threads = most.unwrap_or_else(limits::cores).min(self.memory.affordable_threads());
        self.compute.pool = pool.started_with(threads)?;
        self.compute.pool.monitor = self.monitor.clone();
        self.threads = threads;
        self.later_threads = None;
        Ok(())
    }

    pub fn set_monitor(&mut self, monitor: Option<Arc<dyn Monitor>>) {
        self.pool.monitor.clone_from(&monitor);
        self.monitor = monitor;
    }

    /// A context for a part of the job that this process does on its own, with `threads` threads and with
    /// `memory_bytes` that the caller has leased. It reports no progress.
    pub fn for_part(&self, threads: usize, memory_bytes: u64) -> Result<Self> {
        // A lone thread is the caller's, and seldom needs another.
        let pool = if threads == 1 { Pool::new(1) } else { Pool::started(threads)? };
        let memory = self.memory.part(memory_bytes);
        let compute = Compute { threads, pool, memory, tells_progress: false, ..self.compute.clone() };
        Ok(Self { compute, team: Team::new(None), later_threads: None, ..self.clone() })
    }

    fn for_rank(is_small: bool, resources: &Resources, output: Option<&Path>, team: Team) -> Result<Self> {
        if resources.threads == 0 {
            return Err(Error::options(message!(Setting::Threads, " must be at least 1")));
        }
        let process = if resources.link.is_some() { Process::MpiRank } else { Process::Alone };
        let most_threads = match resources.has_default_threads() {
            true if is_small => None,
            true => Some(limits::cores()),
            false => Some(resources.threads),
        };
        let threads = most_threads.unwrap_or(resources.threads);
        let memory = match resources.has_default_memory() {
            true if is_small => Budget::least_until_grown(threads),
            true => Budget::for_job(default_memory_bytes(), threads, process)?.0,
            false => Budget::for_job(resources.memory_bytes, threads, process)?.0,
        };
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
            scratch: Scratch::in_folder(&scratch, io, storage.clone()),
            ..Compute::new(resources.kernel.isa().ok_or_else(|| missing_kernel(resources.kernel))?, memory)
        };
        let compression_level = resources.compression_level;
        let later_threads = Some(LaterThreads { most: most_threads, pool: Pool::new(threads) });
        let mut cx =
            Self { compute, io, compression_level, storage, team, guard: Guard::default(), later_threads };
        cx.set_monitor(resources.monitor.clone());
        if !is_small {
            cx.grow()?;
        }
        Ok(cx)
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
    /// A context that has grown.
    pub fn new(resources: &Resources, output: Option<&Path>) -> Result<Self> {
        Self::small_if(false, resources, output)
    }

    /// A context with `threads` threads, and exactly `memory_bytes` to lease.
    pub fn for_test(threads: usize, memory_bytes: u64) -> Self {
        let resources =
            Resources { threads, memory_bytes: 1 << 30, allow_mapping: true, ..Resources::detected() };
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
