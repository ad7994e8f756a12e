//! The tokeniser under every shape of text: a list of plain numbers.
//!
//! Masks over 64 bytes check the syntax and find the end of each number. The [words](super::words) before those ends are
//! gathered, and then turned into values side by side. So no branch depends on a number's length. Lists of
//! [short](super::short) integers have a quicker way still.

use super::{
    padded::{BEFORE_BYTES, BLOCK_BYTES, PaddedText},
    short,
    words::{self, GROUP, Notation},
};
use crate::{
    coins::{coin_buffer::CoinBuffer, number},
    simd::{ByteMasks, Isa, Task, Vector},
};

/// The two bytes in which plain lists differ.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub separator: u8,
    pub point: u8,
}

/// Makes the numbers of `text` the coins of the open array, which has none yet. They must be like `-12.5`, of at most 15
/// bytes. Either they have a separator and perhaps spaces or newlines between them, or each is in double quotes, with a
/// separator alone between those. Without quotes none may start like `050`, which could be a group of thousands.
/// Otherwise, or if they overflow in their common places, it adds nothing.
#[inline]
pub(super) fn read(text: &[u8], marks: Marks, coin_buffer: &mut CoinBuffer, isa: Isa) -> bool {
    let quoting = match text {
        [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9'] => Quoting::None,
        [b'"', .., b'0'..=b'9', b'"'] => Quoting::All,
        _ => return false,
    };
    coin_buffer.is_unbegun() && isa.run(ReadPlain { text, marks, quoting, coin_buffer })
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    All,
}

struct ReadPlain<'a> {
    text: &'a [u8],
    marks: Marks,
    quoting: Quoting,
    coin_buffer: &'a mut CoinBuffer,
}

impl Task for ReadPlain<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> bool {
        let padded = PaddedText::new(self.text);
        let (first_short, first) = (self.coin_buffer.short.len(), self.coin_buffer.narrow.len());
        let start =
            u64::from_le_bytes(*padded.at(0)[BEFORE_BYTES..].first_chunk().expect("a block has words"));
        let first_digits = number::leading_digits(start);
        let may_be_short =
            (1..=4).contains(&first_digits) && start.to_le_bytes()[first_digits] != self.marks.point;
        if may_be_short && short::list::<V>(&padded, self.marks.separator, &mut self.coin_buffer.short) {
            self.coin_buffer.filled_short(first_short);
            return true;
        }
        let mut found =
            if first_digits < 8 { self.numbers::<V, 1>(&padded, first) } else { Err(Unread::Unfit) };
        if found == Err(Unread::Unfit) {
            found = self.numbers::<V, 2>(&padded, first);
        }
        let (count, places) = found.unwrap_or_default();
        self.coin_buffer.narrow.truncate(first + count);
        self.coin_buffer.filled_narrow(places);
        found.is_ok()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unread {
    NotPlain,
    /// Some number may need more words.
    Unfit,
}

impl ReadPlain<'_> {
    /// Puts the numbers into the narrow coins from `first` on, and returns their count and places.
    #[inline(always)]
    fn numbers<V: Vector, const WORDS: usize>(
        &mut self,
        padded: &PaddedText,
        first: usize,
    ) -> Result<(usize, u32), Unread> {
        let (count, notation) = self.gather::<V, WORDS>(padded, first).ok_or(Unread::NotPlain)?;
        let places = words::convert::<V, WORDS>(&mut self.coin_buffer.narrow[first..], count, notation);
        Ok((count, places.ok_or(Unread::Unfit)?))
    }

