//! Random arrays as a Parquet column of lists.

use std::sync::Arc;

use parquet::{
    data_type::Int64Type, errors::ParquetError, file::writer::SerializedFileWriter, schema::parser,
};

use super::{COIN_BYTES, PIECE_COINS, Random};
use crate::{
    Result,
    coins::write::{parquet_error, writer_properties},
    runtime::{context::Context, io::Output},
};

/// A Parquet row group has about this many coins.
const GROUP_COINS: u64 = 4 << 20;

pub(super) fn write(job: &Random, output: Output, cx: &Context) -> Result<Output> {
    const SCHEMA: &str =
        "message schema { required group coins (LIST) { repeated group list { required int64 element; } } }";
    let name = output.name().to_owned();
    let failed = |error: ParquetError| parquet_error(&name, error);
    // A list goes to the library whole, with two levels for each coin, and is copied into a page.
    let longest = (*job.length.end()).max(PIECE_COINS);
    let array_bytes = longest.saturating_mul(COIN_BYTES).saturating_add(1 << 20);
    cx.memory.foresee_all(array_bytes);
    let _lease = cx.memory.lease(array_bytes, "an array in Parquet")?;
    let schema = Arc::new(parser::parse_message_type(SCHEMA).map_err(failed)?);
    let mut file =
        SerializedFileWriter::new(output, schema, Arc::new(writer_properties().build())).map_err(failed)?;
    let group_arrays = (GROUP_COINS / (*job.length.end()).max(16)).max(1);
    for first in (0..job.arrays).step_by(group_arrays as usize) {
        let mut group = file.next_row_group().map_err(failed)?;
        let mut column = group.next_column().map_err(failed)?.expect("the schema has a column");
        for array in first..job.arrays.min(first.saturating_add(group_arrays)) {
            cx.check()?;
            let coins: Vec<_> = job.coins_of(array, 0..job.length_of(array)).collect();
            let defined = vec![i16::from(!coins.is_empty()); coins.len().max(1)];
            let repeated: Vec<_> = (0..defined.len()).map(|position| i16::from(position > 0)).collect();
            let writer = column.typed::<Int64Type>();
            writer.write_batch(&coins, Some(&defined), Some(&repeated)).map_err(failed)?;
        }
        column.close().map_err(failed)?;
        group.close().map_err(failed)?;
        cx.progress(first as f64, Some(job.arrays as f64), "arrays");
    }
    file.into_inner().map_err(failed)
}
