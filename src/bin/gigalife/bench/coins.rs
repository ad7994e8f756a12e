//! The rows of `gigalife bench` for coins.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Result, ensure};
use gigalife::{
    Monitor, Progress,
    coins::{self, Method, OutputFormat, Random, Solve},
};

use super::{
    measurement::{Measurement, Scaling},
    workbench::{Workbench, timed},
};

const USUAL_ARRAYS: u64 = 500_000;
const TRIAL_ARRAYS: u64 = 5000;
/// With fewer than this for each thread, some would have no piece of the file.
const LEAST_ARRAYS_A_THREAD: u64 = 4000;
const MOST_ARRAYS: u64 = 1_000_000;
/// Even, so that `parity` has its shortcut.
const COINS: u64 = 50;

/// Keeps the number of threads that a job has last reported.
struct UsedThreads {
    count: AtomicUsize,
    /// This knows whether the user has asked to stop.
    console: Option<Arc<dyn Monitor>>,
}

impl Monitor for UsedThreads {
    fn progress(&self, progress: Progress) {
        if let Some(threads) = progress.threads {
            self.count.store(threads, Ordering::Relaxed);
        }
    }

    fn stop_requested(&self) -> bool {
        self.console.as_ref().is_some_and(|console| console.stop_requested())
    }
}

pub fn measure(bench: &mut Workbench) -> Result<()> {
    let arrays_file = bench.path("arrays.csv");
    let results_file = bench.path("results");
    let reference_file = bench.path("reference");
    let mut resources = bench.resources.clone();
    let used_threads = Arc::new(UsedThreads { count: AtomicUsize::new(0), console: resources.monitor });
    resources.monitor = Some(used_threads.clone());
    let make = |arrays| {
        let mut job = Random::new(arrays, &arrays_file);
        job.length = COINS..=COINS;
        coins::random(&job, &resources)
    };
    let solve = |method, threads| {
        let mut resources = resources.clone();
        resources.threads = threads;
        let mut job = Solve::new([&arrays_file], &results_file);
        job.method = method;
        job.to = Some(OutputFormat::Csv);
        coins::solve(&job, &resources)
    };
    let mut arrays = USUAL_ARRAYS;
    if let Some(each) = bench.workloads.each {
        make(TRIAL_ARRAYS)?;
        let (_, time) = timed(|| solve(Method::Table, resources.threads))?;
        let fitting_arrays = (TRIAL_ARRAYS as f64 * each.div_duration_f64(time)) as u64;
        arrays = fitting_arrays.max(LEAST_ARRAYS_A_THREAD * resources.threads as u64).min(MOST_ARRAYS);
    }
    make(arrays)?;
    let input_bytes = arrays_file.metadata()?.len();

    let time = |bench: &Workbench, method, threads| -> Result<Measurement> {
        let (summary, times) = bench.repeat(threads, || solve(method, threads))?;
        if method == Method::Table {
            fs::copy(&results_file, &reference_file)?;
        }
        let is_right = summary.arrays == arrays && agree(method, &results_file, &reference_file)?;
        ensure!(is_right, "the {method} method gives other results than table");
        Ok(Measurement {
            name: format!("coins-{method}"),
            job: "coins",
            variant: method.to_string(),
            workload: format!("{arrays} arrays of {COINS}, CSV to CSV"),
            arrays: Some(arrays),
            threads: used_threads.count.load(Ordering::Relaxed),
            ..Measurement::of(arrays as f64, "arrays", times)
        })
    };
    let add = |bench: &mut Workbench, row: Measurement| {
        let reading = bench.limits.memory(arrays as f64 / input_bytes as f64);
        let writing = bench.limits.disk(arrays as f64 / results_file.metadata()?.len() as f64);
        bench.report.add(row.against(reading.min(writing)))
    };
    for method in [Method::Table, Method::Dp, Method::Linear, Method::Parity, Method::Auto] {
        let row = time(bench, method, resources.threads)?;
        add(bench, row)?;
    }
    let counts = bench.workloads.threads.clone();
    let mut scaling = Scaling::over(&counts);
    for &threads in counts.iter().filter(|_| counts.len() > 1) {
        let row = time(bench, Method::Auto, threads)?;
        let row = Measurement { name: format!("{}-j{threads}", row.name), job: "coins scaling", ..row };
        add(bench, scaling.add(row))?;
    }
    Ok(())
}

/// `parity` gives the first two columns alone.
fn agree(method: Method, results: &Path, reference: &Path) -> Result<bool> {
    let mut results = BufReader::new(fs::File::open(results)?).lines();
    for right in BufReader::new(fs::File::open(reference)?).lines() {
        let (Some(ours), right) = (results.next().transpose()?, right?) else { return Ok(false) };
        let is_same =
            if method == Method::Parity { right.starts_with(&format!("{ours},")) } else { ours == right };
        if !is_same {
            return Ok(false);
        }
    }
    Ok(results.next().is_none())
}
