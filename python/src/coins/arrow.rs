//! An Arrow column of lists, or a table with a coin a column, read where it lies.

use std::ops::Range;

use arrow_array::{
    Array, ArrowPrimitiveType, GenericListViewArray, OffsetSizeTrait, StructArray, cast::AsArray, types::*,
};
use arrow_schema::DataType;
use gigalife::coins::Row;
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
};

use super::{Orders, capsule, number::Number, play, results::Columns};

/// Adds a range of an array's values to a row.
type Values<'a> = Box<dyn Fn(Range<usize>, &mut Row) + Sync + 'a>;
/// Adds the coins of one game, by its index in the chunk.
type Rows<'a> = Box<dyn Fn(usize, &mut Row) + Sync + 'a>;

#[pyfunction]
pub fn play_arrow<'py>(source: &Bound<'py, PyAny>, orders: Orders) -> PyResult<Columns<'py>> {
    let chunks = capsule::chunks_of(source)?;
    // Each chunk comes with the index of its first game.
    let mut readers = vec![];
    let mut count = 0;
    for chunk in &chunks {
        let rows = rows_of(chunk)?;
        if let Some(null) = chunk.nulls().and_then(|nulls| nulls.iter().position(|is_valid| !is_valid)) {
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
    play(source.py(), count, &read, orders)
}

fn rows_of(chunk: &dyn Array) -> PyResult<Rows<'_>> {
    match chunk.data_type() {
        DataType::List(_) => {
            let lists = chunk.as_list::<i32>();
            let ends = lists.value_offsets();
            lists_in(lists.values(), |index| ends[index] as usize..ends[index + 1] as usize)
        }
        DataType::LargeList(_) => {
            let lists = chunk.as_list::<i64>();
            let ends = lists.value_offsets();
            lists_in(lists.values(), |index| ends[index] as usize..ends[index + 1] as usize)
        }
        DataType::FixedSizeList(_, len) => {
            let len = *len as usize;
            lists_in(chunk.as_fixed_size_list().values(), move |index| index * len..(index + 1) * len)
        }
        DataType::ListView(_) => views_in(chunk.as_list_view::<i32>()),
        DataType::LargeListView(_) => views_in(chunk.as_list_view::<i64>()),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Err(PyTypeError::new_err(
            "arrays is a column of text; parse it into lists first, or give its file to `gigalife coins solve`",
        )),
        DataType::Struct(_) => rows_of_table(chunk.as_struct()),
        other => Err(PyTypeError::new_err(format!(
            "arrays is a column of {other}, and not of lists; for one game, use coins.play"
        ))),
    }
}

fn views_in<Offset: OffsetSizeTrait>(lists: &GenericListViewArray<Offset>) -> PyResult<Rows<'_>> {
    lists_in(lists.values(), |index| {
        let start = lists.value_offset(index).as_usize();
        start..start + lists.value_size(index).as_usize()
    })
}

fn lists_in<'a>(
    values: &'a dyn Array,
    range_of: impl Fn(usize) -> Range<usize> + Sync + 'a,
) -> PyResult<Rows<'a>> {
    let no_coins = || format!("arrays has lists of {}, which are no coins", values.data_type());
    let values = values_of(values).ok_or_else(|| PyTypeError::new_err(no_coins()))?;
    Ok(Box::new(move |index, row| values(range_of(index), row)))
}

/// As in a file, a table's id is no coin, and neither is the index that pandas has added.
#[pyfunction]
pub fn holds_coins(column_name: &str) -> bool {
    let is_index = column_name.starts_with("__index_level_") || column_name.starts_with("Unnamed: 0");
    !is_index && !column_name.eq_ignore_ascii_case("id")
}

fn rows_of_table(table: &StructArray) -> PyResult<Rows<'_>> {
    let mut columns = vec![];
    for (name, column) in
        table.column_names().into_iter().zip(table.columns()).filter(|(name, _)| holds_coins(name))
    {
        let advice = "give one column of lists, or only the columns of coins";
        let no_coins = || format!("the column {name:?} of arrays has {}; {advice}", column.data_type());
        columns.push(values_of(column).ok_or_else(|| PyTypeError::new_err(no_coins()))?);
    }
    Ok(Box::new(move |index, row| {
        for column in &columns {
            column(index..index + 1, row);
        }
    }))
}

/// It is `None` unless they are numbers.
fn values_of(array: &dyn Array) -> Option<Values<'_>> {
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
