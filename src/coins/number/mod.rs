//! Numbers as people and programs write them, read as exact decimals.

mod decimal;
pub(super) mod float;
pub(super) mod thousands;

pub(super) use self::decimal::{
    BadValue, Decimal, Parsed, TOO_LARGE, print_each, put_first, scale_up, short_digits,
};
use self::{
    decimal::{
        BadValue::{NoNumber, Other},
        INFINITE, ZEROS,
    },
    float::Float,
};
use super::Thousands;

/// This many places are enough for the smallest binary float. The limit bounds the length of a printed total.
const MOST_PLACES: i64 = 400;
/// From this many digits on, a number in exponent form is a binary float printed in full.
const FULL_FLOAT_DIGITS: usize = 17;
const MISPLACED_MARK: BadValue = Other("has the mark of thousands where it separates none");

/// What a comma or a point inside a number can be. Either is a decimal mark where no doubt arises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NumberMark {
    /// `1,234` is in doubt.
    Point,
    /// Neither is in doubt, since no mark separates thousands.
    Either,
    /// The file has decimal commas, or semicolons that suggest them, so `1.234` is in doubt.
    Comma,
    /// The file has whole numbers and shows no decimal mark, so both are in doubt.
    Unknown,
    /// The user says that this byte separates thousands, and so is no decimal mark.
    Thousands(u8),
}

impl NumberMark {
    /// The mark that follows from what the user has stated.
    pub fn stated(thousands: Thousands) -> Self {
        match thousands {
            Thousands::Point => Self::Thousands(b'.'),
            Thousands::Comma => Self::Thousands(b','),
            Thousands::Space => Self::Thousands(b' '),
            Thousands::Apostrophe => Self::Thousands(b'\''),
            Thousands::None => Self::Either,
        }
    }

    /// Whether a point is surely a decimal mark, as [`prefix`] takes it to be.
    #[inline]
    pub fn has_decimal_points(self) -> bool {
        !matches!(self, Self::Comma | Self::Unknown | Self::Thousands(b'.'))
    }
}

/// Reads one token, with no space around it.
#[inline]
pub(super) fn parse(token: &[u8], mark: NumberMark) -> Parsed {
    match prefix(token) {
        Some((number, len))
            if len == token.len() && (mark.has_decimal_points() || !token.contains(&b'.')) =>
        {
            Ok(Some(number))
        }
        _ => parse_any(token, mark),
    }
}

/// The `-12.5` or `1.25e+01` that `text` starts with and its length, if it has at most 19 digits and a moderate size.
#[inline(always)]
pub(super) fn prefix(text: &[u8]) -> Option<(Decimal, usize)> {
    let negative = *text.first()? == b'-';
    let mut rest = &text[usize::from(negative)..];
    let mut units = 0;
    let whole_digits = take_digits(&mut rest, &mut units);
    let mut places = 0;
    if let [b'.', fraction @ ..] = rest {
        rest = fraction;
        places = take_digits(&mut rest, &mut units);
    }
    let digits = whole_digits + places;
    if !(1..=19).contains(&digits) {
        return None;
    }
    let mut number = Decimal::in_fewest_places(units, places as u32);
    if let [b'e' | b'E', exponent @ ..] = rest {
        let (exponent, after) = exponent_at_start(exponent)?;
        rest = after;
        let is_long = number.units >= 10i128.pow(f64::DIGITS);
        number = match number.places as i32 - exponent {
            _ if is_long && digits >= FULL_FLOAT_DIGITS && number.units % 10 == 0 => return None,
            _ if is_long && digits >= FULL_FLOAT_DIGITS => {
                let unsigned = &text[usize::from(negative)..text.len() - rest.len()];
                str::from_utf8(unsigned)
                    .ok()?
                    .parse::<f64>()
                    .ok()?
                    .shortest_if_moderate()
                    .map(Decimal::moderate_reduced)?
            }
            places @ 0.. => Decimal::in_fewest_places(number.units as u64, places as u32),
            places => Decimal::whole(scale_up(number.units, places.unsigned_abs())?),
        };
    }
    let units = if negative { -number.units } else { number.units };
    Some((Decimal { units, ..number }, text.len() - rest.len()))
}

/// Takes the digits off the start of `text`, adds them to the end of `units`, which may wrap, and returns their count.
#[inline(always)]
fn take_digits(text: &mut &[u8], units: &mut u64) -> usize {
    const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let all_len = text.len();
    while let Some(&bytes) = text.first_chunk() {
        let word = u64::from_le_bytes(bytes);
        let len = leading_digits(word);
        let digits = (word ^ ZEROS).unbounded_shl(64 - 8 * len as u32);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        *units = units.wrapping_mul(POWERS[len]).wrapping_add(fours.wrapping_mul(10_000 << 32 | 1) >> 32);
        *text = &text[len..];
        if len < 8 {
            return all_len - text.len();
        }
    }
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        *units = units.wrapping_mul(10).wrapping_add((digit - b'0').into());
        *text = rest;
    }
    all_len - text.len()
}

