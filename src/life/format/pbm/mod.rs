//! The native board: raw PBM, with our fields and a checksum in its comments.

mod checksum;
mod header;
mod read;
mod write;

pub(crate) use checksum::{Checksums, share_of};
pub(crate) use header::{Header, UNFINISHED_MAGIC, unfinished_error};
pub(crate) use read::{FileRows, open};
pub(crate) use write::create;
