//! The values of a Parquet column, as coins or as the text of a field.

use std::{io::Write, ops::Range};

use chrono::DateTime;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical},
    column::reader::ColumnReader,
    data_type::{ByteArray, Int96},
    errors::{ParquetError, Result},
    schema::types::ColumnDescriptor,
};

use crate::coins::{
    coin_buffer::CoinBuffer,
    fault::Flaw,
    number::{self, BadValue, Decimal, Mark, Parsed},
    write::{Field, FieldType},
};

/// What a column's stored values stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Signed,
    Unsigned,
    Decimal {
        places: u32,
    },
    Float,
    Bool,
    Text,
    Date,
    Timestamp {
        per_second: i64,
        is_utc: bool,
    },
    Time {
        per_second: i64,
    },
    /// Bytes that are no text, such as a UUID.
    Bytes,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Timestamp(time)), ..) => {
                Self::Timestamp { per_second: per_second(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(time)), ..) => Self::Time { per_second: per_second(&time.unit) },
            (Some(LogicalType::Float16), ..) | (.., Physical::FLOAT | Physical::DOUBLE) => Self::Float,
            (_, TIMESTAMP_MILLIS, _) => Self::Timestamp { per_second: 1_000, is_utc: true },
            (_, TIMESTAMP_MICROS, _) => Self::Timestamp { per_second: 1_000_000, is_utc: true },
            (.., Physical::INT96) => Self::Timestamp { per_second: 1_000_000, is_utc: false },
            (_, DATE, _) => Self::Date,
            (_, DECIMAL, _) => Self::Decimal { places: column.type_scale().clamp(0, 400) as u32 },
            (_, UINT_32 | UINT_64, _) => Self::Unsigned,
            (.., Physical::INT32 | Physical::INT64) => Self::Signed,
            (.., Physical::BOOLEAN) => Self::Bool,
            (.., Physical::BYTE_ARRAY) => Self::Text,
            (.., Physical::FIXED_LEN_BYTE_ARRAY) => Self::Bytes,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned | Self::Decimal { .. } | Self::Float)
    }

    pub fn field_type(self, physical: Physical) -> FieldType {
        match (self, physical) {
            (Self::Signed, _) | (Self::Unsigned, Physical::INT32) => FieldType::Integer,
            (Self::Float, _) => FieldType::Float,
            (Self::Bool, _) => FieldType::Bool,
            _ => FieldType::Text,
        }
    }
}

enum Values {
    Bool(Vec<bool>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    Bytes(Vec<ByteArray>),
}

/// Some entries of a column. Only those whose level is the column's greatest have a value.
pub(super) struct Entries {
    /// There are no levels if every entry has a value.
    pub levels: Vec<i16>,
    values: Values,
    meaning: Meaning,
}

impl Entries {
    /// Reads exactly `count` entries.
    pub fn read(reader: &mut ColumnReader, count: usize, meaning: Meaning) -> Result<Self> {
        let mut levels = Vec::with_capacity(count);
        macro_rules! values {
            ($reader:ident) => {{
                let mut values = Vec::with_capacity(count);
                if $reader.read_records(count, Some(&mut levels), None, &mut values)?.0 != count {
                    return Err(ParquetError::EOF("a column has fewer values than its rows need".into()));
                }
                values
            }};
        }
        let values = match reader {
            ColumnReader::BoolColumnReader(reader) => Values::Bool(values!(reader)),
            ColumnReader::Int32ColumnReader(reader) => Values::I32(values!(reader)),
            ColumnReader::Int64ColumnReader(reader) => Values::I64(values!(reader)),
            ColumnReader::Int96ColumnReader(reader) => {
                Values::I64(values!(reader).iter().map(Int96::to_micros).collect())
            }
            ColumnReader::FloatColumnReader(reader) => Values::F32(values!(reader)),
            ColumnReader::DoubleColumnReader(reader) => Values::F64(values!(reader)),
            ColumnReader::ByteArrayColumnReader(reader) => Values::Bytes(values!(reader)),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                Values::Bytes(values!(reader).into_iter().map(Into::into).collect())
            }
        };
        Ok(Self { levels, values, meaning })
    }

    /// The text of a value, if the column is of text.
    pub fn text(&self, index: usize) -> Option<&[u8]> {
        match &self.values {
            Values::Bytes(values) if self.meaning == Meaning::Text => Some(values[index].data()),
            _ => None,
        }
    }

