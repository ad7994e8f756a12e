//! What machine a benchmark ran on. Linux tells most of it in files; elsewhere those facts are null.

use std::{collections::BTreeSet, fs, path::Path};

use gigalife::{
    Kernel, Resources,
    life::{self, BoardInput, Job, Size, Soup},
    units,
};
use serde::Serialize;

const CPUS: &str = "/sys/devices/system/cpu";

#[derive(Serialize)]
pub struct Hardware {
    pub cpu: Option<String>,
    pub architecture: &'static str,
    /// The physical cores of the whole machine.
    pub cores: Option<usize>,
    /// The hardware threads that this process may use.
    pub available_threads: usize,
    /// Those of the first core.
    pub caches: Vec<Cache>,
    pub memory_bytes: Option<u64>,
    /// The operating system, with its release.
    pub system: String,
    /// The kernel that jobs get unless a row says another.
    pub kernel: String,
    /// All that this CPU can run, slowest first.
    pub kernels: Vec<String>,
}

#[derive(Serialize)]
pub struct Cache {
    pub level: u8,
    pub bytes: u64,
}

impl Hardware {
    pub fn find(resources: &Resources) -> gigalife::Result<Self> {
        let kernel = kernel_used(resources)?.to_string();
        Ok(Self {
            cpu: value_in("/proc/cpuinfo", "model name"),
            architecture: std::env::consts::ARCH,
            cores: cores(),
            available_threads: Resources::detected().threads,
            caches: (0..8).filter_map(data_cache).collect(),
            memory_bytes: value_in("/proc/meminfo", "MemTotal")
                .and_then(|size| units::parse_bytes(&size).ok()),
            system: crate::platform::system_name(),
            kernel,
            kernels: kernels(resources).iter().map(Kernel::to_string).collect(),
        })
    }
}

/// All that this CPU can run, slowest first.
pub fn kernels(resources: &Resources) -> Vec<Kernel> {
    let runs = |&kernel: &Kernel| {
        let mut resources = resources.clone();
        resources.kernel = kernel;
        kernel_used(&resources).is_ok_and(|used| used == kernel)
    };
    Kernel::NAMES.iter().filter_map(|name| name.parse().ok()).filter(runs).collect()
}

fn kernel_used(resources: &Resources) -> gigalife::Result<Kernel> {
    let job = Job::new(BoardInput::soup(Soup::new(Size::new(1, 1))));
    Ok(life::run(&job, resources)?.last_pass.kernel)
}

/// The value of the first line `key: value`.
pub fn value_in(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) =
        text.lines().filter_map(|line| line.split_once(':')).find(|(found, _)| found.trim() == key)?;
    Some(value.trim().to_owned())
}

fn line_of(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok().map(|line| line.trim().to_owned())
}

/// The threads of one core have the same list of siblings.
fn cores() -> Option<usize> {
    let cpus = fs::read_dir(CPUS).ok()?.flatten();
    let siblings: BTreeSet<_> =
        cpus.filter_map(|cpu| line_of(&cpu.path().join("topology/thread_siblings_list"))).collect();
    Some(siblings.len()).filter(|&cores| cores > 0)
}

fn data_cache(index: usize) -> Option<Cache> {
    let fact = |name| line_of(Path::new(&format!("{CPUS}/cpu0/cache/index{index}/{name}")));
    let cache =
        Cache { level: fact("level")?.parse().ok()?, bytes: units::parse_bytes(&fact("size")?).ok()? };
    (fact("type")? != "Instruction").then_some(cache)
}
