//! What the line over a grid says of its columns, and whether the first column is an index.

use super::{
    line::{Fault, Label},
    separator::whole_number,
};
use crate::life::{
    format::{life106, text},
    model::size::Size,
};

/// Whether the name is one that pandas puts over its index.
pub(super) fn is_over_index(name: &[u8]) -> bool {
    ["", "index", "Unnamed: 0"].iter().any(|known| known.as_bytes() == name)
}

/// Whether the values are `0,1,2,…` or `1,2,3,…`, or count up after a corner. `0,1` and `r1,0,1` are rows.
pub(super) fn numbers_columns(values: &[&[u8]]) -> bool {
    let [corner, others @ ..] = values else { return false };
    let Some(numbers) = others.iter().map(|value| whole_number(value)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let passes_one = numbers.len() > 1 && numbers.last() > Some(&1);
    match whole_number(corner) {
        Some(first) => first <= 1 && passes_one && is_series(values),
        None => is_series(others) && (passes_one || is_over_index(corner) && numbers.first() == Some(&0)),
    }
}

/// The series that a name may belong to, and its place there: `c7` is number 7 of `c`, and `AB` number 28 of the letters.
fn place_of(name: &[u8]) -> Option<(&[u8], u64)> {
    let stem_len = name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
    if let Some(number) = whole_number(name) {
        Some((b"", number))
    } else if (1..=3).contains(&name.len()) && name.iter().all(u8::is_ascii_alphabetic) {
        Some((b"A to Z", name.iter().fold(0, |place, letter| 26 * place + u64::from(letter % 32))))
    } else {
        Some((&name[..stem_len], text::number(&name[stem_len..])?))
    }
}

/// How far each name lies after the one before it, if they are of one series.
fn steps<'a>(names: &'a [&[u8]]) -> impl Iterator<Item = Option<i128>> + 'a {
    names.windows(2).map(|two| {
        let ((series, place), (next_series, next_place)) = place_of(two[0]).zip(place_of(two[1]))?;
        (series == next_series).then_some(i128::from(next_place) - i128::from(place))
    })
}

fn is_series(names: &[&[u8]]) -> bool {
    steps(names).all(|step| step == Some(1))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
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

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub line: u64,
    pub names: Names,
}

impl Header {
    pub fn new(line: u64, names: &[&[u8]]) -> Self {
        let (has_index_name, others) =
            (names.first().is_some_and(|first| is_over_index(first)), names.get(1..).unwrap_or_default());
        let names = if life106::Order::of_header(names).is_some() {
            Names::Coordinates
        } else if !others.is_empty() && is_series(names) {
            Names::Series
        } else if others.len() > 1 && is_series(others) {
            if has_index_name { Names::AfterIndex } else { Names::AfterOtherName }
        } else if steps(names).flatten().any(|step| step.abs() < 26) {
            Names::BrokenSeries
        } else if has_index_name {
            Names::AfterIndex
        } else {
            Names::Words
        };
        Self { line, names }
    }
}

/// What the first column has held. Until it is known to be an index, it is kept as cells.
#[derive(Default)]
pub(super) struct FirstColumn {
    last: Option<Label>,
    /// The first value that is no cell.
    pub other: Option<Fault>,
    has_cells: bool,
    /// Whether it mixes numbers, names and empty values.
    is_mixed: bool,
    miscounts: bool,
}

impl FirstColumn {
    pub fn add(&mut self, label: Label, other: Option<Fault>) {
        match (self.last.replace(label), label) {
            (None, Label::Number(_)) => {}
            (Some(Label::Number(last)), Label::Number(next)) => {
                self.miscounts |= last.checked_add(1) != Some(next)
            }
            (last, _) => {
                self.miscounts = true;
                self.is_mixed |= last.is_some_and(|last| last != label);
            }
        }
        self.has_cells |= other.is_none();
        self.other = self.other.take().or(other);
    }

    /// Whether it is surely an index, under these `names` over all columns of a grid of this `size`.
    pub fn is_index(&self, names: Option<Names>, size: Size) -> bool {
        let has_others = self.other.is_some();
        match names {
            _ if self.is_mixed || size.width == 1 => false,
            _ if self.last == Some(Label::Empty) => true,
            Some(Names::AfterIndex) => has_others || !self.miscounts,
            Some(Names::AfterOtherName) => has_others,
            Some(Names::Series | Names::BrokenSeries) => false,
            // Two columns of numbers may be coordinates.
            _ if size.width == 2 && self.last != Some(Label::Name) => false,
            Some(Names::Words) if !self.has_cells => true,
            _ => has_others && !self.miscounts && size.height > 2,
        }
    }
}
