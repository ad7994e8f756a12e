//! [`life::run`].

use std::{
    num::NonZeroU64,
    path::PathBuf,
    time::{Duration, Instant},
};

use gigalife::life::{self, Goal, Job, Summary};
use pyo3::{prelude::*, types::PyDict};

use crate::{
    board::{Board, BoardArguments, RectTuple, every_of, rect_of},
    call::OnProgress,
    errors::{parse, parse_optional},
    machine::MachineArguments,
    wording::Api,
};

/// The fields are those of [`Job`]. Times are in seconds.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RunArguments {
    generations: Option<u64>,
    until: Option<u64>,
    output: Option<PathBuf>,
    to: Option<String>,
    in_place: bool,
    algorithm: String,
    depth: Option<u64>,
    checkpoint_every: Option<f64>,
    resume: bool,
    time_limit: Option<f64>,
    stats: Option<PathBuf>,
    stats_every: Option<NonZeroU64>,
    frames: Option<PathBuf>,
    frames_every: Option<NonZeroU64>,
    crop: Option<RectTuple>,
    max_side: Option<u32>,
    fps: Option<f64>,
    max_period: Option<u64>,
    until_settled: bool,
    census: Option<PathBuf>,
    level: Option<u32>,
}

#[pyfunction]
pub fn run<'py>(
    py: Python<'py>,
    board: &Board,
    reading: BoardArguments,
    arguments: RunArguments,
    machine: MachineArguments,
    on_progress: OnProgress,
) -> PyResult<Bound<'py, PyDict>> {
    let began = Instant::now();
    let mut job = Job::new(reading.apply(board)?);
    job.goal = arguments.generations.map(Goal::Generations).or(arguments.until.map(Goal::Until));
    job.output = arguments.output;
    job.to = parse_optional(arguments.to)?;
    job.in_place = arguments.in_place;
    job.algorithm = parse(&arguments.algorithm)?;
    job.depth = arguments.depth;
    job.checkpoint_every = arguments.checkpoint_every.map(Duration::from_secs_f64);
    job.resume = arguments.resume;
    job.time_limit = arguments.time_limit.map(Duration::from_secs_f64);
    job.stats = arguments.stats;
    job.stats_every = every_of(arguments.stats_every);
    job.frames = arguments.frames;
    job.frames_every = every_of(arguments.frames_every);
    job.frames_crop = arguments.crop.map(rect_of);
    job.max_side = arguments.max_side.unwrap_or(job.usual_max_side());
    job.fps = arguments.fps;
    job.max_period = arguments.max_period;
    job.until_settled = arguments.until_settled;
    job.census = arguments.census;
    let (mut resources, monitor) = machine.into_resources(Api::Run)?;
    resources.compression_level = arguments.level;
    let writes =
        job.in_place || [&job.output, &job.stats, &job.frames, &job.census].into_iter().any(Option::is_some);
    let run = || life::run(&job, &resources);
    let summary = match writes || board.is_stream {
        true => monitor.long_call(py, on_progress, run)?,
        false => monitor.computing_call(py, on_progress, run)?,
    };
    as_dict(py, &job, &summary, began.elapsed())
}

/// The keys are those of `gigalife run --json`.
fn as_dict<'py>(
    py: Python<'py>,
    job: &Job,
    summary: &Summary,
    time: Duration,
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item("generation", summary.generation)?;
    dict.set_item("population", summary.population)?;
    dict.set_item("width", summary.size.map(|size| size.width))?;
    dict.set_item("height", summary.size.map(|size| size.height))?;
    dict.set_item("rule", summary.rule.to_string())?;
    dict.set_item("edges", summary.edges.to_string())?;
    dict.set_item("topology", &summary.topology)?;
    let bounds =
        summary.bounds.map(|rect| Bounds { x: rect.x, y: rect.y, width: rect.width, height: rect.height });
    dict.set_item("bounds", bounds)?;
    dict.set_item("seconds", time.as_secs_f64())?;
    dict.set_item("cell_updates_per_second", (summary.cell_updates / time.as_secs_f64()).round())?;
    dict.set_item("algorithm", summary.last_pass.algorithm.to_string())?;
    dict.set_item("kernel", summary.last_pass.kernel.to_string())?;
    dict.set_item("threads", summary.last_pass.threads)?;
    dict.set_item("depth", summary.last_pass.depth)?;
    if job.until_settled || job.max_period.is_some() {
        dict.set_item("period", summary.period)?;
        dict.set_item("stable_from", summary.stable_from)?;
    }
    if let Some(seed) = summary.seed {
        dict.set_item("seed", seed)?;
        dict.set_item("density", summary.density)?;
    }
    let (update_rate, noise, noise_seed) = summary.chosen_chance();
    update_rate.map(|value| dict.set_item("update_rate", value)).transpose()?;
    noise.map(|value| dict.set_item("noise", value)).transpose()?;
    noise_seed.map(|value| dict.set_item("noise_seed", value)).transpose()?;
    Ok(dict)
}

#[derive(IntoPyObject)]
struct Bounds {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}
