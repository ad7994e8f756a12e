//! The hot path: a list of plain integers. Masks over 64 bytes check the syntax and locate the numbers, and
//! each number is then read in one step, so no branch depends on its length.

use crate::simd::{ByteMasks, Isa, Task, Vector};

const BLOCK_BYTES: usize = 64;
const WAITING_WORDS: usize = 64;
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
        // Short numbers wait here as text, to be converted many to a vector.
        let (mut words, mut waiting) = ([0; WAITING_WORDS + BLOCK_BYTES], 0);
        while !text.is_empty() {
            let in_padded_end = &padded_end[size_of::<Window>().saturating_sub(text.len())..];
            let window: &Window = text.first_chunk().or(in_padded_end.first_chunk())?;
            let Block { digits, minuses, len } = Block::of::<V>(window, text.len(), separator)?;
            let are_short =
                minuses == 0 && digits & digits >> 1 & digits >> 2 & digits >> 3 & digits >> 4 == 0;
            if waiting >= WAITING_WORDS || !are_short {
                convert(&words[..std::mem::take(&mut waiting)], coins);
            }
            let mut starts = digits & !(digits << 1);
            if are_short {
                let count = starts.count_ones() as usize;
                // A few loads too many cost less than a loop whose end is hard to predict.
                for some in words[waiting..].as_chunks_mut::<6>().0 {
                    for word in some {
                        *word =
                            u32::from_le_bytes(*window[starts.trailing_zeros() as usize..].first_chunk()?);
                        starts &= starts.wrapping_sub(1);
                    }
                    if starts == 0 {
                        break;
                    }
                }
                waiting += count;
            }
            while starts != 0 {
                let start = starts.trailing_zeros() as usize;
                let value = match (digits >> start).trailing_ones() as usize {
                    len @ ..=8 => eight_digits(window, start, len),
                    len @ ..=16 => {
                        eight_digits(window, start, len - 8) * 100_000_000
                            + eight_digits(window, start + len - 8, 8)
                    }
                    _ => return None,
                };
                let sign = ((minuses << 1) >> start & 1) as i64;
                coins.push((value ^ -sign) + sign);
                starts &= starts - 1;
            }
            text = &text[len..];
        }
        convert(&words[..waiting], coins);
        Some(())
    }
}

/// The first `len` bytes of a window: whole numbers, and what stands between them.
struct Block {
    digits: u64,
    minuses: u64,
    len: usize,
}

impl Block {
    /// `None` unless the window, of which `left_bytes` are text, starts with a number and is plain.
    #[inline(always)]
    fn of<V: Vector>(window: &Window, left_bytes: usize, separator: u8) -> Option<Self> {
        let masks = ByteMasks::<V>::of(window.first_chunk()?);
        let (digits, minuses) = (masks.within(b'0', b'9'), masks.equal(b'-'));
        let (separators, blanks) = (masks.equal(separator), masks.equal(b' ') | masks.equal(b'\n'));
        let in_numbers = digits | minuses;
        let firsts = in_numbers & !(in_numbers << 1);
        // Unless the text ends here, the last number may go on, and is left to the next block.
        let len = if left_bytes < BLOCK_BYTES { left_bytes } else { firsts.checked_ilog2()? as usize };
        let scope = (1 << len) - 1;
        let mut wrong =
            !(in_numbers | separators | blanks) | minuses & !(firsts & digits >> 1) | !in_numbers & 1;
        if separator != b' ' {
            wrong |= separators & !(digits << 1) | blanks & digits << 1;
        }
        (wrong & scope == 0 && len > 0).then_some(Self {
            digits: digits & scope,
            minuses: minuses & scope,
            len,
        })
    }
}

/// Adds the numbers of 1 to 4 digits that `words` start with.
#[inline(always)]
fn convert(words: &[u32], coins: &mut Vec<i64>) {
    let start = coins.len();
    coins.resize(start + words.len(), 0);
    for (coin, word) in coins[start..].iter_mut().zip(words) {
        let digits = word ^ 0x3030_3030;
        let others = ((digits & 0x7f7f_7f7f) + 0x7676_7676) & 0x8080_8080;
        let past_end = others | others << 8 | others << 16;
        let digits = digits << ((past_end >> 12 & 8) + (past_end >> 20 & 8) + (past_end >> 28 & 8));
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
        *coin = (pairs.wrapping_mul(100 << 16 | 1) >> 16).into();
    }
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
