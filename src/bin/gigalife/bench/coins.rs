//! The rows of `gigalife bench` for coins.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
};

use anyhow::{Result, ensure};
use gigalife::coins::{self, Method, OutputFormat, Random, Solve};

use super::{
    row::Row,
    workbench::{Workbench, timed},
};

const USUAL_ARRAYS: u64 = 500_000;
const TRIAL_ARRAYS: u64 = 5000;
/// Even, so that `parity` has its shortcut.
const COINS: u64 = 50;

pub fn measure(bench: &mut Workbench) -> Result<()> {
    let arrays_file = bench.path("arrays.csv");
    let results_file = bench.path("results");
    let reference_file = bench.path("reference");
    let resources = bench.resources.clone();
    let make = |arrays| {
        let mut job = Random::new(arrays, &arrays_file);
        job.length = COINS..=COINS;
        coins::random(&job, &resources)
    };
    let solve = |method| {
        let mut job = Solve::new([&arrays_file], &results_file);
        job.method = method;
        job.to = Some(OutputFormat::Csv);
        coins::solve(&job, &resources)
    };
    let mut arrays = USUAL_ARRAYS;
    if let Some(each) = bench.workloads.each {
        make(TRIAL_ARRAYS)?;
        let (_, time) = timed(|| solve(Method::Table))?;
        arrays = ((TRIAL_ARRAYS as f64 * each.div_duration_f64(time)) as u64).clamp(1000, 1_000_000);
    }
    make(arrays)?;
    let input_bytes = arrays_file.metadata()?.len();

    for method in [Method::Table, Method::Dp, Method::Linear, Method::Parity, Method::Auto] {
        let (summary, times) = bench.repeat(|| solve(method))?;
        if method == Method::Table {
            fs::copy(&results_file, &reference_file)?;
        }
        let is_right = summary.arrays == arrays && agree(method, &results_file, &reference_file)?;
        ensure!(is_right, "the {method} method gives other results than table");
        let row = Row {
            name: format!("coins-{method}"),
            job: "coins",
            variant: method.to_string(),
            workload: format!("{arrays} arrays of {COINS}, CSV to CSV"),
            arrays: Some(arrays),
            threads: resources.threads,
            ..Row::of(arrays as f64, "arrays", times)
        };
        let reading = bench.limits.memory(arrays as f64 / input_bytes as f64);
        let writing = bench.limits.disk(arrays as f64 / results_file.metadata()?.len() as f64);
        bench.report.add(row.against(reading.min(writing)))?;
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
