//! An Arrow column of lists, or a table with a coin a column, read where it lies.

use std::{collections::HashMap, ops::Range};

use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, GenericListViewArray, OffsetSizeTrait, StructArray, cast::AsArray,
    types::*,
};
use arrow_schema::{
    DataType, Field, FieldRef,
    extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY},
};
use gigalife::coins::{CellKind, CoinColumns, FrameColumn, Row};
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
};

use super::{
    PlayArguments,
    capsule::{self, Chunks},
    frame::ColumnOptions,
    number::Number,
    play,
    results::Columns,
};

/// Adds a range of an array's values to a row.
type Values<'a> = Box<dyn Fn(Range<usize>, &mut Row) + Sync + 'a>;
/// Adds the coins of one game, by its index in the chunk.
type Rows<'a> = Box<dyn Fn(usize, &mut Row) + Sync + 'a>;

/// A column of a table, or a member of a struct in it.
#[derive(Clone)]
struct Leaf {
    column: FrameColumn,
    field: FieldRef,
    array: ArrayRef,
}

/// The columns of one chunk that hold its coins.
enum Coins {
    Lists(ArrayRef),
    CoinEach(Vec<Leaf>),
}

#[pyfunction]
pub fn play_arrow<'py>(
    source: &Bound<'py, PyAny>,
    options: ColumnOptions,
    arguments: PlayArguments,
) -> PyResult<Columns<'py>> {
    let chunks = capsule::chunks_of(source)?;
    let coins = coins_of(&chunks, &options)?;
    // Each chunk comes with the index of its first game.
    let mut readers = vec![];
    let mut count = 0;
    for (chunk, coins) in chunks.arrays.iter().zip(&coins) {
        let (rows, list_nulls) = match coins {
            Coins::Lists(lists) => (rows_of(lists)?, lists.nulls()),
            Coins::CoinEach(leaves) => (rows_of_table(leaves)?, None),
        };
        if let Some(null) =
            list_nulls.or(chunk.nulls()).and_then(|nulls| nulls.iter().position(|is_valid| !is_valid))
        {
            let index = count + null;
            let message =
                format!("row {index} (counted from 0) is null; drop such rows, or fill them with []");
            return Err(PyValueError::new_err(message));
        }
        readers.push((count, rows));
        count += chunk.len();
    }
    let read = |index: usize, row: &mut Row| {
        let (first, rows) = &readers[readers.partition_point(|(first, _)| *first <= index) - 1];
        rows(index - first, row);
    };
    play(source.py(), count, &read, arguments)
}

fn coins_of(chunks: &Chunks, options: &ColumnOptions) -> PyResult<Vec<Coins>> {
    let Some(first) = chunks.arrays.first() else { return Ok(vec![]) };
    let Some(table) = first.as_struct_opt() else {
        if options.names_columns() {
            return Err(PyTypeError::new_err(
                "`column` and `exclude` are for a table, and arrays is one column",
            ));
        }
        refuse_tensors(&chunks.metadata)?;
        return Ok(chunks.arrays.iter().cloned().map(Coins::Lists).collect());
    };
    let columns = leaves_of(table, None).into_iter().map(|leaf| leaf.column);
    let found = options.find(columns, chunks.metadata.get("pandas").cloned())?;
    let pick = |chunk: &ArrayRef| {
        let leaves = leaves_of(chunk.as_struct(), None);
        match &found {
            CoinColumns::Lists(place) => {
                refuse_tensors(leaves[*place].field.metadata())?;
                Ok(Coins::Lists(leaves[*place].array.clone()))
            }
            CoinColumns::CoinEach(places) => {
                Ok(Coins::CoinEach(places.iter().map(|&place| leaves[place].clone()).collect()))
            }
        }
    };
    chunks.arrays.iter().map(pick).collect()
}

/// A tensor is stored as one list, so only the `metadata` of its field shows that it has several dimensions.
fn refuse_tensors<'a>(metadata: impl IntoIterator<Item = (&'a String, &'a String)>) -> PyResult<()> {
    let metadata: HashMap<_, _> = metadata.into_iter().map(|(key, value)| (&**key, &**value)).collect();
    let is_tensor = metadata.get(EXTENSION_TYPE_NAME_KEY) == Some(&"arrow.fixed_shape_tensor");
    // The details are JSON, such as `{"shape":[2,3]}`.
    let details = metadata.get(EXTENSION_TYPE_METADATA_KEY).filter(|_| is_tensor);
    match details.and_then(|json| json.split_once("\"shape\"")?.1.split_once('[')?.1.split_once(']')) {
        Some((shape, _)) if shape.contains(',') => Err(PyValueError::new_err(format!(
            "arrays has tensors of shape [{shape}], and a game is one row of coins; reshape them first"
        ))),
        _ => Ok(()),
    }
}

/// The members of a struct are columns of their own, as in Parquet.
fn leaves_of(table: &StructArray, parent: Option<&str>) -> Vec<Leaf> {
    let (fields, arrays) = table.flatten();
    let mut leaves = vec![];
    for (field, array) in fields.iter().cloned().zip(arrays) {
        let name = parent.map_or_else(|| field.name().clone(), |parent| format!("{parent}.{}", field.name()));
        if let Some(members) = array.as_struct_opt() {
            leaves.extend(leaves_of(members, Some(&name)));
            continue;
        }
        let cells = match field.data_type() {
            DataType::Map(..) => CellKind::Map,
            _ if rows_of(&array).is_ok() => CellKind::List,
            _ => CellKind::Other,
        };
        let mut column = FrameColumn::new(name, cells);
        column.is_member = parent.is_some();
        leaves.push(Leaf { column, field, array });
    }
    leaves
}

