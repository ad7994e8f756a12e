//! Prints a benchmark: as a table or CSV while it goes, or as JSON at its end.

use std::io::{self, IsTerminal};

use indicatif::BinaryBytes;
use serde::Serialize;

use super::{hardware::Hardware, limits::Limits, measurement::Measurement};
use crate::{progress::short_number, summary::StandardStream};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TABLE_HEADER: [&str; 13] = [
    "job",
    "variant",
    "threads",
    "rate",
    "",
    "workload",
    "depth",
    "spread",
    "of its limit",
    "CPU s",
    "speedup",
    "efficiency",
    "",
];

#[derive(Clone, Copy, PartialEq)]
pub enum ReportFormat {
    Table,
    Csv,
    Json,
}

/// All fields but the first two are keys of the JSON.
#[derive(Serialize)]
pub struct BenchReport {
    #[serde(skip)]
    format: ReportFormat,
    /// Whether the table goes to stderr as progress, since the terminal would else show nothing until the end.
    #[serde(skip)]
    echoes_table: bool,
    version: &'static str,
    verified: bool,
    machine: Hardware,
    limits: Limits,
    results: Vec<Measurement>,
}

/// What each row of the CSV repeats, so that tables of several machines can be joined.
#[derive(Serialize)]
struct MachineColumns<'a> {
    cpu: Option<&'a str>,
    version: &'static str,
}

impl BenchReport {
    pub fn begin(
        format: ReportFormat,
        shows_progress: bool,
        machine: Hardware,
        limits: Limits,
    ) -> io::Result<Self> {
        let echoes_table = shows_progress && (format == ReportFormat::Json || !io::stdout().is_terminal());
        if format == ReportFormat::Table || echoes_table {
            // The table's first line is its header, for scripts that read it.
            StandardStream::Stderr.print(&describe(&machine, &limits))?;
        }
        let report =
            Self { format, echoes_table, version: VERSION, verified: true, machine, limits, results: vec![] };
        report.print_in_table(&table_line(TABLE_HEADER))?;
        Ok(report)
    }

    pub fn add(&mut self, row: Measurement) -> io::Result<()> {
        self.print_in_table(&measurement_line(&row))?;
        if self.format == ReportFormat::Csv {
            StandardStream::Stdout.print(&self.csv_lines(&row)?)?;
        }
        self.results.push(row);
        Ok(())
    }

    fn print_in_table(&self, line: &str) -> io::Result<()> {
        if self.echoes_table {
            StandardStream::Stderr.print(line)?;
        }
        if self.format == ReportFormat::Table { StandardStream::Stdout.print(line) } else { Ok(()) }
    }

    /// How many rows are disturbed, and how many there are.
    pub fn count_disturbed(&self) -> (usize, usize) {
        (self.results.iter().filter(|row| row.disturbed).count(), self.results.len())
    }

    pub fn finish(self) -> io::Result<()> {
        match self.format {
            ReportFormat::Table | ReportFormat::Csv => Ok(()),
            ReportFormat::Json => StandardStream::Stdout.print(&(serde_json::to_string(&self)? + "\n")),
        }
    }

    /// The first row comes with the header.
    fn csv_lines(&self, row: &Measurement) -> io::Result<String> {
        let cpu = self.machine.cpu.as_deref();
        let mut lines = vec![];
        let mut writer =
            csv::WriterBuilder::new().has_headers(self.results.is_empty()).from_writer(&mut lines);
        writer.serialize((row, MachineColumns { cpu, version: VERSION }))?;
        drop(writer);
        Ok(String::from_utf8_lossy(&lines).into_owned())
    }
}

fn describe(hardware: &Hardware, limits: &Limits) -> String {
    let mut cpu = vec![hardware.cpu.clone().unwrap_or(hardware.architecture.into())];
    cpu.extend(hardware.cores.map(|cores| format!("cores: {cores}")));
    cpu.push(format!("threads: {}", hardware.available_threads));
    cpu.extend(hardware.caches.iter().map(|cache| format!("L{}: {}", cache.level, BinaryBytes(cache.bytes))));
    cpu.extend(hardware.memory_bytes.map(|bytes| format!("memory: {}", BinaryBytes(bytes))));
    let read = limits.disk_read_bytes_per_second.map(|rate| format!(", reads {}B/s", short_number(rate)));
    let mark = if limits.disturbed { ", disturbed" } else { "" };
    let lines = [
        format!("machine  {}", cpu.join(", ")),
        format!("program  gigalife {VERSION} with the {} kernel, on {}", hardware.kernel, hardware.system),
        format!("logic    {} cell updates/s{mark}", short_number(limits.logic_cell_updates_per_second)),
        format!("memory   {}B/s{mark}", short_number(limits.memory_bytes_per_second)),
        format!(
            "disk     writes {}B/s{}",
            short_number(limits.disk_write_bytes_per_second),
            read.unwrap_or_default()
        ),
    ];
    lines.join("\n") + "\n\n"
}

fn measurement_line(row: &Measurement) -> String {
    let share = row.share.zip(row.limit).map(|(share, limit)| format!("{share:.3} of {limit}"));
    table_line([
        row.job,
        &row.variant,
        &row.threads.to_string(),
        &short_number(row.per_second),
        &format!("{}/s", row.unit),
        &row.workload,
        &row.depth.map(|depth| depth.to_string()).unwrap_or_default(),
        &if row.repeats > 1 { format!("{:.0}%", 100.0 * row.spread) } else { String::new() },
        &share.unwrap_or_default(),
        &format!("{:.2}", row.cpu_seconds),
        &row.speedup.map(|speedup| format!("{speedup:.2}")).unwrap_or_default(),
        &row.efficiency.map(|efficiency| format!("{:.0}%", 100.0 * efficiency)).unwrap_or_default(),
        if row.disturbed { "disturbed" } else { "" },
    ])
}

fn table_line(cells: [&str; TABLE_HEADER.len()]) -> String {
    let [job, variant, threads, rate, unit, workload, depth, spread, share, cpu, speedup, efficiency, mark] =
        cells;
    let line = format!(
        "{job:<15} {variant:<10} {threads:>7} {rate:>9} {unit:<16} {workload:<64} {depth:>5} {spread:>6}  \
         {share:<15} {cpu:>6} {speedup:>7} {efficiency:>10}  {mark}"
    );
    line.trim_end().to_owned() + "\n"
}
