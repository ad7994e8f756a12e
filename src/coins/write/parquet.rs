//! Results as Parquet. Workers encode a row as [cells](cell), and here those become columns.

use std::sync::Arc;

use parquet::{
    basic::Compression,
    data_type::Int64Type,
    errors::ParquetError,
    file::{
        properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder},
        writer::SerializedFileWriter,
    },
    schema::types::{ColumnPath, Type},
};

use super::{
    FieldType, ResultRows, RowEncoder,
    encoder::ResultColumn,
    parquet_column::{self, BATCH_VALUES},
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
/// What a lot of rows takes however few they are, as where only the results of one winner are written.
const LEAST_LOT_BYTES: u64 = 1024;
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
        .set_dictionary_page_size_limit(PAGE_BYTES)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
}

/// Coins have few different values, as a rule. With a dictionary they are smaller, and quicker to write and to read.
/// No reader filters by their least or greatest.
pub(in crate::coins) fn with_coin_lists(
    properties: WriterPropertiesBuilder,
    name: &str,
) -> WriterPropertiesBuilder {
    let path = ColumnPath::new([name, "list", "element"].map(String::from).into());
    properties
        .set_column_dictionary_enabled(path.clone(), true)
        .set_column_statistics_enabled(path, EnabledStatistics::None)
}

/// The memory of a job that needs `other_bytes`, and writes so many `rows` with so many `coins` in them as Parquet. A
/// larger budget makes larger row groups, and so a smaller footer.
pub(in crate::coins) fn with_parquet_writer(other_bytes: u64, rows: u64, coins: u64, job: &Solve) -> u64 {
    /// A row group waits, and its cells are copied while it is written.
    const GROUP_COPIES: u64 = 5;
    /// A generous size for a cell.
    const CELL_BYTES: u64 = 24;
    /// The results have no more columns of their own.
    const MOST_OWN_COLUMNS: u64 = 9;
    let columns = MOST_OWN_COLUMNS + (job.keep.len() + job.checks.len()) as u64;
    let coin_bytes = if job.decimals.is_some() { size_of::<i128>() } else { size_of::<i64>() } as u64;
    let row_bytes =
        rows.saturating_mul(columns * CELL_BYTES).saturating_add(coins.saturating_mul(coin_bytes));
    let mut total_bytes = other_bytes;
    loop {
        let group_bytes = Share::RowGroup.of(total_bytes).clamp(1, MOST_GROUP_BYTES);
        let groups = row_bytes.div_ceil(group_bytes);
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
    /// The rows of the next row group, each lot with the index of its first array.
    waiting: Vec<(ResultRows, u64)>,
    waiting_bytes: u64,
    group_bytes: u64,
    lease: Lease,
    cx: Context,
}

impl GroupWriter {
    pub fn new(output: Output, encoder: &RowEncoder, cx: &Context) -> Result<Self> {
        let name = output.name().to_owned();
        let fields = encoder
            .columns
            .iter()
            .map(|(name, content)| parquet_column::field(name, *content, encoder.job.decimals));
        let properties = writer_properties().set_column_dictionary_enabled("winner".into(), true);
        let coin_lists =
            encoder.columns.iter().filter(|(_, content)| *content == ResultColumn::Field(FieldType::Coins));
        let properties = coin_lists.fold(properties, |all, (name, _)| with_coin_lists(all, name)).build();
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
            lease: cx.memory.lease(4 * PAGE_BYTES as u64, "writing Parquet")?,
            cx: cx.clone(),
        })
    }

    pub fn add(&mut self, rows: ResultRows, first_index: u64) -> Result<()> {
        self.waiting_bytes += rows.memory_bytes().max(LEAST_LOT_BYTES);
        self.waiting.push((rows, first_index));
        if self.waiting_bytes < self.group_bytes { Ok(()) } else { self.write_waiting() }
    }

    pub fn finish(mut self) -> Result<Output> {
        if !self.waiting.is_empty() {
            self.write_waiting()?;
        }
        self.file.into_inner().map_err(|error| parquet_error(&self.name, error))
    }

    fn write_waiting(&mut self) -> Result<()> {
        let rows = || self.waiting.iter().flat_map(|(rows, _)| rows.iter());
        let count = rows().count();
        let longest = rows().map(<[u8]>::len).max().unwrap_or(0);
        // A cell is copied into a batch, a page, a compressed page and the statistics.
        // A column with a dictionary stays in memory until it is whole.
        let has_coins = self.contents.contains(&ResultColumn::Field(FieldType::Coins));
        let copied_bytes = (if has_coins { count } else { BATCH_VALUES } * longest) as u64;
        let copied_bytes = copied_bytes.min(self.waiting_bytes);
        // Each item of a kept list may become an allocation of its own.
        let is_list = |content: &ResultColumn| matches!(content, ResultColumn::Field(FieldType::List(_)));
        let longest_copies = if self.contents.iter().any(is_list) { 16 } else { 2 };
        let working_bytes = (count * size_of::<&[u8]>() + longest_copies * longest) as u64 + 3 * copied_bytes;
        let _lease = self.cx.memory.lease(working_bytes, "a Parquet row group")?;
        self.lease
            .resize(self.lease.bytes() + FOOTER_BYTES * self.contents.len() as u64, "the Parquet footer")?;
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        self.write_group(&waiting).map_err(|error| parquet_error(&self.name, error))
    }

    /// Writes the indexes as a column, then the first cell of each row, then the second, and so on.
    fn write_group(&mut self, waiting: &[(ResultRows, u64)]) -> Result<(), ParquetError> {
        let mut rows: Vec<_> = waiting.iter().flat_map(|(rows, _)| rows.iter()).collect();
        let mut group = self.file.next_row_group()?;
        for &content in &self.contents {
            let Some(mut column) = group.next_column()? else { break };
            if content == ResultColumn::Index {
                let indexes = waiting.iter().flat_map(|(rows, first_index)| rows.indexes(*first_index));
                parquet_column::write_indexes(column.typed::<Int64Type>(), indexes)?;
            } else {
                parquet_column::write_cells(column.untyped(), content, &mut rows)?;
            }
            column.close()?;
        }
        group.close().map(drop)
    }
}
