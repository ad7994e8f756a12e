//! Reads the report of a benchmark, as JSON or CSV.

use std::io::Read;

use serde::Deserialize;

use super::table::PlotTable;
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, io::Input, message::message},
};

/// A report has some tens of kilobytes, and some tens of rows.
const MOST_JSON_BYTES: u64 = 1 << 20;
const MOST_ROWS: usize = 4096;

#[derive(Deserialize)]
struct Json {
    #[serde(default)]
    machine: JsonMachine,
    results: Vec<Figure>,
}

#[derive(Default, Deserialize)]
struct JsonMachine {
    cpu: Option<String>,
}

/// What a chart needs of a row. The keys that an earlier release did not write may be missing.
#[derive(Deserialize)]
pub(super) struct Figure {
    pub job: String,
    pub variant: String,
    #[serde(default)]
    pub workload: String,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub threads: f64,
    pub depth: Option<f64>,
    pub per_second: f64,
    pub spread: Option<f64>,
    pub limit_per_second: Option<f64>,
    pub speedup: Option<f64>,
    pub efficiency: Option<f64>,
    #[serde(default)]
    pub disturbed: bool,
}

/// The rows of one file.
pub(super) struct Benchmark {
    pub name: String,
    pub cpus: Vec<String>,
    pub figures: Vec<Figure>,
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
        Ok(Self { name, cpus: Vec::from_iter(json.machine.cpu), figures: json.results })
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
        let mut if_there = |name| table.find(name).map(|_| table.need(name)).transpose();
        let workload = if_there("workload")?;
        let speedup = if_there("speedup")?;
        let efficiency = if_there("efficiency")?;
        let disturbed = if_there("disturbed")?;
        let cpu = if_there("cpu")?;
        let (mut cpus, mut figures) = (vec![], vec![]);
        table.each_row(
            |row| {
                if figures.len() == MOST_ROWS {
                    return Err(Error::limit(format!(
                        "{name} passes the limit of {MOST_ROWS} rows of a benchmark"
                    )));
                }
                cpus.extend(
                    cpu.map(|cpu| row.text(cpu)).filter(|cpu| !cpu.is_empty() && !cpus.contains(cpu)),
                );
                let number_if_any =
                    |column: Option<_>| column.map_or(Ok(None), |column| row.number_if_any(column));
                figures.push(Figure {
                    job: row.text(job),
                    variant: row.text(variant),
                    workload: workload.map(|column| row.text(column)).unwrap_or_default(),
                    width: row.number_if_any(width)?,
                    height: row.number_if_any(height)?,
                    threads: row.number(threads)?,
                    depth: row.number_if_any(depth)?,
                    per_second: row.number(per_second)?,
                    spread: row.number_if_any(spread)?,
                    limit_per_second: row.number_if_any(limit)?,
                    speedup: number_if_any(speedup)?,
                    efficiency: number_if_any(efficiency)?,
                    disturbed: disturbed.map_or(Ok(false), |column| row.is_true(column))?,
                });
                Ok(())
            },
            cx,
        )?;
        Ok(Self { name, cpus, figures })
    }
}
