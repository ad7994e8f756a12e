//! Reads a report that `bench` has printed, as JSON or CSV.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

/// A report has some tens of kilobytes.
const MOST_BYTES: u64 = 16 << 20;

/// The keys that an earlier release did not write may be missing.
#[derive(Deserialize)]
pub struct SavedReport {
    version: String,
    machine: Option<SavedMachine>,
    pub results: Vec<SavedRow>,
}

#[derive(Deserialize)]
struct SavedMachine {
    cpu: Option<String>,
    available_threads: Option<usize>,
}

#[derive(Deserialize)]
pub struct SavedRow {
    name: Option<String>,
    job: String,
    variant: String,
    threads: usize,
    pub workload: String,
    pub per_second: f64,
    pub unit: String,
    pub seconds: f64,
    pub least_seconds: Option<f64>,
    pub most_seconds: Option<f64>,
    #[serde(default)]
    pub disturbed: bool,
}

/// What each row of a CSV repeats.
#[derive(Deserialize, PartialEq)]
struct SavedOrigin {
    cpu: Option<String>,
    version: String,
}

impl SavedReport {
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = vec![];
        let read = |file: File| {
            let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
            decoded.take(MOST_BYTES).read_to_end(&mut text)
        };
        File::open(path).and_then(read).with_context(|| format!("cannot read {}", path.display()))?;
        let report = match text.trim_ascii_start() {
            json @ [b'{', ..] => serde_json::from_slice(json).map_err(Into::into),
            _ => Self::of_csv(&text),
        };
        report
            .with_context(|| format!("{} is not what `bench --json` or `bench --csv` prints", path.display()))
    }

    fn of_csv(text: &[u8]) -> Result<Self> {
        let delimiter = text.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text);
        let header = reader.headers()?.iter().map(str::to_lowercase).collect();
        let (mut results, mut origins) = (vec![], vec![]);
        for record in reader.records() {
            let record = record?;
            // Spreadsheets and pandas save `true` with capitals.
            let is_truth = |field: &str| ["true", "false"].contains(&&*field.to_lowercase());
            let as_written = |field: &str| if is_truth(field) { field.to_lowercase() } else { field.into() };
            let mut fields: csv::StringRecord = record.iter().map(as_written).collect();
            fields.set_position(record.position().cloned());
            if !fields.as_slice().is_empty() {
                results.push(fields.deserialize(Some(&header))?);
                origins.push(fields.deserialize::<SavedOrigin>(Some(&header))?);
            }
        }
        origins.dedup();
        let Some(SavedOrigin { cpu, version }) = origins.pop() else { bail!("it has no rows") };
        ensure!(
            origins.is_empty(),
            "it has the rows of several CPUs or versions; give each a file of its own"
        );
        Ok(Self { version, machine: Some(SavedMachine { cpu, available_threads: None }), results })
    }

    pub fn title(&self) -> String {
        let mut parts = vec![];
        if let Some(SavedMachine { cpu, available_threads }) = &self.machine {
            parts.push(cpu.clone().unwrap_or("an unknown CPU".into()));
            parts.extend(available_threads.map(|threads| format!("threads: {threads}")));
        }
        parts.push(format!("gigalife {}", self.version));
        parts.join(", ")
    }
}

impl SavedRow {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("{} {} {}", self.job, self.variant, self.threads))
    }
}