    /// Puts so many `WORDS` for each number into the coins from `first` on, if the text is plain. Returns their count.
    #[inline(always)]
    fn gather<V: Vector, const WORDS: usize>(
        &mut self,
        padded: &PaddedText,
        first: usize,
    ) -> Option<(usize, Notation)> {
        let len = self.text.len();
        let mut syntax = SyntaxCheck::new(self.marks, self.quoting);
        let (coins, mut count) = (&mut self.coin_buffer.narrow, 0);
        for at in (0..=len).step_by(BLOCK_BYTES) {
            let window = padded.at(at);
            let block = window[BEFORE_BYTES..].first_chunk()?;
            let mut ends = syntax.ends_in(ByteMasks::<V>::of(block), len - at)?;
            let needed = first + WORDS * (count + BLOCK_BYTES / 2 + GROUP);
            if coins.len() < needed {
                coins.resize(needed + 64, 0);
            }
            let numbers = coins[first + WORDS * count..].as_chunks_mut::<WORDS>().0;
            count += ends.count_ones() as usize;
            // A few loads too many cost less than a loop whose end is hard to predict.
            for some in numbers.as_chunks_mut::<6>().0 {
                for number in some {
                    let end = BEFORE_BYTES + ends.trailing_zeros() as usize;
                    for (index, word) in number.iter_mut().enumerate() {
                        *word = i64::from_be_bytes(*window[end - 8 * (index + 1)..].first_chunk()?);
                    }
                    ends &= ends.wrapping_sub(1);
                }
                if ends == 0 {
                    break;
                }
            }
        }
        let point = (syntax.all_points != 0).then_some(self.marks.point);
        Some((count, Notation { point, has_minuses: syntax.all_minuses != 0 }))
    }
}

/// Checks a list block by block. Each rule says what a kind of byte may follow.
struct SyntaxCheck {
    marks: Marks,
    quoting: Quoting,
    digits: CarryBit,
    signs_and_points: CarryBit,
    first_zeros: CarryBit,
    after_first_zeros: CarryBit,
    separators: CarryBit,
    openers: CarryBit,
    closers: CarryBit,
    all_points: u64,
    all_minuses: u64,
}

/// Whether the last byte of the block before was of some kind, as the lowest bit.
#[derive(Clone, Copy)]
struct CarryBit(u64);

impl CarryBit {
    /// The bytes of the next block that follow one of this kind, given `those` of the kind.
    #[inline(always)]
    fn followers(&mut self, those: u64) -> u64 {
        those << 1 | std::mem::replace(&mut self.0, those >> 63)
    }
}

impl SyntaxCheck {
    #[inline(always)]
    fn new(marks: Marks, quoting: Quoting) -> Self {
        let none = CarryBit(0);
        Self {
            marks,
            quoting,
            digits: none,
            signs_and_points: none,
            first_zeros: none,
            after_first_zeros: none,
            separators: CarryBit(1),
            openers: none,
            closers: none,
            all_points: 0,
            all_minuses: 0,
        }
    }

