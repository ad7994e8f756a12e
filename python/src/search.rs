//! [`life::search`].

use std::{path::PathBuf, time::Duration};

use gigalife::life::{self, Search, SearchKind};
use pyo3::prelude::*;

use crate::{
    call::OnProgress,
    errors::{parse, parse_optional},
    machine::MachineArguments,
    wording::Api,
};

/// The fields are those of [`Search`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SearchArguments {
    soups: Option<u64>,
    root: Option<String>,
    first: u64,
    symmetry: String,
    patterns: Option<PathBuf>,
    rule: Option<String>,
    output: Option<PathBuf>,
    level: Option<u32>,
    checkpoint_every: Option<f64>,
    resume: bool,
    time_limit: Option<f64>,
}

/// The apgcode, the name, the period, the count and the first soups.
type KindTuple = (String, Option<&'static str>, Option<u64>, u64, Vec<u64>);

/// Returns the number of soups that are counted, and their objects.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    arguments: SearchArguments,
    machine: MachineArguments,
    on_progress: OnProgress,
) -> PyResult<(u64, Vec<KindTuple>)> {
    let mut job = Search::new(arguments.soups);
    job.root = arguments.root.unwrap_or(job.root);
    job.first = arguments.first;
    job.symmetry = parse(&arguments.symmetry)?;
    job.patterns = arguments.patterns;
    job.rule = parse_optional(arguments.rule)?;
    job.output = arguments.output;
    job.checkpoint_every = arguments.checkpoint_every.map(Duration::from_secs_f64);
    job.resume = arguments.resume;
    job.time_limit = arguments.time_limit.map(Duration::from_secs_f64);
    let (mut resources, monitor) = machine.into_resources(Api::Search)?;
    resources.compression_level = arguments.level;
    let summary = monitor.long_call(py, on_progress, || life::search(&job, &resources))?;
    let as_tuple =
        |SearchKind { apgcode, name, period, count, soups, .. }| (apgcode, name, period, count, soups);
    Ok((summary.soups, summary.kinds.into_iter().map(as_tuple).collect()))
}
