//! The values of a Parquet column, as coins or as the text of a field.

use std::{io::Write, ops::Range};

use chrono::{DateTime, NaiveDateTime};
use half::f16;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical},
    column::reader::ColumnReader,
    data_type::{ByteArray, Int96},
    errors::{ParquetError, Result},
    schema::types::ColumnDescriptor,
};

use super::{
    arrow_schema::{ArrowType, Sign},
    wide_decimal,
};
use crate::coins::{
    coin_buffer::CoinBuffer,
    fault::Flaw,
    number::{self, BadValue, Decimal, NumberMark, Parsed, float},
    read::text::push_text_coin,
    write::{Field, ValueType},
};

/// The most that an entry of a list takes, with its two levels.
pub(super) const NESTED_ENTRY_BYTES: u64 = (size_of::<ByteArray>() + 2 * size_of::<i16>()) as u64;
const DAY_SECONDS: i128 = 86_400;
/// No coin may have more.
const MOST_PLACES: i32 = 400;
const TOO_WIDE: &str = "has too many digits";

/// What a column's stored values stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StoredType {
    Signed,
    Unsigned,
    /// The 128 bits of polars, least significant first.
    WideInteger(Sign),
    Decimal {
        places: u32,
    },
    /// Decimals of so many places that they can be neither coins nor copied.
    TooFine,
    Float,
    Bool,
    Text,
    /// Bytes that the file does not call text. Old writers leave that out.
    Binary,
    Date,
    Timestamp {
        per_second: i64,
        is_utc: bool,
    },
    Time {
        per_second: i64,
    },
    /// Months, days and milliseconds.
    Interval,
    /// Whole numbers that are no coins: a duration, or a type that is newer than this reader.
    Ticks,
    Uuid,
    /// Bytes that are no text, such as a hash or a geometry.
    Bytes,
}

impl StoredType {
    pub fn of(column: &ColumnDescriptor, arrow_type: Option<ArrowType>) -> Self {
        use ConvertedType::*;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        let is_wide = column.type_length() == 16;
        match (arrow_type, column.physical_type()) {
            (Some(ArrowType::WideInteger(sign)), Physical::FIXED_LEN_BYTE_ARRAY) if is_wide => {
                return Self::WideInteger(sign);
            }
            (Some(ArrowType::Bool8), Physical::INT32) => return Self::Bool,
            (Some(ArrowType::Ticks), Physical::INT64) => return Self::Ticks,
            _ => {}
        }
        // The library derives the converted type from the logical one, where a file has only that.
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Timestamp(time)), ..) => {
                Self::Timestamp { per_second: per_second(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(time)), ..) => Self::Time { per_second: per_second(&time.unit) },
            (Some(LogicalType::Float16), ..) | (.., Physical::FLOAT | Physical::DOUBLE) => Self::Float,
            (_, TIMESTAMP_MILLIS, _) => Self::Timestamp { per_second: 1_000, is_utc: true },
            (_, TIMESTAMP_MICROS, _) => Self::Timestamp { per_second: 1_000_000, is_utc: true },
            (.., Physical::INT96) => Self::Timestamp { per_second: 1_000_000_000, is_utc: false },
            (_, TIME_MILLIS, _) => Self::Time { per_second: 1_000 },
            (_, TIME_MICROS, _) => Self::Time { per_second: 1_000_000 },
            (_, DATE, _) => Self::Date,
            (_, INTERVAL, _) => Self::Interval,
            (_, DECIMAL, _) if column.type_scale() > MOST_PLACES => Self::TooFine,
            (_, DECIMAL, _) => Self::Decimal { places: column.type_scale().max(0) as u32 },
            (_, UINT_32 | UINT_64, _) => Self::Unsigned,
            (Some(LogicalType::_Unknown { .. }), NONE, Physical::INT32 | Physical::INT64) => Self::Ticks,
            (.., Physical::INT32 | Physical::INT64) => Self::Signed,
            (.., Physical::BOOLEAN) => Self::Bool,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (_, UTF8 | ENUM | JSON, _) => Self::Text,
            (None | Some(LogicalType::Unknown), NONE, Physical::BYTE_ARRAY) => Self::Binary,
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Self::Bytes,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(
            self,
            Self::Signed | Self::Unsigned | Self::WideInteger(_) | Self::Decimal { .. } | Self::Float
        )
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Binary)
    }

    pub fn has_any_length(self) -> bool {
        self.is_text() || self == Self::Bytes
    }

    pub fn value_type(self, physical: Physical) -> ValueType {
        match (self, physical) {
            (Self::Signed | Self::Ticks, _) | (Self::Unsigned, Physical::INT32) => ValueType::Integer,
            (Self::Float, _) => ValueType::Float,
            (Self::Bool, _) => ValueType::Bool,
            _ => ValueType::Text,
        }
    }
}

