//! How sizes and times are written, in flags and in the arguments of the Python package.

use std::time::Duration;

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

#[test]
fn sizes_and_times_take_units() {
    assert_eq!(["256M", "256mb", "0.25GiB", "268435456"].map(bytes), [const { Ok(256 << 20) }; 4]);
    assert!(["", "M", "-1G", "1X", "nan"].map(bytes).iter().all(Result::is_err));
    assert_eq!(["7200", "1h59m60s", "2h"].map(duration), [const { Ok(Duration::from_secs(7200)) }; 3]);
    assert!(duration("soon").is_err());
}
