//! The hot path: a list of plain numbers. Masks over 64 bytes check the syntax and locate the numbers, and
//! each number is then read in one step, so no branch depends on its length.

use super::{
    padded::{BLOCK_BYTES, PaddedText, Window},
    short,
};
use crate::simd::{ByteMasks, Isa, Task, Vector};

const POWERS: [i64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The two bytes in which plain lists differ.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub separator: u8,
    pub point: u8,
}

/// Adds the numbers of `text` to `coins`, all in units of `10^-places`, and returns those places. They must be
/// like `-12.5`, with at most 16 digits before the point and 8 after it, and have a separator and perhaps spaces
/// or newlines between them. Otherwise, or if they overflow, it adds nothing.
#[inline]
pub(super) fn read(text: &[u8], marks: Marks, coins: &mut Vec<i64>, isa: Isa) -> Option<u32> {
    let before = coins.len();
    let places =
        text.last().filter(|last| last.is_ascii_digit()).and_then(|_| isa.run(Read { text, marks, coins }));
    if places.is_none() {
        coins.truncate(before);
    }
    places
}

struct Read<'a> {
    text: &'a [u8],
    marks: Marks,
    coins: &'a mut Vec<i64>,
}

impl Task for Read<'_> {
    type Output = Option<u32>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Option<u32> {
        let Self { text, marks, coins } = self;
        let (padded, first_coin) = (PaddedText::new(text), coins.len());
        if short::list::<V>(&padded, marks.separator, coins) {
            return Some(0);
        }
        coins.truncate(first_coin);
        let (mut at, mut places) = (0, 0);
        while at < text.len() {
            let window = padded.at(at);
            let Block { digits, minuses, points, len } = Block::of::<V>(window, text.len() - at, marks)?;
            let mut starts = digits & !((digits | points) << 1);
            while starts != 0 {
                let start = starts.trailing_zeros() as usize;
                let whole_len = (digits >> start).trailing_ones() as usize;
                let mut value = match whole_len {
                    ..=8 => eight_digits(window, start, whole_len),
                    9..=16 => {
                        let high = eight_digits(window, start, whole_len - 8);
                        high * POWERS[8] + eight_digits(window, start + whole_len - 8, 8)
                    }
                    _ => return None,
                };
                let point = start + whole_len;
                if points >> point & 1 == 1 {
                    let own_places = (digits >> point >> 1).trailing_ones() as usize;
                    if own_places > places {
                        POWERS.get(own_places)?;
                        for coin in &mut coins[first_coin..] {
                            *coin = coin.checked_mul(POWERS[own_places - places])?;
                        }
                        places = own_places;
                    }
                    let fraction = eight_digits(window, point + 1, own_places) * POWERS[places - own_places];
                    value = value.checked_mul(POWERS[places])?.checked_add(fraction)?;
                } else if places > 0 {
                    value = value.checked_mul(POWERS[places])?;
                }
                let sign = ((minuses << 1) >> start & 1) as i64;
                coins.push((value ^ -sign) + sign);
                starts &= starts - 1;
            }
            at += len;
        }
        Some(places as u32)
    }
}

/// The first `len` bytes of a window: whole numbers, and what stands between them.
struct Block {
    digits: u64,
    minuses: u64,
    points: u64,
    len: usize,
}

impl Block {
    /// Returns `None` unless the window, of which `left_bytes` are text, starts with a number and is plain.
    #[inline(always)]
    fn of<V: Vector>(window: &Window, left_bytes: usize, Marks { separator, point }: Marks) -> Option<Self> {
        let masks = ByteMasks::<V>::of(window.first_chunk()?);
        let (digits, minuses, points) = (masks.within(b'0', b'9'), masks.equal(b'-'), masks.equal(point));
        let (separators, blanks) = (masks.equal(separator), masks.equal(b' ') | masks.equal(b'\n'));
        let in_numbers = digits | minuses | points;
        let firsts = in_numbers & !(in_numbers << 1);
        // Unless the text ends here, the last number may go on, and is left to the next block.
        let len = if left_bytes < BLOCK_BYTES { left_bytes } else { firsts.checked_ilog2()? as usize };
        let scope = (1 << len) - 1;
        let mut wrong =
            !(in_numbers | separators | blanks) | minuses & !(firsts & digits >> 1) | !in_numbers & 1;
        // A carry runs through the digits after a point, and lands on any second one.
        wrong |= points & (!(digits << 1 & digits >> 1) | digits.wrapping_add(points << 1));
        if separator != b' ' {
            wrong |= separators & !(digits << 1) | blanks & digits << 1;
        }
        (wrong & scope == 0 && len > 0).then_some(Self {
            digits: digits & scope,
            minuses: minuses & scope,
            points: points & scope,
            len,
        })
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
    use crate::splitmix::split_mix;

    /// The coins in units of `10^-8`.
    fn reference(text: &str, separator: char) -> Option<Vec<i128>> {
        let number = |token: &str| {
            let (whole, fraction) = token.split_once('.').unwrap_or((token, "0"));
            let has_digits = |part: &str, most| {
                (1..=most).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
            };
            let is_plain =
                has_digits(whole.strip_prefix('-').unwrap_or(whole), 16) && has_digits(fraction, 8);
            is_plain.then(|| format!("{whole}{fraction:0<8}").parse().unwrap())
        };
        match separator {
            _ if text.starts_with([' ', '\n']) || text.ends_with([' ', '\n']) => None,
            ' ' => text.split([' ', '\n']).filter(|token| !token.is_empty()).map(number).collect(),
            _ => text.split(separator).map(|cell| number(cell.trim_start_matches([' ', '\n']))).collect(),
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
            let (most_places, mut text) = ([0, 0, 0, 2, 8, 9][below(6)], vec![]);
            for index in 0..1 + below(60) {
                text.extend([if index > 0 { gap } else { "" }, ["", "-"][below(signs)]].concat().bytes());
                text.extend((0..1 + below(most_digits)).map(|_| b'0' + below(10) as u8));
                if let places @ 1.. = below(most_places + 1) {
                    text.push(b'.');
                    text.extend((0..places).map(|_| b'0' + below(10) as u8));
                }
            }
            if below(2) == 0 {
                text.insert(below(text.len() + 1), b"-, ./:;\t\0"[below(9)]);
            }
            let expected = reference(str::from_utf8(&text).unwrap(), separator);
            let fractions = text.split(|&byte| byte == b'.').skip(1);
            let places =
                fractions.map(|rest| rest.iter().take_while(|byte| byte.is_ascii_digit()).count()).max();
            let places = places.unwrap_or(0).min(8) as u32;
            let scaled = |coin: i128| i64::try_from(coin / 10i128.pow(8 - places)).ok();
            let expected: Option<Vec<_>> = expected.and_then(|coins| coins.into_iter().map(scaled).collect());
            for isa in Isa::available() {
                let mut coins = vec![7];
                let found = read(&text, Marks { separator: separator as u8, point: b'.' }, &mut coins, isa);
                assert_eq!(found, expected.as_ref().map(|_| places), "{}", text.escape_ascii());
                assert_eq!(coins, [vec![7], expected.clone().unwrap_or_default()].concat());
            }
        }
    }
}
