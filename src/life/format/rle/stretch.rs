//! The quick way through RLE: counts, cells, row ends and space. It stops before anything else, and has no errors.
//!
//! A stretch starts and ends between two counted letters, and its columns count from where it starts. So it can be parsed
//! before the text above it is.

use std::{collections::VecDeque, ops::Range};

use crate::life::{
    format::text::is_blank,
    model::{rule::is_history, runs::set_bits},
};

/// A stretch is parsed from no more text than this.
pub(super) const MOST_TEXT_BYTES: usize = 128 << 10;
/// Smaller counts are added unchecked, since all of a stretch's together cannot overflow.
const SMALL_COUNT: u32 = 1 << 12;
/// It stops at a count or a column of this size. So neither reaches [`ROW_END`], even with one more digit.
const LARGE: u32 = 1 << 27;
const ROW_END: u32 = 1 << 31;
/// It goes less far than this, to the right and down.
pub(super) const MOST_REACH: u64 = LARGE as u64 * MOST_TEXT_BYTES as u64;
/// The memory that a stretch takes for each byte of its text: 8 in numbers, and the rest in drawings.
pub(super) const BYTES_PER_TEXT_BYTE: usize = 11;
const MOST_DRAWN_BYTES_PER_TEXT_BYTE: usize = 2;
/// Fewer runs in a row are not worth a drawing.
const LEAST_DRAWN_RUNS: usize = 16;

/// What a byte means, in a form that needs no branch.
#[derive(Clone, Copy)]
#[repr(C)]
struct LetterMeaning {
    /// It is a cell or a digit after a count of at least this: 1 for `0`, and more than any for other letters.
    least_count: u32,
    digit: u32,
    /// All ones for a digit, and else 0.
    digit_mask: u32,
    /// Each of these is 1 or 0.
    is_cell: u8,
    is_alive: u8,
}

/// What each byte means under some rule.
pub(super) struct Alphabet([LetterMeaning; 256]);

impl Alphabet {
    pub fn of(rule: &str) -> Self {
        let history = is_history(rule);
        let other = LetterMeaning { least_count: ROW_END, digit: 0, digit_mask: 0, is_cell: 0, is_alive: 0 };
        let cell = |is_alive| LetterMeaning { least_count: 0, is_cell: 1, is_alive, ..other };
        let digit = |digit| LetterMeaning {
            least_count: u32::from(digit == 0),
            digit,
            digit_mask: u32::MAX,
            ..other
        };
        Self(std::array::from_fn(|byte| match byte as u8 {
            byte @ b'0'..=b'9' => digit(u32::from(byte - b'0')),
            b'b' | b'.' => cell(0),
            b'o' | b'A' => cell(1),
            b'B' | b'D' if history => cell(0),
            b'C' | b'E' if history => cell(1),
            _ => other,
        }))
    }

    /// Whether `byte` is a live or a dead cell, if it is a cell whatever follows it.
    pub fn is_alive(&self, byte: u8) -> Option<bool> {
        let meaning = self.0[usize::from(byte)];
        (meaning.is_cell == 1).then_some(meaning.is_alive == 1)
    }
}

/// Whether a text starts with an `x` or a `y` that is a live cell, and not the first half of a higher state.
pub(super) fn starts_with_old_live_cell(text: &[u8]) -> bool {
    matches!(text, [b'x' | b'y', rest @ ..] if !matches!(rest, [b'A'..=b'X', ..]))
}

/// The start of `text` up to its last letter, which leaves out a count and space that wait for the next.
fn through_last_letter(text: &[u8]) -> &[u8] {
    let is_letter = |&byte: &u8| !byte.is_ascii_digit() && !is_blank(byte) && byte != b'\n';
    &text[..text.iter().rposition(is_letter).map_or(0, |last| last + 1)]
}

fn is_row_end([first, _]: &[u32; 2]) -> bool {
    first & ROW_END != 0
}

/// A part of a stretch that lies in one row.
pub(super) struct RowPart<'a> {
    /// The first column of each run of live cells, and the column after its last.
    pub runs: &'a [[u32; 2]],
    /// How far the place then moves along this row, and then down. Both are 0 if more runs follow.
    pub columns: u64,
    pub rows_down: u64,
}

/// Where the parser has come to.
#[derive(Clone, Copy, Default)]
struct Cursor {
    column: u32,
    count: u32,
    /// How many numbers it has written. An odd number leaves a run open.
    len: usize,
}

impl Cursor {
    /// Takes a digit or a cell. In a soup they follow each other at random, so no branch may depend on which it is.
    #[inline(always)]
    fn take(&mut self, meaning: &LetterMeaning, numbers: &mut [u32]) {
        numbers[self.len] = self.column;
        // An even `len` grows at a live cell, and an odd one at a dead cell.
        self.len += (self.len ^ usize::from(meaning.is_alive)) & usize::from(meaning.is_cell);
        self.column += (self.count + u32::from(self.count == 0)) & !meaning.digit_mask;
        self.count = (10 * self.count + meaning.digit) & meaning.digit_mask;
    }

