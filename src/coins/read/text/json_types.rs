//! The type that a JSON key's values keep in Parquet.

use crate::{
    Setting,
    coins::{
        fault::Flaw,
        write::{FieldType, ValueType, list_items},
    },
    runtime::message::message,
};

/// What the values of a key have been so far. Nulls do not count.
#[derive(Default)]
pub(super) struct KeyType {
    /// The narrowest type that holds the single values, and the one that holds the items of the lists.
    of_singles: Option<ValueType>,
    of_items: Option<ValueType>,
    has_lists: bool,
}

impl KeyType {
    pub fn add(&mut self, value: &[u8]) {
        if value.starts_with(b"[") {
            self.has_lists = true;
            self.of_items = list_items(value).map(type_of).fold(self.of_items, widened);
        } else {
            self.of_singles = widened(self.of_singles, type_of(value));
        }
    }

    pub fn field_type(&self) -> FieldType {
        match (self.has_lists, self.of_singles) {
            (true, None) => FieldType::List(self.of_items.unwrap_or(ValueType::Text)),
            (false, Some(value_type)) => FieldType::Single(value_type),
            _ => FieldType::TEXT,
        }
    }
}

/// The narrowest type that holds a value, unless that is null.
fn type_of(value: &[u8]) -> Option<ValueType> {
    let text = str::from_utf8(value).unwrap_or_default();
    let is_whole = value.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-');
    Some(match value {
        b"null" | b"NaN" => return None,
        b"true" | b"false" => ValueType::Bool,
        _ if text.parse::<i64>().is_ok() => ValueType::Integer,
        _ if !is_whole && text.parse::<f64>().is_ok() => ValueType::Float,
        _ => ValueType::Text,
    })
}

fn holds(column: ValueType, value: ValueType) -> bool {
    column == value
        || matches!((column, value), (ValueType::Text, _) | (ValueType::Float, ValueType::Integer))
}

fn widened(known: Option<ValueType>, new: Option<ValueType>) -> Option<ValueType> {
    match (known, new) {
        (Some(known), Some(new)) if holds(known, new) => Some(known),
        (Some(known), Some(new)) if !holds(new, known) => Some(ValueType::Text),
        _ => new.or(known),
    }
}

fn holds_exactly(column: ValueType, value: &[u8]) -> bool {
    let whole = str::from_utf8(value).ok().and_then(|text| text.parse::<i64>().ok());
    let is_rounded =
        column == ValueType::Float && whole.is_some_and(|whole| whole as f64 as i128 != whole.into());
    type_of(value).is_none_or(|own| holds(column, own) && !is_rounded)
}

/// Fails unless a column of this type holds `value` exactly.
pub(super) fn check_type(value: &[u8], column: FieldType) -> Result<(), Flaw> {
    let fits = match column {
        FieldType::Single(own) => holds_exactly(own, value),
        FieldType::List(own) if value.starts_with(b"[") => {
            list_items(value).all(|item| holds_exactly(own, item))
        }
        FieldType::List(_) | FieldType::Coins => type_of(value).is_none(),
    };
    if fits {
        return Ok(());
    }
    Err(Flaw::of_token(value, "does not fit the type of its key's first values")
        .and(message!("drop ", Setting::KeepTypes)))
}