    /// The bytes just after numbers, if the next block is plain. Its first `left_bytes` are text, and the rest zeros.
    #[inline(always)]
    fn ends_in<V: Vector>(&mut self, masks: ByteMasks<V>, left_bytes: usize) -> Option<u64> {
        let digits = masks.within(b'0', b'9');
        let minuses = masks.equal(b'-');
        let points = masks.equal(self.marks.point);
        let separators = masks.equal(self.marks.separator);
        let after_digit = self.digits.followers(digits);
        let after_sign_or_point = self.signs_and_points.followers(minuses | points);
        let in_numbers = digits | minuses | points;
        let ends = after_digit & !in_numbers;
        let mut wrong = minuses & after_digit | points & !after_digit | after_sign_or_point & !digits;
        if self.quoting == Quoting::All {
            let quotes = masks.equal(b'"');
            let (openers, closers) = (quotes & !after_digit, quotes & after_digit);
            let starts = in_numbers & !(after_digit | after_sign_or_point);
            wrong |= !(in_numbers | separators | quotes);
            wrong |= openers ^ self.separators.followers(separators);
            wrong |= starts ^ self.openers.followers(openers);
            wrong |= closers ^ ends;
            wrong |= separators ^ self.closers.followers(closers);
        } else {
            let blanks = masks.equal(b' ') | masks.equal(b'\n');
            wrong |= !(in_numbers | separators | blanks);
            let first_zeros = masks.equal(b'0') & !(after_digit | after_sign_or_point);
            let second_digits = self.first_zeros.followers(first_zeros) & digits;
            wrong |= self.after_first_zeros.followers(second_digits) & digits;
            if self.marks.separator != b' ' {
                wrong |= separators & !after_digit | blanks & after_digit;
            }
        }
        self.all_points |= points;
        self.all_minuses |= minuses;
        (wrong.trailing_zeros() as usize >= BLOCK_BYTES.min(left_bytes)).then_some(ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::splitmix::split_mix;

    /// Each number as its digits and its places.
    fn reference(text: &str, separator: char) -> Option<Vec<(i128, u32)>> {
        let number = |token: &str| {
            let (whole, fraction) =
                token.split_once('.').map_or((token, None), |(whole, rest)| (whole, Some(rest)));
            let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
            let is_like_group = !text.starts_with('"') && whole.starts_with('0') && whole.len() > 2;
            let is_plain = token.len() <= 15
                && !is_like_group
                && is_digits(whole.strip_prefix('-').unwrap_or(whole))
                && fraction.is_none_or(is_digits);
            is_plain.then(|| (token.replace('.', "").parse().unwrap(), fraction.map_or(0, str::len) as u32))
        };
        match separator {
            _ if text.starts_with('"') => {
                text.split(separator).map(|cell| number(cell.strip_prefix('"')?.strip_suffix('"')?)).collect()
            }
            _ if text.starts_with([' ', '\n']) || text.ends_with([' ', '\n']) => None,
            ' ' => text.split([' ', '\n']).filter(|token| !token.is_empty()).map(number).collect(),
            _ => text.split(separator).map(|cell| number(cell.trim_start_matches([' ', '\n']))).collect(),
        }
    }

    #[test]
    fn reads_what_is_plain_and_nothing_else() {
        let mut plain_cases = 0;
        for seed in 0..12_000 {
            let mut draws = (0..).map(|index| split_mix(seed, index) as usize);
            let mut below = |limit: usize| draws.next().unwrap() % limit;
            let (separator, gap, quote) = [
                (',', ",", ""),
                (',', ", ", ""),
                (' ', " ", ""),
                (' ', " \n ", ""),
                ('\t', "\t", ""),
                (',', ",", "\""),
                (';', ";", "\""),
            ][below(7)];
            let (most_digits, signs) = ([1, 3, 4, 6, 7, 8, 9, 15, 16][below(9)], 1 + below(2));
            let (most_places, mut text) = ([0, 0, 0, 2, 7, 8, 13][below(7)], vec![]);
            let most_numbers = [3, 90][below(2)];
            for index in 0..1 + below(most_numbers) {
                text.extend(
                    [if index > 0 { gap } else { "" }, quote, ["", "-"][below(signs)]].concat().bytes(),
                );
                let digits = 1 + below(most_digits);
                let number = below(10usize.pow(digits as u32));
                text.extend(
                    format!("{number:0width$}", width = if below(50) == 0 { digits } else { 0 }).bytes(),
                );
                if let places @ 1.. = below(most_places + 1) {
                    text.push(b'.');
                    text.extend((0..places).map(|_| b'0' + below(10) as u8));
                }
                text.extend(quote.bytes());
            }
            match below(5) {
                0 | 1 => text.insert(below(text.len() + 1), b"-, ./:;\t\0\""[below(10)]),
                2 if text.len() > 1 => _ = text.remove(below(text.len())),
                _ => {}
            }
            let expected = reference(str::from_utf8(&text).unwrap(), separator);
            let places = expected.iter().flatten().map(|&(_, places)| places).max().unwrap_or(0);
            let scaled = |(units, own): (i128, u32)| i64::try_from(units * 10i128.pow(places - own)).ok();
            let expected: Option<Vec<_>> = expected.and_then(|coins| coins.into_iter().map(scaled).collect());
            plain_cases += usize::from(expected.is_some());
            for isa in Isa::available() {
                let mut coin_buffer = CoinBuffer::default();
                coin_buffer.extend([7].into_iter()).unwrap();
                coin_buffer.close().unwrap();
                let is_plain =
                    read(&text, Marks { separator: separator as u8, point: b'.' }, &mut coin_buffer, isa);
                let array = coin_buffer.close().unwrap();
                let coins: Vec<_> = coin_buffer.coins(&array).map(|coin| coin as i64).collect();
                assert_eq!(coin_buffer.len(), 1 + coins.len());
                let found = is_plain.then_some((coins, array.places));
                assert_eq!(found, expected.clone().map(|coins| (coins, places)), "{}", text.escape_ascii());
            }
        }
        assert!(plain_cases > 4000);
    }
}
