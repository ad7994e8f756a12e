//! Whether a sample is a drawing, and where its rows start.

use super::{
    Kind,
    alphabet::{Alphabet, Mark, marks, symbols},
};
use crate::life::format::{
    Format, Overrides,
    head::{self, Head, Parts, is_rule_line},
    life105,
    text::{self, Line},
};

pub(in crate::life::format) struct Layout {
    pub head: Head,
    /// How many rows were tried, if all of them fit.
    pub fitting_rows: Option<usize>,
    /// The symbols of the first rows.
    pub alphabet: Alphabet,
    /// The kind that the user has asked for.
    pub asked: Option<Kind>,
    /// Whether a comment, the extension or the user says that it is plaintext, in which all letters are alive.
    pub is_marked_pattern: bool,
}

impl Layout {
    pub fn of(sample: &[u8], overrides: &Overrides, by_name: Option<Format>) -> Self {
        let Overrides { from, alive, .. } = *overrides;
        let (comments, lines): (Vec<_>, Vec<_>) = text::lines(sample)
            .filter(|line| symbols(line.text).next().is_some())
            .partition(|line| line.text[0] == b'!' && alive != Some('!'));
        let parts = Parts::of(&lines, |lines| starts_with_row(lines, alive));
        let (alphabet, rows) = fit(parts.rows, alive);
        let row_width = parts.rows.first().map_or(0, width);
        let is_title = |line: &Line| {
            alphabet.is_remark(line.text) || row_width > 0 && is_title(line, &alphabet, row_width)
        };
        let head = parts.head(|line| is_title(line) && !life105::is_instruction(line.text));
        // Zeros and ones are numbers, and one or two columns of other digits may be coordinates.
        let is_number =
            |symbol: &char| matches!(symbol, '0' | '1') || symbol.is_ascii_digit() && row_width <= 2;
        let has_only_numbers = alphabet.symbols().iter().all(is_number);
        Self {
            fitting_rows: rows.filter(|&rows| rows > 0 && head.reaches_rows && !has_only_numbers),
            head,
            alphabet,
            asked: from.map(|from| if from == Format::Cells { Kind::Pattern } else { Kind::Raster }),
            is_marked_pattern: alive.is_none() && !comments.is_empty()
                || from.or(by_name) == Some(Format::Cells),
        }
    }

    /// The kind of the drawing, given the symbols that have been `seen` in it.
    pub fn kind_with(&self, seen: &Alphabet) -> Kind {
        let is_plaintext =
            self.head.size_line.is_none() && self.alphabet.is_plaintext() && seen.is_plaintext();
        self.asked.unwrap_or(if is_plaintext { Kind::Pattern } else { Kind::Raster })
    }
}

/// A line of a few symbols is a row if the next goes with it, or if it has a usual dead cell or only plaintext.
fn starts_with_row(lines: &[Line], alive: Option<char>) -> bool {
    let (first, two) = (&lines[0], &lines[..lines.len().min(2)]);
    let (alphabet, rows) = fit(&lines[..1], alive);
    let goes_with_next = fit(two, alive).1.is_some();
    let is_as_wide = two.iter().all(|line| width(line) == width(first));
    match first.text[0] {
        _ if rows.is_none() => false,
        _ if is_rule_line(first) => goes_with_next && is_as_wide,
        b'#' if alive.is_none() && !alphabet.has_usual_dead() => {
            goes_with_next && alphabet.symbols() == ['#']
        }
        _ => goes_with_next || alphabet.has_usual_dead() || alphabet.is_plaintext(),
    }
}

/// The symbols of as many `lines` as are spaced alike and have few enough, and the number of rows if that is all.
fn fit(lines: &[Line], alive: Option<char>) -> (Alphabet, Option<usize>) {
    let mut alphabet = Alphabet::new(alive);
    let (mut is_spaced, mut rows) = (None, 0);
    for line in lines {
        if rows > 0 && alphabet.is_remark(line.text) {
            continue;
        }
        let mut last_mark = None;
        for mark in marks(line.text) {
            let has_gap = last_mark.replace(mark).map(|before| before == Mark::Gap);
            let Some(symbol) = mark.symbol() else { continue };
            if !alphabet.add(symbol) || has_gap.is_some_and(|gap| *is_spaced.get_or_insert(gap) != gap) {
                return (alphabet, None);
            }
        }
        rows += 1;
    }
    (alphabet, Some(rows))
}

pub(in crate::life::format) fn is_title(line: &Line, alphabet: &Alphabet, row_width: usize) -> bool {
    let is_cell = |symbol: &char| alphabet.has(*symbol);
    let starts_with_cells = match text::split(line.text).next().unwrap_or_default() {
        [b'#', ..] => !text::starts_comment(line.text),
        word => symbols(word).all(|symbol| is_cell(&symbol)),
    };
    line.text == b"#"
        || !starts_with_cells && head::is_title(line, &Vec::from_iter(symbols(line.text)), is_cell, row_width)
}

fn width(line: &Line) -> usize {
    symbols(line.text).count()
}
