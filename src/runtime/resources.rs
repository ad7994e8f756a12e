//! What a job may use: threads, memory and scratch space, and the monitor that follows its progress.

use std::{fmt, path::PathBuf, sync::Arc};

use once_cell::race::OnceBox;

use crate::{
    Message, RustWording,
    runtime::{display::impl_names, limits, platform, team::Link},
    simd::{InstructionSet, Isa},
};

/// The instruction set that a job computes with.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this CPU has.
    #[default]
    Auto,
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2.
    Avx2,
    /// x86-64 with AVX-512 F and BW.
    Avx512,
    /// 64-bit Arm.
    Neon,
}
impl_names!(Kernel, "kernel");

impl Kernel {
    pub(crate) fn of(isa: Isa) -> Self {
        match isa.instruction_set() {
            InstructionSet::Portable => Self::Portable,
            InstructionSet::Neon => Self::Neon,
            InstructionSet::Avx2 => Self::Avx2,
            InstructionSet::Avx512 => Self::Avx512,
            #[cfg(test)]
            InstructionSet::Simulated512 => Self::Portable,
        }
    }

    /// `None` if this CPU does not have it.
    pub(crate) fn isa(self) -> Option<Isa> {
        Isa::detected().into_iter().rfind(|&isa| self == Self::Auto || self == Self::of(isa))
    }
}

/// How files are read. Pipes and compressed files are always read in sequence.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum IoMode {
    /// Plain reads or, with [`Resources::allow_mapping`], whichever is faster for the job.
    #[default]
    Auto,
    /// Memory-mapped windows. This installs a signal handler, as [`Resources::allow_mapping`] describes.
    Map,
    /// Plain reads.
    Stream,
}
impl_names!(IoMode, "way of reading");

/// What a job may use. No result depends on any of it.
///
/// [`default`](Self::default) reads no file, so its `threads` and `memory_bytes` are the machine's. If they stay as they
/// are, a job that is large enough to need them lowers them to what the process's cgroups allow. To compute with those
/// numbers yourself, start from [`detected`](Self::detected).
///
/// ```
/// let mut resources = gigalife::Resources::default();
/// resources.threads = 1;
/// resources.memory_bytes = 64 << 20;
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Resources {
    /// The most worker threads. By default, the cores that the process may use.
    pub threads: usize,
    /// A bound on peak resident memory, mapped pages and the program itself included. By default 1 GiB,
    /// or a quarter of the machine's or cgroup's memory if that is less.
    ///
    /// The bound does not count a host program's own data, and the library leaves the allocator's settings alone.
    /// glibc may keep freed blocks of up to 32 MiB each resident, so a host that needs a strict bound calls
    /// `mallopt(M_MMAP_THRESHOLD, 256 << 10)`, as the `gigalife` command does.
    pub memory_bytes: u64,
    /// How files are read.
    pub io: IoMode,
    /// Whether [`IoMode::Auto`] may map files, which reads large files of coins faster. By default it may not.
    ///
    /// The first mapping installs a SIGBUS handler for the rest of the process's life, so that a file that shrinks is an
    /// error and no crash. The handler passes every other SIGBUS to the one that was there before.
    pub allow_mapping: bool,
    /// The instruction set to compute with.
    pub kernel: Kernel,
    /// The folder for what does not fit in memory. By default the output file's, else the system's.
    pub scratch: Option<PathBuf>,
    /// How hard an output named `.gz` or `.zst` is compressed: from 1 to 9 for gzip, by default 3; and from 1 to 22 for
    /// zstd, by default 1.
    pub compression_level: Option<u32>,
    /// Receives progress and warnings, and can stop the job.
    pub monitor: Option<Arc<dyn Monitor>>,
    pub(crate) link: Option<Arc<dyn Link>>,
    /// What `default` has put into the first two fields.
    pub(crate) defaults: Option<MachineDefaults>,
}

/// The default threads and memory, before cgroups are taken into account.
#[derive(Clone, Copy)]
pub(crate) struct MachineDefaults {
    threads: usize,
    memory_bytes: u64,
}

