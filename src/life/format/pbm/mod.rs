//! The native board: raw PBM, with our fields and a checksum in its comments.

mod checksum;
mod header;
mod read;
mod write;

pub(crate) use checksum::{Checksums, share_of, share_of_cells};
pub(crate) use header::{Header, UNFINISHED_MAGIC, unfinished_error};
pub(crate) use read::{FileRows, open};
pub(crate) use write::create;
