//! A job's [`Resources`], made ready for use.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use crate::{
    Error, ErrorKind, IoMode, Kernel, Message, Monitor, Progress, Resources, Result, Setting,
    guard::Guard,
    memory::{Budget, Process},
    message::message,
    paths,
    pool::Pool,
    simd::Isa,
    storage::{Disk, Storage},
    team::Team,
};

/// Everything that a part of a job may draw on. Clones share the budget, the pool and the team.
#[derive(Clone)]
pub(crate) struct Context {
    pub threads: usize,
    pub pool: Pool,
    pub memory: Budget,
    pub io: IoMode,
    pub isa: Isa,
    pub scratch: PathBuf,
    pub storage: Arc<dyn Storage>,
    pub team: Team,
    pub guard: Guard,
    /// With a seed, the algorithm and depth of each pass over a bounded board are drawn at random.
    #[cfg(test)]
    pub algorithm_seed: Option<u64>,
    pub monitor: Option<Arc<dyn Monitor>>,
    tells_progress: bool,
    stoppable: bool,
    deadline: Option<Instant>,
}

impl Context {
    /// `output` is the job's output, which decides the default scratch folder.
    /// All ranks of a shared job get one, or none does.
    pub fn new(resources: &Resources, output: Option<&Path>) -> Result<Self> {
        let team = Team::new(resources.link.clone());
        team.conclude(Self::for_rank(resources, output, team.clone()))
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

    /// A context for a part of the job that this process does on its own, with so many of its `threads` and with
    /// `memory_bytes` that the caller has leased. It tells of no progress.
    pub fn for_part(&self, threads: usize, memory_bytes: u64) -> Result<Self> {
        Ok(Self {
            threads,
            pool: Pool::new(threads)?,
            memory: self.memory.part(memory_bytes),
            team: Team::new(None),
            tells_progress: false,
            ..self.clone()
        })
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
        Ok(Self {
            threads,
            pool: Pool::new(threads)?,
            memory,
            io: resources.io,
            isa: resources.kernel.isa().ok_or_else(|| missing_kernel(resources.kernel))?,
            scratch,
            storage: Arc::new(Disk),
            team,
            guard: Guard::default(),
            #[cfg(test)]
            algorithm_seed: None,
            monitor: resources.monitor.clone(),
            tells_progress: true,
            stoppable: true,
            deadline: None,
        })
    }

    /// Fails if the job should stop. Every loop that can run long calls it, at least once a second.
    pub fn check(&self) -> Result<()> {
        if self.stoppable && self.monitor.as_ref().is_some_and(|monitor| monitor.stop_requested()) {
            Err(Error::new(ErrorKind::Interrupted, "interrupted"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::new(ErrorKind::TimeLimit, "the time limit ran out"))
        } else {
            Ok(())
        }
    }

    pub fn guarded_by(&self, guard: Guard) -> Self {
        Self { guard, ..self.clone() }
    }

    /// The same, but [`check`](Self::check) also fails from `deadline` on.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self.clone() }
    }

    /// The same, but [`check`](Self::check) never fails: for saving a job that has been stopped.
    pub fn unstoppable(&self) -> Self {
        Self { stoppable: false, deadline: None, ..self.clone() }
    }

    pub fn progress(&self, done: f64, total: Option<f64>, unit: &'static str) {
        self.report(Progress::new(done, total, unit));
    }

    pub fn report(&self, progress: Progress) {
        if let Some(monitor) = self.monitor.as_ref().filter(|_| self.tells_progress) {
            monitor.progress(progress);
        }
    }

    pub fn warn(&self, message: impl Into<Message>) {
        if let Some(monitor) = &self.monitor {
            monitor.warning_message(&message.into());
        }
    }

    pub fn bad_record(&self, error: &Error) {
        if let Some(monitor) = &self.monitor {
            monitor.bad_record(error);
        }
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
        let resources = Resources { threads, memory_bytes: 1 << 30, ..Resources::default() };
        Self { memory: Budget::exactly(memory_bytes), ..Self::new(&resources, None).unwrap() }
    }
}
