//! [`life::sweep`].

use std::{num::NonZeroU64, path::PathBuf};

use gigalife::life::{self, Mean, ObjectKind, Sweep, SweepRun};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::{
    board::{SizeTuple, every_of, size_of},
    call::OnProgress,
    errors::parse,
    machine::MachineArguments,
    wording::Api,
};

/// The fields are those of [`Sweep`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SweepArguments {
    sizes: Vec<SizeTuple>,
    rules: Vec<String>,
    densities: Vec<f64>,
    update_rates: Vec<f64>,
    noises: Vec<f64>,
    noise_seed: Option<u64>,
    seeds: u64,
    first_seed: u64,
    edges: String,
    generations: Option<u64>,
    until_settled: bool,
    output: Option<PathBuf>,
    census: Option<PathBuf>,
    takes_census: bool,
    stats: Option<PathBuf>,
    takes_stats: bool,
    stats_every: Option<NonZeroU64>,
    level: Option<u32>,
    resume: bool,
}

/// The apgcode, name, period and count of a kind, and the seed of the first run that has one.
type KindRow = (String, Option<&'static str>, Option<u64>, u64, Option<u64>);

/// What a sweep has found. The rows of each array lie one after another.
#[derive(IntoPyObject)]
pub struct SweepResults<'py> {
    /// As the library spells them.
    rules: Vec<String>,
    /// The generation, population, `stable_from` and period of each run. One that has not settled has the period 0.
    runs: Bound<'py, PyArray1<u64>>,
    kinds: Vec<KindRow>,
    /// For each row of the statistics: the number of its group, its generation and its runs.
    stats_counts: Bound<'py, PyArray1<u64>>,
    /// The same for the mean density and its error.
    stats_means: Bound<'py, PyArray1<f64>>,
}

#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    arguments: SweepArguments,
    machine: MachineArguments,
    on_progress: OnProgress,
) -> PyResult<SweepResults<'py>> {
    let mut job = Sweep::new(arguments.sizes.into_iter().map(size_of), arguments.seeds);
    job.rules = arguments.rules.iter().map(|rule| parse(rule)).collect::<PyResult<_>>()?;
    job.densities = arguments.densities;
    job.update_rates = arguments.update_rates;
    job.noises = arguments.noises;
    job.noise_seed = arguments.noise_seed;
    job.first_seed = arguments.first_seed;
    job.edges = parse(&arguments.edges)?;
    job.generations = arguments.generations;
    job.until_settled = arguments.until_settled;
    job.output = arguments.output;
    job.census = arguments.census;
    job.takes_census = arguments.takes_census;
    job.stats = arguments.stats;
    job.takes_stats = arguments.takes_stats;
    job.stats_every = every_of(arguments.stats_every);
    job.resume = arguments.resume;
    let (mut resources, monitor) = machine.into_resources(Api::Sweep)?;
    resources.compression_level = arguments.level;
    let mut results = vec![];
    let keep = |run: &SweepRun| {
        results.extend([
            run.generation,
            run.population,
            run.stable_from.unwrap_or(0),
            run.period.unwrap_or(0),
        ]);
    };
    let summary = monitor.long_call(py, on_progress, || life::sweep_each(&job, &resources, keep))?;

    let kinds = summary.census.map_or(vec![], |census| census.kinds);
    let kind_row = |ObjectKind { apgcode, name, period, count, first_seed, .. }| {
        (apgcode, name, period, count, first_seed)
    };
    let (mut stats_counts, mut stats_means) = (vec![], vec![]);
    for (rows, group) in summary.stats.into_iter().flatten().filter(|_| job.takes_stats).zip(0..) {
        for (generation, mean) in rows {
            stats_counts.extend([group, generation, mean.count()]);
            stats_means
                .extend([Mean::value, Mean::standard_error].map(|number| number(&mean).unwrap_or(f64::NAN)));
        }
    }
    Ok(SweepResults {
        rules: job.rules.iter().map(ToString::to_string).collect(),
        runs: results.into_pyarray(py),
        kinds: kinds.into_iter().map(kind_row).collect(),
        stats_counts: stats_counts.into_pyarray(py),
        stats_means: stats_means.into_pyarray(py),
    })
}
