//! Whether a sample is a grid of numbers, and what its reader must know beforehand.

use super::{
    header::{self, GridHeader},
    separator::{Separator, whole_number},
};
use crate::life::format::{
    Format, Overrides, drawing,
    head::{self, Head},
    text::{self, PeekedLine, cell},
};

pub(in crate::life::format) struct NumberLayout {
    /// How many rows were tried, if they hold cells alone and all above them is accounted for.
    pub fitting_rows: Option<usize>,
    /// Whether any line looks like a row, or like the header of rows that start after the sample.
    pub has_rows: bool,
    /// Whether it could be a list of coordinates.
    pub has_pairs: bool,
    pub(super) head: Head,
    /// The last title, which may name the columns, and its line.
    pub(super) header: Option<(GridHeader, u64)>,
    pub(super) separator: Separator,
    /// Empty values may be dead cells in a grid that has no 0. Round a grid that has one, they are a margin.
    pub(super) is_empty_dead: bool,
    pub(super) has_named_alive: bool,
    /// Whether a later `#` could be a live cell: the sample has only zeros, and the user names no live symbol.
    pub(super) may_be_drawn: bool,
}

impl NumberLayout {
    pub fn of(sample: &[u8], overrides: &Overrides) -> Self {
        let all_lines: Vec<_> = text::all_lines(sample).map(without_comment).collect();
        let has_values = |line: &PeekedLine| line.text.iter().any(|byte| !b",;\t \"".contains(byte));
        let lines: Vec<_> = all_lines.iter().copied().filter(has_values).collect();
        let (mut head, titles, rows) =
            Head::split(&lines, starts_with_row, |line| Separator::of(line).values(line).len());
        // Without a row, the sample may end in a wide header.
        let separator =
            rows.first().or(titles.last()).or(all_lines.first()).map_or(Separator::Blanks, Separator::of);
        let width = rows.first().map_or(usize::MAX, |row| separator.values(row).len());
        let values: Vec<_> = rows.iter().flat_map(|row| separator.values(row)).collect();
        let is_empty_dead = has_only_ones_and_empty_values(&all_lines[head.last_line as usize..], separator);
        // Where empty values are cells, so are those beside a word.
        let has_dead_cell =
            |line: &PeekedLine| is_empty_dead && separator.all_values(line).contains(&&[][..]);
        let has_only_titles =
            head.check_titles(&titles, |line| !has_dead_cell(line) && is_title(line, separator, width));
        let header = titles.iter().rfind(|line| !head::is_divider(line.text));
        let header = header.filter(|_| has_only_titles && separator != Separator::None);
        let are_cells = is_empty_dead || values.iter().all(|value| cell(value).is_some());
        let ends_in_header = header.is_some_and(|line| !line.is_whole && line.text[0] != b'!');
        Self {
            fitting_rows: (has_only_titles && are_cells && !rows.is_empty()).then_some(rows.len()),
            has_rows: !rows.is_empty() || ends_in_header || is_empty_dead,
            has_pairs: lines.iter().take(3).next_back().is_some_and(|line| text::is_pair(line.text)),
            header: header.map(|line| (GridHeader::of(&separator.values(line)), line.number)),
            has_named_alive: overrides.alive.is_some(),
            may_be_drawn: overrides.alive.is_none() && values.iter().all(|value| *value == b"0"),
            head: Head { is_one_grid: overrides.from == Some(Format::Grid), ..head },
            separator,
            is_empty_dead,
        }
    }
}

fn without_comment(line: PeekedLine) -> PeekedLine {
    let Some(start) = (0..line.padded.len()).find(|&at| text::starts_comment(&line.padded[at..])) else {
        return line;
    };
    let padded = &line.padded[..start];
    PeekedLine { padded, text: text::trim(padded), is_whole: true, ..line }
}

/// A row holds cells and empty values, perhaps after a label. `Generation 1` is none.
fn starts_with_row(lines: &[PeekedLine]) -> bool {
    let separator = Separator::of(&lines[0]);
    let values = separator.values(&lines[0]);
    let has_label = |next: &PeekedLine| separator.values(next).first().is_some_and(|label| !label.is_empty());
    // pandas writes `,0,1` over an index and two columns.
    let is_header = header::numbers_columns(&values) && lines.get(1).is_some_and(has_label);
    match values[..] {
        [] => false,
        [only] => cell(only).is_some(),
        [first, ..] if is_header && header::is_over_index(first) => false,
        [first, _] if !first.is_empty() && whole_number(first).is_none() => false,
        _ => values[1..].iter().all(|value| value.is_empty() || cell(value).is_some()),
    }
}

fn is_title(line: &PeekedLine, separator: Separator, width: usize) -> bool {
    let values = separator.values(line);
    if separator == Separator::None {
        return drawing::is_title(line.text, &['0', '1'], width);
    } else if head::is_divider(line.text) || header::numbers_columns(&values) {
        return true;
    }
    let is_name = |value: &&[u8]| !matches!(value, [] | [b'#', ..]) && text::number::<f64>(value).is_none();
    // The first cell may have another separator after it.
    let words = line.text.split(|&byte| byte.is_ascii_punctuation() || text::is_blank(byte));
    let is_cells = |word: &[u8]| cell(word).is_some() || word.iter().all(|byte| b"01".contains(byte));
    let starts_with_text = !words.filter(|word| !word.is_empty()).take(1).all(is_cells);
    let cells = values.iter().filter_map(|value| cell(value)).count();
    starts_with_text && values.iter().any(is_name) && !head::could_be_row(&values, cells, width)
}

fn has_only_ones_and_empty_values(lines: &[PeekedLine], separator: Separator) -> bool {
    let lines = lines.iter().filter(|line| !line.text.is_empty() || line.padded.contains(&b'\t'));
    let values: Vec<_> = lines.flat_map(|line| separator.all_values(line)).collect();
    matches!(separator, Separator::Byte(b',' | b';' | b'\t'))
        && values.iter().all(|value| value.is_empty() || cell(value) == Some(true))
        && values.iter().any(|value| value.is_empty())
}
