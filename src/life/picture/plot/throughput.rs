//! The report of a benchmark: its scaling with threads, and its roofline over depth.

use std::io::Read;

use serde::Deserialize;

use super::{
    Against, Scale,
    axis::Axis,
    chart::{Chart, ChartLine, Dot},
    table::PlotTable,
};
use crate::{
    Error, Message, Result, Setting,
    runtime::{context::Context, io::Input, message::message},
};

/// A report has some tens of kilobytes, and some tens of rows.
const MOST_JSON_BYTES: u64 = 1 << 20;
const MOST_ROWS: usize = 4096;
const GIGA: f64 = 1e9;

#[derive(Deserialize)]
struct Json {
    results: Vec<Figure>,
}

/// What a chart needs of a row.
#[derive(Deserialize)]
struct Figure {
    job: String,
    variant: String,
    width: Option<f64>,
    height: Option<f64>,
    threads: f64,
    depth: Option<f64>,
    per_second: f64,
    spread: Option<f64>,
    limit_per_second: Option<f64>,
}

/// The rows of one file.
pub(super) struct Benchmark {
    name: String,
    figures: Vec<Figure>,
}

pub(super) fn is_of_a_benchmark(table: &PlotTable) -> bool {
    table.find("per_second").is_some() && table.find("job").is_some()
}

impl Benchmark {
    pub fn of_json(mut input: Input) -> Result<Self> {
        let name = input.name().to_owned();
        let mut text = vec![];
        (&mut input).take(MOST_JSON_BYTES).read_to_end(&mut text).map_err(|cause| input.error(cause))?;
        let json: Json = serde_json::from_slice(&text).map_err(|cause| {
            Error::input(message!("{name} is not what ", Setting::BenchJson, " prints: {cause}"))
        })?;
        Ok(Self { name, figures: json.results })
    }

    pub fn of_table(mut table: PlotTable, cx: &Context) -> Result<Self> {
        let name = table.name().to_owned();
        let job = table.need("job")?;
        let variant = table.need("variant")?;
        let width = table.need("width")?;
        let height = table.need("height")?;
        let threads = table.need("threads")?;
        let depth = table.need("depth")?;
        let per_second = table.need("per_second")?;
        let spread = table.need("spread")?;
        let limit = table.need("limit_per_second")?;
        let mut figures = vec![];
        table.each_row(
            |row| {
                if figures.len() == MOST_ROWS {
                    return Err(Error::limit(format!(
                        "{name} passes the limit of {MOST_ROWS} rows of a benchmark"
                    )));
                }
                figures.push(Figure {
                    job: row.text(job),
                    variant: row.text(variant),
                    width: row.number_if_any(width)?,
                    height: row.number_if_any(height)?,
                    threads: row.number(threads)?,
                    depth: row.number_if_any(depth)?,
                    per_second: row.number(per_second)?,
                    spread: row.number_if_any(spread)?,
                    limit_per_second: row.number_if_any(limit)?,
                });
                Ok(())
            },
            cx,
        )?;
        Ok(Self { name, figures })
    }
}

impl Figure {
    /// Its line, that of its limit and its place on the axis, if it belongs in a chart against `x`.
    fn place(&self, x: Against) -> Option<(String, String, f64)> {
        let is_sane = |number: f64| (0.0..1e30).contains(&number);
        let numbers =
            [Some(self.threads), Some(self.per_second), self.depth, self.spread, self.limit_per_second];
        if !numbers.into_iter().flatten().all(is_sane) {
            return None;
        }
        if x == Against::Depth {
            let way = self.job.strip_prefix("depth ")?;
            return Some((way.into(), format!("limit {way}"), self.depth?));
        }
        (self.job == "kernel").then(|| (self.variant.clone(), "logic ceiling".into(), self.threads))
    }

    fn size(&self) -> String {
        self.width.zip(self.height).map(|(width, height)| format!("{width}x{height}")).unwrap_or_default()
    }
}

pub(super) fn chart(benchmarks: &[Benchmark], x: Against, scale: Scale) -> Result<Chart> {
    let (caption, x_name, usual_scale) = match x {
        Against::Auto | Against::Threads => ("Scaling with threads", "threads", Scale::Linear),
        Against::Depth => ("Roofline over depth", "generations per pass", Scale::Log),
        Against::Density | Against::Size => {
            return Err(Error::options(message!(
                "a benchmark is drawn against ",
                Message::any_of([Against::Threads, Against::Depth].map(|x| Setting::X.named(x)))
            )));
        }
    };
    let mut lines = vec![];
    for benchmark in benchmarks {
        let file = if benchmarks.len() > 1 { format!(", {}", benchmark.name) } else { String::new() };
        lines.extend(
            lines_of(benchmark, x)?.into_iter().map(|line| ChartLine { name: line.name + &file, ..line }),
        );
    }
    let scale = if scale == Scale::Auto { usual_scale } else { scale };
    let points = || lines.iter().flat_map(|line| &line.points);
    let last = points().map(|point| point.0).fold(1.0, f64::max);
    let rates = || points().map(|point| point.1);
    let tops = lines.iter().flat_map(|line| &line.dots).map(|dot| dot.y + dot.error.unwrap_or(0.0));
    let rate_axis = Axis::upright(
        rates().fold(f64::MAX, f64::min),
        rates().chain(tops).fold(0.0, f64::max),
        scale,
        rates(),
    );
    Ok(Chart {
        caption: caption.into(),
        x: (Axis::new(if scale == Scale::Log { 1.0 } else { 0.0 }, last, scale), x_name.into()),
        y: (rate_axis, "G cell updates/s".into()),
        lines,
    })
}

/// The measured lines, and then those of their limits.
fn lines_of(benchmark: &Benchmark, x: Against) -> Result<Vec<ChartLine>> {
    let figures: Vec<_> =
        benchmark.figures.iter().filter_map(|figure| Some((figure, figure.place(x)?))).collect();
    let Some((first, _)) = figures.first() else {
        let rows = if x == Against::Depth { "depths" } else { "kernels" };
        return Err(Error::input(format!("{} has no rows for {rows}", benchmark.name))
            .and(message!("measure with ", Setting::BenchBoards)));
    };
    let has_many_sizes = figures.iter().any(|(figure, _)| figure.size() != first.size());
    let mut measured = vec![];
    let mut limits = vec![];
    for (figure, (name, limit_name, x)) in figures {
        let y = figure.per_second / GIGA;
        let line = line_named(
            &mut measured,
            if has_many_sizes { format!("{name}, {}", figure.size()) } else { name },
        );
        line.points.push((x, y));
        line.dots.push(Dot { x, y, error: figure.spread.map(|spread| y * spread / 2.0) });
        if let Some(limit) = figure.limit_per_second {
            line_named(&mut limits, limit_name).points.push((x, limit / GIGA));
        }
    }
    measured.extend(limits);
    for line in &mut measured {
        line.points.sort_by(|one, other| one.0.total_cmp(&other.0));
        line.points.dedup_by_key(|point| point.0);
    }
    Ok(measured)
}

fn line_named(lines: &mut Vec<ChartLine>, name: String) -> &mut ChartLine {
    let found = lines.iter().position(|line| line.name == name);
    let index = found.unwrap_or(lines.len());
    if found.is_none() {
        lines.push(ChartLine { name, points: vec![], dots: vec![] });
    }
    &mut lines[index]
}
