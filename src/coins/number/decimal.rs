//! Exact decimals, and their text.

use self::BadValue::{NoNumber, Other};

pub(super) const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

pub(crate) const INFINITE: BadValue = Other("is infinite");
pub(crate) const TOO_LARGE: BadValue =
    Other("has too many digits: scaled to integers, an array must sum to less than 2^126");

/// Why a value is no coin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BadValue {
    /// It is nothing like a number, so it may be a name or a heading.
    NoNumber,
    /// It is a number only if a mark in it separates thousands: `1.400,5`.
    Thousands,
    /// It has another value if a mark in it separates thousands: `1,400`.
    PerhapsThousands,
    /// These words, which follow the value in a message, say what it is.
    Other(&'static str),
}

impl BadValue {
    pub fn cause(self) -> &'static str {
        match self {
            NoNumber => "is not a number",
            Self::Thousands => "seems to have a thousands separator",
            Self::PerhapsThousands => "may or may not have a thousands separator",
            Other(cause) => cause,
        }
    }
}

/// `units / 10^places`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub units: i128,
    pub places: u32,
}

/// A number, or `None` for a missing value.
pub(crate) type Parsed = Result<Option<Decimal>, BadValue>;

impl Decimal {
    pub fn whole(units: impl Into<i128>) -> Self {
        Self { units: units.into(), places: 0 }
    }

    /// As [`Self::reduced`], and quicker.
    #[inline(always)]
    pub fn in_fewest_places(mut units: u64, mut places: u32) -> Self {
        if places > 0 && units.is_multiple_of(10) {
            for step in [16, 8, 4, 2, 1] {
                if places >= step && units.is_multiple_of(10u64.pow(step)) {
                    units /= 10u64.pow(step);
                    places -= step;
                }
            }
        }
        Self { units: units.into(), places: if units == 0 { 0 } else { places } }
    }

    /// As [`Self::reduced`], for units of less than 64 bits.
    pub fn moderate_reduced(self) -> Self {
        let size = Self::in_fewest_places(self.units.unsigned_abs() as u64, self.places);
        Self { units: self.units.signum() * size.units, ..size }
    }

    /// The same value in the fewest places.
    pub fn reduced(mut self) -> Self {
        while self.places > 0 && self.units % 10 == 0 {
            self = Self { units: self.units / 10, places: self.places - 1 };
        }
        self
    }

    /// The value in units of `10^-places`, if that is exact and fits.
    pub fn in_places(self, places: u32) -> Option<i128> {
        let Self { units, places: own } = if places < self.places { self.reduced() } else { self };
        scale_up(units, places.checked_sub(own)?)
    }

    /// Prints the number without exponent or trailing zeros.
    #[inline]
    pub fn print(self, out: &mut Vec<u8>) {
        let size = self.units.unsigned_abs();
        if !(1..100_000_000).contains(&size) || self.places >= 8 {
            return self.print_any(out);
        }
        if self.units < 0 {
            out.push(b'-');
        }
        let digits = eight_digits(size as u64);
        let whole_end = 8 - self.places as usize;
        let start = (digits.trailing_zeros() as usize / 8).min(whole_end - 1);
        let end = 8 - digits.leading_zeros() as usize / 8;
        put_first(&((digits | ZEROS) >> (8 * start)).to_le_bytes(), whole_end - start, out);
        if end > whole_end {
            out.push(b'.');
            put_first(&((digits | ZEROS) >> (8 * whole_end)).to_le_bytes(), end - whole_end, out);
        }
    }

    pub(super) fn print_any(self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let text = match i64::try_from(self.units) {
            Ok(units) => buffer.format(units),
            Err(_) => buffer.format(self.units),
        };
        if self.places == 0 || self.units == 0 {
            return out.extend_from_slice(text.as_bytes());
        }
        let (sign, digits) = text.split_at(usize::from(self.units < 0));
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(self.places as usize));
        out.extend_from_slice(sign.as_bytes());
        out.extend_from_slice(if whole.is_empty() { b"0" } else { whole.as_bytes() });
        if let kept @ [_, ..] = fraction.trim_end_matches('0').as_bytes() {
            out.push(b'.');
            out.resize(out.len() + self.places as usize - fraction.len(), b'0');
            out.extend_from_slice(kept);
        }
    }
}

/// Prints whole numbers, each with a `gap` after it.
#[inline]
pub(crate) fn print_each<const GAP: usize>(
    numbers: impl Iterator<Item = i64>,
    gap: &[u8; GAP],
    out: &mut Vec<u8>,
) {
    /// The digits of each small number, and then how many those are.
    static SMALL_TEXTS: [[u8; 5]; 10_000] = {
        let (mut texts, mut number) = ([[0; 5]; 10_000], 0);
        while number < texts.len() {
            let mut text = if number < 10 { [0; 5] } else { texts[number / 10] };
            text[text[4] as usize] = b'0' + (number % 10) as u8;
            text[4] += 1;
            texts[number] = text;
            number += 1;
        }
        texts
    };
    // Text is put together on the stack, where its length can stay in a register.
    const FULL: usize = 240;
    let (mut text, mut len) = ([0; FULL + 16], 0);
    for number in numbers {
        match SMALL_TEXTS.get(number.unsigned_abs() as usize) {
            Some([digits @ .., digits_len]) if len < FULL => {
                text[len] = b'-';
                len += usize::from(number < 0);
                text[len..][..4].copy_from_slice(digits);
                len += usize::from(digits_len % 8);
                text[len..][..GAP].copy_from_slice(gap);
                len += GAP;
            }
            _ => {
                out.extend_from_slice(&text[..std::mem::take(&mut len)]);
                Decimal::whole(number).print(out);
                out.extend_from_slice(gap);
            }
        }
    }
    out.extend_from_slice(&text[..len]);
}

/// The text and length of a number from 1 to 99,999,999.
#[inline]
pub(crate) fn short_digits(number: u64) -> ([u8; 8], usize) {
    let digits = eight_digits(number);
    let leading_zeros = digits.trailing_zeros() as usize / 8;
    (((digits | ZEROS) >> (8 * leading_zeros)).to_le_bytes(), 8 - leading_zeros)
}

/// The digits of a number below 10^8, the first as the lowest byte. It is split into halves, quarters and digits within
/// one word, without a branch.
#[inline]
fn eight_digits(number: u64) -> u64 {
    let halves = (number / 10_000) | (number % 10_000) << 32;
    let high = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let quarters = high | (halves - 100 * high) << 16;
    let high = ((quarters * 103) >> 10) & 0x000f_000f_000f_000f;
    high | (quarters - 10 * high) << 8
}

/// Adds the first `len` of `bytes`. A copy of fixed size is a move or two, where any other is a call.
#[inline]
pub(crate) fn put_first<const SIZE: usize>(bytes: &[u8; SIZE], len: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(bytes);
    out.truncate(out.len() - SIZE + len);
}

/// `units * 10^places`, if that fits.
#[inline]
pub(crate) fn scale_up(units: i128, places: u32) -> Option<i128> {
    const POWERS: [i128; 39] = {
        let (mut powers, mut next) = ([1; 39], 1);
        while next < powers.len() {
            powers[next] = 10 * powers[next - 1];
            next += 1;
        }
        powers
    };
    match (i64::try_from(units), POWERS.get(places as usize)) {
        (Ok(0), _) => Some(0),
        (Ok(units), Some(&power)) if places <= 18 => Some(i128::from(units) * i128::from(power as i64)),
        (_, power) => units.checked_mul(*power?),
    }
}
