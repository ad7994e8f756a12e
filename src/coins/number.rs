//! Exact decimals: from text, from binary floats, and back to text.

use half::f16;

use self::BadValue::{NoNumber, Other};

/// This many places are enough for the smallest binary float. The limit bounds the length of a printed total.
const MOST_PLACES: i64 = 400;
/// From this many digits on, a number in exponent form is a binary float printed in full.
const FULL_FLOAT_DIGITS: usize = 17;

const INFINITE: BadValue = Other("is infinite");
const TOO_LARGE: BadValue =
    Other("has too many digits: scaled to integers, an array must sum to less than 2^126");
const GROUPED: BadValue =
    Other("could be a decimal or have a thousands separator; save numbers without separators");

/// Why a value is no coin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BadValue {
    /// It is nothing like a number, so it may be a name or a heading.
    NoNumber,
    /// These words, which follow the value in a message, say what it is.
    Other(&'static str),
}

impl BadValue {
    pub fn cause(self) -> &'static str {
        match self {
            NoNumber => "is not a number",
            Other(cause) => cause,
        }
    }
}

/// `units / 10^places`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Decimal {
    pub units: i128,
    pub places: u32,
}

/// A number, or `None` for a missing value.
pub(super) type Parsed = Result<Option<Decimal>, BadValue>;

/// What a comma or a point inside a number can be. Either is a decimal mark where no doubt arises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    /// `1,234` is in doubt.
    Point,
    /// Neither is in doubt, as between semicolons.
    Either,
    /// The file has decimal commas, so `1.234` is in doubt.
    Comma,
}

impl Decimal {
    pub fn whole(units: impl Into<i128>) -> Self {
        Self { units: units.into(), places: 0 }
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
        match self {
            Self { units: units @ 1..100_000_000, places: 0 } => {
                let (digits, len) = short_digits(units as u64);
                put_first(&digits, len, out);
            }
            _ => self.print_any(out),
        }
    }

