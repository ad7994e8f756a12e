//! Finds the first row of a drawing in a sample, under its comments, titles and size.

use super::{
    Kind,
    alphabet::{Alphabet, Mark},
};
use crate::life::format::{
    size_line::{SizeLine, cells_in},
    text::{self, Line, MOST_TITLE_LINES},
};

/// So many rows must agree for a sample to be surely a drawing.
const TRIED_ROWS: usize = 32;
/// A row is judged by its start.
const TRIED_BYTES: usize = 4096;

/// How well the rows of a sample fit a drawing.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(in crate::life::format) enum Fit {
    #[default]
    Not,
    FirstRow,
    AllRows,
}

/// What stands above the first row, and what else is known of a drawing before it is read.
#[derive(Debug, Clone, Default)]
pub(in crate::life::format) struct Head {
    pub fit: Fit,
    /// All lines before this one that are not blank are skipped.
    pub first_row_line: u64,
    pub first_width: usize,
    pub title_lines: Vec<u64>,
    pub size_line: Option<SizeLine>,
    /// The symbols of the first rows.
    pub alphabet: Alphabet,
    pub alive: Option<char>,
    /// The kind that the user has asked for.
    pub asked: Option<Kind>,
    /// Whether a comment, the extension or the user says that it is plaintext, in which all letters are alive.
    pub is_marked_pattern: bool,
}

impl Head {
    pub fn of(sample: &[u8], alive: Option<char>) -> Self {
        let is_bang_comment = |line: &Line| line.text[0] == b'!' && alive != Some('!');
        let lines: Vec<_> = text::lines(sample).filter(|line| !is_bang_comment(line)).collect();
        let is_marked_pattern = alive.is_none() && text::lines(sample).any(|line| is_bang_comment(&line));
        let mut head = Self { alive, is_marked_pattern, ..Self::default() };
        let mut remarks = vec![];
        for (index, line) in lines.iter().enumerate() {
            let rest = &lines[index..];
            if head.size_line.as_ref().is_some_and(|size| size.lines.contains(&line.number)) {
                continue;
            }
            if head.size_line.is_none()
                && let Some(size_line) = SizeLine::at_start(rest)
            {
                head.size_line = Some(size_line);
                continue;
            }
            let (fit, alphabet) = fit_of(rest, alive);
            if is_first_row(rest, fit, &alphabet) {
                // A remark as wide as the rows could be one of them, with a slip in it.
                let is_like_row = |remark: &&Line| alphabet.has('#') && width(remark) == width(line);
                head.title_lines.extend(remarks.iter().filter(is_like_row).map(|remark| remark.number));
                head.title_lines.sort_unstable();
                return Self { fit, alphabet, first_row_line: line.number, first_width: width(line), ..head };
            } else if is_remark(line.text) {
                remarks.push(*line);
            } else if is_title(line)
                && (line.text[0] == b'#' || cells_in(line.text).is_none())
                && head.title_lines.len() < MOST_TITLE_LINES
            {
                head.title_lines.push(line.number);
            } else {
                break;
            }
        }
        Self { alive, is_marked_pattern, ..Self::default() }
    }

    /// The kind of the drawing, given the symbols that have been `seen` in it.
    pub fn kind_with(&self, seen: &Alphabet) -> Kind {
        let is_plaintext = self.size_line.is_none() && self.alphabet.is_plaintext() && seen.is_plaintext();
        self.asked.unwrap_or(if is_plaintext { Kind::Pattern } else { Kind::Raster })
    }
}

/// Whether a line is a comment, unless its first character is one of the symbols.
pub(super) fn is_remark(line: &[u8]) -> bool {
    let has_words = || symbols(line).any(|symbol| symbol.is_alphanumeric() && symbol != '0');
    line == b"#" || (line.starts_with(b"#") || line.starts_with(b"//")) && has_words()
}

/// A title has words. Any other line of `#` is a rule that is drawn across the page, or a row with a slip in it.
fn is_title(line: &Line) -> bool {
    line.text[0] == b'#'
        || 2 * symbols(line.text).filter(|symbol| symbol.is_alphanumeric()).count() > width(line)
}

fn is_first_row(lines: &[Line], fit: Fit, alphabet: &Alphabet) -> bool {
    let first = &lines[0];
    if first.text[0] != b'#' {
        return fit == Fit::AllRows
            || fit == Fit::FirstRow && (alphabet.has_usual_dead() || alphabet.is_plaintext());
    }
    // Such a line is a comment, unless it is a row like those under it.
    let has_dead = alphabet.has_usual_dead() || alphabet.is_named() || alphabet.symbols() == ['#'];
    let recurs = lines[1..].iter().take(TRIED_ROWS).any(|line| line.text.contains(&b'#'));
    let is_rule = symbols(first.text).all(|symbol| symbol == '#')
        && lines.get(1).is_some_and(|next| width(next) != width(first) && (!recurs || first.text == b"#"));
    fit == Fit::AllRows && has_dead && !is_rule
}

/// How well `lines` fit a drawing from the first on, and the symbols of those that do.
fn fit_of(lines: &[Line], alive: Option<char>) -> (Fit, Alphabet) {
    let mut alphabet = Alphabet::new(alive);
    let mut is_spaced = None;
    for (index, line) in lines.iter().take(TRIED_ROWS).enumerate() {
        let mut with_line = alphabet.clone();
        let mut last_mark = None;
        let fits = marks(line.text).all(|mark| {
            let before = last_mark.replace(mark);
            let Some(symbol) = mark.symbol() else { return true };
            let has_gap = before.map(|before| before == Mark::Gap);
            with_line.add(symbol)
                && has_gap.is_none_or(|has_gap| *is_spaced.get_or_insert(has_gap) == has_gap)
        });
        match index {
            _ if fits => alphabet = with_line,
            0 => return (Fit::Not, alphabet),
            _ if is_remark(line.text) && !alphabet.has('#') => {}
            _ => return (Fit::FirstRow, alphabet),
        }
    }
    (Fit::AllRows, alphabet)
}

/// The marks at the start of a line. The sample, or that start, may end inside a character, which is left out.
fn marks(line: &[u8]) -> impl Iterator<Item = Mark> + Clone {
    let start = &line[..line.len().min(TRIED_BYTES)];
    let whole_len = match str::from_utf8(start) {
        Err(error) if error.error_len().is_none() && error.valid_up_to() > 0 => error.valid_up_to(),
        _ => start.len(),
    };
    Mark::all_of(&start[..whole_len])
}

fn symbols(line: &[u8]) -> impl Iterator<Item = char> {
    marks(line).filter_map(Mark::symbol)
}

fn width(line: &Line) -> usize {
    symbols(line.text).count()
}
