//! The values of plain numbers, a group at a time, in loops that the compiler turns into vector code.
//!
//! A number comes as the eight bytes before its end, and perhaps the eight before those. Each such *word* is big-endian,
//! so the last digit is its lowest byte, and whatever stands before the number lies above it.

use crate::simd::{Vector, values_of_eight};

/// So many numbers are converted together.
pub(super) const GROUP: usize = 8;

/// A byte of a word becomes the value of its digit, or one of these.
const POINT: u8 = 0x10;
const MINUS: u8 = 0x20;
const GAP: u8 = 0x80;

/// Until all numbers have the same places, each has its own in so many low bits.
const PLACES_BITS: u32 = 4;

type Words = [u64; GROUP];

/// What the numbers of a list have beside digits.
#[derive(Clone, Copy)]
pub(super) struct Notation {
    pub point: Option<u8>,
    pub has_minuses: bool,
}

/// Replaces the `WORDS` of each of `count` numbers by one value, and returns their common places. There must be words
/// for whole groups. It fails if a number fills its words, has two points, or overflows.
#[inline(always)]
pub(super) fn convert<V: Vector, const WORDS: usize>(
    coins: &mut [i64],
    count: usize,
    notation: Notation,
) -> Option<u32> {
    let mut wrong = [0; GROUP];
    for first in (0..count).step_by(GROUP) {
        let numbers: &[[i64; WORDS]; GROUP] = coins[WORDS * first..].as_chunks().0.first_chunk()?;
        let mut words = [[0; GROUP]; WORDS];
        for lane in 0..GROUP {
            // Lanes past the last number hold none.
            let kept = if first + lane < count { u64::MAX } else { 0 };
            for index in 0..WORDS {
                words[index][lane] = numbers[lane][index] as u64 & kept;
            }
        }
        let values = match notation {
            Notation { point: None, has_minuses: false } => naturals::<V, WORDS>(words, &mut wrong),
            Notation { point, .. } => decimals::<V, WORDS>(words, point.unwrap_or(b'.'), &mut wrong),
        };
        *coins[first..].first_chunk_mut()? = bytemuck::cast::<_, [i64; GROUP]>(values);
    }
    let coins = &mut coins[..count];
    match notation {
        _ if wrong.iter().fold(0, |all, wrong| all | wrong) != 0 => None,
        Notation { point: None, has_minuses: false } => Some(0),
        _ => in_common_places(coins),
    }
}

#[inline(always)]
fn naturals<V: Vector, const WORDS: usize>(words: [Words; WORDS], wrong: &mut Words) -> Words {
    let (mut values, mut goes_on) = ([0; GROUP], [u64::MAX; GROUP]);
    for (index, words) in words.into_iter().enumerate() {
        let mut bytes: [u8; 8 * GROUP] = bytemuck::cast(words);
        for byte in &mut bytes {
            *byte = if byte.is_ascii_digit() { *byte - b'0' } else { GAP };
        }
        let part = values_of_eight::<V>(up_to_gap(bytemuck::cast(bytes), &mut goes_on));
        for lane in 0..GROUP {
            values[lane] += part[lane] * [1, 100_000_000][index];
        }
    }
    for lane in 0..GROUP {
        wrong[lane] |= goes_on[lane];
    }
    values
}

/// Each value has its places in its lowest bits.
#[inline(always)]
fn decimals<V: Vector, const WORDS: usize>(words: [Words; WORDS], point: u8, wrong: &mut Words) -> Words {
    let (mut units, mut places, mut minuses) = ([0; GROUP], [0; GROUP], [0; GROUP]);
    let (mut goes_on, mut earlier_points) = ([u64::MAX; GROUP], [0; GROUP]);
    for (index, words) in words.into_iter().enumerate() {
        let mut bytes: [u8; 8 * GROUP] = bytemuck::cast(words);
        for byte in &mut bytes {
            let other = if *byte == point { POINT } else { GAP };
            let other = if *byte == b'-' { MINUS } else { other };
            *byte = if byte.is_ascii_digit() { *byte - b'0' } else { other };
        }
        let words = up_to_gap(bytemuck::cast(bytes), &mut goes_on);
        let (mut digits, mut points) = ([0; GROUP], [0; GROUP]);
        for lane in 0..GROUP {
            points[lane] = (words[lane] & every_byte(POINT)) / u64::from(POINT);
            minuses[lane] |= words[lane] & every_byte(MINUS);
            let below_point = points[lane].wrapping_sub(1);
            let with_point = words[lane] & every_byte(0x0f);
            digits[lane] = with_point & below_point | (with_point >> 8) & !below_point;
            wrong[lane] |= points[lane] & if earlier_points[lane] == 0 { below_point } else { u64::MAX };
            let own_places = sum_of_bytes(below_point & every_byte(1)) + 8 * index as u64;
            places[lane] |= if points[lane] == 0 { 0 } else { own_places };
        }
        let part = values_of_eight::<V>(digits);
        for lane in 0..GROUP {
            let higher_unit = if earlier_points[lane] == 0 { 100_000_000 } else { 10_000_000 };
            units[lane] += part[lane] * [1, higher_unit][index];
        }
        earlier_points = points;
    }
    for lane in 0..GROUP {
        wrong[lane] |= goes_on[lane];
        let signed = if minuses[lane] == 0 { units[lane] } else { units[lane].wrapping_neg() };
        units[lane] = signed << PLACES_BITS | places[lane];
    }
    units
}

/// Clears the first gap of each word and all above it. `goes_on` is all ones for numbers that have had no gap yet.
#[inline(always)]
fn up_to_gap(mut words: Words, goes_on: &mut Words) -> Words {
    for lane in 0..GROUP {
        let gaps = words[lane] & every_byte(GAP);
        words[lane] &= gaps.wrapping_sub(1) & !gaps & goes_on[lane];
        goes_on[lane] &= if gaps == 0 { u64::MAX } else { 0 };
    }
    words
}

/// Takes each value's own places off it, and scales it to the most.
#[inline(always)]
fn in_common_places(coins: &mut [i64]) -> Option<u32> {
    const POWERS: [i64; 1 << PLACES_BITS] = {
        let (mut powers, mut next) = ([1; _], 1);
        while next < powers.len() {
            powers[next] = 10 * powers[next - 1];
            next += 1;
        }
        powers
    };
    let places_of = |coin: i64| coin as usize % POWERS.len();
    let first_places = places_of(*coins.first()?);
    if coins.iter().fold(0, |differing, &coin| differing | places_of(coin) ^ first_places) == 0 {
        for coin in coins {
            *coin >>= PLACES_BITS;
        }
        return Some(first_places as u32);
    }
    let most = coins.iter().fold(0, |most, &coin| most.max(places_of(coin) as u32));
    for coin in coins {
        let power = POWERS[(most as usize).wrapping_sub(places_of(*coin)) % POWERS.len()];
        *coin = (*coin >> PLACES_BITS).checked_mul(power)?;
    }
    Some(most)
}

#[inline(always)]
const fn every_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

#[inline(always)]
fn sum_of_bytes(mut word: u64) -> u64 {
    word += word >> 32;
    word += word >> 16;
    (word + (word >> 8)) & 0xff
}