    /// The length of the text or bytes that the values keep in memory.
    pub fn held_bytes(&self) -> u64 {
        match &self.values {
            Values::Bytes(values) => values.iter().map(|value| value.len() as u64).sum(),
            _ => 0,
        }
    }

    /// Adds the values in `range` as coins.
    #[inline]
    pub fn push(&self, mut range: Range<usize>, coin_buffer: &mut CoinBuffer) -> Result<(), Flaw> {
        match (&self.values, self.meaning) {
            (Values::I32(values), Meaning::Signed) => coin_buffer.extend(values[range].iter().copied()),
            (Values::I64(values), Meaning::Signed) => coin_buffer.extend(values[range].iter().copied()),
            (Values::F32(values), _) => coin_buffer.extend_floats(values[range].iter().copied()),
            (Values::F64(values), _) => coin_buffer.extend_floats(values[range].iter().copied()),
            _ => range.try_for_each(|index| match self.text(index).map(<[u8]>::trim_ascii) {
                Some(text) => coin_buffer.push_token(text, number::parse(text, Mark::Point)),
                None => coin_buffer.push_value(format_args!("a value"), self.number(index)),
            }),
        }
    }

    fn integer(&self, index: usize) -> Option<i128> {
        match (&self.values, self.meaning) {
            (Values::I32(values), Meaning::Unsigned) => Some(values[index].cast_unsigned().into()),
            (Values::I64(values), Meaning::Unsigned) => Some(values[index].cast_unsigned().into()),
            (Values::I32(values), _) => Some(values[index].into()),
            (Values::I64(values), _) => Some(values[index].into()),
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
            (Values::Bytes(values), Meaning::Float) => {
                return number::of_f16(
                    values[index].data().first_chunk().map_or(0, |&bits| u16::from_le_bytes(bits)),
                );
            }
            (_, Meaning::Decimal { places }) => places,
            (_, Meaning::Signed | Meaning::Unsigned) => 0,
            _ => return Err(BadValue::NoNumber),
        };
        let units = self.integer(index).ok_or(BadValue::Other("has more than 38 digits"))?;
        Ok(Some(Decimal { units, places }.reduced()))
    }

    /// A value as a field, which may be spelled out in `buffer`.
    pub fn field<'a>(&'a self, index: usize, buffer: &'a mut Vec<u8>) -> Field<'a> {
        buffer.clear();
        let whole = || self.integer(index).unwrap_or(0) as i64;
        let moment = |ticks: i64, per_second: i64| {
            let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
            DateTime::from_timestamp(ticks.div_euclid(per_second), nanoseconds as u32)
                .map(|moment| moment.naive_utc())
        };
        let is_written = match (&self.values, self.meaning) {
            (Values::Bytes(values), Meaning::Text) => return Field::Text(values[index].data()),
            (Values::Bool(values), _) => {
                return Field::Literal(if values[index] { b"true" } else { b"false" });
            }
            (Values::F32(values), _) if values[index].is_finite() => {
                write!(buffer, "{:?}", values[index]).ok()
            }
            (Values::F64(values), _) if values[index].is_finite() => {
                write!(buffer, "{:?}", values[index]).ok()
            }
            (Values::Bytes(values), Meaning::Bytes) => {
                values[index].data().iter().enumerate().try_for_each(|(at, byte)| {
                    let is_uuid_gap = values[index].len() == 16 && matches!(at, 4 | 6 | 8 | 10);
                    write!(buffer, "{}{byte:02x}", if is_uuid_gap { "-" } else { "" }).ok()
                })
            }
            (_, Meaning::Date) => moment(whole().saturating_mul(86_400), 1)
                .and_then(|day| write!(buffer, "{}", day.date()).ok()),
            (_, Meaning::Time { per_second }) => {
                moment(whole(), per_second).and_then(|at| write!(buffer, "{}", at.time()).ok())
            }
            (_, Meaning::Timestamp { per_second, is_utc }) => moment(whole(), per_second)
                .and_then(|at| write!(buffer, "{at:?}{}", if is_utc { "Z" } else { "" }).ok()),
            _ => self.number(index).ok().flatten().map(|number| number.print(buffer)),
        };
        match is_written {
            Some(()) if self.meaning.is_number() => Field::Literal(buffer),
            Some(()) => Field::Text(buffer),
            None => Field::Null,
        }
    }
}
