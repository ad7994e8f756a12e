//! How numbers, sizes, times and choices are written in flags.

use std::{str::FromStr, time::Duration};

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A whole number, as `1000000`, `1_000_000` or `1e6`.
pub fn number<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    let malformed = || format!("expected a whole number such as 1000, 1_000 or 1e3, found {text:?}");
    let out_of_range = || format!("{text} is out of range");
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let (mantissa, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(malformed());
    }
    let digits: i128 = format!("{whole}{fraction}").parse().map_err(|_| malformed())?;
    let exponent = i64::from(exponent.parse::<i32>().map_err(|_| malformed())?) - fraction.len() as i64;
    let scale = u32::try_from(exponent.abs())
        .ok()
        .and_then(|power| 10i128.checked_pow(power))
        .ok_or_else(out_of_range)?;
    let value = match exponent {
        0.. => digits.checked_mul(scale).ok_or_else(out_of_range)?,
        _ if digits % scale == 0 => digits / scale,
        _ => return Err(malformed()),
    };
    T::try_from(value).map_err(|_| out_of_range())
}

/// A [`number`] of at least 1.
pub fn positive<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    if number::<i128>(text)? < 1 { Err("must be at least 1".into()) } else { number(text) }
}

/// Splits `1.5GiB` into 1.5 and `gib`.
fn with_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim().replace('_', "").to_ascii_lowercase();
    let (amount, unit) =
        text.split_at(text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len());
    let amount: f64 = amount.trim().parse().ok()?;
    (amount.is_finite() && amount >= 0.0).then(|| (amount, unit.to_owned()))
}

/// A size in bytes, as `256M`, `2G` or `1.5GiB`. All units are binary.
pub fn bytes(text: &str) -> Result<u64, String> {
    let size = with_unit(text).and_then(|(amount, unit)| {
        let prefix = unit.strip_suffix("ib").filter(|prefix| !prefix.is_empty());
        let prefix = prefix.or(unit.strip_suffix('b')).unwrap_or(&unit);
        let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
        Some((amount * 1024f64.powi(power as i32)).min(2f64.powi(60)) as u64)
    });
    size.ok_or_else(|| format!("expected a size such as 256M, 2G or 1.5GiB, found {text:?}"))
}

/// A time, as `30s`, `10m`, `1h30m` or `1d`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    const MOST_SECONDS: f64 = 1e10;
    let part = |text: &str| {
        let (amount, unit) = with_unit(text)?;
        let seconds = match unit.as_str() {
            "ms" => 0.001,
            "" | "s" => 1.0,
            "m" | "min" => 60.0,
            "h" => 3600.0,
            "d" => 86400.0,
            _ => return None,
        };
        Some(Duration::from_secs_f64((amount * seconds).min(MOST_SECONDS)))
    };
    let time = part(text).or_else(|| {
        text.split_inclusive(['d', 'h', 'm']).map(part).sum::<Option<_>>().filter(|_| !text.is_empty())
    });
    time.ok_or_else(|| format!("expected a time such as 30s, 10m or 2h, found {text:?}"))
}

/// One of a library enum's `NAMES`.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = gigalife::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact_in_every_spelling() {
        for text in ["1000000", "1_000_000", "1e6", "1E+6", "0.1e7", "10000000e-1", "1000000.0"] {
            assert_eq!(number::<u64>(text), Ok(1_000_000), "{text}");
        }
        assert_eq!(number::<u64>("1.8446744073709551615e19"), Ok(u64::MAX));
        assert_eq!(number::<i64>("-2e3"), Ok(-2000));
        for text in ["", "1.5", "-1", "1e20", "1e-1", "ten", "1e999999999", "1.-5e3", "1,000"] {
            assert!(number::<u64>(text).is_err(), "{text}");
        }
        assert!(positive::<u64>("0").is_err());
    }

    #[test]
    fn sizes_and_times_take_units() {
        assert_eq!(["256M", "256mb", "0.25GiB", "268435456"].map(bytes), [const { Ok(256 << 20) }; 4]);
        assert!(["", "M", "-1G", "1X", "nan"].map(bytes).iter().all(Result::is_err));
        assert_eq!(["7200", "1h59m60s", "2h"].map(duration), [const { Ok(Duration::from_secs(7200)) }; 3]);
        assert!(duration("soon").is_err());
    }
}
