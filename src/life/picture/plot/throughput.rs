//! The charts of a benchmark: its scaling with threads, and its roofline over depth.

use std::collections::HashSet;

use super::{
    Against, Plot, Scale,
    axis::Axis,
    benchmark::{Benchmark, Figure},
    chart::{Chart, ChartLine, Dot},
};
use crate::{Error, Message, Result, Setting, runtime::message::message};

const GIGA: f64 = 1e9;
const MEGA: f64 = 1e6;
/// The `job` of the rows that differ in threads.
const KERNEL_JOB: &str = "kernel";
const COINS_JOB: &str = "coins scaling";

#[derive(Clone, Copy, PartialEq)]
enum ChartKind {
    KernelRates,
    CoinRates,
    Speedup,
    Efficiency,
    Roofline,
}

/// A row's place in a chart.
struct PlacedFigure<'a> {
    figure: &'a Figure,
    line: &'a str,
    x: f64,
    y: f64,
    /// The dashed line above it, and its height there.
    limit: Option<(String, f64)>,
}

impl ChartKind {
    fn of(plot: &Plot, benchmarks: &[Benchmark]) -> Result<Self> {
        let has = |job| benchmarks.iter().flat_map(|one| &one.figures).any(|figure| figure.job == job);
        let problem = match (plot.x, plot.y.as_str()) {
            (Against::Density | Against::Size | Against::UpdateRate | Against::Noise, _) => message!(
                "a benchmark is drawn against ",
                Message::any_of([Against::Threads, Against::Depth].map(|x| Setting::X.named(x)))
            ),
            (Against::Depth, "population" | "per_second") => return Ok(Self::Roofline),
            (Against::Depth, _) => message!("a roofline is drawn as rates, so it takes no ", Setting::Y),
            (_, "population" | "per_second") if has(COINS_JOB) && !has(KERNEL_JOB) => {
                return Ok(Self::CoinRates);
            }
            (_, "population" | "per_second") => return Ok(Self::KernelRates),
            (_, "speedup") => return Ok(Self::Speedup),
            (_, "efficiency") => return Ok(Self::Efficiency),
            _ => message!(
                "a benchmark is drawn as its rates, or with ",
                Message::any_of(["speedup", "efficiency"].map(|y| Setting::Y.named(y)))
            ),
        };
        Err(Error::options(problem))
    }

    /// The caption, and the names of the two axes.
    fn titles(self) -> [&'static str; 3] {
        match self {
            Self::KernelRates => ["Scaling with threads", "threads", "G cell updates/s"],
            Self::CoinRates => ["Scaling with threads", "threads", "M arrays/s"],
            Self::Speedup => ["Speedup over one thread", "threads", "speedup"],
            Self::Efficiency => ["Speedup for each thread", "threads", "efficiency"],
            Self::Roofline => ["Roofline over depth", "generations per pass", "G cell updates/s"],
        }
    }

    /// Returns `None` for a row that does not belong in this chart.
    fn place(self, figure: &Figure) -> Option<PlacedFigure<'_>> {
        let Figure { threads, per_second, .. } = *figure;
        let own_line = if figure.job == COINS_JOB { "coins" } else { &figure.variant };
        let rate_limit = |name: &str, unit: f64| Some((name.to_owned(), figure.limit_per_second? / unit));
        let (line, x, y, limit) = match self {
            Self::KernelRates if figure.job == KERNEL_JOB => {
                (own_line, threads, per_second / GIGA, rate_limit("logic ceiling", GIGA))
            }
            Self::CoinRates if figure.job == COINS_JOB => {
                (own_line, threads, per_second / MEGA, rate_limit("limit", MEGA))
            }
            Self::KernelRates | Self::CoinRates => return None,
            Self::Speedup | Self::Efficiency if ![KERNEL_JOB, COINS_JOB].contains(&&*figure.job) => {
                return None;
            }
            Self::Speedup => (own_line, threads, figure.speedup?, Some(("ideal".into(), threads))),
            Self::Efficiency => (own_line, threads, figure.efficiency?, Some(("ideal".into(), 1.0))),
            Self::Roofline => {
                let way = figure.job.strip_prefix("depth ")?;
                (way, figure.depth?, per_second / GIGA, rate_limit(&format!("limit {way}"), GIGA))
            }
        };
        let numbers = [Some(x), Some(y), figure.spread, limit.as_ref().map(|&(_, height)| height)];
        let is_sane = numbers.into_iter().flatten().all(|number| (0.0..1e30).contains(&number));
        is_sane.then_some(PlacedFigure { figure, line, x, y, limit })
    }

    fn no_rows(self, file: &str) -> Error {
        let (rows, advice) = match self {
            Self::KernelRates => ("kernels", Setting::BenchBoards),
            Self::Roofline => ("depths", Setting::BenchBoards),
            Self::CoinRates | Self::Speedup | Self::Efficiency => {
                return Error::input(format!("{file} has no rows with a speedup")).and(message!(
                    "measure again with ",
                    Setting::Bench,
                    ", on more than one thread"
                ));
            }
        };
        Error::input(format!("{file} has no rows for {rows}")).and(message!("measure with ", advice))
    }
}

