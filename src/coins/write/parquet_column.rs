//! One column of the results in Parquet: its type, and its values from the [cells](cell) of the rows.

use std::sync::Arc;

use bytes::Bytes;
use parquet::{
    basic::{LogicalType, Repetition, Type as Physical},
    column::writer::{ColumnWriter, ColumnWriterImpl},
    data_type::{ByteArray, DataType, Int64Type},
    errors::{ParquetError, Result},
    schema::types::Type,
};

use super::{
    FieldType, ValueType,
    cell::{self, DECIMAL_DIGITS},
    encoder::ResultColumn,
};

/// Values go to the library about this many at a time.
pub(super) const BATCH_VALUES: usize = 1024;

/// The definition levels of an entry: how much of it is not null.
const NULL: i16 = 0;
const SINGLE_VALUE: i16 = 1;
const EMPTY_LIST: i16 = 1;
const NULL_ITEM: i16 = 2;
const ITEM: i16 = 3;

/// The column's part of the schema.
pub(super) fn field(name: &str, content: ResultColumn, decimals: Option<u32>) -> Result<Arc<Type>> {
    let is_list = matches!(content, ResultColumn::Field(FieldType::List(_) | FieldType::Coins));
    let of = |physical| Type::primitive_type_builder(if is_list { "element" } else { name }, physical);
    let leaf = match (content, decimals) {
        (ResultColumn::Total | ResultColumn::Field(FieldType::Coins), Some(places)) => {
            of(Physical::FIXED_LEN_BYTE_ARRAY)
                .with_length(size_of::<i128>() as i32)
                .with_logical_type(Some(LogicalType::decimal(places as i32, DECIMAL_DIGITS as i32)))
                .with_precision(DECIMAL_DIGITS as i32)
                .with_scale(places as i32)
        }
        (ResultColumn::Field(FieldType::Single(value_type) | FieldType::List(value_type)), _) => {
            match value_type {
                ValueType::Integer => of(Physical::INT64),
                ValueType::Float => of(Physical::DOUBLE),
                ValueType::Bool => of(Physical::BOOLEAN),
                ValueType::Text => of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
            }
        }
        _ => of(Physical::INT64),
    };
    let repetition = if content == ResultColumn::Index { Repetition::REQUIRED } else { Repetition::OPTIONAL };
    let leaf = Arc::new(leaf.with_repetition(repetition).build()?);
    if !is_list {
        return Ok(leaf);
    }
    let items =
        Type::group_type_builder("list").with_repetition(Repetition::REPEATED).with_fields(vec![leaf]);
    let list =
        Type::group_type_builder(name).with_repetition(repetition).with_logical_type(Some(LogicalType::List));
    list.with_fields(vec![Arc::new(items.build()?)]).build().map(Arc::new)
}

pub(super) fn write_indexes(
    writer: &mut ColumnWriterImpl<Int64Type>,
    indexes: impl Iterator<Item = u64>,
) -> Result<()> {
    let mut indexes = indexes.map(u64::cast_signed).peekable();
    while indexes.peek().is_some() {
        writer.write_batch(&Vec::from_iter(indexes.by_ref().take(BATCH_VALUES)), None, None)?;
    }
    Ok(())
}

/// Takes the first cell off each of the `rows`, and writes it.
pub(super) fn write_cells(
    writer: &mut ColumnWriter,
    content: ResultColumn,
    rows: &mut [&[u8]],
) -> Result<()> {
    let is_binary = matches!(content, ResultColumn::Total | ResultColumn::Field(FieldType::Coins));
    match writer {
        ColumnWriter::Int64ColumnWriter(writer) if is_binary => {
            write_numbers(writer, content, rows, |&bytes| i64::from_le_bytes(bytes))
        }
        ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
            write_numbers(writer, content, rows, |bytes: &[u8; size_of::<i128>()]| owned(bytes).into())
        }
        ColumnWriter::Int64ColumnWriter(writer) => write_fields(writer, content, rows, parsed),
        ColumnWriter::DoubleColumnWriter(writer) => write_fields(writer, content, rows, parsed),
        ColumnWriter::BoolColumnWriter(writer) => write_fields(writer, content, rows, parsed),
        ColumnWriter::ByteArrayColumnWriter(writer) => {
            write_fields(writer, content, rows, |cell| Some(owned(cell)))
        }
        _ => unreachable!("the schema has no other types"),
    }
}

fn parsed<T: std::str::FromStr>(cell: &[u8]) -> Option<T> {
    str::from_utf8(cell).ok()?.parse().ok()
}

fn owned(cell: &[u8]) -> ByteArray {
    let winner = [&b"first"[..], b"second", b"draw"].into_iter().find(|&winner| winner == cell);
    winner.map_or_else(|| Bytes::copy_from_slice(cell), Bytes::from_static).into()
}

/// Writes totals or coins.
fn write_numbers<T: DataType, const BYTES: usize>(
    writer: &mut ColumnWriterImpl<T>,
    content: ResultColumn,
    rows: &mut [&[u8]],
    number: impl Fn(&[u8; BYTES]) -> T::T,
) -> Result<()> {
    write(writer, rows, |cell, values, levels| {
        let numbers = cell.as_chunks().0;
        values.extend(numbers.iter().map(&number));
        let level = if content == ResultColumn::Total { SINGLE_VALUE } else { ITEM };
        levels.resize(levels.len() + numbers.len(), level);
        Ok(())
    })
}

/// Writes single values, or lists of them, which the cells have as text.
fn write_fields<T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    content: ResultColumn,
    rows: &mut [&[u8]],
    value: impl Fn(&[u8]) -> Option<T::T>,
) -> Result<()> {
    let unlike = || ParquetError::General("an id or kept column changes its type between inputs".into());
    write(writer, rows, |mut cell, values, levels| {
        if !matches!(content, ResultColumn::Field(FieldType::List(_))) {
            values.push(value(cell).ok_or_else(unlike)?);
            levels.push(SINGLE_VALUE);
            return Ok(());
        }
        while !cell.is_empty() {
            let item = cell::take(&mut cell);
            values.extend(item.map(|item| value(item).ok_or_else(unlike)).transpose()?);
            levels.push(if item.is_some() { ITEM } else { NULL_ITEM });
        }
        Ok(())
    })
}

/// `decode` adds the values of a cell that is not null, and a definition level for each entry: none for an empty list.
fn write<T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    rows: &mut [&[u8]],
    decode: impl Fn(&[u8], &mut Vec<T::T>, &mut Vec<i16>) -> Result<()>,
) -> Result<()> {
    let is_list = writer.get_descriptor().max_rep_level() > 0;
    let (mut values, mut levels, mut repetitions) = (vec![], vec![], vec![]);
    let mut rows = rows.iter_mut().peekable();
    while let Some(row) = rows.next() {
        let start = levels.len();
        match cell::take(row) {
            Some(cell) => decode(cell, &mut values, &mut levels)?,
            None => levels.push(NULL),
        }
        if is_list {
            levels.extend((levels.len() == start).then_some(EMPTY_LIST));
            repetitions.push(0);
            repetitions.resize(levels.len(), 1);
        }
        if levels.len() >= BATCH_VALUES || rows.peek().is_none() {
            writer.write_batch(&values, Some(&levels), is_list.then_some(&repetitions))?;
            values.clear();
            levels.clear();
            repetitions.clear();
        }
    }
    Ok(())
}
