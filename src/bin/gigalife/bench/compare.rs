//! `bench --compare`: two saved reports, side by side.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    report::ReportFormat,
    saved::{SavedReport, SavedRow},
};
use crate::{progress::short_number, summary::StandardStream, table};

/// If either row is disturbed, it has only their rates.
#[derive(Serialize)]
struct Comparison<'a> {
    name: String,
    workload: &'a str,
    unit: &'a str,
    a_per_second: f64,
    b_per_second: f64,
    /// B's rate over A's.
    ratio: Option<f64>,
    /// Whether the ranges of the two rows' repeats overlap.
    within_spread: Option<bool>,
    disturbed: bool,
}

impl<'a> Comparison<'a> {
    fn of(a: &'a SavedRow, b: &SavedRow) -> Self {
        let least = |row: &SavedRow| row.least_seconds.unwrap_or(row.seconds);
        let most = |row: &SavedRow| row.most_seconds.unwrap_or(row.seconds);
        let disturbed = a.disturbed || b.disturbed;
        Self {
            name: a.name(),
            workload: &a.workload,
            unit: &a.unit,
            a_per_second: a.per_second,
            b_per_second: b.per_second,
            ratio: (!disturbed).then_some(b.per_second / a.per_second),
            within_spread: (!disturbed).then_some(least(a) <= most(b) && least(b) <= most(a)),
            disturbed,
        }
    }
}

pub fn print(a_path: &Path, b_path: &Path, format: ReportFormat) -> Result<()> {
    let a = SavedReport::read(a_path)?;
    let b = SavedReport::read(b_path)?;
    let b_rows: HashMap<_, _> = b.results.iter().map(|row| ((row.name(), &row.workload), row)).collect();
    let pair = |row| Some(Comparison::of(row, b_rows.get(&(row.name(), &row.workload))?));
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
            pair.ratio.map_or("disturbed".into(), |ratio| format!("{ratio:.2}")),
            pair.within_spread.map_or("", |is_within| if is_within { "yes" } else { "no" }).into(),
            printable(pair.workload),
        ]);
    }
    table::aligned(&rows, &[0, 1, 6])
}

/// A file's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
