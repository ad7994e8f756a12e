//! `bench --compare`: two saved reports, side by side.

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::report::ReportFormat;
use crate::{progress::short_number, summary::StandardStream, table};

/// A report has some tens of kilobytes.
const MOST_BYTES: u64 = 16 << 20;

/// The keys that the first release did not write may be missing.
#[derive(Deserialize)]
struct SavedReport {
    version: String,
    machine: Option<SavedMachine>,
    results: Vec<SavedRow>,
}

#[derive(Deserialize)]
struct SavedMachine {
    cpu: Option<String>,
    available_threads: usize,
}

#[derive(Deserialize)]
struct SavedRow {
    name: Option<String>,
    job: String,
    variant: String,
    threads: usize,
    workload: String,
    per_second: f64,
    unit: String,
    seconds: f64,
    least_seconds: Option<f64>,
    most_seconds: Option<f64>,
}

#[derive(Serialize)]
struct Comparison<'a> {
    name: String,
    workload: &'a str,
    unit: &'a str,
    a_per_second: f64,
    b_per_second: f64,
    /// B's rate over A's.
    ratio: f64,
    /// Whether the ranges of the two rows' repeats overlap.
    within_spread: bool,
}

impl SavedReport {
    fn read(path: &Path) -> Result<Self> {
        let mut text = vec![];
        let read = |file: File| {
            DecodeReaderBytesBuilder::new()
                .strip_bom(true)
                .build(file)
                .take(MOST_BYTES)
                .read_to_end(&mut text)
        };
        File::open(path).and_then(read).with_context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&text)
            .with_context(|| format!("{} is not what `bench --json` prints", path.display()))
    }

    fn title(&self) -> String {
        let machine = self.machine.as_ref().map(|SavedMachine { cpu, available_threads }| {
            format!("{}, threads: {available_threads}, ", cpu.as_deref().unwrap_or("an unknown CPU"))
        });
        format!("{}gigalife {}", machine.unwrap_or_default(), self.version)
    }
}

impl SavedRow {
    fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("{} {} {}", self.job, self.variant, self.threads))
    }

    fn pair_with(&self, other: &Self) -> Comparison<'_> {
        let least = |row: &Self| row.least_seconds.unwrap_or(row.seconds);
        let most = |row: &Self| row.most_seconds.unwrap_or(row.seconds);
        Comparison {
            name: self.name(),
            workload: &self.workload,
            unit: &self.unit,
            a_per_second: self.per_second,
            b_per_second: other.per_second,
            ratio: other.per_second / self.per_second,
            within_spread: least(self) <= most(other) && least(other) <= most(self),
        }
    }
}

pub fn print(a_path: &Path, b_path: &Path, format: ReportFormat) -> Result<()> {
    let a = SavedReport::read(a_path)?;
    let b = SavedReport::read(b_path)?;
    let b_rows: HashMap<_, _> = b.results.iter().map(|row| ((row.name(), &row.workload), row)).collect();
    let pair = |row| Some(SavedRow::pair_with(row, b_rows.get(&(row.name(), &row.workload))?));
    let pairs: Vec<_> = a.results.iter().filter_map(pair).collect();
    ensure!(
        !pairs.is_empty(),
        "{} and {} have no workload in common; measure both with the same flags, and without --each",
        a_path.display(),
        b_path.display()
    );
    let [only_a, only_b] = [&a, &b].map(|saved| saved.results.len().saturating_sub(pairs.len()));
    let text = match format {
        ReportFormat::Json => {
            format!("{}\n", serde_json::json!({ "results": pairs, "only_a": only_a, "only_b": only_b }))
        }
        ReportFormat::Csv => as_csv(&pairs)?,
        ReportFormat::Table => {
            let titles =
                printable(&format!("A  {}", a.title())) + "\n" + &printable(&format!("B  {}", b.title()));
            format!("{titles}\n\n{}\nrows only in A: {only_a}; only in B: {only_b}\n", as_table(&pairs))
        }
    };
    Ok(StandardStream::Stdout.print(&text)?)
}

fn as_csv(pairs: &[Comparison]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(vec![]);
    for pair in pairs {
        writer.serialize(pair)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn as_table(pairs: &[Comparison]) -> String {
    let mut rows =
        vec![["name", "unit", "A", "B", "B/A", "within spread", "workload"].map(String::from).into()];
    for pair in pairs {
        rows.push(vec![
            printable(&pair.name),
            printable(pair.unit) + "/s",
            short_number(pair.a_per_second),
            short_number(pair.b_per_second),
            format!("{:.2}", pair.ratio),
            if pair.within_spread { "yes" } else { "no" }.into(),
            printable(pair.workload),
        ]);
    }
    table::aligned(&rows, &[0, 1, 6])
}

/// A file's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
