//! [`life::sweep`].

use std::path::PathBuf;

use gigalife::life::{self, Sweep, SweepRun};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::{
    board::{SizeTuple, size_of},
    call::OnProgress,
    errors::parse,
    machine::Machine,
};

/// The fields are those of [`Sweep`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Orders {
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
    resume: bool,
}

/// Returns the rules as the library spells them, and the generation, population, `stable_from` and period of each run,
/// one after another. A run that has not settled has the period 0.
#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    orders: Orders,
    machine: Machine,
    on_progress: OnProgress,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<u64>>)> {
    let mut job = Sweep::new(orders.sizes.into_iter().map(size_of), orders.seeds);
    job.rules = orders.rules.iter().map(|rule| parse(py, rule)).collect::<PyResult<_>>()?;
    job.densities = orders.densities;
    job.first_seed = orders.first_seed;
    job.edges = parse(py, &orders.edges)?;
    job.generations = orders.generations;
    job.until_settled = orders.until_settled;
    job.output = orders.output;
    job.census = orders.census;
    job.resume = orders.resume;
    let (resources, mailbox) = machine.lend(py)?;
    let mut endings = vec![];
    let keep = |run: &SweepRun| {
        endings.extend([
            run.generation,
            run.population,
            run.stable_from.unwrap_or(0),
            run.period.unwrap_or(0),
        ]);
    };
    mailbox.long_call(py, on_progress, || life::sweep_each(&job, &resources, keep))?;
    Ok((job.rules.iter().map(ToString::to_string).collect(), endings.into_pyarray(py)))
}
