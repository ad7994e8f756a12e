//! Prints a benchmark: as a table or CSV while it goes, or as JSON at its end.

use std::io;

use indicatif::BinaryBytes;
use serde::Serialize;

use super::{hardware::Hardware, limits::Limits, row::Row};
use crate::{pace::short, summary::Stream};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Table,
    Csv,
    Json,
}

/// The fields but the first are the keys of the JSON.
#[derive(Serialize)]
pub struct Report {
    #[serde(skip)]
    form: Form,
    version: &'static str,
    verified: bool,
    machine: Hardware,
    limits: Limits,
    results: Vec<Row>,
}

/// What each row of the CSV repeats, so that tables of several machines can be joined.
#[derive(Serialize)]
struct Source<'a> {
    cpu: Option<&'a str>,
    version: &'static str,
}

impl Report {
    pub fn begin(form: Form, machine: Hardware, limits: Limits) -> io::Result<Self> {
        if form == Form::Table {
            // The table's first line is its header, for scripts that read it.
            Stream::Stderr.print(&describe(&machine, &limits))?;
            let header =
                ["job", "variant", "threads", "rate", "", "workload", "depth", "spread", "of its limit"];
            Stream::Stdout.print(&table_line(header))?;
        }
        Ok(Self { form, version: VERSION, verified: true, machine, limits, results: vec![] })
    }

    pub fn add(&mut self, row: Row) -> io::Result<()> {
        match self.form {
            Form::Table => Stream::Stdout.print(&for_people(&row))?,
            Form::Csv => Stream::Stdout.print(&self.csv_lines(&row)?)?,
            Form::Json => {}
        }
        self.results.push(row);
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        match self.form {
            Form::Table | Form::Csv => Ok(()),
            Form::Json => Stream::Stdout.print(&(serde_json::to_string(&self)? + "\n")),
        }
    }

    /// The first row comes with the header.
    fn csv_lines(&self, row: &Row) -> io::Result<String> {
        let cpu = self.machine.cpu.as_deref();
        let mut lines = vec![];
        let mut writer =
            csv::WriterBuilder::new().has_headers(self.results.is_empty()).from_writer(&mut lines);
        writer.serialize((row, Source { cpu, version: VERSION }))?;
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
    let read = limits.disk_read_bytes_per_second.map(|rate| format!(", reads {}B/s", short(rate)));
    let lines = [
        format!("machine  {}", cpu.join(", ")),
        format!("program  gigalife {VERSION} with the {} kernel, on {}", hardware.kernel, hardware.system),
        format!("logic    {} cell updates/s", short(limits.logic_cell_updates_per_second)),
        format!("memory   {}B/s", short(limits.memory_bytes_per_second)),
        format!(
            "disk     writes {}B/s{}",
            short(limits.disk_write_bytes_per_second),
            read.unwrap_or_default()
        ),
    ];
    lines.join("\n") + "\n\n"
}

fn for_people(row: &Row) -> String {
    let share = row.share.zip(row.limit).map(|(share, limit)| format!("{share:.3} of {limit}"));
    table_line([
        row.job,
        &row.variant,
        &row.threads.to_string(),
        &short(row.per_second),
        &format!("{}/s", row.unit),
        &row.workload,
        &row.depth.map(|depth| depth.to_string()).unwrap_or_default(),
        &if row.repeats > 1 { format!("{:.0}%", 100.0 * row.spread) } else { String::new() },
        &share.unwrap_or_default(),
    ])
}

fn table_line([job, variant, threads, rate, unit, workload, depth, spread, share]: [&str; 9]) -> String {
    let line = format!(
        "{job:<15} {variant:<10} {threads:>7} {rate:>9} {unit:<16} {workload:<64} {depth:>5} {spread:>6}  {share}"
    );
    line.trim_end().to_owned() + "\n"
}
