//! Results as Parquet. Workers encode a row as [cells](cell), and here those become columns.

use std::sync::Arc;

use bytes::Bytes;
use parquet::{
    basic::{Compression, LogicalType, Repetition, Type as Physical},
    column::writer::{ColumnWriter, ColumnWriterImpl},
    data_type::{ByteArray, DataType},
    errors::ParquetError,
    file::{
        properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder},
        writer::SerializedFileWriter,
    },
    schema::types::Type,
};

use super::{
    FieldType, ResultRows, RowEncoder,
    cell::{self, DECIMAL_DIGITS},
    encoder::ResultColumn,
};
use crate::{
    Error, Result,
    coins::Solve,
    runtime::{
        context::Context,
        io::Output,
        memory::{Lease, Share},
    },
};

const PAGE_BYTES: usize = 128 << 10;
const MOST_GROUP_BYTES: u64 = 8 << 20;
/// Values go to the encoder this many at a time.
const BATCH_ROWS: usize = 1024;
/// What the footer holds until the end, for each column of each row group.
const FOOTER_BYTES: u64 = 1024;

/// A failure of the Parquet library while it wrote to `name`.
pub(in crate::coins) fn parquet_error(name: &str, error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(std::io::Error::other, |cause| *cause),
        other => std::io::Error::other(other),
    };
    Error::io("write", name, cause)
}

/// Parquet is written in small pages, with nothing held back for the footer but each column's statistics.
pub(in crate::coins) fn writer_properties() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_data_page_size_limit(PAGE_BYTES)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
}

/// The memory of a job that needs `other_bytes`, and writes so many `rows` as Parquet. A larger budget makes larger
/// row groups, and so a smaller footer.
pub(in crate::coins) fn with_parquet_writer(other_bytes: u64, rows: u64, job: &Solve) -> u64 {
    /// A row group waits, and its cells are copied while it is written.
    const GROUP_COPIES: u64 = 5;
    /// A generous size for a cell.
    const CELL_BYTES: u64 = 24;
    /// The results have no more columns of their own.
    const MOST_OWN_COLUMNS: u64 = 8;
    let columns = MOST_OWN_COLUMNS + job.keep.len() as u64;
    let mut total_bytes = other_bytes;
    loop {
        let group_bytes = Share::RowGroup.of(total_bytes).clamp(1, MOST_GROUP_BYTES);
        let groups = rows.saturating_mul(columns * CELL_BYTES).div_ceil(group_bytes);
        let footer_bytes = groups.saturating_mul(columns * FOOTER_BYTES);
        if other_bytes.saturating_add(footer_bytes).saturating_add(GROUP_COPIES * group_bytes) <= total_bytes
        {
            return total_bytes;
        }
        total_bytes = total_bytes.saturating_add(total_bytes / 16 + 1);
    }
}

pub(super) struct GroupWriter {
    file: SerializedFileWriter<Output>,
    name: String,
    contents: Vec<ResultColumn>,
    /// The rows of the next row group.
    waiting: Vec<ResultRows>,
    waiting_bytes: u64,
    group_bytes: u64,
    written_rows: i64,
    lease: Lease,
    cx: Context,
}

