//! What the line over a grid says of its columns, and whether the first column is an index.
//!
//! A first column is an index if it stands under an empty corner, `index` or a name outside the series, unless it could
//! be cells. It is also one if it has names under a header, or if it counts up past 1 through three rows or more,
//! beside two columns or more. So an index of two rows without a header is read as cells.

use self::Labels::{CountUpTo, Empty, Mixed, Names, OtherNumbers};
use super::separator::whole_number;
use crate::{
    Error,
    life::{format::life106, model::size::Size},
    runtime::series::SeriesMember,
};

/// Whether the name is one that pandas puts over its index.
pub(super) fn is_over_index(name: &[u8]) -> bool {
    matches!(name, b"" | b"index" | b"Unnamed: 0")
}

/// Whether the values are `0,1,2,…` or `1,2,3,…`, or count up after a corner. `0,1` and `r1,0,1` are rows.
pub(super) fn numbers_columns(values: &[&[u8]]) -> bool {
    let [corner, others @ ..] = values else { return false };
    let passes_one = others.len() > 1 && whole_number(others[others.len() - 1]) > Some(1);
    let starts_at_zero = others.first().is_some_and(|first| whole_number(first) == Some(0));
    match whole_number(corner) {
        Some(first) => first <= 1 && passes_one && is_series(values),
        None => is_series(others) && (passes_one || is_over_index(corner) && starts_at_zero),
    }
}

/// How far the second of `two` names lies after the first, if they are of one series.
fn step(two: &[&[u8]]) -> Option<i128> {
    match (whole_number(two[0]), whole_number(two[1])) {
        (Some(first), Some(second)) => Some(i128::from(second) - i128::from(first)),
        _ => SeriesMember::step(&String::from_utf8_lossy(two[0]), &String::from_utf8_lossy(two[1])),
    }
}

fn is_series(names: &[&[u8]]) -> bool {
    names.windows(2).all(|two| step(two) == Some(1))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum GridHeader {
    /// `c0,c1,c2`, `A,B,C` or `0,1,2`.
    Series,
    /// Names after a corner that pandas puts over its index: `,0,1,2`.
    AfterIndex,
    /// `id,c0,c1`.
    AfterOtherName,
    /// `c1,c0,c2` or `c0,c1,label`.
    BrokenSeries,
    /// `x,y`.
    Coordinates,
    /// A title, or names that say nothing of the columns.
    Words,
}

impl GridHeader {
    pub fn of(names: &[&[u8]]) -> Self {
        match names {
            _ if life106::Order::of_header(names).is_some() => Self::Coordinates,
            [_, _, ..] if is_series(names) => Self::Series,
            [corner, _, _, ..] if is_series(&names[1..]) && is_over_index(corner) => Self::AfterIndex,
            [_, _, _, ..] if is_series(&names[1..]) => Self::AfterOtherName,
            // Any two short words are of the series of letters, but far apart in it.
            _ if names.windows(2).filter_map(step).any(|step| step.abs() < 26) => Self::BrokenSeries,
            [corner, ..] if is_over_index(corner) => Self::AfterIndex,
            _ => Self::Words,
        }
    }
}

/// What the first values of some rows have in common.
#[derive(Clone, Copy, PartialEq)]
enum Labels {
    Empty,
    Names,
    CountUpTo(u64),
    OtherNumbers,
    Mixed,
}

/// What the first column has held. Until it is known to be an index, it is kept as cells.
#[derive(Default)]
pub(super) struct FirstColumn {
    labels: Option<Labels>,
    has_cells: bool,
    /// The error for its first value that is no cell.
    pub fault: Option<Error>,
}

impl FirstColumn {
    /// Adds a `value`, which may be a whole `number`.
    pub fn add(&mut self, value: &[u8], number: Option<u64>) {
        let new = number.map_or(if value.is_empty() { Empty } else { Names }, CountUpTo);
        self.has_cells |= matches!(number, Some(0 | 1));
        self.labels = Some(match (self.labels, new) {
            (Some(CountUpTo(last)), CountUpTo(next)) if next.checked_sub(last) == Some(1) => new,
            (Some(CountUpTo(_) | OtherNumbers), CountUpTo(_)) => OtherNumbers,
            (Some(old), _) if old != new => Mixed,
            _ => new,
        });
    }

    /// Whether it is surely an index or a margin, under these `names` over all columns of a grid of this `size`. Unless
    /// the header says so, it is none if it could be cells.
    pub fn is_index(&self, names: Option<GridHeader>, size: Size) -> bool {
        match (self.labels.unwrap_or(Mixed), names) {
            (labels, _) if labels == Mixed || size.width == 1 => false,
            (CountUpTo(_), Some(GridHeader::AfterIndex)) => true,
            _ if self.fault.is_none() => false,
            (Empty, _) | (_, Some(GridHeader::AfterIndex | GridHeader::AfterOtherName)) => true,
            (_, Some(GridHeader::Series | GridHeader::BrokenSeries)) => false,
            // Two columns of numbers may be coordinates.
            (CountUpTo(_) | OtherNumbers, _) if size.width == 2 => false,
            (_, Some(GridHeader::Words)) if !self.has_cells => true,
            (labels, _) => matches!(labels, CountUpTo(_)) && size.height > 2,
        }
    }
}
