//! The rows of `gigalife bench` for coins.

use std::fs;

use anyhow::{Result, ensure};
use gigalife::coins::{self, Method, OutputFormat, Random, Solve};

use super::{Bench, timed};

/// Even, so that `parity` has its shortcut.
const COINS: u64 = 50;

pub(super) fn measure(bench: &mut Bench) -> Result<()> {
    let arrays_file = bench.path("arrays.csv");
    let results_file = bench.path("results");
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
        timed(|| coins::solve(&job, &resources)).map(|(_, time)| time)
    };
    make(5000)?;
    let arrays =
        ((5000.0 * bench.each.div_duration_f64(solve(Method::Table)?)) as u64).clamp(1000, 1_000_000);
    make(arrays)?;

    // `table` is the reference. `parity` gives the first two columns alone.
    let mut reference = None;
    let workload = format!("{arrays} arrays of {COINS}, CSV to CSV");
    for method in [Method::Table, Method::Dp, Method::Linear, Method::Parity, Method::Auto] {
        let time = solve(method)?;
        let results = fs::read_to_string(&results_file)?;
        let reference: &String = reference.get_or_insert_with(|| results.clone());
        let agree = |(ours, right): (&str, &str)| {
            if method == Method::Parity { right.starts_with(&format!("{ours},")) } else { ours == right }
        };
        let same_rows =
            results.lines().count() as u64 == arrays + 1 && results.lines().zip(reference.lines()).all(agree);
        ensure!(same_rows, "the {method} method gives other results than table");
        bench.report(["coins", "arrays"], method, resources.threads, &workload, arrays as f64, time)?;
    }
    Ok(())
}
