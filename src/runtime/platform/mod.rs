//! Calls that differ between systems. `unix` and `windows` have the same names, and `unix` says what each is for.
#![allow(unsafe_code)]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsStr;

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// Whether a file that is open can always be replaced. Windows allows that only on a local NTFS.
pub(crate) const REPLACES_OPEN_FILES: bool = cfg!(unix);

/// What tells a file from all others, whatever its names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileId {
    volume: u64,
    number: u128,
}

/// The cores that this process may use, or fewer if its cgroups allow it less time.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// What comes before and after the ASCII character at `index` of the encoded bytes of `text`.
pub(crate) fn split_around(text: &OsStr, index: usize) -> [&OsStr; 2] {
    let bytes = text.as_encoded_bytes();
    assert!(bytes[index].is_ascii());
    // SAFETY: encoded bytes may be split next to any valid UTF-8.
    [&bytes[..index], &bytes[index + 1..]].map(|part| unsafe { OsStr::from_encoded_bytes_unchecked(part) })
}
