//! The hot path: a list of plain integers. Masks over 64 bytes check the syntax and locate the numbers, and
//! each number is then read in one step, so no branch depends on its length.

use crate::simd::{ByteMasks, Isa, Task, Vector};

const BLOCK_BYTES: usize = 64;
/// A block, with room to load a word at any of its bytes.
type Window = [u8; BLOCK_BYTES + 8];

/// Adds the numbers of `text` to `coins`, if it has only integers of up to 16 digits, with `separator` and
/// perhaps spaces or newlines between them. Otherwise adds nothing, and returns false.
#[inline]
pub(super) fn read(text: &[u8], separator: u8, coins: &mut Vec<i64>, isa: Isa) -> bool {
    let before = coins.len();
    let is_plain =
        text.last().is_some_and(u8::is_ascii_digit) && isa.run(Read { text, separator, coins }).is_some();
    if !is_plain {
        coins.truncate(before);
    }
    is_plain
}

struct Read<'a> {
    text: &'a [u8],
    separator: u8,
    coins: &'a mut Vec<i64>,
}

impl Task for Read<'_> {
    type Output = Option<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Option<()> {
        let Self { mut text, separator, coins } = self;
        // The end of the text is copied first, so that the copy has landed by the time it is read.
        let mut padded_end = [0; 2 * size_of::<Window>()];
        match text.last_chunk::<{ size_of::<Window>() }>() {
            Some(end) => padded_end[..end.len()].copy_from_slice(end),
            None => padded_end[size_of::<Window>() - text.len()..][..text.len()].copy_from_slice(text),
        }
        while !text.is_empty() {
            let window = text
                .first_chunk()
                .or(padded_end[size_of::<Window>().saturating_sub(text.len())..].first_chunk())?;
            text = &text[block::<V>(window, text.len(), separator, coins)?..];
        }
        Some(())
    }
}

/// Reads the whole numbers in a block that starts with one, and says where the next block starts.
#[inline(always)]
fn block<V: Vector>(
    window: &Window,
    left_bytes: usize,
    separator: u8,
    coins: &mut Vec<i64>,
) -> Option<usize> {
    let masks = ByteMasks::<V>::of(window.first_chunk()?);
    let (digits, minuses) = (masks.within(b'0', b'9'), masks.equal(b'-'));
    let (separators, mut blanks) = (masks.equal(separator), masks.equal(b' ') | masks.equal(b'\n'));
    let in_numbers = digits | minuses;
    let firsts = in_numbers & !(in_numbers << 1);
    // Unless the text ends here, the last number may go on, and is left to the next block.
    let taken = if left_bytes < BLOCK_BYTES { left_bytes } else { firsts.checked_ilog2()? as usize };
    let scope = (1 << taken) - 1;
    let mut wrong = !(in_numbers | separators | blanks) | minuses & !(firsts & digits >> 1) | !in_numbers & 1;
    if separator != b' ' {
        blanks &= !separators;
        wrong |= separators & !(digits << 1) | blanks & digits << 1;
    }
    if wrong & scope != 0 || taken == 0 {
        return None;
    }
    let digits = digits & scope;
    let (mut starts, mut ends) = (digits & !(digits << 1), !digits & digits << 1);
    let pairs = digits & digits >> 1;
    let fours = pairs & pairs >> 2;
    let eights = fours & fours >> 4;
    let mut next = || {
        let (start, end) = (starts.trailing_zeros() as usize % BLOCK_BYTES, ends.trailing_zeros() as usize);
        (starts, ends) = (starts & starts.wrapping_sub(1), ends & ends.wrapping_sub(1));
        (start, end.wrapping_sub(start))
    };
    let count = (digits & !(digits << 1)).count_ones();
    if eights & digits >> 8 == 0 && minuses == 0 {
        if fours & digits >> 4 == 0 {
            coins.extend((0..count).map(|_| next()).map(|(start, len)| four_digits(window, start, len)));
        } else {
            coins.extend((0..count).map(|_| next()).map(|(start, len)| eight_digits(window, start, len)));
        }
    } else if eights & eights >> 8 & digits >> 16 == 0 {
        coins.extend((0..count).map(|_| next()).map(|(start, len)| {
            let (high, low) = (len.saturating_sub(8), len.min(8));
            let upper = if high > 0 { eight_digits(window, start, high) } else { 0 };
            let value = upper * 100_000_000 + eight_digits(window, (start + high) % BLOCK_BYTES, low);
            if (minuses << 1) >> start & 1 == 1 { -value } else { value }
        }));
    } else {
        return None;
    }
    Some(taken)
}

/// The value of 1 to 4 digits.
#[inline(always)]
fn four_digits(window: &Window, start: usize, len: usize) -> i64 {
    let word = u32::from_le_bytes(window[start..start + 4].try_into().expect("four bytes"));
    let digits = word.wrapping_shl((len as u32).wrapping_mul(8).wrapping_neg()) & 0x0f0f_0f0f;
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
    (pairs.wrapping_mul(100 << 16 | 1) >> 16).into()
}

/// The value of 1 to 8 digits.
#[inline(always)]
fn eight_digits(window: &Window, start: usize, len: usize) -> i64 {
    let word = u64::from_le_bytes(window[start..start + 8].try_into().expect("eight bytes"));
    let digits = word.wrapping_shl((len as u32).wrapping_mul(8).wrapping_neg()) & 0x0f0f_0f0f_0f0f_0f0f;
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mix::split_mix;

    fn reference(text: &str, separator: char) -> Option<Vec<i64>> {
        let integer = |token: &str| token.parse().ok().filter(|_| token.trim_start_matches('-').len() <= 16);
        match separator {
            _ if text.starts_with([' ', '\n']) || text.ends_with([' ', '\n']) => None,
            ' ' => text.split([' ', '\n']).filter(|token| !token.is_empty()).map(integer).collect(),
            _ => text.split(separator).map(|cell| integer(cell.trim_start_matches([' ', '\n']))).collect(),
        }
    }

    #[test]
    fn reads_what_is_plain_and_nothing_else() {
        for seed in 0..6000 {
            let mut draws = (0..).map(|index| split_mix(seed, index) as usize);
            let mut below = |limit: usize| draws.next().unwrap() % limit;
            let (separator, gap) =
                [(',', ","), (',', ", "), (' ', " "), (' ', " \n "), ('\t', "\t")][below(5)];
            let (most_digits, signs) = ([3, 4, 5, 8, 9, 16, 17][below(7)], 1 + below(2));
            let mut text = vec![];
            for index in 0..1 + below(60) {
                text.extend([if index > 0 { gap } else { "" }, ["", "-"][below(signs)]].concat().bytes());
                text.extend((0..1 + below(most_digits)).map(|_| b'0' + below(10) as u8));
            }
            if below(2) == 0 {
                text.insert(below(text.len() + 1), b"-, ./:;\t\0"[below(9)]);
            }
            let expected = reference(str::from_utf8(&text).unwrap(), separator);
            for isa in Isa::available() {
                let mut coins = vec![7];
                let is_plain = read(&text, separator as u8, &mut coins, isa);
                assert_eq!(is_plain, expected.is_some(), "{}", text.escape_ascii());
                assert_eq!(coins[1..], expected.clone().unwrap_or_default());
            }
        }
    }
}
