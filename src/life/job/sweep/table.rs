//! The CSV of a sweep, which grows by whole rows.

use std::{io::Write, path::Path};

use super::job::{Sweep, SweepRun};
use crate::{
    Error, Result,
    life::objects::settle::PLANE_LIMIT,
    runtime::{
        context::Context,
        io::{self, GrowingFile, GrowingRows, Output, RowEnd},
        paths,
    },
};

/// The columns after those of the group.
const RUN_HEADER: &str = "seed,generation,population,stable_from,period";
/// No row is this long.
const MOST_LINE_BYTES: usize = 2048;

pub(super) enum SweepTable {
    File(Box<GrowingFile>),
    Stream { output: Box<Output>, has_header: bool },
}

impl SweepTable {
    /// Changes nothing in an existing file yet.
    pub fn open(path: &Path, cx: &Context) -> Result<Self> {
        io::warn_unless_csv(path, "a sweep", cx);
        if io::is_compressed_name(path) {
            return Err(Error::options(
                "a sweep's table grows row by row, so it cannot be compressed; compress it afterwards",
            ));
        } else if !paths::is_file_target(path) {
            return Ok(Self::Stream { output: Box::new(Output::create(path, cx)?), has_header: false });
        }
        Ok(Self::File(Box::new(GrowingFile::open(path, cx)?)))
    }

    /// Keeps the whole rows that the file has, which must be the first of `sweep`, and gives each to `visit`.
    pub fn keep_rows(&mut self, sweep: &Sweep, mut visit: impl FnMut(&SweepRun)) -> Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        let mut rows = GrowingRows::new(file.contents()?, b',');
        let mut number = 0u64;
        while let Some(end) = rows.read_row()? {
            let text = rows.text();
            if end == RowEnd::Torn && text.len() < MOST_LINE_BYTES {
                break;
            }
            let is_due = end == RowEnd::Whole && (1..=sweep.runs()).contains(&number);
            match is_due.then(|| parse(&text, sweep, number - 1)).flatten() {
                Some(run) => visit(&run),
                None if number == 0 && text == header_of(sweep) => {}
                None => {
                    let cause = "this line is not what this sweep writes there";
                    return Err(Error::at_line(file.name(), rows.line, cause));
                }
            }
            file.keep(rows.bytes_read());
            number += 1;
        }
        Ok(())
    }

    /// Adds the `runs` of `sweep`, which are numbered from `first` on.
    pub fn append(&mut self, sweep: &Sweep, first: u64, runs: &[SweepRun]) -> Result<()> {
        let has_header = match self {
            Self::File(file) => !file.is_empty(),
            Self::Stream { has_header, .. } => std::mem::replace(has_header, true),
        };
        let mut text = if has_header { String::new() } else { header_of(sweep) + "\n" };
        let mut start = String::new();
        for (run, number) in runs.iter().zip(first..) {
            if number == first || number.is_multiple_of(sweep.seeds) {
                start = sweep.group_columns(number / sweep.seeds);
            }
            push_row(&start, run, &mut text);
        }
        match self {
            Self::File(file) => file.append(text.as_bytes()),
            Self::Stream { output, .. } => {
                output.put(text.as_bytes())?;
                output.flush().map_err(|cause| output.error(cause))
            }
        }
    }

    pub fn sync(&mut self) -> Result<()> {
        match self {
            Self::File(file) => file.sync(),
            Self::Stream { .. } => Ok(()),
        }
    }
}

fn header_of(sweep: &Sweep) -> String {
    format!("{},{RUN_HEADER}", sweep.group_header())
}

fn push_row(start: &str, run: &SweepRun, text: &mut String) {
    text.push_str(start);
    for number in
        [Some(run.soup.seed), Some(run.generation), Some(run.population), run.stable_from, run.period]
    {
        text.push(',');
        if let Some(number) = number {
            text.push_str(itoa::Buffer::new().format(number));
        }
    }
    text.push('\n');
}

/// The run with this number, if `row` could be its row.
fn parse(row: &str, sweep: &Sweep, number: u64) -> Option<SweepRun> {
    let (soup, _) = sweep.start_of(number);
    let fields: Vec<Option<u64>> = row
        .strip_prefix(&format!("{},{},", sweep.group_columns(number / sweep.seeds), soup.seed))?
        .trim_end()
        .split(',')
        .map(|field| field.parse().ok())
        .collect();
    let [Some(generation), Some(population), stable_from, period] = fields[..] else { return None };
    let fits_goal = match (stable_from.is_some(), sweep.generations) {
        (true, limit) => sweep.until_settled && limit.is_none_or(|limit| generation <= limit),
        (false, Some(limit)) => generation == limit,
        // The limit on the population is checked at powers of two.
        (false, None) => generation == PLANE_LIMIT || generation.is_power_of_two(),
    };
    fits_goal.then(|| SweepRun { stable_from, period, ..sweep.run_of(number, generation, population, None) })
}
