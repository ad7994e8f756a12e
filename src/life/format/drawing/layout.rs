//! Whether a sample is a drawing, and where its rows start.

use super::alphabet::{Alphabet, characters, is_gap, symbols};
use crate::life::format::{
    Format, Overrides,
    head::{self, Head},
    life105,
    text::{self, PeekedLine},
};

pub(in crate::life::format) struct DrawingLayout {
    pub(super) head: Head,
    /// How many rows were tried, if all of them fit and all above them is accounted for.
    pub fitting_rows: Option<usize>,
    /// The symbols of the first rows.
    pub alphabet: Alphabet,
    /// Whether a comment, the extension or the user says that it is plaintext, in which all letters are alive.
    pub(super) is_marked_plaintext: bool,
    /// Whether the user says that it is a pattern.
    pub(super) is_asked_pattern: bool,
}

impl DrawingLayout {
    pub fn of(sample: &[u8], &Overrides { from, alive, .. }: &Overrides, by_name: Option<Format>) -> Self {
        let (comments, lines): (Vec<_>, Vec<_>) = text::lines(sample)
            .filter(|line| symbols(line.text).next().is_some())
            .partition(|line| line.text[0] == b'!' && alive != Some('!'));
        let (mut head, titles, rows) = Head::split(&lines, |lines| starts_with_row(lines, alive), width);
        let (alphabet, fitting_rows) = fit(rows, alive);
        let width = rows.first().map_or(0, width);
        let has_only_titles = head.check_titles(&titles, |line| {
            let is_text =
                alphabet.is_comment(line.text) || width > 0 && is_title(line.text, &alphabet.symbols, width);
            is_text && !life105::is_instruction(line.text)
        });
        // Zeros and ones are numbers, and one or two columns of other digits may be coordinates.
        let is_number = |symbol: &char| matches!(symbol, '0' | '1') || symbol.is_ascii_digit() && width <= 2;
        let fitting_rows =
            fitting_rows.filter(|_| has_only_titles && !alphabet.symbols.iter().all(is_number));
        let is_marked_plaintext =
            alive.is_none() && !comments.is_empty() || from.or(by_name) == Some(Format::Cells);
        head.is_one_grid = from == Some(Format::Grid);
        let is_asked_pattern = from == Some(Format::Cells);
        Self { head, fitting_rows, alphabet, is_marked_plaintext, is_asked_pattern }
    }
}

/// A line of a few symbols is a row if the next goes with it, or if it has a usual dead cell or only plaintext.
fn starts_with_row(lines: &[PeekedLine], alive: Option<char>) -> bool {
    let (first, two) = (&lines[0], &lines[..lines.len().min(2)]);
    let (alphabet, Some(_)) = fit(&lines[..1], alive) else { return false };
    let goes_with_next = fit(two, alive).1.is_some();
    if head::is_divider(first.text) {
        goes_with_next && two.iter().all(|line| width(line) == width(first))
    } else if first.text[0] == b'#' && alive.is_none() && !alphabet.has_usual_dead() {
        goes_with_next && alphabet.symbols == ['#']
    } else {
        goes_with_next || alphabet.has_usual_dead() || alphabet.is_plaintext()
    }
}

/// The symbols of as many `lines` as are evenly spaced and have few enough, and the number of rows if that is all.
fn fit(lines: &[PeekedLine], alive: Option<char>) -> (Alphabet, Option<usize>) {
    let (mut alphabet, mut rows) = (Alphabet::new(alive), 0);
    for line in lines {
        if rows > 0 && alphabet.is_comment(line.text) {
            continue;
        }
        let words =
            String::from_iter(characters(line.text)).split(is_gap).filter(|word| !word.is_empty()).count();
        if ![1, width(line)].contains(&words) || !symbols(line.text).all(|symbol| alphabet.add(symbol)) {
            return (alphabet, None);
        }
        rows += 1;
    }
    (alphabet, Some(rows))
}

/// Whether `line` is surely a title over rows of `width` that are drawn with `cells`.
pub(in crate::life::format) fn is_title(line: &[u8], cells: &[char], width: usize) -> bool {
    let own = Vec::from_iter(symbols(line));
    let is_cell = |at: usize| own.get(at).is_some_and(|symbol| cells.contains(symbol));
    let is_letter = |at: usize| own.get(at).is_some_and(|symbol| symbol.is_alphabetic());
    let is_text = |at: usize| is_letter(at) && !is_cell(at);
    // The `o` of `Generation` is no cell, and `Oscillator` does not start with one.
    let is_in_word = |at: usize| is_letter(at) && is_text(at + 1) && (at == 0 || is_text(at - 1));
    let cells = (0..own.len()).filter(|&at| is_cell(at) && (at == 0 || !is_in_word(at))).count();
    let starts_with_cell =
        if line[0] == b'#' { !text::starts_comment(line) } else { is_cell(0) && !is_in_word(0) };
    let has_text = own.iter().any(|symbol| symbol.is_alphanumeric()) || head::is_divider(line);
    has_text && !starts_with_cell && !head::could_be_row(&own, cells, width)
}

fn width(line: &PeekedLine) -> usize {
    symbols(line.text).count()
}
