//! The flags that say what a command may use of the machine.

use std::{path::PathBuf, sync::Arc};

use gigalife::{IoMode, Kernel, Resources, units};

use crate::{console::Console, values};

#[derive(clap::Args)]
#[command(next_help_heading = "Machine (no result depends on these)")]
pub struct MachineFlags {
    /// Worker threads [default: the cores that the process may use]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::positive::<usize>)]
    threads: Option<usize>,

    /// How hard a .gz or .zst output is compressed: 1 to 9 for gzip [default: 3], 1 to 22 for zstd [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive::<u32>, help_heading = None::<&str>)]
    level: Option<u32>,

    #[command(flatten)]
    resource_flags: ResourceFlags,
}

// The machine flags without `--threads`, which `bench` defines as a list.
#[derive(clap::Args)]
#[command(next_help_heading = "Machine (no result depends on these)")]
pub struct ResourceFlags {
    /// Bound on peak resident memory, as 256M or 1.5GiB [default: 1G, or a quarter of the machine's if less]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_bytes)]
    memory: Option<u64>,

    /// Read files through mapped windows, or with plain reads
    #[arg(long, value_name = "WAY", default_value = "auto", value_parser = values::one_of::<IoMode>(IoMode::NAMES))]
    io: IoMode,

    /// The instruction set to compute with
    #[arg(long, default_value = "auto", value_parser = values::one_of::<Kernel>(Kernel::NAMES))]
    kernel: Kernel,

    /// Folder for what does not fit in memory [default: the output file's, else the system's]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,

    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

impl MachineFlags {
    /// The resources for a job that reports to `console`.
    pub fn resources(&self, console: &Arc<Console>) -> Resources {
        // A small job need not read the limits of cgroups. But a number that the user gives must not be taken for the
        // default, which those limits may lower.
        let has_numbers = self.threads.is_some() || self.resource_flags.memory.is_some();
        let usual = if has_numbers { Resources::detected() } else { Resources::default() };
        let mut resources = self.resource_flags.applied_to(usual, self.threads, console);
        resources.compression_level = self.level;
        resources
    }
}

impl ResourceFlags {
    /// What the flags make of the `resources` that the command would have without them.
    pub fn applied_to(
        &self,
        mut resources: Resources,
        threads: Option<usize>,
        console: &Arc<Console>,
    ) -> Resources {
        resources.threads = threads.unwrap_or(resources.threads);
        resources.memory_bytes = self.memory.unwrap_or(resources.memory_bytes);
        resources.io = self.io;
        resources.allow_mapping = true;
        resources.kernel = self.kernel;
        resources.scratch.clone_from(&self.scratch);
        resources.monitor = Some(console.clone());
        if self.quiet {
            console.hide_progress();
        }
        resources
    }
}
