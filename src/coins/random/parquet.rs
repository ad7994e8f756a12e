//! Random arrays as a Parquet column of lists.

use std::sync::Arc;

use parquet::{
    data_type::Int64Type, errors::ParquetError, file::writer::SerializedFileWriter, schema::parser,
};

use super::{COIN_BYTES, PIECE_COINS, Random};
use crate::{
    Result,
    coins::write::{parquet_error, with_coin_lists, writer_properties},
    runtime::{context::Context, io::Output},
};

/// A Parquet row group has about this many coins, and a page about so many.
const GROUP_COINS: u64 = 1 << 20;
const PAGE_COINS: u64 = 32 << 10;
/// A column with a dictionary waits in memory until it is whole, at two bytes a coin; and a page's indexes take eight.
const WRITER_BYTES: u64 = 4 << 20;
/// Coins go to the library about this many at a time.
const BATCH_COINS: usize = 1024;

pub(super) fn write(job: &Random, output: Output, cx: &Context) -> Result<Output> {
    const SCHEMA: &str =
        "message schema { required group coins (LIST) { repeated group list { required int64 element; } } }";
    let name = output.name().to_owned();
    let failed = |error: ParquetError| parquet_error(&name, error);
    // A list goes to the library whole, with two levels for each coin, and is copied into a page.
    let longest = (*job.length.end()).max(PIECE_COINS);
    let array_bytes = longest.saturating_mul(COIN_BYTES).saturating_add(WRITER_BYTES);
    cx.memory.foresee_all(array_bytes);
    let _lease = cx.memory.lease(array_bytes, "an array in Parquet")?;
    let schema = Arc::new(parser::parse_message_type(SCHEMA).map_err(failed)?);
    let arrays_within = |coins: u64| (coins / (*job.length.end()).max(16)).max(1);
    let properties = with_coin_lists(writer_properties(), "coins");
    let properties = properties.set_data_page_row_count_limit(arrays_within(PAGE_COINS) as usize).build();
    let mut file = SerializedFileWriter::new(output, schema, Arc::new(properties)).map_err(failed)?;
    let group_arrays = arrays_within(GROUP_COINS);
    for first in (0..job.arrays).step_by(group_arrays as usize) {
        let mut group = file.next_row_group().map_err(failed)?;
        let mut column = group.next_column().map_err(failed)?.expect("the schema has a column");
        let end = job.arrays.min(first.saturating_add(group_arrays));
        let (mut coins, mut defined, mut repeated) = (vec![], vec![], vec![]);
        for index in first..end {
            let array = job.array(index);
            defined.resize(defined.len() + array.len().max(1), i16::from(array.len() > 0));
            repeated.push(0);
            repeated.resize(defined.len(), 1);
            coins.extend(array);
            if defined.len() >= BATCH_COINS || index + 1 == end {
                cx.check()?;
                column
                    .typed::<Int64Type>()
                    .write_batch(&coins, Some(&defined), Some(&repeated))
                    .map_err(failed)?;
                coins.clear();
                defined.clear();
                repeated.clear();
            }
        }
        column.close().map_err(failed)?;
        group.close().map_err(failed)?;
        cx.progress(first as f64, Some(job.arrays as f64), "arrays");
    }
    file.into_inner().map_err(failed)
}
