//! `gigalife bench`: this machine's throughput. A figure is only shown once its result has been verified.

mod boards;
mod coins;

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use gigalife::{Kernel, Resources};
use serde::Serialize;

use crate::{console::Console, machine::MachineFlags, pace::short, patient::Patient, units};

/// Measure this machine's throughput, for boards and coins
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gigalife bench\n  gigalife bench --json --scratch /scratch")]
pub struct Flags {
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,

    /// Size the work so that the slowest measurement of each kind takes about this long
    #[arg(long, value_name = "T", default_value = "1.5s", value_parser = units::duration)]
    each: Duration,

    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Serialize)]
struct Row {
    job: &'static str,
    /// The kernel, the method or the other program.
    variant: String,
    threads: usize,
    workload: String,
    seconds: f64,
    per_second: f64,
    unit: &'static str,
}

struct Bench {
    resources: Resources,
    each: Duration,
    folder: tempfile::TempDir,
    rows: Vec<Row>,
    /// Whether rows are printed as they come.
    prints: bool,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn with(&self, kernel: Kernel, threads: usize) -> Resources {
        let mut resources = self.resources.clone();
        resources.kernel = kernel;
        resources.threads = threads;
        resources
    }

    /// Adds a row for `work` units that took `time`.
    fn report(
        &mut self,
        [job, unit]: [&'static str; 2],
        variant: impl ToString,
        threads: usize,
        workload: &str,
        work: f64,
        time: Duration,
    ) -> io::Result<()> {
        let variant = variant.to_string();
        let seconds = time.as_secs_f64();
        let per_second = work / seconds;
        self.print([
            job,
            &variant,
            &threads.to_string(),
            &short(per_second),
            &format!("{unit}/s"),
            workload,
        ])?;
        self.rows.push(Row { job, variant, threads, workload: workload.into(), seconds, per_second, unit });
        Ok(())
    }

    fn print(&self, [job, variant, threads, rate, unit, workload]: [&str; 6]) -> io::Result<()> {
        if self.prints {
            writeln!(
                Patient(io::stdout()),
                "{job:<15} {variant:<10} {threads:>7} {rate:>9} {unit:<16} {workload}"
            )?;
        }
        Ok(())
    }
}

fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
    let began = Instant::now();
    Ok((work()?, began.elapsed()))
}

impl Flags {
    pub fn run(self, console: &Arc<Console>) -> anyhow::Result<()> {
        let resources = self.machine.resources(console);
        console.hide_progress();
        let parent = resources.scratch.clone().unwrap_or_else(std::env::temp_dir);
        let folder = tempfile::Builder::new().prefix("gigalife-bench-").tempdir_in(&parent);
        let folder = folder.with_context(|| {
            format!("cannot create a folder in {}; name another with --scratch", parent.display())
        })?;
        let mut bench = Bench { resources, each: self.each, folder, rows: vec![], prints: !self.json };
        bench.print(["job", "variant", "threads", "rate", "", "workload"])?;
        boards::measure(&mut bench)?;
        coins::measure(&mut bench)?;
        if self.json {
            let all = serde_json::json!({ "version": env!("CARGO_PKG_VERSION"), "verified": true, "results": bench.rows });
            writeln!(Patient(io::stdout()), "{all}")?;
        }
        Ok(())
    }
}
