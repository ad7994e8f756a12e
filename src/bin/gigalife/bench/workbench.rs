//! What all measurements share: the resources, a folder, the machine's limits, and the report.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use gigalife::{Kernel, Resources, life::Size};

use super::{
    cpu_time::OwnTime,
    disturbance,
    hardware::Hardware,
    limits::Limits,
    measurement::Times,
    report::{BenchReport, ReportFormat},
};

/// What the flags ask for.
pub struct Workloads {
    /// It is empty for the usual size.
    pub sizes: Vec<Size>,
    pub depths: Vec<usize>,
    /// The first is 1.
    pub threads: Vec<usize>,
    pub repeats: usize,
    pub each: Option<Duration>,
}

pub struct Workbench {
    /// These have the most threads that are tried.
    pub resources: Resources,
    pub workloads: Workloads,
    pub limits: Limits,
    pub report: BenchReport,
    folder: tempfile::TempDir,
}

impl Workbench {
    /// Measures the machine's limits, and begins the report with them.
    pub fn new(
        resources: Resources,
        workloads: Workloads,
        format: ReportFormat,
        shows_progress: bool,
    ) -> Result<Self> {
        let parent = resources.scratch.clone().unwrap_or_else(std::env::temp_dir);
        let folder = tempfile::Builder::new().prefix("gigalife-bench-").tempdir_in(&parent);
        let folder = folder.with_context(|| {
            format!("cannot create a folder in {}; name another with --scratch", parent.display())
        })?;
        let hardware = Hardware::find(&resources)?;
        let limits = Limits::measure(&resources, workloads.each, folder.path())?;
        let report = BenchReport::begin(format, shows_progress, hardware, limits.clone())?;
        Ok(Self { resources, workloads, limits, report, folder })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn with(&self, kernel: Kernel, threads: usize) -> Resources {
        let mut resources = self.resources.clone();
        resources.kernel = kernel;
        resources.threads = threads;
        resources
    }

    /// Times `work` on so many `threads` as often as is asked, and returns the last of its results too.
    pub fn repeat<T, E>(
        &self,
        threads: usize,
        mut work: impl FnMut() -> Result<T, E>,
    ) -> Result<(T, Times), E> {
        let all_repeats = || {
            let mut repeats = vec![];
            loop {
                let cpu_before = OwnTime::now().total();
                let (result, time) = timed(&mut work)?;
                repeats.push((time, OwnTime::now().total().saturating_sub(cpu_before)));
                if repeats.len() == self.workloads.repeats {
                    return Ok((result, repeats));
                }
            }
        };
        let ((result, repeats), is_disturbed) = disturbance::measure(threads, all_repeats)?;
        Ok((result, Times::of(repeats, is_disturbed)))
    }
}

pub fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
    let began = Instant::now();
    Ok((work()?, began.elapsed()))
}
