//! The row of `gigalife bench` for the soup search.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use gigalife::{
    Resources,
    life::{self, BoardInput, Search, SearchSummary, Simulation},
};

use super::{
    measurement::Measurement,
    workbench::{Workbench, timed},
};

const USUAL_SOUPS: u64 = 100_000;
/// These are also run one by one. A search keeps as many sample soups of each kind.
const CHECKED_SOUPS: u64 = 10;

pub fn measure(bench: &mut Workbench) -> Result<()> {
    let resources = &bench.resources;
    let (first, time) = timed(|| life::search(&Search::new(CHECKED_SOUPS), resources))?;
    let fitting = bench.workloads.each.map(|each| CHECKED_SOUPS * each.div_duration_f64(time).ceil() as u64);
    let soups = fitting.unwrap_or(USUAL_SOUPS).max(CHECKED_SOUPS);
    let job = Search::new(soups);
    let (all, times) = bench.repeat(resources.threads, || life::search(&job, resources))?;
    let objects = objects_of_runs(&job, resources)?;
    let counts_agree = objects.iter().all(|(code, (count, _))| first.count(code) == *count);
    let soups_agree =
        first_soups(&all).into_iter().eq(objects.into_iter().map(|(code, (_, soups))| (code, soups)));
    ensure!(counts_agree && soups_agree, "the search finds other objects than runs of its soups do");
    let row = Measurement {
        name: "search".into(),
        job: "search",
        variant: job.symmetry.to_string(),
        workload: format!("{soups} soups of 16x16 on the plane, each to its end, with a census"),
        threads: resources.threads,
        ..Measurement::of(soups as f64, "soups", times)
    };
    Ok(bench.report.add(row)?)
}

/// For each kind that they have, the checked soups that have it.
fn first_soups(summary: &SearchSummary) -> BTreeMap<String, Vec<u64>> {
    let checked = |soups: &[u64]| soups.iter().copied().filter(|&soup| soup < CHECKED_SOUPS).collect();
    let kinds = summary.kinds.iter().filter(|kind| kind.soups[0] < CHECKED_SOUPS);
    kinds.map(|kind| (kind.apgcode.clone(), checked(&kind.soups))).collect()
}

/// For each kind of object in the checked soups, its count and the soups that have it.
fn objects_of_runs(job: &Search, resources: &Resources) -> Result<BTreeMap<String, (u64, Vec<u64>)>> {
    let mut objects = BTreeMap::<_, (u64, Vec<u64>)>::new();
    for number in 0..CHECKED_SOUPS {
        let mut board =
            Simulation::open(&BoardInput::search_soup(&job.root, number, job.symmetry), resources)?;
        board.settle(None)?;
        for kind in board.census()?.kinds {
            let (count, soups) = objects.entry(kind.apgcode).or_default();
            *count += kind.count;
            soups.push(number);
        }
    }
    Ok(objects)
}
