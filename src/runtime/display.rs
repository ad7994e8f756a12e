//! How choices, counts and sizes are spelled in options and messages.

/// Defines a public enum whose variants have fixed names, with `NAMES`, `Display` and `FromStr`.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident as $what:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            /// The names that `Display` prints and `FromStr` reads.
            pub const NAMES: &'static [&'static str] = &[$($word),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(match self {
                    $(Self::$variant => $word,)+
                })
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> $crate::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::Error::options(format!(
                        "unknown {} {word:?}; expected one of {}", $what, Self::NAMES.join(", ")
                    ))),
                }
            }
        }
    };
}
pub(crate) use named_enum;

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
