//! Results on their way out. Workers encode rows without their index, which is known only once all earlier
//! pieces are counted; then the index is put in, and the rows are written.

mod cell;
mod copied;
mod encoder;
mod field;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod parquet_column;
mod rows;
mod saved;

use std::{path::Path, sync::Arc};

#[cfg(feature = "parquet")]
pub(super) use self::parquet::{parquet_error, with_coin_lists, with_parquet_writer, writer_properties};
pub(super) use self::{
    encoder::{ArrayCoins, GameResult, RowEncoder},
    field::{Field, FieldType, ValueType, list_items},
    rows::{Numbering, ResultRows},
    saved::SavedRows,
};
use super::{OutputFormat, Solve, fault::Report};
use crate::{
    Error, Message, Result, Setting,
    runtime::{
        context::Context,
        io::{self, DiskFile, Output},
        message::message,
        pipeline::Chore,
    },
};

/// The format that `job` writes, if its other options suit it.
pub(super) fn format_of(job: &Solve) -> Result<OutputFormat> {
    let Some(path) = job.results_path() else { return Ok(OutputFormat::Csv) };
    let format = job.to.map_or_else(|| format_named_by(path), Ok)?;
    let conflict = match format {
        OutputFormat::Parquet if job.decimals > Some(cell::DECIMAL_DIGITS) => {
            message!(Setting::Decimals, " is at most 38")
        }
        OutputFormat::Parquet => return check_parquet_output(path).map(|()| format),
        _ if job.decimals.is_some() => {
            message!(Setting::Decimals, " is for Parquet output; the other formats print every place")
        }
        _ if job.keep_types => {
            message!(Setting::KeepTypes, " is for Parquet output; JSON Lines keeps the types of JSON unasked")
        }
        OutputFormat::Bool if job.moves || !job.keep.is_empty() => {
            message!(
                Setting::To.named(format),
                " has no room for ",
                Message::any_of([Setting::Moves, Setting::Keep])
            )
        }
        OutputFormat::Bool if job.first_move || job.with_coins => {
            let column = if job.first_move { Setting::FirstMove } else { Setting::WithCoins };
            message!(Setting::To.named(format), " has no room for ", column)
        }
        _ => return Ok(format),
    };
    Err(Error::options(conflict))
}

fn format_named_by(path: &Path) -> Result<OutputFormat> {
    match io::format_extension(path).unwrap_or_default().as_str() {
        "tsv" | "tab" => Ok(OutputFormat::Tsv),
        "jsonl" | "ndjson" => Ok(OutputFormat::Jsonl),
        "parquet" | "pq" => Ok(OutputFormat::Parquet),
        other @ ("json" | "npy" | "npz" | "xlsx" | "xls" | "feather" | "arrow" | "bz2" | "xz" | "zip") => {
            let names = OutputFormat::NAMES.join(", ");
            Err(Error::options(format!("results cannot be written as .{other}"))
                .and(message!(Setting::To, " takes {names}")))
        }
        _ => Ok(OutputFormat::Csv),
    }
}

/// Refuses a compressed Parquet file, and any in a build that cannot write one.
pub(super) fn check_parquet_output(path: &Path) -> Result<()> {
    if !cfg!(feature = "parquet") {
        return Err(Error::options(format!("cannot write {}: {}", path.display(), super::NO_PARQUET)));
    }
    match path.extension().and_then(|extension| extension.to_str()).map(str::to_ascii_lowercase).as_deref() {
        Some(extension @ ("gz" | "zst")) => Err(Error::options(format!(
            "Parquet is compressed inside, and no reader expects more; drop the .{extension} from {}",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// Where results and reports go, in input order.
pub(super) trait Recipient: Send {
    /// Takes the results of the arrays from `first_index` on. What may be done later, by any thread, is left in `chores`.
    /// It has the rows even if it then fails for lack of memory.
    fn rows(&mut self, rows: ResultRows, first_index: u64, chores: &mut Vec<Chore>) -> Result<()>;
    fn report(&mut self, report: Report) -> Result<()>;
}

/// The output of a job that one process does alone.
pub(super) struct ResultFile<'a> {
    target: ResultSink,
    numbering: Numbering,
    cx: &'a Context,
}

/// Where the rows go.
enum ResultSink {
    /// A plain file, which any thread can write at its own position.
    File {
        output: Output,
        file: Arc<DiskFile>,
        next_offset: u64,
    },
    Stream(Output),
    Nowhere,
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::GroupWriter>),
}

impl<'a> ResultFile<'a> {
    pub fn new(output: Option<Output>, encoder: &RowEncoder, cx: &'a Context) -> Result<Self> {
        let numbering = encoder.numbering();
        let Some(mut output) = output else { return Ok(Self { target: ResultSink::Nowhere, numbering, cx }) };
        let header = encoder.header();
        let target = match output.file().cloned() {
            #[cfg(feature = "parquet")]
            _ if encoder.format == OutputFormat::Parquet => {
                ResultSink::Parquet(Box::new(parquet::GroupWriter::new(output, encoder, cx)?))
            }
            Some(file) => {
                file.write_at(0, &header)?;
                ResultSink::File { output, file, next_offset: header.len() as u64 }
            }
            None => {
                output.put(&header)?;
                ResultSink::Stream(output)
            }
        };
        Ok(Self { target, numbering, cx })
    }

    pub fn commit(self) -> Result<()> {
        match self.target {
            ResultSink::File { output, .. } | ResultSink::Stream(output) => output.commit(),
            #[cfg(feature = "parquet")]
            ResultSink::Parquet(writer) => writer.finish()?.commit(),
            ResultSink::Nowhere => Ok(()),
        }
    }
}

impl Recipient for ResultFile<'_> {
    fn rows(&mut self, rows: ResultRows, first_index: u64, chores: &mut Vec<Chore>) -> Result<()> {
        let numbering = self.numbering;
        match &mut self.target {
            ResultSink::File { file, next_offset, .. } => {
                let file = file.clone();
                let offset = *next_offset;
                *next_offset +=
                    rows.bytes().len() as u64 + numbering.bytes(first_index, rows.len(), &rows.positions);
                chores
                    .push(Box::new(move || numbering.write_at(&rows, first_index, &file, offset).map(drop)));
                Ok(())
            }
            ResultSink::Stream(output) => numbering.write(&rows, first_index, |bytes| output.put(bytes)),
            #[cfg(feature = "parquet")]
            ResultSink::Parquet(writer) => writer.add(rows, first_index),
            ResultSink::Nowhere => Ok(()),
        }
    }

    fn report(&mut self, report: Report) -> Result<()> {
        match report {
            Report::Warning(message) => self.cx.warn(message),
            Report::BadArray(origin, fault) => self.cx.bad_record(&origin.error(&fault)),
        }
        Ok(())
    }
}
