//! The types that only the Arrow schema in a file's metadata tells. The schema is a FlatBuffer (Arrow's `Message.fbs`
//! and `Schema.fbs`), in base64.

use base64::{Engine, engine::general_purpose::STANDARD};

/// The places of fields in their tables, and the numbers of `Int` and `Duration` among the types.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_TYPE_KIND: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const FIELD_METADATA: usize = 6;
const PAIR_KEY: usize = 0;
const PAIR_VALUE: usize = 1;
const INT_BITS: usize = 0;
const INT_IS_SIGNED: usize = 1;
const INT_KIND: u8 = 2;
const DURATION_KIND: u8 = 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// A type that Parquet has no name for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ArrowType {
    /// The 128-bit integers of polars.
    WideInteger(Sign),
    /// Booleans of a byte each.
    Bool8,
    /// A duration, or a period of pandas.
    Ticks,
    /// The values of a tensor of several dimensions, which are stored as one list.
    Tensor,
}

/// For each leaf in order, its type if it is one of those. A schema that makes no sense has no leaves.
pub(super) fn leaf_types(encoded: &str) -> Vec<Option<ArrowType>> {
    let bytes = STANDARD.decode(encoded).unwrap_or_default();
    // A marker and a length come before the message.
    bytes.get(8..).and_then(leaves).unwrap_or_default()
}

fn leaves(bytes: &[u8]) -> Option<Vec<Option<ArrowType>>> {
    let schema = FlatTable::pointed_to(bytes, 0)?.table(MESSAGE_HEADER)?;
    let mut waiting = schema.tables(SCHEMA_FIELDS)?;
    waiting.reverse();
    let mut leaves = vec![];
    // A damaged schema may share its fields, and must not take long.
    let mut most_fields = bytes.len();
    while let Some(field) = waiting.pop() {
        let children = field.tables(FIELD_CHILDREN).unwrap_or_default();
        let metadata = field.tables(FIELD_METADATA).unwrap_or_default();
        most_fields = most_fields.checked_sub(children.len() + metadata.len())?;
        match type_of(field, &metadata) {
            Some(ArrowType::Tensor) => leaves.push(Some(ArrowType::Tensor)),
            own if children.is_empty() => leaves.push(own),
            _ => waiting.extend(children.into_iter().rev()),
        }
    }
    Some(leaves)
}

fn type_of(field: FlatTable, metadata: &[FlatTable]) -> Option<ArrowType> {
    let value = |key: &[u8]| metadata.iter().find(|pair| pair.text(PAIR_KEY) == Some(key))?.text(PAIR_VALUE);
    let dimensions = || {
        let details: serde_json::Value = serde_json::from_slice(value(b"ARROW:extension:metadata")?).ok()?;
        Some(details["shape"].as_array()?.len())
    };
    match value(b"ARROW:extension:name") {
        Some(b"arrow.fixed_shape_tensor") if dimensions() > Some(1) => Some(ArrowType::Tensor),
        Some(b"arrow.bool8") => Some(ArrowType::Bool8),
        Some(b"pandas.period") => Some(ArrowType::Ticks),
        _ if field.scalar(FIELD_TYPE_KIND) == Some([DURATION_KIND]) => Some(ArrowType::Ticks),
        _ => sign_of(field).map(ArrowType::WideInteger),
    }
}

fn sign_of(field: FlatTable) -> Option<Sign> {
    let integer = field.table(FIELD_TYPE).filter(|_| field.scalar(FIELD_TYPE_KIND) == Some([INT_KIND]))?;
    let sign = if integer.scalar(INT_IS_SIGNED) == Some([1]) { Sign::Signed } else { Sign::Unsigned };
    (i32::from_le_bytes(integer.scalar(INT_BITS)?) == 128).then_some(sign)
}

/// A table of a FlatBuffer, whose fields are found by their numbers.
#[derive(Clone, Copy)]
struct FlatTable<'a> {
    bytes: &'a [u8],
    start: usize,
}

fn take<const LEN: usize>(bytes: &[u8], at: usize) -> Option<[u8; LEN]> {
    bytes.get(at..)?.first_chunk().copied()
}

impl<'a> FlatTable<'a> {
    fn pointed_to(bytes: &'a [u8], pointer: usize) -> Option<Self> {
        Some(Self { bytes, start: pointer.checked_add(u32::from_le_bytes(take(bytes, pointer)?) as usize)? })
    }

    /// Where a field lies, unless it is left out. A table starts with the distance back to the list of those places.
    fn place(self, field: usize) -> Option<usize> {
        let list =
            self.start.checked_add_signed(-(i32::from_le_bytes(take(self.bytes, self.start)?) as isize))?;
        let entry =
            |at: usize| take(self.bytes, list + at).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let at = 4 + 2 * field;
        let offset = if at < entry(0)? { entry(at)? } else { 0 };
        (offset > 0).then_some(self.start + offset)
    }

    fn scalar<const LEN: usize>(self, field: usize) -> Option<[u8; LEN]> {
        take(self.bytes, self.place(field)?)
    }

    fn table(self, field: usize) -> Option<Self> {
        Self::pointed_to(self.bytes, self.place(field)?)
    }

    fn text(self, field: usize) -> Option<&'a [u8]> {
        let start = self.table(field)?.start;
        self.bytes.get(start + 4..)?.get(..u32::from_le_bytes(take(self.bytes, start)?) as usize)
    }

    fn tables(self, field: usize) -> Option<Vec<Self>> {
        let vector = self.table(field)?.start;
        let len = u32::from_le_bytes(take(self.bytes, vector)?) as usize;
        (1..=len).map(|index| Self::pointed_to(self.bytes, vector + 4 * index)).collect()
    }
}
