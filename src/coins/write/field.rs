//! The values that are copied from the input to the results, and their types.

use serde::{Deserialize, Serialize, de::IgnoredAny};

/// An id or a kept value, as it was read.
#[derive(Debug, Clone, Copy)]
pub(in crate::coins) enum Field<'a> {
    Null,
    Text(&'a [u8]),
    /// A number, a truth value or a structure, in JSON on one line.
    Literal(&'a [u8]),
}

impl<'a> Field<'a> {
    pub fn bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Null => None,
            Self::Text(bytes) | Self::Literal(bytes) => Some(bytes),
        }
    }
}

/// What a single value is. Text can hold any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::coins) enum ValueType {
    Text,
    Integer,
    Float,
    Bool,
}

/// What every value of an id or kept column is known to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::coins) enum FieldType {
    Single(ValueType),
    List(ValueType),
    /// The coins of its array.
    Coins,
}

impl FieldType {
    pub const TEXT: Self = Self::Single(ValueType::Text);
}

/// The items of a list in JSON, each as it is written. They end where the list is no JSON.
pub(in crate::coins) fn list_items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = list;
    std::iter::from_fn(move || {
        let [b'[' | b',', after @ ..] = rest.trim_ascii_start() else { return None };
        let mut values = serde_json::Deserializer::from_slice(after).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let item;
        (item, rest) = after.split_at(values.byte_offset());
        Some(item.trim_ascii())
    })
}

#[test]
fn a_list_is_split_between_its_items() {
    let items: Vec<_> = list_items(br#"[1, -2.5e3 ,"a,\"]",null,[true,0],{"k":1}]"#).collect();
    assert_eq!(items, ["1", "-2.5e3", r#""a,\"]""#, "null", "[true,0]", r#"{"k":1}"#].map(str::as_bytes));
    assert_eq!(list_items(b"[ ]").count(), 0);
}
