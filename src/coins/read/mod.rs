//! Files of arrays. Each reader cuts its file into pieces, and has workers put their coins into a batch.

mod columns;
mod file_job;
mod npy;
mod parquet;
mod series;
mod text;

use self::{file_job::FileJob, npy::Npy, parquet::Parquet, text::TextFile};
use super::{
    InputFormat, Solve,
    collect::Collector,
    fault::{Origin, unshareable},
    folder::InputFile,
    write::FieldType,
};
use crate::{Error, Result, context::Context, io::Input, magic::Magic, team::Team};

/// An open file whose format and columns are known.
pub(super) struct ArrayFile {
    name: String,
    reader: Reader,
    warnings: Vec<String>,
    /// The type of the id and of each kept column, where the file has one.
    pub field_types: Vec<Option<FieldType>>,
    /// The fields that come from its path, each with its slot.
    path_fields: Vec<(usize, Vec<u8>)>,
}

enum Reader {
    Text(TextFile),
    Npy(Npy),
    Parquet(Parquet),
}

impl ArrayFile {
    pub fn open(file: &InputFile, job: &Solve, cx: &Context) -> Result<Self> {
        let job = FileJob { job, path_columns: &file.path_columns };
        let mut input = Input::open(&file.path, cx)?;
        let name = input.name().to_owned();
        let mut warnings = vec![];
        let by_content = binary_format(input.peek(8)?, &name)?;
        let reader = match job.from.or(by_content) {
            Some(InputFormat::Npy) => Reader::Npy(Npy::open(input, job)?),
            Some(InputFormat::Parquet) => Reader::Parquet(Parquet::open(input, job, &mut warnings, cx)?),
            Some(asked) if by_content.is_some() => {
                return Err(Error::input(format!(
                    "{name} is not {asked} text, but a binary file; drop --from"
                )));
            }
            _ => Reader::Text(TextFile::open(input, job, &mut warnings, cx)?),
        };
        let roles = match &reader {
            Reader::Text(text) => text.roles(),
            Reader::Npy(_) => None,
            Reader::Parquet(parquet) => Some(&parquet.roles),
        };
        let mut field_types = roles.map_or(vec![], |roles| roles.field_types.clone());
        field_types.resize(job.slots(), None);
        let mut path_fields = vec![];
        for (slot, column) in job.path_fields() {
            field_types[slot] = Some(FieldType::Text);
            path_fields.extend(column.value.clone().map(|value| (slot, value)));
        }
        Ok(Self { name, reader, warnings, field_types, path_fields })
    }

    /// Narrows the file to this rank's part of it.
    pub fn keep_share(&mut self, team: &Team) -> Result<()> {
        match &mut self.reader {
            Reader::Text(text) => text.keep_share(team),
            Reader::Npy(npy) => npy.keep_share(team),
            Reader::Parquet(_) => Err(unshareable(&self.name, "is one Parquet file")),
        }
    }

    pub fn read(mut self, collector: &mut Collector) -> Result<()> {
        if self.field_types[0].is_some() && !collector.setup.encoder.has_id {
            self.warnings.push(format!(
                "{} has ids, and the inputs before it had none; put it first to keep them",
                self.name
            ));
        }
        collector
            .setup
            .set_path_fields(&self.path_fields)
            .map_err(|flaw| Error::input(format!("{}: {}", self.name, flaw.cause)))?;
        let origin = Origin { name: self.name, is_text: matches!(self.reader, Reader::Text(_)) };
        collector.begin(origin, self.warnings)?;
        match self.reader {
            Reader::Text(text) => text.read(collector),
            Reader::Npy(npy) => npy.read(collector),
            Reader::Parquet(parquet) => parquet.read(collector),
        }
    }
}

/// The binary format that a file's `start` shows. Those that people mistake for ours are refused by name.
fn binary_format(start: &[u8], name: &str) -> Result<Option<InputFormat>> {
    // A header of text may start with the letters of Parquet or bzip2, so the bytes after those count too.
    let what = match (Magic::of(start), start.get(4..).unwrap_or_default()) {
        _ if start.starts_with(crate::io::npy::MAGIC) => return Ok(Some(InputFormat::Npy)),
        (Some(Magic::Parquet), [..32, ..]) => return Ok(Some(InputFormat::Parquet)),
        (Some(Magic::Zip), _) => "a zip archive, such as .xlsx or .npz; unzip it, or save it as CSV or .npy",
        (Some(Magic::Excel), _) => "an Excel workbook; save it as CSV",
        (Some(Magic::Arrow), _) => "Arrow or Feather data; save it as Parquet",
        (Some(Magic::Netpbm(4..=6)), _) => "a Netpbm picture; for a Life board, use gigalife run",
        (Some(Magic::Pickle), _) => "a Python pickle; save it as Parquet or CSV",
        (Some(Magic::Hdf5), _) => "an HDF5 file; save it as Parquet or .npy",
        (Some(Magic::Xz), _) | (Some(Magic::Bzip2), [b'1', b'A', b'Y', ..]) => {
            "compressed with xz or bzip2; pipe it through xzcat or bzcat"
        }
        _ => return Ok(None),
    };
    Err(Error::input(format!("{name} is {what}")))
}
