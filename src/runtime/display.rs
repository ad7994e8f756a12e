//! How choices, counts and sizes are spelled in options and messages.

/// Gives an enum that derives strum's `VariantNames` its public `NAMES`, and the error for strum's `parse_err_fn`.
macro_rules! impl_names {
    ($name:ident, $what:literal) => {
        impl $name {
            /// The names that `Display` prints and `FromStr` reads.
            pub const NAMES: &'static [&'static str] = <Self as strum::VariantNames>::VARIANTS;

            fn unknown_name(name: &str) -> $crate::Error {
                let names = Self::NAMES.join(", ");
                $crate::Error::options(format!("unknown {} {name:?}; expected one of {names}", $what))
            }
        }
    };
}
pub(crate) use impl_names;

/// A size for a message: `1.16 GiB`.
pub(crate) fn size(bytes: impl Into<u128>) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let bytes = bytes.into();
    match (bytes.max(1).ilog(1024) as usize).min(UNITS.len() - 1) {
        0 if bytes == 1 => "1 byte".into(),
        0 => format!("{bytes} bytes"),
        power => format!("{:.2} {}", bytes as f64 / 1024f64.powi(power as i32), UNITS[power]),
    }
}

/// A count for a message: `81,920`.
pub(crate) fn count(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A piece of a user's file for a message: quoted, short, and with nothing that a terminal would obey.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    const MOST_BYTES: usize = 60;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_BYTES)]);
    format!("{text:?}{}", if bytes.len() > MOST_BYTES { " (and more)" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(size(1_250_000_000u64), "1.16 GiB");
        assert_eq!(size(12u64), "12 bytes");
        assert_eq!(count(81_920u64), "81,920");
        assert_eq!(count(920u64), "920");
        assert_eq!(quoted(b"a\x1b[2J"), r#""a\u{1b}[2J""#);
    }
}