impl MachineDefaults {
    fn get() -> Self {
        /// It has no lock, since the child of a fork could find one held for ever.
        static FOUND: OnceBox<MachineDefaults> = OnceBox::new();
        *FOUND.get_or_init(|| {
            // It is a byte short, so that a caller's own bound of 1 GiB is not taken for the default.
            let memory_bytes = default_bound(platform::machine_memory_bytes()).saturating_sub(1);
            Box::new(Self { threads: platform::machine_cores(), memory_bytes })
        })
    }
}

fn default_bound(memory_bytes: Option<u64>) -> u64 {
    memory_bytes.map_or(u64::MAX, |bytes| bytes / 4).min(1 << 30)
}

/// The default bound on memory, within the process's cgroups.
pub(crate) fn default_memory_bytes() -> u64 {
    default_bound(limits::memory_bytes())
}

impl Resources {
    /// The defaults, with `threads` and `memory_bytes` lowered now to what the process's cgroups allow.
    pub fn detected() -> Self {
        let (threads, memory_bytes) = (platform::cores(), default_bound(platform::memory_bytes()));
        Self { threads, memory_bytes, defaults: None, ..Self::default() }
    }

    pub(crate) fn has_default_threads(&self) -> bool {
        self.defaults.is_some_and(|defaults| defaults.threads == self.threads)
    }

    pub(crate) fn has_default_memory(&self) -> bool {
        self.defaults.is_some_and(|defaults| defaults.memory_bytes == self.memory_bytes)
    }
}

impl Default for Resources {
    fn default() -> Self {
        let defaults = MachineDefaults::get();
        Self {
            threads: defaults.threads,
            memory_bytes: defaults.memory_bytes,
            defaults: Some(defaults),
            io: IoMode::Auto,
            allow_mapping: false,
            kernel: Kernel::Auto,
            scratch: None,
            compression_level: None,
            monitor: None,
            link: None,
        }
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Resources")
            .field("threads", &self.threads)
            .field("memory_bytes", &self.memory_bytes)
            .field("io", &self.io)
            .field("allow_mapping", &self.allow_mapping)
            .field("kernel", &self.kernel)
            .field("scratch", &self.scratch)
            .field("compression_level", &self.compression_level)
            .finish_non_exhaustive()
    }
}

/// Follows a job as it runs. The library never prints; it calls these, often and from any thread.
pub trait Monitor: Send + Sync {
    /// Some more of the job is done.
    fn progress(&self, _progress: Progress) {}

    /// The job goes on, but the user should know this.
    fn warning(&self, _message: &str) {}

    /// The same, with the options that it mentions as data. A job calls this one, which by default words the message
    /// for Rust and passes it to [`warning`](Self::warning).
    fn warning_message(&self, message: &Message) {
        self.warning(&message.worded(&RustWording));
    }

    /// A record is bad, and the job was told to keep going.
    fn bad_record(&self, _error: &crate::Error) {}

    /// Whether to stop. Once this is true, the job soon ends with
    /// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    fn stop_requested(&self) -> bool {
        false
    }
}

/// How far a job has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work done so far.
    pub done: f64,
    /// All the work, if that is known.
    pub total: Option<f64>,
    /// What the work is counted in, such as `"cell updates"` or `"bytes"`.
    pub unit: &'static str,
    /// The generation that a run has come to. Within a pass it is the mean over the rows.
    pub generation: Option<u64>,
    /// In a run with checkpoints, the generation that it would go on from if it were stopped now.
    pub saved_generation: Option<u64>,
    /// The live cells after the last pass, where that is known at no cost.
    pub population: Option<u64>,
    /// The part of a bounded board that is being computed, from 0 to 1, while tiles advance it.
    pub awake_share: Option<f64>,
    /// The threads that are solving coins. A small file or little memory leaves fewer than were allowed.
    pub threads: Option<usize>,
}

impl Progress {
    pub(crate) fn new(done: f64, total: Option<f64>, unit: &'static str) -> Self {
        Self {
            done,
            total,
            unit,
            generation: None,
            saved_generation: None,
            population: None,
            awake_share: None,
            threads: None,
        }
    }
}
