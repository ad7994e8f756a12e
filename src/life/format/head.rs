//! What may stand above the rows of a grid or a drawing: titles, and the size that courses and puzzles give.

use std::collections::BTreeSet;

use super::{
    drawing::symbols,
    life106,
    text::{self, Line},
};
use crate::{Error, Result, life::model::size::Size};

/// More lines than this above the first row are not a title.
const MOST_TITLE_LINES: usize = 20;
/// So many rows are tried against a layout. Its reader checks the others.
const TRIED_ROWS: usize = 32;

/// The lines of a sample, parted at its first row.
pub(super) struct Parts<'a> {
    /// The lines above that row, but for the size. They have yet to pass as titles.
    pub titles: Vec<Line<'a>>,
    size_line: Option<SizeLine>,
    pub rows: &'a [Line<'a>],
}

impl<'a> Parts<'a> {
    pub fn of(mut lines: &'a [Line<'a>], starts_with_row: impl Fn(&[Line]) -> bool) -> Self {
        let (mut titles, mut size_line) = (vec![], None);
        while let Some(&first) = lines.first() {
            if let Some((size, rest)) = SizeLine::at_start(lines).filter(|_| size_line.is_none()) {
                (size_line, lines) = (Some(size), rest);
            } else if starts_with_row(lines) {
                break;
            } else {
                titles.push(first);
                lines = &lines[1..];
            }
        }
        Self { titles, size_line, rows: &lines[..lines.len().min(TRIED_ROWS)] }
    }

    /// The head ends before the first line that is no title. The reader then takes that for a row, and names its fault.
    pub fn head(&self, is_title: impl Fn(&Line) -> bool) -> Head {
        let uncommented = self.titles.iter().filter(|line| line.text[0] != b'#');
        let too_many = uncommented.map(|line| line.number).nth(MOST_TITLE_LINES);
        let fault = self.titles.iter().find(|line| !is_title(line) || Some(line.number) == too_many);
        let is_in_head = |line: u64| fault.is_none_or(|fault| line < fault.number);
        let size_line = self.size_line.clone().filter(|size| is_in_head(size.last_line));
        let last_title = self.titles.iter().map(|line| line.number).rfind(|&line| is_in_head(line));
        let last_line = last_title.max(size_line.as_ref().map(|size| size.last_line)).unwrap_or(0);
        Head { last_line, size_line, reaches_rows: fault.is_none() }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Head {
    /// The reader skips all lines up to this one.
    pub last_line: u64,
    pub size_line: Option<SizeLine>,
    /// Whether every line above the first row is in it.
    pub reaches_rows: bool,
}

impl Head {
    /// Fails if it gives a size, and the grid in the file `name` has another.
    pub fn check_size(&self, found: Size, name: &str) -> Result<()> {
        let Some(SizeLine { sides: [one, other], first_line, .. }) = self.size_line else { return Ok(()) };
        if found == Size::new(one, other) || found == Size::new(other, one) {
            return Ok(());
        }
        let Size { width, height } = found;
        let cause =
            format!("the size is given as {one} by {other}, but {height} rows of {width} cells follow");
        let error = Error::at_line(name, first_line, cause);
        Err(if width == 2 { error.and(life106::advice()) } else { error })
    }
}

/// Whether `line` is surely a title, and no row of `width` with a slip or a remark in it. `items` are its values, or
/// its symbols.
pub(super) fn is_title<T: Ord>(line: &Line, items: &[T], is_cell: impl Fn(&T) -> bool, width: usize) -> bool {
    let stretches: Vec<_> = items.split(|item| !is_cell(item)).map(<[T]>::len).collect();
    let cells: usize = stretches.iter().sum();
    let at_both_ends = stretches[0] + stretches[stretches.len() - 1];
    let holds_row = stretches.iter().chain([&at_both_ends]).any(|&len| len >= width.max(2));
    // Of the lines as wide as a row, `a,b,c` is a header, and `x,0,1` and `NA,NA,NA` are rows.
    let is_varied = BTreeSet::from_iter(items).len() >= width.min(3);
    let is_row_shaped = items.len() == width && (4 * cells > width || !is_varied);
    let has_text = symbols(line.text).any(char::is_alphanumeric) || is_rule_line(line);
    has_text && 2 * cells <= items.len() && !holds_row && !is_row_shaped
}

/// Whether it is a line across the page, such as `=====` or Markdown's `|---|---|`.
pub(super) fn is_rule_line(line: &Line) -> bool {
    let is_of = |allowed: &[u8]| line.text.iter().all(|byte| allowed.contains(byte));
    is_of(b"#") || is_of(b"=") || is_of(b"-") || line.text.contains(&b'|') && is_of(b"|-:+ ")
}

/// `6 11`, `11,6`, a number a line, or one number for a square.
#[derive(Debug, Clone)]
pub(super) struct SizeLine {
    sides: [u64; 2],
    first_line: u64,
    last_line: u64,
}

impl SizeLine {
    /// The size that `lines` start with, and the lines under it. Numbers that could be the first rows are no size.
    fn at_start<'a>(lines: &'a [Line<'a>]) -> Option<(Self, &'a [Line<'a>])> {
        let [first, second, ..] = lines else { return None };
        let starts_square =
            |side| cells_in(second) == Some(side) && lines.get(2).is_none_or(|third| width(third) == side);
        let (sides, len) = match (&numbers(first)?[..], numbers(second).as_deref()) {
            (&[one, other], _) => ([one, other], 1),
            (&[one], Some(&[other])) if lines.len() > 2 && !starts_square(one) => ([one, other], 2),
            (&[side], _) => ([side; 2], 1),
            _ => return None,
        };
        let (own, rest) = lines.split_at(len);
        let could_be_rows = own.iter().all(|line| cells_in(line) == Some(width(&rest[0])));
        (!could_be_rows)
            .then_some((Self { sides, first_line: first.number, last_line: own[len - 1].number }, rest))
    }
}

/// The numbers of a line that has only whole ones, from 1 on. `1,,1` is a row with an empty cell.
fn numbers(line: &Line) -> Option<Vec<u64>> {
    let number = |word: &[u8]| text::number(word).filter(|_| matches!(word[0], b'1'..=b'9'));
    let numbers: Vec<u64> = text::split(line.text).take(3).map(number).collect::<Option<_>>()?;
    let is_row =
        numbers.iter().all(|&side| side == 1) && line.padded.iter().any(|byte| b",\t".contains(byte));
    (line.text[0].is_ascii_digit() && !is_row).then_some(numbers)
}

/// How many cells a line has, if it is a row of 0 and 1.
fn cells_in(line: &Line) -> Option<u64> {
    let words = line.text.split(|&byte| text::is_blank(byte) || b",;|\"".contains(&byte));
    let cells = |word: &[u8]| match text::cell(word) {
        Some(_) => Some(1),
        None => word.iter().all(|digit| b"01".contains(digit)).then_some(word.len() as u64),
    };
    words.map(cells).sum()
}

/// How many cells a line has as a row of any kind.
fn width(line: &Line) -> u64 {
    cells_in(line).unwrap_or_else(|| symbols(line.text).count() as u64)
}