impl GroupWriter {
    pub fn new(output: Output, encoder: &RowEncoder, cx: &Context) -> Result<Self> {
        let name = output.name().to_owned();
        let fields =
            encoder.columns.iter().map(|(name, content)| column(name, *content, encoder.job.decimals));
        let properties = writer_properties().set_column_dictionary_enabled("winner".into(), true).build();
        let file = fields
            .collect::<Result<_, _>>()
            .and_then(|fields| Type::group_type_builder("schema").with_fields(fields).build())
            .and_then(|schema| SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties)));
        Ok(Self {
            file: file.map_err(|error| parquet_error(&name, error))?,
            name,
            contents: encoder.columns.iter().map(|&(_, content)| content).collect(),
            waiting: vec![],
            waiting_bytes: 0,
            group_bytes: cx.memory.share(Share::RowGroup).min(MOST_GROUP_BYTES),
            written_rows: 0,
            lease: cx.memory.lease(4 * PAGE_BYTES as u64, "writing Parquet")?,
            cx: cx.clone(),
        })
    }

    pub fn add(&mut self, rows: ResultRows) -> Result<()> {
        self.waiting_bytes += rows.memory_bytes();
        self.waiting.push(rows);
        if self.waiting_bytes < self.group_bytes { Ok(()) } else { self.write_waiting() }
    }

    pub fn finish(mut self) -> Result<Output> {
        if !self.waiting.is_empty() {
            self.write_waiting()?;
        }
        self.file.into_inner().map_err(|error| parquet_error(&self.name, error))
    }

    fn write_waiting(&mut self) -> Result<()> {
        let rows = || self.waiting.iter().flat_map(ResultRows::iter);
        let count = rows().count();
        let longest = rows().map(<[u8]>::len).max().unwrap_or(0);
        // A cell is copied into a batch, a page, a compressed page and the statistics.
        let copied_bytes = ((BATCH_ROWS * longest) as u64).min(self.waiting_bytes);
        let working_bytes = (count * size_of::<&[u8]>() + 2 * longest) as u64 + 3 * copied_bytes;
        let _lease = self.cx.memory.lease(working_bytes, "a Parquet row group")?;
        self.lease
            .resize(self.lease.bytes() + FOOTER_BYTES * self.contents.len() as u64, "the Parquet footer")?;
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let mut rows: Vec<_> = waiting.iter().flat_map(ResultRows::iter).collect();
        self.write_group(&mut rows).map_err(|error| parquet_error(&self.name, error))
    }

    /// Writes the first cell of each of the `rows` as a column, then the second, and so on.
    fn write_group(&mut self, rows: &mut [&[u8]]) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for &content in &self.contents {
            let Some(mut column) = group.next_column()? else { break };
            for rows in rows.chunks_mut(BATCH_ROWS) {
                match column.untyped() {
                    ColumnWriter::Int64ColumnWriter(writer) if content == ResultColumn::Index => {
                        let indexes: Vec<_> = (self.written_rows..).take(rows.len()).collect();
                        self.written_rows += writer.write_batch(&indexes, None, None)? as i64;
                    }
                    ColumnWriter::Int64ColumnWriter(writer) if content == ResultColumn::Total => {
                        write(writer, rows, |cell| cell.try_into().ok().map(i64::from_be_bytes))?;
                    }
                    ColumnWriter::Int64ColumnWriter(writer) => write(writer, rows, parsed)?,
                    ColumnWriter::DoubleColumnWriter(writer) => write(writer, rows, parsed)?,
                    ColumnWriter::BoolColumnWriter(writer) => write(writer, rows, parsed)?,
                    ColumnWriter::ByteArrayColumnWriter(writer) => {
                        write(writer, rows, |cell| Some(owned(cell)))?
                    }
                    ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
                        write(writer, rows, |cell| Some(owned(cell).into()))?;
                    }
                    _ => unreachable!("the schema has no other types"),
                }
            }
            column.close()?;
        }
        group.close().map(drop)
    }
}

fn column(name: &str, content: ResultColumn, decimals: Option<u32>) -> Result<Arc<Type>, ParquetError> {
    let of = |physical| Type::primitive_type_builder(name, physical);
    let builder = match (content, decimals) {
        (ResultColumn::Total, Some(places)) => of(Physical::FIXED_LEN_BYTE_ARRAY)
            .with_length(16)
            .with_logical_type(Some(LogicalType::decimal(places as i32, DECIMAL_DIGITS as i32)))
            .with_precision(DECIMAL_DIGITS as i32)
            .with_scale(places as i32),
        (ResultColumn::Index | ResultColumn::Total | ResultColumn::Field(FieldType::Integer), _) => {
            of(Physical::INT64)
        }
        (ResultColumn::Field(FieldType::Float), _) => of(Physical::DOUBLE),
        (ResultColumn::Field(FieldType::Bool), _) => of(Physical::BOOLEAN),
        (ResultColumn::Field(FieldType::Text), _) => {
            of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String))
        }
    };
    let repetition = if content == ResultColumn::Index { Repetition::REQUIRED } else { Repetition::OPTIONAL };
    builder.with_repetition(repetition).build().map(Arc::new)
}

fn parsed<T: std::str::FromStr>(cell: &[u8]) -> Option<T> {
    str::from_utf8(cell).ok()?.parse().ok()
}

fn owned(cell: &[u8]) -> ByteArray {
    let winner = [&b"first"[..], b"second", b"draw"].into_iter().find(|&winner| winner == cell);
    winner.map_or_else(|| Bytes::copy_from_slice(cell), Bytes::from_static).into()
}

/// Takes the first cell off each of the `rows`, and writes its `value`.
fn write<T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    rows: &mut [&[u8]],
    value: impl Fn(&[u8]) -> Option<T::T>,
) -> Result<(), ParquetError> {
    let (mut values, mut levels) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
    let unlike = || ParquetError::General("an id or kept column changes its type between inputs".into());
    for row in rows {
        let cell = cell::take(row);
        levels.push(i16::from(cell.is_some()));
        if let Some(cell) = cell {
            values.push(value(cell).ok_or_else(unlike)?);
        }
    }
    writer.write_batch(&values, Some(&levels), None).map(drop)
}