enum Values {
    Bool(Vec<bool>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    /// The nanoseconds of an INT96, which may lie beyond 64 bits.
    I96(Vec<i128>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    Bytes(Vec<ByteArray>),
}

/// Some entries of a column. Only those whose level is the column's greatest have a value.
pub(super) struct Entries {
    /// There are no levels if every entry has a value.
    pub levels: Vec<i16>,
    /// Of a column that is read with its lists: the level at which each entry repeats. A 0 starts a row.
    pub repetitions: Vec<i16>,
    values: Values,
    meaning: StoredType,
    /// How the numbers in a column of text are written.
    mark: NumberMark,
}

impl Entries {
    /// Reads exactly `count` entries, or if the `reader` knows of lists, those of so many rows.
    pub fn read(
        reader: &mut ColumnReader,
        count: usize,
        meaning: StoredType,
        mark: NumberMark,
    ) -> Result<Self> {
        let mut levels = Vec::with_capacity(count);
        let mut repetitions = vec![];
        macro_rules! values {
            ($reader:ident) => {{
                let mut values = Vec::with_capacity(count);
                if $reader.read_records(count, Some(&mut levels), Some(&mut repetitions), &mut values)?.0
                    != count
                {
                    return Err(ParquetError::EOF("a column has fewer values than its rows need".into()));
                }
                if values.len() == levels.len() {
                    levels.clear();
                }
                values
            }};
        }
        let values = match reader {
            ColumnReader::BoolColumnReader(reader) => Values::Bool(values!(reader)),
            ColumnReader::Int32ColumnReader(reader) => Values::I32(values!(reader)),
            ColumnReader::Int64ColumnReader(reader) => Values::I64(values!(reader)),
            ColumnReader::Int96ColumnReader(reader) => {
                Values::I96(values!(reader).iter().map(nanoseconds_of).collect())
            }
            ColumnReader::FloatColumnReader(reader) => Values::F32(values!(reader)),
            ColumnReader::DoubleColumnReader(reader) => Values::F64(values!(reader)),
            ColumnReader::ByteArrayColumnReader(reader) => Values::Bytes(values!(reader)),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                Values::Bytes(values!(reader).into_iter().map(Into::into).collect())
            }
        };
        Ok(Self { levels, repetitions, values, meaning, mark })
    }

    pub fn value_count(&self) -> usize {
        match &self.values {
            Values::Bool(values) => values.len(),
            Values::I32(values) => values.len(),
            Values::I64(values) => values.len(),
            Values::I96(values) => values.len(),
            Values::F32(values) => values.len(),
            Values::F64(values) => values.len(),
            Values::Bytes(values) => values.len(),
        }
    }

    /// Writes each value to every `stride`th place of `table`, if all entries are whole numbers. Returns whether they are.
    pub fn spread_wholes(&self, table: &mut [i64], stride: usize) -> bool {
        let places = table.iter_mut().step_by(stride);
        match (&self.values, self.meaning) {
            _ if !self.levels.is_empty() => return false,
            (Values::I32(values), StoredType::Signed) => {
                places.zip(values).for_each(|(place, &value)| *place = value.into())
            }
            (Values::I64(values), StoredType::Signed) => {
                places.zip(values).for_each(|(place, &value)| *place = value)
            }
            _ => return false,
        }
        true
    }

    /// The text of a value, if the column is of text.
    pub fn text(&self, index: usize) -> Option<&[u8]> {
        match &self.values {
            Values::Bytes(values) if self.meaning.is_text() => Some(values[index].data()),
            _ => None,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        let values = if let Values::Bytes(values) = &self.values { &values[..] } else { &[] };
        values.iter().map(ByteArray::data)
    }

    /// The length of the text or bytes that the values keep in memory, and the size of whole lists.
    pub fn held_bytes(&self) -> u64 {
        let list_bytes = self.repetitions.len() as u64 * NESTED_ENTRY_BYTES;
        list_bytes + self.texts().map(|text| text.len() as u64).sum::<u64>()
    }

    /// Adds the values in `range` as coins.
    #[inline]
    pub fn push(&self, mut range: Range<usize>, coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        match (&self.values, self.meaning) {
            (Values::I32(values), StoredType::Signed) => coin_buffer.extend(values[range].iter().copied()),
            (Values::I64(values), StoredType::Signed) => coin_buffer.extend(values[range].iter().copied()),
            (Values::F32(values), _) => coin_buffer.extend_floats(values[range].iter().copied()),
            (Values::F64(values), _) => coin_buffer.extend_floats(values[range].iter().copied()),
            _ => range.try_for_each(|index| match self.text(index).map(<[u8]>::trim_ascii) {
                Some(text) => push_text_coin(text, number::parse(text, self.mark), coin_buffer),
                None => coin_buffer.push_value(format_args!("a value"), self.number(index)),
            }),
        }
    }

    fn integer(&self, index: usize) -> Option<i128> {
        match (&self.values, self.meaning) {
            (Values::I32(values), StoredType::Unsigned) => Some(values[index].cast_unsigned().into()),
            (Values::I64(values), StoredType::Unsigned) => Some(values[index].cast_unsigned().into()),
            (Values::I32(values), _) => Some(values[index].into()),
            (Values::I64(values), _) => Some(values[index].into()),
            (Values::I96(values), _) => Some(values[index]),
            (Values::Bytes(values), StoredType::WideInteger(sign)) => {
                let value = i128::from_le_bytes(values[index].data().try_into().ok()?);
                (sign == Sign::Signed || value >= 0).then_some(value)
            }
            (Values::Bytes(values), _) => {
                let bytes = values[index].data();
                let sign = bytes.first().map_or(0, |first| first.cast_signed() >> 7).into();
                bytes
                    .iter()
                    .try_fold(sign, |value: i128, &byte| Some(value.checked_mul(256)? | i128::from(byte)))
            }
            _ => None,
        }
    }

    /// The value as a decimal. Floats of 32 and 64 bits have quicker ways, and are no numbers here.
    fn number(&self, index: usize) -> Parsed {
        let places = match (&self.values, self.meaning) {
            (Values::Bytes(values), StoredType::Float) => {
                return float::of_f16(
                    values[index].data().first_chunk().map_or(0, |&bits| u16::from_le_bytes(bits)),
                );
            }
            (_, StoredType::Decimal { places }) => places,
            (
                _,
                StoredType::Signed | StoredType::Unsigned | StoredType::WideInteger(_) | StoredType::Ticks,
            ) => 0,
            _ => return Err(BadValue::NoNumber),
        };
        match self.integer(index) {
            Some(units) => Ok(Some(Decimal { units, places }.reduced())),
            // It may fit without the zeros at its end.
            None => {
                number::parse(&self.wide_digits(index).ok_or(BadValue::Other(TOO_WIDE))?, NumberMark::Either)
            }
        }
    }

    /// A number of more than 127 bits, spelled out.
    fn wide_digits(&self, index: usize) -> Option<Vec<u8>> {
        let Values::Bytes(values) = &self.values else { return None };
        let bytes = values[index].data();
        match self.meaning {
            StoredType::Decimal { places } => wide_decimal::digits(bytes, places as usize),
            _ => Some(u128::from_le_bytes(bytes.try_into().ok()?).to_string().into_bytes()),
        }
    }

    /// A value as a field, which may be spelled out in `buffer`. One that cannot be copied exactly is a flaw.
    pub fn field<'a>(&'a self, index: usize, buffer: &'a mut Vec<u8>) -> Result<Field<'a>, Flaw> {
        buffer.clear();
        let ticks = || self.integer(index);
        let is_written = match (&self.values, self.meaning) {
            (Values::Bytes(values), StoredType::Binary) if str::from_utf8(values[index].data()).is_err() => {
                return Err(Flaw::of_token(
                    values[index].data(),
                    "is binary, and no text; save it in hexadecimal",
                ));
            }
            (Values::Bytes(values), StoredType::Text | StoredType::Binary) => {
                return Ok(Field::Text(values[index].data()));
            }
            (Values::Bool(values), _) => return Ok(truth(values[index])),
            (Values::I32(values), StoredType::Bool) => return Ok(truth(values[index] != 0)),
            (_, StoredType::TooFine) => None,
            (Values::F32(values), _) => write!(buffer, "{:?}", values[index]).ok(),
            (Values::F64(values), _) => write!(buffer, "{:?}", values[index]).ok(),
            (Values::Bytes(values), StoredType::Bytes) => {
                write_hexadecimal(values[index].data(), &[], buffer)
            }
            (Values::Bytes(values), StoredType::Uuid) => {
                write_hexadecimal(values[index].data(), &[4, 6, 8, 10], buffer)
            }
            (Values::Bytes(values), StoredType::Interval) => write_interval(values[index].data(), buffer),
            (_, StoredType::Date) => moment(ticks().map(|days| days * DAY_SECONDS), 1)
                .and_then(|day| write!(buffer, "{}", day.date()).ok()),
            (_, StoredType::Time { per_second }) => {
                let in_day =
                    ticks().filter(|ticks| (0..DAY_SECONDS * i128::from(per_second)).contains(ticks));
                moment(in_day, per_second).and_then(|at| write!(buffer, "{}", at.time()).ok())
            }
            (_, StoredType::Timestamp { per_second, is_utc }) => moment(ticks(), per_second)
                .and_then(|at| write!(buffer, "{at:?}{}", if is_utc { "Z" } else { "" }).ok()),
            (Values::Bytes(values), StoredType::Float) => match self.number(index) {
                Ok(Some(number)) => {
                    number.print(buffer);
                    Some(())
                }
                _ => values[index]
                    .data()
                    .first_chunk()
                    .and_then(|&bits| write!(buffer, "{}", f16::from_le_bytes(bits)).ok()),
            },
            _ => match self.number(index) {
                Ok(number) => number.map(|number| number.print(buffer)),
                Err(_) => self.wide_digits(index).map(|digits| buffer.extend(digits)),
            },
        };
        let is_number = self.meaning.is_number() || self.meaning == StoredType::Ticks;
        match is_written {
            // JSON has no number for an infinity or a NaN.
            Some(()) if is_number && buffer.last().is_some_and(u8::is_ascii_digit) => {
                Ok(Field::Literal(buffer))
            }
            Some(()) => Ok(Field::Text(buffer)),
            None => Err(Flaw::new("a value lies outside the range that can be written")),
        }
    }
}

/// An INT96 is the nanoseconds of its day, and then its Julian day.
fn nanoseconds_of(value: &Int96) -> i128 {
    const JULIAN_DAY_OF_1970: i128 = 2_440_588;
    let &[low, high, day] = value.data() else { return 0 };
    let in_day = (u64::from(high) << 32 | u64::from(low)).cast_signed();
    (i128::from(day.cast_signed()) - JULIAN_DAY_OF_1970) * DAY_SECONDS * 1_000_000_000 + i128::from(in_day)
}

fn moment(ticks: Option<i128>, per_second: i64) -> Option<NaiveDateTime> {
    let ticks = ticks?;
    let per_second = i128::from(per_second);
    let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
    Some(
        DateTime::from_timestamp(ticks.div_euclid(per_second).try_into().ok()?, nanoseconds as u32)?
            .naive_utc(),
    )
}

fn truth(is_true: bool) -> Field<'static> {
    Field::Literal(if is_true { b"true" } else { b"false" })
}

/// A dash goes before the byte at each of the `gaps`.
fn write_hexadecimal(bytes: &[u8], gaps: &[usize], out: &mut Vec<u8>) -> Option<()> {
    for (at, byte) in bytes.iter().enumerate() {
        write!(out, "{}{byte:02x}", if gaps.contains(&at) { "-" } else { "" }).ok()?;
    }
    Some(())
}

/// As a duration of ISO 8601: `P1M2DT3.004S`.
fn write_interval(bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let (&[months, days, milliseconds], []) = bytes.as_chunks() else { return None };
    let [months, days, milliseconds] = [months, days, milliseconds].map(u32::from_le_bytes);
    write!(out, "P{months}M{days}DT{}.{:03}S", milliseconds / 1000, milliseconds % 1000).ok()
}
