//! Random arrays as a Parquet column of lists.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    column::writer::{ColumnCloseResult, ColumnWriterImpl},
    data_type::Int64Type,
    errors::ParquetError,
    file::{
        properties::WriterPropertiesPtr,
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::{parser, types::ColumnDescPtr},
};

use super::{COIN_BYTES, PIECE_COINS, Random};
use crate::{
    Result,
    coins::write::{parquet_error, with_coin_lists, writer_properties},
    runtime::{
        context::Context,
        io::Output,
        pipeline::{self, PIECES_PER_WORKER},
    },
};

/// A Parquet row group has about this many coins, and a page about so many.
const GROUP_COINS: u64 = 1 << 20;
const PAGE_COINS: u64 = 32 << 10;
/// A column with a dictionary waits in memory until it is whole, at two bytes a coin; and a page's indexes take eight.
const WRITER_BYTES: u64 = 4 << 20;
/// The most that a coin takes in a row group that waits in a buffer, which has doubled.
const STORED_COIN_BYTES: u64 = 18;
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
    let stored_bytes = longest.max(GROUP_COINS).saturating_mul(PIECES_PER_WORKER as u64 * STORED_COIN_BYTES);
    let worker_bytes = array_bytes.saturating_add(stored_bytes);
    let workers = (cx.memory.available() / worker_bytes).min(cx.threads as u64);
    let _lease = cx
        .memory
        .lease(if workers > 1 { workers * worker_bytes } else { array_bytes }, "an array in Parquet")?;
    let schema = Arc::new(parser::parse_message_type(SCHEMA).map_err(failed)?);
    let arrays_within = |coins: u64| (coins / (*job.length.end()).max(16)).max(1);
    let properties = with_coin_lists(writer_properties(), "coins");
    let properties = properties.set_data_page_row_count_limit(arrays_within(PAGE_COINS) as usize).build();
    let mut file = SerializedFileWriter::new(output, schema, Arc::new(properties)).map_err(failed)?;
    let group_arrays = arrays_within(GROUP_COINS);
    let mut groups = (0..job.arrays)
        .step_by(group_arrays as usize)
        .map(|first| first..job.arrays.min(first.saturating_add(group_arrays)));
    if workers > 1 {
        let (column, properties) = (file.schema_descr().column(0), file.properties().clone());
        let store = |arrays: Range<u64>| {
            Ok((arrays.end, stored_group(job, arrays, (&column, &properties), cx).map_err(failed)?))
        };
        let append = |(end, (bytes, closed)): (u64, (Bytes, ColumnCloseResult)), _: &mut _| {
            cx.check()?;
            cx.progress(end as f64, Some(job.arrays as f64), "arrays");
            let mut group = file.next_row_group().map_err(failed)?;
            group.append_column(&bytes, closed).and_then(|()| group.close()).map_err(failed)?;
            Ok(ControlFlow::Continue(()))
        };
        pipeline::run(workers as usize, cx, || Ok(groups.next()), || store, append)?;
    } else {
        // A lone worker needs no room for whole groups.
        for arrays in groups {
            cx.progress(arrays.start as f64, Some(job.arrays as f64), "arrays");
            let mut group = file.next_row_group().map_err(failed)?;
            let mut column = group.next_column().map_err(failed)?.expect("the schema has a column");
            write_arrays(job, arrays, column.typed::<Int64Type>(), cx)
                .and_then(|()| column.close())
                .map_err(failed)?;
            group.close().map_err(failed)?;
        }
    }
    file.into_inner().map_err(failed)
}

/// The column of a row group, in memory.
fn stored_group(
    job: &Random,
    arrays: Range<u64>,
    (column, properties): (&ColumnDescPtr, &WriterPropertiesPtr),
    cx: &Context,
) -> Result<(Bytes, ColumnCloseResult), ParquetError> {
    let mut bytes = TrackedWrite::new(vec![]);
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let mut column = ColumnWriterImpl::<Int64Type>::new(column.clone(), properties.clone(), pages);
    write_arrays(job, arrays, &mut column, cx)?;
    let closed = column.close()?;
    Ok((bytes.into_inner()?.into(), closed))
}

fn write_arrays(
    job: &Random,
    arrays: Range<u64>,
    column: &mut ColumnWriterImpl<'_, Int64Type>,
    cx: &Context,
) -> Result<(), ParquetError> {
    let (mut coins, mut defined, mut repeated) = (vec![], vec![], vec![]);
    for index in arrays.clone() {
        let array = job.array(index);
        defined.resize(defined.len() + array.len().max(1), i16::from(array.len() > 0));
        repeated.push(0);
        repeated.resize(defined.len(), 1);
        coins.extend(array);
        if defined.len() >= BATCH_COINS || index + 1 == arrays.end {
            cx.check().map_err(std::io::Error::from)?;
            column.write_batch(&coins, Some(&defined), Some(&repeated))?;
            coins.clear();
            defined.clear();
            repeated.clear();
        }
    }
    Ok(())
}
