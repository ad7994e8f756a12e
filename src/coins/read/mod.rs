//! Files of arrays. Each reader cuts its file into pieces, and has workers put their coins into a batch.

mod coin_names;
mod columns;
mod data_frame;
mod file_job;
mod kept_coins;
mod list_column;
mod named_roles;
mod npy;
mod pandas;
#[cfg(feature = "parquet")]
mod parquet;
mod series;
mod text;

pub(super) use self::coin_names::CoinNames;
pub use self::data_frame::{CellKind, CoinColumns, DataFrame, FrameColumn};
#[cfg(feature = "parquet")]
use self::parquet::Parquet;
use self::{columns::Roles, file_job::FileJob, npy::Npy, text::TextFile};
use super::{
    InputFormat, Solve,
    collect::Collector,
    fault::FileLabel,
    folder::{Folder, InputFile},
    need::FileNeed,
    setup::FileFields,
    write::FieldType,
};
use crate::{
    Error, Message, Result, Setting,
    runtime::{context::Context, io::Input, magic::Magic, message::message, team::Team},
};

/// An open file whose format and columns are known.
pub(super) struct ArrayFile {
    name: String,
    reader: FormatReader,
    warnings: Vec<Message>,
    is_empty: bool,
    /// The type of the id and of each kept column, where the file has one.
    pub field_types: Vec<Option<FieldType>>,
    fields: FileFields,
}

enum FormatReader {
    Text(TextFile),
    Npy(Npy),
    #[cfg(feature = "parquet")]
    Parquet(Parquet),
}

impl FormatReader {
    fn roles(&self) -> Option<&Roles> {
        match self {
            Self::Text(text) => text.roles(),
            Self::Npy(_) => None,
            #[cfg(feature = "parquet")]
            Self::Parquet(parquet) => Some(&parquet.roles),
        }
    }
}

impl ArrayFile {
    pub fn open(file: &InputFile, job: &Solve, cx: &Context) -> Result<Self> {
        let folder_names =
            file.folder.as_deref().map_or(Ok(None), |folder| coin_names_of(folder, job, cx))?;
        let job = FileJob { job, path_columns: &file.path_columns, folder_names };
        let mut input = Input::open(&file.path, cx)?;
        let name = input.name().to_owned();
        let mut warnings = vec![];
        let is_empty = input.peek(1)?.is_empty();
        let by_content = binary_format(input.peek(8)?, &name)?;
        let reader = match job.from.or(by_content) {
            Some(InputFormat::Npy) => FormatReader::Npy(Npy::open(input, job)?),
            #[cfg(not(feature = "parquet"))]
            Some(InputFormat::Parquet) => {
                return Err(Error::input(format!("cannot read {name}: {}", super::NO_PARQUET)));
            }
            #[cfg(feature = "parquet")]
            Some(InputFormat::Parquet) => {
                FormatReader::Parquet(Parquet::open(input, job, &mut warnings, cx)?)
            }
            Some(asked) if by_content.is_some() => {
                return Err(Error::input(format!("{name} is not {asked} text, but a binary file"))
                    .and(message!("drop ", Setting::From)));
            }
            _ => FormatReader::Text(TextFile::open(input, job, &mut warnings, cx)?),
        };
        let roles = reader.roles();
        if let Some(first) = folder_names {
            match roles.and_then(|roles| CoinNames::of(&name, roles)) {
                Some(own) => first.check_other(&own)?,
                None if roles.is_none() && by_content.is_none() && !is_empty => {
                    first.check_headerless(&name)?
                }
                None => {}
            }
        }
        let mut field_types = roles.map_or(vec![], |roles| roles.field_types.clone());
        field_types.resize(job.slots(), None);
        let coins_slot = roles.and_then(|roles| roles.slot_of_coins(roles.list_column()?));
        let mut fields = FileFields { from_path: vec![], coins_slot };
        for (slot, column) in job.path_fields() {
            field_types[slot] = Some(FieldType::TEXT);
            fields.from_path.extend(column.value.clone().map(|value| (slot, value)));
        }
        Ok(Self { name, reader, warnings, is_empty, field_types, fields })
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.reader.roles().is_some_and(|roles| roles.has_column(name))
    }

