//! [`life::sweep`].

use std::path::PathBuf;

use gigalife::life::{self, Sweep, SweepRun};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::{
    board::{SizeTuple, size_of},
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
    seeds: u64,
    first_seed: u64,
    edges: String,
    generations: Option<u64>,
    until_settled: bool,
    output: Option<PathBuf>,
    census: Option<PathBuf>,
    level: Option<u32>,
    resume: bool,
}

/// Returns the rules as the library spells them, and the generation, population, `stable_from` and period of each run,
/// one after another. A run that has not settled has the period 0.
#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    arguments: SweepArguments,
    machine: MachineArguments,
    on_progress: OnProgress,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<u64>>)> {
    let mut job = Sweep::new(arguments.sizes.into_iter().map(size_of), arguments.seeds);
    job.rules = arguments.rules.iter().map(|rule| parse(rule)).collect::<PyResult<_>>()?;
    job.densities = arguments.densities;
    job.first_seed = arguments.first_seed;
    job.edges = parse(&arguments.edges)?;
    job.generations = arguments.generations;
    job.until_settled = arguments.until_settled;
    job.output = arguments.output;
    job.census = arguments.census;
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
    monitor.long_call(py, on_progress, || life::sweep_each(&job, &resources, keep))?;
    Ok((job.rules.iter().map(ToString::to_string).collect(), results.into_pyarray(py)))
}
