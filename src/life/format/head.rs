//! What may stand above the rows of a grid or a drawing: titles, and the size that courses and puzzles give.

use std::collections::BTreeSet;

use super::text::{self, PeekedLine};

/// More lines than this above the first row are no title.
const MOST_TITLE_LINES: usize = 20;
/// So many rows are tried against a layout. Its reader checks the others.
const TRIED_ROWS: usize = 32;

#[derive(Default)]
pub(super) struct Head {
    /// The reader skips all lines up to this one.
    pub last_line: u64,
    /// The two sides that it gives, in either order, and their line.
    pub size: Option<([u64; 2], u64)>,
    /// Whether the user has said that all the rows and columns under it are one grid.
    pub is_one_grid: bool,
}

impl Head {
    /// Parts `lines` at the first row. Returns the head, those of its lines that should be titles, and the first rows.
    pub fn split<'a>(
        mut lines: &'a [PeekedLine<'a>],
        starts_with_row: impl Fn(&[PeekedLine]) -> bool,
        width: fn(&PeekedLine) -> usize,
    ) -> (Self, Vec<PeekedLine<'a>>, &'a [PeekedLine<'a>]) {
        let (mut head, mut titles) = (Self::default(), vec![]);
        while let Some(&first) = lines.first() {
            let size = size_at_start(lines, width).filter(|_| head.size.is_none());
            match size {
                Some((sides, _)) => head.size = Some((sides, first.number)),
                None if starts_with_row(lines) => break,
                None => titles.push(first),
            }
            let taken = size.map_or(1, |(_, taken)| taken);
            (head.last_line, lines) = (lines[taken - 1].number, &lines[taken..]);
        }
        (head, titles, &lines[..lines.len().min(TRIED_ROWS)])
    }

    /// Says whether all `titles` are such. If not, the head ends above the first that is none, so that the reader takes
    /// that line for a row and names its fault.
    pub fn check_titles(&mut self, titles: &[PeekedLine], is_title: impl Fn(&PeekedLine) -> bool) -> bool {
        let too_many = titles.iter().filter(|line| line.text[0] != b'#').nth(MOST_TITLE_LINES);
        let fault = titles.iter().find(|line| !is_title(line)).or(too_many);
        fault.inspect(|line| self.last_line = line.number - 1).is_none()
    }
}

/// The rule for titles. A line of these `items` (values or symbols), of which so many are `cells`, could be a row of
/// `width` with a fault if it has half a row of cells, or is half cells. A line that is just as long as a row needs only
/// a quarter, or items that repeat: `a,b,c` is a header, and `x,0,1` and `NA,NA,NA` are rows.
pub(super) fn could_be_row<T: Ord>(items: &[T], cells: usize, width: usize) -> bool {
    if items.len() == width {
        4 * cells > width || BTreeSet::from_iter(items).len() < width.min(3)
    } else {
        // `Generation 1` is a title.
        cells > 1 && 2 * cells >= width.min(items.len())
    }
}

/// Whether it is a line across the page, such as `=====` or Markdown's `|---|---|`.
pub(super) fn is_divider(line: &[u8]) -> bool {
    let is_of = |allowed: &[u8]| line.iter().all(|byte| allowed.contains(byte));
    is_of(b"#") || is_of(b"=") || is_of(b"-") || line.contains(&b'|') && is_of(b"|-:+ ")
}

/// The size that `lines` start with, and how many lines it takes: `6 11`, `11,6`, a number a line, or one number for a
/// square. Numbers that could be the first rows are no size.
fn size_at_start(lines: &[PeekedLine], width: fn(&PeekedLine) -> usize) -> Option<([u64; 2], usize)> {
    let is_row = |line: &PeekedLine, cells| {
        width(line) == cells && !line.text.iter().any(|byte| (b'2'..=b'9').contains(byte))
    };
    let starts_square = |side| lines[1..].iter().take(2).all(|line| is_row(line, side as usize));
    let (sides, taken) = match (&sides_in(lines.first()?)?[..], sides_in(lines.get(1)?).as_deref()) {
        (&[one, other], _) => ([one, other], 1),
        (&[one], Some(&[other])) if lines.len() > 2 && !starts_square(one) => ([one, other], 2),
        (&[side], _) => ([side; 2], 1),
        _ => return None,
    };
    let are_rows = lines[..taken].iter().all(|line| is_row(line, width(&lines[taken])));
    (!are_rows).then_some((sides, taken))
}

/// The numbers of a line that has only whole ones, from 1 on. `1,,1` is a row with an empty cell.
fn sides_in(line: &PeekedLine) -> Option<Vec<u64>> {
    let side = |word: &[u8]| text::number(word).filter(|_| matches!(word[0], b'1'..=b'9'));
    let sides: Vec<u64> = text::split(line.text).take(3).map(side).collect::<Option<_>>()?;
    let is_row = sides.iter().all(|&side| side == 1) && line.padded.iter().any(|byte| b",\t".contains(byte));
    (line.text[0].is_ascii_digit() && !is_row).then_some(sides)
}
