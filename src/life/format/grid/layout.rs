//! Whether a sample is a grid of numbers, and what its reader must know beforehand.

use super::{
    header::{self, Header},
    separator::{Separator, cell, whole_number},
};
use crate::life::format::{
    Format, Overrides,
    drawing::{self, Alphabet},
    head::{self, Head, Parts, is_rule_line},
    text::{self, Line},
};

/// What an empty value is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Empty {
    /// Nothing, in a margin round the cells, and among them a fault.
    Margin,
    Dead,
}

pub(in crate::life::format) struct Layout {
    /// How many rows were tried, if they hold cells alone and all above them is accounted for.
    pub fitting_rows: Option<usize>,
    /// Whether any line looks like a row, or like the header of rows that start after the sample.
    pub has_rows: bool,
    pub(super) head: Head,
    pub(super) header: Option<Header>,
    pub(super) separator: Separator,
    pub(super) empty: Empty,
    /// Whether the sample has only zeros, so that a later `#` could be a live cell.
    pub(super) may_be_drawn: bool,
    /// Whether the user has said that the text is a grid, and that 1 is its live symbol.
    pub(super) has_said_grid: bool,
    pub(super) has_named_one: bool,
}

impl Layout {
    pub fn of(sample: &[u8], overrides: &Overrides) -> Self {
        let all_lines: Vec<_> = text::all_lines(sample).map(without_comment).collect();
        let has_values = |line: &Line| line.text.iter().any(|byte| !b",;\t \"".contains(byte));
        let lines: Vec<_> = all_lines.iter().copied().filter(has_values).collect();
        let parts = Parts::of(&lines, starts_with_row);
        // Without a row, the sample may end in a wide header.
        let model = parts.rows.first().or(parts.titles.last()).or(all_lines.first());
        let separator = model.map_or(Separator::Blanks, Separator::of);
        let rows: Vec<_> = parts.rows.iter().map(|line| separator.values(line)).collect();
        let width = rows.first().map_or(usize::MAX, Vec::len);
        let last_above = parts.head(|_| true).last_line;
        let empty = empty_values(all_lines.iter().filter(|line| line.number > last_above), separator);
        let head = parts.head(|line| {
            // Where empty values are cells, so are those beside a word.
            let may_be_row =
                empty == Empty::Dead && separator.all_values(line).iter().any(|value| value.is_empty());
            !may_be_row && is_title(line, separator, width)
        });
        let header = parts.titles.iter().rfind(|line| !is_rule_line(line));
        let header = header.filter(|_| head.reaches_rows && separator != Separator::None);

        let is_cell = |value: &&[u8]| cell(value).is_some() || empty == Empty::Dead;
        let fits = head.reaches_rows && !rows.is_empty() && rows.iter().flatten().all(is_cell);
        let ends_in_header = header.is_some_and(|line| !line.is_whole && line.text[0] != b'!');
        Self {
            fitting_rows: fits.then_some(rows.len()),
            has_rows: !rows.is_empty() || ends_in_header || empty == Empty::Dead,
            header: header.map(|line| Header::new(line.number, &separator.values(line))),
            may_be_drawn: overrides.alive.is_none() && rows.iter().flatten().all(|value| *value == b"0"),
            has_named_one: overrides.alive.is_some(),
            has_said_grid: overrides.from == Some(Format::Grid),
            head,
            separator,
            empty,
        }
    }
}

fn without_comment(line: Line) -> Line {
    let Some(start) = (0..line.padded.len()).find(|&at| text::starts_comment(&line.padded[at..])) else {
        return line;
    };
    let padded = &line.padded[..start];
    Line { padded, text: text::trim(padded), is_whole: true, ..line }
}

/// A row holds cells and empty values, perhaps after a label. `Generation 1` is none.
fn starts_with_row(lines: &[Line]) -> bool {
    let separator = Separator::of(&lines[0]);
    let values = separator.values(&lines[0]);
    let Some((first, others)) = values.split_first() else { return false };
    // pandas writes `,0,1` over an index and two columns.
    let has_label = |next: &Line| separator.values(next).first().is_some_and(|label| !label.is_empty());
    let is_header = header::numbers_columns(&values)
        && header::is_over_index(first)
        && lines.get(1).is_some_and(has_label);
    let has_enough = match others.len() {
        0 => cell(first).is_some(),
        1 => first.is_empty() || whole_number(first).is_some(),
        _ => true,
    };
    has_enough && !is_header && others.iter().all(|value| value.is_empty() || cell(value).is_some())
}

fn is_title(line: &Line, separator: Separator, width: usize) -> bool {
    let values = separator.values(line);
    if separator == Separator::None {
        return drawing::is_title(line, &Alphabet::digits(), width);
    } else if is_rule_line(line) || header::numbers_columns(&values) {
        return true;
    }
    let is_cell = |value: &&[u8]| cell(value).is_some();
    let is_name = |value: &&[u8]| {
        text::number::<f64>(value).is_none() && value.first().is_some_and(|&first| first != b'#')
    };
    // The first cell may have another separator after it, or a word before it.
    let mut words = line.text.split(|byte| byte.is_ascii_punctuation() || text::is_blank(*byte));
    let starts_with_cells = words
        .find(|word| !word.is_empty())
        .is_some_and(|word| is_cell(&word) || word.iter().all(|digit| b"01".contains(digit)));
    let lacks_one_cell = values.iter().filter(|value| is_cell(value)).count() >= (width - 1).max(2);
    values.iter().any(is_name)
        && !starts_with_cells
        && !lacks_one_cell
        && head::is_title(line, &values, is_cell, width)
}

/// Empty values are dead cells in a grid that has no 0. They are a margin round a grid that has one.
fn empty_values<'a>(lines: impl Iterator<Item = &'a Line<'a>>, separator: Separator) -> Empty {
    let lines = lines.filter(|line| !line.text.is_empty() || line.padded.contains(&b'\t'));
    let values: Vec<_> = lines.flat_map(|line| separator.all_values(line)).collect();
    let are_dead = matches!(separator, Separator::Byte(b',' | b';' | b'\t'))
        && values.iter().all(|value| value.is_empty() || cell(value) == Some(true))
        && values.iter().any(|value| value.is_empty());
    if are_dead { Empty::Dead } else { Empty::Margin }
}