pub(super) fn chart(benchmarks: &[Benchmark], plot: &Plot) -> Result<Chart> {
    let kind = ChartKind::of(plot, benchmarks)?;
    let (mut lines, mut limits, mut notes) = (vec![], vec![], vec![]);
    for benchmark in benchmarks {
        let placed: Vec<_> = benchmark.figures.iter().filter_map(|figure| kind.place(figure)).collect();
        if placed.is_empty() {
            return Err(kind.no_rows(&benchmark.name));
        }
        let file = (benchmarks.len() > 1).then_some(&*benchmark.name);
        add_lines(&placed, file, &mut lines);
        // The ideal is the same for all files.
        add_limits(
            &placed,
            file.filter(|_| !matches!(kind, ChartKind::Speedup | ChartKind::Efficiency)),
            &mut limits,
        );
        notes.extend(notes_on(benchmark, &placed, file, kind));
    }
    lines.extend(limits);
    for line in &mut lines {
        line.points.sort_by(|one, other| one.0.total_cmp(&other.0));
        line.points.dedup_by_key(|point| point.0);
    }
    let dots = || lines.iter().flat_map(|line| &line.dots);
    if dots().any(|dot| dot.is_hollow) {
        notes.push("A ring marks a measurement that other work has disturbed.".into());
    }
    let usual_scale = if kind == ChartKind::Roofline { Scale::Log } else { Scale::Linear };
    let scale = if plot.scale == Scale::Auto { usual_scale } else { plot.scale };
    let last = dots().map(|dot| dot.x).fold(1.0, f64::max);
    let x_axis = Axis::new(if scale == Scale::Log { 1.0 } else { 0.0 }, last, scale);
    let heights = || lines.iter().flat_map(|line| &line.points).map(|point| point.1);
    let top = heights().chain(dots().map(|dot| dot.y + dot.error.unwrap_or(0.0))).fold(0.0, f64::max);
    let y_axis = Axis::upright(heights().fold(f64::MAX, f64::min), top, scale, heights());
    let [caption, x_name, y_name] = kind.titles().map(String::from);
    let x = (x_axis.with_ticks_at(dots().map(|dot| dot.x)), x_name);
    Ok(Chart { caption, notes, x, y: (y_axis, y_name), lines })
}

/// A line's name has its board's size if there are several, and its `file` if that is given.
fn add_lines(placed: &[PlacedFigure], file: Option<&str>, lines: &mut Vec<ChartLine>) {
    let size_of = |figure: &Figure| Some(format!("{}x{}", figure.width?, figure.height?));
    let has_many_sizes = distinct(placed.iter().filter_map(|one| size_of(one.figure))).len() > 1;
    for &PlacedFigure { figure, line, x, y, .. } in placed {
        let size = size_of(figure).filter(|_| has_many_sizes);
        let line = line_named(lines, [Some(line), size.as_deref(), file]);
        line.points.push((x, y));
        let error = figure.spread.map(|spread| y * spread / 2.0);
        line.dots.push(Dot { x, y, error, is_hollow: figure.disturbed });
    }
}

fn add_limits(placed: &[PlacedFigure], file: Option<&str>, limits: &mut Vec<ChartLine>) {
    for PlacedFigure { x, limit, .. } in placed {
        if let Some((name, y)) = limit {
            line_named(limits, [Some(name), None, file]).points.push((*x, *y));
        }
    }
}

/// The line with the name of these `parts`, which is added if it is new.
fn line_named<'a>(lines: &'a mut Vec<ChartLine>, parts: [Option<&str>; 3]) -> &'a mut ChartLine {
    let name = Vec::from_iter(parts.into_iter().flatten()).join(", ");
    let index = lines.iter().position(|line| line.name == name).unwrap_or(lines.len());
    if index == lines.len() {
        lines.push(ChartLine { name, points: vec![], dots: vec![] });
    }
    &mut lines[index]
}

/// A line for the CPU, and one for each workload. The rows of a roofline differ in their generations, so those are left out.
fn notes_on(
    benchmark: &Benchmark,
    placed: &[PlacedFigure],
    file: Option<&str>,
    kind: ChartKind,
) -> Vec<String> {
    let cpu = if benchmark.cpus.is_empty() { "unknown".into() } else { benchmark.cpus.join(", ") };
    let workload = |&PlacedFigure { figure, .. }: &PlacedFigure| match figure.workload.split_once(',') {
        Some((board, _)) if kind == ChartKind::Roofline => {
            format!("Workload: {board}, threads: {}", figure.threads)
        }
        _ => format!("Workload: {}", figure.workload),
    };
    let of_file = file.map(|file| format!(" of {file}")).unwrap_or_default();
    distinct([format!("CPU{of_file}: {cpu}")].into_iter().chain(placed.iter().map(workload)))
}

/// Each of the `texts` once, in their order.
fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}
