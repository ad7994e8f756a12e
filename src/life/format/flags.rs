//! The flags that the readers' messages name.

use super::Format;

pub(super) const FROM: &str = "--from";
pub(super) const ALIVE: &str = "--alive";
pub(super) const RULE: &str = "--rule";

pub(super) fn from(format: Format) -> String {
    format!("{FROM} {format}")
}

pub(super) fn alive(symbol: char) -> String {
    if symbol.is_ascii_alphanumeric() { format!("{ALIVE} {symbol}") } else { format!("{ALIVE} '{symbol}'") }
}

/// The advice for two columns of numbers that are no cells.
pub(super) fn for_coordinates() -> String {
    format!("for a list of coordinates, use {}", from(Format::Life106))
}
