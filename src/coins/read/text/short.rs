//! The commonest text: numbers of 1 to 4 digits, which go into 16 bits a coin. A run of lines that have nothing else is
//! read in one go, without framing.

use std::{hint::black_box, ops::Range};

use super::padded::{BLOCK_BYTES, PaddedText};
use crate::simd::{ByteMasks, Task, Vector, gather_words, numbers_of};

/// A run is no longer, so that its coins stay in the cache.
const RUN_BYTES: usize = 32 << 10;
/// The words that a block may add to those that wait, in whole vectors.
const BLOCK_WORDS: usize = 48;

pub(super) struct ShortLine {
    pub bytes: Range<usize>,
    pub coins: Range<usize>,
}

/// Reads the lines of short integers that `text` starts with.
pub(super) struct ShortLines<'a> {
    pub text: &'a [u8],
    pub separator: u8,
    pub most_lines: usize,
    /// A longer line ends the run.
    pub most_coins: usize,
    pub coins: &'a mut Vec<i16>,
}

impl Task for ShortLines<'_> {
    type Output = Vec<ShortLine>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Vec<ShortLine> {
        let Self { text, separator, most_lines, most_coins, coins } = self;
        let (mut lines, mut first_byte, mut first_coin) = (vec![], 0, coins.len());
        let line_ends = |end_byte, end_coin| {
            let goes_on = lines.len() < most_lines && end_coin - first_coin <= most_coins;
            if goes_on {
                lines.push(ShortLine { bytes: first_byte..end_byte, coins: first_coin..end_coin });
                (first_byte, first_coin) = (end_byte, end_coin);
            }
            goes_on
        };
        let padded = PaddedText::new(&text[..text.len().min(RUN_BYTES)]);
        scan::<V>(&padded, separator, &mut [0; 256 + BLOCK_WORDS], coins, line_ends);
        coins.truncate(first_coin);
        lines
    }
}

/// Reads a text that ends in a digit, if it is one line of short integers. Otherwise it adds nothing.
#[inline(always)]
pub(super) fn list<V: Vector>(padded: &PaddedText, separator: u8, coins: &mut Vec<i16>) -> bool {
    let before = coins.len();
    let is_short = scan::<V>(padded, separator, &mut [0; 64 + BLOCK_WORDS], coins, |_, _| false);
    if !is_short {
        coins.truncate(before);
    }
    is_short
}

/// Adds numbers to `coins` until the text is no longer plain, and perhaps some junk after them. At the end of
/// each line, `line_ends` hears the count of bytes and of coins, and says whether to go on. Returns whether
/// all was read.
#[inline(always)]
fn scan<V: Vector>(
    padded: &PaddedText,
    separator: u8,
    words: &mut [u32],
    coins: &mut Vec<i16>,
    mut line_ends: impl FnMut(usize, usize) -> bool,
) -> bool {
    let (len, between_spaces) = (padded.text.len(), separator == b' ');
    let (mut at, mut waiting, mut earlier_digits, mut earlier_returns, mut goes_on) = (0, 0, 0, 0, true);
    let mut earlier_zeros = 0;
    while goes_on && at < len {
        let window = padded.at(at).last_chunk::<72>().expect("a window holds a block and a word");
        let masks = ByteMasks::<V>::of(window.first_chunk().expect("a window holds a block"));
        let (digits, separators, newlines) =
            (masks.within(b'0', b'9'), masks.equal(separator), masks.equal(b'\n'));
        let after_digit = |by: u32| digits << by | earlier_digits >> (64 - by);
        let mut wrong = digits & after_digit(1) & after_digit(2) & after_digit(3) & after_digit(4);
        // A number such as `050` may be a group of thousands, which the general parser looks into.
        let first_zeros = masks.equal(b'0') & !after_digit(1);
        let two_after_zero = first_zeros << 2 | std::mem::replace(&mut earlier_zeros, first_zeros) >> 62;
        wrong |= two_after_zero & digits & after_digit(1);
        // These bytes must follow a digit.
        let mut closers = if between_spaces { newlines } else { newlines | separators };
        let others = !(digits | separators | newlines);
        if others | earlier_returns >> 63 != 0 {
            // Unless these masks are hidden from it, LLVM turns the others back into vectors, a bit at a time.
            let (spaces, returns) = (black_box(masks.equal(b' ')) & others, black_box(masks.equal(b'\r')));
            let after_return = returns << 1 | std::mem::replace(&mut earlier_returns, returns) >> 63;
            wrong |= others & !(spaces | returns) | spaces & after_digit(1) | after_return & !newlines;
            closers = closers & !after_return | returns;
        }
        wrong |= closers & !after_digit(1);
        goes_on = wrong.trailing_zeros() as usize >= BLOCK_BYTES.min(len - at);

        if waiting + BLOCK_WORDS > words.len() {
            convert::<V>(words, std::mem::take(&mut waiting), coins);
        }
        let starts = digits & !after_digit(1);
        gather_words::<V>(
            window,
            digits,
            after_digit(1),
            words[waiting..].first_chunk_mut().expect("the words were just converted"),
        );
        let mut ends = newlines & wrong.wrapping_sub(1) & !wrong;
        while ends != 0 {
            let count = coins.len() + waiting + (starts & (ends ^ (ends - 1))).count_ones() as usize;
            if !line_ends(at + ends.trailing_zeros() as usize + 1, count) {
                goes_on = false;
                break;
            }
            ends &= ends - 1;
        }
        (at, waiting, earlier_digits) = (at + BLOCK_BYTES, waiting + starts.count_ones() as usize, digits);
    }
    convert::<V>(words, waiting, coins);
    goes_on
}