    /// The memory that it takes to read, if the file states that.
    pub fn need(&self, cx: &Context) -> Option<FileNeed> {
        match &self.reader {
            FormatReader::Text(_) => None,
            FormatReader::Npy(npy) => Some(npy.need(cx)),
            #[cfg(feature = "parquet")]
            FormatReader::Parquet(parquet) => parquet.need(cx).ok(),
        }
    }

    /// Narrows the file to this rank's part of it.
    pub fn keep_share(&mut self, team: &Team) -> Result<()> {
        match &mut self.reader {
            FormatReader::Text(text) => text.keep_share(team),
            FormatReader::Npy(npy) => npy.keep_share(team),
            #[cfg(feature = "parquet")]
            FormatReader::Parquet(_) => Err(super::fault::unshareable(&self.name, "is one Parquet file")),
        }
    }

    pub fn read(self, collector: &mut Collector) -> Result<()> {
        // Only a pipe's columns are unknown until its turn.
        if self.field_types[0].is_some() && collector.setup.encoder.lacks_id_column() {
            return Err(Error::input(format!("{} has ids, and the inputs before it had none", self.name))
                .and(message!("put it first to keep them, or pass ", Setting::Exclude.named("id"))));
        }
        collector
            .setup
            .set_file_fields(self.fields)
            .map_err(|flaw| Error::input(message!(&self.name, ": ", flaw.cause)))?;
        let origin = FileLabel { name: self.name, is_text: matches!(self.reader, FormatReader::Text(_)) };
        collector.begin(origin, self.warnings)?;
        match self.reader {
            FormatReader::Text(text) => text.read(collector),
            FormatReader::Npy(npy) => npy.read(collector),
            #[cfg(feature = "parquet")]
            FormatReader::Parquet(parquet) => parquet.read(collector),
        }
    }
}

/// The coin columns of a folder's first file that is not empty. They are learnt once.
fn coin_names_of<'a>(folder: &'a Folder, job: &Solve, cx: &Context) -> Result<Option<&'a CoinNames>> {
    if let Some(known) = folder.coin_names.get() {
        return Ok(known.as_ref());
    }
    let mut opened = folder.files.iter().map(|file| ArrayFile::open(file, job, cx));
    let first = opened.find(|file| !file.as_ref().is_ok_and(|file| file.is_empty)).transpose()?;
    let names = first.and_then(|file| CoinNames::of(&file.name, file.reader.roles()?));
    Ok(folder.coin_names.get_or_init(|| names).as_ref())
}

/// The binary format that a file's `start` shows. Those that people mistake for ours are refused by name.
fn binary_format(start: &[u8], name: &str) -> Result<Option<InputFormat>> {
    // A header of text may start with the letters of Parquet or bzip2, so the bytes after those count too.
    let what = match (Magic::of(start), start.get(4..).unwrap_or_default()) {
        _ if start.starts_with(crate::runtime::io::npy::MAGIC) => return Ok(Some(InputFormat::Npy)),
        (Some(Magic::Parquet), [..32, ..]) => return Ok(Some(InputFormat::Parquet)),
        (Some(Magic::Zip), _) => "a zip archive, such as .xlsx or .npz; unzip it, or save it as CSV or .npy",
        (Some(Magic::Excel), _) => "an Excel workbook; save it as CSV",
        (Some(Magic::Arrow), _) => "Arrow or Feather data; save it as Parquet",
        (Some(Magic::Netpbm(4..=6)), _) => {
            let advice = message!("for a Life board, use ", Setting::Run);
            return Err(Error::input(format!("{name} is a Netpbm picture")).and(advice));
        }
        (Some(Magic::Pickle), _) => "a Python pickle; save it as Parquet or CSV",
        (Some(Magic::Hdf5), _) => "an HDF5 file; save it as Parquet or .npy",
        (Some(Magic::Xz), _) | (Some(Magic::Bzip2), [b'1', b'A', b'Y', ..]) => {
            "compressed with xz or bzip2; pipe it through xzcat or bzcat"
        }
        _ => return Ok(None),
    };
    Err(Error::input(format!("{name} is {what}")))
}