/// How many of eight bytes are digits before any other. The first is the lowest.
#[inline(always)]
pub(super) fn leading_digits(bytes: u64) -> usize {
    let values = bytes ^ ZEROS;
    let others =
        (((values & 0x7f7f_7f7f_7f7f_7f7f) + 0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080;
    others.trailing_zeros() as usize / 8
}

/// The exponent of a sign and two digits that `text` starts with, as C and Python print it; and what follows.
#[inline(always)]
fn exponent_at_start(text: &[u8]) -> Option<(i32, &[u8])> {
    let [sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] = text else { return None };
    let size = i32::from(10 * (tens - b'0') + (ones - b'0'));
    let is_all = !rest.first().is_some_and(u8::is_ascii_digit);
    is_all.then_some((if *sign == b'-' { -size } else { size }, rest))
}

fn parse_any(token: &[u8], mark: NumberMark) -> Parsed {
    let token = unwrapped(token);
    let ungrouped = parse_ungrouped(token);
    match (thousands::mark_of(token), mark, ungrouped) {
        (Some((spelling, own)), NumberMark::Thousands(stated), _) if own == stated => {
            parse_ungrouped(String::from_utf8_lossy(token).replace(spelling, "").as_bytes())
        }
        (Some(_), _, Err(_)) => Err(BadValue::Thousands),
        (Some((_, b',')), NumberMark::Point, _)
        | (Some((_, b'.')), NumberMark::Comma, _)
        | (Some(_), NumberMark::Unknown, _) => Err(BadValue::PerhapsThousands),
        (_, NumberMark::Thousands(stated), Ok(Some(_))) if token.contains(&stated) => Err(MISPLACED_MARK),
        _ => ungrouped,
    }
}

/// Whether `token` is negative, and what follows its sign.
fn split_sign(token: &[u8]) -> (bool, &[u8]) {
    match token {
        [b'-', body @ ..] | [0xe2, 0x88, 0x92, body @ ..] => (true, body),
        [b'+', body @ ..] => (false, body),
        _ => (false, token),
    }
}

/// Reads a number without marks of thousands, whose decimal mark is a point or a comma.
fn parse_ungrouped(token: &[u8]) -> Parsed {
    let (negative, body) = split_sign(token);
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
    } else if token.starts_with(b"```") {
        Err(Other("is a Markdown code fence; take it out"))
    } else if token == b"..." {
        Err(Other(
            "stands for coins that were left out when the array was printed; save it with numpy.savetxt",
        ))
    } else {
        Err(NoNumber)
    }
}

#[cfg(test)]
pub(super) fn printed(parsed: Parsed) -> String {
    let mut out = vec![];
    match parsed {
        Ok(Some(number)) => number.print(&mut out),
        Ok(None) => out.extend(b"missing"),
        Err(bad) => out.extend(bad.cause().bytes()),
    }
    String::from_utf8(out).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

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
            ("1,234", BadValue::PerhapsThousands.cause()),
        ] {
            assert_eq!(printed(parse(token.as_bytes(), NumberMark::Point)), value, "{token}");
        }
        for token in ["-", ".", "2O", "1e", "1.2.3", "--1", "0x10", "1 2", "1e99999999999", "1e-999", "f(3)"]
        {
            assert!(parse(token.as_bytes(), NumberMark::Point).is_err(), "{token}");
        }
        assert_eq!(printed(parse(b"1,234", NumberMark::Either)), "1.234");
    }

    #[test]
    fn a_mark_of_thousands_counts_only_where_it_is_stated() {
        for (token, stated, value) in [
            ("1.234", b'.', "1234"),
            ("-1.234.567,5", b'.', "-1234567.5"),
            ("12,345.25", b',', "12345.25"),
            ("1 234,5", b' ', "1234.5"),
            ("\u{2212}1\u{202f}234", b' ', "-1234"),
            ("1'000'000", b'\'', "1000000"),
        ] {
            assert_eq!(printed(parse(token.as_bytes(), NumberMark::Thousands(stated))), value);
            let unstated = parse(token.as_bytes(), NumberMark::Comma);
            assert!(matches!(unstated, Err(BadValue::Thousands | BadValue::PerhapsThousands)), "{token}");
        }
        for token in ["1.5", "0.125", "1234.567", "1.2345", "1.234.56", "1,234.5"] {
            assert!(parse(token.as_bytes(), NumberMark::Thousands(b'.')).is_err(), "{token}");
        }
    }

    #[test]
    fn whole_numbers_print_as_they_should() {
        let around_powers = (0..12).flat_map(|power| (-2..3).map(move |step| 10i64.pow(power) + step));
        for whole in (-20..20_000).chain((0..10_000).map(|half| half * 10_001)).chain(around_powers) {
            assert_eq!(printed(Ok(Some(Decimal::whole(whole)))), whole.to_string());
        }
    }

    #[test]
    fn the_quick_reading_and_printing_agree_with_the_general_ones() {
        let mut quick_cases = 0;
        for seed in 0..60_000 {
            let mut draws = (0..).map(|index| crate::runtime::splitmix::split_mix(seed, index) as usize);
            let mut below = |limit: usize| draws.next().unwrap() % limit;
            let mut token = ["", "-"][below(2)].to_owned();
            for mark in [["", "."][below(2)], ""] {
                let (len, zeros) = ([3, 9, 19][below(3)], [1, 3, 19][below(3)]);
                token.extend((0..below(len)).map(|_| char::from(b'0' + below(10) as u8)));
                token += &("0".repeat(below(zeros)) + mark);
            }
            token += ["", "", "e+00", "e-01", "E+07", "e-30", "e+25", "e5", "e-123", "e"][below(10)];
            let text = token.clone() + ["", ",", " 12345678"][below(3)];
            let Some((number, len)) = prefix(text.as_bytes()) else { continue };
            assert_eq!(
                (Ok(Some(number)), len),
                (parse_any(token.as_bytes(), NumberMark::Point), token.len()),
                "{text}"
            );
            let unreduced = Decimal { places: below(10) as u32, ..number };
            let mut general = vec![];
            unreduced.print_any(&mut general);
            assert_eq!(printed(Ok(Some(unreduced))).into_bytes(), general);
            quick_cases += 1;
        }
        assert!(quick_cases > 25_000);
    }
}