/// Adds the numbers of the first `count` of `words`.
#[inline(always)]
fn convert<V: Vector>(words: &[u32], count: usize, coins: &mut Vec<i16>) {
    let start = coins.len();
    for words in &words.as_chunks().0[..count.div_ceil(16)] {
        coins.extend_from_slice(&numbers_of::<V>(words));
    }
    coins.truncate(start + count);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{runtime::splitmix::split_mix, simd::Isa};

    fn reference(line: &str, separator: char) -> Option<Vec<i16>> {
        let line =
            line.strip_suffix("\r\n").or(line.strip_suffix('\n')).filter(|line| !line.ends_with(' '))?;
        let is_short = |cell: &str| {
            let most_digits = if cell.starts_with('0') { 2 } else { 4 };
            (1..=most_digits).contains(&cell.len()) && cell.bytes().all(|byte| byte.is_ascii_digit())
        };
        let cells = line.split(separator).filter(|cell| separator != ' ' || !cell.is_empty());
        let coins = cells
            .map(|cell| cell.trim_start_matches(' '))
            .map(|cell| is_short(cell).then(|| cell.parse().unwrap()));
        coins.collect::<Option<Vec<_>>>().filter(|coins| !coins.is_empty())
    }

    #[test]
    fn a_run_ends_before_the_first_line_that_is_not_short() {
        for seed in 0..4000 {
            let mut draws = (0..).map(|index| split_mix(seed, index) as usize);
            let mut below = |limit: usize| draws.next().unwrap() % limit;
            let (separator, gap) = [(',', ","), (',', ", "), (' ', " "), (' ', "  "), ('\t', "\t")][below(5)];
            let (most_digits, longest, mut text) = (1 + below(4), [1, 4, 70][below(3)], String::new());
            for _ in 0..below(30) {
                for index in 0..1 + below(longest) {
                    text += if index > 0 { gap } else { "" };
                    let digits = 1 + below(most_digits);
                    let number = below(10usize.pow(digits as u32));
                    text += &format!("{number:0width$}", width = if below(100) == 0 { digits } else { 0 });
                }
                text += ["\n", "\r\n"][below(1 + seed as usize % 2)];
            }
            for _ in 0..below(3) {
                let place = below(text.len() + 1);
                if text.is_char_boundary(place) {
                    text.insert(
                        place,
                        ['-', ',', ' ', '.', '/', ':', '\t', '\0', '\r', '\n', '7', '±'][below(12)],
                    );
                }
            }
            let (most_lines, most_coins) = (1 + below(60), 1 + below(300));
            let expected: Vec<_> = text
                .split_inclusive('\n')
                .map_while(|line| {
                    Some((line, reference(line, separator).filter(|coins| coins.len() <= most_coins)?))
                })
                .take(most_lines)
                .collect();
            for isa in Isa::available() {
                let (mut coins, separator) = (vec![7], separator as u8);
                let lines = isa.run(ShortLines {
                    text: text.as_bytes(),
                    separator,
                    most_lines,
                    most_coins,
                    coins: &mut coins,
                });
                assert_eq!(coins.len(), lines.last().map_or(1, |line| line.coins.end));
                let found: Vec<_> =
                    lines.into_iter().map(|line| (&text[line.bytes], coins[line.coins].to_vec())).collect();
                assert_eq!(found, expected, "{text:?} with {isa:?}");
            }
        }
    }
}
