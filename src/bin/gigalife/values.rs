//! How numbers and choices are written in flags.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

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

/// One of a library enum's `NAMES`.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = gigalife::Error> + Clone + Send + Sync + 'static,
{
    one_of_but_hiding(names, &[])
}

/// The same, where the help leaves out the `hidden` names. The library still gets them, and knows best what to say.
pub fn one_of_but_hiding<T>(
    names: &'static [&'static str],
    hidden: &[&str],
) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = gigalife::Error> + Clone + Send + Sync + 'static,
{
    let values = names.iter().map(|name| PossibleValue::new(name).hide(hidden.contains(name)));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<T>())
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
}
