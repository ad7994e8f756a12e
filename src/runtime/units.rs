//! Reads sizes and times as people write them, as the command and the Python package do.

use std::time::Duration;

use crate::{Error, Result};

/// A size in bytes, as `256M`, `2G` or `1.5GiB`. All units are binary.
///
/// ```
/// assert_eq!(gigalife::units::parse_bytes("1.5K")?, 1536);
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn parse_bytes(text: &str) -> Result<u64> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    let size = size
        .map_err(|_| Error::options(format!("expected a size such as 256M, 2G or 1.5GiB, found {text:?}")))?;
    // Sums of sizes must not overflow.
    Ok(size.min(1 << 60))
}

/// A time, as `30s`, `10m`, `1h30min`, `11.5h` or `2 days`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    // In capitals, M would be months.
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let time = match plain.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&plain).ok(),
    };
    time.ok_or_else(|| Error::options(format!("expected a time such as 30s, 10m or 1h30m, found {text:?}")))
}

#[test]
fn sizes_and_times_take_units() {
    let sizes = ["256M", "256mb", "0.25GiB", "268435456", "262_144 K"];
    assert_eq!(sizes.map(|size| parse_bytes(size).unwrap()), [256 << 20; 5]);
    assert!(["", "M", "-1G", "1X", "nan"].map(parse_bytes).iter().all(Result::is_err));
    let times = ["5400", "5.4e3", "1h29m60s", "1.5h", "1h30min", "1H30M", "1 hour 30 minutes", "5_400_000ms"];
    assert_eq!(times.map(|time| parse_duration(time).unwrap()), [Duration::from_secs(5400); 8]);
    assert!(["soon", "", "-1", "-1s", "inf", "1h30x"].map(parse_duration).iter().all(Result::is_err));
}