fn rows_of(chunk: &dyn Array) -> PyResult<Rows<'_>> {
    match chunk.data_type() {
        DataType::List(item) => {
            let lists = chunk.as_list::<i32>();
            let ends = lists.value_offsets();
            lists_in(item, lists.values(), |index| ends[index] as usize..ends[index + 1] as usize)
        }
        DataType::LargeList(item) => {
            let lists = chunk.as_list::<i64>();
            let ends = lists.value_offsets();
            lists_in(item, lists.values(), |index| ends[index] as usize..ends[index + 1] as usize)
        }
        DataType::FixedSizeList(item, len) => {
            let len = *len as usize;
            lists_in(item, chunk.as_fixed_size_list().values(), move |index| index * len..(index + 1) * len)
        }
        DataType::ListView(item) => views_in(item, chunk.as_list_view::<i32>()),
        DataType::LargeListView(item) => views_in(item, chunk.as_list_view::<i64>()),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Err(PyTypeError::new_err(
            "arrays is a column of text; parse it into lists first, or give its file to `gigalife coins solve`",
        )),
        other => Err(PyTypeError::new_err(format!(
            "arrays is a column of {other}, and not of lists; for one game, use coins.play"
        ))),
    }
}

fn views_in<'a, Offset: OffsetSizeTrait>(
    item: &Field,
    lists: &'a GenericListViewArray<Offset>,
) -> PyResult<Rows<'a>> {
    lists_in(item, lists.values(), |index| {
        let start = lists.value_offset(index).as_usize();
        start..start + lists.value_size(index).as_usize()
    })
}

fn lists_in<'a>(
    item: &Field,
    values: &'a dyn Array,
    range_of: impl Fn(usize) -> Range<usize> + Sync + 'a,
) -> PyResult<Rows<'a>> {
    let no_coins = || format!("arrays has lists of {}, which are no coins", type_name(item));
    let values = values_of(item, values).ok_or_else(|| PyTypeError::new_err(no_coins()))?;
    Ok(Box::new(move |index, row| values(range_of(index), row)))
}

fn rows_of_table(leaves: &[Leaf]) -> PyResult<Rows<'_>> {
    let mut columns = vec![];
    for Leaf { column: FrameColumn { name, .. }, field, array } in leaves {
        let no_coins = || {
            format!(
                "the column {name:?} of arrays has {}, which is no coin; leave it out with `exclude`, or if it is text \
                 that spells lists, parse those first",
                type_name(field)
            )
        };
        columns.push(values_of(field, array).ok_or_else(|| PyTypeError::new_err(no_coins()))?);
    }
    Ok(Box::new(move |index, row| {
        for column in &columns {
            column(index..index + 1, row);
        }
    }))
}

fn type_name(field: &Field) -> String {
    field.extension_type_name().map_or_else(|| field.data_type().to_string(), str::to_owned)
}

/// It is `None` unless they are numbers.
fn values_of<'a>(field: &Field, array: &'a dyn Array) -> Option<Values<'a>> {
    // These are only stored as integers.
    if matches!(field.extension_type_name(), Some("arrow.bool8" | "pandas.period")) {
        return None;
    }
    let values = match *array.data_type() {
        DataType::Int8 => numbers::<Int8Type>(array),
        DataType::Int16 => numbers::<Int16Type>(array),
        DataType::Int32 => numbers::<Int32Type>(array),
        DataType::Int64 => numbers::<Int64Type>(array),
        DataType::UInt8 => numbers::<UInt8Type>(array),
        DataType::UInt16 => numbers::<UInt16Type>(array),
        DataType::UInt32 => numbers::<UInt32Type>(array),
        DataType::UInt64 => numbers::<UInt64Type>(array),
        DataType::Float16 => numbers::<Float16Type>(array),
        DataType::Float32 => numbers::<Float32Type>(array),
        DataType::Float64 => numbers::<Float64Type>(array),
        DataType::Decimal32(_, places) => decimals::<Decimal32Type>(array, places),
        DataType::Decimal64(_, places) => decimals::<Decimal64Type>(array, places),
        DataType::Decimal128(_, places) => decimals::<Decimal128Type>(array, places),
        DataType::Decimal256(..) => wide_decimals(array),
        // Lists that are all empty have this type.
        DataType::Null => return Some(Box::new(|range, row| range.for_each(|_| row.push_missing()))),
        _ => return None,
    };
    if array.null_count() == 0 {
        return Some(values);
    }
    Some(Box::new(move |range, row| {
        for at in range {
            if array.is_null(at) { row.push_missing() } else { values(at..at + 1, row) }
        }
    }))
}

fn numbers<T: ArrowPrimitiveType<Native: Number>>(array: &dyn Array) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |range, row| Number::add_slice(&values[range], row))
}

fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array, places: i8) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |range, row| {
        for &units in &values[range] {
            row.push_decimal(units.into(), places);
        }
    })
}

/// These are rare, so they go by way of their text.
fn wide_decimals(array: &dyn Array) -> Values<'_> {
    let values = array.as_primitive::<Decimal256Type>();
    Box::new(move |range, row| {
        for at in range {
            row.push_text(&values.value_as_string(at));
        }
    })
}