    fn print_any(self, out: &mut Vec<u8>) {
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

/// The text and length of a number from 1 to 99,999,999, without a branch: it is split into halves, quarters
/// and digits within one word.
#[inline]
pub(super) fn short_digits(number: u64) -> ([u8; 8], usize) {
    let halves = (number / 10_000) | (number % 10_000) << 32;
    let high = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let quarters = high | (halves - 100 * high) << 16;
    let high = ((quarters * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = high | (quarters - 10 * high) << 8;
    let leading_zeros = digits.trailing_zeros() as usize / 8;
    (((digits | 0x3030_3030_3030_3030) >> (8 * leading_zeros)).to_le_bytes(), 8 - leading_zeros)
}

/// Adds the first `len` of `bytes`. A copy of fixed size is a move or two, where any other is a call.
#[inline]
pub(super) fn put_first<const SIZE: usize>(bytes: &[u8; SIZE], len: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(bytes);
    out.truncate(out.len() - SIZE + len);
}

/// `units * 10^places`, if that fits.
#[inline]
pub(super) fn scale_up(units: i128, places: u32) -> Option<i128> {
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

/// Reads one token, with no space around it.
#[inline]
pub(super) fn parse(token: &[u8], mark: Mark) -> Parsed {
    match short_prefix(token) {
        Some((number, len)) if len == token.len() && mark != Mark::Comma => Ok(Some(number)),
        _ => parse_any(token, mark),
    }
}

/// The `-12.5` that `text` starts with and its length, if it has at most 18 digits.
#[inline(always)]
pub(super) fn short_prefix(text: &[u8]) -> Option<(Decimal, usize)> {
    let negative = *text.first()? == b'-';
    let (mut at, mut units) = (usize::from(negative), 0i64);
    let mut take_digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ 0..10) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')) {
            units = units.wrapping_mul(10).wrapping_add(digit.into());
            *at += 1;
        }
        *at - start
    };
    let (whole_digits, mut places) = (take_digits(&mut at), 0);
    if text.get(at) == Some(&b'.') {
        at += 1;
        places = take_digits(&mut at);
    }
    if !(1..=18).contains(&(whole_digits + places)) {
        return None;
    }
    while places > 0 && units % 10 == 0 {
        (units, places) = (units / 10, places - 1);
    }
    Some((Decimal { units: (if negative { -units } else { units }).into(), places: places as u32 }, at))
}

fn parse_any(token: &[u8], mark: Mark) -> Parsed {
    let token = unwrapped(token);
    let (negative, body) = match token {
        [b'-', body @ ..] | [0xe2, 0x88, 0x92, body @ ..] => (true, body),
        [b'+', body @ ..] => (false, body),
        _ => (false, token),
    };
    let (whole, rest) = split_digits(body);
    let (point, (fraction, rest)) = match rest {
        [point @ (b'.' | b','), rest @ ..] => (*point, split_digits(rest)),
        _ => (b'.', (&rest[..0], rest)),
    };
    let digits = whole.len() + fraction.len();
    let exponent = match rest {
        _ if digits == 0 => return word(token, body),
        [] => None,
        [b'e' | b'E', exponent @ ..] => {
            Some(str::from_utf8(exponent).ok().and_then(|text| text.parse::<i32>().ok()).ok_or(NoNumber)?)
        }
        _ => return Err(NoNumber),
    };
    let doubted = matches!((mark, point), (Mark::Point, b',') | (Mark::Comma, b'.'));
    if doubted && exponent.is_none() && fraction.len() == 3 && whole.len() <= 3 && whole > &b"0"[..] {
        return Err(GROUPED);
    }
    let all_digits = || whole.iter().chain(fraction);
    let zeros = all_digits().rev().take_while(|&&digit| digit == b'0').count();
    let units = all_digits()
        .take(digits - zeros)
        .try_fold(0, |units, digit| scale_up(units, 1)?.checked_add((digit - b'0').into()));
    if exponent.is_some()
        && digits >= FULL_FLOAT_DIGITS
        && units.is_none_or(|units| units >= 10i128.pow(f64::DIGITS))
    {
        let text = String::from_utf8_lossy(body);
        let float = if point == b',' { text.replace(',', ".").parse() } else { text.parse::<f64>() };
        let float = float.ok().filter(|&float| float.is_normal()).ok_or(TOO_LARGE)?;
        return (if negative { -float } else { float }).shortest();
    }
    let units = units.ok_or(TOO_LARGE)? * if negative { -1 } else { 1 };
    match fraction.len() as i64 - zeros as i64 - i64::from(exponent.unwrap_or(0)) {
        _ if units == 0 => Ok(Some(Decimal::whole(0))),
        places @ 0..=MOST_PLACES => Ok(Some(Decimal { units, places: places as u32 })),
        places @ -38..0 => Ok(Some(Decimal::whole(scale_up(units, -places as u32).ok_or(TOO_LARGE)?))),
        ..0 => Err(TOO_LARGE),
        _ => Err(Other("has more than 400 decimal places")),
    }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// The number inside `np.int64(3)`, `Decimal('3')` or `"3"`.
fn unwrapped(mut token: &[u8]) -> &[u8] {
    const TYPES: [&[u8]; 6] = [b"np.int", b"np.uint", b"np.float", b"numpy.int", b"numpy.float", b"Decimal"];
    if let [call @ .., b')'] = token
        && let Some(open) = memchr::memchr(b'(', call)
        && TYPES.iter().any(|name| call.starts_with(name))
    {
        token = &call[open + 1..];
    }
    match token {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
        _ => token,
    }
}

/// Reads a `token` without digits at its start. `unsigned` is what follows its sign.
fn word(token: &[u8], unsigned: &[u8]) -> Parsed {
    const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "<na>", "null", "none", "np.nan"];
    let is = |text: &[u8], word: &str| text.eq_ignore_ascii_case(word.as_bytes());
    if is(unsigned, "nan") || MISSING.iter().any(|word| is(token, word)) {
        Ok(None)
    } else if is(unsigned, "inf") || is(unsigned, "infinity") {
        Err(INFINITE)
    } else if matches!(token, [b'"', b'0'..=b'9', ..]) {
        Err(Other("starts a quoted cell with a separator in it; save numbers without thousands separators"))
    } else if token == b"..." {
        Err(Other(
            "stands for coins that were left out when the array was printed; save it with numpy.savetxt",
        ))
    } else {
        Err(NoNumber)
    }
}

/// Reads a float whose whole numbers below `exact_below` are their own shortest decimals.
#[inline]
fn of_float(float: impl zmij::Float + Into<f64> + Copy, exact_below: u64) -> Parsed {
    let wide: f64 = float.into();
    let whole = wide as i64;
    if whole as f64 == wide && whole.unsigned_abs() < exact_below {
        return Ok(Some(Decimal::whole(whole)));
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(float);
    let Some((digits, exponent)) = shortest.split_once('e') else {
        return parse(shortest.as_bytes(), Mark::Point);
    };
    let (Decimal { units, places }, _) = short_prefix(digits.as_bytes()).ok_or(NoNumber)?;
    match places as i32 - exponent.parse::<i32>().map_err(|_| NoNumber)? {
        places @ 0.. => Ok(Some(Decimal { units, places: places as u32 })),
        places => Ok(Some(Decimal::whole(scale_up(units, places.unsigned_abs()).ok_or(TOO_LARGE)?))),
    }
}

/// A binary float, which stands for the shortest decimal that reads back as it.
pub(super) trait Float: Copy + std::fmt::Debug {
    fn shortest(self) -> Parsed;
    /// That decimal in units of `10^-places`, if it has no more places, and so few digits that no other can
    /// read back the same.
    fn units(self, places: u32) -> Option<i64>;
}

macro_rules! floats {
    ($($float:ident),+) => {$(
        impl Float for $float {
            fn shortest(self) -> Parsed {
                of_float(self, 1 << $float::MANTISSA_DIGITS)
            }

            #[inline]
            fn units(self, places: u32) -> Option<i64> {
                // These powers and the units are exact, so their quotient is rounded as the decimal would be.
                let power = *[1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].get(places as usize)?;
                let units = (self * power + (0.5 as $float).copysign(self)) as i64;
                (units.unsigned_abs() < 10u64.pow($float::DIGITS) && units as $float / power == self).then_some(units)
            }
        }
    )+};
}
floats!(f32, f64);

/// As [`Float::shortest`], for the bits of a 16-bit float.
pub(super) fn of_f16(bits: u16) -> Parsed {
    let half = f16::from_bits(bits);
    let float = half.to_f64();
    // Beside a power of two, only the further of the two neighbouring decimals may read back.
    let in_places = |places: i32| {
        let power = 10f64.powi(places.abs());
        let scaled = if places < 0 { float / power } else { float * power };
        let (nearest, unscale) =
            (scaled.round_ties_even(), |n| if places < 0 { n * power } else { n / power });
        [nearest, nearest + (scaled - nearest).signum()]
            .map(unscale)
            .into_iter()
            .find(|&n| f16::from_f64(n) == half)
    };
    (-4..=12).find_map(in_places).unwrap_or(float).shortest()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(parsed: Parsed) -> String {
        let mut out = vec![];
        match parsed {
            Ok(Some(number)) => number.print(&mut out),
            Ok(None) => out.extend(b"missing"),
            Err(bad) => out.extend(bad.cause().bytes()),
        }
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn every_spelling_reads_exactly() {
        for (token, value) in [
            ("+3", "3"),
            ("3.", "3"),
            ("-.50", "-0.5"),
            ("\u{2212}7", "-7"),
            ("3.000e+00", "3"),
            ("2.5E-3", "0.0025"),
            ("1,5", "1.5"),
            ("0,125", "0.125"),
            ("-0.0", "0"),
            ("0e999", "0"),
            ("12e3", "12000"),
            ("np.float64(0.1)", "0.1"),
            ("Decimal('1.10')", "1.1"),
            ("\"4\"", "4"),
            ("18446744073709551615", "18446744073709551615"),
            ("0.10000000000000000001", "0.10000000000000000001"),
            ("1.000000000000000056e-01", "0.1"),
            ("-2.9999999999999999e-01", "-0.3"),
            ("1.00000000000000005551115123125782702118158340454101562500e-01", "0.1"),
            ("1.000000000000000000000000000000000000000000000000", "1"),
            ("-nan", "missing"),
            ("<NA>", "missing"),
            ("-Infinity", INFINITE.cause()),
            ("1e39", TOO_LARGE.cause()),
            ("1,234", GROUPED.cause()),
        ] {
            assert_eq!(printed(parse(token.as_bytes(), Mark::Point)), value, "{token}");
        }
        for token in ["-", ".", "2O", "1e", "1.2.3", "--1", "0x10", "1 2", "1e99999999999", "1e-999", "f(3)"]
        {
            assert!(parse(token.as_bytes(), Mark::Point).is_err(), "{token}");
        }
        assert_eq!(printed(parse(b"1,234", Mark::Either)), "1.234");
        assert_eq!(printed(parse(b"1.234", Mark::Comma)), GROUPED.cause());
    }

    #[test]
    fn whole_numbers_print_as_they_should() {
        let around_powers = (0..12).flat_map(|power| (-2..3).map(move |step| 10i64.pow(power) + step));
        for whole in (-20..20_000).chain((0..10_000).map(|half| half * 10_001)).chain(around_powers) {
            assert_eq!(printed(Ok(Some(Decimal::whole(whole)))), whole.to_string());
        }
    }

    #[test]
    fn the_quick_reading_of_a_float_agrees() {
        fn confirmed(float: impl Float) -> usize {
            let found =
                (0..10).filter_map(|places| Some(Decimal { units: float.units(places)?.into(), places }));
            found.inspect(|quick| assert_eq!(Ok(Some(quick.reduced())), float.shortest())).count()
        }
        let floats = (0..30_000).map(|index| {
            let bits = crate::splitmix::split_mix(2, index);
            (bits as i64 >> (bits % 64)) as f64 / 10f64.powi(index as i32 % 10)
        });
        assert!(floats.map(|float| confirmed(float) + confirmed(float as f32)).sum::<usize>() > 50_000);
        assert_eq!([f64::NAN, f64::INFINITY].map(confirmed), [0, 0]);
    }

    #[test]
    fn a_float_is_its_shortest_decimal() {
        for index in 0..20_000 {
            let bits = crate::splitmix::split_mix(1, index);
            let float = f64::from_bits(bits & !(0x7ff << 52) | (900 + bits % 240) << 52);
            let shortest = printed(float.shortest());
            assert_eq!((shortest.parse(), shortest.len()), (Ok(float), float.to_string().len()));
            assert_eq!(printed(parse(format!("{float:.18e}").as_bytes(), Mark::Point)), shortest);
        }
        assert_eq!([0.1f32, 123_456_792.0].map(|float| printed(float.shortest())), ["0.1", "123456790"]);
        let halves =
            [0.1, 65504.0, 0.015625, -2047.0, 6e-8].map(|n| printed(of_f16(f16::from_f64(n).to_bits())));
        assert_eq!(halves, ["0.1", "65500", "0.01563", "-2047", "0.00000006"]);
        assert_eq!(
            [f64::NAN, f64::INFINITY, 1e300].map(f64::shortest),
            [Ok(None), Err(INFINITE), Err(TOO_LARGE)]
        );
    }
}