    /// Takes the digits and cells that `text` starts with, while counts are small. Returns the rest of it.
    #[inline(always)]
    fn take_usual<'a>(
        &mut self,
        mut text: &'a [u8],
        Alphabet(meanings): &Alphabet,
        numbers: &mut [u32],
    ) -> &'a [u8] {
        while let [byte, rest @ ..] = text {
            let meaning = &meanings[usize::from(*byte)];
            if self.count.wrapping_sub(meaning.least_count) >= SMALL_COUNT {
                break;
            }
            self.take(meaning, numbers);
            text = rest;
        }
        text
    }

    fn end_row(&mut self, rows_down: u32, numbers: &mut [u32]) {
        // This ends a run that is open, or else is overwritten.
        numbers[self.len] = self.column;
        let len = self.len.next_multiple_of(2);
        numbers[len..len + 2].copy_from_slice(&[ROW_END | rows_down, self.column]);
        *self = Self { column: 0, count: 0, len: len + 2 };
    }
}

/// The runs of one row, as bits from its column 0 to the end of the last.
struct DrawnRow {
    pairs: Range<usize>,
    bytes: Range<usize>,
    cells: u32,
}

#[derive(Default)]
pub(super) struct Stretch {
    /// Pairs: the columns of a run; or [`ROW_END`] with the rows down, and the column. The last is one of those.
    numbers: Vec<u32>,
    /// The pairs that have yet to be taken.
    pairs: Range<usize>,
    drawn_rows: VecDeque<DrawnRow>,
    drawn_bytes: Vec<u8>,
    /// How much of the text it covers, and how many line ends are in that.
    pub text_bytes: usize,
    pub lines: u64,
}

impl Stretch {
    /// Becomes as much of the start of `text` as is usual. If it `draws`, it has its crowded rows as bits too.
    pub fn parse(&mut self, text: &[u8], alphabet: &Alphabet, draws: bool) {
        self.numbers.resize(self.numbers.len().max(2 * text.len() + 4), 0);
        let numbers = &mut self.numbers[..];
        let (mut cursor, mut rest) = (Cursor::default(), text);
        loop {
            rest = cursor.take_usual(rest, alphabet, numbers);
            let meaning = |byte: u8| &alphabet.0[usize::from(byte)];
            let ends_count = |next: u8| !next.is_ascii_digit() && !is_blank(next);
            match *rest {
                _ if cursor.count.max(cursor.column) >= LARGE => break,
                [b'\n', ..] => {}
                [b'$', ..] => cursor.end_row(cursor.count.max(1), numbers),
                [byte, ..] if cursor.count >= meaning(byte).least_count => {
                    cursor.take(meaning(byte), numbers)
                }
                // A blank must not part the digits of a count.
                [blank, next, ..] if is_blank(blank) && (cursor.count == 0 || ends_count(next)) => {}
                [_, _, ..] if starts_with_old_live_cell(rest) => cursor.take(meaning(b'o'), numbers),
                _ => break,
            }
            rest = &rest[1..];
        }
        cursor.end_row(0, numbers);
        let covered = through_last_letter(&text[..text.len() - rest.len()]);
        self.pairs = if covered.is_empty() { 0..0 } else { 0..cursor.len / 2 };
        self.text_bytes = covered.len();
        self.lines = memchr::memchr_iter(b'\n', covered).count() as u64;
        self.drawn_rows.clear();
        if draws {
            self.draw_rows();
        }
    }

    fn draw_rows(&mut self) {
        self.drawn_bytes.clear();
        let mut first_pair = 0;
        for runs in self.numbers.as_chunks().0[self.pairs.clone()].split(is_row_end) {
            let cells = runs.last().map_or(0, |&[_, end]| end);
            let bytes = self.drawn_bytes.len()..self.drawn_bytes.len() + cells.div_ceil(8) as usize;
            if runs.len() >= LEAST_DRAWN_RUNS && bytes.end <= MOST_DRAWN_BYTES_PER_TEXT_BYTE * self.text_bytes
            {
                self.drawn_bytes.resize(bytes.end, 0);
                let row = &mut self.drawn_bytes[bytes.clone()];
                runs.iter().for_each(|&[start, end]| set_bits(row, start.into(), (end - start).into()));
                self.drawn_rows.push_back(DrawnRow {
                    pairs: first_pair..first_pair + runs.len(),
                    bytes,
                    cells,
                });
            }
            first_pair += runs.len() + 1;
        }
    }

    /// If the next runs are there as bits, offers those and their number to `draw`. If it takes them, they are skipped.
    pub fn offer_bits(&mut self, draw: impl FnOnce(&[u8], u64) -> bool) {
        if self.drawn_rows.front().is_some_and(|row| row.pairs.start == self.pairs.start)
            && let Some(row) = self.drawn_rows.pop_front()
            && draw(&self.drawn_bytes[row.bytes], row.cells.into())
        {
            self.pairs.start = row.pairs.end;
        }
    }

    /// The next part, with at most `most_runs`.
    pub fn take(&mut self, most_runs: usize) -> Option<RowPart<'_>> {
        let pairs = &self.numbers.as_chunks().0[self.pairs.clone()];
        let pairs = Some(&pairs[..pairs.len().min(most_runs)]).filter(|pairs| !pairs.is_empty())?;
        let Some(end) = pairs.iter().position(is_row_end) else {
            self.pairs.start += pairs.len();
            return Some(RowPart { runs: pairs, columns: 0, rows_down: 0 });
        };
        self.pairs.start += end + 1;
        let [down, columns] = pairs[end];
        Some(RowPart { runs: &pairs[..end], columns: columns.into(), rows_down: (down & !ROW_END).into() })
    }
}
