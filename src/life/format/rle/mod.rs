//! Run-length encoded patterns, with Golly's `#CXRLE` line and our own for checkpoints.
//!
//! ```text
//! read        the comments and the header
//! body        the cells, a byte at a time, with every error
//! stretch     the quick way through cells that hold nothing unusual
//! ahead       stretches that other threads parse meanwhile
//! write       the header, and pieces joined and broken into lines
//! piece       some cells as text, which any thread can make
//! ```

mod ahead;
mod body;
mod piece;
mod read;
mod stretch;
#[cfg(test)]
mod tests;
mod write;

use crc_fast::{CrcAlgorithm, Digest};
pub(super) use read::{is_bare, is_header, read};
pub(super) use write::{RleWriter, checksum_of};

use crate::life::model::cells::Run;

/// The CRC-64/NVME of a checkpoint. `docs/layouts.md` defines it.
struct Checksum(Digest);

impl Checksum {
    fn new(rule: &str, generation: u64, lineage: u64) -> Self {
        let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        digest.update(format!("{rule} {generation} {lineage:016x}\n").as_bytes());
        Self(digest)
    }

    fn add(&mut self, runs: &[Run]) {
        let mut words = [[0; 3]; 128];
        for runs in runs.chunks(words.len()) {
            for (words, run) in words.iter_mut().zip(runs) {
                *words = [run.y as u64, run.x as u64, run.len].map(u64::to_le);
            }
            self.0.update(bytemuck::cast_slice(&words[..runs.len()]));
        }
    }

    fn value(&self) -> u64 {
        self.0.finalize()
    }
}
