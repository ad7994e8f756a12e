//! What the formats with a checksum share: the comment that records one in a pattern file, and the errors.

use std::fmt;

use super::text;
use crate::{Error, Message, Setting, runtime::message::message};

/// The advice for every file that fails its checksum.
pub(super) fn accept_anyway() -> Message {
    message!(Setting::IgnoreChecksum, " accepts it as it is")
}

pub(super) fn mismatch(name: &str, recorded: u64, found: u64) -> Error {
    let problem = format!(
        "{name} fails its checksum ({recorded:016x} recorded, {found:016x} found): it is damaged, or another \
         program has edited it"
    );
    Error::input(problem).and(accept_anyway())
}

/// The comment that marks an RLE or macrocell file as a checkpoint.
#[derive(Clone, Copy)]
pub(super) struct CheckpointMark {
    pub lineage: u64,
    pub checksum: u64,
}

impl CheckpointMark {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let hexadecimal = |word| u64::from_str_radix(str::from_utf8(word).ok()?, 16).ok();
        match text::split(line).take(7).collect::<Vec<_>>()[..] {
            [b"#C", b"gigalife", b"lineage", lineage, b"crc64", checksum] => {
                Some(Self { lineage: hexadecimal(lineage)?, checksum: hexadecimal(checksum)? })
            }
            _ => None,
        }
    }
}

impl fmt::Display for CheckpointMark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#C gigalife lineage {:016x} crc64 {:016x}", self.lineage, self.checksum)
    }
}
