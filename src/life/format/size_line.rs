//! The size that courses and puzzles write above a grid: `6 11`, `11,6`, or a number a line, in either order.

use std::ops::RangeInclusive;

use super::text::{self, Line};
use crate::{Error, Result, life::Size};

#[derive(Debug, Clone)]
pub(super) struct SizeLine {
    /// One number alone stands for both.
    sides: [u64; 2],
    pub lines: RangeInclusive<u64>,
}

impl SizeLine {
    /// The size that `lines` start with. Numbers that could be the first rows are no size.
    pub fn at_start(lines: &[Line]) -> Option<Self> {
        let (first, rest) = lines.split_first()?;
        let (sides, last, next) = match (&numbers(first.text)?[..], rest) {
            (&[one, other], [next, ..]) if !is_numbering([one, other], next) => ([one, other], first, next),
            (&[one], [second, third, ..])
                if cells_in(second.text) != Some(one) || !is_like(second, third) =>
            {
                match numbers(second.text).as_deref() {
                    Some(&[other]) => ([one, other], second, third),
                    _ => ([one; 2], first, second),
                }
            }
            (&[one], [next, ..]) => ([one; 2], first, next),
            _ => return None,
        };
        let could_be_row = |line: &Line| cells_in(line.text).is_some() && is_like(line, next);
        let is_size = !could_be_row(first) || !could_be_row(last);
        is_size.then_some(Self { sides, lines: first.number..=last.number })
    }

    /// Fails unless the grid in the file `name` has this size.
    pub fn check(&self, found: Size, name: &str) -> Result<()> {
        let [one, other] = self.sides;
        if found == Size::new(one, other) || found == Size::new(other, one) {
            return Ok(());
        }
        let Size { width, height } = found;
        let cause =
            format!("the size is given as {one} by {other}, but {height} rows of {width} cells follow");
        Err(Error::at_line(name, *self.lines.start(), cause)
            .and("for a list of coordinates, use --from life106"))
    }
}

/// The numbers of a line that has only whole ones, from 1 on.
fn numbers(line: &[u8]) -> Option<Vec<u64>> {
    let number = |word: &[u8]| text::number(word).filter(|_| matches!(word[0], b'1'..=b'9'));
    text::split(line).take(3).map(number).collect::<Option<_>>().filter(|_| line[0].is_ascii_digit())
}

/// Whether two lines could be rows of one grid: they have as many cells, or as many characters.
fn is_like(line: &Line, other: &Line) -> bool {
    let letters = |line: &Line| String::from_utf8_lossy(line.text).chars().count();
    cells_in(other.text).map_or(letters(line) == letters(other), |cells| cells_in(line.text) == Some(cells))
}

/// How many cells a line has, if it is a row of 0 and 1.
pub(super) fn cells_in(line: &[u8]) -> Option<u64> {
    let words = line.split(|&byte| text::is_blank(byte) || b",;|\"".contains(&byte));
    let cells = |word: &[u8]| match text::cell(word) {
        Some(_) => Some(1),
        None => word.iter().all(|digit| b"01".contains(digit)).then_some(word.len() as u64),
    };
    words.take_while(|word| !word.starts_with(b"#")).map(cells).sum()
}

/// Whether two numbers rather number two columns, or are an index and its cell.
fn is_numbering([one, other]: [u64; 2], next: &Line) -> bool {
    let next_index = text::split(next.text).next().and_then(text::number::<u64>);
    let has_two_values = text::split(next.text).count() == 2;
    has_two_values && ([one, other] == [1, 2] || other == 1 && one > 1 && next_index == one.checked_add(1))
}
